//! Abstract objects, and interned sets of them.

use gml2rs_ir::{ClassId, FunctionId};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::rc::Rc;

/// A larger set says nothing that a pass can use, and would make the analysis quadratic.
const MAX_SET_SIZE: usize = 128;

/// Stands for all the run-time objects that come from one place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AbstractObject {
    /// The structs that a constructor makes.
    Constructed(ClassId),
    /// The structs of one literal, by allocation site.
    Literal(ClassId, u32),
    /// The arrays or data structures of one allocation site.
    Container(u32, Growth),
    Function {
        id: FunctionId,
        is_bound: bool,
    },
    Global,
    /// Every instance, and the scope in which the host calls a script.
    Instance,
}

/// Whether a store by index is likely to lengthen an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Growth {
    /// It is created at its full length.
    Fixed,
    Grows,
    /// A store by index creates it.
    CreatedByStore,
}

impl AbstractObject {
    pub fn class(self) -> Option<ClassId> {
        match self {
            AbstractObject::Constructed(class) | AbstractObject::Literal(class, _) => Some(class),
            _ => None,
        }
    }
}

/// Indexes [`ObjectSets`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetId(u32);

impl SetId {
    pub const EMPTY: SetId = SetId(0);
    /// Absorbs every other set, and lists no objects.
    pub const SATURATED: SetId = SetId(u32::MAX);
}

pub struct ObjectSets {
    /// Each is sorted.
    sets: IndexSet<Rc<[AbstractObject]>, FxBuildHasher>,
    unions: FxHashMap<(SetId, SetId), SetId>,
}

impl Default for ObjectSets {
    fn default() -> ObjectSets {
        ObjectSets { sets: IndexSet::from_iter([Rc::from([])]), unions: FxHashMap::default() }
    }
}

impl ObjectSets {
    pub fn get(&self, set: SetId) -> Rc<[AbstractObject]> {
        self.sets.get_index(set.0 as usize).unwrap_or(&self.sets[0]).clone()
    }

    pub fn intern(&mut self, objects: impl IntoIterator<Item = AbstractObject>) -> SetId {
        let mut objects = Vec::from_iter(objects);
        objects.sort_unstable();
        objects.dedup();
        let known = self.sets.get_index_of(&objects[..]);
        SetId(known.unwrap_or_else(|| self.sets.insert_full(objects.into()).0) as u32)
    }

    pub fn union(&mut self, first: SetId, second: SetId) -> SetId {
        let (low, high) = (first.min(second), first.max(second));
        if low == SetId::EMPTY || low == high || high == SetId::SATURATED {
            return high;
        }
        if let Some(union) = self.unions.get(&(low, high)) {
            return *union;
        }
        let (low_objects, high_objects) = (self.get(low), self.get(high));
        let union = self.intern(low_objects.iter().chain(&*high_objects).copied());
        let union = if self.get(union).len() > MAX_SET_SIZE { SetId::SATURATED } else { union };
        self.unions.insert((low, high), union);
        union
    }
}
