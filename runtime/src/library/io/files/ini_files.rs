//! Ini files. One is open at a time.

use super::ini_format::{Item, SectionEdit, apply_edits, parse_items};
use super::outputs;
use super::sandbox::FilePath;
use crate::error::{Fault, Result};
use crate::heap::{Heap, Object, Text};
use crate::value::Value;
use crate::value::numerals::parse_real_prefix;
use crate::vm::State;
use crate::vm::serialization::{Reader, Writer};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

functions! {
    ini_open,
    ini_open_from_string,
    ini_close,
    ini_read_string,
    ini_read_real,
    ini_write_string,
    ini_write_real,
    ini_key_exists,
    ini_section_exists,
    ini_key_delete,
    ini_section_delete,
}

#[derive(Clone)]
pub(super) struct Ini {
    /// A struct of structs of strings.
    sections: Value,
    /// A struct of structs, whose names are the sections and keys that the file lacks changes to.
    changes: Option<Value>,
    path: Option<FilePath>,
    /// Whether there are changes that no save has been tried for.
    pub is_unsaved: bool,
}

impl Ini {
    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.changes.iter_mut().chain([&mut self.sections]).for_each(visit);
    }
}

pub(super) fn write_saved(ini: Option<&Ini>, out: &mut Writer<'_>) {
    let heap = &out.w.heap;
    let members = |it: Value| it.as_object().into_iter().flat_map(|object| heap.members(object));
    out.optional(ini, |out, ini| {
        out.put(&ini.path);
        out.list(members(ini.sections), |out, (name, keys)| {
            out.string(name);
            let pairs = members(keys).filter_map(|(key, value)| Some([key, value.as_text()?]));
            out.list(pairs, |out, pair| pair.into_iter().for_each(|text| out.string(text)));
        });
    });
}

pub(super) fn read_saved(input: &mut Reader<'_>) -> Result<Option<Ini>> {
    input.optional(|input| {
        let (path, sections) = (input.get()?, input.w.heap.new_struct());
        for _ in 0..input.count()? {
            let name = input.string()?;
            let keys = ensure_section(&mut input.w.heap, sections, name)?;
            for _ in 0..input.count()? {
                let (key, value) = (input.string()?, input.string()?);
                input.w.heap.put_member(keys, key, value.value())?;
            }
        }
        Ok(Ini { sections: sections.value(), changes: None, path, is_unsaved: false })
    })
}

fn sections(w: &State) -> Result<Object> {
    let ini = w.library.files.ini.as_ref();
    ini.and_then(|ini| ini.sections.as_object()).ok_or_else(|| Fault::new("no ini file is open"))
}

/// Notes that a section and these `keys` of it have to be saved.
fn record_change(w: &mut State, section: Text, keys: &[Text]) -> Result<()> {
    let Some(ini) = w.library.files.ini.as_mut().filter(|ini| ini.path.is_some()) else {
        return Ok(());
    };
    let changes = ini.changes.and_then(Value::as_object).unwrap_or_else(|| w.heap.new_struct());
    (ini.changes, ini.is_unsaved) = (Some(changes.value()), true);
    let changed_keys = ensure_section(&mut w.heap, changes, section)?;
    keys.iter().try_for_each(|key| {
        w.heap.table_set(changed_keys, w.heap.text_key(*key), Value::UNDEFINED).map(drop)
    })
}

fn find_section(w: &State, name: Text) -> Result<Option<Object>> {
    Ok(w.heap.own_member(sections(w)?, name).and_then(Value::as_object))
}

fn find(w: &State, section: Text, key: Text) -> Result<Option<Text>> {
    Ok(find_section(w, section)?.and_then(|keys| w.heap.own_member(keys, key)?.as_text()))
}

fn ensure_section(heap: &mut Heap, sections: Object, name: Text) -> Result<Object> {
    let existing = heap.own_member(sections, name).and_then(Value::as_object);
    let keys = existing.unwrap_or_else(|| heap.new_struct());
    heap.table_set(sections, heap.text_key(name), keys.value()).map(|_| keys)
}

