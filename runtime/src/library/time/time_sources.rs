//! Time sources: callbacks that run at the start of a later frame.

use crate::error::Result;
use crate::heap::Array;
use crate::library::collections::structures::{allow_missing, handle_index};
use crate::value::{RefKind, Value};
use crate::vm::State;
use std::collections::{BTreeMap, BTreeSet};

mod frame;
mod saved;

pub(crate) use saved::{TIME_SOURCE_RESTARTS, TIME_SOURCES};

functions! {
    time_source_create,
    time_source_reconfigure,
    time_source_destroy,
    time_source_exists,
    time_source_start,
    time_source_stop,
    time_source_pause,
    time_source_resume,
    time_source_reset,
    time_source_get_state,
    time_source_get_period,
    time_source_get_units,
    time_source_get_time_remaining,
    time_source_get_reps_completed,
    time_source_get_reps_remaining,
    time_source_get_parent,
    time_source_get_children,
    time_seconds_to_bpm = ["time_seconds_to_bpm", "time_bpm_to_seconds"],
    call_later,
    call_cancel,
}

/// The indexes of `time_source_global` and `time_source_game`, and their count.
const GLOBAL: usize = 0;
const GAME: usize = 1;
const BUILT_IN: usize = 2;
const MIN_PERIOD_SECONDS: f64 = 1e-6;

choices! {
    pub enum Units: "`time_source_units_seconds` or `time_source_units_frames`" {
        Seconds = 0,
        Frames = 1,
    }
}

choices! {
    pub enum Expiry: "`time_source_expire_nearest` or `time_source_expire_after`" {
        Nearest = 0,
        After = 1,
    }
}

/// In the order of the `time_source_state_*` constants.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Initial,
    Active,
    Paused,
    Stopped,
}

#[derive(Clone, Copy)]
struct Plan {
    period: f64,
    units: Units,
    callback: Value,
    /// An array, or `undefined`.
    arguments: Value,
    /// `None` for no end.
    repetitions: Option<u64>,
    expiry: Expiry,
}

#[derive(Clone)]
struct Source {
    /// `None` for the built-in sources and those of `call_later`.
    parent: Option<usize>,
    children: BTreeSet<usize>,
    /// `None` for the built-in sources.
    plan: Option<Plan>,
    phase: Phase,
    remaining: f64,
    /// The repetitions since the last start.
    completed: u64,
    /// The repetitions between the last reset and the last start.
    completed_before_start: u64,
}

impl Source {
    fn new(parent: Option<usize>, plan: Option<Plan>, phase: Phase) -> Source {
        let (children, remaining) = (BTreeSet::new(), plan.map_or(0.0, |plan| plan.period));
        Source { parent, children, plan, phase, remaining, completed: 0, completed_before_start: 0 }
    }

    /// Whether `call_later` created it.
    fn is_delayed_call(&self) -> bool {
        self.parent.is_none() && self.plan.is_some()
    }

    fn is_finished(&self) -> bool {
        let repetitions = self.plan.and_then(|plan| plan.repetitions);
        repetitions.is_some_and(|count| self.completed >= count.max(1))
    }

    fn count_completed(&self) -> u64 {
        self.completed.saturating_add(self.completed_before_start)
    }

    fn reset_timer(&mut self) {
        self.remaining = self.plan.map_or(0.0, |plan| plan.period);
    }

    /// Resets the timer and the remaining repetitions, but not the completed ones.
    fn soft_reset(&mut self) {
        (self.completed_before_start, self.completed) = (self.count_completed(), 0);
        self.reset_timer();
    }

    fn change_phase(&mut self, from: Phase, to: Phase) {
        if self.phase == from {
            self.phase = to;
        }
    }
}

#[derive(Clone)]
pub(crate) struct TimeSources {
    sources: BTreeMap<usize, Source>,
    /// Indexes are never used twice, so a parent's is below its children's.
    next_index: usize,
}

impl Default for TimeSources {
    fn default() -> TimeSources {
        let sources = (0..BUILT_IN).map(|index| (index, Source::new(None, None, Phase::Active)));
        TimeSources { sources: sources.collect(), next_index: BUILT_IN }
    }
}

