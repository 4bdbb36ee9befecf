//! Rounding, powers, trigonometry and averages.

use crate::error::{Fault, Result};
use crate::value::Value;
use crate::value::numbers::{self, DEFAULT_EPSILON, truncate};
use crate::vm::State;

functions! {
    abs, sign, round, floor, ceil, frac, sqr, sqrt, power, exp, ln, log2, log10, logn,
    sin, cos, tan, arcsin, arccos, arctan, arctan2,
    dsin, dcos, dtan, darcsin, darccos, darctan, darctan2, degtorad, radtodeg,
    min, max, mean, median, clamp, lerp, math_get_epsilon, math_set_epsilon,
}

const SMALLEST_EPSILON: f64 = 1e-11;

/// `x` without its sign.
#[inline]
pub fn abs(x: f64) -> f64 {
    x.abs()
}

/// 1 for a positive number, -1 for a negative one, and otherwise 0.
#[inline]
pub fn sign(x: f64) -> f64 {
    f64::from(i32::from(x > 0.0) - i32::from(x < 0.0))
}

/// The nearest whole number. A half goes to the even one.
#[inline]
pub fn round(x: f64) -> f64 {
    numbers::round_ties_even(x)
}

/// Rounds down.
#[inline]
pub fn floor(x: f64) -> f64 {
    let nearest = round(x);
    nearest - if nearest > x { 1.0 } else { 0.0 }
}

/// Rounds up.
#[inline]
pub fn ceil(x: f64) -> f64 {
    -floor(-x)
}

/// The part after the decimal point, with the sign of `x`.
#[inline]
pub fn frac(x: f64) -> f64 {
    x - truncate(x)
}

/// `x` times itself.
#[inline]
pub fn sqr(x: f64) -> f64 {
    x * x
}

/// The square root. A negative number is an error.
#[inline]
pub fn sqrt(x: f64) -> Result<f64> {
    if x < 0.0 { nudged(x, 0.0, "0 or more") } else { Ok(x.sqrt()) }
}

/// Forgives an argument that only a rounding error has put past `limit`.
#[cold]
fn nudged(x: f64, limit: f64, wanted: &str) -> Result<f64> {
    if (x - limit).abs() <= DEFAULT_EPSILON {
        return Ok(limit);
    }
    Err(Fault::new(format!("argument 1 should be {wanted}, not the number {x}")))
}

#[inline]
fn ratio(x: f64) -> Result<f64> {
    if x.abs() > 1.0 { nudged(x, x.signum(), "from -1 to 1") } else { Ok(x) }
}

/// `x` to the power `n`.
#[inline]
pub fn power(x: f64, n: f64) -> f64 {
    if n == 2.0 { x * x } else { libm::pow(x, n) }
}

/// e to the power `x`.
#[inline]
pub fn exp(x: f64) -> f64 {
    libm::exp(x)
}

/// The natural logarithm.
#[inline]
pub fn ln(x: f64) -> f64 {
    libm::log(x)
}

/// The logarithm in base 2.
#[inline]
pub fn log2(x: f64) -> f64 {
    libm::log2(x)
}

/// The logarithm in base 10.
#[inline]
pub fn log10(x: f64) -> f64 {
    libm::log10(x)
}

/// The logarithm of `x` in any base.
pub fn logn(base: f64, x: f64) -> f64 {
    log2(x) / log2(base)
}

/// The sine.
#[inline]
pub fn sin(radians: f64) -> f64 {
    libm::sin(radians)
}

/// The cosine.
#[inline]
pub fn cos(radians: f64) -> f64 {
    libm::cos(radians)
}

/// The tangent.
#[inline]
pub fn tan(radians: f64) -> f64 {
    libm::tan(radians)
}

/// The angle in radians whose sine is `x`, which must be from -1 to 1.
pub fn arcsin(x: f64) -> Result<f64> {
    ratio(x).map(libm::asin)
}

/// The angle in radians whose cosine is `x`, which must be from -1 to 1.
pub fn arccos(x: f64) -> Result<f64> {
    ratio(x).map(libm::acos)
}

/// The angle in radians whose tangent is `x`.
#[inline]
pub fn arctan(x: f64) -> f64 {
    libm::atan(x)
}

/// The angle in radians of the vector (`x`, `y`).
#[inline]
pub fn arctan2(y: f64, x: f64) -> f64 {
    libm::atan2(y, x)
}

