//! Prints Markdown, and counts the failures that it mentions.

use anyhow::Result;

/// Stands where there is no figure.
pub const GAP: &str = "-";
/// How much of a failed command's complaint is shown.
const MAX_NOTE_LINES: usize = 12;
const MAX_NOTE_WIDTH: usize = 200;

#[derive(Default)]
pub struct Report {
    failures: usize,
}

impl Report {
    pub fn heading(&self, title: &str) {
        println!("## {title}\n");
    }

    pub fn paragraph(&self, text: &str) {
        println!("{text}\n");
    }

    /// The first column is text, and the others are figures.
    pub fn table(&self, header: &[impl AsRef<str>], rows: &[Vec<String>]) {
        let header: Vec<_> =
            header.iter().map(|title| title.as_ref().replace('|', "\\|")).collect();
        println!("| {} |\n| --- |{}", header.join(" | "), " --: |".repeat(header.len() - 1));
        rows.iter().for_each(|row| println!("| {} |", row.join(" | ")));
        println!();
    }

    /// Explains a gap that is no fault of gml2rs.
    pub fn note(&self, text: impl AsRef<str>) {
        for line in text.as_ref().lines().take(MAX_NOTE_LINES) {
            println!("> {line:.MAX_NOTE_WIDTH$}");
        }
        println!();
    }

    /// A note that also makes the benchmark fail in the end.
    pub fn failure(&mut self, text: String) {
        self.failures += 1;
        self.note(format!("FAILED: {text}"));
    }

    /// Turns an error into a gap, with a failure if the figure is `required` and otherwise a note.
    pub fn figure<T>(&mut self, what: &str, required: bool, result: Result<T>) -> Option<T> {
        match result {
            Ok(figure) => return Some(figure),
            Err(error) if required => self.failure(format!("{what}: {error:#}")),
            Err(error) => self.note(format!("{what}: {error:#}")),
        }
        None
    }

    pub fn failures(&self) -> usize {
        self.failures
    }
}

pub fn or_gap(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| GAP.to_owned())
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{:.1}", bytes as f64 / f64::from(1 << 20))
}
