//! The folder of compiled runtimes and programs.
//!
//! An entry is a folder named after a hash of all that went into it. It is built elsewhere and
//! renamed into place, so one that exists is whole. Users hold a shared lock, and only the holder
//! of an exclusive one removes anything.

use crate::error::{Context, Error};
use crate::progress::Progress;
use etcetera::BaseStrategy;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::Xxh3;

/// Starts the name of everything in the folder, so that nothing of the user's is ever removed.
const PREFIX: &str = "gml2rs-";
/// A file in each entry that is written whenever the entry is used.
const STAMP: &str = "used";
/// A wait for a lock is reported after this long, which is more than another run needs to trim.
const WAIT_MESSAGE_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Runtime,
    Program,
    /// A build that is under way, or was killed.
    Work,
}

impl Kind {
    const ALL: [Kind; 3] = [Kind::Runtime, Kind::Program, Kind::Work];

    fn prefix(self) -> String {
        let word = match self {
            Kind::Runtime => "runtime",
            Kind::Program => "program",
            Kind::Work => "work",
        };
        format!("{PREFIX}{word}.")
    }

    /// How many entries are kept, and how many bytes of them.
    fn limits(self) -> (usize, u64) {
        match self {
            Kind::Runtime => (3, u64::MAX),
            Kind::Program => (200, 512 << 20),
            Kind::Work => (0, 0),
        }
    }
}

pub(super) fn key(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Xxh3::new();
    for part in parts {
        hasher.update(&part.as_ref().len().to_le_bytes());
        hasher.update(part.as_ref());
    }
    format!("{:032x}", hasher.digest128())
}

