//! Runs a process, and measures its time and memory.

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// What a process and the children that it waited for used.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// User and system seconds.
    pub cpu: f64,
    pub wall: f64,
    pub peak_bytes: u64,
}

/// Gives what the command printed, too. Any exit status but 0 is an error.
pub fn run(command: &mut Command) -> Result<(Usage, String)> {
    run_accepting(command, &[0])
}

pub fn run_accepting(command: &mut Command, statuses: &[i32]) -> Result<(Usage, String)> {
    // Files need no thread to drain them while the process runs.
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let name = command.get_program().display().to_string();
    let started = Instant::now();
    let ended = command.spawn().with_context(|| format!("cannot run `{name}`"))?.wait4()?;
    let wall = started.elapsed().as_secs_f64();
    let accepted = ended.status.code().is_some_and(|code| statuses.contains(&code));
    ensure!(accepted, "`{name}` failed ({})\n{}", ended.status, read(errors)?);
    let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok((Usage { cpu, wall, peak_bytes: ended.rusage.maxrss }, read(output)?))
}

fn read(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A command, and what it has to print.
pub struct Contender {
    command: Command,
    expected: String,
}

impl Contender {
    pub fn new(command: Command, expected: impl ToString) -> Contender {
        Contender { command, expected: expected.to_string() }
    }

    fn run(&mut self) -> Result<Usage> {
        let (usage, output) = run(&mut self.command)?;
        let expected = &self.expected;
        ensure!(output.lines().eq(expected.lines()), "printed {output:?}, not {expected:?}");
        Ok(usage)
    }
}

/// Gives each contender's run of least CPU time. They take turns, so that a busy spell on the
/// machine falls on all alike. One that could not be built, or fails once, gives its error.
pub fn race(contenders: Vec<Result<Contender>>, runs: u32) -> Vec<Result<Usage>> {
    let first_run = |mut contender: Contender| Ok((contender.run()?, contender));
    let next_run = |(best, mut contender): (Usage, Contender)| {
        let usage = contender.run()?;
        Ok((if usage.cpu < best.cpu { usage } else { best }, contender))
    };
    let mut field: Vec<_> = contenders.into_iter().map(|entry| entry.and_then(first_run)).collect();
    for _ in 1..runs {
        field = field.into_iter().map(|entry| entry.and_then(next_run)).collect();
    }
    field.into_iter().map(|entry| entry.map(|(best, _)| best)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cargo(argument: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.arg(argument);
        command
    }

    #[test]
    fn only_the_right_output_and_status_give_a_time() {
        let (_, version) = run(&mut cargo("--version")).unwrap();
        let contenders = vec![
            Ok(Contender::new(cargo("--version"), version)),
            Ok(Contender::new(cargo("--version"), "something else")),
            Ok(Contender::new(cargo("--no-such-option"), "")),
        ];
        let timed: Vec<_> = race(contenders, 2).iter().map(Result::is_ok).collect();
        assert_eq!(timed, [true, false, false]);
    }
}
