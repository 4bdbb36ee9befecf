//! Handles inside serde types.
//!
//! Serde's data model cannot carry a handle. So the handle's side leaves a parcel for the thread
//! and names a marker type, and the reader or writer that sees the marker takes the parcel at once.

use super::Failure;
use crate::api::{Array, Function, Handle, Instance, Struct};
use crate::error::Result;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{FromGml, IntoGml};
use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::ser::{self, Serialize, Serializer};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;

pub const MARKER: &str = "$gml2rs::Handle";
const ONLY_HERE: &str = "a GML handle or instance converts only by `Serde` or in a saved state";

type Pack = Box<dyn FnOnce(&mut State) -> Result<Value>>;

enum Parcel {
    Outbound(Pack),
    Wanted(fn(Value, &mut State) -> Result<Box<dyn Any>>),
    Delivered(Box<dyn Any>),
}

thread_local!(static PARCEL: Cell<Option<Parcel>> = const { Cell::new(None) });

thread_local! {
    /// For each value that serde has buffered, its conversion to each handle type that accepts it.
    static BUFFERED_VALUES: RefCell<Vec<Vec<Box<dyn Any>>>> = const { RefCell::new(Vec::new()) };
}

pub fn clear_buffered_values() {
    BUFFERED_VALUES.take();
}

fn find_buffered_value<T: Clone + 'static>(index: usize) -> Option<T> {
    BUFFERED_VALUES.with_borrow(|values| {
        values.get(index)?.iter().find_map(|handle| handle.downcast_ref::<T>()).cloned()
    })
}

/// The writer's side.
pub fn receive(w: &mut State) -> std::result::Result<Value, Failure> {
    let Some(Parcel::Outbound(pack)) = PARCEL.take() else { return Err(Failure::new(ONLY_HERE)) };
    Ok(pack(w)?)
}

/// The reader's side.
pub fn deliver(value: Value, w: &mut State) -> std::result::Result<(), Failure> {
    let Some(Parcel::Wanted(unpack)) = PARCEL.take() else { return Err(Failure::new(ONLY_HERE)) };
    PARCEL.set(Some(Parcel::Delivered(unpack(value, w)?)));
    Ok(())
}

/// Stands inside the marker, where only some other format would look.
struct Refusal;

impl Serialize for Refusal {
    fn serialize<S: Serializer>(&self, _: S) -> std::result::Result<S::Ok, S::Error> {
        Err(ser::Error::custom(ONLY_HERE))
    }
}

impl<'de> Visitor<'de> for Refusal {
    /// The index from `buffer_value`, if the marker contains one.
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a GML value")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(
        self,
        content: D,
    ) -> std::result::Result<Option<usize>, D::Error> {
        Ok(usize::deserialize(content).ok())
    }
}

fn send<S: Serializer>(pack: Pack, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    PARCEL.set(Some(Parcel::Outbound(pack)));
    let written = serializer.serialize_newtype_struct(MARKER, &Refusal);
    PARCEL.set(None);
    written
}

fn fetch<'de, T: FromGml + Clone + 'static, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<T, D::Error> {
    PARCEL.set(Some(Parcel::Wanted(|value, w| Ok(Box::new(T::from_gml(value, w)?)))));
    let (read, parcel) = (deserializer.deserialize_newtype_struct(MARKER, Refusal), PARCEL.take());
    let handle = match (read?, parcel) {
        (_, Some(Parcel::Delivered(handle))) => handle.downcast().ok().map(|handle| *handle),
        (index, _) => index.and_then(find_buffered_value),
    };
    handle.ok_or_else(|| de::Error::custom(ONLY_HERE))
}

macro_rules! in_transit {
    ($($handle:ty)*) => {
        /// For `flatten`, and for tagged and untagged enums, serde reads a value before it knows the
        /// type. Returns the index that stands for `value` in serde's buffer.
        pub fn buffer_value(value: Value, w: &mut State) -> usize {
            let conversions = [$(<$handle>::from_gml(value, w).map(|it| Box::new(it) as Box<dyn Any>)),*];
            BUFFERED_VALUES.with_borrow_mut(|values| {
                values.push(conversions.into_iter().flatten().collect());
                values.len() - 1
            })
        }

        $(
        impl Serialize for $handle {
            fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                let handle = Clone::clone(self);
                send(Box::new(move |w| handle.into_gml(w)), serializer)
            }
        }

        impl<'de> Deserialize<'de> for $handle {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                fetch(deserializer)
            }
        }
        )*
    };
}

in_transit!(Handle Array Struct Function Instance);
