//! What the library keeps between calls, and its part in each frame.

use super::collections::name_hashes::HashedNames;
use super::collections::structures::Structures;
use super::io::buffer::Buffers;
use super::math::matrices::Transforms;
use super::math::random::Random;
use super::memory::CollectorSettings;
use super::termination::Termination;
use super::time::clock::{Clock, Timer};
use super::time::time_sources::TimeSources;
use super::untyped_handles::UntypedHandles;
use crate::engine::hooks::TimeSourceHooks;
use crate::heap::Heap;
use crate::value::Value;
use crate::vm::State;
use crate::vm::hooks::{LibraryLayer, Subsystem};

#[derive(Clone)]
pub(crate) struct LibraryState {
    pub(super) structures: Structures,
    pub(super) buffers: Buffers,
    pub(super) untyped_handles: UntypedHandles,
    pub(super) random: Random,
    /// An empty buffer in which strings are built.
    pub(super) scratch: Vec<u8>,
    pub(super) hashed_names: HashedNames,
    pub(super) transforms: Transforms,
    pub(super) collector: CollectorSettings,
    pub(super) termination: Termination,
    pub(super) timer: Timer,
    /// When `trace_time` was last called.
    pub(super) last_traced: std::time::Duration,
    pub(super) time_sources: TimeSources,
    #[cfg(feature = "dates")]
    pub(super) uses_utc: bool,
    #[cfg(feature = "json")]
    pub(super) json: super::text::json::Failure,
    #[cfg(feature = "files")]
    pub(crate) files: super::io::files::Files,
}

impl LibraryLayer for State {
    type Data = LibraryState;
}

impl Subsystem for LibraryState {
    fn new(heap: &mut Heap) -> LibraryState {
        LibraryState {
            structures: Structures::new(heap),
            buffers: Buffers::default(),
            untyped_handles: UntypedHandles::default(),
            random: Random::default(),
            scratch: Vec::new(),
            hashed_names: HashedNames::default(),
            transforms: Transforms::default(),
            collector: CollectorSettings::default(),
            termination: Termination::default(),
            timer: Timer::new(Clock::default()),
            last_traced: Default::default(),
            time_sources: TimeSources::default(),
            #[cfg(feature = "dates")]
            uses_utc: false,
            #[cfg(feature = "json")]
            json: super::text::json::Failure::new(heap),
            #[cfg(feature = "files")]
            files: Default::default(),
        }
    }

    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.structures.visit_roots(visit);
        self.time_sources.visit_roots(visit);
        visit(&mut self.termination.exception_handler);
        #[cfg(feature = "json")]
        self.json.visit_roots(visit);
        #[cfg(feature = "files")]
        self.files.visit_roots(visit);
    }
}

impl State {
    pub fn advance_clock(&mut self) {
        self.library.timer.begin_frame();
    }

    /// Runs the Save/Load events that are due, and time sources unless a project's step runs them.
    pub(crate) fn run_library_callbacks(&mut self) {
        if !self.runs_project() {
            self.run_time_sources();
        }
        #[cfg(feature = "files")]
        super::io::files::async_buffers::begin_frame(self);
    }

    /// For whenever control goes back to the host, which may never call again.
    #[inline]
    pub(crate) fn save_open_files(&mut self) {
        #[cfg(feature = "files")]
        if self.library.files.has_unsaved()
            && let Err(fault) = super::io::files::save_open_files(self)
        {
            let error = self.error_from(fault);
            self.note_uncaught(error);
        }
    }
}
