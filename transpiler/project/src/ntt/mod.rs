//! What is particular to Nuclear Throne Together: mod files and their types, command files, mods
//! that load at run time, and the game's asset lists and object hierarchy.

pub(crate) mod asset_list;
pub(crate) mod command_file;
pub(crate) mod mods;
pub(crate) mod object_parents;
pub(crate) mod run_time;

use crate::directory::InputDirectory;
use crate::names::{FileName, extension, is_mod};
use crate::unit::{Unit, UnitFile};
use gml2rs_ir::{Api, Asset, AssetKind, Dialect, ProgramKind};
use gml2rs_runtime::abi::ntt::command::{SNIPPET_TYPE, snippet_name};
use gml2rs_runtime::abi::ntt::paths::mod_paths;

/// The `mod_current_type` of a program whose file name has no type.
pub(crate) const DEFAULT_MOD_TYPE: &str = "mod";
/// The stem of the API file whose variables belong to every instance.
pub(crate) const INSTANCE_VARIABLES_STEM: &str = "default";
pub(crate) const API_HELP: &str =
    "for Nuclear Throne Together, that is the directory that the chat command `/gmlapi` writes";

impl Unit {
    pub fn for_mod(path: &str) -> Unit {
        let file = FileName::of_mod(path);
        let unit = Unit::new(file.name, ProgramKind::Mod, vec![UnitFile::from_path(path)]);
        Unit { mod_type: file.mod_type.unwrap_or(DEFAULT_MOD_TYPE), ..unit }
    }

    /// The code of a command file's `/gml` line.
    pub fn for_snippet(path: &str, line: u32, code: &str, dialect: Dialect) -> Unit {
        // Padded, so that messages and stack traces name the command file's line.
        let text = "\n".repeat(line as usize - 1) + code;
        let file = UnitFile { dialect: Some(dialect), ..UnitFile::from_text(path, text) };
        let unit = Unit::new(&snippet_name(path, line), ProgramKind::Mod, vec![file]);
        Unit { mod_type: SNIPPET_TYPE, ..unit }
    }
}

pub(crate) fn implied_dialect(kind: ProgramKind, path: &str) -> Dialect {
    match (kind, extension(path).as_str()) {
        (ProgramKind::Mod, "gml") => Dialect::Legacy,
        _ => Dialect::Modern,
    }
}

/// Looks beside `from`, and then, since the game knows mods by name, in the whole directory.
pub(crate) fn find_mod(
    directory: &InputDirectory,
    from: &str,
    written: &str,
) -> Result<String, String> {
    let beside = directory.find_file(directory.base_of(from), mod_paths(written, DEFAULT_MOD_TYPE));
    if let Some(path) = beside.map_err(|error| error.message(written))? {
        return Ok(path);
    }
    let expected = Unit::for_mod(written);
    let is_match = |path: &&String| {
        let unit = Unit::for_mod(path);
        unit.mod_type == expected.mod_type && unit.name.eq_ignore_ascii_case(&expected.name)
    };
    let found = directory.files().iter().filter(|path| is_mod(path)).find(is_match);
    found.cloned().ok_or_else(|| format!("cannot find the mod `{written}`"))
}

/// Declares `CustomObject`, which exists with no API file. A declared parent is preserved.
pub(crate) fn declare_custom_object(api: &mut Api) {
    let name = "CustomObject".to_owned();
    let parent = api.asset(&name).and_then(|asset| asset.parent.clone());
    api.insert_asset(Asset { name, kind: AssetKind::Object, parent });
}
