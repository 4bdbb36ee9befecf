//! Mods that are loaded while a world runs: what a bundle carries for them, and compiling the
//! text that no bundle holds.

use crate::directory::InputDirectory;
use crate::names::extension;
use crate::ntt::{implied_dialect, object_parents};
use crate::report::Report;
use crate::unit::Unit;
use crate::{Style, api_file};
use gml2rs_ir::lower::{self, InputFile, NoFiles, ProgramInput};
use gml2rs_ir::{Api, Bundle, Callee, ExprKind, ImportKind, Program, walk_exprs};
use gml2rs_runtime::abi::library::def;
use gml2rs_runtime::abi::program::Source;
use gml2rs_syntax::{Diagnostic, Diagnostics, Sources};

fn loads_mods(program: &Program) -> bool {
    let loaders = [&def::mod_load, &def::mod_loadtext];
    let mut loads = program.imports.iter().any(|import| {
        import.kind == ImportKind::Library && loaders.iter().any(|it| it.rust_name == import.name)
    });
    for function in &program.functions {
        walk_exprs(&function.body, &mut |expr| {
            loads |= matches!(&expr.kind, ExprKind::Call(Callee::Library(called), _) if loaders.contains(called));
        });
    }
    loads
}

/// Gives a bundle that loads mods its API, and if it is a whole directory, that directory's command files.
pub(crate) fn attach_run_time_data(
    bundle: &mut Bundle,
    mod_directory: Option<&InputDirectory>,
    report: &mut Report,
) {
    if !bundle.programs.iter().any(loads_mods) {
        return;
    }
    bundle.run_time_api = Some(std::mem::take(&mut report.api_texts));
    let Some(directory) = mod_directory else { return };
    for path in directory.files().iter().filter(|path| matches!(&*extension(path), "txt" | "cfg")) {
        let mut sources = Sources::new();
        let Ok(file) = directory.read(path, &mut sources) else { continue };
        let text = sources.file(file).text();
        let is_command = |line: &str| !line.starts_with("//") && line.starts_with('/');
        if text.lines().map(str::trim).any(is_command) {
            bundle.command_files.push((path.clone(), text.to_owned()));
        }
    }
}

fn render_errors(mut diagnostics: Diagnostics, sources: &Sources) -> String {
    diagnostics.retain(Diagnostic::is_error);
    diagnostics.render(sources, Style::Plain).trim_end().to_owned()
}

/// Reads API files, each given as its name and its text. The error is the rendered messages.
pub fn api_from_texts(files: &[(String, String)]) -> Result<Api, String> {
    let (mut api, mut report) = (Api::new(), Report::default());
    for (name, text) in files {
        let file = report.sources().add(name, text);
        api_file::declare_all(name.as_ref(), file, &mut api, &mut report);
    }
    object_parents::apply(&mut api);
    match report.has_errors() {
        true => Err(render_errors(report.loaded.diagnostics, &report.loaded.sources)),
        false => Ok(api),
    }
}

/// Compiles one mod or `/gml` line. The error is the rendered messages.
///
/// It belongs inside [`on_large_stack`](crate::on_large_stack).
pub fn compile_source(source: &Source<'_>, api: &Api) -> Result<Program, String> {
    let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
    let unit = match source.snippet {
        Some((line, dialect)) => {
            Unit::for_snippet(source.path, line, &String::from_utf8_lossy(source.bytes), dialect)
        }
        None => Unit::for_mod(source.path),
    };
    let own = &unit.files[0];
    let file = InputFile {
        file: sources
            .add_bytes(source.path, own.text.as_ref().map_or(source.bytes, String::as_bytes)),
        path: own.path.clone(),
        dialect: own.dialect.unwrap_or(implied_dialect(unit.kind, &own.path)),
        body_of: None,
    };
    let input = ProgramInput {
        name: unit.name.clone(),
        mod_type: unit.mod_type.to_owned(),
        kind: unit.kind,
        mod_extensions: true,
        files: vec![file],
        configuration: None,
        project: Default::default(),
        resolver: &mut NoFiles,
    };
    let program = lower::lower_program(input, api, &mut sources, &mut diagnostics);
    let mut program = program.ok_or_else(|| render_errors(diagnostics, &sources))?;
    gml2rs_ir::suspension::resolve(&mut program).map_err(|error| error.message)?;
    Ok(program)
}
