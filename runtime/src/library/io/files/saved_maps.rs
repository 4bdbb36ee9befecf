//! Maps saved in GameMaker's "secure" form: a hash, then JSON in base64. It hides nothing.

use super::sandbox::FilePath;
use crate::error::Result;
use crate::library::collections::structures::Map;
use crate::library::io::buffer::Buffer;
use crate::library::io::buffer_values::{DataType, buffer_read, buffer_write};
use crate::library::io::encoding::{from_base64, sha1_of, to_base64};
use crate::library::text::json::{json_decode, json_encode};
use crate::value::Value;
use crate::vm::State;

functions! {
    ds_map_secure_save,
    ds_map_secure_load,
    ds_map_secure_save_buffer,
    ds_map_secure_load_buffer,
}

const HASH_DIGITS: usize = 40;
const FAILED: Value = Value::real(-1.0);

fn encoded(w: &mut State, map: Map) -> Result<String> {
    let json = json_encode(w, map, None)?;
    Ok(sha1_of(json.as_bytes()) + &to_base64(w, json.as_bytes())?)
}

/// The hash goes unchecked, since GameMaker's own depends on the device that wrote the file.
fn decoded(w: &mut State, saved: &[u8]) -> Result<Value> {
    let body = saved.split(|byte| *byte == 0).next().and_then(|saved| saved.get(HASH_DIGITS..));
    let Some(json) = body.and_then(from_base64) else { return Ok(FAILED) };
    let json = w.heap.new_string(String::from_utf8_lossy(&json).trim_end_matches('\0'))?;
    json_decode(w, json)
}

/// Writes a map to a file, with the maps and lists that are marked in it.
pub fn ds_map_secure_save(w: &mut State, map: Map, path: FilePath) -> Result<bool> {
    let saved = encoded(w, map)?;
    path.write(w, saved.as_bytes()).map(|()| true)
}

/// A new map from a file that `ds_map_secure_save` wrote, or -1.
pub fn ds_map_secure_load(w: &mut State, path: FilePath) -> Result<Value> {
    path.read(w)?.map_or(Ok(FAILED), |saved| decoded(w, &saved))
}

/// As `ds_map_secure_save`, at a buffer's position. Tells whether it fits.
pub fn ds_map_secure_save_buffer(w: &mut State, map: Map, buffer: Buffer) -> Result<bool> {
    let saved = encoded(w, map).and_then(|saved| w.heap.new_string(&saved))?;
    Ok(buffer_write(w, buffer, DataType::String, saved.value())? == 0)
}

/// As `ds_map_secure_load`, at a buffer's position.
pub fn ds_map_secure_load_buffer(w: &mut State, buffer: Buffer) -> Result<Value> {
    let saved = buffer_read(w, buffer, DataType::String, None)?;
    decoded(w, w.describe_briefly(saved).as_bytes())
}
