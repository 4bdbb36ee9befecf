//! The benchmark programs: GML, with the peers' versions and the expected output beside it.

use crate::arguments::Arguments;
use crate::measure::Contender;
use crate::workshop::{self, root};
use anyhow::{Result, ensure};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const LEGACY_SUFFIX: &str = ".mod.gml";

/// A directory of programs.
#[derive(Clone, Copy)]
pub struct ProgramSet {
    pub name: &'static str,
    /// Relative to the checkout.
    directory: &'static str,
}

/// These have Lua and Rust versions.
pub const SMALL_SET: ProgramSet = ProgramSet { name: "small", directory: "tests/bench" };
/// These have Lua and JavaScript versions.
pub const APPLICATION_SETS: [ProgramSet; 2] = [
    ProgramSet { name: "apps", directory: "bench/apps" },
    ProgramSet { name: "unseen", directory: "bench/unseen" },
];

pub struct Program {
    pub name: String,
    /// The GML file's name.
    pub file: String,
    pub set: ProgramSet,
}

/// Returns the programs of `sets` that `--only` keeps, in the order of `sets`.
pub fn select_programs(arguments: &Arguments, sets: &[ProgramSet]) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for &set in sets {
        let is_selected = |name: &&str| arguments.selects_set(set.name) || arguments.selects(name);
        let first_index = programs.len();
        for entry in fs::read_dir(root().join(set.directory))? {
            let file = entry?.file_name().to_string_lossy().into_owned();
            let name = file.strip_suffix(".ntgml").or_else(|| file.strip_suffix(LEGACY_SUFFIX));
            if let Some(name) = name.filter(is_selected) {
                programs.push(Program { name: name.to_owned(), file, set });
            }
        }
        // Sorts `j_timers` before `a2_noise`.
        programs[first_index..]
            .sort_by_key(|program| (program.name.contains("2_"), program.name.clone()));
    }
    let directories: Vec<_> = sets.iter().map(|set| set.directory).collect();
    ensure!(!programs.is_empty(), "`--only` matches no program in {}", directories.join(" or "));
    Ok(programs)
}

impl Program {
    pub fn gml(&self) -> PathBuf {
        root().join(self.set.directory).join(&self.file)
    }

    pub fn is_legacy(&self) -> bool {
        self.file.ends_with(LEGACY_SUFFIX)
    }

    /// The file beside the GML that has this extension.
    pub fn sibling(&self, extension: &str) -> PathBuf {
        self.gml().with_file_name(&self.name).with_extension(extension)
    }

    /// `command` has to print this program's expected output.
    pub fn contender(&self, command: Command) -> Result<Contender> {
        Ok(Contender::new(command, String::from_utf8(workshop::read(&self.sibling("out"))?)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    #[test]
    fn every_application_has_peer_versions_and_expected_output() {
        let arguments = Arguments::parse_from(["bench"]);
        for program in select_programs(&arguments, &APPLICATION_SETS).unwrap() {
            for path in ["lua", "js", "out"].map(|extension| program.sibling(extension)) {
                assert!(path.is_file(), "{} is missing", path.display());
            }
        }
    }

    #[test]
    fn a_filter_selects_a_set_by_name() {
        let arguments = Arguments::parse_from(["bench", "--only", "unseen"]);
        let programs = select_programs(&arguments, &APPLICATION_SETS).unwrap();
        assert!(programs.iter().all(|program| program.set.name == "unseen"));
    }
}
