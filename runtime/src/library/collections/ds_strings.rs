//! Structures as strings, in GameMaker's format: little-endian records, written in hexadecimal.

use super::ds_grid::new_block;
use super::ds_priority::Rank;
use super::structures::{Grid, List, Map, Priority, Queue, Stack, replace_elements, unmarked};
use crate::error::{Fault, Result};
use crate::heap::Text;
use crate::library::typed::{
    ds_list_add, ds_list_clear, ds_map_clear, ds_map_set, ds_priority_add, ds_priority_clear,
    ds_queue_clear, ds_queue_enqueue,
};
use crate::value::{RefKind, Unpacked, Value, canonical};
use crate::vm::State;
use crate::vm::convert::FromGml;
use std::fmt::Write;

functions! {
    ds_list_write,
    ds_list_read,
    ds_map_write,
    ds_map_read,
    ds_stack_write,
    ds_stack_read,
    ds_queue_write,
    ds_queue_read,
    ds_grid_write,
    ds_grid_read,
    ds_priority_write,
    ds_priority_read,
}

/// What a string starts with. One less marks the format from before arrays had one dimension.
mod format {
    pub const STACK: usize = 103;
    pub const QUEUE: usize = 203;
    pub const LIST: usize = 303;
    pub const MAP: usize = 403;
    pub const PRIORITY: usize = 503;
    pub const GRID: usize = 603;
}

/// What each value starts with.
mod kind {
    pub const REAL: usize = 0;
    pub const STRING: usize = 1;
    pub const ARRAY: usize = 2;
    pub const POINTER: usize = 3;
    pub const UNDEFINED: usize = 5;
    pub const INT32: usize = 7;
    pub const INT64: usize = 10;
    pub const BOOL: usize = 13;
    pub const REF: usize = 15;
}

/// GameMaker writes out a queue's storage, which grows by this many values.
const QUEUE_STEP: usize = 16;

fn write_bytes(out: &mut String, bytes: &[u8]) {
    bytes.iter().for_each(|byte| _ = write!(out, "{byte:02X}"));
}

fn write_record(out: &mut String, numbers: &[usize], bytes: &[u8]) {
    numbers.iter().for_each(|number| write_bytes(out, &(*number as u32).to_le_bytes()));
    write_bytes(out, bytes);
}

fn write_value(w: &mut State, out: &mut String, value: Value) -> Result<()> {
    w.heap.check_string_room(out.len())?;
    match w.heap.unpack(value) {
        Unpacked::Real(real) => write_record(out, &[kind::REAL], &canonical(real).to_le_bytes()),
        Unpacked::Bool(truth) => write_record(out, &[kind::BOOL], &f64::from(truth).to_le_bytes()),
        Unpacked::Int32(integer) => write_record(out, &[kind::INT32], &integer.to_le_bytes()),
        Unpacked::Int64(integer) => write_record(out, &[kind::INT64], &integer.to_le_bytes()),
        Unpacked::Pointer(address) => write_record(out, &[kind::POINTER], &address.to_le_bytes()),
        Unpacked::Ref(of, index) => {
            write_record(out, &[kind::REF, index as usize, of as usize], &[])
        }
        Unpacked::String(text) => {
            write_record(out, &[kind::STRING, w.heap.bytes(text).len()], w.heap.bytes(text))
        }
        Unpacked::Array(_) if w.too_deep() => return Err(Fault::PENDING),
        Unpacked::Array(array) => {
            write_record(out, &[kind::ARRAY, w.heap.array_len(array)], &[]);
            for index in 0..w.heap.array_len(array) {
                write_value(w, out, w.heap.array_get(array, index).unwrap_or_default())?;
            }
        }
        Unpacked::Undefined | Unpacked::Struct(_) | Unpacked::Method(_) => {
            write_record(out, &[kind::UNDEFINED], &[])
        }
    }
    Ok(())
}

fn written(w: &mut State, header: &[usize], values: Vec<Value>) -> Result<String> {
    let mut out = String::new();
    write_record(&mut out, header, &[]);
    values.into_iter().try_for_each(|value| write_value(w, &mut out, value))?;
    Ok(out)
}

struct Reader {
    bytes: std::vec::IntoIter<u8>,
    has_2d_arrays: bool,
}

enum ReadError {
    /// The string is corrupt_save, or was written from another kind of structure.
    Malformed,
    /// A limit was reached.
    Fault(Fault),
}

impl From<Fault> for ReadError {
    fn from(fault: Fault) -> ReadError {
        ReadError::Fault(fault)
    }
}

type ReadResult<T> = std::result::Result<T, ReadError>;

