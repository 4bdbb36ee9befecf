//! Lowers the files in `sources/`, and compares the IR and the messages with snapshots.
//! A `.gml` file is legacy and a `.ntgml` file modern.

mod print;

use gml2rs_ir::api::{HostFunction, HostVariable, InstanceVariable};
use gml2rs_ir::lower::{InputFile, ProgramInput, Resolver, UsedMod, lower_program};
use gml2rs_ir::stack::on_large_stack;
use gml2rs_ir::{Api, Asset, AssetKind, Dialect, Program, ProgramKind};
use gml2rs_syntax::{Diagnostics, Sources, Style};
use std::path::Path;

/// Serves `part.gml` and the mod `tools`.
struct Neighbours;

fn input_file(path: &str, text: &str, sources: &mut Sources) -> InputFile {
    let dialect = if path.ends_with(".ntgml") { Dialect::Modern } else { Dialect::Legacy };
    InputFile { file: sources.add(path, text), path: path.to_owned(), dialect, body_of: None }
}

impl Resolver for Neighbours {
    fn include(
        &mut self,
        _: &InputFile,
        path: &str,
        sources: &mut Sources,
    ) -> Result<InputFile, String> {
        let text = "#pragma include part.gml\n#macro from_part 1 + 2\nglobal.part = 1";
        Ok(input_file(path, text, sources))
    }

    fn preload(&mut self, _: &InputFile, path: &str) -> Result<(), String> {
        Err(format!("cannot find `{path}`"))
    }

    fn using(&mut self, _: &InputFile, _: &str, _: &mut Sources) -> Result<UsedMod, String> {
        Ok(UsedMod {
            name: "tools".into(),
            mod_type: "mod".into(),
            functions: vec!["tool".into()],
            globalvars: vec!["tool_count".into()],
        })
    }
}

fn api() -> Api {
    let mut api = Api::new();
    api.insert_function("sound_play", HostFunction { min_arguments: 1, max_arguments: Some(1) });
    api.insert_variable("view_xview", HostVariable { read_only: false, indexed: true });
    api.insert_variable("game_width", HostVariable { read_only: true, indexed: false });
    api.insert_instance_variable("id", InstanceVariable { read_only: true });
    api.insert_asset(Asset { name: "Player".into(), kind: AssetKind::Object, parent: None });
    api
}

fn lower(path: &str, text: &str) -> (Option<Program>, String) {
    let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
    let input = ProgramInput {
        name: "test".into(),
        mod_type: "mod".into(),
        kind: if path.starts_with("project") { ProgramKind::Project } else { ProgramKind::Mod },
        mod_extensions: !path.starts_with("project"),
        files: vec![input_file(path, text, &mut sources)],
        configuration: Some("Release".into()),
        project: Default::default(),
        resolver: &mut Neighbours,
    };
    let program = lower_program(input, &api(), &mut sources, &mut diagnostics);
    assert_eq!(program.is_none(), diagnostics.has_errors(), "{text}");
    (program, diagnostics.render(&sources, Style::Plain))
}

/// Each file's name and text.
fn source_files() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lowering/sources");
    let entries = std::fs::read_dir(folder).unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries
        .map(|entry| {
            (
                entry.file_name().into_string().unwrap(),
                std::fs::read_to_string(entry.path()).unwrap(),
            )
        })
        .collect();
    files.sort();
    files
}

#[test]
fn sources_match_their_snapshots() {
    for (name, text) in source_files() {
        let (program, report) = lower(&name, &text);
        let listing = program.as_ref().map(print::program).unwrap_or_default();
        insta::assert_snapshot!(name, report + &listing);
    }
}

#[test]
fn an_included_file_runs_first_and_once() {
    let program =
        lower("main.gml", "#pragma include part.gml\n#pragma include part.gml").0.unwrap();
    assert_eq!(program.files, ["main.gml", "part.gml"]);
    let files = program.top_level.iter().map(|function| program.functions[function.index()].file);
    assert_eq!(files.collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn the_deepest_code_allowed_fits_the_stack() {
    let source = format!("x = {}y{}", "[".repeat(490), "]".repeat(490));
    assert_eq!(on_large_stack(|| lower("deep.ntgml", &source).1), "");
}

#[test]
fn a_long_chain_of_enums_meets_the_limit() {
    let source: String = (0..2000).map(|n| format!("enum E{n} {{ a = E{}.a }}\n", n + 1)).collect();
    assert!(on_large_stack(|| lower("enums.ntgml", &source).1).contains("deeper than the limit"));
}

#[test]
fn an_assignment_has_a_limit_on_its_indexes() {
    let report = |indexes| lower("grid.ntgml", &format!("a{} = 1", "[0]".repeat(indexes))).1;
    assert_eq!(report(32), "");
    assert!(report(33).contains("more than the limit of 32 indexes"));
}

#[test]
fn a_function_has_limits_on_its_waits() {
    let problem = |source: String| {
        let mut program = lower("waits.ntgml", &source).0.unwrap();
        gml2rs_ir::suspension::resolve(&mut program).err().map(|error| error.message)
    };
    assert_eq!(problem("wait 1;".repeat(10_000)), None);
    assert!(problem("wait 1;".repeat(10_001)).unwrap().contains("limit of 10000 places"));
    let locals = (0..400).map(|n| format!("v{n}")).collect::<Vec<_>>();
    let (declared, used) = (locals.join(" = 0, "), locals.join(", "));
    let source = format!("var {declared} = 0; {} x = [{used}];", "wait 1;".repeat(400));
    assert!(problem(source).unwrap().starts_with("waits.ntgml:1: `top_level` keeps more than"));
}

/// Splices pieces of the sources at random. `lower` checks that each gives a program or an error.
#[test]
fn damaged_sources_never_panic() {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let rounds = std::env::var("GML2RS_FUZZ_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap());
    for (name, text) in source_files() {
        for _ in 0..rounds {
            let mut pieces: Vec<_> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
            for _ in 0..=below(3) {
                let (to, from) = (below(pieces.len()), below(pieces.len()));
                pieces[to] = if below(3) == 0 { "" } else { pieces[from] };
            }
            lower(&name, &pieces.concat());
        }
    }
}
