//! Calls whose target is known only at run time, and the boundaries between threads.

use super::State;
use super::code::Program;
use super::hooks::BuiltinHooks;
use super::linker::Code;
use super::members::Name;
use super::state::Status;
use crate::error::{Fault, Limit, Result};
use crate::program::context::NO_PROGRAM;
use crate::value::{ClassId, FunctionId, ProgramId, Value};
use std::sync::Arc;

/// Roughly where the native stack ends now. It grows downwards on every target that Rust supports.
#[inline(always)]
pub(crate) fn stack_position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    std::ptr::from_ref(&marker).addr()
}

/// `self` and `other`, to be put back after a call. They are older than anything the call collects.
#[derive(Clone, Copy)]
pub struct Scopes {
    pub this: Value,
    pub other: Value,
}

/// How a dynamic call enters the function that it has found.
pub trait Runner: Copy {
    fn run(self, function: FunctionId, arguments: &[Value], w: &mut State) -> Value;
}

/// Enters any function through the world's table.
#[derive(Clone, Copy)]
pub(crate) struct ByTable;

impl Runner for ByTable {
    #[inline(always)]
    fn run(self, function: FunctionId, arguments: &[Value], w: &mut State) -> Value {
        w.run(function, arguments)
    }
}

impl State {
    /// Whether there is too little stack for another call, or the host has asked for a stop.
    /// If so, an error is now pending.
    #[inline(always)]
    pub fn too_deep(&mut self) -> bool {
        let too_deep = stack_position() < self.stack_limit || self.stop_requested();
        if too_deep {
            self.overflow();
        }
        too_deep
    }

    #[cold]
    #[inline(never)]
    fn overflow(&mut self) {
        if self.stop_requested() {
            return self.raise_stop();
        }
        self.raise(Limit::Stack.to_fault());
    }

    /// Whether a function's body must not be entered.
    #[inline(never)]
    pub fn refuses_call(&mut self) -> bool {
        self.interrupted() || self.too_deep()
    }

    #[inline(always)]
    pub(crate) fn replace_scopes(&mut self, this: Value, other: Value) -> Scopes {
        let saved = Scopes { this: self.this, other: self.other };
        (self.this, self.other) = (this, other);
        saved
    }

    /// Makes `scope` be `self`, and the present `self` be `other`.
    #[inline(always)]
    pub(crate) fn enter_scope(&mut self, scope: Value) -> Scopes {
        self.replace_scopes(scope, self.this)
    }

    /// What `other` is in a method that is called now and changes `self`.
    #[inline(always)]
    pub(crate) fn get_callee_other(&self) -> Value {
        if self.context.options.legacy_other { self.other } else { self.this }
    }

    #[inline(always)]
    pub fn restore_scopes(&mut self, saved: Scopes) {
        (self.this, self.other) = (saved.this, saved.other);
    }

    /// The function that a value calls, and the scope that it is bound to or `undefined`.
    #[inline]
    pub fn callable(&self, callee: Value) -> Option<(FunctionId, Value)> {
        if let Some(method) = callee.as_method() {
            return Some(self.heap.method_parts(method));
        }
        let index = match callee.as_ref() {
            Some((kind, index)) => {
                (kind == crate::value::RefKind::Script).then_some(index.into())?
            }
            // An instance converts to its id, which is no script index.
            None if callee.as_object().is_some() => return None,
            None => self.heap.as_number(callee)? as i64,
        };
        Some((self.script_function(index)?, Value::UNDEFINED))
    }

    #[cold]
    #[inline(never)]
    fn call_builtin_index(&mut self, callee: Value, receiver: Value, arguments: &[Value]) -> Value {
        if let Some(function) = self.resolve_builtin_index(callee) {
            return self.call_value(ByTable, function, receiver, arguments, false);
        }
        self.raise(Fault::new(format!(
            "cannot call {}: it is not a function",
            self.describe(callee)
        )))
    }

    /// Runs a function in its own program. It may come back suspended.
    #[inline(always)]
    pub(crate) fn run(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        let program = self.function(function).program;
        if program == self.context.program || program == NO_PROGRAM {
            return self.run_here(function, arguments);
        }
        self.run_in(program, function, arguments)
    }

    #[inline(never)]
    fn run_in(&mut self, program: ProgramId, function: FunctionId, arguments: &[Value]) -> Value {
        let caller = self.context.program;
        self.switch_to(program);
        let result = self.run_here(function, arguments);
        self.switch_to(caller);
        result
    }

