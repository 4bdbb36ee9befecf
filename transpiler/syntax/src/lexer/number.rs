//! Number and colour literals.

use super::{Lexer, is_word_start};
use crate::token::TokenKind;

/// Up to here a real holds every integer.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

impl Lexer<'_> {
    pub(super) fn number(&mut self) {
        match (self.peek(0), self.peek(1), self.peek(2)) {
            (b'0', b'x' | b'X', digit) if digit.is_ascii_hexdigit() => {
                return self.radix_number(2, 16);
            }
            (b'0', b'b' | b'B', b'0' | b'1') => return self.radix_number(2, 2),
            _ => {}
        }
        let mut digits = self.digits(10);
        // In `0.x` the dot reads a variable of object number 0.
        if self.peek(0) == b'.' && !is_word_start(self.peek(1)) {
            self.position += 1;
            digits.push('.');
            digits += &self.digits(10);
        }
        // Without this, `1e5` would be a number and then a statement.
        let signed = usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + signed).is_ascii_digit() {
            digits += &self.rest()[..1 + signed];
            self.position += 1 + signed;
            digits += &self.digits(10);
        }
        let kind = match digits.parse::<i64>() {
            Ok(integer) => integer_token(integer as u64),
            Err(_) => TokenKind::Number(digits.parse().unwrap_or_default()),
        };
        self.push(kind);
    }

    pub(super) fn radix_number(&mut self, prefix: usize, radix: u32) {
        self.position += prefix;
        match u64::from_str_radix(&self.digits(radix), radix) {
            Ok(bits) if bits > i32::MAX as u64 && !self.is_legacy() => {
                self.push(TokenKind::Int64(bits as i64));
            }
            Ok(bits) => self.push(integer_token(bits)),
            Err(_) => self.error("this number does not fit in 64 bits"),
        }
    }

    /// `#rrggbb`, if `word` has that form. A colour keeps red in its lowest byte.
    pub(super) fn colour(word: &str) -> Option<TokenKind> {
        let rgb = u32::from_str_radix(word, 16).ok().filter(|_| word.len() == 6)?;
        Some(TokenKind::Number(f64::from(rgb.swap_bytes() >> 8)))
    }

    /// Takes digits, and drops the underscores between them.
    fn digits(&mut self, radix: u32) -> String {
        let is_digit = |byte: u8| char::from(byte).is_digit(radix);
        let mut digits = String::new();
        loop {
            digits += self.take_while(is_digit);
            let underscores = self.rest().bytes().take_while(|&byte| byte == b'_').count();
            if underscores == 0 || !is_digit(self.peek(underscores)) {
                return digits;
            }
            self.position += underscores;
        }
    }
}

fn integer_token(bits: u64) -> TokenKind {
    if bits <= MAX_EXACT_INTEGER {
        TokenKind::Number(bits as f64)
    } else {
        TokenKind::Int64(bits as i64)
    }
}
