//! Values as text: for `string()`, for `trace`, and for error messages.

use super::State;
use crate::error::{Fault, Result};
use crate::heap::{ClassRole, Object};
use crate::value::{RefKind, Unpacked, Value};
use rustc_hash::FxHashSet;
use std::io::Write;

/// How containers are written.
pub struct Style {
    array: Brackets,
    members: Brackets,
    after_name: &'static str,
    /// If false, a struct with a `toString` method is an error.
    may_call_methods: bool,
}

struct Brackets {
    open: &'static str,
    separator: &'static str,
    close: &'static str,
    empty: &'static str,
}

/// GameMaker's, as in `string()`.
pub const STRING: Style = Style {
    array: Brackets { open: "[ ", separator: ",", close: " ]", empty: "[  ]" },
    members: Brackets { open: "{ ", separator: ", ", close: " }", empty: "{  }" },
    after_name: " : ",
    may_call_methods: true,
};

pub const TRACE: Style = Style {
    array: Brackets { open: "[", separator: ", ", close: "]", empty: "[]" },
    members: Brackets { open: "{ ", separator: ", ", close: " }", empty: "{}" },
    after_name: ": ",
    may_call_methods: true,
};

/// For the host and for messages: bytes that are not UTF-8 become U+FFFD.
pub fn to_string(w: &mut State, value: Value) -> Result<String> {
    let mut text = Vec::new();
    write(w, &mut text, value, &STRING)?;
    Ok(String::from_utf8_lossy_owned(text))
}

/// Formats a library function's argument. It runs no GML, because the optimiser takes the
/// function's effects from its signature.
pub(crate) fn format_argument(w: &mut State, value: Value) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    write(w, &mut text, value, &Style { may_call_methods: false, ..STRING })?;
    Ok(text)
}

/// Appends a value. This calls `toString` methods.
pub fn write(w: &mut State, out: &mut Vec<u8>, value: Value, style: &Style) -> Result<()> {
    Writer { w, out, style, enclosing: FxHashSet::default() }.value(value)
}

/// A whole number has no decimals, and any other has two.
pub fn write_real(out: &mut Vec<u8>, real: f64) {
    match crate::value::numbers::exact_integer(real) {
        Some(integer) => out.extend(itoa::Buffer::new().format(integer).as_bytes()),
        None if real.fract() == 0.0 => _ = write!(out, "{real:.0}"),
        None => _ = write!(out, "{real:.2}"),
    }
}

/// Containers are left out.
fn write_scalar(w: &State, out: &mut Vec<u8>, value: Value) {
    match w.heap.unpack(value) {
        Unpacked::Real(real) => write_real(out, real),
        Unpacked::Int32(integer) => _ = write!(out, "{integer}"),
        Unpacked::Int64(integer) => _ = write!(out, "{integer}"),
        Unpacked::Bool(truth) => out.push(if truth { b'1' } else { b'0' }),
        Unpacked::Undefined => out.extend(b"undefined"),
        Unpacked::Pointer(0) => out.extend(b"null"),
        Unpacked::Pointer(address) => _ = write!(out, "{address:016X}"),
        Unpacked::Ref(kind, index) => match w.asset_names(kind).get(index as usize) {
            Some(name) => _ = write!(out, "ref {} {name}", kind.name()),
            None => _ = write!(out, "ref {} {index}", kind.name()),
        },
        Unpacked::String(text) => out.extend_from_slice(w.heap.bytes(text)),
        Unpacked::Method(method) => {
            _ = write!(out, "function {}", w.function(w.heap.method_parts(method).0).name)
        }
        Unpacked::Array(_) | Unpacked::Struct(_) => {}
    }
}

struct Writer<'a> {
    w: &'a mut State,
    out: &'a mut Vec<u8>,
    style: &'a Style,
    enclosing: FxHashSet<Value>,
}