impl TimeSources {
    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        for plan in self.sources.values_mut().filter_map(|source| source.plan.as_mut()) {
            visit(&mut plan.callback);
            visit(&mut plan.arguments);
        }
    }

    /// The indexes of `roots` and their descendants in preorder, without each subtree whose root
    /// fails `predicate`.
    fn list_subtrees(
        &self,
        roots: impl DoubleEndedIterator<Item = usize>,
        predicate: impl Fn(&Source) -> bool,
    ) -> Vec<usize> {
        let (mut stack, mut indexes): (Vec<usize>, _) = (roots.rev().collect(), Vec::new());
        while let Some(index) = stack.pop() {
            let source = &self.sources[&index];
            if predicate(source) {
                indexes.push(index);
                stack.extend(source.children.iter().rev());
            }
        }
        indexes
    }

    fn update_each(&mut self, indexes: &[usize], update: impl Fn(&mut Source)) {
        for index in indexes {
            self.sources.get_mut(index).map(&update);
        }
    }

    /// Applies `update` to the source at `root` and to its descendants.
    fn update_tree(&mut self, root: usize, update: impl Fn(&mut Source)) {
        self.update_each(&self.list_subtrees([root].into_iter(), |_| true), update);
    }
}

/// The index and the source that `handle` names. Those of `call_later` are included.
fn find_any_source(w: &State, handle: Value) -> Option<(usize, &Source)> {
    let index = handle_index(w, RefKind::TimeSource, handle)?;
    Some((index, w.library.time_sources.sources.get(&index)?))
}

/// The source that `handle` names for a `time_source_*` function, which ignores a missing one.
fn find_source(w: &State, handle: Value) -> Result<Option<(usize, &Source)>> {
    let found = find_any_source(w, handle).filter(|(_, source)| !source.is_delayed_call());
    allow_missing(w, RefKind::TimeSource, handle, found)
}

/// The index of the source that `handle` names, if it is at least `min_index`. The built-in sources
/// ignore most operations.
fn find_index(w: &State, handle: Value, min_index: usize) -> Result<Option<usize>> {
    Ok(find_source(w, handle)?.map(|(index, _)| index).filter(|index| *index >= min_index))
}

/// The plan and the source that `handle` names, or `None` for a missing or built-in one.
fn find_plan(w: &State, handle: Value) -> Result<Option<(Plan, &Source)>> {
    Ok(find_source(w, handle)?.and_then(|(_, source)| Some((source.plan?, source))))
}

fn handle(w: &State, index: usize) -> Value {
    w.dialect().handle(RefKind::TimeSource, index as i32)
}

fn plan(
    w: &State,
    period: f64,
    units: Units,
    callback: Value,
    arguments: Option<Array>,
    repetitions: Option<i64>,
    expiry: Option<Expiry>,
) -> Result<Plan> {
    if w.callable(callback).is_none() {
        return Err(w.expected("a function", callback).prefixed("the callback "));
    }
    if let Some(count @ ..-1) = repetitions {
        let fault = w.expected("-1 or more", Value::real(count as f64));
        return Err(fault.prefixed("the repetition count "));
    }
    Ok(Plan {
        period: if units == Units::Frames {
            period.floor().max(1.0)
        } else {
            period.max(MIN_PERIOD_SECONDS)
        },
        units,
        callback,
        arguments: arguments.map_or(Value::UNDEFINED, Array::value),
        repetitions: repetitions.unwrap_or(1).try_into().ok(),
        expiry: expiry.unwrap_or(Expiry::After),
    })
}

fn add(w: &mut State, source: Source) -> Result<Value> {
    w.heap.hold_outside(size_of::<Source>())?;
    let index = w.library.time_sources.next_index;
    if let Some(parent) = source.parent {
        w.library.time_sources.update_each(&[parent], |parent| _ = parent.children.insert(index));
    }
    w.library.time_sources.next_index += 1;
    w.library.time_sources.sources.insert(index, source);
    Ok(handle(w, index))
}

