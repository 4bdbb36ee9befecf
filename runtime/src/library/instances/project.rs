//! The settings and the first room of a GameMaker project.

use super::copy_variables;
use crate::engine::events::Event;
use crate::engine::project::BuiltInGlobal;
use crate::error::{Fault, Result};
use crate::heap::Object;
use crate::program::image::AssetKind;
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::{ALL, field};
use crate::vm::scope::Target;

functions! {
    game_get_speed for GameMaker,
    game_set_speed for GameMaker,
    os_get_config for GameMaker,
    create_room_instance for Compiler,
    start_room_instance for Compiler,
    get_room for Compiler,
    set_room = ["room"] for Compiler,
    get_last_room for Compiler,
    get_instance_count for Compiler,
    get_score for Compiler,
    set_score = ["score"] for Compiler,
    get_lives for Compiler,
    set_lives = ["lives"] for Compiler,
    get_health for Compiler,
    set_health = ["health"] for Compiler,
    get_room_width for Compiler,
    set_room_width = ["room_width"] for Compiler,
    get_room_height for Compiler,
    set_room_height = ["room_height"] for Compiler,
    get_room_speed for Compiler,
    set_room_speed = ["room_speed"] for Compiler,
}

/// A built-in global that only a `.yyp` project has. A host's declaration takes precedence.
pub fn find_project_variable(name: &str) -> Option<crate::library::Variable> {
    let (get, set) = match name {
        "room" => (&def::get_room, Some(&def::set_room)),
        "room_first" => (&def::get_room, None),
        "room_last" => (&def::get_last_room, None),
        "instance_count" => (&def::get_instance_count, None),
        "score" => (&def::get_score, Some(&def::set_score)),
        "lives" => (&def::get_lives, Some(&def::set_lives)),
        "health" => (&def::get_health, Some(&def::set_health)),
        "room_width" => (&def::get_room_width, Some(&def::set_room_width)),
        "room_height" => (&def::get_room_height, Some(&def::set_room_height)),
        "room_speed" => (&def::get_room_speed, Some(&def::set_room_speed)),
        _ => return None,
    };
    Some(crate::library::Variable { get, set })
}

macro_rules! define_accessors {
    ($($get:ident, $set:ident: $global:ident;)*) => {$(
        pub fn $get(w: &State) -> f64 {
            w.engine.project.get_global(BuiltInGlobal::$global)
        }

        pub fn $set(w: &mut State, value: f64) {
            w.engine.project.set_global(BuiltInGlobal::$global, value);
        }
    )*};
}

define_accessors! {
    get_score, set_score: Score;
    get_lives, set_lives: Lives;
    get_health, set_health: Health;
    get_room_width, set_room_width: RoomWidth;
    get_room_height, set_room_height: RoomHeight;
    get_room_speed, set_room_speed: GameSpeed;
}

choices! {
    /// The unit of a game speed.
    pub enum SpeedUnit: "`gamespeed_fps` or `gamespeed_microseconds`" {
        FramesPerSecond = 0,
        MicrosecondsPerFrame = 1,
    }
}

impl SpeedUnit {
    /// Converts from frames per second. It is its own inverse.
    fn convert_speed(self, speed: f64) -> f64 {
        if self == SpeedUnit::FramesPerSecond { speed } else { 1e6 / speed }
    }
}

/// The frame rate that the game options or `game_set_speed` have set, or else 60 per second.
pub fn game_get_speed(w: &State, unit: SpeedUnit) -> f64 {
    unit.convert_speed(get_room_speed(w))
}

/// Sets the frame rate that `game_get_speed` returns. The host decides when frames run.
pub fn game_set_speed(w: &mut State, speed: f64, unit: SpeedUnit) {
    set_room_speed(w, unit.convert_speed(speed));
}

/// The name of the configuration that the project was compiled in, or `"Default"`.
pub fn os_get_config(w: &State) -> String {
    w.engine.project.data.as_ref().map_or("Default", |data| &data.configuration).to_owned()
}

/// The first room has the index 0, and is the only one that runs.
pub fn get_room(w: &State) -> Value {
    w.dialect().handle(AssetKind::Room, 0)
}

pub fn set_room(_room: Value) -> Result<()> {
    Err(Fault::new("cannot change the room: only a project's first room runs"))
}

pub fn get_last_room(w: &State) -> Value {
    w.dialect().handle(AssetKind::Room, w.asset_names(AssetKind::Room).len() as i32 - 1)
}

pub fn get_instance_count(w: &State) -> usize {
    w.instance_count(ALL)
}

/// Creates an instance of the first room with `built_in_variables`, and returns its id. It is
/// inactive until the room starts, so that its id is known before any script runs.
pub fn create_room_instance(
    w: &mut State,
    x: f64,
    y: f64,
    depth: f64,
    object: i32,
    built_in_variables: Option<Object>,
) -> Result<Value> {
    let instance = w.create_instance(object, x, y)?;
    w.heap.set_field(instance, field::DEPTH, Value::real(depth));
    w.initialize_built_in_variables(instance)?;
    if let Some(source) = built_in_variables {
        copy_variables(w, source, instance, true)?;
    }
    w.deactivate_instance(instance);
    Ok(w.scope_value(instance.value()))
}

/// Runs a room instance's variable definitions, `overrides`, its create event and `creation_code`.
/// They run if an earlier instance has deactivated it, but not once it is destroyed.
pub fn start_room_instance(
    w: &mut State,
    id: Value,
    overrides: Option<Value>,
    creation_code: Option<Value>,
) -> Result<()> {
    let Target::One(instance) = w.target(id) else { return Ok(()) };
    let call_on_instance = |w: &mut State, function: Option<Value>| {
        let Some(function) = function.filter(|_| w.target(id) == Target::One(instance)) else {
            return Ok(());
        };
        w.call_back_as(instance.value(), instance.value(), function, &[]).map(drop)
    };
    let saved = w.replace_scopes(instance.value(), instance.value());
    let result = (w.perform_on(instance, Event::PRE_CREATE))
        .and_then(|()| call_on_instance(w, overrides))
        .and_then(|()| w.perform_create(instance))
        .and_then(|()| call_on_instance(w, creation_code));
    w.restore_scopes(saved);
    result
}
