//! A project's included files: a read-only directory tree that is part of the bundle.

use crate::library::io::paths::normalised;
use crate::program::project::{IncludedFile, ProjectData};
use crate::vm::State;
use std::sync::Arc;

/// A path within the included files, which may name nothing. Paths are case-insensitive.
#[derive(Clone)]
pub(super) struct IncludedPath {
    project: Arc<ProjectData>,
    /// In lower case.
    components: Vec<String>,
}

impl IncludedPath {
    /// `None` if there are no included files, or if `relative_path` leads outside them.
    pub fn new(w: &State, relative_path: &str) -> Option<IncludedPath> {
        let project =
            w.engine.project.data.as_ref().filter(|data| !data.included_files.is_empty())?;
        let components = normalised(&[relative_path])?.into_iter().map(str::to_lowercase).collect();
        Some(IncludedPath { project: project.clone(), components })
    }

    /// Each file at or below this path, with the components of its path that follow this one's.
    fn list_descendants(&self) -> impl Iterator<Item = (&IncludedFile, std::str::Split<'_, char>)> {
        self.project.included_files.iter().filter_map(|file| {
            let mut remainder = file.path.split('/');
            let is_next = |expected: &String| {
                remainder.next().is_some_and(|name| name.to_lowercase() == *expected)
            };
            self.components.iter().all(is_next).then_some((file, remainder))
        })
    }

    pub fn get_contents(&self) -> Option<&[u8]> {
        self.list_descendants()
            .find_map(|(file, mut remainder)| remainder.next().is_none().then(|| file.as_bytes()))
    }

    /// The name of each child, and whether it is a directory. A directory's name may repeat.
    pub fn list_children(&self) -> impl Iterator<Item = (&str, bool)> {
        self.list_descendants()
            .filter_map(|(_, mut remainder)| Some((remainder.next()?, remainder.next().is_some())))
    }
}
