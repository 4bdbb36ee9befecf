//! From a function's statements to instructions.

use super::instruction::{Branch, Op, Target};
use super::{Code, Point, Site};
use crate::activation::Header;
use crate::simple::{as_update, constant_value};
use gml2rs_ir::{
    Arithmetic, Case, Expr, ExprKind, Function, FunctionId, Label, Place, Position, ResumeId, Stmt,
    StmtKind, Suspension,
};
use gml2rs_runtime::abi::ResumePoint;

pub fn compile(function: &Function, id: FunctionId) -> Code {
    let point = |(point, number): (&gml2rs_ir::ResumePoint, u32)| Point {
        at: ResumePoint { function: id.0, point: number, with_depth: point.with_depth },
        saved: point.saved.as_slice().into(),
        op: 0,
    };
    let mut compiler = Compiler {
        points: function.resume_points.iter().zip(1..).map(point).collect(),
        ..Compiler::default()
    };
    compiler.block(&function.body);

    let Compiler { mut ops, mut sites, marks, points, deepest, .. } = compiler;
    let handlers = sites.iter_mut().filter_map(|site| site.handler.as_mut());
    for target in ops.iter_mut().filter_map(Op::target_mut).chain(handlers) {
        target.0 = marks[target.0 as usize];
    }
    Code {
        header: Header::new(function, id),
        ops: ops.into(),
        sites: sites.into(),
        points,
        slots: function.locals.len() + deepest + 1,
    }
}

/// A statement that `Break` or `Continue` can name.
struct Enclosing {
    label: Label,
    end: Target,
    next: Target,
    withs: u32,
}

#[derive(Default)]
pub(super) struct Compiler {
    ops: Vec<Op>,
    sites: Vec<Site>,
    marks: Vec<u32>,
    /// Whether a jump can reach the next instruction, which must then stay apart from the last.
    at_mark: bool,
    points: Box<[Point]>,
    /// How many operands are on the stack, and the most there have been.
    pub depth: usize,
    pub deepest: usize,
    line: u32,
    withs: u32,
    /// The innermost handler, and how many `with` statements are around it.
    handler: Option<(Target, u32)>,
    enclosing: Vec<Enclosing>,
}

fn completes(block: &[Stmt]) -> bool {
    use StmtKind::{Break, Continue, Raise, Return};
    !block.iter().any(|stmt| matches!(stmt.kind, Return(_) | Raise(_) | Break(_) | Continue(_)))
}

impl Compiler {
    pub fn emit(&mut self, op: Op, at: Position) {
        if let Some(last) = self.ops.last_mut().filter(|_| !self.at_mark)
            && let Some(fused) = last.followed_by(op)
        {
            return *last = fused;
        }
        self.at_mark = false;
        let (handler, outside) = self.handler.unzip();
        let withs = self.withs - outside.unwrap_or(0);
        self.ops.push(op);
        self.sites.push(Site { at, line: self.line, handler, withs });
    }

    pub fn mark(&mut self) -> Target {
        self.marks.push(0);
        Target(self.marks.len() as u32 - 1)
    }

    pub fn place(&mut self, mark: Target) {
        self.marks[mark.0 as usize] = self.ops.len() as u32;
        self.at_mark = true;
    }

    fn here(&mut self) -> Target {
        let mark = self.mark();
        self.place(mark);
        mark
    }

    fn block(&mut self, block: &[Stmt]) {
        let outer = self.line;
        for stmt in block {
            self.line = stmt.at.line;
            self.stmt(stmt);
            if !completes(std::slice::from_ref(stmt)) {
                break;
            }
        }
        self.line = outer;
    }

