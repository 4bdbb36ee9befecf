//! What specialized code inlines: one function for each primitive of the optimizer.
//!
//! A function that returns an `Option` is a guard. `None` means that it has had no effect, and that
//! the generic operation must run instead.

use crate::value::hints::likely;

mod buffers;
mod calls;
mod collections;
mod comparisons;
mod members;
mod numbers;
mod strings;

pub use crate::value::numbers::{max, min, whole_repeat_count};
pub use crate::vm::convert::invoke;
pub use buffers::*;
pub use calls::*;
pub use collections::*;
pub use comparisons::*;
pub use members::*;
pub use numbers::*;
pub use strings::*;

/// Requires `first <= key < first + count`.
#[inline(always)]
pub fn require_range(key: i64, first: i64, count: i64) -> Option<()> {
    likely((key.wrapping_sub(first) as u64) < count as u64)
}