    #[inline(always)]
    fn run_here(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        match &self.function(function).code {
            Code::Native(entry) => entry(arguments, self),
            Code::Host(_) => self.run_closure(function, arguments),
            Code::Interpreted => self.run_interpreted(function, arguments),
        }
    }

    #[inline(never)]
    fn run_interpreted(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        match self.program(self.context.program).code.clone() {
            Program::Interpreted(code) => {
                code.run(function.offset_from(self.context.functions), arguments, self)
            }
            Program::Compiled(_) => unreachable!("compiled functions are linked as native"),
        }
    }

    /// The closure must be out of the world while it has the world. A spare reference to it saves
    /// two atomic operations, which would be half the cost of the call.
    fn run_closure(&mut self, function: FunctionId, arguments: &[Value]) -> Value {
        let index = function.index();
        let spare = self.linked.spare_closures.get_mut(index).and_then(Option::take);
        let Code::Host(bound) = &self.linked.functions[index].code else { unreachable!() };
        let closure = spare.filter(|it| Arc::ptr_eq(it, bound)).unwrap_or_else(|| bound.clone());
        let result = closure(arguments, self);
        if self.linked.spare_closures.len() <= index {
            self.linked.spare_closures.resize(index + 1, None);
        }
        self.linked.spare_closures[index] = Some(closure);
        result
    }

    /// `receiver` becomes `self` if the callee is not bound.
    #[inline(always)]
    fn call_value(
        &mut self,
        runner: impl Runner,
        callee: Value,
        receiver: Value,
        arguments: &[Value],
        shared: bool,
    ) -> Value {
        if self.interrupted() || self.too_deep() {
            return Value::UNDEFINED;
        }
        match self.callable(callee) {
            Some(found) => self.call_found(runner, found, receiver, arguments, shared),
            None => self.call_builtin_index(callee, receiver, arguments),
        }
    }

    /// Calls what [`State::callable`] gave.
    #[inline(always)]
    fn call_found(
        &mut self,
        runner: impl Runner,
        (function, bound): (FunctionId, Value),
        receiver: Value,
        arguments: &[Value],
        shared: bool,
    ) -> Value {
        let scope = if bound.is_undefined() { receiver } else { bound };
        let saved =
            (!scope.is_undefined()).then(|| self.replace_scopes(scope, self.get_callee_other()));
        let result = runner.run(function, arguments, self);
        if let Some(saved) = saved {
            self.restore_scopes(saved);
        }
        if shared { result } else { self.detach_if_foreign(function, result) }
    }

    /// A dynamic call is a resume point only if its own program has something that can suspend.
    #[inline]
    fn detach_if_foreign(&mut self, function: FunctionId, result: Value) -> Value {
        if self.status != Status::Suspending {
            return result;
        }
        let program = self.function(function).program;
        let at_home = program == NO_PROGRAM
            || self.linked.latest(program) == self.linked.latest(self.context.program);
        if at_home && self.context.dynamic_calls_suspend { result } else { result.detach(self) }
    }

    /// Calls a function as a thread of its own, as library functions do with callbacks.
    pub(crate) fn call_back(&mut self, callee: Value, arguments: &[Value]) -> Result<Value> {
        self.call_back_inline(callee, arguments)
    }

    #[inline(always)]
    pub(crate) fn call_back_inline(&mut self, callee: Value, arguments: &[Value]) -> Result<Value> {
        self.as_callback(
            #[inline(always)]
            |w| w.call_value(ByTable, callee, Value::UNDEFINED, arguments, true).detach(w),
        )
    }

    /// Calls what [`State::callable`] gave. If it waits, the caller goes on.
    #[inline(always)]
    pub(crate) fn call_as_thread(
        &mut self,
        found: (FunctionId, Value),
        arguments: &[Value],
    ) -> Value {
        if self.interrupted() || self.too_deep() {
            return Value::UNDEFINED;
        }
        self.call_found(ByTable, found, Value::UNDEFINED, arguments, true).detach(self)
    }

    #[inline(always)]
    pub(crate) fn as_callback(&mut self, call: impl FnOnce(&mut State) -> Value) -> Result<Value> {
        self.heap.check_room(0)?;
        let result = call(self);
        if self.interrupted() { Err(Fault::PENDING) } else { Ok(result) }
    }

    /// As [`State::call_back`], with `this` and `other` as the scopes that it is called from.
    pub(crate) fn call_back_as(
        &mut self,
        this: Value,
        other: Value,
        callee: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        let saved = self.replace_scopes(this, other);
        let result = self.call_back(callee, arguments);
        self.restore_scopes(saved);
        result
    }

