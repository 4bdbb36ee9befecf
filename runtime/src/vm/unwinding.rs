//! The pending error: raising it, unwinding with it, catching it and handing it to the host.

use super::scheduler::CallSite;
use super::state::Status;
use super::{State, format};
use crate::error::{Cause, Error, ErrorKind, Fault, Limit, Result, StackFrame};
use crate::heap::Object;
use crate::value::{FunctionId, Value};

/// A trace keeps this many of its innermost frames.
const MAX_TRACE_FRAMES: usize = 64;

/// The error that is unwinding.
#[derive(Clone, Default)]
pub(crate) struct Pending {
    /// `None` if GML threw a value.
    cause: Option<Cause>,
    pub thrown: Value,
    /// Functions and lines.
    trace: Vec<(FunctionId, u32)>,
    /// The running function's line that failed, if that is not the one that the error leaves:
    /// it has run a `finally` since, or statements that test for no error.
    failed_line: Option<u32>,
    /// Whether the error has left `failed_line` before, and is going on after a `finally`.
    is_rethrown: bool,
}

impl State {
    fn fail(&mut self, pending: Pending) {
        if self.status == Status::Running {
            self.status = Status::Failing;
            self.pending = pending;
        }
    }

    /// Starts to unwind, unless that has begun. The result stands in for the missing value.
    #[cold]
    pub fn raise(&mut self, fault: Fault) -> Value {
        if let Some(cause) = fault.0 {
            self.fail(Pending { cause: Some(*cause), ..Pending::default() });
        }
        Value::UNDEFINED
    }

    #[inline]
    pub(crate) fn unwrap_or_raise(&mut self, result: Result<Value>) -> Value {
        result.unwrap_or_else(|fault| self.raise(fault))
    }

    pub fn throw(&mut self, thrown: Value) -> Fault {
        self.fail(Pending { thrown, ..Pending::default() });
        Fault::PENDING
    }

    /// Notes that an error is leaving `line` of the running program's function number `function`.
    #[cold]
    #[inline(never)]
    pub fn unwind(&mut self, function: u32, line: u32) -> Value {
        if self.status == Status::Failing {
            let function = self.context.functions + function;
            let line = self.pending.failed_line.take().unwrap_or(line);
            if !std::mem::take(&mut self.pending.is_rethrown) {
                self.unwind_call_site(CallSite { function, line });
            }
            if self.pending.trace.len() < MAX_TRACE_FRAMES {
                self.pending.trace.push((function, line));
            }
        }
        Value::UNDEFINED
    }

    /// Ends a statement without a test, which a later one makes for it.
    #[inline(never)]
    pub fn line(&mut self, line: u32) {
        if self.status == Status::Failing {
            self.pending.failed_line.get_or_insert(line);
        }
    }

    fn take_pending(&mut self) -> Pending {
        if self.pending_limit() == Some(Limit::Memory) {
            self.heap.request_collection();
        }
        self.status = Status::Running;
        std::mem::take(&mut self.pending)
    }

    pub(crate) fn pending_limit(&self) -> Option<Limit> {
        self.pending.cause.as_ref()?.kind.limit()
    }

    /// Whether the host has asked for a stop, which then takes the pending error's place.
    fn passes_handler(&mut self) -> bool {
        let stopping = self.stop_requested();
        if stopping {
            let Pending { cause, trace, failed_line, .. } = &mut self.pending;
            *cause = Limit::Stopped.to_fault().0.map(|stop| *stop);
            if trace.len() < MAX_TRACE_FRAMES {
                *failed_line = trace.pop().map(|(_, line)| line);
            }
        }
        stopping
    }

    fn stack_frames(&self, trace: &[(FunctionId, u32)]) -> Vec<StackFrame> {
        let frame = |&(function, line): &(FunctionId, u32)| {
            let info = self.function(function);
            StackFrame { function: info.name.to_string(), file: info.file.to_string(), line }
        };
        trace.iter().map(frame).collect()
    }

    /// Stops unwinding, and gives what GML's `catch` receives. A stop stays pending.
    #[cold]
    pub fn catch(&mut self) -> Value {
        if self.passes_handler() {
            return Value::UNDEFINED;
        }
        let pending = self.take_pending();
        let Some(Cause { message, .. }) = pending.cause else { return pending.thrown };
        let error = Error { stack: self.stack_frames(&pending.trace), ..Error::new(message) };
        // Running out of memory must be catchable too.
        let described = self.heap.without_limit(|heap| exception(heap, &error));
        described.map_or(Value::UNDEFINED, Object::value)
    }

    /// As [`State::catch`], for a handler that never looks at the error.
    #[cold]
    pub fn catch_unread(&mut self) -> Value {
        if !self.passes_handler() {
            self.take_pending();
        }
        Value::UNDEFINED
    }

