//! Waiting scripts in a save. A frame names its function, the place at which it waits, and its locals.

mod resume_points;
mod resume_target;

pub(crate) use resume_points::RESUME_POINTS;

use super::{CALLER, ORDER_AND_DEPTH, OTHER, PLACE, Scheduler, THIS, WITH_LOOPS};
use crate::error::{Error, ErrorKind, Result, StackFrame};
use crate::heap::Block;
use crate::value::{FunctionId, Value};
use crate::vm::State;
use crate::vm::scope::WithLoop;
use crate::vm::serialization::{Part, Reader, Writer, ensure};
use crate::vm::state::root_array;
use resume_points::{SavedPoints, read_resume_points};
use resume_target::{FrameLayout, Mismatch, ResumeTarget};
use rustc_hash::FxHashMap;

/// Bound the search in [`read_threads`].
const MAX_GUESSED_WITH_DEPTH: u32 = 4;
const MAX_READ_ATTEMPTS: usize = 256;

pub(crate) const THREADS: Part = Part { name: "threads", write: write_threads, read: read_threads };

/// What many frames share is written once, where it is first met, and by its number afterwards.
#[derive(Default)]
struct Written {
    places: FxHashMap<Value, usize>,
    /// Forked scripts share the targets of a `with`. Which do so in the heap depends on collections.
    targets_by_value: FxHashMap<Value, usize>,
    targets_by_bytes: FxHashMap<Vec<u8>, usize>,
}

/// The due time and the innermost frame of each thread, in the order in which they waited.
fn collect_threads(w: &State) -> Vec<(f64, Block)> {
    let mut threads = Vec::new();
    for (due, queue) in &w.scheduler.sleeping {
        let frames = w.heap.elements(root_array(*queue)).filter_map(Value::as_block);
        threads.extend(frames.map(|innermost| (f64::from_bits(*due), innermost)));
    }
    threads.sort_by_key(|(_, innermost)| w.heap.block_get(*innermost, ORDER_AND_DEPTH).bits());
    threads
}

/// `innermost`, then its callers.
pub(super) fn iterate_frames(w: &State, innermost: Block) -> impl Iterator<Item = Block> {
    std::iter::successors(Some(innermost), |frame| w.heap.block_get(*frame, CALLER).as_block())
}

fn write_threads(out: &mut Writer<'_>) {
    let w = out.w;
    out.put(&w.scheduler.frame);
    out.put(&[w.scheduler.time_scale, w.scheduler.clock]);
    let mut written = Written::default();
    out.list(collect_threads(w), |out, (due, innermost)| {
        out.put(&due);
        out.list(iterate_frames(w, innermost), |out, frame| written.frame(out, frame));
    });
}

impl Written {
    fn frame(&mut self, out: &mut Writer<'_>, frame: Block) {
        let slot = |index| out.w.heap.block_get(frame, index);
        let (w, place, scopes) = (out.w, slot(PLACE), [slot(THIS), slot(OTHER)]);
        let outline = w.outline(w.frame_function(frame));
        let wait = &outline.waits[place.tag() as usize - 1];
        let next = self.places.len();
        let number = *self.places.entry(place).or_insert(next);
        out.count(number);
        if number == next {
            out.function(w.frame_function(frame));
            out.bits(outline.fingerprint);
            out.text(&wait.site);
            out.put(&wait.locals);
        }
        out.put(&scopes);
        let mut slots = w.heap.block_values(frame).skip(WITH_LOOPS);
        for _ in 0..wait.with_depth {
            let with =
                WithLoop::from_values(std::array::from_fn(|_| slots.next().unwrap_or_default()));
            out.put(&[with.outer_this, with.outer_other]);
            self.targets(out, with);
            out.put(&with.next);
            out.put(&with.skips_destroyed);
        }
        slots.for_each(|local| out.put(&local.if_set()));
    }

    fn targets(&mut self, out: &mut Writer<'_>, with: WithLoop) {
        if let Some(number) = self.targets_by_value.get(&with.targets) {
            return out.count(*number);
        }
        let bytes = out.aside(|out| match with.targets.as_block() {
            Some(block) => out.list(out.w.heap.block_values(block), Writer::value),
            None => out.list([with.targets], Writer::value),
        });
        let next = self.targets_by_bytes.len();
        let number = *self.targets_by_bytes.entry(bytes.clone()).or_insert(next);
        self.targets_by_value.insert(with.targets, number);
        out.count(number);
        if number == next {
            out.raw(&bytes);
        }
    }
}

