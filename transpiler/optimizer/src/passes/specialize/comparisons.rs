//! Comparisons and conditions.

use super::Specializer;
use super::convert::Numeric;
use crate::analysis::Kinds;
use crate::mir::{Constant, Op, Type, ValueId, primitives};
use gml2rs_ir::{Comparison, Dialect};
use gml2rs_runtime::abi::ops::DEFAULT_EPSILON;

const NUMBERS: Kinds = Kinds::REAL.union(Kinds::BOOL).union(Kinds::INT64);

impl Specializer<'_> {
    fn intern_dialect(&mut self, dialect: Dialect) -> ValueId {
        self.function.intern_bool(dialect == Dialect::Legacy)
    }

    pub(super) fn expand_comparison(
        &mut self,
        op: Comparison,
        dialect: Dialect,
        left: ValueId,
        right: ValueId,
    ) -> ValueId {
        let operands = [left, right];
        let predictions = operands.map(|operand| self.predict(operand));
        // Any two values have an equality, but few have an order.
        let are_numbers = if op.is_equality() {
            predictions.iter().all(|it| it.is_only(NUMBERS | Kinds::EXTERNAL))
                && predictions.iter().any(|it| it.is_only(NUMBERS))
        } else {
            operands.iter().all(|operand| self.classify(*operand).is_some())
                && predictions.iter().any(|it| !it.may_be(Kinds::TEXT | Kinds::UNKNOWN))
        };
        if are_numbers {
            return self.compare_numbers(op, operands);
        }
        if !op.is_equality() {
            let boxed = operands.map(|operand| self.convert(operand, Type::Value));
            return self.emit(Op::CompareInline(op, dialect), boxed.into(), Type::Bool);
        }
        let is_equal = self
            .test_equality(dialect, left, right)
            .or_else(|| self.test_equality(dialect, right, left));
        let is_equal = is_equal.unwrap_or_else(|| {
            let [left, right] = operands.map(|operand| self.convert(operand, Type::Value));
            let is_legacy = self.intern_dialect(dialect);
            self.emit_primitive(&primitives::equal_values, &[left, right, is_legacy])
        });
        if op == Comparison::Equal {
            is_equal
        } else {
            self.emit(Op::Not, vec![is_equal], Type::Bool)
        }
    }

    /// Tests `value == known`, if there is a fast path for what `known` is predicted to be.
    fn test_equality(
        &mut self,
        dialect: Dialect,
        value: ValueId,
        known: ValueId,
    ) -> Option<ValueId> {
        let prediction = self.predict(known);
        let (primitive, ty) = match self.function.constant_of(known) {
            Some(Constant::Undefined) => {
                let boxed = self.convert(value, Type::Value);
                return Some(self.emit(Op::IsUndefined, vec![boxed], Type::Bool));
            }
            _ if self.function.constant_of(value) == Some(Constant::Undefined) => return None,
            _ if prediction.is_only(Kinds::TEXT) && self.predict(value).is_only(Kinds::TEXT) => {
                let texts = [value, known].map(|operand| self.convert(operand, Type::Text));
                return Some(self.emit_primitive(&primitives::equal_texts, &texts));
            }
            _ if prediction.is_only(Kinds::TEXT) => (&primitives::equal_to_text, Type::Text),
            _ if prediction.is_only(Kinds::INT64) => (&primitives::equal_to_int64, Type::Value),
            _ if prediction.is_only(Kinds::REAL) => (&primitives::equal_to_real, Type::Real),
            _ => return None,
        };
        let arguments = [
            self.convert(value, Type::Value),
            self.convert(known, ty),
            self.intern_dialect(dialect),
        ];
        Some(self.emit_primitive(primitive, &arguments))
    }

    /// Whether comparing `value` as an integer needs no conversion from a real.
    fn is_integer(&self, value: ValueId) -> bool {
        self.is_whole_typed(value)
            || self.classify(value) == Some(Numeric::Int64)
            || self.predict(value).is_only(Kinds::BOOL)
    }

    fn compare_numbers(&mut self, op: Comparison, operands: [ValueId; 2]) -> ValueId {
        let is_integer = operands.map(|operand| self.is_integer(operand));
        let is_bound = |operand: ValueId| {
            self.demands.needs_integer[operand] && self.predict(operand).is_whole()
        };
        // Integers that differ are further apart than any epsilon.
        if is_integer.contains(&true)
            && (0..2).all(|side| is_integer[side] || is_bound(operands[side]))
        {
            let integers = operands.map(|operand| {
                let ty = match self.classify(operand) {
                    Some(Numeric::Int64) => Type::Int64,
                    _ if self.predict(operand).is_only(Kinds::BOOL) => Type::Bool,
                    _ => Type::Whole,
                };
                let unboxed = self.convert(operand, ty);
                self.widen(unboxed, Type::Int64)
            });
            return self.emit(Op::IntegerCompare(op), integers.into(), Type::Bool);
        }
        let is_finite = operands.iter().any(|operand| {
            let real = self.function.constant_of(*operand).and_then(Constant::as_real);
            real.is_some_and(f64::is_finite)
                || matches!(self.function.type_of(*operand), Type::Whole | Type::Int64 | Type::Bool)
        });
        let [left, right] = operands.map(|operand| self.convert_to_real(operand));
        let epsilon = match self.context.program.sets_epsilon {
            true => self.emit_primitive(&primitives::epsilon, &[]),
            false => self.function.intern_constant(Constant::real(DEFAULT_EPSILON), Type::Real),
        };
        self.emit(Op::RealCompare { op, is_finite }, vec![left, right, epsilon], Type::Bool)
    }

    pub(super) fn expand_truth(&mut self, dialect: Dialect, operand: ValueId) -> ValueId {
        let prediction = self.predict(operand);
        if prediction.is_only(Kinds::BOOL) {
            self.convert(operand, Type::Bool)
        } else if self.is_whole_typed(operand) || prediction.is_only(Kinds::INT64) {
            let zero = self.function.intern_whole(0);
            self.compare_numbers(Comparison::Greater, [operand, zero])
        } else if prediction.is_only(Kinds::REAL) {
            let real = self.convert(operand, Type::Real);
            self.emit_primitive(&primitives::is_true, &[real])
        } else {
            let arguments = [self.convert(operand, Type::Value), self.intern_dialect(dialect)];
            self.emit_primitive(&primitives::to_condition, &arguments)
        }
    }

    pub(super) fn expand_case_number(&mut self, subject: ValueId) -> Option<ValueId> {
        match self.function.type_of(subject) {
            Type::Whole => Some(subject),
            Type::Int64 => Some(self.emit_primitive(&primitives::integer_to_case, &[subject])),
            Type::Real => Some(self.emit_primitive(&primitives::real_to_case, &[subject])),
            _ => None,
        }
    }
}
