//! Immutable byte strings: interned symbols, flat strings, and views that make appending cheap.

use super::{Heap, Kind, high, utf8};
use crate::error::{Fault, Result};
use crate::value::hints::likely;
use crate::value::references::Text;
use crate::value::{Value, tag};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

pub const MAX_STRING_BYTES: usize = 1 << 28;
/// A string at least this long gets room to grow when it is joined to. Below it, copying is cheaper.
const APPEND_THRESHOLD: usize = 32;
/// Short strings are copied in whole chunks, which needs no call. The bytes past the end are junk.
const CHUNK: usize = 32;

/// A string that a loaded program names. It lives outside the arena, and equals no other symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(crate) u32);

impl Symbol {
    const EMPTY: Symbol = Symbol(256);

    #[inline(always)]
    pub const fn text(self) -> Text {
        Text(Value::tagged(tag::SYMBOL, self.0))
    }
}

impl Text {
    pub const EMPTY: Text = Symbol::EMPTY.text();

    #[inline(always)]
    pub const fn ascii(byte: u8) -> Text {
        Symbol(byte as u32 & 0x7F).text()
    }

    #[inline(always)]
    pub const fn byte(byte: u8) -> Text {
        Symbol(byte as u32).text()
    }

    #[inline(always)]
    pub const fn value(self) -> Value {
        self.0
    }

    /// Whether it has at most one byte, and so equals no string with other bits.
    #[inline(always)]
    pub(crate) fn is_tiny(self) -> bool {
        self.0.bits().wrapping_sub(Text::byte(0).0.bits()) <= Symbol::EMPTY.0.into()
    }

    /// The code of a string that is one ASCII character.
    #[inline(always)]
    pub(crate) fn as_ascii(self) -> Option<u8> {
        let code = self.0.bits().wrapping_sub(Text::byte(0).0.bits());
        (code < 128).then_some(code as u8)
    }

    #[inline(always)]
    pub(crate) fn as_symbol(self) -> Option<Symbol> {
        (self.0.tag() == tag::SYMBOL).then_some(Symbol(self.0.payload()))
    }

    #[inline(always)]
    fn offset(self) -> usize {
        self.0.payload() as usize
    }
}

#[derive(Clone)]
pub(crate) struct Symbols {
    entries: Vec<SymbolEntry>,
    /// Every symbol's text, then a chunk of padding.
    pool: Vec<u8>,
    by_text: FxHashMap<Box<[u8]>, Symbol>,
}

#[derive(Clone)]
struct SymbolEntry {
    start: u32,
    bytes: u32,
    chars: u32,
    hash: u32,
}

impl Default for Symbols {
    fn default() -> Symbols {
        let pool = vec![0; CHUNK];
        let mut symbols = Symbols { entries: Vec::new(), pool, by_text: FxHashMap::default() };
        for byte in 0..=u8::MAX {
            symbols.add(&[byte]);
        }
        symbols.add(b"");
        symbols
    }
}

impl Symbols {
    fn add(&mut self, text: &[u8]) -> Symbol {
        let (symbol, start) = (Symbol(self.entries.len() as u32), self.pool.len() - CHUNK);
        let (chars, hash) = (utf8::count_chars(text) as u32, hash_bytes(text));
        let entry = SymbolEntry { start: start as u32, bytes: text.len() as u32, chars, hash };
        self.entries.push(entry);
        self.pool.splice(start..start, text.iter().copied());
        self.by_text.insert(text.into(), symbol);
        symbol
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub fn pool(&self) -> &[u8] {
        &self.pool
    }
}

/// Where a string's bytes lie.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// In the symbols' pool, and not in the arena.
    pub pooled: bool,
    pub start: usize,
    pub bytes: usize,
    pub chars: usize,
}

impl Extent {
    #[inline(always)]
    pub fn of(text: Text, arena: &[u64], symbols: &Symbols) -> Option<Extent> {
        if let Some(symbol) = text.as_symbol() {
            let entry = symbols.entries.get(symbol.0 as usize)?;
            let [start, bytes, chars] = [entry.start, entry.bytes, entry.chars].map(|n| n as usize);
            return Some(Extent { pooled: true, start, bytes, chars });
        }
        // No string in the arena is empty, so each has a third word.
        let [header, chars, third] = arena.get(text.offset()..text.offset() + 3)? else {
            return None;
        };
        let is_view = Kind::View.heads(*header);
        let flat = if is_view { *third as u32 as usize } else { text.offset() };
        let (bytes, chars) = (high(*header), *chars as u32 as usize);
        Some(Extent { pooled: false, start: (flat + 2) * 8, bytes, chars })
    }

    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.start..self.start + self.bytes
    }
}

