//! Finds what a path names: a file that a mod has saved, one of a bundle's, or one on the disk.

use super::command::SNIPPET_TYPE;
use super::paths::parent;
use crate::error::Result;
use crate::library::io::paths::{SEPARATORS, normalised};
use crate::program::image::ProgramKind;
use crate::vm::State;
use crate::vm::code::{Bundle, Program};
use crate::vm::linker::ProgramInfo;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum Found {
    Compiled(Program),
    Text(Arc<[u8]>),
}

/// Roughly the memory that linking a program takes outside the heap.
pub(super) fn estimate_linked_bytes(program: &Program) -> usize {
    let source = match program {
        Program::Compiled(_) => None,
        Program::Interpreted(code) => code.source(),
    };
    let tables = program.with_image(|image| 256 * image.functions.len() + 32 * image.names.len());
    1024 + tables + source.map_or(0, |source| 16 * source.bytes.len())
}

/// The loaded bundles' files with their true paths, by their paths in lower case.
#[derive(Clone, Default)]
pub(super) struct FileIndex(FxHashMap<String, (String, Found)>);

impl FileIndex {
    pub fn add(&mut self, bundle: &Bundle) {
        let programs = bundle.programs.iter().filter_map(|program| {
            let path = program.with_image(|image| match image.kind {
                ProgramKind::Mod if image.mod_type == SNIPPET_TYPE => Some(image.name.to_owned()),
                ProgramKind::Mod => image.files.first().map(|path| (*path).to_owned()),
                ProgramKind::Script | ProgramKind::Project => None,
            });
            Some((path?, Found::Compiled(program.clone())))
        });
        let texts = (bundle.command_files.iter())
            .map(|(path, text)| (path.clone(), Found::Text(text.as_bytes().into())));
        self.0.extend(programs.chain(texts).map(|file| (file.0.to_lowercase(), file)));
    }

    pub fn program(&self, path: &str) -> Option<Program> {
        match self.0.get(&path.to_lowercase())? {
            (_, Found::Compiled(program)) => Some(program.clone()),
            (_, Found::Text(_)) => None,
        }
    }
}

fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let (first, rest) = path.split_once(SEPARATORS)?;
    first.eq_ignore_ascii_case(folder).then_some(rest)
}

/// The game keeps what mods save in `data`, beside `mods`.
pub(super) fn in_data(path: &str) -> Option<&str> {
    below("data", path)
}

/// A mod's file, and the folders that its paths start at: its data folder, then its own.
pub(super) fn bases_of(program: &ProgramInfo) -> (String, Vec<String>) {
    let data = match program.kind {
        ProgramKind::Mod => format!("data/{}.{}", program.name, program.mod_type),
        ProgramKind::Script | ProgramKind::Project => "data".to_owned(),
    };
    (program.path.clone(), vec![data, parent(&program.path).to_owned()])
}

/// What `written` can mean from the folder `base`.
fn meanings(base: &str, written: &str) -> Vec<String> {
    let joined = |paths: &[&str]| normalised(paths).map(|names| names.join("/"));
    let path = joined(&[base, written]);
    // The folder that was compiled stands for the game's `mods`, or for one folder in it.
    let in_mods = path.as_deref().and_then(|path| below("mods", path));
    let in_own_folder = in_mods.and_then(|path| Some(path.split_once('/')?.1));
    let from_the_game = in_data(written).and_then(|_| joined(&[written]));
    let paths = [path.as_deref(), in_mods, in_own_folder, from_the_game.as_deref()];
    paths.into_iter().flatten().map(str::to_owned).collect()
}

impl State {
    /// The first of the candidates that exists, with its path.
    pub(super) fn find_loadable(
        &mut self,
        bases: &[String],
        candidates: &[String],
    ) -> Result<Option<(String, Found)>> {
        self.save_open_files();
        let paths = candidates
            .iter()
            .flat_map(|written| bases.iter().flat_map(move |base| meanings(base, written)));
        for path in paths {
            let saved = in_data(&path).map_or(Ok(None), |rest| self.read_granted(rest, true))?;
            let bytes = match (saved, self.loader.file_index.0.get(&path.to_lowercase())) {
                (None, Some(file)) => return Ok(Some(file.clone())),
                (None, None) => self.read_granted(&path, false)?,
                (saved, _) => saved,
            };
            if let Some((name, bytes)) = bytes {
                // A mod is named as its file is spelt, however the path was written.
                let folder = path.rfind('/').map_or("", |end| &path[..=end]);
                return Ok(Some((format!("{folder}{name}"), Found::Text(bytes.into()))));
            }
        }
        Ok(None)
    }

    #[cfg(not(feature = "files"))]
    fn read_granted(&self, _path: &str, _is_data: bool) -> Result<Option<(String, Vec<u8>)>> {
        Ok(None)
    }
}
