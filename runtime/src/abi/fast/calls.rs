//! The tests that select a direct call, and the scopes of specialized functions.

use super::members::find_header;
use crate::heap::Object;
use crate::value::{FunctionId, RefKind, Value, tag};
use crate::vm::State;
use crate::vm::calls::Scopes;
use crate::vm::members::Name;

/// Selects no target of a dispatch.
const NO_TARGET: i64 = -1;

/// The class of `receiver`, counted from the running program's first, if its member `name` is the
/// static method that the source declares for that class.
#[inline(always)]
pub fn dispatch_class(receiver: Value, name: Name, w: &State) -> i64 {
    let Some((object, header)) = find_header(receiver, w) else { return NO_TARGET };
    match u32::try_from(header.wrapping_sub(w.context.dispatch)) {
        Ok(class) => class.into(),
        Err(_) => verify_dispatch(object, name, w),
    }
}

/// For a struct that has a member table, or while some static is not as the source declares it.
#[cold]
#[inline(never)]
fn verify_dispatch(object: Object, name: Name, w: &State) -> i64 {
    let class = w.heap.class_id(object).offset_from(w.context.classes);
    if w.has_declared_method(object, w.name_text(name)) { class.into() } else { NO_TARGET }
}

/// Twice the number of the running program's function that `callee` calls, plus one if it is bound.
#[inline(always)]
pub fn callee_key(callee: Value, w: &State) -> i64 {
    let offset = callee.bits().wrapping_sub(u64::from(tag::METHOD) << 32) as usize;
    let (function, is_bound) = match w.heap.words.get(offset..offset.wrapping_add(2)) {
        Some(&[header, scope]) => {
            (FunctionId((header >> 32) as u32), scope != Value::UNDEFINED.bits())
        }
        _ => match callee.as_ref_of(RefKind::Script).and_then(|it| w.script_function(it.into())) {
            Some(function) => (function, false),
            None => return other_callee_key(callee, w),
        },
    };
    i64::from(function.offset_from(w.context.functions)) * 2 + i64::from(is_bound)
}

#[cold]
#[inline(never)]
fn other_callee_key(callee: Value, w: &State) -> i64 {
    let number = |(function, _): (FunctionId, Value)| function.offset_from(w.context.functions);
    w.callable(callee).map_or(NO_TARGET, |found| i64::from(number(found)) * 2)
}

/// As [`callee_key`], for a member of `receiver`, which becomes `self` in an unbound callee.
#[inline(always)]
pub fn member_callee_key(callee: Value, receiver: Value, w: &State) -> i64 {
    let key = callee_key(callee, w);
    if key & 1 == 1 || receiver.as_object().is_some() { key } else { NO_TARGET }
}

/// The scope of a bound method.
#[inline(always)]
pub fn bound_scope(method: Value, w: &State) -> Value {
    w.heap.try_load(method.payload() as usize + 1).unwrap_or(Value::UNDEFINED)
}

/// `other` in an unbound method of `receiver`. A call on `self` leaves it as it is.
#[inline(always)]
pub fn other_in_method(receiver: Value, this: Value, other: Value) -> Value {
    if receiver == this { other } else { this }
}

/// Whether the static initializers of the running program's function `function` have begun.
#[inline(always)]
pub fn has_statics(function: u32, w: &State) -> bool {
    w.has_begun_statics(w.context.functions + function)
}

#[inline(always)]
pub fn set_scopes(this: Value, other: Value, w: &mut State) {
    w.restore_scopes(Scopes { this, other });
}

/// Ends the entry of a specialized function, which may have left any scopes in the world.
#[inline(always)]
pub fn leave(this: Value, other: Value, result: Value, w: &mut State) -> Value {
    set_scopes(this, other, w);
    result
}
