//! Builds GML values straight from the JSON parser's events.

use super::lenient::normalize_json;
use super::{INFINITY, INT64, MAX_DEPTH, NAN, NEGATIVE_INFINITY, REF};
use crate::error::{Fault, Result};
use crate::heap::Text;
use crate::library::collections::structures;
use crate::value::{RefKind, Value};
use crate::vm::State;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

#[derive(Clone, Copy, PartialEq)]
pub enum Containers {
    Structs,
    /// Maps and lists, each as a marked entry.
    Structures,
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub containers: Containers,
    /// Whether strings that stand for other values become those.
    pub converts: bool,
    /// Whether comments, trailing commas and single quotes are accepted.
    pub is_lenient: bool,
}

/// The inner error is a syntax error in `json`.
pub fn parse(w: &mut State, json: Text, reading: Reading) -> Result<serde_json::Result<Value>> {
    let json = w.heap.str(json);
    let json = json.trim_start_matches('\u{feff}').as_bytes();
    let json = if reading.is_lenient { normalize_json(json) } else { json.to_vec() };
    let mut parser = serde_json::Deserializer::from_slice(&json);
    parser.disable_recursion_limit();
    let mut builder =
        Builder { w, reading, in_key: false, depth: 0, created: Vec::new(), fault: None };
    let mut parsed = builder.deserialize(&mut parser);
    if !builder.w.context.options.legacy_json_parsing {
        parsed = parsed.and_then(|value| parser.end().map(|()| value));
    }
    if parsed.is_err() {
        structures::destroy(builder.w, builder.created)?;
    }
    builder.fault.map_or(Ok(parsed), Err)
}

struct Builder<'a> {
    w: &'a mut State,
    reading: Reading,
    in_key: bool,
    /// How many containers are open.
    depth: usize,
    /// Refs to the maps and lists so far, which a failure must not leak.
    created: Vec<Value>,
    /// Why the world stopped the parser.
    fault: Option<Fault>,
}

impl Builder<'_> {
    fn or_stop<T, E: de::Error>(&mut self, result: Result<T>) -> std::result::Result<T, E> {
        result.map_err(|fault| {
            self.fault = Some(fault);
            E::custom("stopped")
        })
    }

    fn enter_container<E: de::Error>(&mut self) -> std::result::Result<(), E> {
        self.depth += 1;
        match self.depth > MAX_DEPTH {
            true => Err(E::custom(format_args!("recursion limit of {MAX_DEPTH} levels exceeded"))),
            false => Ok(()),
        }
    }

    fn container(&mut self, kind: RefKind, contents: Value) -> Result<Value> {
        self.w.heap.check_room(0)?;
        if self.reading.containers == Containers::Structs {
            return Ok(contents);
        }
        let handle = structures::create(self.w, kind, contents)?;
        let entry = structures::marked(self.w, kind, handle)?;
        self.created.extend(structures::owned_by(&self.w.heap, entry));
        Ok(entry)
    }
}

/// The value that a string stands for, if any.
fn converted(w: &mut State, text: &str) -> Option<Value> {
    if let Some(reference) = text.strip_prefix(REF) {
        let (kind, name) = reference.strip_suffix(')')?.split_once('(')?;
        let kind = *RefKind::ALL.iter().find(|candidate| candidate.name() == kind)?;
        let asset = w.asset(name).filter(|(found, _)| *found == kind).map(|(_, index)| index);
        return Some(w.dialect().handle(kind, asset.or_else(|| name.parse().ok())?));
    }
    Some(match text {
        NAN => Value::real(f64::NAN),
        INFINITY => Value::real(f64::INFINITY),
        NEGATIVE_INFINITY => Value::real(f64::NEG_INFINITY),
        _ => {
            let digits = text.strip_prefix(INT64[0])?.strip_suffix(INT64[1])?;
            w.heap.int64(u64::from_str_radix(digits, 16).ok()? as i64)
        }
    })
}

type Built<E> = std::result::Result<Value, E>;

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Built<D::Error> {
        if self.w.too_deep() {
            return self.or_stop(Err(Fault::PENDING));
        }
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Built<E> {
        Ok(Value::UNDEFINED)
    }

    fn visit_bool<E>(self, truth: bool) -> Built<E> {
        Ok(Value::bool(truth))
    }

    fn visit_f64<E>(self, real: f64) -> Built<E> {
        Ok(Value::foreign_real(real))
    }

    fn visit_i64<E>(self, integer: i64) -> Built<E> {
        Ok(crate::vm::convert::exact(integer, self.w))
    }

    fn visit_u64<E: de::Error>(self, integer: u64) -> Built<E> {
        i64::try_from(integer)
            .map_or(Ok(Value::real(integer as f64)), |small| self.visit_i64(small))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Built<E> {
        let converts = !std::mem::take(&mut self.in_key) && self.reading.converts;
        if let Some(value) = converts.then(|| converted(self.w, text)).flatten() {
            return Ok(value);
        }
        // A name that the code uses is quicker to look up as a symbol, and takes no room.
        let known = self.w.heap.find_symbol(text.as_bytes()).map(|symbol| Ok(symbol.text()));
        let text = known.unwrap_or_else(|| self.w.heap.new_string(text));
        self.or_stop(text.map(Text::value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Built<A::Error> {
        self.enter_container()?;
        let array = self.w.heap.new_array(&[]);
        let container = self.container(RefKind::List, array.value());
        while let Some(element) = elements.next_element_seed(&mut *self)? {
            let pushed = self.w.heap.array_push(array, element);
            self.or_stop(pushed)?;
        }
        self.depth -= 1;
        self.or_stop(container)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Built<A::Error> {
        self.enter_container()?;
        let table = self.w.heap.new_struct();
        let container = self.container(RefKind::Map, table.value());
        self.in_key = true;
        while let Some(name) = members.next_key_seed(&mut *self)? {
            let value = members.next_value_seed(&mut *self)?;
            let key = self.w.heap.key(name);
            let stored = self.w.heap.table_set(table, key, value);
            self.or_stop(stored)?;
            self.in_key = true;
        }
        self.in_key = false;
        self.depth -= 1;
        self.or_stop(container)
    }
}
