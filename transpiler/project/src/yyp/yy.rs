//! The parts of GameMaker's `.yyp` and `.yy` files that matter without graphics.

use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

#[derive(Deserialize)]
pub(super) struct Project {
    pub resources: Vec<Resource>,
    #[serde(rename = "RoomOrderNodes", default)]
    pub room_order: Vec<RoomOrderNode>,
    #[serde(rename = "RoomOrder", default)]
    pub early_room_order: Vec<Link>,
    pub configs: Option<Configuration>,
    #[serde(rename = "IncludedFiles", default)]
    pub included_files: Vec<IncludedFile>,
    #[serde(rename = "AudioGroups", default)]
    pub audio_groups: Vec<AudioGroup>,
}

#[derive(Deserialize)]
pub(super) struct AudioGroup {
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Configuration {
    pub name: String,
    pub children: Vec<Configuration>,
}

/// For each configuration, the keys of a resource that it overrides.
pub(super) type ConfigurationValues = Option<BTreeMap<String, BTreeMap<String, Scalar>>>;

/// A setting's value. A configuration's override is a string, whatever the setting's type.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Scalar {
    Bool(bool),
    Number(f64),
    Text(String),
    Other(IgnoredAny),
}

impl Scalar {
    pub fn is_true(&self) -> bool {
        match self {
            Scalar::Bool(value) => *value,
            Scalar::Text(text) => text.eq_ignore_ascii_case("true"),
            Scalar::Number(_) | Scalar::Other(_) => false,
        }
    }

    pub fn to_number(&self) -> Option<f64> {
        match self {
            Scalar::Number(number) => Some(*number),
            Scalar::Text(text) => text.parse().ok(),
            Scalar::Bool(_) | Scalar::Other(_) => None,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MainOptions {
    #[serde(rename = "ConfigValues")]
    pub configuration_values: ConfigurationValues,
    #[serde(flatten)]
    pub values: BTreeMap<String, Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct IncludedFile {
    pub name: String,
    /// Its directory, relative to the project's.
    pub file_path: String,
    /// One bit for each platform that gets the file.
    #[serde(rename = "CopyToMask")]
    pub copy_to_mask: Option<Scalar>,
    #[serde(rename = "ConfigValues")]
    pub configuration_values: ConfigurationValues,
}

/// Any resource.
#[derive(Deserialize)]
pub(super) struct Tagged {
    pub tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub(super) struct Resource {
    /// Missing in projects from before GameMaker 2.3.
    pub id: Option<Link>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RoomOrderNode {
    pub room_id: Link,
}

#[derive(Deserialize)]
pub(super) struct Link {
    pub name: String,
    pub path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extension {
    pub files: Vec<ExtensionFile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ExtensionFile {
    pub filename: String,
    /// The function that runs when the game starts.
    pub init: String,
    /// The function that runs when the game ends.
    #[serde(rename = "final")]
    pub finalizer: String,
    pub functions: Vec<ExtensionFunction>,
    pub constants: Vec<Variable>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ExtensionFunction {
    pub name: String,
    pub external_name: String,
}

/// An extension's constant, or a variable that an object defines.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Variable {
    pub name: String,
    pub value: String,
    pub var_type: u32,
    pub multiselect: bool,
    #[serde(rename = "ConfigValues")]
    pub configuration_values: ConfigurationValues,
}

/// A new value for a variable that an object defines.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Override {
    pub property_id: Option<Link>,
    pub object_id: Option<Link>,
    pub value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Object {
    pub parent_object_id: Option<Link>,
    pub sprite_id: Option<Link>,
    pub sprite_mask_id: Option<Link>,
    pub visible: Option<bool>,
    pub solid: bool,
    pub persistent: bool,
    pub event_list: Vec<Event>,
    pub properties: Option<Vec<Variable>>,
    pub overridden_properties: Option<Vec<Override>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    pub event_type: usize,
    pub event_num: u32,
    pub collision_object_id: Option<Link>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Room {
    pub creation_code_file: String,
    pub instance_creation_order: Vec<Link>,
    pub layers: Vec<Layer>,
    pub room_settings: RoomSettings,
    pub parent_room: Option<Link>,
    pub inherit_code: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct RoomSettings {
    pub width: f64,
    pub height: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub name: String,
    pub depth: f64,
    pub instances: Vec<Instance>,
    pub layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Instance {
    pub name: String,
    pub object_id: Option<Link>,
    pub x: f64,
    pub y: f64,
    pub scale_x: Option<f64>,
    pub scale_y: Option<f64>,
    pub rotation: Option<f64>,
    pub image_index: Option<f64>,
    pub image_speed: Option<f64>,
    /// Alpha, blue, green and red, from the highest byte down.
    pub colour: Option<i64>,
    pub has_creation_code: bool,
    /// The instance of the parent room that this one inherits from.
    pub inherited_item_id: Option<Link>,
    pub inherit_code: bool,
    pub ignore: bool,
    pub properties: Vec<Override>,
}
