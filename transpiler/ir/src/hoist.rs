//! Moves forks, and calls that can suspend, out of expressions into statements of their own.
//!
//! What an expression has computed before such a call waits in a temporary, so that a suspended
//! frame holds nothing but locals.

use crate::suspension::call_graph::{CallGraph, shared_calls};
use crate::{
    Block, Callee, Case, Comparison, Constant, Expr, ExprKind, Function, Label, Local, LocalInfo,
    Logical, Place, Position, ResumeId, Stmt, StmtKind, Suspension, walk_exprs, walk_stmts,
};
use gml2rs_runtime::abi::library::def;
use rustc_hash::FxHashSet;

pub fn suspensions(function: &mut Function, graph: &CallGraph) {
    if function.fast {
        detach_block(&mut function.body, graph);
    }
    let mut hoister = Hoister {
        graph,
        unstable: assigned_in_expressions(&function.body),
        locals: &mut function.locals,
        argument_array: function.argument_array,
        at: function.at,
    };
    hoister.block(&mut function.body);
}

fn detach_block(block: &mut Block, graph: &CallGraph) {
    for stmt in block {
        stmt.for_each_expr_mut(&mut |expr| detach(expr, graph));
        stmt.for_each_block_mut(&mut |inner| detach_block(inner, graph));
    }
}

fn detach(expr: &mut Expr, graph: &CallGraph) {
    expr.for_each_child_mut(&mut |child| detach(child, graph));
    if matches!(&expr.kind, ExprKind::Call(callee, _) if graph.can_suspend(callee)) {
        expr.kind = ExprKind::Detach(Box::new(take(expr)));
    }
}

fn assigned_in_expressions(body: &Block) -> FxHashSet<Local> {
    let mut assigned = FxHashSet::default();
    walk_exprs(body, &mut |expr| {
        if let ExprKind::Sequence(block, _) = &expr.kind {
            walk_stmts(block, &mut |stmt| match &stmt.kind {
                StmtKind::Assign(Place::Local(local), _) => _ = assigned.insert(*local),
                StmtKind::SetElement { create: Some(create), .. } => {
                    assigned.insert(create.local);
                }
                _ => {}
            });
        }
    });
    assigned
}

fn take(expr: &mut Expr) -> Expr {
    let kind = std::mem::replace(&mut expr.kind, ExprKind::Constant(Constant::Undefined));
    Expr { kind, at: expr.at }
}

struct Hoister<'a> {
    graph: &'a CallGraph,
    locals: &'a mut Vec<LocalInfo>,
    argument_array: Option<Local>,
    /// The locals that may change between being read as an operand and being used.
    unstable: FxHashSet<Local>,
    /// The place of the statement being taken apart. Its parts report errors there.
    at: Position,
}

