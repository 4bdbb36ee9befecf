//! The eight-byte value: a real, or a NaN whose payload says what else it is.

pub mod hints;
mod ids;
pub mod numbers;
pub mod numerals;
pub mod references;

pub use ids::{ClassId, FunctionId, IdRange, ProgramId};
use references::{Array, Block, Method, Object, Text};

/// Any GML value.
///
/// One that refers to the heap is valid until the next collection of a region that holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

/// The high 32 bits of each kind of value. Arithmetic only makes NaNs below `FIRST`.
pub(crate) mod tag {
    pub const FIRST: u32 = 0xFFF9_0000;
    pub const UNDEFINED: u32 = FIRST;
    pub const UNSET: u32 = FIRST + 1;
    pub const BOOL: u32 = FIRST + 2;
    pub const INT32: u32 = FIRST + 3;
    /// Plus the `RefKind`.
    pub const REF: u32 = FIRST + 0x100;
    // These three have 48-bit payloads.
    pub const INT48: u32 = 0xFFFA_0000;
    pub const WHOLE: u32 = 0xFFFB_0000;
    pub const POINTER: u32 = 0xFFFC_0000;
    /// Next to `STRING`, so that one range check finds any string.
    pub const SYMBOL: u32 = STRING - 1;
    // From here on, the payload is an offset into the arena.
    pub const STRING: u32 = 0xFFFF_0000;
    pub const BIG_INT: u32 = STRING + 1;
    pub const ARRAY: u32 = STRING + 2;
    pub const OBJECT: u32 = STRING + 3;
    pub const METHOD: u32 = STRING + 4;
    pub const BLOCK: u32 = STRING + 5;
    pub const WEAK: u32 = STRING + 6;
}

/// Makes every NaN the same. Its sign depends on the processor and on what rustc folded, so no
/// result may show that.
#[inline(always)]
pub(crate) const fn canonical(real: f64) -> f64 {
    if real.is_nan() { f64::NAN } else { real }
}

const PAYLOAD_48: u64 = (1 << 48) - 1;

macro_rules! ref_kinds {
    ($($kind:ident $name:literal,)*) => {
        /// What a `ref` value names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum RefKind { $($kind),* }

        impl RefKind {
            pub const ALL: &[RefKind] = &[$(RefKind::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(RefKind::$kind => $name),* }
            }
        }
    };
}

ref_kinds! {
    Instance "instance",
    Script "script",
    Object "object",
    Sprite "sprite",
    Sound "sound",
    Room "room",
    Path "path",
    Font "font",
    Shader "shader",
    Timeline "timeline",
    Tileset "tileset",
    Sequence "sequence",
    AnimationCurve "animcurve",
    List "ds_list",
    Map "ds_map",
    Grid "ds_grid",
    Stack "ds_stack",
    Queue "ds_queue",
    Priority "ds_priority",
    Buffer "buffer",
    TimeSource "time_source",
}

/// A value taken apart, from [`Heap::unpack`](crate::heap::Heap::unpack).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unpacked {
    Real(f64),
    Int32(i32),
    Int64(i64),
    Bool(bool),
    Undefined,
    Pointer(i64),
    Ref(RefKind, i32),
    String(Text),
    Array(Array),
    Struct(Object),
    Method(Method),
}

impl Value {
    pub const UNDEFINED: Value = Value::tagged(tag::UNDEFINED, 0);
    /// Marks a slot or a local that holds nothing. GML never sees it.
    pub const UNSET: Value = Value::tagged(tag::UNSET, 0);
    pub const TRUE: Value = Value::bool(true);
    pub const FALSE: Value = Value::bool(false);
    pub const ZERO: Value = Value::real(0.0);
    pub const NULL_POINTER: Value = Value::pointer(0);
    pub const NOONE: Value = Value::real(-4.0);

    /// `real` must not be a NaN from outside: see [`Value::foreign_real`].
    #[inline(always)]
    pub const fn real(real: f64) -> Value {
        // The sum is `real` itself. Without it, LLVM keeps any local that is ever boxed in an
        // integer register, and moves it across for each operation.
        Value((real + -0.0).to_bits())
    }

    /// A real whose bits came from a buffer, a file or the host, and so could pass for a reference.
    #[inline]
    pub const fn foreign_real(real: f64) -> Value {
        Value::real(canonical(real))
    }

    #[inline(always)]
    pub const fn bool(truth: bool) -> Value {
        Value::tagged(tag::BOOL, truth as u32)
    }

    #[inline]
    pub const fn int32(integer: i32) -> Value {
        Value::tagged(tag::INT32, integer as u32)
    }

    /// An int64 that needs no box.
    #[inline(always)]
    pub const fn small_int64(integer: i64) -> Option<Value> {
        if (integer << 16) >> 16 == integer { Some(Value::int48(integer)) } else { None }
    }

