//! Devirtualizes hot calls, and replaces direct ones with the callee's generic body.

use super::devirtualize::Devirtualizer;
use super::{Context, HOT_FREQUENCY};
use crate::analysis::LOOP_WEIGHT;
use crate::intrinsics::{Flow, get_flow};
use crate::mir::{
    Block, Constant, Function, Instruction, Label, Op, SCOPE_PARAMETERS, Site, SiteId, Stmt, Type,
    ValueId, walk_instructions,
};
use cranelift_entity::SecondaryMap;
use gml2rs_ir::FunctionId;

// Sizes are in instructions, of which a call counts as several.
/// A callee of this size is no larger than its call, so it is inlined in any hot code.
const TRIVIAL_SIZE: usize = 9;
const MAX_SIZE: usize = 24;
const MAX_SIZE_IN_LOOP: usize = 64;
/// How much one function may grow by callees that are not trivial.
const MAX_GROWTH: usize = 200;
const DIRECT_CALL_SIZE: usize = 3;
const DYNAMIC_CALL_SIZE: usize = 8;
/// A loop repays the call that enters it, so only a small one is inlined.
const LOOP_SIZE: usize = 40;
const MAX_DEPTH: usize = 6;
/// A dispatch with more targets inlines only trivial ones.
const MAX_INLINED_TARGETS: usize = 2;

pub fn inline_calls(context: &Context<'_>, function: &mut Function) {
    let body = std::mem::take(&mut function.body);
    let stack = vec![function.id];
    let mut inliner = Inliner {
        context,
        function,
        stack,
        ready_statics: Vec::new(),
        growth: 0,
        loop_depth: 0,
        is_megamorphic: false,
    };
    inliner.function.body = inliner.expand_block(body);
}

struct Inliner<'a> {
    context: &'a Context<'a>,
    function: &'a mut Function,
    /// The function itself, then the callees whose bodies are being expanded.
    stack: Vec<FunctionId>,
    /// The functions whose static initializers an enclosing branch has found to have run.
    ready_statics: Vec<FunctionId>,
    growth: usize,
    loop_depth: u32,
    is_megamorphic: bool,
}

fn begins_statics(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::CallLibrary(function) if get_flow(function) == Flow::BeginsStatics)
}

/// The size of a copy of `function`, without the code that runs at most once.
fn estimate_size(function: &Function) -> usize {
    let mut size = 0;
    walk_instructions(&function.body, &mut |instruction| {
        size += match instruction.op {
            _ if function.sites[instruction.site].is_cold || begins_statics(instruction) => 0,
            Op::Convert(_) | Op::Truth(_) | Op::Not | Op::Literal(_) => 0,
            Op::Call(_) => DIRECT_CALL_SIZE,
            Op::Construct(_) | Op::CallMethod(_) | Op::CallValue => DYNAMIC_CALL_SIZE,
            Op::Safepoint => LOOP_SIZE,
            _ => 1,
        };
    });
    size
}

