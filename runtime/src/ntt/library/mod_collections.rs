//! The mod dialect's own functions for arrays and structs.

use crate::error::Result;
use crate::heap::{Array, Object, Text};
use crate::library::collections::arrays::{array_length, array_reverse_ext, index_in};
use crate::library::collections::callbacks::{self, Callback};
use crate::library::collections::ds_list::{ds_list_add_array, ds_list_clear, ds_list_create};
use crate::library::collections::span::Span;
use crate::library::collections::structs::{self, copy_struct};
use crate::library::collections::structures::{List, replace_elements, sort_order};
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{FromGml, Passed};
use crate::vm::instances::variables;

functions! {
    array_clone for ModApi,
    array_clear for ModApi,
    array_slice for ModApi,
    mod_array_find_index = ["array_find_index"] for Mods,
    array_find_index_ext for ModApi,
    array_find_last_index for ModApi,
    array_find_last_index_ext for ModApi,
    mod_array_filter = ["array_filter"] for Mods,
    mod_array_map = ["array_map"] for Mods,
    mod_array_reverse = ["array_reverse"] for Mods,
    array_sort_sub for ModApi,
    lq_get for ModApi,
    lq_defget for ModApi,
    lq_set for ModApi,
    lq_exists for ModApi,
    lq_delete = ["lq_delete", "variable_instance_remove"] for ModApi,
    lq_size for ModApi,
    lq_get_key for ModApi,
    lq_get_value for ModApi,
    lq_clone for ModApi,
    mod_variable_instance_get = ["variable_instance_get"] for Mods,
    mod_variable_instance_get_names = ["variable_instance_get_names"] for Mods,
    string_split_list for ModApi,
    variable_struct_filter for ModApi,
    variable_struct_map for ModApi,
}

/// A new array with the same elements.
pub fn array_clone(w: &mut State, array: Array) -> Result<Array> {
    w.heap.array_slice(array, 0..usize::MAX)
}

/// Sets every element to `value`.
pub fn array_clear(w: &mut State, array: Array, value: Value) -> Result<()> {
    (0..w.heap.array_len(array)).try_for_each(|index| w.heap.array_set(array, index, value))
}

/// A new array of up to `length` elements from `start`.
pub fn array_slice(w: &mut State, array: Array, start: i64, length: i64) -> Result<Array> {
    w.heap.array_slice(array, Span::new(w.heap.array_len(array), start, Some(length.max(0))).range)
}

/// The index of the first element that equals `value`, or -1. So also if `array` is no array.
#[inline]
pub fn mod_array_find_index(w: &State, array: Value, value: Value) -> i32 {
    array_find_index_ext(w, array, value, 0)
}

/// The index of the first element from `start` on that equals `value`, or -1.
pub fn array_find_index_ext(w: &State, array: Value, value: Value, start: i64) -> i32 {
    let span = Span::new(array_length(w, array), start.max(0), None);
    array.as_array().map_or(-1, |array| index_in(w, array, span, value))
}

/// The index of the last element that equals `value`, or -1.
pub fn array_find_last_index(w: &State, array: Value, value: Value) -> i32 {
    array_find_last_index_ext(w, array, value, i64::MAX)
}

/// The index of the last element before `end` that equals `value`, or -1.
pub fn array_find_last_index_ext(w: &State, array: Value, value: Value, end: i64) -> i32 {
    let size = end.clamp(0, array_length(w, array) as i64) as usize;
    array
        .as_array()
        .map_or(-1, |array| index_in(w, array, Span::new(size, -1, Some(i64::MIN)), value))
}

/// Gives `result`, or moves its elements into `array` if no copy is wanted.
fn copy_or_replace(
    w: &mut State,
    array: Array,
    result: Array,
    copy: Option<bool>,
) -> Result<Array> {
    if copy != Some(false) {
        return Ok(result);
    }
    let values: Vec<Value> = w.heap.elements(result).collect();
    replace_elements(&mut w.heap, array, &values).map(|()| array)
}

/// The elements for which `function` gives true: a new array, or this one if `copy` is false.
pub fn mod_array_filter(
    w: &mut State,
    array: Array,
    function: Callback,
    copy: Option<bool>,
) -> Result<Array> {
    let kept = callbacks::array_filter(w, array, function, None, None)?;
    copy_or_replace(w, array, kept, copy)
}

/// What `function` gives for each element: a new array, or this one if `copy` is false.
pub fn mod_array_map(
    w: &mut State,
    array: Array,
    function: Callback,
    copy: Option<bool>,
) -> Result<Array> {
    let results = callbacks::array_map(w, array, function, None, None)?;
    copy_or_replace(w, array, results, copy)
}

/// Reverses the array in place, and gives it.
pub fn mod_array_reverse(w: &mut State, array: Array) -> Result<Array> {
    array_reverse_ext(w, array, None, None).map(|_| array)
}

/// Sorts an array of arrays in place by element `index` of each.
pub fn array_sort_sub(w: &mut State, array: Array, index: Value, ascending: bool) -> Result<()> {
    let keyed = w.heap.elements(array).map(|row| Ok((w.element(row, index)?, row)));
    let mut keyed = keyed.collect::<Result<Vec<_>>>()?;
    keyed.sort_by(|(a, _), (b, _)| sort_order(&w.heap, *a, *b, ascending));
    replace_elements(&mut w.heap, array, &keyed.into_iter().map(|(_, row)| row).collect::<Vec<_>>())
}

