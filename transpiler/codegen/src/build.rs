//! Compiles GML from a build script, into files that `include_mods!` finds.

use crate::bindings::read_rust_files;
use crate::generate::{self, Wrappers};
use crate::reuse;
use gml2rs_ir::Dialect;
use gml2rs_project::{Input, LoadResult, Style};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Component, Path, PathBuf};
use std::{fmt, fs, io};

/// No generated module can have this name, since it is no identifier.
const ROOT_FILE: &str = "root-module.rs";

/// Compiles a script, a mod folder or a project with the default settings. See [`Build`].
pub fn compile(path: impl AsRef<Path>) -> Result<(), Error> {
    Build::new().compile(path)
}

/// Settings for compiling GML in `build.rs`. Paths are relative to the package's folder.
///
/// ```no_run
/// gml2rs_build::Build::new().api("src/game.rs").compile("mods")?;
/// # Ok::<(), gml2rs_build::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Build {
    input: gml2rs_project::Options,
    fast_paths: bool,
    wrappers: Wrappers,
    watch: bool,
    out_dir: Option<PathBuf>,
}

impl Default for Build {
    fn default() -> Build {
        Build::new()
    }
}

impl Build {
    /// The default settings, with no API.
    pub fn new() -> Build {
        Build {
            input: gml2rs_project::Options::default(),
            fast_paths: true,
            wrappers: Wrappers::OfLoneProgram,
            watch: true,
            out_dir: None,
        }
    }

    /// Adds the game's names: a Rust file with `#[bindings]`, an API file, or a folder of API files.
    pub fn api(mut self, path: impl Into<PathBuf>) -> Build {
        self.input.api.push(path.into());
        self
    }

    /// Overrides the dialect that each file's name implies.
    pub fn dialect(mut self, dialect: Dialect) -> Build {
        self.input.dialect = Some(dialect);
        self
    }

    /// Chooses the macros written as `#macro name:MACRO`.
    pub fn configuration(mut self, name: impl Into<String>) -> Build {
        self.input.configuration = Some(name.into());
        self
    }

    /// Whether files with errors are left out, with a warning. Off at first.
    pub fn keep_going(mut self, keep_going: bool) -> Build {
        self.input.keep_going = keep_going;
        self
    }

    /// Whether hot code gets typed fast paths. On at first.
    pub fn fast_paths(mut self, fast_paths: bool) -> Build {
        self.fast_paths = fast_paths;
        self
    }

    /// Whether each mod gets a typed Rust method for each of its functions, as a lone script does.
    /// `mods::perks_mod(&world)` then finds the loaded `perks.mod.gml`. Off at first.
    pub fn mod_wrappers(mut self, wanted: bool) -> Build {
        self.wrappers = if wanted { Wrappers::OfEachMod } else { Wrappers::OfLoneProgram };
        self
    }

    /// Whether cargo is told to watch the inputs, which ends its watch of the whole package.
    /// On at first.
    pub fn rerun_if_changed(mut self, watch: bool) -> Build {
        self.watch = watch;
        self
    }

    /// Writes under this folder and not under `OUT_DIR`.
    pub fn out_dir(mut self, folder: impl Into<PathBuf>) -> Build {
        self.out_dir = Some(folder.into());
        self
    }

    /// Compiles a script, a mod, a command file, a project or a folder. Give `include_mods!` the
    /// same path.
    pub fn compile(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let out_dir = self.out_dir.clone().or_else(|| std::env::var_os("OUT_DIR").map(Into::into));
        let out_dir =
            out_dir.ok_or(Error("`OUT_DIR` is not set: call this in `build.rs`".into()))?;
        let folder = out_dir.join(output_folder(path));
        let mut files = gml2rs_project::on_large_stack(|| {
            let loaded = gml2rs_project::load(Input::Path(path), &read_rust_files(&self.input));
            print!("{}", self.directives(&loaded));
            let Some(bundle) = &loaded.bundle else {
                let report = loaded.diagnostics.render(&loaded.sources, Style::Plain);
                let heading = format!("cannot compile `{}`", path.display());
                return Err(Error(format!("{heading}\n\n{}", report.trim_end())));
            };
            let options = generate::Options {
                level: generate::Level::with_fast_paths(self.fast_paths),
                wrappers: self.wrappers,
            };
            Ok(reuse::files(bundle, options, &folder))
        })?;
        files[0].0 = ROOT_FILE.to_owned();
        synchronise(&folder, &files)
            .map_err(|cause| Error(format!("cannot write to `{}`: {cause}", folder.display())))
    }

