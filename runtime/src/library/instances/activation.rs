//! Deactivating and activating instances.
//!
//! An inactive instance gets no events, and `with` and the instance functions skip it. Its
//! variables remain accessible through its id.

use super::live_instances;
use crate::engine::appearance::Bounds;
use crate::error::Result;
use crate::heap::Object;
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::ALL;
use crate::vm::scope::Target;

functions! {
    instance_deactivate_all for GameMaker,
    instance_deactivate_object for GameMaker,
    instance_deactivate_region for GameMaker,
    instance_activate_all for GameMaker,
    instance_activate_object for GameMaker,
    instance_activate_region for GameMaker,
}

fn deactivate_matching(w: &mut State, skips_self: bool, matches: impl Fn(&State, Object) -> bool) {
    let is_selected = |it: &Object| !(skips_self && it.value() == w.this) && matches(w, *it);
    for instance in w.instances_of(ALL).filter(is_selected).collect::<Vec<_>>() {
        w.deactivate_instance(instance);
    }
}

fn activate_matching(w: &mut State, matches: impl Fn(&State, Object) -> bool) -> Result<()> {
    let instances: Vec<_> = w.list_inactive_instances().filter(|it| matches(w, *it)).collect();
    w.activate_instances(&instances)
}

/// The predicate of the instances that touch the region, or with `inside` false, of the others.
fn match_region(
    [left, top, width, height]: [f64; 4],
    inside: bool,
) -> impl Fn(&State, Object) -> bool {
    let region = Bounds::between(left, top, left + width, top + height);
    move |w, instance| (w.bounds_or_point(instance).gap(region) == (0.0, 0.0)) == inside
}

/// Deactivates every instance, except `self` if `skips_self`.
pub fn instance_deactivate_all(w: &mut State, skips_self: bool) {
    deactivate_matching(w, skips_self, |_, _| true);
}

/// Deactivates an instance, or the instances of an object and its descendants.
pub fn instance_deactivate_object(w: &mut State, target: Value) {
    for instance in live_instances(w, target).collect::<Vec<_>>() {
        w.deactivate_instance(instance);
    }
}

/// Deactivates the instances that touch the region, or with `inside` false, all the others.
pub fn instance_deactivate_region(
    w: &mut State,
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    inside: bool,
    skips_self: bool,
) {
    deactivate_matching(w, skips_self, match_region([left, top, width, height], inside));
}

/// Activates every inactive instance.
pub fn instance_activate_all(w: &mut State) -> Result<()> {
    activate_matching(w, |_, _| true)
}

/// Activates an instance, or the instances of an object and its descendants.
pub fn instance_activate_object(w: &mut State, target: Value) -> Result<()> {
    match w.target(target) {
        Target::One(instance) if w.is_inactive(instance) => w.activate_instances(&[instance]),
        Target::Object(object) => {
            activate_matching(w, |w, it| w.lineage(w.object_of(it)).any(|each| each == object))
        }
        _ => Ok(()),
    }
}

/// Activates the instances that touch the region, or with `inside` false, all the others.
pub fn instance_activate_region(
    w: &mut State,
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    inside: bool,
) -> Result<()> {
    activate_matching(w, match_region([left, top, width, height], inside))
}
