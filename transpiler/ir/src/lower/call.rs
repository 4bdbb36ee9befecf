//! Calls and `new`.

use super::function::Lowering;
use super::resolve::Binding;
use super::unknown::Use;
use crate::{Callee, Constant, Expr, ExprKind, ImportKind, Scope};
use gml2rs_syntax::ast::{self, ExprKind as Written, Name};
use gml2rs_syntax::{Diagnostic, Severity, Span};

impl Lowering<'_, '_> {
    pub(super) fn written_call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr]) -> Expr {
        let callee = match &callee.kind {
            Written::Name(symbol) => {
                return self.call_by_name(Name { symbol: *symbol, span: callee.span }, arguments);
            }
            Written::Member(object, name) if self.as_enum(object).is_none() => {
                let object = self.object(object);
                if matches!(object.kind, ExprKind::Scope(Scope::Global)) {
                    self.context.tables.global(self.context.text(name.symbol));
                }
                Callee::Method(Box::new(object), self.name_id(name.symbol))
            }
            _ => Callee::Value(Box::new(self.expression(callee))),
        };
        let arguments = self.expressions(arguments);
        self.call(callee, arguments)
    }

    fn call_by_name(&mut self, name: Name, arguments: &[ast::Expr]) -> Expr {
        let text = self.context.text(name.symbol);
        let binding = match self.find_room_function(text) {
            Some(function) => Binding::LibraryFunction(function),
            None => self.resolve_callee(name.symbol),
        };
        let is_own = matches!(binding, Binding::Script(_) | Binding::UsedFunction(_))
            || (!self.is_legacy() && self.declared.contains_key(&name.symbol));
        if !is_own && let Some(value) = self.intrinsic(name, arguments) {
            return value;
        }
        let callee = match binding {
            Binding::Script(function) => Callee::Function(function),
            Binding::UsedFunction(used) => Callee::Using(Box::new(self.used_function(used, text))),
            Binding::LibraryFunction(function) => {
                let arity = (function.signature.required(), function.signature.most());
                self.check_arity(name, arguments.len(), arity, Severity::Error);
                Callee::Library(function)
            }
            // API files lag behind the game, so mods that work can disagree with them.
            Binding::HostFunction(function) => {
                let arity = (function.min_arguments, function.max_arguments);
                self.check_arity(name, arguments.len(), arity, Severity::Warning);
                Callee::Host(self.context.tables.import(text, ImportKind::HostFunction))
            }
            // A macro for an optional callback is `undefined` until the user sets it.
            Binding::Constant(Constant::Undefined) if !self.is_legacy() => {
                Callee::Value(Box::new(self.expr(ExprKind::Constant(Constant::Undefined))))
            }
            Binding::Member | Binding::Constant(_) => {
                self.context.unknown_calls.calls.push((name, Use::Call(self.function.dialect)));
                Callee::Method(
                    Box::new(self.expr(ExprKind::Scope(Scope::This))),
                    self.name_id(name.symbol),
                )
            }
            _ => Callee::Value(Box::new(self.expression(&super::statement::name_expr(name)))),
        };
        let arguments = self.expressions(arguments);
        if text == "gml_pragma" && !is_own {
            self.record_global_pragma(name, &arguments);
        }
        if matches!(text, "struct_set" | "variable_struct_set" | "variable_instance_set" | "lq_set")
        {
            self.note_member_names(&arguments);
        }
        self.call(callee, arguments)
    }

    /// What is written as a call, but is the compiler's own work.
    fn intrinsic(&mut self, name: Name, arguments: &[ast::Expr]) -> Option<Expr> {
        match self.context.text(name.symbol) {
            "fork" if self.context.unit.has_mod_extensions() => {
                self.check_arity(name, arguments.len(), (0, Some(0)), Severity::Error);
                self.check_may_suspend("fork", name.span);
                self.effects += 1;
                Some(self.expr(ExprKind::Fork))
            }
            "nameof" => {
                self.check_arity(name, arguments.len(), (1, Some(1)), Severity::Error);
                let text = arguments.first().map(|argument| self.name_of(argument, name.span));
                Some(self.string(&text.unwrap_or_default()))
            }
            _ => None,
        }
    }

    /// The argument as it is written, so a macro gives its own name. Inside a macro's body all
    /// tokens have one span, that of `keyword` too, and the names have to be spelt out.
    fn name_of(&self, argument: &ast::Expr, keyword: Span) -> String {
        match &argument.kind {
            Written::Call(callee, _) => self.name_of(callee, keyword),
            Written::Name(name) if argument.span == keyword => self.context.text(*name).to_owned(),
            Written::Member(object, name) if argument.span == keyword => {
                format!("{}.{}", self.name_of(object, keyword), self.context.text(name.symbol))
            }
            _ => self.context.sources.snippet(argument.span).to_owned(),
        }
    }

    fn check_arity(
        &mut self,
        name: Name,
        passed: usize,
        (min, max): (usize, Option<usize>),
        severity: Severity,
    ) {
        if passed >= min && max.is_none_or(|max| passed <= max) {
            return;
        }
        let expected = match max {
            Some(max) if max == min => format!("{min}"),
            Some(max) => format!("{min} to {max}"),
            None => format!("at least {min}"),
        };
        let noun = if max.unwrap_or(min) == 1 { "argument" } else { "arguments" };
        let text = self.context.text(name.symbol);
        let fault = Diagnostic::error(format!(
            "`{text}` takes {expected} {noun}, but this call passes {passed}"
        ));
        self.context.diagnostics.push(Diagnostic { severity, ..fault.at(name.span) });
    }

    pub(super) fn construction(
        &mut self,
        constructor: &ast::Expr,
        arguments: &[ast::Expr],
    ) -> Expr {
        if let Written::Name(symbol) = constructor.kind
            && matches!(self.resolve(symbol), Binding::Member)
        {
            let name = Name { symbol, span: constructor.span };
            self.context.unknown_calls.calls.push((name, Use::New));
        }
        let constructor = self.expression(constructor);
        let callee = match constructor.kind {
            ExprKind::Function(function)
                if self.context.classes.of_constructor(function).is_some() =>
            {
                Callee::Construct(function)
            }
            _ => Callee::New(Box::new(constructor)),
        };
        let arguments = self.expressions(arguments);
        self.call(callee, arguments)
    }
}
