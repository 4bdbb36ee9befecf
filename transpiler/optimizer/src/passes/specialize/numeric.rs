//! Arithmetic and bitwise operators.

use super::Specializer;
use super::convert::Numeric;
use crate::analysis::{Kinds, is_exact};
use crate::mir::{Constant, MAX_UNCHECKED_STEP, Op, Type, ValueId, primitives};
use gml2rs_ir::{Arithmetic, Bitwise};

impl Specializer<'_> {
    fn is_literal(&self, value: ValueId) -> bool {
        matches!(self.function.constant_of(value), Some(Constant::WholeLiteral(_)))
    }

    pub(super) fn expand_arithmetic(
        &mut self,
        op: Arithmetic,
        left: ValueId,
        right: ValueId,
        result: ValueId,
    ) -> ValueId {
        let operands = [left, right];
        let predictions = operands.map(|operand| self.predict(operand));
        let may_be_text = predictions.map(|it| it.may_be(Kinds::TEXT | Kinds::OPEN));
        let is_text = predictions.map(|it| it.without(Kinds::UNDEFINED).is_only(Kinds::TEXT));
        if op == Arithmetic::Add && may_be_text == [true; 2] && is_text.contains(&true) {
            let texts = operands.map(|operand| self.convert(operand, Type::Text));
            return self.emit_primitive(&primitives::concat, &texts);
        }
        let makes_text = match op {
            Arithmetic::Add => may_be_text == [true; 2],
            Arithmetic::Multiply => predictions[1].may_be(Kinds::TEXT),
            _ => false,
        };
        let specialized =
            if makes_text { None } else { self.expand_on_numbers(op, operands, result) };
        specialized.unwrap_or_else(|| {
            let boxed = operands.map(|operand| self.convert(operand, Type::Value));
            self.emit(Op::ArithmeticInline(op), boxed.into(), Type::Value)
        })
    }

    fn expand_on_numbers(
        &mut self,
        op: Arithmetic,
        operands: [ValueId; 2],
        result: ValueId,
    ) -> Option<ValueId> {
        let classes = [self.classify(operands[0])?, self.classify(operands[1])?];
        let literals = operands.map(|operand| self.is_literal(operand));
        let is_division =
            matches!(op, Arithmetic::Divide | Arithmetic::Quotient | Arithmetic::Remainder);
        if classes.contains(&Numeric::Int64)
            && (0..2).all(|side| classes[side] == Numeric::Int64 || literals[side])
        {
            let integers = operands.map(|operand| self.convert_to_integer(operand, false));
            let emit = if is_division { Self::emit_guard } else { Self::emit };
            return Some(emit(self, Op::Int64Arithmetic(op), integers.into(), Type::Int64));
        }
        // One operand that is a real makes the result a real, but a literal adapts to the other.
        let forces_real = (0..2).any(|side| classes[side] == Numeric::Real && !literals[side]);
        if !forces_real && literals != [true; 2] {
            return None;
        }
        if self.prefers_integers(op, operands, result) {
            return Some(self.expand_on_wholes(op, operands, result));
        }
        let reals = operands.map(|operand| self.convert_to_real(operand));
        let emit =
            if is_division && op != Arithmetic::Divide { Self::emit_guard } else { Self::emit };
        Some(emit(self, Op::RealArithmetic(op), reals.into(), Type::Real))
    }

    fn can_be_whole(&self, value: ValueId) -> bool {
        self.is_whole_typed(value) || self.predict(value).without(Kinds::UNDEFINED).is_whole()
    }

    fn has_whole_result(&self, result: ValueId) -> bool {
        let prediction = self.function.prediction_of(result);
        is_exact(prediction)
            && !(prediction.may_be(Kinds::NEGATIVE_ZERO) && self.demands.observes_zero_sign[result])
    }

    fn prefers_integers(&self, op: Arithmetic, operands: [ValueId; 2], result: ValueId) -> bool {
        // Converting a real costs more than one addition or multiplication saves.
        let has_integer = operands.iter().any(|operand| self.is_whole_typed(*operand));
        let is_worthwhile = (self.demands.needs_integer[result] && has_integer)
            || matches!(op, Arithmetic::Quotient | Arithmetic::Remainder)
            || operands.iter().all(|operand| self.is_whole_typed(*operand));
        op != Arithmetic::Divide
            && is_worthwhile
            && self.has_whole_result(result)
            && operands.iter().all(|operand| self.can_be_whole(*operand))
    }

    fn expand_on_wholes(
        &mut self,
        op: Arithmetic,
        operands: [ValueId; 2],
        result: ValueId,
    ) -> ValueId {
        let wholes = operands.map(|operand| self.convert(operand, Type::Whole));
        let [left, right] =
            wholes.map(|it| self.function.constant_of(it).and_then(Constant::as_integer));
        let is_step =
            |constant: Option<i64>| constant.is_some_and(|step| step.abs() <= MAX_UNCHECKED_STEP);
        let is_unchecked = matches!(op, Arithmetic::Add | Arithmetic::Subtract)
            && (is_step(left) || is_step(right));
        let has_positive_factor =
            op == Arithmetic::Multiply && left.max(right).is_some_and(|it| it > 0);
        let checks_zero_sign = matches!(op, Arithmetic::Multiply | Arithmetic::Remainder)
            && !has_positive_factor
            && self.demands.observes_zero_sign[result];
        let emit = if is_unchecked { Self::emit } else { Self::emit_guard };
        emit(self, Op::WholeArithmetic { op, checks_zero_sign }, wholes.into(), Type::Whole)
    }

    pub(super) fn expand_bitwise(
        &mut self,
        op: Bitwise,
        left: ValueId,
        right: ValueId,
    ) -> Option<ValueId> {
        self.classify(left).and(self.classify(right))?;
        let integers = [left, right].map(|operand| self.convert_to_integer(operand, false));
        Some(self.emit(Op::Int64Bitwise(op), integers.into(), Type::Int64))
    }

    pub(super) fn expand_negation(&mut self, operand: ValueId, result: ValueId) -> Option<ValueId> {
        match self.classify(operand)? {
            Numeric::Real if self.is_whole_typed(operand) && self.has_whole_result(result) => {
                let zero = self.function.intern_whole(0);
                Some(self.expand_on_wholes(Arithmetic::Subtract, [zero, operand], result))
            }
            Numeric::Real => {
                let real = self.convert_to_real(operand);
                Some(self.emit_primitive(&primitives::negate, &[real]))
            }
            Numeric::Int64 => {
                let zero = self.function.intern_constant(Constant::Int64(0), Type::Int64);
                let integer = self.convert(operand, Type::Int64);
                Some(self.emit(
                    Op::Int64Arithmetic(Arithmetic::Subtract),
                    vec![zero, integer],
                    Type::Int64,
                ))
            }
            Numeric::Mixed => None,
        }
    }
}
