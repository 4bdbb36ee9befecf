//! Objects and other assets, by index and by name.

use crate::heap::Text;
use crate::library::reflection::own_script;
use crate::program::image::AssetKind;
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::ALL;
use crate::vm::scope::Target;

functions! {
    object_exists, object_get_name, object_get_parent, object_is_ancestor,
    asset_get_index, asset_get_type, asset_get_ids,
    object_get_depth for ModApi,
}

/// Each kind with the value of its `asset_` constant.
const ASSET_TYPES: [(AssetKind, i32); 12] = [
    (AssetKind::Object, 0),
    (AssetKind::Sprite, 1),
    (AssetKind::Sound, 2),
    (AssetKind::Room, 3),
    (AssetKind::Path, 4),
    (AssetKind::Script, 5),
    (AssetKind::Font, 6),
    (AssetKind::Timeline, 7),
    (AssetKind::Shader, 8),
    (AssetKind::Sequence, 9),
    (AssetKind::AnimationCurve, 10),
    (AssetKind::Tileset, 13),
];

pub(crate) fn find_asset_kind(asset_type: i32) -> Option<AssetKind> {
    ASSET_TYPES.iter().find(|(_, number)| *number == asset_type).map(|(kind, _)| *kind)
}

fn existing_object(w: &State, value: Value) -> Option<i32> {
    let Target::Object(object) = w.target(value) else { return None };
    w.object_parent(object).map(|_| object)
}

/// Whether the value is an object or an object's index.
pub fn object_exists(w: &State, object: Value) -> bool {
    existing_object(w, object).is_some()
}

/// The object's name, or `"<undefined>"`.
pub fn object_get_name(w: &State, object: Value) -> String {
    existing_object(w, object)
        .map_or_else(|| "<undefined>".to_owned(), |object| w.object_name(object))
}

/// The object's parent: -100 if it has none, and -1 if there is no such object.
pub fn object_get_parent(w: &State, object: Value) -> Value {
    match existing_object(w, object).and_then(|object| w.object_parent(object)) {
        None => Value::real(-1.0),
        Some(ALL) => Value::real(-100.0),
        Some(parent) => w.dialect().handle(AssetKind::Object, parent),
    }
}

/// The depth that the host has given the object, or 0.
pub fn object_get_depth(w: &State, object: Value) -> f64 {
    existing_object(w, object).and_then(|it| w.object_defaults(it)).unwrap_or_default().depth
}

/// Whether `object` descends from `ancestor`. No object descends from itself.
pub fn object_is_ancestor(w: &State, object: Value, ancestor: Value) -> bool {
    let pair = existing_object(w, object).zip(existing_object(w, ancestor));
    pair.is_some_and(|(object, ancestor)| w.lineage(object).skip(1).any(|each| each == ancestor))
}

/// The asset or script function of this name, or -1.
pub fn asset_get_index(w: &State, name: Text) -> Value {
    let asset = || w.asset(&w.heap.str(name)).map(|(kind, index)| w.dialect().handle(kind, index));
    own_script(w, name).map(|it| w.script_value(it)).or_else(asset).unwrap_or(Value::real(-1.0))
}

/// The `asset_` constant for an asset or for its name, or `asset_unknown`.
pub fn asset_get_type(w: &State, asset: Value) -> i32 {
    let kind = match asset.as_text() {
        Some(name) if own_script(w, name).is_some() => Some(AssetKind::Script),
        Some(name) => w.asset(&w.heap.str(name)).map(|(kind, _)| kind),
        None => asset.as_ref().map(|(kind, _)| kind),
    };
    ASSET_TYPES.iter().find(|(known, _)| Some(*known) == kind).map_or(-1, |(_, number)| *number)
}

/// An array of every asset of the kind that an `asset_` constant names.
pub fn asset_get_ids(w: &State, asset_type: i32) -> Vec<Value> {
    match find_asset_kind(asset_type) {
        None => Vec::new(),
        Some(AssetKind::Script) => {
            let program = w.running_program().map(|program| w.program(program));
            program
                .iter()
                .flat_map(|it| &it.scripts_in_order)
                .copied()
                .map(|it| w.script_value(it))
                .collect()
        }
        Some(kind) => (0..w.asset_names(kind).len() as i32)
            .map(|index| w.dialect().handle(kind, index))
            .collect(),
    }
}
