//! The macros of a program, and the substitution of modern ones.
//!
//! A modern macro is a run of tokens, pasted before parsing. A legacy macro is one expression,
//! which the parser reads wherever its name stands as an operand.

use crate::ast::Name;
use crate::limits::{MAX_MACRO_DEPTH, MAX_MACRO_TOKENS};
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Diagnostics, Span, Symbol, Symbols};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

#[derive(Debug)]
pub(crate) struct Macro {
    pub name: Name,
    /// The `Config` of `#macro Config:NAME`.
    pub configuration: Option<Symbol>,
    pub body: Vec<Token>,
}

/// The bodies of the macros of one dialect.
#[derive(Default)]
pub(crate) struct MacroTable(FxHashMap<Symbol, Vec<Token>>);

impl MacroTable {
    /// Keeps the definitions that hold in `configurations`, of which a later one takes precedence.
    pub fn new(
        macros: Vec<Macro>,
        configurations: &[&str],
        symbols: &Symbols,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut general = Self::default();
        let mut configured: Vec<_> = configurations.iter().map(|_| Self::default()).collect();
        for definition in macros {
            let table = match definition.configuration.map(|name| symbols.text(name)) {
                None => &mut general,
                Some(name) => match configurations.iter().position(|it| *it == name) {
                    Some(index) => &mut configured[index],
                    None => continue,
                },
            };
            table.define(definition, symbols, diagnostics);
        }
        general.0.extend(configured.into_iter().flat_map(|table| table.0));
        general
    }

    fn define(&mut self, definition: Macro, symbols: &Symbols, diagnostics: &mut Diagnostics) {
        let Macro { name, body, .. } = definition;
        match self.0.entry(name.symbol) {
            Entry::Vacant(entry) => {
                entry.insert(body);
            }
            Entry::Occupied(entry) => {
                let kind = |token: &Token| token.kind;
                if !entry.get().iter().map(kind).eq(body.iter().map(kind)) {
                    let text = symbols.text(name.symbol);
                    let message = format!("the macro `{text}` is defined twice, in different ways");
                    diagnostics.error(name.span, message);
                }
            }
        }
    }

    pub fn get(&self, name: Symbol) -> Option<&[Token]> {
        self.0.get(&name).map(Vec::as_slice)
    }

    /// Replaces every name of a macro by its tokens.
    ///
    /// In a macro's body, the names in `builtin_functions` are not replaced: that is how code
    /// reaches a built-in function that a macro overrides.
    pub fn substitute(
        &self,
        tokens: &mut Vec<Token>,
        builtin_functions: &[Symbol],
        expansion: &mut Expansion,
        symbols: &Symbols,
    ) -> Result<(), Box<Diagnostic>> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut output = Vec::with_capacity(tokens.len());
        for &token in tokens.iter() {
            let first = output.len();
            self.paste(token, token.span, builtin_functions, &mut output, expansion, symbols)?;
            if let Some(pasted) = output.get_mut(first) {
                pasted.starts_line = token.starts_line;
            }
        }
        *tokens = output;
        Ok(())
    }

    fn paste(
        &self,
        token: Token,
        span: Span,
        builtin_functions: &[Symbol],
        output: &mut Vec<Token>,
        expansion: &mut Expansion,
        symbols: &Symbols,
    ) -> Result<(), Box<Diagnostic>> {
        if let TokenKind::Name(symbol) = token.kind
            && let Some(body) = self.get(symbol)
            && (expansion.active.is_empty() || !builtin_functions.contains(&symbol))
        {
            expansion.enter(Name { symbol, span }, body, symbols)?;
            let pasted = body.iter().try_for_each(|&inner| {
                self.paste(inner, span, builtin_functions, output, expansion, symbols)
            });
            expansion.leave();
            return pasted;
        }
        output.push(Token { span, ..token });
        Ok(())
    }
}

/// Holds the expansion of macros to its limits.
#[derive(Default)]
pub(crate) struct Expansion {
    active: Vec<Symbol>,
    tokens: usize,
}

impl Expansion {
    pub fn enter(
        &mut self,
        name: Name,
        body: &[Token],
        symbols: &Symbols,
    ) -> Result<(), Box<Diagnostic>> {
        let text = symbols.text(name.symbol);
        self.tokens += body.len();
        let error = if let Some(first) = self.active.iter().position(|&open| open == name.symbol) {
            let chain: Vec<_> =
                self.active[first..].iter().map(|&open| symbols.text(open)).collect();
            Diagnostic::error(format!("the macro `{text}` uses itself"))
                .with_label(format!("{} -> {text}", chain.join(" -> ")))
        } else if self.active.len() >= MAX_MACRO_DEPTH {
            Diagnostic::error(format!(
                "macros are nested deeper than the limit of {MAX_MACRO_DEPTH}"
            ))
        } else if self.is_exhausted() {
            Diagnostic::error(format!(
                "the macros of this program expand to more than the limit of {MAX_MACRO_TOKENS} tokens"
            ))
        } else {
            self.active.push(name.symbol);
            return Ok(());
        };
        Err(Box::new(error.at(name.span)))
    }

    pub fn leave(&mut self) {
        self.active.pop();
    }

    pub fn is_exhausted(&self) -> bool {
        self.tokens > MAX_MACRO_TOKENS
    }
}
