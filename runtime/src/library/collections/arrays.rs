//! Making, changing and searching arrays.
//!
//! Where a function takes `offset` and `length`, a negative offset counts from the end and a
//! negative length runs towards the start.

use super::span::{Span, position};
use crate::error::{Fault, Result};
use crate::heap::{Array, Object};
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::Passed;

functions! {
    array_create,
    array_length = ["array_length", "array_length_1d"],
    array_length_2d, array_height_2d, array_get, array_set, array_resize,
    array_push, array_pop, array_shift, array_insert, array_delete, array_copy, array_equals,
    array_first = ["array_first", "native_array_first"],
    array_last = ["array_last", "native_array_last"],
    array_get_index,
    array_contains = ["array_contains", "native_array_contains"],
    array_contains_ext = ["array_contains_ext", "native_array_contains_ext"],
    array_concat = ["array_concat", "native_array_concat"],
    array_union = ["array_union", "native_array_union"],
    array_intersection = ["array_intersection", "native_array_intersection"],
    array_unique = ["array_unique", "native_array_unique"],
    array_unique_ext = ["array_unique_ext", "native_array_unique_ext"],
    array_reverse = ["array_reverse", "native_array_reverse"],
    array_reverse_ext = ["array_reverse_ext", "native_array_reverse_ext"],
    array_shuffle, array_shuffle_ext,
}

pub(crate) fn array_of(w: &mut State, values: &[Value]) -> Result<Array> {
    w.heap.check_array_room(values.len(), values.len())?;
    Ok(w.heap.new_array(values))
}

/// Stores `values` over the start of `span`, in its direction, and gives how many there are.
pub(crate) fn overwrite(
    w: &mut State,
    array: Array,
    span: &Span,
    values: &[Value],
) -> Result<usize> {
    for (index, value) in span.indices().zip(values) {
        w.heap.array_set(array, index, *value)?;
    }
    Ok(values.len())
}

/// An array of `size` copies of `value`, or of 0.
#[inline]
pub fn array_create(w: &mut State, size: i64, value: Passed) -> Result<Array> {
    w.heap.new_filled_array(position(0, size), value.0.unwrap_or(Value::ZERO))
}

/// The number of elements, or 0 for a value that is no array.
#[inline]
pub fn array_length(w: &State, array: Value) -> usize {
    array.as_array().map_or(0, |array| w.heap.array_len(array))
}

/// The length of one row, or 0 if there is no such row.
pub fn array_length_2d(w: &State, array: Value, row: Value) -> usize {
    w.element(array, row).map_or(0, |row| array_length(w, row))
}

/// The number of rows.
pub fn array_height_2d(w: &State, array: Value) -> usize {
    array_length(w, array)
}

/// `array[index]`.
#[inline]
pub fn array_get(w: &State, array: Value, index: Value) -> Result<Value> {
    w.element(array, index)
}

/// `array[@ index] = value`.
#[inline]
pub fn array_set(w: &mut State, array: Array, index: Value, value: Value) -> Result<()> {
    w.set_element(array, index, value)
}

/// Cuts the array to `size`, or fills it up with zeros.
#[inline]
pub fn array_resize(w: &mut State, array: Array, size: usize) -> Result<()> {
    w.heap.array_resize(array, size)
}

/// Adds the values at the end.
#[inline(always)]
pub fn array_push(w: &mut State, array: Array, values: &[Value]) -> Result<()> {
    for value in values {
        w.heap.array_push(array, *value)?;
    }
    Ok(())
}

/// Removes the last element and gives it, or `undefined`.
#[inline]
pub fn array_pop(w: &mut State, array: Array) -> Value {
    w.heap.array_pop(array).unwrap_or_default()
}

/// Removes the first element and gives it, or `undefined`.
pub fn array_shift(w: &mut State, array: Array) -> Result<Value> {
    let first = array_first(w, array);
    array_delete(w, array, 0, 1)?;
    Ok(first)
}

