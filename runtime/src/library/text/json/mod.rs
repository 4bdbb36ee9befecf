//! JSON, to and from structs and arrays or maps and lists.

mod lenient;
mod read;
mod write;

use crate::error::{Fault, Result};
use crate::heap::{Heap, Text};
use crate::library::collections::structures::{self, Map};
use crate::library::typed::ds_map_set;
use crate::value::{RefKind, Value};
use crate::vm::State;
use read::{Containers, Reading};
use write::Layout;

functions! {
    json_parse,
    json_stringify,
    json_decode,
    json_encode,
    mod_json_decode = ["json_decode"] for Mods,
    mod_json_encode = ["json_encode"] for Mods,
    json_error for Getter,
    json_error_text for Getter,
}

// The strings that GameMaker writes for values that JSON lacks.
const NAN: &str = "@@nan$$";
const INFINITY: &str = "@@infinity$$";
const NEGATIVE_INFINITY: &str = "@@-infinity$$";
const INT64: [&str; 2] = ["@i64@", "$i64$"];
const REF: &str = "@ref ";

/// The deepest nesting that is read or written. One limit makes all output readable.
const MAX_DEPTH: usize = 500;

/// The key that a filter function receives: an array's index becomes a string.
fn make_filter_key(w: &mut State, key: Value) -> Result<Value> {
    match key.as_text() {
        Some(_) => Ok(key),
        None => crate::vm::format::to_string(w, key)
            .and_then(|key| w.heap.new_string(&key))
            .map(Text::value),
    }
}

/// How a mod's `json_decode` reports bad text.
#[derive(Clone)]
pub(crate) struct Failure {
    marker: Value,
    text: Value,
}

impl Failure {
    pub fn new(heap: &mut Heap) -> Failure {
        Failure { marker: heap.new_struct().value(), text: Text::EMPTY.value() }
    }

    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        visit(&mut self.marker);
        visit(&mut self.text);
    }
}

/// Replaces each value inside `value`, and then `value` itself, with what `filter` gives for it.
fn revived(w: &mut State, filter: Value, key: Value, value: Value) -> Result<Value> {
    if w.too_deep() {
        return Err(Fault::PENDING);
    }
    let mut region = w.heap.region();
    if let Some(array) = value.as_array() {
        // GameMaker goes through arrays backwards.
        for index in (0..w.heap.array_len(array)).rev() {
            let element = w.heap.array_get(array, index).unwrap_or_default();
            let element = revived(w, filter, Value::real(index as f64), element)?;
            w.heap.array_set(array, index, element)?;
            w.collect_if_outgrown(&mut region, &mut []);
        }
    } else if let Some(object) = value.as_object() {
        for (name, member) in w.heap.members(object).collect::<Vec<_>>() {
            let member = revived(w, filter, name.value(), member)?;
            w.set_member(object, name, member)?;
            w.collect_if_outgrown(&mut region, &mut []);
        }
    }
    let key = make_filter_key(w, key)?;
    w.call_back(filter, &[key, value])
}

/// The structs and arrays that `json` describes. `filter(key, value)` may replace each value, from
/// the inside out. `keep_strings` turns off the conversion of strings such as `"@@nan$$"`.
pub fn json_parse(
    w: &mut State,
    json: Text,
    filter: Option<Value>,
    keep_strings: Option<bool>,
) -> Result<Value> {
    let reading = Reading {
        containers: Containers::Structs,
        converts: keep_strings != Some(true),
        is_lenient: true,
    };
    let value = read::parse(w, json, reading)?.map_err(|error| {
        Fault::new(format!("{} is not valid JSON: {error}", w.describe(json.value())))
    })?;
    filter.map_or(Ok(value), |filter| revived(w, filter, Text::EMPTY.value(), value))
}

/// A value as JSON. `filter(key, value)` may replace each value, from the outside in. Methods are
/// left out, and a container inside itself becomes `null`.
pub fn json_stringify(
    w: &mut State,
    value: Value,
    pretty: Option<bool>,
    filter: Option<Value>,
) -> Result<String> {
    let layout = if pretty == Some(true) { Layout::PRETTY } else { Layout::COMPACT };
    write::to_json(w, value, &layout, filter)
}

/// A new map of what `json` describes, with marked maps and lists inside, or -1 if it is not JSON.
/// Anything but an object goes under the key `"default"`.
pub fn json_decode(w: &mut State, json: Text) -> Result<Value> {
    let reading = Reading { containers: Containers::Structures, converts: true, is_lenient: true };
    let Ok(entry) = read::parse(w, json, reading)? else { return Ok(Value::real(-1.0)) };
    if structures::owns(&w.heap, Some(entry), RefKind::Map) {
        return Ok(structures::unmarked(&w.heap, entry));
    }
    let (handle, key) = (crate::library::typed::ds_map_create(w)?, w.heap.intern("default").text());
    Map::find(w, handle).map(|map| ds_map_set(w, map, key.value(), entry)).transpose()?;
    Ok(handle)
}

/// A map as JSON, with the maps and lists that are marked in it.
pub fn json_encode(w: &mut State, map: Map, pretty: Option<bool>) -> Result<String> {
    let layout = if pretty == Some(true) { Layout::PRETTY } else { Layout::SPACED };
    write::to_json(w, map.table.value(), &layout, None)
}

/// The structs and arrays that `json` describes, or `json_error` if it is not JSON.
pub fn mod_json_decode(w: &mut State, json: Value) -> Result<Value> {
    let reading = Reading { containers: Containers::Structs, converts: false, is_lenient: false };
    // Mods pass the `undefined` of a missing file, and test the result.
    let problem = match json.as_text().map(|json| read::parse(w, json, reading)).transpose()? {
        Some(Ok(value)) => return Ok(value),
        Some(Err(error)) => error.to_string(),
        None => format!("{} is not a string", w.describe(json)),
    };
    w.library.json.text = w.heap.new_string(&problem)?.value();
    Ok(json_error(w))
}

/// A value as JSON: on one line, or with `indent` repeated before each line.
pub fn mod_json_encode(w: &mut State, value: Value, indent: Option<String>) -> Result<String> {
    let after_key = if indent.is_some() { ": " } else { ":" };
    let layout =
        Layout { indent: indent.as_deref(), after_key, plain_numbers: true, ..Layout::COMPACT };
    write::to_json(w, value, &layout, None)
}

/// What a mod's `json_decode` gives for text that is not JSON.
pub fn json_error(w: &State) -> Value {
    w.library.json.marker
}

/// Why a mod's `json_decode` last failed.
pub fn json_error_text(w: &State) -> Value {
    w.library.json.text
}