/// Mods pass any value as a name, and one that is no string or number names nothing.
#[inline]
fn member(w: &mut State, object: Option<Object>, name: Value) -> Option<Value> {
    let object = object?;
    let name = Text::from_gml(name, w).ok()?;
    w.find_member(object, name)
}

/// A struct's variable, or `undefined` if it has none or `target` is no struct.
#[inline]
pub fn lq_get(w: &mut State, target: Value, name: Value) -> Value {
    lq_defget(w, target, name, Value::UNDEFINED)
}

/// As `lq_get`, with `default` for what is missing.
#[inline]
pub fn lq_defget(w: &mut State, target: Value, name: Value, default: Value) -> Value {
    member(w, target.as_object(), name).unwrap_or(default)
}

/// As `struct_set`.
#[inline]
pub fn lq_set(w: &mut State, target: Value, name: Text, value: Value) -> Result<()> {
    structs::struct_set(w, target, name, value)
}

/// As `struct_exists`, and false for a value that has no variables.
#[inline]
pub fn lq_exists(w: &mut State, target: Value, name: Value) -> bool {
    let object = w.scope_from_value(target).as_object();
    member(w, object, name).is_some()
}

/// As `struct_remove`.
pub fn lq_delete(w: &mut State, target: Value, name: Text) -> Result<()> {
    structs::struct_remove(w, target, name)
}

/// How many variables a struct has, or elements an array. 0 for anything else.
pub fn lq_size(w: &State, target: Value) -> usize {
    target.as_object().map_or_else(|| array_length(w, target), |object| w.heap.member_count(object))
}

fn nth(w: &State, target: Value, index: i64) -> Option<(Text, Value)> {
    w.heap.nth_member(target.as_object()?, index.try_into().ok()?)
}

/// The name of a struct's variable number `index`, or `undefined`.
pub fn lq_get_key(w: &State, target: Value, index: i64) -> Option<Text> {
    nth(w, target, index).map(|(name, _)| name)
}

/// The value of a struct's variable number `index`, or `undefined`.
pub fn lq_get_value(w: &State, target: Value, index: i64) -> Option<Value> {
    nth(w, target, index).map(|(_, value)| value)
}

/// A new struct with the same variables.
pub fn lq_clone(w: &mut State, target: Object) -> Result<Value> {
    copy_struct(w, target).map(Object::value)
}

/// A variable of an instance or a struct. If there is none, `default` or `undefined`.
#[inline]
pub fn mod_variable_instance_get(
    w: &mut State,
    target: Value,
    name: Value,
    default: Passed,
) -> Value {
    let object = w.scope_of(target);
    member(w, object, name).or(default.0).unwrap_or_default()
}

/// An array of the variables' names. If a list is given, it is filled with them and is the result.
pub fn mod_variable_instance_get_names(
    w: &mut State,
    target: Value,
    list: Option<Value>,
) -> Result<Value> {
    let names = structs::struct_get_names(w, target)?;
    list.map_or(Ok(names.value()), |list| fill_list(w, list, names))
}

/// As `string_split`, into `list` or into a new list. Gives the list.
pub fn string_split_list(
    w: &mut State,
    text: Text,
    separator: Text,
    list: Option<Value>,
) -> Result<Value> {
    let parts = crate::library::text::string_edits::string_split(w, text, separator, None, None)?;
    let list = list.map_or_else(|| ds_list_create(w), Ok)?;
    fill_list(w, list, parts)
}

fn fill_list(w: &mut State, handle: Value, values: Array) -> Result<Value> {
    let list = List::from_gml(handle, w).map_err(|fault| fault.prefixed("the last argument "))?;
    ds_list_clear(w, list)?;
    ds_list_add_array(w, list, values).map(|()| handle)
}

/// Sets each variable to what `change` gives for it, or removes it for `None`.
fn change_variables(
    w: &mut State,
    target: Object,
    copy: Option<bool>,
    change: impl Fn(&mut State, [Value; 2]) -> Result<Option<Value>>,
) -> Result<Value> {
    let result = if copy == Some(false) { target } else { copy_struct(w, target)? };
    let (entries, mut region) = (variables(w, result).collect::<Vec<_>>(), w.heap.region());
    for (name, value) in entries {
        match change(w, [name.value(), value])? {
            Some(value) => w.set_member(result, name, value)?,
            None => w.remove_member(result, name),
        }
        w.collect_if_outgrown(&mut region, &mut []);
    }
    Ok(w.scope_value(result.value()))
}

/// The variables for which `function(name, value)` gives true: a new struct, or this one if `copy`
/// is false.
pub fn variable_struct_filter(
    w: &mut State,
    target: Object,
    function: Callback,
    copy: Option<bool>,
) -> Result<Value> {
    change_variables(w, target, copy, |w, entry| Ok(function.holds(w, &entry)?.then_some(entry[1])))
}

/// What `function(name, value)` gives for each variable: a new struct, or this one if `copy` is
/// false.
pub fn variable_struct_map(
    w: &mut State,
    target: Object,
    function: Callback,
    copy: Option<bool>,
) -> Result<Value> {
    change_variables(w, target, copy, |w, entry| function.call(w, &entry).map(Some))
}
