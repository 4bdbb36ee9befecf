//! The typed forms of values that refer to the heap. `heap` has their operations.

use super::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array(pub(crate) u32);

/// A fixed number of values, for the runtime's own structures. GML never sees one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method(pub(crate) u32);

/// A value that is a string. One of no bytes or one byte is always its `Symbol`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text(pub(crate) Value);
