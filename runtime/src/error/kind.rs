//! The categories of errors.

use super::Limit;
use crate::value::Value;

/// The category of an [`Error`](crate::Error). It is kept through `finally` and host functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An operator, a conversion or a library function failed, or GML called `show_error`.
    Runtime,
    /// GML ran `throw`, with any value.
    Thrown,
    /// A host function returned an error, or the host called a method that was not valid then.
    Host,
    /// A script exceeded a limit of the world, or the host stopped it.
    Limit(Limit),
    /// A program could not be found, compiled or linked.
    Load,
    /// The bytes are not a save, or have changed since they were written.
    CorruptSave,
    /// The save does not match this world's code, assets or states, or this release.
    IncompatibleSave,
    /// A coroutine in the save has no matching resume point in this world's code. The rest loads
    /// with [`load_save_skipping_incompatible`](crate::World::load_save_skipping_incompatible).
    IncompatibleCoroutine,
}

/// A coroutine can wait inside `finally`, so saves contain indexes into this list. Only append.
const SERIALIZED_KINDS: [ErrorKind; 11] = [
    ErrorKind::Runtime,
    ErrorKind::Thrown,
    ErrorKind::Host,
    ErrorKind::Limit(Limit::Stack),
    ErrorKind::Limit(Limit::Memory),
    ErrorKind::Limit(Limit::Waiting),
    ErrorKind::Limit(Limit::Stopped),
    ErrorKind::Load,
    ErrorKind::CorruptSave,
    ErrorKind::IncompatibleSave,
    ErrorKind::IncompatibleCoroutine,
];

impl ErrorKind {
    pub(crate) fn limit(self) -> Option<Limit> {
        if let ErrorKind::Limit(limit) = self { Some(limit) } else { None }
    }

    pub(crate) fn to_value(self) -> Value {
        let index = SERIALIZED_KINDS.iter().position(|kind| *kind == self);
        Value::real(index.expect("SERIALIZED_KINDS lists every kind") as f64)
    }

    /// Any value that is not a valid index gives `Runtime`.
    pub(crate) fn from_value(value: Value) -> ErrorKind {
        let kind = value.as_real().and_then(|index| SERIALIZED_KINDS.get(index as usize));
        kind.copied().unwrap_or(ErrorKind::Runtime)
    }
}
