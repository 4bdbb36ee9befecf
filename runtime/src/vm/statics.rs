//! Static structs and the chain that they form.
//!
//! Generated code calls a static method directly when the receiver's header matches
//! `Context::dispatch`. Whatever could make that differ from a look-up switches it off here.

use super::State;
use super::members::Name;
use super::state::root_array;
use crate::error::{Fault, Result};
use crate::heap::{ClassRole, Object, Text};
use crate::program::context::Context;
use crate::value::{FunctionId, Value};
use std::sync::Arc;

mod carried;
mod root;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StaticsState {
    Fresh,
    /// A struct of this constructor exists, and its statics have not begun.
    Constructing,
    /// It was ready, but newer code declares more. Its initialisers run again, for those alone.
    Incomplete,
    Initialising,
    Ready,
}

impl State {
    #[inline(always)]
    pub(crate) fn existing_statics(&self, function: FunctionId) -> Option<Object> {
        self.heap.array_get(root_array(self.statics), function.index())?.as_object()
    }

    /// A function's static struct.
    #[inline]
    pub(crate) fn statics_of(&mut self, function: FunctionId) -> Object {
        self.existing_statics(function).unwrap_or_else(|| self.create_statics(function))
    }

    /// Makes the static struct, and those of any ancestors that have none.
    #[cold]
    fn create_statics(&mut self, function: FunctionId) -> Object {
        let unmade = |function: &FunctionId| self.existing_statics(*function).is_none();
        let parent = |function: &FunctionId| self.function(*function).parent.filter(unmade);
        let lineage: Vec<FunctionId> = std::iter::successors(Some(function), parent).collect();
        for &function in lineage.iter().rev() {
            let info = self.function(function);
            let (fields, parent) = (info.statics.clone(), info.parent);
            let class = *(Arc::make_mut(&mut self.linked.statics_classes).entry(function))
                .or_insert_with(|| self.heap.define_class(fields, 0, ClassRole::Statics(function)));
            let statics = self.heap.new_object(class);
            if let Some(parent) = parent.and_then(|parent| self.existing_statics(parent)) {
                self.heap.set_static_link(statics, parent.value());
            }
            self.set_statics(function, statics.value());
        }
        self.statics_of(function)
    }

    fn set_statics(&mut self, function: FunctionId, statics: Value) {
        let all = root_array(self.statics);
        let stored = self.heap.without_limit(|heap| heap.array_set(all, function.index(), statics));
        stored.expect("there are fewer functions than an array can hold");
    }

    /// The next struct on the static chain.
    #[inline]
    pub(crate) fn static_parent(&self, object: Object) -> Option<Object> {
        match (self.heap.static_link(object), self.heap.class(object).role) {
            (Some(link), _) => link.as_object(),
            (None, ClassRole::Constructed(function)) => self.existing_statics(function),
            (None, _) => None,
        }
    }

