//! What GML programs run on: values, the collected heap, the scheduler and the library.
//!
//! A game makes a [`World`], loads programs into it, calls their functions and steps it once a
//! frame.

#![deny(missing_docs)]

// The layers, lowest first. Each uses only those before it. Their `pub` items reach other crates
// only through `api` and `abi`.

#[allow(missing_docs)]
mod value;

mod error;

#[allow(missing_docs)]
mod heap;

#[allow(missing_docs)]
mod program;

#[allow(missing_docs)]
mod vm;

#[allow(missing_docs)]
mod engine;

#[macro_use]
#[allow(missing_docs)]
mod library;

#[allow(missing_docs)]
mod ntt;

mod persistence;

mod api;

#[doc(hidden)]
pub mod abi;

pub use api::*;
