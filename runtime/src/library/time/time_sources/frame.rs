//! What time sources do in each frame.

use super::{BUILT_IN, Expiry, GAME, GLOBAL, Phase, Plan, Source, TimeSources, Units, remove_tree};
use crate::engine::hooks::TimeSourceHooks;
use crate::value::Value;
use crate::vm::State;

/// Keeps a period that is a whole number of frames from being one late through rounding.
const ROUNDING: f64 = 1e-9;

impl Source {
    fn count_down(&mut self, frame_seconds: f64) {
        let is_in_frames = self.plan.is_some_and(|plan| plan.units == Units::Frames);
        self.remaining -= if is_in_frames { 1.0 } else { frame_seconds };
    }

    /// If the callback is due, completes a repetition and returns the plan.
    fn expire_if_due(&mut self, frame_seconds: f64) -> Option<Plan> {
        let plan = self.plan.filter(|_| self.phase == Phase::Active)?;
        let may_be_early = plan.units == Units::Seconds && plan.expiry == Expiry::Nearest;
        if self.remaining > if may_be_early { frame_seconds / 2.0 } else { ROUNDING } {
            return None;
        }
        self.completed = self.completed.saturating_add(1);
        // The overshoot carries into the next period, but whole missed periods do not.
        let carry =
            if self.remaining > 0.0 { self.remaining } else { self.remaining % plan.period };
        self.remaining = (plan.period + carry).max(0.0);
        if self.is_finished() {
            (self.phase, self.remaining) = (Phase::Stopped, 0.0);
        }
        Some(plan)
    }
}

impl TimeSources {
    /// The indexes of the active sources with no paused ancestor, in callback order: the tree of
    /// `time_source_global`, those of `call_later`, then the tree of `time_source_game`.
    fn list_running(&self) -> Vec<usize> {
        if self.sources.len() == BUILT_IN {
            return Vec::new();
        }
        let calls = self.sources.iter().filter(|(_, source)| source.is_delayed_call());
        let roots = [GLOBAL].into_iter().chain(calls.map(|(index, _)| *index)).chain([GAME]);
        let mut indexes = self.list_subtrees(roots, |source| source.phase != Phase::Paused);
        indexes.retain(|index| *index >= BUILT_IN && self.sources[index].phase == Phase::Active);
        indexes
    }

    fn count_running(&self, predicate: impl Fn(&Plan) -> bool) -> usize {
        let plans = self.list_running().into_iter().filter_map(|index| self.sources[&index].plan);
        plans.filter(predicate).count()
    }
}

impl State {
    /// How many time sources and `call_later`s are counting down, apart from those with no end.
    pub fn waiting_time_sources(&self) -> usize {
        self.library.time_sources.count_running(|plan| plan.repetitions.is_some())
    }

    /// For a run whose frames are not paced. While a period in seconds is counting down, advances
    /// the clock as if the run had slept until the next frame.
    pub fn skip_idle_time(&mut self) {
        if self.library.time_sources.count_running(|plan| plan.units == Units::Seconds) > 0 {
            self.library.timer.skip_rest_of_frame();
        }
    }
}

impl TimeSourceHooks for State {
    fn run_time_sources(&mut self) {
        let frame_seconds = self.library.timer.last_frame.as_secs_f64();
        let running = self.library.time_sources.list_running();
        self.library.time_sources.update_each(&running, |source| source.count_down(frame_seconds));
        for index in running {
            // An earlier callback may have stopped or destroyed it.
            let Some(source) = self.library.time_sources.sources.get_mut(&index) else { continue };
            let Some(plan) = source.expire_if_due(frame_seconds) else { continue };
            if source.is_delayed_call() && source.is_finished() {
                remove_tree(self, index);
            }
            let arguments =
                plan.arguments.as_array().into_iter().flat_map(|array| self.heap.elements(array));
            let arguments: Vec<Value> = arguments.collect();
            self.as_thread(|w| w.call_back(plan.callback, &arguments).map(drop));
            self.collect_between_threads();
        }
    }
}
