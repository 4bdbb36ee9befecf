//! Files and folders as wholes. The modules below open files and work on their contents.

pub(crate) mod async_buffers;
pub(crate) mod binary_files;
mod included;
pub(crate) mod ini_files;
mod ini_format;
mod open;
mod outputs;
pub(crate) mod sandbox;
mod saved;
#[cfg(feature = "json")]
pub(crate) mod saved_maps;
pub(crate) mod text_files;

pub(crate) use saved::{FILE_UPDATES, FILES};

use super::buffer::{self, Buffer, BufferType};
use super::encoding;
use crate::error::Result;
use crate::library::collections::{ds_grid, structures};
use crate::value::{RefKind, Value};
use crate::vm::State;
use csv_core::ReadFieldResult;
use sandbox::{Entry, FilePath, SEPARATORS};
use std::collections::BTreeMap;
use std::sync::Arc;

functions! {
    file_exists,
    file_delete,
    file_rename,
    file_copy,
    file_attributes,
    file_find_first,
    file_find_next,
    file_find_close,
    directory_exists,
    directory_create,
    directory_destroy,
    md5_file,
    sha1_file,
    load_csv,
    buffer_save,
    buffer_save_ext,
    buffer_load,
    buffer_load_ext,
    buffer_load_partial,
    working_directory = ["working_directory", "program_directory", "game_save_id"] for Getter,
    temp_directory = ["temp_directory", "cache_directory"] for Getter,
}

const FA_READONLY: i64 = 1;
const FA_DIRECTORY: i64 = 16;

#[derive(Clone, Default)]
pub(crate) struct Files {
    folders: sandbox::Folders,
    open: open::OpenFiles,
    outputs: outputs::Outputs,
    ini: Option<ini_files::Ini>,
    requests: async_buffers::Requests,
    /// What `file_find_next` has yet to give, last first.
    found: Vec<String>,
    /// Whether each file that a mod has named is loaded.
    pub loaded: Arc<BTreeMap<String, bool>>,
}

impl Files {
    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.ini.iter_mut().for_each(|ini| ini.visit_roots(visit));
    }

    #[inline]
    pub fn has_unsaved(&self) -> bool {
        self.outputs.has_new_writes || self.ini.as_ref().is_some_and(|ini| ini.is_unsaved)
    }
}

/// Puts what scripts have written on the disk, whether or not they close their files.
pub(crate) fn save_open_files(w: &mut State) -> Result<()> {
    outputs::flush_for_host(w).and(ini_files::save_if(w, |_| true))
}

/// Runs an `operation` that moves or removes `paths`, with the open files under them kept in step.
fn change_paths(
    w: &mut State,
    paths: &[&FilePath],
    operation: impl FnOnce() -> Result<bool>,
) -> Result<bool> {
    for path in paths {
        ini_files::save_if(w, |ini_path| path.contains(ini_path))?;
        outputs::flush_under(w, path)?;
    }
    let result = operation();
    paths.iter().try_for_each(|path| outputs::reload_under(w, path)).and(result)
}

/// What `directory` holds, with the open files that are not on the disk yet.
pub(crate) fn list_directory(w: &mut State, directory: &FilePath) -> Result<Vec<Entry>> {
    ini_files::save_if(w, |path| directory.contains(path) && path.get_data_size().is_none())?;
    outputs::flush_missing(w, directory)?;
    Ok(directory.entries())
}

/// Whether there is such a file.
pub fn file_exists(w: &mut State, path: FilePath) -> bool {
    path.file_size(w).is_some()
}

/// Removes a file from the data folder, and tells whether it was there.
pub fn file_delete(w: &mut State, path: FilePath) -> Result<bool> {
    change_paths(w, &[&path], || path.remove_file())
}

/// Moves a file within the data folder. Gives false if it is missing or the new name is taken.
pub fn file_rename(w: &mut State, old: FilePath, new: FilePath) -> Result<bool> {
    change_paths(w, &[&old, &new], || old.rename(&new))
}

/// Copies a file, and tells whether it exists.
pub fn file_copy(w: &mut State, source: FilePath, destination: FilePath) -> Result<bool> {
    Ok(source.read(w)?.map(|bytes| destination.write(w, &bytes)).transpose()?.is_some())
}

/// Whether the path has all these attributes. It can have `fa_readonly` or `fa_directory`.
pub fn file_attributes(_: &mut State, path: FilePath, attributes: i64) -> bool {
    let found =
        if path.is_folder() { FA_DIRECTORY } else { FA_READONLY * i64::from(path.is_read_only()) };
    attributes != 0 && attributes & !found == 0
}

/// Whether `name` fits a pattern in which `*` is any run of characters and `?` is any one.
fn fits(pattern: &str, name: &str) -> bool {
    let [pattern, name] =
        [pattern, name].map(|text| text.to_lowercase().chars().collect::<Vec<_>>());
    // Whether the pattern so far matches the first n characters, for each n.
    let mut reaches: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect();
    for wanted in pattern {
        if wanted == '*' {
            (1..=name.len()).for_each(|length| reaches[length] |= reaches[length - 1]);
        } else {
            let longer = name
                .iter()
                .zip(&reaches)
                .map(|(next, reached)| *reached && (wanted == '?' || wanted == *next));
            reaches = std::iter::once(false).chain(longer).collect();
        }
    }
    reaches[name.len()]
}

