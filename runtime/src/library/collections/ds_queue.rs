//! Queues.

use super::structures::{self, Queue};
use crate::error::Result;
use crate::value::{RefKind, Value};
use crate::vm::State;

functions! {
    ds_queue_create,
    ds_queue_destroy,
    ds_queue_clear,
    ds_queue_copy,
    ds_queue_size,
    ds_queue_empty,
    ds_queue_enqueue,
    ds_queue_dequeue,
    ds_queue_head,
    ds_queue_tail,
}

const FIRST_HEAD: usize = 1;
/// Fewer spent slots than this are not worth moving the rest down for.
const SPENT_SLOTS_KEPT: usize = 32;

/// As bits, the position looks like a tiny real to the collector and needs no conversion.
const fn head_slot(head: usize) -> Value {
    Value::from_bits(head as u64)
}

impl Queue {
    #[inline(always)]
    fn head(self, w: &State) -> usize {
        w.heap.load(w.heap.array_span(self.slots).0).payload() as usize
    }

    #[inline(always)]
    pub(crate) fn values(self, w: &State) -> impl DoubleEndedIterator<Item = Value> + use<'_> {
        w.heap.elements(self.slots).skip(self.head(w))
    }
}

/// A new, empty queue.
pub fn ds_queue_create(w: &mut State) -> Result<Value> {
    let slots = w.heap.new_array(&[head_slot(FIRST_HEAD)]);
    structures::create(w, RefKind::Queue, slots.value())
}

/// Frees the queue.
pub fn ds_queue_destroy(w: &mut State, queue: Value) -> Result<()> {
    structures::destroy_if_exists(w, RefKind::Queue, queue)
}

/// Empties the queue.
pub fn ds_queue_clear(w: &mut State, queue: Queue) -> Result<()> {
    structures::replace_elements(&mut w.heap, queue.slots, &[head_slot(FIRST_HEAD)])
}

/// Replaces the values of `destination` with those of `source`.
pub fn ds_queue_copy(w: &mut State, destination: Queue, source: Queue) -> Result<()> {
    structures::copy_elements(&mut w.heap, destination.slots, source.slots)
}

/// How many values wait.
#[inline]
pub fn ds_queue_size(w: &State, queue: Queue) -> usize {
    w.heap.array_len(queue.slots) - queue.head(w)
}

/// Whether the queue holds nothing.
#[inline]
pub fn ds_queue_empty(w: &State, queue: Queue) -> bool {
    ds_queue_size(w, queue) == 0
}

/// Adds the values at the tail.
#[inline]
pub fn ds_queue_enqueue(w: &mut State, queue: Queue, values: &[Value]) -> Result<()> {
    structures::push_all(&mut w.heap, queue.slots, values)
}

/// Takes out the value at the head. An empty queue gives `undefined`.
#[inline]
pub fn ds_queue_dequeue(w: &mut State, queue: Queue) -> Result<Value> {
    let head = queue.head(w);
    let Some(value) = w.heap.array_get(queue.slots, head) else { return Ok(Value::UNDEFINED) };
    if head > SPENT_SLOTS_KEPT.max(ds_queue_size(w, queue)) {
        w.heap.array_splice(queue.slots, 0..head + 1, &[head_slot(FIRST_HEAD)])?;
    } else {
        w.heap.array_set(queue.slots, head, Value::ZERO)?;
        w.heap.array_set(queue.slots, 0, head_slot(head + 1))?;
    }
    Ok(value)
}

/// The value that has waited longest, or `undefined`.
#[inline]
pub fn ds_queue_head(w: &State, queue: Queue) -> Option<Value> {
    w.heap.array_get(queue.slots, queue.head(w))
}

/// The newest value, or `undefined`.
#[inline]
pub fn ds_queue_tail(w: &State, queue: Queue) -> Option<Value> {
    queue.values(w).next_back()
}
