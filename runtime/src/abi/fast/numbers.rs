//! Conversions between the representations of numbers, and arithmetic on whole reals.
//!
//! A *whole* is a real that is a whole number and not negative zero, in an `i64`.

use crate::value::hints::{expect, likely};
use crate::value::numbers::{ROUNDER, exact_integer};
use crate::value::{Value, tag};
use crate::vm::State;
use crate::vm::ops::Arithmetic;
use std::hint::cold_path;

/// Checked arithmetic keeps a whole within plus or minus this.
const WHOLE_LIMIT: i64 = 1 << 52;

/// The whole within ±2^50 that has exactly these bits as a real.
#[inline(always)]
fn whole_of_bits(bits: u64, real: f64) -> Option<i64> {
    let whole = ((real + ROUNDER).to_bits() << 13).cast_signed() >> 13;
    expect((whole as f64).to_bits() == bits, whole)
}

#[inline(always)]
pub fn real_to_whole(real: f64) -> Option<i64> {
    whole_of_bits(real.to_bits(), real)
}

impl Value {
    /// As [`Value::as_real`], but it also refuses a NaN, which keeps the test in a float register.
    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        require_number(self.raw())
    }

    #[inline(always)]
    pub fn as_whole(self) -> Option<i64> {
        whole_of_bits(self.bits(), self.raw())
    }

    #[inline(always)]
    pub fn as_int64(self, w: &State) -> Option<i64> {
        self.as_int48().or_else(|| as_large_int64(self, w))
    }

    #[inline(always)]
    pub fn int64(integer: i64, w: &mut State) -> Value {
        w.heap.int64(integer)
    }
}

#[cold]
#[inline(never)]
fn as_large_int64(value: Value, w: &State) -> Option<i64> {
    w.heap.as_int64(value)
}

/// The bits of `value` as a real, which is a NaN if `value` is of any other type.
#[inline(always)]
pub fn raw(value: Value) -> f64 {
    value.raw()
}

/// The end of arithmetic on [`raw`] operands.
#[inline(always)]
pub fn require_number(result: f64) -> Option<f64> {
    expect(!result.is_nan(), result)
}

/// One instruction tests both.
#[inline(always)]
pub fn require_numbers(first: f64, second: f64) -> Option<()> {
    likely(!(first.is_nan() | second.is_nan()))
}

#[inline(always)]
pub fn to_real_or_bool(value: Value) -> Option<f64> {
    value.as_real().or_else(|| value.as_bool().map(f64::from))
}

/// A real, or an integer or a bool that a real holds exactly.
#[inline(always)]
pub fn to_number(value: Value) -> Option<f64> {
    if value.is_real() {
        return Some(value.raw());
    }
    let is_narrow = matches!(value.tag(), tag::BOOL | tag::INT32);
    let narrow = || expect(is_narrow, i64::from(value.payload() as i32));
    Some(value.as_int48().or_else(narrow)? as f64)
}

/// Any number, truncated.
#[inline(always)]
pub fn to_integer(value: Value, w: &State) -> Option<i64> {
    let real = || exact_integer(value.raw());
    value.as_int48().or_else(real).or_else(|| truncate_other(value, w))
}

#[inline(never)]
fn truncate_other(value: Value, w: &State) -> Option<i64> {
    w.truncated(value)
}

#[inline(always)]
pub fn real_to_integer(real: f64) -> i64 {
    real as i64
}

/// A real as an index. The result is out of every array's range if the real is.
#[inline(always)]
pub fn real_to_index(real: f64) -> i64 {
    const ALL_WHOLE: f64 = (1u64 << 52) as f64;
    let sum = real + ALL_WHOLE;
    if sum - ALL_WHOLE == real {
        // Exact in 0..2^52. Outside that, the exponent bits put it far out of range.
        sum.to_bits().wrapping_sub(ALL_WHOLE.to_bits()) as i64
    } else {
        cold_path();
        if real > -1.0 { real as i64 } else { -1 }
    }
}

/// Any number as an index, or one that is out of every array's range.
#[inline(always)]
pub fn value_to_index(value: Value) -> i64 {
    if value.is_real() {
        real_to_index(value.raw())
    } else {
        value.as_int48().unwrap_or_else(|| other_to_index(value))
    }
}

#[inline(never)]
fn other_to_index(value: Value) -> i64 {
    value.as_small_integer().unwrap_or(-1)
}

/// A whole as an argument that the library truncates, in the form that it unboxes fastest.
#[inline(always)]
pub fn whole_argument(whole: i64) -> Value {
    Value::small_int64(whole).unwrap_or(Value::real(whole as f64))
}

impl Arithmetic {
    /// The operator on two wholes, if the result is one. A result of negative zero becomes zero.
    #[inline(always)]
    pub fn on_wholes(self, left: i64, right: i64) -> Option<i64> {
        let result = match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left.checked_mul(right)?,
            _ => return self.on_integers(left, right),
        };
        expect((result.wrapping_add(WHOLE_LIMIT) as u64) <= 2 * WHOLE_LIMIT as u64, result)
    }

    /// As [`Arithmetic::on_wholes`] for `*` and `mod`, but refuses a result of negative zero.
    #[inline(always)]
    pub fn on_signed_wholes(self, left: i64, right: i64) -> Option<i64> {
        let result = self.on_wholes(left, right)?;
        let signs = if self == Arithmetic::Multiply { left | right } else { left };
        likely(signs >= 0 || result != 0)?;
        Some(result)
    }
}

#[inline(always)]
pub fn negate(real: f64) -> f64 {
    -real
}

#[inline(always)]
pub fn repeat_count(count: f64) -> i64 {
    crate::value::numbers::repeat_count(count).into()
}

/// Whether a loop that counts between `low` and `high` may run too long to delay a stop request.
#[inline(always)]
pub fn is_long_range(low: i64, high: i64, step: i64) -> bool {
    const MAX_UNPOLLED_ITERATIONS: i64 = 1 << 22;
    step <= 0 || high.saturating_sub(low) > MAX_UNPOLLED_ITERATIONS
}

#[inline(always)]
pub fn whole_min(left: i64, right: i64) -> i64 {
    left.min(right)
}

#[inline(always)]
pub fn whole_max(left: i64, right: i64) -> i64 {
    left.max(right)
}

#[inline(always)]
pub fn whole_clamp(whole: i64, low: i64, high: i64) -> i64 {
    whole.max(low).min(high)
}

#[inline(always)]
pub fn whole_abs(whole: i64) -> i64 {
    whole.abs()
}

#[inline(always)]
pub fn whole_sign(whole: i64) -> i64 {
    whole.signum()
}
