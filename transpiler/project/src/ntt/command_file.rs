//! Command files such as `main.txt`: the chat commands that load a directory's mods.

use crate::directory::InputDirectory;
use crate::names::FileName;
use crate::names::parent;
use crate::report::Report;
use crate::unit::Unit;
use crate::{FatalError, NOT_UTF8};
use gml2rs_runtime::abi::ntt::command::{
    Command, MAX_DEPTH, MAX_RUNS, no_such_file, too_many_loads,
};
use gml2rs_runtime::abi::ntt::paths::{MAIN_FILES, command_paths, mod_paths};
use gml2rs_syntax::limits::MAX_FILE_BYTES;
use gml2rs_syntax::{Diagnostic, Span};

/// Each line can start a program.
const MAX_LINES: usize = 10_000;

/// Something that a command file starts.
pub(crate) enum StartupItem {
    Mod(String),
    Snippet(Unit),
    /// A line for the world to run.
    Command(String),
}

/// The main command file of a directory.
pub(crate) fn find_main_file(directory: &InputDirectory, path: &str) -> Option<String> {
    directory.find_file(path, MAIN_FILES).ok().flatten()
}

/// What a command file starts, in order; `None` if it holds no command at all.
pub(crate) fn read(
    path: &str,
    directory: &InputDirectory,
    report: &mut Report,
) -> Result<Option<Vec<StartupItem>>, FatalError> {
    let mut reader = Reader {
        directory,
        report,
        starts: Vec::new(),
        open: Vec::new(),
        runs: 0,
        commands: 0,
        lines: 0,
        bytes: 0,
    };
    reader.read_file(path)?;
    if reader.commands > 0 {
        return Ok(Some(reader.starts));
    }
    let shown = directory.get_display_path(path);
    let message = format!(
        "`{}` contains no command, so every mod in its directory is loaded",
        shown.display()
    );
    report.push(Diagnostic::warning(message));
    Ok(None)
}

struct Reader<'a> {
    directory: &'a InputDirectory,
    report: &'a mut Report,
    starts: Vec<StartupItem>,
    /// The command files that are being run, outermost first.
    open: Vec<String>,
    runs: usize,
    commands: usize,
    /// How much has been read, counting a file each time that it runs.
    lines: usize,
    bytes: usize,
}

struct Line<'a> {
    file: &'a str,
    number: u32,
    span: Span,
    text: &'a str,
}

impl Reader<'_> {
    fn read_file(&mut self, path: &str) -> Result<(), FatalError> {
        let id = self.directory.read(path, self.report.sources())?;
        let source = self.report.sources().file(id).clone();
        self.runs += 1;
        self.open.push(path.to_owned());
        for (number, text) in (1..).zip(source.text().lines()) {
            (self.lines, self.bytes) = (self.lines + 1, self.bytes + text.len());
            let (span, text) = (Span::new(id, source.line_range(number)), text.trim());
            if self.lines > MAX_LINES || self.bytes > MAX_FILE_BYTES {
                let limit = format!("{MAX_LINES} lines or {} MiB in all", MAX_FILE_BYTES >> 20);
                let message = format!("command files exceed the limit of {limit}");
                return Err(Box::new(Diagnostic::error(message).at(span)));
            }
            if !text.is_empty() && !text.starts_with("//") {
                self.read_line(&Line { file: path, number, span, text })?;
            }
        }
        self.open.pop();
        Ok(())
    }

    fn warn(&mut self, line: &Line<'_>, message: String) {
        let warning = Diagnostic::warning(message).at(line.span);
        self.report.push(match line.text.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            true => warning.with_help(NOT_UTF8),
            false => warning,
        });
    }

    fn read_line(&mut self, line: &Line<'_>) -> Result<(), FatalError> {
        self.commands += usize::from(line.text.starts_with('/'));
        match Command::parse(line.text) {
            Err(warning) => self.warn(line, warning),
            Ok(Command::Nothing) => {}
            Ok(Command::LoadMod { path, mod_type }) => {
                let found = self.find(line, path, mod_paths(path, mod_type));
                self.starts.extend(found.map(StartupItem::Mod));
            }
            Ok(Command::LoadCommands(path)) => self.load_commands(line, path)?,
            Ok(Command::Snippet(code, _))
                if code.contains(char::REPLACEMENT_CHARACTER)
                    && self.report.sources().file(line.span.file).had_bad_bytes() =>
            {
                self.report.push(Diagnostic::error(NOT_UTF8).at(line.span));
            }
            Ok(Command::Snippet(code, dialect)) => {
                let unit = Unit::for_snippet(line.file, line.number, code, dialect);
                self.starts.push(StartupItem::Snippet(unit));
            }
            Ok(Command::Manage(..)) => self.starts.push(StartupItem::Command(line.text.to_owned())),
        }
        Ok(())
    }

    fn find(&mut self, line: &Line<'_>, written: &str, candidates: Vec<String>) -> Option<String> {
        let message = match self.directory.find_file(parent(line.file), candidates) {
            Ok(Some(path)) => return Some(path),
            Ok(None) => no_such_file(written),
            Err(error) => error.message(written),
        };
        self.warn(line, message);
        None
    }

    fn load_commands(&mut self, line: &Line<'_>, written: &str) -> Result<(), FatalError> {
        let candidates = command_paths(written, line.file);
        let Some(path) = self.find(line, written, candidates) else { return Ok(()) };
        if FileName::parse(&path).is_some() {
            self.starts.push(StartupItem::Mod(path));
        } else if self.open.contains(&path) {
            self.warn(line, format!("this line is skipped: `{path}` is already being loaded"));
        } else if self.open.len() >= MAX_DEPTH || self.runs >= MAX_RUNS {
            return Err(Box::new(Diagnostic::error(too_many_loads()).at(line.span)));
        } else {
            self.read_file(&path)?;
        }
        Ok(())
    }
}
