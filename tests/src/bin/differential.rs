//! Runs a long batch of generated programs on every engine, and shrinks those that differ.

use clap::Parser;
use gml2rs::native::Cache;
use gml2rs_tests::differential::{Finding, Mode, Runner, check, generate, shrink};
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

/// Runs generated programs on every engine, and saves those that differ from the stack VM.
#[derive(Parser)]
struct Arguments {
    /// The first program's seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 20_000)]
    count: u64,
    /// How many programs one run of rustc compiles
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    batch: u64,
    /// What to compare with the stack VM
    #[arg(long, value_delimiter = ',', default_value = "vm,tree,fast,exhaustive,plain")]
    modes: Vec<Mode>,
    /// Have rustc optimise the programs, which is slow
    #[arg(long)]
    optimise: bool,
    /// Save each failing program as it is
    #[arg(long)]
    no_shrink: bool,
    /// Where failing programs go
    #[arg(long, default_value = "target/differential")]
    out: PathBuf,
    /// Print the first program, and run nothing
    #[arg(long)]
    print: bool,
}

fn save(finding: Finding, arguments: &Arguments, runner: &Runner) -> std::io::Result<()> {
    let Finding { seed, program, difference } = finding;
    let path = arguments.out.join(format!("seed_{seed}{}", program.suffix));
    std::fs::create_dir_all(&arguments.out)?;
    std::fs::write(&path, program.source())?;
    println!("{}\n{difference}", path.display());
    if !arguments.no_shrink {
        let small = shrink(program, |candidates| runner.repeat(candidates, &difference)).source();
        std::fs::write(&path, &small)?;
        println!("It shrinks to:\n{small}");
    }
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    let Arguments { first, count, batch, optimise, .. } = arguments;
    if arguments.print {
        let program = generate(first);
        print!("// seed_{first}{}\n{}", program.suffix, program.source());
        return Ok(ExitCode::SUCCESS);
    }
    let runner = Runner { cache: Cache::for_user().map_err(|error| error.to_string())?, optimise };
    let (end, mut failures) = (first.saturating_add(count), 0);
    for start in (first..end).step_by(batch.try_into()?) {
        let seeds = start..end.min(start.saturating_add(batch));
        for finding in check(seeds.clone(), &arguments.modes, &runner) {
            failures += 1;
            save(finding, &arguments, &runner)?;
        }
        println!("{} programs run, {failures} differ", seeds.end - first);
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
