//! The functions that syntax turns into, and those that call or bind other functions.

use super::collections::span::Span;
use crate::error::{Fault, Result};
use crate::heap::{Array, Text};
use crate::value::{FunctionId, Value};
use crate::vm::State;
use crate::vm::hooks::BuiltinHooks;
use crate::vm::scope::Target;

functions! {
    throw for Compiler,
    rethrow for Compiler,
    assigned for Compiler,
    has_member for Compiler,
    is_nullish for Compiler,
    repeat_count for Compiler,
    scope_value for Compiler,
    scope_reference for Compiler,
    enter_constructor for Compiler,
    include_argument for Compiler,
    require_argument for Compiler,
    statics_begin for Compiler,
    statics_end for Compiler,
    inherit for Compiler,
    using_function for Compiler,
    pad_arguments for Compiler,
    copy_arguments for Compiler,
    method,
    method_call,
    script_execute,
    script_execute_ext,
    current_frame for Getter,
    current_time_scale for Getter,
    set_current_time_scale = ["current_time_scale"] for Setter,
}

/// Raises an error whose message has no function's name in front.
#[cold]
pub(super) fn language_error(w: &mut State, message: String) -> Fault {
    w.raise(Fault::new(message));
    Fault::PENDING
}

pub fn throw(w: &mut State, value: Value) -> Result<()> {
    Err(w.throw(value))
}

pub fn rethrow(w: &mut State, packed: Value) -> Result<()> {
    Err(w.rethrow(packed))
}

/// A local that may be read before it is assigned.
#[inline]
pub fn assigned(w: &mut State, value: Value, name: Text) -> Result<Value> {
    value.if_set().ok_or_else(|| {
        language_error(w, format!("local variable `{}` is read before it is set", w.heap.str(name)))
    })
}

/// `name in value`.
pub fn has_member(w: &mut State, name: Value, value: Value) -> bool {
    let scope = match w.target(value) {
        Target::One(_) | Target::Object(_) => w.scope_of(value),
        _ => None,
    };
    let scope = scope.filter(|scope| !w.is_destroyed(*scope));
    name.as_text().zip(scope).is_some_and(|(name, scope)| w.find_member(scope, name).is_some())
}

/// Whether `??` takes its right side.
#[inline]
pub fn is_nullish(value: Value) -> bool {
    value.is_undefined() || value == Value::NULL_POINTER
}

#[inline]
pub fn repeat_count(w: &mut State, count: Value) -> Result<u32> {
    match w.heap.as_number(count) {
        Some(count) => Ok(crate::value::numbers::repeat_count(count)),
        None => {
            Err(language_error(w, format!("`repeat` needs a number, not {}", w.describe(count))))
        }
    }
}

#[inline]
pub fn scope_value(w: &State, scope: Value) -> Value {
    w.scope_value(scope)
}

/// `self` or `other` as a value in GameMaker, where an instance is a struct and not its id.
#[inline]
pub fn scope_reference(scope: Value) -> Value {
    scope
}

/// Gives `self` the statics of the running program's constructor number `function`.
pub fn enter_constructor(w: &mut State, function: f64) {
    w.link_to_constructor(w.this, w.context.functions + function as u32);
}

/// `argument_count` after a write to the parameter number `index`.
#[inline]
pub fn include_argument(count: u32, index: u32) -> u32 {
    count.max(index.saturating_add(1))
}

/// Gives `count`, or fails unless it includes argument number `index`.
#[inline]
pub fn require_argument(w: &mut State, count: u32, index: u32) -> Result<u32> {
    if index < count {
        return Ok(count);
    }
    Err(language_error(w, format!("cannot write `argument{index}`: `argument_count` is {count}")))
}

#[inline]
pub(crate) fn function_of(w: &State, callee: Value) -> Result<FunctionId> {
    let found = w.callable(callee).map(|(function, _)| function);
    found.ok_or_else(|| Fault::new(format!("{} is not a function", w.describe(callee))))
}

/// Takes the function's number in the running program.
#[inline]
pub fn statics_begin(w: &mut State, function: f64) -> bool {
    w.begin_statics(w.context.functions + function as u32)
}

