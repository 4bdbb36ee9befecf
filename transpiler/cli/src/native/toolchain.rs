//! The user's Rust compiler.

use crate::Error;
use cargo_config2::{Config, PathAndArgs, ResolveOptions};
use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// How much of a tool's complaint is passed on.
const MAX_SHOWN_LINES: usize = 80;
const ALTERNATIVE: &str = "`gml2rs run --engine vm` runs GML with no Rust toolchain";

pub(super) struct Toolchain {
    /// All that `rustc -vV` prints.
    pub version: String,
    pub host: String,
}

impl Toolchain {
    /// Asks from `folder`, so that a `rust-toolchain.toml` around the user's files has no say.
    pub fn find(folder: &Path) -> Result<Toolchain, Error> {
        let output = tool("RUSTC", "rustc").arg("-vV").current_dir(folder).output();
        let output = output.map_err(|error| missing("rustc", &error))?;
        let version = String::from_utf8_lossy(&output.stdout).into_owned();
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let complaint = || missing("rustc", &String::from_utf8_lossy(&output.stderr).trim());
        Ok(Toolchain { host: host.ok_or_else(complaint)?.to_owned(), version })
    }

    pub fn rustc(&self) -> Command {
        tool("RUSTC", "rustc")
    }

    /// The linker that cargo uses in `directory`, if one is configured.
    pub fn find_linker(&self, directory: &Path) -> Result<Option<PathBuf>, Error> {
        let options = ResolveOptions::default()
            .rustc(PathAndArgs::new(self.rustc().get_program()))
            .host_triple(&self.host)
            .env(std::env::vars_os().chain(self.get_linker_override()));
        let config = Config::load_with_options(directory, options);
        config.and_then(|config| config.linker(&self.host)).map_err(|error| {
            let causes =
                std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
            let causes: Vec<_> = causes.map(ToString::to_string).collect();
            Error::new(format!("cannot read cargo's configuration: {}", causes.join(": ")))
        })
    }

    /// The name and value of cargo's environment variable for the linker, if it is set.
    fn get_linker_override(&self) -> Option<(OsString, OsString)> {
        let target = self.host.to_uppercase().replace(['-', '.'], "_");
        let variable = format!("CARGO_TARGET_{target}_LINKER");
        resolve_program(&variable).map(|program| (variable.into(), program))
    }

    /// A cargo that uses the same rustc, plainly. The user's registry settings still apply.
    pub fn cargo(&self) -> Command {
        let mut cargo = tool("CARGO", "cargo");
        cargo.env("RUSTC", self.rustc().get_program()).envs(self.get_linker_override());
        // Each of these, set and empty, overrides the configuration files too.
        for variable in ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"] {
            cargo.env(variable, "");
        }
        cargo
    }
}

/// The program that `variable` names. Tools run in the cache, so a relative path is made absolute.
/// A bare name stays as it is, for a search of `PATH`.
fn resolve_program(variable: &str) -> Option<OsString> {
    let program = std::env::var_os(variable).filter(|program| !program.is_empty())?;
    let has_directory = Path::new(&program).components().count() > 1;
    Some(match std::path::absolute(&program) {
        Ok(path) if has_directory => path.into(),
        _ => program,
    })
}

fn tool(variable: &str, default: &str) -> Command {
    let mut command = Command::new(resolve_program(variable).unwrap_or_else(|| default.into()));
    command.stdin(Stdio::null());
    command
}

/// `name=path`, for a path in any encoding.
pub(super) fn join_argument(name: &str, path: &Path) -> OsString {
    OsString::from_iter([name.as_ref(), "=".as_ref(), path.as_os_str()])
}

pub(super) fn missing(tool: &str, cause: &dyn Display) -> Error {
    Error::new(format!(
        "native code needs Rust, and `{tool}` cannot be run: {cause}\n\
         help: install it from https://rustup.rs; {ALTERNATIVE}"
    ))
}

pub(super) fn succeeded(failure: &str, output: &Output) -> Result<(), Error> {
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let shown: Vec<_> = complaint.lines().take(MAX_SHOWN_LINES).collect();
    Err(Error::new(format!(
        "{failure} ({})\n{}\nhelp: {ALTERNATIVE}",
        output.status,
        shown.join("\n")
    )))
}
