//! Unary and binary operators.

use super::build::{as_constant, truth};
use super::fold;
use super::function::Lowering;
use crate::{Arithmetic, Bitwise, Block, Comparison, Constant, Expr, ExprKind, Logical};
use gml2rs_runtime::abi::library::def;
use gml2rs_syntax::ast::{self, BinaryOp, UnaryOp};

/// The bound on [`Constant::Whole`].
const MAX_WHOLE: i64 = 1 << 47;

/// A binary operator, by the kind of node that it becomes.
pub(super) enum Operator {
    Arithmetic(Arithmetic),
    Bitwise(Bitwise),
    Comparison(Comparison),
    Logical(Logical),
    In,
    Nullish,
}

impl From<BinaryOp> for Operator {
    fn from(op: BinaryOp) -> Self {
        match op {
            BinaryOp::Add => Self::Arithmetic(Arithmetic::Add),
            BinaryOp::Subtract => Self::Arithmetic(Arithmetic::Subtract),
            BinaryOp::Multiply => Self::Arithmetic(Arithmetic::Multiply),
            BinaryOp::Divide => Self::Arithmetic(Arithmetic::Divide),
            BinaryOp::Div => Self::Arithmetic(Arithmetic::Quotient),
            BinaryOp::Mod => Self::Arithmetic(Arithmetic::Remainder),
            BinaryOp::ShiftLeft => Self::Bitwise(Bitwise::ShiftLeft),
            BinaryOp::ShiftRight => Self::Bitwise(Bitwise::ShiftRight),
            BinaryOp::BitAnd => Self::Bitwise(Bitwise::And),
            BinaryOp::BitOr => Self::Bitwise(Bitwise::Or),
            BinaryOp::BitXor => Self::Bitwise(Bitwise::Xor),
            BinaryOp::Equal => Self::Comparison(Comparison::Equal),
            BinaryOp::NotEqual => Self::Comparison(Comparison::NotEqual),
            BinaryOp::Less => Self::Comparison(Comparison::Less),
            BinaryOp::LessOrEqual => Self::Comparison(Comparison::LessOrEqual),
            BinaryOp::Greater => Self::Comparison(Comparison::Greater),
            BinaryOp::GreaterOrEqual => Self::Comparison(Comparison::GreaterOrEqual),
            BinaryOp::And => Self::Logical(Logical::And),
            BinaryOp::Or => Self::Logical(Logical::Or),
            BinaryOp::Xor => Self::Logical(Logical::Xor),
            BinaryOp::In => Self::In,
            BinaryOp::Nullish => Self::Nullish,
        }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &ast::Expr) -> Expr {
        let operand = self.expression(operand);
        if let Some(folded) = as_constant(&operand).and_then(|constant| fold::unary(op, constant)) {
            return self.constant(folded);
        }
        match op {
            UnaryOp::Not => self.expr(ExprKind::Not(Box::new(truth(operand)))),
            UnaryOp::Negate => self.expr(ExprKind::Negate(Box::new(operand))),
            UnaryOp::Complement => {
                self.operate(BinaryOp::BitXor, operand, self.constant(Constant::Int64(-1)))
            }
        }
    }

    pub(super) fn operate(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        if let (Some(left), Some(right)) = (as_constant(&left), as_constant(&right))
            && let Some(folded) = fold::binary(op, left, right)
        {
            return self.constant(folded);
        }
        match Operator::from(op) {
            Operator::Arithmetic(op) => self.arithmetic(op, left, right),
            Operator::Bitwise(op) => {
                self.expr(ExprKind::Bitwise(op, Box::new(left), Box::new(right)))
            }
            Operator::Comparison(op) => self.compare(op, left, right),
            Operator::Logical(op) => {
                self.expr(ExprKind::Logical(op, Box::new(truth(left)), Box::new(truth(right))))
            }
            Operator::In => self.library_call(&def::has_member, vec![left, right]),
            Operator::Nullish => {
                let mut before = Block::new();
                let left = self.stabilise("value", left, &mut before);
                let is_nullish = self.library_call(&def::is_nullish, vec![left.clone()]);
                self.sequence(before, self.conditional(truth(is_nullish), right, left))
            }
        }
    }

    /// A whole-number literal acts as an integer beside an int64, except in `/`.
    fn arithmetic(&mut self, op: Arithmetic, left: Expr, right: Expr) -> Expr {
        let whole = |operand: &Expr| as_constant(operand).and_then(fold::whole_literal);
        let (number, other, literal_is_left) = match (whole(&left), whole(&right)) {
            (_, Some(number)) if op != Arithmetic::Divide => (number, left, false),
            (Some(number), _) if op != Arithmetic::Divide => (number, right, true),
            _ => return self.expr(ExprKind::Arithmetic(op, Box::new(left), Box::new(right))),
        };
        let with_literal = |lowering: &Self, literal, other| {
            let (literal, other) = (Box::new(lowering.constant(literal)), Box::new(other));
            let (left, right) = if literal_is_left { (literal, other) } else { (other, literal) };
            lowering.expr(ExprKind::Arithmetic(op, left, right))
        };
        if number.abs() < MAX_WHOLE {
            return with_literal(self, Constant::Whole(number), other);
        }
        let mut before = Block::new();
        let other = self.stabilise("operand", other, &mut before);
        let is_int64 = self.library_call(&def::is_int64, vec![other.clone()]);
        let as_integer = with_literal(self, Constant::Int64(number), other.clone());
        let as_real = with_literal(self, Constant::Real(number as f64), other);
        self.sequence(before, self.conditional(truth(is_int64), as_integer, as_real))
    }
}
