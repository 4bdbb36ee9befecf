//! Walking statements and expressions.

use crate::{Block, Callee, Create, Expr, ExprKind, Local, Place, Stmt, StmtKind, Suspension};

/// Writes the shallow walks once for `&` and once for `&mut`.
macro_rules! shallow_walks {
    ($child:ident, $expr:ident, $block:ident, $nested:ident, $assigned:ident $(, $mut:tt)?) => {
        impl Expr {
            /// The direct operands, in evaluation order. For a `Sequence` these are the
            /// expressions of its statements, then its value.
            pub fn $child<'a>(&'a $($mut)? self, visit: &mut impl FnMut(&'a $($mut)? Expr)) {
                match &$($mut)? self.kind {
                    ExprKind::Constant(_)
                    | ExprKind::Local(_)
                    | ExprKind::Global(..)
                    | ExprKind::Static(..)
                    | ExprKind::Scope(_)
                    | ExprKind::Function(_)
                    | ExprKind::Import(_)
                    | ExprKind::Fork => {}
                    ExprKind::Member(operand, ..)
                    | ExprKind::Negate(operand)
                    | ExprKind::Truth(operand)
                    | ExprKind::Not(operand)
                    | ExprKind::Detach(operand) => visit(operand),
                    ExprKind::Element(left, right, _)
                    | ExprKind::Arithmetic(_, left, right)
                    | ExprKind::Bitwise(_, left, right)
                    | ExprKind::Compare(_, left, right)
                    | ExprKind::Logical(_, left, right) => {
                        visit(left);
                        visit(right);
                    }
                    ExprKind::Conditional(condition, then, otherwise) => {
                        visit(condition);
                        visit(then);
                        visit(otherwise);
                    }
                    ExprKind::Array(values) | ExprKind::Struct(_, values) => {
                        values.into_iter().for_each(visit);
                    }
                    ExprKind::Call(callee, arguments) => {
                        if let Callee::Value(operand)
                        | Callee::Using(operand)
                        | Callee::Method(operand, _)
                        | Callee::New(operand) = callee
                        {
                            visit(operand);
                        }
                        arguments.into_iter().for_each(visit);
                    }
                    ExprKind::Sequence(block, value) => {
                        $nested(block, visit);
                        visit(value);
                    }
                }
            }
        }

        fn $nested<'a>(block: &'a $($mut)? Block, visit: &mut impl FnMut(&'a $($mut)? Expr)) {
            for stmt in block {
                match &$($mut)? stmt.kind {
                    StmtKind::SetElement { array, index, value, create } => {
                        [array, index, value].into_iter().for_each(&mut *visit);
                        if let Some(create) = create {
                            $nested(&$($mut)? create.store, visit);
                        }
                    }
                    other => other.$expr(visit),
                }
            }
        }

        impl StmtKind {
            fn $expr<'a>(&'a $($mut)? self, visit: &mut impl FnMut(&'a $($mut)? Expr)) {
                match self {
                    StmtKind::Assign(Place::Member(object, _), value) => {
                        visit(object);
                        visit(value);
                    }
                    StmtKind::Eval(value)
                    | StmtKind::Assign(_, value)
                    | StmtKind::Return(value)
                    | StmtKind::Raise(value)
                    | StmtKind::If { condition: value, .. }
                    | StmtKind::Loop { condition: Some(value), .. }
                    | StmtKind::With { target: value, .. }
                    | StmtKind::Suspend {
                        cause: Suspension::Wait(value) | Suspension::Call { call: value, .. },
                        ..
                    } => visit(value),
                    StmtKind::SetElement { array, index, value, .. } => {
                        [array, index, value].into_iter().for_each(visit);
                    }
                    StmtKind::Switch { cases, .. } => {
                        cases.into_iter().for_each(|case| visit(&$($mut)? case.test));
                    }
                    StmtKind::Loop { condition: None, .. }
                    | StmtKind::Suspend { cause: Suspension::Fork { .. }, .. }
                    | StmtKind::Labelled(..)
                    | StmtKind::Break(_)
                    | StmtKind::Continue(_)
                    | StmtKind::Try { .. } => {}
                }
            }
        }

        impl Stmt {
            /// The statement's own expressions, in evaluation order.
            pub fn $expr<'a>(&'a $($mut)? self, visit: &mut impl FnMut(&'a $($mut)? Expr)) {
                self.kind.$expr(visit);
            }

            /// The local that the statement itself may assign.
            pub fn $assigned(&$($mut)? self) -> Option<&$($mut)? Local> {
                match &$($mut)? self.kind {
                    StmtKind::Assign(Place::Local(local), _)
                    | StmtKind::Try { caught: local, .. }
                    | StmtKind::Suspend { cause: Suspension::Fork { result: local }, .. }
                    | StmtKind::Suspend { cause: Suspension::Call { result: local, .. }, .. }
                    | StmtKind::SetElement { create: Some(Create { local, .. }), .. } => Some(local),
                    _ => None,
                }
            }

            /// The blocks directly inside, in source order. A `Create::store` is one.
            pub fn $block<'a>(&'a $($mut)? self, visit: &mut impl FnMut(&'a $($mut)? Block)) {
                match &$($mut)? self.kind {
                    StmtKind::If { then: first, otherwise: second, .. }
                    | StmtKind::Loop { body: first, step: second, .. }
                    | StmtKind::Try { body: first, handler: second, .. } => {
                        visit(first);
                        visit(second);
                    }
                    StmtKind::With { body, .. } | StmtKind::Labelled(_, body) => visit(body),
                    StmtKind::Switch { arms, .. } => arms.into_iter().for_each(visit),
                    StmtKind::SetElement { create: Some(create), .. } => {
                        visit(&$($mut)? create.store);
                    }
                    StmtKind::SetElement { create: None, .. }
                    | StmtKind::Eval(_)
                    | StmtKind::Assign(..)
                    | StmtKind::Break(_)
                    | StmtKind::Continue(_)
                    | StmtKind::Return(_)
                    | StmtKind::Raise(_)
                    | StmtKind::Suspend { .. } => {}
                }
            }
        }
    };
}

shallow_walks!(for_each_child, for_each_expr, for_each_block, sequence_exprs, assigned_local);
shallow_walks!(
    for_each_child_mut,
    for_each_expr_mut,
    for_each_block_mut,
    sequence_exprs_mut,
    assigned_local_mut,
    mut
);

impl Expr {
    /// This expression and all below it, each before its operands.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }

    /// Whether `test` holds for this expression or any below it.
    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(&mut |child| found = found || child.any(test));
        found
    }

    /// Every statement in the `Sequence`s of this expression.
    pub fn walk_stmts<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        match &self.kind {
            ExprKind::Sequence(block, value) => {
                walk_stmts(block, visit);
                value.walk_stmts(visit);
            }
            _ => self.for_each_child(&mut |child| child.walk_stmts(visit)),
        }
    }
}

/// Every statement, also those in a `Sequence` or a `Create`, each before those inside it.
pub fn walk_stmts<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.for_each_expr(&mut |expr| expr.walk_stmts(visit));
        stmt.for_each_block(&mut |inner| walk_stmts(inner, visit));
    }
}

/// Every expression, each before its operands.
pub fn walk_exprs<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Expr)) {
    for stmt in block {
        stmt.for_each_expr(&mut |expr| expr.walk(visit));
        stmt.for_each_block(&mut |inner| walk_exprs(inner, visit));
    }
}