#[inline]
fn hash_bytes(bytes: &[u8]) -> u32 {
    FxBuildHasher.hash_one(bytes) as u32
}

/// Where the latest look-ups in strings that are not ASCII ended, so that a scan is linear.
#[derive(Clone, Default)]
pub(super) struct ScanCursors {
    cursors: [ScanCursor; 4],
    oldest: usize,
}

#[derive(Clone, Copy, Default)]
struct ScanCursor {
    text: Value,
    char: usize,
    byte: usize,
}

impl ScanCursors {
    pub(super) fn forget_from(&mut self, boundary: u32) {
        for cursor in &mut self.cursors {
            if cursor.text.is_heap() && cursor.text.payload() >= boundary {
                *cursor = ScanCursor::default();
            }
        }
    }
}

impl Heap {
    /// Symbols are never freed, so this is for names in code, not for data.
    pub fn intern(&mut self, text: impl AsRef<[u8]>) -> Symbol {
        let text = text.as_ref();
        self.find_symbol(text).unwrap_or_else(|| Arc::make_mut(&mut self.symbols).add(text))
    }

    #[inline]
    pub fn find_symbol(&self, bytes: &[u8]) -> Option<Symbol> {
        self.symbols.by_text.get(bytes).copied()
    }

    #[inline]
    pub fn symbol_of(&self, text: Text) -> Option<Symbol> {
        text.as_symbol().or_else(|| self.find_symbol(self.bytes(text)))
    }

    #[inline(always)]
    fn extent(&self, text: Text) -> Extent {
        Extent::of(text, &self.words, &self.symbols).expect("a string is whole")
    }

    #[inline(always)]
    fn bytes_at(&self, extent: Extent) -> &[u8] {
        let all =
            if extent.pooled { self.symbols.pool() } else { bytemuck::cast_slice(&self.words) };
        &all[extent.range()]
    }

    #[inline(always)]
    pub fn bytes(&self, text: Text) -> &[u8] {
        self.bytes_at(self.extent(text))
    }

