//! A stream's text in bounded memory: its start, its end, and a hash of the whole.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use xxhash_rust::xxh3::Xxh3;

pub(crate) const DEFAULT_HEAD_BYTES: usize = 16 << 20;
const TAIL_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub(crate) struct Transcript {
    head_limit: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted_bytes: usize,
    line_count: usize,
    hasher: Xxh3,
}

impl Transcript {
    pub fn new(head_limit: usize) -> Transcript {
        Transcript {
            head_limit,
            head: Vec::new(),
            tail: VecDeque::new(),
            omitted_bytes: 0,
            line_count: 0,
            hasher: Xxh3::new(),
        }
    }

    pub fn read_from(mut self, mut reader: impl Read) -> io::Result<Transcript> {
        io::copy(&mut reader, &mut self).map(|_| self)
    }

    fn append(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        self.line_count += memchr::memchr_iter(b'\n', bytes).count();
        let (head, tail) = bytes.split_at(bytes.len().min(self.head_limit - self.head.len()));
        self.head.extend(head);
        let (skipped, tail) = tail.split_at(tail.len().saturating_sub(TAIL_BYTES));
        self.tail.extend(tail);
        self.omitted_bytes +=
            skipped.len() + self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES)).len();
    }

    pub fn get_line_count(&self) -> usize {
        self.line_count
    }

    /// A line with the hash stands for any omitted text, so that different streams still differ.
    pub fn to_text(&self) -> String {
        let mut bytes = self.head.clone();
        if self.omitted_bytes > 0 {
            let (size, hash) = (self.omitted_bytes, self.hasher.digest128());
            _ = write!(bytes, "\n[{size} bytes omitted; the hash of the whole is {hash:032x}]\n");
        }
        bytes.extend(&self.tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Write for Transcript {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transcribe(text: &str, chunk_size: usize) -> Transcript {
        let mut transcript = Transcript::new(10);
        text.as_bytes().chunks(chunk_size).for_each(|chunk| transcript.append(chunk));
        transcript
    }

    #[test]
    fn short_text_is_kept_whole() {
        assert_eq!(transcribe("first\nabcé\n", 3).to_text(), "first\nabcé\n");
    }

    #[test]
    fn long_text_is_bounded_and_a_change_in_the_omitted_part_still_differs() {
        let create_text = |middle| format!("{0}{middle}\n{0}end\n", "line\n".repeat(50_000));
        let transcript = transcribe(&create_text("a"), 1000);
        let text = transcript.to_text();
        assert!(
            text.len() < TAIL_BYTES + 100 && text.starts_with("line\n") && text.ends_with("end\n")
        );
        assert_eq!(transcript.get_line_count(), 100_002);
        assert!(text == transcribe(&create_text("a"), 200_000).to_text());
        assert!(text != transcribe(&create_text("b"), 1000).to_text());
    }
}