/// A resume point at which frames of the save wait.
struct ResolvedLayout<'a> {
    saved: FrameLayout<'a>,
    with_depth: u32,
    target: std::result::Result<ResumeTarget, Mismatch>,
}

/// One attempt to read the part.
struct ThreadReader<'a, 'b> {
    saved_points: &'b SavedPoints<'a>,
    /// One for each layout whose `with` depth is unknown, in the order in which they are read.
    guessed_depths: &'b mut Vec<u32>,
    used_guess_count: usize,
    layouts: Vec<ResolvedLayout<'a>>,
    with_targets: Vec<Block>,
}

/// A save of the first release does not say how many `with` loops a frame has, so for an edited
/// function this searches for the depths under which the whole part parses.
fn read_threads(input: &mut Reader<'_>) -> Result<()> {
    let saved_points = input.read_other_part(RESUME_POINTS.name, read_resume_points)?;
    let mut guessed_depths = Vec::new();
    let mut attempt_count = 0;
    loop {
        let mut reader = ThreadReader {
            saved_points: &saved_points,
            guessed_depths: &mut guessed_depths,
            used_guess_count: 0,
            layouts: Vec::new(),
            with_targets: Vec::new(),
        };
        let Err(fault) = input.try_read(|input| reader.read_scheduler(input)) else {
            return Ok(());
        };
        attempt_count += 1;
        while guessed_depths.pop_if(|depth| *depth == MAX_GUESSED_WITH_DEPTH).is_some() {}
        match guessed_depths.last_mut() {
            Some(depth) if attempt_count < MAX_READ_ATTEMPTS => *depth += 1,
            _ => return Err(fault),
        }
    }
}

fn ensure_in_program(w: &State, function: FunctionId) -> Result<()> {
    let program = w.linked.programs.get(w.function(function).program.index());
    ensure(
        program.is_some(),
        format_args!(
            "a coroutine is suspended in the built-in function `{}`",
            w.function(function).name
        ),
    )
}

