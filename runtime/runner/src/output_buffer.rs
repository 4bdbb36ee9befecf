//! Everything that a run writes, which can be buffered until a step is known to have terminated.

use crate::RunOptions;
use crate::console::{Console, lock};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// How much one step may write while its lines are buffered.
const MAX_BUFFERED_BYTES: usize = 64 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Output,
    /// Errors and notes.
    Errors,
    HostCalls,
    State,
}

struct LogFile {
    path: PathBuf,
    /// The first error replaces the file.
    file: Mutex<io::Result<BufWriter<File>>>,
}

fn format_write_error(path: &Path, cause: &io::Error) -> String {
    format!("cannot write `{}`: {cause}", path.display())
}

impl LogFile {
    fn create(path: &PathBuf) -> Result<LogFile, String> {
        let file = File::create(path).map_err(|cause| format_write_error(path, &cause))?;
        Ok(LogFile { path: path.clone(), file: Mutex::new(Ok(BufWriter::new(file))) })
    }

    fn apply(&self, work: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        let mut file = lock(&self.file);
        if let Ok(Err(cause)) = file.as_mut().map(work) {
            *file = Err(cause);
        }
    }
}

#[derive(Default)]
struct BufferedLines {
    lines: Vec<(Stream, String)>,
    /// Includes the omitted lines.
    byte_count: usize,
    omitted_line_count: usize,
}

impl BufferedLines {
    fn push(&mut self, stream: Stream, line: &str) {
        self.byte_count =
            self.byte_count.saturating_add(line.len() + size_of::<(Stream, String)>());
        match self.byte_count <= MAX_BUFFERED_BYTES {
            true => self.lines.push((stream, line.to_owned())),
            false => self.omitted_line_count += 1,
        }
    }
}

pub(crate) struct OutputBuffer {
    console: Arc<dyn Console>,
    host_calls: Option<LogFile>,
    state: Option<LogFile>,
    buffered: Mutex<Option<BufferedLines>>,
}

impl OutputBuffer {
    pub fn open(console: Arc<dyn Console>, options: &RunOptions) -> Result<OutputBuffer, String> {
        Ok(OutputBuffer {
            console,
            host_calls: options.record_file.as_ref().map(LogFile::create).transpose()?,
            state: options.state_file.as_ref().map(LogFile::create).transpose()?,
            buffered: Mutex::default(),
        })
    }

    fn get_log(&self, stream: Stream) -> Option<&LogFile> {
        match stream {
            Stream::HostCalls => self.host_calls.as_ref(),
            Stream::State => self.state.as_ref(),
            Stream::Output | Stream::Errors => None,
        }
    }

    /// Whether a file was given for host calls, or for the state.
    pub fn has_log_file(&self, stream: Stream) -> bool {
        self.get_log(stream).is_some()
    }

    pub fn write(&self, stream: Stream, line: &str) {
        match (lock(&self.buffered).as_mut(), stream) {
            (Some(buffered), _) => buffered.push(stream, line),
            (None, Stream::Output) => self.console.print(line),
            (None, Stream::Errors) => self.console.report(line),
            (None, _) => self
                .get_log(stream)
                .iter()
                .for_each(|log| log.apply(|file| writeln!(file, "{line}"))),
        }
    }

    pub fn begin_buffering(&self) {
        *lock(&self.buffered) = Some(BufferedLines::default());
    }

    /// Writes the buffered lines if `keep` is true, and discards them otherwise.
    pub fn end_buffering(&self, keep: bool) {
        let buffered = lock(&self.buffered).take().filter(|_| keep).unwrap_or_default();
        buffered.lines.iter().for_each(|(stream, line)| self.write(*stream, line));
        if buffered.omitted_line_count > 0 {
            let (count, limit) = (buffered.omitted_line_count, MAX_BUFFERED_BYTES >> 20);
            let note =
                format!("note: omitted {count} lines after {limit} MiB in one call or frame");
            self.write(Stream::Errors, &note);
        }
    }

    pub fn finish(&self) -> Result<(), String> {
        self.host_calls.iter().chain(&self.state).try_for_each(|log| {
            log.apply(Write::flush);
            lock(&log.file).as_ref().map(drop).map_err(|cause| format_write_error(&log.path, cause))
        })
    }
}
