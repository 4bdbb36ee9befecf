//! The root struct, with which every static chain ends in the modern dialect.
//!
//! It is the static struct of the default `toString`, so saves, snapshots and the collector treat it
//! as any other. It is created when a script first reaches it, and no struct stores a link to it.

use crate::heap::{Object, Text};
use crate::program::image::{Dialect, ImportKind};
use crate::value::Value;
use crate::vm::State;
use crate::vm::linker::DEFAULT_TO_STRING;

impl State {
    pub(crate) fn find_root_statics(&self) -> Option<Object> {
        self.existing_statics(self.linked.default_to_string?)
    }

    fn ensure_root_statics(&mut self) -> Object {
        self.find_root_statics().unwrap_or_else(|| {
            let function = self.linked.builtin(DEFAULT_TO_STRING, ImportKind::Library);
            let function = function.expect("the library defines the default `toString`");
            let root = self.statics_of(function);
            let name = self.heap.intern("toString").text();
            let method = self.heap.new_method(function, Value::UNDEFINED).value();
            let stored =
                self.heap.without_limit(|heap| heap.table_set(root, heap.text_key(name), method));
            stored.expect("the table is empty, and the memory limit does not apply");
            root
        })
    }

    fn inherits_root(&self, object: Object) -> bool {
        self.dialect() == Dialect::Modern && !self.is_instance(object)
    }

    /// `static_get` of a struct.
    pub(crate) fn get_static_parent_or_root(&mut self, object: Object) -> Option<Object> {
        self.static_parent(object).or_else(|| {
            let has_parent = self.inherits_root(object) && self.heap.static_link(object).is_none();
            has_parent.then(|| self.ensure_root_statics()).filter(|root| *root != object)
        })
    }

    /// The member `name` of the root struct, for an `object` whose own chain lacks it.
    #[inline]
    pub(crate) fn find_root_member(&mut self, object: Object, name: Text) -> Option<Value> {
        let root = match self.find_root_statics() {
            Some(root) => root,
            None if self.heap.bytes(name) == b"toString" => self.ensure_root_statics(),
            None => return None,
        };
        self.heap.own_member(root, name).filter(|_| self.inherits_root(object))
    }

    /// The `toString` method of `object`, unless that is the default one.
    pub(crate) fn find_custom_to_string(&mut self, object: Object) -> Option<Value> {
        let name = self.heap.intern("toString").text();
        let inherited = || self.heap.own_member(self.find_root_statics()?, name);
        let method = self.find_member(object, name).or_else(inherited)?;
        let (function, _) = self.heap.method_parts(method.as_method()?);
        (Some(function) != self.linked.default_to_string).then_some(method)
    }
}
