//! Buffers: reading and writing numbers and strings. Numbers are little-endian.

use super::buffer::{Buffer, BufferType, MAX_BUFFER_BYTES, Storage, buffer_resize};
use crate::error::{Fault, Result};
use crate::heap::{Heap, Text};
use crate::value::{Value, canonical};
use crate::vm::State;
use crate::vm::convert::FromGml;

functions! {
    buffer_sizeof,
    buffer_read,
    buffer_write,
    buffer_peek,
    buffer_poke,
    buffer_fill,
}

/// `buffer_error_out_of_space`.
const OUT_OF_SPACE: i32 = -2;
/// `buffer_error_invalid_type`.
const INVALID_TYPE: i32 = -4;

choices! {
    pub enum DataType: "a data type such as `buffer_u8`" {
        U8 = 1,
        S8 = 2,
        U16 = 3,
        S16 = 4,
        U32 = 5,
        S32 = 6,
        F16 = 7,
        F32 = 8,
        F64 = 9,
        Bool = 10,
        String = 11,
        U64 = 12,
        Text = 13,
        Utf8 = 14,
    }
}

/// A half-precision real has 10 bits of fraction, under 5 of exponent.
const HALF_FRACTION: u16 = 1 << 10;
const HALF_INFINITY: u16 = 31 * HALF_FRACTION;
const HALF_SIGN: u16 = 1 << 15;

fn from_half(bits: u16) -> f64 {
    let (exponent, fraction) = ((bits & !HALF_SIGN) / HALF_FRACTION, bits % HALF_FRACTION);
    let size = match exponent {
        0 => libm::ldexp(fraction.into(), -24),
        31 if fraction == 0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::ldexp((HALF_FRACTION + fraction).into(), i32::from(exponent) - 25),
    };
    if bits & HALF_SIGN == 0 { size } else { -size }
}

fn to_half(real: f64) -> u16 {
    if real.is_nan() {
        return HALF_INFINITY + HALF_FRACTION / 2;
    }
    let exponent = libm::ilogb(real).clamp(-14, 16);
    // This includes the implicit leading one, which carries into the exponent's bits.
    let steps = libm::ldexp(real.abs(), 10 - exponent).round_ties_even() as u16;
    let size = ((exponent + 14) as u16 * HALF_FRACTION).saturating_add(steps).min(HALF_INFINITY);
    if real.is_sign_negative() { size | HALF_SIGN } else { size }
}

/// The value at the start of `bytes`, and how many it takes. `None` if they are too few.
#[inline(always)]
fn decode(heap: &mut Heap, bytes: &[u8], kind: DataType) -> Option<(Result<Value>, usize)> {
    let value = match kind {
        DataType::U8 => Value::real((*bytes.first()?).into()),
        DataType::S8 => Value::real((*bytes.first()? as i8).into()),
        DataType::Bool => Value::bool(*bytes.first()? != 0),
        DataType::U16 => Value::real(u16::from_le_bytes(*bytes.first_chunk()?).into()),
        DataType::S16 => Value::real(i16::from_le_bytes(*bytes.first_chunk()?).into()),
        DataType::U32 => Value::real(u32::from_le_bytes(*bytes.first_chunk()?).into()),
        DataType::S32 => Value::int32(i32::from_le_bytes(*bytes.first_chunk()?)),
        DataType::U64 => heap.int64(i64::from_le_bytes(*bytes.first_chunk()?)),
        DataType::F16 => Value::foreign_real(from_half(u16::from_le_bytes(*bytes.first_chunk()?))),
        DataType::F32 => Value::foreign_real(f32::from_le_bytes(*bytes.first_chunk()?).into()),
        DataType::F64 => Value::foreign_real(f64::from_le_bytes(*bytes.first_chunk()?)),
        DataType::String | DataType::Text => return decode_string(heap, bytes),
        DataType::Utf8 => return decode_code_point(bytes),
    };
    Some((Ok(value), buffer_sizeof(kind)))
}

fn decode_string(heap: &mut Heap, bytes: &[u8]) -> Option<(Result<Value>, usize)> {
    bytes.first()?;
    let length = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    Some((heap.new_string(&bytes[..length]).map(Text::value), bytes.len().min(length + 1)))
}

