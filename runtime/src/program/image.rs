//! A program's tables as the runtime receives them, from generated code or from an interpreter.

use super::project::GameOptions;
use crate::value::{RefKind, Value};

pub use crate::value::RefKind as AssetKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Legacy,
    Modern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProgramKind {
    /// One file that runs like a mod, with GameMaker's library.
    Script,
    Mod,
    /// Top-level code has `global` as `self`, and there are no `init` and `step` functions.
    Project,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImportKind {
    Asset,
    /// A library function as a value, by its Rust name, which is unique.
    Library,
    HostFunction,
    /// Takes the index, if the variable has one.
    HostGetter,
    /// Takes the index, if the variable has one, then the value.
    HostSetter,
}

/// A program's tables. The numbers in them index one another.
pub struct Image<'a> {
    pub name: &'a str,
    pub mod_type: &'a str,
    pub kind: ProgramKind,
    pub dialect: Dialect,
    pub files: &'a [&'a str],
    pub names: &'a [&'a str],
    pub globals: &'a [u32],
    pub classes: &'a [&'a [u32]],
    pub imports: &'a [(&'a str, ImportKind)],
    pub functions: &'a [FunctionImage<'a>],
    pub top_level: &'a [u32],
    /// A hash of the source text.
    pub digest: u64,
    pub options: GameOptions,
    pub sets_epsilon: bool,
    pub dynamic_calls_suspend: bool,
}

impl Image<'static> {
    pub(crate) const EMPTY: Self = Image {
        name: "",
        mod_type: "",
        kind: ProgramKind::Script,
        dialect: Dialect::Modern,
        files: &[],
        names: &[],
        globals: &[],
        classes: &[],
        imports: &[],
        functions: &[],
        top_level: &[],
        digest: 0,
        sets_epsilon: false,
        dynamic_calls_suspend: false,
        options: GameOptions::DEFAULT,
    };
}

pub struct FunctionImage<'a> {
    pub name: &'a str,
    /// The functions that it is written in, joined by `/`.
    pub within: &'a str,
    /// A hash of its tokens. It is 0 for a script function that never waits: the name is enough.
    pub fingerprint: u64,
    pub file: u32,
    /// Whether events and other programs find it by name.
    pub is_script: bool,
    pub no_using: bool,
    pub statics: &'a [u32],
    /// The statics that are declared as methods: each one's slot and function.
    pub methods: &'a [(u32, u32)],
    /// One for each resume point.
    pub waits: &'a [WaitImage<'a>],
    /// Set for a constructor.
    pub class: Option<u32>,
    /// The constructor that this one inherits from.
    pub parent: Option<u32>,
}

impl FunctionImage<'static> {
    /// What generated code fills the rest of each row from.
    pub const SCRIPT: Self = FunctionImage {
        name: "",
        within: "",
        fingerprint: 0,
        file: 0,
        is_script: true,
        no_using: false,
        statics: &[],
        methods: &[],
        waits: &[],
        class: None,
        parent: None,
    };
}

/// What a frame holds while it waits at one place.
pub struct WaitImage<'a> {
    /// What a save calls the place, such as `wait 2` or `call say 1`.
    pub site: &'a str,
    /// The names of the locals. A value that the compiler holds has an empty one.
    pub locals: &'a [&'a str],
    /// The positions of the locals that may not have been assigned.
    pub maybe_unset: &'a [u32],
    pub with_depth: u32,
    pub line: u32,
    pub signature: ResumeSignature,
}

/// Hashes by which a save finds a resume point in an edited function.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct ResumeSignature {
    /// Of the names and constants in the resume point's statement, and in the two next to it.
    pub statement: u32,
    pub previous: u32,
    pub next: u32,
    /// Of the purposes of the unnamed locals that a frame holds there.
    pub temporaries: u32,
}

impl ResumeSignature {
    pub const fn new([statement, previous, next, temporaries]: [u32; 4]) -> ResumeSignature {
        ResumeSignature { statement, previous, next, temporaries }
    }

    pub fn to_array(self) -> [u32; 4] {
        [self.statement, self.previous, self.next, self.temporaries]
    }
}

impl WaitImage<'static> {
    /// What generated code fills the rest of each row from.
    pub const BARE: Self = WaitImage {
        site: "",
        locals: &[],
        maybe_unset: &[],
        with_depth: 0,
        line: 0,
        signature: ResumeSignature::new([0; 4]),
    };

    /// For generated code.
    pub const fn at(line: u32, signature: [u32; 4]) -> Self {
        WaitImage { line, signature: ResumeSignature::new(signature), ..WaitImage::BARE }
    }
}

#[derive(Clone, Debug)]
pub struct Asset {
    pub name: String,
    pub kind: AssetKind,
    pub parent: Option<String>,
}

/// GML that no bundle holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Source<'a> {
    /// Relative to the bundle's folder, or starting with `data/` for the data folder.
    pub path: &'a str,
    pub bytes: &'a [u8],
    /// Set for a `/gml` line of the command file at `path`: its number and dialect.
    pub snippet: Option<(u32, Dialect)>,
}

impl Dialect {
    /// An instance id, asset or data structure as this dialect sees it.
    #[inline]
    pub fn handle(self, kind: RefKind, index: i32) -> Value {
        match self {
            Dialect::Legacy if !kind.is_structure() => Value::real(index.into()),
            _ => Value::reference(kind, index),
        }
    }
}
