//! What this layer needs from higher ones, which implement these traits for `State`.
//!
//! Each trait has that one implementor, so the data is stored inline and the calls are direct.

use super::code::Entry;
use crate::error::{Error, Result};
use crate::heap::{Heap, Object, Text};
use crate::value::Value;

/// The data of a higher layer.
pub(crate) trait Subsystem: Clone {
    fn new(heap: &mut Heap) -> Self;

    /// Every collection visits these, so a table of values belongs in the arena, under one root.
    fn visit_roots(&mut self, _visit: &mut dyn FnMut(&mut Value)) {}
}

pub(crate) trait EngineLayer {
    type Data: Subsystem;
}

pub(crate) trait LibraryLayer {
    type Data: Subsystem;
}

pub(crate) trait NttLayer {
    type Data: Subsystem;
}

/// From `engine`: writes to the built-in variables of instances.
pub(crate) trait InstanceHooks {
    fn set_instance_field(&mut self, instance: Object, slot: usize, value: Value) -> Result<()>;
}

/// From `library`: built-in functions by name and by index.
pub(crate) trait BuiltinHooks {
    /// The GML name and the entry of the library function with this Rust name.
    fn find_library_function(rust_name: &str) -> Option<(&'static str, Entry)>;

    /// The built-in function at `index`, as a value that can be called.
    fn resolve_builtin_index(&mut self, index: Value) -> Option<Value>;
}

/// From `library`: the handler that `exception_unhandled_handler` sets.
pub(crate) trait ExceptionHooks {
    fn has_handled_exception(&self) -> bool;

    /// Passes the pending error to the exception handler, if there is one, and ends the game.
    /// An error is still pending afterwards if no handler ran, or if the handler failed.
    fn run_exception_handler(&mut self);
}

/// From `library`: the results of `variable_get_hash` that hold their name.
pub(crate) trait NameHashHooks {
    fn new_boxed_hash(&mut self, name: Text) -> Value;
}

/// From `ntt`: the computed properties of instances, such as `bbox_left`.
pub(crate) trait PropertyHooks {
    type Property: Copy;

    fn find_computed_property(&self, name: Text) -> Option<Self::Property>;

    fn read_computed_property(&self, instance: Object, property: Self::Property) -> Option<Value>;

    /// Both of the above. `None` unless `object` is an instance that has such a property.
    fn read_computed_member(&self, object: Object, name: Text) -> Option<Value>;

    /// Gives `None` if the name is not that of a computed property that can be assigned.
    fn write_computed_member(
        &mut self,
        instance: Object,
        name: Text,
        value: Value,
    ) -> Option<Result<()>>;
}

/// From `ntt`: `/silencemod` and `/ignoremod`.
pub(crate) trait MutingHooks {
    fn is_silenced(&self) -> bool;

    /// Whether the error ended a thread that began in a mod whose errors are muted.
    fn is_ignored(&self, error: &Error) -> bool;
}

/// From `ntt`: the objects that a mod has with no declaration.
pub(crate) trait CustomObjectHooks {
    /// The index of a custom object, which is defined when it is first needed.
    fn custom_object(&mut self, name: &str) -> Option<i32>;
}
