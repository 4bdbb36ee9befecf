//! Nodes that give a value.

use super::frame::Near;
use super::operand::{
    After, Before, Bits, Element, Field, Fixed, Global, Leaf, Product, Sum, Text,
};
use super::part::{Give, Part, User, use_operator, with_part};
use super::{Compiler, Node, node};
use crate::access;
use crate::call::Call;
use crate::simple::Number;
use gml2rs_ir::{Arithmetic, Constant, Expr, ExprKind};
use gml2rs_runtime::abi::Value;

impl Compiler<'_> {
    pub fn value(&mut self, expr: &Expr) -> Node<Value> {
        self.note_node(expr);
        self.value_for(expr, Give)
    }

    /// Builds `user`, with the expression inside it if that has a common shape.
    ///
    /// Each shape is compiled for each user, by everyone who builds this crate.
    pub fn value_for<U: User<Value>>(&mut self, expr: &Expr, user: U) -> Node<U::Output> {
        use Arithmetic::{Add, Multiply, Subtract};
        match expr.kind {
            ExprKind::Arithmetic(op @ (Add | Subtract | Multiply), ref left, ref right) => {
                with_part!(self, left, [Near, Number, Field, Product], |left| {
                    with_part!(self, right, [Near, Number, Field], |right| {
                        use_operator!(user, Sum, op, [0 1 2], left, right)
                    })
                })
            }
            ExprKind::Arithmetic(op, ref left, ref right) => {
                with_part!(self, left, [Near], |left| {
                    with_part!(self, right, [Near, Number], |right| {
                        use_operator!(user, Sum, op, [3 4 5], left, right)
                    })
                })
            }
            ExprKind::Member(ref object, name, missing) => {
                with_part!(self, object, [Near, Field], |owner| {
                    user.build(self.member(owner, object, name, missing))
                })
            }
            ExprKind::Element(ref array, ref index, missing) => {
                with_part!(self, array, [Near, Field, Global, Element<Near, Near>], |array| {
                    with_part!(self, index, [Near, Fixed, Before, After], |index| {
                        user.build(Element(array, index, missing))
                    })
                })
            }
            _ if let Some(slot) = Near::of(expr) => user.build(slot),
            _ if let Some(constant) = Fixed::of(expr, self) => user.build(constant),
            _ if let Some(text) = Text::of(expr, self) => user.build(text),
            _ if let Some(global) = Global::of(expr, self) => user.build(global),
            _ => {
                self.note_node(expr);
                user.adopt(self.general(expr))
            }
        }
    }

    fn general(&mut self, expr: &Expr) -> Node<Value> {
        match expr.kind {
            ExprKind::Constant(Constant::Int64(integer)) => node(move |f| f.w.heap.int64(integer)),
            ExprKind::Local(local) => node(move |f| *f.local(local)),
            ExprKind::Static(slot, missing) => {
                node(move |f| access::static_variable(f.header.number, slot, missing, f.w))
            }
            ExprKind::Scope(scope) => node(move |f| access::scope(scope, f.w)),
            ExprKind::Function(function) => node(move |f| f.w.script(function.0)),
            ExprKind::Import(import) => node(move |f| f.w.import(import.0)),
            ExprKind::Bitwise(op, ref left, ref right) => with_part!(self, left, [Near], |left| {
                with_part!(self, right, [Fixed], |right| {
                    use_operator!(Give, Bits, op, [0 1 2 3 4], left, right)
                })
            }),
            ExprKind::Negate(ref operand) => {
                let operand = self.any(operand);
                node(move |f| operand.run(f).negated(f.w))
            }
            ExprKind::Conditional(ref condition, ref then, ref otherwise) => {
                let condition = self.condition(condition);
                let (then, otherwise) = (self.any(then), self.any(otherwise));
                node(move |f| if condition(f) { then.run(f) } else { otherwise.run(f) })
            }
            ExprKind::Detach(ref call) => {
                let call = self.value(call);
                node(move |f| call(f).detach(f.w))
            }
            ExprKind::Sequence(ref block, ref value) => {
                let (block, value) = (self.inner_block(block), self.any(value));
                node(move |f| {
                    if !f.w.interrupted() {
                        block.run(f);
                    }
                    value.run(f)
                })
            }
            _ if let Some(call) = Call::of(expr) => self.call(call, expr),
            _ if expr.is_bool() => {
                let condition = self.condition(expr);
                node(move |f| Value::bool(condition(f)))
            }
            _ => unreachable!("a fork is a statement, and the other shapes are common"),
        }
    }
}
