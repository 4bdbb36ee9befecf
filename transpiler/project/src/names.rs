//! Parsing of file names, identifiers and asset kinds.

use gml2rs_ir::AssetKind;
pub(crate) use gml2rs_runtime::abi::ntt::paths::{FileName, extension, is_mod, last_part, parent};

pub fn is_identifier(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(is_word_part)
}

pub(crate) fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The kind of asset that a word such as `sprite` stands for.
pub fn kind_named(word: &str) -> Option<AssetKind> {
    use AssetKind::*;
    [Object, Sprite, Sound, Room, Path, Font, Shader, Timeline, Tileset, Sequence, AnimationCurve]
        .into_iter()
        .find(|kind| kind.name() == word)
}
