//! Numbers, texts and lists as bytes, and the parts that they are grouped in.

use super::numbering::{ResolvedNumbers, VisitedObjects};
use super::values::Strings;
use super::{NamedStates, Part};
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::value::Value;
use crate::vm::State;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::Duration;

/// The most that a script can ask for. A counter that a file starts here cannot overflow.
const MAX_COUNTER: u64 = i64::MAX as u64;

#[cold]
pub(crate) fn corrupt_save(cause: impl Display) -> Fault {
    Fault::with_kind(ErrorKind::CorruptSave, format!("the file is corrupt: {cause}"))
}

pub(crate) fn ensure(is_valid: bool, cause: impl Display) -> Result<()> {
    if is_valid { Ok(()) } else { Err(corrupt_save(cause)) }
}

#[cold]
fn report_out_of_range<T>(integer: impl Display) -> Fault {
    corrupt_save(format_args!(
        "the integer {integer} does not fit in `{}`",
        std::any::type_name::<T>()
    ))
}

/// The element at an `index` that a save holds. `kind` names the elements in the error.
pub(crate) fn get_indexed<T: Copy>(elements: &[T], index: usize, kind: &str) -> Result<T> {
    let count = elements.len();
    elements.get(index).copied().ok_or_else(|| {
        corrupt_save(format_args!("{kind} index {index} is out of range: the count is {count}"))
    })
}

pub(crate) struct Writer<'a> {
    pub w: &'a State,
    /// Leaves out what may differ between machines that are in step.
    pub for_checksum: bool,
    pub(crate) host_states: &'a NamedStates<'a>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) strings: Strings<'a>,
    pub(crate) graph: VisitedObjects,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        w: &'a State,
        host_states: &'a NamedStates<'a>,
        for_checksum: bool,
    ) -> Writer<'a> {
        let (bytes, strings) = Default::default();
        Writer { w, for_checksum, host_states, bytes, strings, graph: VisitedObjects::new(w) }
    }

    pub(crate) fn write_part(&mut self, part: &Part, file: &mut Vec<u8>) {
        let body = self.aside(part.write);
        if !body.is_empty() {
            file.extend(self.aside(|out| {
                out.text(part.name);
                out.count(body.len());
            }));
            file.extend(body);
        }
    }

    /// Gives what `write` writes, and leaves it out of the output.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let earlier = std::mem::take(&mut self.bytes);
        write(self);
        std::mem::replace(&mut self.bytes, earlier)
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    /// Seven bits at a time, lowest first.
    #[inline]
    pub fn number(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }

    #[inline]
    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    #[inline]
    pub fn signed(&mut self, integer: i64) {
        self.number((integer << 1 ^ integer >> 63).cast_unsigned());
    }

    pub fn bits(&mut self, bits: u64) {
        self.raw(&bits.to_le_bytes());
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.raw(bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.blob(text.as_bytes());
    }

    pub fn put(&mut self, item: &impl Saved) {
        item.write(self);
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let items: Vec<T> = items.into_iter().collect();
        self.count(items.len());
        items.into_iter().for_each(|item| write(self, item));
    }

    pub fn optional<T>(&mut self, item: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.put(&item.is_some());
        if let Some(item) = item {
            write(self, item);
        }
    }
}

