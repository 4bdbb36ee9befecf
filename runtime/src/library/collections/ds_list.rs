//! Lists.

use super::structures::{self, List, marked, owns, replace_elements, unmarked};
use crate::error::{Fault, Result};
use crate::heap::{Array, Text};
use crate::library::text::formatting::string_join;
use crate::value::{RefKind, Value};
use crate::vm::State;

functions! {
    ds_list_create,
    ds_list_destroy,
    ds_list_valid for ModApi,
    ds_list_clear,
    ds_list_copy,
    ds_list_size,
    ds_list_empty,
    ds_list_add,
    ds_list_add_array for ModApi,
    ds_list_set,
    ds_list_insert,
    ds_list_replace,
    ds_list_delete,
    ds_list_remove for ModApi,
    ds_list_find_value,
    ds_list_find_index,
    ds_list_sort,
    ds_list_shuffle,
    ds_list_mark_as_list,
    ds_list_mark_as_map,
    ds_list_is_list,
    ds_list_is_map,
    ds_list_to_array for ModApi,
    ds_list_join for ModApi,
}

impl List {
    pub(crate) fn values(self, w: &State) -> impl Iterator<Item = Value> + use<'_> {
        w.heap.elements(self.entries).map(|entry| unmarked(&w.heap, entry))
    }

    #[inline(always)]
    fn entry(self, w: &State, position: i64) -> Option<Value> {
        w.heap.array_get(self.entries, usize::try_from(position).ok()?)
    }

    fn mark(self, w: &mut State, position: i64, kind: RefKind) -> Result<Value> {
        let Some(entry) = self.entry(w, position) else { return Ok(Value::real(-1.0)) };
        let handle = unmarked(&w.heap, entry);
        let entry = marked(w, kind, handle)?;
        w.heap.array_set(self.entries, position as usize, entry)?;
        Ok(handle)
    }

    #[cold]
    fn out_of_range(self, w: &State, position: usize) -> Fault {
        let size = ds_list_size(w, self);
        Fault::new(format!("position {position} is outside a list of size {size}"))
    }
}

/// A new, empty list.
pub fn ds_list_create(w: &mut State) -> Result<Value> {
    let entries = w.heap.new_array(&[]);
    structures::create(w, RefKind::List, entries.value())
}

/// Frees the list, with the lists and maps marked in it.
pub fn ds_list_destroy(w: &mut State, list: Value) -> Result<()> {
    structures::destroy_if_exists(w, RefKind::List, list)
}

/// Whether `list` names a list that has not been destroyed.
pub fn ds_list_valid(w: &State, list: Value) -> bool {
    structures::is_valid(w, RefKind::List, list)
}

/// Empties the list, and frees the lists and maps marked in it.
pub fn ds_list_clear(w: &mut State, list: List) -> Result<()> {
    if w.heap.elements(list.entries).all(|entry| entry.as_block().is_none()) {
        return w.heap.array_resize(list.entries, 0);
    }
    let owned = structures::all_owned(&w.heap, list.entries.value());
    w.heap.array_resize(list.entries, 0)?;
    structures::destroy(w, owned)
}

/// Replaces the values of `destination` with those of `source`.
pub fn ds_list_copy(w: &mut State, destination: List, source: List) -> Result<()> {
    structures::copy_elements(&mut w.heap, destination.entries, source.entries)
}

/// How many values the list holds.
#[inline]
pub fn ds_list_size(w: &State, list: List) -> usize {
    w.heap.array_len(list.entries)
}

/// Whether the list holds nothing.
#[inline]
pub fn ds_list_empty(w: &State, list: List) -> bool {
    ds_list_size(w, list) == 0
}

/// Appends the values.
#[inline]
pub fn ds_list_add(w: &mut State, list: List, values: &[Value]) -> Result<()> {
    structures::push_all(&mut w.heap, list.entries, values)
}

/// Appends the array's elements.
pub fn ds_list_add_array(w: &mut State, list: List, array: Array) -> Result<()> {
    let values: Vec<Value> = w.heap.elements(array).collect();
    ds_list_add(w, list, &values)
}

/// Stores a value, first padding the list with zeros if it is too short: `list[| position] = value`.
#[inline]
pub fn ds_list_set(w: &mut State, list: List, position: usize, value: Value) -> Result<()> {
    w.heap.array_set(list.entries, position, value)
}

