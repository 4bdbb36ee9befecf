//! Characters, positions and parts of strings. Positions count characters from 1.

use crate::error::{Fault, Result};
use crate::heap::{Text, utf8};
use crate::library::collections::span::Span;
use crate::value::Value;
use crate::vm::State;

functions! {
    string_length, string_byte_length, chr, ansi_char, ord,
    string_char_at, string_ord_at, string_byte_at, string_set_byte_at,
    string_copy, string_delete, string_insert,
    string_pos, string_pos_ext, string_last_pos, string_last_pos_ext, string_count,
    string_starts_with, string_ends_with, string_foreach,
}

#[inline]
fn at_least_zero(number: i64) -> usize {
    number.clamp(0, i32::MAX.into()) as usize
}

/// A position counted from 0. Those before the first mean the first.
#[inline]
fn index_of(position: i64) -> usize {
    at_least_zero(position.max(1) - 1)
}

/// A negative position counts from the end, and a negative count runs towards the start.
#[inline]
fn span_of(w: &State, text: Text, position: i64, count: Option<i64>) -> Span {
    Span::new(w.heap.char_count(text), position - i64::from(position > 0), count)
}

/// The number of characters.
#[inline]
pub fn string_length(w: &State, text: Text) -> usize {
    w.heap.char_count(text)
}

/// The number of bytes in UTF-8.
#[inline]
pub fn string_byte_length(w: &State, text: Text) -> usize {
    w.heap.bytes(text).len()
}

/// The character with this Unicode number: `""` for 0, and U+FFFD if there is none.
#[inline]
pub fn chr(w: &mut State, code: i64) -> Result<Text> {
    match code {
        0 => Ok(Text::EMPTY),
        1..128 => Ok(Text::ascii(code as u8)),
        _ => {
            let character = u32::try_from(code).ok().and_then(char::from_u32);
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            w.heap.new_string(character.encode_utf8(&mut [0; 4]))
        }
    }
}

/// A string of one byte, the low 8 bits of `code`, or `""` for 0.
pub fn ansi_char(code: i64) -> Text {
    if code as u8 == 0 { Text::EMPTY } else { Text::byte(code as u8) }
}

/// The Unicode number of the first character, or 0 for `""`.
#[inline]
pub fn ord(w: &State, text: Text) -> u32 {
    utf8::decode_first(w.heap.bytes(text)).unwrap_or(0)
}

/// The character at `position`, or `""` past the end.
#[inline]
pub fn string_char_at(w: &mut State, text: Text, position: i64) -> Text {
    let (index, bytes) = (index_of(position), w.heap.bytes(text));
    if bytes.len() == w.heap.char_count(text) {
        return bytes.get(index).map_or(Text::EMPTY, |byte| Text::byte(*byte));
    }
    string_copy(w, text, position, 1)
}

/// The Unicode number of the character at `position`, or -1 past the end.
#[inline]
pub fn string_ord_at(w: &mut State, text: Text, position: i64) -> i32 {
    let start = w.heap.byte_offset(text, index_of(position));
    utf8::decode_first(&w.heap.bytes(text)[start..]).map_or(-1, |code| code as i32)
}

/// Byte number `position` in UTF-8: the last one past the end, and 0 for `""`.
#[inline]
pub fn string_byte_at(w: &State, text: Text, position: i64) -> u32 {
    let bytes = w.heap.bytes(text);
    bytes.get(index_of(position)).or(bytes.last()).map_or(0, |byte| u32::from(*byte))
}

/// A copy with byte number `position` replaced. The result need not be valid UTF-8.
pub fn string_set_byte_at(w: &mut State, text: Text, position: i64, byte: i64) -> Result<Text> {
    let mut bytes = w.heap.bytes(text).to_vec();
    let length = bytes.len();
    let slot = bytes.get_mut(index_of(position)).filter(|_| position > 0).ok_or_else(|| {
        Fault::new(format!("position {position} is out of range: the string has {length} bytes"))
    })?;
    *slot = byte as u8;
    w.heap.new_string(bytes)
}

/// Up to `count` characters from `position`.
#[inline]
pub fn string_copy(w: &mut State, text: Text, position: i64, count: i64) -> Text {
    let start = index_of(position);
    w.heap.substring(text, start..start + at_least_zero(count))
}

