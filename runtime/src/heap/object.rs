//! Structs and methods. A struct has the fixed slots of its class, and a table for the rest.
//!
//! A struct never changes class, so a guard on the class holds for as long as the value does.

use super::free_ranges::store_entry;
use super::{Heap, Kind, Symbol, Text, high};
use crate::error::Result;
use crate::value::references::{Method, Object};
use crate::value::{ClassId, FunctionId, IdRange, Value, tag};
use rustc_hash::FxHashMap;
use std::sync::Arc;

impl Object {
    #[inline(always)]
    pub const fn value(self) -> Value {
        Value::tagged(tag::OBJECT, self.0)
    }

    #[inline(always)]
    pub(crate) const fn slot(self, field: usize) -> usize {
        self.0 as usize + 1 + field
    }
}

impl Method {
    pub const fn value(self) -> Value {
        Value::tagged(tag::METHOD, self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassRole {
    Plain,
    Instance,
    WeakReference,
    Globals,
    /// Made by `new` on this function.
    Constructed(FunctionId),
    /// The statics of this function.
    Statics(FunctionId),
}

#[derive(Clone)]
pub struct Class {
    pub fields: Box<[Symbol]>,
    /// See [`Heap::add_late_fields`].
    pub(super) late_fields: Box<[Symbol]>,
    pub role: ClassRole,
    /// The fields, then the late fields, then any slots that have no name.
    pub(super) size: u32,
    slots: FxHashMap<Symbol, u32>,
}

impl Class {
    // Every world defines these first, in this order.
    pub const EMPTY: ClassId = ClassId(0);
    pub const INSTANCE: ClassId = ClassId(1);
    pub const WEAK_REFERENCE: ClassId = ClassId(2);
    /// The slot of an instance's `id`.
    pub(crate) const INSTANCE_ID_SLOT: usize = 0;

    #[inline]
    pub fn slot(&self, name: Symbol) -> Option<usize> {
        self.slots.get(&name).map(|slot| *slot as usize)
    }
}

impl Heap {
    pub(crate) fn define_class(
        &mut self,
        fields: Box<[Symbol]>,
        hidden: u32,
        role: ClassRole,
    ) -> ClassId {
        let class = self.allocate_classes(1);
        self.set_class(class, fields, hidden, role);
        class
    }

    /// The first of `count` consecutive class numbers. Each must then be set, in order.
    pub(crate) fn allocate_classes(&mut self, count: usize) -> ClassId {
        ClassId(self.free_classes.allocate(count, self.classes.len()))
    }

    pub(crate) fn set_class(
        &mut self,
        class: ClassId,
        fields: Box<[Symbol]>,
        hidden: u32,
        role: ClassRole,
    ) {
        let slots = fields.iter().copied().zip(0..).collect();
        let size = fields.len() as u32 + hidden;
        store_entry(
            Arc::make_mut(&mut self.classes),
            class.0,
            Class { fields, late_fields: Box::default(), role, size, slots },
        );
    }

    /// The arena must hold no struct of these classes, live or dead.
    pub(crate) fn release_classes(&mut self, classes: IdRange<ClassId>) {
        classes
            .clone()
            .for_each(|class| self.set_class(class, Box::default(), 0, ClassRole::Plain));
        self.free_classes.release(classes.into_numbers());
    }

    pub(crate) fn class_count(&self) -> u32 {
        self.classes.len() as u32
    }

    #[inline(always)]
    pub fn class_id(&self, object: Object) -> ClassId {
        ClassId(self.words[object.0 as usize] as u32)
    }

    #[inline]
    pub fn class(&self, object: Object) -> &Class {
        &self.classes[self.class_id(object).index()]
    }

    /// A struct with no members yet.
    #[inline]
    pub fn new_object(&mut self, class: ClassId) -> Object {
        let size = self.classes[class.index()].size as usize;
        let object = Object(self.allocate([u64::from(class.0)]));
        self.words.resize(object.slot(size), Value::UNSET.bits());
        object
    }

    pub fn new_struct(&mut self) -> Object {
        self.new_object_with(Class::EMPTY, &[])
    }

    /// `slots` must be as many as the class has.
    #[inline(always)]
    pub fn new_object_with(&mut self, class: ClassId, slots: &[Value]) -> Object {
        debug_assert_eq!(slots.len(), self.classes[class.index()].size as usize);
        let object = Object(self.end());
        let header = std::iter::once(u64::from(class.0));
        self.words.extend(header.chain(slots.iter().map(|value| value.bits())));
        object
    }

    /// A struct whose slots after `fields` are unset.
    pub(crate) fn new_padded_object(&mut self, class: ClassId, fields: &[Value]) -> Object {
        let object = self.new_object(class);
        let slots = &mut self.words[object.slot(0)..];
        slots.iter_mut().zip(fields).for_each(|(slot, field)| *slot = field.bits());
        object
    }

    /// A slot of the object's class. It may be `Value::UNSET`.
    #[inline(always)]
    pub fn field(&self, object: Object, field: usize) -> Value {
        self.load(object.slot(field))
    }

    #[inline(always)]
    pub fn set_field(&mut self, object: Object, field: usize, value: Value) {
        self.store(object.slot(field), value);
    }

    #[inline]
    pub fn field_named(&self, object: Object, name: Text) -> Option<usize> {
        let class = self.class(object);
        if class.fields.is_empty() { None } else { class.slot(self.symbol_of(name)?) }
    }

    /// A member of the object itself, not of its static chain.
    #[inline]
    pub fn own_member(&self, object: Object, name: Text) -> Option<Value> {
        match self.field_named(object, name) {
            Some(field) => self.through_weak(self.field(object, field)).if_set(),
            None => match self.find_set_late_field(object, name) {
                Some(slot) => Some(self.field(object, slot)),
                None => self.table_get_named(object, name),
            },
        }
    }

    /// Stores a member, with none of the other effects that a script's write can have.
    pub(crate) fn put_member(&mut self, object: Object, name: Text, value: Value) -> Result<()> {
        match self.field_named(object, name) {
            Some(field) => self.set_field(object, field, value),
            None => self.put_undeclared_member(object, name, value)?,
        }
        Ok(())
    }

    /// As [`Heap::put_member`], for a `name` that the class does not declare.
    #[inline]
    pub(crate) fn put_undeclared_member(
        &mut self,
        object: Object,
        name: Text,
        value: Value,
    ) -> Result<()> {
        match self.find_late_field(object, name) {
            Some(slot) if !self.field(object, slot).is_unset() => {
                self.set_field(object, slot, value)
            }
            Some(slot) if self.define_late_field(object, slot, value).is_some() => {}
            _ => _ = self.table_set(object, self.text_key(name), value)?,
        }
        Ok(())
    }

    fn set_fields(&self, object: Object) -> impl Iterator<Item = (Text, Value)> + use<'_> {
        let declared =
            self.class(object).fields.iter().enumerate().filter_map(move |(field, name)| {
                Some((name.text(), self.through_weak(self.field(object, field)).if_set()?))
            });
        declared.chain(self.late_members(object))
    }

    /// The object's own members: those of its class, then the others in order of definition.
    pub fn members(&self, object: Object) -> impl Iterator<Item = (Text, Value)> + use<'_> {
        let added = self.table_entries(object).map(|(name, value)| (Text(name), value));
        self.set_fields(object).chain(added)
    }

    pub fn member_count(&self, object: Object) -> usize {
        self.set_fields(object).count() + self.table_len(object)
    }

    /// As `members(object).nth(index)`, without a walk over the table.
    pub fn nth_member(&self, object: Object, index: usize) -> Option<(Text, Value)> {
        self.set_fields(object).nth(index).or_else(|| {
            let (name, value) = self.table_nth(object, index - self.set_fields(object).count())?;
            Some((Text(name), value))
        })
    }

    /// `scope` is `undefined` for a method that is not bound.
    #[inline]
    pub fn new_method(&mut self, function: FunctionId, scope: Value) -> Method {
        Method(self.allocate([Kind::Method.header(function.index()), scope.bits()]))
    }

    /// A method's function and scope.
    #[inline]
    pub fn method_parts(&self, method: Method) -> (FunctionId, Value) {
        let offset = method.0 as usize;
        (FunctionId(high(self.words[offset]) as u32), self.load(offset + 1))
    }
}
