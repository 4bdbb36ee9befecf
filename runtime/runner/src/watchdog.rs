//! Stops a step of `--all` that exceeds its timeout, and finds the responsible functions.

use crate::console::lock;
use gml2rs_runtime::abi::State;
use gml2rs_runtime::abi::program::FunctionId;
use gml2rs_runtime::{Error, Limit, StopHandle};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Engines differ in how much stack and heap they need, so exhaustion counts as a timeout.
fn is_exhaustion(error: &Error) -> bool {
    error.limit().is_some_and(|limit| limit != Limit::Stopped)
}

#[derive(Default)]
struct StepTiming {
    deadline: Option<Instant>,
    timed_out: bool,
    exhausted: bool,
    /// The function that was last started before any stop, and when.
    running: Option<(FunctionId, Instant)>,
    spent: BTreeMap<FunctionId, Duration>,
}

impl StepTiming {
    fn switch_to(&mut self, next: Option<FunctionId>) {
        let now = Instant::now();
        if let Some((function, since)) = self.running {
            *self.spent.entry(function).or_default() += now - since;
        }
        self.running = next.map(|function| (function, now));
    }

    /// The fewest functions that took half of the time.
    fn find_slowest(&self) -> Vec<FunctionId> {
        let mut spent: Vec<_> = self.spent.iter().collect();
        spent.sort_by_key(|(_, time)| Reverse(**time));
        let mut remaining = self.spent.values().sum::<Duration>() / 2;
        let counts = |(function, time): (&FunctionId, &Duration)| {
            let counts = !remaining.is_zero();
            remaining = remaining.saturating_sub(*time);
            counts.then_some(*function)
        };
        spent.into_iter().map_while(counts).collect()
    }
}

#[derive(Default)]
pub(crate) struct Watchdog {
    timing: Mutex<StepTiming>,
    disabled: Mutex<BTreeSet<FunctionId>>,
}

impl Watchdog {
    pub fn disable_functions(&self, functions: impl Iterator<Item = FunctionId>) {
        lock(&self.disabled).extend(functions);
    }

    pub fn begin(&self, limit: Duration) {
        *lock(&self.timing) =
            StepTiming { deadline: Instant::now().checked_add(limit), ..StepTiming::default() };
    }

    /// Returns the responsible functions, if the step was stopped.
    pub fn end(&self, error: Option<&Error>) -> Option<Vec<FunctionId>> {
        let mut timing = std::mem::take(&mut *lock(&self.timing));
        if timing.exhausted || error.is_some_and(|error| error.all().any(is_exhaustion)) {
            return Some(timing.running.iter().map(|(function, _)| *function).collect());
        }
        timing.switch_to(None);
        timing.timed_out.then(|| timing.find_slowest())
    }

    pub fn may_start(&self, w: &State, function: FunctionId) -> bool {
        let mut timing = lock(&self.timing);
        timing.exhausted |= w.get_last_uncaught_error().is_some_and(is_exhaustion);
        let is_allowed =
            !timing.timed_out && !timing.exhausted && !lock(&self.disabled).contains(&function);
        if is_allowed {
            timing.switch_to(Some(function));
        }
        is_allowed
    }

    /// Runs `work` while another thread enforces the deadlines.
    pub fn supervise<T>(&self, stop: StopHandle, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            let (_running, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                while finished.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let mut timing = lock(&self.timing);
                    if timing.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                        timing.timed_out = true;
                        stop.stop();
                    }
                }
            });
            work()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slowest_functions_are_responsible_and_not_the_last() {
        let slowest = |times: &[u64]| {
            let spent = (0..)
                .map(FunctionId)
                .zip(times.iter().copied().map(Duration::from_millis))
                .collect();
            StepTiming { spent, ..StepTiming::default() }.find_slowest()
        };
        assert_eq!(slowest(&[5, 990, 5]), [FunctionId(1)]);
        assert_eq!(slowest(&[300, 50, 400, 250]), [2, 0].map(FunctionId));
        assert!(slowest(&[]).is_empty());
    }
}
