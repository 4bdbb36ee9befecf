//! Spares a build script, which cargo does not optimise, the programs that have not changed.

use crate::generate::{Options, translate};
use gml2rs_ir::{Bundle, Program};
use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Has a line for each module: its name, and a hash of all that it was made from.
pub(crate) const STAMPS_FILE: &str = "stamps.txt";

/// The bundle's files, then the stamps. `folder` holds what the last run wrote.
pub(crate) fn files(bundle: &Bundle, options: Options, folder: &Path) -> Vec<(String, String)> {
    // The generator is part of the running executable.
    let generator = std::env::current_exe().and_then(|path| path.metadata()?.modified()).ok();
    let old = fs::read_to_string(folder.join(STAMPS_FILE)).unwrap_or_default();
    let old: BTreeSet<&str> = old.split_inclusive('\n').collect();
    let new = Mutex::new(BTreeSet::new());
    let mut files = translate(bundle, &options).files_reusing(|program: &Program, name| {
        let sources = (program, options.level, generator?);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(sources);
        let stamp = format!("{name} {hash:016x}\n");
        let is_unchanged = old.contains(stamp.as_str());
        new.lock().unwrap_or_else(PoisonError::into_inner).insert(stamp);
        is_unchanged.then(|| fs::read_to_string(folder.join(name)).ok())?
    });
    let stamps = new.into_inner().unwrap_or_else(PoisonError::into_inner);
    files.push((STAMPS_FILE.to_owned(), stamps.into_iter().collect()));
    files
}
