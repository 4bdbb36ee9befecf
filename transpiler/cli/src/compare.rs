//! Runs a program on every engine, and finds the first difference.

use crate::error::{Context, Error, FAILURE};
use crate::native::{Executable, exit_status};
use crate::output::{self, Destination};
use crate::progress::Progress;
use crate::transcript::{DEFAULT_HEAD_BYTES, Transcript};
use gml2rs_interpreter::Engine;
use gml2rs_ir::Bundle;
use gml2rs_runner::{Console, Outcome, RunOptions, SUMMARY_HEADING};
use gml2rs_syntax::Sources;
use similar::TextDiff;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How many lines are shown before the first that differs, and from it on.
const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 5;

pub(crate) struct Comparison<'a> {
    pub bundle: &'a Bundle,
    pub native: Option<Executable>,
    pub tree: bool,
    /// What the real game printed.
    pub expected: Option<String>,
    /// Where the host calls go.
    pub record: Option<Destination>,
}

/// All that one engine did. Each text is that of a [`Transcript`], so its size is bounded.
#[derive(Default)]
struct Evidence {
    outcome: Outcome,
    host_calls: String,
    state: String,
    output_line_count: usize,
    host_call_count: usize,
}

/// Reads a saved log as source files are read, whatever its line endings.
pub(crate) fn read_log(path: &Path) -> Result<String, Error> {
    let bytes = fs::read(path).cannot("read", path).map_err(|it| Error::usage(it.to_string()))?;
    let mut sources = Sources::new();
    let file = sources.add_bytes("", &bytes);
    match sources.file(file).had_bad_bytes() {
        true => Err(Error::usage(format!("`{}` is not UTF-8 text", path.display()))),
        false => Ok(tidied(sources.file(file).text())),
    }
}

/// Editors add and drop white space at the ends of lines and files.
fn tidied(text: &str) -> String {
    text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What an engine writes to standard output and standard error, and its exit status.
type Streams = ([Transcript; 2], u8);

struct TranscriptConsole(Mutex<[Transcript; 2]>);

impl TranscriptConsole {
    fn lock(&self) -> MutexGuard<'_, [Transcript; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Console for TranscriptConsole {
    fn print(&self, line: &str) {
        _ = writeln!(self.lock()[0], "{line}");
    }

    fn report(&self, line: &str) {
        _ = writeln!(self.lock()[1], "{line}");
    }
}

fn run_interpreter(
    bundle: &Bundle,
    engine: Engine,
    options: &RunOptions,
    head_limit: usize,
) -> Streams {
    let transcripts = [(); 2].map(|()| Transcript::new(head_limit));
    let console = Arc::new(TranscriptConsole(Mutex::new(transcripts)));
    let bundle = gml2rs_interpreter::bundle(bundle, engine);
    let status = gml2rs_runner::run_with_console(console.clone(), &bundle, options);
    (console.lock().clone(), status)
}

fn run_process(mut command: Command, head_limit: usize) -> io::Result<Streams> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("they are piped");
    let (output, errors) = std::thread::scope(|scope| {
        let errors = scope.spawn(|| Transcript::new(head_limit).read_from(stderr));
        (Transcript::new(head_limit).read_from(stdout), errors.join().expect("it does not panic"))
    });
    let status = exit_status(child.wait()?);
    Ok(([output?, errors?], status))
}

/// Runs one engine, in a folder that no earlier run has left anything in.
fn observe(
    engine: &str,
    folder: &Path,
    options: &RunOptions,
    record_copy: Option<&Destination>,
    run: impl FnOnce(&RunOptions) -> Result<Streams, Error>,
) -> Result<Evidence, Error> {
    let _progress = Progress::brief(&format!("Running {engine}"));
    fs::create_dir(folder).cannot("write", folder)?;
    let [data_directory, record_file, state_file] =
        ["data", "calls", "state"].map(|name| Some(folder.join(name)));
    let options = RunOptions { data_directory, record_file, state_file, ..options.clone() };
    let ([output, errors], status) = run(&options)?;
    if let Some((destination, record)) = record_copy.zip(options.record_file.as_ref()) {
        destination.copy_contents_from(record)?;
    }
    // An engine that crashed may have left none, which then shows as a difference.
    let [host_calls, state] = [options.record_file, options.state_file].map(|path| {
        let empty = Transcript::new(DEFAULT_HEAD_BYTES);
        path.and_then(|path| empty.clone().read_from(File::open(path).ok()?).ok()).unwrap_or(empty)
    });
    fs::remove_dir_all(folder).cannot("remove", folder)?;
    Ok(Evidence {
        outcome: Outcome { output: output.to_text(), errors: errors.to_text(), status },
        host_calls: host_calls.to_text(),
        state: state.to_text(),
        output_line_count: output.get_line_count(),
        host_call_count: host_calls.get_line_count(),
    })
}

