//! GameMaker projects and plain directories of scripts: many files that make one program.

mod json;
mod objects;
mod rooms;
mod settings;
mod yy;

use crate::directory::InputDirectory;
use crate::names::{FileName, extension, is_identifier, kind_named, last_part, parent};
use crate::report::Report;
use crate::unit::{Compiler, Unit, UnitFile};
use crate::{FatalError, Severity, fatal_error};
use gml2rs_ir::api::{ConstantValue, HostFunction};
use gml2rs_ir::{Api, Asset, AssetKind, Bundle, ProgramId, ProgramKind, Project};
use gml2rs_runtime::abi::ProjectData;
use gml2rs_runtime::abi::events::EXTENSION_FINALIZERS;
use gml2rs_syntax::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) fn from_scripts(directory: &InputDirectory) -> Result<Unit, FatalError> {
    let scripts = directory.files().iter().filter(|path| FileName::parse(path).is_some());
    let files: Vec<_> = scripts.map(|path| UnitFile::from_path(path)).collect();
    if files.is_empty() {
        let shown = directory.get_display_path("");
        return Err(fatal_error(format!(
            "`{}` contains no `.gml` or `.ntgml` file",
            shown.display()
        )));
    }
    Ok(Unit::new(&directory.name(), ProgramKind::Project, files))
}

/// Lists the code of a `.yyp` project, reads its data, and declares its assets in `api`.
pub(crate) fn read(
    path: &str,
    directory: &InputDirectory,
    configuration: Option<&str>,
    api: &mut Api,
    report: &mut Report,
) -> Result<(Unit, Project), FatalError> {
    let mut reader = Reader {
        directory,
        api,
        report,
        files: Vec::new(),
        configurations: Vec::new(),
        prologue: String::new(),
        finalizer_calls: String::new(),
        data: ProjectData::default(),
        included_files_directory: PathBuf::new(),
    };
    let project: yy::Project = reader.read_json(path)?;
    let resources: Option<Vec<_>> = project.resources.into_iter().map(|it| it.id).collect();
    let resources = resources.ok_or_else(|| {
        fatal_error(format!(
            "`{path}` is from before GameMaker 2.3: open and save it in a later version"
        ))
    })?;
    reader.configurations =
        settings::resolve_configuration(project.configs.as_ref(), configuration)
            .inspect_err(|_| reader.report.loaded.is_usage_error = true)?;
    let mut settings = reader.read_game_options()?;
    reader.read_included_files(&project.included_files)?;
    let rooms = project.room_order.into_iter().map(|node| node.room_id);
    let rooms: Vec<_> = rooms.chain(project.early_room_order).collect();
    for link in rooms.iter().chain(&resources) {
        if let Some(kind) = asset_kind(link) {
            reader.api.insert_asset(Asset { name: link.name.clone(), kind, parent: None });
        }
    }
    for (group, index) in project.audio_groups.iter().zip(0u32..) {
        reader.api.insert_constant(&group.name, ConstantValue::Real(index.into()));
    }
    let of_kind = |kind| resources.iter().filter(move |link| resource_kind(link) == kind);
    of_kind("extensions").try_for_each(|link| reader.read_extension(link))?;
    for link in of_kind("scripts") {
        if reader.add_code_file(parent(&link.path), &format!("{}.gml", link.name), None) {
            let file = reader.files.last().map(|file| (link.name.clone(), file.path.clone()));
            settings.script_files.extend(file);
        }
    }
    let mut room_names = FxHashSet::default();
    let rooms = rooms.iter().chain(of_kind("rooms")).filter(|link| room_names.insert(&link.name));
    reader.read_objects_and_rooms(of_kind("objects"), &rooms.collect::<Vec<_>>())?;
    resources.iter().for_each(|link| reader.read_tags(link));

    let Reader { mut files, mut prologue, mut configurations, mut data, .. } = reader;
    if !reader.finalizer_calls.is_empty() {
        prologue += &format!("function {EXTENSION_FINALIZERS}() {{ {}}}\n", reader.finalizer_calls);
    }
    if !prologue.is_empty() || files.is_empty() {
        let dialect = Some(gml2rs_ir::Dialect::Modern);
        files.insert(0, UnitFile { dialect, ..UnitFile::from_text(path, prologue) });
    }
    data.configuration = configurations.pop().unwrap_or_default();
    settings.parent_configurations = configurations;
    let name = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let unit = Unit::new(name, ProgramKind::Project, files);
    let included_files_directory = reader.included_files_directory;
    let project = Project { data: Arc::new(data), included_files_directory };
    Ok((Unit { gamemaker_only: true, project: settings, ..unit }, project))
}

