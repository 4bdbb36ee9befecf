//! Removes redundant guards, computations and loads, and forwards stores to loads.
//!
//! Each alias class has a version, which a write advances. An instruction equals a dominating one
//! that has the same operation and arguments, and reads the same versions.

use super::fold::{Definition, Folded, fold};
use crate::mir::primitives::{self, Primitive};
use crate::mir::{
    Aliases, Block, Conversion, Function, Instruction, Label, Locations, Op, Stmt, Type, ValueId,
    falls_through, walk_instructions,
};
use cranelift_entity::SecondaryMap;
use gml2rs_ir::{ClassId, Program};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::ops::Range;

pub fn number_values(program: &Program, function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let mut pass = Numbering {
        program,
        function,
        aliases: Aliases::default(),
        available: IndexMap::default(),
        definitions: SecondaryMap::new(),
        checked_classes: Vec::new(),
        allocation_versions: SecondaryMap::new(),
        versions: [0; Locations::COUNT],
        last_version: 0,
        jump_versions: SecondaryMap::new(),
    };
    pass.visit_block(&mut body);
    let aliases = pass.aliases;
    function.body = body;
    aliases.apply(function);
}

type Versions = [u32; Locations::COUNT];

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    arguments: Vec<ValueId>,
    scopes: Option<[ValueId; 2]>,
    ty: Type,
    version: u32,
}

struct Numbering<'a> {
    program: &'a Program,
    function: &'a mut Function,
    aliases: Aliases,
    /// In order of definition, so that leaving a block truncates it.
    available: IndexMap<Key, ValueId, FxBuildHasher>,
    definitions: SecondaryMap<ValueId, Option<Definition>>,
    /// A boxed value, the range of classes that it is known to be in, and its unboxed form.
    checked_classes: Vec<(ValueId, Range<u32>, ValueId)>,
    /// For each struct that this function allocates, the version of addresses at that time.
    allocation_versions: SecondaryMap<ValueId, Option<u32>>,
    versions: Versions,
    last_version: u32,
    /// The latest versions at any jump to each label.
    jump_versions: SecondaryMap<Label, Option<Box<Versions>>>,
}

/// What the instructions in `block` may write.
pub fn find_writes(block: &[Stmt]) -> Locations {
    let mut writes = Locations::NONE;
    walk_instructions(block, &mut |instruction| {
        writes = writes.union(instruction.op.effects().writes)
    });
    writes
}

fn merge_versions(merged: &mut Option<Box<Versions>>, versions: &Versions) {
    let merged = merged.get_or_insert_with(|| Box::new(*versions));
    merged.iter_mut().zip(versions).for_each(|(merged, own)| *merged = (*merged).max(*own));
}

