//! Statements, apart from `switch` and resume points.

use super::expression::find_undefined_test;
use super::resume::find_last_entry;
use super::{Builder, Enclosing};
use crate::intrinsics::{self, Flow};
use crate::mir::{Constant, Label, Op, Stmt, Type, ValueId};
use gml2rs_ir::{self as ir, Callee, Caught, Expr, ExprKind, Local, Logical, Place, StmtKind};

impl Builder<'_> {
    pub(super) fn build_statement(&mut self, stmt: &ir::Stmt) {
        self.set_line(stmt.at.line);
        match &stmt.kind {
            StmtKind::Eval(_) | StmtKind::Assign(..) | StmtKind::SetElement { .. } => {
                self.build_simple_statement(stmt);
            }
            StmtKind::If { condition, then, otherwise } => {
                self.build_if_statement(condition, then, otherwise);
            }
            StmtKind::Loop { label, condition, body, step } => {
                self.build_loop_statement(stmt, *label, condition.as_ref(), body, step);
            }
            StmtKind::With { label, target, body } => self.build_with(stmt, *label, target, body),
            StmtKind::Switch { label, cases, default, arms } => {
                self.build_breakable(*label, |builder, end| {
                    builder.build_switch(cases, *default, arms, end);
                });
            }
            StmtKind::Labelled(label, body) => {
                self.build_breakable(*label, |builder, _| builder.build_statements(body));
            }
            StmtKind::Try { body, caught, form, handler } => {
                self.build_try_statement(body, *caught, *form, handler);
            }
            StmtKind::Suspend { point, cause } => self.build_suspend(*point, cause),
            StmtKind::Break(label) => {
                let index = self.leave_withs_inside(Some(*label));
                self.jump(self.enclosing[index].break_target, None);
            }
            StmtKind::Continue(label) => {
                let index = self.leave_withs_inside(Some(*label));
                self.jump(self.enclosing[index].continue_target, None);
            }
            StmtKind::Return(value) => {
                let value = self.build_value(value);
                self.leave_withs_inside(None);
                self.terminate(Stmt::Return(value));
            }
            StmtKind::Raise(call) => {
                let outer_site = self.site;
                self.set_site(stmt.at.line, true);
                self.build_suspending_call(call);
                self.terminate(Stmt::Throw(Some(self.site)));
                self.site = outer_site;
            }
        }
    }

    /// Builds one of the statements that can also be inside an expression.
    pub(super) fn build_simple_statement(&mut self, stmt: &ir::Stmt) {
        match &stmt.kind {
            StmtKind::Eval(expr) => _ = self.build_value(expr),
            StmtKind::Assign(place, value) => {
                let mut arguments = Vec::new();
                let op = match place {
                    Place::Local(local) => {
                        let value = self.build_value(value);
                        return self.assign(*local, value);
                    }
                    Place::Global(global) => Op::SetGlobal(*global),
                    Place::Static(slot) => Op::SetStatic(self.function.id, *slot),
                    Place::Member(object, name) => {
                        arguments.push(self.build_value(object));
                        Op::SetMember(*name)
                    }
                };
                arguments.push(self.build_value(value));
                self.emit(op, arguments, Type::Unit);
            }
            StmtKind::SetElement { array, index, value, create } => {
                let arguments = [array, index, value].map(|it| self.build_value(it)).into();
                let Some(create) = create else {
                    self.emit(Op::SetElement, arguments, Type::Unit);
                    return;
                };
                let created = self.emit(Op::SetElementOrCreate, arguments, Type::Value);
                let existed = self.emit(Op::IsUndefined, vec![created], Type::Bool);
                self.build_if(
                    existed,
                    |_| {},
                    |builder| {
                        builder.set_site(builder.function.sites[builder.site].line, true);
                        builder.assign(create.local, created);
                        create.store.iter().for_each(|it| builder.build_simple_statement(it));
                    },
                );
            }
            _ => unreachable!("an expression holds only simple statements"),
        }
    }

    /// Builds `if (condition) body`, so that each conjunct dominates the body.
    pub(super) fn build_conjunction(&mut self, condition: &Expr, body: &mut dyn FnMut(&mut Self)) {
        if let ExprKind::Logical(Logical::And, left, right) = &condition.kind {
            return self.build_conjunction(left, &mut |it| it.build_conjunction(right, body));
        }
        let condition = self.build_condition(condition);
        self.build_if(condition, body, |_| {});
    }

    fn build_if_statement(&mut self, condition: &Expr, then: &[ir::Stmt], otherwise: &[ir::Stmt]) {
        let last_in_then = self.find_last_entry_in(then);
        let has_entries = last_in_then.or(self.find_last_entry_in(otherwise)).is_some();
        if matches!(condition.kind, ExprKind::Logical(Logical::And, ..)) && !has_entries {
            self.build_labeled(|builder, end| {
                builder.build_conjunction(condition, &mut |builder| {
                    builder.build_statements(then);
                    builder.jump(end, None);
                });
                builder.build_statements(otherwise);
            });
            return;
        }
        let test = if has_entries {
            let is_running = self.test_reaches(0);
            let test_then = |it: &mut Self| it.test_reaches(last_in_then.unwrap_or(0));
            self.build_select(is_running, |it| it.build_condition(condition), test_then)
        } else {
            self.build_condition(condition)
        };
        let defaulted = find_undefined_test(condition).filter(|local| {
            !has_entries && then.iter().any(|stmt| stmt.assigned_local() == Some(local))
        });
        let runs_once =
            matches!(&condition.kind, ExprKind::Truth(call) if has_flow(call, Flow::BeginsStatics));
        self.build_if(
            test,
            |builder| {
                if runs_once {
                    builder.set_site(builder.function.sites[builder.site].line, true);
                }
                builder.build_statements(then);
            },
            |builder| {
                if let Some(local) = defaulted {
                    let value = builder.read_defined(local);
                    builder.assign(local, value);
                }
                builder.build_statements(otherwise);
            },
        );
    }

    fn build_breakable(&mut self, label: ir::Label, build: impl FnOnce(&mut Self, Label)) {
        self.build_labeled(|builder, end| {
            let enclosing =
                Enclosing { label, break_target: end, continue_target: end, outer_scopes: None };
            builder.enclosing.push(enclosing);
            build(builder, end);
            builder.enclosing.pop();
        });
    }

    /// Builds the loop of `stmt`. `build_iteration` is given the label that leaves it.
    fn build_repetition(
        &mut self,
        stmt: &ir::Stmt,
        label: ir::Label,
        build_iteration: impl FnOnce(&mut Self, Label),
    ) {
        let mut assigned = self.find_assigned_locals(std::slice::from_ref(stmt));
        assigned.extend(find_last_entry(stmt).map(|_| self.resume_local()));
        self.build_breakable(label, |builder, end| {
            builder.build_loop(&assigned, |builder| build_iteration(builder, end));
        });
    }

    /// Builds the body of the innermost loop, which `continue` leaves.
    fn build_body(&mut self, body: &[ir::Stmt]) {
        self.build_labeled(|builder, next| {
            builder.enclosing.last_mut().expect("a loop encloses its body").continue_target = next;
            builder.build_statements(body);
        });
    }

    fn build_safepoint(&mut self, stmt: &ir::Stmt) {
        if self.is_reachable {
            self.set_line(stmt.at.line);
            self.emit(Op::Safepoint, vec![], Type::Unit);
        }
    }

    /// Jumps to `end` unless `condition` holds.
    fn build_loop_test(&mut self, condition: &Expr, end: Label) {
        if let ExprKind::Logical(Logical::And, left, right) = &condition.kind {
            self.build_loop_test(left, end);
            return self.build_loop_test(right, end);
        }
        let condition = self.build_condition(condition);
        self.build_if(condition, |_| {}, |builder| builder.jump(end, None));
    }

    fn build_loop_statement(
        &mut self,
        stmt: &ir::Stmt,
        label: ir::Label,
        condition: Option<&Expr>,
        body: &[ir::Stmt],
        step: &[ir::Stmt],
    ) {
        self.build_repetition(stmt, label, |builder, end| {
            if let Some(condition) = condition {
                builder.build_before_entries(stmt, |it| it.build_loop_test(condition, end));
            }
            match builder.find_last_entry_in(step) {
                Some(_) => {
                    let last = builder.find_last_entry_in(body).unwrap_or(0);
                    builder.build_skippable(last, |builder| builder.build_body(body));
                }
                None => builder.build_body(body),
            }
            builder.build_statements(step);
            builder.build_safepoint(stmt);
        });
    }

    fn build_with(&mut self, stmt: &ir::Stmt, label: ir::Label, target: &Expr, body: &[ir::Stmt]) {
        let outer_scopes = self.read_scopes();
        let begin = |builder: &mut Self| {
            let target = builder.build_value(target);
            builder.emit(Op::WithBegin, vec![target], Type::Unit);
            target
        };
        let target_value = match find_last_entry(stmt) {
            Some(_) => {
                let is_running = self.test_reaches(0);
                self.build_select(is_running, begin, |it| it.constant(Constant::Placeholder))
            }
            None => begin(self),
        };
        let has_one_target = matches!(target.kind, ExprKind::Scope(_) | ExprKind::Struct(..))
            || has_flow(target, Flow::Instance);
        let build_iteration = |builder: &mut Self, end| {
            builder.enclosing.last_mut().expect("a loop encloses its body").outer_scopes =
                Some(outer_scopes);
            builder.build_before_entries(stmt, |builder| {
                let has_next = builder.emit(Op::WithNext, vec![], Type::Bool);
                builder.build_if(has_next, |_| {}, |builder| builder.jump(end, None));
            });
            builder.enter_with_scopes(target_value, outer_scopes[0]);
            builder.build_body(body);
            if !has_one_target {
                builder.build_safepoint(stmt);
            }
        };
        self.build_try(
            |builder| builder.build_repetition(stmt, label, build_iteration),
            |builder| {
                builder.end_with(outer_scopes);
                builder.terminate(Stmt::Throw(None));
            },
        );
        if self.is_reachable {
            self.end_with(outer_scopes);
        }
    }

    fn has_scope_variables(&self) -> bool {
        self.variables[self.this_local().index()].is_some()
    }

    /// Sets the scopes to those of the world, or to `known` where they are in SSA form.
    fn set_scopes(&mut self, this: ValueId, known_other: ValueId) {
        let other = match self.has_scope_variables() {
            true => self.emit(Op::CurrentOther, vec![known_other], Type::Value),
            false => known_other,
        };
        self.assign(self.this_local(), this);
        self.assign(self.other_local(), other);
    }

    fn enter_with_scopes(&mut self, target: ValueId, outer_this: ValueId) {
        let this = self.emit(Op::CurrentSelf, vec![target], Type::Value);
        self.set_scopes(this, outer_this);
    }

    fn end_with(&mut self, [outer_this, outer_other]: [ValueId; 2]) {
        self.emit(Op::WithEnd, vec![], Type::Unit);
        let this = match self.has_scope_variables() {
            true => self.emit(Op::CurrentSelf, vec![outer_this], Type::Value),
            false => outer_this,
        };
        self.set_scopes(this, outer_other);
    }

    /// Ends each `with` inside the statement that has `label`, or inside the function. Returns the
    /// index of that statement in `enclosing`.
    fn leave_withs_inside(&mut self, label: Option<ir::Label>) -> usize {
        for index in (0..self.enclosing.len()).rev() {
            if Some(self.enclosing[index].label) == label {
                return index;
            }
            if let Some(scopes) = self.enclosing[index].outer_scopes {
                self.end_with(scopes);
            }
        }
        0
    }

    fn build_try_statement(
        &mut self,
        body: &[ir::Stmt],
        caught: Local,
        form: Caught,
        handler: &[ir::Stmt],
    ) {
        let catch = Op::Catch(self.is_read[caught.index()].then_some(form));
        self.build_labeled(|builder, end| {
            let build_body = |builder: &mut Self| {
                builder.build_try(
                    |builder| {
                        builder.build_statements(body);
                        builder.jump(end, None);
                    },
                    |builder| {
                        builder.mark_running();
                        let error = builder.emit(catch, vec![], Type::Value);
                        builder.assign(caught, error);
                    },
                );
            };
            match builder.find_last_entry_in(handler) {
                Some(_) => {
                    let last_in_body = builder.find_last_entry_in(body).unwrap_or(0);
                    builder.build_skippable(last_in_body, build_body);
                }
                None => build_body(builder),
            }
            builder.build_statements(handler);
        });
    }
}

/// Whether `expr` is a call of a library function that has this `flow`.
fn has_flow(expr: &Expr, flow: Flow) -> bool {
    matches!(expr.kind, ExprKind::Call(Callee::Library(function), _) if intrinsics::get_flow(function) == flow)
}
