//! The `gml2rs` under test, and the folder in which the benchmark builds things.

use crate::measure;
use anyhow::{Context, Result, ensure};
use std::env::consts::EXE_EXTENSION;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

/// The checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is in a workspace")
}

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Writes a file, and any folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| fs::write(path, contents));
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub struct Workshop {
    gml2rs: PathBuf,
    folder: PathBuf,
}

impl Workshop {
    /// Builds the checkout's `gml2rs`, unless another is given.
    pub fn open(gml2rs: Option<&Path>) -> Result<Workshop> {
        let gml2rs = match gml2rs {
            Some(given) => path::absolute(given)?,
            None => build_gml2rs()?,
        };
        let workshop = Workshop { gml2rs, folder: root().join("target").join("bench") };
        fs::create_dir_all(&workshop.folder)?;
        // So that no timed command has to compile the runtime.
        eprintln!("Preparing the runtime");
        workshop.build_source("warm_up", "show_debug_message(1);")?;
        Ok(workshop)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    pub fn executable(&self, name: &str) -> PathBuf {
        self.path(name).with_extension(EXE_EXTENSION)
    }

    pub fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.path(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    pub fn gml2rs(&self, subcommand: &str, input: &Path) -> Command {
        let mut command = Command::new(&self.gml2rs);
        command.arg(subcommand).arg(input);
        command
    }

    /// Runs `gml2rs build`, and gives a command that runs the result.
    pub fn build(&self, name: &str, input: &Path) -> Result<Command> {
        let executable = self.executable(name);
        measure::run(self.gml2rs("build", input).arg("-o").arg(&executable))?;
        Ok(Command::new(executable))
    }

    fn build_source(&self, name: &str, source: &str) -> Result<Command> {
        let script = self.path(format!("{name}.ntgml"));
        write(&script, source)?;
        self.build(name, &script)
    }

    /// Builds a script that uses the macro `SIZE`.
    pub fn build_sized(&self, name: &str, source: &str, size: u64) -> Result<Command> {
        self.build_source(&format!("{name}_{size}"), &format!("{source}\n#macro SIZE {size}\n"))
    }
}

fn build_gml2rs() -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.current_dir(root()).args(["build", "--release", "--package=gml2rs"]);
    cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo could not build gml2rs");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let executable = |message: serde_json::Value| message["executable"].as_str().map(PathBuf::from);
    messages.map_while(Result::ok).find_map(executable).context("cargo named no executable")
}
