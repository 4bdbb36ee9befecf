//! Changed copies of strings: replacing, filtering, padding, trimming and splitting.

use super::formatting::build;
use crate::error::Result;
use crate::heap::{Array, Text, utf8};
use crate::vm::State;
use std::ops::Range;

functions! {
    string_upper, string_lower, string_letters, string_digits, string_lettersdigits,
    string_repeat, string_replace, string_replace_all, string_hash_to_newline,
    string_trim, string_trim_start, string_trim_end, string_split, string_split_ext,
    string_lpad for ModApi,
    string_rpad for ModApi,
    string_ltrim for ModApi,
    string_rtrim for ModApi,
}

fn edited(w: &mut State, text: Text, edit: impl FnOnce(&mut Vec<u8>)) -> Result<Text> {
    build(w, |w, out| {
        out.extend_from_slice(w.heap.bytes(text));
        edit(out);
        Ok(())
    })
}

/// A copy with a to z in upper case.
pub fn string_upper(w: &mut State, text: Text) -> Result<Text> {
    edited(w, text, |text| text.make_ascii_uppercase())
}

/// A copy with A to Z in lower case.
pub fn string_lower(w: &mut State, text: Text) -> Result<Text> {
    edited(w, text, |text| text.make_ascii_lowercase())
}

/// Only the letters A to Z, in either case.
pub fn string_letters(w: &mut State, text: Text) -> Result<Text> {
    edited(w, text, |text| text.retain(|c| c.is_ascii_alphabetic()))
}

/// Only the digits 0 to 9.
pub fn string_digits(w: &mut State, text: Text) -> Result<Text> {
    edited(w, text, |text| text.retain(|c| c.is_ascii_digit()))
}

/// Only what `string_letters` or `string_digits` would keep.
pub fn string_lettersdigits(w: &mut State, text: Text) -> Result<Text> {
    edited(w, text, |text| text.retain(|c| c.is_ascii_alphanumeric()))
}

/// `count` copies of `text`, one after another.
pub fn string_repeat(w: &mut State, text: Text, count: i64) -> Result<Text> {
    let count = usize::try_from(count.max(0)).unwrap_or(usize::MAX);
    w.heap.check_string_room(w.heap.bytes(text).len().saturating_mul(count))?;
    let repeated = w.heap.bytes(text).repeat(count);
    w.heap.new_string(&repeated)
}

fn replaced(w: &mut State, text: Text, old: Text, new: Text, most: usize) -> Result<Text> {
    if super::strings::string_pos(w, old, text) == 0 {
        return Ok(text);
    }
    build(w, |w, out| {
        let (source, needle, new) = (w.heap.bytes(text), w.heap.bytes(old), w.heap.bytes(new));
        let mut copied = 0;
        for start in memchr::memmem::find_iter(source, needle).take(most) {
            w.heap.check_string_room(out.len())?;
            out.extend_from_slice(&source[copied..start]);
            out.extend_from_slice(new);
            copied = start + needle.len();
        }
        out.extend_from_slice(&source[copied..]);
        Ok(())
    })
}

/// A copy with the first `old` replaced by `new`.
pub fn string_replace(w: &mut State, text: Text, old: Text, new: Text) -> Result<Text> {
    replaced(w, text, old, new, 1)
}

/// A copy with every `old` replaced by `new`.
pub fn string_replace_all(w: &mut State, text: Text, old: Text, new: Text) -> Result<Text> {
    replaced(w, text, old, new, usize::MAX)
}

/// A copy with each `#` turned into CR LF, and each `\#` into `#`.
pub fn string_hash_to_newline(w: &mut State, text: Text) -> Result<Text> {
    build(w, |w, out| {
        let mut rest = w.heap.bytes(text);
        while !rest.is_empty() {
            let (converted, length): (&[u8], _) = match rest {
                [b'\\', b'#', ..] => (b"#", 2),
                [b'#', ..] => (b"\r\n", 1),
                _ => (&rest[..1], 1),
            };
            out.extend_from_slice(converted);
            rest = &rest[length..];
        }
        Ok(())
    })
}

/// The strings that are not empty, since an empty one would match without end.
fn needles<'w>(w: &'w State, texts: &[Text]) -> Vec<&'w [u8]> {
    texts.iter().map(|text| w.heap.bytes(*text)).filter(|text| !text.is_empty()).collect()
}

fn is_space(character: &[u8]) -> bool {
    utf8::decode_first(character).and_then(char::from_u32).is_some_and(char::is_whitespace)
        && str::from_utf8(character).is_ok()
}

fn skip_leading_space(mut bytes: &[u8]) -> &[u8] {
    while !bytes.is_empty()
        && let (first, rest) = bytes.split_at(utf8::width_at(bytes, 0))
        && is_space(first)
    {
        bytes = rest;
    }
    bytes
}

fn skip_trailing_space(mut bytes: &[u8]) -> &[u8] {
    while !bytes.is_empty()
        && let (rest, last) = bytes.split_at(bytes.len() - utf8::width_before(bytes, bytes.len()))
        && is_space(last)
    {
        bytes = rest;
    }
    bytes
}

