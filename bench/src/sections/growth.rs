//! How time and memory grow when a job is ten times as large.

use crate::arguments::Arguments;
use crate::measure::{self, Contender};
use crate::report::{Report, mebibytes};
use crate::workshop::Workshop;
use anyhow::{Result, ensure};

struct Job {
    name: &'static str,
    source: &'static str,
    /// The smaller `SIZE`.
    size: u64,
    /// What the script prints for a `SIZE`.
    expected: fn(u64) -> u64,
}

macro_rules! job {
    ($name:literal, $size:literal, $expected:expr) => {
        Job {
            name: $name,
            source: include_str!(concat!("../../gml/growth/", $name, ".ntgml")),
            size: $size,
            expected: $expected,
        }
    };
}

const JOBS: [Job; 7] = [
    job!("string_append", 1_000_000, |size| size * 5),
    job!("string_scan", 500_000, |size| size * 2),
    job!("struct_map", 100_000, |size| size * (size - 1) / 2),
    job!("instances", 50_000, |size| size * 4),
    job!("cyclic_garbage", 2_000_000, |size| size),
    job!("linked_queue", 2_000_000, |size| size * (size - 1) / 2),
    job!("callers_queue", 2_000_000, |size| size * (size - 1) / 2),
];

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("Growth");
    let jobs: Vec<_> = JOBS.iter().filter(|job| arguments.selects(job.name)).collect();
    ensure!(!jobs.is_empty(), "`--only` matches none of {}", JOBS.map(|job| job.name).join(", "));
    let row = |job: &Job| report.figure(job.name, true, time(job, arguments.runs, workshop));
    let rows: Vec<_> = jobs.into_iter().filter_map(row).collect();
    let header = ["job", "size", "CPU s", "at 10x", "ratio", "peak MiB", "at 10x"];
    report.table(&header, &rows);
    Ok(())
}

fn time(job: &Job, runs: u32, workshop: &Workshop) -> Result<Vec<String>> {
    eprintln!("Timing {}", job.name);
    let contenders = [job.size, job.size * 10].map(|size| {
        Ok(Contender::new(workshop.build_sized(job.name, job.source, size)?, (job.expected)(size)))
    });
    let usages = measure::race(contenders.into(), runs).into_iter().collect::<Result<Vec<_>>>()?;
    let (small, large) = (usages[0], usages[1]);
    Ok(vec![
        job.name.to_owned(),
        job.size.to_string(),
        format!("{:.3}", small.cpu),
        format!("{:.3}", large.cpu),
        format!("{:.1}x", large.cpu / small.cpu),
        mebibytes(small.peak_bytes),
        mebibytes(large.peak_bytes),
    ])
}
