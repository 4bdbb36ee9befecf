//! The slots of each class, and the statics that it inherits.
//!
//! The front end gives a class the fields that its constructor or literal declares. The layout adds
//! *late fields*: the other members that the program stores in it. The runtime records the order in
//! which late fields are set, so no program can tell them from members in a table.

use gml2rs_ir::{ClassId, FunctionId, NameId, Program};
use gml2rs_runtime::abi::heap::MAX_LATE_FIELDS;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub index: u32,
    pub is_late: bool,
}

pub struct Layouts<'a> {
    program: &'a Program,
    late_fields: Vec<Vec<NameId>>,
    /// For each name, the classes that have a slot for it, sorted.
    slots: FxHashMap<NameId, Vec<(ClassId, Slot)>>,
    statics: FxHashMap<(FunctionId, NameId), u32>,
}

impl<'a> Layouts<'a> {
    /// The layouts without late fields.
    pub fn new(program: &'a Program) -> Layouts<'a> {
        let mut slots = FxHashMap::<_, Vec<_>>::default();
        for (class, id) in program.classes.iter().zip((0..).map(ClassId)) {
            for (name, index) in class.fields.iter().zip(0..) {
                slots.entry(*name).or_default().push((id, Slot { index, is_late: false }));
            }
        }
        let mut statics = FxHashMap::default();
        for (function, id) in program.functions.iter().zip((0..).map(FunctionId)) {
            statics
                .extend(function.statics.iter().zip(0..).map(|(it, slot)| ((id, it.name), slot)));
        }
        Layouts { program, late_fields: vec![Vec::new(); program.classes.len()], slots, statics }
    }

    /// Gives `class` a slot for `name`, unless it has one, has no room, or inherits such a static.
    pub fn add_late_field(&mut self, class: ClassId, name: NameId) {
        let source = &self.program.classes[class.index()];
        // Every empty literal has the same class, which would collect unrelated members.
        let is_dictionary = source.fields.is_empty() && source.constructor.is_none();
        let late_count = self.late_fields[class.index()].len();
        if is_dictionary
            || late_count == MAX_LATE_FIELDS
            || self.find_slot(class, name).is_some()
            || self.find_static(class, name).is_some()
        {
            return;
        }
        let slot = Slot { index: (source.fields.len() + late_count) as u32, is_late: true };
        self.late_fields[class.index()].push(name);
        let slots = self.slots.entry(name).or_default();
        slots.insert(slots.partition_point(|(other, _)| *other < class), (class, slot));
    }

    pub fn late_fields(&self, class: ClassId) -> &[NameId] {
        &self.late_fields[class.index()]
    }

    /// The number of slots, with the one that records the order of late fields.
    pub fn count_slots(&self, class: ClassId) -> usize {
        let late_count = self.late_fields(class).len();
        self.program.classes[class.index()].fields.len() + late_count + usize::from(late_count > 0)
    }

    /// The classes that have a slot for `name`, sorted.
    pub fn slots_named(&self, name: NameId) -> &[(ClassId, Slot)] {
        self.slots.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn find_slot(&self, class: ClassId, name: NameId) -> Option<Slot> {
        let slots = self.slots_named(name);
        Some(slots[slots.binary_search_by_key(&class, |(class, _)| *class).ok()?].1)
    }

    /// The function and slot of the static `name` that `function` declares or inherits.
    pub fn find_function_static(
        &self,
        function: FunctionId,
        name: NameId,
    ) -> Option<(FunctionId, u32)> {
        let mut lineage =
            std::iter::successors(Some(function), |child| self.program.parent_constructor(*child));
        lineage.find_map(|owner| Some((owner, *self.statics.get(&(owner, name))?)))
    }

    /// The function and slot of the static `name` that a struct of `class` inherits.
    pub fn find_static(&self, class: ClassId, name: NameId) -> Option<(FunctionId, u32)> {
        self.find_function_static(self.program.classes[class.index()].constructor?, name)
    }

    /// The static method that `name` is in a struct of `class`, as the source declares it.
    pub fn find_method(&self, class: ClassId, name: NameId) -> Option<FunctionId> {
        let (owner, slot) = self.find_static(class, name)?;
        let method = self.program.functions[owner.index()].statics[slot as usize].method;
        method.filter(|_| self.find_slot(class, name).is_none())
    }

    /// The class and its descendants.
    pub fn family(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let classes = &self.program.classes;
        let later = (class.0 + 1..classes.len() as u32).map(ClassId);
        // In preorder, the parent of the first class outside the family precedes `class`.
        let is_descendant = move |other: &ClassId| classes[other.index()].parent >= Some(class);
        std::iter::once(class).chain(later.take_while(is_descendant))
    }
}
