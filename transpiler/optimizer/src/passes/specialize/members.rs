//! Structs, members, globals and statics.

use super::Specializer;
use crate::analysis::{AbstractObject, Kinds, Slot};
use crate::mir::{Constant, Instruction, Lookup, Op, Type, ValueId, primitives};
use gml2rs_ir::{ClassId, FunctionId, Missing, NameId};
use gml2rs_runtime::abi::instances::{
    BUILT_IN_VARIABLES, is_plain_field, may_be_writable_property,
};

/// How an access reaches a member.
enum Access {
    /// In one slot of this object.
    Field(ValueId, u32),
    Polymorphic,
    Dynamic(Lookup),
}

impl Specializer<'_> {
    pub(super) fn expand_object_operation(&mut self, instruction: &Instruction) -> Option<ValueId> {
        let Instruction { op, arguments, result, .. } = instruction;
        let program = self.context.program;
        let static_name = |function: FunctionId, slot: u32| {
            program.functions[function.index()].statics[slot as usize].name
        };
        match (*op, &arguments[..]) {
            (Op::GetGlobal(global, missing), _) if self.expects_value(missing, *result) => {
                let globals = self.emit_primitive(&primitives::globals, &[]);
                Some(self.load_field(globals, program.globals[global.index()], global.0, *result))
            }
            (Op::SetGlobal(global), &[value]) => {
                let globals = self.emit_primitive(&primitives::globals, &[]);
                Some(self.store_field(globals, program.globals[global.index()], global.0, value))
            }
            (Op::GetStatic(function, slot, missing), _) if self.expects_value(missing, *result) => {
                let statics = self.emit_guard(Op::Statics(function), vec![], Type::Object);
                Some(self.load_field(statics, static_name(function, slot), slot, *result))
            }
            (Op::SetStatic(function, slot), &[value]) => {
                let statics = self.emit_guard(Op::Statics(function), vec![], Type::Object);
                Some(self.store_field(statics, static_name(function, slot), slot, value))
            }
            (Op::GetMember(name, missing), &[receiver]) if self.expects_value(missing, *result) => {
                self.expand_member_read(receiver, name, missing, *result)
            }
            (Op::SetMember(name), &[receiver, value]) => {
                Some(self.expand_member_write(receiver, name, value))
            }
            (Op::NewArray, _) => {
                let elements = arguments.iter().map(|it| self.convert(*it, Type::Value)).collect();
                Some(self.emit(*op, elements, Type::Array))
            }
            (Op::NewStruct(class), _) => {
                let mut slots: Vec<_> =
                    arguments.iter().map(|it| self.convert(*it, Type::Value)).collect();
                let unset = self.function.intern_constant(Constant::Unset, Type::Value);
                slots.resize(self.context.layouts.count_slots(class), unset);
                let object = self.emit(*op, slots, Type::Object);
                self.function.values[object].classes =
                    Some(self.context.intern_objects([AbstractObject::Constructed(class)]));
                Some(object)
            }
            (Op::AssumeClasses(classes), &[receiver]) => {
                let operands = std::iter::once(self.convert(receiver, Type::Value))
                    .chain(self.dispatch_guard.take());
                let object = self.emit(*op, operands.collect(), Type::Object);
                self.function.values[object].classes = Some(classes);
                Some(object)
            }
            _ => None,
        }
    }

    /// Checks that a slot's content is set, by unboxing it if it has one predicted type.
    fn check_loaded(&mut self, loaded: ValueId, result: ValueId) -> ValueId {
        let prediction = self.function.prediction_of(result);
        self.function.values[loaded].prediction = prediction;
        match prediction.select_type() {
            ty if ty == Type::Value || prediction.may_be(Kinds::EXTERNAL) => {
                self.emit_primitive(&primitives::require_set, &[loaded])
            }
            Type::Whole if !self.demands.needs_integer[result] => self.convert(loaded, Type::Real),
            ty => self.convert(loaded, ty),
        }
    }

    fn load_field(&mut self, object: ValueId, name: NameId, slot: u32, result: ValueId) -> ValueId {
        let loaded = self.emit(Op::LoadField { name, slot }, vec![object], Type::Value);
        self.name_after_member(result, name);
        self.check_loaded(loaded, result)
    }

    fn name_after_member(&mut self, value: ValueId, name: NameId) {
        let text = &*self.context.program.names[name.index()];
        self.function.values[value].name.get_or_insert_with(|| text.into());
    }

    fn store_field(&mut self, object: ValueId, name: NameId, slot: u32, value: ValueId) -> ValueId {
        let has_barrier = !self.is_plain(value);
        let boxed = self.convert(value, Type::Value);
        self.emit(Op::StoreField { name, slot, has_barrier }, vec![object, boxed], Type::Unit)
    }

    /// The slots of `name` in the classes that `receiver` is predicted to have, sorted by class.
    /// `None` if the member may be anywhere else.
    fn predict_slots(
        &self,
        receiver: ValueId,
        name: NameId,
        is_write: bool,
    ) -> Option<Vec<(ClassId, Slot)>> {
        let prediction = self.predict(receiver);
        let proved = self.function.values[receiver].classes;
        if proved.is_none() && prediction.may_be(Kinds::OPEN | Kinds::HANDLE) {
            return None;
        }
        let layouts = self.context.layouts;
        let mut slots = Vec::new();
        for object in &*self.context.list_objects(proved.unwrap_or(prediction.objects)) {
            let class = match object {
                AbstractObject::Container(..) => continue,
                _ => object.class()?,
            };
            let slot = layouts.find_slot(class, name);
            let may_be_in_table = slot.is_none_or(|slot| slot.is_late)
                && self.context.flow.borrow().may_be_in_table(class, name);
            // An unset field leaves a static of its name visible.
            if may_be_in_table || (!is_write && layouts.find_static(class, name).is_some()) {
                return None;
            }
            // A class without the member would fail, so it is not expected to get here.
            slots.extend(slot.map(|slot| (class, slot)));
        }
        slots.sort_unstable_by_key(|(class, _)| *class);
        slots.dedup();
        Some(slots).filter(|slots| !slots.is_empty())
    }

    /// The lookup of a static that the classes of `objects`, and those between them, all inherit.
    fn find_inherited(&self, objects: &[AbstractObject], name: NameId) -> Option<Lookup> {
        let layouts = self.context.layouts;
        let classes = objects.iter().filter_map(|object| object.class());
        let (first, last) = (classes.clone().min()?, classes.max()?);
        let (function, slot) = layouts.find_static(first, name)?;
        let inherits = |class| {
            layouts.find_slot(class, name).is_none()
                && layouts.find_static(class, name) == Some((function, slot))
        };
        let lookup = Lookup::Inherited { first, count: last.0 - first.0 + 1, function, slot };
        (first.0..=last.0).map(ClassId).all(inherits).then_some(lookup)
    }

    /// The slot of `name` in an instance, if it is a built-in variable.
    fn find_built_in_slot(&self, name: NameId) -> Option<usize> {
        let text = &self.context.program.names[name.index()];
        BUILT_IN_VARIABLES.iter().position(|known| known == text)
    }

    fn select_lookup(&self, receiver: ValueId, name: NameId, is_write: bool) -> Lookup {
        let prediction = self.predict(receiver);
        let built_in = self.find_built_in_slot(name);
        let is_instance = prediction.may_be(Kinds::INSTANCE | Kinds::HANDLE);
        let layouts = self.context.layouts;
        let objects = self.context.list_objects(prediction.objects);
        let has_slot = |object: &AbstractObject| {
            object.class().and_then(|it| layouts.find_slot(it, name)).is_some()
        };
        let may_have_slot = objects.iter().any(has_slot)
            || (prediction.may_be(Kinds::OPEN)
                && !is_instance
                && !layouts.slots_named(name).is_empty());
        match built_in.filter(|slot| !is_write || is_plain_field(*slot)) {
            Some(slot) if is_instance || (!may_have_slot && prediction.may_be(Kinds::OPEN)) => {
                Lookup::BuiltIn(slot as u32)
            }
            _ if may_have_slot => Lookup::SlotTable,
            _ if !is_write && let Some(inherited) = self.find_inherited(&objects, name) => {
                inherited
            }
            _ => Lookup::InlineCache,
        }
    }

    /// Whether `receiver` is predicted to be an instance itself, and not its id.
    fn is_instance_scope(&self, receiver: ValueId) -> bool {
        self.scopes.is_some_and(|scopes| scopes.contains(&receiver))
            && self.function.type_of(receiver) == Type::Value
            && self.predict(receiver).is_only(Kinds::INSTANCE)
    }

    fn select_access(&mut self, receiver: ValueId, name: NameId, is_write: bool) -> Access {
        let Some(slots) = self.predict_slots(receiver, name, is_write) else {
            return match self.select_lookup(receiver, name, is_write) {
                Lookup::BuiltIn(slot) if self.is_instance_scope(receiver) => {
                    Access::Field(self.emit_primitive(&primitives::instance, &[receiver]), slot)
                }
                lookup => Access::Dynamic(lookup),
            };
        };
        let ((first, slot), (last, _)) = (slots[0], slots[slots.len() - 1]);
        let layouts = self.context.layouts;
        // Setting a late field also records its order.
        let has_slot = |class| {
            layouts
                .find_slot(class, name)
                .is_some_and(|it| it.index == slot.index && !(is_write && it.is_late))
        };
        let proved = self.function.values[receiver]
            .classes
            .filter(|_| self.function.type_of(receiver) == Type::Object);
        if proved.is_some_and(|set| {
            self.context.list_objects(set).iter().all(|it| it.class().is_some_and(has_slot))
        }) {
            return Access::Field(receiver, slot.index);
        }
        if !(first.0..=last.0).map(ClassId).all(has_slot) {
            return match slots
                .iter()
                .all(|(_, slot)| slot.index <= gml2rs_runtime::abi::SlotTable::MAX_SLOT)
            {
                true => Access::Polymorphic,
                false => Access::Dynamic(Lookup::InlineCache),
            };
        }
        let boxed = self.convert(receiver, Type::Value);
        let object = self.emit_guard(
            Op::CheckClasses { first, count: last.0 - first.0 + 1 },
            vec![boxed],
            Type::Object,
        );
        self.function.values[object].name = self.function.values[receiver].name.clone();
        Access::Field(object, slot.index)
    }

    fn expand_member_read(
        &mut self,
        receiver: ValueId,
        name: NameId,
        missing: Missing,
        result: ValueId,
    ) -> Option<ValueId> {
        self.name_after_member(result, name);
        match self.select_access(receiver, name, false) {
            Access::Field(object, slot) => Some(self.load_field(object, name, slot, result)),
            Access::Polymorphic => {
                let boxed = self.convert(receiver, Type::Value);
                let loaded = self.emit_guard(Op::LoadPolymorphic(name), vec![boxed], Type::Value);
                Some(self.check_loaded(loaded, result))
            }
            Access::Dynamic(_) if missing == Missing::Undefined => None,
            Access::Dynamic(lookup) => {
                let boxed = self.convert(receiver, Type::Value);
                Some(self.emit(Op::GetMemberInline(name, lookup), vec![boxed], Type::Value))
            }
        }
    }

    fn expand_member_write(&mut self, receiver: ValueId, name: NameId, value: ValueId) -> ValueId {
        let access = self.select_access(receiver, name, true);
        if let Access::Field(object, slot) = access {
            return self.store_field(object, name, slot, value);
        }
        let boxed = [receiver, value].map(|operand| self.convert(operand, Type::Value)).into();
        let text = &self.context.program.names[name.index()];
        let changes_others =
            self.find_built_in_slot(name).is_some_and(|slot| !is_plain_field(slot))
                || may_be_writable_property(text.as_bytes());
        match access {
            Access::Dynamic(_) if changes_others => {
                self.emit(Op::SetMember(name), boxed, Type::Unit)
            }
            Access::Dynamic(lookup) => {
                self.emit(Op::SetMemberInline(name, lookup), boxed, Type::Unit)
            }
            _ => self.emit_guard(Op::StorePolymorphic(name), boxed, Type::Unit),
        }
    }
}
