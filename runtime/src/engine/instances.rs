//! Defining assets and objects, and creating, changing and removing instances.

use crate::error::{Fault, Result};
use crate::heap::{Array, Class, Object};
use crate::program::image::AssetKind;
use crate::value::{RefKind, Value};
use crate::vm::State;
use crate::vm::hooks::InstanceHooks;
use crate::vm::instances::{
    ALL, BUILT_IN_VARIABLES, FIRST_INSTANCE_ID, NEW_INSTANCE, field, is_plain_field, list_index,
};
use crate::vm::serialization::corrupt_save;
use crate::vm::state::root_array;
use std::sync::Arc;

mod inactive;

pub(crate) use inactive::INACTIVE_INSTANCES;

/// Bounds the memory that destroyed instances hold while their ids still reach them.
const MAX_RECENTLY_DESTROYED: usize = 256;

impl State {
    /// Gives the asset's index. A name that exists keeps the kind and index that it has.
    pub fn define_asset(&mut self, name: &str, kind: AssetKind) -> i32 {
        if let Some((_, index)) = self.asset(name) {
            return index;
        }
        let assets = Arc::make_mut(&mut self.instances.assets);
        let names = assets.names.entry(kind).or_default();
        let index = names.len() as i32;
        names.push(name.to_owned());
        assets.by_name.insert(name.to_owned(), (kind, index));
        if kind == AssetKind::Object {
            assets.parents.push(ALL);
            self.instances.counts.push(0);
        }
        index
    }

    pub(crate) fn set_object_parent(&mut self, object: i32, parent: i32) -> Result<()> {
        if self.object_parent(object) == Some(parent) {
            return Ok(());
        }
        let problem = if self.lineage(parent).any(|ancestor| ancestor == object) {
            "it would be its own ancestor"
        } else if self.instance_count(object) > 0 {
            "it has instances already"
        } else if let Some(slot) =
            Arc::make_mut(&mut self.instances.assets).parents.get_mut(object as usize)
        {
            *slot = parent;
            return Ok(());
        } else {
            "it does not exist"
        };
        let (object, parent) = (self.object_name(object), self.object_name(parent));
        Err(Fault::new(format!("`{object}` cannot have the parent `{parent}`: {problem}")))
    }

    /// Makes an instance, and runs no event.
    pub fn create_instance(&mut self, object: i32, x: f64, y: f64) -> Result<Object> {
        self.require_object(object)?;
        let id = self.unused_id()?;
        let mut slots = NEW_INSTANCE;
        slots[field::ID] = self.dialect().handle(RefKind::Instance, id);
        slots[field::OBJECT_INDEX] = self.dialect().handle(RefKind::Object, object);
        for first in [field::X, field::XPREVIOUS, field::XSTART] {
            (slots[first], slots[first + 1]) = (Value::real(x), Value::real(y));
        }
        let instance = self.heap.new_object_with(Class::INSTANCE, &slots);
        self.enlist(instance, object, id)?;
        self.apply_object_defaults(instance);
        Ok(instance)
    }

    /// Makes an instance live, as the youngest.
    #[inline]
    pub(crate) fn enlist(&mut self, instance: Object, object: i32, id: i32) -> Result<()> {
        let mut ancestor = Some(object);
        while let Some(object) = ancestor {
            let list = self.instance_list_or_new(object)?;
            self.heap.array_push(list, instance.value())?;
            self.instances.counts[list_index(object)] += 1;
            ancestor = self.object_parent(object);
        }
        self.set_id_entry(id.into(), instance.value());
        Ok(())
    }

    fn instance_list_or_new(&mut self, object: i32) -> Result<Array> {
        self.instance_list(object).map(Ok).unwrap_or_else(|| {
            let (lists, list) = (root_array(self.instances.lists), self.heap.new_array(&[]));
            self.heap.array_set(lists, list_index(object), list.value()).map(|()| list)
        })
    }

    /// Makes a live instance one of another object, and runs no event.
    pub(crate) fn change_object(&mut self, instance: Object, object: i32) -> Result<()> {
        self.require_object(object)?;
        let [old, new] =
            [self.object_of(instance), object].map(|it| self.lineage(it).collect::<Vec<_>>());
        let joined = new.iter().filter(|it| !old.contains(it)).map(|it| (*it, true));
        let left = old.iter().filter(|it| !new.contains(it)).map(|it| (*it, false));
        let id = self.number_field(instance, field::ID);
        for (object, joins) in joined.chain(left) {
            let list = self.instance_list_or_new(object)?;
            let is_older = |it: Object| self.number_field(it, field::ID) < id;
            let at = self.heap.elements(list).rposition(|it| it.as_object().is_some_and(is_older));
            let at = at.map_or(0, |older| older + 1);
            if joins {
                self.heap.array_splice(list, at..at, &[instance.value()])?;
                self.instances.counts[list_index(object)] += 1;
            } else {
                self.heap.array_splice(list, at..at + 1, &[])?;
                self.instances.counts[list_index(object)] -= 1;
            }
        }
        let handle = self.dialect().handle(RefKind::Object, object);
        self.heap.set_field(instance, field::OBJECT_INDEX, handle);
        self.apply_object_defaults(instance);
        Ok(())
    }

    pub(crate) fn require_object(&self, object: i32) -> Result<()> {
        let missing = || Fault::new(format!("there is no object with the index {object}"));
        self.object_parent(object).map(drop).ok_or_else(missing)
    }

