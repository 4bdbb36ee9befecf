//! What touches what, judged by the upright boxes around the masks that the host describes.
//!
//! `targets` is an object, an instance or an array of those. `precise` has no effect.

#![allow(clippy::too_many_arguments)]

use super::instance_searches::for_each_target;
use crate::engine::appearance::Bounds;
use crate::error::Result;
use crate::heap::Object;
use crate::library::collections::ds_list::ds_list_add;
use crate::library::collections::structures::List;
use crate::library::math::geometry::point_distance;
use crate::value::{Value, canonical};
use crate::vm::State;
use crate::vm::instances::{ALL, field};

functions! {
    place_meeting for ModApi,
    place_free for ModApi,
    place_empty for ModApi,
    instance_place for ModApi,
    instance_place_list for ModApi,
    position_meeting for ModApi,
    position_empty for ModApi,
    instance_position for ModApi,
    collision_point for ModApi,
    collision_point_list for ModApi,
    collision_rectangle for ModApi,
    collision_rectangle_list for ModApi,
    collision_circle for ModApi,
    collision_circle_list for ModApi,
    collision_ellipse for ModApi,
    collision_ellipse_list for ModApi,
    collision_line for ModApi,
    collision_line_list for ModApi,
    collision_line_point for ModApi,
    distance_to_point for ModApi,
    distance_to_object for ModApi,
    instance_nearest_bbox for ModApi,
}

pub(crate) const EVERYTHING: Value = Value::real(ALL as f64);
/// GameMaker's distance to an object that has no instance.
const FAR_AWAY: f64 = 1_000_000.0;

#[derive(Clone, Copy)]
enum Area {
    /// Where `self` would be. It is nowhere if `self` has no mask.
    Mask(Option<Bounds>),
    Rectangle(Bounds),
    Ellipse(Bounds),
    Line([f64; 4]),
}

impl Area {
    fn point(x: f64, y: f64) -> Area {
        Area::Rectangle(Bounds::between(x, y, x, y))
    }

    fn circle(x: f64, y: f64, radius: f64) -> Area {
        Area::Ellipse(Bounds::between(x - radius, y - radius, x + radius, y + radius))
    }

    fn of_self(w: &State, x: f64, y: f64) -> Result<Area> {
        let instance = w.this_instance()?;
        let (now_x, now_y) = w.position(instance);
        Ok(Area::Mask(w.bounds(instance).map(|own| own.moved(x - now_x, y - now_y))))
    }

    fn centre(self) -> (f64, f64) {
        match self {
            Area::Mask(None) => (0.0, 0.0),
            Area::Mask(Some(it)) | Area::Rectangle(it) | Area::Ellipse(it) => {
                (it.left.midpoint(it.right), it.top.midpoint(it.bottom))
            }
            Area::Line([x, y, ..]) => (x, y),
        }
    }

    fn touches(self, bounds: Bounds) -> bool {
        match self {
            Area::Mask(own) => own.is_some_and(|own| own.overlaps(bounds)),
            Area::Rectangle(area) => bounds.reaches(area),
            Area::Ellipse(area) => {
                let (x, y) = self.centre();
                let (across, down) = bounds.gap(Bounds::between(x, y, x, y));
                let share = |gap: f64, radius: f64| if gap > 0.0 { gap / radius } else { 0.0 };
                let (across, down) = (share(across, area.right - x), share(down, area.bottom - y));
                bounds.reaches(area) && across * across + down * down <= 1.0
            }
            Area::Line(line) => entry(line, bounds).is_some(),
        }
    }
}

/// How far along the line, from 0 to 1, it enters the box.
fn entry([x1, y1, x2, y2]: [f64; 4], bounds: Bounds) -> Option<f64> {
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    let axes = [(x1, x2, bounds.left, bounds.right), (y1, y2, bounds.top, bounds.bottom)];
    for (from, to, low, high) in axes.into_iter().filter(|(from, to, ..)| from != to) {
        let (first, second) = ((low - from) / (to - from), (high - from) / (to - from));
        (enters, leaves) = (enters.max(first.min(second)), leaves.min(first.max(second)));
    }
    (enters <= leaves && bounds.reaches(Bounds::between(x1, y1, x2, y2))).then_some(enters)
}

fn touching(w: &State, area: Area, targets: Value, not_me: bool, mut visit: impl FnMut(Object)) {
    for_each_target(w, targets, |instance| {
        let counts = w.is_instance(instance) && !(not_me && instance.value() == w.this);
        if counts && w.bounds(instance).is_some_and(|bounds| area.touches(bounds)) {
            visit(instance);
        }
    });
}

