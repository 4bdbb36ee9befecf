//! Conversions between representations.

use super::Specializer;
use crate::analysis::Kinds;
use crate::mir::primitives::{self, Operand};
use crate::mir::{Constant, Conversion, Op, Type, ValueId};
use crate::passes::fold::convert_constant;

/// What a value is predicted to be, given that its use needs a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numeric {
    /// A real or a bool, which arithmetic takes as a real.
    Real,
    Int64,
    /// A number of any type.
    Mixed,
}

impl Specializer<'_> {
    pub(super) fn classify(&self, value: ValueId) -> Option<Numeric> {
        let prediction = self.predict(value);
        let is_real = prediction.may_be(Kinds::REAL | Kinds::BOOL | Kinds::EXTERNAL);
        match (is_real, prediction.may_be(Kinds::INT64)) {
            _ if prediction.may_be(Kinds::INSTANCE | Kinds::HANDLE) => None,
            _ if prediction.may_be(Kinds::UNKNOWN) => Some(Numeric::Mixed),
            (true, true) => Some(Numeric::Mixed),
            (true, false) => Some(Numeric::Real),
            (false, true) => Some(Numeric::Int64),
            (false, false) => None,
        }
    }

    /// Represents the same GML value as `ty`, with a guard if it may not be of that type.
    pub(super) fn convert(&mut self, value: ValueId, ty: Type) -> ValueId {
        let from = self.function.type_of(value);
        if from == ty {
            return value;
        }
        if let Some(constant) =
            self.function.constant_of(value).and_then(|it| convert_constant(it, ty))
        {
            return self.function.intern_constant(constant, ty);
        }
        let converted = match (from, ty) {
            (_, Type::Value) => self.emit(Op::Convert(Conversion::Box), vec![value], ty),
            (Type::Whole, Type::Real) => self.widen(value, ty),
            (Type::Value, _) | (Type::Real, Type::Whole) => {
                self.emit_guard(Op::Convert(Conversion::Unbox), vec![value], ty)
            }
            _ => {
                let boxed = self.convert(value, Type::Value);
                return self.convert(boxed, ty);
            }
        };
        let source = self.function.values[value].clone();
        let data = &mut self.function.values[converted];
        (data.prediction, data.classes, data.name) =
            (source.prediction, source.classes, source.name);
        converted
    }

    /// Converts an integer or a bool to a real or an `i64`, which may change its GML type.
    pub(super) fn widen(&mut self, value: ValueId, ty: Type) -> ValueId {
        let real = self.function.constant_of(value).and_then(Constant::as_real);
        let exact = self.function.constant_of(value).and_then(Constant::as_integer);
        match real {
            _ if self.function.type_of(value) == ty => value,
            Some(real) if ty == Type::Real => {
                self.function.intern_constant(Constant::real(real), ty)
            }
            Some(real) => {
                self.function.intern_constant(Constant::Int64(exact.unwrap_or(real as i64)), ty)
            }
            None => self.emit(Op::Convert(Conversion::Widen), vec![value], ty),
        }
    }

    fn is_unboxed_number(&self, value: ValueId) -> bool {
        matches!(self.function.type_of(value), Type::Real | Type::Whole | Type::Int64 | Type::Bool)
            || self.function.constant_of(value).and_then(Constant::as_real).is_some()
    }

    /// Returns a number as a real. For [`Numeric::Real`], that also proves that it is no integer.
    pub(super) fn convert_to_real(&mut self, value: ValueId) -> ValueId {
        if self.is_unboxed_number(value) {
            return self.widen(value, Type::Real);
        }
        let primitive = match self.classify(value) {
            Some(Numeric::Real) if self.predict(value).may_be(Kinds::BOOL) => {
                &primitives::to_real_or_bool
            }
            Some(Numeric::Real) => return self.convert(value, Type::Real),
            Some(Numeric::Int64) => {
                let integer = self.convert(value, Type::Int64);
                return self.widen(integer, Type::Real);
            }
            _ => &primitives::to_number,
        };
        let boxed = self.convert(value, Type::Value);
        self.emit_primitive(primitive, &[boxed])
    }

    /// Truncates a number. With `is_index`, one that is no valid index gives none either.
    pub(super) fn convert_to_integer(&mut self, value: ValueId, is_index: bool) -> ValueId {
        let is_integer =
            matches!(self.function.type_of(value), Type::Whole | Type::Int64 | Type::Bool);
        if is_integer || self.function.constant_of(value).and_then(Constant::as_integer).is_some() {
            return self.widen(value, Type::Int64);
        }
        match self.classify(value) {
            Some(Numeric::Int64) => self.convert(value, Type::Int64),
            Some(Numeric::Real) => {
                let real = self.convert_to_real(value);
                let primitive = if is_index {
                    &primitives::real_to_index
                } else {
                    &primitives::real_to_integer
                };
                self.emit_primitive(primitive, &[real])
            }
            _ => {
                let boxed = self.convert(value, Type::Value);
                let primitive =
                    if is_index { &primitives::value_to_index } else { &primitives::to_integer };
                self.emit_primitive(primitive, &[boxed])
            }
        }
    }

    /// Whether `value` is an integer already, without a conversion at run time.
    pub(super) fn is_whole_typed(&self, value: ValueId) -> bool {
        let constant = self.function.constant_of(value);
        self.function.type_of(value) == Type::Whole
            || constant.is_some_and(|it| convert_constant(it, Type::Whole).is_some())
    }

    /// Whether the prediction for `value` suits a parameter of kind `operand`.
    pub(super) fn accepts(&self, operand: Operand, value: ValueId) -> bool {
        let prediction = self.predict(value);
        match operand {
            Operand::Value => true,
            Operand::Bool => prediction.is_only(Kinds::BOOL),
            Operand::Whole => self.is_whole_typed(value),
            Operand::ByteType => {
                self.function.constant_of(value).and_then(Constant::as_integer) == Some(1)
            }
            Operand::Real | Operand::Integer => self.classify(value).is_some(),
            // The library converts any other value, so only a string's absence is no error.
            Operand::Text => prediction.is_only(Kinds::TEXT | Kinds::EXTERNAL),
            Operand::Array => prediction.may_be(Kinds::ARRAY | Kinds::OPEN),
            Operand::Elements => prediction.is_only(Kinds::ARRAY),
            Operand::List | Operand::Grid => prediction.may_be(Kinds::HANDLE | Kinds::OPEN),
        }
    }

    pub(super) fn convert_to_operand(&mut self, operand: Operand, value: ValueId) -> ValueId {
        let (source, view) = match operand {
            Operand::Real => return self.convert_to_real(value),
            Operand::Integer => return self.convert_to_integer(value, false),
            Operand::Elements => (Type::Array, &primitives::elements),
            Operand::List => (Type::Value, &primitives::list),
            Operand::Grid => (Type::Value, &primitives::grid),
            _ => return self.convert(value, operand.ty()),
        };
        let container = self.convert(value, source);
        self.emit_primitive(view, &[container])
    }

    /// Whether storing `value` needs no write barrier.
    pub(super) fn is_plain(&self, value: ValueId) -> bool {
        let ty = self.function.type_of(value);
        let is_large = ty == Type::Int64
            && self
                .function
                .constant_of(value)
                .is_none_or(|it| convert_constant(it, Type::Value).is_none());
        !is_large && (!ty.is_root() || self.function.constant_of(value).is_some())
    }
}
