//! Serializes a saved state to a [`Node`], without loss.

use super::{Failure, transit};
use crate::vm::State;
use crate::vm::serialization::{MAX_NODE_DEPTH, Node, Number};
use serde::ser::{self, Serialize, Serializer};

type Serialized<T = Node<'static>> = Result<T, Failure>;

pub(super) struct NodeSerializer<'a> {
    w: &'a mut State,
    depth: usize,
}

/// A sequence or a map under construction.
pub(super) struct Compound<'a> {
    serializer: NodeSerializer<'a>,
    variant: Option<&'static str>,
    keys: Vec<Node<'static>>,
    values: Vec<Node<'static>>,
}

impl<'a> NodeSerializer<'a> {
    pub fn new(w: &'a mut State) -> NodeSerializer<'a> {
        NodeSerializer { w, depth: 0 }
    }

    fn serialize_child(&mut self, value: &(impl Serialize + ?Sized)) -> Serialized {
        // The child can be an empty variant, which takes one more level.
        if self.depth + 1 >= MAX_NODE_DEPTH {
            return Err(Failure::new(format!("it is over {MAX_NODE_DEPTH} levels deep")));
        }
        value.serialize(NodeSerializer { w: self.w, depth: self.depth + 1 })
    }

    fn begin_compound(mut self, variant: Option<&'static str>) -> Serialized<Compound<'a>> {
        self.depth += usize::from(variant.is_some());
        Ok(Compound { serializer: self, variant, keys: Vec::new(), values: Vec::new() })
    }
}

fn wrap_in_variant(variant: Option<&'static str>, content: Node<'static>) -> Node<'static> {
    match variant {
        Some(name) => Node::Map(vec![(Node::String(name.into()), content)]),
        None => content,
    }
}

macro_rules! serialize_numbers {
    ($($method:ident $variant:ident $rust:ty,)*) => {$(
        fn $method(self, number: $rust) -> Serialized {
            Ok(Node::Number(Number::$variant(number.to_le_bytes())))
        }
    )*};
}

impl<'a> Serializer for NodeSerializer<'a> {
    type Ok = Node<'static>;
    type Error = Failure;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    serialize_numbers! {
        serialize_i8 I8 i8, serialize_i16 I16 i16, serialize_i32 I32 i32,
        serialize_i64 I64 i64, serialize_i128 I128 i128,
        serialize_u8 U8 u8, serialize_u16 U16 u16, serialize_u32 U32 u32,
        serialize_u64 U64 u64, serialize_u128 U128 u128,
        serialize_f32 F32 f32, serialize_f64 F64 f64,
    }

    fn serialize_bool(self, value: bool) -> Serialized {
        Ok(Node::Bool(value))
    }

    fn serialize_char(self, character: char) -> Serialized {
        Ok(Node::Char(character))
    }

    fn serialize_str(self, text: &str) -> Serialized {
        Ok(Node::String(text.to_owned().into()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Serialized {
        Ok(Node::Bytes(bytes.to_vec().into()))
    }

    fn serialize_unit(self) -> Serialized {
        Ok(Node::Unit)
    }

    fn serialize_unit_struct(self, _: &str) -> Serialized {
        Ok(Node::Unit)
    }

    fn serialize_none(self) -> Serialized {
        Ok(Node::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Serialized {
        Ok(Node::Some(Box::new(self.serialize_child(value)?)))
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Serialized {
        Ok(Node::String(variant.into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Serialized {
        match name {
            transit::MARKER => Ok(Node::GmlValue(transit::receive(self.w)?.bits())),
            _ => value.serialize(self),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Serialized {
        Ok(wrap_in_variant(Some(variant), self.serialize_child(value)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Serialized<Compound<'a>> {
        self.begin_compound(None)
    }

    fn serialize_tuple(self, _: usize) -> Serialized<Compound<'a>> {
        self.begin_compound(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Serialized<Compound<'a>> {
        self.begin_compound(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Serialized<Compound<'a>> {
        self.begin_compound(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Serialized<Compound<'a>> {
        self.begin_compound(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Serialized<Compound<'a>> {
        self.begin_compound(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Serialized<Compound<'a>> {
        self.begin_compound(Some(variant))
    }
}

impl Compound<'_> {
    fn push_value(&mut self, value: &(impl Serialize + ?Sized)) -> Serialized<()> {
        let node = self.serializer.serialize_child(value);
        let node = node.map_err(|it| it.within_node(self.keys.last(), self.values.len()))?;
        self.values.push(node);
        Ok(())
    }

    fn into_map(self) -> Serialized {
        let entries = self.keys.into_iter().zip(self.values).collect();
        Ok(wrap_in_variant(self.variant, Node::Map(entries)))
    }
}

macro_rules! compounds {
    (sequences: $($sequence:ident $method:ident)*; structs: $($struct:ident)*) => {
        $(impl ser::$sequence for Compound<'_> {
            type Ok = Node<'static>;
            type Error = Failure;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Serialized<()> {
                self.push_value(value)
            }

            fn end(self) -> Serialized {
                Ok(wrap_in_variant(self.variant, Node::Sequence(self.values)))
            }
        })*

        $(impl ser::$struct for Compound<'_> {
            type Ok = Node<'static>;
            type Error = Failure;

            fn serialize_field<T>(&mut self, name: &'static str, value: &T) -> Serialized<()>
            where
                T: Serialize + ?Sized,
            {
                self.keys.push(Node::String(name.into()));
                self.push_value(value)
            }

            fn end(self) -> Serialized {
                self.into_map()
            }
        })*
    };
}

compounds! {
    sequences: SerializeSeq serialize_element SerializeTuple serialize_element
        SerializeTupleStruct serialize_field SerializeTupleVariant serialize_field;
    structs: SerializeStruct SerializeStructVariant
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = Node<'static>;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Serialized<()> {
        self.keys.push(self.serializer.serialize_child(key)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Serialized<()> {
        self.push_value(value)
    }

    fn end(self) -> Serialized {
        self.into_map()
    }
}
