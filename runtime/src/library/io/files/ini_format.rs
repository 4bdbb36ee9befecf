//! The text of an ini file: parsing it, and editing it in place.
//!
//! GameMaker's format has no escapes. A name or value that it cannot hold is written
//! percent-encoded between two markers, like an int64 in GameMaker's JSON.

use super::text_files::LINE_END;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

const ESCAPE_MARKERS: [&[u8]; 2] = [b"@esc@", b"$esc$"];

pub enum Item<'a> {
    Section(Cow<'a, [u8]>),
    /// `range` is where the value stands in the line, with its quotes.
    Entry {
        key: Cow<'a, [u8]>,
        value: Cow<'a, [u8]>,
        range: Range<usize>,
    },
    Comment,
    /// A blank line, or one that means nothing.
    Other,
}

/// The length of the first line: without its terminator, and with it.
fn measure_line(text: &[u8]) -> (usize, usize) {
    match memchr::memchr2(b'\r', b'\n', text) {
        Some(end) => (end, end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }),
        None => (text.len(), text.len()),
    }
}

fn is_comment(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b';' | b'#', ..])
}

/// Each item with its text, which includes the terminator. A quoted value may span lines.
pub fn parse_items(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], Item<'_>)> {
    std::iter::from_fn(move || {
        let item = (!rest.is_empty()).then(|| parse_item(rest))?;
        let end = if let Item::Entry { range, .. } = &item { range.end } else { 0 };
        let text;
        (text, rest) = rest.split_at(end + measure_line(&rest[end..]).1);
        Some((text, item))
    })
}

fn parse_item(text: &[u8]) -> Item<'_> {
    let line = &text[..measure_line(text).0];
    if is_comment(line) {
        return Item::Comment;
    }
    if let [b'[', name @ ..] = line.trim_ascii_start()
        && let Some(end) = memchr::memchr(b']', name)
    {
        return Item::Section(unescape(&name[..end]));
    }
    let Some(equals) = memchr::memchr(b'=', line) else { return Item::Other };
    let start = line.len() - line[equals + 1..].trim_ascii_start().len();
    let (value, range) = match find_closing_quote(&text[start..]) {
        Some(end) => (Cow::from(&text[start + 1..start + end]), start..start + end + 1),
        None => {
            let value = strip_comment(&line[start..]);
            (unescape(value), start..start + value.len())
        }
    };
    Item::Entry { key: unescape(line[..equals].trim_ascii()), value, range }
}

/// An unquoted value ends at a comment, unless it looks like JSON or a color such as `#ff0000`.
fn strip_comment(value: &[u8]) -> &[u8] {
    let mut end = match value {
        [b'[' | b'{', ..] => value.len(),
        [b'#', next, ..] if next.is_ascii_alphanumeric() => 1,
        _ => 0,
    };
    while let Some(byte) = value.get(end).filter(|byte| !b";#".contains(byte)) {
        end += if *byte == b'\\' { 2 } else { 1 };
    }
    value[..end.min(value.len())].trim_ascii_end()
}

/// The index of the quote that closes the one that starts `text`. The value may hold quotes itself,
/// so it ends at one that only white space or a comment follows on its line.
fn find_closing_quote(text: &[u8]) -> Option<usize> {
    let quote = *text.first().filter(|first| matches!(first, b'"' | b'\''))?;
    let mut start = 1;
    while start < text.len() {
        let (length, full_length) = measure_line(&text[start..]);
        let line = &text[start..start + length];
        let has_quoted_value = || {
            let value =
                memchr::memchr(b'=', line).map(|equals| line[equals + 1..].trim_ascii_start());
            value.is_some_and(|value| value.starts_with(&[quote]) || value.starts_with(b"\""))
        };
        // Stopping at the next quoted value keeps an unclosed quote from taking in its neighbours.
        if start > 1 && has_quoted_value() {
            return None;
        }
        // A comment that is set off by white space may hold quotes too.
        let first = memchr::memchr(quote, line).filter(|index| {
            let tail = &line[index + 1..];
            start == 1 && is_comment(tail) && tail[0].is_ascii_whitespace()
        });
        let last = memchr::memrchr(quote, line).filter(|index| {
            let tail = &line[index + 1..];
            tail.trim_ascii().is_empty() || is_comment(tail)
        });
        if let Some(index) = first.or(last) {
            return Some(start + index);
        }
        start += full_length;
    }
    None
}

