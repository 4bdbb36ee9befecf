//! The state of printing one function: lines, the names of values, and nested expressions.
//!
//! A value that has one use is *deferred*: it is printed inside the expression that uses it, if that
//! keeps the order of evaluation.

use super::module::Module;
use super::names::Names;
use super::syntax::Expression;
use cranelift_entity::SecondaryMap;
use gml2rs_optimizer::mir::{
    Constant, Conversion, Function, Instruction, Label, Op, Stmt, Type, ValueId, walk_statements,
};
use gml2rs_optimizer::{CompiledFunction, Fallback};
use gml2rs_runtime::abi::Value;

/// Deeper code is not indented further, which keeps the text linear in the function's size.
const MAX_INDENTATION: usize = 24;
/// A longer expression gets a name, to keep lines readable and rustc's recursion shallow.
const MAX_DEFERRED_LENGTH: usize = 160;

pub fn rust_type(ty: Type) -> &'static str {
    match ty {
        Type::Value => "Value",
        Type::Real => "f64",
        Type::Whole | Type::Int64 => "i64",
        Type::Bool => "bool",
        Type::Text => "Text",
        Type::Array => "Array",
        Type::Object => "Object",
        Type::Elements => "fast::Elements",
        Type::Grid => "fast::GridCells",
        Type::Unit => "()",
    }
}

/// A line of text and its depth of nesting.
pub type Line = (usize, String);

pub struct Printer<'m, 'p> {
    pub module: &'m mut Module<'p>,
    pub function: &'p Function,
    pub fallback: Option<&'p Fallback>,
    pub variable_names: Vec<String>,
    pub lines: Vec<Line>,
    pub depth: usize,
    pub deferred: Vec<(ValueId, Expression)>,
    /// The parameters of each label, and its name once a jump has needed that.
    pub targets: SecondaryMap<Label, Target<'p>>,
    pub jump_counts: SecondaryMap<Label, u32>,
    /// The enclosing blocks that catch errors, each with its inlining depth.
    pub handlers: Vec<(Label, u32)>,
    pub names: SecondaryMap<ValueId, Option<String>>,
    identifiers: Names,
    /// The uses that have not been printed yet.
    remaining_uses: SecondaryMap<ValueId, u32>,
    /// Whether a value must be in a variable: a safepoint assigns it, or an exit reads it.
    needs_variable: SecondaryMap<ValueId, bool>,
    is_root: SecondaryMap<ValueId, bool>,
    /// The conversions that are printed at each use, and their operands.
    conversions: SecondaryMap<ValueId, Option<(Conversion, ValueId)>>,
}

#[derive(Clone, Default)]
pub struct Target<'p> {
    pub parameters: &'p [ValueId],
    pub name: String,
    pub is_loop: bool,
}

impl<'m, 'p> Printer<'m, 'p> {
    pub fn new(module: &'m mut Module<'p>, compiled: &'p CompiledFunction) -> Self {
        let function = &compiled.mir;
        let mut identifiers = Names::default();
        let name_variable = |name| identifiers.fresh_beside(name, &module.function_names);
        let variable_names =
            function.variables.values().map(|name| &**name).map(name_variable).collect();
        let mut printer = Printer {
            module,
            function,
            fallback: compiled.fallback.as_ref(),
            variable_names,
            lines: Vec::new(),
            depth: 0,
            deferred: Vec::new(),
            targets: SecondaryMap::new(),
            jump_counts: SecondaryMap::new(),
            handlers: Vec::new(),
            names: SecondaryMap::new(),
            identifiers,
            remaining_uses: SecondaryMap::new(),
            needs_variable: SecondaryMap::new(),
            is_root: SecondaryMap::new(),
            conversions: SecondaryMap::new(),
        };
        printer.count_uses();
        printer
    }

