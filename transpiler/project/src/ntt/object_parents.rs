//! The parents of Nuclear Throne's objects, which the API files that it writes leave out.

use gml2rs_ir::{Api, AssetKind};
use rustc_hash::FxHashMap;

/// An API with all these objects is taken to be that game's.
const MARKER_OBJECTS: [&str; 3] = ["hitme", "enemy", "projectile"];

fn parse_parents() -> FxHashMap<&'static str, &'static str> {
    let lines = include_str!("object_parents.txt").lines().filter(|line| !line.starts_with('#'));
    let (mut parents, mut parent) = (FxHashMap::default(), "");
    for word in lines.flat_map(str::split_whitespace) {
        match word.strip_suffix(':') {
            Some(heading) => parent = heading,
            None => _ = parents.insert(word, parent),
        }
    }
    parents
}

/// Gives each object that has no parent its nearest ancestor that the API declares.
pub(crate) fn apply(api: &mut Api) {
    let is_object =
        |api: &Api, name: &str| api.asset(name).is_some_and(|it| it.kind == AssetKind::Object);
    if !MARKER_OBJECTS.iter().all(|name| is_object(api, name)) {
        return;
    }
    let parents = parse_parents();
    for (child, parent) in &parents {
        let mut ancestors = std::iter::successors(Some(parent), |each| parents.get(*each));
        let declared =
            ancestors.find(|each| is_object(api, each)).filter(|_| is_object(api, child));
        if let Some((asset, parent)) = api.asset_mut(child).zip(declared) {
            asset.parent.get_or_insert_with(|| (*parent).to_owned());
        }
    }
}