fn strip_escape_markers(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(ESCAPE_MARKERS[0])?.strip_suffix(ESCAPE_MARKERS[1])
}

fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    let Some(mut rest) = strip_escape_markers(text) else { return text.into() };
    let mut bytes = Vec::new();
    while let [byte, after @ ..] = rest {
        let digits = after.get(..2).filter(|_| *byte == b'%');
        let escaped = digits.and_then(|it| u8::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
        bytes.push(escaped.unwrap_or(*byte));
        rest = if escaped.is_some() { &after[2..] } else { after };
    }
    bytes.into()
}

fn write_escaped(output: &mut Vec<u8>, text: &[u8]) {
    let is_utf8 = str::from_utf8(text).is_ok();
    output.extend(ESCAPE_MARKERS[0]);
    for &byte in text {
        match byte.is_ascii_control()
            || br#"%"'[]=;#\"#.contains(&byte)
            || !(is_utf8 || byte.is_ascii())
        {
            true => _ = write!(output, "%{byte:02X}"),
            false => output.push(byte),
        }
    }
    output.extend(ESCAPE_MARKERS[1]);
}

fn is_single_line_text(text: &[u8]) -> bool {
    memchr::memchr3(b'\r', b'\n', 0, text).is_none() && str::from_utf8(text).is_ok()
}

/// `is_unambiguous` tells whether the name's own syntax allows it as it is.
fn write_name(output: &mut Vec<u8>, name: &[u8], is_unambiguous: bool) {
    // A quote before a comment would end an earlier value whose quote was never closed.
    let closes_quote =
        |index: usize| b"\"'".contains(&name[index]) && is_comment(&name[index + 1..]);
    let needs_escape = strip_escape_markers(name).is_some() || (0..name.len()).any(closes_quote);
    match is_unambiguous && is_single_line_text(name) && !needs_escape {
        true => output.extend(name),
        false => write_escaped(output, name),
    }
}

/// Writes `value`, then `suffix`, which is the rest of its line.
fn write_value(output: &mut Vec<u8>, value: &[u8], suffix: &[u8]) {
    let quoted = [b"\"", value, b"\"", suffix].concat();
    if is_single_line_text(value) && find_closing_quote(&quoted) == Some(value.len() + 1) {
        output.extend(quoted);
    } else {
        write_escaped(output, value);
        output.extend(suffix);
    }
}

pub struct SectionEdit<'a> {
    pub name: &'a [u8],
    pub is_deleted: bool,
    /// Each key with its new value, or with none to delete it.
    pub entries: Vec<(&'a [u8], Option<&'a [u8]>)>,
}

/// A file's new text.
struct Editor<'a> {
    output: Vec<u8>,
    line_end: &'a [u8],
}

impl Editor<'_> {
    fn finish_line(&mut self) {
        if !matches!(self.output.last(), None | Some(b'\r' | b'\n')) {
            self.output.extend(self.line_end);
        }
    }

    fn add_section(&mut self, name: &[u8]) {
        self.finish_line();
        self.output.push(b'[');
        write_name(&mut self.output, name, !name.contains(&b']'));
        self.output.push(b']');
        self.finish_line();
    }

    fn add_entries(&mut self, edit: &SectionEdit, is_new: impl Fn(&[u8]) -> bool) {
        for &(key, value) in edit.entries.iter().filter(|(key, _)| is_new(key)) {
            let Some(value) = value else { continue };
            self.finish_line();
            let is_unambiguous = key == key.trim_ascii()
                && !(key.contains(&b'=') || key.starts_with(b"[") || is_comment(key));
            write_name(&mut self.output, key, is_unambiguous);
            self.output.push(b'=');
            write_value(&mut self.output, value, self.line_end);
        }
    }
}