/// A malformed sequence decodes as U+FFFD and consumes one byte.
fn decode_code_point(bytes: &[u8]) -> Option<(Result<Value>, usize)> {
    let chunk = bytes[..bytes.len().min(char::MAX_LEN_UTF8)].utf8_chunks().next()?;
    let decoded = chunk.valid().chars().next().map(|character| (character, character.len_utf8()));
    let (character, size) = decoded.unwrap_or((char::REPLACEMENT_CHARACTER, 1));
    Some((Ok(Value::real(u32::from(character).into())), size))
}

/// A value that is ready to be written.
#[derive(Clone, Copy)]
enum Encoded {
    /// The low bytes of these bits.
    Number(u64),
    String(Text),
    CodePoint(char),
}

impl Encoded {
    /// Also gives its size.
    #[inline(always)]
    fn new(w: &mut State, kind: DataType, value: Value) -> Result<(Encoded, usize)> {
        let bits = match kind {
            DataType::String | DataType::Text => {
                let text = w.require_text(value).map_err(in_value)?;
                let size = w.heap.bytes(text).len() + usize::from(kind == DataType::String);
                return Ok((Encoded::String(text), size));
            }
            DataType::Utf8 => {
                let number = i64::from_gml(value, w).map_err(in_value)?;
                let character = u32::try_from(number).ok().and_then(char::from_u32);
                let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                return Ok((Encoded::CodePoint(character), character.len_utf8()));
            }
            DataType::Bool => bool::from_gml(value, w).map(u64::from),
            DataType::F16 => f64::from_gml(value, w).map(|real| to_half(real).into()),
            DataType::F32 => {
                f64::from_gml(value, w).map(|real| (canonical(real) as f32).to_bits().into())
            }
            DataType::F64 => f64::from_gml(value, w).map(|real| canonical(real).to_bits()),
            _ => match value.wide_payload(crate::value::tag::POINTER) {
                Some(address) => Ok(address as u64),
                None => i64::from_gml(value, w).map(|integer| integer as u64),
            },
        };
        Ok((Encoded::Number(bits.map_err(in_value)?), buffer_sizeof(kind)))
    }

    /// `out` must have the encoded size.
    #[inline(always)]
    fn fill(self, heap: &Heap, out: &mut [u8]) {
        match (self, out.len()) {
            // Copies of a known size need no call.
            (Encoded::Number(bits), 1) => out[0] = bits as u8,
            (Encoded::Number(bits), 2) => out.copy_from_slice(&(bits as u16).to_le_bytes()),
            (Encoded::Number(bits), 4) => out.copy_from_slice(&(bits as u32).to_le_bytes()),
            (Encoded::Number(bits), _) => out.copy_from_slice(&bits.to_le_bytes()),
            (Encoded::CodePoint(character), _) => _ = character.encode_utf8(out),
            (Encoded::String(text), _) => {
                let (characters, terminator) = out.split_at_mut(heap.bytes(text).len());
                characters.copy_from_slice(heap.bytes(text));
                terminator.fill(0);
            }
        }
    }

    /// The bytes must lie within the buffer.
    #[inline(always)]
    fn put(self, w: &mut State, buffer: Buffer, at: usize, size: usize) {
        self.fill(&w.heap, w.library.buffers.slots[buffer.0].edit(at..at + size));
    }

    /// For a buffer that wraps. Gives the position afterwards.
    fn put_around(self, w: &mut State, buffer: Buffer, at: usize, size: usize) -> usize {
        let mut bytes = vec![0; size];
        self.fill(&w.heap, &mut bytes);
        buffer.get_mut(w).write_around(at, &bytes)
    }
}

#[cold]
fn in_value(fault: Fault) -> Fault {
    fault.prefixed("the value ")
}

impl Storage {
    #[inline(always)]
    fn aligned(&self, at: usize) -> usize {
        if self.alignment == 1 { at } else { at.next_multiple_of(self.alignment) }
    }

    #[inline(always)]
    fn wraps(&self) -> bool {
        self.kind == BufferType::Wrap && !self.bytes.is_empty()
    }

    #[inline(always)]
    pub(crate) fn get_byte(&self, at: usize) -> Option<u8> {
        self.bytes.get(at).copied()
    }

