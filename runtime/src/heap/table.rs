//! The ordered hash table that holds a struct's members outside its class, and a map's entries.
//!
//! It is one block: the counters below, then key and value pairs in order of insertion, then,
//! unless it is small, buckets. Counters and buckets look like reals to the collector.

use super::{Block, Class, Heap, IDENTITY_MASK, Object, Text, high, with_high};
use crate::error::Result;
use crate::value::hints::likely;
use crate::value::{Unpacked, Value, tag};
use std::cell::Cell;

const USED: usize = 0;
const LIVE: usize = 1;
const CAPACITY: usize = 2;
/// No entry before this one is live.
const FIRST_LIVE: usize = 3;
const IDENTITY: usize = 4;
/// The next struct on the static chain, where that is not the class's.
const STATIC_LINK: usize = 5;
const ENTRIES: usize = 6;

/// Tables up to this capacity are searched in order.
const SMALL: usize = 8;
pub(super) const FILTER_WORDS: usize = 512;

/// A value as a table's key. Numbers of any type are one key if they are exactly equal.
#[derive(Clone, Copy)]
pub struct Key {
    value: Value,
    hash: u32,
}

impl Key {
    #[inline(always)]
    fn of_bits(value: Value, bits: u64) -> Key {
        // The golden ratio spreads runs of whole numbers so evenly that they seldom collide.
        let whole = crate::value::numbers::exact_integer(f64::from_bits(bits));
        let hash =
            whole.map_or(bits ^ bits >> 32, i64::cast_unsigned).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Key { value, hash: (hash >> 32) as u32 }
    }

    #[inline(always)]
    fn place_in_filter(self) -> (usize, u64) {
        (self.hash as usize / 64 % FILTER_WORDS, 1 << (self.hash % 64))
    }

    #[inline(always)]
    fn first_bucket(self, buckets: usize) -> usize {
        ((u64::from(self.hash) * buckets as u64) >> 32) as usize
    }
}

impl Heap {
    #[inline]
    pub fn text_key(&self, text: Text) -> Key {
        Key { value: text.value(), hash: self.hash_text(text) }
    }

    #[inline(always)]
    pub fn key(&mut self, value: Value) -> Key {
        if value.raw().is_nan() {
            self.unusual_key(value)
        } else {
            Key::of_bits(value, (value.raw() + 0.0).to_bits())
        }
    }

    fn unusual_key(&mut self, value: Value) -> Key {
        match value.as_text() {
            Some(text) => self.text_key(text),
            None if value.is_heap() && value.tag() != tag::BIG_INT => {
                Key::of_bits(value, self.identity(value))
            }
            None => Key::of_bits(value, self.key_bits(value).1),
        }
    }

    /// Equal for two keys that are no strings exactly when they are the same key.
    fn key_bits(&self, value: Value) -> (bool, u64) {
        if let Some(integer) = self.as_integer(value) {
            let real = integer as f64;
            let inexact = real as i128 != i128::from(integer);
            return (inexact, if inexact { integer as u64 } else { real.to_bits() });
        }
        match self.unpack(value) {
            Unpacked::Real(real) => (false, Value::foreign_real(real + 0.0).bits()),
            _ => (false, value.bits()),
        }
    }

    #[inline(always)]
    fn same_key(&self, a: Value, b: Value) -> bool {
        a == b || (!plainly_different(a, b) && self.equivalent_keys(a, b))
    }

    #[cold]
    #[inline(never)]
    fn equivalent_keys(&self, a: Value, b: Value) -> bool {
        match (a.as_text(), b.as_text()) {
            (Some(a), Some(b)) => self.same_text(a, b),
            _ => self.key_bits(a) == self.key_bits(b),
        }
    }

    /// A number for an array, struct or method that survives moves. It may not be unique.
    pub fn identity(&mut self, value: Value) -> u64 {
        let slot = match value.as_object() {
            Some(object) => self.ensure_table(object).slot(IDENTITY),
            None => value.payload() as usize,
        };
        if self.words[slot] as u32 & IDENTITY_MASK == 0 {
            self.identities = self.identities % IDENTITY_MASK + 1;
            self.words[slot] |= u64::from(self.identities);
        }
        u64::from(self.words[slot] as u32 & IDENTITY_MASK)
    }

