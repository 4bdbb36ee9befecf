//! The mutable state that starts from a project's settings, and its parts of a save.

use crate::program::project::{DEFAULT_GAME_SPEED, ProjectData};
use crate::vm::serialization::{Part, Reader};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A numeric built-in global that scripts can assign. The order is part of the save format.
#[derive(Clone, Copy)]
pub(crate) enum BuiltInGlobal {
    Score,
    Lives,
    Health,
    RoomWidth,
    RoomHeight,
    GameSpeed,
}

impl BuiltInGlobal {
    /// The global that `instance.name` refers to in a project, if any.
    pub fn find_for_member(name: &[u8]) -> Option<BuiltInGlobal> {
        match name {
            b"score" => Some(BuiltInGlobal::Score),
            b"lives" => Some(BuiltInGlobal::Lives),
            b"health" => Some(BuiltInGlobal::Health),
            _ => None,
        }
    }
}

const BUILT_IN_GLOBAL_COUNT: usize = BuiltInGlobal::GameSpeed as usize + 1;

#[derive(Clone, Default)]
pub(crate) struct ProjectState {
    pub data: Option<Arc<ProjectData>>,
    /// The values that scripts have assigned, by [`BuiltInGlobal`].
    assigned_globals: [Option<f64>; BUILT_IN_GLOBAL_COUNT],
    /// The tags of each asset whose tags a script has changed.
    pub changed_tags: Arc<BTreeMap<String, Vec<String>>>,
}

impl ProjectState {
    pub fn get_global(&self, global: BuiltInGlobal) -> f64 {
        let data = self.data.as_deref();
        self.assigned_globals[global as usize].unwrap_or(match global {
            BuiltInGlobal::Score | BuiltInGlobal::Lives => 0.0,
            BuiltInGlobal::Health => 100.0,
            BuiltInGlobal::RoomWidth => data.map_or(0.0, |data| data.room_size[0]),
            BuiltInGlobal::RoomHeight => data.map_or(0.0, |data| data.room_size[1]),
            BuiltInGlobal::GameSpeed => data.map_or(DEFAULT_GAME_SPEED, |data| data.game_speed),
        })
    }

    pub fn set_global(&mut self, global: BuiltInGlobal, value: f64) {
        self.assigned_globals[global as usize] = Some(value);
    }

    pub fn get_tags(&self, asset_name: &str) -> &[String] {
        let initial = || self.data.as_ref()?.tags.get(asset_name);
        self.changed_tags.get(asset_name).or_else(initial).map_or(&[], Vec::as_slice)
    }

    /// Layer names are case-insensitive.
    pub fn find_layer_depth(&self, layer_name: &str) -> Option<f64> {
        let mut layers = self.data.as_ref()?.layers.iter();
        layers.find(|(name, _)| name.eq_ignore_ascii_case(layer_name)).map(|(_, depth)| *depth)
    }
}

/// The bytes that a list of changed tags counts towards the memory limit.
pub(crate) fn measure_tags(tags: &[String]) -> usize {
    tags.iter().map(|tag| size_of::<String>() + tag.len()).sum()
}

pub(crate) const BUILT_IN_GLOBALS: Part = Part {
    name: "built-in globals",
    write: |out| {
        let globals = &out.w.engine.project.assigned_globals;
        if globals.iter().any(Option::is_some) {
            out.put(globals);
        }
    },
    read: |input| {
        input.w.engine.project.assigned_globals =
            if input.at_end() { Default::default() } else { input.get()? };
        Ok(())
    },
};

pub(crate) const ASSET_TAGS: Part = Part {
    name: "asset tags",
    write: |out| {
        for (asset_name, tags) in out.w.engine.project.changed_tags.iter() {
            out.put(asset_name);
            out.put(tags);
        }
    },
    read: |input| {
        let mut changed_tags = BTreeMap::new();
        while !input.at_end() {
            let (asset_name, tags) = (input.get()?, input.list(Reader::get)?);
            input.w.heap.hold_outside(measure_tags(&tags))?;
            changed_tags.insert(asset_name, tags);
        }
        input.w.engine.project.changed_tags = Arc::new(changed_tags);
        Ok(())
    },
};
