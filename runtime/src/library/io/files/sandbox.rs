//! The only code that touches the disk. It keeps scripts within the folders that the host granted.
//!
//! A path names a place in the data folder and one in the readable folders. Reads try the data
//! folder first, then a project's included files, and writes go there alone. `cap-std` stops links from leading out of a folder.

use super::included::IncludedPath;
use super::{ini_files, outputs};
use crate::error::{Fault, Result};
use crate::library::io::decoding::Decoded;
use crate::library::io::paths;
use crate::program::image::ProgramKind;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::FromGml;
use crate::vm::serialization::{Reader, Saved, Writer};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata, OpenOptions, Permissions};
use cap_tempfile::TempFile;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use paths::SEPARATORS;
const MAX_PATH_BYTES: usize = 4096;
/// What the data folder is called in the game that mods were written for. They reach each other's
/// files through it, as in `../../data/other.mod/save.txt`.
const MOD_DATA_FOLDER: &str = "data";

#[derive(Clone, Default)]
pub(crate) struct Folders {
    readable: Vec<Arc<Path>>,
    data: Option<Arc<Path>>,
}

impl State {
    pub(crate) fn allow_reading(&mut self, folder: impl AsRef<Path>) {
        self.library.files.folders.readable.push(absolute(folder.as_ref()));
    }

    pub(crate) fn set_data_folder(&mut self, folder: impl AsRef<Path>) {
        self.library.files.folders.data = Some(absolute(folder.as_ref()));
    }

    /// A file of the data folder, or of the readable ones, with its name as the disk spells it.
    pub(crate) fn read_granted(
        &self,
        path: &str,
        is_data: bool,
    ) -> Result<Option<(String, Vec<u8>)>> {
        let Folders { readable, data } = &self.library.files.folders;
        let folders = if is_data { data.as_slice() } else { readable };
        let place = |folder: &Arc<Path>| {
            Some(Place { folder: folder.clone(), names: normalised(&[path])?, is_data })
        };
        let file = FilePath {
            text: path.to_owned(),
            included: None,
            places: folders.iter().filter_map(place).collect(),
        };
        let spelt = file.file().and_then(|(place, _)| place.open().ok());
        let name = spelt.and_then(|(_, path)| Some(path.file_name()?.to_str()?.to_owned()));
        Ok(name.zip(file.read(self)?))
    }
}

/// So that a later change of the current folder grants nothing new.
fn absolute(folder: &Path) -> Arc<Path> {
    // Joining makes the empty path, which is the parent of a bare file name, mean the current folder.
    let folder = Path::new(".").join(folder);
    std::path::absolute(&folder).unwrap_or(folder).into()
}

fn normalised(path: &[&str]) -> Option<Vec<String>> {
    Some(paths::normalised(path)?.into_iter().map(str::to_owned).collect())
}

fn same_name(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// The names that follow those of `folder`.
fn within(folder: &str, path: &[&str]) -> Option<Vec<String>> {
    let (folder, names) = (normalised(&[folder])?, normalised(path)?);
    let (start, rest) = names.split_at_checked(folder.len())?;
    start.iter().zip(&folder).all(|(a, b)| same_name(a, b)).then(|| rest.to_vec())
}

/// Names under a granted folder.
#[derive(Clone)]
struct Place {
    folder: Arc<Path>,
    names: Vec<String>,
    is_data: bool,
}

impl Place {
    /// The folder, and the path in it as the disk spells it, as far as it exists.
    fn open(&self) -> io::Result<(Dir, PathBuf)> {
        let folder = Dir::open_ambient_dir(&self.folder, ambient_authority())?;
        let mut path = PathBuf::from(".");
        for name in &self.names {
            let others = (!folder.exists(path.join(name))).then(|| folder.read_dir(&path).ok());
            let others = others.flatten().into_iter().flatten().flatten();
            let spellings = others.filter_map(|entry| entry.file_name().into_string().ok());
            path.push(
                spellings.filter(|other| same_name(other, name)).min().as_ref().unwrap_or(name),
            );
        }
        Ok((folder, path))
    }

    fn metadata(&self) -> Option<Metadata> {
        self.open().and_then(|(folder, path)| folder.metadata(path)).ok()
    }

    fn open_with_parents(&self) -> io::Result<(Dir, PathBuf)> {
        std::fs::create_dir_all(&self.folder)?;
        let (folder, path) = self.open()?;
        folder.create_dir_all(path.parent().unwrap_or(&path))?;
        Ok((folder, path))
    }
}

/// The permissions of the file at `path`, if there is one. Fails unless it may be written.
fn check_existing_file(folder: &Dir, path: &Path) -> io::Result<Option<Permissions>> {
    match folder.metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a file")),
        Ok(metadata) => {
            folder.open_with(path, OpenOptions::new().write(true))?;
            Ok(Some(metadata.permissions()))
        }
    }
}

