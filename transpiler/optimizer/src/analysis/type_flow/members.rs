//! Flow through members and elements.

use super::{Analysis, Cell, Key};
use crate::analysis::{AbstractObject, Growth, Kinds, Prediction};
use gml2rs_ir::{NameId, ProgramKind};
use gml2rs_runtime::abi::instances::{BUILT_IN_VARIABLES, field};

impl Analysis<'_, '_> {
    /// The abstract objects whose members `receiver` may have. An asset stands for its instances.
    pub(super) fn list_receivers(&self, receiver: Prediction) -> Vec<AbstractObject> {
        let mut objects = self.result.sets.get(receiver.objects).to_vec();
        objects.retain(|object| !matches!(object, AbstractObject::Container(..)));
        if receiver.may_be(Kinds::HANDLE) && !objects.contains(&AbstractObject::Instance) {
            objects.push(AbstractObject::Instance);
        }
        objects
    }

    fn predict_built_in(&mut self, name: NameId) -> Prediction {
        let name = &self.program.names[name.index()];
        match BUILT_IN_VARIABLES.iter().position(|known| known == name) {
            None => Prediction::NOTHING,
            Some(field::ID) => self.predict_object(AbstractObject::Instance),
            Some(field::OBJECT_INDEX | field::SPRITE_INDEX | field::MASK_INDEX) => {
                Prediction::of_kinds(Kinds::HANDLE)
            }
            Some(field::VISIBLE | field::SOLID | field::PERSISTENT) => {
                Prediction::of_kinds(Kinds::BOOL)
            }
            Some(_) => Prediction::REAL,
        }
    }

    /// A member of one abstract object, or else one of its statics.
    pub(super) fn load_own_member(&mut self, object: AbstractObject, name: NameId) -> Prediction {
        let cells = [
            Cell::Member(object, Key::Name(name)),
            Cell::Member(object, Key::Computed),
            Cell::UnknownMember(name),
        ];
        let mut sources = cells.map(|cell| self.read(cell)).to_vec();
        let inherited = match object {
            AbstractObject::Constructed(class) => self.layouts.find_static(class, name),
            AbstractObject::Function { id, .. } => self.layouts.find_function_static(id, name),
            _ => None,
        };
        sources.extend(inherited.map(|(owner, slot)| self.read(Cell::Static(owner, slot))));
        if object == AbstractObject::Instance {
            sources.push(self.predict_built_in(name));
        }
        let member = self.join_all(&sources);
        // The game and other mods write to the same instances.
        let is_shared = object == AbstractObject::Instance && self.program.kind == ProgramKind::Mod;
        if is_shared && member.may_be(Kinds::REAL) {
            self.join(member, Prediction::REAL)
        } else {
            member
        }
    }

    pub(super) fn load_member(&mut self, receiver: Prediction, name: NameId) -> Prediction {
        let mut member = Prediction::of_kinds(receiver.kinds & Kinds::OPEN);
        if receiver.may_be(Kinds::OPEN) {
            let by_name = self.read(Cell::AnyMember(name));
            member = self.join(member, by_name);
        }
        for object in self.list_receivers(receiver) {
            let own = self.load_own_member(object, name);
            member = self.join(member, own);
        }
        member
    }

    pub(super) fn load_computed_member(&mut self, receiver: Prediction) -> Prediction {
        let mut member = Prediction::of_kinds(receiver.kinds & Kinds::OPEN);
        for object in self.list_receivers(receiver) {
            let own = self.read(Cell::Member(object, Key::All));
            member = self.join(member, own);
            // Its statics and built-in variables are in no cell of its own.
            if !matches!(object, AbstractObject::Literal(..)) {
                member.kinds |= Kinds::UNKNOWN;
            }
        }
        member
    }

    pub(super) fn store_member(&mut self, receiver: Prediction, key: Key, value: Prediction) {
        match key {
            Key::Name(name) => {
                self.write(Cell::AnyMember(name), value);
                if receiver.may_be(Kinds::OPEN) {
                    self.write(Cell::UnknownMember(name), value);
                }
            }
            _ if receiver.may_be(Kinds::OPEN) => self.escape(value),
            _ => {}
        }
        for object in self.list_receivers(receiver) {
            self.write(Cell::Member(object, key), value);
            self.write(Cell::Member(object, Key::All), value);
            if let AbstractObject::Function { id, .. } = object {
                let declared = match key {
                    Key::Name(name) => self.layouts.find_function_static(id, name),
                    _ => None,
                };
                declared
                    .into_iter()
                    .for_each(|(owner, slot)| self.write(Cell::Static(owner, slot), value));
            }
        }
    }

    fn list_containers(&self, container: Prediction) -> Vec<(u32, Growth)> {
        let objects = self.result.sets.get(container.objects);
        let as_container = |object: &AbstractObject| match *object {
            AbstractObject::Container(site, growth) => Some((site, growth)),
            _ => None,
        };
        objects.iter().filter_map(as_container).collect()
    }

    pub(super) fn has_fixed_length(&self, array: Prediction) -> bool {
        self.list_containers(array).iter().all(|(_, growth)| *growth == Growth::Fixed)
    }

    pub(super) fn load_element(&mut self, container: Prediction) -> Prediction {
        let mut element = Prediction::of_kinds(container.kinds & Kinds::OPEN);
        for (site, _) in self.list_containers(container) {
            let own = self.read(Cell::Elements(site));
            element = self.join(element, own);
        }
        element
    }

    pub(super) fn store_element(&mut self, container: Prediction, value: Prediction) {
        if container.may_be(Kinds::OPEN) {
            self.escape(value);
        }
        for (site, _) in self.list_containers(container) {
            self.write(Cell::Elements(site), value);
        }
    }
}
