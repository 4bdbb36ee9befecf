//! What a GameMaker project's `.yyp` and `.yy` files contribute besides code.

use std::collections::BTreeMap;
use std::sync::Arc;

/// The game options that change run-time semantics. Copy-on-write is resolved by the transpiler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GameOptions {
    /// String-to-number conversion ignores trailing characters.
    pub legacy_number_conversion: bool,
    /// JSON parsing ignores trailing characters.
    pub legacy_json_parsing: bool,
    /// A method call leaves `other` unchanged.
    pub legacy_other: bool,
}

impl GameOptions {
    /// The options of a new project, and of every program that is no project.
    pub const DEFAULT: GameOptions = GameOptions {
        legacy_number_conversion: false,
        legacy_json_parsing: false,
        legacy_other: false,
    };
}

/// A file of the project's `datafiles` directory.
#[derive(Clone)]
pub struct IncludedFile {
    /// Relative to `datafiles`, with `/`.
    pub path: String,
    pub contents: Arc<dyn AsRef<[u8]> + Send + Sync>,
}

impl IncludedFile {
    pub fn new(path: &str, contents: impl AsRef<[u8]> + Send + Sync + 'static) -> IncludedFile {
        IncludedFile { path: path.to_owned(), contents: Arc::new(contents) }
    }

    pub fn as_bytes(&self) -> &[u8] {
        (*self.contents).as_ref()
    }
}

impl std::fmt::Debug for IncludedFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({} bytes)", self.path, self.as_bytes().len())
    }
}

/// The immutable data of a project.
#[derive(Clone, Debug, Default)]
pub struct ProjectData {
    /// The name of the configuration that it was compiled in.
    pub configuration: String,
    /// In frames per second.
    pub game_speed: f64,
    pub included_files: Vec<IncludedFile>,
    /// By asset name. An asset with no tags has no entry.
    pub tags: BTreeMap<String, Vec<String>>,
    /// The width and the height of the first room.
    pub room_size: [f64; 2],
    /// The name and the depth of each layer of the first room.
    pub layers: Vec<(String, f64)>,
}

/// In frames per second.
pub const DEFAULT_GAME_SPEED: f64 = 60.0;
