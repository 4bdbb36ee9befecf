//! String literals and templates.

use super::Lexer;
use crate::token::TokenKind;
use crate::{Diagnostic, Span};

/// How the text of one kind of literal is read.
#[derive(Clone, Copy)]
struct Quoting {
    quote: char,
    escapes: bool,
    multi_line: bool,
    /// What opens a hole, in a template.
    hole: Option<&'static str>,
}

/// A template whose hole is being read.
pub(super) struct OpenTemplate {
    pub span: Span,
    quoting: Quoting,
    /// The braces that the hole has opened and not closed.
    braces: usize,
}

enum TextEnd {
    Quote,
    Hole,
}

impl Lexer<'_> {
    pub(super) fn string(&mut self) {
        let prefix = matches!(self.peek(0), b'@' | b'$').then(|| self.peek(0));
        self.position += usize::from(prefix.is_some());
        let quote = char::from(self.peek(0));
        self.position += 1;
        let raw = self.raw_strings || prefix == Some(b'@');
        let quoting = Quoting {
            quote,
            escapes: !raw,
            multi_line: raw || quote == '`',
            hole: match (prefix, quote) {
                (Some(b'$'), _) => Some("{"),
                (_, '`') => Some("${"),
                _ => None,
            },
        };
        if quote == '\'' && !raw {
            self.error_with_help("modern GML has no single-quoted strings", "use double quotes");
        } else if prefix == Some(b'$') && raw {
            self.error_with_help(
                "the legacy dialect has no `$\"...\"` templates",
                "write it in backticks, with `${...}` for each value",
            );
        }
        let span = self.span();
        if quoting.hole.is_some() {
            self.push(TokenKind::TemplateOpen);
            self.template_text(OpenTemplate { span, quoting, braces: 0 });
        } else if let Some((text, _)) = self.text_until_end(quoting, span) {
            self.push_string(&text);
        }
    }

    pub(super) fn brace_in_template(&mut self) {
        let brace = char::from(self.peek(0));
        let Some(mut template) = self.templates.pop() else {
            return;
        };
        match (brace, template.braces) {
            ('}', 0) => {
                self.take(1, TokenKind::HoleClose);
                return self.template_text(template);
            }
            ('}', _) => template.braces -= 1,
            _ => template.braces += 1,
        }
        self.templates.push(template);
        self.take(1, TokenKind::Sign(brace));
    }

    /// Reads a template up to its next hole or its end.
    fn template_text(&mut self, template: OpenTemplate) {
        self.start = self.position;
        let Some((text, end)) = self.text_until_end(template.quoting, template.span) else {
            return;
        };
        if !text.is_empty() {
            self.push_string(&text);
        }
        self.start = self.position - 1;
        match end {
            TextEnd::Quote => self.push(TokenKind::TemplateClose),
            TextEnd::Hole => {
                self.push(TokenKind::HoleOpen);
                self.templates.push(template);
            }
        }
    }

    fn push_string(&mut self, text: &str) {
        let symbol = self.symbols.intern(text);
        self.push(TokenKind::String(symbol));
    }

    fn text_until_end(&mut self, quoting: Quoting, opening: Span) -> Option<(String, TextEnd)> {
        let mut text = String::new();
        let mut may_hold_bad_byte = self.source.had_bad_bytes();
        loop {
            if let Some(hole) = quoting.hole.filter(|hole| self.rest().starts_with(hole)) {
                self.position += hole.len();
                return Some((text, TextEnd::Hole));
            }
            let at_forbidden_newline = self.peek(0) == b'\n' && !quoting.multi_line;
            match if at_forbidden_newline { None } else { self.take_char() } {
                None => break,
                Some(quote) if quote == quoting.quote => return Some((text, TextEnd::Quote)),
                Some('\r') => {}
                Some('\\') if quoting.escapes => text.extend(self.escape()),
                Some(char::REPLACEMENT_CHARACTER) if may_hold_bad_byte => {
                    may_hold_bad_byte = false;
                    self.bad_byte("string");
                }
                Some(character) => text.push(character),
            }
        }
        let mut error = Diagnostic::error("this string is never closed").at(opening);
        if !quoting.multi_line {
            error =
                error.with_help("a string ends on its own line, unless it is written `@\"...\"`");
        }
        self.diagnostics.push(error);
        None
    }

    /// The character that the escape after a backslash stands for.
    fn escape(&mut self) -> Option<char> {
        if matches!(self.peek(0), b'0'..=b'7') {
            return self.character_code(8, 3);
        }
        if self.rest().starts_with(char::REPLACEMENT_CHARACTER) {
            return None;
        }
        self.position += usize::from(self.peek(0) == b'\r');
        match self.take_char()? {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'a' => Some('\x07'),
            'b' => Some('\x08'),
            'v' => Some('\x0b'),
            'f' => Some('\x0c'),
            'x' if self.peek(0).is_ascii_hexdigit() => self.character_code(16, 2),
            'u' if self.peek(0).is_ascii_hexdigit() => self.character_code(16, 6),
            '\n' => None,
            other => Some(other),
        }
    }

    fn character_code(&mut self, radix: u32, max_digits: usize) -> Option<char> {
        let start = self.position;
        let mut code = 0;
        for digit in self.rest().chars().take(max_digits).map_while(|c| c.to_digit(radix)) {
            // Digits that would leave Unicode's range are ordinary text.
            if code * radix + digit > u32::from(char::MAX) {
                break;
            }
            code = code * radix + digit;
            self.position += 1;
        }
        let character = char::from_u32(code);
        if character.is_none() {
            let span = Span::new(self.file, start..self.position);
            self.diagnostics.error(span, format!("no character has the code {code:X}"));
        }
        character
    }
}
