//! A project's configurations, game options, included files and tags.

use super::{FatalError, Reader, fatal_error, json, yy};
use gml2rs_ir::lower::ProjectSettings;
use gml2rs_runtime::abi::program::DEFAULT_GAME_SPEED;
use gml2rs_runtime::abi::{GameOptions, IncludedFile};
use gml2rs_syntax::Sources;
use rustc_hash::FxHashMap;

const OPTIONS_FILE: &str = "options/main/options_main.yy";
const INCLUDED_FILES_DIRECTORY: &str = "datafiles";
const DEFAULT_CONFIGURATION: &str = "Default";

/// The configuration named `selected` and its ancestors, root first.
pub(super) fn resolve_configuration(
    root: Option<&yy::Configuration>,
    selected: Option<&str>,
) -> Result<Vec<String>, FatalError> {
    let Some(root) = root else {
        let child = selected.filter(|name| *name != DEFAULT_CONFIGURATION);
        return Ok([DEFAULT_CONFIGURATION].into_iter().chain(child).map(str::to_owned).collect());
    };
    let (selected, mut names) = (selected.unwrap_or(&root.name), Vec::new());
    let mut pending = vec![(root, Vec::new())];
    while let Some((configuration, mut chain)) = pending.pop() {
        chain.push(configuration.name.clone());
        if configuration.name == selected {
            return Ok(chain);
        }
        names.push(format!("`{}`", configuration.name));
        pending.extend(configuration.children.iter().rev().map(|child| (child, chain.clone())));
    }
    let names = names.join(", ");
    Err(fatal_error(format!("the project has no configuration `{selected}`: it has {names}")))
}

impl Reader<'_> {
    /// The value of `key` in the nearest configuration that overrides it.
    pub(super) fn find_override<'v>(
        &self,
        overrides: &'v yy::ConfigurationValues,
        key: &str,
    ) -> Option<&'v yy::Scalar> {
        let overrides = overrides.as_ref()?;
        self.configurations.iter().rev().find_map(|name| overrides.get(name)?.get(key))
    }

    pub(super) fn read_game_options(&mut self) -> Result<ProjectSettings, FatalError> {
        let options: yy::MainOptions = match self.directory.require_file("", OPTIONS_FILE) {
            Ok(path) => self.read_json(&path)?,
            Err(_) => yy::MainOptions::default(),
        };
        let get_option = |key| {
            self.find_override(&options.configuration_values, key).or(options.values.get(key))
        };
        // GameMaker writes every option that it has. A file of its own that lacks one is from a
        // version in which the deprecated behaviour was the only one.
        let is_from_gamemaker = get_option("option_gameguid").is_some();
        let is_enabled = |key| get_option(key).map_or(is_from_gamemaker, yy::Scalar::is_true);
        let settings = ProjectSettings {
            copy_on_write: is_enabled("option_copy_on_write_enabled"),
            options: GameOptions {
                legacy_number_conversion: is_enabled("option_legacy_number_conversion"),
                legacy_json_parsing: is_enabled("option_legacy_json_parsing"),
                legacy_other: is_enabled("option_legacy_other_behaviour"),
            },
            ..ProjectSettings::default()
        };
        let game_speed = get_option("option_game_speed").and_then(yy::Scalar::to_number);
        self.data.game_speed = game_speed.unwrap_or(DEFAULT_GAME_SPEED);
        Ok(settings)
    }

    /// GameMaker adds every file of `datafiles` to the project when it opens it, so the list in
    /// the `.yyp` file matters only for hidden files and for those that no platform gets.
    pub(super) fn read_included_files(
        &mut self,
        listed: &[yy::IncludedFile],
    ) -> Result<(), FatalError> {
        let Ok(Some(included_directory)) = self.directory.find("", INCLUDED_FILES_DIRECTORY) else {
            return Ok(());
        };
        let mut is_copied: FxHashMap<_, _> =
            self.directory.files().iter().map(|path| (path.clone(), true)).collect();
        for file in listed {
            if let Ok(path) = self.directory.require_file(&file.file_path, &file.name) {
                let mask = self.find_override(&file.configuration_values, "CopyToMask");
                let mask = mask.or(file.copy_to_mask.as_ref()).and_then(yy::Scalar::to_number);
                is_copied.insert(path, mask != Some(0.0));
            }
        }
        let mut paths: Vec<_> = is_copied.extract_if(|_, is_copied| *is_copied).collect();
        paths.sort();
        let prefix = format!("{included_directory}/");
        for (path, _) in paths {
            if let Some(relative_path) = path.strip_prefix(&prefix) {
                let contents = self.directory.read_bytes(&path)?;
                self.data.included_files.push(IncludedFile::new(relative_path, contents));
            }
        }
        self.included_files_directory = self.directory.get_absolute_path(&included_directory);
        Ok(())
    }

    /// A `.yy` file that is missing or invalid has no tags: nothing else needs most of them.
    pub(super) fn read_tags(&mut self, link: &yy::Link) {
        let mut sources = Sources::new();
        let path = self.directory.require_file("", &link.path).ok();
        let file = path.and_then(|path| self.directory.read(&path, &mut sources).ok());
        // Rooms and sprites are large, and few have tags.
        let text = file.map(|file| sources.file(file).text()).filter(|it| it.contains("\"tags\""));
        let tags = text.and_then(|text| json::parse::<yy::Tagged>(text).ok()?.tags);
        if let Some(tags) = tags.filter(|tags| !tags.is_empty()) {
            self.data.tags.insert(link.name.clone(), tags);
        }
    }
}
