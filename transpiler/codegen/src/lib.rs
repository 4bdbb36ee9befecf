//! Translates GML to Rust from a build script.
//!
//! Call [`compile`] or [`Build`] in `build.rs`, and include the result with the macro
//! `gml2rs_macros::include_mods!`.

#![deny(missing_docs)]

#[doc(hidden)]
pub mod bindings;
mod build;
#[doc(hidden)]
pub mod generate;
mod reuse;

#[doc(hidden)]
pub use build::root_file;
pub use build::{Build, Error, compile};
pub use gml2rs_ir::Dialect;