fn remove_tree(w: &mut State, root: usize) {
    let mut doomed = vec![root];
    while let Some(index) = doomed.pop() {
        let Some(source) = w.library.time_sources.sources.remove(&index) else { continue };
        w.heap.release_outside(size_of::<Source>());
        if let Some(parent) = source.parent {
            w.library
                .time_sources
                .update_each(&[parent], |parent| _ = parent.children.remove(&index));
        }
        doomed.extend(source.children);
    }
}

/// A new source that, once started, calls `callback` with the elements of `arguments` after each
/// period. It does so once, or `repetitions` times, or without end for -1. Returns -1 if `parent`
/// does not exist.
#[allow(clippy::too_many_arguments)]
pub fn time_source_create(
    w: &mut State,
    parent: Value,
    period: f64,
    units: Units,
    callback: Value,
    arguments: Option<Array>,
    repetitions: Option<i64>,
    expiry: Option<Expiry>,
) -> Result<Value> {
    let plan = plan(w, period, units, callback, arguments, repetitions, expiry)?;
    let Some(parent) = find_index(w, parent, GLOBAL)? else { return Ok(Value::real(-1.0)) };
    add(w, Source::new(Some(parent), Some(plan), Phase::Initial))
}

/// Gives a source the settings of `time_source_create` anew, and resets it.
#[allow(clippy::too_many_arguments)]
pub fn time_source_reconfigure(
    w: &mut State,
    source: Value,
    period: f64,
    units: Units,
    callback: Value,
    arguments: Option<Array>,
    repetitions: Option<i64>,
    expiry: Option<Expiry>,
) -> Result<()> {
    let plan = plan(w, period, units, callback, arguments, repetitions, expiry)?;
    let Some(index) = find_index(w, source, BUILT_IN)? else { return Ok(()) };
    w.library.time_sources.update_each(&[index], |source| source.plan = Some(plan));
    time_source_reset(w, source)
}

/// Frees a source. One that has children is kept unless `with_children` is true. A built-in source
/// loses only its children.
pub fn time_source_destroy(
    w: &mut State,
    source: Value,
    with_children: Option<bool>,
) -> Result<()> {
    let Some((root, source)) = find_source(w, source)? else { return Ok(()) };
    if source.children.is_empty() || with_children == Some(true) {
        let indexes = source.children.clone().into_iter().chain([root]);
        indexes.filter(|index| *index >= BUILT_IN).for_each(|index| remove_tree(w, index));
    }
    Ok(())
}

/// Whether `source` names a time source that has not been destroyed.
pub fn time_source_exists(w: &State, source: Value) -> bool {
    matches!(find_source(w, source), Ok(Some(_)))
}

/// Starts a source with a full period and all its repetitions, and activates its descendants.
pub fn time_source_start(w: &mut State, source: Value) -> Result<()> {
    let Some(index) = find_index(w, source, GAME)? else { return Ok(()) };
    w.library.time_sources.update_each(&[index], Source::soft_reset);
    w.library.time_sources.update_tree(index, |source| {
        if source.is_finished() {
            source.soft_reset();
        }
        source.phase = Phase::Active;
    });
    Ok(())
}

/// Stops a source and its descendants, and resets their timers. It skips any that has not started
/// or has finished.
pub fn time_source_stop(w: &mut State, source: Value) -> Result<()> {
    let Some(index) = find_index(w, source, BUILT_IN)? else { return Ok(()) };
    w.library.time_sources.update_tree(index, |source| {
        if source.phase != Phase::Initial && !source.is_finished() {
            source.phase = Phase::Stopped;
            source.reset_timer();
        }
    });
    Ok(())
}

/// Pauses a source and its descendants, where they are active. `time_source_global` cannot pause.
pub fn time_source_pause(w: &mut State, source: Value) -> Result<()> {
    let Some(index) = find_index(w, source, GAME)? else { return Ok(()) };
    w.library.time_sources.update_tree(index, |it| it.change_phase(Phase::Active, Phase::Paused));
    Ok(())
}

