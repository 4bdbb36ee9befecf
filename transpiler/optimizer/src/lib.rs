//! Turns a program's IR into MIR that a code generator only has to print.
//!
//! Every function has a *generic* version, whose operations take boxed values and implement all of
//! GML. A hot function gets a *specialized* version in its place, which assumes what the type flow
//! analysis predicts and guards each assumption. A guard that fails *exits* to the generic version,
//! which is then kept as bytecode.

pub mod analysis;
mod budget;
mod build;
mod fallback;
mod intrinsics;
pub mod mir;
mod passes;

pub use fallback::Fallback;
pub use intrinsics::is_inline;

use analysis::{Frequencies, Layouts};
use gml2rs_ir::{FunctionId, Program};
use indexmap::IndexSet;
use mir::{
    Function, Instruction, Op, SCOPE_PARAMETERS, Stmt, Type, walk_instructions, walk_statements,
};
use passes::control_flow::simplify_control_flow;
use passes::value_numbering::number_values;
use passes::{
    Context, checkpoints, dead_code, error_tests, guards, hints, index_sums, inline,
    loop_invariants, polls, safepoints, scopes, specialize,
};
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// No function is specialized.
    Generic,
    /// Functions are specialized by estimated frequency, within the budget.
    #[default]
    Budgeted,
    /// All code is specialized, as if it were hot. This is for testing the passes.
    Exhaustive,
}

impl Level {
    pub fn with_fast_paths(has_fast_paths: bool) -> Level {
        if has_fast_paths { Level::Budgeted } else { Level::Generic }
    }
}

pub struct CompiledFunction {
    pub mir: Function,
    /// Set if `mir` is a specialized version.
    pub fallback: Option<Fallback>,
}

pub struct CompiledProgram<'a> {
    pub layouts: Layouts<'a>,
    pub functions: Vec<CompiledFunction>,
}

/// Is called with the name of each pass and the function that it has produced.
pub type Observer<'a> = &'a mut dyn FnMut(&str, &Function);

pub fn optimize(program: &Program, level: Level) -> CompiledProgram<'_> {
    optimize_observed(program, level, &mut |pass, function| {
        if cfg!(debug_assertions)
            && level == Level::Exhaustive
            && let Err(violation) = mir::verify_function(function)
        {
            panic!(
                "invalid MIR after {pass}: {violation}\n{}",
                mir::print_function(program, function)
            );
        }
    })
}

pub fn optimize_observed<'a>(
    program: &'a Program,
    level: Level,
    observe: Observer<'_>,
) -> CompiledProgram<'a> {
    let ids = (0..program.functions.len() as u32).map(FunctionId);
    let mut functions: Vec<_> = ids.map(|id| build::build_function(program, id)).collect();
    functions.iter().for_each(|function| observe("build", function));
    let mut layouts = Layouts::new(program);
    let flow = analysis::analyze_types(program, &mut functions, &mut layouts);
    for function in &mut functions {
        hints::remove_hints(function);
        simplify_control_flow(function);
        observe("simplify_control_flow", function);
    }

    let mut frequencies = Frequencies::estimate(program, &flow);
    if level == Level::Exhaustive {
        frequencies.calls.fill(passes::HOT_FREQUENCY * analysis::LOOP_WEIGHT);
    }
    let mut collects: Vec<bool> = frequencies
        .is_recursive
        .iter()
        .zip(&flow.calls_unknown)
        .map(|(known, unknown)| known | unknown)
        .collect();
    let is_selected = budget::select_functions(program, &functions, &frequencies, level);
    let signatures = functions
        .iter()
        .zip(is_selected)
        .map(|(it, is_selected)| is_selected.then(|| select_signature(it)))
        .collect();
    let context = Context {
        program,
        layouts: &layouts,
        flow: RefCell::new(flow),
        frequencies,
        functions: &functions,
        signatures,
    };
    let specialized: Vec<_> = (functions.iter().zip(&context.signatures))
        .map(|(function, signature)| {
            signature.as_ref().map(|_| specialize_function(&context, function, observe))
        })
        .collect();

    let mut functions: Vec<_> = (functions.into_iter().zip(specialized))
        .map(|(mut mir, specialized)| {
            specialized.unwrap_or_else(|| {
                if budget::is_too_long_to_compile(program, &mir) {
                    return encode_as_bytecode(program, mir);
                }
                scopes::remove_scope_operands(&mut mir);
                dead_code::remove_dead_code(&mut mir);
                CompiledFunction { mir, fallback: None }
            })
        })
        .collect();
    collects
        .iter_mut()
        .zip(find_allocating(&functions))
        .for_each(|(collects, allocates)| *collects &= allocates);
    for (CompiledFunction { mir, fallback }, collects) in functions.iter_mut().zip(collects) {
        if collects {
            safepoints::collect_on_return(mir);
        }
        safepoints::assign_roots(mir);
        error_tests::insert_error_tests(mir, fallback.is_some());
        observe("finish", mir);
    }
    CompiledProgram { layouts, functions }
}

