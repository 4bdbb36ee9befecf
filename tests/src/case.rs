//! A GML program and the output that it must give.

use gml2rs_project::{Input, Options, Style};
use gml2rs_runner::{Outcome, RunOptions};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// `name.out` holds what the program prints, followed by what the run reports, such as uncaught
/// errors. The program is the file `name.*` or the folder `name` beside it.
///
/// `// frames: N` on the first line of the program, or of a file directly in its folder, sets the
/// number of frames.
#[derive(Debug)]
pub struct Case {
    /// The path below the cases' folder, with `/` and no suffix.
    pub name: String,
    pub path: PathBuf,
    expected: String,
    frames: Option<u64>,
}

fn below(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
    entries.map(|entry| entry.expect("the cases can be listed").into_path())
}

fn is_expectation(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "out")
}

fn frames_in(file: &Path) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    let count = text.lines().next()?.strip_prefix("// frames:")?;
    Some(count.trim().parse().expect("`// frames:` is followed by a number"))
}

impl Case {
    /// Every case below `root`, sorted.
    pub fn all_in(root: &Path) -> Vec<Case> {
        let expectations = below(root, usize::MAX).filter(|path| is_expectation(path));
        expectations.map(|expectation| Case::read(root, &expectation)).collect()
    }

    fn read(root: &Path, expectation: &Path) -> Case {
        let beside = below(expectation.parent().unwrap_or(root), 1).skip(1);
        let mut programs = beside.filter(|path| {
            path.file_prefix() == expectation.file_prefix() && !is_expectation(path)
        });
        let (Some(path), None) = (programs.next(), programs.next()) else {
            panic!("{} needs exactly one program beside it", expectation.display());
        };
        let name = expectation.strip_prefix(root).unwrap_or(expectation).with_extension("");
        let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
        Case {
            name: parts.join("/"),
            expected: std::fs::read_to_string(expectation).expect("the expected output is text"),
            frames: below(&path, 1).find_map(|file| frames_in(&file)),
            path,
        }
    }

    /// The program as `gml2rs run` loads it, or the errors that it would print.
    pub fn load(&self) -> Result<gml2rs_ir::Bundle, String> {
        let loaded = gml2rs_project::load(Input::Path(&self.path), &Options::default());
        loaded.bundle.ok_or_else(|| loaded.diagnostics.render(&loaded.sources, Style::Plain))
    }

    /// Options under which each run is the same. File functions may write to `data`.
    pub fn settings(&self, data: &Path) -> RunOptions {
        let folder = if self.path.is_dir() { Some(&*self.path) } else { self.path.parent() };
        RunOptions {
            frames: self.frames,
            seed: Some(0),
            read_directory: folder.map(Path::to_owned),
            data_directory: Some(data.to_owned()),
            virtual_clock: true,
            ..RunOptions::default()
        }
    }

    /// Gives the difference from the expected output, if there is one.
    pub fn check(&self, outcome: &Outcome) -> Result<(), String> {
        let actual = format!("{}{}", outcome.output, outcome.errors);
        // Git may have given the file other line endings.
        if actual.lines().eq(self.expected.lines()) {
            return Ok(());
        }
        let difference = similar::TextDiff::from_lines(&self.expected, &actual);
        Err(difference.unified_diff().header("expected", "actual").to_string())
    }
}
