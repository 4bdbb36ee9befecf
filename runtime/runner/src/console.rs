//! Where a run's lines go.

use crate::Outcome;
use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const FLUSH_INTERVAL: Duration = Duration::from_millis(100);

/// Receives the lines of a run.
pub trait Console: Send + Sync {
    /// A line that the program prints.
    fn print(&self, line: &str);

    /// An error or a note about the run.
    fn report(&self, line: &str);
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(crate) struct Capture(Mutex<Outcome>);

impl Capture {
    pub fn take(&self) -> Outcome {
        std::mem::take(&mut lock(&self.0))
    }
}

impl Console for Capture {
    fn print(&self, line: &str) {
        lock(&self.0).output.extend([line, "\n"]);
    }

    fn report(&self, line: &str) {
        lock(&self.0).errors.extend([line, "\n"]);
    }
}

/// The process's own streams.
pub(crate) struct Terminal {
    output: Mutex<BufWriter<Stdout>>,
    flush_each_line: bool,
}

impl Terminal {
    /// Flushes on a timer, so that a reader sees each line even while the program computes.
    pub fn with<T>(work: impl FnOnce(Arc<Terminal>) -> T) -> T {
        let terminal = Arc::new(Terminal {
            output: Mutex::new(BufWriter::with_capacity(64 << 10, std::io::stdout())),
            flush_each_line: std::io::stdout().is_terminal(),
        });
        let result = std::thread::scope(|scope| {
            let (_running, finished) = mpsc::channel::<()>();
            let flushed = &terminal;
            scope.spawn(move || {
                while finished.recv_timeout(FLUSH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    flushed.flush();
                }
            });
            work(terminal.clone())
        });
        terminal.flush();
        result
    }

    fn flush(&self) {
        exit_on_write_error(lock(&self.output).flush());
    }
}

/// A program whose output goes nowhere would otherwise run on unseen.
fn exit_on_write_error(written: std::io::Result<()>) {
    match written {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            drop(writeln!(std::io::stderr(), "error: cannot write the output: {error}"));
            std::process::exit(1)
        }
    }
}

impl Console for Terminal {
    fn print(&self, line: &str) {
        exit_on_write_error(writeln!(lock(&self.output), "{line}"));
        if self.flush_each_line {
            self.flush();
        }
    }

    fn report(&self, line: &str) {
        self.flush();
        drop(writeln!(std::io::stderr(), "{line}"));
    }
}
