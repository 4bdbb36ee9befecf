//! The resume points of the functions in which coroutines wait, and their counterparts in edited code.

use super::{collect_threads, iterate_frames};
use crate::error::Result;
use crate::program::image::ResumeSignature;
use crate::program::outline::Wait;
use crate::value::FunctionId;
use crate::vm::serialization::{Part, Reader, Writer};
use rustc_hash::{FxHashMap, FxHashSet};

/// The reader of `threads` reads this part.
pub(crate) const RESUME_POINTS: Part =
    Part { name: "resume points", write: write_resume_points, read: |_| Ok(()) };

fn write_resume_points(out: &mut Writer<'_>) {
    if out.for_checksum {
        return;
    }
    let w = out.w;
    let mut written = FxHashSet::default();
    for frame in collect_threads(w).into_iter().flat_map(|(_, thread)| iterate_frames(w, thread)) {
        let function = w.frame_function(frame);
        if !written.insert(function) {
            continue;
        }
        out.function(function);
        out.bits(w.outline(function).fingerprint);
        out.list(&w.outline(function).waits, |out, wait| {
            out.text(&wait.site);
            out.put(&[wait.line, wait.with_depth]);
            out.put(&wait.signature.to_array());
        });
    }
}

/// A resume point of the code that wrote the save.
#[derive(Clone, Copy)]
pub(super) struct SavedPoint<'a> {
    site: &'a str,
    pub line: u32,
    pub with_depth: u32,
    pub signature: ResumeSignature,
    /// The index of the corresponding resume point in this world's code.
    pub counterpart: Option<u32>,
}

/// By function (or its name, if it is gone), fingerprint and site.
pub(super) type SavedPoints<'a> =
    FxHashMap<(std::result::Result<FunctionId, &'a str>, u64, &'a str), SavedPoint<'a>>;

pub(super) fn read_resume_points<'a>(input: &mut Reader<'a>) -> Result<SavedPoints<'a>> {
    let mut saved_points = SavedPoints::default();
    while !input.at_end() {
        let function = input.function()?;
        let fingerprint = input.bits()?;
        let mut points = input.list(|input| {
            let site = input.text()?;
            let [line, with_depth] = input.get()?;
            let signature = ResumeSignature::new(input.get()?);
            Ok(SavedPoint { site, line, with_depth, signature, counterpart: None })
        })?;
        if let Ok(function) = function {
            super::ensure_in_program(&input.w, function)?;
            find_counterparts(&mut points, &input.w.outline(function).waits);
        }
        saved_points.extend(points.into_iter().map(|it| ((function, fingerprint, it.site), it)));
    }
    Ok(saved_points)
}

/// What must be equal for two points to be paired. Their kind, such as `call say`, always must.
#[derive(Clone, Copy)]
enum Criterion {
    Statement,
    /// As `Statement`, but not for a `wait`, whose duration says little about which one it is.
    CallStatement,
    Previous,
    Next,
    /// The nearest earlier point that an earlier pass has paired.
    LastPaired,
}

/// The most reliable evidence comes first.
const PASSES: [&[Criterion]; 9] = {
    use Criterion::*;
    [
        &[Statement, Previous, Next],
        &[Previous, Next],
        &[Statement, Previous],
        &[Statement, Next],
        &[CallStatement],
        &[Previous, LastPaired],
        &[Next, LastPaired],
        &[Statement],
        &[LastPaired],
    ]
};

/// Returns `None` if `pass` does not apply to the point.
fn build_key<'a>(
    pass: &[Criterion],
    site: &'a str,
    signature: ResumeSignature,
    last_paired: Option<u32>,
) -> Option<(&'a str, Vec<u32>)> {
    let kind = strip_ordinal(site);
    let values = pass.iter().map(|criterion| match criterion {
        Criterion::CallStatement if kind == "wait" => None,
        Criterion::Statement | Criterion::CallStatement => Some(signature.statement),
        Criterion::Previous => Some(signature.previous),
        Criterion::Next => Some(signature.next),
        Criterion::LastPaired => Some(last_paired.map_or(0, |index| index + 1)),
    });
    Some((kind, values.collect::<Option<_>>()?))
}

/// Each pass groups the unpaired points by a key. A group with equally many old and new points is
/// paired in order, and any other is ambiguous.
fn find_counterparts(old: &mut [SavedPoint<'_>], new: &[Wait]) {
    let mut is_paired = vec![false; new.len()];
    for pass in PASSES {
        let mut groups = FxHashMap::<_, (Vec<usize>, Vec<u32>)>::default();
        let mut last_paired = None;
        for (index, point) in old.iter().enumerate() {
            if point.counterpart.is_some() {
                last_paired = point.counterpart;
            } else if let Some(key) = build_key(pass, point.site, point.signature, last_paired) {
                groups.entry(key).or_default().0.push(index);
            }
        }
        last_paired = None;
        for (index, wait) in (0..).zip(new) {
            if is_paired[index as usize] {
                last_paired = Some(index);
            } else if let Some(key) = build_key(pass, &wait.site, wait.signature, last_paired) {
                groups.entry(key).or_default().1.push(index);
            }
        }
        for (old_indexes, new_indexes) in groups.into_values() {
            if old_indexes.len() == new_indexes.len() {
                for (old_index, new_index) in old_indexes.into_iter().zip(new_indexes) {
                    old[old_index].counterpart = Some(new_index);
                    is_paired[new_index as usize] = true;
                }
            }
        }
    }
}

/// `call say` for `call say 2`.
fn strip_ordinal(site: &str) -> &str {
    site.rsplit_once(' ').map_or(site, |(label, _)| label)
}
