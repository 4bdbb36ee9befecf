//! Stopping a script that never ends, from another thread.

use super::State;
use crate::error::Limit;
use crate::heap::Region;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops whichever script is running in a world, or in one of its clones.
#[derive(Clone, Debug, Default)]
pub struct StopHandle(Arc<AtomicBool>);

impl StopHandle {
    /// Ends the running script at its next loop or call, with [`Limit::Stopped`]. No `catch` or
    /// `finally` runs. Later scripts run as usual. If none is running, nothing happens.
    pub fn stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    #[inline(always)]
    pub(crate) fn flag(&self) -> &AtomicBool {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

impl State {
    #[inline(always)]
    pub fn stop_requested(&self) -> bool {
        self.stop.flag().load(Ordering::Relaxed)
    }

    #[cold]
    #[inline(never)]
    pub fn raise_stop(&mut self) {
        self.raise(Limit::Stopped.to_fault());
    }

    /// Whether a loop's back edge must call [`State::collect`].
    #[inline(always)]
    pub fn needs_pause(&self, region: &Region) -> bool {
        self.heap.outgrown(region) || self.stop_requested()
    }
}
