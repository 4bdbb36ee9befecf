//! Makes sure that every local is assigned before it is read.
//!
//! A local that some path reads first gets a value at the function's entry: 0 in legacy code, and
//! in modern code a mark that those reads turn into an error. Code that no path reaches is dropped.

use super::tables::Tables;
use crate::{
    Block, Callee, Constant, Dialect, Expr, ExprKind, Function, Label, Local, LocalInfo, Missing,
    Place, Stmt, StmtKind, Suspension,
};
use gml2rs_runtime::abi::library::def;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub(super) fn assign_before_use(function: &mut Function, tables: &mut Tables) {
    let mut walk = Walk {
        locals: &function.locals,
        dialect: function.dialect,
        tables,
        assigned: Assigned(Some(vec![0; function.locals.len().div_ceil(64)])),
        at_break: FxHashMap::default(),
        at_continue: FxHashMap::default(),
        read_first: BTreeSet::new(),
    };
    let parameters = (0..function.parameters).map(Local);
    for local in parameters.chain(function.argument_count).chain(function.argument_array) {
        walk.assigned.insert(local);
    }
    walk.block(&mut function.body);

    let at = function.at;
    let entry = walk.read_first.iter().map(|&local| {
        let value = Expr { kind: ExprKind::Constant(walk.initial_value(local)), at };
        Stmt { kind: StmtKind::Assign(Place::Local(local), value), at }
    });
    function.body.splice(..0, entry);
}

/// One bit for each local that every path to a point assigns. `None` where no path leads.
#[derive(Clone, Default)]
struct Assigned(Option<Vec<u64>>);

impl Assigned {
    fn insert(&mut self, local: Local) {
        if let Some(bits) = &mut self.0 {
            bits[local.index() / 64] |= 1 << (local.index() % 64);
        }
    }

    fn contains(&self, local: Local) -> bool {
        self.0.as_ref().is_none_or(|bits| bits[local.index() / 64] >> (local.index() % 64) & 1 == 1)
    }

    /// Adds the paths of `other` to those that lead here.
    fn merge(&mut self, other: Self) {
        match (&mut self.0, other.0) {
            (Some(bits), Some(other)) => {
                bits.iter_mut().zip(other).for_each(|(bits, other)| *bits &= other)
            }
            (None, other) => self.0 = other,
            (_, None) => {}
        }
    }
}

struct Walk<'a> {
    locals: &'a [LocalInfo],
    dialect: Dialect,
    tables: &'a mut Tables,
    assigned: Assigned,
    at_break: FxHashMap<Label, Assigned>,
    at_continue: FxHashMap<Label, Assigned>,
    read_first: BTreeSet<Local>,
}

