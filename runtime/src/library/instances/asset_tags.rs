//! The tags of assets.
//!
//! `asset` is a name, a handle, or an index with its `asset_type`. `tags` is a string or an array
//! of strings.

use super::assets::{asset_get_index, asset_get_type, find_asset_kind};
use crate::engine::project::measure_tags;
use crate::error::Result;
use crate::program::image::AssetKind;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::FromGml;
use std::collections::BTreeSet;
use std::sync::Arc;

functions! {
    asset_get_tags for GameMaker,
    asset_has_tags for GameMaker,
    asset_has_any_tag for GameMaker,
    asset_add_tags for GameMaker,
    asset_remove_tags for GameMaker,
    asset_clear_tags for GameMaker,
    tag_get_assets for GameMaker,
    tag_get_asset_ids for GameMaker,
}

/// `None` if there is no such asset.
fn find_asset_name(w: &mut State, asset: Value, asset_type: Option<i32>) -> Result<Option<String>> {
    if let Some(text) = asset.as_text() {
        let name = String::from_gml(asset, w)?;
        let has_tags =
            w.engine.project.data.as_ref().is_some_and(|data| data.tags.contains_key(&name));
        return Ok((has_tags || asset_get_type(w, text.value()) >= 0).then_some(name));
    }
    let (kind, index) = match (asset.as_ref(), asset_type) {
        (Some((kind, index)), _) => (Some(kind), index),
        (None, Some(asset_type)) => (find_asset_kind(asset_type), i32::from_gml(asset, w)?),
        (None, None) => {
            return Err(w
                .expected("a name or a handle, or have an `asset_type`", asset)
                .prefixed("argument 1 "));
        }
    };
    Ok(kind.and_then(|kind| match kind {
        AssetKind::Script => Some(w.function(w.callable(asset)?.0).name.to_string()),
        _ => w.asset_names(kind).get(index as usize).cloned(),
    }))
}

fn read_tags(w: &mut State, tags: Value) -> Result<Vec<String>> {
    let values = tags.as_array().map_or(vec![tags], |array| w.heap.elements(array).collect());
    let mut byte_count = 0;
    let read_tag = |value| {
        let tag = String::from_gml(value, w)?;
        byte_count += tag.len();
        w.heap.check_room(byte_count / 8).map(|()| tag)
    };
    values.into_iter().map(read_tag).collect()
}

/// Applies `edit` to the asset's tags, and returns whether that changed their count.
fn edit_tags(
    w: &mut State,
    asset: Value,
    asset_type: Option<i32>,
    edit: impl FnOnce(&mut Vec<String>),
) -> Result<bool> {
    let Some(name) = find_asset_name(w, asset, asset_type)? else { return Ok(false) };
    let mut tags = w.engine.project.get_tags(&name).to_vec();
    let old_count = tags.len();
    edit(&mut tags);
    if tags.len() == old_count {
        return Ok(false);
    }
    let old_size = w.engine.project.changed_tags.get(&name).map_or(0, |tags| measure_tags(tags));
    w.heap.resize_outside(old_size, measure_tags(&tags))?;
    Arc::make_mut(&mut w.engine.project.changed_tags).insert(name, tags);
    Ok(true)
}

/// An array of the asset's tags.
pub fn asset_get_tags(w: &mut State, asset: Value, asset_type: Option<i32>) -> Result<Vec<String>> {
    let name = find_asset_name(w, asset, asset_type)?;
    Ok(name.map(|name| w.engine.project.get_tags(&name).to_vec()).unwrap_or_default())
}

/// Whether the asset has all of `tags`.
pub fn asset_has_tags(
    w: &mut State,
    asset: Value,
    tags: Value,
    asset_type: Option<i32>,
) -> Result<bool> {
    let (actual, expected) = (asset_get_tags(w, asset, asset_type)?, read_tags(w, tags)?);
    Ok(!actual.is_empty() && expected.iter().all(|tag| actual.contains(tag)))
}

/// Whether the asset has at least one of `tags`.
pub fn asset_has_any_tag(
    w: &mut State,
    asset: Value,
    tags: Value,
    asset_type: Option<i32>,
) -> Result<bool> {
    let (actual, expected) = (asset_get_tags(w, asset, asset_type)?, read_tags(w, tags)?);
    Ok(expected.iter().any(|tag| actual.contains(tag)))
}

/// Adds `tags` to the asset, and returns whether any was new.
pub fn asset_add_tags(
    w: &mut State,
    asset: Value,
    tags: Value,
    asset_type: Option<i32>,
) -> Result<bool> {
    let added = read_tags(w, tags)?;
    edit_tags(w, asset, asset_type, |tags| {
        let mut present = BTreeSet::from_iter(tags.iter().cloned());
        tags.extend(added.into_iter().filter(|tag| present.insert(tag.clone())));
    })
}

/// Removes `tags` from the asset, and returns whether it had any of them.
pub fn asset_remove_tags(
    w: &mut State,
    asset: Value,
    tags: Value,
    asset_type: Option<i32>,
) -> Result<bool> {
    let removed = BTreeSet::from_iter(read_tags(w, tags)?);
    edit_tags(w, asset, asset_type, |tags| tags.retain(|tag| !removed.contains(tag)))
}

/// Removes all the asset's tags, and returns whether it had any.
pub fn asset_clear_tags(w: &mut State, asset: Value, asset_type: Option<i32>) -> Result<bool> {
    edit_tags(w, asset, asset_type, Vec::clear)
}

/// The names of the assets that have at least one of `tags`, in alphabetical order.
pub fn tag_get_assets(w: &mut State, tags: Value) -> Result<Vec<String>> {
    let (expected, project) = (BTreeSet::from_iter(read_tags(w, tags)?), &w.engine.project);
    let initial = project.data.iter().flat_map(|data| data.tags.keys());
    let names = BTreeSet::from_iter(initial.chain(project.changed_tags.keys()));
    let matches = |name: &&String| project.get_tags(name).iter().any(|it| expected.contains(it));
    Ok(names.into_iter().filter(matches).cloned().collect())
}

/// The assets of `asset_type` that have at least one of `tags`, in index order.
pub fn tag_get_asset_ids(w: &mut State, tags: Value, asset_type: i32) -> Result<Vec<Value>> {
    let mut handles = Vec::new();
    for name in tag_get_assets(w, tags)? {
        let name = w.heap.new_string(&name)?;
        if asset_type >= 0 && asset_get_type(w, name.value()) == asset_type {
            handles.push(asset_get_index(w, name));
        }
    }
    handles.sort_by_key(|handle| w.truncated(*handle));
    Ok(handles)
}
