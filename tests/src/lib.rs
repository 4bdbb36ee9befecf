//! What the tests that span crates share: the GML cases, and the engines that run them.

mod case;
pub mod differential;
mod engine;
mod native;

pub use case::Case;
pub use engine::{Engine, engines};
