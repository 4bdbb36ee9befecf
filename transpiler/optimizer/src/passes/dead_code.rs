//! Removes instructions and block parameters whose values nothing needs.

use crate::mir::{Function, Label, Op, Stmt, ValueId, walk_blocks_mut, walk_statements};
use cranelift_entity::SecondaryMap;

/// Returns whether it removed anything.
pub fn remove_dead_code(function: &mut Function) -> bool {
    let mut dependencies = SecondaryMap::<ValueId, Vec<ValueId>>::new();
    let mut targets = SecondaryMap::<Label, &[ValueId]>::new();
    let mut needed = Vec::new();
    let mut is_allocation = SecondaryMap::<ValueId, bool>::new();
    walk_statements(&function.body, &mut |stmt| {
        if let Stmt::Labeled { label, parameters, .. } | Stmt::Loop { label, parameters, .. } = stmt
        {
            targets[*label] = parameters;
        }
        match stmt {
            Stmt::Instruction(instruction) if instruction.is_removable() => {
                is_allocation[instruction.result] = match instruction.op {
                    Op::Convert(_) => is_allocation[instruction.arguments[0]],
                    op => matches!(op, Op::NewArray | Op::NewStruct(_)),
                };
                function
                    .for_each_use(stmt, &mut |value| dependencies[instruction.result].push(value));
            }
            Stmt::Jump { label, arguments } | Stmt::Loop { label, arguments, .. } => {
                for (parameter, argument) in targets[*label].iter().zip(arguments) {
                    dependencies[*parameter].push(*argument);
                    // A chain that nothing reads must still reach the memory limit.
                    needed.extend(is_allocation[*argument].then_some(argument));
                }
                if let Stmt::Loop { exit: Some(exit), .. } = stmt {
                    needed.extend(&function.exits[*exit].values);
                }
            }
            _ => function.for_each_use(stmt, &mut |value| needed.push(value)),
        }
    });
    let mut is_live = SecondaryMap::<ValueId, bool>::new();
    while let Some(value) = needed.pop() {
        is_live[value] = true;
        needed.append(&mut dependencies[value]);
    }
    let mut has_changed = remove_parameters(function, |parameter| !is_live[parameter]);
    walk_blocks_mut(&mut function.body, &mut |block| {
        let length = block.len();
        block.retain(|stmt| !matches!(stmt, Stmt::Instruction(it) if !is_live[it.result] && it.is_removable()));
        has_changed |= block.len() < length;
    });
    has_changed
}

/// Removes the block parameters for which `is_removed` holds, with the arguments that they receive.
/// Returns whether there were any.
pub fn remove_parameters(function: &mut Function, is_removed: impl Fn(ValueId) -> bool) -> bool {
    let mut kept = SecondaryMap::<Label, Vec<bool>>::new();
    let mut has_changed = false;
    walk_statements(&function.body, &mut |stmt| {
        if let Stmt::Labeled { label, parameters, .. } | Stmt::Loop { label, parameters, .. } = stmt
        {
            kept[*label] = parameters.iter().map(|parameter| !is_removed(*parameter)).collect();
            has_changed |= kept[*label].contains(&false);
        }
    });
    let retain = |label: Label, values: &mut Vec<ValueId>| {
        let mut is_kept = kept[label].iter();
        values.retain(|_| is_kept.next() == Some(&true));
    };
    walk_blocks_mut(&mut function.body, &mut |block| {
        for stmt in block {
            if let Stmt::Labeled { label, parameters, .. } | Stmt::Loop { label, parameters, .. } =
                stmt
            {
                retain(*label, parameters);
            }
            if let Stmt::Jump { label, arguments } | Stmt::Loop { label, arguments, .. } = stmt {
                retain(*label, arguments);
            }
        }
    });
    has_changed
}
