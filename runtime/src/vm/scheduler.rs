//! `wait`, `fork`, and the threads that wait.
//!
//! A suspended call is a block in the arena, the same for every engine: the slots named below, its
//! `with` loops, then its locals. A thread is its innermost frame, which links to its callers.

use super::State;
use super::hooks::{ExceptionHooks, MutingHooks};
use super::scope::WithLoop;
use super::state::{Status, root_array};
use crate::error::limits::{Limit, MAX_WAITING};
use crate::heap::Block;
use crate::program::context::NO_PROGRAM;
use crate::value::{FunctionId, Value};
use std::collections::BTreeMap;

mod call_stack;
mod saved;

pub(crate) use call_stack::CallSite;
pub(crate) use saved::{RESUME_POINTS, THREADS};

const CALLER: usize = 0;
/// The function in the low half, the resume point in the high half.
const PLACE: usize = 1;
/// When the thread last waited, then 16 bits of `with` depth.
const ORDER_AND_DEPTH: usize = 2;
const THIS: usize = 3;
const OTHER: usize = 4;
const WITH_LOOPS: usize = 5;

#[derive(Clone)]
pub(crate) struct Scheduler {
    pub frame: u64,
    pub time_scale: f64,
    /// The sum of every frame's time scale.
    pub clock: f64,
    waits: u64,
    /// Arrays of threads, by the bits of the time at which they are due. Times are never
    /// negative, so their bits sort as they do.
    sleeping: BTreeMap<u64, Value>,
    pub thread_count: usize,
    /// The threads that this frame resumes.
    due: Value,
    /// While a `wait` unwinds: its delay, and the first and last frames saved so far.
    delay: f64,
    innermost: Value,
    outermost: Value,
    /// The callers of the frame that was resumed.
    callers: Value,
    /// The frame that was resumed last, and the queue that was emptied last, to be used again.
    spare_frame: Value,
    spare_queue: Value,
    /// What `take_resume_point` gives.
    resume_point: u32,
    /// Always empty between resumptions. Kept for its capacity.
    locals: Vec<Value>,
    call_stack: Vec<CallSite>,
}

impl Default for Scheduler {
    fn default() -> Scheduler {
        Scheduler {
            frame: 0,
            time_scale: 1.0,
            clock: 0.0,
            waits: 0,
            sleeping: BTreeMap::new(),
            thread_count: 0,
            due: Value::UNDEFINED,
            delay: 0.0,
            innermost: Value::UNDEFINED,
            outermost: Value::UNDEFINED,
            callers: Value::UNDEFINED,
            spare_frame: Value::UNDEFINED,
            spare_queue: Value::UNDEFINED,
            resume_point: 0,
            locals: Vec::new(),
            call_stack: Vec::new(),
        }
    }
}

impl Scheduler {
    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        let single = [
            &mut self.due,
            &mut self.innermost,
            &mut self.outermost,
            &mut self.callers,
            &mut self.spare_frame,
            &mut self.spare_queue,
        ];
        self.sleeping.values_mut().chain(single).for_each(visit);
    }
}

/// Where a function of the running program stops.
#[derive(Clone, Copy)]
pub struct ResumePoint {
    pub function: u32,
    /// Counted from 1.
    pub point: u32,
    pub with_depth: u32,
}

impl State {
    /// What a state machine asks first. 0 means a fresh call. Otherwise its arguments are the
    /// locals that were saved at that point followed by the point's result, its `with` loops and
    /// scopes are back, and the error of a callee may be pending.
    #[inline(always)]
    pub fn take_resume_point(&mut self) -> u32 {
        std::mem::take(&mut self.scheduler.resume_point)
    }

    #[inline(always)]
    pub(crate) fn is_resuming(&self) -> bool {
        self.scheduler.resume_point != 0
    }

    /// Whether the running function should save its frame and return.
    #[inline(always)]
    pub fn suspending(&self) -> bool {
        self.status == Status::Suspending
    }

    /// Saves the running function's frame and leaves its `with` loops. It must then return.
    #[inline(never)]
    pub fn save_frame(&mut self, at: ResumePoint, locals: &[Value]) -> Value {
        let place = u64::from(at.point) << 32 | u64::from((self.context.functions + at.function).0);
        let [place, depth] = [place, at.with_depth.into()].map(Value::from_bits);
        let fixed = [Value::UNDEFINED, place, depth, self.this, self.other];
        let frame = if at.with_depth == 0 {
            self.plain_frame(fixed, locals)
        } else {
            let loops = self.with_loops.list_innermost(at.with_depth).flat_map(WithLoop::to_values);
            self.heap.new_block(fixed.into_iter().chain(loops).chain(locals.iter().copied()))
        };
        (0..at.with_depth).for_each(|_| self.with_end());
        match std::mem::replace(&mut self.scheduler.outermost, frame.value()).as_block() {
            Some(callee) => self.heap.block_set(callee, CALLER, frame.value()),
            None => self.scheduler.innermost = frame.value(),
        }
        Value::UNDEFINED
    }

