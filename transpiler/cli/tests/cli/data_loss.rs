//! A file that a script replaces is old or new, however the run ends.

use crate::{Run, Scratch};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// Leaves `save.txt` half written, through other file operations and a frame boundary.
const PARTIAL_WRITE: &str = r#"
var file = file_text_open_write("save.txt");
file_text_write_string(file, "new");
file_exists("save.txt");
string_save("", "other.txt");
file_find_first("*", 0);
wait 1;
file_text_write_string(file_text_open_write("created.txt"), "partial");
while (true) trace("running");
"#;

fn create_scratch(code: &str) -> Scratch {
    Scratch::with(&[("a.gml", code), ("data/save.txt", "old")])
}

#[test]
fn an_interrupt_or_a_closed_pipe_leaves_the_old_file() {
    for is_interrupted in [true, false] {
        let scratch = create_scratch(PARTIAL_WRITE);
        let mut command = scratch.command("run a.gml --engine vm --data data");
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "running");
        if is_interrupted {
            child.kill().unwrap();
        }
        drop(lines);
        child.wait().unwrap();
        assert_eq!(scratch.read("data/save.txt"), "old");
        assert_eq!(scratch.path("data").read_dir().unwrap().count(), 2);
    }
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let write_and_close = "file_text_write_string(file, text); file_text_close(file);";
    for code in [
        r#"string_save(text, "save.txt");"#,
        r#"ini_open("save.txt"); ini_write_string("a", "b", text); ini_close();"#,
        &format!(r#"var file = file_text_open_write("save.txt"); {write_and_close}"#),
        &format!(r#"var file = file_text_open_append("save.txt"); {write_and_close}"#),
    ] {
        let scratch = create_scratch(&format!("var text = string_repeat(\"N\", 5000); {code}"));
        let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" run a.gml --engine vm --data data";
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_gml2rs")]).current_dir(scratch.path("."));
        Run::of(&mut shell).says(1, &["cannot write \"save.txt\""]);
        assert_eq!(scratch.read("data/save.txt"), "old", "{code}");
        assert_eq!(scratch.path("data").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn the_end_of_a_run_saves_open_files_but_an_error_empties_none() {
    for (code, status, expected) in [
        (
            r#"file_text_write_string(file, "ne"); wait 1; file_text_write_string(file, "w");"#,
            0,
            "new",
        ),
        ("", 0, ""),
        (r#"throw "no data";"#, 1, "old"),
    ] {
        let scratch =
            create_scratch(&format!("var file = file_text_open_write(\"save.txt\"); {code}"));
        scratch.gml2rs("run a.gml --engine vm --data data").says(status, &[]);
        assert_eq!(scratch.read("data/save.txt"), expected);
    }
}
