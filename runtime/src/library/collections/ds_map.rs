//! Maps. They keep their keys in the order of insertion.

use super::structures::{self, Map, allow_missing, marked, owns, unmarked};
use crate::error::Result;
use crate::heap::Array;
use crate::value::{RefKind, Value};
use crate::vm::State;

functions! {
    ds_map_create,
    ds_map_destroy,
    ds_map_valid for ModApi,
    ds_map_clear,
    ds_map_copy,
    ds_map_size,
    ds_map_empty,
    ds_map_set,
    ds_map_add,
    ds_map_replace,
    ds_map_delete,
    ds_map_exists,
    ds_map_find_value,
    ds_map_find_first,
    ds_map_find_last,
    ds_map_find_next,
    ds_map_find_previous,
    ds_map_keys_to_array = ["ds_map_keys_to_array", "ds_map_keys"],
    ds_map_values_to_array = ["ds_map_values_to_array", "ds_map_values"],
    ds_map_add_list,
    ds_map_add_map,
    ds_map_replace_list,
    ds_map_replace_map,
    ds_map_is_list,
    ds_map_is_map,
}

impl Map {
    #[inline(always)]
    fn entry(self, w: &mut State, key: Value) -> Option<Value> {
        let key = w.heap.key(key);
        w.heap.table_get_inline(self.table, key)
    }

    #[inline]
    fn position(self, w: &mut State, key: Value) -> Option<usize> {
        let key = w.heap.key(key);
        w.heap.table_find(self.table, key)
    }
}

/// A new, empty map.
pub fn ds_map_create(w: &mut State) -> Result<Value> {
    let table = w.heap.new_struct();
    structures::create(w, RefKind::Map, table.value())
}

/// Frees the map, with the lists and maps marked in it.
pub fn ds_map_destroy(w: &mut State, map: Value) -> Result<()> {
    structures::destroy_if_exists(w, RefKind::Map, map)
}

/// Whether `map` names a map that has not been destroyed.
pub fn ds_map_valid(w: &State, map: Value) -> bool {
    structures::is_valid(w, RefKind::Map, map)
}

/// Empties the map, and frees the lists and maps marked in it.
pub fn ds_map_clear(w: &mut State, map: Map) -> Result<()> {
    let owned = structures::all_owned(&w.heap, map.table.value());
    w.heap.table_clear(map.table);
    structures::destroy(w, owned)
}

/// Replaces the entries of `destination` with those of `source`.
pub fn ds_map_copy(w: &mut State, destination: Map, source: Map) -> Result<()> {
    let entries: Vec<_> = w.heap.table_entries(source.table).collect();
    w.heap.table_clear(destination.table);
    entries.into_iter().try_for_each(|(key, value)| ds_map_set(w, destination, key, value))
}

/// How many keys the map has.
#[inline]
pub fn ds_map_size(w: &State, map: Map) -> usize {
    w.heap.table_len(map.table)
}

/// Whether the map has no keys.
#[inline]
pub fn ds_map_empty(w: &State, map: Map) -> bool {
    ds_map_size(w, map) == 0
}

/// Stores a value under a key of any type: `map[? key] = value`.
#[inline]
pub fn ds_map_set(w: &mut State, map: Map, key: Value, value: Value) -> Result<()> {
    let key = w.heap.key(key);
    w.heap.table_set(map.table, key, value).map(drop)
}

/// Stores a value only if the key is new, and tells whether it was. Returns false if the map does
/// not exist.
pub fn ds_map_add(w: &mut State, map: Value, key: Value, value: Value) -> Result<bool> {
    let Some(map) = allow_missing(w, RefKind::Map, map, Map::find(w, map))? else {
        return Ok(false);
    };
    let key = w.heap.key(key);
    let is_new = w.heap.table_get_inline(map.table, key).is_none();
    if is_new {
        w.heap.table_add(map.table, key, value)?;
    }
    Ok(is_new)
}

/// Stores a value, and tells whether the key was there before.
pub fn ds_map_replace(w: &mut State, map: Map, key: Value, value: Value) -> Result<bool> {
    let size = ds_map_size(w, map);
    ds_map_set(w, map, key, value)?;
    Ok(ds_map_size(w, map) == size)
}

