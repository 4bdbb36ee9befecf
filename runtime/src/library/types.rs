//! Tests of a value's type, and conversions between types.

use crate::error::Result;
use crate::heap::Text;
use crate::program::image::Dialect;
use crate::value::numerals::{parse_integer, parse_number};
use crate::value::{RefKind, Unpacked, Value, tag};
use crate::vm::State;
use crate::vm::convert::Int64;

functions! {
    type_of = ["typeof"],
    is_real, is_int32, is_int64, is_bool, is_numeric, is_string, is_array, is_struct, is_method,
    is_undefined, is_ptr, is_handle, is_callable, is_nan, is_infinity,
    real, int64, to_bool = ["bool"], ptr, handle_parse,
    legacy_is_real = ["is_real"] for Legacy,
    legacy_real = ["real"] for Legacy,
    is_number for ModApi,
    is_double for ModApi,
    double for ModApi,
    is_object for ModApi,
    is_builtin for ModApi,
    string_is_real for ModApi,
    string_to_real for ModApi,
}

/// `"number"`, `"int32"`, `"int64"`, `"bool"`, `"string"`, `"array"`, `"struct"`, `"method"`,
/// `"undefined"`, `"ptr"` or `"ref"`.
pub fn type_of(w: &mut State, value: Value) -> Text {
    let name = match w.heap.unpack(value) {
        Unpacked::Real(_) => "number",
        Unpacked::Int32(_) => "int32",
        Unpacked::Int64(_) => "int64",
        Unpacked::Bool(_) => "bool",
        Unpacked::Undefined => "undefined",
        Unpacked::Pointer(_) => "ptr",
        Unpacked::Ref(..) => "ref",
        Unpacked::String(_) => "string",
        Unpacked::Array(_) => "array",
        Unpacked::Struct(_) => "struct",
        Unpacked::Method(_) => "method",
    };
    w.heap.intern(name).text()
}

/// Whether the value is a real, and no other type of number.
#[inline]
pub fn is_real(value: Value) -> bool {
    value.is_real()
}

/// Whether the value is a 32-bit integer.
#[inline]
pub fn is_int32(value: Value) -> bool {
    value.tag() == tag::INT32
}

/// Whether the value is a 64-bit integer.
#[inline]
pub fn is_int64(value: Value) -> bool {
    value.as_int48().is_some() || value.tag() == tag::BIG_INT
}

/// Whether the value is `true` or `false`.
#[inline]
pub fn is_bool(value: Value) -> bool {
    value.as_bool().is_some()
}

/// Whether the value is a real, an integer, a bool or a handle.
#[inline]
pub fn is_numeric(value: Value) -> bool {
    is_real(value) || is_int64(value) || is_bool(value) || is_int32(value) || is_handle(value)
}

/// Whether the value is a string.
#[inline]
pub fn is_string(value: Value) -> bool {
    value.as_text().is_some()
}

/// Whether the value is an array.
#[inline]
pub fn is_array(value: Value) -> bool {
    value.as_array().is_some()
}

/// Whether the value is a struct or a method. An instance is neither.
#[inline]
pub fn is_struct(w: &State, value: Value) -> bool {
    is_object(w, value) || is_method(value)
}

/// Whether the value is a method. A script function is not one.
#[inline]
pub fn is_method(value: Value) -> bool {
    value.as_method().is_some()
}

/// Whether the value is `undefined`.
#[inline]
pub fn is_undefined(value: Value) -> bool {
    value.is_undefined()
}

/// Whether the value is a pointer.
#[inline]
pub fn is_ptr(value: Value) -> bool {
    value.wide_payload(tag::POINTER).is_some()
}

/// Whether the value is a handle to an instance, an asset or a data structure.
#[inline]
pub fn is_handle(value: Value) -> bool {
    value.as_ref().is_some()
}

/// Whether the value is a method, a function or a function's index.
#[inline]
pub fn is_callable(w: &State, value: Value) -> bool {
    w.callable(value).is_some() || w.find_indexed_builtin(value).is_some()
}

/// Whether the value is NaN, or is no number, numeral or pointer at all.
#[inline]
pub fn is_nan(w: &State, value: Value) -> bool {
    match value.as_real() {
        Some(real) => real.is_nan(),
        None => !is_ptr(value) && w.number_or_numeral(value).is_none(),
    }
}

/// Whether the value is `infinity` or `-infinity`.
#[inline]
pub fn is_infinity(value: Value) -> bool {
    value.raw().is_infinite()
}