    /// A loop that waits saves a frame of the same size again and again, so it takes the old one.
    #[inline(always)]
    fn plain_frame(&mut self, fixed: [Value; WITH_LOOPS], locals: &[Value]) -> Block {
        let size = WITH_LOOPS + locals.len();
        let spare = std::mem::take(&mut self.scheduler.spare_frame).as_block();
        let frame = spare.filter(|spare| self.heap.block_len(*spare) == size);
        let frame =
            frame.unwrap_or_else(|| self.heap.new_block(std::iter::repeat_n(Value::ZERO, size)));
        self.heap.block_write(frame, 0, &fixed);
        self.heap.block_write(frame, WITH_LOOPS, locals);
        frame
    }

    /// Runs a copy of the running function from `at`, until it ends or waits. `locals` ends with
    /// the copy's result, which is `true`.
    #[inline(never)]
    pub fn fork(&mut self, at: ResumePoint, locals: &[Value]) {
        if self.refuses_call() {
            return;
        }
        if self.scheduler.thread_count >= MAX_WAITING {
            self.raise(Limit::Waiting.fault_at(MAX_WAITING));
            return;
        }
        self.with_loops.duplicate_innermost(at.with_depth);
        let saved = self.replace_scopes(self.this, self.other);
        self.scheduler.resume_point = at.point;
        self.run(self.context.functions + at.function, locals);
        self.restore_scopes(saved);
        // A limit ends the original too, which would otherwise go on to make more such copies.
        if self.status != Status::Failing || self.pending_limit().is_none() {
            self.end_thread();
        }
    }

    /// Deals with however a thread stopped.
    #[inline]
    pub(crate) fn end_thread(&mut self) {
        if self.status == Status::Suspending {
            self.park(Value::UNDEFINED);
        }
        if self.status == Status::Failing {
            self.end_failed_thread();
        }
    }

    #[cold]
    fn end_failed_thread(&mut self) {
        self.run_exception_handler();
        if !self.interrupted() {
            return;
        }
        // A stop is spent once no script is left below this one.
        if self.context.program == NO_PROGRAM {
            self.stop.clear();
        }
        let error = self.take_error();
        if !self.is_ignored(&error) {
            self.note_uncaught(error);
        }
    }

    /// Puts the thread that has just unwound to sleep, on top of `callers`.
    pub(crate) fn park(&mut self, callers: Value) {
        self.status = Status::Running;
        let scheduler = &mut self.scheduler;
        let (innermost, outermost) =
            (std::mem::take(&mut scheduler.innermost), std::mem::take(&mut scheduler.outermost));
        let (Some(thread), Some(outermost)) = (innermost.as_block(), outermost.as_block()) else {
            return;
        };
        if !scheduler.call_stack.is_empty() {
            self.unwind_suspended_call_sites(thread);
        }
        let scheduler = &mut self.scheduler;
        self.heap.block_set(outermost, CALLER, callers);
        scheduler.waits += 1;
        self.heap.words[thread.slot(ORDER_AND_DEPTH)] |= scheduler.waits << 16;
        let due = (scheduler.clock + scheduler.delay).to_bits();
        let queue = scheduler.sleeping.entry(due).or_insert_with(|| {
            let spare = std::mem::take(&mut scheduler.spare_queue).as_array();
            spare.unwrap_or_else(|| self.heap.new_array(&[])).value()
        });
        match self.heap.array_push(root_array(*queue), innermost) {
            Ok(()) => scheduler.thread_count += 1,
            Err(fault) => _ = self.raise(fault),
        }
    }

    /// Begins a frame: advances time and resumes the threads that are due.
    pub fn resume_due_threads(&mut self) {
        self.scheduler.frame += 1;
        self.scheduler.clock += self.scheduler.time_scale;
        let Some(count) = self.gather_due_threads() else { return };
        for index in 0..count {
            let due = root_array(self.scheduler.due);
            let slot = self.heap.array_span(due).0 + index;
            // Cleared, so that the frame is garbage as soon as it has run.
            let thread = Value::from_bits(std::mem::take(&mut self.heap.words[slot]));
            self.scheduler.thread_count -= 1;
            self.resume(thread);
            self.collect_between_threads();
        }
        self.switch_to(NO_PROGRAM);
        let emptied = std::mem::take(&mut self.scheduler.due);
        self.heap.array_resize(root_array(emptied), 0).expect("a queue that shrinks needs no room");
        self.scheduler.spare_queue = emptied;
    }

    fn gather_due_threads(&mut self) -> Option<usize> {
        // The margin keeps sums such as 0.1 + 0.2 from costing a frame.
        let now = (self.scheduler.clock + 1e-9).to_bits();
        let mut queues = std::iter::from_fn(|| {
            Some(
                self.scheduler.sleeping.first_entry().filter(|first| *first.key() <= now)?.remove(),
            )
        });
        let first = queues.next()?;
        let others: Vec<Value> = queues.collect();
        self.scheduler.due = first;
        if !others.is_empty() {
            let queues = std::iter::once(first).chain(others);
            let mut threads: Vec<Value> =
                queues.flat_map(|queue| self.heap.elements(root_array(queue))).collect();
            threads.sort_by_key(|thread| {
                self.heap.block_get(Block(thread.payload()), ORDER_AND_DEPTH).bits()
            });
            self.scheduler.due = self.heap.new_array(&threads).value();
        }
        Some(self.heap.array_len(root_array(self.scheduler.due)))
    }

