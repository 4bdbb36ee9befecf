//! Moving `self`, with or without regard to what is in its way.

use super::collisions::{EVERYTHING, boxes_of, is_clear, place_free, place_meeting, solid_boxes};
use super::events::{motion_add, motion_set};
use crate::engine::appearance::Bounds;
use crate::error::Result;
use crate::library::math::geometry::{lengthdir_x, lengthdir_y, point_direction, point_distance};
use crate::library::math::maths::round;
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::field;

functions! {
    move_towards_point, move_snap, place_snapped,
    motion_add_ct for ModApi,
    motion_add_raw for ModApi,
    motion_set_raw for ModApi,
    move_contact_solid for ModApi,
    move_contact_all for ModApi,
    move_outside_solid for ModApi,
    move_outside_all for ModApi,
    move_bounce_solid for ModApi,
    move_bounce_all for ModApi,
    mp_linear_step for ModApi,
    mp_linear_step_object for ModApi,
    mp_potential_step for ModApi,
    mp_potential_step_object for ModApi,
}

/// How far a move goes when it is given no limit.
const DEFAULT_REACH: f64 = 1000.0;
/// Each pixel is tested, so a longer move is cut to this.
const MAX_REACH: f64 = 100_000.0;
/// The steps, in degrees, in which a free direction is looked for.
const TURN: f64 = 10.0;

/// The instances that are in the way, or `None` for the solid ones.
#[derive(Clone, Copy)]
struct Obstacles(Option<Value>);

const SOLIDS: Obstacles = Obstacles(None);
const ALL_INSTANCES: Obstacles = Obstacles(Some(EVERYTHING));

type Point = (f64, f64);

impl Obstacles {
    fn of(all: bool) -> Obstacles {
        if all { ALL_INSTANCES } else { SOLIDS }
    }

    fn allow(self, w: &State, (x, y): Point) -> Result<bool> {
        match self.0 {
            Some(targets) => Ok(!place_meeting(w, x, y, targets)?),
            None => place_free(w, x, y),
        }
    }

    /// For a move that tests many places.
    fn boxes(self, w: &State) -> Vec<Bounds> {
        match self.0 {
            Some(targets) => boxes_of(w, targets),
            None => solid_boxes(w).collect(),
        }
    }
}

fn ahead((x, y): Point, direction: f64, length: f64) -> Point {
    (x + lengthdir_x(length, direction), y + lengthdir_y(length, direction))
}

fn own_position(w: &State) -> Result<Point> {
    Ok(w.position(w.this_instance()?))
}

fn place(w: &mut State, (x, y): Point) -> Result<()> {
    let instance = w.this_instance()?;
    w.heap.set_field(instance, field::X, Value::foreign_real(x));
    w.heap.set_field(instance, field::Y, Value::foreign_real(y));
    Ok(())
}

/// Heads for the point at this speed.
pub fn move_towards_point(w: &mut State, x: f64, y: f64, speed: f64) -> Result<()> {
    let (own_x, own_y) = own_position(w)?;
    motion_set(w, point_direction(own_x, own_y, x, y), speed)
}

fn snapped(w: &State, width: f64, height: f64) -> Result<Point> {
    let (x, y) = own_position(w)?;
    let snap = |at: f64, cell: f64| if cell > 0.0 { round(at / cell) * cell } else { at };
    Ok((snap(x, width), snap(y, height)))
}

/// Moves to the nearest corner of a grid with cells of this size.
pub fn move_snap(w: &mut State, width: f64, height: f64) -> Result<()> {
    place(w, snapped(w, width, height)?)
}

/// Whether `move_snap` would leave `self` where it is.
pub fn place_snapped(w: &State, width: f64, height: f64) -> Result<bool> {
    let ((x, y), (corner_x, corner_y)) = (own_position(w)?, snapped(w, width, height)?);
    Ok(point_distance(x, y, corner_x, corner_y) < 0.001)
}

/// As `motion_add`, for a push that is given every frame: it is multiplied by the time scale.
pub fn motion_add_ct(w: &mut State, direction: f64, speed: f64) -> Result<()> {
    motion_add(w, direction, speed * w.scheduler.time_scale)
}

fn unscaled(w: &State, speed: f64) -> f64 {
    if w.scheduler.time_scale > 0.0 { speed / w.scheduler.time_scale } else { speed }
}

/// As `motion_add`, with the speed in pixels for each frame at the present time scale.
pub fn motion_add_raw(w: &mut State, direction: f64, speed: f64) -> Result<()> {
    motion_add(w, direction, unscaled(w, speed))
}

/// As `motion_set`, with the speed in pixels for each frame at the present time scale.
pub fn motion_set_raw(w: &mut State, direction: f64, speed: f64) -> Result<()> {
    motion_set(w, direction, unscaled(w, speed))
}

