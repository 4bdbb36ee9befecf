//! The fields of structs, globals, statics and instances.

use crate::heap::{Array, Class, Object, Text};
use crate::value::hints::{expect, likely};
use crate::value::{ClassId, Value, tag};
use crate::vm::State;
use crate::vm::instances::BUILT_IN_VARIABLES;
use crate::vm::members::Name;

/// Consecutive classes of the running program.
#[derive(Clone, Copy)]
pub struct Classes {
    pub first: u32,
    pub count: u32,
    /// The fewest slots that any of them has.
    pub slots: u32,
}

/// Where consecutive classes of the running program keep one name. An entry is 0 for a class that
/// has no such slot, and otherwise one more than the slot, plus `LATE` for a late field.
#[derive(Clone, Copy)]
pub struct SlotTable {
    pub first: u32,
    pub entries: &'static [u8],
}

impl SlotTable {
    pub const LATE: u8 = 0x80;
    pub const MAX_SLOT: u32 = SlotTable::LATE as u32 - 2;

    /// The struct, the member's slot in it, and whether that is a late field.
    #[inline(always)]
    fn find(self, value: Value, w: &State) -> Option<(Object, usize, bool)> {
        let (object, header) = find_header(value, w)?;
        let index = ClassId(header as u32).offset_from(w.context.classes).wrapping_sub(self.first);
        let entry = *self.entries.get(index as usize)?;
        let slot = (entry & !SlotTable::LATE).checked_sub(1)?;
        Some((object, slot.into(), entry >= SlotTable::LATE))
    }
}

/// Any other tag leaves an offset past the arena's end, so one comparison tests both.
#[inline(always)]
pub(super) fn find_header(value: Value, w: &State) -> Option<(Object, u64)> {
    let offset = value.bits().wrapping_sub(u64::from(tag::OBJECT) << 32);
    likely(offset < w.heap.words.len() as u64)?;
    Some((Object(offset as u32), w.heap.words[offset as usize]))
}

/// A struct and its class, if the arena holds `slot_count` slots after its header. Given that
/// test, LLVM drops the bounds check of each field.
#[inline(always)]
fn find_class(value: Value, slot_count: u32, w: &State) -> Option<(Object, ClassId)> {
    likely(value.tag() == tag::OBJECT)?;
    let object = value.assume_object();
    likely((object.0 as usize + slot_count as usize) < w.heap.words.len())?;
    Some((object, ClassId(w.heap.words[object.0 as usize] as u32)))
}

/// These take a value whose type is proved.
impl Value {
    #[inline(always)]
    pub fn assume_object(self) -> Object {
        Object(self.payload())
    }

    #[inline(always)]
    pub fn assume_array(self) -> Array {
        Array(self.payload())
    }

    #[inline(always)]
    pub fn assume_text(self) -> Text {
        Text(self)
    }
}

impl Classes {
    #[inline(always)]
    pub fn check(self, value: Value, w: &State) -> Option<Object> {
        let (object, class) = find_class(value, self.slots, w)?;
        expect(class.offset_from(w.context.classes).wrapping_sub(self.first) < self.count, object)
    }

    /// A struct of the first class. `slots` are all that it has.
    #[inline(always)]
    pub fn allocate(self, slots: &[Value], w: &mut State) -> Object {
        w.heap.new_object_with(w.context.classes + self.first, slots)
    }

    /// A struct of the first class, whose slots after `fields` are unset.
    #[inline(never)]
    pub fn make(self, fields: &[Value], w: &mut State) -> Value {
        w.heap.new_padded_object(w.context.classes + self.first, fields).value()
    }
}

impl Object {
    /// The slot may be unset.
    #[inline(always)]
    pub fn load(self, slot: u32, w: &State) -> Value {
        w.heap.try_load(self.slot(slot as usize)).unwrap_or(Value::UNSET)
    }

    #[inline(always)]
    pub fn store(self, slot: u32, value: Value, w: &mut State) {
        w.heap.try_store(self.slot(slot as usize), value);
    }

