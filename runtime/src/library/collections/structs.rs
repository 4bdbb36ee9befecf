//! The variables of structs, instances and `global`, by name.

use super::arrays::array_of;
use super::callbacks::Callback;
use crate::error::{Fault, Result};
use crate::heap::{Array, ClassRole, Object, Text};
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::variables;
use crate::vm::scope::Target;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

functions! {
    struct_get = ["struct_get", "variable_struct_get", "variable_instance_get"],
    struct_set = ["struct_set", "variable_struct_set", "variable_instance_set"],
    struct_exists = ["struct_exists", "variable_struct_exists", "variable_instance_exists"],
    struct_remove = ["struct_remove", "variable_struct_remove"],
    struct_get_names = ["struct_get_names", "variable_struct_get_names", "variable_instance_get_names"],
    struct_names_count = ["struct_names_count", "variable_struct_names_count", "variable_instance_names_count"],
    struct_foreach,
    variable_global_get, variable_global_set, variable_global_exists,
    variable_clone,
}

const DEFAULT_CLONE_DEPTH: i64 = 128;

/// The struct or instance that argument 1 names, or `None` for an instance that does not exist.
#[inline]
pub(crate) fn owner(w: &mut State, value: Value) -> Result<Option<Object>> {
    value.as_object().map_or_else(|| unusual_owner(w, value), |object| Ok(Some(object)))
}

fn unusual_owner(w: &mut State, value: Value) -> Result<Option<Object>> {
    match w.scope_of(value) {
        None if w.target(value) == Target::Invalid => {
            Err(w.expected("a struct or an instance", value).prefixed("argument 1 "))
        }
        found => Ok(found),
    }
}

/// The value of a variable or a static, or `undefined` if there is none.
#[inline]
pub fn struct_get(w: &mut State, target: Value, name: Text) -> Result<Value> {
    Ok(find_variable(w, target, name)?.unwrap_or_default())
}

#[inline]
fn find_variable(w: &mut State, target: Value, name: Text) -> Result<Option<Value>> {
    let Some(object) = owner(w, target)? else { return Ok(None) };
    Ok(w.find_member(object, name).or_else(|| w.find_root_member(object, name)))
}

/// Sets a variable. For an object, that of each instance; for a missing instance, nothing.
#[inline]
pub fn struct_set(w: &mut State, target: Value, name: Text, value: Value) -> Result<()> {
    if w.heap.bytes(name).is_empty() && w.dialect() == crate::program::image::Dialect::Modern {
        return Err(Fault::new("a variable name cannot be the empty string"));
    }
    if let Target::Object(object) = w.target(target) {
        let instances: Vec<Object> = w.instances_of(object).collect();
        return instances.into_iter().try_for_each(|each| w.set_member(each, name, value));
    }
    owner(w, target)?.map_or(Ok(()), |object| w.set_member(object, name, value))
}

/// Whether there is a variable or a static of this name, even one that holds `undefined`.
#[inline]
pub fn struct_exists(w: &mut State, target: Value, name: Text) -> Result<bool> {
    Ok(find_variable(w, target, name)?.is_some())
}

/// Removes a variable, if it is there.
pub fn struct_remove(w: &mut State, target: Value, name: Text) -> Result<()> {
    if let Some(object) = owner(w, target)? {
        w.remove_member(object, name);
    }
    Ok(())
}

/// An array of the variables' names, without statics or an instance's built-in variables.
pub fn struct_get_names(w: &mut State, target: Value) -> Result<Array> {
    let all = owner(w, target)?.into_iter().flat_map(|object| variables(w, object));
    let names: Vec<Value> = all.map(|(name, _)| name.value()).collect();
    array_of(w, &names)
}

/// How many names `struct_get_names` gives, or -1 for a missing instance.
pub fn struct_names_count(w: &mut State, target: Value) -> Result<i32> {
    Ok(match owner(w, target)? {
        Some(instance) if w.is_instance(instance) => variables(w, instance).count() as i32,
        Some(object) => w.heap.member_count(object) as i32,
        None => -1,
    })
}

