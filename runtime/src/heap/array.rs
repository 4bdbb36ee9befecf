//! Growable arrays, and the fixed blocks of values under them.

use super::{Heap, Kind, high, with_high};
use crate::error::{Fault, Result};
use crate::value::references::{Array, Block};
use crate::value::{Value, tag};

pub const MAX_ARRAY_LENGTH: usize = 1 << 26;

impl Array {
    /// Fills a variable that is never read. No collection follows offset 0.
    pub const PLACEHOLDER: Array = Array(0);

    #[inline(always)]
    pub const fn value(self) -> Value {
        Value::tagged(tag::ARRAY, self.0)
    }
}

impl Block {
    #[inline(always)]
    pub const fn value(self) -> Value {
        Value::tagged(tag::BLOCK, self.0)
    }

    #[inline(always)]
    pub(crate) const fn slot(self, index: usize) -> usize {
        self.0 as usize + 1 + index
    }
}

impl Heap {
    #[inline]
    pub fn new_block(&mut self, values: impl IntoIterator<Item = Value>) -> Block {
        let offset = self.words.len();
        self.words.push(0);
        self.words.extend(values.into_iter().map(|value| value.bits()));
        self.words[offset] = Kind::Block.header(self.words.len() - offset - 1);
        Block(offset as u32)
    }

    /// A block of `capacity` that starts with the `length` values at `source`, then zeros.
    pub(super) fn copy_block(&mut self, source: usize, length: usize, capacity: usize) -> Block {
        let block = Block(self.allocate([Kind::Block.header(capacity)]));
        self.words.extend_from_within(source..source + length);
        self.words.resize(block.slot(capacity), 0);
        block
    }

    pub(crate) fn block_of_elements(&mut self, array: Array) -> Block {
        let (first, length) = self.array_span(array);
        self.copy_block(first, length, length)
    }

    /// Lends the words before the newest block, and the block's own, which need no logging.
    #[inline]
    pub(crate) fn edit_fresh_block(&mut self, block: Block, edit: impl FnOnce(&[u64], &mut [u64])) {
        debug_assert_eq!(block.slot(self.block_len(block)), self.words.len());
        let (older, fresh) = self.words.split_at_mut(block.slot(0));
        edit(older, fresh);
    }

    #[inline(always)]
    pub fn block_len(&self, block: Block) -> usize {
        high(self.words[block.0 as usize])
    }

    /// `index` must be within the block.
    #[inline(always)]
    pub fn block_get(&self, block: Block, index: usize) -> Value {
        self.load(block.slot(index))
    }

    /// `index` must be within the block.
    #[inline(always)]
    pub fn block_set(&mut self, block: Block, index: usize, value: Value) {
        self.store(block.slot(index), value);
    }

    /// Stores `values` from `index` on. They must fit.
    #[inline(always)]
    pub(crate) fn block_write(&mut self, block: Block, index: usize, values: &[Value]) {
        let first = block.slot(index);
        for ((word, value), slot) in
            self.words[first..first + values.len()].iter_mut().zip(values).zip(first..)
        {
            let old = Value::from_bits(std::mem::replace(word, value.bits()));
            if value.is_heap() && *value != old {
                self.collector.note_store(slot, old, *value);
            }
        }
    }

