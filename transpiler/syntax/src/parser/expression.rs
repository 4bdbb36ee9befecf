//! Operators.

use super::{Parsed, Parser};
use crate::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::token::{Keyword, TokenKind};

/// Higher binds tighter.
fn precedence(op: BinaryOp) -> u8 {
    use BinaryOp::*;
    match op {
        Multiply | Divide | Div | Mod => 9,
        Add | Subtract => 8,
        ShiftLeft | ShiftRight => 7,
        BitAnd | BitOr | BitXor => 6,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In => 5,
        Xor => 4,
        And => 3,
        Or => 2,
        Nullish => 1,
    }
}

pub(super) fn negated(operand: Expr) -> Expr {
    let span = operand.span;
    Expr::new(ExprKind::Unary(UnaryOp::Not, Box::new(operand)), span)
}

fn binary_node(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    match left.kind {
        // `!"k" in s` only makes sense as `!("k" in s)`.
        ExprKind::Unary(UnaryOp::Not, key) if op == BinaryOp::In && !left.grouped => {
            negated(Expr::new(ExprKind::Binary(op, key, Box::new(right)), span))
        }
        _ => Expr::new(ExprKind::Binary(op, Box::new(left), Box::new(right)), span),
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if !parser.eat_sign('?') {
                return Ok(condition);
            }
            parser.deepen()?;
            let then = parser.expression()?;
            parser.expect_sign(':')?;
            let otherwise = parser.expression()?;
            let span = condition.span.to(otherwise.span);
            let kind =
                ExprKind::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise));
            Ok(Expr::new(kind, span))
        })
    }

    /// An operand with every operator that binds tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        while let Some((op, is_negated)) = self.operator()
            && precedence(op) > floor
        {
            self.position += 1 + usize::from(is_negated);
            self.deepen()?;
            // Only `??` associates to the right.
            let right_floor = precedence(op) - u8::from(op == BinaryOp::Nullish);
            let right = self.nested(|parser| parser.binary(right_floor))?;
            left = binary_node(op, left, right);
            if is_negated {
                left = Expr { grouped: true, ..negated(left) };
            }
        }
        Ok(left)
    }

    /// The binary operator that comes next, and whether a `not` precedes it.
    fn operator(&self) -> Option<(BinaryOp, bool)> {
        let is_in = |distance| {
            matches!(self.peek_ahead(distance), TokenKind::Name(name) if Some(name) == self.context.in_operator)
                && self.peek_ahead(distance + 1).starts_expression()
        };
        let op = match self.peek() {
            TokenKind::Operator(op) => op,
            TokenKind::Assign => BinaryOp::Equal,
            TokenKind::Keyword(Keyword::Div) => BinaryOp::Div,
            TokenKind::Keyword(Keyword::Mod) => BinaryOp::Mod,
            TokenKind::Keyword(Keyword::And) => BinaryOp::And,
            TokenKind::Keyword(Keyword::Or) => BinaryOp::Or,
            TokenKind::Keyword(Keyword::Xor) => BinaryOp::Xor,
            TokenKind::Name(_) if is_in(0) => BinaryOp::In,
            TokenKind::Keyword(Keyword::Not) | TokenKind::Sign('!') if is_in(1) => {
                return Some((BinaryOp::In, true));
            }
            _ => return None,
        };
        Some((op, false))
    }

    pub(super) fn unary(&mut self) -> Parsed<Expr> {
        let op = match self.peek() {
            TokenKind::Sign('!') | TokenKind::Keyword(Keyword::Not) => Some(UnaryOp::Not),
            TokenKind::Sign('~') => Some(UnaryOp::Complement),
            TokenKind::Operator(BinaryOp::Subtract) => Some(UnaryOp::Negate),
            TokenKind::Operator(BinaryOp::Add) => None,
            TokenKind::Step(op) => return self.prefix_step(op),
            _ => return self.postfix(),
        };
        let start = self.advance();
        let operand = self.nested(Self::unary)?;
        let span = start.to(operand.span);
        Ok(match op {
            Some(op) => Expr::new(ExprKind::Unary(op, Box::new(operand)), span),
            None => operand,
        })
    }

    fn prefix_step(&mut self, op: BinaryOp) -> Parsed<Expr> {
        let start = self.advance();
        let target = self.nested(Self::unary)?;
        let span = start.to(target.span);
        let target = Box::new(self.place(target)?);
        Ok(Expr::new(ExprKind::Step { target, op, prefix: true }, span))
    }

    /// Checks that an expression can be assigned.
    pub(super) fn place(&mut self, target: Expr) -> Parsed<Expr> {
        if let ExprKind::Name(name) = target.kind
            && !self.declared.contains(&(self.function, name))
        {
            self.tree.assigned_names.insert(name);
        }
        if target.is_place() {
            Ok(target)
        } else {
            self.fail_at(target.span, "only a variable, a member or an element can be assigned")
        }
    }
}
