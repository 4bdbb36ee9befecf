//! The heap verifier, which the collecting test mode runs after each collection.

use super::{Heap, Kind, Region, high};
use crate::value::{Value, tag};

/// How many older words each collection pays to have verified, besides its survivors.
const CREDIT_PER_COLLECTION: usize = 16;

type Verified = Result<(), String>;

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Verified {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Heap {
    /// Verifies the survivors from `boundary` on. A missed write barrier shows only in the older
    /// objects, so those are verified too, as often as keeps the total cost linear.
    pub(super) fn verify_after_collection(&mut self, boundary: u32) {
        self.verification_credit += self.words.len() - boundary as usize + CREDIT_PER_COLLECTION;
        let start = if self.verification_credit >= self.words.len() {
            self.verification_credit = 0;
            Region::WHOLE_ARENA.start
        } else {
            boundary
        };
        if let Err(problem) = self.verify_from(start as usize) {
            panic!("the heap is corrupt after a collection from offset {boundary}: {problem}");
        }
    }

    /// Checks the layout and the references of each object from offset `start` on.
    pub(super) fn verify_from(&self, start: usize) -> Verified {
        let mut is_header = vec![false; self.words.len() - start];
        let mut offset = start;
        while offset < self.words.len() {
            is_header[offset - start] = true;
            offset += self.verify_header(offset)?;
        }
        let verifier = Verifier { heap: self, start, is_header };
        offset = start;
        while offset < self.words.len() {
            verifier
                .verify_object(offset)
                .map_err(|problem| format!("the object at offset {offset} {problem}"))?;
            offset += self.layout(self.words[offset]).0;
        }
        Ok(())
    }

    /// Gives the object's size in words.
    fn verify_header(&self, offset: usize) -> Result<usize, String> {
        let header = self.words[offset];
        let is_valid = match Kind::of(header) {
            None => (header as u32) < self.class_count(),
            Some(kind) => kind != Kind::Forwarded && kind.heads(header),
        };
        ensure(is_valid && offset + self.layout(header).0 <= self.words.len(), || {
            format!("offset {offset} holds the invalid header {header:#x}")
        })?;
        Ok(self.layout(header).0)
    }
}

struct Verifier<'a> {
    heap: &'a Heap,
    start: usize,
    /// For each offset from `start` on.
    is_header: Vec<bool>,
}

impl Verifier<'_> {
    fn verify_object(&self, offset: usize) -> Verified {
        let (heap, header) = (self.heap, self.heap.words[offset]);
        let (size, first_value) = heap.layout(header);
        for slot in offset + first_value..offset + size {
            self.verify_value(heap.load(slot))?;
        }
        match Kind::of(header) {
            None if high(header) != 0 => {
                self.verify_value(Value::tagged(tag::BLOCK, high(header) as u32))
            }
            Some(Kind::Weak) => self.verify_value(heap.load(offset + 1)),
            Some(Kind::Array) => self.verify_storage(header, heap.load(offset + 1), Kind::Block),
            Some(Kind::View) => self.verify_storage(header, heap.load(offset + 2), Kind::Flat),
            _ => Ok(()),
        }
    }

    /// An array or a view must fit in the object under it.
    fn verify_storage(&self, header: u64, storage: Value, kind: Kind) -> Verified {
        let found = storage.is_heap().then(|| self.heap.words[storage.payload() as usize]);
        ensure(found.is_some_and(|it| kind.heads(it) && high(header) <= high(it)), || {
            format!("has length {}, which its storage {storage:?} cannot hold", high(header))
        })
    }

    fn verify_value(&self, value: Value) -> Verified {
        let offset = value.payload() as usize;
        if !value.is_heap() {
            return ensure(value.tag() != tag::SYMBOL || offset < self.heap.symbols.len(), || {
                format!("holds the undefined symbol {offset}")
            });
        }
        let starts_object =
            offset < self.start || self.is_header.get(offset - self.start) == Some(&true);
        let matches_tag = || {
            matches!(
                (value.tag(), Kind::of(self.heap.words[offset])),
                (tag::STRING, Some(Kind::Flat | Kind::View))
                    | (tag::BIG_INT, Some(Kind::BigInt))
                    | (tag::ARRAY, Some(Kind::Array))
                    | (tag::OBJECT, None)
                    | (tag::METHOD, Some(Kind::Method))
                    | (tag::BLOCK, Some(Kind::Block))
                    | (tag::WEAK, Some(Kind::Weak))
            )
        };
        ensure(starts_object && matches_tag(), || format!("holds the dangling reference {value:?}"))
    }
}
