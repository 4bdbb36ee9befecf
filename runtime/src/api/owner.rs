//! Reading, writing and calling by name, alike for scripts, instances and structs.

use super::{Instance, Struct, World};
use crate::error::{Error, Fault, Result};
use crate::heap::Object;
use crate::program::context::Script;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{Arguments, FromGml, IntoGml};

/// What has variables: a [`Script`] or its typed wrapper, an [`Instance`], or a `&`[`Struct`].
pub trait Owner: Copy {
    #[doc(hidden)]
    fn scope(self, w: &mut State) -> Result<Object>;

    #[doc(hidden)]
    fn script(self) -> Option<Script> {
        None
    }
}

impl<T: Into<Script> + Copy> Owner for T {
    fn scope(self, w: &mut State) -> Result<Object> {
        Ok(w.program_globals(w.loaded_program(self.into())?))
    }

    fn script(self) -> Option<Script> {
        Some(self.into())
    }
}

impl Owner for Instance {
    #[inline]
    fn scope(self, w: &mut State) -> Result<Object> {
        self.resolve(w)
    }
}

impl Owner for &Struct {
    fn scope(self, w: &mut State) -> Result<Object> {
        Object::from_gml(self.0.value(w)?, w)
    }
}

impl World {
    /// Reads a variable, or one of a script's functions. If there is none, that is an error unless
    /// `T` is an `Option`.
    #[inline]
    pub fn get<T: FromGml>(
        &mut self,
        owner: impl Owner,
        name: &str,
    ) -> std::result::Result<T, Error> {
        // Games read most of all, and no GML runs, so this is spared the cost of a host call.
        let read = owner.scope(&mut self.inner).and_then(|scope| {
            let value = self.inner.member_named(scope, owner.script(), name, T::OPTIONAL)?;
            T::from_gml(value, &mut self.inner).map_err(|fault| in_variable(fault, name))
        });
        read.map_err(|fault| self.inner.error_from(fault))
    }

    /// Writes a variable, as GML would: setting an instance's `speed` changes its `hspeed`.
    #[inline]
    pub fn set(
        &mut self,
        owner: impl Owner,
        name: &str,
        value: impl IntoGml,
    ) -> std::result::Result<(), Error> {
        let written = self.inner.run_nested_host_call(|w| {
            let scope = owner.scope(w)?;
            let (name, value) = (w.symbol_or_string(name)?, value.into_gml(w)?);
            w.set_member(scope, name, value)
        });
        // No GML has run here either, so of a host call's work only the collection is needed.
        if self.inner.host.call_depth == 0 {
            self.inner.collect_between_threads();
        }
        written.map_err(|fault| self.inner.error_from(fault))
    }

    /// The names of the variables that are set.
    pub fn variables(&mut self, owner: impl Owner) -> std::result::Result<Vec<String>, Error> {
        self.inner.attempt(|w| {
            let scope = owner.scope(w)?;
            Ok(w.heap.members(scope).map(|(name, _)| w.heap.str(name).into_owned()).collect())
        })
    }

    /// Calls a script's function, or the one in a variable of an instance or a struct, with a tuple
    /// of arguments. If it waits, the result is `undefined` and it goes on in later frames.
    pub fn call<R: FromGml>(
        &mut self,
        owner: impl Owner,
        name: &str,
        arguments: impl Arguments,
    ) -> std::result::Result<R, Error> {
        if let Some(script) = owner.script() {
            return self.inner.call_script(script, name, arguments);
        }
        self.inner.attempt(|w| {
            let scope = owner.scope(w)?;
            let callback = w.member_named(scope, None, name, false)?;
            w.in_scope(scope, |w| w.call_callback(callback, arguments))
        })
    }

    /// GML's `with`: the functions that `work` calls have `owner` as `self`, and the former `self`
    /// as `other`.
    pub fn with<T>(
        &mut self,
        owner: impl Owner,
        work: impl FnOnce(&mut World) -> std::result::Result<T, Error>,
    ) -> std::result::Result<T, Error> {
        self.inner.host_call(|w| {
            let scope = owner.scope(w).map_err(|fault| w.error_from(fault))?;
            w.in_scope(scope, |w| w.run_host_code(|w| work(w.as_world_mut())))
        })
    }
}

impl State {
    pub(super) fn in_scope<T>(&mut self, scope: Object, work: impl FnOnce(&mut State) -> T) -> T {
        let saved = self.enter_scope(scope.value());
        let result = work(self);
        self.restore_scopes(saved);
        result
    }

    fn member_named(
        &mut self,
        scope: Object,
        script: Option<Script>,
        name: &str,
        is_optional: bool,
    ) -> Result<Value> {
        let text = self.symbol_or_string(name)?;
        let function = || self.find_script(self.loaded_program(script?).ok()?, name.as_bytes());
        (self.find_member(scope, text))
            .or_else(|| function().map(|function| self.script_value(function)))
            .or(is_optional.then_some(Value::UNDEFINED))
            .ok_or_else(|| self.missing_member(scope.value(), text))
    }
}

#[cold]
fn in_variable(fault: Fault, name: &str) -> Fault {
    fault.prefixed(format_args!("`{name}` "))
}
