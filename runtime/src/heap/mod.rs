//! The arena that holds every string, array, struct, instance and waiting frame.
//!
//! Allocation bumps the arena's end, so address order is age order. An object's first word is its
//! header. A struct's has its class in the low half and the offset of its table in the high half.
//! Any other's has a `Kind` and an identity in the low half, and a length in the high half.

mod array;
mod collect;
pub mod free_ranges;
mod late_fields;
mod object;
mod owner;
mod rebuilding;
mod string;
mod table;
#[cfg(test)]
mod tests;
mod tracer;
pub(crate) mod utf8;
mod verify;

pub use crate::value::references::Text;
pub use crate::value::references::{Array, Block};
pub use crate::value::references::{Method, Object};
pub use array::MAX_ARRAY_LENGTH;
pub use collect::Region;
pub use late_fields::MAX_LATE_FIELDS;
pub use object::{Class, ClassRole};
pub use owner::MAX_OWNER_ID;
pub use string::Symbol;
pub use table::Key;
pub(crate) use table::hinted_slot;
pub(crate) use tracer::Tracer;

use crate::error::limits::{DEFAULT_MEMORY_BYTES, Limit};
use crate::error::{Fault, Result};
use crate::value::hints::likely;
use crate::value::{Unpacked, Value, tag};
use free_ranges::FreeRanges;
use std::sync::Arc;

/// Offsets must leave their top bit free for the log, whatever is allocated between two checks.
const MAX_WORDS: usize = 1 << 30;

const NOT_A_STRUCT: u32 = 1 << 31;
const IDENTITY_MASK: u32 = (1 << 27) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Then a block, whose length is the capacity.
    Array,
    /// Then `length` values.
    Block,
    /// Then the character count and `length` bytes.
    Flat,
    /// Then the character count and a `Flat` that starts with this string's `length` bytes.
    View,
    /// `length` is the function. Then the bound scope.
    Method,
    /// Then the integer, and `length` values: none, or the name whose hash it is.
    BigInt,
    /// Then a value that the collector does not follow.
    Weak,
    /// Left by the collector. `length` is the new offset.
    Forwarded,
}

impl Kind {
    #[inline(always)]
    const fn header(self, length: usize) -> u64 {
        (length as u64) << 32 | (NOT_A_STRUCT | (self as u32) << 27) as u64
    }

    #[inline(always)]
    fn heads(self, header: u64) -> bool {
        header as u32 & !IDENTITY_MASK == self.header(0) as u32
    }

    /// `None` for a struct.
    #[inline(always)]
    fn of(header: u64) -> Option<Kind> {
        use Kind::*;
        let kinds = [Array, Block, Flat, View, Method, BigInt, Weak, Forwarded];
        (header as u32 & NOT_A_STRUCT != 0).then_some(kinds[(header >> 27 & 7) as usize])
    }
}

#[inline(always)]
const fn high(word: u64) -> usize {
    (word >> 32) as usize
}

#[inline(always)]
const fn with_high(word: u64, high: usize) -> u64 {
    word & u32::MAX as u64 | (high as u64) << 32
}

#[derive(Clone)]
pub struct Heap {
    pub(crate) words: Vec<u64>,
    collector: collect::Collector,
    symbols: Arc<string::Symbols>,
    classes: Arc<Vec<Class>>,
    free_classes: FreeRanges,
    scan: string::ScanCursors,
    identities: u32,
    /// A bit for the hash of each name that an instance has had in its table.
    instance_keys: Box<[u64; table::FILTER_WORDS]>,
    /// What the memory limit leaves for the arena.
    limit_words: usize,
    limit_bytes: usize,
    /// Memory that counts towards the limit but is not in the arena.
    outside_bytes: usize,
    pub(crate) collection_requested: bool,
    /// How many words the verifier may walk.
    verification_credit: usize,
}