    fn frame_function(&self, frame: Block) -> FunctionId {
        FunctionId(self.heap.block_get(frame, PLACE).payload())
    }

    /// Runs a thread's frames from the innermost out, until one waits or all have returned.
    fn resume(&mut self, thread: Value) {
        let mut locals = std::mem::take(&mut self.scheduler.locals);
        let mut result = Value::UNDEFINED;
        self.scheduler.callers = thread;
        while let Some(frame) = self.scheduler.callers.as_block() {
            let function = self.frame_function(frame);
            let (program, is_constructor) =
                (self.function(function).program, self.function(function).class.is_some());
            self.scheduler.callers = self.heap.block_get(frame, CALLER);
            if !self.linked.is_live(program) || !self.may_start(function) {
                self.scheduler.callers = Value::UNDEFINED;
                break;
            }
            self.restore_frame(frame, &mut locals);
            self.scheduler.spare_frame = frame.value();
            locals.push(result);
            if self.context.program != program {
                self.switch_to(program);
            }
            result = self.run(function, &locals);
            locals.clear();
            if self.suspending() {
                let callers = std::mem::take(&mut self.scheduler.callers);
                self.park(callers);
            } else if is_constructor {
                result = self.scope_value(self.this);
            }
            if self.scheduler.callers.as_block().is_some() {
                let mut region = self.host.region;
                self.collect_if_outgrown(&mut region, std::slice::from_mut(&mut result));
                self.host.region = region;
            }
        }
        self.scheduler.spare_frame = Value::UNDEFINED;
        self.scheduler.locals = locals;
        self.end_thread();
    }

    #[inline]
    fn restore_frame(&mut self, frame: Block, locals: &mut Vec<Value>) {
        let slot = |index| self.heap.block_get(frame, index);
        let depth = slot(ORDER_AND_DEPTH).bits() as u16 as usize;
        self.scheduler.resume_point = slot(PLACE).tag();
        (self.this, self.other) = (slot(THIS), slot(OTHER));
        for first in (0..depth).map(|level| WITH_LOOPS + level * WithLoop::WORDS) {
            self.with_loops
                .push(WithLoop::from_values(std::array::from_fn(|word| slot(first + word))));
        }
        locals.extend(self.heap.block_values(frame).skip(WITH_LOOPS + depth * WithLoop::WORDS));
    }

    /// The function of each frame of each sleeping thread.
    pub(crate) fn list_waiting_functions(&self) -> impl Iterator<Item = FunctionId> + use<'_> {
        let queues = self.scheduler.sleeping.values();
        let threads = queues.flat_map(|queue| self.heap.elements(root_array(*queue)));
        threads.flat_map(|thread| self.list_thread_functions(thread))
    }

    fn list_thread_functions(&self, thread: Value) -> impl Iterator<Item = FunctionId> + use<'_> {
        let caller = |frame: &Block| self.heap.block_get(*frame, CALLER).as_block();
        std::iter::successors(thread.as_block(), caller).map(|frame| self.frame_function(frame))
    }

    pub fn drop_all_threads(&mut self) {
        self.scheduler.sleeping.clear();
        self.scheduler.thread_count = 0;
    }

    /// Drops the sleeping threads that have a frame in a program that is no longer loaded.
    pub(crate) fn drop_unloaded_threads(&mut self) {
        for queue in
            self.scheduler.sleeping.values().map(|queue| root_array(*queue)).collect::<Vec<_>>()
        {
            let loaded = |thread: &Value| {
                self.list_thread_functions(*thread)
                    .all(|function| self.linked.is_live(self.function(function).program))
            };
            let (kept, before): (Vec<Value>, _) =
                (self.heap.elements(queue).filter(loaded).collect(), self.heap.array_len(queue));
            self.scheduler.thread_count -= before - kept.len();
            self.heap
                .array_splice(queue, 0..before, &kept)
                .expect("a queue that shrinks needs no room");
        }
    }
}

impl Value {
    /// `wait self`: afterwards the world is suspending, or failing.
    #[inline(never)]
    pub fn wait(self, w: &mut State) {
        if w.interrupted() {
            return;
        }
        if w.scheduler.thread_count > MAX_WAITING {
            w.raise(Limit::Waiting.fault_at(MAX_WAITING));
            return;
        }
        match w.heap.as_number(self).or(self.is_undefined().then_some(0.0)) {
            Some(frames) => {
                w.scheduler.delay = if frames > 0.0 { frames } else { 0.0 };
                w.status = Status::Suspending;
            }
            None => _ = w.raise(w.expected("a number", self).prefixed("the time to wait ")),
        }
    }
}