/// Calls `function(name, value)` for each variable that is still there when its turn comes.
pub fn struct_foreach(w: &mut State, target: Object, function: Callback) -> Result<()> {
    w.try_for_each_collecting(variables(w, target).collect::<Vec<_>>(), |w, (name, _)| {
        if let Some(value) = w.heap.own_member(target, name) {
            function.call(w, &[name.value(), value])?;
        }
        Ok(())
    })
}

/// The value of a global variable, or `undefined`.
pub fn variable_global_get(w: &mut State, name: Text) -> Result<Value> {
    struct_get(w, w.globals(), name)
}

/// Sets a global variable.
pub fn variable_global_set(w: &mut State, name: Text, value: Value) -> Result<()> {
    struct_set(w, w.globals(), name, value)
}

/// Whether a global variable is set.
pub fn variable_global_exists(w: &mut State, name: Text) -> Result<bool> {
    struct_exists(w, w.globals(), name)
}

/// A struct with the same variables and statics.
pub(crate) fn copy_struct(w: &mut State, original: Object) -> Result<Object> {
    w.heap.check_room(0)?;
    let copy = match w.heap.class(original).role {
        ClassRole::Plain | ClassRole::Constructed(_) => {
            w.heap.new_object(w.heap.class_id(original))
        }
        _ => w.heap.new_struct(),
    };
    if let Some(link) = w.heap.static_link(original) {
        w.heap.set_static_link(copy, link);
    }
    for (name, value) in variables(w, original).collect::<Vec<_>>() {
        w.set_member(copy, name, value)?;
    }
    Ok(copy)
}

#[derive(Default)]
struct Cloner {
    copies: FxHashMap<Value, Value>,
    /// Shallow copies whose contents are still to be copied, and to what depth.
    unfinished: VecDeque<(Value, i64)>,
}

impl Cloner {
    fn copy(&mut self, w: &mut State, value: Value, depth: i64) -> Result<Value> {
        if let Some(method) = value.as_method() {
            let (function, scope) = w.heap.method_parts(method);
            let rebound = self.copies.get(&scope).map(|scope| w.heap.new_method(function, *scope));
            return Ok(rebound.map_or(value, |method| method.value()));
        }
        if depth < 0 {
            return Ok(value);
        }
        let is_data = |object: &Object| {
            !matches!(w.heap.class(*object).role, ClassRole::Instance | ClassRole::WeakReference)
        };
        let copy = if let Some(copy) = self.copies.get(&value) {
            return Ok(*copy);
        } else if let Some(object) = value.as_object().filter(is_data) {
            copy_struct(w, object)?.value()
        } else if let Some(array) = value.as_array() {
            w.heap.array_slice(array, 0..usize::MAX)?.value()
        } else {
            return Ok(value);
        };
        self.copies.insert(value, copy);
        self.unfinished.push_back((copy, depth - 1));
        Ok(copy)
    }

    fn finish(&mut self, w: &mut State, copy: Value, depth: i64) -> Result<()> {
        if let Some(array) = copy.as_array() {
            for (index, element) in w.heap.elements(array).enumerate().collect::<Vec<_>>() {
                let element = self.copy(w, element, depth)?;
                w.heap.array_set(array, index, element)?;
            }
        } else if let Some(object) = copy.as_object() {
            for (name, value) in variables(w, object).collect::<Vec<_>>() {
                let value = self.copy(w, value, depth)?;
                w.set_member(object, name, value)?;
            }
        }
        Ok(())
    }
}

/// A copy of an array or a struct, and of those within it down to `depth` levels, or 128. A method
/// that is bound to a copied struct is bound to its copy.
pub fn variable_clone(w: &mut State, value: Value, depth: Option<i64>) -> Result<Value> {
    let mut cloner = Cloner::default();
    let copy = cloner.copy(w, value, depth.unwrap_or(DEFAULT_CLONE_DEPTH).max(0))?;
    while let Some((unfinished, depth)) = cloner.unfinished.pop_front() {
        cloner.finish(w, unfinished, depth)?;
    }
    Ok(copy)
}
