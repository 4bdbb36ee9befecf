//! Ending the game: its exit status, and the handler of uncaught exceptions.

use super::language::function_of;
use crate::error::{Limit, Result};
use crate::value::Value;
use crate::vm::State;
use crate::vm::hooks::ExceptionHooks;
use crate::vm::serialization::Part;

functions! {
    game_end for GameMaker,
    exception_unhandled_handler for GameMaker,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Termination {
    /// A function, or `undefined`.
    pub exception_handler: Value,
    exit_status: i32,
    /// Whether `exception_handler` has been called. It runs at most once.
    has_handled_exception: bool,
}

pub(super) const TERMINATION: Part = Part {
    name: "termination",
    write: |out| {
        let state = out.w.library.termination;
        if state != Termination::default() {
            out.value(state.exception_handler);
            out.signed(state.exit_status.into());
            out.put(&state.has_handled_exception);
        }
    },
    read: |input| {
        if !input.at_end() {
            input.w.library.termination = Termination {
                exception_handler: input.value()?,
                exit_status: input.signed()?,
                has_handled_exception: input.get()?,
            };
        }
        Ok(())
    },
};

/// Asks the host to run no frame after this one, and to exit with `status`, or 0.
pub fn game_end(w: &mut State, status: Option<f64>) {
    w.engine.events.game_ended = true;
    w.library.termination.exit_status = status.unwrap_or(0.0) as i32;
}

/// Sets the function that receives an uncaught exception, or removes it for `undefined`, and
/// returns the previous one. After it runs, the game ends with its result as the exit status.
pub fn exception_unhandled_handler(w: &mut State, handler: Value) -> Result<Value> {
    if !handler.is_undefined() {
        function_of(w, handler)?;
    }
    Ok(std::mem::replace(&mut w.library.termination.exception_handler, handler))
}

impl State {
    pub(crate) fn exit_status(&self) -> Option<i32> {
        self.game_ended().then_some(self.library.termination.exit_status)
    }
}

impl ExceptionHooks for State {
    fn has_handled_exception(&self) -> bool {
        self.library.termination.has_handled_exception
    }

    fn run_exception_handler(&mut self) {
        let handler = self.library.termination.exception_handler;
        let is_stopped = self.stop_requested() || self.pending_limit() == Some(Limit::Stopped);
        if handler.is_undefined() || self.has_handled_exception() || is_stopped {
            return;
        }
        self.library.termination.has_handled_exception = true;
        let exception = self.catch();
        let result = handler.call(&[exception], self).detach(self);
        let status = if self.interrupted() { Some(1.0) } else { self.heap.as_number(result) };
        // A handler that returns no number keeps the status of its own call to `game_end`.
        game_end(self, status.or(self.exit_status().map(f64::from)));
    }
}
