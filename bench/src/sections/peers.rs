//! The programs natively, beside LuaJIT, plain Rust, the interpreters and other peers.

use crate::arguments::{Arguments, Engine, Peer};
use crate::programs::{self, Program, SMALL_SET};
use crate::report::Report;
use crate::results::{Column, Results};
use crate::workshop::{self, Workshop};
use crate::{chart, measure};
use anyhow::Result;
use std::process::Command;

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("Programs");
    let programs = programs::select_programs(arguments, &[SMALL_SET])?;
    let has_luajit = measure::run(Command::new("luajit").arg("-v")).is_ok();
    if !has_luajit {
        report.note("`luajit` is not on the path, so its columns are left out.");
    }

    let mut columns = vec![create_native_column(workshop)];
    columns.extend(has_luajit.then(|| create_luajit_column("LuaJIT", &[])));
    if !arguments.no_rust {
        columns.push(Column::new("Rust", |program| build_rust(program, workshop)));
    }
    // The others are so much slower that they would flatten these bars.
    let charted = columns.len();
    columns.extend(create_optional_columns(arguments, workshop, has_luajit));

    let results = Results::measure(&programs, &columns, arguments.runs, report);
    results.print_times(report);
    results.print_memory(report);
    match &arguments.chart {
        Some(file) => workshop::write(file, chart::draw(&results, charted)),
        None => Ok(()),
    }
}

pub fn create_native_column(workshop: &Workshop) -> Column<'_> {
    Column::new("native", |program| workshop.build(&program.name, &program.gml()))
}

/// Returns the columns that `--with` and `--peer` add.
pub fn create_optional_columns<'a>(
    arguments: &'a Arguments,
    workshop: &'a Workshop,
    has_luajit: bool,
) -> Vec<Column<'a>> {
    let engines = arguments.with.iter().filter_map(|engine| match engine {
        Engine::Joff => has_luajit.then(|| create_luajit_column("`luajit -joff`", &["-joff"])),
        Engine::Vm => Some(interpreter("VM", "--engine=vm", workshop)),
        Engine::Tree => Some(interpreter("tree", "--engine=tree", workshop)),
    });
    let peers = arguments.peer.iter().map(|peer| Column {
        required: false,
        ..Column::new(&peer.name, move |program| peer_command(peer, program, workshop))
    });
    engines.chain(peers).collect()
}

pub fn create_luajit_column<'a>(title: &'a str, options: &'a [&str]) -> Column<'a> {
    Column::new(title, move |program| {
        let mut command = Command::new("luajit");
        command.args(options).arg(program.sibling("lua"));
        Ok(command)
    })
}

fn interpreter<'a>(title: &'a str, option: &'a str, workshop: &'a Workshop) -> Column<'a> {
    Column::new(title, move |program| {
        let mut command = workshop.gml2rs("run", &program.gml());
        command.arg(option);
        Ok(command)
    })
}

fn build_rust(program: &Program, workshop: &Workshop) -> Result<Command> {
    let executable = workshop.executable(&format!("{}_rust", program.name));
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["-O", "--edition=2024"]).arg(program.sibling("rs")).arg("-o").arg(&executable);
    measure::run(&mut rustc)?;
    Ok(Command::new(executable))
}

fn peer_command(peer: &Peer, program: &Program, workshop: &Workshop) -> Result<Command> {
    let copy = workshop.path("peers").join(&program.file).with_extension("gml");
    workshop::write(&copy, workshop::read(&program.gml())?)?;
    let word = |word: &String| word.replace("{}", &copy.to_string_lossy());
    let mut command = Command::new(word(&peer.words[0]));
    command.args(peer.words[1..].iter().map(word));
    Ok(command)
}