    #[inline]
    pub fn block_values(&self, block: Block) -> impl ExactSizeIterator<Item = Value> + use<'_> {
        self.values(block.slot(0), self.block_len(block))
    }

    #[inline(always)]
    pub(crate) fn values(
        &self,
        first: usize,
        length: usize,
    ) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<'_> {
        self.words[first..first + length].iter().map(|word| Value::from_bits(*word))
    }

    #[inline(always)]
    fn array_over(&mut self, block: Block, length: usize) -> Array {
        Array(self.allocate([Kind::Array.header(length), block.value().bits()]))
    }

    #[inline]
    pub fn new_array(&mut self, values: &[Value]) -> Array {
        let block = self.new_block(values.iter().copied());
        self.array_over(block, values.len())
    }

    pub fn new_filled_array(&mut self, length: usize, fill: Value) -> Result<Array> {
        self.check_array_room(length, length)?;
        self.note_large_block(length);
        let block = self.new_block(std::iter::repeat_n(fill, length));
        Ok(self.array_over(block, length))
    }

    /// A new array of the elements in `range`, which is cut to fit.
    pub fn array_slice(&mut self, array: Array, range: std::ops::Range<usize>) -> Result<Array> {
        let (first, length) = self.array_span(array);
        let end = range.end.min(length);
        let count = end.saturating_sub(range.start);
        self.check_room(count)?;
        let block = self.copy_block(first + end - count, count, count);
        Ok(self.array_over(block, count))
    }

    #[inline]
    pub(crate) fn check_array_room(&self, length: usize, capacity: usize) -> Result<()> {
        if length > MAX_ARRAY_LENGTH {
            return Err(Fault::new(format!(
                "an array of {length} elements is past the limit of {MAX_ARRAY_LENGTH}"
            )));
        }
        self.check_room(capacity)
    }

    /// The slot of the first element, and the length.
    #[inline(always)]
    pub(crate) fn array_span(&self, array: Array) -> (usize, usize) {
        Array::span(&self.words[array.0 as usize..array.0 as usize + 2])
    }

    #[inline(always)]
    pub fn array_len(&self, array: Array) -> usize {
        high(self.words[array.0 as usize])
    }

    #[inline(always)]
    pub fn array_get(&self, array: Array, index: usize) -> Option<Value> {
        let (first, length) = self.array_span(array);
        (index < length).then(|| self.load(first + index))
    }

    #[inline]
    pub fn elements(
        &self,
        array: Array,
    ) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<'_> {
        let (first, length) = self.array_span(array);
        self.values(first, length)
    }

    /// Stores an element, first growing the array with zeros if it is too short.
    #[inline]
    pub fn array_set(&mut self, array: Array, index: usize, value: Value) -> Result<()> {
        let (mut first, length) = self.array_span(array);
        if index >= length {
            first = self.lengthen(array, index.saturating_add(1))?;
        }
        self.store(first + index, value);
        Ok(())
    }

    #[inline(always)]
    pub fn array_push(&mut self, array: Array, value: Value) -> Result<()> {
        let length = self.array_len(array);
        let first = self.lengthen(array, length + 1)?;
        self.store(first + length, value);
        Ok(())
    }

    #[inline]
    pub fn array_pop(&mut self, array: Array) -> Option<Value> {
        let (first, length) = self.array_span(array);
        let last = length.checked_sub(1)?;
        self.set_length(array, last);
        Some(Value::from_bits(std::mem::take(&mut self.words[first + last])))
    }

    /// New elements are 0.
    pub fn array_resize(&mut self, array: Array, new_length: usize) -> Result<()> {
        let (first, length) = self.array_span(array);
        if new_length > length {
            self.lengthen(array, new_length)?;
        } else {
            // Spare capacity is always zero: it keeps nothing alive, and is ready for growth.
            self.words[first + new_length..first + length].fill(0);
            self.set_length(array, new_length);
        }
        Ok(())
    }

    /// Replaces the elements in `range`, which must lie within the array, with `values`.
    pub fn array_splice(
        &mut self,
        array: Array,
        range: std::ops::Range<usize>,
        values: &[Value],
    ) -> Result<()> {
        let length = self.array_len(array);
        let new_length = length - range.len() + values.len();
        self.array_resize(array, length.max(new_length))?;
        let (first, _) = self.array_span(array);
        let (start, tail) = (first + range.start, first + range.start + values.len());
        let mut changed = start..tail;
        if new_length != length {
            self.words.copy_within(first + range.end..first + length, tail);
            changed.end = first + new_length;
        }
        for (word, value) in self.words[start..tail].iter_mut().zip(values) {
            *word = value.bits();
        }
        self.note_stores(changed);
        self.array_resize(array, new_length)
    }

    #[inline(always)]
    fn set_length(&mut self, array: Array, length: usize) {
        let header = &mut self.words[array.0 as usize];
        *header = with_high(*header, length);
    }

    /// Returns the slot of the first element.
    #[inline(always)]
    fn lengthen(&mut self, array: Array, new_length: usize) -> Result<usize> {
        let (mut first, _) = self.array_span(array);
        if new_length > high(self.words[first - 1]) {
            first = self.reallocate(array, new_length)?;
        }
        self.set_length(array, new_length);
        Ok(first)
    }

    #[inline(never)]
    fn reallocate(&mut self, array: Array, needed: usize) -> Result<usize> {
        let (first, length) = self.array_span(array);
        let capacity = needed.max((length * 2).clamp(4, MAX_ARRAY_LENGTH));
        self.check_array_room(needed, capacity)?;
        let block = self.copy_block(first, length, capacity);
        self.set_block_owner(block, self.get_array_owner(array));
        self.store(array.0 as usize + 1, block.value());
        Ok(block.slot(0))
    }
}

impl Array {
    /// The slot of the first element and the length, from an array's two words.
    #[inline(always)]
    pub(crate) fn span(words: &[u64]) -> (usize, usize) {
        (Block(words[1] as u32).slot(0), high(words[0]))
    }
}
