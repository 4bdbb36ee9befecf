//! String functions on unboxed arguments and results.

use crate::heap::Text;
use crate::library::typed;
use crate::vm::State;

#[inline(always)]
pub fn concat(left: Text, right: Text, w: &mut State) -> Option<Text> {
    w.heap.concat(left, right).ok()
}

#[inline(always)]
pub fn string_length(text: Text, w: &State) -> i64 {
    typed::string_length(w, text) as i64
}

#[inline(always)]
pub fn string_byte_length(text: Text, w: &State) -> i64 {
    typed::string_byte_length(w, text) as i64
}

#[inline(always)]
pub fn string_char_at(text: Text, position: i64, w: &mut State) -> Text {
    #[inline(never)]
    fn in_any_text(text: Text, position: i64, w: &mut State) -> Text {
        typed::string_char_at(w, text, position)
    }
    let byte = w.heap.get_ascii_char(text, position.wrapping_sub(1));
    byte.map_or_else(|| in_any_text(text, position, w), Text::byte)
}

#[inline(always)]
pub fn string_ord_at(text: Text, position: i64, w: &mut State) -> i64 {
    #[inline(never)]
    fn in_any_text(text: Text, position: i64, w: &mut State) -> i64 {
        typed::string_ord_at(w, text, position).into()
    }
    let byte = w.heap.get_ascii_char(text, position.wrapping_sub(1));
    byte.map_or_else(|| in_any_text(text, position, w), i64::from)
}

#[inline(always)]
pub fn string_byte_at(text: Text, position: i64, w: &State) -> i64 {
    typed::string_byte_at(w, text, position).into()
}

#[inline(always)]
pub fn ord(text: Text, w: &State) -> i64 {
    #[inline(never)]
    fn of_any_text(text: Text, w: &State) -> i64 {
        typed::ord(w, text).into()
    }
    text.as_ascii().map_or_else(|| of_any_text(text, w), i64::from)
}

#[inline(always)]
pub fn chr(code: i64, w: &mut State) -> Option<Text> {
    #[inline(never)]
    fn of_any_code(code: i64, w: &mut State) -> Option<Text> {
        typed::chr(w, code).ok()
    }
    if (1..128).contains(&code) { Some(Text::ascii(code as u8)) } else { of_any_code(code, w) }
}

/// A string literal.
#[inline(always)]
pub fn literal(name: crate::vm::members::Name, w: &State) -> Text {
    w.name_text(name)
}
