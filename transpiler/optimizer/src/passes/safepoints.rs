//! Decides where a function collects garbage, and what the roots are there.

use crate::mir::liveness::visit_live_values;
use crate::mir::{
    Conversion, Function, Instruction, Op, Stmt, Type, ValueId, walk_blocks_mut, walk_instructions,
};
use cranelift_entity::{EntityRef, SecondaryMap};

fn allocates(function: &Function, instruction: &Instruction) -> bool {
    let boxes_int64 = instruction.op == Op::Convert(Conversion::Box)
        && function.type_of(instruction.arguments[0]) == Type::Int64;
    boxes_int64 || instruction.op.effects().allocates
}

/// Whether `function` allocates other than in calls of specialized functions.
pub fn allocates_directly(function: &Function) -> bool {
    let mut found = false;
    walk_instructions(&function.body, &mut |instruction| {
        found |=
            !matches!(instruction.op, Op::CallSpecialized(_)) && allocates(function, instruction);
    });
    found
}

/// Makes each loop that allocates nothing only poll for a stop request.
pub fn demote_safepoints(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    walk_blocks_mut(&mut body, &mut |block| {
        let Some(Stmt::Loop { body, .. }) = block.last_mut() else { return };
        let mut has_allocation = false;
        walk_instructions(body, &mut |instruction| {
            has_allocation |= allocates(function, instruction)
        });
        if !has_allocation {
            walk_blocks_mut(body, &mut |block| {
                for stmt in block {
                    if let Stmt::Instruction(Instruction { op: op @ Op::Safepoint, .. }) = stmt {
                        *op = Op::Poll;
                    }
                }
            });
        }
    });
    function.body = body;
}

/// Makes a recursive function collect its garbage when it returns, since it may have no loop.
pub fn collect_on_return(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    walk_blocks_mut(&mut body, &mut |block| {
        let is_suspension = matches!(&block[..], [.., Stmt::Instruction(last), _] if matches!(last.op, Op::SaveFrame(_)));
        if let (Some(Stmt::Return(value)), false) = (block.last_mut(), is_suspension) {
            let collect = function.new_instruction(
                Op::CollectOnReturn,
                vec![*value],
                Type::Value,
                EntityRef::new(0),
            );
            *value = collect.result;
            block.insert(block.len() - 1, Stmt::Instruction(collect));
        }
    });
    function.body = body;
}

/// Gives each safepoint the live values that may be younger than the function's region.
pub fn assign_roots(function: &mut Function) {
    let mut is_old = SecondaryMap::<ValueId, bool>::new();
    function.parameters.iter().for_each(|parameter| is_old[*parameter] = true);
    let mut has_safepoint = false;
    walk_instructions(&function.body, &mut |instruction| {
        has_safepoint |= instruction.op == Op::Safepoint;
        is_old[instruction.result] = match instruction.op {
            Op::Argument(_) | Op::Restore(..) | Op::ArgumentCount => true,
            // These are not in the arena.
            Op::Literal(_) | Op::Function(_) | Op::Import(_) => true,
            Op::Convert(Conversion::Box)
                if function.type_of(instruction.arguments[0]) == Type::Int64 =>
            {
                false
            }
            Op::Convert(_) | Op::CheckClasses { .. } | Op::AssumeClasses(_) => {
                let source = instruction.arguments[0];
                is_old[source] || !function.type_of(source).is_root()
            }
            _ => false,
        };
    });
    if !has_safepoint {
        return;
    }
    let mut body = std::mem::take(&mut function.body);
    let mut roots = SecondaryMap::<ValueId, Vec<ValueId>>::new();
    visit_live_values(function, &mut body, &mut |stmt, live| {
        if let Stmt::Instruction(Instruction { op: Op::Safepoint, result, .. }) = stmt {
            let may_move = |value: &ValueId| function.type_of(*value).is_root() && !is_old[*value];
            roots[*result] = live.iter().copied().filter(may_move).collect();
        }
    });
    walk_blocks_mut(&mut body, &mut |block| {
        for stmt in block {
            if let Stmt::Instruction(Instruction { op: Op::Safepoint, result, arguments, .. }) =
                stmt
            {
                *arguments = std::mem::take(&mut roots[*result]);
            }
        }
    });
    function.body = body;
}
