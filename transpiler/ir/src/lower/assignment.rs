//! Assignments, compound assignments, `++` and `--`.

use super::build::truth;
use super::function::Lowering;
use super::target::Target;
use crate::{Block, Constant, Expr, ExprKind, Missing, Place, Scope};
use gml2rs_runtime::abi::library::def;
use gml2rs_syntax::ast::{self, BinaryOp, Name};

/// How many indexes `a[i][j]... = v` may have. Each level repeats those before it, to create its
/// array.
const MAX_CREATED_DIMENSIONS: usize = 32;

impl<'a> Lowering<'_, 'a> {
    fn assigned_target(&mut self, written: &ast::Expr) -> Target<'a> {
        let target = self.target(written);
        self.check_writable(&target, written.span);
        if let Target::Accessor { operands, .. } = &target {
            self.note_member_names(operands);
        }
        target
    }

    /// Notes the constant strings among the arguments of a call that sets a member by its name.
    pub(super) fn note_member_names(&mut self, arguments: &[Expr]) {
        for argument in arguments {
            if let ExprKind::Constant(Constant::String(name)) = argument.kind {
                self.context.unknown_calls.members.insert(name);
            } else if let ExprKind::Arithmetic(crate::Arithmetic::Add, start, _) = &argument.kind
                && let ExprKind::Constant(Constant::String(stem)) = start.kind
            {
                self.context.unknown_calls.numbered_members.insert(stem);
            }
        }
    }

    /// Makes it safe to use a target twice. If anything has had an effect since `effects` was
    /// noted, each operand that could change is evaluated now, into a temporary.
    pub(super) fn pin_operands(
        &mut self,
        target: &mut Target<'a>,
        effects: usize,
        out: &mut Block,
    ) {
        if self.effects != effects {
            target.for_each_operand(&mut |operand| {
                let value = std::mem::replace(operand, self.constant(Constant::Undefined));
                *operand = self.stabilise("operand", value, out);
            });
        }
    }

    pub(super) fn assignment(&mut self, written: &ast::Expr, value: &ast::Expr, out: &mut Block) {
        let effects = self.effects;
        let mut target = self.assigned_target(written);
        let name = match written.kind {
            ast::ExprKind::Name(symbol) | ast::ExprKind::Member(_, Name { symbol, .. }) => {
                Some(symbol)
            }
            _ => None,
        };
        let mut value = self.named_value(value, name);
        // The name is not local yet, but code after the `var` may rely on this assignment.
        if let ast::ExprKind::Name(name) = written.kind
            && let Some(local) = self.find_later_local(name)
        {
            out.push(self.assign_local(local, value));
            value = self.local(local);
        }
        if target.created_dimensions() > MAX_CREATED_DIMENSIONS {
            let message = format!(
                "this assignment has more than the limit of {MAX_CREATED_DIMENSIONS} indexes"
            );
            return self.error(written.span, message);
        }
        if let Target::Element(array, _) = &mut target {
            self.pin_operands(array, effects, out);
        }
        self.assign(target, value, out);
    }

    /// A `function` statement inside a function.
    pub(super) fn method_statement(&mut self, name: Name, function: usize, out: &mut Block) {
        let owner = self.expr(ExprKind::Scope(Scope::This));
        let method = self.method(owner, function, Some(name.symbol), self.self_class());
        let name = self.name_id(name.symbol);
        out.push(self.write(self.own_member(name), method));
    }

    /// A target that is read before it is written, and the right side. With none, that is 1.
    fn updated_target(
        &mut self,
        written: &ast::Expr,
        value: Option<&ast::Expr>,
        out: &mut Block,
    ) -> (Target<'a>, Expr) {
        let effects = self.effects;
        let mut target = match self.assigned_target(written) {
            // The write may replace the array with a copy.
            target if self.compute_owner_id(&target).is_some() => target,
            // The read fails unless the array exists, so the write never creates it.
            Target::Element(array, index) => {
                Target::ElementOf(self.read(*array), index, Missing::Error)
            }
            target => target,
        };
        let value = value.map(|value| self.expression(value)).unwrap_or_else(|| self.real(1.0));
        self.pin_operands(&mut target, effects, out);
        (target, value)
    }

    pub(super) fn compound_assignment(
        &mut self,
        written: &ast::Expr,
        op: BinaryOp,
        value: Option<&ast::Expr>,
        out: &mut Block,
    ) {
        let (target, value) = self.updated_target(written, value, out);
        let old = self.read(target.clone());
        if op == BinaryOp::Nullish {
            let is_nullish = self.library_call(&def::is_nullish, vec![old]);
            let mut then = Block::new();
            self.assign(target, value, &mut then);
            out.push(self.if_then(truth(is_nullish), then));
        } else {
            let new = self.operate(op, old, value);
            self.assign(target, new, out);
        }
    }

    /// `++` or `--` whose value is used.
    pub(super) fn step(&mut self, written: &ast::Expr, op: BinaryOp, prefix: bool) -> Expr {
        let mut before = Block::new();
        let (target, one) = self.updated_target(written, None, &mut before);
        let old = self.read(target.clone());
        let local = match target {
            Target::Place(Place::Local(local)) => Some(local),
            _ => None,
        };
        self.stepped.extend(local);
        let (result, new) = match (prefix, local) {
            (true, Some(local)) => (self.local(local), self.operate(op, old, one)),
            (true, None) => {
                let new = self.operate(op, old, one);
                let new = self.store_in_temporary("new", new, &mut before);
                (new.clone(), new)
            }
            (false, _) => {
                let old = self.store_in_temporary("old", old, &mut before);
                (old.clone(), self.operate(op, old, one))
            }
        };
        self.assign(target, new, &mut before);
        self.sequence(before, result)
    }
}
