//! Replaces hot generic operations with guards and typed operations, as the predictions suggest,
//! and selects the representation of each block parameter.
//!
//! The expansion of one operation has all its guards before its effect. A guard exits to the
//! earliest checkpoint since the last effect, so that many guards share one exit.

mod calls;
mod comparisons;
mod convert;
mod demand;
mod elements;
mod members;
mod numeric;

use super::Context;
use crate::analysis::{Kinds, Prediction};
use crate::mir::primitives::{self, Primitive};
use crate::mir::{
    Aliases, Block, Constant, ExitId, Function, Instruction, Label, Op, SiteId, Stmt, Type,
    ValueId, falls_through,
};
use cranelift_entity::{EntityRef, SecondaryMap};
use demand::Demands;

/// `function` must have checkpoints, which this removes.
pub fn specialize(context: &Context<'_>, function: &mut Function) {
    let signature = context.signatures[function.id.index()].as_deref().unwrap_or_default();
    for (parameter, ty) in function.parameters.iter().zip(signature) {
        function.values[*parameter].ty = *ty;
    }
    let demands = Demands::compute(function, context);
    let body = std::mem::take(&mut function.body);
    let mut specializer = Specializer {
        context,
        function,
        demands,
        aliases: Aliases::default(),
        targets: SecondaryMap::new(),
        output: Vec::new(),
        checkpoint: None,
        site: SiteId::new(0),
        scopes: None,
        dispatch_guard: None,
        loop_depth: 0,
    };
    let body = specializer.specialize_block(body);
    let aliases = specializer.aliases;
    function.body = body;
    aliases.apply(function);
}

struct Specializer<'a> {
    context: &'a Context<'a>,
    function: &'a mut Function,
    demands: Demands,
    aliases: Aliases,
    targets: SecondaryMap<Label, Vec<Type>>,
    output: Block,
    checkpoint: Option<ExitId>,
    /// The site and scopes of the instruction being replaced.
    site: SiteId,
    scopes: Option<[ValueId; 2]>,
    /// The guard that has replaced the dispatch whose only arm is being specialized.
    dispatch_guard: Option<ValueId>,
    loop_depth: u32,
}

/// Whether the first thing that `block` does is to leave the predicted paths.
fn is_unpredicted(block: &[Stmt]) -> bool {
    let first = block.iter().find(|stmt| !matches!(stmt, Stmt::Checkpoint(_)));
    matches!(first, Some(Stmt::Instruction(Instruction { op: Op::Unpredicted, .. })))
}