/// A copy without `count` characters from `position`. A negative position counts from the end, and
/// a negative count runs towards the start. A position outside the string removes nothing.
pub fn string_delete(w: &mut State, text: Text, position: i64, count: i64) -> Result<Text> {
    if position.unsigned_abs() > w.heap.char_count(text) as u64 {
        return Ok(text);
    }
    let gap = span_of(w, text, position, Some(count)).range;
    let before = w.heap.substring(text, 0..gap.start);
    let after = w.heap.substring(text, gap.end..usize::MAX);
    w.heap.concat(before, after)
}

/// A copy of `text` with `part` before the character at `position`.
pub fn string_insert(w: &mut State, part: Text, text: Text, position: i64) -> Result<Text> {
    let before = w.heap.substring(text, 0..index_of(position));
    let after = w.heap.substring(text, index_of(position)..usize::MAX);
    let start = w.heap.concat(before, part)?;
    w.heap.concat(start, after)
}

/// How many characters of `text` lie in this range of its bytes.
#[inline]
fn chars_in(w: &State, text: Text, range: std::ops::Range<usize>) -> usize {
    let bytes = w.heap.bytes(text);
    if bytes.len() == w.heap.char_count(text) {
        return range.len();
    }
    utf8::count_chars(&bytes[range])
}

/// Where `part` first starts in `text` at or after byte `start`, in characters from there.
#[inline]
fn find_from(w: &State, part: Text, text: Text, start: usize) -> Option<usize> {
    let haystack = &w.heap.bytes(text)[start..];
    let found = match w.heap.bytes(part) {
        [] => None,
        // A short search is quicker than the call that selects the vector instructions.
        [byte] if haystack.len() < 16 => haystack.iter().position(|it| it == byte),
        [byte] => memchr::memchr(*byte, haystack),
        needle => memchr::memmem::find(haystack, needle),
    }?;
    Some(chars_in(w, text, start..start + found))
}

/// The position of the first `part` in `text`, or 0.
#[inline]
pub fn string_pos(w: &State, part: Text, text: Text) -> usize {
    find_from(w, part, text, 0).map_or(0, |index| index + 1)
}

/// The position of the first `part` that starts at or after `position`, or 0.
pub fn string_pos_ext(w: &mut State, part: Text, text: Text, position: i64) -> usize {
    let skipped = index_of(position);
    let start = w.heap.byte_offset(text, skipped);
    find_from(w, part, text, start).map_or(0, |index| skipped + index + 1)
}

/// The position of the last `part` in `text`, or 0.
pub fn string_last_pos(w: &mut State, part: Text, text: Text) -> usize {
    string_last_pos_ext(w, part, text, i64::MAX)
}

/// The position of the last `part` that starts at or before `position`, or 0.
pub fn string_last_pos_ext(w: &mut State, part: Text, text: Text, position: i64) -> usize {
    if position < 1 || part == Text::EMPTY {
        return 0;
    }
    let chars = (index_of(position) + w.heap.char_count(part)).min(w.heap.char_count(text));
    let end = w.heap.byte_offset(text, chars);
    let found = memchr::memmem::rfind(&w.heap.bytes(text)[..end], w.heap.bytes(part));
    found.map_or(0, |start| chars.saturating_sub(chars_in(w, text, start..end)) + 1)
}

/// How many times `part` occurs in `text` without overlapping.
pub fn string_count(w: &State, part: Text, text: Text) -> usize {
    match w.heap.bytes(part) {
        [] => 0,
        [byte] => memchr::memchr_iter(*byte, w.heap.bytes(text)).count(),
        needle => memchr::memmem::find_iter(w.heap.bytes(text), needle).count(),
    }
}

/// Whether `text` starts with `part`.
#[inline]
pub fn string_starts_with(w: &State, text: Text, part: Text) -> bool {
    w.heap.bytes(text).starts_with(w.heap.bytes(part))
}

/// Whether `text` ends with `part`.
#[inline]
pub fn string_ends_with(w: &State, text: Text, part: Text) -> bool {
    w.heap.bytes(text).ends_with(w.heap.bytes(part))
}

/// Calls `function(character, position)` for each character, or for `count` of them from
/// `position`. Negative values work as in `string_delete`.
pub fn string_foreach(
    w: &mut State,
    text: Text,
    function: crate::library::collections::callbacks::Callback,
    position: Option<i64>,
    count: Option<i64>,
) -> Result<()> {
    let indices = span_of(w, text, position.unwrap_or(1), count).indices();
    w.try_for_each_collecting(indices, |w, index| {
        let character = w.heap.substring(text, index..index + 1);
        function.call(w, &[character.value(), Value::real((index + 1) as f64)]).map(drop)
    })
}