fn first(w: &State, area: Area, targets: Value, not_me: bool) -> Value {
    let mut found = None;
    touching(w, area, targets, not_me, |instance| _ = found.get_or_insert(instance));
    found.map_or(Value::NOONE, |instance| w.scope_value(instance.value()))
}

fn gather(
    w: &mut State,
    area: Area,
    (targets, not_me): (Value, bool),
    list: List,
    ordered: bool,
) -> Result<usize> {
    let (mut found, mut room) = (Vec::new(), Ok(()));
    touching(w, area, targets, not_me, |instance| {
        if room.is_ok() {
            found.push(instance);
            room = w.heap.check_array_room(found.len(), found.len());
        }
    });
    room?;
    if ordered {
        let (x, y) = area.centre();
        let distance = |it: &Object| point_distance(x, y, w.position(*it).0, w.position(*it).1);
        found.sort_by(|a, b| canonical(distance(a)).total_cmp(&canonical(distance(b))));
    }
    let ids: Vec<Value> = found.iter().map(|instance| w.scope_value(instance.value())).collect();
    ds_list_add(w, list, &ids).map(|()| ids.len())
}

/// The id of a target that `self` would touch at this position, or `noone`.
pub fn instance_place(w: &State, x: f64, y: f64, targets: Value) -> Result<Value> {
    Ok(first(w, Area::of_self(w, x, y)?, targets, true))
}

/// Adds all that `instance_place` could give to a list, nearest first if `ordered`. Gives the count.
pub fn instance_place_list(
    w: &mut State,
    x: f64,
    y: f64,
    targets: Value,
    list: List,
    ordered: bool,
) -> Result<usize> {
    gather(w, Area::of_self(w, x, y)?, (targets, true), list, ordered)
}

/// Whether `self` would touch a target at this position.
pub fn place_meeting(w: &State, x: f64, y: f64, targets: Value) -> Result<bool> {
    Ok(instance_place(w, x, y, targets)? != Value::NOONE)
}

/// Whether `self` would touch nothing, or none of the targets, at this position.
pub fn place_empty(w: &State, x: f64, y: f64, targets: Option<Value>) -> Result<bool> {
    Ok(!place_meeting(w, x, y, targets.unwrap_or(EVERYTHING))?)
}

/// Whether `self` would touch no solid instance at this position.
pub fn place_free(w: &State, x: f64, y: f64) -> Result<bool> {
    is_clear(w, (x, y), solid_boxes(w))
}

/// Whether `self` would touch none of the boxes at this position.
pub(crate) fn is_clear(
    w: &State,
    (x, y): (f64, f64),
    mut boxes: impl Iterator<Item = Bounds>,
) -> Result<bool> {
    let area = Area::of_self(w, x, y)?;
    Ok(!boxes.any(|bounds| area.touches(bounds)))
}

/// Those of the solid instances but `self`.
pub(crate) fn solid_boxes(w: &State) -> impl Iterator<Item = Bounds> {
    let counts = |it: &Object| w.number_field(*it, field::SOLID) > 0.5 && it.value() != w.this;
    w.instances_of(ALL).filter(counts).filter_map(|it| w.bounds(it))
}

/// Those of the targets but `self`.
pub(crate) fn boxes_of(w: &State, targets: Value) -> Vec<Bounds> {
    let mut boxes = Vec::new();
    for_each_target(w, targets, |instance| {
        if w.is_instance(instance) && instance.value() != w.this {
            boxes.extend(w.bounds(instance));
        }
    });
    boxes
}

/// The id of a target that covers the point, or `noone`.
pub fn instance_position(w: &State, x: f64, y: f64, targets: Value) -> Value {
    first(w, Area::point(x, y), targets, false)
}

/// Whether a target covers the point.
pub fn position_meeting(w: &State, x: f64, y: f64, targets: Value) -> bool {
    instance_position(w, x, y, targets) != Value::NOONE
}

/// Whether no instance covers the point.
pub fn position_empty(w: &State, x: f64, y: f64) -> bool {
    !position_meeting(w, x, y, EVERYTHING)
}

/// As `instance_position`. `not_me` leaves out `self`.
pub fn collision_point(
    w: &State,
    x: f64,
    y: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
) -> Value {
    first(w, Area::point(x, y), targets, not_me)
}

/// As `collision_point`, but adds every such instance to a list and gives the count.
pub fn collision_point_list(
    w: &mut State,
    x: f64,
    y: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
    list: List,
    ordered: bool,
) -> Result<usize> {
    gather(w, Area::point(x, y), (targets, not_me), list, ordered)
}

/// The id of a target that touches the rectangle, or `noone`.
pub fn collision_rectangle(
    w: &State,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
) -> Value {
    first(w, Area::Rectangle(Bounds::between(x1, y1, x2, y2)), targets, not_me)
}