    fn count_uses(&mut self) {
        let function = self.function;
        walk_statements(&function.body, &mut |stmt| match stmt {
            Stmt::Instruction(Instruction { op: Op::Safepoint, arguments, .. }) => {
                arguments.iter().for_each(|root| self.is_root[*root] = true);
            }
            Stmt::Jump { label, .. } => self.jump_counts[*label] += 1,
            _ => {}
        });
        walk_statements(&function.body, &mut |stmt| {
            if let Stmt::Instruction(Instruction {
                op: Op::Convert(conversion),
                arguments,
                result,
                exit: None,
                ..
            }) = stmt
                && !self.is_root[*result]
                && (*conversion, function.type_of(arguments[0])) != (Conversion::Box, Type::Int64)
            {
                self.conversions[*result] = Some((*conversion, arguments[0]));
                return;
            }
            function.for_each_use(stmt, &mut |value| {
                let source = self.find_source(value);
                self.remaining_uses[source] += 1;
            });
            if let Stmt::Instruction(Instruction { exit: Some(exit), .. }) | Stmt::Exit(exit) = stmt
            {
                for value in &function.exits[*exit].values {
                    let source = self.find_source(*value);
                    self.needs_variable[source] = true;
                }
            }
        });
    }

    /// The value whose variable or deferred expression printing `value` reads.
    pub fn find_source(&self, mut value: ValueId) -> ValueId {
        while let Some((_, operand)) = self.conversions[value] {
            value = operand;
        }
        value
    }

    pub fn is_printed_at_uses(&self, value: ValueId) -> bool {
        self.conversions[value].is_some()
    }

    pub fn is_used(&self, value: ValueId) -> bool {
        self.remaining_uses[value] > 0
    }

    /// Records a use that is not printed.
    pub fn discard(&mut self, value: ValueId) {
        let source = self.find_source(value);
        self.remaining_uses[source] = self.remaining_uses[source].saturating_sub(1);
    }

    pub fn finish(self) -> String {
        let mut text = String::new();
        for (depth, line) in &self.lines {
            text.extend(
                std::iter::repeat_n("    ", (*depth).min(MAX_INDENTATION))
                    .chain([line.as_str(), "\n"]),
            );
        }
        text
    }

    pub fn line(&mut self, line: impl Into<String>) {
        self.lines.push((self.depth, line.into()));
    }

    /// Returns the lines that `print` adds, one level deeper, without keeping them.
    pub fn capture<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> (Vec<Line>, T) {
        let outer_lines = std::mem::take(&mut self.lines);
        let outer_deferred = std::mem::take(&mut self.deferred);
        self.depth += 1;
        let result = print(self);
        self.flush();
        self.depth -= 1;
        self.deferred = outer_deferred;
        (std::mem::replace(&mut self.lines, outer_lines), result)
    }

    pub fn print_braced(&mut self, header: String, print: impl FnOnce(&mut Self)) {
        self.line(header + " {");
        let (lines, ()) = self.capture(print);
        self.lines.extend(lines);
        self.line("}");
    }

    pub fn name_of(&mut self, value: ValueId) -> String {
        let data = &self.function.values[value];
        let purpose = match data.ty {
            Type::Bool => "condition",
            Type::Elements => "elements",
            Type::Grid => "cells",
            Type::Object => "object",
            _ => "value",
        };
        let name = data.name.as_deref().unwrap_or(purpose);
        self.names[value]
            .get_or_insert_with(|| self.identifiers.fresh_beside(name, &self.module.function_names))
            .clone()
    }

    /// The pattern that binds `value`.
    pub fn declare(&mut self, value: ValueId) -> String {
        format!("{}{}", if self.is_root[value] { "mut " } else { "" }, self.name_of(value))
    }

    /// As [`Printer::declare`], with the type where that is not plain from the initializer.
    pub fn declare_typed(&mut self, value: ValueId) -> String {
        match self.function.type_of(value) {
            ty @ (Type::Real | Type::Whole | Type::Int64) => {
                format!("{}: {}", self.declare(value), rust_type(ty))
            }
            _ => self.declare(value),
        }
    }