impl Writer<'_> {
    fn push_str(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn value(&mut self, value: Value) -> Result<()> {
        self.w.heap.check_string_room(self.out.len())?;
        if let Some(array) = value.as_array() {
            let items = self.w.heap.elements(array).map(|element| (None, element)).collect();
            self.container(value, &self.style.array, items)
        } else if let Some(object) = value.as_object() {
            self.object(object)
        } else {
            let quote =
                if value.as_text().is_some() && !self.enclosing.is_empty() { "\"" } else { "" };
            self.push_str(quote);
            write_scalar(self.w, self.out, value);
            self.push_str(quote);
            Ok(())
        }
    }

    fn object(&mut self, object: Object) -> Result<()> {
        let is_statics = matches!(self.w.heap.class(object).role, ClassRole::Statics(_));
        let method = self.w.find_custom_to_string(object).filter(|_| !is_statics);
        if let Some(method) = method {
            if !self.style.may_call_methods {
                return Err(self.w.expected("a string", object.value()));
            }
            let text = self.w.call_back_as(object.value(), self.w.this, method, &[])?;
            return if self.w.too_deep() {
                Err(Fault::PENDING)
            } else {
                write(self.w, self.out, text, self.style)
            };
        }
        let items = crate::vm::instances::variables(self.w, object)
            .map(|(name, value)| (Some(name.value()), value))
            .collect();
        self.container(object.value(), &self.style.members, items)
    }

    fn container(
        &mut self,
        container: Value,
        brackets: &Brackets,
        items: Vec<(Option<Value>, Value)>,
    ) -> Result<()> {
        if self.w.too_deep() {
            return Err(Fault::PENDING);
        }
        if self.enclosing.contains(&container) {
            let kind = if container.as_array().is_some() { "array" } else { "struct" };
            _ = write!(self.out, "\"Warning: recursive {kind} found\"");
            return Ok(());
        }
        if items.is_empty() {
            self.push_str(brackets.empty);
            return Ok(());
        }
        self.enclosing.insert(container);
        let mut region = self.w.heap.region();
        for (index, (name, value)) in items.into_iter().enumerate() {
            self.push_str(if index == 0 { brackets.open } else { brackets.separator });
            if let Some(name) = name {
                write_scalar(self.w, self.out, name);
                self.push_str(self.style.after_name);
            }
            self.value(value)?;
            self.w.collect_if_outgrown(&mut region, &mut []);
        }
        self.push_str(brackets.close);
        self.enclosing.remove(&container);
        Ok(())
    }
}

impl State {
    /// A value that is no container, as `string()` gives it.
    pub fn describe_briefly(&self, value: Value) -> String {
        let mut text = Vec::new();
        write_scalar(self, &mut text, value);
        String::from_utf8_lossy_owned(text)
    }

    /// A short phrase for an error message, such as `the string "abc"`. It runs no GML.
    pub fn describe(&self, value: Value) -> String {
        const SHOWN_CHARS: usize = 40;
        if let Some((function, _)) =
            self.callable(value).filter(|_| !value.is_real() && self.heap.as_int64(value).is_none())
        {
            return format!("the function `{}`", self.function(function).name);
        }
        match self.heap.unpack(value) {
            Unpacked::Real(_) | Unpacked::Int32(_) | Unpacked::Int64(_) => {
                format!("the number {}", self.describe_briefly(value))
            }
            Unpacked::Bool(truth) => format!("`{truth}`"),
            Unpacked::Undefined => "`undefined`".to_owned(),
            Unpacked::Pointer(_) => format!("the pointer {}", self.describe_briefly(value)),
            Unpacked::Ref(RefKind::Object, object) => {
                format!("the object `{}`", self.object_name(object))
            }
            Unpacked::Ref(..) | Unpacked::Method(_) => {
                format!("`{}`", self.describe_briefly(value))
            }
            Unpacked::String(text) => {
                let shown: String = self.heap.str(text).chars().take(SHOWN_CHARS).collect();
                let more = if self.heap.char_count(text) > SHOWN_CHARS { "..." } else { "" };
                format!("the string {shown:?}{more}")
            }
            Unpacked::Array(array) => format!("an array of length {}", self.heap.array_len(array)),
            Unpacked::Struct(object) => match self.heap.class(object).role {
                ClassRole::Instance => {
                    format!("an instance of `{}`", self.object_name(self.object_of(object)))
                }
                ClassRole::Constructed(function) => {
                    format!("a `{}` struct", self.function(function).name)
                }
                _ => "a struct".to_owned(),
            },
        }
    }
}
