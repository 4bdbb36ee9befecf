//! Typed operations that the runtime defines, as inline functions of the same names.

use super::{Effects, Locations, Type};

/// What an operation needs of an argument. It decides both the conversion and whether the
/// argument's prediction suits the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Value,
    Bool,
    /// Any number, as a real.
    Real,
    /// A value that is already a [`Type::Whole`].
    Whole,
    /// Any number, truncated.
    Integer,
    Text,
    Array,
    /// The elements of an array.
    Elements,
    /// The elements of a `ds_list`.
    List,
    Grid,
    /// The constant `buffer_u8`.
    ByteType,
}

impl Operand {
    pub fn ty(self) -> Type {
        match self {
            Operand::Value => Type::Value,
            Operand::Bool => Type::Bool,
            Operand::Real => Type::Real,
            Operand::Whole | Operand::ByteType => Type::Whole,
            Operand::Integer => Type::Int64,
            Operand::Text => Type::Text,
            Operand::Array => Type::Array,
            Operand::Elements | Operand::List => Type::Elements,
            Operand::Grid => Type::Grid,
        }
    }
}

#[derive(Debug)]
pub struct Primitive {
    pub name: &'static str,
    pub parameters: &'static [Operand],
    pub result: Type,
    pub effects: Effects,
    /// Whether it returns an `Option`, which is `None` where the generic operation must run.
    pub is_guard: bool,
    /// Whether it takes the world after its arguments.
    pub takes_world: bool,
}

impl Primitive {
    /// Whether it is a guard that its second argument is within the elements that are its first.
    pub fn checks_index(&self) -> bool {
        [&load_element, &store_element, &store_plain_element].contains(&self)
    }
}

impl PartialEq for Primitive {
    fn eq(&self, other: &Primitive) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Primitive {}

impl std::hash::Hash for Primitive {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

const PURE: Effects = Effects::NONE;
const ALLOCATES: Effects = PURE.allocating();
const READS_OTHER: Effects = PURE.reading(Locations::OTHER);
const READS_LENGTHS: Effects = PURE.reading(Locations::LENGTHS).reading(Locations::ADDRESSES);
const READS_HANDLES: Effects = PURE.reading(Locations::HANDLES).reading(Locations::ADDRESSES);
const READS_ELEMENTS: Effects = PURE.reading(Locations::ELEMENTS);
const WRITES_ELEMENTS: Effects = PURE.writing(Locations::ELEMENTS);
const RESIZES: Effects = WRITES_ELEMENTS.writing(Locations::LENGTHS).allocating();

/// A row is `name(operands; w) -> Result?, effects;`. Without `; w` the function does not take the
/// world, and without `?` it is no guard.
macro_rules! primitives {
    ($($name:ident($($operand:ident),* $(; $world:ident)?) -> $result:ident $(? $(@$guard:tt)?)?, $effects:expr;)*) => {$(
        #[allow(non_upper_case_globals)]
        pub static $name: Primitive = Primitive {
            name: stringify!($name),
            parameters: &[$(Operand::$operand),*],
            result: Type::$result,
            effects: $effects,
            is_guard: !stringify!($(guard $($guard)?)?).is_empty(),
            takes_world: !stringify!($($world)?).is_empty(),
        };
    )*};
}

primitives! {
    epsilon(; w) -> Real, READS_OTHER;
    globals(; w) -> Object, PURE;
    require_range(Whole, Whole, Whole) -> Unit?, PURE;
    is_long_range(Integer, Integer, Integer) -> Bool, PURE;
    instance(Value; w) -> Object?, PURE;
    raw(Value) -> Real, PURE;
    require_number(Real) -> Real?, PURE;
    require_numbers(Real, Real) -> Unit?, PURE;
    require_set(Value) -> Value?, PURE;

    to_number(Value) -> Real?, PURE;
    to_real_or_bool(Value) -> Real?, PURE;
    to_integer(Value; w) -> Int64?, PURE;
    to_condition(Value, Bool; w) -> Bool?, PURE;
    real_to_integer(Real) -> Int64, PURE;
    real_to_index(Real) -> Int64, PURE;
    value_to_index(Value) -> Int64, PURE;
    real_to_case(Real) -> Whole, PURE;
    integer_to_case(Integer) -> Whole, PURE;
    whole_argument(Whole) -> Value, PURE;

    negate(Real) -> Real, PURE;
    min(Real, Real) -> Real, PURE;
    max(Real, Real) -> Real, PURE;
    is_true(Real) -> Bool, PURE;
    repeat_count(Real) -> Whole, PURE;
    whole_repeat_count(Whole) -> Whole, PURE;
    whole_min(Whole, Whole) -> Whole, PURE;
    whole_max(Whole, Whole) -> Whole, PURE;
    whole_clamp(Whole, Whole, Whole) -> Whole, PURE;
    whole_abs(Whole) -> Whole, PURE;
    whole_sign(Whole) -> Whole, PURE;

    // The bool tells whether the legacy dialect's rules apply.
    equal_to_real(Value, Real, Bool; w) -> Bool, READS_OTHER;
    equal_to_int64(Value, Value, Bool; w) -> Bool, READS_OTHER;
    equal_to_text(Value, Text, Bool; w) -> Bool, READS_OTHER;
    equal_values(Value, Value, Bool; w) -> Bool, READS_OTHER;
    equal_texts(Text, Text; w) -> Bool, PURE;

    concat(Text, Text; w) -> Text?, ALLOCATES;
    string_length(Text; w) -> Whole, PURE;
    string_byte_length(Text; w) -> Whole, PURE;
    string_char_at(Text, Integer; w) -> Text, ALLOCATES;
    string_ord_at(Text, Integer; w) -> Whole, PURE;
    string_byte_at(Text, Integer; w) -> Whole, PURE;
    ord(Text; w) -> Whole, PURE;
    chr(Integer; w) -> Text?, ALLOCATES;

    elements(Array; w) -> Elements, READS_LENGTHS;
    length(Elements) -> Whole, PURE;
    length_if_array(Value; w) -> Whole, READS_LENGTHS;
    load_element(Elements, Integer; w) -> Value?, READS_ELEMENTS;
    store_element(Elements, Integer, Value; w) -> Unit?, WRITES_ELEMENTS;
    store_plain_element(Elements, Integer, Value; w) -> Unit?, WRITES_ELEMENTS;
    element_or_undefined(Value, Integer; w) -> Value, READS_LENGTHS.reading(Locations::ELEMENTS);
    set_element(Array, Integer, Value; w) -> Unit?, RESIZES;
    set_element_or_create(Value, Integer, Value; w) -> Value?, RESIZES;
    array_push(Array, Value; w) -> Unit?, RESIZES;

    buffer_peek_byte(Value, Integer, ByteType; w) -> Whole?, READS_OTHER;
    buffer_read_byte(Value, ByteType; w) -> Whole?, READS_OTHER.writing(Locations::OTHER);

    list(Value; w) -> Elements?, READS_HANDLES.reading(Locations::LENGTHS);
    list_size(List) -> Whole, PURE;
    list_get(List, Integer; w) -> Value, READS_ELEMENTS;
    grid(Value; w) -> Grid?, READS_HANDLES;
    grid_width(Grid) -> Whole, PURE;
    grid_height(Grid) -> Whole, PURE;
    grid_get(Grid, Integer, Integer; w) -> Value, PURE.reading(Locations::GRID_CELLS);
    grid_set(Grid, Integer, Integer, Value; w) -> Unit, PURE.writing(Locations::GRID_CELLS);
}