/// Keeps what is left once `strip` has taken off all that it can of `parts`.
fn trimmed(
    w: &mut State,
    text: Text,
    parts: Option<&[Text]>,
    white_space: fn(&[u8]) -> &[u8],
    strip: for<'a> fn(&'a [u8], &[u8]) -> Option<&'a [u8]>,
) -> Result<Text> {
    let mut rest = w.heap.bytes(text);
    match parts.map(|parts| needles(w, parts)) {
        None => rest = white_space(rest),
        Some(parts) => {
            while let Some(shorter) = parts.iter().find_map(|part| strip(rest, part)) {
                rest = shorter;
            }
        }
    }
    if rest.len() == w.heap.bytes(text).len() {
        return Ok(text);
    }
    let rest = rest.to_owned();
    w.heap.new_string(&rest)
}

/// A copy without the white space at either end, or without any of the strings in `parts` there.
pub fn string_trim(w: &mut State, text: Text, parts: Option<Vec<Text>>) -> Result<Text> {
    let text = string_trim_start(w, text, parts.clone())?;
    string_trim_end(w, text, parts)
}

/// As `string_trim`, at the start only.
pub fn string_trim_start(w: &mut State, text: Text, parts: Option<Vec<Text>>) -> Result<Text> {
    trimmed(w, text, parts.as_deref(), skip_leading_space, |text, part| text.strip_prefix(part))
}

/// As `string_trim`, at the end only.
pub fn string_trim_end(w: &mut State, text: Text, parts: Option<Vec<Text>>) -> Result<Text> {
    trimmed(w, text, parts.as_deref(), skip_trailing_space, |text, part| text.strip_suffix(part))
}

/// A copy without the white space at its start.
pub fn string_ltrim(w: &mut State, text: Text) -> Result<Text> {
    string_trim_start(w, text, None)
}

/// A copy without the white space at its end.
pub fn string_rtrim(w: &mut State, text: Text) -> Result<Text> {
    string_trim_end(w, text, None)
}

/// The first of the separators in `bytes` from byte `from`. At one place, the earlier in the list.
fn next_separator(
    w: &State,
    bytes: &[u8],
    from: usize,
    separators: &[Text],
) -> Option<Range<usize>> {
    let at = |start: usize| {
        let mut needles = separators.iter().map(|separator| w.heap.bytes(*separator));
        let needle = needles.find(|needle| bytes[start..].starts_with(needle))?;
        Some(start..start + needle.len())
    };
    match separators {
        [only] => at(from + memchr::memmem::find(&bytes[from..], w.heap.bytes(*only))?),
        _ => (from..bytes.len()).find_map(at),
    }
}

/// An array of the parts between separators. After `most_splits`, the rest is the last part.
pub fn string_split(
    w: &mut State,
    text: Text,
    separator: Text,
    remove_empty: Option<bool>,
    most_splits: Option<i64>,
) -> Result<Array> {
    string_split_ext(w, text, vec![separator], remove_empty, most_splits)
}

/// As `string_split`, at any of the separators in an array.
pub fn string_split_ext(
    w: &mut State,
    text: Text,
    mut separators: Vec<Text>,
    remove_empty: Option<bool>,
    most_splits: Option<i64>,
) -> Result<Array> {
    separators.retain(|separator| *separator != Text::EMPTY);
    let (source, parts) = (w.heap.bytes(text).to_owned(), w.heap.new_array(&[]));
    let (mut start, mut splits_left) = (0, most_splits.unwrap_or(i64::MAX));
    loop {
        let separator =
            (splits_left > 0).then(|| next_separator(w, &source, start, &separators)).flatten();
        let part = &source[start..separator.as_ref().map_or(source.len(), |found| found.start)];
        if !(part.is_empty() && remove_empty == Some(true)) {
            let part = w.heap.new_string(part)?;
            w.heap.array_push(parts, part.value())?;
        }
        let Some(separator) = separator else { return Ok(parts) };
        (start, splits_left) = (separator.end, splits_left - 1);
    }
}

/// As many copies of `pad` as bring `text` up to `length` characters.
fn padding(w: &mut State, text: Text, pad: Text, length: i64) -> Result<Text> {
    let missing = length.saturating_sub(w.heap.char_count(text) as i64).max(0) as u64;
    string_repeat(w, pad, missing.div_ceil(w.heap.char_count(pad).max(1) as u64) as i64)
}

/// Puts `pad` before `text` until that has at least `length` characters.
pub fn string_lpad(w: &mut State, text: Text, pad: Text, length: i64) -> Result<Text> {
    let padding = padding(w, text, pad, length)?;
    w.heap.concat(padding, text)
}

/// Puts `pad` after `text` until that has at least `length` characters.
pub fn string_rpad(w: &mut State, text: Text, pad: Text, length: i64) -> Result<Text> {
    let padding = padding(w, text, pad, length)?;
    w.heap.concat(text, padding)
}
