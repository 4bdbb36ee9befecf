//! The host's states in a save: a self-describing form of serde's data model.
//!
//! It is kept outside the heap, so no memory limit applies and no GML type has to represent it.

use super::{Part, Reader, Writer, corrupt_save, ensure};
use crate::error::Result;
use crate::value::Value;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// Bounds the recursion over a [`Node`].
pub(crate) const MAX_NODE_DEPTH: usize = 512;
/// A string of up to this many bytes, such as a field name, is written once and then by index.
/// Sharing longer ones would let a small file expand into a large state.
const MAX_SHARED_STRING_LENGTH: usize = 64;

const UNIT: u8 = 0;
const NONE: u8 = 1;
const SOME: u8 = 2;
const BOOL: u8 = 3;
const CHAR: u8 = 4;
const STRING: u8 = 5;
const SHARED_STRING: u8 = 6;
const BYTES: u8 = 7;
const SEQUENCE: u8 = 8;
const MAP: u8 = 9;
const GML_VALUE: u8 = 10;

/// A struct is a map by field name. A unit variant is its name, and any other variant is a map
/// from its name to its content. A newtype struct is its content.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Node<'a> {
    Unit,
    None,
    Some(Box<Node<'a>>),
    Bool(bool),
    Number(Number),
    Char(char),
    String(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    Sequence(Vec<Node<'a>>),
    Map(Vec<(Node<'a>, Node<'a>)>),
    /// The bits of the [`Value`] of a handle or an instance.
    GmlValue(u64),
}

macro_rules! numbers {
    ($($tag:literal $variant:ident $rust:ty,)*) => {
        /// A number as its little-endian bytes, which keep the sign of 0 and the payload of a NaN.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Number {
            $($variant([u8; size_of::<$rust>()]),)*
        }

        impl Number {
            fn write(self, out: &mut Writer<'_>) {
                match self {
                    $(Number::$variant(bytes) => {
                        out.byte($tag);
                        out.raw(&bytes);
                    })*
                }
            }

            fn read(tag: u8, input: &mut Reader<'_>) -> Result<Number> {
                match tag {
                    $($tag => input.byte_array().map(Number::$variant),)*
                    _ => Err(corrupt_save(format_args!("a host state has the unknown type tag {tag}"))),
                }
            }
        }
    };
}

numbers! {
    16 I8 i8, 17 I16 i16, 18 I32 i32, 19 I64 i64, 20 I128 i128,
    21 U8 u8, 22 U16 u16, 23 U32 u32, 24 U64 u64, 25 U128 u128,
    26 F32 f32, 27 F64 f64,
}

/// Each saved state, with its name.
pub(crate) type NamedStates<'a> = Vec<(&'a str, Node<'a>)>;

/// A state as a save holds it.
#[cfg_attr(not(feature = "serde"), allow(dead_code))]
pub(crate) enum SavedState<'a> {
    Node(Node<'a>),
    /// The form that the first release wrote, as `Serde` converts it.
    GmlValue(Value),
}

pub(crate) const HOST_DATA: Part =
    Part { name: "host data", write: write_states, read: read_states };

/// The part that the first release wrote instead: a struct with a member for each state.
const GML_HOST_STATE: &str = "host state";

fn write_states(out: &mut Writer<'_>) {
    let mut string_indexes = FxHashMap::default();
    for (name, node) in out.host_states {
        out.text(name);
        write_node(out, node, &mut string_indexes);
    }
}

fn write_node<'a>(
    out: &mut Writer<'_>,
    node: &'a Node<'a>,
    string_indexes: &mut FxHashMap<&'a str, usize>,
) {
    match node {
        Node::Unit => out.byte(UNIT),
        Node::None => out.byte(NONE),
        Node::Some(content) => {
            out.byte(SOME);
            write_node(out, content, string_indexes);
        }
        Node::Bool(value) => {
            out.byte(BOOL);
            out.put(value);
        }
        Node::Number(number) => number.write(out),
        Node::Char(character) => {
            out.byte(CHAR);
            out.number(*character);
        }
        Node::String(text) if let Some(index) = string_indexes.get(&**text) => {
            out.byte(SHARED_STRING);
            out.count(*index);
        }
        Node::String(text) => {
            if text.len() <= MAX_SHARED_STRING_LENGTH {
                string_indexes.insert(text, string_indexes.len());
            }
            out.byte(STRING);
            out.text(text);
        }
        Node::Bytes(bytes) => {
            out.byte(BYTES);
            out.blob(bytes);
        }
        Node::Sequence(elements) => {
            out.byte(SEQUENCE);
            out.list(elements, |out, element| write_node(out, element, string_indexes));
        }
        Node::Map(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            // A save keeps the order of an ordered map, but that of a `HashMap` differs by process.
            if out.for_checksum {
                entries.sort_by(|(left, _), (right, _)| left.cmp(right));
            }
            out.byte(MAP);
            out.list(entries, |out, (key, value)| {
                write_node(out, key, string_indexes);
                write_node(out, value, string_indexes);
            });
        }
        Node::GmlValue(bits) => {
            out.byte(GML_VALUE);
            out.value(Value::from_bits(*bits));
        }
    }
}

fn read_states(input: &mut Reader<'_>) -> Result<()> {
    let mut states = Vec::new();
    let mut shared_strings = Vec::new();
    while !input.at_end() {
        let name = input.text()?.to_owned();
        states.push((name, SavedState::Node(read_node(input, &mut shared_strings, 0)?)));
    }
    input.open_part(GML_HOST_STATE);
    if !input.at_end() {
        let object = input.value()?.as_object();
        let object = object.ok_or_else(|| corrupt_save("the host state is not a struct"))?;
        let heap = &input.w.heap;
        for (name, value) in heap.members(object) {
            states.push((heap.str(name).to_string(), SavedState::GmlValue(value)));
        }
    }
    input.w.unpack_states(states)
}

fn read_node<'a>(
    input: &mut Reader<'a>,
    shared_strings: &mut Vec<&'a str>,
    depth: usize,
) -> Result<Node<'a>> {
    ensure(
        depth <= MAX_NODE_DEPTH,
        format_args!("a host state exceeds the maximum depth of {MAX_NODE_DEPTH}"),
    )?;
    let mut read_child = |input: &mut Reader<'a>| read_node(input, shared_strings, depth + 1);
    Ok(match input.byte()? {
        UNIT => Node::Unit,
        NONE => Node::None,
        SOME => Node::Some(Box::new(read_child(input)?)),
        BOOL => Node::Bool(input.get()?),
        CHAR => {
            let code = input.number()?;
            Node::Char(
                char::from_u32(code)
                    .ok_or_else(|| corrupt_save(format_args!("{code:#x} is not a valid `char`")))?,
            )
        }
        STRING => {
            let text = input.text()?;
            if text.len() <= MAX_SHARED_STRING_LENGTH {
                shared_strings.push(text);
            }
            Node::String(text.into())
        }
        SHARED_STRING => Node::String(input.choice(shared_strings)?.into()),
        BYTES => Node::Bytes(input.blob()?.into()),
        SEQUENCE => Node::Sequence(input.list(read_child)?),
        MAP => Node::Map(input.list(|input| Ok((read_child(input)?, read_child(input)?)))?),
        GML_VALUE => Node::GmlValue(input.value()?.bits()),
        tag => Node::Number(Number::read(tag, input)?),
    })
}
