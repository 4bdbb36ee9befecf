//! Translates a function's IR to generic MIR, in SSA form.

mod control;
mod expression;
mod resume;
mod statement;
mod switch;

use crate::mir::{
    Block, Constant, Conversion, Function, Label, Op, Site, SiteId, Stmt, Type, ValueId, Variable,
    walk_blocks_mut,
};
use cranelift_entity::EntityRef;
use gml2rs_ir::{self as ir, FunctionId, Local, Program, StmtKind};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The value of each local, then those of `self`, `other` and the resume point.
type Environment = Vec<ValueId>;

/// A jump whose arguments are known once its target is complete.
struct PendingJump {
    /// Indexes [`Builder::jump_arguments`].
    index: usize,
    environment: Environment,
    result: Option<ValueId>,
}

/// An IR statement that a `break` or a `continue` can leave.
struct Enclosing {
    label: ir::Label,
    break_target: Label,
    continue_target: Label,
    /// For a `with`: `self` and `other` outside it.
    outer_scopes: Option<[ValueId; 2]>,
}

struct Builder<'a> {
    program: &'a Program,
    source: &'a ir::Function,
    function: Function,
    block: Block,
    environment: Environment,
    is_reachable: bool,
    site: SiteId,
    names: Vec<Option<Rc<str>>>,
    /// For each entry of the environment, the variable that replaces it.
    variables: Vec<Option<Variable>>,
    is_read: Vec<bool>,
    enclosing: Vec<Enclosing>,
    pending_jumps: FxHashMap<Label, Vec<PendingJump>>,
    jump_arguments: Vec<Vec<ValueId>>,
}

/// Returns the generic MIR of the function `id`.
pub fn build_function(program: &Program, id: FunctionId) -> Function {
    let source = &program.functions[id.index()];
    let mut function = Function::new(id);
    function.reads_slice = source.argument_array.is_some() || !source.resume_points.is_empty();
    function.counts_arguments = source.argument_count.is_some() && !function.reads_slice;
    let line = source.at.line;
    let site =
        function.sites.push(Site { function: id, line, caller: None, depth: 0, is_cold: false });
    let local_names = source.locals.iter().map(|local| (!local.temporary).then_some(&*local.name));
    let names: Vec<_> = local_names.chain(["this", "other", "resume"].map(Some)).collect();
    let placeholder = function.intern_constant(Constant::Placeholder, Type::Value);
    let mut is_read = vec![false; source.locals.len()];
    ir::walk_exprs(&source.body, &mut |expr| {
        if let ir::ExprKind::Local(local) = expr.kind {
            is_read[local.index()] = true;
        }
    });
    let mut builder = Builder {
        program,
        source,
        function,
        block: Vec::new(),
        environment: vec![placeholder; names.len()],
        is_reachable: true,
        site,
        variables: vec![None; names.len()],
        names: names.into_iter().map(|name| name.map(Rc::from)).collect(),
        is_read,
        enclosing: Vec::new(),
        pending_jumps: FxHashMap::default(),
        jump_arguments: Vec::new(),
    };
    builder.declare_variables();
    builder.bind_parameters();
    builder.build_statements(&source.body);
    if builder.is_reachable {
        builder.terminate(Stmt::Return(placeholder));
    }
    builder.finish()
}

