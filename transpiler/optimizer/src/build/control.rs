//! Structured control flow, and the block parameters that merge environments.

use super::{Builder, Environment, PendingJump};
use crate::mir::{Block, Label, Stmt, Type, ValueId};
use cranelift_entity::EntityRef;
use gml2rs_ir::Local;

impl Builder<'_> {
    /// Builds a block on a copy of the environment. Returns it, and its final environment if
    /// control reaches its end.
    fn build_branch(&mut self, build: impl FnOnce(&mut Self)) -> (Block, Option<Environment>) {
        let outer_block = std::mem::take(&mut self.block);
        let outer_environment = self.environment.clone();
        let site = self.site;
        build(self);
        self.site = site;
        let environment = std::mem::replace(&mut self.environment, outer_environment);
        let is_reachable = std::mem::replace(&mut self.is_reachable, true);
        (std::mem::replace(&mut self.block, outer_block), is_reachable.then_some(environment))
    }

    /// Builds a block that ends by jumping to `label` if control reaches its end.
    pub(super) fn build_arm(&mut self, label: Label, build: impl FnOnce(&mut Self)) -> Block {
        let (block, _) = self.build_branch(|builder| {
            build(builder);
            builder.jump(label, None);
        });
        block
    }

    /// Jumps to `label`, unless control cannot get here.
    pub(super) fn jump(&mut self, label: Label, result: Option<ValueId>) {
        if self.is_reachable {
            let index = self.jump_arguments.len();
            self.jump_arguments.push(Vec::new());
            let jump = PendingJump { index, environment: self.environment.clone(), result };
            self.pending_jumps.entry(label).or_default().push(jump);
            // `Builder::finish` replaces the index with the arguments.
            self.terminate(Stmt::Jump { label, arguments: vec![ValueId::new(index)] });
        }
    }

    fn new_parameter(&mut self, local: usize) -> ValueId {
        let is_resume = local == self.resume_local().index();
        let parameter = self.function.new_value(if is_resume { Type::Whole } else { Type::Value });
        self.function.values[parameter].name = self.names[local].clone();
        self.environment[local] = parameter;
        parameter
    }

    /// Builds a labeled block, and returns the merged result of the jumps to it if they have one.
    pub(super) fn build_labeled(
        &mut self,
        build: impl FnOnce(&mut Self, Label),
    ) -> Option<ValueId> {
        let first_inner_value = self.function.values.len();
        let label = self.function.new_label();
        let body = self.build_arm(label, |builder| build(builder, label));
        self.finish_labeled(label, body, first_inner_value)
    }

    fn finish_labeled(&mut self, label: Label, body: Block, first_inner: usize) -> Option<ValueId> {
        let jumps = self.pending_jumps.remove(&label).unwrap_or_default();
        let Some(first) = jumps.first() else {
            self.block.extend(body);
            self.is_reachable = false;
            return None;
        };
        let mut parameters = Vec::new();
        for (local, &value) in first.environment.iter().enumerate() {
            let is_inner =
                value.index() >= first_inner && self.function.constant_of(value).is_none();
            if !is_inner && jumps.iter().all(|jump| jump.environment[local] == value) {
                self.environment[local] = value;
                continue;
            }
            parameters.push(self.new_parameter(local));
            for jump in &jumps {
                self.jump_arguments[jump.index].push(jump.environment[local]);
            }
        }
        let result = first.result.map(|it| self.function.new_value(self.function.type_of(it)));
        parameters.extend(result);
        for jump in &jumps {
            self.jump_arguments[jump.index].extend(jump.result);
        }
        self.block.push(Stmt::Labeled { label, parameters, body, catches: None });
        result
    }

    pub(super) fn build_if(
        &mut self,
        condition: ValueId,
        build_then: impl FnOnce(&mut Self),
        build_otherwise: impl FnOnce(&mut Self),
    ) {
        let first_inner_value = self.function.values.len();
        let (then, after_then) = self.build_branch(build_then);
        let (otherwise, after_otherwise) = self.build_branch(build_otherwise);
        let mut branches = [then, otherwise];
        let mut continuation = Vec::new();
        match [after_then, after_otherwise] {
            [None, None] => self.is_reachable = false,
            // The only branch that continues dominates all that follows, so it leaves the `if`.
            [Some(environment), None] => {
                self.environment = environment;
                continuation = std::mem::take(&mut branches[0]);
            }
            [None, Some(environment)] => {
                self.environment = environment;
                continuation = std::mem::take(&mut branches[1]);
            }
            [Some(after_then), Some(after_otherwise)] => {
                let label = self.function.new_label();
                for (branch, environment) in branches.iter_mut().zip([after_then, after_otherwise])
                {
                    branch.extend(self.build_arm(label, |it| it.environment = environment));
                }
                let [then, otherwise] = branches;
                let body = vec![Stmt::If { condition, then, otherwise }];
                self.finish_labeled(label, body, first_inner_value);
                return;
            }
        }
        let [then, otherwise] = branches;
        self.block.push(Stmt::If { condition, then, otherwise });
        self.block.extend(continuation);
    }

    /// Builds `if condition { then } else { otherwise }` as an expression.
    pub(super) fn build_select(
        &mut self,
        condition: ValueId,
        build_then: impl FnOnce(&mut Self) -> ValueId,
        build_otherwise: impl FnOnce(&mut Self) -> ValueId,
    ) -> ValueId {
        let result = self.build_labeled(|builder, label| {
            builder.build_if(
                condition,
                |builder| {
                    let result = build_then(builder);
                    builder.jump(label, Some(result));
                },
                |builder| {
                    let result = build_otherwise(builder);
                    builder.jump(label, Some(result));
                },
            );
        });
        result.expect("both branches of a selection pass a result")
    }

    /// Builds an endless loop in which `assigned` are the locals that change.
    pub(super) fn build_loop(&mut self, assigned: &[Local], build_body: impl FnOnce(&mut Self)) {
        let in_ssa_form = assigned.iter().map(|local| local.index());
        let locals: Vec<usize> = in_ssa_form.filter(|it| self.variables[*it].is_none()).collect();
        let arguments = locals.iter().map(|local| self.environment[*local]).collect();
        let parameters = locals.iter().map(|local| self.new_parameter(*local)).collect();
        let label = self.function.new_label();
        let body = self.build_arm(label, build_body);
        for jump in self.pending_jumps.remove(&label).unwrap_or_default() {
            let values = locals.iter().map(|local| jump.environment[*local]);
            self.jump_arguments[jump.index].extend(values);
        }
        self.terminate(Stmt::Loop { label, parameters, arguments, body, exit: None });
    }

    /// Builds a body, and a handler that runs with the error pending if the body fails.
    pub(super) fn build_try(
        &mut self,
        build_body: impl FnOnce(&mut Self),
        build_handler: impl FnOnce(&mut Self),
    ) {
        self.build_labeled(|builder, done| {
            let label = builder.function.new_label();
            let body = builder.build_arm(done, build_body);
            builder.block.push(Stmt::Labeled { label, parameters: vec![], body, catches: Some(0) });
            build_handler(builder);
        });
    }
}
