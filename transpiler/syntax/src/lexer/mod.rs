//! From text to tokens.

mod directive;
mod number;
mod string;

pub use directive::{Pragma, PragmaKind};

use crate::ast::BinaryOp;
use crate::limits::{MAX_ERRORS_PER_FILE, MAX_FILE_BYTES};
use crate::macros::Macro;
use crate::token::{Keyword, Token, TokenKind};
use crate::{Diagnostic, Diagnostics, Dialect, FileId, SourceFile, Sources, Span, Symbols};
use string::OpenTemplate;

/// The tokens of one file, with its modern macros and file-wide pragmas set apart.
#[derive(Debug)]
pub struct LexedFile {
    /// The dialect after `#pragma gml`.
    pub dialect: Dialect,
    pub pragmas: Vec<Pragma>,
    /// Set it when the top-level code is really the body of a function, such as an object's event.
    /// Its `function` statements then make methods, not script functions.
    pub is_function_body: bool,
    pub(crate) fast: bool,
    /// Ends with [`TokenKind::End`].
    pub(crate) tokens: Vec<Token>,
    pub(crate) macros: Vec<Macro>,
    /// Set after an error, as parsing the tokens would only repeat it in other words.
    pub(crate) broken: bool,
}

impl LexedFile {
    /// The names of the modern macros that it defines.
    pub fn macro_names(&self) -> impl Iterator<Item = crate::Symbol> {
        self.macros.iter().map(|definition| definition.name.symbol)
    }
}

/// Splits a file into tokens. A `#pragma gml` in it overrides `dialect`.
pub fn lex(
    sources: &Sources,
    file: FileId,
    dialect: Dialect,
    symbols: &mut Symbols,
    diagnostics: &mut Diagnostics,
) -> LexedFile {
    let mut lexer = Lexer::new(sources.file(file), file, dialect, symbols);
    lexer.run();
    if let Some(chosen) = lexer.chosen_dialect.filter(|&chosen| chosen != dialect) {
        lexer = Lexer::new(sources.file(file), file, chosen, symbols);
        lexer.run();
    }
    let (dialect, mut output, mut found) = (lexer.output.dialect, lexer.output, lexer.diagnostics);
    // A `#define` collection may date from before GML had escapes, and nothing in it says so.
    let has_defines = output.tokens.iter().any(|token| token.kind == TokenKind::Define);
    if let Some(span) = found.iter().find(|item| item.is_error()).and_then(|item| item.span)
        && has_defines
        && dialect == Dialect::Modern
    {
        let mut lexer = Lexer::new(sources.file(file), file, dialect, symbols);
        lexer.raw_strings = true;
        lexer.run();
        if !lexer.diagnostics.has_errors() {
            (output, found) = (lexer.output, lexer.diagnostics);
            let warning =
                Diagnostic::warning("this file's strings are read as in GameMaker: Studio 1")
                    .with_label("not a modern string")
                    .with_help(
                        "either quote makes a string, and a backslash is an ordinary character",
                    );
            found.push(warning.at(span));
        }
    }
    output.broken = found.has_errors();
    diagnostics.extend(found);
    output
}

struct Lexer<'a> {
    source: &'a SourceFile,
    text: &'a str,
    file: FileId,
    symbols: &'a mut Symbols,
    position: usize,
    /// Where the current token starts.
    start: usize,
    at_line_start: bool,
    /// Whether every string may span lines and has no escapes.
    raw_strings: bool,
    /// Whether the last token can end an expression, so that a `[` would index it.
    after_operand: bool,
    templates: Vec<OpenTemplate>,
    /// The modern macro whose line is being read, which receives the tokens.
    open_macro: Option<Macro>,
    /// Whether a `\` has carried the open macro over the end of this line.
    macro_continues: bool,
    chosen_dialect: Option<Dialect>,
    output: LexedFile,
    diagnostics: Diagnostics,
}

