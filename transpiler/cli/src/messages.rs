//! What the command says on standard error, and the JSON form of diagnostics.

use crate::Error;
use gml2rs_project::{LoadResult, Style};
use serde_json::json;
use std::io::Write;

/// Keeps colour only for a terminal that wants it. Unlike `eprint!`, does not panic if the reader
/// has gone.
pub(crate) fn note(text: &str) {
    drop(anstream::stderr().write_all(text.as_bytes()));
}

pub(crate) fn error(error: &Error) {
    if !error.is_reported() {
        note(&format!("error: {error}\n"));
    }
}

pub(crate) fn diagnostics(loaded: &LoadResult) {
    note(&loaded.diagnostics.render(&loaded.sources, Style::Coloured));
    if loaded.bundle.is_some() {
        loaded.omitted_files.iter().for_each(|file| note(&format!("note: left out `{file}`\n")));
    }
}

pub(crate) fn json_lines(loaded: &LoadResult) -> String {
    let lines = loaded.diagnostics.iter().map(|diagnostic| {
        let file = diagnostic.span.map(|span| loaded.sources.file(span.file));
        let located = file.zip(diagnostic.span);
        let start = located.map(|(file, span)| file.line_column(span.start));
        let end = located.map(|(file, span)| file.line_column(span.end));
        let object = json!({
            "severity": if diagnostic.is_error() { "error" } else { "warning" },
            "message": diagnostic.message,
            "help": diagnostic.help,
            "file": file.map(|file| file.path()),
            "line": start.map(|at| at.line),
            "column": start.map(|at| at.column),
            "end_line": end.map(|at| at.line),
            "end_column": end.map(|at| at.column),
            "rendered": diagnostic.render(&loaded.sources, Style::Plain),
        });
        format!("{object}\n")
    });
    lines.collect()
}
