//! Saving and loading buffers "in the background": the work is done at once, and objects hear of
//! it through their Save/Load event in the next frame.

use super::sandbox::FilePath;
use super::{buffer_load_partial, buffer_save_ext};
use crate::engine::events::Event;
use crate::error::{Fault, Result};
use crate::library::collections::ds_map::{ds_map_create, ds_map_set};
use crate::library::collections::structures::Map;
use crate::library::io::buffer::Buffer;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::FromGml;
use crate::vm::serialization::{Reader, Saved, Writer};

functions! {
    buffer_save_async,
    buffer_load_async,
    buffer_async_group_begin,
    buffer_async_group_option,
    buffer_async_group_end,
    async_load for Getter,
}

#[derive(Clone, Default)]
pub(super) struct Requests {
    /// Whether each request since the last frame succeeded.
    outcomes: Vec<bool>,
    /// The id of the first of those.
    first_id: usize,
    /// Whether all of the open group has succeeded so far.
    group: Option<bool>,
    /// The handle of `async_load`, during an event.
    report: Option<Value>,
}

impl Saved for Requests {
    fn write(&self, out: &mut Writer<'_>) {
        out.put(&self.outcomes);
        out.put(&self.first_id);
        out.put(&self.group);
    }

    fn read(input: &mut Reader<'_>) -> Result<Requests> {
        let outcomes: Vec<bool> = input.get()?;
        input.w.heap.hold_outside(outcomes.len() * size_of::<bool>())?;
        Ok(Requests { outcomes, first_id: input.get()?, group: input.get()?, report: None })
    }
}

/// Gives the request's id, or -1 within a group.
fn finish(w: &mut State, succeeded: bool) -> Result<i64> {
    if let Some(group) = &mut w.library.files.requests.group {
        *group &= succeeded;
        return Ok(-1);
    }
    w.heap.hold_outside(size_of::<bool>())?;
    let requests = &mut w.library.files.requests;
    requests.outcomes.push(succeeded);
    Ok((requests.first_id + requests.outcomes.len() - 1) as i64)
}

fn announce(w: &mut State, id: usize, succeeded: bool) -> Result<()> {
    let handle = ds_map_create(w)?;
    let map = Map::from_gml(handle, w)?;
    for (key, value) in [("id", Value::real(id as f64)), ("status", Value::bool(succeeded))] {
        let key = w.heap.intern(key).text();
        ds_map_set(w, map, key.value(), value)?;
    }
    w.library.files.requests.report = Some(handle);
    w.broadcast(Event::SAVE_LOAD);
    w.library.files.requests.report = None;
    Map::find(w, handle).map_or(Ok(()), |map| map.destroy(w))
}

pub(in crate::library) fn begin_frame(w: &mut State) {
    let requests = &mut w.library.files.requests;
    let (first_id, outcomes) = (requests.first_id, std::mem::take(&mut requests.outcomes));
    requests.first_id += outcomes.len();
    for (id, succeeded) in (first_id..).zip(outcomes) {
        w.heap.release_outside(size_of::<bool>());
        w.as_thread(|w| announce(w, id, succeeded));
        w.collect_between_threads();
    }
}

/// As `buffer_save_ext`. Gives the `"id"` that `async_load` will have.
pub fn buffer_save_async(
    w: &mut State,
    buffer: Buffer,
    path: FilePath,
    offset: i64,
    size: i64,
) -> Result<i64> {
    buffer_save_ext(w, buffer, path, offset, size)?;
    finish(w, true)
}

/// Writes up to `size` bytes of a file into a buffer at `offset`. Gives the `"id"` that
/// `async_load` will have.
pub fn buffer_load_async(
    w: &mut State,
    buffer: Buffer,
    path: FilePath,
    offset: usize,
    size: i64,
) -> Result<i64> {
    let found = buffer_load_partial(w, buffer, path, 0, size, offset)?;
    finish(w, found)
}

/// Makes the requests up to `buffer_async_group_end` share one event. The name is for consoles.
pub fn buffer_async_group_begin(w: &mut State, _name: Value) {
    w.library.files.requests.group = Some(true);
}

/// Does nothing: the options are for consoles.
pub fn buffer_async_group_option(_option: Value, _value: Value) {}

/// Ends a group, and gives the `"id"` that `async_load` will have.
pub fn buffer_async_group_end(w: &mut State) -> Result<i64> {
    let succeeded = w.library.files.requests.group.take();
    finish(w, succeeded.ok_or_else(|| Fault::new("no group has begun"))?)
}

/// During a Save/Load event, a map with the request's `"id"` and `"status"`. Otherwise -1.
pub fn async_load(w: &State) -> Value {
    w.library.files.requests.report.unwrap_or(Value::real(-1.0))
}
