//! The benchmark's command line.

use clap::{Parser, ValueEnum};
use std::path::PathBuf;

/// Times gml2rs, checks every output, and prints Markdown.
#[derive(Parser)]
#[command(name = "cargo bench-gml", bin_name = "cargo bench-gml")]
pub struct Arguments {
    #[arg(default_value = "programs")]
    sections: Vec<Section>,
    /// Keeps the programs whose name, or a word in it, starts so: `a_`, `a2`, `maze`. A set's
    /// name keeps all of its programs: `apps`, `unseen`
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// How many runs each figure is the best of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Times this executable, and does not build the checkout's
    #[arg(long, value_name = "EXE")]
    pub gml2rs: Option<PathBuf>,

    /// Adds slower engines
    #[arg(long, value_name = "ENGINES", value_delimiter = ',', help_heading = "programs and apps")]
    pub with: Vec<Engine>,
    /// Adds another GML engine. `{}` stands for a copy of the program, named `.gml`
    #[arg(long, value_name = "NAME=COMMAND", value_parser = Peer::parse, help_heading = "programs and apps")]
    pub peer: Vec<Peer>,
    /// Omits the column of plain Rust
    #[arg(long, help_heading = "programs")]
    pub no_rust: bool,
    /// Writes a bar chart
    #[arg(long, value_name = "FILE.svg", help_heading = "programs")]
    pub chart: Option<PathBuf>,

    /// The size of the generated mod folder
    #[arg(long, default_value_t = 100_000, conflicts_with = "folder", help_heading = "compile")]
    pub lines: usize,
    /// Times a copy of this mod folder, and not a generated one
    #[arg(long, value_name = "DIR", help_heading = "compile")]
    pub folder: Option<PathBuf>,
    /// The folder's API files
    #[arg(long, value_name = "PATH", requires = "folder", help_heading = "compile")]
    pub api: Vec<PathBuf>,
    /// Leaves out the folder's files that have errors
    #[arg(long, requires = "folder", help_heading = "compile")]
    pub keep_going: bool,
    /// The file to edit before a rebuild, relative to the folder [default: the largest]
    #[arg(long, value_name = "FILE", help_heading = "compile")]
    pub edit: Option<PathBuf>,
}

impl Arguments {
    pub fn wants(&self, section: Section) -> bool {
        self.sections.contains(&section) || self.sections.contains(&Section::All)
    }

    pub fn selects_set(&self, set_name: &str) -> bool {
        self.only.iter().any(|filter| filter == set_name)
    }

    pub fn selects(&self, name: &str) -> bool {
        let words = name.match_indices('_').map(|(at, _)| &name[at + 1..]);
        let mut starts = words.chain([name]);
        self.only.is_empty()
            || starts.any(|start| self.only.iter().any(|wanted| start.starts_with(wanted)))
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Section {
    /// The programs of tests/bench, beside LuaJIT and Rust
    Programs,
    /// The programs of bench/apps and bench/unseen, beside LuaJIT and V8 (Node.js)
    Apps,
    /// The time to check, transpile and build a mod folder
    Compile,
    /// The same programs through `gml!`, build.rs and `gml2rs build`
    Doors,
    /// Calls between Rust and GML, beside mlua
    Calls,
    /// Frame times with many instances, and with many sleeping scripts
    Frames,
    /// Snapshots, checksums, saves and hot reload
    State,
    /// Time and memory at ten times the size
    Growth,
    /// Every section
    All,
}

impl Section {
    /// `Compile` is last: it makes this process larger, which on Linux raises its children's peaks.
    pub const EACH: [Section; 8] = [
        Self::Programs,
        Self::Apps,
        Self::Doors,
        Self::Calls,
        Self::Frames,
        Self::Growth,
        Self::State,
        Self::Compile,
    ];
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Engine {
    /// `luajit -joff`
    Joff,
    Vm,
    Tree,
}

#[derive(Clone, Debug)]
pub struct Peer {
    pub name: String,
    /// The program and its arguments; never empty.
    pub words: Vec<String>,
}

impl Peer {
    fn parse(text: &str) -> Result<Peer, &'static str> {
        let (name, command) = text.split_once('=').ok_or("expected NAME=COMMAND")?;
        let words = shlex::split(command).ok_or("the command has an unclosed quote")?;
        if !words.iter().any(|word| word.contains("{}")) {
            return Err("the command needs `{}` where the program goes");
        }
        Ok(Peer { name: name.to_owned(), words })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_matches_the_start_of_a_word() {
        let arguments = Arguments::parse_from(["bench", "--only", "e_,maze"]);
        let names = ["c_sieve_matmul", "e_binary_trees", "e2_undo", "h2_maze"];
        assert_eq!(names.map(|name| arguments.selects(name)), [false, true, false, true]);
    }

    #[test]
    fn a_peer_is_split_as_a_shell_would() {
        let peer = Peer::parse("other='my tools/run' --file={}").unwrap();
        assert_eq!(peer.name, "other");
        assert_eq!(peer.words, ["my tools/run", "--file={}"]);
        assert!(Peer::parse("other=run").is_err());
    }
}