impl Default for Heap {
    fn default() -> Heap {
        Heap {
            // Offset 0 means "no table", so it holds one with no entries that nothing refers to.
            words: vec![Kind::Block.header(1), 0],
            collector: collect::Collector::default(),
            symbols: Arc::default(),
            classes: Arc::default(),
            free_classes: FreeRanges::default(),
            scan: string::ScanCursors::default(),
            identities: 0,
            limit_words: DEFAULT_MEMORY_BYTES / 8,
            limit_bytes: DEFAULT_MEMORY_BYTES,
            instance_keys: Box::new([0; table::FILTER_WORDS]),
            outside_bytes: 0,
            collection_requested: false,
            verification_credit: 0,
        }
    }
}

impl Heap {
    #[inline(always)]
    pub(crate) fn end(&self) -> u32 {
        self.words.len() as u32
    }

    pub fn size_in_bytes(&self) -> usize {
        self.words.len() * 8
    }

    pub(crate) fn set_limit(&mut self, bytes: usize) {
        self.limit_bytes = (bytes / 8).min(MAX_WORDS) * 8;
        self.limit_words = self.limit_bytes.saturating_sub(self.outside_bytes) / 8;
    }

    pub fn room_in_bytes(&self) -> usize {
        self.limit_words.saturating_sub(self.words.len()).saturating_mul(8)
    }

    /// Counts memory that is not in the arena, such as a buffer's, towards the limit.
    pub(crate) fn hold_outside(&mut self, bytes: usize) -> Result<()> {
        self.check_room(bytes / 8)?;
        self.outside_bytes += bytes;
        self.set_limit(self.limit_bytes);
        Ok(())
    }

    pub(crate) fn release_outside(&mut self, bytes: usize) {
        self.outside_bytes -= bytes;
        self.set_limit(self.limit_bytes);
    }

    pub(crate) fn resize_outside(&mut self, old: usize, new: usize) -> Result<()> {
        if new > old {
            return self.hold_outside(new - old);
        }
        self.release_outside(old - new);
        Ok(())
    }

    pub(crate) fn without_limit<T>(&mut self, work: impl FnOnce(&mut Heap) -> T) -> T {
        let limit = std::mem::replace(&mut self.limit_words, usize::MAX);
        let result = work(self);
        self.limit_words = limit;
        result
    }

    /// Fails if `words` more would pass the memory limit.
    #[inline]
    pub fn check_room(&self, words: usize) -> Result<()> {
        if self.words.len().saturating_add(words) > self.limit_words {
            return Err(self.out_of_memory());
        }
        Ok(())
    }

    #[cold]
    fn out_of_memory(&self) -> Fault {
        Limit::Memory.fault_at(format_args!("{} MiB", self.limit_bytes >> 20))
    }

    #[inline(always)]
    pub(crate) fn load(&self, slot: usize) -> Value {
        Value::from_bits(self.words[slot])
    }

    #[inline(always)]
    pub(crate) fn store(&mut self, slot: usize, value: Value) {
        let old = std::mem::replace(&mut self.words[slot], value.bits());
        if value.is_heap() {
            self.collector.note_store(slot, Value::from_bits(old), value);
        }
    }

    /// An object's size in words, and the first of its words that holds a value. The rest do too.
    #[inline(always)]
    fn layout(&self, header: u64) -> (usize, usize) {
        match Kind::of(header) {
            None => (1 + self.classes[header as u32 as usize].size as usize, 1),
            Some(Kind::Block) => (1 + high(header), 1),
            Some(Kind::Array | Kind::Method) => (2, 1),
            Some(Kind::View) => (3, 2),
            Some(Kind::Flat) => {
                let size = 2 + high(header).div_ceil(8);
                (size, size)
            }
            Some(Kind::BigInt) => (2 + high(header), 2),
            Some(Kind::Weak | Kind::Forwarded) => (2, 2),
        }
    }

    // These three have no panic, which would cost each inlined copy a call.

    #[inline(always)]
    pub(crate) fn try_load(&self, slot: usize) -> Option<Value> {
        likely(slot < self.words.len())?;
        Some(self.load(slot))
    }

    #[inline(always)]
    pub(crate) fn try_store(&mut self, slot: usize, value: Value) -> Option<()> {
        likely(slot < self.words.len())?;
        self.store(slot, value);
        Some(())
    }