/// Inserts a value at `position`, which may be the size. Any other position outside the list is
/// ignored.
pub fn ds_list_insert(w: &mut State, list: List, position: i64, value: Value) -> Result<()> {
    match usize::try_from(position).ok().filter(|index| *index <= ds_list_size(w, list)) {
        Some(index) => w.heap.array_splice(list.entries, index..index, &[value]),
        None => Ok(()),
    }
}

/// Stores a value at a position that the list has already.
#[inline]
pub fn ds_list_replace(w: &mut State, list: List, position: usize, value: Value) -> Result<()> {
    if position >= ds_list_size(w, list) {
        return Err(list.out_of_range(w, position));
    }
    ds_list_set(w, list, position, value)
}

/// Removes one value, or `count` of them, at `position`. Outside the list it does nothing.
pub fn ds_list_delete(
    w: &mut State,
    list: List,
    position: i64,
    count: Option<usize>,
) -> Result<()> {
    if list.entry(w, position).is_none() {
        return Ok(());
    }
    let start = position as usize;
    let end = start.saturating_add(count.unwrap_or(1)).min(ds_list_size(w, list));
    w.heap.array_splice(list.entries, start..end, &[])
}

/// Removes the first match of `value`, and tells whether there was one.
pub fn ds_list_remove(w: &mut State, list: List, value: Value) -> Result<bool> {
    let position = ds_list_find_index(w, list, value);
    ds_list_delete(w, list, position.into(), None)?;
    Ok(position >= 0)
}

/// The value at `position`, or `undefined` outside the list: `list[| position]`.
#[inline]
pub fn ds_list_find_value(w: &State, list: List, position: i64) -> Value {
    list.entry(w, position).map_or(Value::UNDEFINED, |entry| unmarked(&w.heap, entry))
}

/// The position of the first match of `value`, or -1.
pub fn ds_list_find_index(w: &State, list: List, value: Value) -> i32 {
    list.values(w).position(|held| structures::matches(w, held, value)).map_or(-1, |at| at as i32)
}

/// Sorts the list. Ascending order has numbers before strings.
pub fn ds_list_sort(w: &mut State, list: List, ascending: bool) -> Result<()> {
    let heap = &mut w.heap;
    let mut entries: Vec<Value> = heap.elements(list.entries).collect();
    entries.sort_by(|a, b| {
        structures::sort_order(heap, unmarked(heap, *a), unmarked(heap, *b), ascending)
    });
    replace_elements(heap, list.entries, &entries)
}

/// Puts the values in random order.
pub fn ds_list_shuffle(w: &mut State, list: List) -> Result<()> {
    let mut entries: Vec<Value> = w.heap.elements(list.entries).collect();
    w.library.random.shuffle(&mut entries);
    replace_elements(&mut w.heap, list.entries, &entries)
}

/// Notes that the value at `position` is a list, to be encoded and destroyed with this one.
/// Returns that value, or -1 if `position` is outside the list.
pub fn ds_list_mark_as_list(w: &mut State, list: List, position: i64) -> Result<Value> {
    list.mark(w, position, RefKind::List)
}

/// Notes that the value at `position` is a map, to be encoded and destroyed with this list.
/// Returns that value, or -1 if `position` is outside the list.
pub fn ds_list_mark_as_map(w: &mut State, list: List, position: i64) -> Result<Value> {
    list.mark(w, position, RefKind::Map)
}

/// Whether the value at `position` is marked as a list.
pub fn ds_list_is_list(w: &State, list: List, position: i64) -> bool {
    owns(&w.heap, list.entry(w, position), RefKind::List)
}

/// Whether the value at `position` is marked as a map.
pub fn ds_list_is_map(w: &State, list: List, position: i64) -> bool {
    owns(&w.heap, list.entry(w, position), RefKind::Map)
}

/// A new array of the list's values.
pub fn ds_list_to_array(w: &State, list: List) -> Vec<Value> {
    list.values(w).collect()
}

/// The values as text, with `separator` between them.
pub fn ds_list_join(w: &mut State, list: List, separator: Text) -> Result<Text> {
    let values = ds_list_to_array(w, list);
    string_join(w, separator, &values)
}