/// As `collision_rectangle`, into a list.
pub fn collision_rectangle_list(
    w: &mut State,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
    list: List,
    ordered: bool,
) -> Result<usize> {
    gather(w, Area::Rectangle(Bounds::between(x1, y1, x2, y2)), (targets, not_me), list, ordered)
}

/// The id of a target that touches the circle, or `noone`.
pub fn collision_circle(
    w: &State,
    x: f64,
    y: f64,
    radius: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
) -> Value {
    first(w, Area::circle(x, y, radius), targets, not_me)
}

/// As `collision_circle`, into a list.
pub fn collision_circle_list(
    w: &mut State,
    x: f64,
    y: f64,
    radius: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
    list: List,
    ordered: bool,
) -> Result<usize> {
    gather(w, Area::circle(x, y, radius), (targets, not_me), list, ordered)
}

/// The id of a target that touches the ellipse within this rectangle, or `noone`.
pub fn collision_ellipse(
    w: &State,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
) -> Value {
    first(w, Area::Ellipse(Bounds::between(x1, y1, x2, y2)), targets, not_me)
}

/// As `collision_ellipse`, into a list.
pub fn collision_ellipse_list(
    w: &mut State,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
    list: List,
    ordered: bool,
) -> Result<usize> {
    gather(w, Area::Ellipse(Bounds::between(x1, y1, x2, y2)), (targets, not_me), list, ordered)
}

/// The id of a target that the line touches, or `noone`.
pub fn collision_line(
    w: &State,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
) -> Value {
    first(w, Area::Line([x1, y1, x2, y2]), targets, not_me)
}

/// As `collision_line`, into a list.
pub fn collision_line_list(
    w: &mut State,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
    list: List,
    ordered: bool,
) -> Result<usize> {
    gather(w, Area::Line([x1, y1, x2, y2]), (targets, not_me), list, ordered)
}

/// Fills `result`, or a new struct, with the first target along the line as `inst`, and where the
/// line meets it as `x` and `y`. With none, they are `noone` and the line's end.
pub fn collision_line_point(
    w: &mut State,
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
    targets: Value,
    _precise: Value,
    not_me: bool,
    result: Option<Object>,
) -> Result<Object> {
    let (line, mut nearest) = ([x1, y1, x2, y2], None::<(f64, Object)>);
    touching(w, Area::Line(line), targets, not_me, |instance| {
        let along = entry(line, w.bounds_or_point(instance)).unwrap_or(1.0);
        if nearest.is_none_or(|(best, _)| along < best) {
            nearest = Some((along, instance));
        }
    });
    let (along, found) = nearest.map_or((1.0, Value::NOONE), |(at, it)| (at, it.value()));
    let [x, y] = [x1 + (x2 - x1) * along, y1 + (y2 - y1) * along].map(Value::foreign_real);
    let result = result.unwrap_or_else(|| w.heap.new_struct());
    for (name, value) in [("inst", w.scope_value(found)), ("x", x), ("y", y)] {
        let name = w.heap.intern(name).text();
        w.set_member(result, name, value)?;
    }
    Ok(result)
}

fn distance(a: Bounds, b: Bounds) -> f64 {
    let (across, down) = a.gap(b);
    point_distance(0.0, 0.0, across, down)
}

/// The distance to the nearest target's box, and that target.
fn nearest(w: &State, from: Bounds, targets: Value, skipped: Value) -> Option<(f64, Object)> {
    let mut best: Option<(f64, Object)> = None;
    for_each_target(w, targets, |instance| {
        if w.is_instance(instance) && instance.value() != skipped {
            let gap = distance(from, w.bounds_or_point(instance));
            best = best.filter(|(least, _)| *least <= gap).or(Some((gap, instance)));
        }
    });
    best
}

/// The distance from the box of `self` to the point.
pub fn distance_to_point(w: &State, x: f64, y: f64) -> Result<f64> {
    Ok(distance(w.bounds_or_point(w.this_instance()?), Bounds::between(x, y, x, y)))
}

/// The distance from the box of `self` to that of the nearest other target, or 1000000.
pub fn distance_to_object(w: &State, targets: Value) -> Result<f64> {
    let own = w.bounds_or_point(w.this_instance()?);
    Ok(nearest(w, own, targets, w.this).map_or(FAR_AWAY, |(gap, _)| gap))
}

/// The id of the target whose box is nearest to the point, or `noone`.
pub fn instance_nearest_bbox(w: &State, x: f64, y: f64, targets: Value) -> Value {
    let found = nearest(w, Bounds::between(x, y, x, y), targets, Value::UNDEFINED);
    found.map_or(Value::NOONE, |(_, instance)| w.scope_value(instance.value()))
}
