//! Stacks.

use super::structures::{self, Stack};
use crate::error::Result;
use crate::value::{RefKind, Value};
use crate::vm::State;

functions! {
    ds_stack_create,
    ds_stack_destroy,
    ds_stack_clear,
    ds_stack_copy,
    ds_stack_size,
    ds_stack_empty,
    ds_stack_push,
    ds_stack_pop,
    ds_stack_top,
}

/// A new, empty stack.
pub fn ds_stack_create(w: &mut State) -> Result<Value> {
    let values = w.heap.new_array(&[]);
    structures::create(w, RefKind::Stack, values.value())
}

/// Frees the stack.
pub fn ds_stack_destroy(w: &mut State, stack: Value) -> Result<()> {
    structures::destroy_if_exists(w, RefKind::Stack, stack)
}

/// Empties the stack.
pub fn ds_stack_clear(w: &mut State, stack: Stack) -> Result<()> {
    w.heap.array_resize(stack.values, 0)
}

/// Replaces the values of `destination` with those of `source`.
pub fn ds_stack_copy(w: &mut State, destination: Stack, source: Stack) -> Result<()> {
    structures::copy_elements(&mut w.heap, destination.values, source.values)
}

/// How many values the stack holds.
#[inline]
pub fn ds_stack_size(w: &State, stack: Stack) -> usize {
    w.heap.array_len(stack.values)
}

/// Whether the stack holds nothing.
#[inline]
pub fn ds_stack_empty(w: &State, stack: Stack) -> bool {
    ds_stack_size(w, stack) == 0
}

/// Puts each value on top in turn.
#[inline]
pub fn ds_stack_push(w: &mut State, stack: Stack, values: &[Value]) -> Result<()> {
    structures::push_all(&mut w.heap, stack.values, values)
}

/// Takes off the top value. An empty stack gives `undefined`.
#[inline]
pub fn ds_stack_pop(w: &mut State, stack: Stack) -> Option<Value> {
    w.heap.array_pop(stack.values)
}

/// The top value, or `undefined`.
#[inline]
pub fn ds_stack_top(w: &State, stack: Stack) -> Option<Value> {
    w.heap.elements(stack.values).next_back()
}
