//! Snapshots, checksums and saves. `docs/saves.md` describes the format, which later releases must
//! go on reading.
//!
//! A save is loaded into a copy of the world, which takes the world's place only if all goes well.
//! Each part checks whatever the runtime relies on, since the file may hold anything.

mod graph;
mod instances;
mod programs;
mod reloading;
mod unlink;

use crate::error::{Error, ErrorKind, Fault, Result};
use crate::library;
use crate::vm::serialization::{Part, Reader, Writer, corrupt_save, ensure, host_state, values};
use crate::vm::{State, scheduler};
use xxhash_rust::xxh64::xxh64;

const MAGIC: &[u8] = b"gml2rs save\n";
const VERSION: u32 = 1;
/// While a save loads, the heap may exceed its limit by this many bytes for each byte of the file.
/// That covers what is garbage by the end: skipped coroutines, and host states in GML form.
const TRANSIENT_BYTES_PER_FILE_BYTE: usize = 64;

/// What gives meaning to the numbers in values.
const NUMBERING: &[Part] = &[instances::ASSETS, programs::PROGRAMS, programs::SCRIPTS];
/// What holds values.
const HOLDERS: &[&[Part]] = &[
    &[programs::VARIABLES, instances::INSTANCES, scheduler::THREADS, scheduler::RESUME_POINTS],
    &[
        crate::engine::instances::INACTIVE_INSTANCES,
        crate::engine::project::BUILT_IN_GLOBALS,
        crate::engine::project::ASSET_TAGS,
    ],
    library::PARTS,
    &[host_state::HOST_DATA],
];
/// What the values refer to. It is written last, when they have all been met.
const GRAPH: &[Part] =
    &[graph::OBJECTS, graph::CONTENTS, graph::WEAK_REFERENCES, graph::ARRAY_OWNERS];

fn holders() -> impl Iterator<Item = &'static Part> {
    HOLDERS.iter().copied().flatten()
}

impl State {
    pub(crate) fn restore(&mut self, snapshot: &State) -> std::result::Result<(), Error> {
        self.require_no_host_call("a snapshot cannot be restored")?;
        snapshot.require_no_host_call("the snapshot is of no use: a world cannot be cloned")?;
        *self = snapshot.clone();
        Ok(())
    }

    pub(crate) fn checksum(&self) -> std::result::Result<u64, Error> {
        self.require_no_host_call("a checksum cannot be taken")?;
        Ok(xxh64(&self.describe_state(true).map_err(plain)?, 0))
    }

    pub(crate) fn save(&self) -> std::result::Result<Vec<u8>, Error> {
        self.require_no_host_call("a world cannot be saved")?;
        self.check_state_is_saveable().map_err(plain)?;
        let mut bytes = self.describe_state(false).map_err(plain)?;
        bytes.extend(xxh64(&bytes, 0).to_le_bytes());
        Ok(bytes)
    }

    pub(crate) fn load_save(&mut self, bytes: &[u8]) -> std::result::Result<(), Error> {
        let (loaded, incompatible_coroutines) = self.load_into_copy(bytes)?;
        if let Some(error) = Error::first_of(incompatible_coroutines) {
            return Err(error);
        }
        *self = loaded;
        Ok(())
    }

    pub(crate) fn load_save_skipping_incompatible(
        &mut self,
        bytes: &[u8],
    ) -> std::result::Result<Vec<Error>, Error> {
        let (loaded, incompatible_coroutines) = self.load_into_copy(bytes)?;
        *self = loaded;
        Ok(incompatible_coroutines)
    }

    fn load_into_copy(&self, bytes: &[u8]) -> std::result::Result<(State, Vec<Error>), Error> {
        self.require_no_host_call("a save cannot be loaded")?;
        contents(bytes).and_then(|parts| read_parts(self.clone(), parts)).map_err(to_load_error)
    }

    fn describe_state(&self, for_checksum: bool) -> Result<Vec<u8>> {
        let mut copy = self.clone();
        copy.heap.set_limit(usize::MAX);
        let host_states = copy.pack_states()?;
        let mut out = Writer::new(&copy, &host_states, for_checksum);
        let mut bytes = [MAGIC, &VERSION.to_le_bytes()].concat();
        for part in NUMBERING.iter().chain(holders()).chain(GRAPH).chain([&values::STRINGS]) {
            out.write_part(part, &mut bytes);
        }
        match out.is_too_large() {
            true => Err(Fault::new("the world's strings are too large to be saved")),
            false => Ok(bytes),
        }
    }
}

fn plain(fault: Fault) -> Error {
    Error::with_kind(fault.kind(), fault.message())
}

fn to_load_error(fault: Fault) -> Error {
    plain(fault.with_default_kind(ErrorKind::IncompatibleSave).prefixed("cannot load the save: "))
}

/// What lies between the header and the hash.
fn contents(bytes: &[u8]) -> Result<&[u8]> {
    let not_a_save = || Fault::with_kind(ErrorKind::CorruptSave, "the file is not a gml2rs save");
    let truncated = || corrupt_save(format_args!("it is truncated to {} bytes", bytes.len()));
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(not_a_save)?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (parts, hash) = rest.split_last_chunk().ok_or_else(truncated)?;
    let is_whole = xxh64(&bytes[..bytes.len() - hash.len()], 0) == u64::from_le_bytes(*hash);
    ensure(is_whole, "its hash does not match its contents, so it was modified or truncated")?;
    match u32::from_le_bytes(*version) {
        VERSION => Ok(parts),
        other => Err(Fault::new(format!(
            "its format has version {other}, and this build reads version {VERSION}"
        ))),
    }
}

fn read_parts(mut w: State, bytes: &[u8]) -> Result<(State, Vec<Error>)> {
    // What the world held stays in the arena until the end, and must not count.
    let limit = w.heap.limit();
    w.heap.release_all_outside();
    let transient_bytes = bytes.len().saturating_mul(TRANSIENT_BYTES_PER_FILE_BYTE);
    w.heap.set_limit(limit.saturating_add(w.heap.size_in_bytes()).saturating_add(transient_bytes));
    w.host.invalidate_handles();
    w.engine.timelines = Default::default();
    w.reset_library();

    let mut input = Reader::new(w, bytes)?;
    for part in [&values::STRINGS].into_iter().chain(NUMBERING).chain(GRAPH).chain(holders()) {
        input.read_part(part)?;
    }
    programs::finish(&mut input);
    graph::collect_placeholders(&mut input)?;
    let incompatible_coroutines = std::mem::take(&mut input.incompatible_coroutines);
    let mut w = input.finish()?;
    w.heap.set_limit(limit);
    w.heap.check_room(0).map(|()| (w, incompatible_coroutines))
}
