//! Clocks, dates and time sources.

pub mod clock;
#[cfg(feature = "dates")]
pub mod dates;
pub mod time_sources;
