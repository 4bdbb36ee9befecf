//! Removes what the builder adds only for the type flow analysis.

use crate::mir::{Aliases, Function, Op, Stmt, walk_blocks_mut};

pub fn remove_hints(function: &mut Function) {
    let mut aliases = Aliases::default();
    walk_blocks_mut(&mut function.body, &mut |block| {
        block.retain_mut(|stmt| {
            let Stmt::Instruction(instruction) = stmt else { return true };
            match instruction.op {
                Op::Defined => aliases.insert(instruction.result, instruction.arguments[0]),
                Op::CurrentSelf | Op::CurrentOther | Op::SaveFrame(_) => {
                    _ = instruction.arguments.pop()
                }
                _ => {}
            }
            instruction.op != Op::Defined
        });
    });
    aliases.apply(function);
}
