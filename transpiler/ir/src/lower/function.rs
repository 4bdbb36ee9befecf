//! One function: its locals, and what runs before its body.

use super::context::Context;
use super::definite;
use super::jump::Enclosing;
use super::resolve::Binding;
use crate::{
    Block, Callee, ClassId, Comparison, Constant, Dialect, Expr, ExprKind, Function, FunctionId,
    Label, Local, LocalInfo, NameId, Place, Position, Static, StmtKind,
};
use gml2rs_runtime::abi::library::def;
use gml2rs_syntax::ast::{self, FunctionKind, Name};
use gml2rs_syntax::{Span, Symbol};
use rustc_hash::FxHashMap;

/// What the place where a function is written says about it.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    /// The variable or key that a function expression is assigned to.
    pub name: Option<Symbol>,
    pub self_class: Option<ClassId>,
}

/// The state of lowering one function.
pub(super) struct Lowering<'c, 'a> {
    pub context: &'c mut Context<'a>,
    pub source: &'a ast::Function,
    id: FunctionId,
    /// Filled in as lowering goes.
    pub function: Function,
    /// The parameters and statics, and the locals whose `var` has been passed.
    pub declared: FxHashMap<Symbol, Binding<'a>>,
    /// The locals that an assignment has written ahead of their `var`.
    early_locals: FxHashMap<Symbol, Local>,
    /// While the static initialisers are lowered, how many statics have a value.
    pub initialised_statics: Option<u32>,
    /// Innermost last.
    pub enclosing: Vec<Enclosing>,
    pub with_depth: u32,
    labels: u32,
    /// The positions that new expressions and new statements get.
    pub at: Position,
    pub statement_at: Position,
    /// How many calls and assignments have been lowered, to tell whether a piece of code has any.
    pub effects: usize,
    /// The local of each `++` and `--` so far in the current statement.
    pub stepped: Vec<Local>,
}

impl<'c, 'a> Lowering<'c, 'a> {
    pub fn new(context: &'c mut Context<'a>, id: FunctionId) -> Self {
        let source = &context.tree.functions[id.index()];
        let file = &context.unit.files[source.file];
        let surroundings = context.surroundings[id.index()];
        let body_of = file.body_of.as_deref().filter(|_| source.kind == FunctionKind::TopLevel);
        let name = match source.name.map(|name| name.symbol).or(surroundings.name) {
            Some(name) => context.text(name),
            None if source.kind == FunctionKind::TopLevel => body_of.unwrap_or("top_level"),
            None => "anonymous",
        };
        let parameters = source.parameters.iter();
        let last_required = parameters.clone().rposition(|parameter| parameter.value.is_none());
        let class = context.classes.of_constructor(id);
        let at = context.position(source.span);
        let function = Function {
            name: name.to_owned(),
            within: String::new(),
            fingerprint: source.fingerprint,
            is_script: source.kind == FunctionKind::Script || body_of.is_some(),
            no_using: source.no_using,
            fast: source.fast,
            file: source.file as u32,
            at,
            dialect: file.dialect,
            parameters: 0,
            declared_parameters: parameters
                .map(|it| context.text(it.name.symbol).to_owned())
                .collect(),
            required_parameters: last_required.map_or(0, |index| index as u32 + 1),
            argument_count: None,
            argument_array: None,
            locals: Vec::new(),
            statics: Vec::new(),
            class,
            self_class: class.or(surroundings.self_class),
            body: Vec::new(),
            resume_points: Vec::new(),
            suspends_caller: false,
        };
        Self {
            context,
            source,
            id,
            function,
            declared: FxHashMap::default(),
            early_locals: FxHashMap::default(),
            initialised_statics: None,
            enclosing: Vec::new(),
            with_depth: 0,
            labels: 0,
            at,
            statement_at: at,
            effects: 0,
            stepped: Vec::new(),
        }
    }

    pub fn lower(mut self) -> Function {
        let mut body = Block::new();
        self.declare_statics();
        self.parameters(&mut body);
        self.call_parent(&mut body);
        self.initialise_statics(&mut body);
        self.statements(&self.source.body, &mut body);
        self.function.body = body;
        definite::assign_before_use(&mut self.function, &mut self.context.tables);

        let last = self.function.body.last();
        if !last.is_some_and(|last| matches!(last.kind, StmtKind::Return(_) | StmtKind::Raise(_))) {
            self.move_to(last.map_or(self.function.at, |last| last.at));
            let end = self.stmt(StmtKind::Return(self.no_result()));
            self.function.body.push(end);
        }
        self.function
    }

    /// Sets the position of the statements that follow.
    pub fn move_to(&mut self, at: Position) {
        (self.at, self.statement_at) = (at, at);
    }

    pub fn is_legacy(&self) -> bool {
        self.function.dialect == Dialect::Legacy
    }

    /// What the function gives when it returns no value.
    pub fn no_result(&self) -> Expr {
        self.constant(if self.is_legacy() { Constant::Real(0.0) } else { Constant::Undefined })
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.context.diagnostics.error(span, message);
    }

