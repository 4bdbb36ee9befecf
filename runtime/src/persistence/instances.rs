//! Assets and instances in a save.

use crate::error::{Fault, Result};
use crate::heap::{Class, Object};
use crate::ntt::custom_objects::is_custom_object;
use crate::program::image::AssetKind;
use crate::value::Value;
use crate::vm::State;
use crate::vm::hooks::CustomObjectHooks;
use crate::vm::instances::{
    ALL, FIRST_ID_SLOTS, FIRST_INSTANCE_ID, Instances, NEW_INSTANCE, field,
};
use crate::vm::serialization::{Part, Reader, Writer, corrupt_save, ensure};
use std::sync::Arc;

/// How large a table of ids a file may ask for with few instances in it.
const MAX_SPARSE_ID_SLOTS: usize = 1 << 20;

/// Scripts hold assets as plain numbers, so each must mean what it meant.
pub(crate) const ASSETS: Part = Part {
    name: "assets",
    write: |out| {
        let w = out.w;
        out.list(w.asset_names(AssetKind::Object), Writer::put);
        let kinds = AssetKind::ALL.iter().filter(|kind| **kind != AssetKind::Object);
        out.list(kinds.filter(|kind| !w.asset_names(**kind).is_empty()), |out, kind| {
            out.ref_kind(*kind);
            out.list(w.asset_names(*kind), Writer::put);
        });
    },
    read: |input| {
        let objects = input.list(Reader::text)?;
        renumber_objects(input, &objects)?;
        for _ in 0..input.count()? {
            let kind = input.ref_kind()?;
            for (index, name) in (0..).zip(input.list(Reader::text)?) {
                require_asset(&mut input.w, name, kind, index)?;
            }
        }
        Ok(())
    },
};

fn require_asset(w: &mut State, name: &str, kind: AssetKind, index: i32) -> Result<()> {
    w.define_asset(name, kind);
    if w.asset(name) == Some((kind, index)) {
        return Ok(());
    }
    Err(Fault::new(format!(
        "`{name}` was {} number {index}, and is no longer: declare new assets after the old ones",
        kind.name()
    )))
}

/// Gives objects the save's numbers, and removes all instances. Custom objects are numbered when
/// they are first needed, so two runs of one game can differ.
fn renumber_objects(input: &mut Reader<'_>, saved: &[&str]) -> Result<()> {
    let w = &mut input.w;
    let old = w.instances.assets.clone();
    let old_names = old.names.get(&AssetKind::Object).map_or(&[][..], Vec::as_slice);
    let mut assets = (*old).clone();
    assets.by_name.retain(|_, (kind, _)| *kind != AssetKind::Object);
    assets.names.remove(&AssetKind::Object);
    assets.parents.clear();
    w.instances = Instances { assets: Arc::new(assets), ..Instances::new(&mut w.heap) };

    for (index, name) in (0..).zip(saved) {
        require_asset(w, name, AssetKind::Object, index)?;
    }
    for (index, name) in (0..).zip(old_names) {
        if is_custom_object(name) && w.asset(name).is_none() && w.object_defaults(index).is_none() {
            continue;
        }
        let mut object = w.define_asset(name, AssetKind::Object);
        let above = |it: &i32| old.parents.get(*it as usize).copied();
        for parent in std::iter::successors(above(&index), above).take_while(|it| *it != ALL) {
            let parent = w.define_asset(&old_names[parent as usize], AssetKind::Object);
            w.set_object_parent(std::mem::replace(&mut object, parent), parent)?;
        }
    }
    w.renumber_object_defaults(|w, old| w.object_named(&old_names[old as usize]).unwrap_or(ALL));
    for (index, name) in (0..).zip(saved).filter(|(_, name)| !old.by_name.contains_key(**name)) {
        if w.custom_object(name).is_none() {
            input.unknown_objects.insert(index);
        }
    }
    Ok(())
}

/// Whether a save leaves out this built-in variable of an instance.
pub(crate) fn is_default(slot: usize, value: Value) -> bool {
    slot < field::DESTROYED && NEW_INSTANCE[slot] == value
}

impl State {
    /// An instance that is not live, for a save to fill in.
    pub(crate) fn blank_instance(&mut self) -> Object {
        let instance = self.heap.new_object_with(Class::INSTANCE, &NEW_INSTANCE);
        self.heap.set_field(instance, field::DESTROYED, Value::TRUE);
        instance
    }
}

pub(crate) const INSTANCES: Part = Part {
    name: "instances",
    write: |out| {
        let w = out.w;
        out.number(w.instances.next_id as u64);
        // It decides which ids are skipped.
        out.count(w.instances.id_slots);
        out.list(w.instances_of(ALL).map(Object::value), Writer::value);
    },
    read: read_instances,
};

fn read_instances(input: &mut Reader<'_>) -> Result<()> {
    let (next_id, slots): (u64, usize) = (input.get()?, input.number()?);
    let live: Vec<Value> = input.get()?;
    let slots = slots.min(MAX_SPARSE_ID_SLOTS.max((live.len() * 8).next_power_of_two()));
    let has_room = slots.is_power_of_two() && slots >= FIRST_ID_SLOTS.max(live.len() * 2);
    ensure(
        has_room && (FIRST_INSTANCE_ID..i64::MAX / 2).contains(&(next_id as i64)),
        format_args!(
            "the next instance id {next_id} or the id table size {slots} is invalid for {} instances",
            live.len()
        ),
    )?;
    let w = &mut input.w;
    w.heap.check_room(slots * 2)?;
    w.instances.ids = w.heap.new_block(std::iter::repeat_n(Value::ZERO, slots * 2)).value();
    (w.instances.id_slots, w.instances.next_id) = (slots, next_id as i64);
    let (table, mut last_id) = (w.instances.id_table(), 0);
    for value in live {
        let instance = value.as_object().filter(|object| w.is_instance(*object));
        let instance = instance.ok_or_else(|| {
            corrupt_save(format_args!("expected an instance, found {}", w.describe(value)))
        })?;
        let (id, object) = w.check_instance(instance)?;
        let is_free = w.heap.block_get(table.block, table.position(id.into()) + 1) == Value::ZERO;
        let in_order = std::mem::replace(&mut last_id, id) < id && w.instances.has_given(id.into());
        ensure(
            is_free && in_order,
            format_args!("instance id {id} is out of order, duplicated or not yet allocated"),
        )?;
        if input.unknown_objects.contains(&object) {
            let name = w.object_name(object);
            return Err(Fault::new(format!(
                "it holds an instance of `{name}`, which this world lacks"
            )));
        }
        w.heap.set_field(instance, field::DESTROYED, Value::FALSE);
        w.enlist(instance, object, id)?;
    }
    Ok(())
}