/// Removes a key, if the map has it.
pub fn ds_map_delete(w: &mut State, map: Map, key: Value) {
    let key = w.heap.key(key);
    w.heap.table_remove(map.table, key);
}

/// Whether the map has the key.
#[inline]
pub fn ds_map_exists(w: &mut State, map: Map, key: Value) -> bool {
    map.entry(w, key).is_some()
}

/// The value under a key, or `undefined`: `map[? key]`.
#[inline]
pub fn ds_map_find_value(w: &mut State, map: Map, key: Value) -> Value {
    map.entry(w, key).map_or(Value::UNDEFINED, |entry| unmarked(&w.heap, entry))
}

/// The oldest key, or `undefined`.
pub fn ds_map_find_first(w: &State, map: Map) -> Option<Value> {
    Some(w.heap.table_entry(map.table, 0)?.1)
}

/// The newest key, or `undefined`.
pub fn ds_map_find_last(w: &State, map: Map) -> Option<Value> {
    Some(w.heap.table_entry_before(map.table, usize::MAX)?.1)
}

/// The key after this one, or `undefined`.
pub fn ds_map_find_next(w: &mut State, map: Map, key: Value) -> Option<Value> {
    let position = map.position(w, key)?;
    Some(w.heap.table_entry(map.table, position + 1)?.1)
}

/// The key before this one, or `undefined`.
pub fn ds_map_find_previous(w: &mut State, map: Map, key: Value) -> Option<Value> {
    let position = map.position(w, key)?;
    Some(w.heap.table_entry_before(map.table, position)?.1)
}

fn appended(w: &mut State, array: Option<Array>, values: &[Value]) -> Result<Array> {
    let array = array.unwrap_or_else(|| w.heap.new_array(&[]));
    let end = w.heap.array_len(array);
    w.heap.array_splice(array, end..end, values)?;
    Ok(array)
}

/// Appends the keys to `array`, or to a new one, and gives that array.
pub fn ds_map_keys_to_array(w: &mut State, map: Map, array: Option<Array>) -> Result<Array> {
    let keys: Vec<Value> = w.heap.table_entries(map.table).map(|(key, _)| key).collect();
    appended(w, array, &keys)
}

/// Appends the values to `array`, or to a new one, and gives that array.
pub fn ds_map_values_to_array(w: &mut State, map: Map, array: Option<Array>) -> Result<Array> {
    let entries = w.heap.table_entries(map.table);
    let values: Vec<Value> = entries.map(|(_, entry)| unmarked(&w.heap, entry)).collect();
    appended(w, array, &values)
}

/// As `ds_map_add`, marking the list to be encoded and destroyed with the map.
pub fn ds_map_add_list(w: &mut State, map: Value, key: Value, list: Value) -> Result<bool> {
    marked(w, RefKind::List, list).and_then(|entry| ds_map_add(w, map, key, entry))
}

/// As `ds_map_add`, marking `inner` to be encoded and destroyed with the map.
pub fn ds_map_add_map(w: &mut State, map: Value, key: Value, inner: Value) -> Result<bool> {
    marked(w, RefKind::Map, inner).and_then(|entry| ds_map_add(w, map, key, entry))
}

/// As `ds_map_replace`, marking the list as `ds_map_add_list` does.
pub fn ds_map_replace_list(w: &mut State, map: Map, key: Value, list: Value) -> Result<bool> {
    marked(w, RefKind::List, list).and_then(|entry| ds_map_replace(w, map, key, entry))
}

/// As `ds_map_replace`, marking `inner` as `ds_map_add_map` does.
pub fn ds_map_replace_map(w: &mut State, map: Map, key: Value, inner: Value) -> Result<bool> {
    marked(w, RefKind::Map, inner).and_then(|entry| ds_map_replace(w, map, key, entry))
}

/// Whether the value under `key` is marked as a list.
pub fn ds_map_is_list(w: &mut State, map: Map, key: Value) -> bool {
    let entry = map.entry(w, key);
    owns(&w.heap, entry, RefKind::List)
}

/// Whether the value under `key` is marked as a map.
pub fn ds_map_is_map(w: &mut State, map: Map, key: Value) -> bool {
    let entry = map.entry(w, key);
    owns(&w.heap, entry, RefKind::Map)
}
