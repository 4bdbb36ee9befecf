//! Predictions for the results of operators and numeric functions.

use super::{Kinds, Prediction};
use crate::intrinsics::Number;
use gml2rs_ir::{Arithmetic, Bitwise};

/// The kinds that act as numbers of a type that the analysis does not know.
const OPAQUE: Kinds = Kinds::UNKNOWN.union(Kinds::INSTANCE).union(Kinds::HANDLE);
const REAL_LIKE: Kinds = Kinds::REAL.union(Kinds::BOOL).union(Kinds::EXTERNAL);
const NUMERIC: Kinds = REAL_LIKE.union(Kinds::INT64).union(OPAQUE);
const MAX_BITS: u8 = 64;
/// Reals of more bits than this may not be exact.
const EXACT_BITS: u8 = 52;

impl Prediction {
    /// The prediction for this value after its conversion to a real.
    pub fn to_real(self) -> Prediction {
        let mut real =
            Prediction::number(self.kinds & Kinds::REAL, self.bits, self.may_be_negative);
        if self.may_be(Kinds::BOOL | Kinds::INT64) {
            real.kinds |= Kinds::WHOLE;
            real.bits = real.bits.max(1);
        }
        if self.may_be(OPAQUE | Kinds::EXTERNAL | Kinds::TEXT) {
            real = real.join_numbers(Prediction::REAL);
        }
        real
    }

    fn join_numbers(self, other: Prediction) -> Prediction {
        let may_be_negative = self.may_be_negative || other.may_be_negative;
        Prediction::number(self.kinds | other.kinds, self.bits.max(other.bits), may_be_negative)
    }
}

fn predict_reals(op: Arithmetic, left: Prediction, right: Prediction) -> Prediction {
    let is_negative = left.may_be_negative || right.may_be_negative;
    let sum_bits = left.bits.max(right.bits).max(Prediction::COUNTER_BITS);
    let [left_zero, right_zero] = [left, right].map(|it| it.may_be(Kinds::NEGATIVE_ZERO));
    let (bits, may_be_negative, has_negative_zero) = match op {
        Arithmetic::Add => (sum_bits, is_negative, left_zero && right_zero),
        Arithmetic::Subtract => (sum_bits, true, left_zero),
        Arithmetic::Multiply => ((left.bits + right.bits).min(MAX_BITS), is_negative, is_negative),
        Arithmetic::Divide => (left.bits.min(Prediction::FRACTION_BITS), is_negative, is_negative),
        Arithmetic::Quotient => (left.bits, is_negative, false),
        Arithmetic::Remainder => (right.bits, left.may_be_negative, left.may_be_negative),
    };
    let has_fraction = match op {
        Arithmetic::Divide => true,
        Arithmetic::Quotient => false,
        _ => left.may_be(Kinds::FRACTION) || right.may_be(Kinds::FRACTION),
    };
    let mut kinds = Kinds::WHOLE;
    kinds.set(Kinds::FRACTION, has_fraction);
    kinds.set(Kinds::NEGATIVE_ZERO, has_negative_zero);
    // A magnitude that feeds back through fractions would grow without bound.
    let bits = if has_fraction { bits.min(Prediction::FRACTION_BITS) } else { bits };
    Prediction::number(kinds, bits, may_be_negative)
}

/// An operand of arithmetic, and the integer that it is if it is a whole-number literal.
pub type Operand = (Prediction, Option<i64>);

