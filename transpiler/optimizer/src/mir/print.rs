//! MIR as text, for `gml2rs dump --engine mir` and snapshot tests.

use super::{Constant, ExitId, Function, Instruction, Op, Stmt, Type, ValueId};
use gml2rs_ir::Program;
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// Returns the listing of `function`. Values are numbered in order of appearance.
pub fn print_function(program: &Program, function: &Function) -> String {
    let mut printer =
        Printer { program, function, numbers: FxHashMap::default(), text: String::new() };
    let name = program.functions[function.id.index()].name.escape_debug();
    let parameters = printer.format_definitions(&function.parameters);
    printer.print_nested(0, &format!("function {name}({parameters})"), &function.body);
    printer.text
}

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
    numbers: FxHashMap<ValueId, usize>,
    text: String,
}

impl Printer<'_> {
    fn format_value(&mut self, value: ValueId) -> String {
        let data = &self.function.values[value];
        let next_number = self.numbers.len();
        match data.constant {
            Some(Constant::Real(bits)) => f64::from_bits(bits).to_string(),
            Some(Constant::WholeLiteral(integer)) => integer.to_string(),
            Some(Constant::Bool(truth)) => truth.to_string(),
            Some(Constant::Char(byte)) => format!("{:?}", char::from(byte)),
            Some(constant) => format!("{constant:?}").to_lowercase(),
            None => {
                let number = self.numbers.entry(value).or_insert(next_number);
                format!("{}%{number}", data.name.as_deref().unwrap_or_default())
            }
        }
    }

    fn format_values(&mut self, values: &[ValueId]) -> String {
        values.iter().map(|value| self.format_value(*value)).collect::<Vec<_>>().join(", ")
    }

    fn format_definitions(&mut self, values: &[ValueId]) -> String {
        let function = self.function;
        let format = |value: &ValueId| {
            format!("{}: {:?}", self.format_value(*value), function.type_of(*value))
        };
        values.iter().map(format).collect::<Vec<_>>().join(", ")
    }

    fn format_exit(&mut self, exit: ExitId) -> String {
        format!("exit({})", self.format_values(&self.function.exits[exit].values))
    }

    fn format_op(&self, op: Op) -> String {
        let program = self.program;
        let debug = format!("{op:?}");
        let mnemonic = debug.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let subject = match op {
            Op::Primitive(primitive) => return primitive.name.to_owned(),
            Op::Convert(conversion) => return format!("{conversion:?}"),
            Op::WholeArithmetic { op, .. } => return format!("Whole{op:?}"),
            Op::StoreField { name, has_barrier: true, .. } => {
                return format!("StoreFieldWithBarrier {:?}", program.names[name.index()]);
            }
            Op::Literal(name)
            | Op::GetMember(name, _)
            | Op::SetMember(name)
            | Op::CallMethod(name)
            | Op::DispatchClass(name)
            | Op::LoadField { name, .. }
            | Op::StoreField { name, .. }
            | Op::LoadPolymorphic(name)
            | Op::StorePolymorphic(name)
            | Op::GetMemberInline(name, _)
            | Op::SetMemberInline(name, _) => &program.names[name.index()],
            Op::GetGlobal(global, _) | Op::SetGlobal(global) => {
                &program.names[program.globals[global.index()].index()]
            }
            Op::Function(function)
            | Op::Call(function)
            | Op::Construct(function)
            | Op::CallSpecialized(function)
            | Op::Statics(function)
            | Op::StaticsReady(function) => &program.functions[function.index()].name,
            Op::Import(import) | Op::CallHost(import) => &program.imports[import.index()].name,
            _ => return debug,
        };
        format!("{mnemonic} {subject:?}")
    }

    fn format_instruction(&mut self, instruction: &Instruction) -> String {
        let mut line = self.format_op(instruction.op);
        if !instruction.arguments.is_empty() {
            line = format!("{line} {}", self.format_values(&instruction.arguments));
        }
        if let Some(scopes) = instruction.scopes {
            line = format!("{line} in {}", self.format_values(&scopes));
        }
        if let Some(exit) = instruction.exit {
            line = format!("{line} else {}", self.format_exit(exit));
        }
        match self.function.type_of(instruction.result) {
            Type::Unit => line,
            _ => format!("{} = {line}", self.format_definitions(&[instruction.result])),
        }
    }

    fn print_line(&mut self, depth: usize, line: &str) {
        _ = writeln!(self.text, "{:indent$}{line}", "", indent = depth * 2);
    }

    fn print_nested(&mut self, depth: usize, header: &str, block: &[Stmt]) {
        self.print_line(depth, &format!("{header}:"));
        block.iter().for_each(|stmt| self.print_statement(depth + 1, stmt));
    }

    fn print_statement(&mut self, depth: usize, stmt: &Stmt) {
        let line = match stmt {
            Stmt::Instruction(instruction) => self.format_instruction(instruction),
            Stmt::If { condition, then, otherwise } => {
                let header = format!("if {}", self.format_value(*condition));
                self.print_nested(depth, &header, then);
                if !otherwise.is_empty() {
                    self.print_nested(depth, "else", otherwise);
                }
                return;
            }
            Stmt::Match { subject, arms, default } => {
                let header = format!("match {}:", self.format_value(*subject));
                self.print_line(depth, &header);
                for (keys, arm) in arms {
                    self.print_nested(depth + 1, &format!("{keys:?}"), arm);
                }
                return self.print_nested(depth + 1, "default", default);
            }
            Stmt::Labeled { label, parameters, body, catches } => {
                let keyword = if catches.is_some() { "try" } else { "block" };
                let header = format!("{keyword} {label}({})", self.format_definitions(parameters));
                return self.print_nested(depth, &header, body);
            }
            Stmt::Loop { label, parameters, arguments, body, .. } => {
                let arguments = self.format_values(arguments);
                let parameters = self.format_definitions(parameters);
                let header = format!("loop {label}({parameters}) from ({arguments})");
                return self.print_nested(depth, &header, body);
            }
            Stmt::Jump { label, arguments } => {
                format!("jump {label}({})", self.format_values(arguments))
            }
            Stmt::Return(value) => format!("return {}", self.format_value(*value)),
            Stmt::Throw(_) => "throw".to_owned(),
            Stmt::Exit(exit) => self.format_exit(*exit),
            Stmt::Checkpoint(_) => return,
        };
        self.print_line(depth, &line);
    }
}
