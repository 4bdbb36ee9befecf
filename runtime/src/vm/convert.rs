//! Conversions between GML values and Rust types, which make a typed Rust function callable.
//!
//! The library and the host's functions use the same ones, so a function's signature is also its
//! description for the checker and the code generator.

use super::State;
use crate::error::{Fault, Result};
use crate::heap::{Array, Object, Text};
use crate::program::image::Dialect;
use crate::value::Value;

/// What the compiler knows about a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `Value`, or a result that may be anything.
    Any,
    /// A parameter with a conversion of its own, which may fail.
    Other,
    /// `f64`.
    Real,
    /// A real that some other Rust type holds.
    OtherReal,
    /// A real that the function truncates, or a whole real that it gives.
    Whole,
    /// `usize`: a real that is whole and in `0..2^32`.
    Count,
    Int64,
    Bool,
    String,
    Array,
    Struct,
    Undefined,
}

/// What a function can do to the world, judged by how it takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Pure,
    Reads,
    Writes,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// Each parameter's type, and whether it may be left out.
    pub parameters: &'static [(Type, bool)],
    /// Whether any number of arguments may follow.
    pub variadic: bool,
    pub result: Type,
    pub effect: Effect,
    /// Whether it can fail on arguments of the right types.
    pub fallible: bool,
}

impl Signature {
    pub const fn required(&self) -> usize {
        let mut count = self.parameters.len();
        while count > 0 && self.parameters[count - 1].1 {
            count -= 1;
        }
        count
    }

    /// The most arguments that it takes, if there is a limit.
    pub const fn most(&self) -> Option<usize> {
        if self.variadic { None } else { Some(self.parameters.len()) }
    }
}

/// A Rust type that a GML value converts to.
///
/// Numbers, `bool`, `String`, `Option`, `Vec`, arrays, tuples and maps are copies. `()` ignores the
/// value, and a [`Handle`](crate::Handle) keeps it. For a type of your own, use `Serde` or
/// [`Converted`](crate::Converted).
#[diagnostic::on_unimplemented(
    message = "a GML value does not convert to `{Self}`",
    note = "for a type of your own, use `Serde<{Self}>` or implement `Converted`"
)]
pub trait FromGml: Sized {
    #[doc(hidden)]
    const TYPE: Type = Type::Other;
    #[doc(hidden)]
    const OPTIONAL: bool = false;
    #[doc(hidden)]
    fn from_gml(value: Value, w: &mut State) -> Result<Self>;

    /// For an argument that was not passed.
    #[doc(hidden)]
    #[inline(always)]
    fn from_absent(w: &mut State) -> Result<Self> {
        Self::from_gml(Value::UNDEFINED, w)
    }

    /// Whether an `Option` of this type is `None`.
    #[doc(hidden)]
    #[inline(always)]
    fn is_nothing(value: Value, _: &State) -> bool {
        value.is_undefined()
    }
}

/// A Rust type that converts to a GML value.
///
/// These are the [`FromGml`] types, `&str`, slices, references to handles, and a `Result` of any of
/// them, whose error GML can catch.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not convert to a GML value",
    note = "for a type of your own, use `Serde<{Self}>` or implement `Converted`"
)]
pub trait IntoGml {
    #[doc(hidden)]
    const TYPE: Type = Type::Any;
    #[doc(hidden)]
    const FALLIBLE: bool = false;
    /// What `None` becomes.
    #[doc(hidden)]
    const NOTHING: Value = Value::UNDEFINED;
    #[doc(hidden)]
    fn into_gml(self, w: &mut State) -> Result<Value>;
}

macro_rules! from_gml {
    ($($rust:ty: $type:ident, |$value:ident, $w:ident| $convert:expr;)*) => {$(
        impl FromGml for $rust {
            const TYPE: Type = Type::$type;
            #[inline(always)]
            fn from_gml($value: Value, $w: &mut State) -> Result<Self> { $convert }
        }
    )*};
}

macro_rules! into_gml {
    ($($rust:ty: $type:ident, |$value:ident, $w:ident| $convert:expr;)*) => {$(
        impl IntoGml for $rust {
            const TYPE: Type = Type::$type;
            const FALLIBLE: bool = matches!(Type::$type, Type::String);
            #[inline(always)]
            fn into_gml(self, $w: &mut State) -> Result<Value> {
                let $value = self;
                $convert
            }
        }
    )*};
}

/// GML's int64. A plain `i64` becomes a real, which is exact up to 2^53.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int64(pub i64);

/// An optional argument for which `undefined` is a value like any other.
#[derive(Clone, Copy, Debug)]
pub struct Passed(pub Option<Value>);

