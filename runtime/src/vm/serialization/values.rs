//! One value in a save. Strings, arrays, structs and methods are numbered as they are first met.

use super::bytes::get_indexed;
use super::{Part, Reader, Writer, corrupt_save};
use crate::error::Result;
use crate::heap::Text;
use crate::value::{RefKind, Unpacked, Value};
use crate::vm::hooks::NameHashHooks;
use rustc_hash::FxHashMap;

const UNDEFINED: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const WHOLE_REAL: u8 = 3;
const REAL: u8 = 4;
const INT32: u8 = 5;
const INT64: u8 = 6;
const POINTER: u8 = 7;
const REF: u8 = 8;
const STRING: u8 = 9;
const OBJECT: u8 = 10;
const NAME_HASH: u8 = 11;

/// Strings can share their bytes in the heap, so those of a small world may add up to any size.
const MAX_STRING_TOTAL: usize = 1 << 31;

/// Equal strings get one number, however the heap holds them.
#[derive(Default)]
pub(crate) struct Strings<'a> {
    all: Vec<&'a [u8]>,
    by_bytes: FxHashMap<&'a [u8], u32>,
    by_value: FxHashMap<Value, u32>,
    total: usize,
}

impl<'a> Strings<'a> {
    fn number(&mut self, bytes: &'a [u8]) -> u32 {
        *self.by_bytes.entry(bytes).or_insert_with(|| {
            self.total = self.total.saturating_add(bytes.len());
            self.all.push(bytes);
            self.all.len() as u32 - 1
        })
    }
}

pub(crate) const STRINGS: Part = Part {
    name: "strings",
    write: |out| {
        if !out.is_too_large() {
            let all = std::mem::take(&mut out.strings.all);
            out.list(all, Writer::blob);
        }
    },
    read: |input| {
        input.strings = input.list(|input| Ok((input.blob()?, Value::UNSET)))?;
        Ok(())
    },
};

impl Writer<'_> {
    pub(crate) fn is_too_large(&self) -> bool {
        self.strings.total >= MAX_STRING_TOTAL
    }

    pub fn string(&mut self, text: Text) {
        let known = self.strings.by_value.get(&text.value()).copied();
        let number = known.unwrap_or_else(|| {
            let number = self.strings.number(self.w.heap.bytes(text));
            self.strings.by_value.insert(text.value(), number);
            number
        });
        self.number(number);
    }

    pub fn ref_kind(&mut self, kind: RefKind) {
        let number = self.strings.number(kind.name().as_bytes());
        self.number(number);
    }

    fn integer(&mut self, tag: u8, integer: i64) {
        self.byte(tag);
        self.signed(integer);
    }

    pub fn value(&mut self, value: Value) {
        match self.w.heap.unpack(value) {
            Unpacked::Undefined => self.byte(UNDEFINED),
            Unpacked::Bool(truth) => self.byte(if truth { TRUE } else { FALSE }),
            Unpacked::Real(real) if f64::from(real as i32).to_bits() == real.to_bits() => {
                self.integer(WHOLE_REAL, real as i64);
            }
            Unpacked::Real(real) => {
                self.byte(REAL);
                self.put(&real);
            }
            Unpacked::Int32(integer) => self.integer(INT32, integer.into()),
            Unpacked::Int64(_) if let Some(name) = self.w.heap.get_int64_name(value) => {
                self.byte(NAME_HASH);
                self.string(name);
            }
            Unpacked::Int64(integer) => self.integer(INT64, integer),
            Unpacked::Pointer(address) => self.integer(POINTER, address),
            Unpacked::Ref(kind, index) => {
                self.integer(REF, index.into());
                self.ref_kind(kind);
            }
            Unpacked::String(text) => {
                self.byte(STRING);
                self.string(text);
            }
            Unpacked::Array(_) | Unpacked::Struct(_) | Unpacked::Method(_) => {
                self.byte(OBJECT);
                let number = self.graph.number(value);
                self.number(number);
            }
        }
    }
}

impl<'a> Reader<'a> {
    fn numbered_string(&mut self) -> Result<(usize, &'a [u8], Value)> {
        let number: usize = self.number()?;
        let (text, value) = get_indexed(&self.strings, number, "string")?;
        Ok((number, text, value))
    }

    pub fn string(&mut self) -> Result<Text> {
        let (number, text, value) = self.numbered_string()?;
        let made = value.as_text().map_or_else(|| self.w.symbol_or_string(text), Ok)?;
        self.strings[number].1 = made.value();
        Ok(made)
    }

    pub fn ref_kind(&mut self) -> Result<RefKind> {
        let (_, name, _) = self.numbered_string()?;
        let kind = RefKind::ALL.iter().find(|kind| kind.name().as_bytes() == name);
        kind.copied().ok_or_else(|| {
            corrupt_save(format_args!("a ref has the unknown kind `{}`", name.escape_ascii()))
        })
    }

    pub fn value(&mut self) -> Result<Value> {
        Ok(match self.byte()? {
            UNDEFINED => Value::UNDEFINED,
            FALSE => Value::FALSE,
            TRUE => Value::TRUE,
            WHOLE_REAL => Value::real(self.signed::<i32>()?.into()),
            REAL => Value::real(self.get()?),
            INT32 => Value::int32(self.signed()?),
            INT64 => {
                let integer = self.signed()?;
                self.w.heap.int64(integer)
            }
            POINTER => Value::pointer(self.signed()?),
            REF => {
                let index = self.signed()?;
                Value::reference(self.ref_kind()?, index)
            }
            STRING => self.string()?.value(),
            NAME_HASH => {
                let name = self.string()?;
                self.w.new_boxed_hash(name)
            }
            OBJECT => {
                let number: usize = self.number()?;
                get_indexed(&self.objects, number, "object")?
            }
            tag => {
                return Err(corrupt_save(format_args!("a value has the unknown type tag {tag}")));
            }
        })
    }
}
