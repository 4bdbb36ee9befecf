//! Merges guards that share an exit, since each branch costs about a cycle.

use crate::mir::primitives::{self, Primitive};
use crate::mir::{
    Aliases, Block, Conversion, ExitId, Function, Instruction, Op, SiteId, Stmt, Type, ValueId,
    walk_blocks_mut,
};
use gml2rs_ir::Arithmetic;

const UNBOX: Op = Op::Convert(Conversion::Unbox);
/// How many instructions a guard may wait for the one that replaces it.
const MAX_DISTANCE: usize = 32;

pub fn merge_guards(function: &mut Function) {
    let mut aliases = Aliases::default();
    walk_blocks_mut(&mut function.body, &mut |block| {
        remove_implied_set_guards(block, &mut aliases)
    });
    aliases.apply(function);
    let mut body = std::mem::take(&mut function.body);
    walk_blocks_mut(&mut body, &mut |block| merge_real_guards(function, block));
    function.body = body;
}

/// Whether a guard that has `exit` may move down past `instruction`, which does not use its result.
fn can_pass(instruction: &Instruction, exit: ExitId) -> bool {
    instruction.is_repeatable()
        && !instruction.op.effects().can_fail
        && instruction.scopes.is_none()
        && instruction.exit.is_none_or(|own| own == exit)
}

/// Removes each test that a value is set, if its first use is a guard of its type.
fn remove_implied_set_guards(block: &mut Block, aliases: &mut Aliases) {
    let is_implied = |guard: &Instruction, rest: &[Stmt]| {
        let exit = guard.exit.filter(|_| guard.op == Op::Primitive(&primitives::require_set))?;
        for stmt in rest.iter().take(MAX_DISTANCE) {
            let Stmt::Instruction(next) = stmt else { return None };
            can_pass(next, exit).then_some(())?;
            if next.arguments.contains(&guard.result) {
                let checks_type = matches!(next.op, UNBOX | Op::CheckClasses { .. });
                return next.exit.filter(|_| checks_type);
            }
        }
        None
    };
    let mut is_kept = Vec::with_capacity(block.len());
    for (index, stmt) in block.iter().enumerate() {
        is_kept.push(match stmt {
            Stmt::Instruction(guard) if is_implied(guard, &block[index + 1..]).is_some() => {
                aliases.insert(guard.result, guard.arguments[0]);
                false
            }
            _ => true,
        });
    }
    let mut is_kept = is_kept.into_iter();
    block.retain(|_| is_kept.next() == Some(true));
}

/// Guards that unbox reals, and the arithmetic that follows them. A value that is no real is a NaN,
/// which arithmetic propagates, so testing the results is enough.
struct Run {
    exit: ExitId,
    site: SiteId,
    /// The index of each guard in the output.
    guards: Vec<usize>,
    /// One of these is a NaN if any guard fails.
    untested: Vec<ValueId>,
    /// The values that are meaningless if a guard fails.
    dependents: Vec<ValueId>,
}

impl Run {
    /// Returns whether the run continues past `instruction`.
    fn include(&mut self, instruction: &Instruction) -> bool {
        let is_dependent = instruction.arguments.iter().any(|it| self.dependents.contains(it));
        match instruction.op {
            _ if !can_pass(instruction, self.exit) || self.dependents.len() > MAX_DISTANCE => false,
            _ if !is_dependent => true,
            Op::RealArithmetic(op) if instruction.exit.is_none() => {
                let count = self.untested.len();
                // Dividing zero by zero is too common to leave the specialized version for.
                self.untested
                    .retain(|it| op == Arithmetic::Divide || !instruction.arguments.contains(it));
                self.untested.extend((self.untested.len() < count).then_some(instruction.result));
                self.dependents.push(instruction.result);
                true
            }
            _ => false,
        }
    }

    fn finish(self, function: &mut Function, output: &mut Block) {
        if self.guards.len() < 2 {
            return;
        }
        for index in self.guards {
            if let Stmt::Instruction(guard) = &mut output[index] {
                (guard.op, guard.exit) = (Op::Primitive(&primitives::raw), None);
            }
        }
        for reals in self.untested.chunks(2) {
            let primitive: &'static Primitive = match reals {
                [_] => &primitives::require_number,
                _ => &primitives::require_numbers,
            };
            let test = function.new_instruction(
                Op::Primitive(primitive),
                reals.into(),
                primitive.result,
                self.site,
            );
            output.push(Stmt::Instruction(Instruction { exit: Some(self.exit), ..test }));
        }
    }
}

fn merge_real_guards(function: &mut Function, block: &mut Block) {
    let mut run: Option<Run> = None;
    for stmt in std::mem::take(block) {
        let instruction = if let Stmt::Instruction(it) = &stmt { Some(it) } else { None };
        if let Some(ended) = run.take_if(|run| !instruction.is_some_and(|it| run.include(it))) {
            ended.finish(function, block);
        }
        if let Some(Instruction { op: UNBOX, arguments, result, site, exit: Some(exit), .. }) =
            instruction
            && (function.type_of(arguments[0]), function.type_of(*result))
                == (Type::Value, Type::Real)
        {
            let run = run.get_or_insert_with(|| Run {
                exit: *exit,
                site: *site,
                guards: Vec::new(),
                untested: Vec::new(),
                dependents: Vec::new(),
            });
            run.guards.push(block.len());
            run.untested.push(*result);
            run.dependents.push(*result);
        }
        block.push(stmt);
    }
    if let Some(run) = run {
        run.finish(function, block);
    }
}
