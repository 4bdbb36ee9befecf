//! Writes GML values as JSON, in the layouts of GameMaker and of mods.

use super::{INFINITY, INT64, MAX_DEPTH, NAN, NEGATIVE_INFINITY, REF, make_filter_key};
use crate::error::{Fault, Result};
use crate::heap::Text;
use crate::library::collections::structures;
use crate::value::{Unpacked, Value};
use crate::vm::{State, format};
use rustc_hash::FxHashSet;
use std::io::Write;

pub struct Layout<'a> {
    /// Set if each item has a line of its own.
    pub indent: Option<&'a str>,
    /// Otherwise, what goes inside brackets and after commas.
    pub gap: &'a str,
    pub after_key: &'a str,
    /// Whether whole reals lose their `.0`, and refs and odd numbers are never written as strings.
    pub plain_numbers: bool,
}

impl Layout<'_> {
    pub const COMPACT: Layout<'static> =
        Layout { indent: None, gap: "", after_key: ":", plain_numbers: false };
    pub const SPACED: Layout<'static> = Layout { gap: " ", after_key: ": ", ..Layout::COMPACT };
    pub const PRETTY: Layout<'static> = Layout { indent: Some("  "), ..Layout::COMPACT };
}

pub fn to_json(
    w: &mut State,
    value: Value,
    layout: &Layout,
    filter: Option<Value>,
) -> Result<String> {
    let mut writer = Writer { w, layout, filter, out: Vec::new(), enclosing: FxHashSet::default() };
    let value = writer.filtered(Text::EMPTY.value(), value)?;
    writer.value(value)?;
    String::from_utf8(writer.out).map_err(|error| Fault::new(error.to_string()))
}

struct Writer<'a> {
    w: &'a mut State,
    layout: &'a Layout<'a>,
    filter: Option<Value>,
    out: Vec<u8>,
    enclosing: FxHashSet<Value>,
}

fn quote(out: &mut Vec<u8>, text: &str) {
    _ = serde_json::to_writer(out, text);
}

/// JSON is Unicode, so other bytes would not read back.
fn decode_utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes)
        .map_err(|error| Fault::new(format!("JSON cannot hold a string with {error}")))
}

impl Writer<'_> {
    fn filtered(&mut self, key: Value, value: Value) -> Result<Value> {
        let Some(filter) = self.filter else { return Ok(value) };
        let key = make_filter_key(self.w, key)?;
        self.w.call_back(filter, &[key, value])
    }

    fn value(&mut self, entry: Value) -> Result<()> {
        let value = structures::owned_contents(self.w, entry).unwrap_or(entry);
        let (heap, out, plain) = (&self.w.heap, &mut self.out, self.layout.plain_numbers);
        heap.check_string_room(out.len())?;
        match heap.unpack(value) {
            _ if value.is_heap() && self.enclosing.contains(&value) => out.extend(b"null"),
            Unpacked::Array(array) => {
                let items =
                    (0..).map(|index| Value::real(f64::from(index))).zip(heap.elements(array));
                return self.container(value, *b"[]", items.collect());
            }
            Unpacked::Struct(object) => {
                // A map's keys have any type, but its entries come through here unchanged.
                let items = crate::vm::instances::variables(self.w, object)
                    .map(|(name, member)| (name.value(), member));
                return self.container(value, *b"{}", items.collect());
            }
            Unpacked::String(text) => quote(out, decode_utf8(heap.bytes(text))?),
            Unpacked::Bool(truth) => _ = write!(out, "{truth}"),
            Unpacked::Real(real) if plain && real.fract() == 0.0 => {
                _ = write!(out, "{}", real + 0.0)
            }
            Unpacked::Real(real) if real.is_finite() => _ = serde_json::to_writer(out, &real),
            Unpacked::Real(real) if plain => {
                return Err(Fault::new(format!("JSON cannot hold the number {real}")));
            }
            Unpacked::Real(real) if real.is_nan() => quote(out, NAN),
            Unpacked::Real(real) => {
                quote(out, if real > 0.0 { INFINITY } else { NEGATIVE_INFINITY })
            }
            Unpacked::Int32(integer) => _ = write!(out, "{integer}"),
            Unpacked::Int64(integer) if plain || integer as f64 as i128 == integer.into() => {
                _ = write!(out, "{integer}")
            }
            Unpacked::Int64(integer) => _ = write!(out, "\"{}{integer:x}{}\"", INT64[0], INT64[1]),
            Unpacked::Ref(_, index) if plain => _ = write!(out, "{index}"),
            Unpacked::Ref(kind, index) => {
                let name = self.w.asset_names(kind).get(index as usize).cloned();
                quote(out, &format!("{REF}{}({})", kind.name(), name.unwrap_or(index.to_string())))
            }
            Unpacked::Undefined | Unpacked::Pointer(0) | Unpacked::Method(_) => out.extend(b"null"),
            Unpacked::Pointer(_) => quote(out, &self.w.describe_briefly(value)),
        }
        Ok(())
    }

    fn separate(&mut self) -> Result<()> {
        let Some(indent) = self.layout.indent else {
            self.out.extend(self.layout.gap.bytes());
            return Ok(());
        };
        let depth = self.enclosing.len();
        self.w
            .heap
            .check_string_room(indent.len().saturating_mul(depth).saturating_add(self.out.len()))?;
        self.out.push(b'\n');
        (0..depth).for_each(|_| self.out.extend(indent.bytes()));
        Ok(())
    }

    /// `names` collects the keys so far, for a map in which two could be written alike.
    fn key(&mut self, key: Value, names: Option<&mut FxHashSet<Vec<u8>>>) -> Result<()> {
        let start = self.out.len();
        match key.as_text() {
            Some(text) => quote(&mut self.out, decode_utf8(self.w.heap.bytes(text))?),
            None => quote(&mut self.out, &format::to_string(self.w, key)?),
        }
        if names.is_some_and(|names| !names.insert(self.out[start..].to_vec())) {
            let name = String::from_utf8_lossy(&self.out[start..]);
            return Err(Fault::new(format!("two keys of a map are both {name} in JSON")));
        }
        self.out.extend(self.layout.after_key.bytes());
        Ok(())
    }

    fn container(
        &mut self,
        container: Value,
        [open, close]: [u8; 2],
        items: Vec<(Value, Value)>,
    ) -> Result<()> {
        if self.w.too_deep() {
            return Err(Fault::PENDING);
        }
        let (has_keys, mut is_empty) = (container.as_object().is_some(), true);
        if self.enclosing.len() == MAX_DEPTH {
            return Err(Fault::new(format!(
                "JSON cannot be nested more than {MAX_DEPTH} levels deep"
            )));
        }
        let has_converted_keys = has_keys && items.iter().any(|(key, _)| key.as_text().is_none());
        let mut names = has_converted_keys.then(FxHashSet::default);
        self.out.push(open);
        self.enclosing.insert(container);
        let mut region = self.w.heap.region();
        for (key, value) in items {
            self.w.collect_if_outgrown(&mut region, &mut []);
            let value = self.filtered(key, value)?;
            if has_keys && value.as_method().is_some() {
                continue;
            }
            if !std::mem::take(&mut is_empty) {
                self.out.push(b',');
            }
            self.separate()?;
            if has_keys {
                self.key(key, names.as_mut())?;
            }
            self.value(value)?;
        }
        self.enclosing.remove(&container);
        if !is_empty || self.layout.indent.is_none() {
            self.separate()?;
        }
        self.out.push(close);
        Ok(())
    }
}
