//! Deserializes a saved state from a [`Node`].

use super::{Failure, transit};
use crate::value::Value;
use crate::vm::State;
use crate::vm::serialization::{MAX_NODE_DEPTH, Node, Number};
use serde::de::value::{MapAccessDeserializer, UnitDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

type Deserialized<T> = Result<T, Failure>;

pub(super) struct NodeDeserializer<'a> {
    node: &'a Node<'a>,
    w: &'a mut State,
    /// How many `Option`s that the save lacks have been put around `node`.
    added_option_count: usize,
}

/// The elements of a sequence, or the entries of a map.
struct Children<'a, T> {
    children: &'a [T],
    next_index: usize,
    w: &'a mut State,
}

impl<'a> NodeDeserializer<'a> {
    pub fn new(node: &'a Node<'a>, w: &'a mut State) -> NodeDeserializer<'a> {
        NodeDeserializer { node, w, added_option_count: 0 }
    }

    fn open_children<T>(self, children: &'a [T]) -> Children<'a, T> {
        Children { children, next_index: 0, w: self.w }
    }
}

fn visit_number<'de, V: Visitor<'de>>(number: Number, visitor: V) -> Deserialized<V::Value> {
    match number {
        Number::I8(bytes) => visitor.visit_i8(i8::from_le_bytes(bytes)),
        Number::I16(bytes) => visitor.visit_i16(i16::from_le_bytes(bytes)),
        Number::I32(bytes) => visitor.visit_i32(i32::from_le_bytes(bytes)),
        Number::I64(bytes) => visitor.visit_i64(i64::from_le_bytes(bytes)),
        Number::I128(bytes) => visitor.visit_i128(i128::from_le_bytes(bytes)),
        Number::U8(bytes) => visitor.visit_u8(u8::from_le_bytes(bytes)),
        Number::U16(bytes) => visitor.visit_u16(u16::from_le_bytes(bytes)),
        Number::U32(bytes) => visitor.visit_u32(u32::from_le_bytes(bytes)),
        Number::U64(bytes) => visitor.visit_u64(u64::from_le_bytes(bytes)),
        Number::U128(bytes) => visitor.visit_u128(u128::from_le_bytes(bytes)),
        Number::F32(bytes) => visitor.visit_f32(f32::from_le_bytes(bytes)),
        Number::F64(bytes) => visitor.visit_f64(f64::from_le_bytes(bytes)),
    }
}

impl<'de> Deserializer<'de> for NodeDeserializer<'_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Deserialized<V::Value> {
        match self.node {
            Node::Unit => visitor.visit_unit(),
            Node::None => visitor.visit_none(),
            Node::Some(content) => visitor.visit_some(NodeDeserializer::new(content, self.w)),
            Node::Bool(value) => visitor.visit_bool(*value),
            Node::Number(number) => visit_number(*number, visitor),
            Node::Char(character) => visitor.visit_char(*character),
            Node::String(text) => visitor.visit_str(text),
            Node::Bytes(bytes) => visitor.visit_bytes(bytes),
            Node::Sequence(elements) => {
                let mut children = self.open_children(elements);
                let result = visitor.visit_seq(&mut children)?;
                match children.next_index == elements.len() {
                    true => Ok(result),
                    false => Err(de::Error::invalid_length(elements.len(), &"fewer elements")),
                }
            }
            Node::Map(entries) => visitor.visit_map(self.open_children(entries)),
            Node::GmlValue(bits) => {
                let index = transit::buffer_value(Value::from_bits(*bits), self.w);
                visitor.visit_newtype_struct(index.into_deserializer())
            }
        }
    }

    /// A newer version of the game may have made the field optional.
    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Deserialized<V::Value> {
        if matches!(self.node, Node::None | Node::Some(_))
            || self.added_option_count == MAX_NODE_DEPTH
        {
            return self.deserialize_any(visitor);
        }
        self.added_option_count += 1;
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Deserialized<V::Value> {
        match (name, self.node) {
            (transit::MARKER, Node::GmlValue(bits)) => {
                transit::deliver(Value::from_bits(*bits), self.w)?;
                visitor.visit_newtype_struct(UnitDeserializer::new())
            }
            (transit::MARKER, _) => self.deserialize_any(visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Deserialized<V::Value> {
        match self.node {
            Node::String(name) => visitor.visit_enum((**name).into_deserializer()),
            Node::Map(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(self.open_children(entries)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Deserialized<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de> de::SeqAccess<'de> for Children<'_, Node<'_>> {
    type Error = Failure;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Deserialized<Option<T::Value>> {
        let index = self.next_index;
        let Some(element) = self.children.get(index) else { return Ok(None) };
        self.next_index += 1;
        let result = seed.deserialize(NodeDeserializer::new(element, self.w));
        result.map(Some).map_err(|failure| failure.within_node(None, index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.children.len() - self.next_index)
    }
}

impl<'de> de::MapAccess<'de> for Children<'_, (Node<'_>, Node<'_>)> {
    type Error = Failure;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Deserialized<Option<K::Value>> {
        let Some((key, _)) = self.children.get(self.next_index) else { return Ok(None) };
        seed.deserialize(NodeDeserializer::new(key, self.w)).map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Deserialized<T::Value> {
        let index = self.next_index;
        let entry = self.children.get(index);
        let (key, value) = entry.ok_or_else(|| Failure::new("a value was read with no key"))?;
        self.next_index += 1;
        let result = seed.deserialize(NodeDeserializer::new(value, self.w));
        result.map_err(|failure| failure.within_node(Some(key), index))
    }
}
