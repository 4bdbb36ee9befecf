//! What array assignments call in a project with the copy-on-write option.

use crate::error::Result;
use crate::heap::Array;
use crate::value::Value;
use crate::vm::State;

functions! {
    get_writable_array for Compiler,
    set_array_owner for Compiler,
}

/// `value` itself if it is an array that `owner_id` owns. Otherwise a new array that `owner_id`
/// owns: a shallow copy of `value`, or an empty array if `value` is no array.
#[inline]
pub fn get_writable_array(w: &mut State, value: Value, owner_id: f64) -> Result<Array> {
    match value.as_array() {
        Some(array) if w.heap.get_array_owner(array) == owner_id as u32 => Ok(array),
        source => copy_for_owner(w, source, owner_id),
    }
}

#[inline(never)]
fn copy_for_owner(w: &mut State, source: Option<Array>, owner_id: f64) -> Result<Array> {
    let copy = match source {
        Some(array) => w.heap.array_slice(array, 0..usize::MAX)?,
        None => w.heap.new_array(&[]),
    };
    Ok(set_array_owner(w, copy, owner_id))
}

/// Returns `array`, which is new, with `owner_id` as its owner.
#[inline]
pub fn set_array_owner(w: &mut State, array: Array, owner_id: f64) -> Array {
    w.heap.set_array_owner(array, owner_id as u32);
    array
}
