//! Legacy macros: one expression, which may span lines and keeps its grouping.

use super::{Context, Parsed, Parser};
use crate::ast::{Expr, Name, Tree};
use crate::macros::{Expansion, Macro};
use crate::token::{Token, TokenKind};
use crate::{Diagnostics, LexedFile};

/// Takes the definitions out of a file. Only parsing a body tells where it ends.
pub(super) fn extract(
    file: &mut LexedFile,
    context: &Context<'_>,
    diagnostics: &mut Diagnostics,
) -> Vec<Macro> {
    let is_macro = |token: &Token| token.kind == TokenKind::LegacyMacro;
    if !file.tokens.iter().any(is_macro) {
        return Vec::new();
    }
    let (mut tree, mut expansion) = (Tree::default(), Expansion::default());
    let mut parser = Parser::new(context, file, 0, &mut tree, &mut expansion, diagnostics);
    let mut macros = Vec::new();
    let mut code = Vec::with_capacity(file.tokens.len());
    while let Some(&token) = parser.tokens.get(parser.position) {
        parser.advance();
        if is_macro(&token) {
            macros.extend(parser.macro_definition().ok());
            // The statements on either side must not run together.
            code.push(Token { kind: TokenKind::Sign(';'), ..token });
        } else {
            code.push(token);
        }
    }
    file.broken = parser.errors > 0;
    file.tokens = code;
    macros
}

impl<'a> Parser<'a> {
    fn macro_definition(&mut self) -> Parsed<Macro> {
        let name = self.name("a name after `#macro`")?;
        let start = self.position;
        self.expression()?;
        let body = self.tokens[start..self.position].to_vec();
        Ok(Macro { name, configuration: None, body })
    }

    pub(super) fn expand_legacy_macro(&mut self, name: Name, body: &'a [Token]) -> Parsed<Expr> {
        if let Err(error) = self.expansion.enter(name, body, self.context.symbols) {
            return self.give_up(*error);
        }
        self.add_to_fingerprint(body);
        let outside = (self.tokens, self.position, self.macro_use, self.head_start);
        (self.tokens, self.position, self.macro_use, self.head_start) =
            (body, 0, Some(name.span), None);
        let result = self.expression();
        (self.tokens, self.position, self.macro_use, self.head_start) = outside;
        self.expansion.leave();
        result.map(|expr| Expr { grouped: true, ..expr })
    }
}
