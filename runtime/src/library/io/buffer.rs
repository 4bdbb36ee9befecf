//! Buffers: making them, and working on ranges of their bytes.

use crate::error::{Fault, Result};
use crate::library::collections::structures::{FreeIndexes, allow_missing, handle_index, no_such};
use crate::library::untyped_handles;
use crate::value::{RefKind, Value};
use crate::vm::State;
use crate::vm::convert::FromGml;
use crate::vm::serialization::{Part, Reader, ensure};
use std::ops::Range;

functions! {
    buffer_create,
    buffer_delete = ["buffer_delete", "buffer_destroy"],
    buffer_exists,
    buffer_valid,
    buffer_get_type,
    buffer_get_alignment,
    buffer_get_size,
    buffer_get_used_size,
    buffer_set_used_size,
    buffer_get_address,
    buffer_resize,
    buffer_tell,
    buffer_seek,
    buffer_copy,
    buffer_copy_stride,
}

pub(crate) const MAX_BUFFER_BYTES: usize = 1 << 30;
const MAX_ALIGNMENT: usize = 1024;

choices! {
    /// What happens at a buffer's end.
    pub enum BufferType: "a buffer type such as `buffer_grow`" {
        Fixed = 0,
        Grow = 1,
        Wrap = 2,
        Fast = 3,
        Vertex = 4,
    }
}

choices! {
    pub enum SeekBase: "a `buffer_seek_*` constant" {
        Start = 0,
        Relative = 1,
        End = 2,
    }
}

#[derive(Clone)]
pub(crate) struct Storage {
    /// Not shared with snapshots, since each write would then cost an atomic operation.
    pub bytes: Vec<u8>,
    /// Never past the end.
    pub position: usize,
    /// Where the furthest write ended.
    pub used: usize,
    pub kind: BufferType,
    pub alignment: usize,
    exists: bool,
}

/// `size` bytes from `offset`, cut to fit. A negative size means all the rest.
pub(crate) fn range_within(bytes: &[u8], offset: i64, size: i64) -> Range<usize> {
    let length = bytes.len() as i64;
    let start = offset.clamp(0, length);
    let end = if size < 0 { length } else { start.saturating_add(size).min(length) };
    start as usize..end as usize
}

impl Storage {
    pub fn range(&self, offset: i64, size: i64) -> Range<usize> {
        range_within(&self.bytes, offset, size)
    }

    /// Lends bytes that must lie within the buffer.
    #[inline(always)]
    pub fn edit(&mut self, range: Range<usize>) -> &mut [u8] {
        self.used = self.used.max(range.end);
        &mut self.bytes[range]
    }

    /// Writes in a circle, and gives the position afterwards. The buffer must not be empty.
    pub fn write_around(&mut self, mut at: usize, mut data: &[u8]) -> usize {
        while !data.is_empty() {
            at %= self.bytes.len();
            let (now, later) = data.split_at(data.len().min(self.bytes.len() - at));
            self.edit(at..at + now.len()).copy_from_slice(now);
            (at, data) = (at + now.len(), later);
        }
        at
    }
}

#[derive(Clone, Default)]
pub(crate) struct Buffers {
    pub slots: Vec<Storage>,
    free: FreeIndexes,
}

pub(crate) const BUFFERS: Part = Part {
    name: "buffers",
    write: |out| {
        let slots = out.w.library.buffers.slots.iter().map(|it| it.exists.then_some(it));
        out.list(slots, |out, slot| {
            out.optional(slot, |out, storage| {
                out.blob(&storage.bytes);
                out.put(&storage.kind);
                out.put(&[storage.position, storage.used, storage.alignment]);
            });
        });
    },
    read: read_buffers,
};

fn read_buffers(input: &mut Reader<'_>) -> Result<()> {
    let mut deleted = Vec::new();
    for buffer in (0..input.count()?).map(Buffer) {
        let saved = input.optional(|input| Ok((input.blob()?, input.get()?, input.get()?)))?;
        deleted.extend(saved.is_none().then_some(buffer));
        let (bytes, kind, [position, used, alignment]) =
            saved.unwrap_or((&[], BufferType::Fixed, [0, 0, 1]));
        let fits = position.max(used) <= bytes.len() && (1..=MAX_ALIGNMENT).contains(&alignment);
        ensure(
            fits,
            format_args!(
                "a buffer of {} bytes has position {position}, used size {used} and \
                 alignment {alignment}",
                bytes.len()
            ),
        )?;
        add(&mut input.w, bytes.to_vec(), used, kind, alignment)?;
        buffer.get_mut(&mut input.w).position = position;
    }
    deleted.into_iter().for_each(|buffer| buffer.delete(&mut input.w));
    Ok(())
}

