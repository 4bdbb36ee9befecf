//! The mod dialect's files. Its game loads them in the background; here they are ready at once.

use crate::error::{Fault, Result};
use crate::heap::{Array, Text};
use crate::library::io::decoding::Decoded;
use crate::library::io::filenames::extension;
use crate::library::io::files::sandbox::{FilePath, SEPARATORS};
use crate::library::io::files::{file_delete, list_directory, md5_file, note_loaded, sha1_file};
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{FromGml, IntoGml};

functions! {
    file_load for ModApi,
    file_unload for ModApi,
    file_loaded for ModApi,
    mod_file_exists = ["file_exists"] for Mods,
    mod_file_delete = ["file_delete"] for Mods,
    file_size for ModApi,
    file_md5 for ModApi,
    file_sha1 for ModApi,
    string_load for ModApi,
    string_save for ModApi,
    file_load_bytes for ModApi,
    file_save_bytes for ModApi,
    file_save_bytes_ext for ModApi,
    file_find_all for ModApi,
}

/// What a mod passes to `wait` after it asks for files.
const FRAMES_UNTIL_READY: usize = 1;

fn set_loaded(w: &mut State, path: &FilePath, loaded: bool) -> Result<()> {
    note_loaded(w, path.identity(), loaded)
}

fn set_all_loaded(w: &mut State, paths: &[Value], loaded: bool) -> Result<()> {
    for argument in paths {
        let group =
            argument.as_array().map_or(vec![*argument], |array| w.heap.elements(array).collect());
        for path in group {
            let path = FilePath::from_gml(path, w).map_err(|fault| fault.prefixed("each path "))?;
            set_loaded(w, &path, loaded)?;
        }
    }
    Ok(())
}

/// Mods wait for a file that they have unloaded or deleted to stop existing.
fn unless_unloaded(w: &State, path: FilePath) -> Option<FilePath> {
    (w.library.files.loaded.get(&path.identity()) != Some(&false)).then_some(path)
}

fn read(w: &State, path: FilePath) -> Result<Option<Vec<u8>>> {
    unless_unloaded(w, path).map_or(Ok(None), |path| path.read(w))
}

fn save(w: &mut State, path: FilePath, bytes: &[u8]) -> Result<()> {
    path.write(w, bytes)?;
    set_loaded(w, &path, true)
}

/// Marks paths, or arrays of them, as loaded. Gives the frames to wait.
pub fn file_load(w: &mut State, paths: &[Value]) -> Result<usize> {
    set_all_loaded(w, paths, true).map(|()| FRAMES_UNTIL_READY)
}

/// Makes these files count as missing until they are loaded or saved again.
pub fn file_unload(w: &mut State, paths: &[Value]) -> Result<()> {
    set_all_loaded(w, paths, false)
}

/// Whether the path has been loaded or saved, even if there is no such file.
pub fn file_loaded(w: &mut State, path: FilePath) -> bool {
    w.library.files.loaded.get(&path.identity()) == Some(&true)
}

/// Whether there is such a file, and it has not been unloaded.
pub fn mod_file_exists(w: &mut State, path: FilePath) -> bool {
    file_size(w, path) >= 0.0
}

/// Unloads a file, and removes it from the data folder.
pub fn mod_file_delete(w: &mut State, path: FilePath) -> Result<bool> {
    set_loaded(w, &path, false)?;
    file_delete(w, path)
}

/// The file's size in bytes, or -1.
pub fn file_size(w: &mut State, path: FilePath) -> f64 {
    unless_unloaded(w, path).and_then(|path| path.file_size(w)).map_or(-1.0, |size| size as f64)
}

/// The file's MD5 hash in hexadecimal, or `undefined`.
pub fn file_md5(w: &mut State, path: FilePath) -> Result<Option<String>> {
    unless_unloaded(w, path).map_or(Ok(None), |path| md5_file(w, path))
}

/// The file's SHA-1 hash in hexadecimal, or `undefined`.
pub fn file_sha1(w: &mut State, path: FilePath) -> Result<Option<String>> {
    unless_unloaded(w, path).map_or(Ok(None), |path| sha1_file(w, path))
}

/// The file's text, or `undefined`. Bytes that cannot be decoded become U+FFFD, with a warning.
pub fn string_load(w: &mut State, path: FilePath) -> Result<Option<String>> {
    let name = path.text.clone();
    let file = read(w, path)?.as_deref().map(Decoded::new);
    if let Some(problem) = file.as_ref().and_then(|file| file.problem(|_| true)) {
        w.warn(&format!("{name}: {problem}"));
    }
    Ok(file.map(|file| file.text))
}

/// Makes `text` the contents of a file.
pub fn string_save(w: &mut State, text: Text, path: FilePath) -> Result<()> {
    let bytes = w.heap.bytes(text).to_vec();
    save(w, path, &bytes)
}

/// A new array of the file's bytes, or `undefined`.
pub fn file_load_bytes(w: &mut State, path: FilePath) -> Result<Option<Vec<u32>>> {
    Ok(read(w, path)?.map(|bytes| bytes.into_iter().map(u32::from).collect()))
}

/// Makes an array of bytes the contents of a file.
pub fn file_save_bytes(w: &mut State, path: FilePath, bytes: Vec<i64>) -> Result<()> {
    file_save_bytes_ext(w, path, bytes, 0, usize::MAX)
}

/// As `file_save_bytes`, for `length` elements from `start`.
pub fn file_save_bytes_ext(
    w: &mut State,
    path: FilePath,
    bytes: Vec<i64>,
    start: usize,
    length: usize,
) -> Result<()> {
    let bytes: Vec<u8> =
        bytes.into_iter().skip(start).take(length).map(|byte| byte as u8).collect();
    save(w, path, &bytes)
}

fn describe_entries(
    w: &mut State,
    folder: &FilePath,
    depth: i64,
    found: &mut Vec<Value>,
) -> Result<()> {
    if w.too_deep() {
        return Err(Fault::PENDING);
    }
    for entry in list_directory(w, folder)? {
        let path = match folder.text.trim_end_matches(SEPARATORS) {
            "" | "." => entry.name.clone(),
            folder => format!("{folder}/{}", entry.name),
        };
        let description = w.heap.new_struct();
        for (name, value) in [
            ("name", entry.name.as_str().into_gml(w)?),
            ("path", path.as_str().into_gml(w)?),
            ("ext", if entry.is_folder { "" } else { extension(&entry.name) }.into_gml(w)?),
            ("is_dir", Value::bool(entry.is_folder)),
            ("is_data", Value::bool(entry.is_data)),
        ] {
            let name = w.heap.intern(name).text();
            w.set_member(description, name, value)?;
        }
        found.push(description.value());
        if entry.is_folder && depth > 0 {
            describe_entries(w, &FilePath::new(w, path), depth - 1, found)?;
        }
    }
    Ok(())
}

/// Fills `results` with a struct for each entry of a folder, going `depth` folders down. Each has
/// `name`, `path`, `ext`, `is_dir` and `is_data`. Gives the frames to wait.
pub fn file_find_all(
    w: &mut State,
    folder: FilePath,
    results: Array,
    depth: Option<i64>,
) -> Result<usize> {
    let mut found = Vec::new();
    describe_entries(w, &folder, depth.unwrap_or(0), &mut found)?;
    found.resize(found.len().max(w.heap.array_len(results)), Value::UNDEFINED);
    crate::library::collections::structures::replace_elements(&mut w.heap, results, &found)?;
    Ok(FRAMES_UNTIL_READY)
}
