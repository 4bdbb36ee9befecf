//! The reads that both interpreters choose between by `Scope` and `Missing`.

use gml2rs_ir::{GlobalId, Missing, NameId, Scope};
use gml2rs_runtime::abi::{Name, State, Value};

#[inline(always)]
pub fn scope(scope: Scope, w: &State) -> Value {
    match scope {
        Scope::This => w.this,
        Scope::Other => w.other,
        Scope::Global => w.globals(),
    }
}

#[inline]
pub fn global(global: GlobalId, missing: Missing, w: &mut State) -> Value {
    match missing {
        Missing::Error => w.global(global.0),
        Missing::Undefined => w.global_or_undefined(global.0),
    }
}

#[inline]
pub fn static_variable(function: u32, slot: u32, missing: Missing, w: &mut State) -> Value {
    match missing {
        Missing::Error => w.static_variable(function, slot),
        Missing::Undefined => w.static_or_undefined(function, slot),
    }
}

#[inline]
pub fn member(object: Value, name: NameId, missing: Missing, w: &mut State) -> Value {
    match missing {
        Missing::Error => object.get(Name(name.0), w),
        Missing::Undefined => object.get_or_undefined(Name(name.0), w),
    }
}

#[inline]
pub fn element(array: Value, index: Value, missing: Missing, w: &mut State) -> Value {
    match missing {
        Missing::Error => array.at(index, w),
        Missing::Undefined => array.at_or_undefined(index, w),
    }
}
