//! Source files, and places in them.

use std::ops::Range;
use xxhash_rust::xxh64::xxh64;

/// Names a file of [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes of a file's [text](SourceFile::text).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        let clamp = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { file, start: clamp(range.start), end: clamp(range.end) }
    }

    /// From the start of this span to the end of `last`, if that comes later in the same file.
    pub fn to(self, last: Span) -> Span {
        if self.file == last.file && last.end > self.end {
            Span { end: last.end, ..self }
        } else {
            self
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    path: String,
    text: String,
    had_bad_bytes: bool,
    line_starts: Vec<usize>,
    /// The offsets of the bytes that continue a character, so that a column needs no scan.
    continuations: Vec<usize>,
}

impl SourceFile {
    fn new(path: String, text: &str, had_bad_bytes: bool) -> Self {
        let text = lone_returns_to_newlines(text);
        let after_newlines = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        let continuations = if text.is_ascii() {
            Vec::new()
        } else {
            (0..text.len()).filter(|&offset| !text.is_char_boundary(offset)).collect()
        };
        Self { path, text, had_bad_bytes, line_starts, continuations }
    }

    /// The path as messages show it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The text without its byte order mark. Every line ends in LF or CRLF.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether U+FFFD stands in the text for bytes that could not be decoded.
    pub fn had_bad_bytes(&self) -> bool {
        self.had_bad_bytes
    }

    pub fn line_column(&self, offset: u32) -> LineColumn {
        let offset = offset as usize;
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let line_start = self.line_starts[line - 1];
        let characters_before =
            |end: usize| end - self.continuations.partition_point(|&byte| byte < end);
        LineColumn {
            line: line as u32,
            column: (characters_before(offset) - characters_before(line_start) + 1) as u32,
        }
    }

    /// The bytes of a line, counted from 1, without its line ending.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start_of = |index: usize| *self.line_starts.get(index).unwrap_or(&self.text.len());
        let start = start_of((line as usize).saturating_sub(1));
        let whole = &self.text[start..start_of(line as usize)];
        start..start + whole.trim_end_matches(['\r', '\n']).len()
    }
}

/// Keeps every offset, which the `gml!` macro needs to find its tokens again.
fn lone_returns_to_newlines(text: &str) -> String {
    let mut pieces = text.split('\r');
    let mut result = String::with_capacity(text.len());
    result.extend(pieces.next());
    for piece in pieces {
        result.push(if piece.starts_with('\n') { '\r' } else { '\n' });
        result.push_str(piece);
    }
    result
}

/// Every file that a run has read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file. Spans are offsets into `text`, after any byte order mark.
    pub fn add(&mut self, path: impl Into<String>, text: impl AsRef<str>) -> FileId {
        let text = text.as_ref();
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        self.push(SourceFile::new(path.into(), text, false))
    }

    /// Adds a file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn add_bytes(&mut self, path: impl Into<String>, bytes: &[u8]) -> FileId {
        let (text, _, had_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
        self.push(SourceFile::new(path.into(), &text, had_bad_bytes))
    }

    fn push(&mut self, file: SourceFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// A hash of every file's text.
    pub fn digest(&self) -> u64 {
        self.files.iter().fold(0, |hash, file| xxh64(file.text().as_bytes(), hash))
    }

    /// Where a span starts.
    pub fn line_column(&self, span: Span) -> LineColumn {
        self.file(span.file).line_column(span.start)
    }

    /// The text that a span covers.
    pub fn snippet(&self, span: Span) -> &str {
        let text = self.file(span.file).text();
        text.get(span.range()).unwrap_or_default()
    }
}
