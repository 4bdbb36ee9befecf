//! Differential testing: generated programs must do the same on every engine.

mod generate;
mod program;
mod run;
mod shrink;

pub use generate::{CUT_SHORT, FINISHED, generate};
pub use program::Program;
pub use run::{Difference, Mode, Runner, load};
pub use shrink::shrink;

use std::ops::Range;

/// A program on which an engine differs from the stack VM.
pub struct Finding {
    pub seed: u64,
    pub program: Program,
    pub difference: Difference,
}

/// Runs the programs of these seeds, with one run of rustc for each native mode.
pub fn check(seeds: Range<u64>, modes: &[Mode], runner: &Runner) -> Vec<Finding> {
    let programs: Vec<Program> = seeds.clone().map(generate).collect();
    let differences = runner.differences(&programs, modes);
    let results = seeds.zip(programs).zip(differences);
    results
        .filter_map(|((seed, program), difference)| {
            Some(Finding { seed, program, difference: difference? })
        })
        .collect()
}
