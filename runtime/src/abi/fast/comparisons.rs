//! Equality, conditions and `switch` subjects. A flag `is_legacy` selects the dialect.

use crate::heap::Text;
use crate::program::image::Dialect;
use crate::value::Value;
use crate::value::numbers::{DEFAULT_EPSILON, exact_integer};
use crate::vm::State;
use crate::vm::ops::{Comparison, are_compared_by_bits};

/// Selects no case of a `switch`, whose keys have 32 bits.
const NO_CASE: i64 = 1 << 32;

#[inline(always)]
pub(crate) fn select_dialect(is_legacy: bool) -> Dialect {
    if is_legacy { Dialect::Legacy } else { Dialect::Modern }
}

#[inline(always)]
pub fn epsilon(w: &State) -> f64 {
    w.epsilon()
}

#[inline(always)]
pub fn is_true(real: f64) -> bool {
    real > 0.5
}

/// A value as a condition, where the dialects agree and the heap is not needed.
#[inline(always)]
pub fn try_condition(value: Value) -> Option<bool> {
    if let Some(truth) = value.as_bool() {
        Some(truth)
    } else if value.is_real() {
        Some(is_true(value.raw()))
    } else if value.is_undefined() || value.as_object().is_some() {
        Some(!value.is_undefined())
    } else {
        value.as_int48().map(|integer| integer > 0)
    }
}

#[inline(always)]
pub fn to_condition(value: Value, is_legacy: bool, w: &State) -> Option<bool> {
    match value.as_bool() {
        Some(truth) => Some(truth),
        None if value.is_real() => Some(is_true(value.raw())),
        None => other_to_condition(value, is_legacy, w),
    }
}

#[inline(never)]
fn other_to_condition(value: Value, is_legacy: bool, w: &State) -> Option<bool> {
    try_condition(value).or_else(|| w.truth(value, select_dialect(is_legacy)).ok())
}

#[inline(never)]
fn equal_otherwise(left: Value, right: Value, is_legacy: bool, w: &State) -> bool {
    if left.is_undefined() || right.is_undefined() {
        return left == right;
    }
    Comparison::Equal.on_values(left, right, select_dialect(is_legacy), w) == Some(true)
}

#[inline(always)]
pub fn equal_values(left: Value, right: Value, is_legacy: bool, w: &State) -> bool {
    if left.is_real() && right.is_real() {
        Comparison::Equal.on_reals(left.raw(), right.raw(), w.epsilon())
    } else if are_compared_by_bits(left, right) {
        left == right
    } else {
        equal_otherwise(left, right, is_legacy, w)
    }
}

#[inline(always)]
pub fn equal_to_real(value: Value, real: f64, is_legacy: bool, w: &State) -> bool {
    let number = value.as_real().or_else(|| value.as_int48().map(|integer| integer as f64));
    match number {
        Some(number) => Comparison::Equal.on_reals(number, real, w.epsilon()),
        None => equal_otherwise(value, Value::real(real), is_legacy, w),
    }
}

/// `value == expected`, where `expected` is likely to be an int64.
#[inline(always)]
pub fn equal_to_int64(value: Value, expected: Value, is_legacy: bool, w: &State) -> bool {
    match value.as_int48().and(expected.as_int48()) {
        Some(_) => value == expected,
        None => equal_otherwise(value, expected, is_legacy, w),
    }
}

#[inline(always)]
pub fn equal_to_text(value: Value, text: Text, is_legacy: bool, w: &State) -> bool {
    match value.as_text() {
        Some(own) => equal_texts(own, text, w),
        None => equal_otherwise(value, text.value(), is_legacy, w),
    }
}

#[inline(always)]
pub fn equal_texts(left: Text, right: Text, w: &State) -> bool {
    let may_differ_in_form = |one: Text, other: Text| one.value().is_heap() && !other.is_tiny();
    left == right
        || ((may_differ_in_form(left, right) || may_differ_in_form(right, left))
            && equal_bytes(left, right, w))
}

#[inline(never)]
fn equal_bytes(left: Text, right: Text, w: &State) -> bool {
    w.heap.same_text(left, right)
}

/// The 32-bit integer that `subject` equals, or a number outside that range. The epsilon must be
/// the default one.
#[inline(always)]
pub fn case_number(subject: Value, is_legacy: bool, w: &State) -> i64 {
    let exact = subject.as_int48().or_else(|| exact_integer(subject.raw()));
    exact.unwrap_or_else(|| other_to_case(subject, is_legacy, w))
}

#[inline(never)]
fn other_to_case(subject: Value, is_legacy: bool, w: &State) -> i64 {
    let nearest = w.number_or_numeral(w.scope_value(subject)).map(|number| number.round() as i32);
    let is_equal = |key: &i32| equal_otherwise(subject, Value::real((*key).into()), is_legacy, w);
    nearest.filter(is_equal).map_or(NO_CASE, i64::from)
}

#[inline(always)]
pub fn real_to_case(real: f64) -> i64 {
    exact_integer(real).unwrap_or_else(|| {
        std::hint::cold_path();
        let is_near = Comparison::Equal.on_reals(real, real.round(), DEFAULT_EPSILON);
        if is_near { real.round() as i64 } else { NO_CASE }
    })
}

#[inline(always)]
pub fn integer_to_case(integer: i64) -> i64 {
    integer
}
