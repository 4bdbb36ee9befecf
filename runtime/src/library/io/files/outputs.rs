//! Files that are open for writing, and when their contents reach the disk.
//!
//! All handles on one file share an [`Output`], so none overwrites what another wrote. The disk
//! sees only appends and atomic replacements.

use super::sandbox::FilePath;
use crate::error::Result;
use crate::heap::Heap;
use crate::vm::State;
use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

/// How an output's bytes relate to the file on the disk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Update {
    /// The bytes follow the file's contents, which are not in memory.
    Append,
    /// The bytes are the whole file, and the disk has the first `saved_length` of them.
    Extend { saved_length: usize },
    /// The bytes are the whole file, and the disk has other contents.
    Replace,
}

#[derive(Clone)]
pub(super) struct Output {
    pub path: FilePath,
    pub bytes: Arc<Vec<u8>>,
    pub update: Update,
    handle_count: usize,
}

impl Output {
    fn set_contents(&mut self, heap: &mut Heap, bytes: Vec<u8>, update: Update) -> Result<()> {
        heap.resize_outside(self.bytes.len(), bytes.len())?;
        (self.bytes, self.update) = (Arc::new(bytes), update);
        Ok(())
    }

    fn flush(&mut self, heap: &mut Heap) -> Result<()> {
        match self.update {
            Update::Append if self.bytes.is_empty() => return Ok(()),
            Update::Append => {
                self.path.append(&self.bytes)?;
                return self.set_contents(heap, Vec::new(), Update::Append);
            }
            Update::Extend { saved_length } if saved_length == self.bytes.len() => {}
            // After a rollback, the disk has more than this world wrote.
            Update::Extend { saved_length }
                if self.path.get_data_size() == Some(saved_length as u64) =>
            {
                self.path.append(&self.bytes[saved_length..])?
            }
            Update::Extend { .. } | Update::Replace => self.path.replace(&self.bytes)?,
        }
        self.update = Update::Extend { saved_length: self.bytes.len() };
        Ok(())
    }
}

#[derive(Clone, Default)]
pub(super) struct Outputs {
    /// By [`FilePath::identity`].
    files: BTreeMap<Arc<str>, Output>,
    /// Whether anything was written since control last returned to the host.
    pub has_new_writes: bool,
    /// Whether an existing file is replaced only when it is closed or the run ends.
    pub defers_replacement: bool,
}

impl Outputs {
    pub fn get(&self, key: &str) -> &Output {
        &self.files[key]
    }

    pub fn get_mut(&mut self, key: &str) -> &mut Output {
        self.files.get_mut(key).expect("an output lives as long as its handles")
    }

    /// The contents of the file at `path`, if they are to replace those on the disk.
    pub fn find_replacement(&self, path: &FilePath) -> Option<&[u8]> {
        let output = self.find(path).filter(|output| output.update == Update::Replace)?;
        Some(&output.bytes)
    }

    pub fn find(&self, path: &FilePath) -> Option<&Output> {
        (!self.files.is_empty() && path.is_in_data()).then(|| self.files.get(&*path.identity()))?
    }

    /// The keys of the file at `path`, or of the files under that directory.
    fn list_under(&self, path: &FilePath) -> Vec<Arc<str>> {
        let prefix = path.identity();
        let following = self.files.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        let candidates = following.take_while(|(key, _)| key.starts_with(&prefix));
        candidates.filter(|(_, it)| path.contains(&it.path)).map(|(key, _)| key.clone()).collect()
    }
}

/// Adds a handle on the file at `path`, and returns the key of its output. `contents` replace the
/// output's; with none, a new output appends.
pub(super) fn acquire(
    w: &mut State,
    path: FilePath,
    contents: Option<(Vec<u8>, Update)>,
) -> Result<Arc<str>> {
    let (key, files) = (Arc::<str>::from(path.identity()), &mut w.library.files.outputs.files);
    let is_new = !files.contains_key(&key);
    let output = files.entry(key.clone()).or_insert_with(|| Output {
        path,
        bytes: Arc::default(),
        update: Update::Append,
        handle_count: 0,
    });
    if let Some((bytes, update)) = contents
        && let Err(fault) = output.set_contents(&mut w.heap, bytes, update)
    {
        if is_new {
            files.remove(&key);
        }
        return Err(fault);
    }
    output.handle_count += 1;
    Ok(key)
}

