//! Builds GML values from a serde type.

use super::{Failure, deeper, transit};
use crate::api::conversions::new_struct;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{IntoGml, exact};
use serde::ser::{self, Serialize, Serializer};

type Written<T = Value> = Result<T, Failure>;

pub struct Writer<'a> {
    w: &'a mut State,
    depth: usize,
}

/// An array or a struct in the making.
pub struct Compound<'a> {
    writer: Writer<'a>,
    variant: Option<&'static str>,
    names: Vec<String>,
    values: Vec<Value>,
}

impl<'a> Writer<'a> {
    pub fn new(w: &'a mut State) -> Writer<'a> {
        Writer { w, depth: 0 }
    }

    fn inner(&mut self, value: &(impl Serialize + ?Sized)) -> Written {
        value.serialize(Writer { w: self.w, depth: deeper(self.depth)? })
    }

    fn compound(self, variant: Option<&'static str>) -> Written<Compound<'a>> {
        Ok(Compound { writer: self, variant, names: Vec::new(), values: Vec::new() })
    }

    /// What no int64 holds is written as its digits.
    fn wide(self, integer: impl TryInto<i64> + ToString + Copy) -> Written {
        match integer.try_into() {
            Ok(small) => Ok(exact(small, self.w)),
            Err(_) => self.serialize_str(&integer.to_string()),
        }
    }
}

macro_rules! scalars {
    ($($method:ident $rust:ty, |$writer:ident, $value:ident| $write:expr;)*) => {$(
        fn $method(self, $value: $rust) -> Written {
            let $writer = self;
            $write
        }
    )*};
    (plain $($method:ident $rust:ty,)*) => {
        scalars!($($method $rust, |writer, value| Ok(value.into_gml(writer.w)?);)*);
    };
}

impl<'a> Serializer for Writer<'a> {
    type Ok = Value;
    type Error = Failure;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    scalars! { plain
        serialize_bool bool, serialize_f32 f32, serialize_f64 f64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32,
        serialize_str &str, serialize_bytes &[u8],
    }

    scalars! {
        serialize_i64 i64, |writer, integer| writer.wide(integer);
        serialize_u64 u64, |writer, integer| writer.wide(integer);
        serialize_i128 i128, |writer, integer| writer.wide(integer);
        serialize_u128 u128, |writer, integer| writer.wide(integer);
        serialize_char char, |writer, character| writer.serialize_str(&character.to_string());
        serialize_unit_struct &'static str, |writer, _name| writer.serialize_unit();
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::UNDEFINED)
    }

    fn serialize_none(self) -> Written {
        Ok(Value::UNDEFINED)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Written {
        if name == transit::MARKER { transit::receive(self.w) } else { value.serialize(self) }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Written {
        Ok(new_struct([(variant, self.inner(value)?)], self.w)?)
    }

    fn serialize_seq(self, _: Option<usize>) -> Written<Compound<'a>> {
        self.compound(None)
    }

    fn serialize_tuple(self, _: usize) -> Written<Compound<'a>> {
        self.compound(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Written<Compound<'a>> {
        self.compound(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Written<Compound<'a>> {
        self.compound(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Written<Compound<'a>> {
        self.compound(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Written<Compound<'a>> {
        self.compound(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Written<Compound<'a>> {
        self.compound(Some(variant))
    }
}

impl Compound<'_> {
    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Written<()> {
        let value = self.writer.inner(value).map_err(|failure| match self.names.last() {
            Some(name) => failure.within(format_args!(".{name}")),
            None => failure.within(format_args!("[{}]", self.values.len())),
        })?;
        self.values.push(value);
        Ok(())
    }

    fn into_array(mut self) -> Written {
        let array = std::mem::take(&mut self.values).into_gml(self.writer.w)?;
        self.tagged(array)
    }

    fn into_struct(mut self, sorted: bool) -> Written {
        let mut members: Vec<_> = self.names.drain(..).zip(self.values.drain(..)).collect();
        if sorted {
            members.sort_by(|(a, _), (b, _)| a.cmp(b));
        }
        let object = new_struct(members, self.writer.w)?;
        self.tagged(object)
    }

    fn tagged(self, value: Value) -> Written {
        Ok(self.variant.map_or(Ok(value), |name| new_struct([(name, value)], self.writer.w))?)
    }
}

macro_rules! compounds {
    (arrays: $($array:ident $element:ident)*; structs: $($struct:ident)*) => {
        $(impl ser::$array for Compound<'_> {
            type Ok = Value;
            type Error = Failure;

            fn $element<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
                self.push(value)
            }

            fn end(self) -> Written {
                self.into_array()
            }
        })*

        $(impl ser::$struct for Compound<'_> {
            type Ok = Value;
            type Error = Failure;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Written<()> {
                self.names.push(name.to_owned());
                self.push(value)
            }

            fn end(self) -> Written {
                self.into_struct(false)
            }
        })*
    };
}

compounds! {
    arrays: SerializeSeq serialize_element SerializeTuple serialize_element
        SerializeTupleStruct serialize_field SerializeTupleVariant serialize_field;
    structs: SerializeStruct SerializeStructVariant
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = Value;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written<()> {
        let (key, w) = (self.writer.inner(key)?, &*self.writer.w);
        let whole =
            key.as_real().map_or(w.heap.as_integer(key), crate::value::numbers::exact_integer);
        self.names.push(match (key.as_text(), whole) {
            (Some(name), _) => w.heap.str(name).into_owned(),
            (_, Some(whole)) if key.as_bool().is_none() => whole.to_string(),
            _ => return Err(w.expected("a string or an integer", key).prefixed("a key ").into()),
        });
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
        self.push(value)
    }

    /// Sorted, since a `HashMap`'s order would make two runs differ.
    fn end(self) -> Written {
        self.into_struct(true)
    }
}
