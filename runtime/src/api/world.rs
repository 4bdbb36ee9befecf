//! The world, and its settings.

use crate::library::time::clock::Clock;
use crate::vm::State;
use crate::vm::convert::StateView;
use crate::vm::stop::StopHandle;
use ref_cast::{RefCastCustom, ref_cast_custom};
use std::sync::Arc;

/// Loaded programs with their variables, instances and waiting scripts.
///
/// A clone is a snapshot that runs on by itself.
#[derive(Clone, Default, RefCastCustom)]
#[repr(transparent)]
pub struct World {
    pub(crate) inner: State,
}

/// A host function receives the world that is running it, so these casts must cost nothing.
impl StateView for World {
    #[inline(always)]
    fn from_state(state: &State) -> &World {
        World::cast(state)
    }

    #[inline(always)]
    fn from_state_mut(state: &mut State) -> &mut World {
        World::cast_mut(state)
    }
}

impl World {
    #[ref_cast_custom]
    fn cast(state: &State) -> &World;

    #[ref_cast_custom]
    fn cast_mut(state: &mut State) -> &mut World;

    /// A world with nothing loaded.
    pub fn new() -> World {
        World::default()
    }

    /// Sends each line of `trace` and `show_debug_message` to `print`, not to standard output.
    pub fn on_print(&mut self, print: impl Fn(&str) + Send + Sync + 'static) {
        self.inner.host.printer = Some(Arc::new(print));
    }

    /// Sends each warning, such as of a load line that matches no file, to `warn`, not to standard
    /// error.
    pub fn on_warning(&mut self, warn: impl Fn(&str) + Send + Sync + 'static) {
        self.inner.host.warner = Some(Arc::new(warn));
    }

    /// Sets how much of the calling thread's stack GML may use; at first 1280 KiB on Unix and 640
    /// KiB elsewhere. A call past it is an error that GML can catch. Leave the thread at least 384
    /// KiB more.
    pub fn set_stack_limit(&mut self, bytes: usize) {
        self.inner.stack_budget = bytes;
    }

    /// Sets how large the heap may grow, with buffers and open files; 1 GiB at first, 8 GiB at
    /// most. While it collects, the process may need twice as much.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.inner.heap.set_limit(bytes);
    }

    /// A handle for a watchdog thread to keep.
    pub fn stop_handle(&self) -> StopHandle {
        self.inner.stop.clone()
    }

    /// Fixes every random number from here on, including those after a call to `randomize`.
    pub fn seed(&mut self, seed: u64) {
        self.inner.seed(seed)
    }

    /// Gives `randomize` something to draw its seeds from, such as the time. Without this they are
    /// the same in every run.
    pub fn set_entropy(&mut self, entropy: u64) {
        self.inner.set_entropy(entropy)
    }

    /// Chooses the clock that scripts read, and starts it from zero. It is [`Clock::Real`] at first.
    pub fn set_clock(&mut self, clock: Clock) {
        self.inner.set_clock(clock)
    }

    /// Lets scripts read the files under `folder`. At first they can read none.
    ///
    /// A relative path is looked for in the data folder, then in each of these in order. A mod's
    /// paths start at its own file's folder within them.
    #[cfg(feature = "files")]
    pub fn allow_reading(&mut self, folder: impl AsRef<std::path::Path>) {
        self.inner.allow_reading(folder)
    }

    /// Lets scripts read and write under `folder`, which is created at the first write. At first
    /// they can write nowhere. Each mod's paths start at a folder of its own in it, `name.type`.
    #[cfg(feature = "files")]
    pub fn set_data_folder(&mut self, folder: impl AsRef<std::path::Path>) {
        self.inner.set_data_folder(folder)
    }

    /// The view, projection and world matrices that scripts last gave to `matrix_set`, in the order
    /// of GML's arrays, for a host that draws.
    pub fn matrices(&self) -> [[f64; 16]; 3] {
        self.inner.matrices()
    }

    /// Whether a script has called `game_end`.
    pub fn game_ended(&self) -> bool {
        self.inner.game_ended()
    }

    /// The status that a script passed to `game_end`, or that its handler of uncaught exceptions
    /// returned. It is `None` until the game ends.
    pub fn exit_status(&self) -> Option<i32> {
        self.inner.exit_status()
    }
}

impl State {
    /// The world that wraps this state.
    #[inline(always)]
    pub fn as_world(&self) -> &World {
        World::cast(self)
    }

    /// The world that wraps this state.
    #[inline(always)]
    pub fn as_world_mut(&mut self) -> &mut World {
        World::cast_mut(self)
    }
}
