//! Finding instances by position or by the value of a variable.
//!
//! Where mods pass `targets`, it is an object, an instance, or an array of those or of structs.
//! The results are in the order in which `with` would visit them.

#![allow(clippy::too_many_arguments)]

use super::live_instances;
use crate::error::Result;
use crate::heap::{Array, Object, Text};
use crate::library::collections::arrays::array_of;
use crate::library::math::geometry::{point_distance, point_in_circle, point_in_rectangle};
use crate::program::image::Dialect;
use crate::value::Value;
use crate::vm::State;
use crate::vm::hooks::PropertyHooks;
use crate::vm::instances::{BUILT_IN_VARIABLES, field};
use crate::vm::ops::Comparison;
use crate::vm::scope::Target;
use std::cell::Cell;

functions! {
    instance_nearest, instance_furthest,
    instance_nearest_from for ModApi,
    instance_nearest_nonself for ModApi,
    instances_matching for ModApi,
    instances_matching_ne for ModApi,
    instances_matching_lt for ModApi,
    instances_matching_le for ModApi,
    instances_matching_gt for ModApi,
    instances_matching_ge for ModApi,
    instances_matching_range for ModApi,
    instances_in_rectangle for ModApi,
    instances_in_circle for ModApi,
}

/// The number of selected instances between two tests of the memory limit.
const BATCH_SIZE: usize = 128;

#[inline]
pub(crate) fn for_each_target(w: &State, targets: Value, mut visit: impl FnMut(Object)) {
    let ids = w.instances.id_table();
    let find_object =
        |target: Value| target.as_object().or_else(|| ids.find_value(&w.heap.words, target));
    let mut expand = |target: Value| match find_object(target) {
        Some(object) if w.is_destroyed(object) => {}
        Some(object) => visit(object),
        None => match w.target(target) {
            Target::Object(object) if w.dialect() == Dialect::Legacy => {
                for instance in w.instances_of(object).rev() {
                    visit(instance);
                }
            }
            Target::Object(object) => {
                for instance in w.instances_of(object) {
                    visit(instance);
                }
            }
            _ => live_instances(w, target).for_each(&mut visit),
        },
    };
    match targets.as_array() {
        Some(array) => w.heap.elements(array).for_each(expand),
        None => expand(targets),
    }
}

#[inline]
fn select(w: &mut State, targets: Value, keeps: impl Fn(&State, Object) -> bool) -> Result<Array> {
    let (mut kept, mut room) = (Vec::with_capacity(BATCH_SIZE), Ok(()));
    for_each_target(
        w,
        targets,
        #[inline(always)]
        |object| {
            // An array that names an object many times can select more than there is room for.
            if room.is_ok() && keeps(w, object) {
                kept.push(w.scope_value(object.value()));
                if kept.len().is_multiple_of(BATCH_SIZE) {
                    room = w.heap.check_array_room(kept.len(), kept.len());
                }
            }
        },
    );
    room.and_then(|()| array_of(w, &kept))
}

/// Selects by a variable's value, which is `undefined` where it is not set.
#[inline]
fn select_by(
    w: &mut State,
    targets: Value,
    name: Text,
    keeps: impl Fn(&State, Value) -> bool,
) -> Result<Array> {
    let slot = BUILT_IN_VARIABLES.iter().position(|known| known.as_bytes() == w.heap.bytes(name));
    let (key, derived) = (w.heap.text_key(name), w.find_computed_property(name));
    let last = Cell::new(0);
    select(
        w,
        targets,
        #[inline(always)]
        |w, object| {
            let value = match slot {
                _ if !w.is_instance(object) => w.find_member(object, name),
                Some(slot) => Some(w.heap.field(object, slot)),
                None => w
                    .heap
                    .table_get_like_last(object, key, &last)
                    .or_else(|| w.read_computed_property(object, derived?)),
            };
            keeps(w, value.unwrap_or_default())
        },
    )
}

#[inline(always)]
fn passes(w: &State, value: Value, comparison: Comparison, limit: f64) -> bool {
    w.heap.as_number(value).is_some_and(|number| comparison.on_reals(number, limit, w.epsilon()))
}

/// An array of the targets whose variable equals any of the values. One that is not set counts as
/// `undefined`.
pub fn instances_matching(
    w: &mut State,
    targets: Value,
    name: Text,
    values: &[Value],
) -> Result<Array> {
    select_by(w, targets, name, |w, found| values.iter().any(|value| w.equal(found, *value)))
}