/// `text` with `edits` applied. Every other byte stays as it is.
pub fn apply_edits(text: &[u8], edits: &[SectionEdit]) -> Vec<u8> {
    let edit_indexes: FxHashMap<_, _> = edits.iter().map(|edit| edit.name).zip(0usize..).collect();
    let mut new_values = FxHashMap::default();
    for (index, edit) in edits.iter().enumerate() {
        new_values.extend(edit.entries.iter().map(|&(key, value)| ((index, key), value)));
    }
    // Each item with the index of its section's edit.
    let iterate_items = || {
        parse_items(text).scan(None, |edit_index, (line, item)| {
            if let Item::Section(name) = &item {
                *edit_index = edit_indexes.get(&**name).copied();
            }
            Some((line, item, *edit_index))
        })
    };
    // New keys go after the last header or entry of their section.
    let mut last_items = vec![None; edits.len()];
    for (item_index, (_, item, edit_index)) in iterate_items().enumerate() {
        if let (Item::Section(_) | Item::Entry { .. }, Some(index)) = (item, edit_index) {
            last_items[index] = Some(item_index);
        }
    }

    let (length, full_length) = measure_line(text);
    let line_end =
        if length < full_length { &text[length..full_length] } else { LINE_END.as_bytes() };
    let mut editor = Editor { output: Vec::with_capacity(text.len()), line_end };
    let mut existing_keys = vec![FxHashSet::default(); edits.len()];
    for (item_index, (line, item, edit_index)) in iterate_items().enumerate() {
        let Some(index) = edit_index else {
            editor.output.extend(line);
            continue;
        };
        match item {
            Item::Section(_) | Item::Entry { .. } if edits[index].is_deleted => {}
            Item::Entry { key, value, range } => {
                match new_values.get(&(index, &*key)) {
                    Some(None) => {}
                    Some(Some(new_value)) if *new_value != &*value => {
                        editor.output.extend(&line[..range.start]);
                        write_value(&mut editor.output, new_value, &line[range.end..]);
                    }
                    _ => editor.output.extend(line),
                }
                existing_keys[index].insert(key);
            }
            _ => editor.output.extend(line),
        }
        if last_items[index] == Some(item_index) {
            editor.add_entries(&edits[index], |key| !existing_keys[index].contains(key));
        }
    }
    for (edit, last_item) in edits.iter().zip(last_items) {
        if last_item.is_none() && !edit.is_deleted {
            editor.add_section(edit.name);
            editor.add_entries(edit, |_| true);
        }
    }
    editor.output
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every string of up to three of the pieces that the format gives a meaning.
    fn generate_strings() -> Vec<Vec<u8>> {
        let mut pieces: Vec<&[u8]> = b"a\"'[]=;#%\\ \r\n\0\xff".chunks(1).collect();
        pieces.extend([ESCAPE_MARKERS[0], ESCAPE_MARKERS[1], b""]);
        let extend = |strings: Vec<Vec<u8>>, _| {
            strings
                .iter()
                .flat_map(|it| pieces.iter().map(move |piece| [&it[..], piece].concat()))
                .collect()
        };
        (0..3).fold(vec![Vec::new()], extend)
    }

    #[test]
    fn any_name_or_value_reads_back() {
        for text in generate_strings() {
            let text = &text[..];
            let edit = |name, key| SectionEdit {
                name,
                is_deleted: false,
                entries: vec![(key, Some(text))],
            };
            let edits = [edit(b"old", b"key"), edit(text, text)];
            let file = apply_edits(b"[old]\nkey = 1 ; a \"note\"\nopen=\"x", &edits);
            let read = parse_items(&file).flat_map(|(_, item)| match item {
                Item::Section(name) => vec![name],
                Item::Entry { key, value, .. } => vec![key, value],
                Item::Comment | Item::Other => vec![],
            });
            let expected: [&[u8]; _] = [b"old", b"key", text, b"open", b"\"x", text, text, text];
            assert_eq!(read.collect::<Vec<_>>(), expected, "{}", file.escape_ascii());
        }
    }
}
