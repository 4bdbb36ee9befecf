//! Loading and unloading mods while the world runs.
//!
//! A path is looked for among the bundles' compiled programs. Only text that is not there needs
//! the interpreter, which the host may supply.

pub mod command;
mod file_index;
pub mod paths;

use crate::error::Error;
use crate::heap::Heap;
use crate::library::io::decoding::Decoded;
use crate::program::image::Source;
use crate::value::ProgramId;
use crate::vm::State;
use crate::vm::code::{Bundle, Interpreter, Program};
use crate::vm::hooks::{MutingHooks, NttLayer, Subsystem};
use crate::vm::linker::{ProgramInfo, ProgramState};
use crate::vm::serialization::{Reader, Writer};
use command::{Action, Command, MAX_DEPTH, MAX_RUNS};
use file_index::{FileIndex, Found};
use paths::FileName;
use std::sync::Arc;

const MUTES: [Action; 2] = [Action::Silence, Action::Ignore];

#[derive(Clone, Default)]
pub(crate) struct Loader {
    file_index: Arc<FileIndex>,
    interpreter: Option<Interpreter>,
    /// The paths that `/silencemod` and `/ignoremod` have named.
    muted: Vec<(Action, String)>,
    /// The files that are being loaded, outermost first.
    open: Vec<String>,
    /// How many files the outermost load has led to.
    loads: usize,
}

impl NttLayer for State {
    type Data = Loader;
}

impl Subsystem for Loader {
    fn new(_: &mut Heap) -> Loader {
        Loader::default()
    }
}

fn names(path: &str, program: &ProgramInfo) -> bool {
    let file = FileName::of_mod(path);
    file.mod_type.unwrap_or("mod") == program.mod_type
        && file.name.to_lowercase() == program.name.to_lowercase()
}

impl Loader {
    fn mutes(&self, action: Action, program: &ProgramInfo) -> bool {
        self.muted.iter().any(|(muted, path)| *muted == action && names(path, program))
    }
}

impl State {
    pub fn set_interpreter(&mut self, interpreter: Interpreter) {
        self.loader.interpreter = Some(interpreter);
    }

    /// Makes a bundle's files loadable by path.
    pub(crate) fn index_files(&mut self, bundle: &Bundle) {
        Arc::make_mut(&mut self.loader.file_index).add(bundle);
        bundle.interpreter.iter().for_each(|each| self.set_interpreter(each.clone()));
    }

    /// A mod or a `/gml` line of a loaded bundle.
    pub(crate) fn find_indexed_program(
        &self,
        mod_type: &str,
        name: &str,
        path: &str,
    ) -> Option<Program> {
        self.loader.file_index.program(if mod_type == command::SNIPPET_TYPE { name } else { path })
    }

    pub(crate) fn write_mutes(&self, out: &mut Writer<'_>) {
        out.list(&self.loader.muted, |out, (action, path)| {
            out.choice(&MUTES, *action);
            out.text(path);
        });
    }

    pub(crate) fn read_mutes(input: &mut Reader<'_>) -> crate::error::Result<()> {
        input.w.loader.muted = input.list(|input| Ok((input.choice(&MUTES)?, input.get()?)))?;
        Ok(())
    }

    /// Runs the bundle's commands that come when `started` of its programs have started.
    pub(crate) fn run_startup_commands(&mut self, bundle: &Bundle, started: usize) {
        for (_, line) in bundle.commands.iter().filter(|(position, _)| *position == started) {
            self.run_line(line, ("command", 1), &[]);
        }
    }

    /// Runs a command for the running mod.
    pub(crate) fn sideload(&mut self, command: Command<'_>) {
        let caller = self.running_program().map(|program| self.program(program));
        let (file, bases) = caller.map_or_else(Default::default, file_index::bases_of);
        self.execute(command, &file, &bases);
    }

    pub(crate) fn run_line(&mut self, line: &str, (file, number): (&str, u32), bases: &[String]) {
        let place = command::snippet_name(file, number);
        match Command::parse(line) {
            Err(warning) => self.warn(&format!("{place}: {warning}")),
            Ok(Command::Snippet(code, dialect)) => {
                let snippet = Some((number, dialect));
                let program =
                    self.interpret(&Source { path: file, bytes: code.as_bytes(), snippet });
                self.start_or_report(program);
            }
            Ok(command) => self.execute(command, &place, bases),
        }
    }

    /// `place` is where the command was given, and `bases` are the folders that its path starts at.
    fn execute(&mut self, command: Command<'_>, place: &str, bases: &[String]) {
        let (written, candidates) = match command {
            Command::Nothing | Command::Snippet(..) => return,
            Command::Manage(action, path) => return self.manage(action, path),
            Command::LoadMod { path, mod_type } => (path, paths::mod_paths(path, mod_type)),
            Command::LoadCommands(path) => {
                let from = self.loader.open.last().map_or("", String::as_str);
                (path, paths::command_paths(path, from))
            }
        };
        match self.find_loadable(bases, &candidates) {
            Ok(Some((path, found))) => self.load_found(path, found, place, bases),
            Ok(None) => self.warn(&format!("{place}: {}", command::no_such_file(written))),
            Err(fault) => {
                let fault = fault.with_default_kind(crate::error::ErrorKind::Load);
                let error = self.error_from(fault.prefixed(format_args!("{place}: ")));
                self.note_uncaught(error);
            }
        }
    }