impl Comparison<'_> {
    /// The stack VM is the reference. Gives the exit status.
    pub fn run(&self, options: RunOptions) -> Result<u8, Error> {
        let scratch = tempfile::tempdir().cannot("write to", &std::env::temp_dir())?;
        // One path for all, since a program can print it.
        let folder = scratch.path().join("run");
        let options = RunOptions {
            seed: options.seed.or(Some(0)),
            virtual_clock: true,
            timeout_file: Some(scratch.path().join("timeouts")),
            ..options
        };
        // Output that matches the log must be kept whole.
        let head_limit = DEFAULT_HEAD_BYTES + self.expected.as_ref().map_or(0, |log| log.len() * 2);
        let interpret = |name, engine, record| {
            observe(name, &folder, &options, record, |options| {
                Ok(run_interpreter(self.bundle, engine, options, head_limit))
            })
        };

        let reference = interpret("the VM", Engine::Vm, self.record.as_ref())?;
        let mut found = self.expected.as_ref().and_then(|log| {
            first_difference("output", ("the log", log), ("vm", &tidied(&reference.outcome.output)))
        });
        if let Some(executable) = self.native.as_ref().filter(|_| found.is_none()) {
            let native = observe("native code", &folder, &options, None, |options| {
                run_process(executable.command(None, options), head_limit)
                    .cannot("run", executable.path())
            });
            found = difference(&reference, "native", &native?);
        }
        if self.tree && found.is_none() {
            found = difference(&reference, "tree", &interpret("the tree", Engine::Tree, None)?);
        }
        match found {
            Some(difference) => output::print(difference).map(|()| FAILURE),
            None => self.report_agreement(&reference, options.call_all),
        }
    }

    fn report_agreement(&self, reference: &Evidence, all: bool) -> Result<u8, Error> {
        let Evidence { outcome: Outcome { errors, status, .. }, host_call_count, .. } = reference;
        let parties = [
            ("native", self.native.is_some()),
            ("vm", true),
            ("tree", self.tree),
            ("the log", self.expected.is_some()),
        ];
        let mut names: Vec<_> = parties.iter().filter(|it| it.1).map(|it| it.0).collect();
        let mut report = match (names.pop().unwrap_or_default(), names.join(", ")) {
            (only, others) if others.is_empty() => format!("{only} alone ran: "),
            (last, others) => format!("{others} and {last} agree: "),
        };
        report += &format!("{} of output", format_count(reference.output_line_count, "line"));
        if *host_call_count > 0 {
            report += &format!(", {}", format_count(*host_call_count, "host call"));
        }
        // Placeholders make many functions fail, which is no fault so long as they fail alike.
        if let Some((_, counts)) = errors.rsplit_once(SUMMARY_HEADING).filter(|_| all) {
            let counts = counts.replace(" failed", " failed alike");
            return output::print(format!("{report}\n{SUMMARY_HEADING}{counts}")).map(|()| 0);
        }
        output::print(format!("{report}, exit status {status}\n"))?;
        crate::messages::note(errors);
        Ok(*status)
    }
}

fn difference(vm: &Evidence, name: &str, other: &Evidence) -> Option<String> {
    let streams = [
        ("output", &vm.outcome.output, &other.outcome.output),
        ("errors", &vm.outcome.errors, &other.outcome.errors),
        ("host calls", &vm.host_calls, &other.host_calls),
        ("state", &vm.state, &other.state),
    ];
    let (expected, status) = (vm.outcome.status, other.outcome.status);
    let differing = |(stream, old, new): (_, &String, &String)| {
        first_difference(stream, ("vm", old), (name, new))
    };
    streams.into_iter().find_map(differing).or_else(|| {
        (status != expected)
            .then(|| format!("{name} exits with status {status}, and vm with {expected}\n"))
    })
}

fn first_difference(
    stream: &str,
    (old_name, old): (&str, &str),
    (new_name, new): (&str, &str),
) -> Option<String> {
    if old == new {
        return None;
    }
    let pairs = old.split_inclusive('\n').zip(new.split_inclusive('\n'));
    let same = pairs.take_while(|(old, new)| old == new).count();
    let excerpt = |text: &str| -> String {
        let lines = text.split_inclusive('\n').take(same + LINES_AFTER);
        lines.skip(same.saturating_sub(LINES_BEFORE)).collect()
    };
    let mut report = format!(
        "{new_name} differs from {old_name} at line {} of the {stream}\n--- {old_name}\n+++ {new_name}\n",
        same + 1
    );
    let (old, new) = (excerpt(old), excerpt(new));
    for change in TextDiff::from_lines(&old, &new).iter_all_changes() {
        report += &format!("{}{change}", change.tag());
    }
    Some(report)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(output: &str, errors: &str, status: u8) -> Evidence {
        let outcome = Outcome { output: output.into(), errors: errors.into(), status };
        Evidence { outcome, ..Evidence::default() }
    }

    #[test]
    fn host_calls_and_state_count_too() {
        let host = Evidence { host_calls: "shake(1)\n".into(), ..Evidence::default() };
        let state = Evidence { state: "#0 = [1]\n".into(), ..Evidence::default() };
        for (other, stream) in [(host, "of the host calls"), (state, "of the state")] {
            assert!(difference(&Evidence::default(), "tree", &other).unwrap().contains(stream));
        }
    }

    #[test]
    fn the_first_differing_line_is_shown_with_those_around_it() {
        let vm = outcome("1\n2\n3\n4\n5\n6\n", "", 0);
        let native = outcome("1\n2\n3\n4\nfive\n6\n", "boom\n", 1);
        assert_eq!(
            difference(&vm, "native", &native).unwrap(),
            "native differs from vm at line 5 of the output\n--- vm\n+++ native\n \
             2\n 3\n 4\n-5\n+five\n 6\n"
        );
    }

    #[test]
    fn errors_and_status_count_too() {
        let vm = outcome("1\n", "", 0);
        assert_eq!(difference(&vm, "tree", &vm), None);
        let report = difference(&vm, "tree", &outcome("1\n", "boom\n", 1)).unwrap();
        assert!(report.ends_with("line 1 of the errors\n--- vm\n+++ tree\n+boom\n"), "{report}");
        let report = difference(&vm, "tree", &outcome("1\n", "", 134)).unwrap();
        assert_eq!(report, "tree exits with status 134, and vm with 0\n");
    }
}
