//! A walk over what some values can reach, which moves nothing.

use super::{Heap, Kind, high};
use crate::value::{Value, tag};

pub(crate) struct Tracer<'a> {
    heap: &'a Heap,
    /// A bit for each offset.
    visited: Vec<u64>,
    pending: Vec<Value>,
}

impl<'a> Tracer<'a> {
    pub fn new(heap: &'a Heap) -> Tracer<'a> {
        Tracer { heap, visited: vec![0; heap.words.len().div_ceil(64)], pending: Vec::new() }
    }

    /// Makes the walk pass over a heap object. Gives false if it already would.
    pub fn mark_visited(&mut self, object: Value) -> bool {
        let (word, bit) = (object.payload() as usize / 64, 1 << (object.payload() % 64));
        let is_new = self.visited[word] & bit == 0;
        self.visited[word] |= bit;
        is_new
    }

    /// Calls `visit` for each value that `root` leads to, apart from reals and the targets of weak
    /// references. It gets a heap object once over all calls.
    pub fn trace(&mut self, root: Value, visit: &mut impl FnMut(Value)) {
        self.reach(root, visit);
        while let Some(object) = self.pending.pop() {
            let (heap, offset) = (self.heap, object.payload() as usize);
            let header = heap.words[offset];
            if Kind::of(header).is_none() && high(header) != 0 {
                self.reach(Value::tagged(tag::BLOCK, high(header) as u32), visit);
            }
            let (size, first_value) = heap.layout(header);
            for &word in &heap.words[offset + first_value..offset + size] {
                if !Value::from_bits(word).is_real() {
                    self.reach(Value::from_bits(word), visit);
                }
            }
        }
    }

    #[inline]
    fn reach(&mut self, value: Value, visit: &mut impl FnMut(Value)) {
        if !value.is_heap() {
            visit(value);
        } else if self.mark_visited(value) {
            visit(value);
            self.pending.push(value);
        }
    }
}