/// The first name that fits a mask such as `"saves/*.ini"`, or `""`. With `fa_directory`, folders
/// count too.
pub fn file_find_first(w: &mut State, mask: FilePath, attributes: Option<i64>) -> Result<String> {
    let (folder, pattern) = mask.text.split_at(mask.text.rfind(SEPARATORS).map_or(0, |at| at + 1));
    // As on Windows, this also fits a name with no dot.
    let pattern = if pattern == "*.*" { "*" } else { pattern };
    let wants_folders = attributes.unwrap_or(0) & FA_DIRECTORY != 0;
    let entries = list_directory(w, &FilePath::new(w, folder.to_owned()))?.into_iter().rev();
    let chosen =
        entries.filter(|entry| (wants_folders || !entry.is_folder) && fits(pattern, &entry.name));
    w.library.files.found = chosen.map(|entry| entry.name).collect();
    Ok(file_find_next(w))
}

/// The next name in alphabetical order, or `""`.
pub fn file_find_next(w: &mut State) -> String {
    w.library.files.found.pop().unwrap_or_default()
}

/// Ends the search.
pub fn file_find_close(w: &mut State) {
    w.library.files.found = Vec::new();
}

/// Whether there is such a folder.
pub fn directory_exists(_: &mut State, path: FilePath) -> bool {
    path.is_folder()
}

/// Makes a folder, with any that lead to it.
pub fn directory_create(_: &mut State, path: FilePath) -> Result<()> {
    path.create_folder()
}

/// Removes a folder and its contents from the data folder, and tells whether it was there.
pub fn directory_destroy(w: &mut State, path: FilePath) -> Result<bool> {
    change_paths(w, &[&path], || path.remove_folder())
}

/// The MD5 hash of a file in hexadecimal, or `undefined` if it is missing.
pub fn md5_file(w: &mut State, path: FilePath) -> Result<Option<String>> {
    Ok(path.read(w)?.as_deref().map(encoding::md5_of))
}

/// The SHA-1 hash of a file in hexadecimal, or `undefined` if it is missing.
pub fn sha1_file(w: &mut State, path: FilePath) -> Result<Option<String>> {
    Ok(path.read(w)?.as_deref().map(encoding::sha1_of))
}

fn csv_rows(w: &mut State, mut input: &[u8]) -> Result<Vec<Vec<Value>>> {
    let (mut reader, mut field, mut length) =
        (csv_core::Reader::new(), vec![0; input.len() + 1], 0);
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    loop {
        let (result, read, written) = reader.read_field(input, &mut field[length..]);
        (input, length) = (&input[read..], length + written);
        match result {
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::Field { record_end } => {
                let text = &field[..std::mem::take(&mut length)];
                row.push(w.heap.new_string(text)?.value());
                rows.extend(record_end.then(|| std::mem::take(&mut row)));
            }
            ReadFieldResult::End | ReadFieldResult::OutputFull => return Ok(rows),
        }
    }
}

/// A new grid of a CSV file's fields as strings, or -1 if it is missing.
pub fn load_csv(w: &mut State, path: FilePath) -> Result<Value> {
    let Some(text) = path.read_text(w, |_| true)? else { return Ok(Value::real(-1.0)) };
    let rows = csv_rows(w, text.as_bytes())?;
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let cell = |x: usize, row: &Vec<Value>| {
        row.get(x).copied().unwrap_or(crate::heap::Text::EMPTY.value())
    };
    let cells = (0..width).flat_map(|x| rows.iter().map(move |row| cell(x, row)));
    let block = ds_grid::new_block(&mut w.heap, width, rows.len(), cells)?;
    structures::create(w, RefKind::Grid, block.value())
}

/// Writes a buffer to a file. Of one that grows, it writes only the used size.
pub fn buffer_save(w: &mut State, buffer: Buffer, path: FilePath) -> Result<()> {
    let storage = buffer.get(w);
    let size = if storage.kind == BufferType::Grow { storage.used } else { storage.bytes.len() };
    path.replace(&storage.bytes[..size])?;
    outputs::reload_under(w, &path)
}

/// Writes part of a buffer to a file.
pub fn buffer_save_ext(
    w: &mut State,
    buffer: Buffer,
    path: FilePath,
    offset: i64,
    size: i64,
) -> Result<()> {
    path.replace(buffer.part(w, offset, size))?;
    outputs::reload_under(w, &path)
}

/// A new buffer of a file's bytes, or -1 if it is missing.
pub fn buffer_load(w: &mut State, path: FilePath) -> Result<Value> {
    buffer::from_bytes(w, path.read(w)?)
}

/// Writes a file's bytes into a buffer at `offset`, and tells whether the file exists.
pub fn buffer_load_ext(
    w: &mut State,
    buffer: Buffer,
    path: FilePath,
    offset: usize,
) -> Result<bool> {
    buffer_load_partial(w, buffer, path, 0, -1, offset)
}

/// As `buffer_load_ext`, for `size` bytes of the file from `file_offset`.
pub fn buffer_load_partial(
    w: &mut State,
    buffer: Buffer,
    path: FilePath,
    file_offset: i64,
    size: i64,
    offset: usize,
) -> Result<bool> {
    let Some(bytes) = path.read(w)? else { return Ok(false) };
    buffer.paste(w, offset, &bytes[buffer::range_within(&bytes, file_offset, size)]).map(|()| true)
}

/// `"./"`: where relative paths start. Scripts never learn the host's own paths.
pub fn working_directory() -> &'static str {
    "./"
}

/// `"./temp/"`, which is in the data folder.
pub fn temp_directory() -> &'static str {
    "./temp/"
}

pub(crate) fn note_loaded(w: &mut State, identity: String, loaded: bool) -> Result<()> {
    if !w.library.files.loaded.contains_key(&identity) {
        w.heap.hold_outside(identity.len() + size_of::<String>())?;
    }
    Arc::make_mut(&mut w.library.files.loaded).insert(identity, loaded);
    Ok(())
}
