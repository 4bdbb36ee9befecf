//! Creating, destroying and counting instances.

pub mod activation;
pub mod asset_tags;
pub mod assets;
pub mod collisions;
pub mod events;
pub mod instance_searches;
pub mod movement;
pub mod project;

use crate::engine::events::Event;
use crate::error::Result;
use crate::heap::Object;
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::{field, variables};
use crate::vm::scope::Target;

functions! {
    instance_create_depth, instance_create_layer, instance_copy, instance_change, instance_destroy,
    instance_exists, instance_number, instance_find,
    instance_create for ModApi,
    instance_delete for ModApi,
    instance_is for ModApi,
}

/// Makes an instance, runs its create event, and gives its id.
fn create(
    w: &mut State,
    object: i32,
    (x, y): (f64, f64),
    depth: Option<f64>,
    initial: Option<Object>,
) -> Result<Value> {
    w.heap.check_room(0)?;
    let instance = w.create_instance(object, x, y)?;
    if let Some(depth) = depth {
        w.heap.set_field(instance, field::DEPTH, Value::real(depth));
    }
    w.prepare_instance(instance)?;
    if let Some(source) = initial {
        copy_variables(w, source, instance, true)?;
    }
    w.perform_create(instance)?;
    Ok(w.scope_value(instance.value()))
}

/// With `rebinds_methods`, a method that is bound to `source` is bound to `instance` in the copy.
pub(crate) fn copy_variables(
    w: &mut State,
    source: Object,
    instance: Object,
    rebinds_methods: bool,
) -> Result<()> {
    let variables: Vec<_> = variables(w, source).collect();
    variables.into_iter().try_for_each(|(name, mut value)| {
        if let Some((function, scope)) = w.callable(value)
            && rebinds_methods
            && scope == source.value()
        {
            value = w.heap.new_method(function, instance.value()).value();
        }
        w.set_member(instance, name, value)
    })
}

/// Makes an instance and gives its id. It starts with a copy of each variable in `variables`.
pub fn instance_create_depth(
    w: &mut State,
    x: f64,
    y: f64,
    depth: f64,
    object: i32,
    variables: Option<Object>,
) -> Result<Value> {
    create(w, object, (x, y), Some(depth), variables)
}

/// As `instance_create_depth`, with the depth of the first room's layer of that name, or else the
/// object's own.
pub fn instance_create_layer(
    w: &mut State,
    x: f64,
    y: f64,
    layer: Value,
    object: i32,
    variables: Option<Object>,
) -> Result<Value> {
    let depth =
        layer.as_text().and_then(|name| w.engine.project.find_layer_depth(&w.heap.str(name)));
    create(w, object, (x, y), depth, variables)
}

/// As `instance_create_depth`, with the object's own depth.
pub fn instance_create(
    w: &mut State,
    x: f64,
    y: f64,
    object: i32,
    variables: Option<Object>,
) -> Result<Value> {
    create(w, object, (x, y), None, variables)
}

/// Makes an instance with the same object and variables as `self`, and gives its id.
pub fn instance_copy(w: &mut State, runs_event: bool) -> Result<Value> {
    let original = w.this_instance()?;
    w.heap.check_room(0)?;
    let copy = w.create_instance(w.object_of(original), 0.0, 0.0)?;
    for slot in field::HSPEED..field::DESTROYED {
        w.heap.set_field(copy, slot, w.heap.field(original, slot));
    }
    copy_variables(w, original, copy, false)?;
    if let Some(alarms) = w.alarms(original) {
        let counts: Vec<Value> = w.heap.elements(alarms).collect();
        w.set_alarms(copy, &counts)?;
    }
    if runs_event {
        w.perform_create(copy)?;
    }
    Ok(w.scope_value(copy.value()))
}

/// Makes `self` an instance of another object, with its id and variables as they are. If
/// `runs_events`, the old object's destroy event, in a project its clean-up event, and the new
/// one's create event run.
pub fn instance_change(w: &mut State, object: i32, runs_events: bool) -> Result<()> {
    let instance = w.this_instance()?;
    w.require_object(object)?;
    if runs_events && !w.is_destroyed(instance) {
        w.perform_on(instance, Event::DESTROY)?;
    }
    if runs_events && w.runs_project() && !w.is_destroyed(instance) {
        w.perform_on(instance, Event::CLEAN_UP)?;
    }
    if w.is_destroyed(instance) {
        return Ok(());
    }
    w.change_object(instance, object)?;
    if runs_events {
        w.prepare_instance(instance)?;
        w.perform_create(instance)?;
    }
    Ok(())
}

/// The instance that an id, `self` or `other` names, unless it is destroyed.
#[inline]
pub(crate) fn live_instance(w: &State, target: Value) -> Option<Object> {
    match w.target(target) {
        Target::One(object) if w.is_instance(object) && !w.is_destroyed(object) => Some(object),
        _ => None,
    }
}

/// The live instances that an id, an object or `all` names, oldest first.
#[inline]
pub(crate) fn live_instances(
    w: &State,
    target: Value,
) -> impl DoubleEndedIterator<Item = Object> + use<'_> {
    let object = if let Target::Object(object) = w.target(target) { Some(object) } else { None };
    object.into_iter().flat_map(|object| w.instances_of(object)).chain(live_instance(w, target))
}

/// Destroys `self`, or the instances that `target` names.
pub fn instance_destroy(
    w: &mut State,
    target: crate::vm::convert::Passed,
    runs_event: Option<bool>,
) -> Result<()> {
    let (target, runs_event) = (target.0.unwrap_or(w.this), runs_event != Some(false));
    if let Some(instance) = live_instance(w, target) {
        return w.destroy_instance(instance, runs_event);
    }
    let instances: Vec<Object> = live_instances(w, target).collect();
    w.try_for_each_collecting(instances, |w, instance| w.destroy_instance(instance, runs_event))
}

/// Destroys instances without their destroy event.
pub fn instance_delete(w: &mut State, target: Value) -> Result<()> {
    instance_destroy(w, crate::vm::convert::Passed(Some(target)), Some(false))
}

/// Whether the instance is live, or the object or a descendant has a live one.
#[inline]
pub fn instance_exists(w: &State, target: Value) -> bool {
    instance_number(w, target) > 0
}

/// How many live instances an object and its descendants have.
#[inline]
pub fn instance_number(w: &State, target: Value) -> usize {
    match w.target(target) {
        Target::Object(object) => w.instance_count(object),
        Target::One(object) => usize::from(w.is_instance(object) && !w.is_destroyed(object)),
        _ => 0,
    }
}

/// The id of the object's instance number `index`, counted from 0 and the oldest, or `noone`.
pub fn instance_find(w: &mut State, target: Value, index: i64) -> Value {
    let found = usize::try_from(index).ok().and_then(|index| match w.target(target) {
        Target::Object(object) => w.nth_instance(object, index),
        _ => live_instance(w, target).filter(|_| index == 0),
    });
    found.map_or(Value::NOONE, |instance| w.scope_value(instance.value()))
}

/// Whether the instance is live and belongs to the object or to a descendant.
#[inline]
pub fn instance_is(w: &State, instance: Value, object: Value) -> bool {
    let Target::Object(object) = w.target(object) else { return false };
    live_instance(w, instance)
        .is_some_and(|instance| w.lineage(w.object_of(instance)).any(|ancestor| ancestor == object))
}
