//! Runs the suites of GameMaker's test framework that need no game engine, unmodified.
//!
//! It succeeds if, on each engine, the tests that do not pass are exactly those in the docs.

mod project;

use clap::Parser;
use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

const ENGINES: [&str; 3] = ["native", "vm", "tree"];

#[rustfmt::skip]
const SUITES: [&str; 29] = [
    "AccessorExpressions", "Array", "Base64", "Buffer", "BufferUtf8", "ConstantFolding",
    "Constructor", "DataStructuresGrid", "DataStructuresList", "DataStructuresMap",
    "DataStructuresPriority", "DataStructuresQueue", "DataStructuresStack", "DataTypes", "DateTime",
    "File", "Ini", "Json", "Maths", "Matrix", "Nameof", "Random", "Script", "StatementExpressions",
    "String", "TimeSource", "UnaryUpdateExpressions", "Variable", "WeakRefs",
];

/// An upper bound: the prelude calls `game_end` after the last test.
const MAX_FRAMES: &str = "100000";
/// The prelude's last line of output.
const END_MARKER: &str = "all tests have run";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs GameMaker's test suites, and compares the results with docs/gamemaker-tests.md.
#[derive(Parser)]
struct Arguments {
    /// A checkout of YoYoGames/GM-TestFramework
    checkout: PathBuf,
    #[arg(value_parser = ENGINES, default_values = ENGINES)]
    engines: Vec<String>,
    /// Runs only this suite; may be repeated
    #[arg(long = "suite", value_name = "NAME", value_parser = SUITES)]
    suites: Vec<String>,
    /// Writes the assembled project here, and keeps it
    #[arg(long, value_name = "DIRECTORY")]
    output_directory: Option<PathBuf>,
}

/// A line that the prelude printed.
struct TestResult<'a> {
    verdict: &'a str,
    suite: &'a str,
    kind: &'a str,
    name: &'a str,
    failure: &'a str,
}

fn main() -> ExitCode {
    match run_suites(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Returns whether every engine's results match the docs.
fn run_suites(arguments: Arguments) -> Result<bool> {
    let Arguments { checkout, engines, suites, output_directory } = arguments;
    let is_selected = |suite: &&str| suites.is_empty() || suites.iter().any(|name| name == suite);
    let suites: Vec<&str> = SUITES.into_iter().filter(is_selected).collect();
    let project_directory = tempfile::tempdir()?;
    let project = output_directory.as_deref().unwrap_or(project_directory.path());
    project::write_project(project, &checkout.join("projects/xUnit"), &suites)?;

    // Read at run time, since a package of this crate does not contain the docs.
    let docs = fs::read_to_string(resolve_workspace_path("docs/gamemaker-tests.md"))?;
    let mut expected = parse_documented_results(&docs);
    expected.retain(|[_, suite, _]| suites.contains(suite));
    let mut matches_docs = true;
    for engine in &engines {
        matches_docs &= report_results(engine, &run_project(engine, project)?, expected.clone());
    }
    Ok(matches_docs)
}

fn resolve_workspace_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Returns the project's standard output.
fn run_project(engine: &str, project: &Path) -> Result<String> {
    let data_directory = tempfile::tempdir()?;
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--package", "gml2rs", "--manifest-path"])
        .arg(resolve_workspace_path("Cargo.toml"))
        .args(["--", "run", "--engine", engine, "--frames", MAX_FRAMES, "--seed", "0"])
        .arg(project)
        .args(["--data".as_ref(), data_directory.path().as_os_str()])
        .stderr(Stdio::inherit())
        .output()?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    if !output.status.success() || !text.lines().any(|line| line == END_MARKER) {
        return Err(format!("the run on `{engine}` ended early, with {}", output.status).into());
    }
    Ok(text)
}

/// Returns `None` for a line that a suite printed itself.
fn parse_result(line: &str) -> Option<TestResult<'_>> {
    let [verdict, suite, kind, name, failure] =
        line.splitn(5, '\t').collect::<Vec<_>>().try_into().ok()?;
    Some(TestResult { verdict, suite, kind, name, failure })
}

/// The verdict, suite and name in each row of the docs' table of tests that do not pass.
fn parse_documented_results(docs: &str) -> BTreeSet<[&str; 3]> {
    let rows = docs.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    rows.filter_map(|cells| match cells[..] {
        ["", verdict @ ("fail" | "graphics"), suite, name, _, ""] => {
            Some([verdict, suite, name.trim_matches('`')])
        }
        _ => None,
    })
    .collect()
}

/// Prints the totals and each difference from `expected`, and returns whether there is none.
fn report_results<'a>(engine: &str, output: &'a str, mut expected: BTreeSet<[&'a str; 3]>) -> bool {
    let results: Vec<TestResult<'_>> = output.lines().filter_map(parse_result).collect();
    for kind in ["fact", "theory", "async"] {
        let counts = ["pass", "fail", "skip", "graphics"].map(|verdict| {
            let matching = results.iter().filter(|it| (it.kind, it.verdict) == (kind, verdict));
            format!("{} {verdict}", matching.count())
        });
        println!("{engine}, {kind}: {}", counts.join(", "));
    }
    let mut matches_docs = true;
    for TestResult { verdict, suite, name, failure, .. } in results {
        // Only a suite's own platform filter produces `skip`.
        if !matches!(verdict, "pass" | "skip") && !expected.remove(&[verdict, suite, name]) {
            println!("  not in the docs: {verdict} {suite} `{name}` {failure}");
            matches_docs = false;
        }
    }
    for [verdict, suite, name] in &expected {
        println!("  only in the docs: {verdict} {suite} `{name}`");
    }
    matches_docs && expected.is_empty()
}
