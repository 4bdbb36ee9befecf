//! Which calls can come back suspended.

use crate::{
    Callee, Expr, ExprKind, Function, ImportKind, Logical, Program, Stmt, StmtKind, Suspension,
    walk_exprs, walk_stmts,
};

/// Library functions that turn a computed name into a script.
const FINDS_SCRIPTS: [&str; 2] = ["script_get_index", "asset_get_index"];

/// Besides one node for each function, the graph has these two.
const WAIT: usize = 0;
const DYNAMIC_CALL: usize = 1;
const FIRST_FUNCTION: usize = 2;

pub struct CallGraph {
    suspends: Vec<bool>,
}

/// The node that a call goes to, unless it can never suspend.
fn node(callee: &Callee) -> Option<usize> {
    match callee {
        Callee::Function(function) | Callee::Construct(function) => {
            Some(FIRST_FUNCTION + function.index())
        }
        Callee::Value(_) | Callee::Method(..) | Callee::New(_) => Some(DYNAMIC_CALL),
        Callee::Library(function) => function.shares_thread().then_some(DYNAMIC_CALL),
        Callee::Using(_) => Some(WAIT),
        Callee::Host(_) => None,
    }
}

impl CallGraph {
    pub fn of(program: &Program) -> CallGraph {
        let mut callers = vec![Vec::new(); FIRST_FUNCTION + program.functions.len()];
        let all_scripts_taken = finds_scripts(program);
        for (function, caller) in program.functions.iter().zip(FIRST_FUNCTION..) {
            if all_scripts_taken && function.is_script {
                callers[caller].push(DYNAMIC_CALL);
            }
            in_original(&function.body, &mut |stmt| {
                if let StmtKind::Suspend { cause: Suspension::Wait(_), .. } = stmt.kind {
                    callers[WAIT].push(caller);
                }
                if !function.fast {
                    stmt.for_each_expr(&mut |expr| {
                        shared_calls(expr, &mut |callee| {
                            node(callee).into_iter().for_each(|to| callers[to].push(caller));
                        });
                    });
                }
            });
            taken_functions(&function.body, &mut |taken| {
                callers[FIRST_FUNCTION + taken].push(DYNAMIC_CALL);
            });
        }

        let mut suspends = vec![false; callers.len()];
        let mut pending = vec![WAIT];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut suspends[node], true) {
                pending.append(&mut callers[node]);
            }
        }
        CallGraph { suspends }
    }

    pub fn dynamic_calls_suspend(&self) -> bool {
        self.suspends[DYNAMIC_CALL]
    }

    pub fn suspends_caller(&self, function: usize) -> bool {
        self.suspends[FIRST_FUNCTION + function]
    }

    /// Whether a frame of this function could ever be saved.
    pub fn may_wait_in(&self, function: &Function) -> bool {
        let mut found = false;
        walk_stmts(&function.body, &mut |stmt| {
            found |= matches!(stmt.kind, StmtKind::Suspend { .. });
        });
        walk_exprs(&function.body, &mut |expr| {
            found |= matches!(&expr.kind, ExprKind::Call(callee, _) if self.can_suspend(callee));
        });
        found
    }

    pub fn can_suspend(&self, callee: &Callee) -> bool {
        node(callee).is_some_and(|node| self.suspends[node])
    }
}

/// The calls in an expression that are not detached.
pub fn shared_calls(expr: &Expr, visit: &mut impl FnMut(&Callee)) {
    let parent = match &expr.kind {
        ExprKind::Detach(call) => call,
        ExprKind::Call(callee, _) => {
            visit(callee);
            expr
        }
        _ => expr,
    };
    parent.for_each_child(&mut |child| shared_calls(child, visit));
}

pub fn finds_scripts(program: &Program) -> bool {
    let mut found = (program.imports.iter())
        .any(|import| import.kind == ImportKind::Library && FINDS_SCRIPTS.contains(&&*import.name));
    for function in &program.functions {
        walk_exprs(&function.body, &mut |expr| {
            if let ExprKind::Call(Callee::Library(function), _) = &expr.kind {
                found |= FINDS_SCRIPTS.contains(&function.name());
            }
        });
    }
    found
}

pub fn taken_functions(block: &[Stmt], visit: &mut impl FnMut(usize)) {
    fn search(expr: &Expr, visit: &mut impl FnMut(usize)) {
        // The runtime constructs through the constructor's value.
        if let ExprKind::Function(function) | ExprKind::Call(Callee::Construct(function), _) =
            &expr.kind
        {
            visit(function.index());
        }
        expr.for_each_child(&mut |child| search(child, visit));
    }
    for stmt in block {
        stmt.for_each_expr(&mut |expr| search(expr, visit));
        stmt.for_each_block(&mut |inner| taken_functions(inner, visit));
    }
}

/// The statements that the original activation may run. A forked copy has no caller to suspend.
fn in_original(block: &[Stmt], visit: &mut impl FnMut(&Stmt)) {
    for stmt in block {
        visit(stmt);
        let StmtKind::If { condition, then, otherwise } = &stmt.kind else {
            stmt.for_each_block(&mut |inner| in_original(inner, visit));
            continue;
        };
        let mut goes_on = false;
        for (outcome, branch) in [(true, then), (false, otherwise)] {
            if !only_in_copy(condition, outcome) {
                in_original(branch, visit);
                goes_on |= !branch.last().is_some_and(jumps);
            }
        }
        if !goes_on {
            return;
        }
    }
}

fn jumps(stmt: &Stmt) -> bool {
    use StmtKind::{Break, Continue, Raise, Return};
    matches!(stmt.kind, Return(_) | Raise(_) | Break(_) | Continue(_))
}

/// Whether only a forked copy can see `condition` give `outcome`.
fn only_in_copy(condition: &Expr, outcome: bool) -> bool {
    match (&condition.kind, outcome) {
        (ExprKind::Fork, _) => outcome,
        (ExprKind::Truth(operand), _) => only_in_copy(operand, outcome),
        (ExprKind::Not(operand), _) => only_in_copy(operand, !outcome),
        (ExprKind::Logical(Logical::And, left, right), true)
        | (ExprKind::Logical(Logical::Or, left, right), false) => {
            only_in_copy(left, outcome) || only_in_copy(right, outcome)
        }
        _ => false,
    }
}
