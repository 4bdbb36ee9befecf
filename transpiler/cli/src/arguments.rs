//! The commands and their options. The doc comments are the text of `--help`.

use crate::run_arguments::RunArguments;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use gml2rs_ir::Dialect;
use gml2rs_project::{DIALECTS, Options, parse_dialect};
use gml2rs_runner::DEFAULT_DATA_DIRECTORY;
use std::path::PathBuf;

const EXAMPLES: &str = "\
PATH is a script (.gml, .ntgml), a mod (name.mod.gml), a command file (main.txt),
a GameMaker project (.yyp), or a folder of mods or scripts.

Examples:
  gml2rs run hello.gml                 Compile to native code and run
  gml2rs run hello.gml --engine vm     Run with no Rust toolchain
  gml2rs check my-mod --api ntt-api    Check a mod folder against its game's names
  gml2rs build game.yyp -o game        Make a standalone executable

Exit status: 0 success, 1 an error in the GML or a difference between engines, 2 wrong usage.";

/// Checks, translates and runs GameMaker Language
#[derive(Parser)]
#[command(name = "gml2rs", version, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a program: its start, then frames, then `cleanup`
    Run {
        #[command(flatten)]
        program: Program,
        /// What runs the code
        #[arg(long, value_enum, default_value = "native", default_value_if("watch", "true", "vm"))]
        engine: Engine,
        /// Run 60 frames a second on an interpreter, and reload each file when it is edited
        #[arg(long, conflicts_with_all = ["all", "call"])]
        watch: bool,
        #[command(flatten)]
        run: RunArguments,
        /// The folder that file functions may write
        #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA_DIRECTORY)]
        data: PathBuf,
        /// Write each source file's listing beside it, as a `.gmlbc` file
        #[arg(long)]
        debugbc: bool,
    },
    /// Compile a program to a standalone executable
    Build {
        #[command(flatten)]
        program: Program,
        /// The executable to write
        #[arg(short, long, value_name = "EXE")]
        output: PathBuf,
    },
    /// Translate a program to Rust
    Transpile {
        #[command(flatten)]
        program: Program,
        /// The file to write, or a folder for one file per mod [default: standard output]
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
    },
    /// Report errors and warnings only
    Check {
        /// Scripts, mods, command files, projects or folders
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        source: SourceOptions,
        /// How messages are written
        #[arg(long, value_enum, value_name = "FORMAT", default_value_t = MessageFormat::Human)]
        message_format: MessageFormat,
    },
    /// Run a program on every engine, and show the first difference
    Compare {
        #[command(flatten)]
        program: Program,
        #[command(flatten)]
        run: RunArguments,
        /// The engines to compare with the stack VM
        #[arg(
            long,
            value_enum,
            value_name = "LIST",
            value_delimiter = ',',
            default_value = "native,tree"
        )]
        engines: Vec<Engine>,
        /// Compare the output with a log that was saved from the real game
        #[arg(long, value_name = "FILE")]
        expect: Option<PathBuf>,
    },
    /// List a program's VM instructions, its closure tree, or its optimized MIR
    Dump {
        /// A script, mod, command file, project or folder
        path: PathBuf,
        #[command(flatten)]
        source: SourceOptions,
        /// Whose form of the code is listed
        #[arg(long, value_enum, default_value_t = Listing::Vm)]
        engine: Listing,
    },
    /// Print the API file of a game's `#[bindings]` modules, for modders
    Api {
        /// Rust files
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Show or empty the cache of compiled code
    Cache {
        #[arg(value_enum)]
        action: CacheAction,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Program {
    /// A script, mod, command file, project or folder
    pub path: PathBuf,
    #[command(flatten)]
    pub source: SourceOptions,
    /// Generate only general code, with no typed fast paths
    #[arg(long)]
    pub no_fast_paths: bool,
}

#[derive(Args)]
pub(crate) struct SourceOptions {
    /// The game's names: an API file, a folder of them, or Rust with `#[bindings]`; may be repeated
    #[arg(long, value_name = "PATH")]
    api: Vec<PathBuf>,
    /// Override the dialect that each file's name implies
    #[arg(long, value_parser = create_dialect_parser())]
    dialect: Option<Dialect>,
    /// Choose the macros written as `#macro NAME:MACRO`
    #[arg(long, value_name = "NAME")]
    configuration: Option<String>,
    /// Leave out the files that have errors, and go on with the rest
    #[arg(long)]
    keep_going: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Engine {
    Native,
    Vm,
    Tree,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Listing {
    Vm,
    Tree,
    Mir,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum MessageFormat {
    Human,
    /// One object a line, on standard output
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum CacheAction {
    /// Print its folder
    Dir,
    /// Remove everything in it
    Clear,
}

fn create_dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(DIALECTS.map(|(name, _)| name))
        .map(|name| parse_dialect(&name).expect("clap accepts only the possible values"))
}

impl SourceOptions {
    pub fn to_options(&self) -> Options {
        gml2rs_build::bindings::read_rust_files(&Options {
            api: self.api.clone(),
            api_texts: Vec::new(),
            dialect: self.dialect,
            configuration: self.configuration.clone(),
            keep_going: self.keep_going,
            unchanged: Vec::new(),
        })
    }
}
