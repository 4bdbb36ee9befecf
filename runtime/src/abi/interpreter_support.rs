//! What the interpreters inline. Each function gives up where the full operation has more to do.
//!
//! The stack VM is the reference for generated code, so nothing here may use `fast`.

use crate::value::hints::likely;
use crate::value::numbers::divide_exactly;
use crate::value::{FunctionId, Value, tag};
use crate::vm::State;
use crate::vm::calls::{Runner, Scopes};
use crate::vm::code::InterpretedProgram;
use crate::vm::heap_reads::Layout;
use crate::vm::members::Name;
use crate::vm::ops::{Arithmetic, Bitwise, Comparison};

/// A real or an unboxed int64 as an index. Any other value gives one that is out of range.
#[inline(always)]
fn convert_index(index: Value) -> i64 {
    if index.raw() >= 0.0 { index.raw() as i64 } else { index.as_int48().unwrap_or(-1) }
}

/// The running program's interpreter, which enters its own functions without the world's table.
impl<P: InterpretedProgram> Runner for &P {
    #[inline(always)]
    fn run(self, function: FunctionId, arguments: &[Value], w: &mut State) -> Value {
        if w.function(function).program == w.context.program {
            InterpretedProgram::run(self, function.offset_from(w.context.functions), arguments, w)
        } else {
            w.run(function, arguments)
        }
    }
}

impl State {
    /// A literal of the running program's class number `class`.
    #[inline]
    pub fn struct_literal(&mut self, class: u32, fields: &[Value]) -> Value {
        self.heap.new_object_with(self.context.classes + class, fields).value()
    }

    /// Begins `new` on the running program's function `constructor`, whose class is `class`.
    #[inline]
    pub fn begin_struct(&mut self, constructor: u32, class: u32) -> (Value, Scopes) {
        self.begin_construction(self.context.functions + constructor, self.context.classes + class)
    }

    /// The slot of a member: the layout's last field, or with no classes there, where the name's
    /// cache expects it. An instance's id has none, which keeps each inlined copy small.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn guessed_slot(
        &self,
        owner: Value,
        layout: Layout,
        name: Name,
        write: bool,
    ) -> Option<usize> {
        if layout.classes == 0 {
            return self.find_cached_slot(owner, name, write);
        }
        self.require_layout(owner, layout)?;
        Some(owner.payload() as usize + layout.fields)
    }

    /// Stores to `slot` if there is one. No error may be pending.
    #[inline(always)]
    pub fn store(&mut self, slot: Option<usize>, value: Value) -> bool {
        slot.map_or_else(std::hint::cold_path, |slot| self.heap.store(slot, value));
        slot.is_some()
    }

    /// Sets the scopes for a call of an unbound method.
    #[inline(always)]
    pub fn enter_method(&mut self, receiver: Value) -> Scopes {
        let other = if receiver == self.this { self.other } else { self.get_callee_other() };
        self.replace_scopes(receiver, other)
    }

    #[inline(always)]
    pub fn try_slot(&self, slot: usize) -> Option<Value> {
        Value::from_bits(*self.heap.words.get(slot)?).if_set()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_get(&self, object: Value, name: Name) -> Option<Value> {
        self.cached_member(object, name)
    }

    /// Whether it stored the member. No error may be pending.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_set(&mut self, object: Value, name: Name, value: Value) -> bool {
        object.as_object().is_some() && self.store(self.cached_slot(object, name, true), value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_global(&self, global: u32) -> Option<Value> {
        self.read_slot(self.slot_of_global(global))?.if_set()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_at(&self, array: Value, index: Value) -> Option<Value> {
        self.read_slot(self.find_element_slot(array, convert_index(index))?)
    }

    /// Whether it stored the element. No error may be pending.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_set_at(&mut self, array: Value, index: Value, value: Value) -> bool {
        self.store(self.find_element_slot(array, convert_index(index)), value)
    }
}

impl Arithmetic {
    /// `div` or `mod` on the usual reals.
    #[inline(always)]
    pub fn try_divide(self, dividend: f64, divisor: f64) -> Option<f64> {
        let (quotient, remainder) = divide_exactly(dividend, divisor)?;
        Some(if self == Arithmetic::Quotient { quotient } else { remainder })
    }

    #[inline(always)]
    pub fn try_integers(self, a: Value, b: Value) -> Option<Value> {
        Value::small_int64(self.on_integers(a.as_int48()?, b.as_int48()?)?)
    }
}

impl Bitwise {
    #[inline(always)]
    pub fn try_apply(self, a: Value, b: Value) -> Option<Value> {
        let integer = |value: Value| {
            value.as_int48().or_else(|| crate::value::numbers::exact_integer(value.raw()))
        };
        Value::small_int64(self.on_integers(integer(a)?, integer(b)?))
    }
}

impl Comparison {
    /// Takes any two values' raw bits.
    #[inline(always)]
    pub fn try_reals(self, a: f64, b: f64, w: &State) -> Option<bool> {
        likely(!(a - b).is_nan())?;
        Some(self.on_finite(a, b, w.epsilon()))
    }

    /// `==` or `!=`, on values that are equal only if their bits are.
    #[inline(always)]
    pub fn try_identical(self, a: Value, b: Value) -> Option<bool> {
        let alike = a.tag() == b.tag() && matches!(b.tag(), tag::SYMBOL | tag::BOOL | tag::INT48);
        likely(alike || b.is_undefined())?;
        Some((a == b) == (self == Comparison::Equal))
    }
}
