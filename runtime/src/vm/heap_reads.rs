//! Reads of the heap that cannot fail, for inline caches and the interpreters.

use super::State;
use super::members::Name;
use crate::heap::{Array, Object};
use crate::value::hints::{expect, likely};
use crate::value::{ClassId, Value, tag};

/// A class of the running program with its descendants, and the fields that they share.
#[derive(Clone, Copy)]
pub struct Layout {
    pub first: u32,
    pub classes: u32,
    pub fields: usize,
}

impl State {
    /// The offset and the first `N` words of a value with this tag. Any other tag leaves an offset
    /// past the arena's end, so one comparison tests both.
    #[inline(always)]
    fn find_words<const N: usize>(&self, value: Value, tag: u32) -> Option<(usize, &[u64; N])> {
        let arena = &self.heap.words[..];
        let offset = value.bits().wrapping_sub(u64::from(tag) << 32);
        likely(N - 1 <= arena.len())?;
        likely(offset < (arena.len() - (N - 1)) as u64)?;
        Some((offset as usize, arena[offset as usize..].first_chunk()?))
    }

    #[inline(always)]
    fn check_slot(&self, slot: usize) -> Option<usize> {
        expect(slot < self.heap.words.len(), slot)
    }

    /// The value in an arena slot. A field may be `Value::UNSET`.
    #[inline(always)]
    pub(crate) fn read_slot(&self, slot: usize) -> Option<Value> {
        Some(Value::from_bits(self.heap.words[self.check_slot(slot)?]))
    }

    /// The arena slot of an array's element.
    #[inline(always)]
    pub(crate) fn find_element_slot(&self, array: Value, index: i64) -> Option<usize> {
        let (first, length) = Array::span(self.find_words::<2>(array, tag::ARRAY)?.1);
        likely((index as u64) < length as u64)?;
        self.check_slot(first + index as usize)
    }

    /// Requires `owner` to be a struct of one of the classes of `layout`.
    #[inline(always)]
    pub(crate) fn require_layout(&self, owner: Value, layout: Layout) -> Option<()> {
        let (_, &[header]) = self.find_words(owner, tag::OBJECT)?;
        likely(
            ClassId(header as u32).offset_from(self.context.classes + layout.first)
                < layout.classes,
        )
    }

    /// An instance's id becomes the instance. Every other value stays as it is.
    #[inline(always)]
    pub(crate) fn resolve_instance_id(&self, owner: Value) -> Value {
        if owner.is_heap() {
            return owner;
        }
        self.instances.id_table().find_value(&self.heap.words, owner).map_or(owner, Object::value)
    }

    /// The arena slot in which the inline cache of `name` expects an own member of `owner`.
    #[inline(always)]
    pub(crate) fn find_cached_slot(&self, owner: Value, name: Name, write: bool) -> Option<usize> {
        let (offset, &[header]) = self.find_words(owner, tag::OBJECT)?;
        let index = self.context.names as usize + name.0 as usize;
        likely(index < self.linked.inline_caches.len())?;
        self.check_slot(self.linked.inline_caches[index].slot(
            &self.heap.words,
            offset,
            header,
            write,
        )?)
    }

    /// The receiver's class, counted from the running program's first, if its static methods are
    /// sure to be as written: it has no members outside its class, and no static has changed.
    #[inline(always)]
    pub fn dispatch(&self, receiver: Value) -> u64 {
        let found = self.find_words(receiver, tag::OBJECT);
        found.map_or(u64::MAX, |(_, &[header])| header.wrapping_sub(self.context.dispatch))
    }
}
