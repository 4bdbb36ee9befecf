//! Runs a bundle with no game around it: its start, some frames, then `cleanup`.
//!
//! Built executables, the command line's interpreters and the tests all run programs this way.

mod arguments;
mod call_all;
mod console;
mod memory;
mod mock_host;
mod options;
mod output_buffer;
mod placeholders;
mod session;
mod state_dump;
mod timeouts;
mod watch_mode;
mod watchdog;

pub use call_all::SUMMARY_HEADING;
pub use console::Console;
pub use options::{DEFAULT_DATA_DIRECTORY, OPTION_SPECS, OptionSpec, RunOptions, Visibility};
pub use watch_mode::{Reload, run_watching};

use arguments::{Action, parse_arguments, report_usage_error};
use console::{Capture, Terminal};
use gml2rs_runtime::Bundle;
use session::run_session;
use std::process::ExitCode;
use std::sync::Arc;

const STACK_BYTES: usize = 256 << 20;

/// The output and exit status of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub output: String,
    pub errors: String,
    /// The status that the program chose, unless that is 0. Otherwise 1 after an error, or 0.
    pub status: u8,
}

/// A function that generated code defines.
pub type MakeBundle = fn() -> Bundle;

/// The `main` of a built executable.
pub fn main(bundle: MakeBundle) -> ExitCode {
    run_with_arguments(bundle, std::env::args_os().skip(1))
}

/// The `main` of an executable whose first argument names one of several bundles.
pub fn main_of_several(bundles: &[(&str, MakeBundle)]) -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let selected_name = arguments.next().unwrap_or_default();
    match bundles.iter().find(|(name, _)| selected_name == *name) {
        Some((_, bundle)) => run_with_arguments(*bundle, arguments),
        None => report_usage_error(&format!(
            "the executable has no program named `{}`",
            selected_name.display()
        )),
    }
}

fn run_with_arguments(
    bundle: MakeBundle,
    arguments: impl Iterator<Item = std::ffi::OsString>,
) -> ExitCode {
    match parse_arguments(arguments) {
        Ok(Action::Run(options)) => run(&bundle(), &options).into(),
        Ok(Action::PrintHelp) => arguments::print_help(),
        Err(message) => report_usage_error(&message),
    }
}

/// Runs on the process's standard output and standard error, and gives the exit status.
pub fn run(bundle: &Bundle, options: &RunOptions) -> u8 {
    Terminal::with(|terminal| run_on_large_stack(terminal, bundle, options, None))
}

/// Runs and captures what the program prints.
pub fn capture(bundle: &Bundle, options: &RunOptions) -> Outcome {
    let capture = Arc::new(Capture::default());
    let status = run_with_console(capture.clone(), bundle, options);
    Outcome { status, ..capture.take() }
}

/// Runs, passes each line to `console`, and returns the exit status.
pub fn run_with_console(console: Arc<dyn Console>, bundle: &Bundle, options: &RunOptions) -> u8 {
    run_on_large_stack(console, bundle, options, None)
}

fn run_on_large_stack(
    console: Arc<dyn Console>,
    bundle: &Bundle,
    options: &RunOptions,
    reload: Option<Reload<'_>>,
) -> u8 {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                run_session(console.clone(), bundle, options, reload).unwrap_or_else(|message| {
                    console.report(&format!("error: {message}"));
                    1
                })
            });
        match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                console.report(&format!(
                    "error: cannot start a thread with a stack of {STACK_BYTES} bytes: {error}"
                ));
                1
            }
        }
    })
}
