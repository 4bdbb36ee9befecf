//! Compiles the copy of the libraries' source that the build script put in this executable.

use super::cache::{self, Kind, Lease};
use super::toolchain::{self, Toolchain, join_argument};
use super::write_files;
use crate::error::{Context, Error};
use crate::progress::Progress;
use cargo_metadata::{Artifact, Message};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

static RUNTIME: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));
static INTERPRETER: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/interpreter.rs"));
static LOCK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lock.toml"));

/// Its profile leaves nothing to the user's settings.
const WORKSPACE: &str = r#"
workspace = { members = ["gml2rs-*"], resolver = "3" }

[profile.gml2rs]
inherits = "release"
opt-level = 3
panic = "abort"
lto = false
codegen-units = 16
debug = false
debug-assertions = false
overflow-checks = false
incremental = false
"#;

/// What a program is linked with.
#[derive(Clone, Copy, Default)]
pub(super) enum Libraries {
    #[default]
    Runtime,
    /// For a program that loads mods, which may not exist yet.
    WithInterpreter,
}

impl Libraries {
    /// The crates that the program names.
    pub fn crates(self) -> &'static [&'static str] {
        match self {
            Libraries::Runtime => &["gml2rs_runtime", "gml2rs_runner"],
            Libraries::WithInterpreter => {
                &["gml2rs_runtime", "gml2rs_runner", "gml2rs_interpreter"]
            }
        }
    }

    fn files(self) -> impl Iterator<Item = (&'static str, &'static [u8])> {
        let more = if matches!(self, Libraries::WithInterpreter) { INTERPRETER } else { &[] };
        RUNTIME.iter().chain(more).copied().chain([("Cargo.toml", WORKSPACE.as_bytes())])
    }

    /// Leaves out the lock file, most of which is about other crates.
    pub fn key(self, toolchain: &Toolchain) -> String {
        let sources = self.files().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        cache::key(sources.chain([toolchain.version.as_bytes()]))
    }
}

/// The folder that holds the libraries and all that they depend on.
pub(super) fn libraries(
    wanted: Libraries,
    key: &str,
    toolchain: &Toolchain,
    lease: &Lease,
) -> Result<PathBuf, Error> {
    lease.find_or_build_exclusively(Kind::Runtime, key, |work, finished| {
        let progress = Progress::long(match wanted {
            Libraries::Runtime => "Compiling the runtime, which is needed only once",
            Libraries::WithInterpreter => {
                "Compiling the runtime and the interpreter, which are needed only once"
            }
        });
        write_files(work, wanted.files().chain([("Cargo.lock", LOCK)]))?;
        // Building this executable has usually fetched every dependency.
        let mut fetch = toolchain.cargo();
        fetch.current_dir(work).args(["fetch", "--offline", "--target", &toolchain.host]);
        let offline = fetch.output().is_ok_and(|output| output.status.success());
        let mut cargo = toolchain.cargo();
        cargo.args(offline.then_some("--offline"));
        build_libraries(cargo, &toolchain.host, work, finished, &progress)
    })
}

/// Builds the workspace in `work`, and copies its libraries to `output_directory`.
fn build_libraries(
    mut cargo: Command,
    target: &str,
    work: &Path,
    output_directory: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    let log = work.join("cargo.log");
    cargo.current_dir(work).args(["build", "--quiet", "--profile=gml2rs", "--target-dir=target"]);
    cargo.args(["--message-format=json-render-diagnostics", "--target", target]);
    cargo.env("CARGO_BUILD_BUILD_DIR", "target");
    cargo.stdout(Stdio::piped()).stderr(File::create(&log).cannot("write", &log)?);
    let mut child = cargo.spawn().map_err(|error| toolchain::missing("cargo", &error))?;

    let mut artifacts = Vec::new();
    let messages = Message::parse_stream(BufReader::new(child.stdout.take().expect("it is piped")));
    for message in messages.map_while(Result::ok) {
        if let Message::CompilerArtifact(artifact) = message
            && !artifact.target.is_custom_build()
        {
            progress.detail(format!("built {}", artifact.target.name));
            artifacts.push(artifact);
        }
    }
    let mut output = child.wait_with_output().cannot("run cargo in", work)?;
    output.stderr = fs::read(&log).cannot("read", &log)?;
    toolchain::succeeded("cargo could not compile the runtime", &output)?;
    artifacts.iter().try_for_each(|artifact| copy_artifact(artifact, output_directory))
}

/// Copies the `.rmeta` too, since cargo may leave the metadata out of the `.rlib`. rustc pairs the
/// two by file stem, and cargo drops the hash from only one of them.
fn copy_artifact(artifact: &Artifact, output_directory: &Path) -> Result<(), Error> {
    let rlib = artifact.filenames.iter().find(|path| path.extension() == Some("rlib"));
    for source in artifact.filenames.iter().filter(|path| path.is_file()) {
        let renamed = match rlib {
            Some(rlib) if source.extension() == Some("rmeta") => rlib.with_extension("rmeta"),
            _ => source.clone(),
        };
        let destination = output_directory.join(renamed.file_name().unwrap_or_default());
        fs::copy(source, &destination).cannot("write", &destination)?;
    }
    Ok(())
}

/// Makes `crates`, from the `directory` that [`libraries`] returned, available to `rustc`.
pub(super) fn add_extern_arguments(rustc: &mut Command, directory: &Path, crates: &[&str]) {
    rustc.arg("-L").arg(join_argument("dependency", directory));
    for name in crates {
        let paths =
            ["rlib", "rmeta"].map(|extension| directory.join(format!("lib{name}.{extension}")));
        for path in paths.iter().filter(|path| path.is_file()) {
            rustc.arg("--extern").arg(join_argument(name, path));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_link_whether_or_not_cargo_embeds_their_metadata() {
        let files = [
            ("Cargo.toml", WORKSPACE),
            ("gml2rs-a/Cargo.toml", "package = { name = 'a', edition = '2024' }"),
            ("gml2rs-a/src/lib.rs", "pub fn get_one() -> u8 { 1 }"),
            (
                "gml2rs-b/Cargo.toml",
                "package = { name = 'b', edition = '2024' }\ndependencies.a.path = '../gml2rs-a'",
            ),
            ("gml2rs-b/src/lib.rs", "pub fn get_two() -> u8 { a::get_one() + 1 }"),
            ("main.rs", "fn main() { print!(\"{}{}\", b::get_two(), a::get_one()) }"),
        ];
        for embeds_metadata in ["true", "false"] {
            let directories = [(); 2].map(|()| tempfile::tempdir().unwrap());
            let [work, libraries] = directories.each_ref().map(|it| it.path());
            write_files(work, files.map(|(name, text)| (name, text.as_bytes()))).unwrap();
            let toolchain = Toolchain::find(work).unwrap();
            let mut cargo = toolchain.cargo();
            cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_EMBED_METADATA", embeds_metadata);
            build_libraries(cargo, &toolchain.host, work, libraries, &Progress::brief("")).unwrap();

            let mut rustc = toolchain.rustc();
            rustc.current_dir(work).args(["main.rs", "--edition=2024", "-Cpanic=abort"]);
            add_extern_arguments(&mut rustc, libraries, &["a", "b"]);
            toolchain::succeeded("rustc failed", &rustc.output().unwrap()).unwrap();
            assert_eq!(Command::new(work.join("main")).output().unwrap().stdout, b"21");
        }
    }
}
