//! Expressions, other than operators and calls.

use super::build::truth;
use super::function::{Lowering, Surroundings};
use super::resolve::Binding;
use crate::{Block, ClassId, Constant, Expr, ExprKind, FunctionId, Place, Scope, StmtKind};
use gml2rs_runtime::abi::library::def;
use gml2rs_syntax::Symbol;
use gml2rs_syntax::ast::{self, ExprKind as Written, Name};
use indexmap::IndexSet;

impl Lowering<'_, '_> {
    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Expr {
        self.named_value(expr, None)
    }

    pub(super) fn expressions(&mut self, exprs: &[ast::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        truth(self.expression(expr))
    }

    /// An expression in a place where a scope may stand as itself.
    pub(super) fn object(&mut self, expr: &ast::Expr) -> Expr {
        if let Written::Name(name) = expr.kind
            && let Binding::Scope(scope) = self.resolve(name)
        {
            return self.expr(ExprKind::Scope(scope));
        }
        self.expression(expr)
    }

    /// An expression that is assigned to `name`, which a function expression takes as its own.
    pub(super) fn named_value(&mut self, expr: &ast::Expr, name: Option<Symbol>) -> Expr {
        let outer = std::mem::replace(&mut self.at, self.context.position(expr.span));
        let value = match &expr.kind {
            Written::Number(number) => self.real(*number),
            Written::Int64(number) => self.constant(Constant::Int64(*number)),
            Written::String(text) => {
                // GameMaker's literals are null-terminated, so `"\0"` equals `chr(0)`.
                let text = self.context.text(*text);
                self.string(text.split_once('\0').map_or(text, |(before, _)| before))
            }
            Written::Omitted => self.constant(Constant::Undefined),
            Written::Template(parts) => self.template(parts),
            Written::Name(name) if let Some(value) = self.lower_source_name(*name) => value,
            Written::Name(_) | Written::Member(..) | Written::Index(..) => {
                let target = self.target(expr);
                self.read(target)
            }
            Written::Array(elements) => {
                let elements = self.expressions(elements);
                self.fresh_object(ExprKind::Array(elements))
            }
            Written::Struct(entries) => self.struct_literal(entries),
            Written::Function(function) => {
                let owner = self.expr(ExprKind::Scope(Scope::This));
                self.method(owner, *function, name, self.self_class())
            }
            Written::Call(callee, arguments) => self.written_call(callee, arguments),
            Written::New(callee, arguments) => self.construction(callee, arguments),
            Written::Unary(op, operand) => self.unary(*op, operand),
            Written::Binary(op, left, right) => {
                let (left, right) = (self.expression(left), self.expression(right));
                self.operate(*op, left, right)
            }
            Written::Conditional(condition, then, otherwise) => {
                let condition = self.condition(condition);
                let (then, otherwise) = (self.expression(then), self.expression(otherwise));
                self.conditional(condition, then, otherwise)
            }
            Written::Step { target, op, prefix } => self.step(target, *op, *prefix),
        };
        self.at = outer;
        value
    }

    /// A literal counts as an effect, since evaluating it twice would make two objects.
    fn fresh_object(&mut self, literal: ExprKind) -> Expr {
        self.effects += 1;
        self.expr(literal)
    }

    fn template(&mut self, parts: &[ast::Expr]) -> Expr {
        match parts {
            [] => self.string(""),
            [text @ ast::Expr { kind: Written::String(_), .. }] => self.expression(text),
            _ => {
                let parts = self.expressions(parts);
                self.library_call(&def::string_concat, parts)
            }
        }
    }

    /// A function expression, bound to `owner`.
    pub(super) fn method(
        &mut self,
        owner: Expr,
        function: usize,
        name: Option<Symbol>,
        self_class: Option<ClassId>,
    ) -> Expr {
        self.context.surroundings[function] = Surroundings { name, self_class };
        let function = self.expr(ExprKind::Function(FunctionId(function as u32)));
        self.library_call(&def::method, vec![owner, function])
    }

    fn struct_literal(&mut self, entries: &[(Name, ast::Expr)]) -> Expr {
        let keys: IndexSet<_, _> =
            entries.iter().map(|(key, _)| self.name_id(key.symbol)).collect();
        self.context.unknown_calls.members.extend(&keys);
        let class = self.context.classes.of_literal(keys.clone());

        // Methods need the struct, so they are assigned once it exists. So is everything from the
        // first repeated key on, which keeps the values in their order.
        let mut values = vec![self.constant(Constant::Undefined); keys.len()];
        let mut later = Vec::new();
        let mut repeated = false;
        for (index, (key, value)) in entries.iter().enumerate() {
            repeated |= keys.get_index(index) != Some(&self.name_id(key.symbol));
            if repeated || matches!(value.kind, Written::Function(_)) {
                later.push((key, value));
            } else {
                values[index] = self.expression(value);
            }
        }
        let literal = self.fresh_object(ExprKind::Struct(class, values));
        if later.is_empty() {
            return literal;
        }
        let mut before = Block::new();
        let object = self.store_in_temporary("literal", literal, &mut before);
        for (key, value) in later {
            let value = match value.kind {
                Written::Function(function) => {
                    self.method(object.clone(), function, Some(key.symbol), Some(class))
                }
                _ => self.expression(value),
            };
            let place = Place::Member(Box::new(object.clone()), self.name_id(key.symbol));
            before.push(self.stmt(StmtKind::Assign(place, value)));
        }
        self.sequence(before, object)
    }
}
