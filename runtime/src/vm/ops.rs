//! What GML's operators mean. Every engine calls these.

use super::State;
use crate::error::{Fault, Result};
use crate::program::image::Dialect;
use crate::value::hints::likely;
use crate::value::numbers::{quotient, remainder};
use crate::value::numerals::{parse_integer, parse_number};
use crate::value::{Unpacked, Value, tag};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `div`.
    Quotient,
    /// `mod` and `%`.
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Arithmetic {
    /// In order of their discriminants.
    pub const ALL: [Arithmetic; 6] =
        [Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Quotient, Self::Remainder];

    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "div", "mod"][self as usize]
    }

    /// `None` for `div` or `mod` by zero.
    #[inline(always)]
    pub fn on_reals(self, a: f64, b: f64) -> Option<f64> {
        match self {
            Arithmetic::Add => Some(a + b),
            Arithmetic::Subtract => Some(a - b),
            Arithmetic::Multiply => Some(a * b),
            Arithmetic::Divide => Some(a / b),
            Arithmetic::Quotient => (b.abs() >= 1.0 || b.is_nan()).then(|| quotient(a, b)),
            Arithmetic::Remainder => (b != 0.0).then(|| remainder(a, b)),
        }
    }

    /// `None` for any division by zero.
    #[inline(always)]
    pub fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Arithmetic::Add => Some(a.wrapping_add(b)),
            Arithmetic::Subtract => Some(a.wrapping_sub(b)),
            Arithmetic::Multiply => Some(a.wrapping_mul(b)),
            Arithmetic::Divide | Arithmetic::Quotient => (b != 0).then(|| a.wrapping_div(b)),
            Arithmetic::Remainder => (b != 0).then(|| a.wrapping_rem(b)),
        }
    }

    #[inline(always)]
    pub fn apply(self, a: Value, b: Value, w: &mut State) -> Value {
        let real = |value: Value| match value.raw() {
            real if !real.is_nan() => real,
            other => value.wide_payload(tag::WHOLE).map_or(other, |whole| whole as f64),
        };
        self.apply_to(a, b, [real(a), real(b)], w)
    }

    /// The same for hot code, whose operands are no literals.
    #[inline(always)]
    pub fn apply_to_values(self, a: Value, b: Value, w: &mut State) -> Value {
        self.apply_to(a, b, [a.raw(), b.raw()], w)
    }

    #[inline(always)]
    fn apply_to(self, a: Value, b: Value, [x, y]: [f64; 2], w: &mut State) -> Value {
        match self.on_reals(x, y) {
            Some(result) if !result.is_nan() => Value::real(result),
            _ => {
                std::hint::cold_path();
                self.apply_slowly(a, b, w)
            }
        }
    }

    #[inline(never)]
    fn apply_slowly(self, a: Value, b: Value, w: &mut State) -> Value {
        if self == Arithmetic::Add
            && let Some(joined) = join(a, b, w)
        {
            return joined;
        }
        let literal = |value: Value| value.wide_payload(tag::WHOLE);
        if let (Some(x), Some(y)) = (a.as_int48(), b.as_int48().or(literal(b)))
            && let Some(result) = self.on_integers(x, y)
        {
            return w.heap.int64(result);
        }
        let result = self.on_mixed(a, b, w);
        w.unwrap_or_raise(result)
    }

    #[inline(never)]
    fn on_mixed(self, a: Value, b: Value, w: &mut State) -> Result<Value> {
        use Unpacked::{Int32, Int64, Real, String};
        let by_zero = || by_zero(self);
        let integer = |value: Value, unpacked: Unpacked, beside: Unpacked| match (unpacked, beside)
        {
            (Int32(integer), _) => Some(integer.into()),
            (Int64(integer), _) => Some(integer),
            (_, Int64(_)) => value.wide_payload(tag::WHOLE),
            _ => None,
        };
        let (left, right) = (w.heap.unpack(a), w.heap.unpack(b));
        if let (Some(x), Some(y)) = (integer(a, left, right), integer(b, right, left)) {
            let result = self.on_integers(x, y).ok_or_else(by_zero)?;
            let narrow = matches!((left, right), (Int32(_), Int32(_)));
            return Ok(if narrow { Value::int32(result as i32) } else { w.heap.int64(result) });
        }
        let number = |value: Value, unpacked: Unpacked| match unpacked {
            Real(real) => Some(real),
            // `+` joins strings and `*` repeats one.
            String(_) if !matches!(self, Arithmetic::Add | Arithmetic::Multiply) => {
                w.number_or_numeral(value)
            }
            _ => w.heap.as_number(value),
        };
        match (number(a, left), number(b, right), right) {
            (Some(x), Some(y), _) => self.on_reals(x, y).map(Value::real).ok_or_else(by_zero),
            (Some(times), _, String(text))
                if self == Arithmetic::Multiply && matches!(left, Real(_) | Int32(_)) =>
            {
                let times = times as usize;
                w.heap.check_string_room(w.heap.bytes(text).len().saturating_mul(times))?;
                let repeated = w.heap.bytes(text).repeat(times);
                Ok(w.heap.new_string(&repeated)?.value())
            }
            _ => Err(mismatch(self.symbol(), a, b, w)),
        }
    }
}