/// Whether a line's undecodable bytes are anywhere but in a comment.
fn holds_bad_data(line: &str) -> bool {
    let is_bad = |text: &[u8]| String::from_utf8_lossy(text).contains(char::REPLACEMENT_CHARACTER);
    parse_items(line.as_bytes()).any(|(_, item)| match item {
        Item::Comment => false,
        Item::Section(name) => is_bad(&name),
        Item::Entry { key, value, .. } => is_bad(&key) || is_bad(&value),
        Item::Other => true,
    })
}

fn parse(heap: &mut Heap, text: &[u8]) -> Result<Object> {
    let (sections, mut keys) = (heap.new_struct(), None);
    for (_, item) in parse_items(text) {
        match (item, keys) {
            (Item::Section(name), _) => {
                let name = heap.new_string(name)?;
                keys = Some(ensure_section(heap, sections, name)?);
            }
            (Item::Entry { key, value, .. }, Some(keys)) => {
                let (key, value) = (heap.new_string(key)?, heap.new_string(value)?);
                heap.table_set(keys, heap.text_key(key), value.value())?;
            }
            _ => {}
        }
    }
    Ok(sections)
}

/// `text`, with the current value of each section and key that `selection` has.
fn write_selection(w: &State, selection: Value, text: &[u8]) -> Result<Vec<u8>> {
    let list_members = |it: Value| it.as_object().into_iter().flat_map(|it| w.heap.members(it));
    let (mut edits, mut size) = (Vec::new(), text.len());
    for (section, keys) in list_members(selection) {
        let mut entries = Vec::new();
        for (key, _) in list_members(keys) {
            let value = find(w, section, key)?.map(|value| w.heap.bytes(value));
            size = size.saturating_add(value.map_or(0, <[u8]>::len) + w.heap.bytes(key).len());
            entries.push((w.heap.bytes(key), value));
        }
        let is_deleted = find_section(w, section)?.is_none();
        edits.push(SectionEdit { name: w.heap.bytes(section), is_deleted, entries });
    }
    w.heap.check_string_room(size)?;
    Ok(apply_edits(text, &edits))
}

/// Applies `changes` to a file's `bytes`, and keeps their encoding.
fn edit_file(w: &State, changes: Value, bytes: &[u8]) -> Result<Vec<u8>> {
    let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let (bom, body) = bytes.split_at(bom_length);
    if encoding == UTF_8 {
        return Ok([bom, &write_selection(w, changes, body)?].concat());
    }
    let text =
        write_selection(w, changes, encoding.decode_without_bom_handling(body).0.as_bytes())?;
    let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
    let mut encoded = bom.to_vec();
    encoded.extend(String::from_utf8_lossy(&text).encode_utf16().flat_map(to_bytes));
    Ok(encoded)
}

/// Edits the file as it is now, so that what others have written since it was opened is kept.
fn save(w: &mut State) -> Result<()> {
    let Some(Ini { changes: Some(changes), path: Some(path), .. }) = w.library.files.ini.clone()
    else {
        return Ok(());
    };
    w.library.files.ini.iter_mut().for_each(|ini| ini.is_unsaved = false);
    outputs::flush_appended(w, &path)?;
    let bytes = edit_file(w, changes, &path.read(w)?.unwrap_or_default())?;
    path.write(w, &bytes)?;
    w.library.files.ini.iter_mut().for_each(|ini| ini.changes = None);
    Ok(())
}

/// Saves the open file if it has new changes and `is_due` accepts its path.
pub(super) fn save_if(w: &mut State, is_due: impl Fn(&FilePath) -> bool) -> Result<()> {
    let ini = w.library.files.ini.as_ref().filter(|ini| ini.is_unsaved);
    if ini.and_then(|ini| ini.path.as_ref()).is_some_and(is_due) { save(w) } else { Ok(()) }
}

