//! The simple operands that both interpreters specialise on, and operators on two reals.

use gml2rs_ir::{Arithmetic, Comparison, Constant, Expr, ExprKind, Local, Place, Stmt, StmtKind};
use gml2rs_runtime::abi::heap::{Heap, Unpacked};
use gml2rs_runtime::abi::{State, Value};

/// A constant's value. A string has none until its program is linked.
pub fn constant_value(constant: Constant) -> Option<Value> {
    match constant {
        Constant::Undefined => Some(Value::UNDEFINED),
        Constant::Unset => Some(Value::UNSET),
        Constant::Bool(truth) => Some(Value::bool(truth)),
        Constant::Real(real) => Some(Value::foreign_real(real)),
        Constant::Whole(literal) => Some(Value::whole(literal)),
        Constant::Int64(integer) => Value::small_int64(integer),
        Constant::Pointer(address) => Some(Value::pointer(address.into())),
        Constant::String(_) => None,
    }
}

/// The inverse of [`constant_value`].
pub fn constant_of(value: Value) -> Constant {
    match Heap::default().unpack(value) {
        Unpacked::Real(real) => Constant::Real(real),
        Unpacked::Int64(integer) => Constant::Int64(integer),
        Unpacked::Bool(truth) => Constant::Bool(truth),
        Unpacked::Pointer(address) => Constant::Pointer(address as i32),
        _ if value.is_unset() => Constant::Unset,
        _ => Constant::Undefined,
    }
}

pub fn as_local(expr: &Expr) -> Option<Local> {
    match expr.kind {
        ExprKind::Local(local) => Some(local),
        _ => None,
    }
}

/// `local = local op number`.
pub fn as_update(stmt: &Stmt) -> Option<(Local, Arithmetic, Number)> {
    match &stmt.kind {
        StmtKind::Assign(
            Place::Local(local),
            Expr { kind: ExprKind::Arithmetic(op, left, right), .. },
        ) if as_local(left) == Some(*local) => Some((*local, *op, Number::of(right)?)),
        _ => None,
    }
}

/// One side of an operator.
pub trait Side: Copy {
    /// NaN for anything but a real.
    fn real(self) -> f64;
    fn is_number(self) -> bool;
    fn value(self) -> Value;
}

impl Side for Value {
    #[inline(always)]
    fn real(self) -> f64 {
        self.raw()
    }

    #[inline(always)]
    fn is_number(self) -> bool {
        !self.raw().is_nan()
    }

    #[inline(always)]
    fn value(self) -> Value {
        self
    }
}

/// A literal that is not NaN. Packed, to keep instructions small.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub struct Number {
    real: f64,
    whole: bool,
}

impl Number {
    pub fn of(expr: &Expr) -> Option<Number> {
        match expr.kind {
            ExprKind::Constant(Constant::Real(real)) if !real.is_nan() => {
                Some(Number { real, whole: false })
            }
            ExprKind::Constant(Constant::Whole(literal)) => {
                Some(Number { real: literal as f64, whole: true })
            }
            _ => None,
        }
    }
}

impl Side for Number {
    #[inline(always)]
    fn real(self) -> f64 {
        self.real
    }

    #[inline(always)]
    fn is_number(self) -> bool {
        true
    }

    #[inline(always)]
    fn value(self) -> Value {
        if self.whole { Value::whole(self.real as i64) } else { Value::real(self.real) }
    }
}

/// The result, if both sides are reals and the operator cannot fail on them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn arithmetic_on_reals(op: Arithmetic, left: impl Side, right: impl Side) -> Option<Value> {
    let both = left.is_number() && right.is_number();
    if both { op.on_reals(left.real(), right.real()).map(Value::real) } else { None }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn compare_reals(op: Comparison, left: impl Side, right: impl Side, w: &State) -> Option<bool> {
    let both = left.is_number() && right.is_number();
    both.then(|| op.on_reals(left.real(), right.real(), w.epsilon()))
}

#[cold]
#[inline(never)]
pub fn any_arithmetic(op: Arithmetic, left: Value, right: Value, w: &mut State) -> Value {
    op.apply(left, right, w)
}
