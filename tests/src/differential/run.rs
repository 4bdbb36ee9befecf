//! Runs programs on the engines, and compares what each does with what the stack VM does.

use super::Program;
use gml2rs::native::{self, Cache, Executable};
use gml2rs_interpreter::Engine;
use gml2rs_ir::Bundle;
use gml2rs_project::{Input, Style, on_large_stack};
use gml2rs_runner::{Outcome, RunOptions};
use std::io::{self, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// A program takes milliseconds, so one that takes this long will never end.
const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const MAX_DIFFERENCE_LINES: usize = 30;

/// A way to run a program. Each runs twice, once with a collection at every chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// The stack VM
    Vm,
    /// The closure tree
    Tree,
    /// Native code with fast paths
    Fast,
    /// Native code in which every function is specialized
    Exhaustive,
    /// Native code without fast paths
    Plain,
}

impl Mode {
    pub const ALL: [Mode; 5] = [Mode::Vm, Mode::Tree, Mode::Fast, Mode::Exhaustive, Mode::Plain];
}

#[derive(Debug)]
pub struct Difference {
    pub mode: Mode,
    /// Whether the mode gave no outcome at all, as when rustc refuses the code.
    pub failed_to_run: bool,
    pub report: String,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}: {}", self.mode, self.report)
    }
}

pub struct Runner {
    pub cache: Cache,
    /// Whether rustc optimises. If not, it is much quicker, and integer overflow panics.
    pub optimise: bool,
}

/// A program on which all has agreed so far.
struct Subject {
    index: usize,
    bundle: Arc<Bundle>,
    expected: Outcome,
}

fn settings(collect_at_every_chance: bool) -> RunOptions {
    RunOptions {
        seed: Some(0),
        virtual_clock: true,
        collect_at_every_chance,
        ..RunOptions::default()
    }
}

/// Work that never ends is left running on its thread.
fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || drop(sender.send(work())));
    receiver.recv_timeout(TIME_LIMIT).map_err(|error| match error {
        RecvTimeoutError::Timeout => "it does not end".to_owned(),
        RecvTimeoutError::Disconnected => "it panics".to_owned(),
    })
}

/// Fails with the compiler's messages.
pub fn load(program: &Program) -> Result<Arc<Bundle>, String> {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let path = folder.path().join(format!("generated{}", program.suffix));
    std::fs::write(&path, program.source()).expect("a temporary file can be written");
    let loaded = in_time(move || {
        gml2rs_project::load(Input::Path(&path), &gml2rs_project::Options::default())
    })?;
    let bundle = loaded.bundle.map(Arc::new);
    bundle.ok_or_else(|| loaded.diagnostics.render(&loaded.sources, Style::Plain))
}

fn interpret(bundle: &Arc<Bundle>, engine: Engine, collecting: bool) -> Result<Outcome, String> {
    let (bundle, settings) = (bundle.clone(), settings(collecting));
    in_time(move || {
        on_large_stack(|| {
            gml2rs_runner::capture(&gml2rs_interpreter::bundle(&bundle, engine), &settings)
        })
    })
}

/// As [`Executable::capture`], for a program that may not end.
fn execute(mut command: Command) -> io::Result<Outcome> {
    let mut error_file = tempfile::tempfile()?;
    let mut child = command.stdout(Stdio::piped()).stderr(error_file.try_clone()?).spawn()?;
    let stream = child.stdout.take().expect("it is piped");
    let output = in_time(move || io::read_to_string(stream.take(MAX_OUTPUT_BYTES)));
    if output.is_err() {
        child.kill()?;
    }
    let status = child.wait()?.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX);
    error_file.rewind()?;
    let errors = io::read_to_string(error_file)?;
    Ok(Outcome { output: output.map_err(io::Error::other)??, errors, status })
}

