//! Compact, out-of-line operations: what rustc compiles quickest.

use crate::heap::Region;
use crate::program::image::Dialect;
use crate::value::Value;
use crate::vm::State;
use crate::vm::members::Name;
use crate::vm::ops::{Arithmetic, Comparison};
use crate::vm::scheduler::ResumePoint;

static TRACES_EXITS: std::sync::OnceLock<bool> = std::sync::OnceLock::new();

/// Indexes the running program's imports.
#[derive(Clone, Copy)]
pub struct Import(pub u32);

impl Import {
    #[inline(never)]
    pub fn value(self, w: &State) -> Value {
        w.import(self.0)
    }

    #[inline(never)]
    pub fn call(self, arguments: &[Value], w: &mut State) -> Value {
        State::call_host(self.0, arguments, w)
    }
}

#[inline]
pub fn arg(arguments: &[Value], index: usize) -> Value {
    if index < arguments.len() { arguments[index] } else { Value::UNDEFINED }
}

macro_rules! arithmetic {
    ($($method:ident $op:ident,)*) => {$(
        #[inline(never)]
        pub fn $method(self, other: Value, w: &mut State) -> Value {
            Arithmetic::$op.apply(self, other, w)
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $op:ident $dialect:ident,)*) => {$(
        #[inline(never)]
        pub fn $method(self, other: Value, w: &mut State) -> bool {
            Comparison::$op.apply(self, other, Dialect::$dialect, w)
        }
    )*};
}

impl Value {
    arithmetic! {
        plus Add,
        minus Subtract,
        times Multiply,
        over Divide,
        quotient Quotient,
        remainder Remainder,
    }

    // The dialects order values alike.
    comparisons! {
        equals Equal Modern,
        legacy_equals Equal Legacy,
        less Less Modern,
        at_most LessOrEqual Modern,
        greater Greater Modern,
        at_least GreaterOrEqual Modern,
    }

    #[inline(never)]
    pub fn holds(self, w: &mut State) -> bool {
        self.truth(Dialect::Modern, w)
    }

    #[inline(never)]
    pub fn legacy_holds(self, w: &mut State) -> bool {
        self.truth(Dialect::Legacy, w)
    }

    /// [`State::collect_returning`], with the world last.
    #[inline(always)]
    pub fn collect_on_return(self, region: Region, w: &mut State) -> Value {
        w.collect_returning(region, self)
    }

    /// A string of one ASCII character.
    #[inline(always)]
    pub const fn char(byte: u8) -> Value {
        crate::heap::Text::ascii(byte).value()
    }

    #[inline(never)]
    pub fn array(elements: &[Value], w: &mut State) -> Value {
        w.heap.new_array(elements).value()
    }
}

impl ResumePoint {
    #[inline(always)]
    pub const fn new(function: u32, point: u32, with_depth: u32) -> ResumePoint {
        ResumePoint { function, point, with_depth }
    }

    #[inline]
    pub fn save(self, locals: &[Value], w: &mut State) -> Value {
        w.save_frame(self, locals)
    }

    #[inline]
    pub fn fork(self, locals: &[Value], w: &mut State) {
        w.fork(self, locals);
    }
}

impl State {
    /// As [`State::refuses_call`], for a function with resume points. A resumption is never refused.
    #[inline(never)]
    pub fn refuses_entry(&mut self) -> bool {
        !self.is_resuming() && self.refuses_call()
    }

    /// Counts an exit from the specialized version of the running program's function `function`.
    pub(crate) fn note_exit(&mut self, function: u32, exit: u32) {
        if TRACES_EXITS.get_or_init(|| std::env::var_os("GML2RS_TRACE_EXITS").is_some()) == &true {
            let info = self.function(self.context.functions + function);
            self.warn(&format!("exit {exit} of `{}` in {}", info.name, info.file));
        }
    }

    /// A string literal.
    #[inline(never)]
    pub fn text(&self, name: Name) -> Value {
        self.name_text(name).value()
    }

    /// Whether the statement on `line` has failed. If so, that is now in the trace.
    #[inline(never)]
    pub fn failed(&mut self, function: u32, line: u32) -> bool {
        self.failed_in(&[(function, line)])
    }

    /// As [`State::failed`], for inlined code: `frames` are functions and lines, innermost first.
    #[inline(always)]
    pub fn failed_in(&mut self, frames: &[(u32, u32)]) -> bool {
        let failed = self.interrupted();
        if failed {
            self.unwind_all(frames);
        }
        failed
    }

    /// Raises the host's stop request in `frames`, which are as for [`State::failed_in`].
    #[cold]
    #[inline(never)]
    pub fn stop_in(&mut self, frames: &[(u32, u32)]) {
        self.raise_stop();
        self.unwind_all(frames);
    }

    #[cold]
    #[inline(never)]
    fn unwind_all(&mut self, frames: &[(u32, u32)]) {
        frames.iter().for_each(|&(function, line)| _ = self.unwind(function, line));
    }

    #[inline(always)]
    pub fn refuses_call_inline(&mut self) -> bool {
        self.interrupted() || self.too_deep()
    }

    /// [`State::needs_pause`], out of line.
    #[inline(never)]
    pub fn needs_pause_outlined(&self, region: &Region) -> bool {
        self.needs_pause(region)
    }

    /// [`State::collect`] with the roots by value, so that they need not live in memory.
    #[inline(always)]
    pub fn collect_keeping<const N: usize>(
        &mut self,
        region: &mut Region,
        mut roots: [Value; N],
    ) -> [Value; N] {
        let mut moved = *region;
        self.collect(&mut moved, &mut roots);
        *region = moved;
        roots
    }

    /// What a recursive function does with its result.
    #[inline(always)]
    pub fn collect_returning(&mut self, mut region: Region, result: Value) -> Value {
        if self.heap.outgrown(&region) {
            self.collect_keeping(&mut region, [result])[0]
        } else {
            result
        }
    }
}
