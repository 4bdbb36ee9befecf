//! What the paths that mods write mean: as on Windows, and with suffixes left out.

use crate::library::io::paths::SEPARATORS;

/// Each type suffix, and what `mod_current_type` gives for it.
const MOD_TYPES: &[(&str, &str)] = &[
    ("mod", "mod"),
    ("wep", "weapon"),
    ("weapon", "weapon"),
    ("race", "race"),
    ("skin", "skin"),
    ("skill", "skill"),
    ("crown", "crown"),
    ("area", "area"),
];

/// The parts of `name.type.gml` or `name.ntgml`.
pub struct FileName<'a> {
    pub name: &'a str,
    pub mod_type: Option<&'static str>,
}

impl<'a> FileName<'a> {
    /// Gives `None` unless the path is that of a GML file.
    pub fn parse(path: &'a str) -> Option<Self> {
        let (stem, _) = last_part(path).rsplit_once('.')?;
        matches!(extension(path).as_str(), "gml" | "ntgml").then(|| Self::of_stem(stem))
    }

    /// The mod that a path names, whichever of its suffixes it has.
    pub fn of_mod(path: &'a str) -> Self {
        Self::parse(path).unwrap_or_else(|| Self::of_stem(last_part(path)))
    }

    /// Splits `name.type` or `name`.
    pub fn of_stem(stem: &'a str) -> Self {
        let typed = stem
            .rsplit_once('.')
            .and_then(|(name, suffix)| Some(FileName { name, mod_type: Some(mod_type(suffix)?) }));
        typed.unwrap_or(FileName { name: stem, mod_type: None })
    }
}

pub fn mod_type(suffix: &str) -> Option<&'static str> {
    let row = MOD_TYPES.iter().find(|(known, _)| known.eq_ignore_ascii_case(suffix));
    row.map(|(_, mod_type)| *mod_type)
}

pub fn is_mod(path: &str) -> bool {
    FileName::parse(path).is_some_and(|name| name.mod_type.is_some())
}

/// In lower case, and empty if there is none.
pub fn extension(path: &str) -> String {
    last_part(path).rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase()
}

pub fn last_part(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// The folder of a path that uses `/`; empty at the top.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// The files that a mod's path can mean, the likeliest first.
pub fn mod_paths(written: &str, wanted_type: &str) -> Vec<String> {
    let types = MOD_TYPES.iter().filter(|(_, mod_type)| *mod_type == wanted_type);
    let stems = types.map(|(suffix, _)| format!("{written}.{suffix}")).chain([written.to_owned()]);
    let completed = stems.flat_map(|stem| [format!("{stem}.gml"), format!("{stem}.ntgml")]);
    let whole = FileName::parse(written).map(|_| written.to_owned());
    whole.into_iter().chain(completed).collect()
}

/// The command file that stands for its folder.
pub const MAIN_FILES: [&str; 2] = ["main.txt", "main.cfg"];

/// The files that the path of `/load` can mean: a command file, a folder's main one, or a mod.
/// `from` is the file that holds the line.
pub fn command_paths(written: &str, from: &str) -> Vec<String> {
    let files = ["", ".txt", ".cfg"].map(|suffix| format!("{written}{suffix}"));
    let mains = MAIN_FILES.map(|main| format!("./{written}/{main}"));
    let mut paths: Vec<_> =
        files.into_iter().chain(mains).chain(mod_paths(written, "mod")).collect();
    // In `main.txt`, `/load Main` means a folder.
    paths.sort_by_key(|path| path.eq_ignore_ascii_case(last_part(from)));
    paths
}
