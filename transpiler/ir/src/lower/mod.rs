//! From source files to a [`Program`]: name resolution and all desugaring.

mod arguments;
mod assignment;
mod build;
mod call;
mod classes;
mod context;
mod copy_on_write;
mod definite;
mod enums;
mod expression;
mod fold;
mod function;
mod input;
mod jump;
mod load;
mod operator;
mod project;
mod resolve;
mod source_names;
mod statement;
mod static_stages;
mod tables;
mod target;
mod unknown;

pub use input::{InputFile, NoFiles, ProgramInput, ProjectSettings, Resolver, UsedMod};
pub use load::MAX_INCLUDE_DEPTH;

use crate::{Api, Program};
use context::Context;
use gml2rs_syntax::ast::{FunctionKind, Name};
use gml2rs_syntax::{Diagnostics, Sources};
use load::{Usings, load};
use project::GlobalPragma;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;

/// Parses and resolves one program. Gives `None` if it reported an error.
/// It recurses on syntax, so it belongs inside [`on_large_stack`](crate::stack::on_large_stack).
pub fn lower_program(
    mut input: ProgramInput<'_>,
    api: &Api,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Program> {
    let (mut program, mut found, pragmas) = lower_files(&mut input, api, sources);
    // The code of a global pragma may declare names, so the whole program is lowered again with it.
    if !pragmas.is_empty() {
        let files = pragmas.into_iter().enumerate();
        input.files.extend(files.map(|(index, pragma)| pragma.into_file(index, sources)));
        (program, found, _) = lower_files(&mut input, api, sources);
    }

    // A macro or a compound assignment can meet one fault several times at one place.
    let mut seen = FxHashSet::default();
    let mut found: Vec<_> = found.into_iter().filter(|item| seen.insert(item.clone())).collect();
    found.sort_by_key(|item| item.span.map(|span| (span.file, span.start)));
    diagnostics.extend(found);
    program
}

fn lower_files(
    input: &mut ProgramInput<'_>,
    api: &Api,
    sources: &mut Sources,
) -> (Option<Program>, Diagnostics, Vec<GlobalPragma>) {
    let mut found = Diagnostics::new();
    let (unit, files) = load(input, Usings::Follow, sources, &mut found);
    let tree = unit.parse(files, api, sources, &mut found);
    // Names would be missing from a faulty tree, and each use would be one more error.
    if found.has_errors() {
        return (None, found, Vec::new());
    }
    let (program, pragmas) = Context::new(&unit, &tree, api, sources, &mut found).lower();
    // A change of the game options is a change of the code for hot reload.
    let options = (unit.project.copy_on_write, unit.project.options);
    let digest = FxBuildHasher.hash_one((sources.digest(), options));
    let program = (!found.has_errors()).then_some(Program { digest, ..program });
    (program, found, pragmas)
}

/// The script functions and `globalvar`s of a program, for a [`Resolver::using`] to give.
/// It follows includes but no `using`, so mods that use each other cause no loop. Faults are left
/// for [`lower_program`] to report.
pub fn exported_names(mut input: ProgramInput<'_>, sources: &mut Sources) -> UsedMod {
    let mut ignored = Diagnostics::new();
    let (unit, files) = load(&mut input, Usings::Skip, sources, &mut ignored);
    let tree = unit.parse(files, &Api::new(), sources, &mut ignored);
    let text = |name: &Name| unit.symbols.text(name.symbol).to_owned();
    let scripts = tree.functions.iter().filter(|function| function.kind == FunctionKind::Script);
    UsedMod {
        functions: scripts.filter_map(|script| script.name.as_ref()).map(text).collect(),
        globalvars: tree.globalvars.iter().map(text).collect(),
        name: unit.name,
        mod_type: unit.mod_type,
    }
}
