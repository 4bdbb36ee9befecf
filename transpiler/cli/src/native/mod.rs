//! Compiles bundles to executables: the runtime once with cargo, then each program with one run
//! of rustc. Both are kept in a [`Cache`].

mod cache;
#[cfg(test)]
mod lock_file;
mod runtime;
mod toolchain;

pub use cache::Cache;
pub use gml2rs_build::generate::Level;

use crate::error::{Context, Error};
use crate::progress::Progress;
use cache::{Kind, Lease};
use gml2rs_build::generate;
use gml2rs_ir::Bundle;
use gml2rs_project::on_large_stack;
use gml2rs_runner::{Outcome, RunOptions};
use runtime::Libraries;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use toolchain::Toolchain;

/// From this much Rust on, rustc takes long enough to be mentioned in a log, and to be spared work.
const LARGE_PROGRAM_BYTES: usize = 300_000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub level: Level,
    /// Off, rustc is much quicker. The runtime is optimised either way.
    pub optimise: bool,
    /// Fails on any warning in the generated code.
    pub deny_warnings: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { level: Level::Budgeted, optimise: true, deny_warnings: false }
    }
}

/// A compiled program, which stays in the cache at least as long as this lives.
pub struct Executable {
    path: PathBuf,
    _lease: Lease,
}

impl Executable {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `name` picks a bundle of an executable from [`compile_several`].
    pub fn command(&self, name: Option<&str>, settings: &RunOptions) -> Command {
        let mut command = Command::new(&self.path);
        command.args(name).args(settings.to_arguments());
        command
    }

    /// Runs it to its end, as [`gml2rs_runner::capture`] runs an interpreter.
    pub fn capture(&self, name: Option<&str>, settings: &RunOptions) -> Result<Outcome, Error> {
        let output = self.command(name, settings).output().cannot("run", &self.path)?;
        Ok(Outcome {
            output: String::from_utf8_lossy(&output.stdout).into_owned(),
            errors: String::from_utf8_lossy(&output.stderr).into_owned(),
            status: exit_status(output.status),
        })
    }
}

/// Anything but an ordinary exit is 255.
pub(crate) fn exit_status(status: ExitStatus) -> u8 {
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}

/// Compiles one bundle.
pub fn compile(bundle: &Bundle, options: &Options, cache: &Cache) -> Result<Executable, Error> {
    let mut package = Package::default();
    let function = package.add(bundle, options);
    package.compile(&format!("main({function})"), options, cache)
}

/// Compiles many bundles in one run of rustc. The executable's first argument names one of them.
pub fn compile_several<'a>(
    bundles: impl IntoIterator<Item = (&'a str, &'a Bundle)>,
    options: &Options,
    cache: &Cache,
) -> Result<Executable, Error> {
    let mut package = Package::default();
    let rows: String = bundles
        .into_iter()
        .map(|(name, bundle)| format!("({name:?}, {}),\n", package.add(bundle, options)))
        .collect();
    package.compile(&format!("main_of_several(&[\n{rows}])"), options, cache)
}

/// The Rust source of an executable.
#[derive(Default)]
struct Package {
    files: Vec<(String, String)>,
    /// A declaration for each bundle.
    modules: Vec<String>,
    libraries: Libraries,
}

impl Package {
    /// Gives the Rust function that makes the bundle.
    fn add(&mut self, bundle: &Bundle, options: &Options) -> String {
        let options =
            generate::Options { level: options.level, wrappers: generate::Wrappers::None };
        let files = on_large_stack(|| generate::translate(bundle, &options).files());
        let module = format!("bundle_{}", self.modules.len());
        let root = format!("{module}/{}", files[0].0);
        self.modules.push(format!("pub mod {module} {{ include!({root:?}); }}\n"));
        self.files.extend(files.into_iter().map(|(name, text)| (format!("{module}/{name}"), text)));
        let Some(api) = &bundle.run_time_api else { return format!("{module}::bundle") };
        self.libraries = Libraries::WithInterpreter;
        format!(
            "|| {{ let api: &[(&str, &str)] = &{api:?};\n\
             let interpreter = gml2rs_interpreter::for_run_time(gml2rs_interpreter::Engine::Tree, api);\n\
             gml2rs_runtime::Bundle {{ interpreter: Some(interpreter), ..{module}::bundle() }} }}"
        )
    }

