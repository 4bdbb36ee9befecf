//! Marks each position of a generic version at which a failed guard may continue.

use crate::mir::liveness::visit_live_values;
use crate::mir::{Aliases, Exit, Function, Op, Stmt, walk_blocks_mut, walk_instructions};

/// Inserts a checkpoint before each statement that specialization may give a guard.
pub fn insert_checkpoints(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    walk_blocks_mut(&mut body, &mut |block| {
        for stmt in std::mem::take(block) {
            if matches!(
                stmt,
                Stmt::Instruction(_) | Stmt::Jump { .. } | Stmt::Loop { .. } | Stmt::Match { .. }
            ) {
                block.push(Stmt::Checkpoint(function.exits.push(Exit { values: Vec::new() })));
            }
            block.push(stmt);
        }
    });
    let mut exits = function.exits.clone();
    visit_live_values(function, &mut body, &mut |stmt, live| {
        if let Stmt::Checkpoint(exit) = stmt {
            exits[*exit].values = live.iter().copied().collect();
        }
    });
    function.exits = exits;
    function.body = body;
}

/// Removes the branches that only the generic version takes.
pub fn remove_fallback_paths(function: &mut Function) {
    let is_fallback = function.intern_bool(false);
    let mut aliases = Aliases::default();
    walk_instructions(&function.body, &mut |instruction| {
        if instruction.op == Op::IsFallback {
            aliases.insert(instruction.result, is_fallback);
        }
    });
    aliases.apply(function);
}