    /// For a store that needs no write barrier.
    #[inline(always)]
    pub fn store_plain(self, slot: u32, value: Value, w: &mut State) {
        w.heap.try_store_plain(self.slot(slot as usize), value);
    }
}

#[inline(always)]
pub fn require_set(value: Value) -> Option<Value> {
    expect(!value.is_unset(), value)
}

#[inline(always)]
pub fn globals(w: &State) -> Object {
    w.globals().assume_object()
}

/// The static struct of the running program's function number `function`.
#[inline(always)]
pub fn statics(function: u32, w: &State) -> Option<Object> {
    let all = super::elements(w.statics.assume_array(), w);
    super::load_element(all, (w.context.functions + function).0.into(), w)?.as_object()
}

impl SlotTable {
    /// The slot may be unset.
    #[inline(always)]
    pub fn load(self, value: Value, w: &State) -> Option<Value> {
        let (object, slot, _) = self.find(value, w)?;
        w.heap.try_load(object.slot(slot))
    }

    #[inline(always)]
    pub fn store(self, target: Value, value: Value, w: &mut State) -> Option<()> {
        let (object, slot, is_late) = self.find(target, w)?;
        if is_late && w.heap.try_load(object.slot(slot))?.is_unset() {
            return w.heap.define_late_field(object, slot, value);
        }
        w.heap.try_store(object.slot(slot), value)
    }
}

// Each of these tries one place inline, and then calls the generic operation.

#[inline(always)]
pub fn get_by_class(owner: Value, table: SlotTable, name: Name, w: &mut State) -> Value {
    table.load(owner, w).and_then(require_set).unwrap_or_else(|| owner.get(name, w))
}

#[inline(always)]
pub fn set_by_class(owner: Value, value: Value, table: SlotTable, name: Name, w: &mut State) {
    table.store(owner, value, w).unwrap_or_else(|| owner.set(name, value, w));
}

/// For a static in `slot` of the function number `function`, which each of `classes` inherits.
#[inline(always)]
pub fn get_inherited(
    owner: Value,
    (classes, function, slot): (Classes, u32, u32),
    name: Name,
    w: &mut State,
) -> Value {
    let inherits = w.dispatch(owner).wrapping_sub(classes.first.into()) < classes.count.into();
    let inherited =
        likely(inherits).and_then(|()| require_set(statics(function, w)?.load(slot, w)));
    inherited.unwrap_or_else(|| owner.get(name, w))
}

#[inline(always)]
fn find_instance(owner: Value, w: &State) -> Option<Object> {
    if !owner.is_heap() {
        return w.instances.id_table().find_value(&w.heap.words, owner);
    }
    instance(owner, w)
}

/// The instance that `scope` is. An id is refused.
#[inline(always)]
pub fn instance(scope: Value, w: &State) -> Option<Object> {
    let (object, class) = find_class(scope, BUILT_IN_VARIABLES.len() as u32, w)?;
    expect(class == Class::INSTANCE, object)
}

#[inline(always)]
pub fn get_built_in(owner: Value, slot: u32, name: Name, w: &mut State) -> Value {
    let built_in = find_instance(owner, w).and_then(|it| w.heap.try_load(it.slot(slot as usize)));
    built_in.unwrap_or_else(|| owner.get(name, w))
}

#[inline(always)]
pub fn set_built_in(owner: Value, value: Value, slot: u32, name: Name, w: &mut State) {
    match find_instance(owner, w) {
        Some(instance) => instance.store(slot, value, w),
        None => owner.set(name, value, w),
    }
}

#[inline(always)]
pub fn get_cached(owner: Value, name: Name, w: &mut State) -> Value {
    w.try_get(owner, name).unwrap_or_else(|| owner.get(name, w))
}

#[inline(always)]
pub fn set_cached(owner: Value, value: Value, name: Name, w: &mut State) {
    let stored = w.cached_slot(owner, name, true).and_then(|slot| w.heap.try_store(slot, value));
    stored.unwrap_or_else(|| owner.set(name, value, w));
}
