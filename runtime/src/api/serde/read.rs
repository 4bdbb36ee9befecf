//! Fills a serde type from GML values.

use super::{Failure, deeper, transit};
use crate::value::{Unpacked, Value};
use crate::vm::State;
use crate::vm::convert::FromGml;
use serde::de::value::{MapAccessDeserializer, UnitDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use std::vec::IntoIter;

/// How many words more than the heap has may be read, where values are shared.
const SPARE_WORDS: usize = 1 << 22;

type Read<T> = Result<T, Failure>;

pub struct Source<'w> {
    w: &'w mut State,
    /// A few arrays that each hold the last one twice would otherwise fill the host's memory.
    words_left: usize,
}

impl<'w> Source<'w> {
    pub fn new(w: &'w mut State) -> Source<'w> {
        Source { words_left: w.heap.size_in_bytes() / 2 + SPARE_WORDS, w }
    }

    fn spend(&mut self, words: usize) -> Read<()> {
        let left = self.words_left.checked_sub(words);
        self.words_left = left.ok_or_else(|| Failure::new("it repeats its parts too often"))?;
        Ok(())
    }
}

pub struct Reader<'a, 'w> {
    value: Value,
    source: &'a mut Source<'w>,
    depth: usize,
    is_key: bool,
}

/// The elements of an array, or the members of a struct.
struct Items<'a, 'w> {
    /// Each with its index or its name.
    items: IntoIter<(Value, Value)>,
    source: &'a mut Source<'w>,
    depth: usize,
}

impl<'a, 'w> Reader<'a, 'w> {
    pub fn new(value: Value, source: &'a mut Source<'w>) -> Reader<'a, 'w> {
        Reader { value, source, depth: 0, is_key: false }
    }

    fn items(self, items: Vec<(Value, Value)>) -> Read<Items<'a, 'w>> {
        self.source.spend(items.len())?;
        Ok(Items { items: items.into_iter(), source: self.source, depth: deeper(self.depth)? })
    }

    /// An instance is read as the struct of its variables.
    fn members(self) -> Read<Items<'a, 'w>> {
        let w = &*self.source.w;
        let object = w.scope_from_value(self.value).as_object();
        let object = object.ok_or_else(|| w.expected("a struct", self.value))?;
        let members = w.heap.members(object).map(|(name, member)| (name.value(), member)).collect();
        self.items(members)
    }

    /// Keys, and the largest integers, are strings of digits.
    fn digits<T: std::str::FromStr>(&self) -> Option<T> {
        self.source.w.heap.str(self.value.as_text()?).parse().ok()
    }

    fn integer<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match (self.digits(), self.digits(), self.digits(), self.digits()) {
            (Some(small), ..) => visitor.visit_i64(small),
            (_, Some(unsigned), ..) => visitor.visit_u64(unsigned),
            (_, _, Some(wide), _) => visitor.visit_i128(wide),
            (.., Some(widest)) => visitor.visit_u128(widest),
            _ => match self.value.as_bool() {
                Some(truth) => visitor.visit_i64(truth.into()),
                None => self.deserialize_any(visitor),
            },
        }
    }
}

/// Whether an `i64` holds it, which none does for -0.
fn is_integer(real: f64) -> bool {
    real < i64::MAX as f64 && (real as i64 as f64).to_bits() == real.to_bits()
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            self.integer(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let heap = &self.source.w.heap;
        match heap.unpack(self.value) {
            Unpacked::Undefined => visitor.visit_unit(),
            Unpacked::Bool(truth) => visitor.visit_bool(truth),
            // Every number is a real in GML, and a float takes an integer too.
            Unpacked::Real(real) if is_integer(real) => visitor.visit_i64(real as i64),
            Unpacked::Real(real) => visitor.visit_f64(real),
            Unpacked::Int32(integer) | Unpacked::Ref(_, integer) => visitor.visit_i32(integer),
            Unpacked::Int64(integer) | Unpacked::Pointer(integer) => visitor.visit_i64(integer),
            Unpacked::String(text) => {
                self.source.spend(heap.bytes(text).len() / 8)?;
                visitor.visit_str(&self.source.w.heap.str(text))
            }
            Unpacked::Array(array) => {
                let indices = (0u32..).map(|index| Value::real(index.into()));
                let elements: Vec<_> = indices.zip(heap.elements(array)).collect();
                let (length, mut items) = (elements.len(), self.items(elements)?);
                let read = visitor.visit_seq(&mut items)?;
                match items.items.len() {
                    0 => Ok(read),
                    _ => Err(de::Error::invalid_length(length, &"fewer elements")),
                }
            }
            Unpacked::Struct(_) => self.deserialize_map(visitor),
            Unpacked::Method(_) => {
                Err(de::Error::invalid_type(de::Unexpected::Other("a method"), &visitor))
            }
        }
    }

    /// The legacy dialect's `true` is 1.
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(bool::from_gml(self.value, self.source.w)?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f64(f64::from_gml(self.value, self.source.w)?)
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.value.is_undefined() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Read<V::Value> {
        if name != transit::MARKER {
            return visitor.visit_newtype_struct(self);
        }
        let id = self.digits::<i32>().filter(|_| self.is_key).map(|id| Value::real(id.into()));
        transit::deliver(id.unwrap_or(self.value), self.source.w)?;
        visitor.visit_newtype_struct(UnitDeserializer::new())
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_map(self.members()?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<V::Value> {
        let w = &*self.source.w;
        match (self.value.as_text(), self.value.as_object()) {
            (Some(name), _) => visitor.visit_enum(w.heap.str(name).into_deserializer()),
            (_, Some(object)) if w.heap.member_count(object) == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(self.members()?))
            }
            _ => Err(w.expected("a variant's name, or a struct of one member", self.value).into()),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct identifier
    }
}

impl Items<'_, '_> {
    fn read_next<'de, T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        let Some((place, value)) = self.items.next() else { return Ok(None) };
        let read =
            seed.deserialize(Reader { depth: self.depth, ..Reader::new(value, self.source) });
        read.map(Some).map_err(|failure| match place.as_text() {
            Some(name) => failure.within(format_args!(".{}", self.source.w.heap.str(name))),
            None => failure.within(format_args!("[{}]", place.raw())),
        })
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Failure;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        self.read_next(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, '_> {
    type Error = Failure;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        let Some(&(value, _)) = self.items.as_slice().first() else { return Ok(None) };
        seed.deserialize(Reader { is_key: true, ..Reader::new(value, self.source) }).map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<T::Value> {
        self.read_next(seed)?.ok_or_else(|| Failure::new("a value was read with no key"))
    }
}
