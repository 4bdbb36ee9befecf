//! Strings, formatting and JSON.

pub mod formatting;
#[cfg(feature = "json")]
pub mod json;
pub mod string_edits;
pub mod strings;
