//! How a string's bytes divide into characters.
//!
//! A lead byte with all its continuation bytes is one character, and so is any other byte. A string
//! therefore has as many characters as bytes exactly when each byte is a character.

/// The most continuation bytes in one character.
const MAX_CONTINUATIONS: usize = 3;

#[inline(always)]
pub(super) fn is_continuation(byte: u8) -> bool {
    (byte as i8) < -0x40
}

/// How many bytes after the first belong to its character. It has no branch, so loops vectorize.
#[inline(always)]
fn count_continuations([lead, second, third, fourth]: [u8; 4]) -> u8 {
    let has_one = is_continuation(second);
    let has_two = has_one & is_continuation(third);
    let has_three = has_two & is_continuation(fourth);
    u8::from((lead & 0xE0 == 0xC0) & has_one)
        + u8::from((lead & 0xF0 == 0xE0) & has_two) * 2
        + u8::from((lead & 0xF8 == 0xF0) & has_three) * 3
}

/// The length in bytes of the character that starts at `offset`.
#[inline(always)]
pub(crate) fn width_at(bytes: &[u8], offset: usize) -> usize {
    if bytes[offset].is_ascii() {
        return 1;
    }
    let window = std::array::from_fn(|index| bytes.get(offset + index).copied().unwrap_or(0));
    1 + usize::from(count_continuations(window))
}

/// The length in bytes of the character that ends at `offset`.
#[inline(always)]
pub(crate) fn width_before(bytes: &[u8], offset: usize) -> usize {
    let mut preceding = bytes[..offset].iter().rev().take(MAX_CONTINUATIONS + 1);
    match preceding.position(|byte| !is_continuation(*byte)) {
        Some(count) if count > 0 && width_at(bytes, offset - count - 1) == count + 1 => count + 1,
        _ => 1,
    }
}

pub(crate) fn count_chars(bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        return bytes.len();
    }
    let body = bytes.array_windows().map(|window| u32::from(count_continuations(*window)));
    let tail = bytes.len().saturating_sub(MAX_CONTINUATIONS)..bytes.len();
    let in_tail: usize = tail.map(|offset| width_at(bytes, offset) - 1).sum();
    bytes.len() - body.sum::<u32>() as usize - in_tail
}

/// How many characters fewer `left` and `right` have when joined, as `right` completes a sequence.
pub(super) fn count_merged(left: &[u8], right: &[u8]) -> usize {
    let tail = &left[left.len().saturating_sub(MAX_CONTINUATIONS)..];
    let head = &right[..right.len().min(MAX_CONTINUATIONS)];
    count_chars(tail) + count_chars(head) - count_chars(&[tail, head].concat())
}

/// The code of the first character. A byte outside any sequence is its own code.
#[inline]
pub(crate) fn decode_first(bytes: &[u8]) -> Option<u32> {
    let lead = u32::from(*bytes.first()?);
    let append = |code: u32, byte: &u8| code << 6 | u32::from(byte & 0x3F);
    Some(match width_at(bytes, 0) {
        1 => lead,
        width => bytes[1..width].iter().fold(lead & 0x7F >> width, append),
    })
}