impl Numbering<'_> {
    fn version_of(&self, locations: Locations) -> u32 {
        locations.indexes().map(|index| self.versions[index]).max().unwrap_or(0)
    }

    fn advance(&mut self, locations: Locations) {
        self.last_version += 1;
        locations.indexes().for_each(|index| self.versions[index] = self.last_version);
    }

    fn make_key(&self, op: Op, arguments: &[ValueId], ty: Type) -> Key {
        Key {
            op,
            arguments: arguments.to_vec(),
            scopes: None,
            ty,
            version: self.version_of(op.effects().reads),
        }
    }

    fn find_primitive(
        &self,
        primitive: &'static Primitive,
        arguments: &[ValueId],
    ) -> Option<ValueId> {
        self.available
            .get(&self.make_key(Op::Primitive(primitive), arguments, primitive.result))
            .copied()
    }

    fn make_available(&mut self, op: Op, arguments: &[ValueId], value: ValueId) {
        let key = self.make_key(op, arguments, self.function.type_of(value));
        self.available.entry(key).or_insert(value);
    }

    /// Continues after a merge. Whatever differs from `before` on some path has a new version.
    fn continue_after(&mut self, before: Versions, merged: Option<Box<Versions>>) {
        self.last_version += 1;
        let merged = merged.map_or(before, |merged| *merged);
        self.versions = std::array::from_fn(|it| {
            if merged[it] == before[it] { before[it] } else { self.last_version }
        });
    }

    fn visit_block(&mut self, block: &mut Block) {
        let outer_counts = (self.available.len(), self.checked_classes.len());
        block.retain_mut(|stmt| self.visit_statement(stmt));
        self.available.truncate(outer_counts.0);
        self.checked_classes.truncate(outer_counts.1);
    }

    /// Returns whether the statement stays.
    fn visit_statement(&mut self, stmt: &mut Stmt) -> bool {
        stmt.for_each_operand_mut(&mut |value| *value = self.aliases.resolve(*value));
        let before = self.versions;
        match stmt {
            Stmt::Instruction(instruction) => {
                let Some(equal) = self.find_equal(instruction) else {
                    self.record(instruction);
                    return true;
                };
                self.aliases.insert(instruction.result, equal);
                return false;
            }
            Stmt::Jump { label, .. } => merge_versions(&mut self.jump_versions[*label], &before),
            Stmt::Loop { body, .. } => {
                self.advance(find_writes(body));
                self.visit_block(body);
            }
            Stmt::Labeled { label, body, catches, .. } => {
                self.visit_block(body);
                let mut merged = self.jump_versions[*label].take();
                if falls_through(body) {
                    merge_versions(&mut merged, &self.versions);
                }
                self.continue_after(before, merged);
                self.advance(catches.map_or(Locations::NONE, |_| Locations::ALL));
            }
            Stmt::If { .. } | Stmt::Match { .. } => {
                let mut merged = None;
                stmt.for_each_block_mut(&mut |branch| {
                    self.versions = before;
                    self.visit_block(branch);
                    if falls_through(branch) {
                        merge_versions(&mut merged, &self.versions);
                    }
                });
                self.continue_after(before, merged);
            }
            _ => {}
        }
        true
    }

    fn make_instruction_key(&self, instruction: &Instruction) -> Key {
        let ty = self.function.type_of(instruction.result);
        Key {
            scopes: instruction.scopes,
            ..self.make_key(instruction.op, &instruction.arguments, ty)
        }
    }

    /// Returns a dominating value that equals the result, or else simplifies the instruction.
    fn find_equal(&mut self, instruction: &mut Instruction) -> Option<ValueId> {
        match fold(self.function, instruction, |value| self.definitions[value]) {
            Some(Folded::Value(value)) => return Some(value),
            Some(Folded::Unary(op, argument, is_guard)) => {
                (instruction.op, instruction.arguments) = (op, vec![argument]);
                instruction.exit.take_if(|_| !is_guard);
                return self.find_equal(instruction);
            }
            None => {}
        }
        match (&mut instruction.op, &mut instruction.arguments[..]) {
            (Op::CheckClasses { first, count }, [value]) => {
                let is_within =
                    |known: &Range<u32>| first.0 <= known.start && known.end <= first.0 + *count;
                let known =
                    self.checked_classes.iter().rev().find(|it| it.0 == *value && is_within(&it.1));
                return known.map(|(_, _, object)| *object);
            }
            // No region starts above a struct that no call or collection has followed.
            (Op::StoreField { has_barrier, .. }, [object, _]) => {
                *has_barrier &= self.allocation_versions[*object]
                    != Some(self.version_of(Locations::ADDRESSES));
            }
            // A store cannot lengthen an array at an index that has just been read.
            (Op::Primitive(primitive), [array, index, _])
                if **primitive == primitives::set_element =>
            {
                let elements = self.find_primitive(&primitives::elements, &[*array])?;
                self.available.get(&Self::make_bounds_key(elements, *index))?;
                (*primitive, *array) = (&primitives::store_element, elements);
            }
            _ => {}
        }
        instruction
            .is_repeatable()
            .then(|| self.available.get(&self.make_instruction_key(instruction)).copied())?
    }

    /// The key under which `index` is known to be within `elements`.
    fn make_bounds_key(elements: ValueId, index: ValueId) -> Key {
        Key {
            op: Op::SetElement,
            arguments: vec![elements, index],
            scopes: None,
            ty: Type::Unit,
            version: 0,
        }
    }

    fn record(&mut self, instruction: &Instruction) {
        let Instruction { op, arguments, result, .. } = instruction;
        self.definitions[*result] = Some((*op, arguments.first().copied()));
        if instruction.is_repeatable() {
            self.available.entry(self.make_instruction_key(instruction)).or_insert(*result);
        }
        self.advance(op.effects().writes);
        let stores_element = |it: &Primitive| {
            [&primitives::store_element, &primitives::store_plain_element].contains(&it)
        };
        match (*op, &arguments[..]) {
            (Op::CheckClasses { first, count }, &[value]) => {
                self.checked_classes.push((value, first.0..first.0 + count, *result));
            }
            (Op::Convert(Conversion::Box), &[object]) => {
                if let Some((Op::NewStruct(class), _)) = self.definitions[object] {
                    self.checked_classes.push((*result, class.0..class.0 + 1, object));
                }
            }
            (Op::NewStruct(class), _) if self.function.type_of(*result) == Type::Object => {
                self.record_allocation(class, arguments, *result);
            }
            (Op::StoreField { name, slot, .. }, &[object, value]) => {
                self.make_available(Op::LoadField { name, slot }, &[object], value);
            }
            (Op::StorePolymorphic(name), &[object, value]) => {
                self.make_available(Op::LoadPolymorphic(name), &[object], value)
            }
            (Op::SetVariable(variable), &[value]) => {
                self.make_available(Op::GetVariable(variable), &[], value)
            }
            (Op::Primitive(primitive), &[elements, index, value]) if stores_element(primitive) => {
                self.make_available(
                    Op::Primitive(&primitives::load_element),
                    &[elements, index],
                    value,
                );
            }
            (Op::Primitive(primitive), &[elements, index])
                if *primitive == primitives::load_element =>
            {
                self.available.entry(Self::make_bounds_key(elements, index)).or_insert(*result);
            }
            _ => {}
        }
    }

    fn record_allocation(&mut self, class: ClassId, slots: &[ValueId], object: ValueId) {
        self.allocation_versions[object] = Some(self.version_of(Locations::ADDRESSES));
        for ((name, value), slot) in
            self.program.classes[class.index()].fields.iter().zip(slots).zip(0..)
        {
            self.make_available(Op::LoadField { name: *name, slot }, &[object], *value);
        }
    }
}
