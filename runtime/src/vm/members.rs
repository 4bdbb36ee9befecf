//! Reading and writing members, globals and array elements.

use super::State;
use super::hooks::{InstanceHooks, PropertyHooks};
use super::instances::is_plain_field;
use super::scope::Target;
use crate::error::{Fault, Result};
use crate::heap::{Array, Class, ClassRole, Object, Symbol, Text, hinted_slot};
use crate::value::hints::likely;
use crate::value::{ClassId, Value};

/// Indexes the running program's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(pub u32);

const NO_CLASS: ClassId = ClassId(u32::MAX);

/// A name of one program, with a cache of where it was last found.
#[derive(Clone, Copy)]
pub struct InlineCache {
    pub(crate) symbol: Symbol,
    /// The symbol as a table holds it.
    key: Value,
    /// A class that has the name in `field`.
    read_class: ClassId,
    /// The same class, if a plain store to that field is all that a write does.
    write_class: ClassId,
    field: u32,
    /// A class that has no such field, so that a member is in the table, perhaps at `position`.
    table_class: ClassId,
    position: u32,
}

impl InlineCache {
    /// The arena slot in which the cache expects an own member. It may hold `Value::UNSET`.
    #[inline(always)]
    pub(crate) fn slot(
        &self,
        arena: &[u64],
        object: usize,
        header: u64,
        write: bool,
    ) -> Option<usize> {
        if ClassId(header as u32) == if write { self.write_class } else { self.read_class } {
            return Some(object + 1 + self.field as usize);
        }
        likely(ClassId(header as u32) == self.table_class)?;
        hinted_slot(arena, header, self.position as usize, self.key)
    }

    pub(crate) fn new(symbol: Symbol) -> InlineCache {
        let none = NO_CLASS;
        InlineCache {
            symbol,
            key: symbol.text().value(),
            read_class: none,
            write_class: none,
            field: 0,
            table_class: none,
            position: 0,
        }
    }
}

impl State {
    #[inline(always)]
    fn get_inline_cache_index(&self, name: Name) -> usize {
        self.context.names as usize + name.0 as usize
    }

    #[inline(always)]
    pub fn name_text(&self, name: Name) -> Text {
        self.linked.inline_caches[self.get_inline_cache_index(name)].symbol.text()
    }

    #[inline(always)]
    pub(crate) fn cached_slot(&self, owner: Value, name: Name, write: bool) -> Option<usize> {
        self.find_cached_slot(self.resolve_instance_id(owner), name, write)
    }

    #[inline(always)]
    pub(crate) fn cached_member(&self, owner: Value, name: Name) -> Option<Value> {
        self.read_slot(self.cached_slot(owner, name, false)?)?.if_set()
    }

    /// Points the cache at this object, and gives the own member if there is one.
    fn cache_member(&mut self, object: Object, name: Name) -> Option<Value> {
        let index = self.get_inline_cache_index(name);
        let (id, class) = (self.heap.class_id(object), self.heap.class(object));
        let link = &mut self.linked.inline_caches[index];
        let hooked = matches!(class.role, ClassRole::Statics(_) | ClassRole::WeakReference);
        if let Some(field) = class.slot(link.symbol) {
            if class.role != ClassRole::WeakReference {
                let plain = !hooked && (id != Class::INSTANCE || is_plain_field(field));
                link.read_class = id;
                link.write_class = if plain { id } else { NO_CLASS };
                link.field = field as u32;
            }
            return self.heap.through_weak(self.heap.field(object, field)).if_set();
        }
        if let Some(slot) = self.heap.find_set_late_field(object, link.symbol.text()) {
            // A write is not plain, since setting the field for the first time records its order.
            (link.read_class, link.write_class, link.field) = (id, NO_CLASS, slot as u32);
            return Some(self.heap.field(object, slot));
        }
        let position = self.heap.table_find(object, self.heap.text_key(link.symbol.text()))?;
        if !hooked {
            (link.table_class, link.position) = (id, position as u32);
        }
        self.heap.table_entry(object, position).map(|(_, _, value)| value)
    }

    /// An own member, or else one of the static chain.
    #[inline]
    pub fn find_member(&self, object: Object, name: Text) -> Option<Value> {
        let member = self.heap.own_member(object, name).or_else(|| self.find_static(object, name));
        member.or_else(|| self.read_computed_member(object, name))
    }

    /// `value.name`, or `None` if `value` has members but not this one.
    #[inline]
    pub(crate) fn lookup(&mut self, value: Value, name: Name) -> Result<Option<Value>> {
        match self.cached_member(value, name) {
            Some(member) => Ok(Some(member)),
            None => self.lookup_uncached(value, name),
        }
    }

