//! Files that are read and written a byte at a time.

use super::open::{self, OpenFile};
use super::outputs::Update;
use super::sandbox::FilePath;
use crate::error::Result;
use crate::value::Value;
use crate::vm::State;

functions! {
    file_bin_open,
    file_bin_close,
    file_bin_rewrite,
    file_bin_size,
    file_bin_position,
    file_bin_seek,
    file_bin_read_byte,
    file_bin_write_byte,
}

choices! {
    pub enum Mode: "0 to read, 1 to write or 2 for both" {
        Read = 0,
        Write = 1,
        Both = 2,
    }
}

/// Opens a file to read it (mode 0), to write it anew (1) or for both (2). Gives its id, or -1 if
/// a file to read is missing.
pub fn file_bin_open(w: &mut State, path: FilePath, mode: Mode) -> Result<i32> {
    match mode {
        Mode::Read => open::open_reader(w, path.read(w)?),
        Mode::Write => open::open_replacement(w, path),
        Mode::Both => {
            let bytes = path.read(w)?.unwrap_or_default();
            let is_on_disk = path.get_data_size().is_some()
                && w.library.files.outputs.find_replacement(&path).is_none();
            let update = if is_on_disk {
                Update::Extend { saved_length: bytes.len() }
            } else {
                Update::Replace
            };
            open::open_writer(w, path, Some((bytes, update)))
        }
    }
}

/// Closes the file, and tells whether it was open.
pub fn file_bin_close(w: &mut State, file: Value) -> Result<bool> {
    open::close(w, file)
}

/// Empties the file.
pub fn file_bin_rewrite(w: &mut State, file: OpenFile) -> Result<()> {
    file.clear(w)
}

/// The size in bytes.
pub fn file_bin_size(w: &State, file: OpenFile) -> usize {
    file.get_size(w)
}

/// The position of the next read or write.
pub fn file_bin_position(w: &State, file: OpenFile) -> usize {
    file.get_position(w)
}

/// Moves the position, at most to the end.
pub fn file_bin_seek(w: &mut State, file: OpenFile, position: usize) {
    file.seek(w, position);
}

/// The next byte, or -1 at the end.
pub fn file_bin_read_byte(w: &mut State, file: OpenFile) -> i32 {
    let byte = file.rest(w).first().map_or(-1, |byte| (*byte).into());
    file.skip(w, 1);
    byte
}

/// Writes the low 8 bits of a number.
pub fn file_bin_write_byte(w: &mut State, file: OpenFile, byte: i64) -> Result<()> {
    file.write(w, &[byte as u8])
}