fn is_word_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_word_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Lexer<'a> {
    fn new(
        source: &'a SourceFile,
        file: FileId,
        dialect: Dialect,
        symbols: &'a mut Symbols,
    ) -> Self {
        Self {
            source,
            text: source.text(),
            file,
            symbols,
            position: 0,
            start: 0,
            at_line_start: true,
            raw_strings: dialect == Dialect::Legacy,
            after_operand: false,
            templates: Vec::new(),
            open_macro: None,
            macro_continues: false,
            chosen_dialect: None,
            output: LexedFile {
                dialect,
                pragmas: Vec::new(),
                is_function_body: false,
                fast: false,
                tokens: Vec::new(),
                macros: Vec::new(),
                broken: false,
            },
            diagnostics: Diagnostics::new(),
        }
    }

    fn run(&mut self) {
        if self.text.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            self.error(format!("this file is larger than the limit of {limit} MiB"));
            self.text = "";
        }
        while self.position < self.text.len() {
            if self.diagnostics.error_count() >= MAX_ERRORS_PER_FILE {
                self.diagnostics.push(Diagnostic::too_many_errors(self.span()));
                self.templates.clear();
                break;
            }
            self.start = self.position;
            self.next_token();
        }
        if let Some(template) = self.templates.pop() {
            self.diagnostics.error(template.span, "this template string is never closed");
        }
        self.close_macro();
        // An error at the end of the file points just after the last token, not at a blank line.
        let end = self.output.tokens.last().map_or(0, |token| token.span.end as usize);
        (self.start, self.position) = (end, end);
        self.push(TokenKind::End);
    }

    fn is_legacy(&self) -> bool {
        self.output.dialect == Dialect::Legacy
    }

    /// The byte `ahead` of the position, or 0 past the end.
    fn peek(&self, ahead: usize) -> u8 {
        *self.text.as_bytes().get(self.position + ahead).unwrap_or(&0)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// Takes the ASCII characters that pass the test.
    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        let start = self.position;
        while test(self.peek(0)) {
            self.position += 1;
        }
        &self.text[start..self.position]
    }

    fn take_line(&mut self) -> &'a str {
        let rest = self.rest();
        let line = rest.split_once('\n').map_or(rest, |(line, _)| line);
        self.position += line.len();
        line
    }

    fn take_char(&mut self) -> Option<char> {
        let character = self.rest().chars().next()?;
        self.position += character.len_utf8();
        Some(character)
    }

    fn span(&self) -> Span {
        Span::new(self.file, self.start..self.position)
    }

    fn error(&mut self, message: impl Into<String>) {
        self.diagnostics.error(self.span(), message);
    }

    fn error_with_help(&mut self, message: &str, help: &str) {
        self.diagnostics.push(Diagnostic::error(message).at(self.span()).with_help(help));
    }

    fn push(&mut self, kind: TokenKind) {
        let token =
            Token { kind, span: self.span(), starts_line: std::mem::take(&mut self.at_line_start) };
        self.after_operand = matches!(kind, TokenKind::Name(_) | TokenKind::Sign(')' | ']' | '}'));
        match &mut self.open_macro {
            Some(open) => open.body.push(token),
            None => self.output.tokens.push(token),
        }
    }

    fn take(&mut self, length: usize, kind: TokenKind) {
        self.position += length;
        self.push(kind);
    }

    fn next_token(&mut self) {
        match (self.peek(0), self.peek(1)) {
            (b' ' | b'\t' | b'\r', _) => {
                self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            }
            (b'\n', _) => {
                self.position += 1;
                self.at_line_start = true;
                if !std::mem::take(&mut self.macro_continues) {
                    self.close_macro();
                }
            }
            (b'/', b'/') => {
                self.take_line();
            }
            (b'/', b'*') => self.block_comment(),
            (b'\\', _) if self.open_macro.is_some() => {
                self.position += 1;
                self.macro_continues = true;
            }
            (byte, _) if is_word_start(byte) => self.word(),
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.number(),
            (b'"' | b'\'' | b'`', _) | (b'@', b'"' | b'\'') | (b'$', b'"') => self.string(),
            (b'$', next) if next.is_ascii_hexdigit() => self.radix_number(1, 16),
            (b'#', _) => self.hash(),
            (b'[', _) => self.open_bracket(),
            (b'{' | b'}', _) if !self.templates.is_empty() => self.brace_in_template(),
            _ => match punctuation([self.peek(0), self.peek(1), self.peek(2)]) {
                Some((length, kind)) => self.take(length, kind),
                None => self.stray_character(),
            },
        }
    }

    /// A comment that is never closed runs to the end of the file, as in the game.
    fn block_comment(&mut self) {
        self.position += 2;
        let rest = self.rest();
        let length = rest.find("*/").map_or(rest.len(), |end| end + 2);
        self.at_line_start |= rest[..length].contains('\n');
        self.position += length;
    }

    fn word(&mut self) {
        let word = self.take_while(is_word_part);
        let symbol = self.symbols.intern(word);
        let keyword = Keyword::of(symbol, self.output.dialect);
        let is_member = self.text[..self.start].ends_with('.');
        self.push(keyword.map_or(TokenKind::Name(symbol), TokenKind::Keyword));
        self.after_operand |= is_member;
    }

    /// `@`, `#` and `$` also start literals, so they make an accessor only after an operand.
    fn open_bracket(&mut self) {
        let indexes = self.after_operand;
        self.take(1, TokenKind::Sign('['));
        let is_accessor = match (self.peek(0), self.peek(1)) {
            (b'$', next) if self.is_legacy() && next.is_ascii_hexdigit() => false,
            (b'@' | b'#' | b'$', next) => indexes || next == b' ',
            _ => false,
        };
        if is_accessor {
            self.start = self.position;
            self.take(1, TokenKind::Sign(char::from(self.peek(0))));
        }
    }

    fn stray_character(&mut self) {
        match self.take_char() {
            Some('\u{feff}' | '\u{200b}') | None => {}
            Some(character) if character.is_whitespace() => {}
            Some('\0') if self.rest().bytes().all(|byte| byte == 0) => {
                self.position = self.text.len()
            }
            Some('\0') => {
                self.error_with_help(
                    "this file holds a NUL byte",
                    "it is not text, or is UTF-16 with no byte order mark; save it as UTF-8",
                );
                self.position = self.text.len();
            }
            Some(char::REPLACEMENT_CHARACTER) if self.source.had_bad_bytes() => {
                self.bad_byte("line")
            }
            Some(character) => {
                self.error(format!("unexpected character `{}`", character.escape_debug()));
            }
        }
    }

    fn bad_byte(&mut self, place: &str) {
        let span = Span::new(
            self.file,
            self.position - char::REPLACEMENT_CHARACTER.len_utf8()..self.position,
        );
        let error = Diagnostic::error(format!("this {place} holds a byte that is not UTF-8"));
        self.diagnostics.push(error.at(span).with_help("save the file as UTF-8"));
    }
}

