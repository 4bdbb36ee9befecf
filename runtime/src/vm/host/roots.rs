//! The table that keeps the host's values alive, and follows them as they move.

use crate::error::{Fault, Result};
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{FromGml, IntoGml};
use std::sync::{Arc, Weak};

const FIRST_SWEEP: usize = 64;

/// Any GML value, kept alive until the handle and its clones are dropped.
///
/// A handle works in the world that made it, and in each clone of that world that is younger than
/// the handle. Anywhere else it gives an error. [`World::convert`](crate::World::convert) makes and
/// reads one.
#[derive(Clone, Debug)]
pub struct Handle(Arc<usize>);

#[derive(Clone, Default)]
pub(crate) struct Roots {
    /// A handle holds its position here. Its address says whether the entry is its own: no other
    /// handle can have that address while a table refers to it.
    entries: Vec<(Weak<usize>, Value)>,
    /// Unused positions, the lowest last.
    free: Vec<usize>,
    sweep_at: usize,
}

impl Roots {
    pub fn visit(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.sweep();
        self.entries.iter_mut().for_each(|(_, value)| visit(value));
    }

    /// Frees the entries of the handles that have been dropped.
    fn sweep(&mut self) {
        while self.entries.pop_if(|(handle, _)| handle.strong_count() == 0).is_some() {}
        self.free.clear();
        for (position, entry) in self.entries.iter_mut().enumerate().rev() {
            if entry.0.strong_count() == 0 {
                *entry = Default::default();
                self.free.push(position);
            }
        }
        self.sweep_at = FIRST_SWEEP.max(self.entries.len()).max(self.live() * 2);
    }

    fn live(&self) -> usize {
        self.entries.len() - self.free.len()
    }

    fn insert(&mut self, value: Value) -> Handle {
        if self.free.is_empty() && self.entries.len() >= self.sweep_at {
            self.sweep();
        }
        let position = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Default::default());
            self.entries.len() - 1
        });
        let handle = Arc::new(position);
        self.entries[position] = (Arc::downgrade(&handle), value);
        Handle(handle)
    }
}

impl Handle {
    pub(crate) fn value(&self, w: &State) -> Result<Value> {
        match w.host.roots.entries.get(*self.0) {
            Some((handle, value)) if handle.as_ptr() == Arc::as_ptr(&self.0) => Ok(*value),
            _ => Err(foreign("handle")),
        }
    }
}

#[cold]
pub(crate) fn foreign(thing: &str) -> Fault {
    Fault::new(format!(
        "the {thing} is not of this world: it comes from another, from after the snapshot that \
         was restored, or from before a save was loaded; keep it in the world's state"
    ))
}

impl FromGml for Handle {
    fn from_gml(value: Value, w: &mut State) -> Result<Handle> {
        Ok(w.host.roots.insert(value))
    }
}

impl IntoGml for &Handle {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        self.value(w)
    }
}

impl IntoGml for Handle {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        self.value(w)
    }
}

#[test]
fn dropped_handles_leave_room_with_no_collection() {
    let mut roots = Roots::default();
    let kept: Vec<Handle> = (0..100).map(|_| roots.insert(Value::ZERO)).collect();
    (0..10_000).for_each(|_| drop(roots.insert(Value::ZERO)));
    assert!(roots.entries.len() <= kept.len() * 2);
}