/// Puts the values before element `index`. Past the end, zeros fill the gap.
pub fn array_insert(w: &mut State, array: Array, index: i64, values: &[Value]) -> Result<()> {
    let length = w.heap.array_len(array);
    let index = position(length, index);
    w.heap.array_resize(array, length.max(index))?;
    w.heap.array_splice(array, index..index, values)
}

/// Removes `length` elements from `offset`. An `offset` outside the array removes nothing.
pub fn array_delete(w: &mut State, array: Array, offset: i64, length: i64) -> Result<()> {
    let size = w.heap.array_len(array);
    if !(-(size as i64)..size as i64).contains(&offset) {
        return Ok(());
    }
    let span = Span::new(size, offset, Some(length));
    w.heap.array_splice(array, span.range, &[])
}

/// Copies `length` elements of `source` from `offset` into `target` at `index`, which grows to fit.
pub fn array_copy(
    w: &mut State,
    target: Array,
    index: i64,
    source: Array,
    offset: i64,
    length: i64,
) -> Result<()> {
    let values = Span::new(w.heap.array_len(source), offset, Some(length)).values(&w.heap, source);
    if values.is_empty() {
        return Ok(());
    }
    let size = w.heap.array_len(target);
    let start = position(size, index);
    let end = start.saturating_add(values.len());
    w.heap.array_resize(target, size.max(end))?;
    w.heap.array_splice(target, start..end, &values)
}

/// Whether both are arrays with equal elements. Arrays within them are compared in the same way.
pub fn array_equals(w: &State, first: Value, second: Value) -> bool {
    let Some(mut pair) = first.as_array().zip(second.as_array()) else { return false };
    // Each pair is compared once, which also ends a cycle.
    let (mut seen, mut waiting) = (rustc_hash::FxHashSet::default(), Vec::new());
    loop {
        if w.heap.array_len(pair.0) != w.heap.array_len(pair.1) {
            return false;
        }
        for (a, b) in w.heap.elements(pair.0).zip(w.heap.elements(pair.1)) {
            match a.as_array().zip(b.as_array()) {
                Some(inner) if seen.insert(inner) => waiting.push(inner),
                None if !w.equal(a, b) => return false,
                _ => {}
            }
        }
        let Some(next) = waiting.pop() else { return true };
        pair = next;
    }
}

/// The first element, or `undefined`.
#[inline]
pub fn array_first(w: &State, array: Array) -> Value {
    w.heap.array_get(array, 0).unwrap_or_default()
}

/// The last element, or `undefined`.
#[inline]
pub fn array_last(w: &State, array: Array) -> Value {
    w.heap.elements(array).next_back().unwrap_or_default()
}

#[inline]
pub(crate) fn index_in(w: &State, array: Array, span: Span, value: Value) -> i32 {
    let holds =
        |index: &usize| w.heap.array_get(array, *index).is_some_and(|it| w.equal(it, value));
    span.indices().find(holds).map_or(-1, |index| index as i32)
}

/// The index of the first element that equals `value`, or -1.
pub fn array_get_index(
    w: &State,
    array: Array,
    value: Value,
    offset: Option<i64>,
    length: Option<i64>,
) -> i32 {
    index_in(w, array, Span::of(&w.heap, array, offset, length), value)
}

/// Whether an element equals `value`.
pub fn array_contains(
    w: &State,
    array: Array,
    value: Value,
    offset: Option<i64>,
    length: Option<i64>,
) -> bool {
    array_get_index(w, array, value, offset, length) >= 0
}

/// Whether the array holds any of `values`. With `match_all`, whether it holds each of them as
/// often as `values` does.
pub fn array_contains_ext(
    w: &State,
    array: Array,
    values: Vec<Value>,
    match_all: Option<bool>,
    offset: Option<i64>,
    length: Option<i64>,
) -> bool {
    let mut unmatched = Span::of(&w.heap, array, offset, length).values(&w.heap, array);
    let take = |value| {
        let found = unmatched.iter().position(|element| w.equal(*element, value));
        found.map(|index| unmatched.swap_remove(index)).is_some()
    };
    if match_all == Some(true) {
        values.into_iter().all(take)
    } else {
        values.into_iter().any(take)
    }
}

