//! The parts that give a value.

use super::frame::{Frame, Near};
use super::part::Part;
use super::{Compiler, Node};
use crate::access;
use crate::simple::{Number, Side, constant_value};
use gml2rs_ir::{Arithmetic, Bitwise, Constant, Expr, ExprKind, GlobalId, Missing, NameId};
use gml2rs_runtime::abi::{Layout, Name, State, Value};

pub trait Operand: Part<Value> {
    /// A value that this part gave, as a real. NaN if it is anything else.
    #[inline(always)]
    fn real(&self, value: Value) -> f64 {
        value.raw()
    }
}

/// A flat part that an expression may be.
pub trait Leaf: Sized {
    fn of(expr: &Expr, compiler: &Compiler<'_>) -> Option<Self>;
}

/// Each gives the usual case, then the whole operation.
macro_rules! operands {
    ($(impl[$($generics:tt)*] $type:ty, flat: $flat:expr, |$this:ident, $f:ident| $peek:expr, $run:expr;)*) => {$(
        impl<$($generics)*> Operand for $type {}

        #[allow(unused_variables)]
        impl<$($generics)*> Part<Value> for $type {
            const FLAT: bool = $flat;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn peek(&$this, $f: &Frame<'_>) -> Option<Value> {
                $peek
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn run(&$this, $f: &mut Frame<'_>) -> Value {
                $run
            }
        }
    )*};
}

impl Operand for Node<Value> {}

impl Operand for Number {
    #[inline(always)]
    fn real(&self, _: Value) -> f64 {
        Side::real(*self)
    }
}

impl Part<Value> for Number {
    const FLAT: bool = true;

    #[inline(always)]
    fn peek(&self, _: &Frame<'_>) -> Option<Value> {
        Some(self.value())
    }

    #[inline(always)]
    fn run(&self, _: &mut Frame<'_>) -> Value {
        self.value()
    }
}

/// A constant that needs no heap.
pub struct Fixed(pub Value);
pub struct Text(Name);
pub struct Global(GlobalId, Missing);
pub struct Element<A, I>(pub A, pub I, pub Missing);

pub struct Member<O> {
    pub owner: O,
    pub name: NameId,
    pub layout: Layout,
    missing: Missing,
}

/// A member of a local, `self` or `other`.
pub type Field = Member<Near>;

/// `OP` is an [`Arithmetic`].
pub struct Sum<const OP: usize, L, R>(pub L, pub R);
/// The commonest [`Sum`]s, which can be parts of others.
pub type Product = Sum<{ Arithmetic::Multiply as usize }, Near, Near>;
pub type Before = Sum<{ Arithmetic::Subtract as usize }, Near, Number>;
pub type After = Sum<{ Arithmetic::Add as usize }, Near, Number>;
/// `OP` is a [`Bitwise`].
pub struct Bits<const OP: usize, L, R>(pub L, pub R);

/// For the places that are not worth a closure for each kind of operand.
pub enum Any {
    Near(Near),
    Fixed(Value),
    Node(Node<Value>),
}

const ARITHMETIC: [Arithmetic; 6] = {
    use Arithmetic::*;
    [Add, Subtract, Multiply, Divide, Quotient, Remainder]
};

const BITWISE: [Bitwise; 5] = {
    use Bitwise::*;
    [And, Or, Xor, ShiftLeft, ShiftRight]
};

operands! {
    impl[] Near, flat: true, |self, f| Some(f.near(*self)), f.near(*self);
    impl[] Fixed, flat: true, |self, f| Some(self.0), self.0;
    impl[] Text, flat: true, |self, f| Some(f.w.name_text(self.0).value()),
        f.w.name_text(self.0).value();
    impl[] Any, flat: false, |self, f| None, match self {
        Any::Near(slot) => f.near(*slot),
        Any::Fixed(value) => *value,
        Any::Node(node) => node(f),
    };
    impl[] Global, flat: true, |self, f| f.w.try_global(self.0.0),
        self.peek(f).unwrap_or_else(|| access::global(self.0, self.1, f.w));
    impl[O: Operand] Member<O>, flat: O::FLAT, |self, f| self.find(self.owner.peek(f)?, f.w), {
        let owner = self.owner.run(f);
        self.find(owner, f.w).unwrap_or_else(|| any_member(owner, self.name, self.missing, f.w))
    };
    impl[A: Operand, I: Operand] Element<A, I>, flat: A::FLAT && I::FLAT,
        |self, f| f.w.try_at(self.0.peek(f)?, self.1.peek(f)?), {
        let (array, index) = (self.0.run(f), self.1.run(f));
        f.w.try_at(array, index).unwrap_or_else(|| access::element(array, index, self.2, f.w))
    };
    impl[const OP: usize, L: Operand, R: Operand] Sum<OP, L, R>, flat: L::FLAT && R::FLAT,
        |self, f| self.on_reals(self.0.peek(f)?, self.1.peek(f)?), {
        let (left, right) = (self.0.run(f), self.1.run(f));
        self.on_reals(left, right).unwrap_or_else(|| any_arithmetic::<OP>(left, right, f.w))
    };
    impl[const OP: usize, L: Operand, R: Operand] Bits<OP, L, R>, flat: L::FLAT && R::FLAT,
        |self, f| BITWISE[OP].try_apply(self.0.peek(f)?, self.1.peek(f)?), {
        let (op, left, right) = (BITWISE[OP], self.0.run(f), self.1.run(f));
        op.try_apply(left, right).unwrap_or_else(|| op.apply(left, right, f.w))
    };
}

impl<O> Member<O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(&self, owner: Value, w: &State) -> Option<Value> {
        w.try_slot(w.guessed_slot(owner, self.layout, Name(self.name.0), false)?)
    }
}

#[cold]
#[inline(never)]
fn any_member(owner: Value, name: NameId, missing: Missing, w: &mut State) -> Value {
    w.try_get(owner, Name(name.0)).unwrap_or_else(|| access::member(owner, name, missing, w))
}

impl<const OP: usize, L: Operand, R: Operand> Sum<OP, L, R> {
    /// Anything but a real is a NaN, and so makes the result one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_reals(&self, left: Value, right: Value) -> Option<Value> {
        let (op, left, right) = (ARITHMETIC[OP], self.0.real(left), self.1.real(right));
        if matches!(op, Arithmetic::Quotient | Arithmetic::Remainder) {
            return op.try_divide(left, right).map(Value::real);
        }
        op.on_reals(left, right).filter(|result| !result.is_nan()).map(Value::real)
    }
}

