//! Arrays, lists and grids, through views that a loop can keep in registers.

use crate::heap::{Array, Block};
use crate::library::collections::structures::{self, unmarked};
use crate::value::hints::likely;
use crate::value::{RefKind, Value};
use crate::vm::State;

/// Valid until the array's length changes or the collector runs.
#[derive(Clone, Copy)]
pub struct Elements {
    first_slot: usize,
    length: usize,
}

impl Elements {
    #[inline(always)]
    fn find_slot(self, index: i64) -> Option<usize> {
        likely((index as u64) < self.length as u64)?;
        Some(self.first_slot + index as usize)
    }
}

#[inline(always)]
pub fn new_array(elements: &[Value], w: &mut State) -> Array {
    w.heap.new_array(elements)
}

#[inline(always)]
pub fn elements(array: Array, w: &State) -> Elements {
    let offset = array.0 as usize;
    let (first_slot, length) = w.heap.words.get(offset..offset + 2).map_or((0, 0), Array::span);
    Elements { first_slot, length }
}

#[inline(always)]
pub fn length(elements: Elements) -> i64 {
    elements.length as i64
}

#[inline(always)]
pub fn length_if_array(value: Value, w: &State) -> i64 {
    value.as_array().map_or(0, |array| length(elements(array, w)))
}

#[inline(always)]
pub fn load_element(elements: Elements, index: i64, w: &State) -> Option<Value> {
    w.heap.try_load(elements.find_slot(index)?)
}

#[inline(always)]
pub fn store_element(elements: Elements, index: i64, value: Value, w: &mut State) -> Option<()> {
    w.heap.try_store(elements.find_slot(index)?, value)
}

/// For a `value` that is not in the arena.
#[inline(always)]
pub fn store_plain_element(
    elements: Elements,
    index: i64,
    value: Value,
    w: &mut State,
) -> Option<()> {
    w.heap.try_store_plain(elements.find_slot(index)?, value)
}

#[inline(always)]
pub fn element_or_undefined(value: Value, index: i64, w: &State) -> Value {
    let element = value.as_array().and_then(|array| load_element(elements(array, w), index, w));
    element.unwrap_or(Value::UNDEFINED)
}

#[inline(always)]
pub fn set_element(array: Array, index: i64, value: Value, w: &mut State) -> Option<()> {
    #[inline(never)]
    fn lengthen(array: Array, index: i64, value: Value, w: &mut State) -> Option<()> {
        w.heap.array_set(array, index.try_into().ok()?, value).ok()
    }
    store_element(elements(array, w), index, value, w).or_else(|| lengthen(array, index, value, w))
}

/// Returns the new array if `target` is none, and otherwise `undefined`.
#[inline(always)]
pub fn set_element_or_create(
    target: Value,
    index: i64,
    value: Value,
    w: &mut State,
) -> Option<Value> {
    #[cold]
    #[inline(never)]
    fn create(index: i64, value: Value, w: &mut State) -> Option<Value> {
        let array = w.heap.new_array(&[]);
        set_element(array, index, value, w).map(|()| array.value())
    }
    match target.as_array() {
        Some(array) => set_element(array, index, value, w).map(|()| Value::UNDEFINED),
        None => create(index, value, w),
    }
}

#[inline(always)]
pub fn array_push(array: Array, value: Value, w: &mut State) -> Option<()> {
    w.heap.array_push(array, value).ok()
}

/// The contents of the data structure of this kind that `handle` names.
#[inline(always)]
fn find_contents(kind: RefKind, handle: Value, w: &State) -> Option<Value> {
    let table = structures::table_of(w.library.structure_tables(), kind).assume_array();
    load_element(elements(table, w), structures::usual_index(kind, handle)?, w)
}

#[inline(always)]
pub fn list(handle: Value, w: &State) -> Option<Elements> {
    Some(elements(find_contents(RefKind::List, handle, w)?.as_array()?, w))
}

#[inline(always)]
pub fn list_size(list: Elements) -> i64 {
    length(list)
}

#[inline(always)]
pub fn list_get(list: Elements, index: i64, w: &State) -> Value {
    load_element(list, index, w).map_or(Value::UNDEFINED, |entry| unmarked(&w.heap, entry))
}

/// Valid until a grid is resized, copied or destroyed, or the collector runs.
#[derive(Clone, Copy)]
pub struct GridCells {
    first_slot: usize,
    width: u32,
    height: u32,
}

impl GridCells {
    #[inline(always)]
    fn find_slot(self, x: i64, y: i64) -> Option<usize> {
        likely((x as u64) < self.width.into())?;
        likely((y as u64) < self.height.into())?;
        Some(self.first_slot + x as usize * self.height as usize + y as usize)
    }
}

#[inline(always)]
pub fn grid(handle: Value, w: &State) -> Option<GridCells> {
    let block: Block = find_contents(RefKind::Grid, handle, w)?.as_block()?;
    let [width, height] = *w.heap.words.get(block.slot(0)..)?.first_chunk()?;
    Some(GridCells { first_slot: block.slot(2), width: width as u32, height: height as u32 })
}

#[inline(always)]
pub fn grid_width(grid: GridCells) -> i64 {
    grid.width.into()
}

#[inline(always)]
pub fn grid_height(grid: GridCells) -> i64 {
    grid.height.into()
}

#[inline(always)]
pub fn grid_get(grid: GridCells, x: i64, y: i64, w: &State) -> Value {
    grid.find_slot(x, y).and_then(|slot| w.heap.try_load(slot)).unwrap_or(Value::UNDEFINED)
}

#[inline(always)]
pub fn grid_set(grid: GridCells, x: i64, y: i64, value: Value, w: &mut State) {
    grid.find_slot(x, y).and_then(|slot| w.heap.try_store(slot, value));
}
