//! What a value is likely to be.

use super::{ObjectSets, SetId};
use crate::mir::{Constant, Type};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Kinds: u16 {
        /// `undefined`, or not set.
        const UNDEFINED = 1;
        const BOOL = 1 << 1;
        /// A real that is a whole number.
        const WHOLE = 1 << 2;
        const NEGATIVE_ZERO = 1 << 3;
        /// Any other real.
        const FRACTION = 1 << 4;
        const INT64 = 1 << 5;
        const TEXT = 1 << 6;
        const ARRAY = 1 << 7;
        const STRUCT = 1 << 8;
        const FUNCTION = 1 << 9;
        const INSTANCE = 1 << 10;
        /// A data structure's handle, an asset, a pointer or an int32.
        const HANDLE = 1 << 11;
        /// From a source that the analysis does not model: it may be anything.
        const UNKNOWN = 1 << 12;
        /// An argument from the host. It is assumed to be whatever its uses expect.
        const EXTERNAL = 1 << 13;

        const REAL = Self::WHOLE.bits() | Self::NEGATIVE_ZERO.bits() | Self::FRACTION.bits();
        const OPEN = Self::UNKNOWN.bits() | Self::EXTERNAL.bits();
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prediction {
    pub kinds: Kinds,
    /// A number's magnitude is likely to be below 2 to this power.
    pub bits: u8,
    pub may_be_negative: bool,
    pub objects: SetId,
}

impl Prediction {
    /// No value arrives.
    pub const NOTHING: Prediction = Prediction::of_kinds(Kinds::empty());
    pub const UNDEFINED: Prediction = Prediction::of_kinds(Kinds::UNDEFINED);
    pub const UNKNOWN: Prediction = Prediction::of_kinds(Kinds::UNKNOWN);
    pub const REAL: Prediction = Prediction::number(Kinds::REAL, Prediction::FRACTION_BITS, true);
    /// A length or an index.
    pub const COUNT: Prediction = Prediction::number(Kinds::WHOLE, Prediction::COUNTER_BITS, false);

    /// The magnitude assumed of a sum, which may be a counter.
    pub const COUNTER_BITS: u8 = 20;
    /// The magnitude assumed of a real of which nothing more is known.
    pub const FRACTION_BITS: u8 = 26;
    /// A whole number of more bits is too likely to overflow the guards of [`Type::Whole`].
    pub const MAX_WHOLE_BITS: u8 = 50;

    pub const fn of_kinds(kinds: Kinds) -> Prediction {
        Prediction::number(kinds, 0, false)
    }

    pub const fn number(kinds: Kinds, bits: u8, may_be_negative: bool) -> Prediction {
        Prediction { kinds, bits, may_be_negative, objects: SetId::EMPTY }
    }

    pub fn of_type(ty: Type) -> Prediction {
        match ty {
            Type::Bool => Prediction::of_kinds(Kinds::BOOL),
            Type::Whole => Prediction::COUNT,
            _ => Prediction::NOTHING,
        }
    }

    pub fn of_constant(constant: Constant) -> Prediction {
        let of_integer = |kinds, integer: i64| {
            let bits = u64::BITS - integer.unsigned_abs().leading_zeros();
            Prediction::number(kinds, bits as u8, integer < 0)
        };
        match constant {
            Constant::Placeholder => Prediction::NOTHING,
            Constant::Undefined | Constant::Unset => Prediction::UNDEFINED,
            Constant::Bool(_) => Prediction::of_kinds(Kinds::BOOL),
            Constant::Pointer(_) => Prediction::of_kinds(Kinds::HANDLE),
            Constant::Char(_) => Prediction::of_kinds(Kinds::TEXT),
            Constant::Int64(integer) => of_integer(Kinds::INT64, integer),
            Constant::WholeLiteral(integer) => of_integer(Kinds::WHOLE, integer),
            Constant::Real(bits) => match (constant.as_integer(), f64::from_bits(bits)) {
                (Some(integer), _) => of_integer(Kinds::WHOLE, integer),
                (None, real) => Prediction {
                    may_be_negative: real.is_sign_negative(),
                    ..of_integer(Kinds::FRACTION, real as i64)
                },
            },
        }
    }

    pub fn join(self, other: Prediction, sets: &mut ObjectSets) -> Prediction {
        let objects = sets.union(self.objects, other.objects);
        let mut kinds = self.kinds | other.kinds;
        kinds.set(Kinds::UNKNOWN, kinds.contains(Kinds::UNKNOWN) || objects == SetId::SATURATED);
        let may_be_negative = self.may_be_negative || other.may_be_negative;
        Prediction { kinds, bits: self.bits.max(other.bits), may_be_negative, objects }
    }

    pub fn may_be(self, kinds: Kinds) -> bool {
        self.kinds.intersects(kinds)
    }

    /// Whether some value arrives, and each is of one of these kinds.
    pub fn is_only(self, kinds: Kinds) -> bool {
        !self.kinds.is_empty() && kinds.contains(self.kinds)
    }

    pub fn without(self, kinds: Kinds) -> Prediction {
        Prediction { kinds: self.kinds - kinds, ..self }
    }

    /// Whether the value is expected to fit [`Type::Whole`].
    pub fn is_whole(self) -> bool {
        self.is_only(Kinds::WHOLE) && self.bits <= Prediction::MAX_WHOLE_BITS
    }

    /// The most specific type that every predicted value has.
    pub fn select_type(self) -> Type {
        let known = self.without(Kinds::EXTERNAL);
        if self.is_whole() {
            return Type::Whole;
        }
        let types = [
            (Kinds::REAL, Type::Real),
            (Kinds::INT64, Type::Int64),
            (Kinds::BOOL, Type::Bool),
            (Kinds::TEXT, Type::Text),
            (Kinds::ARRAY, Type::Array),
        ];
        // A host may pass an int64 or a bool where the program passes a real, but seldom does.
        let found = types.into_iter().find(|(kinds, _)| known.is_only(*kinds));
        found.map_or(Type::Value, |(_, ty)| ty)
    }
}
