//! Errors and warnings, and how they are shown.

use crate::limits::MAX_ERRORS_PER_FILE;
use crate::{Sources, Span};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// How many diagnostics one report shows. The rest are counted.
const MAX_SHOWN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
}

/// Marks the diagnostics that a caller may want to treat in its own way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum DiagnosticKind {
    #[default]
    Other,
    /// A call of the function with this name, which nothing defines.
    UnknownFunction(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Coloured,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub kind: DiagnosticKind,
    pub message: String,
    /// Missing when the fault has no place, as with a file that cannot be read.
    pub span: Option<Span>,
    /// Written under the span.
    pub label: Option<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            kind: DiagnosticKind::Other,
            message: message.into(),
            span: None,
            label: None,
            help: None,
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Ends the report on a file that has too many errors, at the place where reading stopped.
    pub fn too_many_errors(span: Span) -> Self {
        let message = format!("{MAX_ERRORS_PER_FILE} errors in one file: the rest is not checked");
        Self::error(message).at(span)
    }

    pub fn at(mut self, span: Span) -> Self {
        self.span = Some(span);
        self
    }

    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn with_kind(mut self, kind: DiagnosticKind) -> Self {
        self.kind = kind;
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message with an excerpt of the source, in the manner of rustc.
    pub fn render(&self, sources: &Sources, style: Style) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(span) = self.span {
            // The excerpt is the line on which the span starts.
            let file = sources.file(span.file);
            let line = file.line_column(span.start).line;
            let bounds = file.line_range(line);
            let text = &file.text()[bounds.clone()];
            let within = |offset: u32| {
                text.floor_char_boundary((offset as usize).saturating_sub(bounds.start))
            };
            let marked = within(span.start)..within(span.end.max(span.start));
            let annotation = AnnotationKind::Primary.span(marked).label(self.label.as_deref());
            group = group.element(
                Snippet::source(text)
                    .line_start(line as usize)
                    .path(file.path())
                    .annotation(annotation),
            );
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        let renderer = match style {
            Style::Plain => Renderer::plain(),
            Style::Coloured => Renderer::styled(),
        };
        renderer.render(&[group])
    }
}

/// Collects the diagnostics of a run, in the order in which they were found.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    items: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        self.items.push(diagnostic);
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(message).at(span));
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::warning(message).at(span));
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.items.iter()
    }

    pub fn retain(&mut self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.items.retain(keep);
        self.errors = self.iter().filter(|item| item.is_error()).count();
    }

    /// Every diagnostic, each followed by a blank line. In a long report, errors come first.
    pub fn render(&self, sources: &Sources, style: Style) -> String {
        let mut shown: Vec<_> = self.iter().collect();
        if shown.len() > MAX_SHOWN {
            shown.sort_by_key(|item| !item.is_error());
            shown.truncate(MAX_SHOWN);
        }
        let mut report = String::new();
        for item in &shown {
            report += &item.render(sources, style);
            report += "\n\n";
        }
        if shown.len() < self.len() {
            report += &format!("... and {} more\n\n", self.len() - shown.len());
        }
        report
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<T: IntoIterator<Item = Diagnostic>>(&mut self, items: T) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}