/// The optimized MIR of each function of `program`, as text.
pub fn list_program(program: &Program) -> String {
    let compiled = optimize(program, Level::Budgeted);
    let listings = compiled.functions.iter().map(|it| mir::print_function(program, &it.mir));
    listings.collect::<Vec<_>>().join("\n")
}

fn select_signature(function: &Function) -> Vec<Type> {
    let declared = function.parameters[SCOPE_PARAMETERS..].iter();
    let declared = declared.map(|parameter| function.prediction_of(*parameter).select_type());
    [Type::Value; SCOPE_PARAMETERS].into_iter().chain(declared).collect()
}

fn specialize_function(
    context: &Context<'_>,
    source: &Function,
    observe: Observer<'_>,
) -> CompiledFunction {
    let mut mir = source.clone();
    let mut run = |mir: &mut Function, name, pass: &dyn Fn(&mut Function)| {
        pass(mir);
        observe(name, mir);
    };
    let simplify = |mir: &mut Function| {
        number_values(context.program, mir);
        simplify_control_flow(mir);
    };
    run(&mut mir, "inline", &|mir| {
        inline::inline_calls(context, mir);
        passes::fold::propagate_constants(mir);
        simplify_control_flow(mir);
    });
    checkpoints::insert_checkpoints(&mut mir);
    let generic = mir.clone();
    run(&mut mir, "specialize", &|mir| {
        checkpoints::remove_fallback_paths(mir);
        simplify_control_flow(mir);
        specialize::specialize(context, mir);
        simplify_control_flow(mir);
    });
    run(&mut mir, "number_values", &simplify);
    // Hoisting may leave a loop without allocations, and then more of it is invariant.
    for _ in 0..2 {
        run(&mut mir, "demote_safepoints", &safepoints::demote_safepoints);
        run(&mut mir, "number_values", &simplify);
        run(&mut mir, "hoist_loop_invariants", &|mir| {
            loop_invariants::hoist_loop_invariants(context, mir)
        });
    }
    loop_invariants::remove_loop_exits(&mut mir);
    run(&mut mir, "number_values", &simplify);
    run(&mut mir, "remove_index_sum_guards", &index_sums::remove_index_sum_guards);
    run(&mut mir, "skip_short_polls", &polls::skip_short_polls);
    run(&mut mir, "merge_guards", &guards::merge_guards);
    run(&mut mir, "insert_scope_stores", &scopes::insert_scope_stores);
    dead_code::remove_dead_code(&mut mir);

    let mut exits = IndexSet::<_>::default();
    walk_statements(&mir.body, &mut |stmt| {
        if let Stmt::Instruction(Instruction { exit: Some(exit), .. }) | Stmt::Exit(exit) = stmt {
            exits.insert(*exit);
        }
    });
    let fallback = fallback::encode_fallback(context.program, &generic, &Vec::from_iter(exits));
    CompiledFunction { mir, fallback: Some(fallback) }
}

/// Makes `mir` a specialized version that exits at once.
fn encode_as_bytecode(program: &Program, mut mir: Function) -> CompiledFunction {
    let entry = mir.exits.push(mir::Exit { values: mir.parameters.clone() });
    mir.body.insert(0, Stmt::Checkpoint(entry));
    let fallback = fallback::encode_fallback(program, &mir, &[entry]);
    mir.body = vec![Stmt::Exit(entry)];
    CompiledFunction { mir, fallback: Some(fallback) }
}

/// Whether each function, or one that it calls directly, allocates.
fn find_allocating(functions: &[CompiledFunction]) -> Vec<bool> {
    let mut callers = vec![Vec::new(); functions.len()];
    let mut pending = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        pending.extend(safepoints::allocates_directly(&function.mir).then_some(index));
        walk_instructions(&function.mir.body, &mut |instruction| {
            if let Op::CallSpecialized(callee) = instruction.op {
                callers[callee.index()].push(index);
            }
        });
    }
    let mut allocates = vec![false; functions.len()];
    while let Some(index) = pending.pop() {
        allocates[index] = true;
        pending.append(&mut callers[index]);
    }
    allocates
}
