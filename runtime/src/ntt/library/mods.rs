//! Reaching other mods by type and name. Each call starts a thread of its own.

use crate::error::Result;
use crate::heap::{Array, Text};
use crate::library::collections::arrays::array_of;
use crate::library::language::function_of;
use crate::program::image::ProgramKind;
use crate::value::{FunctionId, ProgramId, Value};
use crate::vm::State;

functions! {
    mod_exists for ModApi,
    mod_get_names for ModApi,
    mod_variable_exists for ModApi,
    mod_variable_get for ModApi,
    mod_variable_set for ModApi,
    mod_script_exists for ModApi,
    mod_script_call for ModApi,
    mod_script_call_self for ModApi,
    mod_script_call_nc for ModApi,
    script_ref_create for ModApi,
    script_ref_create_ext for ModApi,
    script_ref_call for ModApi,
}

/// Mods pass whatever a variable holds as a type or a name, so any value is taken.
#[inline]
fn text_of(w: &State, value: Value) -> Option<&[u8]> {
    value.as_text().map(|text| w.heap.bytes(text))
}

#[inline]
fn type_named(w: &State, mod_type: Value) -> Option<&[u8]> {
    text_of(w, mod_type).map(|name| if name == b"wep" { b"weapon" } else { name })
}

#[inline]
fn find_mod(w: &State, mod_type: Value, name: Value) -> Option<ProgramId> {
    w.find_mod(type_named(w, mod_type)?, text_of(w, name)?)
}

#[inline]
fn find_script(w: &State, [mod_type, name, script]: [Value; 3]) -> Option<FunctionId> {
    w.find_script(find_mod(w, mod_type, name)?, text_of(w, script)?)
}

fn find_variable(w: &State, mod_type: Value, name: Value, variable: Text) -> Option<Value> {
    w.heap.own_member(w.program_globals(find_mod(w, mod_type, name)?), variable)
}

/// Whether the mod is loaded.
pub fn mod_exists(w: &State, mod_type: Value, name: Value) -> bool {
    find_mod(w, mod_type, name).is_some()
}

/// An array of the names of the loaded mods of one type, in load order.
pub fn mod_get_names(w: &State, mod_type: Value) -> Vec<String> {
    let programs = w.linked.loaded.iter().map(|program| w.program(*program));
    let mods = programs.filter(|program| program.kind != ProgramKind::Project);
    mods.filter(|program| Some(program.mod_type.as_bytes()) == type_named(w, mod_type))
        .map(|program| program.name.clone())
        .collect()
}

/// Whether the mod is loaded and has this global variable.
pub fn mod_variable_exists(w: &State, mod_type: Value, name: Value, variable: Text) -> bool {
    find_variable(w, mod_type, name, variable).is_some()
}

/// A mod's global variable, or `undefined`.
pub fn mod_variable_get(w: &State, mod_type: Value, name: Value, variable: Text) -> Value {
    find_variable(w, mod_type, name, variable).unwrap_or_default()
}

/// Sets a mod's global variable, and gives whether the mod is loaded.
pub fn mod_variable_set(
    w: &mut State,
    mod_type: Value,
    name: Value,
    variable: Text,
    value: Value,
) -> Result<bool> {
    let Some(program) = find_mod(w, mod_type, name) else { return Ok(false) };
    w.set_member(w.program_globals(program), variable, value).map(|()| true)
}

/// Whether the mod is loaded and has this function.
pub fn mod_script_exists(w: &State, mod_type: Value, name: Value, script: Value) -> bool {
    find_script(w, [mod_type, name, script]).is_some()
}

fn call(
    w: &mut State,
    this: Value,
    other: Value,
    path: [Value; 3],
    arguments: &[Value],
) -> Result<Value> {
    let Some(function) = find_script(w, path) else { return Ok(Value::UNDEFINED) };
    w.call_back_as(this, other, w.script_value(function), arguments)
}

/// Calls a mod's function with this `self` and `other`. The result is `undefined` if there is no
/// such function, or if it waits.
pub fn mod_script_call(
    w: &mut State,
    mod_type: Value,
    name: Value,
    script: Value,
    arguments: &[Value],
) -> Result<Value> {
    call(w, w.this, w.other, [mod_type, name, script], arguments)
}

/// As `mod_script_call`, without passing on `other`.
pub fn mod_script_call_self(
    w: &mut State,
    mod_type: Value,
    name: Value,
    script: Value,
    arguments: &[Value],
) -> Result<Value> {
    call(w, w.this, w.host.scope, [mod_type, name, script], arguments)
}

/// As `mod_script_call`, without passing on `self` or `other`.
pub fn mod_script_call_nc(
    w: &mut State,
    mod_type: Value,
    name: Value,
    script: Value,
    arguments: &[Value],
) -> Result<Value> {
    call(w, w.host.scope, w.host.scope, [mod_type, name, script], arguments)
}

/// The array `[type, name, script, arguments...]` for a function, which `script_ref_call` takes.
/// A small number counts this mod's functions from 0.
pub fn script_ref_create(w: &mut State, script: Value, arguments: &[Value]) -> Result<Array> {
    let named = script.as_text().and_then(|name| crate::library::reflection::own_script(w, name));
    let named = named.or_else(|| crate::library::reflection::numbered_script(w, script));
    let function = w.function(named.map_or_else(|| function_of(w, script), Ok)?);
    let program = w.linked.programs.get(function.program.index());
    let program =
        program.ok_or_else(|| w.expected("a mod's function", script).prefixed("argument 1 "))?;
    let (program, script) = (program.info.clone(), function.name.clone());
    let [mod_type, name, script] =
        [&*program.mod_type, &program.name, &script].map(|name| w.heap.intern(name).text().value());
    script_ref_create_ext(w, mod_type, name, script, arguments)
}

/// As `script_ref_create`, for any mod's function by name.
pub fn script_ref_create_ext(
    w: &mut State,
    mod_type: Value,
    name: Value,
    script: Value,
    arguments: &[Value],
) -> Result<Array> {
    array_of(w, &[&[mod_type, name, script], arguments].concat())
}

/// The function that a script reference names, if its mod is loaded, and the stored arguments.
pub(crate) fn referenced_script(w: &State, reference: Array) -> Option<(FunctionId, Vec<Value>)> {
    let mut parts = w.heap.elements(reference);
    Some((find_script(w, [parts.next()?, parts.next()?, parts.next()?])?, parts.collect()))
}

/// Calls the function that `reference` names, with its stored arguments and then these.
pub fn script_ref_call(w: &mut State, reference: Array, arguments: &[Value]) -> Result<Value> {
    let all: Vec<Value> = w.heap.elements(reference).chain(arguments.iter().copied()).collect();
    match all.split_first_chunk().filter(|_| w.heap.array_len(reference) >= 3) {
        Some((path, arguments)) => call(w, w.this, w.other, *path, arguments),
        None => Err(w.expected("a script reference", reference.value()).prefixed("argument 1 ")),
    }
}
