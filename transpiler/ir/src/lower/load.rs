//! Reads the files of a program, following its pragmas.

use super::{InputFile, ProgramInput, ProjectSettings, Resolver, UsedMod};
use crate::{Api, Dialect, ProgramKind};
use gml2rs_runtime::abi::library;
use gml2rs_syntax::ast::Tree;
use gml2rs_syntax::{Diagnostics, LexedFile, ParseOptions, Pragma, PragmaKind, Sources, Symbols};
use rustc_hash::FxHashSet;

/// How long a chain of files that include one another may be.
pub const MAX_INCLUDE_DEPTH: usize = 64;

/// A program whose files have all been found.
pub(super) struct Unit {
    pub name: String,
    pub mod_type: String,
    pub kind: ProgramKind,
    mod_extensions: bool,
    configuration: Option<String>,
    pub project: ProjectSettings,
    /// Each with the dialect that its `#pragma gml` chose.
    pub files: Vec<InputFile>,
    /// Indexes of `files`, with each included file before the one that includes it.
    pub running_order: Vec<usize>,
    pub used_mods: Vec<UsedMod>,
    pub symbols: Symbols,
}

impl Unit {
    /// Whether `wait`, `fork`, `in` and the mod dialect's variables are more than ordinary names.
    pub fn has_mod_extensions(&self) -> bool {
        self.mod_extensions
    }

    pub fn parse(
        &self,
        files: Vec<LexedFile>,
        api: &Api,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Tree {
        let is_builtin_function = |name| {
            library::find(name, self.kind, Dialect::Modern).is_some()
                || api.function(name).is_some()
        };
        let overridden_functions: Vec<_> = (files.iter().flat_map(LexedFile::macro_names))
            .filter(|name| is_builtin_function(self.symbols.text(*name)))
            .collect();
        let options = ParseOptions {
            overridden_functions: &overridden_functions,
            mod_extensions: self.has_mod_extensions(),
            configuration: self.configuration.as_deref(),
            parent_configurations: &self.project.parent_configurations,
        };
        gml2rs_syntax::parse(files, options, sources, &self.symbols, diagnostics)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usings {
    Follow,
    Skip,
}

pub(super) fn load(
    input: &mut ProgramInput<'_>,
    usings: Usings,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> (Unit, Vec<LexedFile>) {
    let mut loader = Loader {
        unit: Unit {
            name: input.name.clone(),
            mod_type: input.mod_type.clone(),
            kind: input.kind,
            mod_extensions: input.mod_extensions,
            configuration: input.configuration.clone(),
            project: input.project.clone(),
            files: Vec::new(),
            running_order: Vec::new(),
            used_mods: Vec::new(),
            symbols: Symbols::default(),
        },
        lexed: Vec::new(),
        paths: FxHashSet::default(),
        usings,
        resolver: input.resolver,
        sources,
        diagnostics,
    };
    for file in &input.files {
        loader.add(file.clone(), 0);
    }
    (loader.unit, loader.lexed)
}

struct Loader<'a> {
    unit: Unit,
    lexed: Vec<LexedFile>,
    paths: FxHashSet<String>,
    usings: Usings,
    resolver: &'a mut dyn Resolver,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
}

impl Loader<'_> {
    fn add(&mut self, mut file: InputFile, depth: usize) {
        if !self.paths.insert(file.path.clone()) {
            return;
        }
        let symbols = &mut self.unit.symbols;
        let mut lexed =
            gml2rs_syntax::lex(self.sources, file.file, file.dialect, symbols, self.diagnostics);
        lexed.is_function_body = file.body_of.is_some();
        file.dialect = lexed.dialect;
        let pragmas = std::mem::take(&mut lexed.pragmas);
        let index = self.lexed.len();
        self.lexed.push(lexed);
        self.unit.files.push(file);
        for pragma in pragmas {
            if let Err(message) = self.follow(&pragma, index, depth) {
                match pragma.kind {
                    PragmaKind::Preload => self.diagnostics.warning(pragma.span, message),
                    _ => self.diagnostics.error(pragma.span, message),
                }
            }
        }
        self.unit.running_order.push(index);
    }

    fn follow(&mut self, pragma: &Pragma, file: usize, depth: usize) -> Result<(), String> {
        let from = &self.unit.files[file];
        match pragma.kind {
            PragmaKind::Include if depth >= MAX_INCLUDE_DEPTH => {
                return Err(format!(
                    "includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"
                ));
            }
            PragmaKind::Include => {
                let included = self.resolver.include(from, &pragma.path, self.sources)?;
                self.add(included, depth + 1);
            }
            PragmaKind::Preload => self.resolver.preload(from, &pragma.path)?,
            PragmaKind::Using if self.usings == Usings::Follow => {
                let used = self.resolver.using(from, &pragma.path, self.sources)?;
                self.unit.used_mods.push(used);
            }
            PragmaKind::Using => {}
        }
        Ok(())
    }
}
