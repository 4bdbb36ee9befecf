//! What each command does.

use crate::arguments::{
    Arguments, CacheAction, Command, Engine, Listing, MessageFormat, Program, SourceOptions,
};
use crate::error::{Context, Error, FAILURE, WRONG_USAGE};
use crate::native::{self, Cache, Executable};
use crate::output::{self, Destination};
use crate::run_arguments::RunArguments;
use crate::{compare, messages};
use clap::CommandFactory;
use gml2rs_build::generate;
use gml2rs_interpreter::Watcher;
use gml2rs_ir::Bundle;
use gml2rs_optimizer::Level;
use gml2rs_project::{Input, LoadResult};
use gml2rs_runner::RunOptions;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Gives the exit status.
pub(crate) fn execute(command: Command) -> Result<u8, Error> {
    match command {
        Command::Run { program, engine, watch, run: RunArguments(options), data, debugbc } => {
            let (bundle, loaded) = load(&program.path, &program.source)?;
            if debugbc {
                write_listings(&bundle, &loaded, engine)?;
            }
            // Refuses a source file, although the run writes the file itself.
            options
                .record_file
                .as_ref()
                .map(|it| Destination::new(it, &loaded.files))
                .transpose()?;
            let options = RunOptions {
                read_directory: Some(loaded.directory),
                data_directory: Some(data),
                has_omitted_files: !loaded.omitted_files.is_empty()
                    || loaded.diagnostics.has_errors(),
                ..options
            };
            return run(bundle, &program, engine, watch, &options);
        }
        Command::Build { program, mut output } => {
            let (bundle, loaded) = load(&program.path, &program.source)?;
            if output.extension().is_none() {
                output.set_extension(std::env::consts::EXE_EXTENSION);
            }
            let destination = Destination::new(&output, &loaded.files)?;
            destination.copy_from(compile(&bundle, &program)?.path())?;
        }
        Command::Transpile { program, output } => transpile(&program, output.as_deref())?,
        Command::Check { paths, source, message_format } => {
            return check(&paths, &source, message_format);
        }
        Command::Compare { program, run: RunArguments(options), engines, expect } => {
            let expected = expect.as_deref().map(compare::read_log).transpose()?;
            let (bundle, mut loaded) = load(&program.path, &program.source)?;
            loaded.files.extend(expect);
            let record = options.record_file.as_ref().map(|it| Destination::new(it, &loaded.files));
            let record = record.transpose()?;
            let native = engines.contains(&Engine::Native).then(|| compile(&bundle, &program));
            let comparison = compare::Comparison {
                bundle: &bundle,
                native: native.transpose()?,
                tree: engines.contains(&Engine::Tree),
                expected,
                record,
            };
            return comparison
                .run(RunOptions { read_directory: Some(loaded.directory), ..options });
        }
        Command::Dump { path, source, engine } => {
            let (bundle, _) = load(&path, &source)?;
            for program in &bundle.programs {
                if bundle.programs.len() > 1 {
                    output::print(format!("// {}\n", program.files[0]))?;
                }
                output::print(match engine {
                    Listing::Vm => {
                        gml2rs_interpreter::listing(program, gml2rs_interpreter::Engine::Vm)
                    }
                    Listing::Tree => {
                        gml2rs_interpreter::listing(program, gml2rs_interpreter::Engine::Tree)
                    }
                    Listing::Mir => {
                        gml2rs_project::on_large_stack(|| gml2rs_optimizer::list_program(program))
                    }
                })?;
            }
        }
        Command::Api { files } => {
            let texts = files.iter().map(|file| gml2rs_build::bindings::read_file(file));
            output::print(texts.collect::<Result<String, _>>().map_err(Error::new)?)?;
        }
        Command::Cache { action: CacheAction::Dir } => {
            output::print(format!("{}\n", Cache::for_user()?.folder().display()))?;
        }
        Command::Cache { action: CacheAction::Clear } => Cache::for_user()?.clear()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "gml2rs", &mut script);
            output::print(script)?;
        }
    }
    Ok(0)
}

fn status_of(loaded: &LoadResult) -> u8 {
    match (loaded.is_usage_error, loaded.diagnostics.has_errors()) {
        (true, _) => WRONG_USAGE,
        (false, true) => FAILURE,
        (false, false) => 0,
    }
}