pub fn statics_end(w: &mut State, function: f64) {
    w.end_statics(w.context.functions + function as u32);
}

/// Links a constructor's statics to those of a parent that is known only at run time.
pub fn inherit(w: &mut State, child: Value, parent: Value) -> Result<()> {
    let (child, parent) = (function_of(w, child)?, function_of(w, parent)?);
    let (child, parent) = (w.statics_of(child), w.statics_of(parent));
    w.set_static_parent(child, Some(parent))
}

pub fn using_function(w: &mut State, mod_type: Text, name: Text, script: Text) -> Result<Value> {
    let program = w.find_mod(w.heap.bytes(mod_type), w.heap.bytes(name));
    let function = program.and_then(|program| w.find_script(program, w.heap.bytes(script)));
    let problem = match function {
        Some(function) if !w.function(function).no_using => {
            return Ok(w.script_value(function));
        }
        Some(_) => "it has `#pragma no_using`",
        None if program.is_some() => "that mod has no such function",
        None => "that mod is not loaded",
    };
    let [mod_type, name, script] = [mod_type, name, script].map(|text| w.heap.str(text));
    Err(language_error(w, format!("cannot use `{script}` of `{name}.{mod_type}`: {problem}")))
}

/// Makes room in the array of arguments for named parameters that were not passed.
pub fn pad_arguments(w: &mut State, arguments: Array, parameters: usize) -> Result<()> {
    (w.heap.array_len(arguments)..parameters)
        .try_for_each(|_| w.heap.array_push(arguments, Value::UNDEFINED))
}

/// Gives a forked copy arguments of its own.
pub fn copy_arguments(w: &mut State, arguments: Array) -> Result<Array> {
    w.heap.array_slice(arguments, 0..usize::MAX)
}

/// A new method that runs `function` with `scope` as `self`, or unbound for `undefined`.
#[inline]
pub fn method(w: &mut State, scope: Value, function: Value) -> Result<Value> {
    let function = function_of(w, function).or_else(|fault| {
        w.resolve_builtin_index(function).ok_or(fault).and_then(|it| function_of(w, it))
    })?;
    let scope = match w.target(scope) {
        Target::One(object) => object.value(),
        _ if is_nullish(scope) => Value::UNDEFINED,
        _ => scope,
    };
    Ok(w.heap.new_method(function, scope).value())
}

/// Calls `function` with the elements of `arguments`, from `offset` and `count` of them if given.
pub fn method_call(
    w: &mut State,
    function: Value,
    arguments: Option<Array>,
    offset: Option<i64>,
    count: Option<i64>,
) -> Value {
    let span = |array| Span::new(w.heap.array_len(array), offset.unwrap_or(0), count);
    let chosen = arguments.map(|array| span(array).values(&w.heap, array)).unwrap_or_default();
    script_execute(w, function, &chosen)
}

/// Calls `function` with the remaining arguments. A constructor gives its statics to `self`.
pub fn script_execute(w: &mut State, function: Value, arguments: &[Value]) -> Value {
    if let Some((constructor, bound)) = w.callable(function)
        && w.function(constructor).class.is_some()
    {
        w.link_to_constructor(if bound.is_undefined() { w.this } else { bound }, constructor);
    }
    function.call(arguments, w)
}

/// As `method_call`.
pub fn script_execute_ext(
    w: &mut State,
    function: Value,
    arguments: Option<Array>,
    offset: Option<i64>,
    count: Option<i64>,
) -> Value {
    method_call(w, function, arguments, offset, count)
}

/// The sum of `current_time_scale` over the frames that have run. It is 0 during `init`.
#[inline]
pub fn current_frame(w: &State) -> f64 {
    w.scheduler.clock
}

/// How much of a `wait` passes in each frame.
#[inline]
pub fn current_time_scale(w: &State) -> f64 {
    w.scheduler.time_scale
}

/// Takes a finite number, 0 or more.
pub fn set_current_time_scale(w: &mut State, scale: f64) -> Result<()> {
    if !(0.0..f64::INFINITY).contains(&scale) {
        return Err(w.expected("a finite number, 0 or more", Value::real(scale)));
    }
    w.scheduler.time_scale = scale;
    Ok(())
}