    /// Makes a struct of `class` for `constructor`, and makes it `self`.
    #[inline(always)]
    pub(crate) fn begin_construction(
        &mut self,
        constructor: FunctionId,
        class: ClassId,
    ) -> (Value, Scopes) {
        self.before_construction(constructor);
        let made = self.heap.new_object(class).value();
        (made, self.enter_scope(made))
    }

    /// Calls the running program's host function number `import`.
    #[inline(never)]
    pub fn call_host(import: u32, arguments: &[Value], w: &mut State) -> Value {
        if w.interrupted() || w.too_deep() {
            return Value::UNDEFINED;
        }
        // A host function has no program or scope of its own, and never waits.
        w.run_here(w.function_of_script(w.import(import)), arguments)
    }
}

/// What the engines call.
impl Value {
    #[inline(never)]
    pub fn call(self, arguments: &[Value], w: &mut State) -> Value {
        self.call_by(ByTable, arguments, w)
    }

    #[inline]
    pub fn call_by(self, runner: impl Runner, arguments: &[Value], w: &mut State) -> Value {
        w.call_value(runner, self, Value::UNDEFINED, arguments, false)
    }

    /// Calls a function from `#pragma using`.
    pub fn call_using(self, arguments: &[Value], w: &mut State) -> Value {
        w.call_value(ByTable, self, Value::UNDEFINED, arguments, true)
    }

    /// `self.name(arguments)`.
    #[inline(never)]
    pub fn call_method(self, name: Name, arguments: &[Value], w: &mut State) -> Value {
        self.call_method_by(ByTable, name, arguments, w)
    }

    #[inline]
    pub fn call_method_by(
        self,
        runner: impl Runner,
        name: Name,
        arguments: &[Value],
        w: &mut State,
    ) -> Value {
        let callee = self.get_inline(name, w);
        let scope = self.as_object().or_else(|| w.scope_of(self));
        // A call on `self` leaves `other` as it is.
        let receiver = scope.map(|scope| scope.value()).filter(|scope| *scope != w.this);
        w.call_value(runner, callee, receiver.unwrap_or(Value::UNDEFINED), arguments, false)
    }

    /// `new self(arguments)`.
    #[inline(never)]
    pub fn construct(self, arguments: &[Value], w: &mut State) -> Value {
        self.construct_by(ByTable, arguments, w)
    }

    #[inline]
    pub fn construct_by(self, runner: impl Runner, arguments: &[Value], w: &mut State) -> Value {
        if w.refuses_call() {
            return Value::UNDEFINED;
        }
        let Some((function, bound)) = w.callable(self) else {
            let message = format!("`new` needs a constructor, not {}", w.describe(self));
            return w.raise(Fault::new(message));
        };
        let Some(class) = w.function(function).class else {
            // Libraries compare the message with GameMaker's, to detect a constructor.
            return w.raise(Fault::new("target function for 'new' must be a constructor"));
        };
        let (made, saved) = w.begin_construction(function, class);
        if !bound.is_undefined() {
            w.other = bound;
        }
        runner.run(function, arguments, w);
        w.restore_scopes(saved);
        w.detach_if_foreign(function, made)
    }

    /// Ends a thread's boundary: if the call that gave `self` is waiting, the caller goes on.
    #[inline]
    pub fn detach(self, w: &mut State) -> Value {
        if w.status == Status::Suspending {
            w.park(Value::UNDEFINED);
            return Value::UNDEFINED;
        }
        self
    }
}

impl State {
    /// Counts a call's memory that is on neither the stack nor the heap towards the stack limit.
    pub fn as_if_on_stack<T>(&mut self, bytes: usize, work: impl FnOnce(&mut State) -> T) -> T {
        let limit = self.stack_limit;
        self.stack_limit = limit.saturating_add(bytes);
        let result = work(self);
        self.stack_limit = limit;
        result
    }

    /// Runs a function as a thread of its own, whose error is reported to the host.
    pub(crate) fn run_event(&mut self, function: FunctionId, scope: Value) {
        self.run_event_with(function, scope, &[]);
    }

    /// Gives the result, unless the function waits or fails.
    pub fn run_event_with(
        &mut self,
        function: FunctionId,
        scope: Value,
        arguments: &[Value],
    ) -> Option<Value> {
        if !self.may_start(function) {
            return None;
        }
        let saved = self.replace_scopes(scope, scope);
        let result = self.run(function, arguments);
        let result = (!self.interrupted()).then_some(result);
        self.restore_scopes(saved);
        self.end_thread();
        result
    }
}