    fn manage(&mut self, action: Action, path: &str) {
        if action == Action::Unload {
            let named = |program: &ProgramId| names(path, self.program(*program));
            if let Some(program) = self.linked.loaded.iter().copied().find(named) {
                self.stop(program);
            }
        } else if !self.loader.muted.iter().any(|(old, known)| (*old, &**known) == (action, path)) {
            self.loader.muted.push((action, path.to_owned()));
        }
    }

    fn load_found(&mut self, path: String, found: Found, place: &str, bases: &[String]) {
        let loader = &mut self.loader;
        loader.loads = if loader.open.is_empty() { 1 } else { loader.loads + 1 };
        if loader.open.iter().any(|open| open.to_lowercase() == path.to_lowercase()) {
            return self.warn(&format!("{place}: `{path}` is already being loaded"));
        }
        if loader.open.len() >= MAX_DEPTH || loader.loads > MAX_RUNS {
            let message = format!("{place}: {}", command::too_many_loads());
            return self.note_uncaught(Error::with_kind(crate::error::ErrorKind::Load, message));
        }
        self.loader.open.push(path.clone());
        match found {
            Found::Compiled(program) => self.start_or_report(Ok(program)),
            Found::Text(bytes) if FileName::parse(&path).is_some() => {
                let program = self.interpret(&Source { path: &path, bytes: &bytes, snippet: None });
                self.start_or_report(program);
            }
            Found::Text(bytes) => self.run_command_file(&path, &bytes, bases),
        }
        self.loader.open.pop();
    }

    fn run_command_file(&mut self, path: &str, bytes: &[u8], outer_bases: &[String]) {
        let file = Decoded::new(bytes);
        if let Some(problem) = file.problem(|line| !line.trim_start().starts_with("//")) {
            self.warn(&format!("{path}: {problem}"));
        }
        let mut bases = vec![paths::parent(path).to_owned()];
        // A list that a mod has saved names the files that came with that mod.
        if file_index::in_data(path).is_some() {
            bases.extend_from_slice(outer_bases);
        }
        for (number, line) in (1..).zip(file.lines()) {
            match self.loader.file_index.program(&command::snippet_name(path, number)) {
                Some(snippet) if file_index::in_data(path).is_none() => {
                    self.start_or_report(Ok(snippet))
                }
                _ => self.run_line(line, (path, number), &bases),
            }
        }
    }

    pub(crate) fn interpret(&self, source: &Source<'_>) -> Result<Program, Error> {
        let interpreter = self.loader.interpreter.as_ref().ok_or_else(|| {
            Error::with_kind(
                crate::error::ErrorKind::Load,
                format!(
                    "cannot load `{}`: it was not compiled with the program, and the host has not \
                 called `gml2rs_interpreter::install`",
                    source.path
                ),
            )
        })?;
        interpreter(source)
    }

    /// A script can load mods without end, so their code counts towards the memory limit.
    fn start_within_limit(&mut self, code: &Program) -> Result<(), Error> {
        let bytes = file_index::estimate_linked_bytes(code);
        // A program's number and its symbols are never freed.
        let permanent_bytes = size_of::<ProgramState>()
            + code.with_image(|image| {
                let names = image.names.iter();
                let new = names.filter(|name| self.heap.find_symbol(name.as_bytes()).is_none());
                new.map(|name| 2 * name.len()).sum::<usize>()
            });
        self.heap.hold_outside(bytes + permanent_bytes).map_err(|fault| {
            let name = code.with_image(|image| image.name.to_owned());
            self.error_from(fault.prefixed(format_args!("cannot load `{name}`: ")))
        })?;
        let program =
            self.start(code).inspect_err(|_| self.heap.release_outside(bytes + permanent_bytes))?;
        self.linked.programs[program.index()].charged_bytes = bytes;
        Ok(())
    }

    /// As in the game, a mod that fails to load does not stop the one that asked for it.
    fn start_or_report(&mut self, program: Result<Program, Error>) {
        if let Err(error) = program.and_then(|program| self.start_within_limit(&program)) {
            self.note_uncaught(error);
        }
    }
}

impl MutingHooks for State {
    fn is_silenced(&self) -> bool {
        let running = self.running_program();
        running.is_some_and(|program| self.loader.mutes(Action::Silence, self.program(program)))
    }

    fn is_ignored(&self, error: &Error) -> bool {
        let Some(outermost) = error.stack().last() else { return false };
        self.linked.programs.iter().any(|state| {
            self.loader.mutes(Action::Ignore, &state.info)
                && state.info.code.with_image(|image| image.files.contains(&&*outermost.file))
        })
    }
}