pub(crate) fn list_indexes(w: &State) -> Vec<usize> {
    let slots = w.library.buffers.slots.iter().enumerate();
    slots.filter(|(_, storage)| storage.exists).map(|(index, _)| index).collect()
}

/// A buffer that exists.
#[derive(Clone, Copy, PartialEq)]
pub struct Buffer(pub(crate) usize);

impl FromGml for Buffer {
    #[inline(always)]
    fn from_gml(handle: Value, w: &mut State) -> Result<Buffer> {
        Buffer::find(w, handle).ok_or_else(|| no_such(w, RefKind::Buffer, handle))
    }
}

impl Buffer {
    #[inline(always)]
    pub(crate) fn find(w: &State, handle: Value) -> Option<Buffer> {
        let index = handle_index(w, RefKind::Buffer, handle)?;
        w.library.buffers.slots.get(index)?.exists.then_some(Buffer(index))
    }

    #[inline(always)]
    pub(crate) fn get(self, w: &State) -> &Storage {
        &w.library.buffers.slots[self.0]
    }

    #[inline(always)]
    pub(crate) fn get_mut(self, w: &mut State) -> &mut Storage {
        &mut w.library.buffers.slots[self.0]
    }

    pub(crate) fn delete(self, w: &mut State) {
        untyped_handles::remove_handle(w, RefKind::Buffer, self.0);
        let storage = self.get_mut(w);
        storage.exists = false;
        let size = std::mem::take(&mut storage.bytes).len();
        w.heap.release_outside(size + size_of::<Storage>());
        w.library.buffers.free.give(self.0);
    }

    pub(crate) fn part(self, w: &State, offset: i64, size: i64) -> &[u8] {
        &self.get(w).bytes[self.get(w).range(offset, size)]
    }

    /// Writes at an offset. At the end, the buffer grows to fit, wraps, or leaves the rest out.
    pub(crate) fn paste(self, w: &mut State, offset: usize, data: &[u8]) -> Result<()> {
        let (size, end) = (buffer_get_size(w, self), offset.saturating_add(data.len()));
        match self.get(w).kind {
            _ if data.is_empty() => return Ok(()),
            BufferType::Grow if end > size => buffer_resize(w, self, end)?,
            BufferType::Wrap if size > 0 => {
                self.get_mut(w).write_around(offset, data);
                return Ok(());
            }
            _ => {}
        }
        let storage = self.get_mut(w);
        let end = end.min(storage.bytes.len());
        if offset < end {
            storage.edit(offset..end).copy_from_slice(&data[..end - offset]);
        }
        Ok(())
    }
}

fn check_size(w: &State, size: usize, growth: usize) -> Result<()> {
    if size > MAX_BUFFER_BYTES {
        let message = format!("a buffer of {size} bytes is past the limit of {MAX_BUFFER_BYTES}");
        return Err(Fault::new(message));
    }
    w.heap.check_room(growth / 8)
}

fn add(
    w: &mut State,
    bytes: Vec<u8>,
    used: usize,
    kind: BufferType,
    alignment: usize,
) -> Result<Value> {
    check_size(w, bytes.len(), 0)?;
    w.heap.hold_outside(bytes.len() + size_of::<Storage>())?;
    let storage = Storage { bytes, position: 0, used, kind, alignment, exists: true };
    let Buffers { slots, free } = &mut w.library.buffers;
    let index = free.place(slots, storage);
    Ok(w.dialect().handle(RefKind::Buffer, index as i32))
}

/// A new buffer that grows, or the handle that stands for failure.
#[cfg(feature = "encoding")]
pub(crate) fn from_bytes(w: &mut State, bytes: Option<Vec<u8>>) -> Result<Value> {
    let Some(bytes) = bytes else { return Ok(Value::real(-1.0)) };
    let used = bytes.len();
    add(w, bytes, used, BufferType::Grow, 1)
}

/// A new buffer of zeros. Each read and write starts at a multiple of `alignment`.
pub fn buffer_create(
    w: &mut State,
    size: usize,
    kind: BufferType,
    alignment: usize,
) -> Result<Value> {
    if alignment > MAX_ALIGNMENT {
        let message = format!("an alignment of {alignment} is past the limit of {MAX_ALIGNMENT}");
        return Err(Fault::new(message));
    }
    check_size(w, size, size)?;
    add(w, vec![0; size], 0, kind, alignment.max(1))
}

/// Frees the buffer, unless it is already deleted.
pub fn buffer_delete(w: &mut State, buffer: Value) -> Result<()> {
    if let Some(buffer) = allow_missing(w, RefKind::Buffer, buffer, Buffer::find(w, buffer))? {
        buffer.delete(w);
    }
    Ok(())
}

