//! How native runs find their tools and share the cache. A shell script mocks rustc and cargo.

use crate::{Run, Scratch};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

const LINKER_VARIABLE: &str = "CARGO_TARGET_MOCK_HOST_LINKER";

/// Has `tools/rustc` and `tools/cargo`, which append their arguments to `tools/log`.
fn create_mock_toolchain() -> Scratch {
    let scratch = Scratch::with(&[("a.gml", "trace(1);"), ("tools/log", "")]);
    for tool in ["tools/rustc", "tools/cargo"] {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/mock_tool.sh");
        symlink(script, scratch.path(tool)).unwrap();
    }
    scratch
}

fn create_run_command(scratch: &Scratch) -> Command {
    let mut command = scratch.command("run a.gml");
    command.env("GML2RS_CACHE", "cache").env("CARGO_HOME", scratch.path("home"));
    command.env("RUSTC", "./tools/rustc").env("CARGO", "tools/cargo");
    command
}

fn lock_cache(scratch: &Scratch, name: &str) -> File {
    std::fs::create_dir_all(scratch.path("cache")).unwrap();
    let file = File::create(scratch.path(&format!("cache/gml2rs-{name}.lock"))).unwrap();
    file.lock().unwrap();
    file
}

#[test]
fn relative_tool_paths_start_at_the_current_directory() {
    let scratch = create_mock_toolchain();
    let run = Run::of(create_run_command(&scratch).env(LINKER_VARIABLE, "tools/linker"));
    assert_eq!(run.lines(), "mock program");
    let log = scratch.read("tools/log");
    let linker = scratch.path("tools").canonicalize().unwrap().join("linker");
    assert!(log.contains(&format!("linker={}", linker.display())), "{log}");
    assert!(log.contains(" build "), "{log}");
}

#[test]
fn rustc_gets_the_linker_from_cargos_configuration() {
    let scratch = create_mock_toolchain();
    scratch.write("home/config.toml", "[target.mock-host]\nlinker = 'custom-cc'");
    assert_eq!(Run::of(&mut create_run_command(&scratch)).lines(), "mock program");
    assert!(scratch.read("tools/log").contains("-C linker=custom-cc"));
}

#[test]
fn a_run_whose_runtime_is_ready_ignores_other_builders() {
    let scratch = create_mock_toolchain();
    Run::of(&mut create_run_command(&scratch)).says(0, &["Compiling the runtime"]);
    let _lock = lock_cache(&scratch, "builders");
    scratch.write("a.gml", "trace(2);");
    let mut child =
        create_run_command(&scratch).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let first_message = BufReader::new(child.stderr.take().unwrap()).lines().next();
    assert_eq!(first_message.map(Result::unwrap), None);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_run_that_waits_for_a_lock_says_so_in_a_log() {
    for name in ["builders", "users"] {
        let scratch = create_mock_toolchain();
        let lock = lock_cache(&scratch, name);
        let mut child = create_run_command(&scratch)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
        let message = messages.next().unwrap().unwrap();
        assert!(message.contains("Waiting for another gml2rs"), "{message}");
        drop(lock);
        assert!(child.wait().unwrap().success());
    }
}