impl Inliner<'_> {
    fn expand_block(&mut self, block: Block) -> Block {
        let mut output = Vec::with_capacity(block.len());
        for stmt in block {
            let tested = match output.last() {
                Some(Stmt::Instruction(Instruction { op, .. })) => Some(*op),
                _ => None,
            };
            output.push(self.expand_statement(stmt, tested));
        }
        output
    }

    /// `previous` is the operation just before `stmt`, which a devirtualized call branches on.
    fn expand_statement(&mut self, mut stmt: Stmt, previous: Option<Op>) -> Stmt {
        let outer_depth = self.loop_depth;
        match (&mut stmt, previous) {
            (Stmt::Instruction(instruction), _) => {
                return self.expand_call(instruction).unwrap_or(stmt);
            }
            (Stmt::If { then, .. }, Some(Op::StaticsReady(function))) => {
                self.ready_statics.push(function);
                *then = self.expand_block(std::mem::take(then));
                self.ready_statics.pop();
                return stmt;
            }
            (Stmt::Loop { .. }, _) => self.loop_depth += 1,
            _ => {}
        }
        stmt.for_each_block_mut(&mut |block| *block = self.expand_block(std::mem::take(block)));
        self.loop_depth = outer_depth;
        stmt
    }

    fn expand_call(&mut self, call: &Instruction) -> Option<Stmt> {
        if !self.context.is_hot_site(
            self.function.id,
            self.function.sites[call.site],
            self.loop_depth,
        ) {
            return None;
        }
        if let Op::Call(id) = call.op {
            let callee = &self.context.functions[id.index()];
            let size = estimate_size(callee);
            if !self.is_worth_inlining(callee, size) {
                return None;
            }
            let mut has_statics = false;
            walk_instructions(&callee.body, &mut |it| has_statics |= begins_statics(it));
            if !has_statics || self.ready_statics.contains(&id) {
                self.growth += size.saturating_sub(DIRECT_CALL_SIZE).max(1);
                let inlined = Copier::new(callee, self.function, call).copy_body();
                self.stack.push(id);
                let inlined = self.expand_statement(inlined, None);
                self.stack.pop();
                return Some(inlined);
            }
        }
        let dispatch = Devirtualizer::new(self.context, self.function, call).devirtualize()?;
        Some(self.expand_dispatch(dispatch))
    }

    fn expand_dispatch(&mut self, dispatch: Stmt) -> Stmt {
        let was_megamorphic = self.is_megamorphic;
        if let Stmt::Labeled { body, .. } = &dispatch
            && let Some(Stmt::Match { arms, .. }) = body.last()
        {
            self.is_megamorphic |= arms.len() > MAX_INLINED_TARGETS;
        }
        let expanded = self.expand_statement(dispatch, None);
        self.is_megamorphic = was_megamorphic;
        expanded
    }

    fn is_worth_inlining(&self, callee: &Function, size: usize) -> bool {
        let activations = self.stack.iter().filter(|id| **id == callee.id).count();
        // A recursive function is unrolled once, in its own body only.
        let is_recursive = self.context.frequencies.is_recursive[callee.id.index()];
        let is_unrolling = self.stack == [callee.id];
        let is_very_hot = self.context.estimate_frequency(self.function.id, self.loop_depth)
            >= HOT_FREQUENCY * LOOP_WEIGHT;
        let limit = match () {
            _ if activations > 0 && !is_unrolling => 0,
            _ if self.growth > 2 * MAX_GROWTH => 0,
            _ if !is_very_hot || self.is_megamorphic || self.growth + size > MAX_GROWTH => {
                TRIVIAL_SIZE
            }
            _ if self.loop_depth > 0 && !is_recursive => MAX_SIZE_IN_LOOP,
            _ => MAX_SIZE,
        };
        size < limit
            && self.stack.len() <= MAX_DEPTH
            && !callee.reads_slice
            && callee.variables.is_empty()
    }
}

/// Copies a callee's body to a call site.
struct Copier<'a> {
    callee: &'a Function,
    caller: &'a mut Function,
    call: &'a Instruction,
    /// What a `return` jumps to.
    end: Label,
    values: SecondaryMap<ValueId, Option<ValueId>>,
    labels: SecondaryMap<Label, Option<Label>>,
    sites: SecondaryMap<SiteId, Option<SiteId>>,
}