/// One name in a folder.
pub(crate) struct Entry {
    pub name: String,
    pub is_folder: bool,
    pub is_data: bool,
}

/// A path argument, with the places that it may name.
#[derive(Clone)]
pub struct FilePath {
    /// As the script wrote it.
    pub(crate) text: String,
    /// Empty if it leads outside the granted folders.
    places: Vec<Place>,
    included: Option<IncludedPath>,
}

impl FromGml for FilePath {
    /// Whatever is done with the path sees what has been written to that file.
    fn from_gml(value: Value, w: &mut State) -> Result<FilePath> {
        let text = String::from_gml(value, w)?;
        if text.len() > MAX_PATH_BYTES {
            return Err(w.expected(&format!("a path of at most {MAX_PATH_BYTES} bytes"), value));
        }
        let path = FilePath::new(w, text);
        ini_files::save_if(w, |ini_path| ini_path.identity() == path.identity())?;
        outputs::flush_appended(w, &path)?;
        Ok(path)
    }
}

/// Only a path that is written to is saved, as its place in whichever data folder the host grants.
impl Saved for FilePath {
    fn write(&self, out: &mut Writer<'_>) {
        out.put(&self.text);
        out.put(&self.in_data().map(|place| place.names.join("/")));
    }

    fn read(input: &mut Reader<'_>) -> Result<FilePath> {
        let (text, path) = (input.get()?, input.optional(Reader::text)?);
        let names = path
            .filter(|path| path.len() <= MAX_PATH_BYTES * 2)
            .and_then(|path| normalised(&[path]));
        let place = input.w.library.files.folders.data.clone().zip(names);
        let place = place.map(|(folder, names)| Place { folder, names, is_data: true });
        Ok(FilePath { text, places: place.into_iter().collect(), included: None })
    }
}

impl FilePath {
    pub(crate) fn new(w: &State, text: String) -> FilePath {
        let is_absolute = text.starts_with(SEPARATORS) || text.get(1..2) == Some(":");
        let program = w.running_program().map(|program| w.program(program));
        let running_mod = program.filter(|program| program.kind == ProgramKind::Mod);
        let names_under = |folder: &Path, is_data: bool| match running_mod {
            _ if is_absolute => within(folder.to_str()?, &[&text]),
            None => normalised(&[&text]),
            Some(info) if is_data => {
                let own = format!("{}.{}", info.name, info.mod_type);
                within(MOD_DATA_FOLDER, &[MOD_DATA_FOLDER, &own, &text])
            }
            Some(info) => normalised(&[&info.path, "..", &text]),
        };
        let Folders { readable, data } = &w.library.files.folders;
        let folders = data
            .iter()
            .map(|data| (data, true))
            .chain(readable.iter().map(|folder| (folder, false)));
        let places = folders.filter_map(|(folder, is_data)| {
            Some(Place { names: names_under(folder, is_data)?, folder: folder.clone(), is_data })
        });
        let included =
            IncludedPath::new(w, &text).filter(|_| !is_absolute && running_mod.is_none());
        FilePath { places: places.collect(), included, text }
    }

    /// The contents of the included file at this path, unless the data folder overrides it.
    fn read_included(&self) -> Option<&[u8]> {
        let contents = self.included.as_ref()?.get_contents()?;
        self.removable(Metadata::is_file).is_none().then_some(contents)
    }

    fn list_included(&self) -> impl Iterator<Item = (&str, bool)> {
        self.included.iter().flat_map(IncludedPath::list_children)
    }

