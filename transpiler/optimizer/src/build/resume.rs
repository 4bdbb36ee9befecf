//! Resume points, as ordinary control flow.
//!
//! A resumed function skips forward to its point. The pseudo-local `resume` holds the number of
//! that *entry*, and 0 once it is reached. Entries are numbered from 1 in source order, so one
//! comparison tells whether to enter a statement.

use super::Builder;
use crate::mir::{Constant, Op, Stmt, Type, ValueId};
use gml2rs_ir::{self as ir, ResumeId, StmtKind, Suspension};

/// The highest entry in `stmt`.
pub(super) fn find_last_entry(stmt: &ir::Stmt) -> Option<u32> {
    if let StmtKind::Suspend { point, .. } = stmt.kind {
        return Some(point.0 + 1);
    }
    let mut last = None;
    stmt.for_each_block(&mut |block| last = last.max(block.iter().rev().find_map(find_last_entry)));
    last
}

impl Builder<'_> {
    pub(super) fn find_last_entry_in(&self, block: &[ir::Stmt]) -> Option<u32> {
        if self.source.resume_points.is_empty() {
            return None;
        }
        block.iter().rev().find_map(find_last_entry)
    }

    /// Tests that the entry to reach, if any, is at most `last`.
    pub(super) fn test_reaches(&mut self, last: u32) -> ValueId {
        let resume = self.read(self.resume_local());
        self.emit(Op::AtMost(last), vec![resume], Type::Bool)
    }

    /// Records that no entry is left to reach on this path.
    pub(super) fn mark_running(&mut self) {
        if !self.source.resume_points.is_empty() {
            let zero = self.function.intern_whole(0);
            self.assign(self.resume_local(), zero);
        }
    }

    /// Builds code that is skipped on the way to an entry after `last`.
    pub(super) fn build_skippable(&mut self, last: u32, build: impl FnOnce(&mut Self)) {
        let resume = self.read(self.resume_local());
        let reaches = self.test_reaches(last);
        let build_entered = |builder: &mut Self| {
            build(builder);
            // The code has reached its entry, but keeping the number avoids a block parameter.
            if last == 0 {
                builder.assign(builder.resume_local(), resume);
            }
        };
        self.build_if(reaches, build_entered, |_| {});
    }

    /// Builds the part of `stmt` that precedes all of its entries.
    pub(super) fn build_before_entries(&mut self, stmt: &ir::Stmt, build: impl FnOnce(&mut Self)) {
        match self.find_last_entry_in(std::slice::from_ref(stmt)) {
            Some(_) => self.build_skippable(0, build),
            None => build(self),
        }
    }

    fn build_sequence(&mut self, block: &[ir::Stmt]) {
        for stmt in block {
            if self.is_reachable {
                self.build_statement(stmt);
            }
        }
    }

    pub(super) fn build_statements(&mut self, block: &[ir::Stmt]) {
        let mut start = 0;
        if self.find_last_entry_in(block).is_some() {
            let lasts: Vec<_> = block.iter().map(find_last_entry).collect();
            let final_index = lasts.iter().rposition(Option::is_some);
            for (index, last) in lasts.into_iter().enumerate() {
                let Some(last) = last.filter(|_| self.is_reachable) else { continue };
                if start < index {
                    self.build_skippable(0, |builder| builder.build_sequence(&block[start..index]));
                }
                if Some(index) == final_index {
                    self.build_statement(&block[index]);
                } else {
                    self.build_skippable(last, |builder| builder.build_statement(&block[index]));
                }
                start = index + 1;
            }
        }
        self.mark_running();
        self.build_sequence(&block[start..]);
    }

    pub(super) fn build_suspend(&mut self, point: ResumeId, cause: &Suspension) {
        let saved = &self.source.resume_points[point.index()].saved;
        let read_saved =
            |builder: &mut Self| saved.iter().map(|local| builder.read(*local)).collect::<Vec<_>>();
        let suspend = |builder: &mut Self| {
            let result = match cause {
                Suspension::Fork { result } => {
                    let mut frame = read_saved(builder);
                    frame.push(builder.constant(Constant::Bool(true)));
                    builder.emit(Op::Fork(point), frame, Type::Unit);
                    let is_copy = builder.constant(Constant::Bool(false));
                    return builder.assign(*result, is_copy);
                }
                Suspension::Wait(frames) => {
                    let frames = builder.build_value(frames);
                    let result = builder.emit(Op::Wait, vec![frames], Type::Unit);
                    builder.mark_suspending(result);
                    None
                }
                Suspension::Call { result, call } => {
                    Some((*result, builder.build_suspending_call(call)))
                }
            };
            let is_suspending = builder.emit(Op::IsSuspending, vec![], Type::Bool);
            let save = |builder: &mut Self| {
                let mut frame = read_saved(builder);
                // The call's result predicts the restored one. It is dropped after the analysis.
                let undefined = builder.constant(Constant::Undefined);
                frame.push(result.map_or(undefined, |(_, value)| value));
                let nothing = builder.emit(Op::SaveFrame(point), frame, Type::Value);
                builder.terminate(Stmt::Return(nothing));
            };
            builder.build_if(is_suspending, save, |_| {});
            builder.emit(Op::TestError, vec![], Type::Unit);
            if let Some((local, value)) = result {
                builder.assign(local, value);
            }
        };
        let restore = |builder: &mut Self| {
            let restore_local = |builder: &mut Self, local, index| {
                let value = builder.emit(Op::Restore(point, index as u32), vec![], Type::Value);
                builder.assign(local, value);
            };
            for (index, local) in saved.iter().enumerate() {
                restore_local(builder, *local, index);
            }
            match cause {
                Suspension::Wait(_) => {}
                Suspension::Fork { result } => restore_local(builder, *result, saved.len()),
                Suspension::Call { result, .. } => {
                    builder.emit(Op::TestError, vec![], Type::Unit);
                    restore_local(builder, *result, saved.len());
                }
            }
        };
        let is_running = self.test_reaches(0);
        self.build_if(is_running, suspend, restore);
        self.mark_running();
    }
}
