//! What the mock host returns for the game's names, and passes to callbacks.
//!
//! Most things are 0. The exceptions are what Nuclear Throne Together's mods would fail on at once.

use gml2rs_runtime::abi::program::{ProgramId, ProgramInfo};
use gml2rs_runtime::abi::{State, Value};

#[derive(Clone, Copy)]
pub(crate) enum Placeholder {
    Undefined,
    Number(f64),
    Text(&'static str),
    /// An array with this many of one value.
    Array(usize, &'static Placeholder),
    /// The name of the mod that is called.
    ModName,
}

use Placeholder::{Array, ModName, Number, Text, Undefined};

const ZERO: Placeholder = Number(0.0);
const ONE: Placeholder = Number(1.0);
const WORD: Placeholder = Text("placeholder");
const AMMO_TYPES: usize = 6;
/// An image does not record how many parameters a function has, and more do no harm.
const UNKNOWN_ARGUMENTS: [Placeholder; 16] = [ONE; 16];

impl Placeholder {
    /// The result of a host function, or the value of a host variable.
    pub fn of_host(name: &str) -> Placeholder {
        match name {
            "game_width" => Number(320.0),
            "game_height" => Number(240.0),
            "room_speed" => Number(30.0),
            "loc" | "player_get_race" | "player_get_race_pick" => WORD,
            // Mods count up until there is no more.
            "skill_get_at" => Undefined,
            "sprite_get_uvs" => Array(8, &ONE),
            "sprite_get_width" | "sprite_get_height" => Number(super::mock_host::SPRITE_SIZE),
            "sprite_get_number" | "weapon_get_load" | "current_time_scale_squared" => ONE,
            _ if ["_name", "_text", "_alias"].iter().any(|end| name.ends_with(end)) => WORD,
            _ => ZERO,
        }
    }

    /// A variable of one of the game's instances.
    pub fn of_variable(name: &str, is_player: bool) -> Placeholder {
        match name {
            "ammo" | "typ_ammo" | "typ_amax" if is_player => Array(AMMO_TYPES, &Number(99.0)),
            "typ_name" => Array(AMMO_TYPES, &WORD),
            "race" | "alias" | "text" | "name" => WORD,
            "accuracy" | "maxhealth" | "my_health" | "reloadspeed" | "right" | "level" => ONE,
            _ => ZERO,
        }
    }

    pub fn value(self, w: &mut State, mod_name: &str) -> Value {
        match self {
            Number(number) => Value::real(number),
            Undefined => Value::UNDEFINED,
            Text(text) => string(w, text),
            ModName => string(w, mod_name),
            Array(length, element) => {
                let elements = vec![element.value(w, mod_name); length];
                w.heap.new_array(&elements).value()
            }
        }
    }
}

/// Not a symbol, since a copy of the world that adds one must copy them all.
fn string(w: &mut State, text: &str) -> Value {
    w.heap.new_string(text).map_or(Value::UNDEFINED, |text| text.value())
}

/// What the game passes, if the function is one of the callbacks of this type of mod.
pub(crate) fn callback_arguments(
    program: &ProgramInfo,
    name: &str,
) -> Option<&'static [Placeholder]> {
    let of_own_type = name.strip_prefix(&program.mod_type).is_some_and(|it| it.starts_with('_'));
    Some(match (program.mod_type.as_str(), name) {
        ("weapon", "step" | "weapon_reloaded") => &[ONE],
        ("weapon", _) if of_own_type => &[ModName],
        ("mod", "chat_command") => &[WORD, WORD, ZERO],
        ("mod", _) if of_own_type => return None,
        _ if of_own_type => &[ONE; 6],
        ("race" | "skin", "create") | (_, "game_start" | "step") => &[],
        ("mod" | "race" | "skin", _) if name == "draw" || is_draw_event(name) => &[],
        _ => return None,
    })
}

fn is_draw_event(name: &str) -> bool {
    let layers = "begin end shadows bloom dark dark_begin dark_end gui gui_end pause";
    name.strip_prefix("draw_").is_some_and(|layer| layers.split(' ').any(|known| known == layer))
}

pub(crate) fn arguments(w: &mut State, program: ProgramId, name: &str) -> Vec<Value> {
    let info = w.program(program);
    let mod_name = info.name.clone();
    let placeholders = callback_arguments(info, name).unwrap_or(&UNKNOWN_ARGUMENTS);
    placeholders.iter().map(|placeholder| placeholder.value(w, &mod_name)).collect()
}
