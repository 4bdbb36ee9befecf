//! The cost of a call from Rust into a script and back, beside mlua with LuaJIT.

use crate::arguments::Arguments;
use crate::measure::{self, Contender};
use crate::package::Package;
use crate::report::{Report, or_gap};
use crate::workshop::Workshop;
use anyhow::Result;

/// Enough that the start of the process does not show.
const CALLS: u32 = 20_000_000;
const MLUA: &str =
    "[dependencies]\nmlua = { version = \"0.12\", features = [\"luajit\", \"vendored\"] }\n";
/// Each row's title, and the argument that both hosts take for it.
const DIRECTIONS: [(&str, &str); 4] = [
    ("Rust into the script, by a handle", "handle"),
    ("Rust into the script, by name", "name"),
    ("the script into Rust", "out"),
    ("Rust reads and writes an instance's variable", "variable"),
];

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("Calls");
    let gml = Package::with_gml(workshop, "gml_calls")?;
    let host = include_str!("../../examples/calls.rs");
    gml.write("src/main.rs", host.replace("examples/calls.rs", "src/main.rs"))?;
    gml.build("release")?;
    let lua = Package::new(workshop, "mlua_calls", MLUA)?;
    lua.write("src/main.rs", include_str!("../../peers/mlua_calls.rs"))?;
    let has_mlua = report.figure("mlua is left out", false, lua.build("release")).is_some();

    let mut rows = Vec::new();
    for (title, direction) in DIRECTIONS {
        let hosts = [gml.command("gml_calls")]
            .into_iter()
            .chain(has_mlua.then(|| lua.command("mlua_calls")));
        let contenders = hosts.map(|mut host| {
            host.arg(direction).arg(CALLS.to_string());
            Ok(Contender::new(host, CALLS))
        });
        let outcomes = measure::race(contenders.collect(), arguments.runs).into_iter();
        let mut times = outcomes.map(|outcome| Some(report.figure(title, true, outcome)?.cpu));
        let (ours, theirs) = (times.next().flatten(), times.next().flatten());
        let nanoseconds = |seconds: f64| format!("{:.1}", seconds * 1e9 / f64::from(CALLS));
        rows.push(vec![
            title.to_owned(),
            or_gap(ours.map(nanoseconds)),
            or_gap(theirs.map(nanoseconds)),
            or_gap(ours.zip(theirs).map(|(ours, theirs)| format!("{:.2}x", theirs / ours))),
        ]);
    }
    report.paragraph("CPU nanoseconds for a call that adds two numbers.");
    report.table(&["call", "gml2rs", "mlua", "mlua / gml2rs"], &rows);
    Ok(())
}