    pub(crate) fn static_chain(&self, object: Object) -> impl Iterator<Item = Object> + use<'_> {
        std::iter::successors(self.static_parent(object), |link| self.static_parent(*link))
    }

    pub(crate) fn find_static(&self, object: Object, name: Text) -> Option<Value> {
        self.static_chain(object).find_map(|statics| self.heap.own_member(statics, name))
    }

    /// The key of `Linked::inherited`, for a struct whose static chain may be as the source has it.
    #[inline(always)]
    fn inherited_key(&self, receiver: Value, name: Name) -> Option<(u32, u32)> {
        let class = u32::try_from(self.dispatch(receiver)).ok()?;
        Some((class, self.context.names + name.0))
    }

    #[inline]
    pub(crate) fn cached_static(&self, receiver: Value, name: Name) -> Option<Value> {
        let (function, field) = *self.linked.inherited.get(&self.inherited_key(receiver, name)?)?;
        self.heap.field(self.existing_statics(function)?, field as usize).if_set()
    }

    /// Notes which constructor declares the static that the struct's class inherits by this name.
    pub(crate) fn cache_static(&mut self, object: Object, name: Name) -> Option<()> {
        let (key, text) = (self.inherited_key(object.value(), name)?, self.name_text(name));
        let ClassRole::Constructed(constructor) = self.heap.class(object).role else { return None };
        let foreign = self.function(constructor).program != self.context.program;
        let own_slot =
            self.heap.field_named(object, text).or_else(|| self.heap.find_late_field(object, text));
        if foreign || own_slot.is_some() {
            return None;
        }
        let declared = |statics| match self.heap.class(statics).role {
            ClassRole::Statics(owner) => {
                Some((owner, self.heap.field_named(statics, text)? as u32))
            }
            _ => None,
        };
        let place = self.static_chain(object).find_map(declared)?;
        self.linked.inherited.insert(key, place);
        Some(())
    }

    /// `static_set`. `parent` is `None` to end the chain.
    pub(crate) fn set_static_parent(
        &mut self,
        object: Object,
        parent: Option<Object>,
    ) -> Result<()> {
        let loops =
            |parent| parent == object || self.static_chain(parent).any(|link| link == object);
        if parent.is_some_and(loops) {
            return Err(Fault::new("a struct cannot be on its own static chain"));
        }
        if let ClassRole::Statics(function) = self.heap.class(object).role
            && self.static_parent(object) != parent
        {
            self.end_direct_dispatch(function);
        }
        self.heap.set_static_link(object, parent.map_or(Value::UNDEFINED, Object::value));
        Ok(())
    }

    /// Makes the statics of `constructor` the next struct on the static chain of `scope`.
    pub(crate) fn link_to_constructor(&mut self, scope: Value, constructor: FunctionId) {
        let Some(object) = scope.as_object() else { return };
        if self.heap.class(object).role == ClassRole::Constructed(constructor) {
            return self.heap.remove_static_link(object);
        }
        let statics = self.statics_of(constructor);
        // It fails only if `scope` is on that chain itself, and so has nothing to gain.
        _ = self.set_static_parent(object, Some(statics));
    }

    pub(crate) fn before_static_changes(
        &mut self,
        function: FunctionId,
        statics: Object,
        name: Text,
    ) {
        // A static that holds something else is not one that generated code calls directly.
        if self.heap.own_member(statics, name).is_none_or(|old| old.as_method().is_some()) {
            self.end_direct_dispatch(function);
        }
    }

    pub(crate) fn end_direct_dispatch(&mut self, function: FunctionId) {
        // Too many to be settled again by initialisers that finish.
        self.set_unsettled(function, |count| count | 1 << 31);
    }

    fn set_unsettled(&mut self, function: FunctionId, change: impl FnOnce(u32) -> u32) {
        self.change_program(self.function(function).program, |program| {
            program.unsettled = change(program.unsettled);
            let context = &mut program.context;
            context.dispatch = match program.unsettled {
                0 => context.classes.0.into(),
                _ => Context::NO_DISPATCH,
            };
        });
    }

    #[inline(always)]
    fn statics_state(&self, function: FunctionId) -> StaticsState {
        self.linked.statics[function.index()]
    }

    #[cold]
    pub(crate) fn advance_statics(&mut self, function: FunctionId, state: StaticsState) {
        let statics = self.statics_of(function);
        let before = std::mem::replace(&mut self.linked.statics[function.index()], state);
        if before == StaticsState::Incomplete {
            let slots = 0..self.function(function).statics.len();
            let held = |slot| Some((function, slot, self.heap.field(statics, slot).if_set()?));
            self.linked.kept_statics.extend(slots.filter_map(held));
        } else if state == StaticsState::Ready {
            for (_, slot, value) in self.linked.kept_statics.extract_if(.., |it| it.0 == function) {
                self.heap.set_field(statics, slot, value);
            }
        }
        if self.function(function).class.is_some() {
            match (before, state) {
                (StaticsState::Fresh, _) => self.set_unsettled(function, |count| count + 1),
                (_, StaticsState::Ready) => self.set_unsettled(function, |count| count - 1),
                _ => {}
            }
        }
    }

    #[inline(always)]
    pub(crate) fn before_construction(&mut self, function: FunctionId) {
        if self.statics_state(function) == StaticsState::Fresh {
            self.advance_statics(function, StaticsState::Constructing);
        }
    }

    /// Whether [`State::begin_statics`] would return false.
    #[inline(always)]
    pub(crate) fn has_begun_statics(&self, function: FunctionId) -> bool {
        let state = self.linked.statics.get(function.index());
        matches!(state, Some(StaticsState::Initialising | StaticsState::Ready))
    }

    /// Whether the member `name` of `object` is the unbound static method that the running program
    /// declares for its class.
    pub(crate) fn has_declared_method(&self, object: Object, name: Text) -> bool {
        let ClassRole::Constructed(constructor) = self.heap.class(object).role else {
            return false;
        };
        let (program, first_function) = (self.context.program, self.context.functions);
        if self.function(constructor).program != program
            || self.function(constructor).class != Some(self.heap.class_id(object))
        {
            return false;
        }
        let is_unchanged = self.context.dispatch != Context::NO_DISPATCH
            && self.heap.static_link(object).is_none();
        if is_unchanged {
            return self.heap.table_get(object, self.heap.text_key(name)).is_none();
        }
        let mut lineage = std::iter::successors(Some(constructor), |it| self.function(*it).parent);
        let declared = lineage.find_map(|owner| {
            let slot = self.function(owner).statics.iter().position(|it| it.text() == name)? as u32;
            let methods =
                &self.program(program).outlines[owner.offset_from(first_function) as usize].methods;
            Some(
                methods
                    .iter()
                    .find(|(own, _)| *own == slot)
                    .map(|(_, method)| first_function + *method),
            )
        });
        let found = self.find_member(object, name).and_then(Value::as_method);
        found.is_some_and(|method| {
            Some(self.heap.method_parts(method))
                == declared.flatten().map(|it| (it, Value::UNDEFINED))
        })
    }

    /// Whether the function's static initialisers should run now. True only once.
    #[inline(always)]
    pub(crate) fn begin_statics(&mut self, function: FunctionId) -> bool {
        let first = matches!(
            self.statics_state(function),
            StaticsState::Fresh | StaticsState::Constructing | StaticsState::Incomplete
        );
        if first {
            self.advance_statics(function, StaticsState::Initialising);
        }
        first
    }

    pub(crate) fn end_statics(&mut self, function: FunctionId) {
        if self.statics_state(function) == StaticsState::Initialising {
            self.advance_statics(function, StaticsState::Ready);
        }
    }

    /// Static number `slot` of the running program's function number `function`.
    pub fn static_variable(&mut self, function: u32, slot: u32) -> Value {
        let statics = self.statics_of(self.context.functions + function);
        self.required_field(statics, slot as usize)
    }

    pub fn static_or_undefined(&mut self, function: u32, slot: u32) -> Value {
        let statics = self.statics_of(self.context.functions + function);
        self.heap.field(statics, slot as usize).or_undefined()
    }
}

impl Value {
    pub fn store_static(self, function: u32, slot: u32, w: &mut State) {
        if !w.interrupted() {
            let statics = w.statics_of(w.context.functions + function);
            w.heap.set_field(statics, slot as usize, self);
        }
    }
}
