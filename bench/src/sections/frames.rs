//! Frame times with many instances, and the cost of sleeping scripts. The scripts time their own
//! frames with `get_timer`, and print the microseconds.

use crate::arguments::Arguments;
use crate::measure;
use crate::report::{GAP, Report, mebibytes};
use crate::workshop::Workshop;
use anyhow::{Context, Result, ensure};
use std::process::Command;

const INSTANCES: u64 = 10_000;
const SLEEPERS: u64 = 1_000_000;

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("Frames");
    let crowd = crowd(arguments.runs, workshop, report);
    report.figure("instances", true, crowd);
    sleepers(arguments.runs, workshop, report)
}

/// What one run printed after its first line, which has to be `count`, and its peak memory.
fn figures(command: &mut Command, count: u64) -> Result<(Vec<f64>, u64)> {
    let (usage, output) = measure::run(command)?;
    let mut lines = output.lines();
    let first = lines.next().unwrap_or_default();
    ensure!(first == count.to_string(), "the script counted {first:?}, not {count}");
    let figures: Vec<f64> = lines.map(str::parse).collect::<Result<_, _>>()?;
    ensure!(!figures.is_empty(), "the script printed no time");
    Ok((figures, usage.peak_bytes))
}

/// The run with the least total time.
fn best(command: &mut Command, count: u64, runs: u32) -> Result<(Vec<f64>, u64)> {
    let all = (0..runs).map(|_| figures(command, count)).collect::<Result<Vec<_>>>()?;
    let total = |times: &[f64]| times.iter().sum::<f64>();
    all.into_iter().min_by(|a, b| total(&a.0).total_cmp(&total(&b.0))).context("no runs")
}

fn crowd(runs: u32, workshop: &Workshop, report: &Report) -> Result<()> {
    eprintln!("Timing {INSTANCES} instances");
    let mut command =
        workshop.build_sized("crowd", include_str!("../../gml/crowd.ntgml"), INSTANCES)?;
    let (mut times, peak_bytes) = best(&mut command, INSTANCES, runs)?;
    times.sort_by(f64::total_cmp);
    let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
    let mut row = vec![INSTANCES.to_string()];
    row.extend([50, 90, 99, 100].map(|percent| format!("{:.3}", percentile(percent) / 1000.0)));
    row.push(mebibytes(peak_bytes));
    report.paragraph(&format!("Milliseconds for a frame, over {} frames.", times.len()));
    report.table(&["instances", "median", "90%", "99%", "worst", "peak MiB"], &[row]);
    Ok(())
}

fn sleepers(runs: u32, workshop: &Workshop, report: &Report) -> Result<()> {
    eprintln!("Timing {SLEEPERS} sleeping scripts");
    let source = include_str!("../../gml/sleepers.ntgml");
    let time = |count| best(&mut workshop.build_sized("sleepers", source, count)?, count, runs);
    let ((idle, idle_bytes), (busy, busy_bytes)) = (time(0)?, time(SLEEPERS)?);
    let bytes_each = busy_bytes.saturating_sub(idle_bytes) / SLEEPERS;
    let rows = [
        vec!["0".to_owned(), format!("{:.2}", idle[0]), GAP.to_owned()],
        vec![SLEEPERS.to_string(), format!("{:.2}", busy[0]), bytes_each.to_string()],
    ];
    report.table(&["sleeping scripts", "microseconds a frame", "peak bytes each"], &rows);
    Ok(())
}
