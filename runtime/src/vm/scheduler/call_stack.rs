//! The active calls that `debug_get_callstack` reports.
//!
//! Only a program that names that function records calls, and only those that can reach it: the IR
//! pushes an entry before such a call and pops it afterwards. An error or a `wait` skips the pop,
//! so the runtime does it. The stack is empty between calls from the host, so no save holds it.

use super::PLACE;
use super::saved::iterate_frames;
use crate::heap::Block;
use crate::value::FunctionId;
use crate::vm::State;

/// The calling function, and the line of the statement that contains the call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CallSite {
    pub function: FunctionId,
    pub line: u32,
}

impl State {
    #[inline(always)]
    pub(crate) fn push_call_site(&mut self, site: CallSite) {
        if !self.interrupted() {
            self.scheduler.call_stack.push(site);
        }
    }

    /// A call that was resumed has no entry, and the stack is then empty.
    #[inline(always)]
    pub(crate) fn pop_call_site(&mut self) {
        if !self.interrupted() {
            self.scheduler.call_stack.pop();
        }
    }

    /// Pops the entry of a statement that an error or a `wait` is leaving, if it has one.
    pub(crate) fn unwind_call_site(&mut self, site: CallSite) {
        self.scheduler.call_stack.pop_if(|top| *top == site);
    }

    /// Pops the entries of the frames that a `wait` has just saved.
    #[cold]
    pub(super) fn unwind_suspended_call_sites(&mut self, innermost: Block) {
        let sites: Vec<_> = self.iterate_suspended_call_sites(innermost).collect();
        sites.into_iter().for_each(|site| self.unwind_call_site(site));
    }

    fn iterate_suspended_call_sites(&self, innermost: Block) -> impl Iterator<Item = CallSite> {
        iterate_frames(self, innermost).map(|frame| {
            let resume_point = self.heap.block_get(frame, PLACE);
            let function = self.frame_function(frame);
            let line = self.outline(function).waits[resume_point.tag() as usize - 1].line;
            CallSite { function, line }
        })
    }

    /// Innermost first: the recorded calls, then the callers of the frame that was resumed.
    pub(crate) fn iterate_call_sites(&self) -> impl Iterator<Item = CallSite> {
        let callers = self.scheduler.callers.as_block().into_iter();
        let suspended = callers.flat_map(|frame| self.iterate_suspended_call_sites(frame));
        self.scheduler.call_stack.iter().rev().copied().chain(suspended)
    }
}