pub fn predict_arithmetic(op: Arithmetic, left: Operand, right: Operand) -> Prediction {
    let ((left, left_literal), (right, right_literal)) = (left, right);
    let mut result = Prediction::NOTHING;
    let text_or_open = Kinds::TEXT | Kinds::OPEN;
    let is_text = match op {
        Arithmetic::Add => {
            (left.may_be(Kinds::TEXT) && right.may_be(text_or_open))
                || (right.may_be(Kinds::TEXT) && left.may_be(text_or_open))
        }
        Arithmetic::Multiply => left.may_be(Kinds::REAL) && right.may_be(Kinds::TEXT),
        _ => false,
    };
    result.kinds.set(Kinds::TEXT, is_text);
    if !left.may_be(NUMERIC) || !right.may_be(NUMERIC) {
        return result;
    }
    if op == Arithmetic::Add && left.is_only(Kinds::EXTERNAL) && right.is_only(Kinds::EXTERNAL) {
        return left;
    }
    let [left_real, right_real] = [left, right].map(|it| it.without(Kinds::TEXT).to_real());
    let mut real = predict_reals(op, left_real, right_real);
    // A positive factor keeps the sign of a zero.
    if op == Arithmetic::Multiply && left_literal.max(right_literal).is_some_and(|it| it > 0) {
        let had_negative_zero = (left_real.kinds | right_real.kinds).contains(Kinds::NEGATIVE_ZERO);
        real.kinds.set(Kinds::NEGATIVE_ZERO, had_negative_zero);
    }
    let forces_real =
        |operand: Prediction, literal: Option<i64>| operand.may_be(REAL_LIKE) && literal.is_none();
    let is_integer = |operand: Prediction, literal: Option<i64>, kinds| {
        operand.may_be(kinds) || literal.is_some()
    };
    let both_integers =
        |kinds| is_integer(left, left_literal, kinds) && is_integer(right, right_literal, kinds);
    let are_literals = left_literal.and(right_literal).is_some();
    if forces_real(left, left_literal) || forces_real(right, right_literal) || are_literals {
        result = result.join_numbers(real);
    }
    if both_integers(Kinds::INT64) && !are_literals {
        result = result.join_numbers(Prediction { kinds: Kinds::INT64, ..real });
    }
    if both_integers(Kinds::INT64 | OPAQUE) && (left.may_be(OPAQUE) || right.may_be(OPAQUE)) {
        result.kinds |= Kinds::UNKNOWN;
    }
    result
}

pub fn predict_bitwise(op: Bitwise, left: Prediction, right: Prediction) -> Prediction {
    let [left, right] = [left, right].map(Prediction::to_real);
    let mask_bits = |it: Prediction| if it.may_be_negative { MAX_BITS } else { it.bits };
    let (bits, may_be_negative) = match op {
        Bitwise::And => {
            (mask_bits(left).min(mask_bits(right)), left.may_be_negative && right.may_be_negative)
        }
        Bitwise::Or | Bitwise::Xor => {
            (left.bits.max(right.bits), left.may_be_negative || right.may_be_negative)
        }
        Bitwise::ShiftLeft => {
            ((left.bits + (1 << right.bits.min(5))).min(MAX_BITS), left.may_be_negative)
        }
        Bitwise::ShiftRight => (left.bits, left.may_be_negative),
    };
    Prediction::number(Kinds::INT64, bits, may_be_negative)
}

pub fn predict_negation(operand: Prediction) -> Prediction {
    let mut kinds = operand.kinds & (Kinds::INT64 | Kinds::UNKNOWN);
    if operand.may_be(REAL_LIKE) {
        kinds |= operand.to_real().kinds | Kinds::NEGATIVE_ZERO;
    }
    Prediction::number(kinds, operand.to_real().bits, true)
}

pub fn predict_number(rule: Number, arguments: impl Iterator<Item = Prediction>) -> Prediction {
    let joined =
        arguments.map(Prediction::to_real).fold(Prediction::NOTHING, Prediction::join_numbers);
    if joined.kinds.is_empty() {
        return joined;
    }
    let signed_whole = match joined.may_be_negative && joined.kinds != Kinds::WHOLE {
        true => Kinds::WHOLE | Kinds::NEGATIVE_ZERO,
        false => Kinds::WHOLE,
    };
    let absolute = Prediction::number(
        (joined.kinds - Kinds::NEGATIVE_ZERO) | Kinds::WHOLE,
        joined.bits,
        false,
    );
    match rule {
        Number::Selected => joined,
        Number::Absolute => absolute,
        Number::Sign => Prediction::number(Kinds::WHOLE, 1, joined.may_be_negative),
        Number::Rounded => Prediction { kinds: signed_whole, bits: joined.bits.max(1), ..joined },
        Number::Squared => predict_reals(Arithmetic::Multiply, absolute, absolute),
        Number::Between => Prediction { kinds: signed_whole | Kinds::FRACTION, ..joined },
        Number::WholeBetween => Prediction { kinds: Kinds::WHOLE, ..joined },
        Number::NonNegative => {
            Prediction::number(Kinds::WHOLE | Kinds::FRACTION, Prediction::FRACTION_BITS, false)
        }
    }
}

/// Whether arithmetic with this result is expected to stay exact in an `i64`.
pub fn is_exact(result: Prediction) -> bool {
    result.is_only(Kinds::WHOLE | Kinds::NEGATIVE_ZERO) && result.bits <= EXACT_BITS
}
