//! A project's objects, as the functions that the runtime's events look for.
//!
//! What GameMaker's editors set is written out as GML, so that it is checked and compiled as any
//! other code is.

use super::{FatalError, Reader, fatal_error, is_identifier, parent, yy};
use gml2rs_runtime::abi::events::{HANDLER_PREFIX, TYPE_NAMES};
use rustc_hash::FxHashMap;

const STRING_TYPE: u32 = 2;
const BOOLEAN_TYPE: u32 = 3;
/// A string variable's value is an expression if it starts with one of these, and else plain text.
const STRING_OPENERS: [&str; 4] = ["\"", "$\"", "@\"", "@'"];

/// The variables that objects define, by the object's name and their own.
pub(super) type Definitions<'a> = FxHashMap<(&'a str, &'a str), &'a yy::Variable>;

impl Reader<'_> {
    pub(super) fn read_objects_and_rooms<'a>(
        &mut self,
        links: impl Iterator<Item = &'a yy::Link>,
        rooms: &[&yy::Link],
    ) -> Result<(), FatalError> {
        let mut objects = Vec::new();
        for link in links {
            objects.push((link.name.as_str(), self.read_resource::<yy::Object>(link)?));
        }
        let mut definitions = Definitions::default();
        for (name, (_, object)) in &objects {
            let variables = object.properties.iter().flatten();
            definitions.extend(variables.map(|variable| ((*name, &*variable.name), variable)));
        }
        for (name, (path, object)) in &objects {
            self.read_object(name, path, object, &definitions)?;
        }
        self.read_rooms(rooms, &definitions)
    }

    fn read_object(
        &mut self,
        name: &str,
        path: &str,
        object: &yy::Object,
        definitions: &Definitions<'_>,
    ) -> Result<(), FatalError> {
        let parent_name = object.parent_object_id.as_ref().map(|link| link.name.clone());
        if let Some(asset) = self.api.asset_mut(name) {
            asset.parent = parent_name;
        }
        for event in &object.event_list {
            let Some(word) = TYPE_NAMES.get(event.event_type) else { continue };
            let event = match &event.collision_object_id {
                Some(other) => format!("{word}_{}", other.name),
                // GameMaker omits the link when an object collides with itself.
                None if *word == "Collision" => format!("{word}_{name}"),
                None => format!("{word}_{}", event.event_num),
            };
            let handler = format!("{HANDLER_PREFIX}{name}_{event}");
            self.add_code_file(parent(path), &format!("{event}.gml"), Some(handler));
        }

        let sprite = |link: &Option<yy::Link>| match link {
            Some(link) => validate_identifier(&link.name, path).map(str::to_owned),
            None => Ok("-1".to_owned()),
        };
        let built_in_variables = [
            ("sprite_index", sprite(&object.sprite_id)?),
            ("mask_index", sprite(&object.sprite_mask_id)?),
            ("visible", object.visible.unwrap_or(true).to_string()),
            ("solid", object.solid.to_string()),
            ("persistent", object.persistent.to_string()),
        ];
        let assignments = write_assignments(built_in_variables, path)?.replace('\n', " ");
        self.prologue +=
            &format!("function {HANDLER_PREFIX}{name}_PreCreate_1() {{ {assignments}}}\n");

        let inherited = overrides(object.overridden_properties.iter().flatten(), definitions);
        let own = object.properties.iter().flatten();
        let own = own.map(|it| (it.name.as_str(), expression(it, &it.value)));
        let assignments = write_assignments(inherited.chain(own), path)?;
        let handler = format!("{HANDLER_PREFIX}{name}_PreCreate_0");
        self.add_generated_code(path, format!("event_inherited();\n{assignments}"), Some(handler));
        Ok(())
    }
}

/// One line of GML for each of `variables`, which assigns its expression to that member of `self`.
pub(super) fn write_assignments<'a>(
    variables: impl IntoIterator<Item = (&'a str, String)>,
    path: &str,
) -> Result<String, FatalError> {
    let write_line =
        |(name, value)| Ok(format!("self.{} = {value};\n", validate_identifier(name, path)?));
    variables.into_iter().map(write_line).collect()
}

pub(super) fn overrides<'a>(
    overrides: impl IntoIterator<Item = &'a yy::Override>,
    definitions: &Definitions<'a>,
) -> impl Iterator<Item = (&'a str, String)> {
    overrides.into_iter().filter_map(|changed| {
        let (object, variable) = changed.object_id.as_ref().zip(changed.property_id.as_ref())?;
        let definition = definitions.get(&(&*object.name, &*variable.name))?;
        Some((&*definition.name, expression(definition, &changed.value)))
    })
}

/// The GML for what was typed into a variable's box.
fn expression(definition: &yy::Variable, value: &str) -> String {
    let value = if definition.var_type == STRING_TYPE { value } else { value.trim() };
    match definition.var_type {
        _ if definition.multiselect => format!("[{value}]"),
        STRING_TYPE if !STRING_OPENERS.iter().any(|opener| value.starts_with(opener)) => {
            let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
            format!("\"{}\"", escaped.replace('\r', "\\r").replace('\n', "\\n"))
        }
        BOOLEAN_TYPE if matches!(value, "True" | "False") => value.to_ascii_lowercase(),
        _ if value.is_empty() => "undefined".to_owned(),
        _ => value.to_owned(),
    }
}

pub(super) fn validate_identifier<'a>(name: &'a str, path: &str) -> Result<&'a str, FatalError> {
    match is_identifier(name) {
        true => Ok(name),
        false => Err(fatal_error(format!("`{name}` in `{path}` is not a valid GML identifier"))),
    }
}
