//! Reads of single bytes, by which parsers scan a buffer. The last number is `buffer_u8`.

use crate::library::io::buffer::Buffer;
use crate::value::Value;
use crate::vm::State;

#[inline(always)]
pub fn buffer_peek_byte(handle: Value, offset: i64, _: i64, w: &State) -> Option<i64> {
    Buffer::find(w, handle)?.get(w).get_byte(offset.try_into().ok()?).map(i64::from)
}

#[inline(always)]
pub fn buffer_read_byte(handle: Value, _: i64, w: &mut State) -> Option<i64> {
    Buffer::find(w, handle)?.get_mut(w).read_byte().map(i64::from)
}