    /// For the host, messages and numerals: bytes that are not UTF-8 become U+FFFD. It takes time
    /// in proportion to the length. What goes back into a string must use [`Heap::bytes`].
    pub fn str(&self, text: Text) -> Cow<'_, str> {
        let bytes = self.bytes(text);
        // Validation alone is several times quicker than the lossy conversion.
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
    }

    /// Character number `index`, counted from 0, if each character has one byte and it is ASCII.
    #[inline(always)]
    pub(crate) fn get_ascii_char(&self, text: Text, index: i64) -> Option<u8> {
        let extent = Extent::of(text, &self.words, &self.symbols)?;
        likely(extent.bytes == extent.chars)?;
        likely((index as u64) < extent.bytes as u64)?;
        let all =
            if extent.pooled { self.symbols.pool() } else { bytemuck::cast_slice(&self.words) };
        all.get(extent.start + index as usize).copied().filter(u8::is_ascii)
    }

    #[inline(always)]
    pub fn char_count(&self, text: Text) -> usize {
        self.extent(text).chars
    }

    #[inline]
    pub(super) fn hash_text(&self, text: Text) -> u32 {
        match text.as_symbol() {
            Some(symbol) => self.symbols.entries[symbol.0 as usize].hash,
            None => hash_bytes(self.bytes(text)),
        }
    }

    #[inline]
    pub fn same_text(&self, a: Text, b: Text) -> bool {
        a == b || ((a.0.is_heap() || b.0.is_heap()) && self.bytes(a) == self.bytes(b))
    }

    /// The index of the first of `candidates` that is the string `text`.
    #[inline(always)]
    pub(super) fn find_text(
        &self,
        candidates: impl Iterator<Item = Value>,
        text: Text,
    ) -> Option<usize> {
        let length = self.extent(text).bytes;
        for (index, candidate) in candidates.enumerate() {
            // Most candidates are other symbols or differ in length, which spares a call.
            if candidate == text.0
                || ((candidate.is_heap() || text.0.is_heap())
                    && candidate.as_text().is_some_and(|it| {
                        self.extent(it).bytes == length && self.bytes(it) == self.bytes(text)
                    }))
            {
                return Some(index);
            }
        }
        None
    }

    /// Fails if a string of this many bytes is past a limit.
    #[inline]
    pub fn check_string_room(&self, bytes: usize) -> Result<()> {
        if bytes > MAX_STRING_BYTES {
            return Err(too_long(bytes));
        }
        self.check_room(bytes / 8)
    }

    /// A flat string of zeros, and where its bytes start in the arena.
    #[inline]
    fn blank(&mut self, bytes: usize, chars: usize) -> (Text, usize) {
        // A copy of fixed size, cut back, is quicker than a call to fill.
        let offset = self.allocate([Kind::Flat.header(bytes), chars as u64, 0, 0, 0, 0]);
        self.words.resize(offset as usize + 2 + bytes.div_ceil(8), 0);
        (Text(Value::tagged(tag::STRING, offset)), (offset as usize + 2) * 8)
    }

    /// Copies bytes to byte `at` of the arena.
    #[inline(always)]
    fn put(&mut self, at: usize, source: Extent) {
        let arena: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words);
        if source.pooled {
            arena[at..at + source.bytes].copy_from_slice(&self.symbols.pool()[source.range()]);
        } else {
            arena.copy_within(source.range(), at);
        }
    }

    /// A flat string of these parts, which have two bytes or more between them.
    #[inline(always)]
    fn flat<const N: usize>(&mut self, parts: [Extent; N]) -> Text {
        let bytes: usize = parts.iter().map(|part| part.bytes).sum();
        let chars: usize = parts.iter().map(|part| part.chars).sum();
        if bytes > CHUNK {
            return self.long_flat(&parts, bytes, chars);
        }
        // The last part's chunk may start near the end of the first's.
        let offset =
            self.allocate([Kind::Flat.header(bytes), chars as u64, 0, 0, 0, 0, 0, 0, 0, 0]);
        let mut at = (offset as usize + 2) * 8;
        for part in parts {
            self.put(at, Extent { bytes: CHUNK, ..part });
            at += part.bytes;
        }
        self.words.truncate(at.div_ceil(8));
        Text(Value::tagged(tag::STRING, offset))
    }

    #[inline(never)]
    fn long_flat(&mut self, parts: &[Extent], bytes: usize, chars: usize) -> Text {
        let (new, mut at) = self.blank(bytes, chars);
        for part in parts {
            self.put(at, *part);
            at += part.bytes;
        }
        new
    }

    pub fn new_string(&mut self, text: impl AsRef<[u8]>) -> Result<Text> {
        self.copy_string(text.as_ref())
    }

    fn copy_string(&mut self, bytes: &[u8]) -> Result<Text> {
        match bytes {
            [] => Ok(Text::EMPTY),
            [byte] => Ok(Text::byte(*byte)),
            bytes => {
                self.check_string_room(bytes.len())?;
                let (new, at) = self.blank(bytes.len(), utf8::count_chars(bytes));
                let arena: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words);
                arena[at..at + bytes.len()].copy_from_slice(bytes);
                Ok(new)
            }
        }
    }

    /// The characters in `chars`, counted from 0. The range is cut to fit.
    #[inline]
    pub fn substring(&mut self, text: Text, chars: Range<usize>) -> Text {
        let whole = self.extent(text);
        let end = chars.end.min(whole.chars);
        if chars.start >= end {
            return Text::EMPTY;
        }
        let (from, to) =
            (self.offset_in(text, whole, chars.start), self.offset_in(text, whole, end));
        let part = Extent {
            start: whole.start + from,
            bytes: to - from,
            chars: end - chars.start,
            ..whole
        };
        if part.bytes == 1 {
            Text::byte(self.bytes_at(part)[0])
        } else if part.chars == whole.chars {
            text
        } else {
            self.flat([part])
        }
    }

    /// Where character `index`, counted from 0, starts. Past the end, the length in bytes.
    #[inline]
    pub fn byte_offset(&mut self, text: Text, index: usize) -> usize {
        self.offset_in(text, self.extent(text), index)
    }

    #[inline(always)]
    fn offset_in(&mut self, text: Text, extent: Extent, index: usize) -> usize {
        if index >= extent.chars {
            extent.bytes
        } else if extent.bytes == extent.chars {
            index
        } else {
            self.seek(text, index)
        }
    }

    #[inline(never)]
    fn seek(&mut self, text: Text, index: usize) -> usize {
        let (bytes, chars) = (self.bytes(text), self.char_count(text));
        let ends = [(0, 0), (chars, bytes.len())].map(|place| (None, place));
        let known = self.scan.cursors.iter().enumerate().filter(|(_, at)| at.text == text.0);
        let (used, (mut char, mut byte)) = known
            .map(|(slot, at)| (Some(slot), (at.char, at.byte)))
            .chain(ends)
            .min_by_key(|(_, (char, _))| char.abs_diff(index))
            .unwrap_or(ends[0]);
        let walked = char.abs_diff(index);
        while char < index {
            byte += utf8::width_at(bytes, byte);
            char += 1;
        }
        while char > index {
            byte -= utf8::width_before(bytes, byte);
            char -= 1;
        }
        // A short walk from either end is not worth the cursor of a longer scan.
        let slot = used.or_else(|| {
            (walked > 16).then(|| {
                self.scan.oldest = (self.scan.oldest + 1) % self.scan.cursors.len();
                self.scan.oldest
            })
        });
        if let Some(slot) = slot {
            self.scan.cursors[slot] = ScanCursor { text: text.0, char, byte };
        }
        byte
    }

    /// Joins two strings, in amortised time proportional to the second if the first keeps growing.
    #[inline(always)]
    pub fn concat(&mut self, left: Text, right: Text) -> Result<Text> {
        self.push_char(left, right).map_or_else(|| self.join(left, right), Ok)
    }

    /// The commonest join in a loop: one ASCII character onto a view that has room for it.
    #[inline(always)]
    fn push_char(&mut self, left: Text, right: Text) -> Option<Text> {
        let byte = right.as_ascii().filter(|_| left.0.is_heap())?;
        let [header, chars, _] = *self.words.get(left.offset()..)?.first_chunk()?;
        let bytes = high(header) + 1;
        let buffer = self.spare_room(left, bytes)?;
        bytemuck::cast_slice_mut(&mut self.words)[(buffer.offset() + 2) * 8 + bytes - 1] = byte;
        Some(self.view(buffer, bytes, chars as usize + 1))
    }

    #[inline(never)]
    fn join(&mut self, left: Text, right: Text) -> Result<Text> {
        let (mut first, mut second) = (self.extent(left), self.extent(right));
        if first.bytes == 0 || second.bytes == 0 {
            return Ok(if first.bytes == 0 { right } else { left });
        }
        if utf8::is_continuation(self.bytes_at(second)[0]) {
            // Only the sum of the two counts is used.
            let merged = utf8::count_merged(self.bytes_at(first), self.bytes_at(second));
            (first.chars, second.chars) = (first.chars + second.chars - merged, 0);
        }
        let bytes = first.bytes + second.bytes;
        let grows = first.bytes >= APPEND_THRESHOLD || (second.bytes == 1 && first.bytes >= 4);
        if !grows || self.spare_room(left, bytes).is_none() {
            self.check_string_room(bytes)?;
        }
        Ok(if grows { self.append_text(left, first, second) } else { self.flat([first, second]) })
    }

    /// The buffer under a view, if the view can grow in it to this many bytes.
    #[inline(always)]
    fn spare_room(&self, text: Text, bytes: usize) -> Option<Text> {
        self.buffer_ending_with(text).filter(|buffer| bytes <= high(self.words[buffer.offset()]))
    }

    #[inline(never)]
    fn append_text(&mut self, left: Text, first: Extent, second: Extent) -> Text {
        let (bytes, chars) = (first.bytes + second.bytes, first.chars + second.chars);
        let buffer = self.spare_room(left, bytes).unwrap_or_else(|| {
            // Only a string that was itself appended to is likely to grow again.
            let spare = if self.buffer_ending_with(left).is_some() { bytes } else { 0 };
            let (new, at) = self.blank((bytes + spare).clamp(CHUNK, MAX_STRING_BYTES), chars);
            self.put(at, first);
            new
        });
        self.put((buffer.offset() + 2) * 8 + first.bytes, second);
        self.view(buffer, bytes, chars)
    }

    #[inline(always)]
    fn view(&mut self, buffer: Text, bytes: usize, chars: usize) -> Text {
        // A buffer is never a value, so its count can say how many bytes are in use.
        self.words[buffer.offset() + 1] = bytes as u64;
        let view = self.allocate([Kind::View.header(bytes), chars as u64, buffer.0.bits()]);
        Text(Value::tagged(tag::STRING, view))
    }

    /// The buffer under a view, if nothing has been appended to it since.
    #[inline(always)]
    fn buffer_ending_with(&self, text: Text) -> Option<Text> {
        let header = text.0.is_heap().then(|| self.words[text.offset()])?;
        let buffer = Kind::View.heads(header).then(|| Text(self.load(text.offset() + 2)))?;
        (self.words[buffer.offset() + 1] as usize == high(header)).then_some(buffer)
    }
}

#[cold]
fn too_long(bytes: usize) -> Fault {
    Fault::new(format!("a string of {bytes} bytes is past the limit of {MAX_STRING_BYTES}"))
}