impl Hoister<'_> {
    fn temporary(&mut self, purpose: &str) -> Local {
        self.locals.push(LocalInfo { name: purpose.to_owned(), temporary: true });
        Local(self.locals.len() as u32 - 1)
    }

    fn expr(&self, kind: ExprKind) -> Expr {
        Expr { kind, at: self.at }
    }

    fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt { kind, at: self.at }
    }

    fn assign(&self, local: Local, value: Expr) -> Stmt {
        self.stmt(StmtKind::Assign(Place::Local(local), value))
    }

    fn when(&self, condition: Expr, then: Block) -> Stmt {
        self.stmt(StmtKind::If { condition, then, otherwise: Block::new() })
    }

    /// Reads a local, as a condition if it stands for one.
    fn read(&self, local: Local, is_bool: bool) -> Expr {
        let read = self.expr(ExprKind::Local(local));
        if is_bool { self.expr(ExprKind::Truth(Box::new(read))) } else { read }
    }

    fn suspend(&self, cause: Suspension) -> Stmt {
        self.stmt(StmtKind::Suspend { point: ResumeId(0), cause })
    }

    /// Whether it holds something that is to be hoisted.
    fn is_marked(&self, expr: &Expr) -> bool {
        let mut found = expr.any(&mut |part| matches!(part.kind, ExprKind::Fork));
        shared_calls(expr, &mut |callee| found |= self.graph.can_suspend(callee));
        found
    }

    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::replace(block, Block::with_capacity(block.len())) {
            stmt.for_each_block_mut(&mut |inner| self.block(inner));
            self.at = stmt.at;
            self.statement(stmt, block);
        }
    }

    /// Adds `stmt` to `out`, after whatever was taken out of its own expressions.
    fn statement(&mut self, mut stmt: Stmt, out: &mut Block) {
        let mut marked = false;
        stmt.for_each_expr(&mut |expr| marked = marked || self.is_marked(expr));
        match &mut stmt.kind {
            _ if !marked => {}
            StmtKind::Loop { label, condition, body, .. } => {
                body.splice(0..0, condition.take().map_or_else(Vec::new, |c| self.test(*label, c)));
            }
            StmtKind::Switch { cases, .. } => self.cases(cases, out),
            StmtKind::Eval(value) => {
                self.hoist(value, out);
                if matches!(value.kind, ExprKind::Local(_)) {
                    return;
                }
            }
            _ => {
                let mut operands = Vec::new();
                stmt.for_each_expr_mut(&mut |operand| operands.push(operand));
                self.operands(operands, out);
            }
        }
        out.push(stmt);
    }

    /// A loop's condition as the first statements of its body.
    fn test(&mut self, label: Label, mut condition: Expr) -> Block {
        let mut block = Block::new();
        self.hoist(&mut condition, &mut block);
        let failed = self.expr(ExprKind::Not(Box::new(condition)));
        block.push(self.when(failed, vec![self.stmt(StmtKind::Break(label))]));
        block
    }

    /// Runs a switch's tests ahead of it, and leaves it to test which one held.
    fn cases(&mut self, cases: &mut [Case], out: &mut Block) {
        const NONE: i64 = -1;
        let (chosen, at) = (self.temporary("case"), self.at);
        let number = |index| Expr { kind: ExprKind::Constant(Constant::Int64(index)), at };
        let is = |index| {
            let chosen = Box::new(Expr { kind: ExprKind::Local(chosen), at });
            Expr { kind: ExprKind::Compare(Comparison::Equal, chosen, Box::new(number(index))), at }
        };
        out.push(self.assign(chosen, number(NONE)));
        for (case, index) in cases.iter_mut().zip(0..) {
            let (mut test, mut block) = (std::mem::replace(&mut case.test, is(index)), Vec::new());
            self.hoist(&mut test, &mut block);
            block.push(self.when(test, vec![self.assign(chosen, number(index))]));
            out.push(self.when(is(NONE), block));
        }
    }

    fn operands(&mut self, mut operands: Vec<&mut Expr>, out: &mut Block) {
        let Some(last) = operands.iter().rposition(|operand| self.is_marked(operand)) else {
            return;
        };
        for operand in &mut operands[..last] {
            self.hoist(operand, out);
            self.keep(operand, out);
        }
        self.hoist(operands[last], out);
    }

    fn children(&mut self, expr: &mut Expr, out: &mut Block) {
        let mut operands = Vec::new();
        expr.for_each_child_mut(&mut |operand| operands.push(operand));
        self.operands(operands, out);
    }

    /// Evaluates an operand now, for use after what is hoisted.
    fn keep(&mut self, operand: &mut Expr, out: &mut Block) {
        match &operand.kind {
            ExprKind::Constant(_)
            | ExprKind::Scope(_)
            | ExprKind::Function(_)
            | ExprKind::Import(_) => {}
            ExprKind::Local(local) if !self.unstable.contains(local) => {}
            ExprKind::Sequence(..) => {
                self.flatten(operand, out);
                self.keep(operand, out);
            }
            _ => {
                let kept = self.temporary("kept");
                let read = self.read(kept, operand.is_bool());
                out.push(self.assign(kept, std::mem::replace(operand, read)));
            }
        }
    }

    /// Replaces a `Sequence` by its value, and makes its statements real ones.
    fn flatten(&mut self, expr: &mut Expr, out: &mut Block) {
        if let ExprKind::Sequence(block, value) = &mut expr.kind {
            for stmt in std::mem::take(block) {
                self.statement(self.stmt(stmt.kind), out);
            }
            *expr = take(value);
        }
    }

    /// A branch of an expression, as statements that leave its value in `result`.
    fn branch(&mut self, result: Local, value: &mut Expr) -> Block {
        let mut block = Block::new();
        self.statement(self.assign(result, take(value)), &mut block);
        block
    }

    /// Afterwards `expr` holds nothing to hoist, and gives the same once `out` has run.
    fn hoist(&mut self, expr: &mut Expr, out: &mut Block) {
        match &mut expr.kind {
            ExprKind::Fork => {
                let result = self.temporary("forked");
                out.push(self.suspend(Suspension::Fork { result }));
                if let Some(arguments) = self.argument_array {
                    let callee = Callee::Library(&def::copy_arguments);
                    let copy = self.expr(ExprKind::Call(callee, vec![self.read(arguments, false)]));
                    out.push(
                        self.when(self.read(result, true), vec![self.assign(arguments, copy)]),
                    );
                }
                expr.kind = ExprKind::Local(result);
            }
            ExprKind::Call(callee, _) if self.graph.can_suspend(callee) => {
                self.children(expr, out);
                let result = self.temporary("result");
                out.push(self.suspend(Suspension::Call { result, call: take(expr) }));
                expr.kind = ExprKind::Local(result);
            }
            ExprKind::Logical(logical @ (Logical::And | Logical::Or), left, right)
                if self.is_marked(right) =>
            {
                let result = self.temporary("holds");
                out.append(&mut self.branch(result, left));
                let mut undecided = self.read(result, true);
                if *logical == Logical::Or {
                    undecided = self.expr(ExprKind::Not(Box::new(undecided)));
                }
                let rest = self.branch(result, right);
                out.push(self.when(undecided, rest));
                *expr = self.read(result, true);
            }
            ExprKind::Conditional(condition, then, otherwise)
                if self.is_marked(then) || self.is_marked(otherwise) =>
            {
                self.hoist(condition, out);
                let result = self.temporary("chosen");
                let (then, otherwise) = (self.branch(result, then), self.branch(result, otherwise));
                out.push(self.stmt(StmtKind::If { condition: take(condition), then, otherwise }));
                expr.kind = ExprKind::Local(result);
            }
            ExprKind::Detach(call) => self.children(call, out),
            ExprKind::Sequence(..) => {
                if self.is_marked(expr) {
                    self.flatten(expr, out);
                    self.hoist(expr, out);
                }
            }
            _ => self.children(expr, out),
        }
    }
}