impl Subject {
    fn compare(
        &self,
        mode: Mode,
        run: impl Fn(bool) -> Result<Outcome, String>,
    ) -> Option<Difference> {
        let text = |Outcome { output, errors, status }: &Outcome| {
            format!("{output}{errors}exit status {status}\n")
        };
        // The VM's run with no collections is the reference itself.
        let runs = [(false, "actual"), (true, "actual, collecting at every chance")];
        runs[usize::from(mode == Mode::Vm)..].iter().find_map(|(collecting, name)| {
            match run(*collecting) {
                Ok(outcome) if outcome == self.expected => None,
                Ok(outcome) => {
                    let (expected, actual) = (text(&self.expected), text(&outcome));
                    let lines = similar::TextDiff::from_lines(&expected, &actual);
                    let whole = lines.unified_diff().header("stack VM", name).to_string();
                    let report = whole.split_inclusive('\n').take(MAX_DIFFERENCE_LINES).collect();
                    Some(Difference { mode, failed_to_run: false, report })
                }
                Err(report) => Some(Difference { mode, failed_to_run: true, report }),
            }
        })
    }
}

impl Runner {
    /// What the program does on the stack VM.
    pub fn reference(program: &Program) -> Result<Outcome, String> {
        interpret(&load(program)?, Engine::Vm, false)
    }

    /// For each program, the first of the modes that differs. A program that does not load or end
    /// on the stack VM is reported as a difference there.
    pub fn differences(&self, programs: &[Program], modes: &[Mode]) -> Vec<Option<Difference>> {
        let (mut subjects, mut differences) = (Vec::new(), Vec::new());
        for (index, program) in programs.iter().enumerate() {
            let added = load(program).and_then(|bundle| {
                let expected = interpret(&bundle, Engine::Vm, false)?;
                subjects.push(Subject { index, bundle, expected });
                Ok(())
            });
            let failure = |report| Difference { mode: Mode::Vm, failed_to_run: true, report };
            differences.push(added.err().map(failure));
        }
        for &mode in modes {
            let on = |engine| {
                let compare = |subject: &Subject| {
                    subject
                        .compare(mode, |collecting| interpret(&subject.bundle, engine, collecting))
                };
                subjects.iter().map(compare).collect()
            };
            let found: Vec<Option<Difference>> = match mode {
                Mode::Vm => on(Engine::Vm),
                Mode::Tree => on(Engine::Tree),
                Mode::Fast | Mode::Exhaustive | Mode::Plain => self.natively(&subjects, mode),
            };
            for (subject, difference) in subjects.iter().zip(found) {
                differences[subject.index] = difference;
            }
            subjects.retain(|subject| differences[subject.index].is_none());
        }
        differences
    }

    /// Which of the programs differ in the same way.
    pub fn repeat(&self, programs: &[Program], like: &Difference) -> Vec<bool> {
        let alike = |it: Difference| (it.mode, it.failed_to_run) == (like.mode, like.failed_to_run);
        self.differences(programs, &[like.mode])
            .into_iter()
            .map(|it| it.is_some_and(alike))
            .collect()
    }

    fn compile(&self, subjects: &[Subject], mode: Mode) -> Result<Executable, String> {
        let level = match mode {
            Mode::Exhaustive => native::Level::Exhaustive,
            _ => native::Level::with_fast_paths(mode == Mode::Fast),
        };
        let options = native::Options { level, optimise: self.optimise, deny_warnings: true };
        let names: Vec<String> = subjects.iter().map(|subject| subject.index.to_string()).collect();
        let bundles = names.iter().zip(subjects).map(|(name, it)| (name.as_str(), &*it.bundle));
        catch_unwind(AssertUnwindSafe(|| native::compile_several(bundles, &options, &self.cache)))
            .map_err(|_| "the code generator panics".to_owned())?
            .map_err(|error| error.to_string())
    }

    fn natively(&self, subjects: &[Subject], mode: Mode) -> Vec<Option<Difference>> {
        if subjects.is_empty() {
            return Vec::new();
        }
        let executable = self.compile(subjects, mode);
        // Halving finds the programs that do not compile, and still runs the rest.
        if executable.is_err() && subjects.len() > 1 {
            let halves = subjects.chunks(subjects.len().div_ceil(2));
            return halves.flat_map(|half| self.natively(half, mode)).collect();
        }
        let run = |subject: &Subject, collecting| {
            let name = subject.index.to_string();
            let command = executable.as_ref()?.command(Some(&name), &settings(collecting));
            execute(command).map_err(|error| error.to_string())
        };
        subjects.iter().map(|it| it.compare(mode, |collecting| run(it, collecting))).collect()
    }
}