/// The sine.
#[inline]
pub fn dsin(degrees: f64) -> f64 {
    sin(degtorad(degrees))
}

/// The cosine.
#[inline]
pub fn dcos(degrees: f64) -> f64 {
    cos(degtorad(degrees))
}

/// The tangent.
#[inline]
pub fn dtan(degrees: f64) -> f64 {
    tan(degtorad(degrees))
}

/// As `arcsin`, in degrees.
pub fn darcsin(x: f64) -> Result<f64> {
    arcsin(x).map(radtodeg)
}

/// As `arccos`, in degrees.
pub fn darccos(x: f64) -> Result<f64> {
    arccos(x).map(radtodeg)
}

/// As `arctan`, in degrees.
#[inline]
pub fn darctan(x: f64) -> f64 {
    radtodeg(arctan(x))
}

/// As `arctan2`, in degrees.
#[inline]
pub fn darctan2(y: f64, x: f64) -> f64 {
    radtodeg(arctan2(y, x))
}

/// The angle in radians.
#[inline]
pub fn degtorad(degrees: f64) -> f64 {
    numbers::convert_to_radians(degrees)
}

/// The angle in degrees.
#[inline]
pub fn radtodeg(radians: f64) -> f64 {
    radians * 180.0 / std::f64::consts::PI
}

#[inline(always)]
fn number(w: &State, value: Value) -> Result<f64> {
    match value.as_real() {
        Some(real) => Ok(real),
        None => w.to_number(value).map_err(|fault| fault.prefixed("each argument ")),
    }
}

/// Combines the numbers from left to right. With none, the result is 0.
#[inline(always)]
fn combine(w: &State, numbers: &[Value], step: impl Fn(f64, f64) -> f64) -> Result<f64> {
    let [first, others @ ..] = numbers else { return Ok(0.0) };
    let mut result = number(w, *first)?;
    for other in others {
        result = step(result, number(w, *other)?);
    }
    Ok(result)
}

/// The smallest of the numbers, or 0 if there are none.
#[inline(always)]
pub fn min(w: &State, numbers: &[Value]) -> Result<f64> {
    combine(w, numbers, crate::value::numbers::min)
}

/// The largest of the numbers, or 0 if there are none.
#[inline(always)]
pub fn max(w: &State, numbers: &[Value]) -> Result<f64> {
    combine(w, numbers, crate::value::numbers::max)
}

/// The average of the numbers, or 0 if there are none.
#[inline]
pub fn mean(w: &State, numbers: &[Value]) -> Result<f64> {
    Ok(combine(w, numbers, |sum, next| sum + next)? / numbers.len().max(1) as f64)
}

/// The middle number by size: the larger if two share the middle, and 0 if there are none.
pub fn median(w: &State, numbers: &[Value]) -> Result<f64> {
    let mut sorted = numbers.iter().map(|value| number(w, *value)).collect::<Result<Vec<_>>>()?;
    // The sign of a NaN differs between processors, so it must not decide the order.
    sorted.sort_by(|a, b| a.partial_cmp(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan())));
    Ok(sorted.get(sorted.len() / 2).copied().unwrap_or(0.0))
}

/// `x`, raised to `low` and then lowered to `high` where it passes them.
#[inline]
pub fn clamp(x: f64, low: f64, high: f64) -> f64 {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}

/// The number that lies `amount` of the way from `from` to `to`.
#[inline]
pub fn lerp(from: f64, to: f64, amount: f64) -> f64 {
    from + (to - from) * amount
}

/// How far apart two numbers may be and still compare as equal.
pub fn math_get_epsilon(w: &State) -> f64 {
    w.epsilon()
}

/// Sets that distance for this program. 0 means 1e-11; a negative value, or 1 or more, is ignored.
/// The program's source must name this function.
pub fn math_set_epsilon(w: &mut State, epsilon: f64) -> Result<()> {
    // Compiled code that does not name it has the default epsilon as a constant.
    if !w.may_set_epsilon() {
        return Err(Fault::new("the running program's source does not name `math_set_epsilon`"));
    }
    if (0.0..1.0).contains(&epsilon) {
        w.set_epsilon(if epsilon == 0.0 { SMALLEST_EPSILON } else { epsilon });
    }
    Ok(())
}
