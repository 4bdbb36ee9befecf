//! Makes a failing program small. Candidates are tried many at a time, since each try runs rustc.

use super::Program;
use super::program::expression;
use std::cmp::Reverse;
use std::ops::Range;

const CANDIDATES_PER_RUN: usize = 24;

struct Edit {
    range: Range<usize>,
    text: String,
}

/// Every single change that makes the program shorter, with those that save the most first.
fn edits(program: &Program, of_statements: bool) -> Vec<Edit> {
    let mut edits = Vec::new();
    for part in program.parts().into_iter().filter(|part| part.is_statement == of_statements) {
        let inner = part.inner.iter().map(|range| program.marked[range.clone()].to_owned());
        let texts: Vec<String> = match (part.is_statement, part.inner.is_empty()) {
            (true, true) => vec![String::new()],
            (true, false) => vec![String::new(), inner.collect()],
            (false, _) => inner.chain([expression("1")]).collect(),
        };
        let shorter = texts.into_iter().filter(|text| text.len() < part.range.len());
        edits.extend(shorter.map(|text| Edit { range: part.range.clone(), text }));
    }
    edits.sort_by_key(|edit| Reverse(edit.range.len() - edit.text.len()));
    edits
}

/// The edits must not overlap.
fn apply(program: &Program, edits: &[&Edit]) -> Program {
    let (mut program, mut edits) = (program.clone(), edits.to_vec());
    edits.sort_by_key(|edit| Reverse(edit.range.start));
    edits.iter().for_each(|edit| program.marked.replace_range(edit.range.clone(), &edit.text));
    program
}

/// Applies as many as it can of edits that each keep the failure alone.
fn combine(program: &Program, edits: &[&Edit], fail: &impl Fn(&[Program]) -> Vec<bool>) -> Program {
    let mut apart: Vec<&Edit> = Vec::new();
    for edit in edits {
        let clear =
            |kept: &&Edit| kept.range.end <= edit.range.start || edit.range.end <= kept.range.start;
        if apart.iter().all(clear) {
            apart.push(edit);
        }
    }
    let mut steps: Vec<_> =
        (1..=apart.len()).map(|count| apply(program, &apart[..count])).collect();
    let last_failing = fail(&steps[1..]).iter().rposition(|fails| *fails);
    steps.swap_remove(last_failing.map_or(0, |index| index + 1))
}

/// `fail` says which of some programs still show the failure.
pub fn shrink(mut program: Program, fail: impl Fn(&[Program]) -> Vec<bool>) -> Program {
    // A simpler expression can make a statement needless.
    for of_statements in [true, false, true] {
        let mut refused = 0;
        loop {
            let edits = edits(&program, of_statements);
            let tried: Vec<&Edit> = edits.iter().skip(refused).take(CANDIDATES_PER_RUN).collect();
            if tried.is_empty() {
                break;
            }
            let candidates: Vec<_> = tried.iter().map(|edit| apply(&program, &[edit])).collect();
            let verdicts = fail(&candidates);
            // Those after the first that works may move up the list, so they are tried again.
            refused += verdicts.iter().take_while(|fails| !**fails).count();
            let kept = tried.into_iter().zip(verdicts).filter(|(_, fails)| *fails);
            let kept: Vec<&Edit> = kept.map(|(edit, _)| edit).collect();
            if !kept.is_empty() {
                program = combine(&program, &kept, &fail);
            }
        }
    }
    program
}