    fn lookup_uncached(&mut self, value: Value, name: Name) -> Result<Option<Value>> {
        let text = self.name_text(name);
        if let Some(inherited) = self.cached_static(value, name) {
            return Ok(Some(inherited));
        }
        let object = self.scope_of(value).or_else(|| self.find_destroyed_instance(value));
        let object = object.ok_or_else(|| self.no_members("read", value, text))?;
        let member = self.cache_member(object, name).or_else(|| {
            self.cache_static(object, name);
            self.find_static(object, text).or_else(|| self.read_computed_member(object, text))
        });
        Ok(member.or_else(|| self.find_root_member(object, text)))
    }

    #[cold]
    fn no_members(&self, verb: &str, value: Value, name: Text) -> Fault {
        let owner = match self.target(value) {
            Target::Object(object) => {
                format!("`{}`, which has no instance", self.object_name(object))
            }
            Target::Missing(id) => format!("instance {id}, which does not exist"),
            Target::Noone => "`noone`".to_owned(),
            _ => self.describe(value),
        };
        Fault::new(format!("cannot {verb} `{}` of {owner}", self.heap.str(name)))
    }

    #[cold]
    pub(crate) fn missing_member(&mut self, value: Value, name: Text) -> Fault {
        let owner = match self.scope_of(value).map(|object| (object, self.heap.class(object).role))
        {
            Some((_, ClassRole::Globals)) => "`global`".to_owned(),
            Some((_, ClassRole::Statics(function))) => {
                format!("`{}`", self.function(function).name)
            }
            Some((object, _)) if object.value() == self.host.scope => "`self`".to_owned(),
            Some((object, _)) => self.describe(object.value()),
            None => self.describe(value),
        };
        Fault::new(format!("variable `{}` is not set in {owner}", self.heap.str(name)))
    }

    /// Writes an own member, with whatever else that means for an instance or a static struct.
    pub fn set_member(&mut self, object: Object, name: Text, value: Value) -> Result<()> {
        let field = self.heap.field_named(object, name);
        match (self.heap.class(object).role, field) {
            (ClassRole::Instance, Some(field)) => {
                return self.set_instance_field(object, field, value);
            }
            (ClassRole::Instance, None) => {
                if let Some(written) = self.write_computed_member(object, name, value) {
                    return written;
                }
            }
            (ClassRole::Statics(function), _) => self.before_static_changes(function, object, name),
            _ => {}
        }
        match field {
            Some(field) => self.heap.set_field(object, field, value),
            None => self.heap.put_undeclared_member(object, name, value)?,
        }
        Ok(())
    }

    /// Removes an own member. An instance keeps its built-in variables.
    pub(crate) fn remove_member(&mut self, object: Object, name: Text) {
        let role = self.heap.class(object).role;
        if let ClassRole::Statics(function) = role {
            self.before_static_changes(function, object, name);
        }
        match self.heap.field_named(object, name) {
            Some(_) if role == ClassRole::Instance => {}
            Some(field) => self.heap.set_field(object, field, Value::UNSET),
            None => match self.heap.find_set_late_field(object, name) {
                Some(slot) => self.heap.remove_late_field(object, slot),
                None => _ = self.heap.table_remove(object, self.heap.text_key(name)),
            },
        }
    }

    fn assign_uncached(&mut self, target: Value, name: Name, value: Value) -> Result<()> {
        let text = self.name_text(name);
        if let Target::Object(object) = self.target(target) {
            let instances: Vec<Object> = self.instances_of(object).collect();
            return instances.into_iter().try_for_each(|each| self.set_member(each, text, value));
        }
        let object = self.scope_of(target).or_else(|| self.find_destroyed_instance(target));
        let object = object.ok_or_else(|| self.no_members("write", target, text))?;
        self.set_member(object, text, value)?;
        self.cache_member(object, name);
        Ok(())
    }

    #[inline(always)]
    pub fn globals(&self) -> Value {
        self.context.globals
    }

    #[inline(always)]
    pub(crate) fn slot_of_global(&self, global: u32) -> usize {
        Object(self.context.globals.payload()).slot(global as usize)
    }

    /// A slot of `object`'s class, which must be set.
    #[inline]
    pub(crate) fn required_field(&mut self, object: Object, field: usize) -> Value {
        self.heap.field(object, field).if_set().unwrap_or_else(|| {
            let name = self.heap.class(object).fields[field].text();
            let fault = self.missing_member(object.value(), name);
            self.raise(fault)
        })
    }

    #[inline(never)]
    pub fn global(&mut self, global: u32) -> Value {
        self.required_field(Object(self.context.globals.payload()), global as usize)
    }

    #[inline(never)]
    pub fn global_or_undefined(&self, global: u32) -> Value {
        self.heap.load(self.slot_of_global(global)).or_undefined()
    }