/// A place for compiled code, which any number of processes may share.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The folder that `GML2RS_CACHE` names, or else `gml2rs` in the user's cache folder.
    pub fn for_user() -> Result<Cache, Error> {
        if let Some(folder) = std::env::var_os("GML2RS_CACHE").filter(|it| !it.is_empty()) {
            return Cache::at(Path::new(&folder));
        }
        let user = etcetera::choose_base_strategy()
            .map_err(|_| Error::new("there is no home folder for the cache: set `GML2RS_CACHE`"))?;
        Cache::at(&user.cache_dir().join("gml2rs"))
    }

    pub fn at(folder: &Path) -> Result<Cache, Error> {
        Ok(Cache { folder: std::path::absolute(folder).cannot("use", folder)? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Removes every entry, once no other process is using one.
    pub fn clear(&self) -> Result<(), Error> {
        if !self.folder.exists() {
            return Ok(());
        }
        let _lock = self.lock_alone("users")?;
        let mut entries = Kind::ALL.into_iter().flat_map(|kind| self.entries(kind));
        entries.try_for_each(|entry| self.remove(&entry).cannot("remove", &entry))
    }

    /// Trims the cache if nobody else is using it, and keeps others from doing so.
    pub(super) fn lease(&self) -> Result<Lease, Error> {
        let lock = self.lock_file("users")?;
        if lock.try_lock().is_ok() {
            Kind::ALL.into_iter().for_each(|kind| self.trim(kind));
            lock.unlock().cannot("unlock", &self.folder)?;
        }
        self.wait_for_lock(|| lock.lock_shared())?;
        Ok(Lease { cache: self.clone(), _lock: lock })
    }

    fn lock_file(&self, name: &str) -> Result<File, Error> {
        let path = self.folder.join(format!("{PREFIX}{name}.lock"));
        // Windows may refuse to truncate a file that another process has locked.
        let open = |()| File::options().write(true).create(true).truncate(false).open(path);
        let file = fs::create_dir_all(&self.folder).and_then(open);
        file.map_err(|cause| {
            Error::new(format!(
                "cannot write to the cache `{}`: {cause}\nhelp: `GML2RS_CACHE` names another folder",
                self.folder.display()
            ))
        })
    }

    fn lock_alone(&self, name: &str) -> Result<File, Error> {
        let file = self.lock_file(name)?;
        self.wait_for_lock(|| file.lock())?;
        Ok(file)
    }

    /// Runs `acquire`, and tells the user if it blocks.
    fn wait_for_lock(&self, acquire: impl FnOnce() -> std::io::Result<()>) -> Result<(), Error> {
        std::thread::scope(|scope| {
            let (_waiting, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                if finished.recv_timeout(WAIT_MESSAGE_DELAY) == Err(RecvTimeoutError::Timeout) {
                    let _progress = Progress::long(&format!(
                        "Waiting for another gml2rs to unlock the cache `{}`",
                        self.folder.display()
                    ));
                    _ = finished.recv();
                }
            });
            acquire().cannot("lock", &self.folder)
        })
    }

    fn entries(&self, kind: Kind) -> Vec<PathBuf> {
        let prefix = kind.prefix();
        let all = self.folder.read_dir().into_iter().flatten().flatten();
        let ours = all.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
        ours.map(|entry| entry.path()).collect()
    }

    /// Keeps the entries that were used last. One that cannot be removed waits for the next time.
    fn trim(&self, kind: Kind) {
        let last_use = |entry: &PathBuf| {
            let modified = entry.join(STAMP).metadata().and_then(|stamp| stamp.modified());
            std::cmp::Reverse(modified.unwrap_or(SystemTime::UNIX_EPOCH))
        };
        let mut entries = self.entries(kind);
        entries.sort_by_cached_key(last_use);
        let (max_count, max_bytes) = kind.limits();
        let mut bytes = 0;
        for (index, entry) in entries.iter().enumerate() {
            if index >= max_count || bytes > max_bytes {
                drop(self.remove(entry));
            }
            let files = entry.read_dir().into_iter().flatten().flatten();
            bytes += files.filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>();
        }
    }

    /// Renames first, so that no half of an entry is ever seen.
    fn remove(&self, entry: &Path) -> std::io::Result<()> {
        let work = self.work_folder()?;
        fs::rename(entry, work.path().join("removed"))?;
        work.close()
    }

    fn work_folder(&self) -> std::io::Result<tempfile::TempDir> {
        tempfile::Builder::new().prefix(&Kind::Work.prefix()).tempdir_in(&self.folder)
    }
}

/// While it lives, no entry is removed.
pub(super) struct Lease {
    cache: Cache,
    _lock: File,
}

impl Lease {
    /// Finds an entry, or has `build` make it from a scratch folder and the entry's own.
    pub fn entry(
        &self,
        kind: Kind,
        key: &str,
        build: impl FnOnce(&Path, &Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let entry = self.get_entry_path(kind, key);
        if !entry.is_dir() {
            let work = self.cache.work_folder().cannot("write to", &self.cache.folder)?;
            let finished = work.path().join("finished");
            fs::create_dir(&finished).cannot("create", &finished)?;
            build(work.path(), &finished)?;
            let renamed = fs::rename(finished, &entry);
            // Another process may have made the same entry meanwhile.
            if !entry.is_dir() {
                renamed.cannot("create", &entry)?;
            }
        }
        drop(fs::write(entry.join(STAMP), key));
        Ok(entry)
    }

    /// As [`Lease::entry`], for a build that is too slow to run twice. Only a missing entry takes
    /// the builders' lock.
    pub fn find_or_build_exclusively(
        &self,
        kind: Kind,
        key: &str,
        build: impl FnOnce(&Path, &Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let is_missing = !self.get_entry_path(kind, key).is_dir();
        let _lock = is_missing.then(|| self.cache.lock_alone("builders")).transpose()?;
        self.entry(kind, key, build)
    }

    fn get_entry_path(&self, kind: Kind, key: &str) -> PathBuf {
        self.cache.folder.join(kind.prefix() + key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(lease: &Lease, kind: Kind, key: &str) -> PathBuf {
        let build =
            |_: &Path, entry: &Path| fs::write(entry.join("file"), key).cannot("write", entry);
        lease.entry(kind, key, build).unwrap()
    }

    #[test]
    fn a_failed_build_leaves_no_entry_and_a_finished_one_is_reused() {
        let folder = tempfile::tempdir().unwrap();
        let lease = Cache::at(folder.path()).unwrap().lease().unwrap();
        let fail = |_: &Path, _: &Path| Err(Error::new("no"));
        assert!(lease.entry(Kind::Program, "a", fail).is_err());
        let entry = add(&lease, Kind::Program, "a");
        assert_eq!(lease.entry(Kind::Program, "a", fail).unwrap(), entry);
    }

    #[test]
    fn the_oldest_entries_and_killed_builds_go_once_nobody_uses_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path()).unwrap();
        let lease = cache.lease().unwrap();
        let entries = ["a", "b", "c", "d"].map(|key| add(&lease, Kind::Runtime, key));
        File::create(entries[1].join(STAMP)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let killed = cache.work_folder().unwrap().keep();

        drop(cache.lease().unwrap());
        assert!(killed.exists() && entries[1].exists());
        drop(lease);
        drop(cache.lease().unwrap());
        assert!(!killed.exists());
        assert_eq!(entries.map(|entry| entry.exists()), [true, false, true, true]);
    }

    #[test]
    fn clearing_spares_the_users_own_files() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path()).unwrap();
        let entry = add(&cache.lease().unwrap(), Kind::Program, "a");
        let own = folder.path().join("gml2rs-runtime");
        fs::create_dir(&own).unwrap();
        cache.clear().unwrap();
        assert!(own.exists() && !entry.exists());
    }
}
