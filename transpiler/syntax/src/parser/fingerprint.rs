//! The hash by which a save knows that a function is as it was.
//!
//! Saves hold it, so it must never change. It covers the tokens after macros, and neither comments,
//! layout nor semicolons.

use super::Parser;
use crate::ast::BinaryOp;
use crate::token::{FunctionPragma, Token, TokenKind};
use xxhash_rust::xxh64::xxh64;

impl Parser<'_> {
    /// Gives the function being read the tokens that no function has yet.
    pub(super) fn extend_fingerprint(&mut self) {
        if self.macro_use.is_some() {
            return;
        }
        let end = self.position.clamp(self.fingerprinted, self.tokens.len());
        let start = std::mem::replace(&mut self.fingerprinted, end);
        self.add_to_fingerprint(&self.file.tokens[start..end]);
    }

    pub(super) fn add_to_fingerprint(&mut self, tokens: &[Token]) {
        let mut hash = self.function().fingerprint;
        for token in tokens {
            let mut add = |kind: u8, bytes: &[u8]| hash = xxh64(bytes, hash ^ u64::from(kind));
            let text = |symbol| self.context.symbols.text(symbol).as_bytes();
            match token.kind {
                TokenKind::Sign(';') | TokenKind::End => {}
                TokenKind::Name(symbol) => add(b'w', text(symbol)),
                TokenKind::Keyword(keyword) => add(b'w', keyword.text().as_bytes()),
                TokenKind::Number(number) => add(b'n', &number.to_le_bytes()),
                // The hash depends on a literal's value, and not on its radix or its type.
                TokenKind::Int64(integer @ 0..=0x20_0000_0000_0000) => {
                    add(b'n', &(integer as f64).to_le_bytes());
                }
                TokenKind::Int64(integer) => add(b'i', &integer.to_le_bytes()),
                TokenKind::String(symbol) => add(b's', text(symbol)),
                TokenKind::TemplateOpen => add(b't', b"("),
                TokenKind::TemplateClose => add(b't', b")"),
                TokenKind::HoleOpen => add(b't', b"{"),
                TokenKind::HoleClose => add(b't', b"}"),
                TokenKind::Operator(operator) => add(b'o', spelling(operator)),
                TokenKind::Assign => add(b'=', b""),
                TokenKind::Compound(operator) => add(b'=', spelling(operator)),
                TokenKind::Step(operator) => add(b'+', spelling(operator)),
                TokenKind::Sign(sign) => add(b'p', &[sign as u8]),
                TokenKind::Define => add(b'#', b"define"),
                TokenKind::LegacyMacro => add(b'#', b"macro"),
                TokenKind::Pragma(FunctionPragma::Fast) => add(b'#', b"fast"),
                TokenKind::Pragma(FunctionPragma::NotFast) => add(b'#', b"not_fast"),
                TokenKind::Pragma(FunctionPragma::NoUsing) => add(b'#', b"no_using"),
            }
        }
        self.function().fingerprint = hash;
    }
}

fn spelling(operator: BinaryOp) -> &'static [u8] {
    match operator {
        BinaryOp::Multiply => b"*",
        BinaryOp::Divide => b"/",
        BinaryOp::Div => b"div",
        BinaryOp::Mod => b"%",
        BinaryOp::Add => b"+",
        BinaryOp::Subtract => b"-",
        BinaryOp::ShiftLeft => b"<<",
        BinaryOp::ShiftRight => b">>",
        BinaryOp::BitAnd => b"&",
        BinaryOp::BitOr => b"|",
        BinaryOp::BitXor => b"^",
        BinaryOp::Equal => b"==",
        BinaryOp::NotEqual => b"!=",
        BinaryOp::Less => b"<",
        BinaryOp::LessOrEqual => b"<=",
        BinaryOp::Greater => b">",
        BinaryOp::GreaterOrEqual => b">=",
        BinaryOp::In => b"in",
        BinaryOp::Xor => b"^^",
        BinaryOp::And => b"&&",
        BinaryOp::Or => b"||",
        BinaryOp::Nullish => b"??",
    }
}
