//! Matches functions with their counterparts in another build of their program.

use super::State;
use crate::program::outline::Outline;
use crate::value::{FunctionId, ProgramId};
use rustc_hash::FxHashMap;

/// A function of some build of a program.
#[derive(Clone, Copy)]
pub(crate) struct FunctionKey<'a> {
    pub within: &'a str,
    pub name: &'a str,
    pub fingerprint: u64,
    /// Whether an edit had removed it, so that only values still led to it.
    pub is_removed: bool,
}

impl State {
    /// The function must be a program's.
    pub(crate) fn outline(&self, function: FunctionId) -> &Outline {
        let program = &self.linked.programs[self.function(function).program.index()];
        &program.info.outlines[(function.offset_from(program.context.functions)) as usize]
    }

    pub(crate) fn get_function_key(&self, function: FunctionId) -> FunctionKey<'_> {
        let (info, Outline { within, fingerprint, .. }) =
            (self.function(function), self.outline(function));
        let is_removed = self.linked.latest(info.program) != info.program;
        FunctionKey { within, name: &info.name, fingerprint: *fingerprint, is_removed }
    }

    /// Pairs positions in `old` with functions of `program` that have the same name and place.
    ///
    /// Among namesakes, those with the same code go together. The rest go in order, if there are as
    /// many on each side. Removed functions count only where no others are left, as when an editor
    /// has emptied the file before writing it.
    pub(crate) fn match_functions(
        &self,
        old: &[FunctionKey<'_>],
        program: ProgramId,
    ) -> Vec<(usize, FunctionId)> {
        let mut same_code = FxHashMap::<_, Vec<FunctionId>>::default();
        for function in self.linked.programs[program.index()].functions().rev() {
            let FunctionKey { within, name, fingerprint, .. } = self.get_function_key(function);
            same_code.entry((within, name, fingerprint)).or_default().push(function);
        }
        let mut pairs = Vec::new();
        let mut edited = FxHashMap::<_, (Vec<usize>, Vec<FunctionId>)>::default();
        let mut positions: Vec<usize> = (0..old.len()).collect();
        positions.sort_by_key(|position| old[*position].is_removed);
        for position in positions {
            let FunctionKey { within, name, fingerprint, is_removed } = old[position];
            match same_code.get_mut(&(within, name, fingerprint)).and_then(Vec::pop) {
                Some(function) => pairs.push((position, function)),
                None => {
                    let left = &mut edited.entry((within, name)).or_default().0;
                    if left.first().is_none_or(|first| old[*first].is_removed == is_removed) {
                        left.push(position);
                    }
                }
            }
        }
        for ((within, name, _), functions) in same_code {
            edited.entry((within, name)).or_default().1.extend(functions);
        }
        for (positions, mut functions) in edited.into_values() {
            if positions.len() == functions.len() {
                functions.sort_unstable();
                pairs.extend(positions.into_iter().zip(functions));
            }
        }
        pairs.sort_unstable();
        pairs
    }
}
