//! `switch` statements.

use super::Builder;
use crate::mir::{Constant, Label, Op, Stmt, Type, ValueId};
use gml2rs_ir::{self as ir, Case, Comparison, Expr, ExprKind, StmtKind};
use rustc_hash::FxHashSet;

/// With fewer integer cases, a chain of tests is as fast as a jump table.
const MIN_JUMP_TABLE_CASES: usize = 3;

/// A `switch` of one subject on 32-bit integer constants.
struct JumpTable<'a> {
    subject: &'a Expr,
    /// The keys that select each arm.
    keys: Vec<Vec<i64>>,
}

fn ends_in_jump(arm: &[ir::Stmt]) -> bool {
    let last = arm.last().map(|stmt| &stmt.kind);
    matches!(
        last,
        Some(StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(_) | StmtKind::Raise(_))
    )
}

impl Builder<'_> {
    fn find_jump_table<'e>(&self, cases: &'e [Case], arm_count: usize) -> Option<JumpTable<'e>> {
        // With a large epsilon, one subject can equal two integers.
        if cases.len() < MIN_JUMP_TABLE_CASES || self.program.sets_epsilon {
            return None;
        }
        let mut table: Option<JumpTable<'_>> = None;
        let mut seen = FxHashSet::default();
        for case in cases {
            let ExprKind::Compare(Comparison::Equal, subject, label) = &case.test.kind else {
                return None;
            };
            let key = match label.kind {
                ExprKind::Constant(ir::Constant::Int64(integer)) => integer,
                ExprKind::Constant(ir::Constant::Real(real)) => {
                    Constant::real(real).as_integer()?
                }
                _ => return None,
            };
            let table = table
                .get_or_insert_with(|| JumpTable { subject, keys: vec![Vec::new(); arm_count] });
            let is_same_local = matches!(
                (&table.subject.kind, &subject.kind),
                (ExprKind::Local(first), ExprKind::Local(own)) if first == own
            );
            if !is_same_local || i32::try_from(key).is_err() {
                return None;
            }
            if seen.insert(key) {
                table.keys[case.arm].push(key);
            }
        }
        table
    }

    /// Tests the cases, and calls `enter` where an arm is selected. `enter` must not fall through.
    /// It is given `arm_count` if no arm is selected.
    fn build_selection(
        &mut self,
        cases: &[Case],
        default: usize,
        table: Option<JumpTable<'_>>,
        end: Label,
        enter: &mut dyn FnMut(&mut Self, usize),
    ) {
        let Some(JumpTable { subject, keys }) = table else {
            for group in cases.chunk_by(|first, second| first.arm == second.arm) {
                let is_selected = self.build_any_test(group);
                self.build_if(is_selected, |builder| enter(builder, group[0].arm), |_| {});
            }
            return enter(self, default);
        };
        let subject = self.build_value(subject);
        let subject = self.emit(Op::CaseNumber(self.source.dialect), vec![subject], Type::Whole);
        let selectable = keys.into_iter().enumerate();
        let arms = selectable
            .filter(|(arm, keys)| *arm != default && !keys.is_empty())
            .map(|(arm, keys)| (keys, self.build_arm(end, |builder| enter(builder, arm))))
            .collect();
        let default = self.build_arm(end, |builder| enter(builder, default));
        self.terminate(Stmt::Match { subject, arms, default });
    }

    fn build_any_test(&mut self, cases: &[Case]) -> ValueId {
        let mut is_selected = self.build_condition(&cases[0].test);
        for case in &cases[1..] {
            is_selected = self.build_select(
                is_selected,
                |builder| builder.function.intern_bool(true),
                |builder| builder.build_condition(&case.test),
            );
        }
        is_selected
    }

    pub(super) fn build_switch(
        &mut self,
        cases: &[Case],
        default: Option<usize>,
        arms: &[ir::Block],
        end: Label,
    ) {
        let default = default.unwrap_or(arms.len());
        let table = self.find_jump_table(cases, arms.len());
        let lasts: Vec<_> = arms.iter().map(|arm| self.find_last_entry_in(arm)).collect();
        let has_fall_through = arms.iter().rev().skip(1).any(|arm| !ends_in_jump(arm));
        let selects_default_twice = table.is_none() && cases.iter().any(|it| it.arm == default);
        if !has_fall_through && !selects_default_twice && lasts.iter().all(Option::is_none) {
            // Each arm has one predecessor, so it stands where it is selected.
            return self.build_selection(cases, default, table, end, &mut |builder, arm| {
                builder.build_statements(arms.get(arm).map_or(&[], Vec::as_slice));
                builder.jump(end, None);
            });
        }

        let first_arm = self.build_labeled(|builder, selected| {
            let mut select = |builder: &mut Self, arm: usize| {
                let number = builder.function.intern_whole(arm as i64);
                builder.jump(selected, Some(number));
            };
            let Some(final_arm) = lasts.iter().rposition(Option::is_some) else {
                return builder.build_selection(cases, default, table, selected, &mut select);
            };
            builder.build_skippable(0, |builder| {
                builder.build_selection(cases, default, table, selected, &mut select);
            });
            for (arm, last) in lasts[..final_arm].iter().enumerate() {
                if let Some(last) = last {
                    builder.build_skippable(*last, |builder| select(builder, arm));
                }
            }
            select(builder, final_arm);
        });
        self.build_arm_runs(first_arm.expect("a selection passes its arm"), arms, end);
    }

    /// Builds one `match` arm for each run of arms that fall through to one another.
    fn build_arm_runs(&mut self, first_arm: ValueId, arms: &[ir::Block], end: Label) {
        let mut runs = Vec::new();
        let mut start = 0;
        for run in arms.split_inclusive(|arm| ends_in_jump(arm)) {
            let numbers = start..start + run.len() as u32;
            let block = self.build_arm(end, |builder| {
                for (number, arm) in numbers.clone().zip(run) {
                    if number + 1 == numbers.end {
                        builder.build_statements(arm);
                    } else {
                        let is_entered =
                            builder.emit(Op::AtMost(number), vec![first_arm], Type::Bool);
                        builder.build_if(
                            is_entered,
                            |builder| builder.build_statements(arm),
                            |_| {},
                        );
                    }
                }
            });
            start = numbers.end;
            runs.push((numbers.map(i64::from).collect(), block));
        }
        let default = self.build_arm(end, |_| {});
        self.terminate(Stmt::Match { subject: first_arm, arms: runs, default });
    }
}