    /// As [`State::catch`], in the form that [`State::rethrow`] takes.
    #[cold]
    pub fn catch_packed(&mut self) -> Value {
        if self.passes_handler() {
            return Value::UNDEFINED;
        }
        let Pending { cause, thrown, trace, .. } = self.take_pending();
        // The first two elements are a message and its kind, or `undefined` and a thrown value.
        let mut packed = match cause {
            Some(Cause { kind, message }) => {
                let message = self.heap.without_limit(|heap| heap.new_string(&message));
                vec![message.map_or(Value::UNDEFINED, |text| text.value()), kind.to_value()]
            }
            None => vec![Value::UNDEFINED, thrown],
        };
        for (function, line) in trace {
            packed.extend(
                [self.linked.scripts.index(function), line].map(|it| Value::real(it.into())),
            );
        }
        self.heap.new_array(&packed).value()
    }

    pub fn rethrow(&mut self, packed: Value) -> Fault {
        let packed: Vec<Value> =
            packed.as_array().iter().flat_map(|a| self.heap.elements(*a)).collect();
        if let [message, thrown, trace @ ..] = &packed[..] {
            let cause = message.as_text().map(|text| Cause {
                kind: ErrorKind::from_value(*thrown),
                message: self.heap.str(text).into_owned(),
            });
            let place = |at: &[Value; 2]| Some((self.callable(at[0])?.0, at[1].raw() as u32));
            let mut trace: Vec<_> = trace.as_chunks().0.iter().filter_map(place).collect();
            let failed_line = trace.pop().map(|(_, line)| line);
            self.fail(Pending { cause, thrown: *thrown, trace, failed_line, is_rethrown: true });
        }
        Fault::PENDING
    }

    /// Stops unwinding, and gives what the host sees.
    #[cold]
    pub(crate) fn take_error(&mut self) -> Error {
        let Pending { cause, thrown, trace, .. } = self.take_pending();
        let error = match cause {
            Some(Cause { kind, message }) => Error::with_kind(kind, message),
            None => Error::with_kind(ErrorKind::Thrown, self.describe_thrown(thrown)),
        };
        let functions = trace.iter().map(|(function, _)| *function).collect();
        Error { stack: self.stack_frames(&trace), functions, ..error }
    }

    /// What a host function's error becomes. One from GML that it called goes on as it was.
    #[cold]
    pub(crate) fn pass_on(&mut self, error: Box<dyn std::error::Error>) -> Fault {
        let error = match error.downcast::<Error>() {
            Ok(error) => *error,
            Err(error) => {
                let mut causes = std::iter::successors(Some(&*error), |error| error.source());
                let messages: Vec<_> = causes.clone().map(ToString::to_string).collect();
                let wrapped = causes.find_map(|cause| cause.downcast_ref::<Error>());
                let kind = wrapped.map_or(ErrorKind::Host, Error::kind);
                return Fault::with_kind(kind, messages.join(": "));
            }
        };
        let frames = || error.functions.iter().copied().zip(&error.stack);
        let is_ours = |(function, frame): (FunctionId, &StackFrame)| {
            self.linked.functions.get(function.index()).is_some_and(|it| *it.name == frame.function)
        };
        if error.stack.is_empty() || !frames().all(is_ours) {
            return error.into();
        }
        let trace = frames().map(|(function, frame)| (function, frame.line)).collect();
        let cause = Some(Cause { kind: error.kind, message: error.message });
        self.fail(Pending { cause, trace, ..Pending::default() });
        Fault::PENDING
    }

    fn describe_thrown(&mut self, thrown: Value) -> String {
        let name = self.heap.intern("message").text();
        let message = thrown.as_object().and_then(|object| self.find_member(object, name));
        format::to_string(self, message.unwrap_or(thrown)).unwrap_or_else(|_| {
            self.take_pending();
            self.describe(thrown)
        })
    }

    /// "should be `expected`, not" and the value.
    #[cold]
    pub fn expected(&self, expected: &str, value: Value) -> Fault {
        Fault::new(format!("should be {expected}, not {}", self.describe(value)))
    }
}

fn exception(heap: &mut crate::heap::Heap, error: &Error) -> Result<Object> {
    let innermost = error.stack.first();
    let mut stack = Vec::new();
    for frame in &error.stack {
        stack.push(heap.new_string(frame.to_string())?.value());
    }
    let members = [
        ("message", heap.new_string(&error.message)?.value()),
        ("longMessage", heap.new_string(error.to_string())?.value()),
        ("script", heap.new_string(innermost.map_or("", |frame| &frame.function))?.value()),
        ("line", Value::real(innermost.map_or(0, |frame| frame.line).into())),
        ("stacktrace", heap.new_array(&stack).value()),
    ];
    let object = heap.new_struct();
    for (name, value) in members {
        let name = heap.intern(name).text();
        heap.table_set(object, heap.text_key(name), value)?;
    }
    Ok(object)
}

impl State {
    #[cold]
    pub fn error_from(&mut self, fault: Fault) -> Error {
        self.raise(fault);
        self.take_error()
    }
}