    /// The same for every spelling of one path.
    pub(crate) fn identity(&self) -> String {
        let names = self.places.first().map(|place| place.names.join("/"));
        names.as_ref().unwrap_or(&self.text).to_lowercase()
    }

    pub(crate) fn is_in_data(&self) -> bool {
        self.in_data().is_some()
    }

    /// Whether `other` is this path of the data folder, or is under it.
    pub(crate) fn contains(&self, other: &FilePath) -> bool {
        self.in_data().zip(other.in_data()).is_some_and(|(outer, inner)| {
            outer.names.len() <= inner.names.len()
                && outer.names.iter().zip(&inner.names).all(|(a, b)| same_name(a, b))
        })
    }

    fn failure(&self, verb: &str, cause: impl std::fmt::Display) -> Fault {
        Fault::new(format!("cannot {verb} {:?}: {cause}", self.text))
    }

    fn in_data(&self) -> Option<&Place> {
        self.places.first().filter(|place| place.is_data)
    }

    fn change<T>(&self, work: impl FnOnce(Dir, PathBuf) -> io::Result<T>) -> Result<T> {
        let outside = || {
            self.failure("write", "scripts may write only in a data folder that the host grants")
        };
        let opened = self.in_data().ok_or_else(outside)?.open_with_parents();
        opened
            .and_then(|(folder, path)| work(folder, path))
            .map_err(|error| self.failure("write", error))
    }

    /// Only regular files count, since opening a pipe or a device could block.
    fn file(&self) -> Option<(&Place, Metadata)> {
        self.places
            .iter()
            .find_map(|place| Some((place, place.metadata().filter(Metadata::is_file)?)))
    }

    pub(crate) fn file_size(&self, w: &State) -> Option<u64> {
        if let Some(contents) = w.library.files.outputs.find_replacement(self) {
            return Some(contents.len() as u64);
        }
        let included_size = self.read_included().map(|contents| contents.len() as u64);
        included_size.or_else(|| self.file().map(|(_, metadata)| metadata.len()))
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.read_included().is_some()
            || self.file().is_some_and(|(place, metadata)| {
                !place.is_data || metadata.permissions().readonly()
            })
    }

    pub(crate) fn is_folder(&self) -> bool {
        let is_folder = |place: &Place| place.metadata().is_some_and(|metadata| metadata.is_dir());
        self.places.iter().any(|place| place.names.is_empty() || is_folder(place))
            || self.list_included().next().is_some()
    }

    /// `None` if there is no such file.
    pub(crate) fn read(&self, w: &State) -> Result<Option<Vec<u8>>> {
        let replacement = w.library.files.outputs.find_replacement(self);
        if let Some(contents) = replacement.or_else(|| self.read_included()) {
            return w.heap.check_room(contents.len() / 8).map(|()| Some(contents.to_vec()));
        }
        let Some((place, metadata)) = self.file() else { return Ok(None) };
        w.heap.check_room(usize::try_from(metadata.len() / 8).unwrap_or(usize::MAX))?;
        let bytes = place.open().and_then(|(folder, path)| folder.read(path));
        bytes.map(Some).map_err(|error| self.failure("read", error))
    }

    /// The file's text. Only a line that `matters` has to be well encoded.
    pub(crate) fn read_text(
        &self,
        w: &State,
        matters: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        let Some(file) = self.read(w)?.as_deref().map(Decoded::new) else { return Ok(None) };
        match file.problem(matters) {
            Some(problem) => Err(self.failure("read", problem)),
            None => Ok(Some(file.text)),
        }
    }

    /// Replaces the file. Handles that are open on it continue from the new contents.
    pub(crate) fn write(&self, w: &mut State, bytes: &[u8]) -> Result<()> {
        self.replace(bytes)?;
        outputs::reload_under(w, self)
    }

    /// Replaces the file atomically, so that a failure leaves the old one.
    pub(crate) fn replace(&self, bytes: &[u8]) -> Result<()> {
        self.change(|folder, path| {
            let permissions = check_existing_file(&folder, &path)?;
            // A link is written through, and stays a link.
            let path = if permissions.is_some() { folder.canonicalize(path)? } else { path };
            let parent = folder.open_dir(Path::new(".").join(path.parent().unwrap_or(&path)))?;
            let mut file = TempFile::new(&parent)?;
            permissions.map(|it| file.as_file().set_permissions(it)).transpose()?;
            file.write_all(bytes)?;
            file.replace(path.file_name().unwrap_or_default())
        })
    }