fn load(path: &Path, source: &SourceOptions) -> Result<(Bundle, LoadResult), Error> {
    let mut loaded = gml2rs_project::load(Input::Path(path), &source.to_options());
    messages::diagnostics(&loaded);
    let bundle = loaded.bundle.take().ok_or_else(|| Error::reported(status_of(&loaded)))?;
    Ok((bundle, loaded))
}

fn check(paths: &[PathBuf], source: &SourceOptions, format: MessageFormat) -> Result<u8, Error> {
    let mut status = 0;
    for path in paths {
        let loaded = gml2rs_project::load(Input::Path(path), &source.to_options());
        match format {
            MessageFormat::Human => messages::diagnostics(&loaded),
            MessageFormat::Json => output::print(messages::json_lines(&loaded))?,
        }
        status = status.max(status_of(&loaded));
    }
    Ok(status)
}

/// Native code has no listing of its own, so it gets the VM's.
fn write_listings(bundle: &Bundle, loaded: &LoadResult, engine: Engine) -> Result<(), Error> {
    let engine = match engine {
        Engine::Native | Engine::Vm => gml2rs_interpreter::Engine::Vm,
        Engine::Tree => gml2rs_interpreter::Engine::Tree,
    };
    // Two sources can share a listing's name, and two programs can include one source.
    let mut listings = BTreeMap::<PathBuf, Vec<String>>::new();
    for program in &bundle.programs {
        let texts = gml2rs_interpreter::file_listings(program, engine);
        for (file, text) in program.files.iter().zip(texts).filter(|(_, text)| !text.is_empty()) {
            let path = loaded.directory.join(file).with_extension("gmlbc");
            listings.entry(path).or_default().push(text);
        }
    }
    listings.into_iter().try_for_each(|(path, mut texts)| {
        // The link may have come with someone else's mod.
        if path.is_symlink() {
            return Err(Error::new(format!("cannot write `{}`: it is a link", path.display())));
        }
        texts.dedup();
        Destination::new(&path, &loaded.files)?.write(&texts.join("\n"))
    })
}

fn compile(bundle: &Bundle, program: &Program) -> Result<Executable, Error> {
    let options = native::Options {
        level: Level::with_fast_paths(!program.no_fast_paths),
        ..Default::default()
    };
    native::compile(bundle, &options, &Cache::for_user()?)
}

fn run(
    bundle: Bundle,
    program: &Program,
    engine: Engine,
    watch: bool,
    options: &RunOptions,
) -> Result<u8, Error> {
    let engine = match engine {
        Engine::Native if watch => {
            return Err(Error::usage("`--watch` needs an interpreter: `--engine vm` or `tree`"));
        }
        Engine::Native => {
            let executable = compile(&bundle, program)?;
            return become_process(executable.command(None, options))
                .cannot("run", executable.path());
        }
        Engine::Vm => gml2rs_interpreter::Engine::Vm,
        Engine::Tree => gml2rs_interpreter::Engine::Tree,
    };
    let bundle = gml2rs_interpreter::bundle(&bundle, engine);
    if !watch {
        return Ok(gml2rs_runner::run(&bundle, options));
    }
    let mut watcher = Watcher::new(&program.path, engine).options(program.source.to_options());
    Ok(gml2rs_runner::run_watching(&bundle, options, &mut |world| watcher.update(world)))
}

/// Replaces this process, so that whoever stops it stops the program.
#[cfg(unix)]
fn become_process(mut command: std::process::Command) -> std::io::Result<u8> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_process(mut command: std::process::Command) -> std::io::Result<u8> {
    command.status().map(native::exit_status)
}

fn transpile(program: &Program, output: Option<&Path>) -> Result<(), Error> {
    let (bundle, loaded) = load(&program.path, &program.source)?;
    let options = generate::Options {
        level: Level::with_fast_paths(!program.no_fast_paths),
        wrappers: generate::Wrappers::OfLoneProgram,
    };
    let translation = generate::translate(&bundle, &options);
    match output {
        None => output::print(translation.single_file()),
        Some(folder) if folder.is_dir() => {
            translation.files().iter().try_for_each(|(name, text)| {
                Destination::new(&folder.join(name), &loaded.files)?.write(text)
            })
        }
        Some(file) => Destination::new(file, &loaded.files)?.write(&translation.single_file()),
    }
}
