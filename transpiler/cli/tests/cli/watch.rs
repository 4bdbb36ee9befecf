use crate::Scratch;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

#[test]
fn an_edit_is_taken_in_after_one_that_does_not_compile() {
    let scratch =
        Scratch::with(&[("a.gml", "global.word = \"kept\"; function step() { trace(missing); }")]);
    // The frames only bound a run that fails.
    let mut command = scratch.command("run a.gml --watch --frames 7200");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut wait_for = |part| assert!(errors.any(|line| line.contains(part)), "no `{part}`");

    wait_for("`missing` is not set");
    scratch.write("a.gml", "function step() { trace(; }");
    wait_for("cannot reload");
    scratch.write("a.gml", "function step() { trace(global.word); game_end(); }");
    let mut output = String::new();
    child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
    assert_eq!(output.trim_end(), "kept");
    wait_for("note: reloaded `a`");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn native_code_cannot_be_watched() {
    let scratch = Scratch::with(&[("a.gml", "")]);
    scratch.gml2rs("run a.gml --watch --engine native").says(2, &["needs an interpreter"]);
}
