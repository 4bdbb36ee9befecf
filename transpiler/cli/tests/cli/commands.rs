//! The commands' output and exit statuses, where no Rust compiler is needed.

use crate::Scratch;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const TICKER: &str = r#"
function init() { trace("init"); wait 2; trace("woke"); }
function step() { trace(current_frame); }
function cleanup() { trace("cleanup"); }
"#;

#[test]
fn a_run_is_the_start_then_frames_then_cleanup() {
    let scratch = Scratch::with(&[("ticker.gml", TICKER)]);
    assert_eq!(scratch.printed("ticker.gml"), "init, 1, woke, 2, cleanup");
    assert_eq!(scratch.printed("ticker.gml --frames 0"), "init, cleanup");
    assert_eq!(scratch.printed("ticker.gml --frames 3"), "init, 1, woke, 2, 3, cleanup");
}

#[test]
fn a_script_that_always_waits_is_stopped_with_a_note() {
    let scratch = Scratch::with(&[("idle.gml", "while (true) wait 1;")]);
    scratch.gml2rs("run idle.gml --engine tree").says(0, &["stopped after 10000 frames"]);
}

#[test]
fn an_uncaught_error_ends_its_thread_and_sets_the_status() {
    let code = "function boom() { throw \"bang\"; }\nif (fork()) { wait 1; trace(\"on\"); exit; }\nboom();";
    let run = Scratch::with(&[("boom.gml", code)]).gml2rs("run boom.gml --engine vm");
    assert_eq!((run.status, &*run.output), (1, "on\n"));
    assert_eq!(
        run.errors,
        "error: bang\n    at boom (boom.gml:1)\n    at top_level (boom.gml:3)\n"
    );
}

#[test]
fn a_seed_repeats_a_run() {
    let scratch = Scratch::with(&[("dice.gml", "randomize(); trace(irandom(1000000000));")]);
    assert_eq!(scratch.printed("dice.gml --seed 7"), scratch.printed("dice.gml --seed 7"));
    assert_ne!(scratch.printed("dice.gml --seed 7"), scratch.printed("dice.gml --seed 8"));
}

#[test]
fn a_line_reaches_a_pipe_while_the_program_computes() {
    let scratch = Scratch::with(&[("spin.gml", "trace(\"early\"); while (true) {}")]);
    let mut command = scratch.command("run spin.gml --engine vm");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(line.unwrap().unwrap(), "early");
}

#[test]
fn wrong_usage_has_status_2() {
    let scratch = Scratch::with(&[("notes.md", ""), ("ok.gml", "")]);
    scratch
        .gml2rs("check notes.md")
        .says(2, &["unsupported file extension", "help: pass a `.gml`"]);
    scratch.gml2rs("check ok.gml missing.gml").says(2, &["cannot read `missing.gml`"]);
    scratch.gml2rs("check ok.gml --api nowhere").says(2, &["cannot read `nowhere`"]);
    scratch.gml2rs("run ok.gml --frames soon").says(2, &["--frames"]);
}

#[test]
fn check_writes_json() {
    let scratch = Scratch::with(&[("typo.gml", "var a = 1;\nvar b = flor(a);")]);
    let run = scratch.gml2rs("check typo.gml --message-format json");
    assert_eq!((run.status, &*run.errors), (1, ""));
    let message: serde_json::Value = serde_json::from_str(&run.output).unwrap();
    insta::assert_snapshot!(format!("{message:#}"));
}

#[test]
fn the_dialect_follows_the_name_unless_it_is_given() {
    let code = "trace(string_length(\"a\\nb\"));";
    let scratch = Scratch::with(&[("a.gml", code), ("a.MOD.GML", code), ("a.mod.ntgml", code)]);
    let runs = ["a.gml", "a.MOD.GML", "a.mod.ntgml", "a.gml --dialect legacy"];
    assert_eq!(runs.map(|arguments| scratch.printed(arguments)), ["3", "4", "3", "4"]);
}

#[test]
fn dump_lists_each_engines_form() {
    let scratch = Scratch::with(&[("ticker.gml", TICKER)]);
    let [vm, tree] =
        ["vm", "tree"].map(|it| scratch.gml2rs(&format!("dump ticker.gml --engine {it}")));
    assert!(vm.lines().contains("cleanup") && tree.lines().contains("cleanup"));
    assert_ne!(vm.output, tree.output);
}

#[test]
fn scripts_read_their_folder_and_write_the_data_folder() {
    let code = "var from = file_text_open_read(\"in.txt\"), to = file_text_open_write(\"out.txt\");
                file_text_write_string(to, file_text_read_string(from)); file_text_close(to);";
    let scratch = Scratch::with(&[("game/copy.gml", code), ("game/in.txt", "hello")]);
    scratch.gml2rs("run game/copy.gml --engine vm --data saves").says(0, &[]);
    assert_eq!(scratch.read("saves/out.txt"), "hello");
    assert!(!scratch.path("game/out.txt").exists());
}

#[test]
fn debugbc_writes_a_listing_beside_each_source() {
    let scratch = Scratch::with(&[
        ("mods/a.mod.gml", "#pragma include parts/b.gml\n#define init\ntrace(helper());"),
        ("mods/parts/b.gml", "#define helper\nreturn 7;"),
    ]);
    assert_eq!(scratch.printed("mods/a.mod.gml --debugbc"), "7");
    let (own, included) = (scratch.read("mods/a.mod.gmlbc"), scratch.read("mods/parts/b.gmlbc"));
    assert!(own.contains("#define init\n") && !own.contains("#define helper\n"), "{own}");
    assert!(included.contains("#define helper\n// locals:\n0    L2"), "{included}");
}

#[test]
fn the_command_describes_itself() {
    let scratch = Scratch::with(&[]);
    assert_eq!(scratch.gml2rs("--version").lines(), concat!("gml2rs ", env!("CARGO_PKG_VERSION")));
    assert!(scratch.gml2rs("--help").lines().contains("gml2rs run hello.gml"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(scratch.gml2rs(&format!("completions {shell}")).lines().contains("transpile"));
    }
}

#[test]
fn a_pipe_gets_no_colour_unless_it_is_forced() {
    let scratch = Scratch::with(&[("a.gml", "x = (")]);
    let errors = |force| {
        let mut command = scratch.command("check a.gml");
        command.env_clear().envs(force);
        crate::Run::of(&mut command).errors
    };
    assert!(!errors(None).contains('\x1b'));
    assert!(errors(Some(("CLICOLOR_FORCE", "1"))).contains('\x1b'));
}

#[test]
fn a_run_goes_on_after_one_thread_fills_memory_but_not_for_ever() {
    let code = "function step() { trace(current_frame); var a = []; while (true) a = [a, 1, 2]; }";
    let scratch = Scratch::with(&[("hog.gml", code)]);
    let run = scratch.gml2rs("run hog.gml --engine vm --memory-limit 2 --frames 100");
    run.says(1, &["the limit is 2 MiB", "hog.gml:1", "stopped after 3 frames"]);
    assert_eq!(run.output, "1\n2\n3\n");
}
