//! Numbers, geometry, matrices and colours.

pub mod colours;
pub mod geometry;
pub mod maths;
pub mod matrices;
pub mod random;
