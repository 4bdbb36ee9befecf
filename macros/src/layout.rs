//! Turns Rust tokens back into GML text, each on the line and in the column that it came from.

use proc_macro::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use std::ops::Range;

pub(crate) struct Layout {
    /// Its lines are numbered as those of the Rust file.
    pub text: String,
    /// The string that held the text, or else the macro's call.
    pub whole: proc_macro2::Span,
    /// Where each token starts in `text`.
    tokens: Vec<(usize, Span)>,
    /// The line and column at which the last token ended.
    end: (usize, usize),
    lines: usize,
    /// Whether the last token was the first half of an operator.
    joint: bool,
}

impl Layout {
    fn new() -> Layout {
        Layout {
            text: String::new(),
            whole: proc_macro2::Span::call_site(),
            tokens: Vec::new(),
            end: (1, 1),
            lines: 1,
            joint: false,
        }
    }

    pub fn of_tokens(tokens: TokenStream) -> Layout {
        let mut layout = Layout::new();
        layout.stream(tokens);
        layout
    }

    pub fn of_string(literal: &syn::LitStr) -> Layout {
        let mut layout = Layout { whole: literal.span(), ..Layout::new() };
        let start = literal.span().unwrap();
        let opening = literal.token().to_string().find('"').map_or(0, |quote| quote + 1);
        layout.text = "\n".repeat(start.line().saturating_sub(1));
        layout.text += &" ".repeat(start.column().saturating_sub(1) + opening);
        layout.text += &literal.value();
        layout
    }

    /// The first and last token in a range of the text. A string has none.
    pub fn spans(&self, range: Range<usize>) -> Option<(Span, Span)> {
        let at = |offset| {
            let after = self.tokens.partition_point(|(start, _)| *start <= offset);
            self.tokens.get(after.saturating_sub(1)).map(|(_, span)| *span)
        };
        at(range.start).zip(at(range.end.saturating_sub(1).max(range.start)))
    }

    fn stream(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter();
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Punct(hash) if hash == '#' && is_comment(hash.span()) => {
                    tokens.find(|token| matches!(token, TokenTree::Group(_)));
                }
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        // Another macro's `$value:expr` stays whole, as it would in Rust.
                        Delimiter::None if is_operation(&group) => ("(", ")"),
                        Delimiter::None => {
                            self.stream(group.stream());
                            continue;
                        }
                    };
                    self.place(open, group.span_open());
                    self.stream(group.stream());
                    self.place(close, group.span_close());
                }
                _ => {
                    self.place(&token.to_string(), token.span());
                    self.joint = matches!(&token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
                }
            }
        }
    }

    /// A token that another macro passed in can come from anywhere, and stays on the current line.
    fn place(&mut self, token: &str, span: Span) {
        let (line, column) = (span.line(), span.column());
        let joint = std::mem::take(&mut self.joint);
        let spaces = if (line, column) == self.end || joint {
            0
        } else if line != self.end.0 && line > self.lines {
            self.text += &"\n".repeat(line - self.lines);
            self.lines = line;
            column.saturating_sub(1)
        } else if line == self.end.0 {
            column.saturating_sub(self.end.1).max(1)
        } else {
            1
        };
        self.text += &" ".repeat(spaces);
        self.tokens.push((self.text.len(), span));
        self.text += token;
        self.lines += token.matches('\n').count();
        self.end = (span.end().line(), span.end().column());
    }
}

fn is_operation(group: &Group) -> bool {
    let mut tokens = group.stream().into_iter();
    let has_operator = tokens.any(|token| matches!(token, TokenTree::Punct(_)));
    has_operator && syn::parse::<syn::Expr>(group.stream()).is_ok()
}

/// Rust turns `///` and `/** */` into attributes, whose tokens all have the comment's span.
fn is_comment(hash: Span) -> bool {
    hash.source_text().is_some_and(|text| text.starts_with('/'))
}