    /// What cargo is told: the paths to watch, then the warnings.
    fn directives(&self, loaded: &LoadResult) -> String {
        let mut lines = Vec::new();
        if self.watch {
            // Cargo scans a watched folder, which therefore must not hold its own output.
            let out_dir = std::env::var_os("OUT_DIR").and_then(|it| fs::canonicalize(it).ok());
            let holds_output = |folder: &PathBuf| {
                let both = out_dir.as_ref().zip(folder.canonicalize().ok());
                both.is_some_and(|(out_dir, folder)| out_dir.starts_with(folder))
            };
            let folders: Vec<_> =
                loaded.directories.iter().filter(|it| !holds_output(it)).collect();
            let is_covered = |file: &PathBuf| folders.iter().any(|it| file.starts_with(it));
            let files = loaded.files.iter().filter(|file| !is_covered(file));
            for path in folders.iter().copied().chain(files) {
                // A line break would start a directive of the file name's choosing.
                let path = path.to_string_lossy().replace(['\n', '\r'], " ");
                lines.push(format!("cargo::rerun-if-changed={path}\n"));
            }
        }
        if loaded.bundle.is_some() {
            let mut report = loaded.diagnostics.render(&loaded.sources, Style::Plain);
            report.extend(loaded.omitted_files.iter().map(|file| format!("left out `{file}`\n")));
            let shown = report.split(['\n', '\r']).filter(|line| !line.is_empty());
            lines.extend(shown.map(|line| format!("cargo::warning={line}\n")));
        }
        lines.concat()
    }
}

/// Leaves exactly these files in the folder, and touches none that is right already.
fn synchronise(folder: &Path, files: &[(String, String)]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut stale = std::collections::BTreeSet::new();
    for entry in folder.read_dir()? {
        stale.insert(entry?.file_name());
    }
    // The stamps go first and come back last, so that they never vouch for a half-made folder.
    for (name, _) in files.iter().filter(|(name, _)| name != reuse::STAMPS_FILE) {
        stale.remove(std::ffi::OsStr::new(name));
    }
    stale.iter().try_for_each(|name| fs::remove_file(folder.join(name)))?;
    for (name, text) in files {
        let path = folder.join(name);
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            fs::write(path, text)?;
        }
    }
    Ok(())
}

/// A folder of its own for each input path, relative to `OUT_DIR`. Its name is a hash, since file
/// systems limit a name's length.
fn output_folder(input: &Path) -> String {
    let components: Vec<_> = input.components().filter(|it| *it != Component::CurDir).collect();
    format!("gml2rs/{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(components))
}

/// The file that holds the root of what [`Build::compile`] made of `input`, relative to `OUT_DIR`.
pub fn root_file(input: impl AsRef<Path>) -> String {
    format!("{}/{ROOT_FILE}", output_folder(input.as_ref()))
}

/// The errors in the GML, as rustc would show them, or a failure to write the output.
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, since a build script's `main` shows this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns what `build` tells cargo about `input`: the watched paths, and the other lines.
    fn get_directives(build: &Build, input: &Path) -> (Vec<PathBuf>, Vec<String>) {
        let directives = build.directives(&gml2rs_project::load(Input::Path(input), &build.input));
        let (mut watched_paths, mut other_lines) = (Vec::new(), Vec::new());
        for line in directives.lines() {
            match line.strip_prefix("cargo::rerun-if-changed=") {
                Some(path) => watched_paths.push(path.into()),
                None => other_lines.push(line.to_owned()),
            }
        }
        (watched_paths, other_lines)
    }

    /// Returns a temporary directory that contains `files`, and its canonical path.
    fn create_files(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        for (name, text) in files {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        (directory, root)
    }

    #[test]
    fn a_directory_is_watched_whole_with_its_api_files() {
        let (_directory, root) =
            create_files(&[("mods/a.mod.gml", "shake(1)"), ("api.gml", "shake(amount)")]);
        let (mods, api) = (root.join("mods"), root.join("api.gml"));
        assert_eq!(get_directives(&Build::new().api(&api), &mods).0, [mods, api]);
    }

    #[test]
    fn a_script_and_its_includes_are_watched_even_after_an_error() {
        for included_code in ["trace(1)", "trace("] {
            let (_directory, root) = create_files(&[
                ("main.gml", "#pragma include part.gml"),
                ("part.gml", included_code),
                ("unrelated.gml", ""),
            ]);
            let expected = ["main.gml", "part.gml"].map(|name| root.join(name));
            assert_eq!(get_directives(&Build::new(), &expected[0]).0, expected);
        }
    }

    #[test]
    fn rerun_if_changed_false_watches_nothing_and_keeps_warnings() {
        let (_directory, root) = create_files(&[("good.mod.gml", ""), ("bad.mod.gml", "trace(")]);
        let build = Build::new().keep_going(true);
        let (watched_paths, warnings) = get_directives(&build, &root);
        assert_eq!(watched_paths, [&*root]);
        assert_eq!(warnings.last().unwrap(), "cargo::warning=left out `bad.mod.gml`");
        assert_eq!(get_directives(&build.rerun_if_changed(false), &root), (Vec::new(), warnings));
    }
}
