//! Timeouts for code that does not terminate, applied identically on every engine.
//!
//! No two engines are at the same point when a timeout expires. So a step that times out is rolled
//! back, and repeated with the responsible functions disabled. One run records these timeouts. The
//! others replay them, and never start what it skipped.

use crate::output_buffer::{OutputBuffer, Stream};
use crate::watchdog::Watchdog;
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::abi::program::FunctionId;
use gml2rs_runtime::abi::snapshots::{clone_with_arena, into_arena};
use gml2rs_runtime::{Error, World};
use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Multiplies the timeout of a replay, which should never reach it.
const REPLAY_TIMEOUT_FACTOR: u32 = 60;
/// Steps may take the whole limit this many times in a row, but only this fraction of it on average.
/// Otherwise hundreds of frames could each take just under the limit.
const BURST: u32 = 10;
/// In place of a function: the whole step is skipped.
const WHOLE_STEP: FunctionId = FunctionId(u32::MAX);

pub(crate) struct Timeouts {
    watchdog: Arc<Watchdog>,
    output_buffer: Arc<OutputBuffer>,
    limit: Duration,
    /// The time that the following steps may use beyond their average.
    credit: Duration,
    is_replay: bool,
    step: u32,
    /// Steps, each with a function that is disabled from then on.
    entries: BTreeSet<(u32, FunctionId)>,
    /// The arena of the last copy. Fresh memory for each would take most of a large mod's run.
    spare_arena: Vec<u64>,
}

impl Timeouts {
    /// Replays the timeouts in `file`, if that exists.
    pub fn new(
        watchdog: Arc<Watchdog>,
        output_buffer: Arc<OutputBuffer>,
        limit: Duration,
        file: Option<&Path>,
    ) -> Result<Timeouts, String> {
        let mut timeouts = Timeouts {
            watchdog,
            output_buffer,
            limit,
            credit: limit.saturating_mul(BURST),
            is_replay: false,
            step: 0,
            entries: BTreeSet::new(),
            spare_arena: Vec::new(),
        };
        let Some(file) = file else { return Ok(timeouts) };
        let read_error =
            |cause: &dyn std::fmt::Display| format!("cannot read `{}`: {cause}", file.display());
        let text = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(timeouts),
            text => text.map_err(|error| read_error(&error))?,
        };
        for line in text.lines() {
            let entry = line
                .split_once(' ')
                .and_then(|(a, b)| a.parse().ok().zip(b.parse().ok().map(FunctionId)));
            timeouts.entries.insert(
                entry.ok_or_else(|| {
                    read_error(&format!("expected `STEP FUNCTION`, got `{line}`"))
                })?,
            );
        }
        Ok(Timeouts {
            is_replay: true,
            limit: limit.saturating_mul(REPLAY_TIMEOUT_FACTOR),
            ..timeouts
        })
    }

    pub fn save(&self, file: Option<&Path>) -> Result<(), String> {
        let Some(file) = file.filter(|_| !self.is_replay) else { return Ok(()) };
        let lines = self.entries.iter().map(|(step, function)| format!("{step} {}\n", function.0));
        std::fs::write(file, lines.collect::<String>())
            .map_err(|cause| format!("cannot write `{}`: {cause}", file.display()))
    }

    /// The functions that are disabled from this step on.
    fn get_newly_disabled(&self) -> impl Iterator<Item = FunctionId> + use<'_> {
        self.entries
            .range((self.step, FunctionId(0))..(self.step, WHOLE_STEP))
            .map(|(_, function)| *function)
    }

    fn is_step_skipped(&self) -> bool {
        self.entries.contains(&(self.step, WHOLE_STEP))
    }

    /// The error is the responsible functions, if the work was stopped.
    fn run_with_timeout<T>(
        &self,
        world: &mut World,
        limit: Duration,
        work: impl FnOnce(&mut World) -> Result<T, Error>,
    ) -> Result<Result<T, Error>, Vec<FunctionId>> {
        self.watchdog.disable_functions(self.get_newly_disabled());
        self.watchdog.begin(limit);
        self.output_buffer.begin_buffering();
        let result = work(world);
        let responsible = self.watchdog.end(result.as_ref().err());
        self.output_buffer.end_buffering(responsible.is_none());
        if responsible.is_some() && self.is_replay {
            self.output_buffer.write(
                Stream::Errors,
                &format!(
                    "error: step {} exceeded a limit on this engine, but not on the reference",
                    self.step
                ),
            );
        }
        responsible.map_or(Ok(result), Err)
    }

    fn clone_world(&mut self, world: &mut World) -> World {
        clone_with_arena(world, std::mem::take(&mut self.spare_arena))
    }

    /// Runs `work` on a copy of the world. Returns `None` after a timeout.
    pub fn try_on_copy<T>(
        &mut self,
        world: &mut World,
        work: impl FnOnce(&mut World) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        self.step += 1;
        if self.is_step_skipped() {
            return None;
        }
        let mut copy = self.clone_world(world);
        let result = self.run_with_timeout(&mut copy, self.limit, work).ok();
        self.spare_arena = into_arena(copy);
        self.entries.extend(result.is_none().then_some((self.step, WHOLE_STEP)));
        result
    }

    /// Runs one step, and disables the functions that do not terminate.
    pub fn advance(
        &mut self,
        world: &mut World,
        work: impl Fn(&mut World) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.step += 1;
        let max_credit = self.limit.saturating_mul(BURST);
        self.credit = self.credit.saturating_add(self.limit / BURST).min(max_credit);
        let limit = if self.is_replay { self.limit } else { self.limit.min(self.credit) };
        let mut outcome = Ok(());
        while !self.is_step_skipped() {
            let before = (!self.is_replay).then(|| self.clone_world(world));
            let started = Instant::now();
            match (self.run_with_timeout(world, limit, &work), before) {
                (Ok(result), before) => {
                    self.credit = self.credit.saturating_sub(started.elapsed());
                    outcome = result;
                    self.spare_arena = before.map(into_arena).unwrap_or_default();
                }
                (Err(_), None) => {}
                (Err(responsible), Some(before)) => {
                    *world = before;
                    let responsible =
                        if responsible.is_empty() { vec![WHOLE_STEP] } else { responsible };
                    self.entries
                        .extend(responsible.into_iter().map(|function| (self.step, function)));
                    continue;
                }
            }
            break;
        }
        self.watchdog.disable_functions(self.get_newly_disabled());
        // A function of a load that was rolled back has no name.
        for info in
            self.get_newly_disabled().filter_map(|it| world.as_state().find_function_info(it))
        {
            let note = format!(
                "note: `{}` ({}) exceeded the timeout or a resource limit, and is disabled",
                info.name, info.file
            );
            self.output_buffer.write(Stream::Errors, &note);
        }
        outcome
    }
}