    pub fn name_id(&mut self, name: Symbol) -> NameId {
        self.context.tables.name(self.context.text(name))
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn new_local(&mut self, name: &str, temporary: bool) -> Local {
        self.function.locals.push(LocalInfo { name: name.to_owned(), temporary });
        Local(self.function.locals.len() as u32 - 1)
    }

    pub fn temporary(&mut self, purpose: &str) -> Local {
        self.new_local(purpose, true)
    }

    /// Makes a name local from here on. Declaring a local or a parameter again changes nothing.
    pub fn declare_local(&mut self, name: Name) {
        if !matches!(
            self.declared.get(&name.symbol),
            Some(Binding::Local(_) | Binding::Argument(_))
        ) {
            let local = self.early_locals.remove(&name.symbol);
            let local =
                local.unwrap_or_else(|| self.new_local(self.context.text(name.symbol), false));
            self.declared.insert(name.symbol, Binding::Local(local));
        }
    }

    /// The local that a later `var` in this modern function declares with this name.
    pub fn find_later_local(&mut self, name: Symbol) -> Option<Local> {
        if self.is_legacy()
            || !self.source.local_names.contains(&name)
            || self.declared.contains_key(&name)
        {
            return None;
        }
        let known = self.early_locals.get(&name).copied();
        let local = known.unwrap_or_else(|| self.new_local(self.context.text(name), false));
        self.early_locals.insert(name, local);
        Some(local)
    }

    pub fn argument_count(&mut self) -> Local {
        let known = self.function.argument_count;
        let local = known.unwrap_or_else(|| self.new_local("argument_count", false));
        *self.function.argument_count.insert(local)
    }

    /// The class that `self` probably has at this point.
    pub fn self_class(&self) -> Option<ClassId> {
        self.function.self_class.filter(|_| self.with_depth == 0)
    }

    fn parameters(&mut self, body: &mut Block) {
        let named = &self.source.parameters;
        let count = self.source.numbered_arguments.max(named.len() as u32);
        if self.source.indexes_arguments {
            let array = self.new_local("argument", false);
            self.function.argument_array = Some(array);
            if count > 0 {
                let arguments = vec![self.local(array), self.real(f64::from(count))];
                let pad = self.library_call(&def::pad_arguments, arguments);
                body.push(self.stmt(StmtKind::Eval(pad)));
            }
        } else {
            self.function.parameters = count;
            for index in 0..count as usize {
                match named.get(index) {
                    Some(parameter) => {
                        self.new_local(self.context.text(parameter.name.symbol), false)
                    }
                    None => self.new_local(&format!("argument{index}"), false),
                };
            }
        }
        for (index, parameter) in (0..).zip(named) {
            self.declared.insert(parameter.name.symbol, Binding::Argument(index));
        }
        for (index, parameter) in (0..).zip(named) {
            if let Some(default) = &parameter.value {
                self.apply_default(index, default, body);
            }
        }
    }

    fn apply_default(&mut self, index: u32, default: &ast::Expr, body: &mut Block) {
        self.move_to(self.context.position(default.span));
        let value = self.expression(default);
        if !matches!(value.kind, ExprKind::Constant(Constant::Undefined)) {
            let slot = self.argument(index);
            let passed = self.read(slot.clone());
            let is_missing =
                self.compare(Comparison::Equal, passed, self.constant(Constant::Undefined));
            let then = vec![self.write_uncounted(slot, value)];
            body.push(self.if_then(is_missing, then));
        }
    }

    fn call_parent(&mut self, body: &mut Block) {
        let Some((parent, arguments)) = &self.source.parent else { return };
        self.move_to(self.context.position(parent.span));
        let callee = match self.context.script_parent(self.source) {
            Some(function) => Callee::Function(function),
            None => {
                let parent = self.expression(parent);
                let parent = self.store_in_temporary("parent", parent, body);
                let inherit =
                    self.library_call(&def::inherit, vec![self.own_value(), parent.clone()]);
                body.push(self.stmt(StmtKind::Eval(inherit)));
                Callee::Value(Box::new(parent))
            }
        };
        let arguments = self.expressions(arguments);
        let call = self.call(callee, arguments);
        body.push(self.stmt(StmtKind::Eval(call)));
    }

    pub fn own_value(&self) -> Expr {
        self.expr(ExprKind::Function(self.id))
    }

    fn declare_statics(&mut self) {
        for declarator in &self.source.statics {
            let symbol = declarator.name.symbol;
            if let Some(&Binding::Static(index)) = self.declared.get(&symbol) {
                self.function.statics[index as usize].method = None;
                continue;
            }
            let name = self.name_id(symbol);
            let method = match declarator.value.as_ref().map(|value| &value.kind) {
                Some(&ast::ExprKind::Function(function)) => Some(FunctionId(function as u32)),
                _ => None,
            };
            self.context.unknown_calls.members.insert(name);
            self.declared.insert(symbol, Binding::Static(self.function.statics.len() as u32));
            self.function.statics.push(Static { name, method });
        }
    }

    fn initialise_statics(&mut self, body: &mut Block) {
        if self.source.statics.is_empty() && !self.source.is_constructor {
            return;
        }
        let indexes: FxHashMap<_, _> =
            self.function.statics.iter().map(|it| it.name).zip(0..).collect();
        let mut once = Block::new();
        self.initialised_statics = Some(0);
        for ast::Declarator { name, value } in &self.source.statics {
            self.move_to(self.context.position(name.span));
            let value = match value {
                Some(ast::Expr { kind: ast::ExprKind::Function(function), .. }) => {
                    let unbound = self.constant(Constant::Undefined);
                    self.method(unbound, *function, Some(name.symbol), self.function.self_class)
                }
                Some(value) => self.expression(value),
                None => self.constant(Constant::Undefined),
            };
            let index = indexes[&self.name_id(name.symbol)];
            once.push(self.stmt(StmtKind::Assign(Place::Static(index), value)));
            self.initialised_statics = self.initialised_statics.max(Some(index + 1));
        }
        self.initialised_statics = None;
        self.move_to(self.function.at);
        let begin = self.library_call(&def::statics_begin, vec![self.real(self.id.0.into())]);
        let end = self.library_call(&def::statics_end, vec![self.real(self.id.0.into())]);
        once.push(self.stmt(StmtKind::Eval(end)));
        body.push(self.if_then(super::build::truth(begin), once));
    }
}