#[cold]
#[inline(never)]
fn any_arithmetic<const OP: usize>(left: Value, right: Value, w: &mut State) -> Value {
    let op = ARITHMETIC[OP];
    op.try_integers(left, right).unwrap_or_else(|| op.apply(left, right, w))
}

impl Leaf for Near {
    fn of(expr: &Expr, _: &Compiler<'_>) -> Option<Near> {
        Near::of(expr)
    }
}

impl Leaf for Number {
    fn of(expr: &Expr, _: &Compiler<'_>) -> Option<Number> {
        Number::of(expr)
    }
}

impl Leaf for Fixed {
    fn of(expr: &Expr, _: &Compiler<'_>) -> Option<Fixed> {
        let ExprKind::Constant(constant) = expr.kind else { return None };
        constant_value(constant).map(Fixed)
    }
}

impl Leaf for Text {
    fn of(expr: &Expr, _: &Compiler<'_>) -> Option<Text> {
        let ExprKind::Constant(Constant::String(name)) = expr.kind else { return None };
        Some(Text(Name(name.0)))
    }
}

impl Leaf for Global {
    fn of(expr: &Expr, _: &Compiler<'_>) -> Option<Global> {
        let ExprKind::Global(global, missing) = expr.kind else { return None };
        Some(Global(global, missing))
    }
}

impl Leaf for Field {
    fn of(expr: &Expr, compiler: &Compiler<'_>) -> Option<Field> {
        let ExprKind::Member(object, name, missing) = &expr.kind else { return None };
        Some(compiler.member(Near::of(object)?, object, *name, *missing))
    }
}

impl Leaf for Element<Near, Near> {
    fn of(expr: &Expr, _: &Compiler<'_>) -> Option<Self> {
        let ExprKind::Element(array, index, missing) = &expr.kind else { return None };
        Some(Element(Near::of(array)?, Near::of(index)?, *missing))
    }
}

impl<const OP: usize, R: Leaf> Leaf for Sum<OP, Near, R> {
    fn of(expr: &Expr, compiler: &Compiler<'_>) -> Option<Self> {
        let ExprKind::Arithmetic(op, left, right) = &expr.kind else { return None };
        Some(Sum(Near::of(left).filter(|_| *op == ARITHMETIC[OP])?, R::of(right, compiler)?))
    }
}

impl Compiler<'_> {
    /// `owner` is the part for `object`.
    pub fn member<O>(&self, owner: O, object: &Expr, name: NameId, missing: Missing) -> Member<O> {
        Member { owner, name, layout: self.guesses.layout(object, self.self_class, name), missing }
    }

    pub fn any(&mut self, expr: &Expr) -> Any {
        let fixed = Fixed::of(expr, self).map(|Fixed(value)| Any::Fixed(value));
        fixed.or(Near::of(expr).map(Any::Near)).unwrap_or_else(|| Any::Node(self.value(expr)))
    }
}