    /// An int64 within ±2^47.
    #[inline(always)]
    pub const fn int48(integer: i64) -> Value {
        Value::wide(tag::INT48, integer)
    }

    /// A whole-number literal within ±2^47. It may only be an operand of arithmetic.
    #[inline(always)]
    pub const fn whole(literal: i64) -> Value {
        Value::wide(tag::WHOLE, literal)
    }

    /// Keeps the low 48 bits, as addresses do.
    #[inline]
    pub const fn pointer(address: i64) -> Value {
        Value::wide(tag::POINTER, address)
    }

    #[inline]
    pub const fn reference(kind: RefKind, index: i32) -> Value {
        Value::tagged(tag::REF + kind as u32, index as u32)
    }

    #[inline(always)]
    pub(crate) const fn tagged(tag: u32, payload: u32) -> Value {
        Value((tag as u64) << 32 | payload as u64)
    }

    #[inline(always)]
    const fn wide(tag: u32, payload: i64) -> Value {
        Value((tag as u64) << 32 | payload as u64 & PAYLOAD_48)
    }

    #[inline(always)]
    pub(crate) const fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub(crate) const fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub(crate) const fn payload(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub(crate) const fn wide_payload(self, tag: u32) -> Option<i64> {
        if self.0 >> 48 == (tag >> 16) as u64 { Some(((self.0 << 16) as i64) >> 16) } else { None }
    }

    #[inline(always)]
    pub(crate) const fn is_heap(self) -> bool {
        self.0 >= (tag::STRING as u64) << 32
    }

    /// The bits as a float: the real itself, or a NaN for everything else.
    #[inline(always)]
    pub const fn raw(self) -> f64 {
        // As in `Value::real`, the sum changes nothing but LLVM's choice of register.
        f64::from_bits(self.0) + -0.0
    }

    #[inline(always)]
    pub const fn is_real(self) -> bool {
        self.0 < (tag::FIRST as u64) << 32
    }

    #[inline(always)]
    pub const fn is_undefined(self) -> bool {
        self.0 == Value::UNDEFINED.0
    }

    #[inline(always)]
    pub const fn is_unset(self) -> bool {
        self.0 == Value::UNSET.0
    }

    #[inline(always)]
    pub const fn as_real(self) -> Option<f64> {
        if self.is_real() { Some(self.raw()) } else { None }
    }

    #[inline(always)]
    pub const fn as_bool(self) -> Option<bool> {
        if self.tag() == tag::BOOL { Some(self.payload() != 0) } else { None }
    }

    #[inline(always)]
    pub const fn as_int48(self) -> Option<i64> {
        self.wide_payload(tag::INT48)
    }

    /// An int32, bool or ref, or an int64 that has no box.
    #[inline]
    pub(crate) fn as_small_integer(self) -> Option<i64> {
        let narrow = matches!(self.tag(), tag::BOOL | tag::INT32) || self.as_ref().is_some();
        if narrow { Some(i64::from(self.payload() as i32)) } else { self.as_int48() }
    }

    #[inline]
    pub fn as_ref(self) -> Option<(RefKind, i32)> {
        let kind = RefKind::ALL.get(self.tag().wrapping_sub(tag::REF) as usize)?;
        Some((*kind, self.payload() as i32))
    }

    #[inline(always)]
    pub const fn as_ref_of(self, kind: RefKind) -> Option<i32> {
        if self.tag() == tag::REF + kind as u32 { Some(self.payload() as i32) } else { None }
    }

    #[inline(always)]
    pub fn as_text(self) -> Option<Text> {
        (self.tag().wrapping_sub(tag::SYMBOL) < 2).then_some(Text(self))
    }

    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        (self.tag() == tag::ARRAY).then_some(Array(self.payload()))
    }

    /// A struct, or an instance in the role of a scope.
    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        (self.tag() == tag::OBJECT).then_some(Object(self.payload()))
    }

    #[inline(always)]
    pub fn as_method(self) -> Option<Method> {
        (self.tag() == tag::METHOD).then_some(Method(self.payload()))
    }

    #[inline(always)]
    pub fn as_block(self) -> Option<Block> {
        (self.tag() == tag::BLOCK).then_some(Block(self.payload()))
    }

    #[inline(always)]
    pub(crate) const fn or_undefined(self) -> Value {
        if self.is_unset() { Value::UNDEFINED } else { self }
    }

    #[inline(always)]
    pub(crate) const fn if_set(self) -> Option<Value> {
        if self.is_unset() { None } else { Some(self) }
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.as_real() {
            Some(real) => write!(f, "{real:?}"),
            None => write!(f, "Value({:#x})", self.0),
        }
    }
}

impl RefKind {
    /// Whether this is a data structure or a buffer, which the mod dialect wraps in a typed handle.
    #[inline]
    pub(crate) fn is_structure(self) -> bool {
        (RefKind::List..=RefKind::Buffer).contains(&self)
    }
}