    fn compile(
        mut self,
        call: &str,
        options: &Options,
        cache: &Cache,
    ) -> Result<Executable, Error> {
        let main = format!(
            "{}\nfn main() -> std::process::ExitCode {{\n    gml2rs_runner::{call}\n}}\n",
            self.modules.concat()
        );
        self.files.push(("main.rs".to_owned(), main));

        let lease = cache.lease()?;
        let toolchain = Toolchain::find(cache.folder())?;
        let runtime_key = self.libraries.key(&toolchain);
        let flags = flags(options, self.is_large());
        let texts = self.files.iter().flat_map(|(name, text)| [name, text]).map(String::as_str);
        let key = cache::key(texts.chain(flags.iter().copied()).chain([runtime_key.as_str()]));
        let name = format!("program{}", std::env::consts::EXE_SUFFIX);
        let folder = lease.entry(Kind::Program, &key, |work, finished| {
            let runtime = runtime::libraries(self.libraries, &runtime_key, &toolchain, &lease)?;
            self.run_rustc(&toolchain, &flags, &runtime, work, &finished.join(&name))
        })?;
        Ok(Executable { path: folder.join(name), _lease: lease })
    }

    fn is_large(&self) -> bool {
        self.files.iter().map(|(_, text)| text.len()).sum::<usize>() >= LARGE_PROGRAM_BYTES
    }

    fn run_rustc(
        &self,
        toolchain: &Toolchain,
        flags: &[&str],
        runtime: &Path,
        work: &Path,
        executable: &Path,
    ) -> Result<(), Error> {
        let show = if self.is_large() { Progress::long } else { Progress::brief };
        let _progress = show("Compiling the program");
        write_files(work, self.files.iter().map(|(name, text)| (&**name, text.as_bytes())))?;
        let mut rustc = toolchain.rustc();
        rustc.current_dir(work).arg("main.rs").args(flags).arg("-o").arg(executable);
        runtime::add_extern_arguments(&mut rustc, runtime, self.libraries.crates());
        if let Some(linker) = toolchain.find_linker(work)? {
            rustc.arg("-C").arg(toolchain::join_argument("linker", &linker));
        }
        let output = rustc.output().map_err(|error| toolchain::missing("rustc", &error))?;
        toolchain::succeeded("rustc could not compile the generated code", &output)
    }
}

fn flags(options: &Options, is_large: bool) -> Vec<&'static str> {
    let mut flags = vec![
        "--edition=2024",
        "--crate-name=program",
        "-Cpanic=abort",
        "-Cstrip=debuginfo",
        "-Cembed-bitcode=no",
        if options.deny_warnings { "-Dwarnings" } else { "--cap-lints=allow" },
    ];
    flags.extend_from_slice(match options.optimise {
        // A second pass over all modules gains little, since no mod calls another directly.
        // LLVM's search for vectors in straight code is slow on long runs of calls.
        true if is_large => &["-Copt-level=3", "-Clto=off", "-Cno-vectorize-slp"],
        true => &["-Copt-level=3"],
        // Without these, LLVM spends half the time on copies of `#[inline(always)]` functions.
        false => &["-Copt-level=0", "-Cno-prepopulate-passes", "-Ccodegen-units=1"],
    });
    flags
}

fn write_files<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> Result<(), Error> {
    files.into_iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder)).cannot("write", &path)?;
        std::fs::write(&path, bytes).cannot("write", &path)
    })
}