impl Specializer<'_> {
    fn specialize_block(&mut self, block: Block) -> Block {
        let outer = std::mem::take(&mut self.output);
        self.append_all(block);
        std::mem::replace(&mut self.output, outer)
    }

    fn append_all(&mut self, block: Block) {
        for mut stmt in block {
            if !falls_through(&self.output) {
                break;
            }
            stmt.for_each_operand_mut(&mut |value| *value = self.aliases.resolve(*value));
            self.specialize_statement(stmt);
        }
    }

    fn current_exit(&self) -> ExitId {
        self.checkpoint.expect("a checkpoint precedes each statement that may get a guard")
    }

    /// Selects the types of the parameters of `label`.
    fn declare_target(&mut self, label: Label, parameters: &[ValueId]) {
        // A placeholder on the way to a resume point would fail the guard that unboxes it.
        let is_resumed =
            !self.context.program.functions[self.function.id.index()].resume_points.is_empty();
        let is_hot = is_resumed || self.context.is_hot(self.function.id, self.loop_depth);
        for parameter in parameters {
            let is_integer = self.demands.is_integer_parameter(*parameter, self.function);
            let data = &mut self.function.values[*parameter];
            if is_hot && data.ty == Type::Value {
                data.ty = match data.prediction.select_type() {
                    Type::Whole if !is_integer => Type::Real,
                    ty => ty,
                };
            }
        }
        self.targets[label] = parameters.iter().map(|it| self.function.type_of(*it)).collect();
    }

    fn convert_arguments(&mut self, label: Label, arguments: &mut [ValueId]) {
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = self.convert(*argument, self.targets[label][index]);
        }
    }

    fn specialize_statement(&mut self, mut stmt: Stmt) {
        match &mut stmt {
            Stmt::Checkpoint(exit) => {
                self.checkpoint.get_or_insert(*exit);
                return;
            }
            Stmt::Instruction(instruction) => return self.specialize_instruction(instruction),
            Stmt::If { condition, then, otherwise } => {
                if let Some(Constant::Bool(truth)) = self.function.constant_of(*condition) {
                    return self.append_all(std::mem::take(if truth { then } else { otherwise }));
                }
            }
            Stmt::Return(value) => *value = self.convert(*value, Type::Value),
            Stmt::Jump { label, arguments } => self.convert_arguments(*label, arguments),
            Stmt::Labeled { label, parameters, .. } => self.declare_target(*label, parameters),
            Stmt::Loop { label, parameters, arguments, body, exit } => {
                self.loop_depth += 1;
                self.declare_target(*label, parameters);
                self.convert_arguments(*label, arguments);
                *exit = self.checkpoint.take();
                *body = self.specialize_block(std::mem::take(body));
                self.loop_depth -= 1;
                return self.output.push(stmt);
            }
            Stmt::Match { subject, arms, default } if is_unpredicted(default) => {
                if let [(keys, arm)] = &mut arms[..]
                    && keys.array_windows().all(|[key, next]| key + 1 == *next)
                {
                    let [first, count] =
                        [keys[0], keys.len() as i64].map(|it| self.function.intern_whole(it));
                    self.dispatch_guard = Some(
                        self.emit_primitive(&primitives::require_range, &[*subject, first, count]),
                    );
                    self.append_all(std::mem::take(arm));
                    self.dispatch_guard = None;
                    return;
                }
            }
            _ => {}
        }
        let before = self.checkpoint;
        let mut is_still_valid = !matches!(stmt, Stmt::Labeled { .. });
        self.dispatch_guard = None;
        stmt.for_each_block_mut(&mut |block| {
            self.checkpoint = before;
            *block = self.specialize_block(std::mem::take(block));
            is_still_valid &= self.checkpoint == before || !falls_through(block);
        });
        self.checkpoint = before.filter(|_| is_still_valid);
        self.output.push(stmt);
    }

    fn specialize_instruction(&mut self, instruction: &mut Instruction) {
        self.site = instruction.site;
        self.scopes = instruction.scopes;
        if instruction.op == Op::Unpredicted {
            return self.output.push(Stmt::Exit(self.current_exit()));
        }
        let site = self.function.sites[self.site];
        let is_hot = self.context.is_hot_site(self.function.id, site, self.loop_depth);
        let first_new_value = self.function.values.len();
        let replacement =
            if is_hot && !instruction.can_suspend { self.expand(instruction) } else { None };
        let Some(replacement) = replacement else { return self.keep_generic(instruction) };
        if replacement.index() >= first_new_value
            && self.function.constant_of(replacement).is_none()
        {
            self.function.values[replacement].prediction =
                self.function.prediction_of(instruction.result);
        }
        self.aliases.insert(instruction.result, replacement);
    }

    /// Emits the specialized form of `instruction` and returns its result, or emits no effect.
    fn expand(&mut self, instruction: &Instruction) -> Option<ValueId> {
        let Instruction { op, arguments, result, .. } = instruction;
        match (*op, &arguments[..]) {
            (Op::Convert(_), &[value]) => Some(value),
            (Op::LargeInt64(integer), _) => {
                Some(self.function.intern_constant(Constant::Int64(integer), Type::Int64))
            }
            (Op::Literal(_), _) => Some(self.emit(*op, vec![], Type::Text)),
            (Op::Arithmetic(op), &[left, right]) => {
                Some(self.expand_arithmetic(op, left, right, *result))
            }
            (Op::Bitwise(op), &[left, right]) => self.expand_bitwise(op, left, right),
            (Op::Negate, &[operand]) => self.expand_negation(operand, *result),
            (Op::Compare(op, dialect), &[left, right]) => {
                Some(self.expand_comparison(op, dialect, left, right))
            }
            (Op::Truth(dialect), &[operand]) => Some(self.expand_truth(dialect, operand)),
            (Op::CaseNumber(_), &[subject]) => self.expand_case_number(subject),
            (Op::GetElement(missing), &[array, index]) => {
                self.expand_element_read(array, index, missing, *result)
            }
            (Op::SetElement | Op::SetElementOrCreate, &[array, index, value]) => {
                self.expand_element_write(*op, [array, index, value], *result)
            }
            (Op::Call(callee), _) => self.expand_direct_call(callee, arguments),
            (Op::CallLibrary(function), _) => self.expand_library_call(function, arguments),
            _ => self.expand_object_operation(instruction),
        }
    }

    fn keep_generic(&mut self, instruction: &mut Instruction) {
        match instruction.op {
            Op::Not | Op::Xor | Op::AtMost(_) => {}
            // Otherwise a cold path would make the local that holds the array a block parameter.
            Op::SetElementOrCreate
                if self.function.type_of(instruction.arguments[0]) == Type::Array =>
            {
                let undefined = self.function.intern_constant(Constant::Undefined, Type::Value);
                self.aliases.insert(instruction.result, undefined);
                instruction.op = Op::SetElement;
                instruction.result = self.function.new_value(Type::Unit);
                return self.keep_generic(instruction);
            }
            Op::Convert(_) => {
                return self.aliases.insert(instruction.result, instruction.arguments[0]);
            }
            _ => {
                instruction.arguments.iter_mut().for_each(|it| *it = self.convert(*it, Type::Value))
            }
        }
        self.push(instruction.clone());
    }

    fn push(&mut self, mut instruction: Instruction) -> ValueId {
        let effects = instruction.op.effects();
        let scopes = self.scopes.filter(|_| effects.reads_scopes);
        instruction.scopes =
            scopes.map(|scopes| scopes.map(|scope| self.convert(scope, Type::Value)));
        self.checkpoint.take_if(|_| !effects.writes.is_empty());
        let result = instruction.result;
        self.output.push(Stmt::Instruction(instruction));
        result
    }

    fn emit(&mut self, op: Op, arguments: Vec<ValueId>, ty: Type) -> ValueId {
        let instruction = self.function.new_instruction(op, arguments, ty, self.site);
        self.push(instruction)
    }

    fn emit_guard(&mut self, op: Op, arguments: Vec<ValueId>, ty: Type) -> ValueId {
        let instruction = self.function.new_instruction(op, arguments, ty, self.site);
        self.push(Instruction { exit: Some(self.current_exit()), ..instruction })
    }

    /// `arguments` must have the primitive's parameter types.
    fn emit_primitive(&mut self, primitive: &'static Primitive, arguments: &[ValueId]) -> ValueId {
        let emit = if primitive.is_guard { Self::emit_guard } else { Self::emit };
        emit(self, Op::Primitive(primitive), arguments.to_vec(), primitive.result)
    }

    /// The prediction for `value`, narrowed by its type.
    fn predict(&self, value: ValueId) -> Prediction {
        let prediction = self.function.prediction_of(value);
        let kinds = match self.function.type_of(value) {
            Type::Real if prediction.may_be(Kinds::REAL | Kinds::EXTERNAL) => {
                prediction.to_real().kinds
            }
            Type::Real => Kinds::REAL,
            Type::Whole => Kinds::WHOLE,
            Type::Int64 => Kinds::INT64,
            Type::Bool => Kinds::BOOL,
            Type::Text => Kinds::TEXT,
            Type::Array => Kinds::ARRAY,
            _ => prediction.kinds,
        };
        Prediction { kinds, ..prediction }
    }
}
