//! The handles that the `ds_*_valid` functions accept as plain numbers.
//!
//! Release 0.1.0 gave legacy code plain numbers for structures and buffers, and its saves hold them.

use super::collections::structures;
use super::io::buffer;
use crate::program::image::Dialect;
use crate::value::{RefKind, Value};
use crate::vm::State;
use crate::vm::serialization::Part;
use std::collections::BTreeSet;

/// The kinds that have a `_valid` function. The order is part of the save format.
const KINDS: [RefKind; 4] = [RefKind::List, RefKind::Map, RefKind::Grid, RefKind::Buffer];

#[derive(Clone, Default)]
pub(super) struct UntypedHandles(BTreeSet<(RefKind, usize)>);

/// Whether `handle`, which names the existing resource at `index`, counts as a handle.
#[inline]
pub(super) fn is_accepted(w: &State, kind: RefKind, index: usize, handle: Value) -> bool {
    handle.as_ref().is_some() || w.library.untyped_handles.0.contains(&(kind, index))
}

/// For a resource that is destroyed, since its index will be reused.
#[inline]
pub(super) fn remove_handle(w: &mut State, kind: RefKind, index: usize) {
    w.library.untyped_handles.0.remove(&(kind, index));
}

/// A save of release 0.1.0 lacks this part, so its absence means all that legacy code could hold.
pub(super) const UNTYPED_HANDLES: Part = Part {
    name: "untyped handles",
    write: |out| {
        let untyped = &out.w.library.untyped_handles.0;
        let is_ambiguous = !out.for_checksum && !list_legacy_handles(out.w).is_empty();
        if is_ambiguous || !untyped.is_empty() {
            out.list(untyped, |out, &(kind, index)| {
                out.choice(&KINDS, kind);
                out.put(&index);
            });
        }
    },
    read: |input| {
        let untyped = match input.at_end() {
            true => list_legacy_handles(&input.w),
            false => input.list(|input| Ok((input.choice(&KINDS)?, input.get()?)))?,
        };
        input.w.library.untyped_handles.0 = untyped.into_iter().collect();
        Ok(())
    },
};

/// Every existing resource of the `KINDS`, or none if no legacy program has started.
fn list_legacy_handles(w: &State) -> Vec<(RefKind, usize)> {
    let mut programs = w.linked.started.iter().map(|it| &w.linked.programs[it.index()]);
    if !programs.any(|program| program.context.dialect == Dialect::Legacy) {
        return Vec::new();
    }
    let list_indexes = |kind| match kind {
        RefKind::Buffer => buffer::list_indexes(w),
        _ => structures::list_indexes(w, kind),
    };
    let list_handles = |kind| list_indexes(kind).into_iter().map(move |index| (kind, index));
    KINDS.into_iter().flat_map(list_handles).collect()
}
