//! What saves and reloads need of the heap, and running code never does.

use super::{Class, ClassRole, Heap, IDENTITY_MASK, Method, Object};
use crate::value::{ClassId, FunctionId, Value, tag};
use std::sync::Arc;

impl Heap {
    pub(crate) fn limit(&self) -> usize {
        self.limit_bytes
    }

    /// For when all that held memory outside the arena is dropped.
    pub(crate) fn release_all_outside(&mut self) {
        self.release_outside(self.outside_bytes);
    }

    pub(crate) fn last_identity(&self) -> u32 {
        self.identities
    }

    pub(crate) fn set_last_identity(&mut self, identity: u32) {
        self.identities = identity & IDENTITY_MASK;
    }

    pub(crate) fn class_numbered(&self, class: ClassId) -> &Class {
        &self.classes[class.index()]
    }

    /// Lets the structs that each constructor has made belong to the one that `successor` gives.
    pub(crate) fn renumber_constructors(&mut self, successor: impl Fn(FunctionId) -> FunctionId) {
        for class in Arc::make_mut(&mut self.classes) {
            if let ClassRole::Constructed(function) = &mut class.role {
                *function = successor(*function);
            }
        }
    }

    /// The target of a weak reference, if it is one that the collector may take.
    pub(crate) fn weak_target(&self, reference: Object) -> Option<Value> {
        let cell = (self.class_id(reference) == Class::WEAK_REFERENCE)
            .then(|| self.field(reference, 0))?;
        Some(self.through_weak(cell)).filter(|target| cell.tag() == tag::WEAK && target.is_heap())
    }

    pub(crate) fn bind_method(&mut self, method: Method, scope: Value) {
        self.store(method.0 as usize + 1, scope);
    }

    pub(crate) fn copy_members(&mut self, from: Object, to: Object) {
        let members: Vec<_> = self.members(from).collect();
        let copied = self.without_limit(|heap| {
            members.into_iter().try_for_each(|(name, value)| heap.put_member(to, name, value))
        });
        copied.expect("only the memory limit refuses a member");
    }
}
