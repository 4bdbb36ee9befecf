//! Cargo packages outside the workspace, with the default profiles that a user's game has.

use crate::measure::{self, Usage};
use crate::workshop::{self, Workshop, root};
use anyhow::Result;
use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Package {
    pub folder: PathBuf,
    /// Shared by all these packages, so that they compile the gml2rs crates once.
    target: PathBuf,
}

/// A path for a manifest. A JSON string is a TOML string.
fn in_checkout(folder: &str) -> Result<String> {
    Ok(serde_json::to_string(&root().join(folder))?)
}

fn gml_dependencies() -> Result<String> {
    Ok(format!(
        "[dependencies]\ngml2rs-macros.path = {}\ngml2rs-runtime.path = {}\n\n\
         [build-dependencies]\ngml2rs-build.path = {}\n",
        in_checkout("macros")?,
        in_checkout("runtime")?,
        in_checkout("transpiler/codegen")?,
    ))
}

impl Package {
    /// A package with no source yet. `dependencies` is part of a manifest.
    pub fn new(workshop: &Workshop, name: &str, dependencies: &str) -> Result<Package> {
        let folder = workshop.empty_folder(&format!("packages/{name}"))?;
        let package = Package { folder, target: workshop.path("cargo") };
        let head = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[workspace]\n");
        package.write("Cargo.toml", format!("{head}\n{dependencies}"))?;
        package.write("Cargo.lock", workshop::read(&root().join("Cargo.lock"))?)?;
        Ok(package)
    }

    /// One that depends on the checkout's runtime, macros and build script API.
    pub fn with_gml(workshop: &Workshop, name: &str) -> Result<Package> {
        Package::new(workshop, name, &gml_dependencies()?)
    }

    /// The same, with the interpreters.
    pub fn with_interpreter(workshop: &Workshop, name: &str) -> Result<Package> {
        let path = in_checkout("transpiler/interpreter")?;
        let interpreter = format!("\n[dependencies.gml2rs-interpreter]\npath = {path}\n");
        Package::new(workshop, name, &(gml_dependencies()? + &interpreter))
    }

    /// The same as [`Package::with_gml`], with the standalone runner.
    pub fn with_runner(workshop: &Workshop, name: &str) -> Result<Package> {
        let path = in_checkout("runtime/runner")?;
        let runner = format!("\n[dependencies.gml2rs-runner]\npath = {path}\n");
        Package::new(workshop, name, &(gml_dependencies()? + &runner))
    }

    pub fn write(&self, file: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
        workshop::write(&self.folder.join(file), contents)
    }

    /// `steps` are Rust statements, which may use `Build` and `?`.
    pub fn write_build_script(&self, steps: &str) -> Result<()> {
        let head = "use gml2rs_build::{Build, Error};\n\nfn main() -> Result<(), Error>";
        self.write("build.rs", format!("{head} {{\n{steps}\nOk(())\n}}\n"))
    }

    pub fn build(&self, profile: &str) -> Result<Usage> {
        eprintln!("Building {}", self.folder.display());
        let mut cargo = workshop::cargo();
        cargo.current_dir(&self.folder).args(["build", "--quiet", "--profile", profile]);
        Ok(measure::run(cargo.arg("--target-dir").arg(&self.target))?.0)
    }

    /// Runs a binary of the release build.
    pub fn command(&self, binary: &str) -> Command {
        Command::new(self.target.join("release").join(binary).with_extension(EXE_EXTENSION))
    }
}
