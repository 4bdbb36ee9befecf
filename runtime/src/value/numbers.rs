//! Rounding, division and conversion of reals, with no calls on the usual paths.

use super::hints::likely;

pub const DEFAULT_EPSILON: f64 = 0.00001;

/// Every real of at least this size is whole.
const ALL_WHOLE: f64 = (1u64 << 52) as f64;

/// Adding this to a real within ±2^51 rounds it to a whole number, held in the sum's low bits.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;

/// The real as an integer, if it is whole and within ±2^51. Quicker than a saturating cast.
#[inline(always)]
pub fn exact_integer(real: f64) -> Option<i64> {
    let sum = real + ROUNDER;
    let integer = sum.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64;
    (sum - ROUNDER == real && (integer.wrapping_add(1 << 51) as u64) < 1 << 52).then_some(integer)
}

/// `f64::trunc`, which on baseline x86-64 would be a call.
#[inline(always)]
pub fn truncate(real: f64) -> f64 {
    let size = real.abs();
    if size < ALL_WHOLE {
        let nearest = size + ALL_WHOLE - ALL_WHOLE;
        (nearest - if nearest > size { 1.0 } else { 0.0 }).copysign(real)
    } else {
        real
    }
}

/// The whole quotient and the remainder, for the usual operands: a dividend that is not negative
/// and a whole divisor, both small enough that every step is exact.
#[inline(always)]
pub(crate) fn divide_exactly(dividend: f64, divisor: f64) -> Option<(f64, f64)> {
    const EXACT: f64 = (1u64 << 51) as f64;
    likely(dividend.to_bits() < EXACT.to_bits())?;
    likely((1.0..EXACT).contains(&divisor) && divisor + ROUNDER - ROUNDER == divisor)?;
    // This is the true quotient or the next above.
    let nearest = dividend * (1.0 / divisor) + ROUNDER - ROUNDER;
    let rest = dividend - nearest * divisor;
    let if_over = |amount: f64| if rest < 0.0 { amount } else { 0.0 };
    Some((nearest - if_over(1.0), rest + if_over(divisor)))
}

/// Rust's `%` on reals, which would be a call.
#[inline(always)]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    divide_exactly(dividend, divisor)
        .map_or_else(|| slow_remainder(dividend, divisor), |(_, rest)| rest)
}

/// GML's `div` on reals, or NaN for a divisor of zero.
#[inline(always)]
pub fn quotient(dividend: f64, divisor: f64) -> f64 {
    divide_exactly(dividend, divisor)
        .map_or_else(|| slow_quotient(dividend, divisor), |(whole, _)| whole)
}

#[cold]
#[inline(never)]
fn slow_quotient(dividend: f64, divisor: f64) -> f64 {
    // Adding zero turns -0 into 0, as dividing integers would.
    if divisor.abs() < 1.0 {
        f64::NAN
    } else {
        truncate(truncate(dividend) / truncate(divisor)) + 0.0
    }
}

/// How often `repeat` runs. GameMaker counts in 32 bits.
#[inline(always)]
pub fn repeat_count(count: f64) -> u32 {
    match exact_integer(count) {
        Some(whole) => whole_repeat_count(whole) as u32,
        None => count.round_ties_even() as u32,
    }
}

#[inline(always)]
pub fn whole_repeat_count(count: i64) -> i64 {
    count.clamp(0, u32::MAX.into())
}

#[cold]
#[inline(never)]
fn slow_remainder(dividend: f64, divisor: f64) -> f64 {
    if dividend < 0.0 { -remainder(-dividend, divisor) } else { dividend % divisor }
}

/// One step of GML's `max`.
#[inline(always)]
pub fn max(most: f64, next: f64) -> f64 {
    if next > most { next } else { most }
}

/// One step of GML's `min`.
#[inline(always)]
pub fn min(least: f64, next: f64) -> f64 {
    if next < least { next } else { least }
}

/// `f64::round_ties_even`, which on baseline x86-64 would be a call.
#[inline]
pub fn round_ties_even(real: f64) -> f64 {
    let size = real.abs();
    if size < ALL_WHOLE { (size + ALL_WHOLE - ALL_WHOLE).copysign(real) } else { real }
}

/// Rounds as GameMaker does, which `f64::to_radians` does not.
#[inline]
pub fn convert_to_radians(degrees: f64) -> f64 {
    degrees * std::f64::consts::PI / 180.0
}

/// GameMaker snaps a vector's component to a whole number that is very near.
#[inline]
fn snap_component(component: f64) -> f64 {
    let whole = round_ties_even(component);
    if (component - whole).abs() < 1e-4 { whole + 0.0 } else { component }
}

/// The x component of a vector whose `direction` is in degrees.
#[inline]
pub fn project_x(length: f64, direction: f64) -> f64 {
    snap_component(length * libm::cos(convert_to_radians(direction)))
}

/// The y component, which grows downwards.
#[inline]
pub fn project_y(length: f64, direction: f64) -> f64 {
    snap_component(-length * libm::sin(convert_to_radians(direction)))
}
