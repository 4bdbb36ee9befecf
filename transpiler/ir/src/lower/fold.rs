//! Operators on constants, by the runtime's own rules. `None` leaves the work to run time.

use super::operator::Operator;
use crate::{Arithmetic, Constant, Logical};
use gml2rs_syntax::ast::{BinaryOp, UnaryOp};

/// Up to here a real holds every integer.
const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;

/// The value of a literal that acts as an integer beside an int64.
pub(super) fn whole_literal(constant: Constant) -> Option<i64> {
    match constant {
        // The comparison of bits leaves out negative zero.
        Constant::Real(real)
            if real.abs() <= MAX_EXACT_INTEGER
                && (real as i64 as f64).to_bits() == real.to_bits() =>
        {
            Some(real as i64)
        }
        _ => None,
    }
}

/// Any number, truncated.
pub(super) fn to_integer(constant: Constant) -> Option<i64> {
    match constant {
        Constant::Real(real) => Some(real as i64),
        Constant::Int64(integer) => Some(integer),
        Constant::Bool(holds) => Some(holds.into()),
        _ => None,
    }
}

fn to_real(constant: Constant) -> Option<f64> {
    match constant {
        Constant::Real(real) => Some(real),
        Constant::Int64(integer) => Some(integer as f64),
        Constant::Bool(holds) => Some(holds.into()),
        _ => None,
    }
}

pub(super) fn truth(constant: Constant) -> Option<bool> {
    match constant {
        Constant::Bool(holds) => Some(holds),
        _ => to_real(constant).map(|real| real > 0.5),
    }
}

pub(super) fn unary(op: UnaryOp, operand: Constant) -> Option<Constant> {
    match (op, operand) {
        (UnaryOp::Not, _) => truth(operand).map(|holds| Constant::Bool(!holds)),
        (UnaryOp::Complement, _) => to_integer(operand).map(|integer| Constant::Int64(!integer)),
        (UnaryOp::Negate, Constant::Real(real)) => Some(Constant::Real(-real)),
        (UnaryOp::Negate, Constant::Int64(integer)) => {
            Some(Constant::Int64(integer.wrapping_neg()))
        }
        (UnaryOp::Negate, _) => None,
    }
}

pub(super) fn binary(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    match Operator::from(op) {
        Operator::Arithmetic(op) => arithmetic(op, left, right),
        Operator::Bitwise(op) => {
            Some(Constant::Int64(op.on_integers(to_integer(left)?, to_integer(right)?)))
        }
        Operator::Logical(op) => {
            let (left, right) = (truth(left)?, truth(right)?);
            Some(Constant::Bool(match op {
                Logical::And => left && right,
                Logical::Or => left || right,
                Logical::Xor => left != right,
            }))
        }
        // Comparing depends on the epsilon, which a program can change.
        Operator::Comparison(_) | Operator::In | Operator::Nullish => None,
    }
}

fn arithmetic(op: Arithmetic, left: Constant, right: Constant) -> Option<Constant> {
    let integer = |operand, beside| match (operand, beside) {
        (Constant::Int64(integer), _) => Some(integer),
        (_, Constant::Int64(_)) if op != Arithmetic::Divide => whole_literal(operand),
        _ => None,
    };
    match (integer(left, right), integer(right, left)) {
        (Some(left), Some(right)) => op.on_integers(left, right).map(Constant::Int64),
        _ => op.on_reals(to_real(left)?, to_real(right)?).map(Constant::Real),
    }
}