/// The operator or sign that the bytes start with, and its length.
fn punctuation(bytes: [u8; 3]) -> Option<(usize, TokenKind)> {
    use BinaryOp::*;
    use TokenKind::{Assign, Compound, Operator, Sign, Step};
    let operator_or_compound = |length: usize, op| match bytes[length] {
        b'=' => (length + 1, Compound(op)),
        _ => (length, Operator(op)),
    };
    Some(match bytes {
        [b'+', b'+', _] => (2, Step(Add)),
        [b'-', b'-', _] => (2, Step(Subtract)),
        [b'&', b'&', _] => (2, Operator(And)),
        [b'|', b'|', _] => (2, Operator(Or)),
        [b'^', b'^', _] => (2, Operator(Xor)),
        [b'=', b'=', _] => (2, Operator(Equal)),
        [b'!', b'=', _] | [b'<', b'>', _] => (2, Operator(NotEqual)),
        [b'<', b'=', _] => (2, Operator(LessOrEqual)),
        [b'>', b'=', _] => (2, Operator(GreaterOrEqual)),
        [b':', b'=', _] => (2, Assign),
        [b'<', b'<', _] => operator_or_compound(2, ShiftLeft),
        [b'>', b'>', _] => operator_or_compound(2, ShiftRight),
        [b'?', b'?', _] => operator_or_compound(2, Nullish),
        [b'+', ..] => operator_or_compound(1, Add),
        [b'-', ..] => operator_or_compound(1, Subtract),
        [b'*', ..] => operator_or_compound(1, Multiply),
        [b'/', ..] => operator_or_compound(1, Divide),
        [b'%', ..] => operator_or_compound(1, Mod),
        [b'&', ..] => operator_or_compound(1, BitAnd),
        [b'|', ..] => operator_or_compound(1, BitOr),
        [b'^', ..] => operator_or_compound(1, BitXor),
        [b'<', ..] => (1, Operator(Less)),
        [b'>', ..] => (1, Operator(Greater)),
        [b'=', ..] => (1, Assign),
        [sign, ..] if b"()]{},;:.?!~@$".contains(&sign) => (1, Sign(char::from(sign))),
        _ => return None,
    })
}
