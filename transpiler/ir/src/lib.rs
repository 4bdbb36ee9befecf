//! The resolved form of GML programs, and the analyses on it. It does no file access.

pub mod api;
mod call_stack;
mod code;
mod hoist;
mod image;
pub mod liveness;
pub mod lower;
mod program;
pub mod stack;
pub mod suspension;
pub mod visit;

pub use api::Api;
pub use code::*;
pub use program::*;
pub use visit::{walk_exprs, walk_stmts};
