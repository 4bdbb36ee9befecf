//! A project's rooms: the code that fills the first one, and the names of all their instances.

use super::objects::{Definitions, overrides, validate_identifier, write_assignments};
use super::{FatalError, Reader, last_part, parent, yy};
use gml2rs_ir::api::ConstantValue;
use gml2rs_runtime::abi::events::{ROOM_CODE, ROOM_INSTANCES};
use gml2rs_syntax::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

/// The instances of rooms that never run have ids from here on, far above those that are in use.
const FIRST_UNPLACED_ID: u32 = 2_000_000_000;
const WHITE: u32 = 0xFF_FF_FF;

impl Reader<'_> {
    pub(super) fn read_rooms(
        &mut self,
        links: &[&yy::Link],
        definitions: &Definitions<'_>,
    ) -> Result<(), FatalError> {
        let Some((first, others)) = links.split_first() else { return Ok(()) };
        let mut unplaced_ids = FIRST_UNPLACED_ID..;
        for link in others {
            let room = match self.read_resource::<yy::Room>(link) {
                Ok((_, room)) => room,
                Err(error) => {
                    self.report.push(Diagnostic { severity: super::Severity::Warning, ..*error });
                    continue;
                }
            };
            let instances = list_layers(&room).into_iter().flat_map(|layer| &layer.instances);
            for (instance, id) in instances.zip(&mut unplaced_ids) {
                self.api.insert_constant(&instance.name, ConstantValue::Real(id.into()));
            }
        }
        self.read_first_room(first, definitions)
    }

    fn read_first_room(
        &mut self,
        link: &yy::Link,
        definitions: &Definitions<'_>,
    ) -> Result<(), FatalError> {
        let (path, room) = self.read_resource::<yy::Room>(link)?;
        let layers = list_layers(&room);
        self.data.room_size = [room.room_settings.width, room.room_settings.height];
        self.data.layers = layers.iter().map(|layer| (layer.name.clone(), layer.depth)).collect();

        let order = room.instance_creation_order.iter().map(|link| link.name.as_str());
        let order: FxHashMap<&str, usize> = order.zip(0..).collect();
        let mut placed: Vec<_> = (layers.iter())
            .flat_map(|layer| layer.instances.iter().map(|instance| (instance, layer.depth)))
            .collect();
        placed.sort_by_key(|(instance, _)| order.get(&*instance.name).unwrap_or(&usize::MAX));

        let (mut functions, mut calls) = (String::new(), String::new());
        for (instance, depth) in placed {
            let name = validate_identifier(&instance.name, &path)?;
            let Some(object) = instance.object_id.as_ref().filter(|_| !instance.ignore) else {
                self.api.insert_constant(name, ConstantValue::Real(-4.0));
                continue;
            };
            let (x, y, object) =
                (instance.x, instance.y, validate_identifier(&object.name, &path)?);
            let variables = write_built_in_variables(instance);
            self.prologue += &format!(
                "globalvar {name}; \
                 {name} = gml_Room_create_instance({x}, {y}, {depth}, {object}, {variables});\n"
            );

            let assignments =
                write_assignments(overrides(&instance.properties, definitions), &path)?;
            let mut apply_overrides = "undefined".to_owned();
            if !assignments.is_empty() {
                apply_overrides = format!("gml_RoomCC_{name}_PreCreate");
                functions += &format!("function {apply_overrides}() {{\n{assignments}}}\n");
            }
            let function = format!("gml_RoomCC_{name}");
            let has_code = self.add_instance_code(&path, instance, &function);
            let creation_code = if has_code { &function } else { "undefined" };
            calls +=
                &format!("gml_Room_start_instance({name}, {apply_overrides}, {creation_code});\n");
        }
        functions +=
            &format!("function {ROOM_INSTANCES}() {{\ngml_Room_activate_instances();\n{calls}}}\n");
        self.add_generated_code(&path, functions, None);
        self.add_room_code(path, room)
    }

    /// Adds the instance's creation code as `function`, and returns whether it has any.
    fn add_instance_code(&mut self, path: &str, instance: &yy::Instance, function: &str) -> bool {
        let inherited = instance.inherited_item_id.as_ref().filter(|_| instance.inherit_code);
        if let Some(source) = inherited {
            let file = format!("InstanceCreationCode_{}.gml", source.name);
            if self.directory.require_file(parent(&source.path), &file).is_ok() {
                return self.add_code_file(parent(&source.path), &file, Some(function.to_owned()));
            }
        }
        let file = format!("InstanceCreationCode_{}.gml", instance.name);
        instance.has_creation_code
            && self.add_code_file(parent(path), &file, Some(function.to_owned()))
    }

    /// Adds the creation code of the room, or of the ancestor that it inherits its code from.
    fn add_room_code(&mut self, mut path: String, mut room: yy::Room) -> Result<(), FatalError> {
        let mut visited = FxHashSet::default();
        while room.inherit_code
            && let Some(link) = room.parent_room.take().filter(|_| visited.insert(path.clone()))
        {
            (path, room) = self.read_resource(&link)?;
        }
        if !room.creation_code_file.is_empty() {
            let file = last_part(&room.creation_code_file);
            self.add_code_file(parent(&path), file, Some(ROOM_CODE.to_owned()));
        }
        Ok(())
    }
}

/// Every layer of the room, each before its sublayers.
fn list_layers(room: &yy::Room) -> Vec<&yy::Layer> {
    let (mut layers, mut pending) = (Vec::new(), Vec::from_iter(room.layers.iter().rev()));
    while let Some(layer) = pending.pop() {
        layers.push(layer);
        pending.extend(layer.layers.iter().rev());
    }
    layers
}

/// A struct literal of the built-in variables that the room editor changed, or `undefined`.
fn write_built_in_variables(instance: &yy::Instance) -> String {
    let variables = [
        ("image_xscale", instance.scale_x, 1.0),
        ("image_yscale", instance.scale_y, 1.0),
        ("image_angle", instance.rotation, 0.0),
        ("image_index", instance.image_index, 0.0),
        ("image_speed", instance.image_speed, 1.0),
        ("image_blend", instance.colour.map(|abgr| (abgr as u32 & WHITE).into()), WHITE.into()),
        ("image_alpha", instance.colour.map(|abgr| f64::from(abgr as u32 >> 24) / 255.0), 1.0),
    ];
    let changed = variables.into_iter().filter_map(|(name, value, default)| {
        value.filter(|value| *value != default).map(|value| format!("{name}: {value}"))
    });
    match changed.collect::<Vec<_>>().join(", ") {
        members if members.is_empty() => "undefined".to_owned(),
        members => format!("{{ {members} }}"),
    }
}