impl Reader {
    fn new(hex: &[u8], format: usize) -> ReadResult<Reader> {
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let byte = |pair: &[u8]| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8);
        let bytes: Option<Vec<u8>> = hex.chunks(2).map(byte).collect();
        let mut reader =
            Reader { bytes: bytes.ok_or(ReadError::Malformed)?.into_iter(), has_2d_arrays: false };
        let found = reader.number()?;
        reader.has_2d_arrays = found == format - 1;
        if found == format || reader.has_2d_arrays { Ok(reader) } else { Err(ReadError::Malformed) }
    }

    fn take<const N: usize>(&mut self) -> ReadResult<[u8; N]> {
        let bytes = *self.bytes.as_slice().first_chunk().ok_or(ReadError::Malformed)?;
        self.bytes.nth(N - 1);
        Ok(bytes)
    }

    fn number(&mut self) -> ReadResult<usize> {
        Ok(u32::from_le_bytes(self.take()?) as usize)
    }

    fn values(&mut self, w: &mut State, count: usize) -> ReadResult<Vec<Value>> {
        (0..count).map(|_| self.value(w)).collect()
    }

    /// A count, then that many groups of values.
    fn counted(&mut self, w: &mut State, group: usize) -> ReadResult<Vec<Value>> {
        let count = self.number()?;
        self.values(w, count.saturating_mul(group))
    }

    fn array(&mut self, w: &mut State) -> ReadResult<Value> {
        let elements = self.counted(w, 1)?;
        Ok(w.heap.new_array(&elements).value())
    }

    fn value(&mut self, w: &mut State) -> ReadResult<Value> {
        w.heap.check_room(0)?;
        Ok(match self.number()? {
            kind::REAL => Value::foreign_real(f64::from_le_bytes(self.take()?)),
            kind::BOOL => Value::bool(f64::from_le_bytes(self.take()?) != 0.0),
            kind::INT32 => Value::int32(i32::from_le_bytes(self.take()?)),
            kind::INT64 => w.heap.int64(i64::from_le_bytes(self.take()?)),
            kind::POINTER => Value::pointer(i64::from_le_bytes(self.take()?)),
            kind::UNDEFINED => Value::UNDEFINED,
            kind::REF => {
                let index = i32::from_le_bytes(self.take()?);
                let of = RefKind::ALL.get(self.number()?);
                of.map_or(Value::real(index.into()), |of| Value::reference(*of, index))
            }
            kind::STRING => {
                let length = self.number()?;
                let bytes: Vec<u8> = self.bytes.by_ref().take(length).collect();
                let text = Some(bytes).filter(|text| text.len() == length);
                w.heap.new_string(text.ok_or(ReadError::Malformed)?)?.value()
            }
            kind::ARRAY if w.too_deep() => return Err(Fault::PENDING.into()),
            kind::ARRAY if self.has_2d_arrays => {
                let rows: Vec<Value> =
                    (0..self.number()?).map(|_| self.array(w)).collect::<ReadResult<_>>()?;
                if let [only] = rows[..] { only } else { w.heap.new_array(&rows).value() }
            }
            kind::ARRAY => self.array(w)?,
            _ => return Err(ReadError::Malformed),
        })
    }
}

/// An empty string, which is what a missing save gives, reads as nothing. So does a malformed one,
/// with a warning: `fill` must finish reading before it changes the structure.
fn read(
    w: &mut State,
    text: Text,
    format: usize,
    fill: impl FnOnce(&mut State, &mut Reader) -> ReadResult<()>,
) -> Result<bool> {
    let hex = w.heap.bytes(text).trim_ascii();
    if hex.is_empty() {
        return Ok(false);
    }
    match Reader::new(hex, format).and_then(|mut reader| fill(w, &mut reader)) {
        Ok(()) => Ok(true),
        Err(ReadError::Fault(fault)) => Err(fault),
        Err(ReadError::Malformed) => {
            let text = w.describe(text.value());
            w.warn(&format!(
                "{text} is not a serialized data structure of this type, and was not read"
            ));
            Ok(false)
        }
    }
}

/// The list as a string for `ds_list_read`. Structs and methods become `undefined`.
pub fn ds_list_write(w: &mut State, list: List) -> Result<String> {
    let values: Vec<Value> = list.values(w).collect();
    written(w, &[format::LIST, values.len()], values)
}

/// Replaces the list's values with those in `text`. An empty or malformed string changes nothing
/// and returns false.
pub fn ds_list_read(w: &mut State, list: List, text: Text, _legacy: Option<Value>) -> Result<bool> {
    read(w, text, format::LIST, |w, reader| {
        let values = reader.counted(w, 1)?;
        ds_list_clear(w, list)?;
        Ok(ds_list_add(w, list, &values)?)
    })
}

