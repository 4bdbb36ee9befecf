//! Late fields: slots that compiled code adds to a class for members that its source does not declare.
//!
//! Members are enumerated in the order of their definition, on every engine. So a hidden slot after
//! the late fields records the order in which they were set, and a late field is only set while the
//! struct's table is empty. Otherwise the member goes into the table.

use super::{Heap, Object, Symbol, Text};
use crate::value::{ClassId, Value};
use std::sync::Arc;

/// The order word has 4 bits for each, and must look like a real to the collector.
pub const MAX_LATE_FIELDS: usize = 12;
const ORDER_BITS: u32 = 4;

impl Heap {
    /// No struct of `class` may exist yet.
    pub(crate) fn add_late_fields(&mut self, class: ClassId, names: Box<[Symbol]>) {
        let class = &mut Arc::make_mut(&mut self.classes)[class.index()];
        class.size += names.len() as u32 + 1;
        class.late_fields = names;
    }

    /// The slot of the late field `name`, whether or not it is set.
    #[inline]
    pub(crate) fn find_late_field(&self, object: Object, name: Text) -> Option<usize> {
        let class = self.class(object);
        let index = self.find_text(class.late_fields.iter().map(|it| it.text().value()), name)?;
        Some(class.fields.len() + index)
    }

    /// The slot of the late field `name`, if that is set.
    #[inline]
    pub(crate) fn find_set_late_field(&self, object: Object, name: Text) -> Option<usize> {
        self.find_late_field(object, name).filter(|slot| !self.field(object, *slot).is_unset())
    }

    /// One more than the index of each late field that is set, the latest in the lowest bits.
    fn get_order(&self, object: Object) -> u64 {
        let class = self.class(object);
        let order = class.late_fields.first().map(|_| self.field(object, class.size as usize - 1));
        order.and_then(Value::if_set).map_or(0, Value::bits)
    }

    fn set_order(&mut self, object: Object, order: u64) {
        let slot = self.class(object).size as usize - 1;
        self.set_field(object, slot, Value::from_bits(order));
    }

    /// Sets the unset late field in `slot`, unless the member belongs in the table.
    #[inline(never)]
    pub(crate) fn define_late_field(
        &mut self,
        object: Object,
        slot: usize,
        value: Value,
    ) -> Option<()> {
        if self.table_len(object) > 0 {
            return None;
        }
        let index = slot - self.class(object).fields.len();
        self.set_order(object, self.get_order(object) << ORDER_BITS | (index as u64 + 1));
        self.set_field(object, slot, value);
        Some(())
    }

    pub(crate) fn remove_late_field(&mut self, object: Object, slot: usize) {
        let removed = slot - self.class(object).fields.len();
        let kept = self.list_late_indexes(object).filter(|index| *index != removed);
        self.set_order(
            object,
            kept.fold(0, |order, index| order << ORDER_BITS | (index as u64 + 1)),
        );
        self.set_field(object, slot, Value::UNSET);
    }

    fn list_late_indexes(&self, object: Object) -> impl Iterator<Item = usize> + use<> {
        let order = self.get_order(object);
        let count = (u64::BITS - order.leading_zeros()).div_ceil(ORDER_BITS);
        (0..count)
            .rev()
            .map(move |digit| (order >> (digit * ORDER_BITS)) as usize % (1 << ORDER_BITS) - 1)
    }

    /// The late fields that are set, in the order of their definition.
    pub(super) fn late_members(
        &self,
        object: Object,
    ) -> impl Iterator<Item = (Text, Value)> + use<'_> {
        let class = self.class(object);
        let member = move |index: usize| {
            (class.late_fields[index].text(), self.field(object, class.fields.len() + index))
        };
        self.list_late_indexes(object).map(member)
    }
}
