//! From a path, or text in memory, to a [`Bundle`]. The command line, the macros and build
//! scripts all start at [`load`].

mod api_file;
mod directory;
mod names;
mod ntt;
mod report;
mod unit;
mod yyp;

use directory::InputDirectory;
use gml2rs_ir::{Api, Bundle, Dialect, ProgramKind};
use names::{FileName, extension};
use ntt::{command_file, mods, object_parents, run_time};
use report::Report;
use std::path::{Path, PathBuf};
use unit::{Compiler, Unit, UnitFile};

pub use gml2rs_ir::stack::on_large_stack;
pub use gml2rs_syntax::{Diagnostic, Diagnostics, Severity, Sources, Span, Style};
pub use names::{is_identifier, kind_named};
pub use ntt::run_time::{api_from_texts, compile_source};

/// Each dialect with its name in options.
pub const DIALECTS: [(&str, Dialect); 2] =
    [("legacy", Dialect::Legacy), ("modern", Dialect::Modern)];

/// Returns the dialect that [`DIALECTS`] has for `name`.
pub fn parse_dialect(name: &str) -> Option<Dialect> {
    DIALECTS.into_iter().find_map(|(candidate, dialect)| (candidate == name).then_some(dialect))
}

/// What to compile.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A script, a mod, a command file, a `.yyp` project, or a directory.
    Path(&'a Path),
    /// One script in memory.
    Text {
        /// What `mod_current` gives.
        name: &'a str,
        /// The file that messages and stack traces name.
        file: &'a str,
        text: &'a str,
        /// Where its pragmas look for files.
        directory: &'a Path,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files that declare the host's names, or directories of them.
    pub api: Vec<PathBuf>,
    /// Read after those.
    pub api_texts: Vec<ApiText>,
    /// Overrides the dialect that each file's name implies.
    pub dialect: Option<Dialect>,
    /// Selects the macros written as `#macro Configuration:NAME`.
    pub configuration: Option<String>,
    /// Leaves out the files of a directory or project that have errors, and keeps the rest.
    pub keep_going: bool,
    /// Mods of a directory that the caller has compiled before. Each is taken to be empty.
    pub unchanged: Vec<String>,
}

/// Declarations in an API file's format that come from somewhere else.
#[derive(Clone, Debug)]
pub struct ApiText {
    /// The file that they were made from.
    pub file: Option<PathBuf>,
    /// The error says why they could not be made.
    pub text: Result<String, String>,
}

#[derive(Debug, Default)]
pub struct LoadResult {
    /// Missing after an error, unless `keep_going` found something to keep.
    pub bundle: Option<Bundle>,
    /// The files that `diagnostics` point into.
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// The directory that the bundle's paths are relative to.
    pub directory: PathBuf,
    /// Every file that was read, sorted.
    pub files: Vec<PathBuf>,
    /// The directories in which a new file could change the result.
    pub directories: Vec<PathBuf>,
    /// The files that `keep_going` dropped.
    pub omitted_files: Vec<String>,
    /// Whether the error is in a path or configuration name from the caller, not in a file's contents.
    pub is_usage_error: bool,
}

/// Reads, checks and lowers the input. It needs little of the caller's stack, but whatever walks
/// or drops the bundle belongs inside [`on_large_stack`].
pub fn load(input: Input<'_>, options: &Options) -> LoadResult {
    on_large_stack(|| {
        let mut report = Report::default();
        let bundle = read_bundle(input, options, &mut report).unwrap_or_else(|error| {
            report.push(*error);
            None
        });
        report.finish(bundle, options)
    })
}

const NOT_UTF8: &str = "this line is not UTF-8 text: save the file as UTF-8";

/// An error that ends loading.
type FatalError = Box<Diagnostic>;

fn fatal_error(message: impl Into<String>) -> FatalError {
    Box::new(Diagnostic::error(message))
}

fn read_bundle(
    input: Input<'_>,
    options: &Options,
    report: &mut Report,
) -> Result<Option<Bundle>, FatalError> {
    let mut api = Api::new();
    for path in &options.api {
        api_file::read(path, &mut api, report)
            .inspect_err(|_| report.loaded.is_usage_error = true)?;
    }
    for text in &options.api_texts {
        api_file::read_text(text, &mut api, report)?;
    }
    if report.has_errors() {
        return Ok(None);
    }
    object_parents::apply(&mut api);
    let (directory, input_kind) =
        classify(input).inspect_err(|_| report.loaded.is_usage_error = true)?;
    let bundle = compile(input_kind, &directory, &mut api, options, report);
    report.read_from(directory);
    Ok(bundle?.map(|bundle| Bundle { assets: api.assets().cloned().collect(), ..bundle }))
}

/// The kinds of input. Paths are relative to the input's directory.
enum InputKind {
    One(Unit),
    ModDirectory { command_file: Option<String> },
    Project(String),
    Scripts,
}

fn classify(input: Input<'_>) -> Result<(InputDirectory, InputKind), FatalError> {
    let path = match input {
        Input::Path(path) => path,
        Input::Text { name, file, text, directory } => {
            let unit = Unit::new(name, ProgramKind::Script, vec![UnitFile::from_text(file, text)]);
            return Ok((
                InputDirectory::open(directory)?.with_text_file(file),
                InputKind::One(unit),
            ));
        }
    };
    if path.metadata().map_err(|error| directory::read_error(path, error))?.is_dir() {
        let directory = InputDirectory::open(path)?;
        let input_kind = classify_directory(&directory)?;
        return Ok((directory, input_kind));
    }
    let name = path.file_name().and_then(|name| name.to_str());
    let name = name.ok_or_else(|| {
        fatal_error(format!("`{}` has a file name that is not valid UTF-8", path.display()))
    })?;
    let input_kind = match (extension(name).as_str(), FileName::parse(name)) {
        (_, Some(FileName { mod_type: Some(_), .. })) => InputKind::One(Unit::for_mod(name)),
        (_, Some(FileName { name: stem, .. })) => {
            InputKind::One(Unit::new(stem, ProgramKind::Script, vec![UnitFile::from_path(name)]))
        }
        ("txt" | "cfg", _) => InputKind::ModDirectory { command_file: Some(name.to_owned()) },
        ("yyp", _) => InputKind::Project(name.to_owned()),
        _ => {
            let error = Diagnostic::error(format!(
                "`{}` has an unsupported file extension",
                path.display()
            ));
            return Err(Box::new(error.with_help(
                "pass a `.gml` or `.ntgml` file, a command file (`.txt` or `.cfg`), \
                 a `.yyp` project, or a directory",
            )));
        }
    };
    Ok((InputDirectory::open(path.parent().unwrap_or(Path::new("")))?, input_kind))
}

fn classify_directory(directory: &InputDirectory) -> Result<InputKind, FatalError> {
    let files = directory.files();
    let is_project = |path: &&String| !path.contains('/') && extension(path) == "yyp";
    match files.iter().filter(is_project).collect::<Vec<_>>()[..] {
        [] => {}
        [project] => return Ok(InputKind::Project(project.clone())),
        [first, second, ..] => {
            return Err(fatal_error(format!(
                "the directory contains several projects: pass either `{first}` or `{second}`"
            )));
        }
    }
    let command_file = command_file::find_main_file(directory, "");
    if command_file.is_some() || files.iter().any(|path| names::is_mod(path)) {
        Ok(InputKind::ModDirectory { command_file })
    } else {
        Ok(InputKind::Scripts)
    }
}

fn compile(
    input_kind: InputKind,
    directory: &InputDirectory,
    api: &mut Api,
    options: &Options,
    report: &mut Report,
) -> Result<Option<Bundle>, FatalError> {
    let (unit, project) = match &input_kind {
        InputKind::Project(path) => {
            let configuration = options.configuration.as_deref();
            let (unit, project) = yyp::read(path, directory, configuration, api, report)?;
            (Some(unit), Some(project))
        }
        InputKind::Scripts => (Some(yyp::from_scripts(directory)?), None),
        InputKind::One(_) | InputKind::ModDirectory { .. } => (None, None),
    };
    ntt::declare_custom_object(api);

    let compiler = Compiler { directory, api, options };
    let mod_directory = matches!(input_kind, InputKind::ModDirectory { .. }).then_some(directory);
    let mut bundle = match input_kind {
        InputKind::One(unit) => mods::compile_single(unit, &compiler, report),
        InputKind::ModDirectory { command_file } => {
            mods::compile_directory(command_file, &compiler, report)?
        }
        InputKind::Project(_) | InputKind::Scripts => {
            let bundle = unit.and_then(|unit| yyp::compile(unit, &compiler, report));
            bundle.map(|bundle| Bundle { project, ..bundle })
        }
    };
    bundle
        .iter_mut()
        .for_each(|bundle| run_time::attach_run_time_data(bundle, mod_directory, report));
    Ok(bundle)
}
