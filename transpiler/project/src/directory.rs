//! The input's directory: finds files in it as Windows would, and lets no path lead out of it.

use crate::names::parent;
use crate::{FatalError, fatal_error};
use gml2rs_runtime::abi::ntt::paths::normalised;
use gml2rs_syntax::limits::MAX_FILE_BYTES;
use gml2rs_syntax::{FileId, Sources};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

/// The paths that its methods take and give are relative to it, with `/`.
pub(crate) struct InputDirectory {
    /// With no link in it.
    root: PathBuf,
    /// As the user wrote it.
    display_path: PathBuf,
    text_file: Option<String>,
    all_files: OnceLock<Vec<String>>,
    /// For each directory that was searched, its entries by their [`fold_case`] names.
    listings: Mutex<FxHashMap<String, FxHashMap<String, String>>>,
    read: Mutex<BTreeSet<String>>,
}

/// The error for a path that resolves outside the directory.
pub(crate) struct PathEscapeError;

impl PathEscapeError {
    pub fn message(&self, path: &str) -> String {
        format!("`{path}` is outside the directory that is being compiled")
    }
}

/// The same in any letter case, and with accents stored apart from their letters, as on macOS.
fn fold_case(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

pub(crate) fn read_error(path: &Path, cause: impl Display) -> FatalError {
    fatal_error(format!("cannot read `{}`: {cause}", path.display()))
}

/// Adds a file to `sources`, under the name `display_path`.
pub(crate) fn read_file(
    path: &Path,
    display_path: &Path,
    sources: &mut Sources,
) -> Result<FileId, FatalError> {
    let metadata = path.metadata().map_err(|error| read_error(display_path, error))?;
    if !metadata.is_file() {
        return Err(read_error(display_path, "not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(read_error(
            display_path,
            format!(
                "its size of {} bytes exceeds the limit of {} MiB",
                metadata.len(),
                MAX_FILE_BYTES >> 20
            ),
        ));
    }
    let bytes = std::fs::read(path).map_err(|error| read_error(display_path, error))?;
    Ok(sources.add_bytes(display_path.display().to_string(), &bytes))
}

impl InputDirectory {
    pub fn open(path: &Path) -> Result<InputDirectory, FatalError> {
        let root = Path::new(".").join(path).canonicalize();
        Ok(InputDirectory {
            root: root.map_err(|error| read_error(path, error))?,
            display_path: path.to_owned(),
            text_file: None,
            all_files: OnceLock::new(),
            listings: Mutex::default(),
            read: Mutex::default(),
        })
    }

    /// Makes `file` the name of text in memory, which counts as lying at the top of the directory.
    pub fn with_text_file(self, file: &str) -> InputDirectory {
        InputDirectory { text_file: Some(file.to_owned()), ..self }
    }

    /// The directory that the paths in a file start from.
    pub fn base_of<'a>(&self, file: &'a str) -> &'a str {
        if self.text_file.as_deref() == Some(file) { "" } else { parent(file) }
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The path as messages show it.
    pub fn get_display_path(&self, path: &str) -> PathBuf {
        if self.text_file.as_deref() == Some(path) {
            return path.into();
        }
        let mut display_path = self.display_path.clone();
        display_path.extend(path.split('/').filter(|part| !part.is_empty()));
        display_path
    }

    pub fn get_absolute_path(&self, path: &str) -> PathBuf {
        let mut absolute_path = self.root.clone();
        absolute_path.extend(path.split('/').filter(|part| !part.is_empty()));
        absolute_path
    }

    /// Every file below the directory, sorted. Hidden entries and links that lead out are skipped.
    pub fn files(&self) -> &[String] {
        self.all_files.get_or_init(|| {
            let entries = WalkDir::new(&self.root)
                .min_depth(1)
                .into_iter()
                .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            let mut files: Vec<String> = entries
                .flatten()
                .filter(|entry| match entry.path_is_symlink() {
                    true => entry.path().is_file() && self.contains_target(entry.path()),
                    false => entry.file_type().is_file(),
                })
                .filter_map(|entry| {
                    let relative = entry.path().strip_prefix(&self.root).ok()?;
                    let parts: Vec<_> = relative.iter().map(|it| it.to_string_lossy()).collect();
                    Some(parts.join("/"))
                })
                .collect();
            files.sort_by_cached_key(|path| (path.to_lowercase(), path.clone()));
            files
        })
    }

    fn contains_target(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|target| target.starts_with(&self.root))
    }

    /// The first of the paths that is a file, looked for from the directory `base`.
    pub fn find_file(
        &self,
        base: &str,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Option<String>, PathEscapeError> {
        for candidate in candidates {
            let found = self.find(base, candidate.as_ref())?;
            if found.as_ref().is_some_and(|path| self.get_absolute_path(path).is_file()) {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// As [`find_file`](Self::find_file) for one path, with a message if there is no such file.
    pub fn require_file(&self, base: &str, written: &str) -> Result<String, String> {
        let found = self.find_file(base, [written]).map_err(|error| error.message(written))?;
        found.ok_or_else(|| format!("cannot find `{written}`"))
    }

    /// Finds a file or directory in any letter case, with `\` or `/` between the parts.
    pub fn find(&self, base: &str, written: &str) -> Result<Option<String>, PathEscapeError> {
        if written.starts_with(['/', '\\']) || written.contains(':') {
            return Err(PathEscapeError);
        }
        let parts = normalised(&[base, written]).ok_or(PathEscapeError)?;
        let mut path = String::new();
        for part in parts {
            let Some(entry) = self.find_entry(&path, part) else { return Ok(None) };
            path = if path.is_empty() { entry } else { format!("{path}/{entry}") };
            let absolute_path = self.get_absolute_path(&path);
            if absolute_path.is_symlink() && !self.contains_target(&absolute_path) {
                return if absolute_path.exists() { Err(PathEscapeError) } else { Ok(None) };
            }
        }
        Ok(Some(path))
    }

    /// The true spelling of a name in `directory`. An exact match wins over one in another case.
    fn find_entry(&self, directory: &str, name: &str) -> Option<String> {
        let mut listings = self.listings.lock().expect("no holder panics");
        let listing = listings.entry(directory.to_owned()).or_insert_with(|| {
            let entries =
                self.get_absolute_path(directory).read_dir().into_iter().flatten().flatten();
            let names: BTreeSet<String> =
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            let case_folded = names.iter().rev().map(|name| (fold_case(name), name.clone()));
            case_folded.chain(names.iter().map(|name| (name.clone(), name.clone()))).collect()
        });
        listing.get(name).or_else(|| listing.get(&fold_case(name))).cloned()
    }

    pub fn read(&self, path: &str, sources: &mut Sources) -> Result<FileId, FatalError> {
        self.read.lock().expect("no holder panics").insert(path.to_owned());
        let (absolute_path, display_path) =
            (self.get_absolute_path(path), self.get_display_path(path));
        if path.contains(char::REPLACEMENT_CHARACTER) && !absolute_path.exists() {
            return Err(read_error(&display_path, "its name is not UTF-8: rename it"));
        }
        read_file(&absolute_path, &display_path, sources)
    }

    /// Reads a file of data, to which the size limit of source files does not apply.
    pub fn read_bytes(&self, path: &str) -> Result<Vec<u8>, FatalError> {
        self.read.lock().expect("no holder panics").insert(path.to_owned());
        std::fs::read(self.get_absolute_path(path))
            .map_err(|error| read_error(&self.get_display_path(path), error))
    }

    /// The directory's own path, the files that were read, and whether all of it was listed.
    pub fn into_record(self) -> (PathBuf, Vec<PathBuf>, bool) {
        let read = std::mem::take(&mut *self.read.lock().expect("no holder panics"));
        let files = read.iter().map(|path| self.get_absolute_path(path)).collect();
        (self.root, files, self.all_files.get().is_some())
    }
}
