//! What lowering needs to know about a program's files and surroundings.

use crate::{Dialect, ProgramKind};
use gml2rs_runtime::abi::GameOptions;
use gml2rs_syntax::{FileId, Sources};
use rustc_hash::FxHashMap;

/// The files of one program.
pub struct ProgramInput<'a> {
    pub name: String,
    pub mod_type: String,
    pub kind: ProgramKind,
    /// Whether `wait`, `fork`, `in` and the mod dialect's variables are more than ordinary names.
    pub mod_extensions: bool,
    /// In the order in which their top-level code runs. The program's own file is first.
    pub files: Vec<InputFile>,
    /// Selects the macros written as `#macro Configuration:NAME`.
    pub configuration: Option<String>,
    pub project: ProjectSettings,
    pub resolver: &'a mut dyn Resolver,
}

/// What a `.yyp` project's files say about its code. Any other program has the default.
#[derive(Clone, Debug, Default)]
pub struct ProjectSettings {
    /// The ancestors of the selected configuration, root first.
    pub parent_configurations: Vec<String>,
    pub copy_on_write: bool,
    pub options: GameOptions,
    /// The path of each script asset's code, by the asset's name.
    pub script_files: FxHashMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct InputFile {
    pub file: FileId,
    /// Relative to the bundle's folder, with `/`. Two files with one path are the same file.
    pub path: String,
    /// `#pragma gml` overrides it.
    pub dialect: Dialect,
    /// Makes the file's top-level code the body of a script function with this name.
    pub body_of: Option<String>,
}

/// What `#pragma using` takes from another mod. See [`exported_names`](super::exported_names).
#[derive(Clone, Debug, Default)]
pub struct UsedMod {
    pub name: String,
    pub mod_type: String,
    pub functions: Vec<String>,
    pub globalvars: Vec<String>,
}

/// Finds what pragmas name. `path` is the pragma's text, and `from` the file that holds it.
/// An error is the whole message, which is shown at the pragma.
pub trait Resolver {
    /// Reads the file of a `#pragma include`.
    fn include(
        &mut self,
        from: &InputFile,
        path: &str,
        sources: &mut Sources,
    ) -> Result<InputFile, String>;

    /// Checks the file of a `#pragma preload`, which holds data such as a sprite.
    /// An error becomes a warning.
    fn preload(&mut self, from: &InputFile, path: &str) -> Result<(), String>;

    /// Finds the mod of a `#pragma using`.
    fn using(
        &mut self,
        from: &InputFile,
        path: &str,
        sources: &mut Sources,
    ) -> Result<UsedMod, String>;
}

/// The resolver of a program that is only text, with no folder around it.
pub struct NoFiles;

impl NoFiles {
    fn refuse<T>(path: &str) -> Result<T, String> {
        Err(format!("cannot find `{path}`: this code has no folder to look in"))
    }
}

impl Resolver for NoFiles {
    fn include(&mut self, _: &InputFile, path: &str, _: &mut Sources) -> Result<InputFile, String> {
        Self::refuse(path)
    }

    fn preload(&mut self, _: &InputFile, path: &str) -> Result<(), String> {
        Self::refuse(path)
    }

    fn using(&mut self, _: &InputFile, path: &str, _: &mut Sources) -> Result<UsedMod, String> {
        Self::refuse(path)
    }
}
