//! Files that are read and written a line at a time. Any kind of line ending is read.

use super::open::{self, OpenFile};
use super::sandbox::FilePath;
use crate::error::{Fault, Result};
use crate::heap::Text;
use crate::value::Value;
use crate::value::numerals::parse_real_prefix;
use crate::vm::State;
use encoding_rs::{Encoding, UTF_8};

functions! {
    file_text_open_read,
    file_text_open_write,
    file_text_open_append,
    file_text_open_from_string,
    file_text_close,
    file_text_eof,
    file_text_eoln,
    file_text_read_string,
    file_text_read_real,
    file_text_readln,
    file_text_write_string,
    file_text_write_real,
    file_text_writeln,
}

/// As on Windows, where most files that GML has written come from.
pub(super) const LINE_END: &str = "\r\n";
const MAX_BOM_BYTES: u64 = 3;
const MAX_QUOTED_BYTES: usize = 40;

fn line_length(rest: &[u8]) -> usize {
    memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len())
}

fn take(w: &mut State, file: OpenFile, length: usize) -> Result<Text> {
    let bytes = file.rest(w)[..length].to_vec();
    file.skip(w, length);
    w.heap.new_string(bytes)
}

/// Opens a file to read it. Gives its id, or -1 if it is missing.
pub fn file_text_open_read(w: &mut State, path: FilePath) -> Result<i32> {
    open::open_reader(w, path.read_text(w, |_| true)?.map(String::into_bytes))
}

/// Opens a file to write it anew, and gives its id.
pub fn file_text_open_write(w: &mut State, path: FilePath) -> Result<i32> {
    open::open_replacement(w, path)
}

/// Opens or creates a file to write at its end, and gives its id.
pub fn file_text_open_append(w: &mut State, path: FilePath) -> Result<i32> {
    if w.library.files.outputs.find(&path).is_none() {
        match path.read_data_prefix(MAX_BOM_BYTES)? {
            // What is added is UTF-8, so the rest must be too.
            Some(prefix) if !is_utf16(&prefix) => {}
            _ => {
                let mut bytes = path.read(w)?.unwrap_or_default();
                if is_utf16(&bytes) {
                    bytes = path.read_text(w, |_| true)?.unwrap_or_default().into_bytes();
                }
                path.replace(&bytes)?;
            }
        }
    }
    open::open_writer(w, path, None)
}

fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// Opens a string to read it as if it were a file.
pub fn file_text_open_from_string(w: &mut State, text: Text) -> Result<i32> {
    open::open_reader(w, Some(w.heap.bytes(text).to_vec()))
}

/// Closes the file, and tells whether it was open.
pub fn file_text_close(w: &mut State, file: Value) -> Result<bool> {
    open::close(w, file)
}

/// Whether all of the file has been read.
pub fn file_text_eof(w: &State, file: OpenFile) -> bool {
    file.rest(w).is_empty()
}

/// Whether all of the line has been read.
pub fn file_text_eoln(w: &State, file: OpenFile) -> bool {
    matches!(file.rest(w), [] | [b'\r' | b'\n', ..])
}

/// Reads the rest of the line, and stops before its ending.
pub fn file_text_read_string(w: &mut State, file: OpenFile) -> Result<Text> {
    take(w, file, line_length(file.rest(w)))
}

/// Skips white space, then reads as much as is a number. At the end of the file it gives 0.
pub fn file_text_read_real(w: &mut State, file: OpenFile) -> Result<f64> {
    let blank = file.rest(w).len() - file.rest(w).trim_ascii_start().len();
    file.skip(w, blank);
    if file_text_eof(w, file) {
        return Ok(0.0);
    }
    let rest = file.rest(w);
    let (number, length) = parse_real_prefix(rest).ok_or_else(|| {
        let start = &rest[..rest.len().min(MAX_QUOTED_BYTES)];
        let text = String::from_utf8_lossy(&start[..line_length(start)]);
        Fault::new(format!("the file has no number here: {text:?}"))
    })?;
    file.skip(w, length);
    Ok(number)
}

/// Reads the rest of the line, with its ending.
pub fn file_text_readln(w: &mut State, file: OpenFile) -> Result<Text> {
    let (line, after) = file.rest(w).split_at(line_length(file.rest(w)));
    let ending = if after.starts_with(b"\r\n") { 2 } else { after.len().min(1) };
    take(w, file, line.len() + ending)
}

/// Writes a string.
pub fn file_text_write_string(w: &mut State, file: OpenFile, text: Text) -> Result<()> {
    let bytes = w.heap.bytes(text).to_vec();
    file.append(w, &bytes)
}

/// Writes a number with all its digits, then a space.
pub fn file_text_write_real(w: &mut State, file: OpenFile, number: f64) -> Result<()> {
    file.append(w, format!("{number} ").as_bytes())
}

/// Ends the line with CR and LF.
pub fn file_text_writeln(w: &mut State, file: OpenFile) -> Result<()> {
    file.append(w, LINE_END.as_bytes())
}
