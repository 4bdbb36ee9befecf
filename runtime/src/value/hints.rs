//! Branch hints for guards.

/// Each guard is a branch of its own, marked as rarely taken. Unmarked, LLVM merges them into flags.
#[inline(always)]
pub(crate) fn likely(holds: bool) -> Option<()> {
    if holds {
        Some(())
    } else {
        std::hint::cold_path();
        None
    }
}

#[inline(always)]
pub(crate) fn expect<T>(holds: bool, value: T) -> Option<T> {
    likely(holds)?;
    Some(value)
}