pub(crate) struct Reader<'a> {
    pub w: State,
    /// What is left of the part being read.
    rest: &'a [u8],
    pub(crate) unread: BTreeMap<&'a str, &'a [u8]>,
    /// Each string, and its value once it has one.
    pub(crate) strings: Vec<(&'a [u8], Value)>,
    pub(crate) objects: Vec<Value>,
    pub(crate) found: ResolvedNumbers<'a>,
    /// The objects that the save names and the game lacks.
    pub unknown_objects: rustc_hash::FxHashSet<i32>,
    /// An error for each coroutine that was left out.
    pub incompatible_coroutines: Vec<Error>,
    /// A weak cell for each object whose function is gone, and the error if it stays reachable.
    pub(crate) placeholders: Vec<(Value, Fault)>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(w: State, parts: &'a [u8]) -> Result<Reader<'a>> {
        let (unread, strings, objects, found, unknown_objects) = Default::default();
        let mut input = Reader {
            w,
            rest: parts,
            unread,
            strings,
            objects,
            found,
            unknown_objects,
            incompatible_coroutines: Vec::new(),
            placeholders: Vec::new(),
        };
        while !input.at_end() {
            let (name, body) = (input.text()?, input.blob()?);
            ensure(
                input.unread.insert(name, body).is_none(),
                format_args!("the part {name:?} occurs twice"),
            )?;
        }
        Ok(input)
    }

    /// Continues at the start of the part `name`, which is empty if the save lacks it.
    pub fn open_part(&mut self, name: &str) {
        self.rest = self.unread.remove(name).unwrap_or_default();
    }

    /// Runs `read`, and after an error goes back to the position before it.
    pub fn try_read<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.rest;
        read(self).inspect_err(|_| self.rest = start)
    }

    /// Reads all of another part, then continues in the current one.
    pub fn read_other_part<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let current = self.rest;
        self.open_part(name);
        let result = read(self)?;
        self.expect_end()?;
        self.rest = current;
        Ok(result)
    }

    pub fn expect_end(&self) -> Result<()> {
        ensure(self.at_end(), format_args!("{} bytes are left unread", self.rest.len()))
    }

    pub(crate) fn read_part(&mut self, part: &Part) -> Result<()> {
        self.open_part(part.name);
        (part.read)(self).and_then(|()| self.expect_end()).map_err(|fault| match fault.kind() {
            kind @ ErrorKind::CorruptSave => {
                Fault::with_kind(kind, format!("{}, in the part {:?}", fault.message(), part.name))
            }
            _ => fault,
        })
    }

    pub(crate) fn finish(self) -> Result<State> {
        match self.unread.first_key_value() {
            None => Ok(self.w),
            Some((name, _)) => Err(Fault::new(format!(
                "it holds {name:?}, which needs a newer release or another feature of the runtime"
            ))),
        }
    }

    pub fn at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Fails unless the part has a byte left for each of this many things.
    pub fn expect(&self, count: usize) -> Result<usize> {
        let remaining = self.rest.len();
        ensure(
            count <= remaining,
            format_args!("expected at least {count} more bytes, found {remaining}"),
        )
        .map(|()| count)
    }

    fn raw(&mut self, length: usize) -> Result<&'a [u8]> {
        let (bytes, rest) = self.rest.split_at(self.expect(length)?);
        self.rest = rest;
        Ok(bytes)
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.raw(1)?[0])
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return T::try_from(number).map_err(|_| report_out_of_range::<T>(number));
            }
        }
        Err(corrupt_save("a variable-length integer exceeds 64 bits"))
    }

    pub fn count(&mut self) -> Result<usize> {
        self.number().and_then(|count| self.expect(count))
    }

    pub fn signed<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let number: u64 = self.number()?;
        let integer = (number >> 1).cast_signed() ^ -(number & 1).cast_signed();
        T::try_from(integer).map_err(|_| report_out_of_range::<T>(integer))
    }

    pub fn byte_array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.raw(N)?.try_into().expect("the slice has length N"))
    }

    pub fn bits(&mut self) -> Result<u64> {
        self.byte_array().map(u64::from_le_bytes)
    }

    pub fn blob(&mut self) -> Result<&'a [u8]> {
        self.count().and_then(|length| self.raw(length))
    }

    pub fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.blob()?)
            .map_err(|error| corrupt_save(format_args!("a string is not UTF-8: {error}")))
    }

    pub fn get<T: Saved>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// One of these, by its position.
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        get_indexed(choices, self.number()?, "variant")
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| read(self)).collect()
    }

    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.get::<bool>()?.then(|| read(self)).transpose()
    }
}

/// What is written to a save as it is.
pub(crate) trait Saved: Sized {
    fn write(&self, out: &mut Writer<'_>);
    fn read(input: &mut Reader<'_>) -> Result<Self>;
}

/// Makes a struct [`Saved`] as these fields, whose order is part of the format.
macro_rules! saved_fields {
    ($name:ident: $($field:tt),*) => {
        impl crate::vm::serialization::Saved for $name {
            fn write(&self, out: &mut crate::vm::serialization::Writer<'_>) {
                $(out.put(&self.$field);)*
            }

            fn read(input: &mut crate::vm::serialization::Reader<'_>) -> crate::error::Result<$name> {
                Ok($name { $($field: input.get()?),* })
            }
        }
    };
}

pub(crate) use saved_fields;

macro_rules! saved {
    ($($type:ty: |$item:ident, $out:ident| $write:expr, |$input:ident| $read:expr;)*) => {$(
        impl Saved for $type {
            fn write(&self, $out: &mut Writer<'_>) {
                let $item = self;
                $write
            }

            fn read($input: &mut Reader<'_>) -> Result<$type> {
                $read
            }
        }
    )*};
}

saved! {
    bool: |truth, out| out.number(*truth), |input| input.choice(&[false, true]);
    u32: |number, out| out.number(*number), |input| input.number();
    u64: |counter, out| out.number(*counter), |input| {
        let counter = input.number()?;
        ensure(counter <= MAX_COUNTER, format_args!("the counter {counter} exceeds {MAX_COUNTER}")).map(|()| counter)
    };
    usize: |index, out| out.count(*index), |input| input.number::<i32>().map(|index| index as usize);
    // A NaN's bits differ between machines, and could pass for a reference.
    f64: |real, out| out.bits(Value::foreign_real(*real).bits()),
        |input| Ok(Value::foreign_real(f64::from_bits(input.bits()?)).raw());
    String: |text, out| out.text(text), |input| input.text().map(str::to_owned);
    Duration: |time, out| out.put(&(time.as_nanos() as u64)), |input| input.get().map(Duration::from_nanos);
    Value: |value, out| out.value(*value), |input| input.value();
}

impl<T: Saved> Saved for Option<T> {
    fn write(&self, out: &mut Writer<'_>) {
        out.optional(self.as_ref(), Writer::put);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.optional(Reader::get)
    }
}

impl<T: Saved> Saved for Vec<T> {
    fn write(&self, out: &mut Writer<'_>) {
        out.list(self, Writer::put);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.list(Reader::get)
    }
}

impl<T: Saved, const N: usize> Saved for [T; N] {
    fn write(&self, out: &mut Writer<'_>) {
        self.iter().for_each(|item| out.put(item));
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let items: Vec<T> = (0..N).map(|_| input.get()).collect::<Result<_>>()?;
        Ok(items.try_into().ok().expect("they are N"))
    }
}
