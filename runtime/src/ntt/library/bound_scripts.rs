//! Instances that call a mod's function every frame, until they are destroyed or it is unloaded.
//!
//! Each gives the id of the new instance, which is `self` in the call. Its variable `script` holds
//! the script reference.

use super::mods::script_ref_create;
use crate::error::{Fault, Result};
use crate::library::instances::instance_create_depth;
use crate::value::Value;
use crate::vm::State;
use crate::vm::hooks::CustomObjectHooks;

functions! {
    script_bind_begin_step for ModApi,
    script_bind_step for ModApi,
    script_bind_end_step for ModApi,
    script_bind_draw for ModApi,
}

fn bind(
    w: &mut State,
    object: &str,
    script: Value,
    depth: f64,
    arguments: &[Value],
) -> Result<Value> {
    let reference = match script.as_array() {
        Some(stored) => {
            let all: Vec<Value> =
                w.heap.elements(stored).chain(arguments.iter().copied()).collect();
            crate::library::collections::arrays::array_of(w, &all)?
        }
        None => script_ref_create(w, script, arguments)?,
    };
    let object = w
        .custom_object(object)
        .ok_or_else(|| Fault::new(format!("`{object}` is not an object")))?;
    let (variables, name) = (w.heap.new_struct(), w.heap.intern("script").text());
    w.set_member(variables, name, reference.value())?;
    instance_create_depth(w, 0.0, 0.0, depth, object, Some(variables))
}

/// Makes a `CustomBeginStep`.
pub fn script_bind_begin_step(
    w: &mut State,
    script: Value,
    depth: f64,
    arguments: &[Value],
) -> Result<Value> {
    bind(w, "CustomBeginStep", script, depth, arguments)
}

/// Makes a `CustomStep`.
pub fn script_bind_step(
    w: &mut State,
    script: Value,
    depth: f64,
    arguments: &[Value],
) -> Result<Value> {
    bind(w, "CustomStep", script, depth, arguments)
}

/// Makes a `CustomEndStep`.
pub fn script_bind_end_step(
    w: &mut State,
    script: Value,
    depth: f64,
    arguments: &[Value],
) -> Result<Value> {
    bind(w, "CustomEndStep", script, depth, arguments)
}

/// Makes a `CustomDraw`, which runs when the host draws.
pub fn script_bind_draw(
    w: &mut State,
    script: Value,
    depth: f64,
    arguments: &[Value],
) -> Result<Value> {
    bind(w, "CustomDraw", script, depth, arguments)
}
