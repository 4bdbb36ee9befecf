//! Traversal of MIR, and replacement of values.

use super::{Block, Function, Instruction, Stmt, ValueId};
use cranelift_entity::SecondaryMap;

/// Defines each shallow traversal once for `&` and once for `&mut`.
macro_rules! shallow_traversals {
    ($blocks:ident, $operands:ident $(, $mut:tt)?) => {
        impl Stmt {
            /// Visits the blocks directly inside, in order.
            pub fn $blocks<'a>(&'a $($mut)? self, visit: &mut impl FnMut(&'a $($mut)? Block)) {
                match self {
                    Stmt::If { then, otherwise, .. } => {
                        visit(then);
                        visit(otherwise);
                    }
                    Stmt::Match { arms, default, .. } => {
                        for (_, arm) in arms {
                            visit(arm);
                        }
                        visit(default);
                    }
                    Stmt::Labeled { body, .. } | Stmt::Loop { body, .. } => visit(body),
                    _ => {}
                }
            }

            /// Visits the values that the statement itself reads, without those of its exit.
            pub fn $operands(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? ValueId)) {
                match self {
                    Stmt::Instruction(Instruction { arguments, scopes, .. }) => {
                        arguments.into_iter().for_each(&mut *visit);
                        if let Some(scopes) = scopes {
                            scopes.into_iter().for_each(visit);
                        }
                    }
                    Stmt::If { condition: value, .. }
                    | Stmt::Match { subject: value, .. }
                    | Stmt::Return(value) => visit(value),
                    Stmt::Loop { arguments, .. } | Stmt::Jump { arguments, .. } => {
                        arguments.into_iter().for_each(visit);
                    }
                    _ => {}
                }
            }
        }
    };
}

shallow_traversals!(for_each_block, for_each_operand);
shallow_traversals!(for_each_block_mut, for_each_operand_mut, mut);

impl Function {
    /// Visits the values that `stmt` reads, and those that its exit passes on.
    pub fn for_each_use(&self, stmt: &Stmt, visit: &mut impl FnMut(ValueId)) {
        stmt.for_each_operand(&mut |operand| visit(*operand));
        if let Stmt::Instruction(Instruction { exit: Some(exit), .. })
        | Stmt::Loop { exit: Some(exit), .. }
        | Stmt::Checkpoint(exit)
        | Stmt::Exit(exit) = stmt
        {
            self.exits[*exit].values.iter().copied().for_each(visit);
        }
    }
}

/// Visits every statement, each before those inside it.
pub fn walk_statements<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.for_each_block(&mut |inner| walk_statements(inner, visit));
    }
}

pub fn walk_instructions<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Instruction)) {
    walk_statements(block, &mut |stmt| {
        if let Stmt::Instruction(instruction) = stmt {
            visit(instruction);
        }
    });
}

/// Visits every block, each after those inside it.
pub fn walk_blocks_mut(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    for stmt in block.iter_mut() {
        stmt.for_each_block_mut(&mut |inner| walk_blocks_mut(inner, visit));
    }
    visit(block);
}

/// Whether control may reach the end of `block`.
pub fn falls_through(block: &[Stmt]) -> bool {
    match block.last() {
        Some(Stmt::If { then, otherwise, .. }) => falls_through(then) || falls_through(otherwise),
        Some(Stmt::Match { arms, default, .. }) => {
            falls_through(default) || arms.iter().any(|(_, arm)| falls_through(arm))
        }
        None | Some(Stmt::Instruction(_) | Stmt::Labeled { .. } | Stmt::Checkpoint(_)) => true,
        Some(_) => false,
    }
}

/// Values that a pass has replaced by equal ones.
#[derive(Default)]
pub struct Aliases(SecondaryMap<ValueId, Option<ValueId>>);

impl Aliases {
    pub fn insert(&mut self, old: ValueId, new: ValueId) {
        self.0[old] = Some(new).filter(|new| *new != old);
    }

    pub fn resolve(&self, mut value: ValueId) -> ValueId {
        while let Some(new) = self.0[value] {
            value = new;
        }
        value
    }

    /// Replaces every use in `function`. A replacement without a name takes the old value's.
    pub fn apply(&self, function: &mut Function) {
        let mut replace = |value: &mut ValueId| *value = self.resolve(*value);
        walk_blocks_mut(&mut function.body, &mut |block| {
            block.iter_mut().for_each(|stmt| stmt.for_each_operand_mut(&mut replace));
        });
        function.exits.values_mut().flat_map(|exit| &mut exit.values).for_each(replace);
        for (old, _) in self.0.iter().filter(|(_, new)| new.is_some()) {
            let new = self.resolve(old);
            if function.values[new].name.is_none() {
                function.values[new].name = function.values[old].name.clone();
            }
        }
    }
}

impl Stmt {
    /// The values that the statement itself defines: a result, or block parameters.
    pub fn defined_values(&self) -> &[ValueId] {
        match self {
            Stmt::Instruction(instruction) => std::slice::from_ref(&instruction.result),
            Stmt::Labeled { parameters, .. } | Stmt::Loop { parameters, .. } => parameters,
            _ => &[],
        }
    }
}