    /// An array index: any number, truncated.
    #[inline]
    fn index(&self, index: Value) -> Result<usize> {
        match self.heap.as_number(index) {
            Some(number) if number > -1.0 => Ok(number as usize),
            Some(_) => Err(Fault::new(format!(
                "array index {} is out of range",
                self.describe_briefly(index)
            ))),
            None => Err(self.expected("a number", index).prefixed("an array index ")),
        }
    }

    #[cold]
    fn not_an_array(&self, value: Value) -> Fault {
        Fault::new(format!("cannot index {}: it is not an array", self.describe(value)))
    }

    #[inline]
    pub fn element(&self, array: Value, index: Value) -> Result<Value> {
        let array = array.as_array().ok_or_else(|| self.not_an_array(array))?;
        let index = self.index(index)?;
        self.heap.array_get(array, index).ok_or_else(|| {
            let length = self.heap.array_len(array);
            Fault::new(format!("array index {index} is out of range: the length is {length}"))
        })
    }

    #[inline]
    pub fn set_element(&mut self, array: Array, index: Value, value: Value) -> Result<()> {
        self.heap.array_set(array, self.index(index)?, value)
    }
}

/// What the engines call. Each does nothing that GML can see while an error is pending.
impl Value {
    #[inline(never)]
    pub fn get(self, name: Name, w: &mut State) -> Value {
        self.get_inline(name, w)
    }

    #[inline(always)]
    pub(crate) fn get_inline(self, name: Name, w: &mut State) -> Value {
        w.cached_member(self, name).unwrap_or_else(|| self.get_uncached(name, w))
    }

    #[inline(never)]
    fn get_uncached(self, name: Name, w: &mut State) -> Value {
        match w.lookup_uncached(self, name) {
            Ok(Some(member)) => member,
            missed => w.ask_mock_host_for_variable(self, w.name_text(name)).unwrap_or_else(|| {
                let fault = missed.err();
                let fault = fault.unwrap_or_else(|| w.missing_member(self, w.name_text(name)));
                w.raise(fault)
            }),
        }
    }

    #[inline(never)]
    pub fn get_or_undefined(self, name: Name, w: &mut State) -> Value {
        w.lookup(self, name).ok().flatten().unwrap_or(Value::UNDEFINED)
    }

    #[inline(never)]
    pub fn set(self, name: Name, value: Value, w: &mut State) {
        if w.interrupted() {
        } else if let Some(slot) = w.cached_slot(self, name, true) {
            w.heap.store(slot, value);
        } else if let Err(fault) = w.assign_uncached(self, name, value) {
            w.raise(fault);
        }
    }

    #[inline(never)]
    pub fn store_global(self, global: u32, w: &mut State) {
        if !w.interrupted() {
            w.heap.store(w.slot_of_global(global), self);
        }
    }

    #[inline(never)]
    pub fn at(self, index: Value, w: &mut State) -> Value {
        let element = w.element(self, index);
        w.unwrap_or_raise(element)
    }

    #[inline(never)]
    pub fn at_or_undefined(self, index: Value, w: &mut State) -> Value {
        let found = self.as_array().and_then(|array| w.heap.array_get(array, w.index(index).ok()?));
        found.unwrap_or(Value::UNDEFINED)
    }

    /// `self[@ index] = value`.
    #[inline(never)]
    pub fn set_at(self, index: Value, value: Value, w: &mut State) {
        if !w.interrupted() {
            let array = self.as_array().ok_or_else(|| w.not_an_array(self));
            if let Err(fault) = array.and_then(|array| w.set_element(array, index, value)) {
                w.raise(fault);
            }
        }
    }

    /// `self[index] = value`. If that made a new array and did not fail, gives the array.
    #[inline(never)]
    pub fn set_at_or_create(self, index: Value, value: Value, w: &mut State) -> Option<Value> {
        let created = self.as_array().is_none().then(|| w.heap.new_array(&[]).value());
        created.unwrap_or(self).set_at(index, value, w);
        created.filter(|_| !w.interrupted())
    }

    /// As [`Value::set_at_or_create`], with `undefined` for `None`.
    #[inline(never)]
    pub fn set_at_or_new(self, index: Value, value: Value, w: &mut State) -> Value {
        self.set_at_or_create(index, value, w).unwrap_or(Value::UNDEFINED)
    }
}

impl State {
    /// A name that no code uses stays out of the symbols, which are never collected.
    #[inline]
    pub(crate) fn symbol_or_string(&mut self, name: impl AsRef<[u8]>) -> Result<Text> {
        match self.heap.find_symbol(name.as_ref()) {
            Some(symbol) => Ok(symbol.text()),
            None => self.heap.new_string(name),
        }
    }
}
