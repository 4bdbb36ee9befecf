//! The lists of asset names that the game writes: `raw-assets.gml`, `raw-sprites.gml` and so on.

use crate::names::kind_named;
use gml2rs_ir::AssetKind;

/// In the order in which `raw-assets.gml` has them. Objects come last, and have no prefix.
const PREFIXES: &[(AssetKind, &[&str])] = &[
    (AssetKind::Sprite, &["spr", "msk", "shd", "bak"]),
    (AssetKind::Sound, &["snd", "mus", "amb"]),
    (AssetKind::Font, &["fnt"]),
];

#[derive(Clone, Copy)]
pub(crate) enum AssetList {
    Of(AssetKind),
    Mixed,
}

impl AssetList {
    /// The list that a file holds, from its name in lower case, without the extension.
    pub fn named(stem: &str) -> Option<AssetList> {
        match stem.strip_prefix("raw-")?.strip_suffix('s')? {
            "asset" => Some(AssetList::Mixed),
            word => kind_named(word).map(AssetList::Of),
        }
    }

    /// The kind of each name.
    pub fn kinds(self, names: &[&str]) -> Vec<AssetKind> {
        match self {
            AssetList::Of(kind) => vec![kind; names.len()],
            AssetList::Mixed => kinds_by_prefix(names),
        }
    }
}

fn kind_by_prefix(name: &str) -> Option<AssetKind> {
    // `sprBandit` is a sprite, and `spring` is not.
    let has = |prefix: &&str| {
        name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    PREFIXES.iter().find(|(_, prefixes)| prefixes.iter().any(has)).map(|(kind, _)| *kind)
}

fn kinds_by_prefix(names: &[&str]) -> Vec<AssetKind> {
    let mut kinds: Vec<_> = names.iter().map(|name| kind_by_prefix(name)).collect();
    let mut runs: Vec<_> = kinds.iter().flatten().collect();
    runs.dedup();
    // In the game's own order, a stray name before the objects is of its neighbours' kind.
    if runs.into_iter().eq(PREFIXES.iter().map(|(kind, _)| kind)) {
        for index in 1..kinds.iter().rposition(Option::is_some).unwrap_or(0) {
            kinds[index] = kinds[index].or(kinds[index - 1]);
        }
    }
    kinds.into_iter().map(|kind| kind.unwrap_or(AssetKind::Object)).collect()
}
