//! Noticing edits by looking at files' times, which is cheap enough for every frame.

use gml2rs_runtime::abi::ntt::paths::{FileName, MAIN_FILES};
use rustc_hash::FxBuildHasher;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use walkdir::WalkDir;

/// The coarsest step of a file system's times. Within it, a second edit may leave the time as it is.
const TICK: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Seen {
    /// When it was changed, and its length.
    stamp: Option<(SystemTime, u64)>,
    /// Whether any later edit must change the stamp.
    is_settled: bool,
    /// A hash of a file's bytes, or of the names in a folder.
    contents: Option<u64>,
}

impl Seen {
    /// Gives whether the contents differ from the last time.
    fn update(&mut self, path: &Path) -> bool {
        let metadata = path.metadata().ok();
        let stamp = metadata.as_ref().and_then(|it| Some((it.modified().ok()?, it.len())));
        if self.is_settled && self.stamp == stamp {
            return false;
        }
        let is_recent = |(time, _): (SystemTime, _)| {
            time.elapsed().unwrap_or_else(|early| early.duration()) < TICK
        };
        (self.stamp, self.is_settled) = (stamp, !stamp.is_some_and(is_recent));
        let contents = match metadata {
            Some(it) if it.is_file() => fs::read(path).ok().map(|it| FxBuildHasher.hash_one(it)),
            _ => fs::read_dir(path).ok().map(|entries| {
                let names = entries.flatten().map(|entry| entry.file_name());
                FxBuildHasher.hash_one(BTreeSet::from_iter(names))
            }),
        };
        std::mem::replace(&mut self.contents, contents) != contents
    }
}

#[derive(Default)]
pub(super) struct Files(BTreeMap<PathBuf, Seen>);

impl Files {
    /// The files and folders that have changed since the last call.
    pub fn changed(&mut self) -> Vec<PathBuf> {
        self.0
            .iter_mut()
            .filter_map(|(path, seen)| seen.update(path).then(|| path.clone()))
            .collect()
    }

    /// Starts to watch these paths, and gives whether any was new.
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> bool {
        let before = self.0.len();
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| {
                let mut seen = Seen::default();
                seen.update(path);
                seen
            });
        }
        self.0.len() > before
    }
}

/// A folder and those below it, with their GML and main files. Hidden ones are left out.
pub(super) fn below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_main = MAIN_FILES.iter().any(|main| entry.file_name().eq_ignore_ascii_case(main));
        entry.file_type().is_dir() || is_main || is_gml(entry.path())
    };
    entries.flatten().filter(is_wanted).map(walkdir::DirEntry::into_path)
}

pub(super) fn is_gml(path: &Path) -> bool {
    FileName::parse(&path.to_string_lossy()).is_some()
}
