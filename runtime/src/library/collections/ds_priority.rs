//! Priority queues.
//!
//! Each is an interval heap. Node n is items 2n and 2n + 1: the even items form a heap with the
//! lowest priority on top, the odd ones a heap with the highest, and no even item is above its twin.

use super::structures::{self, Priority};
use crate::error::Result;
use crate::heap::Heap;
use crate::value::{RefKind, Value};
use crate::vm::State;
use crate::vm::convert::FromGml;

functions! {
    ds_priority_create,
    ds_priority_destroy,
    ds_priority_clear,
    ds_priority_copy,
    ds_priority_size,
    ds_priority_empty,
    ds_priority_add,
    ds_priority_find_min,
    ds_priority_find_max,
    ds_priority_delete_min,
    ds_priority_delete_max,
    ds_priority_find_priority,
    ds_priority_change_priority,
    ds_priority_delete_value,
}

/// The item on top of each heap.
const LOW: usize = 0;
const HIGH: usize = 1;

/// A priority: a real other than NaN, or a string that is no numeral. Strings sort after reals.
#[derive(Clone, Copy)]
pub struct Rank(Value);

impl Rank {
    #[inline(always)]
    pub(crate) fn from_real(real: f64) -> Rank {
        Rank(Value::real(if real.is_nan() { f64::INFINITY } else { real }))
    }
}

impl FromGml for Rank {
    #[inline(always)]
    fn from_gml(value: Value, w: &mut State) -> Result<Rank> {
        match value.as_real().or_else(|| w.number_or_numeral(value)) {
            Some(real) => Ok(Rank::from_real(real)),
            None if value.as_text().is_some() => Ok(Rank(value)),
            None => Err(w.expected("a number or a string", value)),
        }
    }
}

#[derive(Clone, Copy)]
struct Item {
    priority: Value,
    value: Value,
}

/// Without `HAS_STRINGS`, every priority is a real, and a comparison is one instruction.
struct Items<'a, const HAS_STRINGS: bool> {
    heap: &'a mut Heap,
    first_slot: usize,
    count: usize,
}

impl<'a, const HAS_STRINGS: bool> Items<'a, HAS_STRINGS> {
    #[inline(always)]
    fn of(heap: &'a mut Heap, queue: Priority) -> Self {
        let (first_slot, length) = heap.array_span(queue.pairs);
        Items { heap, first_slot, count: length / 2 }
    }

    /// Whether priority `a` belongs nearer than `b` to the top of this side's heap.
    #[inline(always)]
    fn beats<const SIDE: usize>(&self, a: Value, b: Value) -> bool {
        let (a, b) = if SIDE == LOW { (a, b) } else { (b, a) };
        if HAS_STRINGS {
            structures::sort_order(self.heap, a, b, true).is_lt()
        } else {
            a.raw() < b.raw()
        }
    }

    #[inline(always)]
    fn priority(&self, at: usize) -> Value {
        self.heap.load(self.first_slot + at * 2)
    }

    #[inline(always)]
    fn get(&self, at: usize) -> Item {
        Item { priority: self.priority(at), value: self.heap.load(self.first_slot + at * 2 + 1) }
    }

    #[inline(always)]
    fn set(&mut self, at: usize, item: Item) {
        if HAS_STRINGS {
            self.heap.store(self.first_slot + at * 2, item.priority);
        } else {
            self.heap.words[self.first_slot + at * 2] = item.priority.bits();
        }
        self.heap.store(self.first_slot + at * 2 + 1, item.value);
    }

    /// Puts `item`, which was the last, in the hole at `at`.
    #[inline(always)]
    fn fill_hole(&mut self, at: usize, item: Item) {
        match at {
            _ if at >= self.count => {}
            _ if at % 2 == LOW => self.refill::<LOW>(at, item),
            _ => self.refill::<HIGH>(at, item),
        }
    }

    /// Puts `item` in the hole at `at`, or as far above it as it belongs.
    #[inline(always)]
    fn rise<const SIDE: usize>(&mut self, mut at: usize, item: Item) {
        while at > HIGH {
            let parent = (at / 2 - 1) & !1 | SIDE;
            if !self.beats::<SIDE>(item.priority, self.priority(parent)) {
                break;
            }
            self.set(at, self.get(parent));
            at = parent;
        }
        self.set(at, item);
    }

    /// Puts `item` in the hole at `at`, whose node has no children.
    #[inline(always)]
    fn settle_leaf(&mut self, at: usize, item: Item) {
        let twin = at ^ 1;
        if twin >= self.count {
            // An item that is alone in its node belongs to both heaps.
            return if at > HIGH
                && self.beats::<LOW>(item.priority, self.priority((at / 2 - 1) & !1))
            {
                self.rise::<LOW>(at, item)
            } else {
                self.rise::<HIGH>(at, item)
            };
        }
        let (low, high) = (at & !1, at | 1);
        let goes_low = self.beats::<LOW>(item.priority, self.priority(twin));
        if goes_low != (at == low) {
            self.set(at, self.get(twin));
        }
        if goes_low { self.rise::<LOW>(low, item) } else { self.rise::<HIGH>(high, item) }
    }

    /// Moves the hole at `at` down to a leaf, then settles `item` from there. The item came from
    /// the bottom, so this compares less than stopping on the way would.
    #[inline(always)]
    fn refill<const SIDE: usize>(&mut self, mut at: usize, item: Item) {
        let last = self.count - 1;
        loop {
            let children = (at | 1) * 2;
            if children > last {
                return self.settle_leaf(at, item);
            }
            let (left, right) = ((children + SIDE).min(last), (children + 2 + SIDE).min(last));
            let right_wins = children + 2 <= last
                && self.beats::<SIDE>(self.priority(right), self.priority(left));
            let child = std::hint::select_unpredictable(right_wins, right, left);
            self.set(at, self.get(child));
            at = child;
        }
    }
}