impl<'a> Copier<'a> {
    fn new(callee: &'a Function, caller: &'a mut Function, call: &'a Instruction) -> Copier<'a> {
        let undefined = caller.intern_constant(Constant::Undefined, Type::Value);
        let count =
            caller.intern_constant(Constant::real(call.arguments.len() as f64), Type::Value);
        let declared = call.arguments.iter().copied().chain(std::iter::repeat(undefined));
        let declared = declared.take(
            callee.parameters.len() - SCOPE_PARAMETERS - usize::from(callee.counts_arguments),
        );
        let passed = call.scopes.into_iter().flatten().chain(declared).chain([count]);
        let mut values = SecondaryMap::new();
        callee
            .parameters
            .iter()
            .zip(passed)
            .for_each(|(parameter, value)| values[*parameter] = Some(value));
        let end = caller.new_label();
        Copier {
            callee,
            caller,
            call,
            end,
            values,
            labels: SecondaryMap::new(),
            sites: SecondaryMap::new(),
        }
    }

    fn copy_body(mut self) -> Stmt {
        let mut body = self.build_fallback_call();
        body.extend(self.copy_block(&self.callee.body));
        Stmt::Labeled { label: self.end, parameters: vec![self.call.result], body, catches: None }
    }

    /// The generic version still makes the call, which is faster than interpreting the copy. It
    /// enters the copy only from an exit.
    fn build_fallback_call(&mut self) -> Block {
        let test = self.caller.new_instruction(Op::IsFallback, vec![], Type::Bool, self.call.site);
        let site =
            self.caller.sites.push(Site { is_cold: true, ..self.caller.sites[self.call.site] });
        let result = self.caller.new_value(Type::Value);
        let call = Stmt::Instruction(Instruction { result, site, ..self.call.clone() });
        let then = vec![call, Stmt::Jump { label: self.end, arguments: vec![result] }];
        let condition = test.result;
        vec![Stmt::Instruction(test), Stmt::If { condition, then, otherwise: Vec::new() }]
    }

    fn map_value(&mut self, value: &mut ValueId) {
        let data = &self.callee.values[*value];
        *value = *self.values[*value].get_or_insert_with(|| match data.constant {
            Some(constant) => self.caller.intern_constant(constant, data.ty),
            None => self.caller.values.push(data.clone()),
        });
    }

    fn map_label(&mut self, label: &mut Label) {
        *label = *self.labels[*label].get_or_insert_with(|| self.caller.new_label());
    }

    fn depth(&self) -> u32 {
        self.caller.sites[self.call.site].depth + 1
    }

    fn map_site(&mut self, site: SiteId) -> SiteId {
        let inlined =
            Site { caller: Some(self.call.site), depth: self.depth(), ..self.callee.sites[site] };
        *self.sites[site].get_or_insert_with(|| self.caller.sites.push(inlined))
    }

    fn copy_block(&mut self, block: &[Stmt]) -> Block {
        let mut copy = block.to_vec();
        self.map_block(&mut copy);
        copy
    }

    fn map_block(&mut self, block: &mut Block) {
        block.retain(|stmt| match stmt {
            // The caller has tested that the initializers have run.
            Stmt::Instruction(instruction) if begins_statics(instruction) => {
                let has_not_run = self.caller.intern_constant(Constant::Bool(false), Type::Value);
                self.values[instruction.result] = Some(has_not_run);
                false
            }
            _ => true,
        });
        for stmt in block {
            stmt.for_each_operand_mut(&mut |value| self.map_value(value));
            stmt.for_each_block_mut(&mut |inner| self.map_block(inner));
            match stmt {
                Stmt::Instruction(instruction) => {
                    self.map_value(&mut instruction.result);
                    instruction.site = self.map_site(instruction.site);
                }
                Stmt::Labeled { label, parameters, .. } | Stmt::Loop { label, parameters, .. } => {
                    self.map_label(label);
                    parameters.iter_mut().for_each(|parameter| self.map_value(parameter));
                }
                Stmt::Jump { label, .. } => self.map_label(label),
                Stmt::Return(value) => {
                    *stmt = Stmt::Jump { label: self.end, arguments: vec![*value] }
                }
                Stmt::Throw(site) => {
                    *site = Some(site.map_or(self.call.site, |it| self.map_site(it)))
                }
                _ => {}
            }
            if let Stmt::Labeled { catches: Some(depth), .. } = stmt {
                *depth = self.depth();
            }
        }
    }
}
