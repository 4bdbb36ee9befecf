//! The memory limit of a run that has its process to itself.

use gml2rs_runtime::abi::heap::DEFAULT_MEMORY_BYTES;

/// The arena and the collector's copy may each have room for twice what they hold.
const ADDRESS_SPACE_PER_BYTE: usize = 4;
const MIN_BYTES: usize = 16 << 20;

/// The default, or less under a cap such as `ulimit -v`, where a refused allocation would abort.
pub(crate) fn find_default_limit() -> usize {
    let mut limits = std::iter::successors(Some(DEFAULT_MEMORY_BYTES), |bytes| {
        Some(bytes / 4 * 3).filter(|smaller| *smaller >= MIN_BYTES)
    });
    let is_granted = |bytes: &usize| {
        let mut untouched = Vec::<u8>::new();
        let granted = untouched.try_reserve_exact(bytes.saturating_mul(ADDRESS_SPACE_PER_BYTE));
        std::hint::black_box(untouched);
        granted.is_ok()
    };
    // Windows would set real memory aside for the question.
    limits.find(|bytes| cfg!(windows) || is_granted(bytes)).unwrap_or(MIN_BYTES)
}
