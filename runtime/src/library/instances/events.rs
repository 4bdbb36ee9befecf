//! Events, alarms and motion of instances.

use crate::engine::events::{ALARMS, Event};
use crate::error::{Fault, Result};
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::field;

functions! {
    event_inherited for GameMaker,
    event_user for GameMaker,
    event_perform,
    event_perform_object,
    alarm_get,
    alarm_set,
    motion_set,
    motion_add,
}

const USER_EVENTS: usize = 16;

fn below(limit: usize, number: i64) -> Result<usize> {
    let index = usize::try_from(number).ok().filter(|index| *index < limit);
    index
        .ok_or_else(|| Fault::new(format!("the number should be 0 to {}, not {number}", limit - 1)))
}

/// Runs the parent object's code for the event that is running.
pub fn event_inherited(w: &mut State) -> Result<()> {
    w.perform_inherited()
}

/// Runs one of the 16 user events of `self`.
pub fn event_user(w: &mut State, number: i64) -> Result<()> {
    let Event(event_type, number) = Event::user(below(USER_EVENTS, number)? as i32);
    event_perform(w, event_type, number)
}

/// Runs the code of an event of `self`, such as `ev_step` with `ev_step_end`.
pub fn event_perform(w: &mut State, event_type: i32, number: i32) -> Result<()> {
    event_perform_object(w, w.object_of(w.this_instance()?), event_type, number)
}

/// Runs the code of another object's event on `self`.
pub fn event_perform_object(
    w: &mut State,
    object: i32,
    event_type: i32,
    number: i32,
) -> Result<()> {
    w.perform(object, Event(event_type, number))
}

/// The frames left on one of the 12 alarms of `self`, or -1.
pub fn alarm_get(w: &mut State, index: i64) -> Result<Value> {
    let (index, alarms) = (below(ALARMS, index)?, w.alarms_or_new(w.this_instance()?)?);
    Ok(w.heap.array_get(alarms, index).unwrap_or(Value::real(-1.0)))
}

/// Makes an alarm's event run after this many frames. -1 turns it off.
pub fn alarm_set(w: &mut State, index: i64, frames: f64) -> Result<()> {
    let (index, alarms) = (below(ALARMS, index)?, w.alarms_or_new(w.this_instance()?)?);
    w.heap.array_set(alarms, index, Value::real(frames))
}

/// Sets the direction and speed of `self`.
pub fn motion_set(w: &mut State, direction: f64, speed: f64) -> Result<()> {
    let instance = w.this_instance()?;
    w.set_motion(instance, field::DIRECTION, direction);
    w.set_motion(instance, field::SPEED, speed);
    Ok(())
}

/// Adds a speed in a direction to the motion of `self`.
pub fn motion_add(w: &mut State, direction: f64, speed: f64) -> Result<()> {
    w.this_instance().map(|instance| w.add_motion(instance, direction, speed))
}
