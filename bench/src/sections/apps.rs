//! The application programs natively, beside LuaJIT and V8.

use super::peers::{create_luajit_column, create_native_column, create_optional_columns};
use crate::arguments::Arguments;
use crate::programs::{self, APPLICATION_SETS};
use crate::report::Report;
use crate::results::{Column, Results};
use crate::workshop::Workshop;
use anyhow::Result;
use std::process::Command;

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("Applications");
    let programs = programs::select_programs(arguments, &APPLICATION_SETS)?;
    let v8 = Column::new("V8", |program| {
        let mut command = Command::new("node");
        command.arg(program.sibling("js"));
        Ok(command)
    });
    let mut columns = vec![create_native_column(workshop), create_luajit_column("LuaJIT", &[]), v8];
    let peer_columns = 1..columns.len();
    columns.extend(create_optional_columns(arguments, workshop, true));

    let results = Results::measure(&programs, &columns, arguments.runs, report);
    results.with_fastest_column("faster peer", peer_columns).print_times(report);
    results.print_memory(report);
    Ok(())
}
