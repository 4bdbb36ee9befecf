//! Programs, functions and the tables that their code indexes.

use crate::Block;
pub use gml2rs_runtime::abi::{AssetKind, Dialect, ProgramKind};
use gml2rs_runtime::abi::{GameOptions, ProjectData};
use std::path::PathBuf;
use std::sync::Arc;

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// Indexes [`Bundle::programs`].
    ProgramId,
    /// Indexes [`Program::functions`].
    FunctionId,
    /// Indexes [`Program::names`].
    NameId,
    /// Indexes [`Program::globals`].
    GlobalId,
    /// Indexes [`Program::classes`].
    ClassId,
    /// Indexes [`Program::imports`].
    ImportId,
    /// Indexes [`Function::locals`].
    Local,
    /// Names a loop, `with`, `switch` or labelled block. Unique within its function.
    Label,
    /// Indexes [`Function::resume_points`].
    ResumeId,
}

/// Everything that one input path holds: a script, a mod, a mod folder or a project.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    pub programs: Vec<Program>,
    /// The programs that start, in order. The others wait for `mod_load`.
    pub startup: Vec<ProgramId>,
    /// The assets that the API files or the project declare, in index order within each kind.
    pub assets: Vec<Asset>,
    /// Lines such as `/unloadmod`, each with how many of `startup` come before it.
    pub commands: Vec<(usize, String)>,
    /// The path and text of each command file that a mod may run.
    pub command_files: Vec<(String, String)>,
    /// Set if a program loads mods: the name and text of each API file, for the interpreter.
    pub run_time_api: Option<Vec<(String, String)>>,
    /// Set for a `.yyp` project.
    pub project: Option<Project>,
}

#[derive(Clone, Debug)]
pub struct Project {
    pub data: Arc<ProjectData>,
    /// The absolute path that the included files' paths are relative to.
    pub included_files_directory: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Asset {
    pub name: String,
    pub kind: AssetKind,
    /// An object's parent.
    pub parent: Option<String>,
}

/// Code that shares one set of globals, functions and macros.
#[derive(Clone, Debug, Hash)]
pub struct Program {
    /// What `mod_current` gives.
    pub name: String,
    /// What `mod_current_type` gives: `mod`, `weapon` and so on.
    pub mod_type: String,
    pub kind: ProgramKind,
    /// The dialect of the first file.
    pub dialect: Dialect,
    /// Source paths, relative to the bundle's folder, with `/`. The program's own file is first.
    pub files: Vec<String>,
    pub functions: Vec<Function>,
    /// Each file's top-level code, in running order. A function named `init` runs afterwards.
    pub top_level: Vec<FunctionId>,
    /// Member names and string literals, each once.
    pub names: Vec<String>,
    /// Every name used as `global.name` or declared by `globalvar`.
    pub globals: Vec<NameId>,
    /// Ordered so that a constructor's class is followed at once by all its descendants.
    pub classes: Vec<Class>,
    pub imports: Vec<Import>,
    /// Whether the program mentions `math_set_epsilon`. If not, the epsilon is a constant.
    pub sets_epsilon: bool,
    /// Whether a function whose value can be taken can suspend. If not, a dynamic call is never
    /// a resume point.
    pub dynamic_calls_suspend: bool,
    pub options: GameOptions,
    /// A hash of the text that it was compiled from.
    pub digest: u64,
}

/// The fixed slots of the structs that one constructor, or one list of literal keys, makes.
#[derive(Clone, Debug, Hash)]
pub struct Class {
    /// A literal's keys in order. For a constructor: its parent's fields, then every member of
    /// `self` that its body and its methods assign. A slot that was never assigned is no member.
    pub fields: Vec<NameId>,
    pub constructor: Option<FunctionId>,
    /// Set when the parent constructor is a function of this program.
    pub parent: Option<ClassId>,
}

/// A name that is bound when the program is loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    pub name: String,
    pub kind: ImportKind,
}

pub use gml2rs_runtime::abi::ImportKind;

#[derive(Clone, Debug, Hash)]
pub struct Function {
    /// The GML name. A function expression takes the name that it is assigned to, or `anonymous`;
    /// top-level code is `top_level`. Not unique.
    pub name: String,
    /// The functions that it is written in, joined by `/`. Empty for a script function.
    pub within: String,
    /// A hash of its tokens.
    pub fingerprint: u64,
    /// Whether this is a script function, which `mod_script_call` and events find by `name`.
    pub is_script: bool,
    /// Hidden from `#pragma using`.
    pub no_using: bool,
    /// Chosen by `#pragma fast` or `fast_file`.
    pub fast: bool,
    /// Indexes [`Program::files`].
    pub file: u32,
    pub at: Position,
    pub dialect: Dialect,
    /// The first `parameters` locals receive the arguments, or `undefined` where there are too few.
    pub parameters: u32,
    /// The header's names and how many have no default, for typed wrappers.
    pub declared_parameters: Vec<String>,
    pub required_parameters: u32,
    /// Receives the number of arguments passed.
    pub argument_count: Option<Local>,
    /// Receives a new array of the arguments, when `argument[i]` has a computed index. The named
    /// parameters are then elements of it, and `parameters` is 0.
    pub argument_array: Option<Local>,
    pub locals: Vec<LocalInfo>,
    pub statics: Vec<Static>,
    /// Set for a constructor.
    pub class: Option<ClassId>,
    /// The class that `self` probably has, or descends from: that of the constructor or struct
    /// literal in which the function is written. Only a hint.
    pub self_class: Option<ClassId>,
    /// Never completes: every path ends in `Return` or `Raise`. Every local is assigned before it
    /// is read.
    pub body: Block,
    /// Not empty when the function is a state machine. Numbered in source order.
    pub resume_points: Vec<ResumePoint>,
    /// Whether a call can come back suspended.
    pub suspends_caller: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct LocalInfo {
    /// The GML name, or a word for the purpose of a temporary.
    pub name: String,
    pub temporary: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Static {
    pub name: NameId,
    /// Set when the initialiser is a function expression, and the function that owns the static
    /// assigns it nowhere else.
    pub method: Option<FunctionId>,
}

/// What a suspended frame holds. Fixed before optimisation, so it is the same on every engine.
#[derive(Clone, Debug, Default, Hash)]
pub struct ResumePoint {
    /// The locals that are live after the point, in ascending order, without the point's result.
    /// Those that an enclosing handler reads count.
    pub saved: Vec<Local>,
    /// How many `with` statements of this function enclose the point.
    pub with_depth: u32,
    /// What a save calls it: `wait 2` is the second `wait`, `call say 1` the first call of `say`.
    pub site: String,
    /// The positions in `saved` of the locals that may not have been assigned.
    pub maybe_unset: Vec<u32>,
    pub line: u32,
    pub signature: gml2rs_runtime::abi::program::ResumeSignature,
}

/// A place in a source file, counted from 1. Code from a macro has the place of the macro's use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}