from_gml! {
    Value: Any, |value, _w| Ok(value);
    (): Other, |_value, _w| Ok(());
    f64: Real, |value, w| value.as_real().map_or_else(|| w.to_number(value), Ok);
    f32: OtherReal, |value, w| Ok(f64::from_gml(value, w)? as f32);
    i64: Whole, |value, w| value.as_real().map(|real| real as i64).or(value.as_int48()).map_or_else(|| w.to_integer(value), Ok);
    i32: Whole, |value, w| narrowed(value, w);
    u32: Whole, |value, w| narrowed(value, w);
    usize: Whole, |value, w| narrowed(value, w);
    bool: Bool, |value, w| w.truth(value, Dialect::Modern).map_err(|_| w.expected("true or false", value));
    Text: String, |value, w| value.as_text().map_or_else(|| w.to_text(value), Ok);
    String: String, |value, w| w.require_text(value).map(|text| w.heap.str(text).into_owned());
    Array: Array, |value, w| value.as_array().ok_or_else(|| w.expected("an array", value));
    Object: Struct, |value, w| w.scope_of(value).ok_or_else(|| w.expected("a struct or an instance", value));
}

into_gml! {
    Value: Any, |value, _w| Ok(value);
    (): Undefined, |_value, _w| Ok(Value::UNDEFINED);
    f64: Real, |real, _w| Ok(Value::foreign_real(real));
    f32: OtherReal, |real, _w| Ok(Value::foreign_real(real.into()));
    i64: OtherReal, |whole, _w| Ok(Value::real(whole as f64));
    i32: Whole, |whole, _w| Ok(Value::real(whole.into()));
    u32: Count, |count, _w| Ok(Value::real(count.into()));
    usize: Count, |count, _w| Ok(Value::real(count as i64 as f64));
    Int64: Int64, |integer, w| Ok(w.heap.int64(integer.0));
    bool: Bool, |truth, _w| Ok(Value::bool(truth));
    Text: String, |text, _w| Ok(text.value());
    &str: String, |text, w| w.heap.new_string(text).map(Text::value);
    String: String, |text, w| text.as_str().into_gml(w);
    Array: Array, |array, _w| Ok(array.value());
    Object: Any, |object, w| Ok(w.scope_value(object.value()));
}

#[inline(always)]
pub(crate) fn narrowed<T: TryFrom<i64>>(value: Value, w: &mut State) -> Result<T> {
    let integer = i64::from_gml(value, w)?;
    let wanted =
        if integer < 0 && T::try_from(-1).is_err() { "0 or more" } else { "a smaller number" };
    T::try_from(integer).map_err(|_| w.expected(wanted, value))
}

impl State {
    /// GameMaker's functions take a numeral where they want a number.
    #[inline(never)]
    pub(crate) fn number_or_numeral(&self, value: Value) -> Option<f64> {
        let parse = match self.context.options.legacy_number_conversion {
            true => crate::value::numerals::parse_number_prefix,
            false => crate::value::numerals::parse_number,
        };
        let numeral = || parse(&self.heap.str(value.as_text()?));
        self.heap.as_number(value).or_else(numeral)
    }

    #[inline(never)]
    pub(crate) fn to_number(&self, value: Value) -> Result<f64> {
        self.number_or_numeral(value).ok_or_else(|| self.expected("a number", value))
    }

    #[inline(never)]
    fn to_integer(&self, value: Value) -> Result<i64> {
        self.heap.as_integer(value).map_or_else(|| Ok(self.to_number(value)? as i64), Ok)
    }

    /// GameMaker's functions convert any value that is passed for a string.
    #[inline(never)]
    #[allow(clippy::wrong_self_convention)]
    fn to_text(&mut self, value: Value) -> Result<Text> {
        let text = crate::vm::format::format_argument(self, value)?;
        self.heap.new_string(&text)
    }

    /// A string, or a number converted to one. The host's functions and buffers take only these.
    #[inline]
    pub(crate) fn require_text(&mut self, value: Value) -> Result<Text> {
        match value.as_text() {
            Some(text) => Ok(text),
            None if self.heap.as_number(value).is_some() => self.to_text(value),
            None => Err(self.expected("a string", value)),
        }
    }
}

impl<T: FromGml> FromGml for Option<T> {
    const TYPE: Type = T::TYPE;
    const OPTIONAL: bool = true;

    #[inline(always)]
    fn from_gml(value: Value, w: &mut State) -> Result<Self> {
        if T::is_nothing(value, w) { Ok(None) } else { T::from_gml(value, w).map(Some) }
    }
}