/// As `buffer_exists`, but false for a plain number.
pub fn buffer_valid(w: &State, buffer: Value) -> bool {
    Buffer::find(w, buffer)
        .is_some_and(|found| untyped_handles::is_accepted(w, RefKind::Buffer, found.0, buffer))
}

/// Whether `buffer` names a buffer that has not been deleted.
pub fn buffer_exists(w: &State, buffer: Value) -> bool {
    Buffer::find(w, buffer).is_some()
}

/// The type that the buffer was made with.
pub fn buffer_get_type(w: &State, buffer: Buffer) -> usize {
    buffer.get(w).kind as usize
}

/// The alignment that the buffer was made with.
pub fn buffer_get_alignment(w: &State, buffer: Buffer) -> usize {
    buffer.get(w).alignment
}

/// The size in bytes.
#[inline]
pub fn buffer_get_size(w: &State, buffer: Buffer) -> usize {
    buffer.get(w).bytes.len()
}

/// Where the furthest write ended.
pub fn buffer_get_used_size(w: &State, buffer: Buffer) -> usize {
    buffer.get(w).used
}

/// Sets how many bytes count as written.
pub fn buffer_set_used_size(w: &mut State, buffer: Buffer, size: usize) {
    buffer.get_mut(w).used = size.min(buffer_get_size(w, buffer));
}

/// A pointer that tells this buffer from the others. It is no real address.
pub fn buffer_get_address(buffer: Buffer) -> Value {
    Value::pointer((buffer.0 as i64 + 1) << 16)
}

/// Changes the size. New bytes are 0.
pub fn buffer_resize(w: &mut State, buffer: Buffer, size: usize) -> Result<()> {
    let old = buffer_get_size(w, buffer);
    check_size(w, size, 0)?;
    w.heap.resize_outside(old, size)?;
    let storage = buffer.get_mut(w);
    storage.bytes.resize(size, 0);
    storage.bytes.shrink_to(size * 2);
    storage.position = storage.position.min(size);
    storage.used = storage.used.min(size);
    Ok(())
}

/// The position of the next read or write.
#[inline]
pub fn buffer_tell(w: &State, buffer: Buffer) -> usize {
    buffer.get(w).position
}

/// Moves the position, and gives it. From the end, `offset` counts backwards. The position stops
/// at either end, unless the buffer wraps.
#[inline]
pub fn buffer_seek(w: &mut State, buffer: Buffer, base: SeekBase, offset: i64) -> usize {
    let storage = buffer.get_mut(w);
    let size = storage.bytes.len() as i64;
    let target = match base {
        SeekBase::Start => offset,
        SeekBase::Relative => offset.saturating_add(storage.position as i64),
        SeekBase::End => size.saturating_sub(offset),
    };
    let wraps = storage.kind == BufferType::Wrap && size > 0 && !(0..=size).contains(&target);
    storage.position = if wraps { target.rem_euclid(size) } else { target.clamp(0, size) } as usize;
    storage.position
}

/// Copies bytes without moving either position. The two buffers may be the same.
pub fn buffer_copy(
    w: &mut State,
    source: Buffer,
    offset: i64,
    size: i64,
    destination: Buffer,
    destination_offset: usize,
) -> Result<()> {
    if source == destination {
        return destination.paste(w, destination_offset, &Vec::from(source.part(w, offset, size)));
    }
    let range = source.get(w).range(offset, size);
    let bytes = std::mem::take(&mut source.get_mut(w).bytes);
    let pasted = destination.paste(w, destination_offset, &bytes[range]);
    source.get_mut(w).bytes = bytes;
    pasted
}

/// Copies `count` items of `size` bytes, stepping through each buffer by its own stride. A negative
/// offset counts from the end.
#[allow(clippy::too_many_arguments)]
pub fn buffer_copy_stride(
    w: &mut State,
    source: Buffer,
    offset: i64,
    size: usize,
    stride: i64,
    count: usize,
    destination: Buffer,
    destination_offset: i64,
    destination_stride: i64,
) -> Result<()> {
    check_size(w, size.saturating_mul(count), 0)?;
    let start = |buffer: Buffer, offset: i64| {
        if offset < 0 { offset + buffer_get_size(w, buffer) as i64 } else { offset }
    };
    let (mut from, mut to) = (start(source, offset), start(destination, destination_offset));
    for item in (0..count).take_while(|_| size > 0) {
        if from < 0 || to < 0 || source.part(w, from, size as i64).len() < size {
            return Err(Fault::new(format!("item {item} is outside its buffer")));
        }
        buffer_copy(w, source, from, size as i64, destination, to as usize)?;
        (from, to) = (from.saturating_add(stride), to.saturating_add(destination_stride));
    }
    Ok(())
}
