//! The cost of snapshots, checksums, saves and hot reload. The host times them itself.

use crate::arguments::Arguments;
use crate::package::Package;
use crate::report::Report;
use crate::workshop::Workshop;
use crate::{generated_mod, measure};
use anyhow::Result;
use std::process::Command;

const COUNT: u32 = 1_000;

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("State");
    let package = Package::with_interpreter(workshop, "gml_state")?;
    package.write("src/main.rs", include_str!("../../examples/state.rs"))?;
    package.build("release")?;
    report.paragraph(&format!("{COUNT} instances and {COUNT} waiting scripts."));
    print_times(package.command("gml_state").arg("world").arg(COUNT.to_string()), report)?;

    let mut files = generated_mod::files(arguments.lines);
    for (name, text) in &files {
        package.write(format!("mods/{name}"), text)?;
    }
    package.write("api.gml", generated_mod::API)?;
    files.retain(|(name, _)| name.ends_with(".gml"));
    files.sort_by_key(|(_, text)| text.len());
    let mut command = package.command("gml_state");
    command.current_dir(&package.folder).args(["reload", "mods", "api.gml"]);
    command.args([files.first(), files.last()].into_iter().flatten().map(|(name, _)| name));
    report.paragraph(&format!("A folder of {} lines in {} mods.", arguments.lines, files.len()));
    print_times(&mut command, report)
}

fn print_times(command: &mut Command, report: &Report) -> Result<()> {
    let (_, output) = measure::run(command)?;
    let rows = output.lines().map(|line| line.split('\t').map(str::to_owned).collect());
    report.table(&["operation", "median wall milliseconds"], &rows.collect::<Vec<_>>());
    Ok(())
}
