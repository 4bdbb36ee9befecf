//! `cargo bench-gml`: times gml2rs, and prints Markdown. `docs/performance.md` gives the method.
//!
//! All that is timed runs in another process, so this program's own profile does not matter.

mod arguments;
mod chart;
mod generated_mod;
mod measure;
mod package;
mod programs;
mod report;
mod results;
mod sections;
mod workshop;

use anyhow::{Result, ensure};
use arguments::{Arguments, Section};
use clap::Parser;
use report::Report;
use std::process::ExitCode;
use workshop::Workshop;
// Only the examples need these, and cargo would report them as unused.
#[cfg(test)]
use {gml2rs_interpreter as _, gml2rs_macros as _};

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    let workshop = Workshop::open(arguments.gml2rs.as_deref())?;
    let mut report = Report::default();
    for section in Section::EACH.into_iter().filter(|section| arguments.wants(*section)) {
        let run = match section {
            Section::Programs => sections::peers::run,
            Section::Apps => sections::apps::run,
            Section::Compile => sections::compile::run,
            Section::Doors => sections::doors::run,
            Section::Calls => sections::calls::run,
            Section::Frames => sections::frames::run,
            Section::State => sections::state::run,
            Section::Growth => sections::growth::run,
            Section::All => continue,
        };
        // One section's failure leaves the others worth measuring.
        if let Err(error) = run(arguments, &workshop, &mut report) {
            report.failure(format!("{error:#}"));
        }
    }
    ensure!(report.failures() == 0, "failures: {}; the notes above say why", report.failures());
    Ok(())
}
