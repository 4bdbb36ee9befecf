//! Moving through the tokens, reporting errors and recovering from them.

use super::{Failed, Parsed, Parser};
use crate::ast::Name;
use crate::limits::{MAX_ERRORS_PER_FILE, MAX_NESTING};
use crate::token::{Keyword, TokenKind};
use crate::{Diagnostic, Dialect, Span};

impl<'a> Parser<'a> {
    pub(super) fn is_legacy(&self) -> bool {
        self.file.dialect == Dialect::Legacy
    }

    pub(super) fn text(&self, name: Name) -> &'a str {
        self.context.symbols.text(name.symbol)
    }

    pub(super) fn peek(&self) -> TokenKind {
        self.peek_ahead(0)
    }

    pub(super) fn peek_ahead(&self, distance: usize) -> TokenKind {
        match self.tokens.get(self.position + distance) {
            Some(token) if !self.gave_up => token.kind,
            _ => TokenKind::End,
        }
    }

    /// Whether the token at this distance ahead is the first of its line.
    pub(super) fn starts_line(&self, distance: usize) -> bool {
        self.tokens.get(self.position + distance).is_none_or(|token| token.starts_line)
    }

    fn span_at(&self, position: usize) -> Span {
        self.macro_use.unwrap_or_else(|| self.tokens[position.min(self.tokens.len() - 1)].span)
    }

    pub(super) fn span(&self) -> Span {
        self.span_at(self.position)
    }

    pub(super) fn previous_span(&self) -> Span {
        self.span_at(self.position.saturating_sub(1))
    }

    pub(super) fn advance(&mut self) -> Span {
        let span = self.span();
        self.position += 1;
        span
    }

    pub(super) fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek() == kind;
        self.position += usize::from(found);
        found
    }

    pub(super) fn at_sign(&self, sign: char) -> bool {
        self.peek() == TokenKind::Sign(sign)
    }

    pub(super) fn eat_sign(&mut self, sign: char) -> bool {
        self.eat(TokenKind::Sign(sign))
    }

    pub(super) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.eat(TokenKind::Keyword(keyword))
    }

    pub(super) fn skip_semicolons(&mut self) {
        while self.eat_sign(';') {}
    }

    /// Takes a keyword that carries a statement on, such as `else`, and any `;` before it.
    pub(super) fn eat_continuation(&mut self, keyword: Keyword) -> bool {
        let start = self.position;
        self.skip_semicolons();
        let found = self.eat_keyword(keyword);
        if !found {
            self.position = start;
        }
        found
    }

    pub(super) fn expect_sign(&mut self, sign: char) -> Parsed<()> {
        if self.eat_sign(sign) { Ok(()) } else { self.expected(&format!("`{sign}`")) }
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<Name> {
        match self.peek() {
            TokenKind::Name(symbol) => Ok(Name { symbol, span: self.advance() }),
            _ => self.expected(what),
        }
    }

    /// A name where a keyword will do too.
    pub(super) fn word(&mut self, what: &str) -> Parsed<Name> {
        match self.peek().word() {
            Some(symbol) => Ok(Name { symbol, span: self.advance() }),
            None => self.expected(what),
        }
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let span = self.span();
        let written = self.context.sources.snippet(span);
        let found = match self.peek() {
            TokenKind::End => "the end of the file".to_owned(),
            TokenKind::String(_) | TokenKind::TemplateOpen => "a string".to_owned(),
            TokenKind::Keyword(keyword) => format!("the keyword `{}`", keyword.text()),
            TokenKind::Name(symbol) => format!("`{}`", self.context.symbols.text(symbol)),
            TokenKind::Sign(sign) => format!("`{sign}`"),
            _ => format!("`{written}`"),
        };
        let mut error = Diagnostic::error(format!("expected {what}, found {found}")).at(span);
        let is_word =
            written.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let is_written_out =
            self.peek().word().is_some() && found.contains(&format!("`{written}`"));
        if is_word
            && !is_written_out
            && !matches!(self.peek(), TokenKind::HoleClose | TokenKind::End)
        {
            error = error.with_label("in the expansion of this macro");
        }
        self.fail(error)
    }

    /// Reports an error, unless it only follows from the one before.
    pub(super) fn fail<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        if !self.gave_up && self.last_error_position.replace(self.position) != Some(self.position) {
            self.diagnostics.push(error);
            self.errors += 1;
            self.gave_up = self.errors >= MAX_ERRORS_PER_FILE;
            if self.gave_up {
                self.diagnostics.push(Diagnostic::too_many_errors(self.span()));
            }
        }
        Err(Failed)
    }

    pub(super) fn fail_at<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.fail(Diagnostic::error(message).at(span))
    }

    /// Reports an error and skips the rest of the file.
    pub(super) fn give_up<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        self.last_error_position = None;
        let failed = self.fail(error);
        self.gave_up = true;
        failed
    }

    /// Reads a child of the current node.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let deepest_outside = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        let result = self.deepen().and_then(|()| read(self));
        self.depth -= 1;
        self.deepest = self.deepest.max(deepest_outside);
        result
    }

    /// Notes that what the current node has read so far becomes the child of a new node.
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest <= MAX_NESTING {
            return Ok(());
        }
        let error = Diagnostic::error(format!(
            "this code is nested deeper than the limit of {MAX_NESTING}"
        ))
        .at(self.span())
        .with_help("each link in a chain of operators, calls or `else if` counts; split it up");
        self.give_up(error)
    }

    /// Skips what is left of the faulty statement that began at `start`.
    pub(super) fn recover(&mut self, start: usize) {
        let fault = self.position.max(start + 1);
        let (mut braces, mut brackets) = (0usize, 0usize);
        self.position = start;
        let is_for = self.peek() == TokenKind::Keyword(Keyword::For);
        let mut after_semicolon = false;
        while !self.peek().ends_script() {
            let kind = self.peek();
            if self.position >= fault && braces == 0 {
                let starts_statement = match kind {
                    TokenKind::Keyword(
                        Keyword::Else | Keyword::Until | Keyword::Catch | Keyword::Finally,
                    ) => false,
                    TokenKind::Keyword(_) => after_semicolon || self.starts_line(0),
                    TokenKind::Name(_) => after_semicolon || (self.starts_line(0) && brackets == 0),
                    _ => false,
                };
                if starts_statement || kind.closes_block() {
                    return;
                }
            }
            match kind {
                TokenKind::Sign('(' | '[') => brackets += 1,
                TokenKind::Sign(')' | ']') => brackets = brackets.saturating_sub(1),
                _ if kind.opens_block() => braces += 1,
                _ if kind.closes_block() => braces = braces.saturating_sub(1),
                _ => {}
            }
            after_semicolon = kind == TokenKind::Sign(';') && !(is_for && brackets > 0);
            self.position += 1;
        }
        // A fault that swallows the end of its block should not also be reported as a missing `}`.
        self.last_error_position = Some(self.position);
    }
}
