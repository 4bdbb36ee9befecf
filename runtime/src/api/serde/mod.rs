//! Conversions through serde, in the shapes that JSON would have, and with every number exact.

mod from_node;
mod read;
mod to_node;
mod transit;
mod write;

use super::World;
use crate::error::{ErrorKind, Fault, Result};
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{FromGml, IntoGml};
use crate::vm::host::states::{Saving, unboxed};
use crate::vm::serialization::{Node, SavedState};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt;

/// Bounds the stack that a conversion uses, and ends one of a value that holds itself.
const MAX_DEPTH: usize = 128;

/// Converts any serde type to GML's structs and arrays, and back.
///
/// A unit variant is its name, and any other variant is a struct with one member of that name. A
/// map is a struct, sorted by name, whose keys are strings, integers or instances. Handles and
/// instances inside the type stay the values that they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoGml for Serde<T> {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        Ok(self.0.serialize(write::Writer::new(w))?)
    }
}

impl<T: DeserializeOwned> FromGml for Serde<T> {
    fn from_gml(value: Value, w: &mut State) -> Result<Self> {
        Ok(Serde(T::deserialize(read::Reader::new(value, &mut read::Source::new(w)))?))
    }
}

fn deserialize_state<T: DeserializeOwned>(saved: &SavedState<'_>, w: &mut State) -> Result<T> {
    match saved {
        SavedState::Node(node) => {
            let state = T::deserialize(from_node::NodeDeserializer::new(node, w));
            transit::clear_buffered_values();
            Ok(state?)
        }
        SavedState::GmlValue(value) => Ok(Serde::<T>::from_gml(*value, w)?.0),
    }
}

/// What went wrong, and the way to it from the outermost value.
#[derive(Debug)]
pub struct Failure {
    kind: ErrorKind,
    message: String,
    /// Innermost first.
    path: Vec<String>,
}

impl Failure {
    const SHOWN_STEPS: usize = 8;

    fn new(message: impl fmt::Display) -> Failure {
        Failure { kind: ErrorKind::Runtime, message: message.to_string(), path: Vec::new() }
    }

    fn within(mut self, step: impl fmt::Display) -> Failure {
        self.path.push(step.to_string());
        self
    }

    /// Adds a child of a [`Node`] to the path: by its `key` if that is a string, or by its `index`.
    fn within_node(self, key: Option<&Node<'_>>, index: usize) -> Failure {
        match key {
            Some(Node::String(name)) => self.within(format_args!(".{name}")),
            _ => self.within(format_args!("[{index}]")),
        }
    }
}

/// One level below `depth`.
fn deeper(depth: usize) -> std::result::Result<usize, Failure> {
    let too_deep = || Failure::new(format!("it holds itself, or is over {MAX_DEPTH} levels deep"));
    (depth < MAX_DEPTH).then_some(depth + 1).ok_or_else(too_deep)
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot be converted")?;
        if !self.path.is_empty() {
            let path: String = self.path.iter().rev().take(Failure::SHOWN_STEPS).cloned().collect();
            write!(f, " at `{}`", path.trim_start_matches('.'))?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Failure {}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Failure {
        Failure::new(message)
    }
}

impl serde::de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Failure {
        Failure::new(message)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure { kind: fault.kind(), ..Failure::new(fault.message()) }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        Fault::with_kind(failure.kind, failure.to_string())
    }
}

impl World {
    /// As [`set_state`](World::set_state), and saves hold the state under `name`, with the handles
    /// and instances in it. Every type of serde's data model is loaded exactly as it was saved, and
    /// the state does not count towards the memory limit.
    pub fn set_saved_state<T>(&mut self, name: &'static str, state: T)
    where
        T: Clone + Send + Sync + Serialize + DeserializeOwned + 'static,
    {
        let saving = Saving::Saved {
            name,
            pack: |state, w| Ok(unboxed::<T>(state).serialize(to_node::NodeSerializer::new(w))?),
            unpack: |saved, w| Ok(Box::new(deserialize_state::<T>(saved, w)?)),
        };
        self.inner.insert_state(state, saving);
    }
}