/// `a + b`, if both are strings.
#[inline(always)]
pub(crate) fn join(a: Value, b: Value, w: &mut State) -> Option<Value> {
    let joined = w.heap.concat(a.as_text()?, b.as_text()?).map(|text| text.value());
    Some(w.unwrap_or_raise(joined))
}

#[cold]
pub(crate) fn by_zero(op: Arithmetic) -> Fault {
    Fault::new(format!("`{}` by zero", op.symbol()))
}

#[cold]
fn mismatch(symbol: &str, a: Value, b: Value, w: &State) -> Fault {
    Fault::new(format!("cannot apply `{symbol}` to {} and {}", w.describe(a), w.describe(b)))
}

impl Bitwise {
    /// In order of their discriminants.
    pub const ALL: [Bitwise; 5] =
        [Self::And, Self::Or, Self::Xor, Self::ShiftLeft, Self::ShiftRight];

    pub fn symbol(self) -> &'static str {
        ["&", "|", "^", "<<", ">>"][self as usize]
    }

    #[inline(always)]
    pub fn on_integers(self, a: i64, b: i64) -> i64 {
        let in_range = (b as u64) < 64;
        match self {
            Bitwise::And => a & b,
            Bitwise::Or => a | b,
            Bitwise::Xor => a ^ b,
            Bitwise::ShiftLeft if in_range => a << b,
            Bitwise::ShiftLeft => 0,
            Bitwise::ShiftRight => a >> if in_range { b } else { 63 },
        }
    }

    /// The result before it is boxed, or 0 with an error pending.
    #[inline(never)]
    pub fn apply_unboxed(self, a: Value, b: Value, w: &mut State) -> i64 {
        let integer = |value: Value| {
            w.truncated(value).or_else(|| parse_integer(&w.heap.str(value.as_text()?)))
        };
        if let (Some(x), Some(y)) = (integer(a), integer(b)) {
            return self.on_integers(x, y);
        }
        w.raise(mismatch(self.symbol(), a, b, w));
        0
    }

    pub fn apply(self, a: Value, b: Value, w: &mut State) -> Value {
        let result = self.apply_unboxed(a, b, w);
        w.heap.int64(result)
    }
}

impl Comparison {
    /// In order of their discriminants.
    pub const ALL: [Comparison; 6] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
    ];

    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    #[inline(always)]
    pub fn on_reals(self, a: f64, b: f64, epsilon: f64) -> bool {
        if !matches!(self, Comparison::Less | Comparison::Greater)
            && likely(!(a - b).is_nan()).is_none()
        {
            // Two equal infinities, or a NaN.
            return (a == b) != (self == Comparison::NotEqual);
        }
        self.on_finite(a, b, epsilon)
    }

    /// The same when one side is sure to be finite.
    #[inline(always)]
    pub fn on_finite(self, a: f64, b: f64, epsilon: f64) -> bool {
        match self {
            Comparison::Equal | Comparison::NotEqual => {
                ((a - b).abs() <= epsilon) == (self == Comparison::Equal)
            }
            Comparison::Less => b - a > epsilon,
            Comparison::Greater => a - b > epsilon,
            Comparison::LessOrEqual => a - b <= epsilon,
            Comparison::GreaterOrEqual => b - a <= epsilon,
        }
    }

    #[inline(always)]
    pub fn on_ordering(self, ordering: Ordering) -> bool {
        match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::LessOrEqual => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::GreaterOrEqual => ordering.is_ge(),
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }

    #[inline(always)]
    pub fn apply(self, a: Value, b: Value, dialect: Dialect, w: &mut State) -> bool {
        if a.is_real() && b.is_real() {
            return self.on_reals(a.raw(), b.raw(), w.epsilon());
        }
        self.apply_slowly(a, b, dialect, w)
    }

    #[inline(never)]
    fn apply_slowly(self, a: Value, b: Value, dialect: Dialect, w: &mut State) -> bool {
        self.on_values(a, b, dialect, w).unwrap_or_else(|| {
            w.raise(mismatch(self.symbol(), a, b, w));
            false
        })
    }

    /// `None` if the two have no order. `==` and `!=` always have an answer.
    #[inline]
    pub fn on_values(self, a: Value, b: Value, dialect: Dialect, w: &State) -> Option<bool> {
        let heap = &w.heap;
        let is_equal = |equal: bool| Some(equal == (self == Comparison::Equal));
        if let (Some(x), Some(y)) = (a.as_text(), b.as_text()) {
            if self.is_equality() {
                return is_equal(heap.same_text(x, y));
            }
            return Some(self.on_ordering(heap.bytes(x).cmp(heap.bytes(y))));
        }
        // Handles of different kinds are unequal, whatever their indexes.
        if self.is_equality() && a.as_ref().is_some() && b.as_ref().is_some() {
            return is_equal(a == b);
        }
        if let (Some(x), Some(y)) = (heap.as_integer(a), heap.as_integer(b)) {
            return Some(self.on_ordering(x.cmp(&y)));
        }
        let converts = dialect == Dialect::Modern || !self.is_equality();
        let numeral = |value: Value| parse_number(&heap.str(value.as_text().filter(|_| converts)?));
        let numbers = match (heap.as_number(a), heap.as_number(b)) {
            (Some(x), Some(y)) => Some((x, y)),
            (Some(x), None) => numeral(b).map(|y| (x, y)),
            (None, Some(y)) => numeral(a).map(|x| (x, y)),
            (None, None) => None,
        };
        match numbers {
            Some((x, y)) => Some(self.on_reals(x, y, w.epsilon())),
            None if self.is_equality() => is_equal(a == b),
            None => (a.is_undefined() || b.is_undefined()).then_some(false),
        }
    }
}

