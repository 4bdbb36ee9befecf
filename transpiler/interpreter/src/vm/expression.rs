//! From expressions to instructions, with the fusions that their shapes allow.

use super::compile::Compiler;
use super::instruction::{Branch, Op};
use crate::call::Call;
use crate::simple::{Number, as_local, constant_value};
use gml2rs_ir::{Arithmetic, Comparison, Constant, Expr, ExprKind, Logical, Missing};
use gml2rs_runtime::abi::Value;

fn may_assign_locals(expr: &Expr) -> bool {
    expr.any(&mut |part| matches!(part.kind, ExprKind::Sequence(..)))
}

impl Compiler {
    /// Pushes the expression's value.
    pub fn expr(&mut self, expr: &Expr) {
        let depth = self.depth;
        if let Some(op) = self.last_op(expr) {
            self.emit(op, expr.at);
        }
        self.depth = depth + 1;
        self.deepest = self.deepest.max(self.depth);
    }

    /// Pushes the operands that `op` takes.
    fn after(&mut self, operands: &[&Expr], op: Op) -> Op {
        operands.iter().for_each(|operand| self.expr(operand));
        op
    }

    /// Emits all of an expression but its last instruction, if it has one of its own.
    fn last_op(&mut self, expr: &Expr) -> Option<Op> {
        Some(match &expr.kind {
            ExprKind::Constant(constant) => match (*constant, constant_value(*constant)) {
                (Constant::String(name), _) => Op::String(name),
                (Constant::Int64(integer), None) => Op::Int64(integer),
                (_, value) => Op::Constant(value.expect("other constants need no heap")),
            },
            ExprKind::Local(local) => Op::Local(*local),
            ExprKind::Global(global, missing) => Op::Global(*global, *missing),
            ExprKind::Static(slot, missing) => Op::Static(*slot, *missing),
            ExprKind::Scope(scope) => Op::Scope(*scope),
            ExprKind::Function(function) => Op::Function(*function),
            ExprKind::Import(import) => Op::Import(*import),
            ExprKind::Member(object, name, missing) => match (&object.kind, missing) {
                (ExprKind::Local(local), Missing::Error) => Op::LocalMember(*local, *name),
                (ExprKind::Scope(scope), Missing::Error) => Op::ScopeMember(*scope, *name),
                _ => self.after(&[object], Op::Member(*name, *missing)),
            },
            ExprKind::Element(array, index, missing) => match (as_local(array), missing) {
                (Some(local), Missing::Error) if !may_assign_locals(index) => {
                    self.after(&[index], Op::LocalElement(local))
                }
                _ => self.after(&[array, index], Op::Element(*missing)),
            },
            ExprKind::Array(_) | ExprKind::Struct(..) | ExprKind::Call(..) => {
                let depth = self.depth;
                expr.for_each_child(&mut |operand| self.expr(operand));
                Op::Call(Call::of(expr)?, (self.depth - depth) as u32)
            }
            ExprKind::Arithmetic(op, left, right) => self.arithmetic(*op, left, right),
            ExprKind::Bitwise(op, left, right) => self.after(&[left, right], Op::Bitwise(*op)),
            ExprKind::Compare(op, left, right) => self.after(&[left, right], Op::Compare(*op)),
            ExprKind::Logical(Logical::Xor, left, right) => {
                self.after(&[left, right], Op::Compare(Comparison::NotEqual))
            }
            ExprKind::Negate(operand) => self.after(&[operand], Op::Negate),
            ExprKind::Truth(operand) => self.after(&[operand], Op::Truth),
            ExprKind::Not(operand) => self.after(&[operand], Op::Not),
            ExprKind::Detach(call) => self.after(&[call], Op::Detach),
            ExprKind::Logical(..) => {
                self.choose(expr, |this, truth| {
                    this.emit(Op::Constant(Value::bool(truth)), expr.at);
                });
                return None;
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.choose(condition, |this, truth| {
                    this.expr(if truth { then } else { otherwise });
                });
                return None;
            }
            ExprKind::Sequence(block, value) => {
                self.inner_block(block);
                self.expr(value);
                return None;
            }
            ExprKind::Fork => unreachable!("the suspension pass makes every fork a statement"),
        })
    }

    fn arithmetic(&mut self, op: Arithmetic, left: &Expr, right: &Expr) -> Op {
        match (as_local(left), as_local(right), Number::of(right)) {
            (Some(left), Some(right), _) => Op::LocalArithmeticLocal(left, op, right),
            (Some(left), _, Some(right)) => Op::LocalArithmeticNumber(left, op, right),
            (_, _, Some(right)) => self.after(&[left], Op::ArithmeticNumber(op, right)),
            (_, local, _) => match (Number::of(left), local) {
                (Some(left), _) => self.after(&[right], Op::NumberArithmetic(left, op)),
                (_, Some(right)) => self.after(&[left], Op::ArithmeticLocal(op, right)),
                _ => self.after(&[left, right], Op::Arithmetic(op)),
            },
        }
    }

    /// Pushes one of two values.
    fn choose(&mut self, condition: &Expr, mut value: impl FnMut(&mut Self, bool)) {
        let (depth, otherwise, end) = (self.depth, self.mark(), self.mark());
        self.branch(condition, Branch { when: false, to: otherwise });
        value(self, true);
        self.emit(Op::Jump(end), condition.at);
        self.depth = depth;
        self.place(otherwise);
        value(self, false);
        self.place(end);
    }

    pub fn branch(&mut self, condition: &Expr, branch: Branch) {
        let depth = self.depth;
        let op = match &condition.kind {
            ExprKind::Not(operand) => {
                return self.branch(operand, Branch { when: !branch.when, ..branch });
            }
            ExprKind::Logical(logical @ (Logical::And | Logical::Or), left, right) => {
                let (decides, end) = (*logical == Logical::Or, self.mark());
                let to = if decides == branch.when { branch.to } else { end };
                self.branch(left, Branch { when: decides, to });
                self.branch(right, branch);
                return self.place(end);
            }
            ExprKind::Compare(op, left, right) => {
                match (as_local(left), as_local(right), Number::of(right)) {
                    (Some(left), Some(right), _) => {
                        Op::JumpLocalCompareLocal(left, *op, right, branch)
                    }
                    (Some(left), _, Some(right)) => {
                        Op::JumpLocalCompareNumber(left, *op, right, branch)
                    }
                    (Some(left), ..)
                        if let ExprKind::Constant(Constant::String(right)) = right.kind =>
                    {
                        Op::JumpLocalCompareString(left, *op, right, branch)
                    }
                    (_, _, Some(right)) => {
                        self.after(&[left], Op::JumpCompareNumber(*op, right, branch))
                    }
                    _ => self.after(&[left, right], Op::JumpCompare(*op, branch)),
                }
            }
            ExprKind::Truth(operand) => self.after(&[operand], Op::JumpIf(branch)),
            _ => self.after(&[condition], Op::JumpIf(branch)),
        };
        self.emit(op, condition.at);
        self.depth = depth;
    }
}