    /// Moves past the next byte and returns it, unless the position is at the end.
    #[inline(always)]
    pub(crate) fn read_byte(&mut self) -> Option<u8> {
        let at = self.aligned(self.position);
        let byte = self.get_byte(at)?;
        self.position = at + 1;
        Some(byte)
    }

    /// The value at `at`, and the position after it.
    #[inline(always)]
    fn read(&self, heap: &mut Heap, at: usize, kind: DataType) -> Option<(Result<Value>, usize)> {
        if self.wraps() {
            return self.read_around(heap, at % self.bytes.len(), kind);
        }
        decode(heap, self.bytes.get(at..)?, kind).map(|(value, size)| (value, at + size))
    }

    /// The string in the `size` bytes at `at`, or in as many as remain, and the position after them.
    fn read_span(&self, heap: &mut Heap, at: usize, size: usize) -> Option<(Result<Value>, usize)> {
        let at = if self.wraps() { at % self.bytes.len() } else { at };
        let end = at.saturating_add(size).min(self.bytes.len());
        let span = self.bytes.get(at..end)?;
        if size == 0 {
            return Some((Ok(Text::EMPTY.value()), at));
        }
        decode_string(heap, span).map(|(value, _)| (value, end))
    }

    #[inline(never)]
    fn read_around(
        &self,
        heap: &mut Heap,
        at: usize,
        kind: DataType,
    ) -> Option<(Result<Value>, usize)> {
        let circle = self.bytes[at..].iter().chain(&self.bytes[..at]).copied();
        let size = match buffer_sizeof(kind) {
            0 if kind == DataType::Utf8 => char::MAX_LEN_UTF8,
            0 => circle.clone().take_while(|byte| *byte != 0).count() + 1,
            size => size,
        };
        let (value, size) = decode(heap, &circle.take(size).collect::<Vec<u8>>(), kind)?;
        Some((value, (at + size - 1) % self.bytes.len() + 1))
    }
}

/// The byte count of a sized read. `size` applies only to strings, and only if it is not negative.
#[inline(always)]
fn get_span_size(kind: DataType, size: Option<i64>) -> Option<usize> {
    usize::try_from(size.filter(|_| matches!(kind, DataType::String | DataType::Text))?).ok()
}

/// How many bytes a data type takes. Strings and `buffer_utf8` give 0.
#[inline(always)]
pub fn buffer_sizeof(kind: DataType) -> usize {
    match kind {
        DataType::String | DataType::Text | DataType::Utf8 => 0,
        DataType::U8 | DataType::S8 | DataType::Bool => 1,
        DataType::U16 | DataType::S16 | DataType::F16 => 2,
        DataType::U32 | DataType::S32 | DataType::F32 => 4,
        DataType::U64 | DataType::F64 => 8,
    }
}

/// Reads a value and moves past it. A string ends at a zero byte or at the buffer's end. With
/// `size`, a string read consumes that many bytes.
#[inline]
pub fn buffer_read(
    w: &mut State,
    buffer: Buffer,
    kind: DataType,
    size: Option<i64>,
) -> Result<Value> {
    // Parsers read a byte at a time, and this much is small enough to be inlined into them.
    if kind == DataType::U8
        && let Some(byte) = buffer.get_mut(w).read_byte()
    {
        return Ok(Value::real(byte.into()));
    }
    match get_span_size(kind, size) {
        None => read_any(w, buffer, kind),
        Some(size) => read_sized(w, buffer, size),
    }
}

#[inline(never)]
fn read_any(w: &mut State, buffer: Buffer, kind: DataType) -> Result<Value> {
    let storage = &mut w.library.buffers.slots[buffer.0];
    let at = storage.aligned(storage.position);
    let read = storage.read(&mut w.heap, at, kind);
    let (value, end) = read.ok_or_else(|| past_the_end(at, storage.bytes.len()))?;
    storage.position = end;
    value
}

#[inline(never)]
fn read_sized(w: &mut State, buffer: Buffer, size: usize) -> Result<Value> {
    let storage = &mut w.library.buffers.slots[buffer.0];
    let at = if size == 0 { storage.position } else { storage.aligned(storage.position) };
    let read = storage.read_span(&mut w.heap, at, size);
    let (value, end) = read.ok_or_else(|| past_the_end(at, storage.bytes.len()))?;
    if size > 0 {
        storage.position = end;
    }
    value
}

