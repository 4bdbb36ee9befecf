//! Collection of a region: everything allocated since some running function was entered.
//!
//! Whatever is older stays put and counts as live, so callers need not root what they hold.

use super::{Heap, Kind, Object, high, with_high};
use crate::value::{FunctionId, Value};

/// How much a region may grow between collections, at least. It should fit a core's cache.
const NURSERY_WORDS: u32 = 1 << 16;
/// In words.
const SMALL_OBJECT: usize = 8;
/// Spare capacity up to this is kept, since the system is slow to hand it out again.
const SPARE_WORDS: usize = 1 << 21;
const FIRST_LOG_LIMIT: usize = 1 << 14;
/// A loop tends to store to the same few old slots, and logs each only once.
const RECENT_ENTRIES: usize = 256;
/// Marks a log entry that is a struct's header, not a value.
const HEADER_ENTRY: u32 = 1 << 31;

/// The part of the arena that one activation may collect.
#[derive(Clone, Copy)]
pub struct Region {
    pub(super) start: u32,
    /// Below this are the survivors of earlier collections, which most collections skip.
    aged: u32,
    /// How many words the last collection of the whole region kept.
    kept: u32,
}

impl Region {
    pub(crate) const WHOLE_ARENA: Region = Region { start: 2, aged: 2, kept: 0 };
}

#[derive(Clone)]
pub(crate) struct Collector {
    budget: u32,
    /// No region starts above this, so stores to later slots need no log entry.
    fence: u32,
    /// Slots that point from an older object to a younger one.
    log: Vec<u32>,
    log_limit: usize,
    /// Entries that are in `log`, each at its own low bits. Offset 0 is never logged.
    recently_logged: [u32; RECENT_ENTRIES],
    /// Always empty between collections. Kept for its capacity.
    survivors: Vec<u64>,
    at_every_chance: bool,
    collections: u64,
    /// Structs that the next collection merges: see [`Heap::replace`].
    replacements: Vec<(Object, Object)>,
}

impl Default for Collector {
    fn default() -> Collector {
        Collector {
            budget: NURSERY_WORDS,
            fence: 2,
            log: Vec::new(),
            log_limit: FIRST_LOG_LIMIT,
            recently_logged: [0; RECENT_ENTRIES],
            survivors: Vec::new(),
            at_every_chance: false,
            collections: 0,
            replacements: Vec::new(),
        }
    }
}

impl Collector {
    #[inline]
    pub(crate) fn note_store(&mut self, slot: usize, old: Value, new: Value) {
        let (slot, fence) = (slot as u32, self.fence);
        let logged_already = old.is_heap() && old.payload() >= fence;
        if slot < fence && new.payload() > slot && !logged_already {
            self.log(slot);
        }
    }

    #[inline(never)]
    fn log(&mut self, entry: u32) {
        let recent = &mut self.recently_logged[entry as usize % RECENT_ENTRIES];
        if std::mem::replace(recent, entry) != entry {
            self.append_to_log(entry);
        }
    }

    #[inline(never)]
    fn append_to_log(&mut self, entry: u32) {
        self.log.push(entry);
        if self.log.len() >= self.log_limit {
            self.log.sort_unstable();
            self.log.dedup();
            self.log_limit = FIRST_LOG_LIMIT.max(self.log.len() * 2);
        }
    }
}

impl Heap {
    #[inline(always)]
    pub fn region(&mut self) -> Region {
        let start = self.end();
        self.collector.fence = start;
        Region { start, aged: start, kept: 0 }
    }

    #[inline(always)]
    pub fn outgrown(&self, region: &Region) -> bool {
        self.end() - region.aged > self.collector.budget
    }

    /// Makes the next safe point collect all of its region, and the host collect everything.
    pub fn request_collection(&mut self) {
        self.collection_requested = true;
        self.collector.budget = 0;
    }

    /// The test mode that finds a missed root. It also verifies the heap after each collection.
    pub fn collect_at_every_chance(&mut self) {
        self.collector.at_every_chance = true;
        self.collector.budget = 0;
    }

    /// Makes the next collection, which must be of the whole arena, lead all that refers to `old`
    /// to `new`.
    pub(crate) fn replace(&mut self, old: Object, new: Object) {
        self.give_identity(new.value(), self.given_identity(old.value()));
        self.collector.replacements.push((old, new));
    }

    /// Changes the function of every method. The whole arena must just have been collected.
    pub(crate) fn renumber_methods(&mut self, successor: impl Fn(FunctionId) -> FunctionId) {
        let mut at = Region::WHOLE_ARENA.start as usize;
        while let Some(&header) = self.words.get(at) {
            if Kind::Method.heads(header) {
                self.words[at] =
                    with_high(header, successor(FunctionId(high(header) as u32)).index());
            }
            at += self.layout(header).0;
        }
    }

    /// A large array is sure to outlive the next safe point, which would only copy it.
    pub(super) fn note_large_block(&mut self, words: usize) {
        if self.collector.budget > 0 {
            self.collector.budget = self.collector.budget.max((words + words / 2) as u32);
        }
    }

    pub(super) fn note_table(&mut self, header: u32) {
        if header < self.collector.fence {
            self.collector.log(header | HEADER_ENTRY);
        }
    }

    /// For slots that were written in bulk.
    pub(super) fn note_stores(&mut self, slots: std::ops::Range<usize>) {
        if slots.start < self.collector.fence as usize {
            for slot in slots {
                let value = self.load(slot);
                if value.is_heap() {
                    self.collector.note_store(slot, Value::ZERO, value);
                }
            }
        }
    }

