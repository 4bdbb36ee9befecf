//! Inactive instances. One has the `DESTROYED` flag, so every loop over instances skips it with no
//! further test, but it keeps its entry in the id table.

use crate::error::Result;
use crate::heap::Object;
use crate::value::Value;
use crate::vm::State;
use crate::vm::instances::{field, list_index};
use crate::vm::serialization::{Part, Writer, corrupt_save, ensure};
use std::collections::BTreeMap;

impl State {
    fn get_instance_id(&self, instance: Object) -> i64 {
        self.number_field(instance, field::ID) as i64
    }

    pub(crate) fn is_inactive(&self, object: Object) -> bool {
        self.is_destroyed(object) && self.instance(self.get_instance_id(object)) == Some(object)
    }

    /// In the order of the id table.
    pub(crate) fn list_inactive_instances(&self) -> impl Iterator<Item = Object> + use<'_> {
        let entries = self.heap.block_values(self.instances.id_table().block);
        let instances = entries.skip(1).step_by(2).filter_map(Value::as_object);
        instances.filter(|it| self.is_destroyed(*it)).take(self.instances.inactive_count)
    }

    /// `instance` must be live.
    pub(crate) fn deactivate_instance(&mut self, instance: Object) {
        self.remove_instance(instance);
        self.set_id_entry(self.get_instance_id(instance), instance.value());
        self.instances.inactive_count += 1;
    }

    /// Each of `instances` must be inactive. Every list that they join is rebuilt once, in id order.
    pub(crate) fn activate_instances(&mut self, instances: &[Object]) -> Result<()> {
        let mut lists = BTreeMap::<i32, Vec<Object>>::new();
        for &instance in instances {
            for object in self.lineage(self.object_of(instance)) {
                let list_live = || self.instances_of(object).collect();
                lists.entry(object).or_insert_with(list_live).push(instance);
            }
        }
        // Checked first, so that the memory limit cannot leave the lists inconsistent.
        self.heap.check_room(lists.values().map(|list| list.len() * 2 + 16).sum())?;
        for (object, mut members) in lists {
            members.sort_by_key(|instance| self.get_instance_id(*instance));
            let members: Vec<Value> = members.into_iter().map(Object::value).collect();
            let list = self.instance_list_or_new(object)?;
            self.heap.array_splice(list, 0..self.heap.array_len(list), &members)?;
            self.instances.counts[list_index(object)] = members.len();
        }
        instances.iter().for_each(|it| self.heap.set_field(*it, field::DESTROYED, Value::FALSE));
        self.instances.inactive_count -= instances.len();
        Ok(())
    }
}

pub(crate) const INACTIVE_INSTANCES: Part = Part {
    name: "inactive instances",
    write: |out| {
        let w = out.w;
        if w.instances.inactive_count > 0 {
            out.list(w.list_inactive_instances().map(Object::value), Writer::value);
        }
    },
    read: |input| {
        if input.at_end() {
            return Ok(());
        }
        for value in input.get::<Vec<Value>>()? {
            let w = &mut input.w;
            let instance = value.as_object().filter(|object| w.is_destroyed(*object));
            let instance = instance.ok_or_else(|| {
                corrupt_save(format_args!(
                    "expected an inactive instance, found {}",
                    w.describe(value)
                ))
            })?;
            let (id, table) = (w.check_instance(instance)?.0.into(), w.instances.id_table());
            let is_free = w.heap.block_get(table.block, table.position(id) + 1) == Value::ZERO;
            let has_room = w.count_id_entries() * 2 < table.slots;
            let is_valid = is_free && has_room && w.instances.has_given(id);
            ensure(
                is_valid,
                format_args!("inactive instance id {id} is duplicated or out of range"),
            )?;
            w.set_id_entry(id, value);
            w.instances.inactive_count += 1;
        }
        Ok(())
    },
};