/// Removes a handle. A replacement waits for the last one, since it is incomplete until then.
pub(super) fn release(w: &mut State, key: &str) -> Result<()> {
    let output = w.library.files.outputs.get_mut(key);
    output.handle_count -= 1;
    let is_last = output.handle_count == 0;
    let is_due = is_last || output.update != Update::Replace;
    let flushed = if is_due { output.flush(&mut w.heap) } else { Ok(()) };
    if is_last {
        w.heap.release_outside(output.bytes.len());
        w.library.files.outputs.files.remove(key);
    }
    flushed
}

/// Sets the output's length, and lends its bytes from `start` for a change.
pub(super) fn edit<'a>(
    w: &'a mut State,
    key: &str,
    start: usize,
    length: usize,
) -> Result<&'a mut [u8]> {
    let outputs = &mut w.library.files.outputs;
    outputs.has_new_writes = true;
    let output = outputs.get_mut(key);
    w.heap.resize_outside(output.bytes.len(), length)?;
    if matches!(output.update, Update::Extend { saved_length } if start < saved_length) {
        output.update = Update::Replace;
    }
    let bytes = Arc::make_mut(&mut output.bytes);
    bytes.resize(length, 0);
    Ok(&mut bytes[start..])
}

/// Tries each output that `is_due`, and returns the first failure.
fn flush_where(w: &mut State, is_due: impl Fn(&Output) -> bool) -> Result<()> {
    let due = w.library.files.outputs.files.values_mut().filter(|output| is_due(output));
    due.map(|output| output.flush(&mut w.heap)).fold(Ok(()), Result::and)
}

/// Flushes for a host that may never call again. A file is not replaced by one that has nothing
/// in it yet.
pub(super) fn flush_for_host(w: &mut State) -> Result<()> {
    let outputs = &mut w.library.files.outputs;
    outputs.has_new_writes = false;
    let defers = outputs.defers_replacement;
    flush_where(w, |output| {
        let is_deferred = || defers && output.path.get_data_size().is_some();
        output.update != Update::Replace || !(output.bytes.is_empty() || is_deferred())
    })
}

/// Makes a read of `path` see what was appended to it.
pub(super) fn flush_appended(w: &mut State, path: &FilePath) -> Result<()> {
    let outputs = &mut w.library.files.outputs;
    match outputs.find(path).is_some_and(|output| output.update != Update::Replace) {
        true => outputs.get_mut(&path.identity()).flush(&mut w.heap),
        false => Ok(()),
    }
}

/// Makes a listing of `directory` include its open files.
pub(super) fn flush_missing(w: &mut State, directory: &FilePath) -> Result<()> {
    flush_where(w, |it| directory.contains(&it.path) && it.path.get_data_size().is_none())
}

pub(super) fn flush_under(w: &mut State, path: &FilePath) -> Result<()> {
    let outputs = &mut w.library.files.outputs;
    outputs.list_under(path).iter().try_for_each(|key| outputs.get_mut(key).flush(&mut w.heap))
}

/// Makes the outputs under `path` continue from what the disk now has.
pub(super) fn reload_under(w: &mut State, path: &FilePath) -> Result<()> {
    for key in w.library.files.outputs.list_under(path) {
        let output = w.library.files.outputs.get_mut(&key);
        let (path, was_appending) = (output.path.clone(), output.update == Update::Append);
        output.set_contents(&mut w.heap, Vec::new(), Update::Append)?;
        if !was_appending {
            let bytes = path.get_data_size().map(|_| path.read(w)).transpose()?;
            let bytes = bytes.flatten().unwrap_or_default();
            let update = Update::Extend { saved_length: bytes.len() };
            w.library.files.outputs.get_mut(&key).set_contents(&mut w.heap, bytes, update)?;
        }
    }
    Ok(())
}

impl State {
    /// For a host that ends with [`State::flush_files_at_exit`]: an interrupted run then leaves the
    /// old file, even if a script writes the new one over several frames.
    pub fn defer_file_replacement(&mut self) {
        self.library.files.outputs.defers_replacement = true;
    }

    /// After a failed run, a file that was only opened keeps its old contents.
    pub fn flush_files_at_exit(&mut self, has_failed: bool) -> Result<()> {
        self.library.files.outputs.defers_replacement = false;
        if has_failed { flush_for_host(self) } else { flush_where(self, |_| true) }
    }
}
