//! Compiles the files of one program, and finds what their pragmas name.

use crate::directory::InputDirectory;
use crate::ntt::{self, implied_dialect};
use crate::{FatalError, Options};
use gml2rs_ir::lower::{self, InputFile, ProgramInput, ProjectSettings, Resolver, UsedMod};
use gml2rs_ir::stack::{join, spawn};
use gml2rs_ir::{Api, Dialect, Program, ProgramKind};
use gml2rs_syntax::{Diagnostics, Sources};
use std::sync::atomic::{AtomicUsize, Ordering};

/// A program that is yet to be read.
#[derive(Clone)]
pub(crate) struct Unit {
    pub name: String,
    pub mod_type: &'static str,
    pub kind: ProgramKind,
    /// Whether `wait` and `in` are ordinary names.
    pub gamemaker_only: bool,
    pub project: ProjectSettings,
    pub files: Vec<UnitFile>,
}

#[derive(Clone, Default)]
pub(crate) struct UnitFile {
    pub path: String,
    /// Replaces the contents of the file.
    pub text: Option<String>,
    /// Overrides both the file name and the options.
    pub dialect: Option<Dialect>,
    /// See [`InputFile::body_of`].
    pub body_of: Option<String>,
}

impl UnitFile {
    pub fn from_path(path: &str) -> UnitFile {
        UnitFile { path: path.to_owned(), ..UnitFile::default() }
    }

    pub fn from_text(path: &str, text: impl Into<String>) -> UnitFile {
        UnitFile { text: Some(text.into()), ..UnitFile::from_path(path) }
    }
}

impl Unit {
    pub fn new(name: &str, kind: ProgramKind, files: Vec<UnitFile>) -> Unit {
        let (name, project) = (name.to_owned(), ProjectSettings::default());
        Unit { name, mod_type: ntt::DEFAULT_MOD_TYPE, kind, gamemaker_only: false, project, files }
    }
}

pub(crate) struct CompiledUnit {
    pub program: Option<Program>,
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// The files of the mods that it names in `#pragma using`.
    pub uses: Vec<String>,
}

pub(crate) struct Compiler<'a> {
    pub directory: &'a InputDirectory,
    pub api: &'a Api,
    pub options: &'a Options,
}

impl Compiler<'_> {
    pub fn compile(&self, unit: &Unit) -> CompiledUnit {
        let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
        let mut pragmas = PragmaResolver { compiler: self, kind: unit.kind, uses: Vec::new() };
        let mut program = match self.program_input(unit, &mut pragmas, &mut sources) {
            Ok(input) => lower::lower_program(input, self.api, &mut sources, &mut diagnostics),
            Err(error) => {
                diagnostics.push(*error);
                None
            }
        };
        if let Some(Err(error)) = program.as_mut().map(gml2rs_ir::suspension::resolve) {
            diagnostics.push(*error);
            program = None;
        }
        if diagnostics.is_empty() {
            sources = Sources::new();
        }
        CompiledUnit { program, sources, diagnostics, uses: pragmas.uses }
    }

    /// Compiles on every core. The results are in the order of `units`.
    pub fn compile_all(&self, units: &[Unit]) -> Vec<CompiledUnit> {
        let next = AtomicUsize::new(0);
        let work = || {
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let results = indexes.map_while(|index| Some((index, self.compile(units.get(index)?))));
            results.collect::<Vec<_>>()
        };
        let threads = match units.len() {
            0 | 1 => 1,
            count => std::thread::available_parallelism().map_or(1, usize::from).min(count),
        };
        let mut results = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| spawn(scope, work)).collect();
            let mut results = work();
            results.extend(others.into_iter().flat_map(join));
            results
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, compiled)| compiled).collect()
    }

    fn program_input<'a>(
        &self,
        unit: &Unit,
        resolver: &'a mut dyn Resolver,
        sources: &mut Sources,
    ) -> Result<ProgramInput<'a>, FatalError> {
        let files = unit.files.iter().map(|file| self.open(file, unit.kind, sources));
        Ok(ProgramInput {
            name: unit.name.clone(),
            mod_type: unit.mod_type.to_owned(),
            kind: unit.kind,
            mod_extensions: !unit.gamemaker_only,
            files: files.collect::<Result<_, _>>()?,
            configuration: self.options.configuration.clone(),
            project: unit.project.clone(),
            resolver,
        })
    }

    fn open(
        &self,
        file: &UnitFile,
        kind: ProgramKind,
        sources: &mut Sources,
    ) -> Result<InputFile, FatalError> {
        let implied = implied_dialect(kind, &file.path);
        Ok(InputFile {
            file: match &file.text {
                Some(text) => {
                    sources.add(self.directory.get_display_path(&file.path).to_string_lossy(), text)
                }
                None => self.directory.read(&file.path, sources)?,
            },
            path: file.path.clone(),
            dialect: file.dialect.or(self.options.dialect).unwrap_or(implied),
            body_of: file.body_of.clone(),
        })
    }
}

struct PragmaResolver<'a> {
    compiler: &'a Compiler<'a>,
    kind: ProgramKind,
    uses: Vec<String>,
}

impl PragmaResolver<'_> {
    fn find_file(&self, from: &InputFile, written: &str) -> Result<String, String> {
        let directory = self.compiler.directory;
        directory.require_file(directory.base_of(&from.path), written)
    }
}

impl Resolver for PragmaResolver<'_> {
    fn include(
        &mut self,
        from: &InputFile,
        path: &str,
        sources: &mut Sources,
    ) -> Result<InputFile, String> {
        let path = self.find_file(from, path)?;
        let opened = self.compiler.open(&UnitFile::from_path(&path), self.kind, sources);
        opened.map_err(|error| error.message)
    }

    fn preload(&mut self, from: &InputFile, path: &str) -> Result<(), String> {
        self.find_file(from, path).map(drop)
    }

    fn using(
        &mut self,
        from: &InputFile,
        path: &str,
        sources: &mut Sources,
    ) -> Result<UsedMod, String> {
        if self.kind == ProgramKind::Project {
            return Err("`#pragma using` is for mods: a project's files share everything".into());
        }
        let path = ntt::find_mod(self.compiler.directory, &from.path, path)?;
        let mut pragmas = PragmaResolver { kind: ProgramKind::Mod, uses: Vec::new(), ..*self };
        let input = self.compiler.program_input(&Unit::for_mod(&path), &mut pragmas, sources);
        self.uses.push(path);
        Ok(lower::exported_names(input.map_err(|error| error.message)?, sources))
    }
}