    /// Adds all of `bytes` to the file, or none.
    pub(crate) fn append(&self, bytes: &[u8]) -> Result<()> {
        self.change(|folder, path| {
            check_existing_file(&folder, &path)?;
            let mut file = folder.open_with(&path, OpenOptions::new().append(true).create(true))?;
            let old_length = file.metadata()?.len();
            file.write_all(bytes).inspect_err(|_| {
                // Windows does not let a handle for appending truncate.
                let file = folder.open_with(&path, OpenOptions::new().write(true));
                _ = file.and_then(|file| file.set_len(old_length));
            })
        })
    }

    /// Creates the directories that lead to the file, and leaves the file as it is.
    pub(crate) fn check_writable(&self) -> Result<()> {
        self.change(|folder, path| match check_existing_file(&folder, &path)? {
            Some(_) => Ok(()),
            None => TempFile::new(&folder.open_dir(path.parent().unwrap_or(&path))?).map(drop),
        })
    }

    /// The size on the disk, if the data folder has such a file.
    pub(crate) fn get_data_size(&self) -> Option<u64> {
        self.in_data()?.metadata().filter(Metadata::is_file).map(|metadata| metadata.len())
    }

    /// The first `length` bytes on the disk, if the data folder has such a file.
    pub(crate) fn read_data_prefix(&self, length: u64) -> Result<Option<Vec<u8>>> {
        let Some(place) = self.removable(Metadata::is_file) else { return Ok(None) };
        let (mut prefix, file) =
            (Vec::new(), place.open().and_then(|(folder, path)| folder.open(path)));
        let read = file.and_then(|file| file.take(length).read_to_end(&mut prefix));
        read.map(|_| Some(prefix)).map_err(|error| self.failure("read", error))
    }

    pub(crate) fn create_folder(&self) -> Result<()> {
        self.change(|folder, path| folder.create_dir_all(path))
    }

    /// What is in the data folder under this path, unless that is the data folder itself.
    fn removable(&self, wanted: impl Fn(&Metadata) -> bool) -> Option<&Place> {
        self.in_data().filter(|place| {
            !place.names.is_empty() && place.metadata().is_some_and(|found| wanted(&found))
        })
    }

    /// Tells whether the data folder had such a file.
    pub(crate) fn remove_file(&self) -> Result<bool> {
        let removed = self
            .removable(Metadata::is_file)
            .map(|_| self.change(|folder, path| folder.remove_file(path)));
        Ok(removed.transpose()?.is_some())
    }

    /// Tells whether the data folder had such a folder.
    pub(crate) fn remove_folder(&self) -> Result<bool> {
        let removed = self
            .removable(Metadata::is_dir)
            .map(|_| self.change(|folder, path| folder.remove_dir_all(path)));
        Ok(removed.transpose()?.is_some())
    }

    /// Tells whether the data folder had this, and nothing in the way.
    pub(crate) fn rename(&self, new: &FilePath) -> Result<bool> {
        let Some(old) = self.removable(|_| true).filter(|_| new.removable(|_| true).is_none())
        else {
            return Ok(false);
        };
        new.change(|folder, path| folder.rename(old.open()?.1, &folder, path)).map(|()| true)
    }

    /// What the folder holds, in order of name. A link to a folder does not count as a folder, so
    /// that a walk ends.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let mut entries = BTreeMap::new();
        for place in
            self.places.iter().filter(|place| place.metadata().is_some_and(|found| found.is_dir()))
        {
            let listing = place.open().and_then(|(folder, path)| folder.read_dir(path));
            for entry in listing.into_iter().flatten().flatten() {
                let Ok(name) = entry.file_name().into_string() else { continue };
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                entries.entry(name.to_lowercase()).or_insert(Entry {
                    name,
                    is_folder,
                    is_data: place.is_data,
                });
            }
        }
        for (name, is_folder) in self.list_included() {
            let entry = || Entry { name: name.to_owned(), is_folder, is_data: false };
            entries.entry(name.to_lowercase()).or_insert_with(entry);
        }
        entries.into_values().collect()
    }
}
