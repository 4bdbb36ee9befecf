//! The benchmark's sections. Each `run` prints a heading and its tables.

pub mod apps;
pub mod calls;
pub mod compile;
pub mod doors;
pub mod frames;
pub mod growth;
pub mod peers;
pub mod state;