/// An array of the targets whose variable equals none of the values.
pub fn instances_matching_ne(
    w: &mut State,
    targets: Value,
    name: Text,
    values: &[Value],
) -> Result<Array> {
    select_by(w, targets, name, |w, found| !values.iter().any(|value| w.equal(found, *value)))
}

/// An array of the targets whose variable is a number below `limit`.
pub fn instances_matching_lt(
    w: &mut State,
    targets: Value,
    name: Text,
    limit: f64,
) -> Result<Array> {
    select_by(w, targets, name, |w, found| passes(w, found, Comparison::Less, limit))
}

/// An array of the targets whose variable is a number, `limit` or less.
pub fn instances_matching_le(
    w: &mut State,
    targets: Value,
    name: Text,
    limit: f64,
) -> Result<Array> {
    select_by(w, targets, name, |w, found| passes(w, found, Comparison::LessOrEqual, limit))
}

/// An array of the targets whose variable is a number above `limit`.
pub fn instances_matching_gt(
    w: &mut State,
    targets: Value,
    name: Text,
    limit: f64,
) -> Result<Array> {
    select_by(w, targets, name, |w, found| passes(w, found, Comparison::Greater, limit))
}

/// An array of the targets whose variable is a number, `limit` or more.
pub fn instances_matching_ge(
    w: &mut State,
    targets: Value,
    name: Text,
    limit: f64,
) -> Result<Array> {
    select_by(w, targets, name, |w, found| passes(w, found, Comparison::GreaterOrEqual, limit))
}

/// An array of the targets whose variable is a number between `low` and `high`.
pub fn instances_matching_range(
    w: &mut State,
    targets: Value,
    name: Text,
    low: f64,
    high: f64,
    includes_low: bool,
    includes_high: bool,
) -> Result<Array> {
    let above = if includes_low { Comparison::GreaterOrEqual } else { Comparison::Greater };
    let below = if includes_high { Comparison::LessOrEqual } else { Comparison::Less };
    select_by(w, targets, name, |w, found| {
        passes(w, found, above, low) && passes(w, found, below, high)
    })
}

fn position(w: &State, instance: Object) -> Option<(f64, f64)> {
    let coordinate = |slot| w.heap.as_number(w.heap.field(instance, slot));
    w.is_instance(instance).then(|| coordinate(field::X).zip(coordinate(field::Y)))?
}

/// An array of the instances whose position is in the rectangle.
pub fn instances_in_rectangle(
    w: &mut State,
    targets: Value,
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
) -> Result<Array> {
    let inside = |(x, y)| point_in_rectangle(x, y, left, top, right, bottom);
    select(w, targets, |w, instance| position(w, instance).is_some_and(inside))
}

/// An array of the instances whose position is in the circle.
pub fn instances_in_circle(
    w: &mut State,
    targets: Value,
    x: f64,
    y: f64,
    radius: f64,
) -> Result<Array> {
    let inside = |(its_x, its_y)| point_in_circle(its_x, its_y, x, y, radius);
    select(w, targets, |w, instance| position(w, instance).is_some_and(inside))
}

/// The first instance with the least distance times `sign`, or `noone`.
fn extreme(w: &State, (x, y): (f64, f64), targets: Value, sign: f64, skip: Value) -> Value {
    let mut best = (f64::INFINITY, Value::NOONE);
    for_each_target(w, targets, |instance| {
        if let Some((its_x, its_y)) = position(w, instance) {
            let score = point_distance(x, y, its_x, its_y) * sign;
            if score < best.0 && instance.value() != skip {
                best = (score, instance.value());
            }
        }
    });
    w.scope_value(best.1)
}

/// The id of the object's instance that is nearest to the point, or `noone`.
pub fn instance_nearest(w: &State, x: f64, y: f64, object: Value) -> Value {
    extreme(w, (x, y), object, 1.0, Value::NOONE)
}

/// The id of the object's instance that is furthest from the point, or `noone`.
pub fn instance_furthest(w: &State, x: f64, y: f64, object: Value) -> Value {
    extreme(w, (x, y), object, -1.0, Value::NOONE)
}

/// As `instance_nearest`, among the instances in an array.
pub fn instance_nearest_from(w: &State, x: f64, y: f64, instances: Array) -> Value {
    instance_nearest(w, x, y, instances.value())
}

/// As `instance_nearest`, but never the calling instance.
pub fn instance_nearest_nonself(w: &State, x: f64, y: f64, object: Value) -> Value {
    extreme(w, (x, y), object, 1.0, w.this)
}
