//! Small constructors of IR nodes, at the position being lowered.

use super::fold;
use super::function::Lowering;
use crate::{Block, Callee, Comparison, Constant, Expr, ExprKind, Local, Place, Stmt, StmtKind};
use gml2rs_runtime::abi::library;

/// A value as a condition.
pub(super) fn truth(value: Expr) -> Expr {
    let at = value.at;
    let kind = match as_constant(&value).and_then(fold::truth) {
        Some(holds) => ExprKind::Constant(Constant::Bool(holds)),
        None if value.is_bool() => return value,
        None => ExprKind::Truth(Box::new(value)),
    };
    Expr { kind, at }
}

pub(super) fn as_constant(value: &Expr) -> Option<Constant> {
    match value.kind {
        ExprKind::Constant(constant) => Some(constant),
        _ => None,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn expr(&self, kind: ExprKind) -> Expr {
        Expr { kind, at: self.at }
    }

    pub(super) fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt { kind, at: self.statement_at }
    }

    pub(super) fn constant(&self, constant: Constant) -> Expr {
        self.expr(ExprKind::Constant(constant))
    }

    pub(super) fn real(&self, number: f64) -> Expr {
        self.constant(Constant::Real(number))
    }

    pub(super) fn string(&mut self, text: &str) -> Expr {
        let name = self.context.tables.name(text);
        self.constant(Constant::String(name))
    }

    pub(super) fn local(&self, local: Local) -> Expr {
        self.expr(ExprKind::Local(local))
    }

    pub(super) fn compare(&self, comparison: Comparison, left: Expr, right: Expr) -> Expr {
        self.expr(ExprKind::Compare(comparison, Box::new(left), Box::new(right)))
    }

    pub(super) fn conditional(&self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        self.expr(ExprKind::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise)))
    }

    pub(super) fn call(&mut self, callee: Callee, arguments: Vec<Expr>) -> Expr {
        self.effects += 1;
        self.expr(ExprKind::Call(callee, arguments))
    }

    pub(super) fn library_call(
        &mut self,
        function: &'static library::Function,
        arguments: Vec<Expr>,
    ) -> Expr {
        self.call(Callee::Library(function), arguments)
    }

    pub(super) fn sequence(&self, before: Block, value: Expr) -> Expr {
        if before.is_empty() {
            value
        } else {
            self.expr(ExprKind::Sequence(before, Box::new(value)))
        }
    }

    pub(super) fn assign_local(&self, local: Local, value: Expr) -> Stmt {
        self.stmt(StmtKind::Assign(Place::Local(local), value))
    }

    pub(super) fn if_then(&self, condition: Expr, then: Block) -> Stmt {
        self.stmt(StmtKind::If { condition, then, otherwise: Block::new() })
    }

    /// Evaluates a value now, and gives an expression that reads it back.
    pub(super) fn store_in_temporary(
        &mut self,
        purpose: &str,
        value: Expr,
        out: &mut Block,
    ) -> Expr {
        let temporary = self.temporary(purpose);
        out.push(self.assign_local(temporary, value));
        self.local(temporary)
    }

    /// Gives an expression that reads the same value each time, until the statement ends.
    pub(super) fn stabilise(&mut self, purpose: &str, value: Expr, out: &mut Block) -> Expr {
        match value.kind {
            ExprKind::Constant(_)
            | ExprKind::Scope(_)
            | ExprKind::Function(_)
            | ExprKind::Import(_) => value,
            ExprKind::Local(local) if !self.stepped.contains(&local) => value,
            _ => self.store_in_temporary(purpose, value, out),
        }
    }
}
