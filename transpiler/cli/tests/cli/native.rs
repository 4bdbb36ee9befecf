//! The commands that generate Rust, and those that compile it.

use crate::{Run, Scratch};
use gml2rs::native::{self, Cache};
use gml2rs_project::{Input, load};
use gml2rs_runner::RunOptions;
use std::path::Path;
use std::process::Command;

const COUNTER: &str = "function step() { trace(current_frame); }\nwait 2; throw \"late\";";

#[test]
fn a_native_run_follows_edits_and_ignores_the_cargo_setup_around_it() {
    let scratch = Scratch::with(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"missing\"]"),
        ("rust-toolchain.toml", "[toolchain]\nchannel = \"none\""),
        ("a.gml", "trace(1);"),
    ]);
    let run = || Run::of(scratch.command("run a.gml").env("RUSTFLAGS", "--no-such-flag")).lines();
    assert_eq!(run(), "1");
    scratch.write("a.gml", "trace(2);");
    std::thread::scope(|scope| {
        let parallel = [scope.spawn(run), scope.spawn(run)];
        assert_eq!(parallel.map(|thread| thread.join().unwrap()), ["2", "2"]);
    });
}

#[test]
fn a_built_executable_stands_alone() {
    let scratch = Scratch::with(&[("counter.gml", COUNTER)]);
    scratch.gml2rs("build counter.gml -o counter.exe").says(0, &[]);
    let run =
        |arguments: &[&str]| Run::of(Command::new(scratch.path("counter.exe")).args(arguments));
    assert_eq!(run(&["--frames=1", "--seed", "3"]).lines(), "1");
    assert_eq!(run(&[]), scratch.gml2rs("run counter.gml --engine vm"));
    run(&["--frames"]).says(2, &["`--frames` needs a value"]);
}

#[test]
fn compare_runs_a_project_on_every_engine() {
    let run = crate::projects::game().gml2rs("compare game.yyp --frames 2");
    assert_eq!(run.lines(), "native, vm and tree agree: 24 lines of output, exit status 0");
}

#[test]
fn several_bundles_share_an_executable() {
    let bundles = [("a \"quoted\" name", "trace(1);"), ("b", "show_debug_message([2]);")].map(
        |(name, text)| {
            let input = Input::Text { name, file: "a.gml", text, directory: Path::new(".") };
            (name, load(input, &Default::default()).bundle.unwrap())
        },
    );
    let cache = Cache::at(&crate::shared_cache()).unwrap();
    let options = native::Options { optimise: false, deny_warnings: true, ..Default::default() };
    let named = bundles.iter().map(|(name, bundle)| (*name, bundle));
    let executable = native::compile_several(named, &options, &cache).unwrap();
    let settings = RunOptions { collect_at_every_chance: true, ..RunOptions::default() };
    let outputs =
        bundles.map(|(name, _)| executable.capture(Some(name), &settings).unwrap().output);
    assert_eq!(outputs, ["1\n", "[ 2 ]\n"]);
}

#[test]
fn with_no_toolchain_the_vm_is_suggested() {
    let scratch = Scratch::with(&[("a.gml", "")]);
    let run = Run::of(scratch.command("run a.gml").env("RUSTC", scratch.path("no-rustc")));
    run.says(1, &["native code needs Rust", "--engine vm"]);
}

#[test]
fn output_replaces_no_source_and_survives_a_failed_run() {
    let scratch = Scratch::with(&[("main.txt", "/loadmod a"), ("a.mod.gml", "trace(1)")]);
    for command in ["transpile . -o a.mod.gml", "transpile . -o ./main.txt", "build . -o main.txt"]
    {
        scratch.gml2rs(command).says(2, &["names a source file"]);
    }
    assert_eq!(scratch.read("main.txt"), "/loadmod a");

    scratch.gml2rs("transpile . -o out.rs").says(0, &[]);
    let rust = scratch.gml2rs("transpile .").output;
    assert!(rust.contains("pub fn bundle()"), "{rust}");
    scratch.write("a.mod.gml", "trace(");
    scratch.gml2rs("transpile . -o out.rs").says(1, &["a.mod.gml:1"]);
    assert_eq!(scratch.read("out.rs"), rust);
}

#[test]
fn the_example_mod_folder_clears_its_arena() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/mod-folder");
    let run = Run::of(Scratch::with(&[]).command("run").arg(example));
    run.says(0, &[]);
    insta::assert_snapshot!(run.output);
}
