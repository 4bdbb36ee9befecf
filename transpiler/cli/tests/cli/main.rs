//! Runs the `gml2rs` command as a user would, on files in a scratch folder.

mod api_files;
mod commands;
#[cfg(unix)]
mod data_loss;
mod exit_status;
mod foreign_mods;
mod getting_started;
mod mock_host;
mod mod_folders;
mod native;
mod odd_files;
mod projects;
#[cfg(unix)]
mod toolchain;
mod watch;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Every test uses it, so that the runtime is compiled once.
fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("gml2rs-cache")
}

struct Scratch(tempfile::TempDir);

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    output: String,
    errors: String,
}

impl Scratch {
    fn with(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gml2rs"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("GML2RS_CACHE", shared_cache());
        command
    }

    fn gml2rs(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The lines that a run on the VM prints, joined by commas.
    #[track_caller]
    fn printed(&self, arguments: &str) -> String {
        self.gml2rs(&format!("run --engine vm {arguments}")).lines()
    }
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().expect("no signal ends it"),
            output: text(output.stdout),
            errors: text(output.stderr).replace('\\', "/"),
        }
    }

    #[track_caller]
    fn lines(&self) -> String {
        assert_eq!(self.status, 0, "{}", self.errors);
        self.output.lines().collect::<Vec<_>>().join(", ")
    }

    #[track_caller]
    fn says(&self, status: i32, parts: &[&str]) {
        assert_eq!(self.status, status, "{}", self.errors);
        for part in parts {
            assert!(self.errors.contains(part), "`{part}` is not in:\n{}", self.errors);
        }
    }
}
