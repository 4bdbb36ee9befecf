//! Encodes a generic version as the bytecode that runs after a guard fails.
//!
//! As data, it costs rustc nothing, and an exit can enter it at any checkpoint.
//! [`gml2rs_runtime::abi::fallback`] describes the format.

use crate::mir::{
    Constant, ExitId, Function, Instruction, Label, Op, SiteId, Stmt, ValueId, Variable,
};
use cranelift_entity::SecondaryMap;
use gml2rs_ir::{Caught, Dialect, Missing, Program};
use gml2rs_runtime::abi::fallback::{NO_HANDLER, Opcode, encode_words};
use gml2rs_runtime::abi::{Value, library};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub struct Fallback {
    pub code: String,
    /// The library functions that the code calls, by index.
    pub library: Vec<&'static library::Function>,
    /// The number by which specialized code names each exit. Number 0 is the function's entry,
    /// whose values are its parameters.
    pub exit_numbers: FxHashMap<ExitId, u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Register {
    Value(ValueId),
    Variable(Variable),
}

/// A position in the code that is not known yet, or that has been bound.
#[derive(Clone, Copy)]
struct Target(usize);

/// A block that catches errors, and the inlining depth of the code that holds it.
type Handler = Option<(Label, u32)>;

struct Encoder<'a> {
    program: &'a Program,
    function: &'a Function,
    code: Vec<u32>,
    /// The registers of the values that the body defines, which disjoint blocks share.
    local_registers: SecondaryMap<ValueId, Option<u32>>,
    local_register_count: u32,
    /// The parameters, constants and variables. Their registers follow the local ones.
    registers: IndexSet<Register, FxBuildHasher>,
    library: IndexSet<&'static library::Function, FxBuildHasher>,
    positions: Vec<u32>,
    /// The words that receive the position of a target.
    patches: Vec<(usize, Target)>,
    labels: SecondaryMap<Label, Option<(Target, &'a [ValueId])>>,
    handler: Handler,
    unwinders: indexmap::IndexMap<(SiteId, Handler), Target, FxBuildHasher>,
    checkpoints: FxHashMap<ExitId, u32>,
}

/// `exits` are those that the specialized version of `function` uses.
pub fn encode_fallback(program: &Program, function: &Function, exits: &[ExitId]) -> Fallback {
    let mut encoder = Encoder {
        program,
        function,
        code: Vec::new(),
        local_registers: SecondaryMap::new(),
        local_register_count: 0,
        registers: IndexSet::default(),
        library: IndexSet::default(),
        positions: Vec::new(),
        patches: Vec::new(),
        labels: SecondaryMap::new(),
        handler: None,
        unwinders: Default::default(),
        checkpoints: FxHashMap::default(),
    };
    encoder.assign_local_registers(&function.body, 0);
    encoder.encode_block(&function.body);
    for ((site, handler), target) in std::mem::take(&mut encoder.unwinders) {
        encoder.bind(target);
        encoder.encode_throw(Some(site), handler);
    }
    for (word, Target(target)) in std::mem::take(&mut encoder.patches) {
        encoder.code[word] = encoder.positions[target];
    }

    let mut words = vec![function.id.0, exits.len() as u32 + 1];
    let checkpoints =
        exits.iter().map(|exit| (encoder.checkpoints[exit], &function.exits[*exit].values, true));
    for (position, values, has_variables) in
        Vec::from_iter([(0, &function.parameters, false)].into_iter().chain(checkpoints))
    {
        let variables = function.variables.keys().filter(|_| has_variables).map(Register::Variable);
        let registers: Vec<_> =
            values.iter().copied().map(Register::Value).chain(variables).collect();
        words.extend([position, registers.len() as u32]);
        words.extend(registers.into_iter().map(|register| encoder.number_register(register)));
    }
    let constants = encoder.registers.iter().zip(encoder.local_register_count..).filter_map(
        |(register, number)| {
            let Register::Value(value) = register else { return None };
            let bits = box_constant(function.constant_of(*value)?).bits();
            Some([number, (bits >> 32) as u32, bits as u32])
        },
    );
    let constants: Vec<_> = constants.collect();
    let register_count = encoder.local_register_count + encoder.registers.len() as u32;
    words.extend([register_count, constants.len() as u32]);
    words.extend(constants.into_iter().flatten().chain(encoder.code));
    Fallback {
        code: encode_words(&words),
        library: encoder.library.into_iter().collect(),
        exit_numbers: exits.iter().copied().zip(1..).collect(),
    }
}

fn box_constant(constant: Constant) -> Value {
    match constant {
        Constant::Placeholder | Constant::Undefined => Value::UNDEFINED,
        Constant::Unset => Value::UNSET,
        Constant::Bool(truth) => Value::bool(truth),
        Constant::Real(bits) => Value::foreign_real(f64::from_bits(bits)),
        Constant::WholeLiteral(integer) => Value::whole(integer),
        Constant::Int64(integer) => Value::int48(integer),
        Constant::Pointer(address) => Value::pointer(address.into()),
        Constant::Char(byte) => Value::char(byte),
    }
}

impl<'a> Encoder<'a> {
    fn number_register(&mut self, register: Register) -> u32 {
        match register {
            Register::Value(value) if let Some(number) = self.local_registers[value] => number,
            _ => self.local_register_count + self.registers.insert_full(register).0 as u32,
        }
    }

    /// Numbers the values that `block` defines, starting at `next`.
    fn assign_local_registers(&mut self, block: &[Stmt], mut next: u32) {
        for stmt in block {
            for value in stmt.defined_values() {
                self.local_registers[*value] = Some(next);
                next += 1;
            }
            stmt.for_each_block(&mut |inner| self.assign_local_registers(inner, next));
        }
        self.local_register_count = self.local_register_count.max(next);
    }

    fn new_target(&mut self) -> Target {
        self.positions.push(0);
        Target(self.positions.len() - 1)
    }

    fn bind(&mut self, Target(target): Target) {
        self.positions[target] = self.code.len() as u32;
    }

    fn push_target(&mut self, target: Target) {
        self.patches.push((self.code.len(), target));
        self.code.push(0);
    }

    fn push_register(&mut self, register: Register) {
        let number = self.number_register(register);
        self.code.push(number);
    }

    fn push_values(&mut self, values: &[ValueId]) {
        self.code.push(values.len() as u32);
        values.iter().for_each(|value| self.push_register(Register::Value(*value)));
    }

    fn encode_jump(&mut self, target: Target, arguments: &[ValueId], parameters: &[ValueId]) {
        self.code.push(Opcode::Jump as u32);
        self.push_target(target);
        self.push_values(arguments);
        parameters.iter().for_each(|value| self.push_register(Register::Value(*value)));
    }

    fn find_label(&self, label: Label) -> (Target, &'a [ValueId]) {
        self.labels[label].expect("a jump is inside its target")
    }

    fn encode_throw(&mut self, site: Option<SiteId>, handler: Handler) {
        for frame in self.function.unwound_frames(site, handler.map_or(0, |(_, depth)| depth)) {
            self.code.extend([Opcode::Unwind as u32, frame.function.0, frame.line]);
        }
        match handler {
            Some((label, _)) => self.encode_jump(self.find_label(label).0, &[], &[]),
            None => self.code.push(Opcode::Fail as u32),
        }
    }

    /// Encodes branches that each continue after the last.
    fn encode_branches(&mut self, branches: impl IntoIterator<Item = (Target, &'a [Stmt])>) {
        let end = self.new_target();
        for (target, block) in branches {
            self.bind(target);
            self.encode_block(block);
            if crate::mir::falls_through(block) {
                self.encode_jump(end, &[], &[]);
            }
        }
        self.bind(end);
    }

    fn encode_block(&mut self, block: &'a [Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Instruction(instruction) => self.encode_instruction(instruction),
                Stmt::Checkpoint(exit) => {
                    _ = self.checkpoints.insert(*exit, self.code.len() as u32)
                }
                Stmt::If { condition, then, otherwise } => {
                    let targets = [self.new_target(), self.new_target()];
                    self.code.push(Opcode::Branch as u32);
                    self.push_register(Register::Value(*condition));
                    self.push_target(targets[1]);
                    self.encode_branches(targets.into_iter().zip([&then[..], otherwise]));
                }
                Stmt::Match { subject, arms, default } => {
                    self.encode_match(*subject, arms, default)
                }
                Stmt::Labeled { label, parameters, body, catches } => {
                    let (end, outer_handler) = (self.new_target(), self.handler);
                    self.labels[*label] = Some((end, parameters));
                    self.handler = catches.map(|depth| (*label, depth)).or(outer_handler);
                    self.encode_block(body);
                    self.handler = outer_handler;
                    self.bind(end);
                }
                Stmt::Loop { label, parameters, arguments, body, .. } => {
                    let head = self.new_target();
                    self.labels[*label] = Some((head, parameters));
                    self.encode_jump(head, arguments, parameters);
                    self.bind(head);
                    self.encode_block(body);
                }
                Stmt::Jump { label, arguments } => {
                    let (target, parameters) = self.find_label(*label);
                    self.encode_jump(target, arguments, parameters);
                }
                Stmt::Return(value) => {
                    self.code.push(Opcode::Return as u32);
                    self.push_register(Register::Value(*value));
                }
                Stmt::Throw(site) => self.encode_throw(*site, self.handler),
                Stmt::Exit(_) => unreachable!("a generic version has no exits"),
            }
        }
    }

    fn encode_match(
        &mut self,
        subject: ValueId,
        arms: &'a [(Vec<i64>, Vec<Stmt>)],
        default: &'a [Stmt],
    ) {
        let blocks = arms.iter().map(|(_, arm)| &arm[..]).chain([default]);
        let branches: Vec<_> = blocks.map(|block| (self.new_target(), block)).collect();
        let cases = arms
            .iter()
            .zip(&branches)
            .flat_map(|((keys, _), (target, _))| keys.iter().map(|key| (*key, *target)));
        let mut cases: Vec<_> = cases.collect();
        cases.sort_unstable_by_key(|(key, _)| *key);
        self.code.push(Opcode::Match as u32);
        self.push_register(Register::Value(subject));
        self.push_target(branches[arms.len()].0);
        self.code.push(cases.len() as u32);
        for (key, target) in cases {
            self.code.push((key as i32).cast_unsigned());
            self.push_target(target);
        }
        self.encode_branches(branches);
    }

    fn encode_move(&mut self, destination: Register, source: Register) {
        self.code.push(Opcode::Move as u32);
        self.push_register(destination);
        self.push_register(source);
    }

    fn encode_instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, arguments, site, .. } = instruction;
        let result = Register::Value(instruction.result);
        match *op {
            Op::Unpredicted => return,
            Op::GetVariable(variable) => {
                return self.encode_move(result, Register::Variable(variable));
            }
            Op::SetVariable(variable) => {
                return self
                    .encode_move(Register::Variable(variable), Register::Value(arguments[0]));
            }
            Op::Convert(_) | Op::AssumeClasses(_) => {
                return self.encode_move(result, Register::Value(arguments[0]));
            }
            _ => {}
        }
        if let Some(scopes) = instruction.scopes {
            self.code.push(Opcode::SetScopes as u32);
            scopes.into_iter().for_each(|scope| self.push_register(Register::Value(scope)));
        }
        let (opcode, first, second) = self.select_opcode(*op);
        self.code.extend([opcode as u32, first, second]);
        self.push_register(result);
        if op.effects().can_fail && !instruction.can_suspend {
            let key = (*site, self.handler);
            let unwinder = self.unwinders.get(&key).copied().unwrap_or_else(|| self.new_target());
            self.unwinders.insert(key, unwinder);
            self.push_target(unwinder);
        } else {
            self.code.push(NO_HANDLER);
        }
        self.push_values(arguments);
    }

    /// The opcode of a generic operation, and its two immediates.
    fn select_opcode(&mut self, op: Op) -> (Opcode, u32, u32) {
        let is_optional = |missing| u32::from(missing == Missing::Undefined);
        let is_legacy = |dialect| u32::from(dialect == Dialect::Legacy);
        let points = &self.program.functions[self.function.id.index()].resume_points;
        match op {
            Op::Argument(index) | Op::Restore(_, index) => (Opcode::Argument, index, 0),
            Op::ArgumentCount => (Opcode::ArgumentCount, 0, 0),
            Op::ArgumentArray => (Opcode::ArgumentArray, 0, 0),
            Op::TakeResumePoint => (Opcode::TakeResumePoint, 0, 0),
            Op::CurrentSelf => (Opcode::CurrentSelf, 0, 0),
            Op::CurrentOther => (Opcode::CurrentOther, 0, 0),
            Op::GlobalScope => (Opcode::GlobalScope, 0, 0),
            Op::Literal(name) => (Opcode::Literal, name.0, 0),
            Op::LargeInt64(integer) => (Opcode::LargeInt64, (integer >> 32) as u32, integer as u32),
            Op::Function(function) => (Opcode::Function, function.0, 0),
            Op::Import(import) => (Opcode::Import, import.0, 0),
            Op::GetGlobal(global, missing) => (Opcode::GetGlobal, global.0, is_optional(missing)),
            Op::SetGlobal(global) => (Opcode::SetGlobal, global.0, 0),
            Op::GetStatic(function, slot, Missing::Error) => (Opcode::GetStatic, function.0, slot),
            Op::GetStatic(function, slot, Missing::Undefined) => {
                (Opcode::GetStaticOrUndefined, function.0, slot)
            }
            Op::SetStatic(function, slot) => (Opcode::SetStatic, function.0, slot),
            Op::GetMember(name, missing) => (Opcode::GetMember, name.0, is_optional(missing)),
            Op::SetMember(name) => (Opcode::SetMember, name.0, 0),
            Op::GetElement(missing) => (Opcode::GetElement, 0, is_optional(missing)),
            Op::SetElement => (Opcode::SetElement, 0, 0),
            Op::SetElementOrCreate => (Opcode::SetElementOrCreate, 0, 0),
            Op::NewArray => (Opcode::NewArray, 0, 0),
            Op::NewStruct(class) => (Opcode::NewStruct, class.0, 0),
            Op::Arithmetic(op) => (Opcode::Arithmetic, op as u32, 0),
            Op::Bitwise(op) => (Opcode::Bitwise, op as u32, 0),
            Op::Compare(op, dialect) => (Opcode::Compare, op as u32, is_legacy(dialect)),
            Op::Negate => (Opcode::Negate, 0, 0),
            Op::Truth(dialect) => (Opcode::Truth, 0, is_legacy(dialect)),
            Op::Not => (Opcode::Not, 0, 0),
            Op::IsFallback => (Opcode::True, 0, 0),
            Op::Xor => (Opcode::Xor, 0, 0),
            Op::IsUndefined => (Opcode::IsUndefined, 0, 0),
            Op::CaseNumber(dialect) => (Opcode::CaseNumber, 0, is_legacy(dialect)),
            Op::AtMost(last) => (Opcode::AtMost, last, 0),
            Op::Call(function) => (Opcode::Call, function.0, 0),
            Op::Construct(function) => (Opcode::Construct, function.0, 0),
            Op::CallLibrary(function) => {
                (Opcode::CallLibrary, self.library.insert_full(function).0 as u32, 0)
            }
            Op::CallHost(import) => (Opcode::CallHost, import.0, 0),
            Op::CallValue => (Opcode::CallValue, 0, 0),
            Op::CallUsing => (Opcode::CallUsing, 0, 0),
            Op::CallMethod(name) => (Opcode::CallMethod, name.0, 0),
            Op::New => (Opcode::New, 0, 0),
            Op::Detach => (Opcode::Detach, 0, 0),
            Op::WithBegin => (Opcode::WithBegin, 0, 0),
            Op::WithNext => (Opcode::WithNext, 0, 0),
            Op::WithEnd => (Opcode::WithEnd, 0, 0),
            Op::Catch(None) => (Opcode::CatchUnread, 0, 0),
            Op::Catch(Some(Caught::Value)) => (Opcode::Catch, 0, 0),
            Op::Catch(Some(Caught::Packed)) => (Opcode::CatchPacked, 0, 0),
            Op::Wait => (Opcode::Wait, 0, 0),
            Op::IsSuspending => (Opcode::IsSuspending, 0, 0),
            Op::SaveFrame(point) => {
                (Opcode::SaveFrame, point.0 + 1, points[point.index()].with_depth)
            }
            Op::Fork(point) => (Opcode::Fork, point.0 + 1, points[point.index()].with_depth),
            Op::TestError => (Opcode::TestError, 0, 0),
            Op::Safepoint => (Opcode::Safepoint, 0, 0),
            Op::DispatchClass(name) => (Opcode::DispatchClass, name.0, 0),
            Op::CalleeKey => (Opcode::CalleeKey, 0, 0),
            Op::BoundScope => (Opcode::BoundScope, 0, 0),
            Op::OtherInMethod => (Opcode::OtherInMethod, 0, 0),
            Op::StaticsReady(function) => (Opcode::StaticsReady, function.0, 0),
            _ => unreachable!("{op:?} is not in a generic version"),
        }
    }
}
