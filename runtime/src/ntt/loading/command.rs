//! One line of a command file. The compiler and the running world both read lines with this.

use super::paths::mod_type;
use crate::program::image::Dialect;

/// How deep command files and mods may load each other.
pub const MAX_DEPTH: usize = 32;
/// How many times command files may be run in all, since each can load another many times.
pub const MAX_RUNS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command<'a> {
    /// A blank line, a comment, or `/allowmod`: every mod may load others.
    Nothing,
    LoadMod {
        path: &'a str,
        mod_type: &'static str,
    },
    LoadCommands(&'a str),
    Snippet(&'a str, Dialect),
    /// Acts on the mod that the path names. No file is looked for.
    Manage(Action, &'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Unload,
    /// Mutes what it prints.
    Silence,
    /// Mutes its errors.
    Ignore,
}

impl Command<'_> {
    /// The error is the warning for a line that is skipped.
    pub fn parse(line: &str) -> Result<Command<'_>, String> {
        let line = line.trim();
        if line.is_empty() || line.starts_with("//") {
            return Ok(Command::Nothing);
        }
        let text =
            line.strip_prefix('/').ok_or("this line is skipped: a command starts with `/`")?;
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let path = rest.split_once(" //").map_or(rest, |(path, _comment)| path);
        let path = path.trim().trim_matches('"');
        let command = word.to_ascii_lowercase();
        Ok(match (command.as_str(), command.strip_prefix("load").and_then(mod_type)) {
            (_, Some(mod_type)) => Command::LoadMod { path, mod_type },
            ("loadlive", _) => Command::LoadMod { path, mod_type: "mod" },
            ("load" | "loadtext" | "loadconf", _) => Command::LoadCommands(path),
            ("gml", _) => Command::Snippet(rest, Dialect::Legacy),
            ("gml2", _) => Command::Snippet(rest, Dialect::Modern),
            ("unloadmod", _) => Command::Manage(Action::Unload, path),
            ("silencemod", _) => Command::Manage(Action::Silence, path),
            ("ignoremod", _) => Command::Manage(Action::Ignore, path),
            ("allowmod", _) => Command::Nothing,
            _ => return Err(format!("the command `/{word}` is skipped")),
        })
    }
}

/// The name of the program that a `/gml` line becomes.
pub fn snippet_name(file: &str, line: u32) -> String {
    format!("{file}:{line}")
}

/// The type of such a program, which keeps it out of `mod_get_names("mod")`.
pub const SNIPPET_TYPE: &str = "command";

pub fn no_such_file(written: &str) -> String {
    match written {
        "" => "this command needs a path".to_owned(),
        _ => format!("`{written}` matches no file"),
    }
}

pub fn too_many_loads() -> String {
    format!("files may load each other {MAX_DEPTH} deep, and {MAX_RUNS} times in all")
}
