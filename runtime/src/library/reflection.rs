//! What a script can ask of functions, methods, constructors and statics.

use super::language::function_of;
use crate::error::Result;
use crate::heap::{ClassRole, Object, Text};
use crate::value::{FunctionId, Value};
use crate::vm::State;

functions! {
    method_get_self, method_get_index, script_exists, script_get_name,
    instanceof, is_instanceof, static_get, static_set,
    script_get_index for ModApi,
    mod_script_get_name = ["script_get_name"] for Mods,
}

/// The struct or instance that a method is bound to, or `undefined`.
#[inline]
pub fn method_get_self(w: &State, method: Value) -> Value {
    w.callable(method).map_or(Value::UNDEFINED, |(_, scope)| {
        if w.has_gamemaker_semantics() { scope } else { w.scope_value(scope) }
    })
}

/// The function that a method runs, or `undefined` for a value that cannot be called.
#[inline]
pub fn method_get_index(w: &State, method: Value) -> Value {
    w.callable(method).map_or(Value::UNDEFINED, |(function, _)| w.script_value(function))
}

/// Whether the value is a function or a function's index.
pub fn script_exists(w: &State, script: Value) -> bool {
    w.callable(script).is_some()
}

/// A function's name, or `"<undefined>"`.
pub fn script_get_name(w: &mut State, script: Value) -> Text {
    if let Some((name, _)) = w.find_indexed_builtin(script) {
        return w.heap.intern(&name).text();
    }
    let name = w.callable(script).map(|(function, _)| w.function(function).name.clone());
    w.heap.intern(name.as_deref().unwrap_or("<undefined>")).text()
}

/// Mods count their own functions from 0, in source order.
pub(crate) fn numbered_script(w: &State, number: Value) -> Option<FunctionId> {
    let number = usize::try_from(crate::value::numbers::exact_integer(number.as_real()?)?).ok()?;
    w.program(w.running_program()?).scripts_in_order.get(number).copied()
}

/// A function's name, or `undefined`. A small number counts this mod's functions from 0.
pub fn mod_script_get_name(w: &mut State, script: Value) -> Option<Text> {
    let function = numbered_script(w, script).or_else(|| Some(w.callable(script)?.0))?;
    Some(script_get_name(w, w.script_value(function)))
}

pub(crate) fn own_script(w: &State, name: Text) -> Option<FunctionId> {
    w.find_script(w.running_program()?, w.heap.bytes(name))
}

/// This mod's function of that name, or -1.
pub fn script_get_index(w: &State, name: Text) -> Value {
    own_script(w, name).map_or(Value::real(-1.0), |it| w.script_value(it))
}

/// The name of the constructor that made a struct. Otherwise `"struct"`, `"instance"`,
/// `"function"` or `"weakref"`, or `undefined` for any other value.
pub fn instanceof(w: &mut State, value: Value) -> Option<Text> {
    let name = match w.scope_from_value(value).as_object() {
        None => value.as_method().map(|_| "function")?,
        Some(object) => {
            let parent = w.static_parent(object).filter(|it| Some(*it) != w.find_root_statics());
            let parent = parent.map(|statics| w.heap.class(statics).role);
            match (w.heap.class(object).role, parent) {
                (ClassRole::Instance, _) => "instance",
                (ClassRole::WeakReference, _) => "weakref",
                _ if Some(object) == w.find_root_statics() => "struct",
                (ClassRole::Statics(function), _) | (_, Some(ClassRole::Statics(function))) => {
                    return Some(script_get_name(w, w.script_value(function)));
                }
                _ => "struct",
            }
        }
    };
    Some(w.heap.intern(name).text())
}

/// Whether the constructor's statics are on the struct's static chain.
#[inline]
pub fn is_instanceof(w: &State, value: Value, constructor: Value) -> Result<bool> {
    let statics = w.existing_statics(function_of(w, constructor)?);
    let on_chain = |(object, statics)| w.static_chain(object).any(|link| link == statics);
    Ok(value.as_object().zip(statics).is_some_and(on_chain))
}

/// A function's static struct, or the next struct on a struct's static chain, or `undefined`.
pub fn static_get(w: &mut State, value: Value) -> Option<Value> {
    let statics = match value.as_object() {
        Some(object) => w.get_static_parent_or_root(object)?,
        None => w.statics_of(w.callable(value)?.0),
    };
    Some(statics.value())
}

/// Makes `statics` the next struct on the static chain of `target`.
pub fn static_set(w: &mut State, target: Object, statics: Option<Object>) -> Result<()> {
    w.set_static_parent(target, statics)
}