/// Resumes a source and its descendants, where they are paused.
pub fn time_source_resume(w: &mut State, source: Value) -> Result<()> {
    let Some(index) = find_index(w, source, GLOBAL)? else { return Ok(()) };
    let sources = &mut w.library.time_sources;
    let resume = |source: &mut Source| source.change_phase(Phase::Paused, Phase::Active);
    // A version 1 save may hold `time_source_global` as paused.
    if index == GLOBAL {
        sources.update_each(&[index], resume)
    } else {
        sources.update_tree(index, resume)
    }
    Ok(())
}

/// Resets a source's timer and repetitions, and puts it and its descendants in the initial state.
pub fn time_source_reset(w: &mut State, source: Value) -> Result<()> {
    let Some(index) = find_index(w, source, BUILT_IN)? else { return Ok(()) };
    w.library.time_sources.update_tree(index, |source| source.phase = Phase::Initial);
    w.library.time_sources.update_each(&[index], |source| {
        (source.completed, source.completed_before_start) = (0, 0);
        source.reset_timer();
    });
    Ok(())
}

/// One of the `time_source_state_*` constants, or `undefined` for `time_source_global`.
pub fn time_source_get_state(w: &State, source: Value) -> Result<Option<usize>> {
    let found = find_source(w, source)?.filter(|(index, _)| *index != GLOBAL);
    Ok(found.map(|(_, source)| source.phase as usize))
}

/// The period, in the source's units.
pub fn time_source_get_period(w: &State, source: Value) -> Result<Option<f64>> {
    Ok(find_plan(w, source)?.map(|(plan, _)| plan.period))
}

/// One of the `time_source_units_*` constants.
pub fn time_source_get_units(w: &State, source: Value) -> Result<Option<usize>> {
    Ok(find_plan(w, source)?.map(|(plan, _)| plan.units as usize))
}

/// How long until the next call, in the source's units.
pub fn time_source_get_time_remaining(w: &State, source: Value) -> Result<Option<f64>> {
    Ok(find_plan(w, source)?.map(|(_, source)| source.remaining.max(0.0)))
}

/// How many calls there have been since the last reset.
pub fn time_source_get_reps_completed(w: &State, source: Value) -> Result<Option<f64>> {
    Ok(find_plan(w, source)?.map(|(_, source)| source.count_completed() as f64))
}

/// How many calls are still to come, or `undefined` if they have no end.
pub fn time_source_get_reps_remaining(w: &State, source: Value) -> Result<Option<f64>> {
    let Some((plan, source)) = find_plan(w, source)? else { return Ok(None) };
    Ok(plan.repetitions.map(|count| count.saturating_sub(source.completed) as f64))
}

/// The source that this one is under, or `undefined`.
pub fn time_source_get_parent(w: &State, source: Value) -> Result<Option<Value>> {
    Ok(find_source(w, source)?.and_then(|(_, source)| Some(handle(w, source.parent?))))
}

/// A new array of the sources directly under this one.
pub fn time_source_get_children(w: &State, source: Value) -> Result<Option<Vec<Value>>> {
    let Some((_, source)) = find_source(w, source)? else { return Ok(None) };
    Ok(Some(source.children.iter().map(|child| handle(w, *child)).collect()))
}

/// Turns the seconds of one beat into beats per minute, or the reverse. An `amount` that is not
/// positive returns `infinity`.
pub fn time_seconds_to_bpm(amount: f64) -> f64 {
    if amount > 0.0 { 60.0 / amount } else { f64::INFINITY }
}

/// Calls `callback` after a period, and after each further one if `repeats`. Gives a handle for
/// `call_cancel`.
pub fn call_later(
    w: &mut State,
    period: f64,
    units: Units,
    callback: Value,
    repeats: Option<bool>,
) -> Result<Value> {
    let repetitions = if repeats == Some(true) { -1 } else { 1 };
    let plan = plan(w, period, units, callback, None, Some(repetitions), None)?;
    add(w, Source::new(None, Some(plan), Phase::Active))
}

/// Cancels a `call_later`, unless it is over.
pub fn call_cancel(w: &mut State, call: Value) {
    if let Some((index, _)) = find_any_source(w, call).filter(|(_, it)| it.is_delayed_call()) {
        remove_tree(w, index);
    }
}