/// Goes a pixel at a time, while the place is free if `is_free`, and otherwise until it is.
fn slide(w: &mut State, direction: f64, reach: f64, avoid: Obstacles, is_free: bool) -> Result<()> {
    let start = own_position(w)?;
    let (mut end, obstacles) = (start, avoid.boxes(w));
    let pixels = if reach > 0.0 { round(reach.min(MAX_REACH)) } else { DEFAULT_REACH };
    for pixel in 0..=pixels as u32 {
        let next = ahead(start, direction, pixel.into());
        if is_clear(w, next, obstacles.iter().copied())? != is_free {
            return place(w, if is_free { end } else { next });
        }
        end = next;
    }
    place(w, end)
}

/// Moves until the next pixel would touch a solid instance, at most `reach`, or 1000 for 0 or less.
pub fn move_contact_solid(w: &mut State, direction: f64, reach: f64) -> Result<()> {
    slide(w, direction, reach, SOLIDS, true)
}

/// As `move_contact_solid`, for every instance.
pub fn move_contact_all(w: &mut State, direction: f64, reach: f64) -> Result<()> {
    slide(w, direction, reach, ALL_INSTANCES, true)
}

/// Moves until it touches no solid instance, at most `reach`, or 1000 for 0 or less.
pub fn move_outside_solid(w: &mut State, direction: f64, reach: f64) -> Result<()> {
    slide(w, direction, reach, SOLIDS, false)
}

/// As `move_outside_solid`, for every instance.
pub fn move_outside_all(w: &mut State, direction: f64, reach: f64) -> Result<()> {
    slide(w, direction, reach, ALL_INSTANCES, false)
}

fn bounce(w: &mut State, avoid: Obstacles) -> Result<()> {
    let instance = w.this_instance()?;
    if !avoid.allow(w, w.position(instance))? {
        let [x, y] = [field::XPREVIOUS, field::YPREVIOUS].map(|at| w.number_field(instance, at));
        place(w, (x, y))?;
    }
    let (x, y) = w.position(instance);
    let [across, down] = [field::HSPEED, field::VSPEED].map(|slot| w.number_field(instance, slot));
    let blocked = [!avoid.allow(w, (x + across, y))?, !avoid.allow(w, (x, y + down))?];
    let at_a_corner = blocked == [false; 2] && !avoid.allow(w, (x + across, y + down))?;
    for ((slot, speed), blocked) in
        [(field::HSPEED, across), (field::VSPEED, down)].into_iter().zip(blocked)
    {
        if blocked || at_a_corner {
            w.set_motion(instance, slot, 0.0 - speed);
        }
    }
    Ok(())
}

/// Turns back the part of the motion that would lead into a solid instance. Boxes have no slanted
/// sides, so `advanced` has no effect.
pub fn move_bounce_solid(w: &mut State, _advanced: Value) -> Result<()> {
    bounce(w, SOLIDS)
}

/// As `move_bounce_solid`, for every instance.
pub fn move_bounce_all(w: &mut State, _advanced: Value) -> Result<()> {
    bounce(w, ALL_INSTANCES)
}

/// Takes the free step that is fewest `TURN`s from the straight one, and at most `turns`.
fn step_towards(
    w: &mut State,
    goal: Point,
    length: f64,
    avoid: Obstacles,
    turns: u32,
) -> Result<bool> {
    let start = own_position(w)?;
    if start == goal {
        return Ok(true);
    }
    let straight = point_direction(start.0, start.1, goal.0, goal.1);
    let arrives = point_distance(start.0, start.1, goal.0, goal.1) <= length;
    let turns = if arrives { 0 } else { turns };
    for turn in (0..=turns).flat_map(|turn| [-TURN, TURN].map(|side| side * f64::from(turn))) {
        let next = if arrives { goal } else { ahead(start, straight + turn, length) };
        if avoid.allow(w, next)? {
            w.set_motion(w.this_instance()?, field::DIRECTION, straight + turn);
            return place(w, next).map(|()| arrives);
        }
    }
    Ok(false)
}

/// Steps straight for the point unless a solid instance, or with `check_all` any, is in the way.
/// Gives whether it is there.
pub fn mp_linear_step(w: &mut State, x: f64, y: f64, length: f64, check_all: bool) -> Result<bool> {
    step_towards(w, (x, y), length, Obstacles::of(check_all), 0)
}

/// As `mp_linear_step`, where the targets are what is in the way.
pub fn mp_linear_step_object(
    w: &mut State,
    x: f64,
    y: f64,
    length: f64,
    targets: Value,
) -> Result<bool> {
    step_towards(w, (x, y), length, Obstacles(Some(targets)), 0)
}

/// As `mp_linear_step`, but takes the nearest free direction. It does not look further ahead.
pub fn mp_potential_step(
    w: &mut State,
    x: f64,
    y: f64,
    length: f64,
    check_all: bool,
) -> Result<bool> {
    step_towards(w, (x, y), length, Obstacles::of(check_all), (180.0 / TURN) as u32)
}

/// As `mp_potential_step`, where the targets are what is in the way.
pub fn mp_potential_step_object(
    w: &mut State,
    x: f64,
    y: f64,
    length: f64,
    targets: Value,
) -> Result<bool> {
    step_towards(w, (x, y), length, Obstacles(Some(targets)), (180.0 / TURN) as u32)
}
