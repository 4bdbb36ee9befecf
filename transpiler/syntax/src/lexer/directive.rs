//! What starts with `#`: macros, pragmas, regions and `#define`.

use super::{Lexer, is_word_part, is_word_start};
use crate::ast::Name;
use crate::macros::Macro;
use crate::token::{FunctionPragma, TokenKind};
use crate::{Dialect, Span};

/// A pragma that names another file or mod.
#[derive(Clone, Debug)]
pub struct Pragma {
    pub kind: PragmaKind,
    pub path: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PragmaKind {
    Include,
    Using,
    Preload,
}

impl Lexer<'_> {
    pub(super) fn hash(&mut self) {
        self.position += 1;
        match self.take_while(is_word_part) {
            "" => self.push(TokenKind::Sign('#')),
            "region" | "endregion" => {
                self.take_line();
            }
            "define" => self.push(TokenKind::Define),
            "macro" if self.is_legacy() => self.push(TokenKind::LegacyMacro),
            "macro" => self.macro_header(),
            "pragma" => self.pragma(),
            word => match Self::colour(word) {
                Some(colour) => self.push(colour),
                None => {
                    self.error_with_help(
                        &format!("unknown directive `#{word}`"),
                        "`#` starts `#define`, `#macro`, `#pragma`, `#region` or a colour `#rrggbb`",
                    );
                    self.take_line();
                }
            },
        }
    }

    fn skip_spaces(&mut self) {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
    }

    fn macro_name(&mut self) -> Option<Name> {
        if !is_word_start(self.peek(0)) {
            return None;
        }
        self.start = self.position;
        let word = self.take_while(is_word_part);
        Some(Name { symbol: self.symbols.intern(word), span: self.span() })
    }

    fn macro_header(&mut self) {
        self.close_macro();
        self.skip_spaces();
        let Some(mut name) = self.macro_name() else {
            return self.error("expected a name after `#macro`");
        };
        let mut configuration = None;
        if self.peek(0) == b':' && is_word_start(self.peek(1)) {
            self.position += 1;
            configuration = Some(name.symbol);
            name = self.macro_name().unwrap_or(name);
        }
        self.after_operand = false;
        self.open_macro = Some(Macro { name, configuration, body: Vec::new() });
    }

    pub(super) fn close_macro(&mut self) {
        if let Some(finished) = self.open_macro.take() {
            self.output.macros.push(finished);
            self.after_operand = false;
        }
    }

    fn pragma(&mut self) {
        self.skip_spaces();
        match self.take_while(is_word_part) {
            "fast" => self.push(TokenKind::Pragma(FunctionPragma::Fast)),
            "not_fast" => self.push(TokenKind::Pragma(FunctionPragma::NotFast)),
            "no_using" => self.push(TokenKind::Pragma(FunctionPragma::NoUsing)),
            "fast_file" => self.output.fast = true,
            "gml" => self.dialect_pragma(),
            "include" => self.path_pragma(PragmaKind::Include),
            "using" => self.path_pragma(PragmaKind::Using),
            "preload" => self.path_pragma(PragmaKind::Preload),
            word => {
                self.diagnostics.warning(self.span(), format!("unknown pragma `{word}`"));
                self.take_line();
            }
        }
    }

    fn dialect_pragma(&mut self) {
        self.skip_spaces();
        let dialect = match self.take_while(is_word_part) {
            "1" => Dialect::Legacy,
            "2" => Dialect::Modern,
            _ => return self.error("expected `#pragma gml 1` or `#pragma gml 2`"),
        };
        if *self.chosen_dialect.get_or_insert(dialect) != dialect {
            self.error("an earlier `#pragma gml` chose the other dialect for this file");
        }
    }

    fn path_pragma(&mut self, kind: PragmaKind) {
        self.skip_spaces();
        let start = self.position;
        let line = self.take_line();
        let written = line.split_once("//").map_or(line, |(path, _)| path).trim_end();
        let path = written.trim_end_matches(';').trim_matches('"');
        if path.is_empty() {
            return self.error("this pragma needs a path");
        }
        let span = Span::new(self.file, start..start + written.len());
        self.output.pragmas.push(Pragma { kind, path: path.to_owned(), span });
    }
}