    /// For a store that needs no write barrier.
    #[inline(always)]
    pub(crate) fn try_store_plain(&mut self, slot: usize, value: Value) -> Option<()> {
        likely(slot < self.words.len())?;
        self.words[slot] = value.bits();
        Some(())
    }

    #[inline(always)]
    fn allocate<const N: usize>(&mut self, words: [u64; N]) -> u32 {
        let offset = self.end();
        self.words.extend_from_slice(&words);
        offset
    }

    #[inline(always)]
    pub fn int64(&mut self, integer: i64) -> Value {
        Value::small_int64(integer).unwrap_or_else(|| self.big_int(integer))
    }

    fn big_int(&mut self, integer: i64) -> Value {
        let offset = self.allocate([Kind::BigInt.header(0), integer as u64]);
        Value::tagged(tag::BIG_INT, offset)
    }

    /// An int64 that keeps `name` alive. `integer` must be too large for [`Value::small_int64`].
    pub(crate) fn new_named_int64(&mut self, integer: i64, name: Text) -> Value {
        let words = [Kind::BigInt.header(1), integer as u64, name.value().bits()];
        Value::tagged(tag::BIG_INT, self.allocate(words))
    }

    #[inline]
    pub(crate) fn get_int64_name(&self, value: Value) -> Option<Text> {
        let offset = value.payload() as usize;
        let has_name = value.tag() == tag::BIG_INT && high(self.words[offset]) == 1;
        has_name.then(|| Text(self.load(offset + 2)))
    }

    #[inline]
    pub fn as_int64(&self, value: Value) -> Option<i64> {
        let boxed = || self.words[value.payload() as usize + 1] as i64;
        value.as_int48().or_else(|| (value.tag() == tag::BIG_INT).then(boxed))
    }

    /// Any number, bool or ref as a real.
    #[inline]
    pub fn as_number(&self, value: Value) -> Option<f64> {
        value.as_real().or_else(|| self.as_integer(value).map(|integer| integer as f64))
    }

    /// The exact value of an int32, int64, bool or ref, or the id of an instance.
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        value.as_small_integer().or_else(|| self.as_int64(value)).or_else(|| {
            let instance = value.as_object().filter(|it| self.class_id(*it) == Class::INSTANCE)?;
            let id = self.field(instance, Class::INSTANCE_ID_SLOT);
            id.as_small_integer().or(id.as_real().map(|id| id as i64))
        })
    }

    #[inline]
    pub fn unpack(&self, value: Value) -> Unpacked {
        if let Some(real) = value.as_real() {
            return Unpacked::Real(real);
        }
        let payload = value.payload();
        match value.tag() {
            tag::BOOL => Unpacked::Bool(payload != 0),
            tag::INT32 => Unpacked::Int32(payload as i32),
            tag::SYMBOL | tag::STRING => Unpacked::String(Text(value)),
            tag::ARRAY => Unpacked::Array(Array(payload)),
            tag::OBJECT => Unpacked::Struct(Object(payload)),
            tag::METHOD => Unpacked::Method(Method(payload)),
            _ => {
                if let Some(integer) = self.as_int64(value) {
                    Unpacked::Int64(integer)
                } else if let Some(literal) = value.wide_payload(tag::WHOLE) {
                    Unpacked::Real(literal as f64)
                } else if let Some(address) = value.wide_payload(tag::POINTER) {
                    Unpacked::Pointer(address)
                } else if let Some((kind, index)) = value.as_ref() {
                    Unpacked::Ref(kind, index)
                } else {
                    Unpacked::Undefined
                }
            }
        }
    }

    /// A cell that does not keep `target` alive.
    pub fn new_weak(&mut self, target: Value) -> Value {
        Value::tagged(tag::WEAK, self.allocate([Kind::Weak.header(0), target.bits()]))
    }

    /// A weak cell's target, `undefined` once that is collected. Any other value is itself.
    #[inline]
    pub fn through_weak(&self, value: Value) -> Value {
        if value.tag() == tag::WEAK { self.load(value.payload() as usize + 1) } else { value }
    }
}