    /// Makes `expression` the definition of `value`.
    pub fn define(&mut self, value: ValueId, expression: Expression) {
        let is_deferred = self.remaining_uses[value] == 1
            && !(self.needs_variable[value] || self.is_root[value])
            && expression.text.len() <= MAX_DEFERRED_LENGTH;
        let is_used = self.is_used(value) && self.function.type_of(value) != Type::Unit;
        if is_used {
            self.deferred.push((value, expression));
        } else {
            self.flush();
            return self.line(format!("{expression};"));
        }
        if !is_deferred {
            self.flush();
        }
    }

    /// Gives each deferred expression a variable.
    pub fn flush(&mut self) {
        for (value, expression) in std::mem::take(&mut self.deferred) {
            let pattern = self.declare_typed(value);
            self.line(format!("let {pattern} = {expression};"));
        }
    }

    /// The expressions for `values`, which will be evaluated in this order.
    pub fn take_operands(&mut self, values: &[ValueId]) -> Vec<Expression> {
        let mut operands: Vec<_> =
            values.iter().rev().map(|value| self.take_operand(*value)).collect();
        operands.reverse();
        operands
    }

    pub fn take_operand(&mut self, value: ValueId) -> Expression {
        let ty = self.function.type_of(value);
        if let Some(constant) = self.function.constant_of(value) {
            return print_constant(constant, ty);
        }
        if let Some((conversion, operand)) = self.conversions[value] {
            let expression = self.take_operand(operand);
            return Self::print_conversion(
                conversion,
                &expression,
                self.function.type_of(operand),
                ty,
            );
        }
        self.discard(value);
        if let Some((_, expression)) = self.deferred.pop_if(|(last, _)| *last == value) {
            return expression;
        }
        if self.deferred.iter().any(|(deferred, _)| *deferred == value) {
            self.flush();
        }
        Expression::atom(self.name_of(value))
    }

    /// As [`Printer::take_operand`], as a [`Type::Value`].
    pub fn take_boxed(&mut self, value: ValueId) -> Expression {
        match self.function.constant_of(value) {
            Some(constant) => print_constant(constant, Type::Value),
            None => Self::print_box(&self.take_operand(value), self.function.type_of(value)),
        }
    }
}

pub fn print_constant(constant: Constant, ty: Type) -> Expression {
    let integer = |integer: i64| Expression::integer(integer, i32::try_from(integer).is_err());
    let text = match (constant, ty) {
        (Constant::Placeholder, Type::Real) => "0.0".to_owned(),
        (Constant::Placeholder, Type::Whole | Type::Int64) => "0_i64".to_owned(),
        (Constant::Placeholder, Type::Bool) => "false".to_owned(),
        (Constant::Placeholder, Type::Text) => "Text::EMPTY".to_owned(),
        (Constant::Placeholder, Type::Array) => "Array::PLACEHOLDER".to_owned(),
        (Constant::Placeholder | Constant::Undefined, _) => "Value::UNDEFINED".to_owned(),
        (Constant::Unset, _) => "Value::UNSET".to_owned(),
        (Constant::Bool(truth), Type::Bool) => truth.to_string(),
        (Constant::Bool(truth), _) => format!("Value::{}", truth.to_string().to_uppercase()),
        (Constant::Real(bits), Type::Real) => return Expression::real(f64::from_bits(bits)),
        (Constant::Real(bits), Type::Whole) => return integer(f64::from_bits(bits) as i64),
        (Constant::Real(bits), _) => {
            format!("Value::real({})", Expression::real(f64::from_bits(bits)))
        }
        (Constant::WholeLiteral(whole), _) => format!("Value::whole({whole})"),
        (Constant::Int64(own), Type::Int64) => return integer(own),
        (Constant::Int64(own), _) if Value::small_int64(own).is_some() => {
            format!("Value::int48({own})")
        }
        (Constant::Int64(own), _) => format!("Value::int64({own}, w)"),
        (Constant::Pointer(address), _) => format!("Value::pointer({address})"),
        (Constant::Char(byte), Type::Text) => format!("Text::ascii(b'{}')", byte.escape_ascii()),
        (Constant::Char(byte), _) => format!("Value::char(b'{}')", byte.escape_ascii()),
    };
    Expression::atom(text)
}
