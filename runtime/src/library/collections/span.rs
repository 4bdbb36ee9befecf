//! The part of a sequence that an offset and a length choose, either of which may be negative.

use crate::heap::{Array, Heap};
use crate::value::Value;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Span {
    pub range: Range<usize>,
    backwards: bool,
}

impl Span {
    /// A negative offset counts from the end, and a negative length runs towards the start.
    #[inline]
    pub fn new(size: usize, offset: i64, length: Option<i64>) -> Span {
        let first = position(size, offset);
        let length = length.unwrap_or(i64::MAX);
        let count = usize::try_from(length.unsigned_abs()).unwrap_or(usize::MAX);
        let range = if length < 0 {
            let end = first.saturating_add(1).min(size);
            end.saturating_sub(count)..end
        } else {
            first.min(size)..first.saturating_add(count).min(size)
        };
        Span { range, backwards: length < 0 }
    }

    /// As the array functions take them: an offset past the end means the last element.
    #[inline]
    pub fn of(heap: &Heap, array: Array, offset: Option<i64>, length: Option<i64>) -> Span {
        let size = heap.array_len(array);
        Span::new(size, offset.unwrap_or(0).min(size as i64 - 1), length)
    }

    /// In the order of the visit.
    #[inline]
    pub fn indices(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let (mirror, backwards) = (self.range.start + self.range.end, self.backwards);
        self.range.clone().map(move |index| if backwards { mirror - 1 - index } else { index })
    }

    pub fn values(&self, heap: &Heap, array: Array) -> Vec<Value> {
        self.indices().filter_map(|index| heap.array_get(array, index)).collect()
    }
}

/// An index, counted from the end if it is negative. It may lie past the end.
#[inline]
pub(crate) fn position(size: usize, index: i64) -> usize {
    let index = if index < 0 { (index + size as i64).max(0) } else { index };
    usize::try_from(index).unwrap_or(usize::MAX)
}
