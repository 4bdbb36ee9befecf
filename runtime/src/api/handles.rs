//! Handles whose value is known to be an array, a struct or a function.

use super::{Handle, World};
use crate::error::{Error, Fault, Result};
use crate::heap;
use crate::library;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{Arguments, FromGml, IntoGml};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident: $wanted:literal, |$value:ident, $w:ident| $fits:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name(pub(super) Handle);

        impl FromGml for $name {
            fn from_gml($value: Value, $w: &mut State) -> Result<$name> {
                if !$fits {
                    return Err($w.expected($wanted, $value));
                }
                Handle::from_gml($value, $w).map($name)
            }
        }

        impl IntoGml for &$name {
            fn into_gml(self, w: &mut State) -> Result<Value> {
                self.0.value(w)
            }
        }

        impl IntoGml for $name {
            fn into_gml(self, w: &mut State) -> Result<Value> {
                self.0.value(w)
            }
        }
    )*};
}

handles! {
    /// A [`Handle`] to an array. GML sees its changes, unlike those of a `Vec`, which is a copy.
    Array: "an array", |value, w| value.as_array().is_some();
    /// A [`Handle`] to a struct, for [`World::get`], [`World::set`] and [`World::call`].
    Struct: "a struct", |value, w| value.as_object().is_some();
    /// A [`Handle`] to a function, a method or a mod's script reference.
    Function: "a function", |value, w| w.callable(value).is_some() || is_script_reference(value, w);
}

/// By its shape alone, since the mod that it names may be loaded later.
fn is_script_reference(value: Value, w: &State) -> bool {
    let names = value.as_array().into_iter().flat_map(|array| w.heap.elements(array)).take(3);
    names.filter_map(Value::as_text).count() == 3
}

impl Handle {
    /// What GML's `typeof` gives, such as `"number"` or `"struct"`.
    pub fn type_name(&self, world: &mut World) -> std::result::Result<String, Error> {
        world.inner.attempt(|w| {
            let name = library::typed::type_of(w, self.value(w)?);
            Ok(w.heap.str(name).into_owned())
        })
    }

    /// What GML's `string` gives.
    pub fn text(&self, world: &mut World) -> std::result::Result<String, Error> {
        world.inner.attempt(|w| crate::vm::format::to_string(w, self.value(w)?))
    }
}

impl Array {
    fn resolve(&self, w: &mut State) -> Result<heap::Array> {
        heap::Array::from_gml(self.0.value(w)?, w)
    }

    /// How many elements it has.
    pub fn len(&self, world: &mut World) -> std::result::Result<usize, Error> {
        world.inner.attempt(|w| self.resolve(w).map(|array| w.heap.array_len(array)))
    }

    /// Reads an element. An index past the end is an error.
    pub fn get<T: FromGml>(
        &self,
        world: &mut World,
        index: usize,
    ) -> std::result::Result<T, Error> {
        world.inner.attempt(|w| {
            let element = w.element(self.0.value(w)?, Value::real(index as f64))?;
            T::from_gml(element, w).map_err(|it| it.prefixed(format_args!("element {index} ")))
        })
    }

    /// Writes an element. An index past the end grows the array with zeros, as in GML.
    pub fn set(
        &self,
        world: &mut World,
        index: usize,
        value: impl IntoGml,
    ) -> std::result::Result<(), Error> {
        world.inner.attempt(|w| {
            let (array, value) = (self.resolve(w)?, value.into_gml(w)?);
            w.set_element(array, Value::real(index as f64), value)
        })
    }

    /// Adds an element at the end.
    pub fn push(&self, world: &mut World, value: impl IntoGml) -> std::result::Result<(), Error> {
        world.inner.attempt(|w| {
            let (array, value) = (self.resolve(w)?, value.into_gml(w)?);
            w.heap.array_push(array, value)
        })
    }
}

impl Struct {
    /// A struct with no members.
    pub fn new(world: &mut World) -> std::result::Result<Struct, Error> {
        world.inner.attempt(|w| Struct::from_gml(w.heap.new_struct().value(), w))
    }
}

impl Function {
    /// Calls it with a tuple of arguments. If it waits, the result is `undefined` and it goes on
    /// in later frames.
    pub fn call<R: FromGml>(
        &self,
        world: &mut World,
        arguments: impl Arguments,
    ) -> std::result::Result<R, Error> {
        world.inner.attempt(|w| w.call_callback(self.0.value(w)?, arguments))
    }
}

impl World {
    /// Takes a value through GML to another Rust type. So it makes handles, as in
    /// `convert::<Array>(vec![1, 2])`, and reads them, as in `convert::<f64>(&handle)`.
    pub fn convert<T: FromGml>(&mut self, value: impl IntoGml) -> std::result::Result<T, Error> {
        self.inner.attempt(|w| {
            T::from_gml(value.into_gml(w)?, w).map_err(|fault| fault.prefixed("the value "))
        })
    }
}

impl State {
    pub(super) fn call_callback<R: FromGml>(
        &mut self,
        callback: Value,
        arguments: impl Arguments,
    ) -> Result<R> {
        let Some((found, mut stored)) = self.callback_target(callback) else {
            let callback = self.describe(callback);
            return Err(Fault::new(format!("{callback} is not a function of a loaded script")));
        };
        let result = arguments.with_values(self, |values, w| {
            if stored.is_empty() {
                return w.call_as_thread(found, values);
            }
            stored.extend(values);
            w.call_as_thread(found, &stored)
        })?;
        self.result_of(found.0, result)
    }
}