impl FromGml for Passed {
    const OPTIONAL: bool = true;

    #[inline(always)]
    fn from_gml(value: Value, _: &mut State) -> Result<Self> {
        Ok(Passed(Some(value)))
    }

    #[inline(always)]
    fn from_absent(_: &mut State) -> Result<Self> {
        Ok(Passed(None))
    }
}

impl<T: FromGml> FromGml for Vec<T> {
    const TYPE: Type = Type::Array;

    fn from_gml(value: Value, w: &mut State) -> Result<Self> {
        let array = Array::from_gml(value, w)?;
        let elements: Vec<Value> = w.heap.elements(array).collect();
        elements.into_iter().enumerate().map(|(index, value)| element(value, index, w)).collect()
    }
}

/// Converts an array's element. An error names it.
pub(crate) fn element<T: FromGml>(value: Value, index: usize, w: &mut State) -> Result<T> {
    T::from_gml(value, w).map_err(|fault| fault.prefixed(format_args!("at index {index} ")))
}

impl<T: IntoGml> IntoGml for Option<T> {
    const FALLIBLE: bool = T::FALLIBLE;

    #[inline(always)]
    fn into_gml(self, w: &mut State) -> Result<Value> {
        self.map_or(Ok(T::NOTHING), |value| value.into_gml(w))
    }
}

impl<T: IntoGml> IntoGml for Vec<T> {
    const TYPE: Type = Type::Array;
    const FALLIBLE: bool = true;

    fn into_gml(self, w: &mut State) -> Result<Value> {
        let array = w.heap.new_filled_array(self.len(), Value::ZERO)?;
        for (index, element) in self.into_iter().enumerate() {
            let element = element.into_gml(w)?;
            w.heap.array_set(array, index, element)?;
        }
        Ok(array.value())
    }
}

impl<T: IntoGml> IntoGml for Result<T> {
    const TYPE: Type = T::TYPE;
    const FALLIBLE: bool = true;

    #[inline(always)]
    fn into_gml(self, w: &mut State) -> Result<Value> {
        self?.into_gml(w)
    }
}

impl<T: IntoGml, E: Into<Box<dyn std::error::Error>>> IntoGml for std::result::Result<T, E> {
    #[inline(always)]
    fn into_gml(self, w: &mut State) -> Result<Value> {
        self.map_err(|error| w.pass_on(error.into()))?.into_gml(w)
    }
}

/// The type as which a function takes the world: `State` in the library, and `World` in the host.
pub trait StateView {
    fn from_state(state: &State) -> &Self;
    fn from_state_mut(state: &mut State) -> &mut Self;
}

impl StateView for State {
    #[inline(always)]
    fn from_state(state: &State) -> &State {
        state
    }

    #[inline(always)]
    fn from_state_mut(state: &mut State) -> &mut State {
        state
    }
}

/// A Rust function that GML can call. `Marker` only tells the forms apart.
pub trait Callable<Marker> {
    const SIGNATURE: Signature;

    fn call(&self, arguments: &[Value], w: &mut State) -> Result<Value>;
}

/// The arguments of a GML function: a tuple of up to 12 [`IntoGml`] values, or a `Vec` of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of arguments for GML",
    note = "pass a tuple, such as `()`, `(a,)` or `(a, b)`"
)]
pub trait Arguments {
    #[doc(hidden)]
    fn with_values(
        self,
        w: &mut State,
        call: impl FnOnce(&[Value], &mut State) -> Value,
    ) -> Result<Value>;
}

impl<T: IntoGml> Arguments for Vec<T> {
    fn with_values(
        self,
        w: &mut State,
        call: impl FnOnce(&[Value], &mut State) -> Value,
    ) -> Result<Value> {
        let values: Result<Vec<Value>> = self.into_iter().map(|it| it.into_gml(w)).collect();
        Ok(call(&values?, w))
    }
}

pub const fn signature_of<Marker, F: Callable<Marker>>(_: &F) -> Signature {
    F::SIGNATURE
}

/// Calls a typed function as GML does: not at all while an error is pending.
#[inline(always)]
pub fn invoke<Marker, F: Callable<Marker>>(
    function: &F,
    name: &str,
    arguments: &[Value],
    w: &mut State,
) -> Value {
    guarded(
        name,
        const { F::SIGNATURE.required() },
        arguments,
        w,
        #[inline(always)]
        |w| function.call(arguments, w),
    )
}