/// A number or a numeral as a real. Any other value is an error.
#[inline]
pub fn real(w: &State, value: Value) -> Result<f64> {
    match value.as_real() {
        Some(real) => Ok(real),
        None => w.to_number(value).map_err(|fault| fault.prefixed("argument 1 ")),
    }
}

/// A number, an integer numeral or a pointer as a 64-bit integer. A number loses its fraction.
#[inline]
pub fn int64(w: &State, value: Value) -> Result<Int64> {
    w.truncated(value).map_or_else(|| unusual_integer(w, value), Ok).map(Int64)
}

fn unusual_integer(w: &State, value: Value) -> Result<i64> {
    // A real cannot hold every integer, so a numeral with no fraction must not pass through one.
    let numeral = || parse_integer(&w.heap.str(value.as_text()?));
    let exact = value.wide_payload(tag::POINTER).or_else(numeral);
    match exact {
        Some(integer) => Ok(integer),
        None if value.as_text().is_some() && w.dialect() == Dialect::Modern => {
            Err(w.expected("an integer numeral", value).prefixed("argument 1 "))
        }
        None => Ok(real(w, value)? as i64),
    }
}

/// The value as a condition.
#[inline]
pub fn to_bool(w: &State, value: Value) -> Result<bool> {
    w.truth(value, w.dialect())
}

/// A pointer from a number or from hex digits. An array, struct or method gives one that stands
/// for it.
pub fn ptr(w: &mut State, value: Value) -> Result<Value> {
    let address = match w.heap.unpack(value) {
        Unpacked::Array(_) | Unpacked::Struct(_) | Unpacked::Method(_) => {
            w.heap.identity(value) as i64
        }
        Unpacked::String(text) => {
            let text = w.heap.str(text);
            let digits = text.trim_start_matches("0x").chars();
            digits.map_while(|c| c.to_digit(16)).fold(0, |high, low| high << 4 | i64::from(low))
        }
        _ => int64(w, value)?.0,
    };
    Ok(Value::pointer(address))
}

/// The handle that `string` writes as this text, or `undefined`. An asset may be given by name.
pub fn handle_parse(w: &State, text: Text) -> Option<Value> {
    let text = w.heap.str(text);
    let (kind, index) = text.strip_prefix("ref ")?.split_once(' ')?;
    let kind = *RefKind::ALL.iter().find(|known| known.name() == kind)?;
    let named = || w.asset(index).filter(|asset| asset.0 == kind).map(|asset| asset.1);
    Some(Dialect::Modern.handle(kind, index.parse().ok().or_else(named)?))
}

/// As `is_numeric`.
#[inline]
pub fn legacy_is_real(value: Value) -> bool {
    is_numeric(value)
}

/// As the modern function, but a string that is no plain numeral gives 0.
#[inline]
pub fn legacy_real(w: &State, value: Value) -> Result<f64> {
    match value.as_text() {
        Some(text) => Ok(plain_numeral(w, text).unwrap_or(0.0)),
        None => real(w, value),
    }
}

/// As `is_numeric`.
#[inline]
pub fn is_number(value: Value) -> bool {
    is_numeric(value)
}

/// Whether the value is a real, even in a legacy file.
#[inline]
pub fn is_double(value: Value) -> bool {
    is_real(value)
}

/// The modern `real`, even in a legacy file.
#[inline]
pub fn double(w: &State, value: Value) -> Result<f64> {
    real(w, value)
}

/// Whether the value is a struct.
#[inline]
pub fn is_object(w: &State, value: Value) -> bool {
    value.as_object().is_some_and(|object| !w.is_instance(object))
}

/// Whether the value is a handle to a data structure or a buffer.
pub fn is_builtin(value: Value) -> bool {
    value.as_ref().is_some_and(|(kind, _)| kind.is_structure())
}

fn plain_numeral(w: &State, text: Text) -> Option<f64> {
    let text = w.heap.str(text);
    parse_number(&text).filter(|_| !text.contains(|c: char| c.is_ascii_alphabetic() || c == '_'))
}

/// Whether the string is a plain numeral: digits, with an optional sign and decimal point.
pub fn string_is_real(w: &State, text: Text) -> bool {
    plain_numeral(w, text).is_some()
}

/// The number in a plain numeral. Any other string gives `default`, or 0.
pub fn string_to_real(w: &State, text: Text, default: crate::vm::convert::Passed) -> Value {
    plain_numeral(w, text).map(Value::real).or(default.0).unwrap_or(Value::ZERO)
}
