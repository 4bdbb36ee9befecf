//! Rust expressions and literals as text.

use std::fmt::{self, Display};

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Block,
    Or,
    And,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    pub precedence: Precedence,
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expression {
    pub fn new(text: impl Into<String>, precedence: Precedence) -> Expression {
        Expression { text: text.into(), precedence }
    }

    pub fn atom(text: impl Into<String>) -> Expression {
        Expression::new(text, Precedence::Atom)
    }

    /// The text, in parentheses unless it binds at least as tightly as `least`.
    pub fn at_least(&self, least: Precedence) -> String {
        if self.precedence >= least { self.text.clone() } else { format!("({self})") }
    }

    /// `self.suffix`.
    pub fn postfix(&self, suffix: impl Display) -> Expression {
        Expression::atom(format!("{}.{suffix}", self.at_least(Precedence::Atom)))
    }

    pub fn infix(&self, symbol: &str, precedence: Precedence, right: &Expression) -> Expression {
        let wrap = |operand: &Expression, is_needed| {
            if is_needed { format!("({operand})") } else { operand.text.clone() }
        };
        let is_chain = precedence == Precedence::Comparison && self.precedence == precedence;
        let left = wrap(self, self.precedence < precedence || is_chain);
        Expression::new(
            format!("{left} {symbol} {}", wrap(right, right.precedence <= precedence)),
            precedence,
        )
    }

    pub fn negate(&self) -> Expression {
        match self.text.strip_prefix('!').filter(|_| self.precedence == Precedence::Prefix) {
            Some(operand) => Expression::atom(operand),
            None => Expression::new(
                format!("!{}", self.at_least(Precedence::Prefix)),
                Precedence::Prefix,
            ),
        }
    }

    fn number(text: String) -> Expression {
        let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Atom };
        Expression::new(text, precedence)
    }

    /// An `i64` literal. Without a suffix, it takes its type from its context.
    pub fn integer(integer: i64, has_suffix: bool) -> Expression {
        Expression::number(format!("{integer}{}", if has_suffix { "_i64" } else { "" }))
    }

    pub fn real(real: f64) -> Expression {
        match real {
            f64::INFINITY => Expression::atom("f64::INFINITY"),
            f64::NEG_INFINITY => Expression::atom("f64::NEG_INFINITY"),
            _ if real.is_nan() => Expression::atom("f64::NAN"),
            _ => Expression::number(format!("{real:?}")),
        }
    }
}

/// The items, separated by commas.
pub fn join(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A tuple of the items, or the only one.
pub fn join_tuple(items: &[impl Display]) -> String {
    if let [only] = items { only.to_string() } else { format!("({})", join(items)) }
}
