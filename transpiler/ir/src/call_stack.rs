//! Records the calls that `debug_get_callstack` may report, in a program that names it.
//!
//! A call that can reach it becomes `call_stack_push(function, line)`, the call, and
//! `call_stack_pop()`. Nothing runs on entry or return, so an error helper on a cold path costs its
//! callers nothing. The pass runs after resume points are fixed, and changes no saved frame.

use crate::suspension::call_graph::{finds_scripts, taken_functions};
use crate::{
    Block, Callee, Constant, Expr, ExprKind, ImportKind, Local, LocalInfo, Place, Position,
    Program, Stmt, StmtKind, Suspension, walk_exprs,
};
use gml2rs_runtime::abi::convert::Effect;
use gml2rs_runtime::abi::library::{self, def};
use rustc_hash::FxHashMap;

// The nodes of the call graph. Each function has one from `FIRST_FUNCTION` on.
/// `debug_get_callstack` itself, and calls that may run any code: by name, events, or the host.
const TARGET: usize = 0;
const DYNAMIC_CALL: usize = 1;
const TO_STRING_CALL: usize = 2;
const FIRST_FUNCTION: usize = 3;

pub fn record_calls(program: &mut Program) {
    let is_taken = program.imports.iter().any(|import| {
        import.kind == ImportKind::Library && import.name == def::debug_get_callstack.rust_name
    });
    if !is_taken && !is_called(program) {
        return;
    }
    let reachability = Reachability::compute(program, is_taken);
    for (index, function) in program.functions.iter_mut().enumerate() {
        if reachability.reaches_target[FIRST_FUNCTION + index] {
            let locals = &mut function.locals;
            Recorder { reachability: &reachability, function: index, locals }
                .rewrite_block(&mut function.body);
        }
    }
}

fn is_called(program: &Program) -> bool {
    let mut found = false;
    for function in &program.functions {
        walk_exprs(&function.body, &mut |expr| {
            if let ExprKind::Call(Callee::Library(callee), _) = expr.kind {
                found |= *callee == def::debug_get_callstack;
            }
        });
    }
    found
}

/// The node of a library function that can run GML. `section` is its file in the library.
fn classify_library_function(section: &str, function: &library::Function) -> Option<usize> {
    match (section, function.rust_name) {
        (_, "debug_get_callstack") => Some(TARGET),
        _ if function.signature.effect != Effect::Writes => None,
        _ if function.shares_thread() => Some(DYNAMIC_CALL),
        ("instances" | "events" | "mods" | "mod_loading", _) => Some(TARGET),
        ("callbacks" | "mod_collections" | "json", _)
        | (_, "struct_foreach" | "string_foreach") => Some(DYNAMIC_CALL),
        ("formatting" | "output", _) => Some(TO_STRING_CALL),
        _ => None,
    }
}

struct Reachability {
    library_nodes: FxHashMap<&'static str, usize>,
    /// By node.
    reaches_target: Vec<bool>,
}

impl Reachability {
    /// `is_taken` says whether the program uses `debug_get_callstack` as a value.
    fn compute(program: &Program, is_taken: bool) -> Reachability {
        let mut library_nodes = FxHashMap::default();
        for (section, functions) in library::list_sections() {
            library_nodes.extend(functions.iter().filter_map(|function| {
                Some((function.rust_name, classify_library_function(section, function)?))
            }));
        }
        let node_count = FIRST_FUNCTION + program.functions.len();
        let mut result = Reachability { library_nodes, reaches_target: vec![false; node_count] };

        let mut callers = vec![Vec::new(); node_count];
        callers[TARGET].extend(is_taken.then_some(DYNAMIC_CALL));
        let are_scripts_taken = finds_scripts(program);
        for (function, node) in program.functions.iter().zip(FIRST_FUNCTION..) {
            callers[node].extend((are_scripts_taken && function.is_script).then_some(DYNAMIC_CALL));
            callers[node].extend((function.name == "toString").then_some(TO_STRING_CALL));
            taken_functions(&function.body, &mut |taken| {
                callers[FIRST_FUNCTION + taken].push(DYNAMIC_CALL);
            });
            walk_exprs(&function.body, &mut |expr| {
                if let Some(callee) = result.find_callee_node(expr) {
                    callers[callee].push(node);
                }
            });
        }
        let mut pending = vec![TARGET];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut result.reaches_target[node], true) {
                pending.append(&mut callers[node]);
            }
        }
        result
    }

    fn find_callee_node(&self, expr: &Expr) -> Option<usize> {
        match &expr.kind {
            ExprKind::Detach(call) => self.find_callee_node(call),
            ExprKind::Call(callee, _) => match callee {
                Callee::Function(id) | Callee::Construct(id) => Some(FIRST_FUNCTION + id.index()),
                Callee::Value(_) | Callee::Method(..) | Callee::New(_) => Some(DYNAMIC_CALL),
                Callee::Using(_) | Callee::Host(_) => Some(TARGET),
                Callee::Library(function) => self.library_nodes.get(function.rust_name).copied(),
            },
            _ => None,
        }
    }

    fn is_recorded_call(&self, expr: &Expr) -> bool {
        self.find_callee_node(expr).is_some_and(|node| self.reaches_target[node])
    }
}

/// Rewrites one function. A recorded call's entry also covers the calls in its operands.
struct Recorder<'a> {
    reachability: &'a Reachability,
    function: usize,
    locals: &'a mut Vec<LocalInfo>,
}

impl Recorder<'_> {
    fn rewrite_block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if let StmtKind::Eval(call)
            | StmtKind::Assign(Place::Local(_), call)
            | StmtKind::Suspend { cause: Suspension::Call { call, .. }, .. } = &stmt.kind
                && self.reachability.is_recorded_call(call)
            {
                block.extend(self.surround(stmt));
                continue;
            }
            let at = stmt.at;
            stmt.for_each_expr_mut(&mut |expr| self.rewrite_expression(expr, at));
            stmt.for_each_block_mut(&mut |inner| self.rewrite_block(inner));
            block.push(stmt);
        }
    }

    /// `at` is the position of the enclosing statement.
    fn rewrite_expression(&mut self, expr: &mut Expr, at: Position) {
        if !self.reachability.is_recorded_call(expr) {
            return expr.for_each_child_mut(&mut |child| self.rewrite_expression(child, at));
        }
        let result = Local(self.locals.len() as u32);
        self.locals.push(LocalInfo { name: "result".to_owned(), temporary: true });
        let read_result = Expr { kind: ExprKind::Local(result), at };
        let call = std::mem::replace(expr, read_result.clone());
        let assignment = Stmt { kind: StmtKind::Assign(Place::Local(result), call), at };
        expr.kind = ExprKind::Sequence(self.surround(assignment).into(), Box::new(read_result));
    }

    fn surround(&self, stmt: Stmt) -> [Stmt; 3] {
        let at = stmt.at;
        let build_call = |function, arguments: &[f64]| {
            let to_constant =
                |real: &f64| Expr { kind: ExprKind::Constant(Constant::Real(*real)), at };
            let kind = ExprKind::Call(
                Callee::Library(function),
                arguments.iter().map(to_constant).collect(),
            );
            Stmt { kind: StmtKind::Eval(Expr { kind, at }), at }
        };
        let push = build_call(&def::call_stack_push, &[self.function as f64, at.line.into()]);
        [push, stmt, build_call(&def::call_stack_pop, &[])]
    }
}
