//! Programs as data: their images, their project settings, and the tables that describe them once linked.

pub mod context;
pub mod image;
pub mod outline;
pub mod project;
pub mod script_indexes;