    /// The identity, or 0 if none has been needed.
    pub(crate) fn given_identity(&self, value: Value) -> u32 {
        let slot = match value.as_object() {
            Some(object) => self.table(object).map(|table| table.slot(IDENTITY)),
            None => Some(value.payload() as usize),
        };
        slot.map_or(0, |slot| self.words[slot] as u32 & IDENTITY_MASK)
    }

    /// Gives this identity to a value that has none, unless it is 0.
    pub(crate) fn give_identity(&mut self, value: Value, identity: u32) {
        if let Some(previous) = (identity & IDENTITY_MASK).checked_sub(1) {
            let last = std::mem::replace(&mut self.identities, previous);
            self.identity(value);
            self.identities = last;
        }
    }

    #[inline(always)]
    fn table(&self, object: Object) -> Option<Block> {
        let offset = high(self.words[object.0 as usize]) as u32;
        (offset != 0).then_some(Block(offset))
    }

    #[inline(always)]
    fn counter(&self, table: Block, counter: usize) -> usize {
        self.words[table.slot(counter)] as usize
    }

    fn ensure_table(&mut self, object: Object) -> Block {
        self.table(object).unwrap_or_else(|| self.rebuild(object, 4))
    }

    /// Gives the object a new table with its live entries.
    fn rebuild(&mut self, object: Object, capacity: usize) -> Block {
        let buckets = if capacity > SMALL { capacity * 2 } else { 0 };
        let new = self.copy_block(0, 0, ENTRIES + capacity * 2 + buckets);
        self.words[new.slot(CAPACITY)] = capacity as u64;
        self.words[new.slot(STATIC_LINK)] = Value::UNSET.bits();
        if let Some(old) = self.table(object) {
            self.words.copy_within(old.slot(IDENTITY)..old.slot(ENTRIES), new.slot(IDENTITY));
            for position in 0..self.counter(old, USED) {
                let (key, value) = self.entry_of(old, position);
                if !key.is_unset() {
                    let key =
                        if buckets == 0 { Key { value: key, hash: 0 } } else { self.key(key) };
                    self.append(new, key, value);
                }
            }
        }
        let header = &mut self.words[object.0 as usize];
        *header = with_high(*header, new.0 as usize);
        self.note_table(object.0);
        new
    }

    #[inline(always)]
    fn entry_of(&self, table: Block, position: usize) -> (Value, Value) {
        let slot = table.slot(ENTRIES + position * 2);
        (self.load(slot), self.load(slot + 1))
    }

    /// There must be room. Returns the entry's position.
    #[inline(always)]
    fn append(&mut self, table: Block, key: Key, value: Value) -> usize {
        let (position, capacity) = (self.counter(table, USED), self.counter(table, CAPACITY));
        self.words[table.slot(USED)] += 1;
        self.words[table.slot(LIVE)] += 1;
        self.block_set(table, ENTRIES + position * 2, key.value);
        self.block_set(table, ENTRIES + position * 2 + 1, value);
        if capacity > SMALL {
            let buckets = &mut self.words[table.slot(ENTRIES + capacity * 2)..][..capacity * 2];
            let mut at = key.first_bucket(buckets.len());
            while buckets[at] != 0 {
                at = (at + 1) & (buckets.len() - 1);
            }
            buckets[at] = u64::from(key.hash >> 1) << 32 | (position as u64 + 1);
        }
        position
    }