/// What surrounds every call of Rust from GML. `call` converts the arguments and the result.
#[inline(always)]
pub fn guarded(
    name: &str,
    required: usize,
    arguments: &[Value],
    w: &mut State,
    call: impl FnOnce(&mut State) -> Result<Value>,
) -> Value {
    if w.interrupted() {
        return Value::UNDEFINED;
    }
    if arguments.len() < required {
        return too_few(name, required, arguments.len(), w);
    }
    call(w).unwrap_or_else(|fault| failed(name, fault, w))
}

#[cold]
#[inline(never)]
fn too_few(name: &str, required: usize, passed: usize, w: &mut State) -> Value {
    let plural = if required == 1 { "" } else { "s" };
    failed(name, Fault::new(format!("needs {required} argument{plural}, not {passed}")), w)
}

#[cold]
#[inline(never)]
fn failed(name: &str, fault: Fault, w: &mut State) -> Value {
    w.raise(fault.prefixed(format_args!("{name}: ")))
}

#[cold]
#[inline(never)]
fn in_argument(fault: Fault, index: usize) -> Fault {
    fault.prefixed(format_args!("argument {} ", index + 1))
}

/// Converts argument number `index`, counted from 0. An error names it.
#[inline(always)]
pub fn argument<T: FromGml>(arguments: &[Value], index: usize, w: &mut State) -> Result<T> {
    match arguments.get(index) {
        Some(value) => T::from_gml(*value, w),
        None => T::from_absent(w),
    }
    .map_err(|fault| in_argument(fault, index))
}

macro_rules! callable {
    ($effect:ident [$($W:ident::$view:ident -> $world:ty)?] [$($rest:ty)?] $($T:ident $index:tt)*) => {
        impl<F, R: IntoGml, $($W: StateView,)? $($T: FromGml),*> Callable<([(); Effect::$effect as usize], [(); <[&str]>::len(&[$(stringify!($rest))?])], $($W,)? $($T,)*)> for F
        where
            F: Fn($($world,)? $($T,)* $($rest)?) -> R,
        {
            const SIGNATURE: Signature = Signature {
                parameters: &[$(($T::TYPE, $T::OPTIONAL)),*],
                variadic: !<[&str]>::is_empty(&[$(stringify!($rest))?]),
                result: R::TYPE,
                effect: Effect::$effect,
                fallible: R::FALLIBLE,
            };

            #[inline(always)]
            #[allow(non_snake_case, unused_variables)]
            fn call(&self, arguments: &[Value], w: &mut State) -> Result<Value> {
                $(let $T = argument::<$T>(arguments, $index, w)?;)*
                let rest = arguments.get(<[usize]>::len(&[$($index),*])..).unwrap_or_default();
                self($($W::$view(w),)? $($T,)* $({ let rest: $rest = rest; rest })?).into_gml(w)
            }
        }
    };
}

macro_rules! arities {
    ($([$($T:ident $index:tt)*])*) => {$(
        callable!(Pure [] [] $($T $index)*);
        callable!(Reads [W::from_state -> &W] [] $($T $index)*);
        callable!(Writes [W::from_state_mut -> &mut W] [] $($T $index)*);
        callable!(Pure [] [&[Value]] $($T $index)*);
        callable!(Reads [W::from_state -> &W] [&[Value]] $($T $index)*);
        callable!(Writes [W::from_state_mut -> &mut W] [&[Value]] $($T $index)*);

        impl<$($T: IntoGml),*> Arguments for ($($T,)*) {
            #[inline(always)]
            fn with_values(self, w: &mut State, call: impl FnOnce(&[Value], &mut State) -> Value) -> Result<Value> {
                Ok(call(&[$(self.$index.into_gml(w)?),*], w))
            }
        }
    )*};
}

arities! {
    []
    [A 0]
    [A 0 B 1]
    [A 0 B 1 C 2]
    [A 0 B 1 C 2 D 3]
    [A 0 B 1 C 2 D 3 E 4]
    [A 0 B 1 C 2 D 3 E 4 G 5]
    [A 0 B 1 C 2 D 3 E 4 G 5 H 6]
    [A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7]
    [A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7 J 8]
    [A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7 J 8 K 9]
    [A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7 J 8 K 9 L 10]
    [A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7 J 8 K 9 L 10 M 11]
}

/// A real if one holds it and its neighbours exactly, and otherwise an int64.
#[inline]
pub(crate) fn exact(integer: i64, w: &mut State) -> Value {
    const EXACT_REALS: u64 = 1 << 53;
    let fits = integer.unsigned_abs() <= EXACT_REALS;
    if fits { Value::real(integer as f64) } else { w.heap.int64(integer) }
}
