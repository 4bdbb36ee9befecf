//! Making strings from values.

use crate::error::Result;
use crate::heap::{Array, Text};
use crate::library::collections::span::Span;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::Passed;
use crate::vm::format::{self, STRING, Style};
use std::io::Write;

functions! {
    string = ["string", "native_string"],
    string_ext, string_concat, string_concat_ext, string_join, string_join_ext, string_format,
    array_join for ModApi,
    string_auto for ModApi,
    default_to_string = ["toString"] for Compiler,
}

/// A buffer larger than this is not kept for the next string.
const KEPT_BYTES: usize = 1 << 16;
/// A first part at least this long is appended to, not copied.
const LONG_PREFIX: usize = 64;
/// No real has a digit other than 0 after this many decimals.
const MOST_DECIMALS: usize = 1074;

/// Makes a string in a buffer that is used again.
#[inline]
pub(crate) fn build(
    w: &mut State,
    fill: impl FnOnce(&mut State, &mut Vec<u8>) -> Result<()>,
) -> Result<Text> {
    let mut out = std::mem::take(&mut w.library.scratch);
    let text = fill(w, &mut out).and_then(|()| w.heap.new_string(&out));
    if out.capacity() <= KEPT_BYTES {
        out.clear();
        w.library.scratch = out;
    }
    text
}

pub(crate) fn write_joined(
    w: &mut State,
    out: &mut Vec<u8>,
    separator: Text,
    values: &[Value],
    style: &Style,
) -> Result<()> {
    w.try_for_each_collecting(values.iter().enumerate(), |w, (index, value)| {
        if index > 0 {
            out.extend_from_slice(w.heap.bytes(separator));
        }
        format::write(w, out, *value, style)
    })
}

/// The `toString` of a struct that has none of its own.
pub fn default_to_string(w: &mut State) -> Result<Text> {
    written(w, w.this)
}

/// The index in a leading `0}`, and the text after it.
fn placeholder(text: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest.strip_prefix(b"}")?))
}

fn fill_template(w: &mut State, template: Text, values: &[Value]) -> Result<Text> {
    let template = w.heap.bytes(template).to_owned();
    build(w, |w, out| {
        let mut rest = template.as_slice();
        while let Some(start) = memchr::memchr2(b'{', b'}', rest) {
            let (brace, after) = (rest[start], &rest[start + 1..]);
            out.extend_from_slice(&rest[..start]);
            rest = match placeholder(after).filter(|_| brace == b'{') {
                Some((index, remainder)) => {
                    match values.get(index) {
                        Some(value) => format::write(w, out, *value, &STRING)?,
                        None => out.extend_from_slice(&rest[start..rest.len() - remainder.len()]),
                    }
                    remainder
                }
                None => {
                    out.push(brace);
                    after.strip_prefix(&[brace]).unwrap_or(after)
                }
            };
        }
        out.extend_from_slice(rest);
        Ok(())
    })
}

/// The value as text. If it is a string and `values` follow, they replace its `{0}`, `{1}` and so
/// on, and a doubled brace in it yields one brace.
#[inline]
pub fn string(w: &mut State, value: Passed, values: &[Value]) -> Result<Text> {
    let Some(value) = value.0 else { return Ok(Text::EMPTY) };
    match value.as_text() {
        Some(text) if values.is_empty() => Ok(text),
        Some(template) => fill_template(w, template, values),
        None => written(w, value),
    }
}

fn written(w: &mut State, value: Value) -> Result<Text> {
    match crate::value::numbers::exact_integer(value.raw()) {
        Some(whole) => w.heap.new_string(itoa::Buffer::new().format(whole)),
        None => build(w, |w, out| format::write(w, out, value, &STRING)),
    }
}

/// As `string`, with the values in an array.
pub fn string_ext(w: &mut State, template: Text, values: Vec<Value>) -> Result<Text> {
    fill_template(w, template, &values)
}

/// The values as text, one after another.
pub fn string_concat(w: &mut State, values: &[Value]) -> Result<Text> {
    let first = values.first().and_then(|first| first.as_text());
    match first.filter(|first| w.heap.bytes(*first).len() >= LONG_PREFIX) {
        Some(prefix) => {
            let rest = string_join(w, Text::EMPTY, &values[1..])?;
            w.heap.concat(prefix, rest)
        }
        None => string_join(w, Text::EMPTY, values),
    }
}

/// As `string_concat`, for the elements of an array or of a part of it.
pub fn string_concat_ext(
    w: &mut State,
    values: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Text> {
    string_join_ext(w, Text::EMPTY, values, offset, length)
}

/// The values as text, with `separator` between them.
pub fn string_join(w: &mut State, separator: Text, values: &[Value]) -> Result<Text> {
    build(w, |w, out| write_joined(w, out, separator, values, &STRING))
}

/// As `string_join`, for the elements of an array or of a part of it.
pub fn string_join_ext(
    w: &mut State,
    separator: Text,
    values: Array,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Text> {
    let values = Span::of(&w.heap, values, offset, length).values(&w.heap, values);
    string_join(w, separator, &values)
}

/// The elements as text, with `separator` between them.
pub fn array_join(w: &mut State, array: Array, separator: Text) -> Result<Text> {
    string_join_ext(w, separator, array, None, None)
}

/// The number with exactly `decimals` decimals, after enough spaces to make the part before the
/// point `width` long.
pub fn string_format(w: &mut State, number: Value, width: i64, decimals: i64) -> Result<Text> {
    let [width, decimals] = [width, decimals].map(|size| size.clamp(0, i32::MAX.into()) as usize);
    w.heap.check_string_room(width + decimals)?;
    let real = w.to_number(number).map_err(|fault| fault.prefixed("argument 1 "))?;
    build(w, |w, out| {
        match w.heap.as_int64(number) {
            Some(integer) => _ = write!(out, "{integer}{}", if decimals > 0 { "." } else { "" }),
            // Adding 0 drops the sign of a negative zero.
            None => _ = write!(out, "{:.*}", decimals.min(MOST_DECIMALS), real + 0.0),
        }
        let point = memchr::memchr(b'.', out);
        if let Some(point) = point {
            out.extend(std::iter::repeat_n(b'0', point + 1 + decimals - out.len()));
        }
        let padding = width.saturating_sub(point.unwrap_or(out.len()));
        out.splice(0..0, std::iter::repeat_n(b' ', padding));
        Ok(())
    })
}

/// The number with as many decimals as it needs, up to 15.
pub fn string_auto(w: &mut State, number: f64) -> Result<Text> {
    let shortest = (number + 0.0).to_string();
    let rounded = format!("{:.15}", number + 0.0);
    let trimmed = rounded.trim_end_matches('0').trim_end_matches('.');
    w.heap.new_string(if shortest.len() < trimmed.len() { &shortest } else { trimmed })
}
