//! Places the tests for a pending error.
//!
//! A generic operation has no effect while an error is pending, so a run of them shares one test.
//! That spares rustc a branch for each.

use crate::mir::{Function, Instruction, Op, Site, SiteId, Stmt, Type, walk_blocks_mut};

/// LLVM's time grows faster than the length of code without a branch.
const MAX_LINES_PER_TEST: usize = 24;

pub fn insert_error_tests(function: &mut Function, is_specialized: bool) {
    let mut body = std::mem::take(&mut function.body);
    walk_blocks_mut(&mut body, &mut |block| {
        // The site of the last operation that may have left an error pending.
        let mut pending: Option<SiteId> = None;
        let mut line_count = 0;
        for stmt in std::mem::take(block) {
            if let Some(site) = pending {
                let op = match &stmt {
                    Stmt::Instruction(next) => select_test(
                        function,
                        site,
                        next,
                        !is_specialized && line_count < MAX_LINES_PER_TEST,
                    ),
                    _ => Some(Op::TestError),
                };
                if let Some(op) = op {
                    block.push(Stmt::Instruction(function.new_instruction(
                        op,
                        vec![],
                        Type::Unit,
                        site,
                    )));
                    line_count = if op == Op::NoteLine { line_count + 1 } else { 0 };
                    pending = (op == Op::NoteLine).then_some(site);
                }
            }
            if let Stmt::Instruction(instruction) = &stmt {
                // These test for themselves, or are followed by an explicit test.
                if instruction.can_suspend
                    || matches!(instruction.op, Op::TestError | Op::Safepoint | Op::Poll)
                {
                    pending = None;
                } else if instruction.op.effects().can_fail {
                    pending = Some(instruction.site);
                }
            }
            block.push(stmt);
        }
        let test = |site| {
            Stmt::Instruction(function.new_instruction(Op::TestError, vec![], Type::Unit, site))
        };
        block.extend(pending.map(test));
    });
    function.body = body;
}

/// What must precede `next` while an error of `site` may be pending.
fn select_test(
    function: &Function,
    site: SiteId,
    next: &Instruction,
    can_note_line: bool,
) -> Option<Op> {
    let position = |site: SiteId| Site { is_cold: false, ..function.sites[site] };
    if next.exit.is_some() || !next.op.tolerates_pending_error() {
        Some(Op::TestError)
    } else if position(site) == position(next.site) || !next.op.effects().can_fail {
        None
    } else if can_note_line && !next.can_suspend {
        Some(Op::NoteLine)
    } else {
        Some(Op::TestError)
    }
}