fn as_arrays(w: &State, values: &[Value]) -> Result<Vec<Array>> {
    let not_an_array = |value| Fault::prefixed(w.expected("an array", value), "each argument ");
    values.iter().map(|value| value.as_array().ok_or_else(|| not_an_array(*value))).collect()
}

fn all_elements(w: &State, arrays: &[Value]) -> Result<Vec<Value>> {
    let arrays = as_arrays(w, arrays)?;
    let total =
        arrays.iter().fold(0usize, |sum, array| sum.saturating_add(w.heap.array_len(*array)));
    w.heap.check_array_room(total, total)?;
    Ok(arrays.into_iter().flat_map(|array| w.heap.elements(array)).collect())
}

/// A new array with the elements of each array in turn.
pub fn array_concat(w: &mut State, arrays: &[Value]) -> Result<Array> {
    let values = all_elements(w, arrays)?;
    array_of(w, &values)
}

/// Drops repeats from `values`, and gives a table whose keys are the rest.
fn keep_distinct(w: &mut State, values: &mut Vec<Value>) -> Result<Object> {
    let seen = w.heap.new_struct();
    for value in std::mem::take(values) {
        let key = w.heap.key(value);
        if w.heap.table_get(seen, key).is_none() {
            w.heap.table_set(seen, key, Value::TRUE)?;
            values.push(value);
        }
    }
    Ok(seen)
}

/// As `array_concat`, without repeats.
pub fn array_union(w: &mut State, arrays: &[Value]) -> Result<Array> {
    let mut values = all_elements(w, arrays)?;
    keep_distinct(w, &mut values)?;
    array_of(w, &values)
}

/// A new array with the elements that every array has, without repeats.
pub fn array_intersection(w: &mut State, mut first: Vec<Value>, others: &[Value]) -> Result<Array> {
    keep_distinct(w, &mut first)?;
    for other in as_arrays(w, others)? {
        let mut values = w.heap.elements(other).collect();
        let present = keep_distinct(w, &mut values)?;
        first.retain(|value| {
            let key = w.heap.key(*value);
            w.heap.table_get(present, key).is_some()
        });
    }
    array_of(w, &first)
}

type Rearrange = fn(&mut State, &mut Vec<Value>) -> Result<()>;

const UNIQUE: Rearrange = |w, values| keep_distinct(w, values).map(drop);
const REVERSE: Rearrange = |_, values| {
    values.reverse();
    Ok(())
};
const SHUFFLE: Rearrange = |w, values| {
    w.library.random.shuffle(values);
    Ok(())
};

fn rearranged(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
    change: Rearrange,
) -> Result<Array> {
    let mut values = Span::of(&w.heap, array, offset, length).values(&w.heap, array);
    change(w, &mut values)?;
    array_of(w, &values)
}

fn rearrange(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
    change: Rearrange,
) -> Result<usize> {
    let span = Span::of(&w.heap, array, offset, length);
    let mut values = span.values(&w.heap, array);
    change(w, &mut values)?;
    overwrite(w, array, &span, &values)
}

/// A new array without repeats.
pub fn array_unique(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Array> {
    rearranged(w, array, offset, length, UNIQUE)
}

/// Moves one of each value to the front, and gives how many those are. The length stays.
pub fn array_unique_ext(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<usize> {
    rearrange(w, array, offset, length, UNIQUE)
}

/// A new array in the opposite order.
pub fn array_reverse(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Array> {
    rearranged(w, array, offset, length, REVERSE)
}

/// Reverses the elements in place, and gives how many they are.
pub fn array_reverse_ext(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<usize> {
    rearrange(w, array, offset, length, REVERSE)
}

/// A new array in random order.
pub fn array_shuffle(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Array> {
    rearranged(w, array, offset, length, SHUFFLE)
}

/// Shuffles the elements in place.
pub fn array_shuffle_ext(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<()> {
    rearrange(w, array, offset, length, SHUFFLE).map(drop)
}