    /// The object's table, and the position of a key in it.
    #[inline(always)]
    fn search(&self, object: Object, key: Key) -> Option<(Block, usize)> {
        let table = self.table(object)?;
        let (counters, entries) = self.words[table.slot(0)..].split_first_chunk::<ENTRIES>()?;
        let (used, capacity) = (counters[USED] as u32 as usize, counters[CAPACITY] as u32 as usize);
        let holds = |held: u64| self.same_key(Value::from_bits(held), key.value);
        if capacity <= SMALL {
            let (entries, _) = entries[..used * 2].as_chunks::<2>();
            // A key is usually the very value that was stored, which spares comparing any bytes.
            let mut in_doubt = false;
            for (position, [held, _]) in entries.iter().enumerate() {
                if *held == key.value.bits() {
                    return Some((table, position));
                }
                in_doubt |= !plainly_different(Value::from_bits(*held), key.value);
            }
            in_doubt.then_some(())?;
            return Some((table, entries.iter().position(|[held, _]| holds(*held))?));
        }
        let buckets = &entries[capacity * 2..capacity * 4];
        let mut at = key.first_bucket(buckets.len());
        loop {
            let bucket = buckets[at & (buckets.len() - 1)];
            let position = (bucket as u32).checked_sub(1)? as usize;
            if high(bucket) as u32 == key.hash >> 1 && holds(entries[position * 2]) {
                return Some((table, position));
            }
            at += 1;
        }
    }

    /// The position of a key in the object's table.
    pub fn table_find(&self, object: Object, key: Key) -> Option<usize> {
        Some(self.search(object, key)?.1)
    }

    pub fn table_get(&self, object: Object, key: Key) -> Option<Value> {
        self.table_get_inline(object, key)
    }

    /// As [`Heap::table_get`], but hashes `name` only if the table has buckets.
    #[inline]
    pub(super) fn table_get_named(&self, object: Object, name: Text) -> Option<Value> {
        let table = self.table(object)?;
        if self.counter(table, CAPACITY) > SMALL {
            return self.table_get(object, self.text_key(name));
        }
        let entries = &self.words[table.slot(ENTRIES)..][..self.counter(table, USED) * 2];
        let (entries, _) = entries.as_chunks::<2>();
        let position =
            self.find_text(entries.iter().map(|[key, _]| Value::from_bits(*key)), name)?;
        Some(Value::from_bits(entries[position][1]))
    }

    #[inline(always)]
    pub(crate) fn table_get_inline(&self, object: Object, key: Key) -> Option<Value> {
        let (table, position) = self.search(object, key)?;
        Some(self.block_get(table, ENTRIES + position * 2 + 1))
    }

    /// For one key in many objects, most of which have it where the last one did.
    #[inline(always)]
    pub(crate) fn table_get_like_last(
        &self,
        object: Object,
        key: Key,
        last: &Cell<usize>,
    ) -> Option<Value> {
        let header = self.words[object.0 as usize];
        let slot = hinted_slot(&self.words, header, last.get(), key.value).or_else(|| {
            last.set(self.table_find(object, key)?);
            Some(Block(high(header) as u32).slot(ENTRIES + last.get() * 2 + 1))
        })?;
        Some(self.load(slot))
    }

    /// False only if no instance has ever had a variable of this name.
    #[inline]
    pub(crate) fn some_instance_may_have(&self, key: Key) -> bool {
        let (word, bit) = key.place_in_filter();
        self.instance_keys[word] & bit != 0
    }

    /// Returns the entry's position.
    pub fn table_set(&mut self, object: Object, key: Key, value: Value) -> Result<usize> {
        if let Some((table, position)) = self.search(object, key) {
            self.block_set(table, ENTRIES + position * 2 + 1, value);
            return Ok(position);
        }
        self.table_add(object, key, value)
    }

    /// For a key that the table does not have. Returns the entry's position.
    #[inline]
    pub(crate) fn table_add(&mut self, object: Object, key: Key, value: Value) -> Result<usize> {
        let table = match self.table(object) {
            Some(table) if self.counter(table, USED) < self.counter(table, CAPACITY) => table,
            _ => self.grow_table(object)?,
        };
        if self.class_id(object) == Class::INSTANCE {
            let (word, bit) = key.place_in_filter();
            self.instance_keys[word] |= bit;
        }
        Ok(self.append(table, key, value))
    }

    #[inline(never)]
    fn grow_table(&mut self, object: Object) -> Result<Block> {
        let live = self.table_len(object);
        // Past the size of any likely struct, and while it is still cheap, it grows fourfold.
        let wanted = if (64..2048).contains(&live) { live * 3 } else { live * 3 / 2 };
        let capacity = wanted.next_power_of_two().max(SMALL);
        self.check_room(capacity * 4)?;
        Ok(self.rebuild(object, capacity))
    }

