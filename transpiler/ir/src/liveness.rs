//! Which locals may still be read at each resume point and loop head.
//!
//! Each pass runs backwards over the whole function once, and takes what a back edge needs from
//! the pass before. So the number of passes grows with the nesting of loops, not with its power.

use crate::{
    Expr, ExprKind, Function, Label, Local, Logical, Place, ResumeId, Stmt, StmtKind, Suspension,
};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

/// What a handler reads counts as live throughout its `try` body.
#[derive(Debug, Default)]
pub struct Liveness {
    heads: FxHashMap<Label, FixedBitSet>,
    points: FxHashMap<ResumeId, FixedBitSet>,
}

fn locals(set: Option<&FixedBitSet>) -> impl Iterator<Item = Local> {
    set.into_iter().flat_map(FixedBitSet::ones).map(|local| Local(local as u32))
}

impl Liveness {
    pub fn of(function: &Function) -> Liveness {
        let none = FixedBitSet::with_capacity(function.locals.len());
        let mut pass = Pass {
            found: Liveness::default(),
            grew: true,
            breaks: FxHashMap::default(),
            continues: FxHashMap::default(),
            handler: none.clone(),
        };
        while std::mem::take(&mut pass.grew) {
            pass.block(&function.body, &mut none.clone());
        }
        pass.found
    }

    /// The locals that are live before a `Loop` tests its condition, or a `With` moves to its next
    /// target, in ascending order.
    pub fn at_head(&self, label: Label) -> impl Iterator<Item = Local> {
        locals(self.heads.get(&label))
    }

    /// The locals that are live after a resume point, in ascending order, without its result.
    pub fn after_point(&self, point: ResumeId) -> impl Iterator<Item = Local> {
        locals(self.points.get(&point))
    }
}

/// Each method turns `live` from what is live after its code into what is live before it.
struct Pass {
    found: Liveness,
    grew: bool,
    breaks: FxHashMap<Label, FixedBitSet>,
    continues: FxHashMap<Label, FixedBitSet>,
    /// What the enclosing handlers read. `live` always includes it.
    handler: FixedBitSet,
}

impl Pass {
    fn assign(&self, local: Local, live: &mut FixedBitSet) {
        live.set(local.index(), self.handler.contains(local.index()));
    }

    fn block(&mut self, block: &[Stmt], live: &mut FixedBitSet) {
        block.iter().rev().for_each(|stmt| self.stmt(stmt, live));
    }

    fn before(&mut self, block: &[Stmt], after: &FixedBitSet) -> FixedBitSet {
        let mut live = after.clone();
        self.block(block, &mut live);
        live
    }

    /// What the last pass found at a loop's head.
    fn back_edge(&self, label: Label) -> FixedBitSet {
        self.found.heads.get(&label).unwrap_or(&self.handler).clone()
    }

    fn record_head(&mut self, label: Label, live: &FixedBitSet) {
        self.grew |= self.found.heads.insert(label, live.clone()).as_ref() != Some(live);
        self.continues.remove(&label);
        self.breaks.remove(&label);
    }

    fn jump(&self, target: Option<&FixedBitSet>, live: &mut FixedBitSet) {
        live.clone_from(&self.handler);
        target.into_iter().for_each(|target| live.union_with(target));
    }

    fn stmt(&mut self, stmt: &Stmt, live: &mut FixedBitSet) {
        match &stmt.kind {
            StmtKind::Assign(Place::Local(local), _) => self.assign(*local, live),
            StmtKind::SetElement { create: Some(create), .. } => {
                let mut creating = self.before(&create.store, live);
                self.assign(create.local, &mut creating);
                live.union_with(&creating);
            }
            StmtKind::Eval(_) | StmtKind::Assign(..) | StmtKind::SetElement { .. } => {}
            StmtKind::If { then, otherwise, .. } => {
                let taken = self.before(then, live);
                self.block(otherwise, live);
                live.union_with(&taken);
            }
            StmtKind::Loop { label, condition, body, step } => {
                let after = std::mem::replace(live, self.back_edge(*label));
                self.breaks.insert(*label, after.clone());
                self.block(step, live);
                self.continues.insert(*label, live.clone());
                self.block(body, live);
                if let Some(condition) = condition {
                    live.union_with(&after);
                    self.expr(condition, live);
                }
                return self.record_head(*label, live);
            }
            StmtKind::With { label, body, .. } => {
                let mut head = self.back_edge(*label);
                self.breaks.insert(*label, live.clone());
                self.continues.insert(*label, head.clone());
                self.block(body, &mut head);
                live.union_with(&head);
                self.record_head(*label, live);
            }
            StmtKind::Switch { label, cases, default, arms } => {
                self.breaks.insert(*label, live.clone());
                // Where each arm starts, from the end of the switch backwards.
                let mut starts = vec![live.clone()];
                for arm in arms.iter().rev() {
                    starts.push(self.before(arm, &starts[starts.len() - 1]));
                }
                starts.reverse();
                self.breaks.remove(label);
                live.clone_from(&starts[default.unwrap_or(arms.len())]);
                for case in cases.iter().rev() {
                    live.union_with(&starts[case.arm]);
                    self.expr(&case.test, live);
                }
                return;
            }
            StmtKind::Labelled(label, body) => {
                self.breaks.insert(*label, live.clone());
                self.block(body, live);
                self.breaks.remove(label);
            }
            StmtKind::Break(label) => self.jump(self.breaks.get(label), live),
            StmtKind::Continue(label) => self.jump(self.continues.get(label), live),
            StmtKind::Return(_) | StmtKind::Raise(_) => self.jump(None, live),
            StmtKind::Try { body, caught, handler, .. } => {
                let mut handling = self.before(handler, live);
                self.assign(*caught, &mut handling);
                live.union_with(&handling);
                let outer = std::mem::replace(&mut self.handler, handling);
                self.block(body, live);
                self.handler = outer;
            }
            StmtKind::Suspend { point, cause } => {
                if let Suspension::Fork { result } | Suspension::Call { result, .. } = cause {
                    live.remove(result.index());
                }
                self.found.points.insert(*point, live.clone());
            }
        }
        let mut operands = Vec::new();
        stmt.for_each_expr(&mut |operand| operands.push(operand));
        operands.into_iter().rev().for_each(|operand| self.expr(operand, live));
    }

    fn expr(&mut self, expr: &Expr, live: &mut FixedBitSet) {
        match &expr.kind {
            ExprKind::Local(local) => live.insert(local.index()),
            ExprKind::Sequence(block, value) => {
                self.expr(value, live);
                self.block(block, live);
            }
            ExprKind::Logical(Logical::And | Logical::Or, left, right) => {
                let skipped = live.clone();
                self.expr(right, live);
                live.union_with(&skipped);
                self.expr(left, live);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let mut taken = live.clone();
                self.expr(then, &mut taken);
                self.expr(otherwise, live);
                live.union_with(&taken);
                self.expr(condition, live);
            }
            _ => {
                let mut operands = Vec::new();
                expr.for_each_child(&mut |operand| operands.push(operand));
                operands.into_iter().rev().for_each(|operand| self.expr(operand, live));
            }
        }
    }
}