    pub(crate) fn set_id_entry(&mut self, id: i64, instance: Value) {
        self.instances.last_resolved.take_if(|last| !last.all_found || instance == Value::ZERO);
        let table = self.instances.id_table();
        self.heap.block_set(table.block, table.position(id), Value::from_bits(id as u64));
        self.heap.block_set(table.block, table.position(id) + 1, instance);
    }

    fn count_id_entries(&self) -> usize {
        self.instance_count(ALL) + self.instances.inactive_count
    }

    fn unused_id(&mut self) -> Result<i32> {
        if self.count_id_entries() * 2 >= self.instances.id_slots {
            let entries: Vec<_> =
                self.instances_of(ALL).chain(self.list_inactive_instances()).collect();
            let words = self.instances.id_slots * 4;
            self.heap.check_room(words)?;
            self.instances.ids =
                self.heap.new_block(std::iter::repeat_n(Value::ZERO, words)).value();
            self.instances.id_slots *= 2;
            for instance in entries {
                self.set_id_entry(self.number_field(instance, field::ID) as i64, instance.value());
            }
        }
        let table = self.instances.id_table();
        loop {
            let id = self.instances.next_id;
            self.instances.next_id += 1;
            if self.heap.block_get(table.block, table.position(id) + 1) == Value::ZERO {
                let id = i32::try_from(id).inspect(|id| self.note_new_id(*id));
                return id.map_err(|_| Fault::new("there are no instance ids left"));
            }
        }
    }

    /// Removes a live or inactive instance, and runs no event.
    pub(crate) fn remove_instance(&mut self, instance: Object) {
        if self.is_inactive(instance) {
            self.set_id_entry(self.number_field(instance, field::ID) as i64, Value::ZERO);
            self.instances.inactive_count -= 1;
        }
        if !self.is_instance(instance) || self.is_destroyed(instance) {
            return;
        }
        self.heap.set_field(instance, field::DESTROYED, Value::TRUE);
        if self.has_gamemaker_semantics() {
            let recent = &mut self.instances.recently_destroyed;
            if recent.len() == MAX_RECENTLY_DESTROYED {
                recent.pop_front();
            }
            recent.push_back(instance.value());
        }
        self.set_id_entry(self.number_field(instance, field::ID) as i64, Value::ZERO);
        let mut ancestor = Some(self.object_of(instance));
        while let Some(object) = ancestor {
            self.instances.counts[list_index(object)] -= 1;
            if let Some(list) = self.instance_list(object)
                && self.heap.array_len(list) > self.instance_count(object) * 2
            {
                self.drop_destroyed(object, list);
            }
            ancestor = self.object_parent(object);
        }
    }
}

impl InstanceHooks for State {
    fn set_instance_field(&mut self, instance: Object, slot: usize, value: Value) -> Result<()> {
        if is_plain_field(slot) {
            self.heap.set_field(instance, slot, value);
            return Ok(());
        }
        let name = BUILT_IN_VARIABLES[slot];
        if slot < field::HSPEED {
            return Err(Fault::new(format!("an instance's `{name}` is read-only")));
        }
        let not_a_number = || self.expected("a number", value).prefixed(format_args!("`{name}` "));
        let number = self.heap.as_number(value).ok_or_else(not_a_number)?;
        let number = if slot == field::DIRECTION { number.rem_euclid(360.0) } else { number };
        self.heap.set_field(instance, slot, Value::real(number));
        let [hspeed, vspeed, speed, direction] =
            [field::HSPEED, field::VSPEED, field::SPEED, field::DIRECTION]
                .map(|slot| self.number_field(instance, slot));
        let (first, derived) = if slot < field::SPEED {
            let moving = hspeed != 0.0 || vspeed != 0.0;
            let heading = libm::atan2(-vspeed, hspeed).to_degrees().rem_euclid(360.0);
            (field::SPEED, [libm::hypot(hspeed, vspeed), if moving { heading } else { direction }])
        } else {
            let (sine, cosine) = libm::sincos(direction.to_radians());
            (field::HSPEED, [speed * cosine, -speed * sine])
        };
        for (slot, real) in (first..).zip(derived) {
            // GameMaker snaps these, so that motion along an axis stays on it.
            let snapped =
                if (real - real.round()).abs() < 0.0001 { real.round() + 0.0 } else { real };
            self.heap.set_field(instance, slot, Value::real(snapped));
        }
        Ok(())
    }
}

fn index_in(handle: Value, kind: RefKind) -> Option<i32> {
    handle
        .as_ref_of(kind)
        .or_else(|| crate::value::numbers::exact_integer(handle.raw())?.try_into().ok())
}

impl State {
    /// Fails unless the variables that scripts cannot write freely are as they must be. Gives the
    /// id and the object.
    pub(crate) fn check_instance(&self, instance: Object) -> Result<(i32, i32)> {
        let variable = |slot| self.heap.field(instance, slot);
        let id = index_in(variable(field::ID), RefKind::Instance);
        let id = id.filter(|id| i64::from(*id) >= FIRST_INSTANCE_ID);
        let object = index_in(variable(field::OBJECT_INDEX), RefKind::Object);
        let object = object.filter(|object| self.object_parent(*object).is_some());
        let moves = (field::HSPEED..field::X).all(|slot| variable(slot).is_real());
        id.zip(object).filter(|_| moves).ok_or_else(|| {
            corrupt_save(format_args!(
                "an instance has an invalid `id` ({}), `object_index` ({}) or speed",
                self.describe_briefly(variable(field::ID)),
                self.describe_briefly(variable(field::OBJECT_INDEX))
            ))
        })
    }
}