impl<'a> ThreadReader<'a, '_> {
    fn read_scheduler(&mut self, input: &mut Reader<'a>) -> Result<()> {
        let (frame, [time_scale, clock]): (u64, [f64; 2]) = (input.get()?, input.get()?);
        let is_time = |time: f64| time.is_sign_positive() && !time.is_nan();
        ensure(
            (0.0..f64::INFINITY).contains(&time_scale) && is_time(clock),
            format_args!("the time scale {time_scale} or the clock {clock} is out of range"),
        )?;
        let mut scheduler = Scheduler { frame, time_scale, clock, ..Scheduler::default() };
        input.incompatible_coroutines.clear();
        for _ in 0..input.count()? {
            let due: f64 = input.get()?;
            ensure(is_time(due), format_args!("a coroutine's due time {due} is out of range"))?;
            let Some(innermost) = self.read_thread(input)? else { continue };
            let heap = &mut input.w.heap;
            scheduler.waits += 1;
            scheduler.thread_count += 1;
            heap.words[innermost.slot(ORDER_AND_DEPTH)] |= scheduler.waits << 16;
            let queue = scheduler
                .sleeping
                .entry(due.to_bits())
                .or_insert_with(|| heap.new_array(&[]).value());
            heap.array_push(root_array(*queue), innermost.value())?;
        }
        input.w.scheduler = scheduler;
        input.expect_end()
    }

    /// Returns the innermost frame, or `None` for a coroutine that cannot resume.
    fn read_thread(&mut self, input: &mut Reader<'a>) -> Result<Option<Block>> {
        let frame_count = input.count()?;
        ensure(frame_count > 0, "a coroutine has 0 stack frames")?;
        let mut layout_indexes = Vec::new();
        let mut frames = Vec::new();
        let mut first_mismatch = None;
        for depth in 0..frame_count {
            let index = input.number::<usize>()?.min(self.layouts.len());
            if index == self.layouts.len() {
                let layout = self.read_layout(input)?;
                self.layouts.push(layout);
            }
            let expected_site = if depth == 0 { "wait" } else { "call" };
            let is_valid = self.layouts[index].saved.site.starts_with(expected_site);
            ensure(
                is_valid,
                format_args!(
                    "stack frame {depth} of a coroutine is at `{}`, expected a `{expected_site}`",
                    self.layouts[index].saved.site
                ),
            )?;
            layout_indexes.push(index);
            match self.read_frame(input, index)? {
                Ok(frame) => frames.push(frame),
                Err(mismatch) => _ = first_mismatch.get_or_insert((depth, mismatch)),
            }
        }
        if let Some((depth, mismatch)) = first_mismatch {
            let describe = |index: usize| self.layouts[index].describe_frame(&input.w);
            let stack: Vec<_> = layout_indexes.into_iter().map(describe).collect();
            let message = format!(
                "the saved coroutine `{}` cannot resume in `{}`: {mismatch}",
                stack[frame_count - 1].function,
                stack[depth].function,
            );
            let error = Error::with_kind(ErrorKind::IncompatibleCoroutine, message);
            input.incompatible_coroutines.push(error.with_stack(stack));
            return Ok(None);
        }
        for [callee, caller] in frames.array_windows() {
            input.w.heap.block_set(*callee, CALLER, caller.value());
        }
        Ok(Some(frames[0]))
    }

    fn read_layout(&mut self, input: &mut Reader<'a>) -> Result<ResolvedLayout<'a>> {
        let function = input.function()?;
        let fingerprint = input.bits()?;
        let site = input.text()?;
        let local_names = input.list(Reader::text)?;
        if let Ok(function) = function {
            ensure_in_program(&input.w, function)?;
        }
        let point = self.saved_points.get(&(function, fingerprint, site)).copied();
        let saved = FrameLayout { function, fingerprint, site, local_names, point };

        let w = &input.w;
        let unedited = saved.find_unedited_target(w);
        let with_depth = match (&unedited, point) {
            (Some(target), _) => target.get_wait(w).with_depth,
            (None, Some(point)) => point.with_depth,
            (None, None) => self.guess_with_depth(),
        };
        let target =
            unedited.map_or_else(|| saved.find_edited_target(w), Ok).and_then(
                |target| match target.get_wait(w).with_depth {
                    expected if expected == with_depth => Ok(target),
                    expected => Err(Mismatch::WithDepth { saved: with_depth, expected }),
                },
            );
        if let Ok(target) = &target {
            input.wake(input.w.function(target.function).program)?;
        }
        Ok(ResolvedLayout { saved, with_depth, target })
    }

    fn guess_with_depth(&mut self) -> u32 {
        if self.used_guess_count == self.guessed_depths.len() {
            self.guessed_depths.push(0);
        }
        self.used_guess_count += 1;
        self.guessed_depths[self.used_guess_count - 1]
    }

    fn read_frame(
        &mut self,
        input: &mut Reader<'a>,
        layout_index: usize,
    ) -> Result<std::result::Result<Block, Mismatch>> {
        let ResolvedLayout { saved, with_depth, target } = &self.layouts[layout_index];
        let mut slots =
            vec![Value::UNDEFINED, Value::UNDEFINED, Value::from_bits((*with_depth).into())];
        slots.extend(input.get::<[Value; 2]>()?);
        for _ in 0..*with_depth {
            slots.extend(read_with(input, &mut self.with_targets)?.to_values());
        }
        let read_local = |_| Ok(input.get::<Option<Value>>()?.unwrap_or(Value::UNSET));
        let locals: Vec<Value> = saved.local_names.iter().map(read_local).collect::<Result<_>>()?;
        Ok(target.as_ref().map_err(Mismatch::clone).and_then(|target| {
            slots[PLACE] = Value::tagged(target.point + 1, target.function.0);
            slots.extend(target.select_locals(&input.w, &locals)?);
            Ok(input.w.heap.new_block(slots))
        }))
    }
}

impl ResolvedLayout<'_> {
    /// The line is that of the code which wrote the save.
    fn describe_frame(&self, w: &State) -> StackFrame {
        let (function, file) = match self.saved.function.map(|function| w.function(function)) {
            Ok(info) => (info.name.to_string(), info.file.to_string()),
            Err(name) => (name.to_owned(), String::new()),
        };
        StackFrame { function, file, line: self.saved.point.map_or(0, |point| point.line) }
    }
}

fn read_with(input: &mut Reader<'_>, known: &mut Vec<Block>) -> Result<WithLoop> {
    let [outer_this, outer_other] = input.get()?;
    let number = input.number::<usize>()?.min(known.len());
    if number == known.len() {
        let targets: Vec<Value> = input.get()?;
        known.push(input.w.heap.new_block(targets));
    }
    let (targets, end) = (known[number].value(), input.w.heap.block_len(known[number]) as u32);
    let (next, skips_destroyed) = (input.get()?, input.get()?);
    ensure(next <= end, format_args!("a `with` loop is at index {next} of {end} targets"))?;
    Ok(WithLoop { outer_this, outer_other, targets, next, end, skips_destroyed })
}
