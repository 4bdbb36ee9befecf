//! Selects the functions to specialize, within a budget that is linear in the program's size.

use crate::Level;
use crate::analysis::{Frequencies, LOOP_WEIGHT};
use crate::intrinsics::is_opaque;
use crate::mir::{Function, Op, Stmt};
use crate::passes::HOT_FREQUENCY;
use gml2rs_ir::{FunctionId, Program, ProgramKind};

/// rustc's time grows faster than a specialized function does, so a larger one stays generic.
const MAX_HOT_SIZE: usize = 2500;
/// rustc's time grows faster than the longest path through a function, in instructions.
const MAX_COMPILED_PATH: usize = 3000;
/// A call of the host or of a slow library function takes about this many generic operations.
const OPAQUE_CALL_COST: f64 = 6.0;

/// The instructions that may be specialized: a base, and a percentage of the program's.
struct Budget {
    base: usize,
    percentage: usize,
    /// The least share of a function's estimated time that specialization must be able to save.
    min_share: f64,
}

/// A bundle may hold hundreds of mods, each of which spends most of its time in the game.
const FOR_MODS: Budget = Budget { base: 1200, percentage: 2, min_share: 0.35 };
/// Most of a large mod is content, so only its densest loops repay rustc's time.
const FOR_LARGE_MODS: Budget = Budget { base: 150, percentage: 1, min_share: 0.6 };
const MAX_SMALL_MOD_SIZE: usize = 2000;
const FOR_OTHERS: Budget = Budget { base: 6000, percentage: 20, min_share: 0.3 };

#[derive(Default)]
struct Estimate {
    hot_size: usize,
    size: usize,
    /// The executions of operations that specialization makes faster.
    saved: f64,
    opaque: f64,
}

impl Estimate {
    fn add_block(&mut self, function: &Function, block: &[Stmt], frequency: f64) {
        for stmt in block {
            let Stmt::Instruction(instruction) = stmt else {
                let weight = if matches!(stmt, Stmt::Loop { .. }) { LOOP_WEIGHT } else { 1.0 };
                stmt.for_each_block(&mut |inner| {
                    self.add_block(function, inner, frequency * weight)
                });
                continue;
            };
            self.size += 1;
            if frequency < HOT_FREQUENCY || function.sites[instruction.site].is_cold {
                continue;
            }
            self.hot_size += 1;
            match instruction.op {
                Op::CallHost(_) | Op::CallUsing => self.opaque += frequency * OPAQUE_CALL_COST,
                Op::CallLibrary(callee) if is_opaque(callee) => {
                    self.opaque += frequency * OPAQUE_CALL_COST
                }
                _ => self.saved += frequency,
            }
        }
    }
}

/// Returns whether to specialize each function.
pub fn select_functions(
    program: &Program,
    functions: &[Function],
    frequencies: &Frequencies,
    level: Level,
) -> Vec<bool> {
    let estimate = |(function, frequency): (&Function, &f64)| {
        let mut estimate = Estimate::default();
        estimate.add_block(function, &function.body, *frequency);
        estimate
    };
    let estimates: Vec<_> = functions.iter().zip(&frequencies.calls).map(estimate).collect();
    let total_size: usize = estimates.iter().map(|estimate| estimate.size).sum();
    let budget = match level {
        Level::Generic => Budget { base: 0, percentage: 0, min_share: 0.0 },
        Level::Exhaustive => Budget { base: 0, percentage: 100, min_share: 0.0 },
        Level::Budgeted if program.kind != ProgramKind::Mod => FOR_OTHERS,
        Level::Budgeted if total_size > MAX_SMALL_MOD_SIZE => FOR_LARGE_MODS,
        Level::Budgeted => FOR_MODS,
    };
    let mut remaining = budget.base + total_size * budget.percentage / 100;
    let mut order: Vec<usize> = (0..functions.len()).collect();
    let density = |index: &usize| estimates[*index].saved / estimates[*index].size.max(1) as f64;
    order.sort_by(|first, second| density(second).total_cmp(&density(first)));
    let mut is_selected = vec![false; functions.len()];
    for index in order {
        let Estimate { hot_size, size, saved, opaque } = estimates[index];
        is_selected[index] = (1..=remaining.min(MAX_HOT_SIZE)).contains(&hot_size)
            && size <= 2 * MAX_HOT_SIZE
            && saved >= budget.min_share * (saved + opaque)
            && can_be_bytecode(program, functions[index].id);
        remaining -= if is_selected[index] { hot_size } else { 0 };
    }
    is_selected
}

/// The scheduler reads a resumed constructor's result from the world's `self`, which bytecode does
/// not keep up to date.
fn can_be_bytecode(program: &Program, id: FunctionId) -> bool {
    let source = &program.functions[id.index()];
    source.class.is_none() || source.resume_points.is_empty()
}

/// Whether `function`, which is not specialized, is so long that it must be bytecode only.
pub fn is_too_long_to_compile(program: &Program, function: &Function) -> bool {
    measure_longest_path(&function.body) > MAX_COMPILED_PATH
        && can_be_bytecode(program, function.id)
}

fn measure_longest_path(block: &[Stmt]) -> usize {
    let measure_statement = |stmt: &Stmt| {
        let mut longest = 0;
        stmt.for_each_block(&mut |inner| longest = longest.max(measure_longest_path(inner)));
        longest + 1
    };
    block.iter().map(measure_statement).sum()
}