/// With `keep_going`, omits the files that have errors until the rest compiles.
pub(crate) fn compile(
    mut unit: Unit,
    compiler: &Compiler<'_>,
    report: &mut Report,
) -> Option<Bundle> {
    loop {
        let compiled = compiler.compile(&unit);
        let errors = compiled.diagnostics.iter().filter(|item| item.is_error());
        let failed_paths: FxHashSet<&str> = errors
            .filter_map(|error| Some(compiled.sources.file(error.span?.file).path()))
            .collect();
        report.merge_diagnostics(compiled.diagnostics, &compiled.sources);
        if let Some(program) = compiled.program {
            let (programs, startup) = (vec![program], vec![ProgramId(0)]);
            return Some(Bundle { programs, startup, ..Bundle::default() });
        }
        let has_errors = |file: &mut UnitFile| {
            failed_paths
                .contains(&*compiler.directory.get_display_path(&file.path).to_string_lossy())
        };
        let dropped: Vec<_> = unit.files.extract_if(.., has_errors).map(|it| it.path).collect();
        if !compiler.options.keep_going || dropped.is_empty() || unit.files.is_empty() {
            return None;
        }
        report.loaded.omitted_files.extend(dropped);
    }
}

/// The directory that GameMaker keeps such resources in: `scripts`, `objects` and so on.
fn resource_kind(link: &yy::Link) -> &str {
    link.path.split(['/', '\\']).next().unwrap_or_default()
}

fn asset_kind(link: &yy::Link) -> Option<AssetKind> {
    kind_named(resource_kind(link).strip_suffix('s')?)
}

struct Reader<'a> {
    directory: &'a InputDirectory,
    api: &'a mut Api,
    report: &'a mut Report,
    files: Vec<UnitFile>,
    /// The selected configuration and its ancestors, root first.
    configurations: Vec<String>,
    /// The code that stands for the `.yyp` file. It runs before all the other files.
    prologue: String,
    /// The statements that call the extensions' functions at the end of the game.
    finalizer_calls: String,
    data: ProjectData,
    included_files_directory: PathBuf,
}

impl Reader<'_> {
    fn read_json<T: DeserializeOwned>(&mut self, path: &str) -> Result<T, FatalError> {
        let mut sources = Sources::new();
        let id = self.directory.read(path, &mut sources)?;
        let file = sources.file(id);
        json::parse(file.text()).map_err(|error| {
            let line = error.position().map_or(1, |position| position.line as u32 + 1);
            let id = self.report.sources().add(file.path(), file.text());
            let error = Diagnostic::error(format!("invalid GameMaker project file: {error}"));
            Box::new(error.at(Span::new(id, file.line_range(line))))
        })
    }

    /// Reads a resource's `.yy` file. Gives its true path too.
    fn read_resource<T: DeserializeOwned>(
        &mut self,
        link: &yy::Link,
    ) -> Result<(String, T), FatalError> {
        let found = self.directory.require_file("", &link.path);
        let path =
            found.map_err(|message| fatal_error(format!("{message}, which the project lists")))?;
        let resource = self.read_json(&path)?;
        Ok((path, resource))
    }

    /// Adds a file of code, and says whether it exists.
    fn add_code_file(&mut self, base: &str, name: &str, body_of: Option<String>) -> bool {
        let written = if base.is_empty() { name.to_owned() } else { format!("{base}/{name}") };
        let found = self.directory.require_file("", &written);
        match &found {
            Ok(path) => self.files.push(UnitFile { body_of, ..UnitFile::from_path(path) }),
            Err(message) => {
                self.report
                    .push(Diagnostic::warning(format!("{message}, which the project lists")));
            }
        }
        found.is_ok()
    }

    /// Adds code that stands for the settings in a `.yy` file.
    fn add_generated_code(&mut self, path: &str, text: String, body_of: Option<String>) {
        let dialect = Some(gml2rs_ir::Dialect::Modern);
        self.files.push(UnitFile { body_of, dialect, ..UnitFile::from_text(path, text) });
    }

    /// An extension's GML is part of the program. Its native functions are the host's.
    fn read_extension(&mut self, link: &yy::Link) -> Result<(), FatalError> {
        let (path, resource) = self.read_resource::<yy::Extension>(link)?;
        let mut text = String::new();
        for file in &resource.files {
            let is_gml = extension(&file.filename) == "gml";
            if is_gml && !self.add_code_file(parent(&path), &file.filename, None) {
                continue;
            }
            for yy::ExtensionFunction { name, external_name } in &file.functions {
                if !is_gml {
                    let function = HostFunction { min_arguments: 0, max_arguments: None };
                    self.api.insert_function(name, function);
                } else if name != external_name && is_identifier(external_name) {
                    text += &format!("#macro {name} {external_name}\n");
                }
            }
            for constant in &file.constants {
                let value = match self.find_override(&constant.configuration_values, "value") {
                    Some(yy::Scalar::Text(value)) => value,
                    _ => &constant.value,
                };
                text += &format!("#macro {} {value}\n", constant.name);
            }
            if is_gml && is_identifier(&file.init) {
                text += &format!("{}();\n", file.init);
            }
            if is_gml && is_identifier(&file.finalizer) {
                self.finalizer_calls += &format!("{}(); ", file.finalizer);
            }
        }
        if !text.is_empty() {
            self.add_generated_code(&path, text, None);
        }
        Ok(())
    }
}