    /// Statements that report errors on the line of the one around them.
    pub fn inner_block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let (depth, at) = (self.depth, stmt.at);
        match &stmt.kind {
            StmtKind::Eval(value) => self.consume(value, Op::Pop, at),
            StmtKind::Raise(call) => self.expr(call),
            StmtKind::Assign(place, value) => match as_update(stmt) {
                Some((local, op, number)) => self.emit(Op::UpdateLocal(local, op, number), at),
                None => self.assign(place, value, at),
            },
            StmtKind::SetElement { create, .. } => {
                stmt.for_each_expr(&mut |operand| self.expr(operand));
                self.depth = depth;
                let Some(create) = create else { return self.emit(Op::SetElement, at) };
                let end = self.mark();
                self.emit(Op::SetElementOrCreate(create.local, end), at);
                self.inner_block(&create.store);
                self.place(end);
            }
            StmtKind::If { condition, then, otherwise } => {
                let (other, end) = (self.mark(), self.mark());
                self.branch(condition, Branch { when: false, to: other });
                self.block(then);
                if !otherwise.is_empty() && completes(then) {
                    self.emit(Op::Jump(end), at);
                }
                self.place(other);
                self.block(otherwise);
                self.place(end);
            }
            StmtKind::Loop { label, condition, body, step } => {
                self.repeat(*label, condition.as_ref(), body, step, at);
            }
            StmtKind::With { label, target, body } => self.with(*label, target, body, at),
            StmtKind::Switch { label, cases, default, arms } => {
                self.switch(*label, cases, *default, arms, at);
            }
            StmtKind::Labelled(label, body) => {
                self.breakable(*label, |this, _, _| this.block(body));
            }
            StmtKind::Break(label) | StmtKind::Continue(label) => {
                let found = self.enclosing.iter().rfind(|enclosing| enclosing.label == *label);
                let Enclosing { end, next, withs, .. } =
                    *found.expect("a jump is inside its label");
                (withs..self.withs).for_each(|_| self.emit(Op::WithEnd, at));
                let to = if matches!(stmt.kind, StmtKind::Break(_)) { end } else { next };
                self.emit(Op::Jump(to), at);
            }
            StmtKind::Return(value) => {
                self.expr(value);
                let around = (std::mem::take(&mut self.withs), self.handler.take());
                (0..around.0).for_each(|_| self.emit(Op::WithEnd, at));
                self.emit(Op::Return, at);
                (self.withs, self.handler) = around;
            }
            StmtKind::Try { body, caught, form, handler } => {
                let (catch, end) = (self.mark(), self.mark());
                let outer = self.handler.replace((catch, self.withs));
                self.block(body);
                self.handler = outer;
                self.emit(Op::Jump(end), at);
                self.place(catch);
                self.emit(Op::Catch(*caught, *form), at);
                self.block(handler);
                self.place(end);
            }
            StmtKind::Suspend { point, cause } => self.suspend(*point, cause, at),
        }
        self.depth = depth;
    }

    fn consume(&mut self, value: &Expr, op: Op, at: Position) {
        self.expr(value);
        self.emit(op, at);
    }

    fn assign(&mut self, place: &Place, value: &Expr, at: Position) {
        let op = match place {
            Place::Local(local) => {
                if let ExprKind::Constant(constant) = value.kind
                    && let Some(value) = constant_value(constant)
                {
                    return self.emit(Op::SetLocalConstant(*local, value), at);
                }
                Op::SetLocal(*local)
            }
            Place::Global(global) => Op::SetGlobal(*global),
            Place::Static(slot) => Op::SetStatic(*slot),
            Place::Member(object, name) => match object.kind {
                ExprKind::Scope(scope) => Op::SetScopeMember(scope, *name),
                _ => {
                    self.expr(object);
                    Op::SetMember(*name)
                }
            },
        };
        self.consume(value, op, at);
    }

    /// `inside` receives the marks that `Continue` and `Break` go to, and places the first.
    fn breakable(&mut self, label: Label, inside: impl FnOnce(&mut Self, Target, Target)) {
        let (next, end) = (self.mark(), self.mark());
        self.enclosing.push(Enclosing { label, end, next, withs: self.withs });
        inside(self, next, end);
        self.enclosing.pop();
        self.place(end);
    }

    fn repeat(
        &mut self,
        label: Label,
        condition: Option<&Expr>,
        body: &[Stmt],
        step: &[Stmt],
        at: Position,
    ) {
        self.breakable(label, |this, next, end| {
            let head = this.here();
            if let Some(condition) = condition {
                this.branch(condition, Branch { when: false, to: end });
            }
            this.block(body);
            this.place(next);
            if let [only] = step
                && only.at.line == at.line
                && let Some((local, Arithmetic::Add, number)) = as_update(only)
            {
                return this.emit(Op::StepAndRepeat(local, number, head), only.at);
            }
            this.block(step);
            this.emit(Op::Repeat(head), at);
        });
    }

    fn with(&mut self, label: Label, target: &Expr, body: &[Stmt], at: Position) {
        let advance = self.mark();
        self.consume(target, Op::WithBegin(advance), at);
        self.depth -= 1;
        self.withs += 1;
        self.breakable(label, |this, next, _| {
            let head = this.here();
            this.block(body);
            this.place(next);
            this.place(advance);
            this.emit(Op::WithNext(head), at);
        });
        self.emit(Op::WithEnd, at);
        self.withs -= 1;
    }

    fn switch(
        &mut self,
        label: Label,
        cases: &[Case],
        default: Option<usize>,
        arms: &[Vec<Stmt>],
        at: Position,
    ) {
        self.breakable(label, |this, _, end| {
            let starts: Vec<Target> = arms.iter().map(|_| this.mark()).collect();
            for case in cases {
                this.branch(&case.test, Branch { when: true, to: starts[case.arm] });
            }
            this.emit(Op::Jump(default.map_or(end, |arm| starts[arm])), at);
            for (arm, start) in arms.iter().zip(starts) {
                this.place(start);
                this.block(arm);
            }
        });
    }

    fn suspend(&mut self, point: ResumeId, cause: &Suspension, at: Position) {
        let result = match cause {
            Suspension::Wait(frames) => {
                self.consume(frames, Op::Wait(point), at);
                None
            }
            Suspension::Fork { result } => {
                self.emit(Op::Fork(point), at);
                Some(*result)
            }
            Suspension::Call { result, call } => {
                self.consume(call, Op::SaveIfWaiting(point), at);
                Some(*result)
            }
        };
        let point = &mut self.points[point.index()];
        point.op = self.ops.len() - 1;
        // The saved locals and the result are gathered on the operand stack.
        self.deepest = self.deepest.max(point.saved.len() + 1);
        if let Some(result) = result {
            self.emit(Op::SetLocal(result), at);
        }
    }
}