    /// Copies the region's live objects down. `roots` must visit each root exactly once.
    pub(crate) fn collect(
        &mut self,
        region: &mut Region,
        whole: bool,
        roots: impl FnOnce(&mut dyn FnMut(&mut Value)),
    ) {
        self.collector.collections += 1;
        let testing = self.collector.at_every_chance;
        let whole = whole
            || (self.collection_requested && self.collector.budget == 0)
            || region.aged == region.start
            || region.aged - region.start > region.kept.saturating_mul(2) + NURSERY_WORDS
            || self.check_room(0).is_err()
            || (testing && self.collector.collections.is_multiple_of(3));
        let boundary = if whole { region.start } else { region.aged };

        let mut log = std::mem::take(&mut self.collector.log);
        let survivors = std::mem::take(&mut self.collector.survivors);
        let mut copier = Copier { heap: self, boundary, survivors, weak_cells: Vec::new() };
        while let Some((old, new)) = copier.heap.collector.replacements.pop() {
            let moved = copier.evacuate(new.0);
            copier.heap.words[old.0 as usize] = Kind::Forwarded.header(moved as usize);
        }
        let mut root_count = 0;
        roots(&mut |root| {
            root_count += 1;
            *root = copier.forward(*root);
        });
        copier.forward_logged(&log);
        copier.scan();
        let mut survivors = copier.survivors;

        self.words.truncate(boundary as usize);
        self.words.extend_from_slice(&survivors);
        self.scan.forget_from(boundary);
        log.retain(|entry| entry & !HEADER_ENTRY < region.start);

        // The next collection waits for enough allocation to pay for this one, or for the limit.
        let work = (survivors.len() + log.len() + root_count).min(self.room_in_bytes() / 8);
        if !testing {
            self.collector.budget = NURSERY_WORDS.max(work as u32);
        }
        region.aged = self.end();
        if whole {
            region.kept = survivors.len() as u32;
            self.words.shrink_to(self.words.len() * 4 + SPARE_WORDS);
        }
        survivors.clear();
        survivors.shrink_to(SPARE_WORDS / 4);
        self.collector.survivors = survivors;
        self.collector.fence = region.aged;
        self.collector.log = log;
        self.collector.recently_logged.fill(0);
        if testing {
            self.verify_after_collection(boundary);
        }
    }
}

struct Copier<'a> {
    heap: &'a mut Heap,
    boundary: u32,
    survivors: Vec<u64>,
    weak_cells: Vec<usize>,
}

impl Copier<'_> {
    #[inline(always)]
    fn forward(&mut self, value: Value) -> Value {
        if value.is_heap() && value.payload() >= self.boundary {
            Value::tagged(value.tag(), self.evacuate(value.payload()))
        } else {
            value
        }
    }

    #[inline(always)]
    fn forward_header(&mut self, header: u64) -> u64 {
        let table = high(header) as u32;
        if table >= self.boundary {
            with_high(header, self.evacuate(table) as usize)
        } else {
            header
        }
    }

    fn evacuate(&mut self, offset: u32) -> u32 {
        let offset = offset as usize;
        let header = self.heap.words[offset];
        if Kind::Forwarded.heads(header) {
            return high(header) as u32;
        }
        let moved = self.boundary as usize + self.survivors.len();
        let (size, _) = self.heap.layout(header);
        let object = &self.heap.words[offset..];
        match object.first_chunk::<SMALL_OBJECT>().filter(|_| size <= SMALL_OBJECT) {
            // A copy of fixed size, cut back, is quicker than a call.
            Some(chunk) => {
                self.survivors.extend_from_slice(chunk);
                self.survivors.truncate(self.survivors.len() - (SMALL_OBJECT - size));
            }
            None => self.survivors.extend_from_slice(&object[..size]),
        }
        self.heap.words[offset] = Kind::Forwarded.header(moved);
        moved as u32
    }

    fn forward_logged(&mut self, log: &[u32]) {
        // A slot can be logged twice, so all are read before any is written.
        let mut updates = Vec::new();
        for &entry in log {
            let slot = (entry & !HEADER_ENTRY) as usize;
            if slot < self.boundary as usize {
                let word = self.heap.words[slot];
                let moved = if entry & HEADER_ENTRY == 0 {
                    self.forward(Value::from_bits(word)).bits()
                } else {
                    self.forward_header(word)
                };
                if moved != word {
                    updates.push((slot, moved));
                }
            }
        }
        for (slot, word) in updates {
            self.heap.words[slot] = word;
        }
    }

    fn scan(&mut self) {
        let mut at = 0;
        while let Some(&header) = self.survivors.get(at) {
            match Kind::of(header) {
                None => self.survivors[at] = self.forward_header(header),
                Some(Kind::Weak) => self.weak_cells.push(at + 1),
                Some(_) => {}
            }
            let (size, first_value) = self.heap.layout(header);
            for slot in at + first_value..at + size {
                self.survivors[slot] = self.forward(Value::from_bits(self.survivors[slot])).bits();
            }
            at += size;
        }
        // A weak cell is younger than its target, so it is in every region that its target is in.
        for slot in std::mem::take(&mut self.weak_cells) {
            let target = Value::from_bits(self.survivors[slot]);
            let dead = target.is_heap()
                && target.payload() >= self.boundary
                && Kind::of(self.heap.words[target.payload() as usize]) != Some(Kind::Forwarded);
            self.survivors[slot] =
                if dead { Value::UNDEFINED } else { self.forward(target) }.bits();
        }
    }
}
