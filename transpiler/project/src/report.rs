//! Gathers what each part of a run has read and found.

use crate::directory::InputDirectory;
use crate::ntt::API_HELP;
use crate::{LoadResult, Options};
use gml2rs_ir::Bundle;
use gml2rs_syntax::{Diagnostic, DiagnosticKind, Diagnostics, FileId, Sources};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many unknown functions the message about a missing API names.
const NAMED_FUNCTIONS: usize = 3;

#[derive(Default)]
pub(crate) struct Report {
    pub loaded: LoadResult,
    /// The name and text of each API file.
    pub api_texts: Vec<(String, String)>,
    /// The files that [`Report::merge_diagnostics`] has copied, by path and length.
    merged_files: FxHashMap<(String, usize), FileId>,
}

impl Report {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.loaded.diagnostics.push(diagnostic);
    }

    pub fn has_errors(&self) -> bool {
        self.loaded.diagnostics.has_errors()
    }

    pub fn sources(&mut self) -> &mut Sources {
        &mut self.loaded.sources
    }

    /// Takes over diagnostics that point into other sources, with the files that they need.
    pub fn merge_diagnostics(&mut self, diagnostics: Diagnostics, sources: &Sources) {
        for mut diagnostic in diagnostics {
            if let Some(span) = &mut diagnostic.span {
                let file = sources.file(span.file);
                span.file = *self
                    .merged_files
                    .entry((file.path().to_owned(), file.text().len()))
                    .or_insert_with(|| self.loaded.sources.add(file.path(), file.text()));
            }
            self.push(diagnostic);
        }
    }

    pub fn read_from(&mut self, directory: InputDirectory) {
        let (root, files, listed) = directory.into_record();
        self.loaded.files.extend(files);
        self.loaded.directories.extend(listed.then(|| root.clone()));
        self.loaded.directory = root;
    }

    pub fn finish(self, bundle: Option<Bundle>, options: &Options) -> LoadResult {
        let mut loaded = self.loaded;
        // A file that several mods include has its diagnostics reported once for each.
        let mut seen = FxHashSet::default();
        loaded.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        if options.api.is_empty() && options.api_texts.is_empty() {
            summarize_unknown_functions(&mut loaded.diagnostics);
        }
        loaded.files.sort();
        loaded.files.dedup();
        loaded.bundle = bundle.filter(|_| options.keep_going || !loaded.diagnostics.has_errors());
        loaded
    }
}

fn unknown_function(diagnostic: &Diagnostic) -> Option<&str> {
    match &diagnostic.kind {
        DiagnosticKind::UnknownFunction(name) if diagnostic.is_error() => Some(name),
        _ => None,
    }
}

/// Replaces the errors of code that was written for a game with one that says what is missing.
/// A few names that each look like typos keep their own errors.
fn summarize_unknown_functions(diagnostics: &mut Diagnostics) {
    let calls = || diagnostics.iter().filter(|item| unknown_function(item).is_some());
    let names: IndexSet<&str> = calls().filter_map(unknown_function).collect();
    if names.len() <= NAMED_FUNCTIONS && calls().all(|call| call.help.is_some()) {
        return;
    }
    let Some(first) = calls().next() else { return };
    let named: Vec<_> = names.iter().take(NAMED_FUNCTIONS).map(|it| format!("`{it}`")).collect();
    let message = match names.len() {
        1 => first.message.clone(),
        count if count == named.len() => format!("unknown functions {}", named.join(", ")),
        count => format!("unknown functions {} and {} more", named.join(", "), count - named.len()),
    };
    let summary = Diagnostic { message, ..first.clone() }.with_help(
        format!("a game's own functions are declared in API files: pass `--api PATH`, or `api` from Rust\n{API_HELP}"),
    );
    diagnostics.retain(|item| unknown_function(item).is_none());
    diagnostics.push(summary);
}