/// As `ds_list_write`, for a map.
pub fn ds_map_write(w: &mut State, map: Map) -> Result<String> {
    let entries = w.heap.table_entries(map.table);
    let values: Vec<_> = entries.flat_map(|(key, entry)| [key, unmarked(&w.heap, entry)]).collect();
    written(w, &[format::MAP, values.len() / 2], values)
}

/// As `ds_list_read`, for a map.
pub fn ds_map_read(w: &mut State, map: Map, text: Text, _legacy: Option<Value>) -> Result<bool> {
    read(w, text, format::MAP, |w, reader| {
        let values = reader.counted(w, 2)?;
        ds_map_clear(w, map)?;
        Ok(values
            .as_chunks()
            .0
            .iter()
            .try_for_each(|&[key, value]| ds_map_set(w, map, key, value))?)
    })
}

/// As `ds_list_write`, for a stack.
pub fn ds_stack_write(w: &mut State, stack: Stack) -> Result<String> {
    let values: Vec<Value> = w.heap.elements(stack.values).collect();
    written(w, &[format::STACK, values.len()], values)
}

/// As `ds_list_read`, for a stack.
pub fn ds_stack_read(
    w: &mut State,
    stack: Stack,
    text: Text,
    _legacy: Option<Value>,
) -> Result<bool> {
    read(w, text, format::STACK, |w, reader| {
        let mut values = Vec::new();
        // GameMaker accepts a count that is too high.
        for _ in 0..reader.number()? {
            if reader.bytes.len() == 0 {
                break;
            }
            values.push(reader.value(w)?);
        }
        Ok(replace_elements(&mut w.heap, stack.values, &values)?)
    })
}

/// As `ds_list_write`, for a queue.
pub fn ds_queue_write(w: &mut State, queue: Queue) -> Result<String> {
    let mut values: Vec<Value> = queue.values(w).collect();
    let end = values.len();
    values.resize(end.next_multiple_of(QUEUE_STEP), Value::ZERO);
    written(w, &[format::QUEUE, end, 0, values.len()], values)
}

/// As `ds_list_read`, for a queue.
pub fn ds_queue_read(
    w: &mut State,
    queue: Queue,
    text: Text,
    _legacy: Option<Value>,
) -> Result<bool> {
    read(w, text, format::QUEUE, |w, reader| {
        let (end, start) = (reader.number()?, reader.number()?);
        let storage = reader.counted(w, 1)?;
        let values = storage.get(start..end).ok_or(ReadError::Malformed)?;
        ds_queue_clear(w, queue)?;
        Ok(ds_queue_enqueue(w, queue, values)?)
    })
}

/// As `ds_list_write`, for a grid.
pub fn ds_grid_write(w: &mut State, grid: Grid) -> Result<String> {
    let (width, height) = grid.size(w);
    written(w, &[format::GRID, width, height], grid.cells(w))
}

/// As `ds_list_read`, for a grid. It takes the size that was written.
pub fn ds_grid_read(w: &mut State, grid: Grid, text: Text, _legacy: Option<Value>) -> Result<bool> {
    read(w, text, format::GRID, |w, reader| {
        let (width, height) = (reader.number()?, reader.number()?);
        let cells = reader.values(w, width.saturating_mul(height))?;
        let block = new_block(&mut w.heap, width, height, cells)?;
        Ok(grid.replace(w, block)?)
    })
}

/// As `ds_list_write`, for a priority queue.
pub fn ds_priority_write(w: &mut State, queue: Priority) -> Result<String> {
    let (priorities, values): (Vec<_>, Vec<_>) = queue.items(w).unzip();
    written(w, &[format::PRIORITY, values.len()], [priorities, values].concat())
}

/// As `ds_list_read`, for a priority queue.
pub fn ds_priority_read(
    w: &mut State,
    queue: Priority,
    text: Text,
    _legacy: Option<Value>,
) -> Result<bool> {
    read(w, text, format::PRIORITY, |w, reader| {
        let both = reader.counted(w, 2)?;
        let (priorities, values) = both.split_at(both.len() / 2);
        let to_rank =
            |priority: &Value| Rank::from_gml(*priority, w).map_err(|_| ReadError::Malformed);
        let priorities: Vec<Rank> = priorities.iter().map(to_rank).collect::<ReadResult<_>>()?;
        ds_priority_clear(w, queue)?;
        let mut items = values.iter().zip(priorities);
        Ok(items.try_for_each(|(value, priority)| ds_priority_add(w, queue, *value, priority))?)
    })
}
