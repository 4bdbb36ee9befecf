//! A generated program: GML text in which marks enclose the parts that shrinking may change.

use std::ops::Range;

/// Around a statement that can be left out.
const STATEMENT: [char; 2] = ['⟦', '⟧'];
/// Around an expression that any other marked one can stand in for.
const EXPRESSION: [char; 2] = ['⟨', '⟩'];

pub(super) fn statement(text: impl AsRef<str>) -> String {
    format!("{}{}\n{}", STATEMENT[0], text.as_ref().trim_end(), STATEMENT[1])
}

pub(super) fn expression(text: impl AsRef<str>) -> String {
    format!("{}{}{}", EXPRESSION[0], text.as_ref(), EXPRESSION[1])
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// What the file's name must end in, since that decides its kind and dialect.
    pub suffix: &'static str,
    pub(super) marked: String,
}

/// A marked part, with its marks.
pub(super) struct Part {
    pub range: Range<usize>,
    pub is_statement: bool,
    /// The outermost parts inside it that are of its own kind.
    pub inner: Vec<Range<usize>>,
}

impl Program {
    /// The text of the file, indented.
    pub fn source(&self) -> String {
        let plain = self.marked.replace(STATEMENT, "").replace(EXPRESSION, "");
        let (mut source, mut depth) = (String::new(), 0usize);
        for line in plain.lines().filter(|line| !line.is_empty()) {
            depth = depth.saturating_sub(line.starts_with('}').into());
            source.extend(["    ".repeat(depth).as_str(), line, "\n"]);
            depth += usize::from(line.ends_with('{'));
        }
        source
    }

    pub(super) fn parts(&self) -> Vec<Part> {
        let (mut open, mut parts) = (Vec::<Part>::new(), Vec::new());
        for (at, mark) in self.marked.char_indices() {
            if mark == STATEMENT[0] || mark == EXPRESSION[0] {
                let is_statement = mark == STATEMENT[0];
                open.push(Part { range: at..at, is_statement, inner: Vec::new() });
            } else if mark == STATEMENT[1] || mark == EXPRESSION[1] {
                let mut part = open.pop().expect("marks come in pairs");
                part.range.end = at + mark.len_utf8();
                if let Some(outer) =
                    open.last_mut().filter(|it| it.is_statement == part.is_statement)
                {
                    outer.inner.push(part.range.clone());
                }
                parts.push(part);
            }
        }
        parts
    }
}