/// Whether `left` and `right` are equal only if their bits are.
#[inline(always)]
pub(crate) fn are_compared_by_bits(left: Value, right: Value) -> bool {
    left.tag() == right.tag()
        && matches!(left.tag(), tag::SYMBOL | tag::OBJECT | tag::ARRAY | tag::BOOL | tag::UNDEFINED)
}

impl State {
    /// GML's `==`, by the running program's dialect.
    #[inline(always)]
    pub(crate) fn equal(&self, a: Value, b: Value) -> bool {
        if a.is_real() && b.is_real() {
            return Comparison::Equal.on_reals(a.raw(), b.raw(), self.epsilon());
        }
        if are_compared_by_bits(a, b) {
            return a == b;
        }
        self.equal_otherwise(a, b)
    }

    #[inline(never)]
    fn equal_otherwise(&self, a: Value, b: Value) -> bool {
        Comparison::Equal.on_values(a, b, self.dialect(), self) == Some(true)
    }

    /// Any number as an int64.
    #[inline]
    pub(crate) fn truncated(&self, value: Value) -> Option<i64> {
        value.as_real().map(|real| real as i64).or_else(|| self.heap.as_integer(value))
    }

    /// A value as a condition.
    #[inline]
    pub fn truth(&self, value: Value, dialect: Dialect) -> Result<bool> {
        match value.as_bool() {
            Some(truth) => Ok(truth),
            None if value.is_real() => Ok(value.raw() > 0.5),
            None => self.unusual_truth(value, dialect),
        }
    }

    fn unusual_truth(&self, value: Value, dialect: Dialect) -> Result<bool> {
        let is_mod = || {
            self.running_program()
                .is_some_and(|it| self.program(it).kind == crate::program::image::ProgramKind::Mod)
        };
        let truth = match self.heap.unpack(value) {
            Unpacked::Undefined => Some(false),
            Unpacked::Pointer(address) => Some(address != 0),
            Unpacked::Struct(_) | Unpacked::Method(_) => Some(true),
            // In a mod the handle is a wrapper struct, whatever its index.
            Unpacked::Ref(kind, _)
                if kind.is_structure() && (dialect == Dialect::Legacy || is_mod()) =>
            {
                Some(true)
            }
            Unpacked::String(_) | Unpacked::Array(_) if dialect == Dialect::Legacy => Some(false),
            Unpacked::String(text) => match &*self.heap.str(text) {
                "true" => Some(true),
                "false" => Some(false),
                text => parse_number(text).map(|real| real > 0.5),
            },
            _ => self.heap.as_integer(value).map(|integer| integer > 0),
        };
        truth.ok_or_else(|| {
            Fault::new(format!("cannot use {} as a condition", self.describe(value)))
        })
    }
}

/// What the engines call.
impl Value {
    #[inline(always)]
    pub fn truth(self, dialect: Dialect, w: &mut State) -> bool {
        w.truth(self, dialect).unwrap_or_else(|fault| {
            w.raise(fault);
            false
        })
    }

    #[inline(never)]
    pub fn negated(self, w: &mut State) -> Value {
        match w.heap.unpack(self) {
            Unpacked::Real(real) => Value::real(-real),
            Unpacked::Int32(integer) => Value::int32(integer.wrapping_neg()),
            Unpacked::Int64(integer) => w.heap.int64(integer.wrapping_neg()),
            _ => match w.number_or_numeral(self) {
                Some(number) => Value::real(-number),
                None => w.raise(Fault::new(format!("cannot apply `-` to {}", w.describe(self)))),
            },
        }
    }
}