fn open(w: &mut State, text: &[u8], path: Option<FilePath>) -> Result<()> {
    // A file that cannot be saved is closed all the same, or no other could be opened.
    save(w).inspect_err(|_| w.library.files.ini = None)?;
    let sections = parse(&mut w.heap, text)?.value();
    w.library.files.ini = Some(Ini { sections, changes: None, path, is_unsaved: false });
    Ok(())
}

/// Opens an ini file in place of any that is open. A missing one is created at the first write.
pub fn ini_open(w: &mut State, path: FilePath) -> Result<()> {
    open(w, path.read_text(w, holds_bad_data)?.unwrap_or_default().as_bytes(), Some(path))
}

/// Opens a string as an ini file that is never saved.
pub fn ini_open_from_string(w: &mut State, text: String) -> Result<()> {
    open(w, text.trim_start_matches('\u{feff}').as_bytes(), None)
}

/// Saves any changes and closes the file. Gives its sections and keys as text, or `""` if none was open.
pub fn ini_close(w: &mut State) -> Result<Text> {
    let Ok(sections) = sections(w) else { return Ok(Text::EMPTY) };
    let text = save(w).and_then(|()| write_selection(w, sections.value(), &[]));
    w.library.files.ini = None;
    w.heap.new_string(text?)
}

/// A key's value, or `default` if it is missing.
pub fn ini_read_string(w: &State, section: Text, key: Text, default: Value) -> Result<Value> {
    Ok(find(w, section, key)?.map_or(default, Text::value))
}

/// The number that starts a key's value, or 0 if none does. Gives `default` if the key is missing.
pub fn ini_read_real(w: &State, section: Text, key: Text, default: Value) -> Result<Value> {
    let number = |text| {
        let prefix = parse_real_prefix(w.heap.bytes(text).trim_ascii_start());
        Value::foreign_real(prefix.map_or(0.0, |(number, _)| number))
    };
    Ok(find(w, section, key)?.map_or(default, number))
}

/// Stores a string, and adds the section if it is new.
pub fn ini_write_string(w: &mut State, section: Text, key: Text, value: Text) -> Result<()> {
    let sections = sections(w)?;
    record_change(w, section, &[key])?;
    let keys = ensure_section(&mut w.heap, sections, section)?;
    w.heap.table_set(keys, w.heap.text_key(key), value.value()).map(drop)
}

/// Stores a number with six decimals, or more if it needs them.
pub fn ini_write_real(w: &mut State, section: Text, key: Text, value: f64) -> Result<()> {
    let usual = format!("{value:.6}");
    let text =
        w.heap.new_string(&if usual.parse() == Ok(value) { usual } else { value.to_string() })?;
    ini_write_string(w, section, key, text)
}

/// Whether the section has the key.
pub fn ini_key_exists(w: &State, section: Text, key: Text) -> Result<bool> {
    Ok(find(w, section, key)?.is_some())
}

/// Whether the file has the section.
pub fn ini_section_exists(w: &State, section: Text) -> Result<bool> {
    Ok(find_section(w, section)?.is_some())
}

/// Removes a key, if it is there.
pub fn ini_key_delete(w: &mut State, section: Text, key: Text) -> Result<()> {
    let removed =
        find_section(w, section)?.and_then(|keys| w.heap.table_remove(keys, w.heap.text_key(key)));
    removed.map_or(Ok(()), |_| record_change(w, section, &[key]))
}

/// Removes a section with its keys, if it is there.
pub fn ini_section_delete(w: &mut State, section: Text) -> Result<()> {
    let Some(keys) = find_section(w, section)? else { return Ok(()) };
    let keys: Vec<_> = w.heap.members(keys).map(|(key, _)| key).collect();
    w.heap.table_remove(sections(w)?, w.heap.text_key(section));
    record_change(w, section, &keys)
}
