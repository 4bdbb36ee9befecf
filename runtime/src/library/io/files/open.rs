//! Handles on text and binary files. They hold no descriptor, so a world can be cloned with them.

use super::Files;
use super::outputs::{self, Output, Update};
use super::sandbox::FilePath;
use crate::error::Result;
use crate::library::collections::structures::FreeIndexes;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::FromGml;
use crate::vm::serialization::{Reader, Writer, corrupt_save, ensure};
use std::sync::Arc;

/// What a handle costs apart from its file's bytes.
const HANDLE_BYTES: usize = size_of::<Handle>() + size_of::<Output>();

#[derive(Clone)]
enum Contents {
    ReadOnly(Arc<Vec<u8>>),
    /// The key of an [`Output`].
    Writable(Arc<str>),
}

#[derive(Clone)]
struct Handle {
    contents: Contents,
    /// May be past the end, if another handle has shortened the file.
    position: usize,
}

impl Handle {
    fn get_output<'a>(&self, files: &'a Files) -> Option<&'a Output> {
        match &self.contents {
            Contents::ReadOnly(_) => None,
            Contents::Writable(key) => Some(files.outputs.get(key)),
        }
    }

    fn get_bytes<'a>(&'a self, files: &'a Files) -> &'a [u8] {
        match &self.contents {
            Contents::ReadOnly(bytes) => bytes,
            Contents::Writable(key) => &files.outputs.get(key).bytes,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct OpenFiles {
    /// `None` where a file has been closed.
    slots: Vec<Option<Handle>>,
    free: FreeIndexes,
}

pub(super) fn write_saved(files: &Files, out: &mut Writer<'_>) {
    out.list(&files.open.slots, |out, slot| {
        out.optional(slot.as_ref(), |out, handle| {
            let bytes = handle.get_bytes(files);
            out.blob(bytes);
            out.put(&handle.position.min(bytes.len()));
            out.put(&handle.get_output(files).map(|output| output.path.clone()));
        });
    });
}

pub(super) fn read_saved(input: &mut Reader<'_>) -> Result<()> {
    for index in 0..input.count()? {
        let slot = input.optional(|input| {
            let (bytes, position, destination) = (input.blob()?, input.get()?, input.get()?);
            ensure(
                position <= bytes.len(),
                format_args!(
                    "open file {index} is at position {position} of {} bytes",
                    bytes.len()
                ),
            )?;
            let update = Update::Extend { saved_length: bytes.len() };
            let handle = match destination {
                Some(path) => create_writer(&mut input.w, path, Some((bytes.to_vec(), update))),
                None => create_reader(&mut input.w, bytes.to_vec()),
            };
            Ok(Handle { position, ..handle? })
        })?;
        let files = &mut input.w.library.files.open;
        if slot.is_none() {
            files.free.give(index);
        }
        files.slots.push(slot);
    }
    Ok(())
}

/// The updates that a save has to state. [`read_saved`] assumes [`Update::Extend`].
const SAVED_UPDATES: [Update; 2] = [Update::Append, Update::Replace];

pub(super) fn write_saved_updates(out: &mut Writer<'_>) {
    let files = &out.w.library.files;
    for (index, slot) in files.open.slots.iter().enumerate() {
        let update = slot.as_ref().and_then(|handle| Some(handle.get_output(files)?.update));
        if let Some(choice) = SAVED_UPDATES.iter().position(|it| Some(*it) == update) {
            out.count(index);
            out.count(choice);
        }
    }
}

pub(super) fn read_saved_updates(input: &mut Reader<'_>) -> Result<()> {
    while !input.at_end() {
        let (index, update) = (input.number::<usize>()?, input.choice(&SAVED_UPDATES)?);
        let files = &mut input.w.library.files;
        let Some(Some(Handle { contents: Contents::Writable(key), .. })) =
            files.open.slots.get(index)
        else {
            return Err(corrupt_save(format_args!(
                "file {index} has a pending update, but is not open for writing"
            )));
        };
        files.outputs.get_mut(key).update = update;
    }
    Ok(())
}

fn create_reader(w: &mut State, bytes: Vec<u8>) -> Result<Handle> {
    w.heap.hold_outside(bytes.len() + HANDLE_BYTES)?;
    Ok(Handle { contents: Contents::ReadOnly(Arc::new(bytes)), position: 0 })
}

fn create_writer(
    w: &mut State,
    path: FilePath,
    contents: Option<(Vec<u8>, Update)>,
) -> Result<Handle> {
    w.heap.hold_outside(HANDLE_BYTES)?;
    let key = outputs::acquire(w, path, contents)
        .inspect_err(|_| w.heap.release_outside(HANDLE_BYTES))?;
    Ok(Handle { contents: Contents::Writable(key), position: 0 })
}

/// Returns the handle's id. Ids start at 1.
fn register_handle(w: &mut State, handle: Handle) -> i32 {
    let OpenFiles { slots, free } = &mut w.library.files.open;
    free.place(slots, Some(handle)) as i32 + 1
}

/// Returns the file's id, or -1 if there are no `bytes`.
pub(super) fn open_reader(w: &mut State, bytes: Option<Vec<u8>>) -> Result<i32> {
    let Some(bytes) = bytes else { return Ok(-1) };
    create_reader(w, bytes).map(|handle| register_handle(w, handle))
}

/// Returns the file's id. `contents` are as for [`outputs::acquire`]. A path that cannot be written
/// fails here, although the disk is not changed yet.
pub(super) fn open_writer(
    w: &mut State,
    path: FilePath,
    contents: Option<(Vec<u8>, Update)>,
) -> Result<i32> {
    path.check_writable()?;
    create_writer(w, path, contents).map(|handle| register_handle(w, handle))
}

/// Opens a file whose contents will replace those at `path`.
pub(super) fn open_replacement(w: &mut State, path: FilePath) -> Result<i32> {
    open_writer(w, path, Some((Vec::new(), Update::Replace)))
}

/// Tells whether the file was open.
pub(super) fn close(w: &mut State, id: Value) -> Result<bool> {
    let Ok(OpenFile(index)) = OpenFile::from_gml(id, w) else { return Ok(false) };
    let files = &mut w.library.files.open;
    files.free.give(index);
    w.heap.release_outside(HANDLE_BYTES);
    match files.slots[index].take().expect("the argument was checked").contents {
        Contents::ReadOnly(bytes) => w.heap.release_outside(bytes.len()),
        Contents::Writable(key) => outputs::release(w, &key)?,
    }
    Ok(true)
}

/// A file that is open.
#[derive(Clone, Copy)]
pub struct OpenFile(usize);

impl FromGml for OpenFile {
    fn from_gml(id: Value, w: &mut State) -> Result<OpenFile> {
        let index = w.truncated(id).and_then(|id| usize::try_from(id).ok()?.checked_sub(1));
        let is_open =
            |index: &usize| matches!(w.library.files.open.slots.get(*index), Some(Some(_)));
        index.filter(is_open).map(OpenFile).ok_or_else(|| w.expected("an open file", id))
    }
}

impl OpenFile {
    fn get(self, w: &State) -> &Handle {
        w.library.files.open.slots[self.0].as_ref().expect("the argument was checked")
    }

    fn get_mut(self, w: &mut State) -> &mut Handle {
        w.library.files.open.slots[self.0].as_mut().expect("the argument was checked")
    }

    pub(super) fn get_size(self, w: &State) -> usize {
        self.get(w).get_bytes(&w.library.files).len()
    }

    pub(super) fn get_position(self, w: &State) -> usize {
        self.get(w).position.min(self.get_size(w))
    }

    /// What follows the position.
    pub(super) fn rest(self, w: &State) -> &[u8] {
        let handle = self.get(w);
        handle.get_bytes(&w.library.files).get(handle.position..).unwrap_or_default()
    }

    pub(super) fn seek(self, w: &mut State, position: usize) {
        self.get_mut(w).position = position.min(self.get_size(w));
    }

    pub(super) fn skip(self, w: &mut State, bytes: usize) {
        self.seek(w, self.get(w).position + bytes);
    }

    fn get_output_key(self, w: &State) -> Result<Arc<str>> {
        match &self.get(w).contents {
            Contents::Writable(key) => Ok(key.clone()),
            Contents::ReadOnly(_) => {
                let id = Value::real(self.0 as f64 + 1.0);
                Err(w.expected("open for writing", id).prefixed("the file "))
            }
        }
    }

    /// Writes at `position`, or at the end if that comes first, and moves past `data`.
    fn write_at(self, w: &mut State, position: usize, data: &[u8]) -> Result<()> {
        let (key, size) = (self.get_output_key(w)?, self.get_size(w));
        let start = position.min(size);
        let end = start + data.len();
        outputs::edit(w, &key, start, size.max(end))?[..data.len()].copy_from_slice(data);
        self.get_mut(w).position = end;
        Ok(())
    }

    pub(super) fn write(self, w: &mut State, data: &[u8]) -> Result<()> {
        self.write_at(w, self.get(w).position, data)
    }

    /// Writes after all that any handle has written to the file.
    pub(super) fn append(self, w: &mut State, data: &[u8]) -> Result<()> {
        self.write_at(w, usize::MAX, data)
    }

    pub(super) fn clear(self, w: &mut State) -> Result<()> {
        let key = self.get_output_key(w)?;
        outputs::edit(w, &key, 0, 0)?;
        w.library.files.outputs.get_mut(&key).update = Update::Replace;
        self.seek(w, 0);
        Ok(())
    }
}