impl Builder<'_> {
    fn this_local(&self) -> Local {
        Local(self.source.locals.len() as u32)
    }

    fn other_local(&self) -> Local {
        Local(self.this_local().0 + 1)
    }

    fn resume_local(&self) -> Local {
        Local(self.this_local().0 + 2)
    }

    /// An error edge passes no arguments, so what a `try` assigns and its handler can observe is a
    /// variable. So are the scopes of a function that resumes inside a `with`: they are read back
    /// from the world after it.
    fn declare_variables(&mut self) {
        let mut locals = Vec::new();
        ir::walk_stmts(&self.source.body, &mut |stmt| {
            if let StmtKind::Try { body, .. } = &stmt.kind {
                locals.extend(self.find_assigned_locals(body));
            }
        });
        if self.source.resume_points.iter().any(|point| point.with_depth > 0) {
            locals.extend([self.this_local(), self.other_local()]);
        }
        for local in locals {
            let name = &self.names[local.index()];
            let name = || name.clone().unwrap_or_else(|| "temporary".into());
            self.variables[local.index()]
                .get_or_insert_with(|| self.function.variables.push(name()));
        }
    }

    /// The locals that `block` may assign, sorted. Resuming assigns every saved local.
    fn find_assigned_locals(&self, block: &[ir::Stmt]) -> Vec<Local> {
        let mut locals = Vec::new();
        ir::walk_stmts(block, &mut |stmt| {
            locals.extend(stmt.assigned_local());
            if let StmtKind::Suspend { point, .. } = stmt.kind {
                locals.extend(&self.source.resume_points[point.index()].saved);
            }
        });
        locals.sort_unstable();
        locals.dedup();
        locals
    }

    fn bind_parameters(&mut self) {
        let source = self.source;
        let mut locals = vec![self.this_local(), self.other_local()];
        if !self.function.reads_slice {
            locals.extend((0..source.parameters).map(Local).chain(source.argument_count));
        }
        for local in locals {
            let parameter = self.function.new_value(Type::Value);
            self.function.parameters.push(parameter);
            self.assign(local, parameter);
        }
        if !source.resume_points.is_empty() {
            let resume = self.emit(Op::TakeResumePoint, vec![], Type::Whole);
            self.assign(self.resume_local(), resume);
            self.build_skippable(0, Self::read_arguments);
        } else if self.function.reads_slice {
            self.read_arguments();
        }
    }

    fn read_arguments(&mut self) {
        let source = self.source;
        let declared = (0..source.parameters).map(|index| (Local(index), Op::Argument(index)));
        let count = source.argument_count.map(|local| (local, Op::ArgumentCount));
        let array = source.argument_array.map(|local| (local, Op::ArgumentArray));
        for (local, op) in declared.chain(count).chain(array) {
            let value = self.emit(op, vec![], Type::Value);
            self.assign(local, value);
        }
    }

    fn finish(mut self) -> Function {
        walk_blocks_mut(&mut self.block, &mut |block| {
            if let Some(Stmt::Jump { arguments, .. }) = block.last_mut() {
                *arguments = std::mem::take(&mut self.jump_arguments[arguments[0].index()]);
            }
        });
        self.function.body = self.block;
        self.function
    }

    fn set_site(&mut self, line: u32, is_cold: bool) {
        let site = Site { line, is_cold, ..self.function.sites[self.site] };
        if site != self.function.sites[self.site] {
            self.site = self.function.sites.push(site);
        }
    }

    fn set_line(&mut self, line: u32) {
        self.set_site(line, self.function.sites[self.site].is_cold);
    }

    fn constant(&mut self, constant: Constant) -> ValueId {
        self.function.intern_constant(constant, Type::Value)
    }

    fn emit(&mut self, op: Op, arguments: Vec<ValueId>, ty: Type) -> ValueId {
        let scopes = op.effects().reads_scopes.then(|| self.read_scopes());
        let mut instruction = self.function.new_instruction(op, arguments, ty, self.site);
        instruction.scopes = scopes;
        let result = instruction.result;
        self.block.push(Stmt::Instruction(instruction));
        result
    }

    fn box_value(&mut self, value: ValueId) -> ValueId {
        match (self.function.type_of(value), self.function.constant_of(value)) {
            (Type::Value, _) => value,
            (_, Some(constant)) => self.constant(constant),
            (_, None) => self.emit(Op::Convert(Conversion::Box), vec![value], Type::Value),
        }
    }

    fn terminate(&mut self, terminator: Stmt) {
        self.block.push(terminator);
        self.is_reachable = false;
    }

    fn read(&mut self, local: Local) -> ValueId {
        match self.variables[local.index()] {
            Some(variable) => self.emit(Op::GetVariable(variable), vec![], Type::Value),
            None => self.environment[local.index()],
        }
    }

    fn read_scopes(&mut self) -> [ValueId; 2] {
        [self.this_local(), self.other_local()].map(|local| self.read(local))
    }

    fn assign(&mut self, local: Local, value: ValueId) {
        let name = &mut self.function.values[value].name;
        if name.is_none() {
            name.clone_from(&self.names[local.index()]);
        }
        match self.variables[local.index()] {
            Some(variable) => _ = self.emit(Op::SetVariable(variable), vec![value], Type::Unit),
            None => self.environment[local.index()] = value,
        }
    }
}
