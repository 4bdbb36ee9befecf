//! Moves loop-invariant computations, loads and guards in front of their loops.

use super::Context;
use super::value_numbering::find_writes;
use crate::analysis::Kinds;
use crate::mir::{
    Block, Conversion, ExitId, Function, Instruction, Locations, Op, Stmt, Type, ValueId,
    primitives, walk_blocks_mut, walk_statements,
};
use gml2rs_ir::ClassId;
use rustc_hash::FxHashSet;

pub fn hoist_loop_invariants(context: &Context<'_>, function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    walk_blocks_mut(&mut body, &mut |block| {
        // Nothing follows a loop in its block.
        let Some(Stmt::Loop { parameters, body, exit: Some(exit), .. }) = block.last_mut() else {
            return;
        };
        let mut variant = FxHashSet::from_iter(parameters.iter().copied());
        let mut is_resumed = false;
        walk_statements(body, &mut |stmt| {
            variant.extend(stmt.defined_values());
            if let Stmt::Instruction(instruction) = stmt {
                is_resumed |= matches!(instruction.op, Op::SaveFrame(_) | Op::Restore(..));
            }
        });
        // Each resumption would run the hoisted code again, with locals that are not yet restored.
        if is_resumed {
            return;
        }
        let mut hoister = Hoister {
            context,
            function,
            variant,
            writes: find_writes(body),
            exit: *exit,
            hoisted: Vec::new(),
        };
        hoister.hoist_from(body, 0);
        let position = block.len() - 1;
        block.splice(position..position, hoister.hoisted);
    });
    function.body = body;
}

/// Drops the exits that loops keep for hoisted guards, and with them the values that they hold.
pub fn remove_loop_exits(function: &mut Function) {
    walk_blocks_mut(&mut function.body, &mut |block| {
        if let Some(Stmt::Loop { exit, .. }) = block.last_mut() {
            *exit = None;
        }
    });
}

struct Hoister<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    /// The values that are defined in the loop.
    variant: FxHashSet<ValueId>,
    writes: Locations,
    exit: ExitId,
    hoisted: Block,
}

/// The number of tests before code that runs in only some iterations.
const CONDITIONAL: usize = usize::MAX / 2;

fn has_jump(stmt: &Stmt) -> bool {
    let mut found = false;
    walk_statements(std::slice::from_ref(stmt), &mut |inner| {
        found |= matches!(inner, Stmt::Jump { .. } | Stmt::Return(_) | Stmt::Throw(_));
    });
    found
}

impl Hoister<'_> {
    /// `tests_passed` is the number of branches since the loop's head that could skip `block`.
    fn hoist_from(&mut self, block: &mut Block, mut tests_passed: usize) {
        for mut stmt in std::mem::take(block) {
            match &mut stmt {
                Stmt::Instruction(instruction) if self.can_hoist(instruction, tests_passed) => {
                    self.variant.remove(&instruction.result);
                    instruction.exit = instruction.exit.map(|_| self.exit);
                    self.hoisted.push(stmt);
                    continue;
                }
                // What is invariant in a nested loop has left it already.
                Stmt::Instruction(_) | Stmt::Loop { .. } => {}
                Stmt::Labeled { body, .. } => self.hoist_from(body, tests_passed),
                _ => {
                    stmt.for_each_block_mut(&mut |branch| self.hoist_from(branch, CONDITIONAL));
                    tests_passed += usize::from(has_jump(&stmt));
                }
            }
            block.push(stmt);
        }
    }

    fn can_hoist(&self, instruction: &Instruction, tests_passed: usize) -> bool {
        let effects = instruction.op.effects();
        let depends_on_branch =
            matches!(instruction.op, Op::AssumeClasses(_)) && instruction.arguments.len() == 1;
        instruction.is_repeatable()
            && !effects.can_fail
            && !effects.reads_scopes
            && !effects.reads.intersects(self.writes)
            && !depends_on_branch
            && !(matches!(instruction.op, Op::CallPure(_)) && tests_passed >= CONDITIONAL)
            && !self.function.sites[instruction.site].is_cold
            && instruction.arguments.iter().all(|argument| !self.variant.contains(argument))
            && (instruction.exit.is_none() || self.is_expected_to_pass(instruction, tests_passed))
    }

    /// A hoisted guard also runs when the loop would have skipped it. Failing then is correct, but
    /// leaves the specialized version for no reason.
    fn is_expected_to_pass(&self, guard: &Instruction, tests_passed: usize) -> bool {
        let is = |primitive| guard.op == Op::Primitive(primitive);
        let accepted = match (guard.op, self.function.type_of(guard.result)) {
            _ if tests_passed == 0 => return true,
            _ if is(&primitives::require_set) => Kinds::all(),
            _ if is(&primitives::list) || is(&primitives::grid) => Kinds::HANDLE,
            (Op::CheckClasses { first, count }, _) => {
                let objects = self.function.prediction_of(guard.arguments[0]).objects;
                let is_accepted = |class: ClassId| (first.0..first.0 + count).contains(&class.0);
                let predicted = self.context.list_objects(objects);
                if !predicted.iter().all(|it| it.class().is_some_and(is_accepted)) {
                    return tests_passed == 1;
                }
                Kinds::STRUCT
            }
            _ if is(&primitives::instance) => Kinds::INSTANCE,
            (Op::Convert(Conversion::Unbox), Type::Real) => Kinds::REAL,
            (Op::Convert(Conversion::Unbox), Type::Whole) => Kinds::WHOLE,
            (Op::Convert(Conversion::Unbox), Type::Int64) => Kinds::INT64,
            (Op::Convert(Conversion::Unbox), Type::Bool) => Kinds::BOOL,
            (Op::Convert(Conversion::Unbox), Type::Text) => Kinds::TEXT,
            (Op::Convert(Conversion::Unbox), Type::Array) => Kinds::ARRAY,
            // Only the loop's own test can skip it, and few loops run no iteration.
            _ => return tests_passed == 1,
        };
        let prediction = self.function.prediction_of(guard.arguments[0]);
        prediction.is_only(accepted)
            || (tests_passed == 1 && prediction.is_only(accepted | Kinds::OPEN))
    }
}
