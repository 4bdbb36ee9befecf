//! What keeps a runaway script from taking the host down with it.

use super::{Error, ErrorKind, Fault};
use std::fmt::Display;

/// Fits a thread of 2 MiB, and elsewhere than on Unix a main thread of 1 MiB.
pub(crate) const DEFAULT_STACK_BYTES: usize = if cfg!(unix) { 1280 << 10 } else { 640 << 10 };
/// The initial memory limit.
pub const DEFAULT_MEMORY_BYTES: usize = 1 << 30;
pub(crate) const MAX_WAITING: usize = 2_000_000;

/// A limit of the whole world, which ended a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// See [`World::set_stack_limit`](crate::World::set_stack_limit).
    Stack,
    /// See [`World::set_memory_limit`](crate::World::set_memory_limit).
    Memory,
    /// Two million scripts are waiting already.
    Waiting,
    /// The host used a [`StopHandle`](crate::StopHandle).
    Stopped,
}

impl Limit {
    fn message(self) -> &'static str {
        match self {
            Limit::Stack => "stack overflow: calls are nested too deeply",
            Limit::Memory => "out of memory: the limit is",
            Limit::Waiting => "too many scripts are waiting: the limit is",
            Limit::Stopped => "the script was stopped by the host",
        }
    }

    #[cold]
    pub(crate) fn to_fault(self) -> Fault {
        Fault::with_kind(ErrorKind::Limit(self), self.message())
    }

    #[cold]
    pub(crate) fn fault_at(self, amount: impl Display) -> Fault {
        Fault::with_kind(ErrorKind::Limit(self), format!("{} {amount}", self.message()))
    }
}

impl Error {
    /// The limit that the script ran into, if that is what ended it.
    pub fn limit(&self) -> Option<Limit> {
        self.kind().limit()
    }
}