impl Priority {
    /// Each priority and value, in no useful order.
    pub(crate) fn items(self, w: &State) -> impl Iterator<Item = (Value, Value)> + use<'_> {
        w.heap.elements(self.pairs).step_by(2).zip(w.heap.elements(self.pairs).skip(1).step_by(2))
    }

    #[inline(always)]
    fn top(self, w: &State, side: usize) -> Option<(usize, Value)> {
        let at = side.min(ds_priority_size(w, self).checked_sub(1)?);
        Some((at, w.heap.array_get(self.pairs, at * 2 + 1)?))
    }

    /// Whether any priority is a string, in which case the highest is.
    #[inline(always)]
    pub(crate) fn has_string_priority(self, w: &State) -> bool {
        let highest = self.top(w, HIGH).and_then(|(at, _)| w.heap.array_get(self.pairs, at * 2));
        highest.is_some_and(|priority| !priority.is_real())
    }

    #[inline(always)]
    fn remove(self, w: &mut State, at: usize) {
        let has_strings = self.has_string_priority(w);
        let (Some(value), Some(priority)) =
            (w.heap.array_pop(self.pairs), w.heap.array_pop(self.pairs))
        else {
            return;
        };
        if has_strings {
            std::hint::cold_path();
            Items::<true>::of(&mut w.heap, self).fill_hole(at, Item { priority, value });
        } else {
            Items::<false>::of(&mut w.heap, self).fill_hole(at, Item { priority, value });
        }
    }

    #[inline(always)]
    fn take_top(self, w: &mut State, side: usize) -> Value {
        let Some((at, value)) = self.top(w, side) else { return Value::ZERO };
        self.remove(w, at);
        value
    }

    fn position(self, w: &State, value: Value) -> Option<usize> {
        self.items(w).position(|(_, held)| structures::matches(w, held, value))
    }
}

/// A new, empty priority queue.
pub fn ds_priority_create(w: &mut State) -> Result<Value> {
    let pairs = w.heap.new_array(&[]);
    structures::create(w, RefKind::Priority, pairs.value())
}

/// Frees the queue.
pub fn ds_priority_destroy(w: &mut State, queue: Value) -> Result<()> {
    structures::destroy_if_exists(w, RefKind::Priority, queue)
}

/// Empties the queue.
pub fn ds_priority_clear(w: &mut State, queue: Priority) -> Result<()> {
    w.heap.array_resize(queue.pairs, 0)
}

/// Replaces the contents of `destination` with those of `source`.
pub fn ds_priority_copy(w: &mut State, destination: Priority, source: Priority) -> Result<()> {
    structures::copy_elements(&mut w.heap, destination.pairs, source.pairs)
}

/// How many values the queue holds.
#[inline]
pub fn ds_priority_size(w: &State, queue: Priority) -> usize {
    w.heap.array_len(queue.pairs) / 2
}

/// Whether the queue holds nothing.
#[inline]
pub fn ds_priority_empty(w: &State, queue: Priority) -> bool {
    ds_priority_size(w, queue) == 0
}

/// Adds a value. A priority of NaN counts as infinity, and a string that is no numeral is higher
/// than any number.
pub fn ds_priority_add(w: &mut State, queue: Priority, value: Value, priority: Rank) -> Result<()> {
    let (at, item) = (ds_priority_size(w, queue), Item { priority: priority.0, value });
    let has_strings = !item.priority.is_real() || queue.has_string_priority(w);
    w.heap.array_set(queue.pairs, at * 2 + 1, Value::ZERO)?;
    if has_strings {
        std::hint::cold_path();
        Items::<true>::of(&mut w.heap, queue).settle_leaf(at, item);
    } else {
        Items::<false>::of(&mut w.heap, queue).settle_leaf(at, item);
    }
    Ok(())
}

/// A value with the lowest priority, or `undefined`.
#[inline]
pub fn ds_priority_find_min(w: &State, queue: Priority) -> Option<Value> {
    Some(queue.top(w, LOW)?.1)
}

/// A value with the highest priority, or `undefined`.
#[inline]
pub fn ds_priority_find_max(w: &State, queue: Priority) -> Option<Value> {
    Some(queue.top(w, HIGH)?.1)
}

/// Takes out a value with the lowest priority. An empty queue gives 0.
pub fn ds_priority_delete_min(w: &mut State, queue: Priority) -> Value {
    queue.take_top(w, LOW)
}

/// Takes out a value with the highest priority. An empty queue gives 0.
pub fn ds_priority_delete_max(w: &mut State, queue: Priority) -> Value {
    queue.take_top(w, HIGH)
}

/// The priority of a match of `value`, or `undefined`.
pub fn ds_priority_find_priority(w: &State, queue: Priority, value: Value) -> Option<Value> {
    w.heap.array_get(queue.pairs, queue.position(w, value)? * 2)
}

/// Gives a match of `value` another priority, if there is one.
pub fn ds_priority_change_priority(
    w: &mut State,
    queue: Priority,
    value: Value,
    priority: Rank,
) -> Result<()> {
    let Some(at) = queue.position(w, value) else { return Ok(()) };
    let held = w.heap.array_get(queue.pairs, at * 2 + 1).unwrap_or_default();
    queue.remove(w, at);
    ds_priority_add(w, queue, held, priority)
}

/// Removes a match of `value`, if there is one.
pub fn ds_priority_delete_value(w: &mut State, queue: Priority, value: Value) {
    if let Some(at) = queue.position(w, value) {
        queue.remove(w, at);
    }
}
