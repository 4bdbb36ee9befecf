//! Where a saved frame resumes in this world's code, or why it cannot.

use super::resume_points::SavedPoint;
use crate::program::outline::Wait;
use crate::value::{FunctionId, Value};
use crate::vm::State;
use crate::vm::statics::StaticsState;
use std::fmt;

/// What a save says of the frames that wait at one resume point.
pub(super) struct FrameLayout<'a> {
    /// The function, or its name if it is gone.
    pub function: Result<FunctionId, &'a str>,
    pub fingerprint: u64,
    pub site: &'a str,
    /// Empty for a temporary.
    pub local_names: Vec<&'a str>,
    /// `None` in a save of the first release.
    pub point: Option<SavedPoint<'a>>,
}

pub(super) struct ResumeTarget {
    pub function: FunctionId,
    /// Counted from 0.
    pub point: u32,
    /// For each local that the code needs, its index among those that were saved.
    local_indexes: Vec<usize>,
}

/// Why a frame cannot resume.
#[derive(Clone)]
pub(super) enum Mismatch {
    FunctionMissing,
    PointMissing,
    WithDepth { saved: u32, expected: u32 },
    Temporaries,
    LocalMissing(String),
    StaticMissing(String),
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Mismatch::FunctionMissing => f.write_str("the code no longer has this function"),
            Mismatch::PointMissing => f.write_str("the new code has no matching resume point"),
            Mismatch::WithDepth { saved, expected } => {
                write!(f, "its `with` depth is {saved} in the save and {expected} in the new code")
            }
            Mismatch::Temporaries => {
                f.write_str("the enclosing expression, `repeat` or `finally` has changed")
            }
            Mismatch::LocalMissing(name) => {
                write!(f, "the new code reads the local `{name}`, which has no value in the save")
            }
            Mismatch::StaticMissing(name) => {
                write!(f, "the new static `{name}` has no value in the save")
            }
        }
    }
}

impl FrameLayout<'_> {
    /// Looks for the code that the frame began with, which a reload may have replaced.
    pub fn find_unedited_target(&self, w: &State) -> Option<ResumeTarget> {
        let function = self.function.ok()?;
        let info = w.function(function);
        let has_same_name = |it: &FunctionId| {
            w.function(*it).name == info.name && w.outline(*it).within == w.outline(function).within
        };
        let old_code = w.old_code_of(w.linked.latest(info.program)).into_iter();
        let old_functions = old_code.flat_map(|it| w.linked.programs[it.index()].functions());
        let candidates = std::iter::once(function).chain(old_functions.filter(has_same_name));
        candidates
            .filter(|it| w.outline(*it).fingerprint == self.fingerprint)
            .find_map(|it| self.match_locals(w, it, self.find_site(w, it)?).ok())
    }

    pub fn find_edited_target(&self, w: &State) -> Result<ResumeTarget, Mismatch> {
        let function = self.function.map_err(|_| Mismatch::FunctionMissing)?;
        let point = match self.point {
            Some(saved) => saved.counterpart,
            None => self.find_site(w, function),
        };
        let target = self.match_locals(w, function, point.ok_or(Mismatch::PointMissing)?)?;
        let temporaries = target.get_wait(w).signature.temporaries;
        if self.point.is_some_and(|saved| saved.signature.temporaries != temporaries) {
            return Err(Mismatch::Temporaries);
        }
        check_statics(w, function).map(|()| target)
    }

    fn find_site(&self, w: &State, function: FunctionId) -> Option<u32> {
        let index = w.outline(function).waits.iter().position(|wait| wait.site == self.site)?;
        Some(index as u32)
    }

    /// Finds each local by its name. Temporaries go in order, and must be equally many.
    fn match_locals(
        &self,
        w: &State,
        function: FunctionId,
        point: u32,
    ) -> Result<ResumeTarget, Mismatch> {
        let mut unused: Vec<Option<&str>> = self.local_names.iter().copied().map(Some).collect();
        let mut local_indexes = Vec::new();
        for name in &w.outline(function).waits[point as usize].locals {
            let index = match unused.iter().position(|it| *it == Some(name)) {
                Some(index) => index,
                None if name.is_empty() => return Err(Mismatch::Temporaries),
                None => return Err(Mismatch::LocalMissing(name.clone())),
            };
            unused[index] = None;
            local_indexes.push(index);
        }
        if unused.contains(&Some("")) {
            return Err(Mismatch::Temporaries);
        }
        Ok(ResumeTarget { function, point, local_indexes })
    }
}

/// A frame resumes after the code that initialises its function's statics.
fn check_statics(w: &State, function: FunctionId) -> Result<(), Mismatch> {
    let state = w.linked.statics[function.index()];
    if !matches!(state, StaticsState::Fresh | StaticsState::Incomplete) {
        return Ok(());
    }
    let statics = w.existing_statics(function);
    for name in w.function(function).statics.iter().map(|name| name.text()) {
        if statics.is_none_or(|statics| w.heap.own_member(statics, name).is_none()) {
            return Err(Mismatch::StaticMissing(w.heap.str(name).to_string()));
        }
    }
    Ok(())
}

impl ResumeTarget {
    pub fn get_wait<'a>(&self, w: &'a State) -> &'a Wait {
        &w.outline(self.function).waits[self.point as usize]
    }

    /// Fails unless the code could have come here with these locals. Compiled code relies on that.
    pub fn select_locals(&self, w: &State, saved: &[Value]) -> Result<Vec<Value>, Mismatch> {
        let wait = self.get_wait(w);
        let locals: Vec<Value> = self.local_indexes.iter().map(|index| saved[*index]).collect();
        for (index, local) in locals.iter().enumerate() {
            if local.is_unset() && !wait.maybe_unset.contains(&(index as u32)) {
                return Err(Mismatch::LocalMissing(wait.locals[index].clone()));
            }
        }
        Ok(locals)
    }
}
