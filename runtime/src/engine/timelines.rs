//! Which copy of a world made each instance.
//!
//! A world and its clone give the same ids to different instances. So each copy is a timeline, and
//! the host's [`Instance`](crate::api::Instance) names one beside its id.

use crate::vm::State;
use crate::vm::instances::{ALL, field};
use std::sync::atomic::{AtomicU64, Ordering};

const FIRST_PRUNING: usize = 16;

pub(crate) struct Timelines {
    pub own: u64,
    /// The first id of each run that one timeline made, and that timeline. It starts at id 0.
    runs: Vec<(i32, u64)>,
    prune_at: usize,
}

fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Default for Timelines {
    fn default() -> Timelines {
        let own = unique();
        Timelines { own, runs: vec![(0, own)], prune_at: FIRST_PRUNING }
    }
}

impl Clone for Timelines {
    fn clone(&self) -> Timelines {
        Timelines { own: unique(), runs: self.runs.clone(), prune_at: self.prune_at }
    }
}

impl Timelines {
    #[inline]
    fn run_of(&self, id: i32) -> usize {
        self.runs.partition_point(|(first, _)| *first <= id).saturating_sub(1)
    }

    /// Right for a live instance. That of a destroyed one may have been forgotten.
    #[inline]
    pub fn of(&self, id: i32) -> u64 {
        self.runs[self.run_of(id)].1
    }
}

impl State {
    #[inline]
    pub(crate) fn note_new_id(&mut self, id: i32) {
        let timelines = &self.engine.timelines;
        if timelines.runs.last().is_none_or(|(_, last)| *last != timelines.own) {
            self.begin_run(id);
        }
    }

    #[cold]
    fn begin_run(&mut self, first: i32) {
        let timelines = &self.engine.timelines;
        if timelines.runs.len() >= timelines.prune_at {
            let ids = self.instances_of(ALL).map(|it| self.number_field(it, field::ID) as i32);
            let mut needed = vec![false; timelines.runs.len()];
            needed[0] = true;
            ids.for_each(|id| needed[timelines.run_of(id)] = true);
            let (timelines, mut needed) = (&mut self.engine.timelines, needed.into_iter());
            timelines.runs.retain(|_| needed.next() == Some(true));
            timelines.prune_at = FIRST_PRUNING.max(timelines.runs.len() * 2);
        }
        self.engine.timelines.runs.push((first, self.engine.timelines.own));
    }
}
