//! Calls of names that nothing defines, and the near misses to suggest.

use super::context::Context;
use crate::{Dialect, NameId};
use gml2rs_runtime::abi::library;
use gml2rs_syntax::ast::Name;
use gml2rs_syntax::{Diagnostic, DiagnosticKind, Diagnostics};
use rustc_hash::{FxHashMap, FxHashSet};

/// Looking for a near miss compares with every name, so only the first messages get one.
const MAX_SUGGESTIONS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Call(Dialect),
    New,
}

#[derive(Default)]
pub(super) struct UnknownCalls {
    pub calls: Vec<(Name, Use)>,
    /// Every name assigned as a member, a static or a struct key. Any of them may hold a method.
    pub members: FxHashSet<NameId>,
    /// The `"part"` of each member that is assigned as `s[$ "part" + string(n)]`.
    pub numbered_members: FxHashSet<NameId>,
}

impl Context<'_> {
    pub(super) fn report_unknown_calls(&mut self) {
        let UnknownCalls { calls, members, numbered_members } =
            std::mem::take(&mut self.unknown_calls);
        let mut helps = FxHashMap::default();
        for (name, used) in calls {
            let sees_members = used != Use::Call(Dialect::Legacy);
            let text = self.text(name.symbol);
            let stem = text.trim_end_matches(|last: char| last.is_ascii_digit());
            let is_numbered = |index| numbered_members.contains(&NameId(index as u32));
            let is_member = members.contains(&self.tables.name(text))
                || (stem != text && self.tables.names.get_index_of(stem).is_some_and(is_numbered));
            if is_member && sees_members {
                continue;
            }
            let help = helps.entry(name.symbol).or_insert_with(|| {
                let scripts = self.scripts.keys().map(|&script| self.text(script));
                let candidates = scripts
                    .chain(self.used_names.keys().copied())
                    .chain(self.api.functions().map(|(name, _)| name))
                    .chain(library::names().map(|name| -> &str { name }))
                    .chain(
                        (members.iter().filter(|_| sees_members))
                            .map(|member| &*self.tables.names[member.index()]),
                    );
                suggest(text, candidates, self.diagnostics)
            });
            let fault = match used {
                Use::Call(_) => Diagnostic::error(format!("unknown function `{text}`"))
                    .with_kind(DiagnosticKind::UnknownFunction(text.to_owned())),
                // GameMaker accepts it, and no declaration of the host's could supply it.
                Use::New => Diagnostic::warning(format!("unknown constructor `{text}`")),
            };
            self.diagnostics.push(Diagnostic { help: help.clone(), ..fault.at(name.span) });
        }
    }
}

/// A line of help that names the candidate nearest to a misspelt name, if one is near.
pub(super) fn suggest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
    diagnostics: &Diagnostics,
) -> Option<String> {
    if diagnostics.len() >= MAX_SUGGESTIONS {
        return None;
    }
    let allowed = (name.len() / 3).clamp(1, 3);
    let distance = |candidate: &str| {
        if candidate.eq_ignore_ascii_case(name) { 0 } else { strsim::osa_distance(name, candidate) }
    };
    let (_, nearest) = candidates
        .filter(|&candidate| {
            candidate != name && candidate.len().abs_diff(name.len()) <= allowed && name.len() < 100
        })
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()?;
    Some(format!("did you mean `{nearest}`?"))
}