impl Walk<'_> {
    fn initial_value(&self, local: Local) -> Constant {
        match self.dialect {
            // A temporary of `finally` is only read on the paths that assigned it.
            _ if self.locals[local.index()].temporary => Constant::Undefined,
            Dialect::Legacy => Constant::Real(0.0),
            Dialect::Modern => Constant::Unset,
        }
    }

    fn block(&mut self, block: &mut Block) {
        block.retain_mut(|statement| {
            let is_reached = self.assigned.0.is_some();
            if is_reached {
                self.statement(statement);
            }
            is_reached
        });
    }

    /// Walks code that may not run.
    fn optional(&mut self, walk: impl FnOnce(&mut Self)) {
        let before = self.assigned.clone();
        walk(self);
        self.assigned = before;
    }

    /// Walks two blocks of which one runs.
    fn either(&mut self, first: &mut Block, second: &mut Block, assigned_in_second: Option<Local>) {
        let before = self.assigned.clone();
        self.block(first);
        let after_first = std::mem::replace(&mut self.assigned, before);
        if let Some(local) = assigned_in_second {
            self.assigned.insert(local);
        }
        self.block(second);
        self.assigned.merge(after_first);
    }

    fn join_breaks(&mut self, label: Label) {
        self.assigned.merge(self.at_break.remove(&label).unwrap_or_default());
    }

    fn statement(&mut self, statement: &mut Stmt) {
        match &mut statement.kind {
            StmtKind::Eval(value) => self.expr(value),
            StmtKind::Assign(place, value) => {
                if let Place::Member(object, _) = place {
                    self.expr(object);
                }
                self.expr(value);
                if let Place::Local(local) = place {
                    self.assigned.insert(*local);
                }
            }
            StmtKind::SetElement { array, index, value, create } => {
                let root = match create {
                    Some(_) => self.creatable_array(array),
                    None => {
                        self.expr(array);
                        None
                    }
                };
                self.expr(index);
                self.expr(value);
                if let Some(create) = create.as_mut().filter(|create| !create.store.is_empty()) {
                    self.optional(|walk| {
                        walk.assigned.insert(create.local);
                        walk.block(&mut create.store);
                    });
                }
                if let Some(local) = root {
                    self.assigned.insert(local);
                }
            }
            StmtKind::If { condition, then, otherwise } => {
                self.expr(condition);
                self.either(then, otherwise, None);
            }
            // A later round of a loop starts with no less assigned than the first.
            StmtKind::Loop { label, condition, body, step } => {
                let after_test = condition.as_mut().map(|condition| {
                    self.expr(condition);
                    self.assigned.clone()
                });
                self.block(body);
                self.assigned.merge(self.at_continue.remove(label).unwrap_or_default());
                self.block(step);
                self.assigned = after_test.unwrap_or_default();
                self.join_breaks(*label);
            }
            StmtKind::With { target, body, .. } => {
                self.expr(target);
                self.optional(|walk| walk.block(body));
            }
            StmtKind::Switch { label, cases, default, arms } => {
                self.optional(|walk| cases.iter_mut().for_each(|case| walk.expr(&mut case.test)));
                let entry = self.assigned.clone();
                for arm in arms {
                    self.assigned = entry.clone();
                    self.block(arm);
                }
                if default.is_none() {
                    self.assigned = entry;
                }
                self.join_breaks(*label);
            }
            StmtKind::Labelled(label, body) => {
                self.block(body);
                self.join_breaks(*label);
            }
            StmtKind::Break(label) => {
                self.at_break.entry(*label).or_default().merge(std::mem::take(&mut self.assigned))
            }
            StmtKind::Continue(label) => {
                self.at_continue
                    .entry(*label)
                    .or_default()
                    .merge(std::mem::take(&mut self.assigned));
            }
            StmtKind::Return(value) | StmtKind::Raise(value) => {
                self.expr(value);
                self.assigned = Assigned::default();
            }
            StmtKind::Try { body, caught, handler, .. } => {
                self.either(body, handler, Some(*caught))
            }
            StmtKind::Suspend { cause: Suspension::Wait(duration), .. } => self.expr(duration),
            StmtKind::Suspend { .. } => {
                unreachable!("only `wait` suspends before the suspension pass")
            }
        }
    }

    /// Walks an array that will be created if it is missing, and gives the local at its root.
    fn creatable_array(&mut self, array: &mut Expr) -> Option<Local> {
        match &mut array.kind {
            ExprKind::Local(local) => {
                self.note_read(*local);
                Some(*local)
            }
            ExprKind::Element(outer, index, Missing::Undefined) => {
                let root = self.creatable_array(outer);
                self.expr(index);
                root
            }
            _ => {
                self.expr(array);
                None
            }
        }
    }

    /// Gives whether the read may meet [`Constant::Unset`].
    fn note_read(&mut self, local: Local) -> bool {
        if self.assigned.contains(local) {
            return false;
        }
        self.read_first.insert(local);
        self.initial_value(local) == Constant::Unset
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            &mut ExprKind::Local(local) => {
                if self.note_read(local) {
                    let name = Constant::String(self.tables.name(&self.locals[local.index()].name));
                    let arguments =
                        vec![expr.clone(), Expr { kind: ExprKind::Constant(name), at: expr.at }];
                    expr.kind = ExprKind::Call(Callee::Library(&def::assigned), arguments);
                }
            }
            // It creates the array if the local is unset.
            ExprKind::Call(Callee::Library(function), arguments)
                if **function == def::get_writable_array =>
            {
                self.creatable_array(&mut arguments[0]);
            }
            // It may stand on a side of `&&` or `?` that does not run.
            ExprKind::Sequence(before, value) => self.optional(|walk| {
                walk.block(before);
                walk.expr(value);
            }),
            _ => expr.for_each_child_mut(&mut |operand| self.expr(operand)),
        }
    }
}