#[cold]
fn past_the_end(at: usize, size: usize) -> Fault {
    Fault::new(format!("a read at position {at} goes past the end of a buffer of {size} bytes"))
}

/// Writes a value and moves past it. Returns 0, `buffer_error_out_of_space` if it does not fit, or
/// `buffer_error_invalid_type` if `value` or a `buffer_fast` does not support `kind`.
#[inline]
pub fn buffer_write(w: &mut State, buffer: Buffer, kind: DataType, value: Value) -> Result<i32> {
    let (encoded, size) = match Encoded::new(w, kind, value) {
        Ok(encoded) => encoded,
        // A number converts to any data type, so its only failure is the memory limit.
        Err(fault) if w.heap.as_number(value).is_some() => return Err(fault),
        Err(_) => return Ok(INVALID_TYPE),
    };
    let storage = buffer.get(w);
    if !matches!(kind, DataType::U8 | DataType::S8) && storage.kind == BufferType::Fast {
        return Ok(INVALID_TYPE);
    }
    let at = storage.aligned(storage.position);
    if at + size > storage.bytes.len() {
        return write_past_the_end(w, buffer, encoded, at, size);
    }
    encoded.put(w, buffer, at, size);
    buffer.get_mut(w).position = at + size;
    Ok(0)
}

#[inline(never)]
fn write_past_the_end(
    w: &mut State,
    buffer: Buffer,
    encoded: Encoded,
    at: usize,
    size: usize,
) -> Result<i32> {
    let storage = buffer.get(w);
    buffer.get_mut(w).position = if storage.wraps() {
        encoded.put_around(w, buffer, at, size).min(buffer.get(w).bytes.len())
    } else if storage.kind == BufferType::Grow {
        // Scripts can see the size, so it doubles as GameMaker's does.
        let (old, end) = (storage.bytes.len().max(4), at + size);
        let doubled = old.saturating_mul(end.div_ceil(old).next_power_of_two());
        buffer_resize(w, buffer, doubled.min(MAX_BUFFER_BYTES).max(end))?;
        encoded.put(w, buffer, at, size);
        end
    } else {
        return Ok(OUT_OF_SPACE);
    };
    Ok(0)
}

/// The value at `offset`, or `undefined` outside the buffer. The position stays. `size` is as in
/// `buffer_read`.
#[inline]
pub fn buffer_peek(
    w: &mut State,
    buffer: Buffer,
    offset: i64,
    kind: DataType,
    size: Option<i64>,
) -> Result<Value> {
    let storage = &w.library.buffers.slots[buffer.0];
    let read = usize::try_from(offset).ok().and_then(|at| match get_span_size(kind, size) {
        None => storage.read(&mut w.heap, at, kind),
        Some(size) => storage.read_span(&mut w.heap, at, size),
    });
    read.map_or(Ok(Value::UNDEFINED), |(value, _)| value)
}

/// Writes a value at `offset` if it fits there. The position and the size stay.
#[inline]
pub fn buffer_poke(
    w: &mut State,
    buffer: Buffer,
    offset: i64,
    kind: DataType,
    value: Value,
) -> Result<()> {
    let (encoded, size) = Encoded::new(w, kind, value)?;
    let Ok(at) = usize::try_from(offset) else { return Ok(()) };
    if at.saturating_add(size) <= buffer.get(w).bytes.len() {
        encoded.put(w, buffer, at, size);
    } else if buffer.get(w).wraps() {
        encoded.put_around(w, buffer, at, size);
    }
    Ok(())
}

/// Repeats a value over `size` bytes from `offset`, as far as they lie within the buffer.
/// `buffer_utf8` writes nothing.
pub fn buffer_fill(
    w: &mut State,
    buffer: Buffer,
    offset: i64,
    kind: DataType,
    value: Value,
    size: i64,
) -> Result<()> {
    let (encoded, item) = Encoded::new(w, kind, value)?;
    let storage = &mut w.library.buffers.slots[buffer.0];
    let (range, step) = (storage.range(offset, size), storage.aligned(item));
    if item > 0 && kind != DataType::Utf8 && !range.is_empty() {
        let places = storage.edit(range).chunks_mut(step).filter_map(|place| place.get_mut(..item));
        places.for_each(|place| encoded.fill(&w.heap, place));
    }
    Ok(())
}
