//! Array elements.

use super::Specializer;
use crate::analysis::{AbstractObject, Growth, Kinds, Prediction};
use crate::mir::primitives::{self, Operand};
use crate::mir::{Constant, Op, Type, ValueId};
use gml2rs_ir::Missing;

impl Specializer<'_> {
    /// Whether `prediction` is only of arrays, each of whose growth passes `test`.
    pub(super) fn has_only_arrays(
        &self,
        prediction: Prediction,
        test: impl Fn(Growth) -> bool,
    ) -> bool {
        let passes = |object: &AbstractObject| matches!(*object, AbstractObject::Container(_, growth) if test(growth));
        prediction.is_only(Kinds::ARRAY)
            && self.context.list_objects(prediction.objects).iter().all(passes)
    }

    /// Whether a read that tolerates a missing value is predicted to find one all the same.
    pub(super) fn expects_value(&self, missing: Missing, result: ValueId) -> bool {
        missing == Missing::Error
            || self.has_only_arrays(self.function.prediction_of(result), |it| {
                it != Growth::CreatedByStore
            })
    }

    pub(super) fn expand_element_read(
        &mut self,
        array: ValueId,
        index: ValueId,
        missing: Missing,
        result: ValueId,
    ) -> Option<ValueId> {
        self.classify(index)?;
        if !self.expects_value(missing, result) {
            let arguments =
                [self.convert(array, Type::Value), self.convert_to_integer(index, true)];
            return Some(self.emit_primitive(&primitives::element_or_undefined, &arguments));
        }
        if !self.accepts(Operand::Array, array) {
            return None;
        }
        let arguments = [
            self.convert_to_operand(Operand::Elements, array),
            self.convert_to_integer(index, true),
        ];
        Some(self.emit_primitive(&primitives::load_element, &arguments))
    }

    pub(super) fn expand_element_write(
        &mut self,
        op: Op,
        [array, index, value]: [ValueId; 3],
        result: ValueId,
    ) -> Option<ValueId> {
        self.classify(index)?;
        let prediction = self.predict(array);
        let may_create = op == Op::SetElementOrCreate
            && self.function.type_of(array) != Type::Array
            && (self.function.prediction_of(result).may_be(Kinds::ARRAY)
                || !prediction.is_only(Kinds::ARRAY | Kinds::EXTERNAL));
        let primitive = match self.has_only_arrays(prediction, |growth| growth == Growth::Fixed) {
            _ if may_create => &primitives::set_element_or_create,
            true if self.is_plain(value) => &primitives::store_plain_element,
            true => &primitives::store_element,
            false if self.accepts(Operand::Array, array) => &primitives::set_element,
            false => return None,
        };
        let arguments = [
            self.convert_to_operand(primitive.parameters[0], array),
            self.convert_to_integer(index, true),
            self.convert(value, Type::Value),
        ];
        let created = self.emit_primitive(primitive, &arguments);
        Some(if may_create {
            created
        } else {
            self.function.intern_constant(Constant::Undefined, Type::Value)
        })
    }
}