    pub fn table_remove(&mut self, object: Object, key: Key) -> Option<Value> {
        let (position, table) = (self.table_find(object, key)?, self.table(object)?);
        let (_, value) = self.entry_of(table, position);
        let slot = table.slot(ENTRIES + position * 2);
        self.words[slot..slot + 2].fill(Value::UNSET.bits());
        self.words[table.slot(LIVE)] -= 1;
        let first = self.table_entry(object, 0).map_or(self.counter(table, USED), |entry| entry.0);
        self.words[table.slot(FIRST_LIVE)] = first as u64;
        Some(value)
    }

    pub fn table_clear(&mut self, object: Object) {
        if let Some(table) = self.table(object) {
            self.words[table.slot(USED)] = 0;
            self.rebuild(object, SMALL);
        }
    }

    pub fn table_len(&self, object: Object) -> usize {
        self.table(object).map_or(0, |table| self.counter(table, LIVE))
    }

    /// The first live entry at or after position `from`: its position, key and value.
    pub fn table_entry(&self, object: Object, from: usize) -> Option<(usize, Value, Value)> {
        let table = self.table(object)?;
        self.live_entries(table, from..usize::MAX).next()
    }

    /// The last live entry before position `before`.
    pub fn table_entry_before(
        &self,
        object: Object,
        before: usize,
    ) -> Option<(usize, Value, Value)> {
        self.live_entries(self.table(object)?, 0..before).next_back()
    }

    /// The live entry that has `index` others before it.
    pub fn table_nth(&self, object: Object, index: usize) -> Option<(Value, Value)> {
        let table = self.table(object)?;
        if self.counter(table, LIVE) == self.counter(table, USED) {
            return (index < self.counter(table, USED)).then(|| self.entry_of(table, index));
        }
        self.table_entries(object).nth(index)
    }

    pub fn table_entries(&self, object: Object) -> impl Iterator<Item = (Value, Value)> + use<'_> {
        let entries = self.table(object).map(|table| self.live_entries(table, 0..usize::MAX));
        entries.into_iter().flatten().map(|(_, key, value)| (key, value))
    }

    fn live_entries(
        &self,
        table: Block,
        range: std::ops::Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, Value, Value)> + use<'_> {
        let first = range.start.max(self.counter(table, FIRST_LIVE));
        (first..range.end.min(self.counter(table, USED))).filter_map(move |position| {
            let (key, value) = self.entry_of(table, position);
            Some((position, key.if_set()?, value))
        })
    }

    /// What `static_set` gave the object.
    #[inline]
    pub(crate) fn static_link(&self, object: Object) -> Option<Value> {
        self.block_get(self.table(object)?, STATIC_LINK).if_set()
    }

    /// Restores the static chain of the object's class. A table that held only the link is dropped,
    /// since static methods are called directly only on a struct that has no table.
    pub(crate) fn remove_static_link(&mut self, object: Object) {
        let Some(table) = self.table(object) else { return };
        self.block_set(table, STATIC_LINK, Value::UNSET);
        if self.counter(table, USED) == 0 && self.counter(table, IDENTITY) == 0 {
            let header = &mut self.words[object.0 as usize];
            *header = with_high(*header, 0);
        }
    }

    pub(crate) fn set_static_link(&mut self, object: Object, link: Value) {
        let table = self.ensure_table(object);
        self.block_set(table, STATIC_LINK, link);
    }
}

/// For two keys whose bits differ.
#[inline(always)]
fn plainly_different(a: Value, b: Value) -> bool {
    (a.tag() == tag::SYMBOL && b.tag() == tag::SYMBOL) || a.raw() < b.raw() || a.raw() > b.raw()
}

/// The slot of the value at `position` of a struct's table, if that entry's key has these bits.
#[inline(always)]
pub(crate) fn hinted_slot(
    arena: &[u64],
    header: u64,
    position: usize,
    key: Value,
) -> Option<usize> {
    let table = Block(high(header) as u32);
    let slot = table.slot(ENTRIES + position * 2);
    // Offset 0 stands for no table, and holds a count of no entries.
    likely(slot < arena.len())?;
    likely(arena[slot] == key.bits())?;
    likely(position < arena[table.slot(USED)] as usize)?;
    Some(slot + 1)
}
