//! Statements.

use super::build::as_constant;
use super::function::Lowering;
use super::jump::{Enclosing, Jump};
use crate::{
    Block, Case, Comparison, Constant, Expr, ExprKind, Label, ResumeId, StmtKind, Suspension,
};
use gml2rs_runtime::abi::library::def;
use gml2rs_syntax::Span;
use gml2rs_syntax::ast::{self, BinaryOp, StmtKind as Written};

impl Lowering<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[ast::Stmt], out: &mut Block) {
        for statement in statements {
            self.statement(statement, out);
        }
    }

    pub(super) fn block(&mut self, statement: &ast::Stmt) -> Block {
        let mut block = Block::new();
        self.statement(statement, &mut block);
        block
    }

    pub(super) fn statement(&mut self, statement: &ast::Stmt, out: &mut Block) {
        let outer = self.statement_at;
        self.move_to(self.context.position(statement.span));
        self.stepped.clear();
        if let Some(kind) = self.statement_kind(statement, out) {
            out.push(self.stmt(kind));
        }
        self.move_to(outer);
    }

    /// Adds statements to `out`, and may give one more to follow them.
    fn statement_kind(&mut self, statement: &ast::Stmt, out: &mut Block) -> Option<StmtKind> {
        match &statement.kind {
            Written::Block(statements) => self.statements(statements, out),
            Written::Expr(expr) => self.expression_statement(expr, out),
            Written::Assign(target, None, value) => self.assignment(target, value, out),
            Written::Assign(target, Some(op), value) => {
                self.compound_assignment(target, *op, Some(value), out)
            }
            Written::Var(declarators) => self.var(declarators, out),
            Written::Globalvar(declarators) => {
                for declarator in declarators {
                    if let Some(value) = &declarator.value {
                        self.assignment(&name_expr(declarator.name), value, out);
                    }
                }
            }
            Written::Delete(target) => {
                self.assignment(target, &ast::Expr::new(ast::ExprKind::Omitted, target.span), out);
            }
            Written::Method(name, function) => self.method_statement(*name, *function, out),
            Written::If(condition, then, otherwise) => {
                return Some(StmtKind::If {
                    condition: self.condition(condition),
                    then: self.block(then),
                    otherwise: otherwise.as_ref().map(|it| self.block(it)).unwrap_or_default(),
                });
            }
            Written::For { init, condition, step, body } => {
                if let Some(init) = init {
                    self.statement(init, out);
                }
                return Some(self.for_loop(condition.as_ref(), step.as_deref(), body));
            }
            Written::DoUntil(body, condition) => return Some(self.do_until(body, condition)),
            Written::Repeat(count, body) => return Some(self.repeat(count, body, out)),
            Written::With(target, body) => return Some(self.with(target, body)),
            Written::Switch(subject, cases) => return Some(self.switch(subject, cases, out)),
            Written::Break => self.jump(Jump::Break, statement.span, out),
            Written::Continue => self.jump(Jump::Continue, statement.span, out),
            Written::Return(value) => {
                let value = value
                    .as_ref()
                    .map(|it| self.expression(it))
                    .unwrap_or_else(|| self.no_result());
                self.jump(Jump::Return(value), statement.span, out);
            }
            Written::Throw(value) => {
                let value = self.expression(value);
                return Some(StmtKind::Raise(self.library_call(&def::throw, vec![value])));
            }
            Written::Try { body, catch, finally } => {
                self.try_statement(body, catch.as_ref(), finally.as_deref(), out);
            }
            Written::Wait(duration) => {
                self.check_may_suspend("wait", statement.span);
                let cause = Suspension::Wait(self.expression(duration));
                return Some(StmtKind::Suspend { point: ResumeId(0), cause });
            }
        }
        None
    }

    pub(super) fn check_may_suspend(&mut self, word: &str, span: Span) {
        if self.function.fast {
            let error =
                gml2rs_syntax::Diagnostic::error(format!("a fast function cannot use `{word}`"))
                    .with_help("remove `#pragma fast`, or put `#pragma not_fast` in this function");
            self.context.diagnostics.push(error.at(span));
        }
    }

    fn expression_statement(&mut self, expr: &ast::Expr, out: &mut Block) {
        if let ast::ExprKind::Step { target, op, .. } = &expr.kind {
            return self.compound_assignment(target, *op, None, out);
        }
        // GameMaker code lists members this way before they exist, so the name is not read.
        if let ast::ExprKind::Name(name) = expr.kind {
            let message = format!("`{}` does nothing on its own", self.context.text(name));
            return self.context.diagnostics.warning(expr.span, message);
        }
        let value = self.expression(expr);
        out.push(self.stmt(StmtKind::Eval(value)));
    }

    fn var(&mut self, declarators: &[ast::Declarator], out: &mut Block) {
        for ast::Declarator { name, value } in declarators {
            self.move_to(self.context.position(name.span));
            self.declare_local(*name);
            if let Some(value) = value {
                let value = self.named_value(value, Some(name.symbol));
                let target = self.target(&name_expr(*name));
                self.assign(target, value, out);
            }
        }
    }

    fn loop_body(&mut self, label: Label, body: &ast::Stmt) -> Block {
        self.within(Enclosing::Loop(label), |lowering| lowering.block(body)).0
    }

    fn for_loop(
        &mut self,
        condition: Option<&ast::Expr>,
        step: Option<&ast::Stmt>,
        body: &ast::Stmt,
    ) -> StmtKind {
        let label = self.new_label();
        let condition = condition
            .map(|condition| self.condition(condition))
            .filter(|condition| as_constant(condition) != Some(Constant::Bool(true)));
        let step = step
            .map(|step| self.within(Enclosing::LoopStep(label), |lowering| lowering.block(step)).0);
        StmtKind::Loop {
            label,
            condition,
            body: self.loop_body(label, body),
            step: step.unwrap_or_default(),
        }
    }

    fn do_until(&mut self, body: &ast::Stmt, condition: &ast::Expr) -> StmtKind {
        let label = self.new_label();
        let body = self.loop_body(label, body);
        let start = self.statement_at;
        self.move_to(self.context.position(condition.span));
        let condition = self.condition(condition);
        let test = self.if_then(condition, vec![self.stmt(StmtKind::Break(label))]);
        self.move_to(start);
        StmtKind::Loop { label, condition: None, body, step: vec![test] }
    }

    fn repeat(&mut self, count: &ast::Expr, body: &ast::Stmt, out: &mut Block) -> StmtKind {
        let count = self.expression(count);
        let count = self.library_call(&def::repeat_count, vec![count]);
        let remaining = self.temporary("remaining");
        out.push(self.assign_local(remaining, count));
        let label = self.new_label();
        let one_fewer = self.operate(BinaryOp::Subtract, self.local(remaining), self.real(1.0));
        StmtKind::Loop {
            label,
            condition: Some(self.compare(
                Comparison::Greater,
                self.local(remaining),
                self.real(0.0),
            )),
            body: self.loop_body(label, body),
            step: vec![self.assign_local(remaining, one_fewer)],
        }
    }

    fn with(&mut self, target: &ast::Expr, body: &ast::Stmt) -> StmtKind {
        let target = self.object(target);
        let label = self.new_label();
        self.with_depth += 1;
        let body = self.loop_body(label, body);
        self.with_depth -= 1;
        StmtKind::With { label, target, body }
    }

    fn switch(&mut self, subject: &ast::Expr, written: &[ast::Case], out: &mut Block) -> StmtKind {
        let subject = self.expression(subject);
        // All labels are lowered first, to learn whether one of them assigns the subject.
        let labels: Vec<Option<Expr>> =
            written.iter().map(|case| case.label.as_ref().map(|it| self.expression(it))).collect();
        let subject = self.stabilise("subject", subject, out);
        let label = self.new_label();
        let (mut cases, mut default, mut arms) = (Vec::new(), None, Vec::<Block>::new());
        for (case, value) in written.iter().zip(labels) {
            if !arms.last().is_some_and(Vec::is_empty) {
                arms.push(Block::new());
            }
            let arm = arms.len() - 1;
            if let Some(value) = value {
                let at = value.at;
                let kind = ExprKind::Compare(
                    Comparison::Equal,
                    Box::new(subject.clone()),
                    Box::new(value),
                );
                cases.push(Case { test: Expr { kind, at }, arm });
            } else if default.replace(arm).is_some() {
                self.error(case.span, "this `switch` already has a `default`");
            }
            self.within(Enclosing::Switch(label), |lowering| {
                lowering.statements(&case.body, &mut arms[arm])
            });
        }
        StmtKind::Switch { label, cases, default, arms }
    }
}

pub(super) fn name_expr(name: ast::Name) -> ast::Expr {
    ast::Expr::new(ast::ExprKind::Name(name.symbol), name.span)
}
