//! The codec with which each subsystem writes and reads its own parts of a save.

pub mod bytes;
pub mod host_state;
pub mod numbering;
pub mod values;

pub(crate) use bytes::{Reader, Saved, Writer, corrupt_save, ensure, saved_fields};
#[cfg(feature = "serde")]
pub(crate) use host_state::{MAX_NODE_DEPTH, Number};
pub(crate) use host_state::{NamedStates, Node, SavedState};

use crate::error::Result;

/// A named piece of a save. One that writes nothing is left out, and is then read as empty.
pub(crate) struct Part {
    pub name: &'static str,
    pub write: fn(&mut Writer<'_>),
    pub read: fn(&mut Reader<'_>) -> Result<()>,
}
