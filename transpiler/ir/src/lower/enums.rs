//! The values of enum members, which may refer to one another in any order.

use super::context::Context;
use super::operator::Operator;
use super::resolve::Binding;
use super::{fold, unknown};
use crate::{Constant, Dialect};
use gml2rs_runtime::abi::heap::Unpacked;
use gml2rs_runtime::abi::{State, Value, library};
use gml2rs_syntax::ast::{self, ExprKind, Name};
use gml2rs_syntax::limits::MAX_NESTING;
use gml2rs_syntax::{Diagnostic, Symbol};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Enums<'a> {
    declarations: FxHashMap<Symbol, &'a ast::Enum>,
    /// By the names of the enum and the member.
    members: FxHashMap<(Symbol, Symbol), Member<'a>>,
    depth: u32,
}

#[derive(Clone, Copy)]
enum Member<'a> {
    /// So many places after the nearest initialiser, or after the start.
    Waiting(Option<&'a ast::Expr>, i64),
    Evaluating,
    Known(i64),
}

impl<'a> Context<'a> {
    pub(super) fn declare_enums(&mut self) {
        for declaration in &self.tree.enums {
            let name = declaration.name;
            if let Some(first) = self.enums.declarations.insert(name.symbol, declaration) {
                self.defined_twice("enum", name, first.name.span);
            }
            let (mut base, mut offset) = (None, 0);
            let mut spans = FxHashMap::default();
            for member in &declaration.members {
                if let Some(value) = &member.value {
                    (base, offset) = (Some(value), 0);
                }
                if let Some(first) = spans.insert(member.name.symbol, member.name.span) {
                    self.defined_twice("enum member", member.name, first);
                }
                self.enums
                    .members
                    .insert((name.symbol, member.name.symbol), Member::Waiting(base, offset));
                offset += 1;
            }
        }
        for declaration in &self.tree.enums {
            for member in &declaration.members {
                self.enum_member(declaration, member.name);
            }
        }
    }

    pub(super) fn find_enum(&self, name: Symbol) -> Option<&'a ast::Enum> {
        self.enums.declarations.get(&name).copied()
    }

    pub(super) fn enum_member(&mut self, declaration: &ast::Enum, member: Name) -> Constant {
        let key = (declaration.name.symbol, member.symbol);
        let (enum_name, member_name) = (self.text(key.0), self.text(key.1));
        let value = match self.enums.members.get(&key).copied() {
            Some(Member::Known(value)) => value,
            Some(Member::Waiting(base, offset)) => {
                self.enums.members.insert(key, Member::Evaluating);
                let value = base.map_or(0, |base| self.initialiser(base)).wrapping_add(offset);
                self.enums.members.insert(key, Member::Known(value));
                value
            }
            Some(Member::Evaluating) => {
                let message = format!("the value of `{enum_name}.{member_name}` depends on itself");
                self.diagnostics.error(member.span, message);
                0
            }
            None => {
                let members =
                    declaration.members.iter().map(|member| self.text(member.name.symbol));
                let mut error = Diagnostic::error(format!(
                    "the enum `{enum_name}` has no member `{member_name}`"
                ));
                error.help = unknown::suggest(member_name, members, self.diagnostics);
                self.diagnostics.push(error.at(member.span));
                0
            }
        };
        match declaration.dialect {
            gml2rs_syntax::Dialect::Modern => Constant::Int64(value),
            gml2rs_syntax::Dialect::Legacy => Constant::Real(value as f64),
        }
    }

    fn initialiser(&mut self, expr: &ast::Expr) -> i64 {
        let errors = self.diagnostics.error_count();
        let value = self.constant_value(expr).and_then(fold::to_integer);
        if value.is_none() && self.diagnostics.error_count() == errors {
            self.diagnostics
                .error(expr.span, "the value of an enum member must be a constant number");
        }
        value.unwrap_or_default()
    }

    fn constant_value(&mut self, expr: &ast::Expr) -> Option<Constant> {
        if self.enums.depth > MAX_NESTING {
            let message =
                format!("enum values depend on one another deeper than the limit of {MAX_NESTING}");
            self.diagnostics.error(expr.span, message);
            return None;
        }
        self.enums.depth += 1;
        let value = self.constant_of_kind(&expr.kind);
        self.enums.depth -= 1;
        value
    }

    fn constant_of_kind(&mut self, kind: &ExprKind) -> Option<Constant> {
        match kind {
            ExprKind::Number(number) => Some(Constant::Real(*number)),
            ExprKind::Int64(number) => Some(Constant::Int64(*number)),
            ExprKind::Name(name) => match self.binding(*name, Dialect::Modern) {
                Binding::Constant(constant) => Some(constant),
                _ => None,
            },
            ExprKind::Member(object, member) => {
                let ExprKind::Name(name) = object.kind else { return None };
                match self.find_enum(name) {
                    Some(declaration) => Some(self.enum_member(declaration, *member)),
                    None => self.find_host_enum_member(name, member.symbol),
                }
            }
            ExprKind::Unary(op, operand) => fold::unary(*op, self.constant_value(operand)?),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.constant_value(left)?, self.constant_value(right)?);
                match Operator::from(*op) {
                    Operator::Comparison(op) => self.evaluate(&[left, right], |operands, w| {
                        Value::bool(op.apply(operands[0], operands[1], Dialect::Modern, w))
                    }),
                    _ => fold::binary(*op, left, right),
                }
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let holds = fold::truth(self.constant_value(condition)?)?;
                self.constant_value(if holds { then } else { otherwise })
            }
            ExprKind::String(text) => Some(Constant::String(self.tables.name(self.text(*text)))),
            ExprKind::Call(callee, arguments) => {
                let ExprKind::Name(name) = callee.kind else { return None };
                let function = library::find(self.text(name), self.unit.kind, Dialect::Modern);
                let function = function.filter(|function| is_foldable(function))?;
                let arguments: Option<Vec<_>> =
                    arguments.iter().map(|argument| self.constant_value(argument)).collect();
                self.evaluate(&arguments?, function.call)
            }
            _ => None,
        }
    }

    /// Runs `operation` on `operands` in an empty world, which has the default epsilon.
    fn evaluate(
        &mut self,
        operands: &[Constant],
        operation: impl FnOnce(&[Value], &mut State) -> Value,
    ) -> Option<Constant> {
        let mut world = State::new();
        let to_value = |operand: &Constant| match *operand {
            Constant::Real(real) => Some(Value::foreign_real(real)),
            Constant::Int64(integer) => Some(world.heap.int64(integer)),
            Constant::Bool(holds) => Some(Value::bool(holds)),
            Constant::String(name) => {
                Some(world.heap.intern(&self.tables.names[name.index()]).text().value())
            }
            _ => None,
        };
        let operands: Vec<Value> = operands.iter().map(to_value).collect::<Option<_>>()?;
        let result = operation(&operands, &mut world);
        match world.heap.unpack(result) {
            _ if world.interrupted() => None,
            Unpacked::Real(real) => Some(Constant::Real(real)),
            Unpacked::Int32(integer) => Some(Constant::Int64(integer.into())),
            Unpacked::Int64(integer) => Some(Constant::Int64(integer)),
            Unpacked::Bool(holds) => Some(Constant::Bool(holds)),
            Unpacked::String(text) => {
                Some(Constant::String(self.tables.name(&world.heap.str(text))))
            }
            _ => None,
        }
    }
}

/// Whether the function's result depends only on its arguments.
fn is_foldable(function: &library::Function) -> bool {
    matches!(function.section(), "maths" | "geometry" | "colours" | "types" | "strings")
}
