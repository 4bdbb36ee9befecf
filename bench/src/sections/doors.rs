//! The same programs through `gml2rs build`, `gml!` and `build.rs`.

use crate::arguments::Arguments;
use crate::package::Package;
use crate::programs::{self, Program, SMALL_SET};
use crate::report::Report;
use crate::results::{Column, Results};
use crate::workshop::{self, Workshop};
use anyhow::Result;

/// The `main` that `gml2rs build` writes, so that only the way of compiling differs.
const MAIN: &str = "fn main() -> std::process::ExitCode {
    gml2rs_runner::main(program::bundle)
}";

pub fn run(arguments: &Arguments, workshop: &Workshop, report: &mut Report) -> Result<()> {
    report.heading("Doors");
    let programs = programs::select_programs(arguments, &[SMALL_SET])?;
    let package = write_package(&programs, workshop)?;
    package.build("release")?;
    let columns = [
        Column::new("`gml2rs build`", |program| workshop.build(&program.name, &program.gml())),
        Column::new("`gml!`", |program| Ok(package.command(&format!("{}_macro", program.name)))),
        Column::new(
            "`build.rs`",
            |program| Ok(package.command(&format!("{}_built", program.name))),
        ),
    ];
    Results::measure(&programs, &columns, arguments.runs, report).print_times(report);
    Ok(())
}

/// Two binaries for each program.
fn write_package(programs: &[Program], workshop: &Workshop) -> Result<Package> {
    let package = Package::with_runner(workshop, "doors")?;
    let mut steps = String::new();
    for program @ Program { name, file, .. } in programs {
        let source = String::from_utf8(workshop::read(&program.gml())?)?;
        let dialect = if program.is_legacy() { "dialect legacy;" } else { "" };
        let inline = format!("gml! {{ mod program; {dialect} r####\"{source}\"#### }}");
        let built = format!("include_mods!(mod program; {file:?});");
        for (door, item) in [("macro", inline), ("built", built)] {
            let main = format!("gml2rs_macros::{item}\n\n{MAIN}\n");
            package.write(format!("src/bin/{name}_{door}.rs"), main)?;
        }
        package.write(file, source)?;
        steps += &format!("Build::new().compile({file:?})?;\n");
    }
    package.write_build_script(&steps)?;
    Ok(package)
}
