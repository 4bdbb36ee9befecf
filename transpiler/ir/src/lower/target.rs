//! Variables, members and elements: what can be both read and written.

use super::UsedMod;
use super::function::Lowering;
use super::resolve::Binding;
use crate::api::HostVariable;
use crate::{
    Callee, Constant, Create, Expr, ExprKind, ImportKind, Missing, NameId, Place, Scope, Stmt,
    StmtKind,
};
use gml2rs_runtime::abi::library::{self, def};
use gml2rs_syntax::ast::{self, Accessor, Name};
use gml2rs_syntax::{Diagnostic, Span};

/// A lowered expression that has not yet been chosen as a read or a write.
#[derive(Clone)]
pub(super) enum Target<'a> {
    Place(Place),
    /// `a[i]`, where a write may put a new array in `a`.
    Element(Box<Target<'a>>, Expr),
    /// An element of an array that must exist, and what a read past its end gives.
    ElementOf(Expr, Expr, Missing),
    /// Read and written by calls, which take the operands and then any new value.
    Accessor {
        get: &'static library::Function,
        set: Option<&'static library::Function>,
        operands: Vec<Expr>,
    },
    Host {
        name: &'a str,
        variable: HostVariable,
        index: Option<Expr>,
    },
    /// Cannot be written. The text says what it is.
    Value(Expr, &'static str),
}

impl Target<'_> {
    /// How many arrays a write may have to create.
    pub fn created_dimensions(&self) -> usize {
        match self {
            Self::Element(array, _) => 1 + array.created_dimensions(),
            _ => 0,
        }
    }

    /// Visits the expressions that say which variable is meant, in the order in which they run.
    pub fn for_each_operand(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            Self::Place(Place::Member(object, _)) => visit(object),
            Self::Place(_) => {}
            Self::Element(array, index) => {
                array.for_each_operand(visit);
                visit(index);
            }
            Self::ElementOf(array, index, _) => {
                visit(array);
                visit(index);
            }
            Self::Accessor { operands, .. } => operands.iter_mut().for_each(visit),
            Self::Host { index, .. } => index.iter_mut().for_each(visit),
            Self::Value(value, _) => visit(value),
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn target(&mut self, expr: &ast::Expr) -> Target<'a> {
        match &expr.kind {
            ast::ExprKind::Name(symbol) => {
                self.name_target(Name { symbol: *symbol, span: expr.span })
            }
            ast::ExprKind::Member(object, name) => self.member_target(object, *name),
            ast::ExprKind::Index(accessor, object, indexes) => {
                self.index_target(*accessor, object, indexes)
            }
            _ => Target::Value(self.expression(expr), "a value"),
        }
    }

    pub(super) fn argument(&self, index: u32) -> Target<'a> {
        match self.function.argument_array {
            Some(array) => Target::ElementOf(
                self.local(array),
                self.real(f64::from(index)),
                Missing::Undefined,
            ),
            None => Target::Place(Place::Local(crate::Local(index))),
        }
    }

    pub(super) fn own_member(&self, name: NameId) -> Target<'a> {
        Target::Place(Place::Member(Box::new(self.expr(ExprKind::Scope(Scope::This))), name))
    }

    fn name_target(&mut self, name: Name) -> Target<'a> {
        let text = self.context.text(name.symbol);
        let (value, what) = match self.resolve(name.symbol) {
            Binding::Local(local) => return Target::Place(Place::Local(local)),
            // A static with no value yet is looked up along the static chain.
            Binding::Static(index)
                if self.source.parent.is_some()
                    && self.initialised_statics.is_some_and(|count| index >= count) =>
            {
                let owner = Box::new(self.own_value());
                return Target::Place(Place::Member(owner, self.name_id(name.symbol)));
            }
            Binding::Static(index) => return Target::Place(Place::Static(index)),
            Binding::Global(global) => return Target::Place(Place::Global(global)),
            Binding::Argument(index) => return self.argument(index),
            Binding::Member => {
                let name = self.name_id(name.symbol);
                return self.own_member(name);
            }
            Binding::UsedGlobal(used) => {
                let operands = self.used_name(used, text);
                return Target::Accessor {
                    get: &def::mod_variable_get,
                    set: Some(&def::mod_variable_set),
                    operands,
                };
            }
            Binding::LibraryVariable(library::Variable { get, set }) => {
                return Target::Accessor { get, set, operands: Vec::new() };
            }
            Binding::HostVariable(variable) => {
                // With no index, a built-in array means its first element.
                let index = variable.indexed.then(|| self.real(0.0));
                return Target::Host { name: text, variable, index };
            }
            Binding::Arguments => {
                let array = self.function.argument_array.map(ExprKind::Local);
                (array.unwrap_or(ExprKind::Constant(Constant::Undefined)), "the list of arguments")
            }
            Binding::ArgumentCount => (ExprKind::Local(self.argument_count()), "read-only"),
            Binding::Scope(scope) => {
                let scope = self.expr(ExprKind::Scope(scope));
                let is_id = self.is_legacy() || self.context.unit.kind == crate::ProgramKind::Mod;
                let function = if is_id { &def::scope_value } else { &def::scope_reference };
                (ExprKind::Call(Callee::Library(function), vec![scope]), "a scope")
            }
            Binding::Constant(constant) => (ExprKind::Constant(constant), "a constant"),
            Binding::Asset(import) => (ExprKind::Import(import), "an asset"),
            Binding::Script(function) => (ExprKind::Function(function), "a function"),
            Binding::UsedFunction(used) => (self.used_function(used, text).kind, "a function"),
            Binding::LibraryFunction(function) => (
                ExprKind::Import(
                    self.context.tables.import(function.rust_name, ImportKind::Library),
                ),
                "a function",
            ),
            Binding::HostFunction(_) => (
                ExprKind::Import(self.context.tables.import(text, ImportKind::HostFunction)),
                "a function",
            ),
        };
        Target::Value(self.expr(value), what)
    }

    /// The mod's type and name, then the name within it.
    fn used_name(&mut self, used: &UsedMod, name: &str) -> Vec<Expr> {
        [&used.mod_type, &used.name, name].map(|text| self.string(text)).into()
    }

    pub(super) fn used_function(&mut self, used: &UsedMod, name: &str) -> Expr {
        let arguments = self.used_name(used, name);
        self.library_call(&def::using_function, arguments)
    }

    /// The enum that an expression names, unless a local or static hides it.
    pub(super) fn as_enum(&self, expr: &ast::Expr) -> Option<&'a ast::Enum> {
        match expr.kind {
            ast::ExprKind::Name(name) if !self.declared.contains_key(&name) => {
                self.context.find_enum(name)
            }
            _ => None,
        }
    }

    fn member_target(&mut self, object: &ast::Expr, name: Name) -> Target<'a> {
        if let Some(declaration) = self.as_enum(object) {
            let value = self.context.enum_member(declaration, name);
            return Target::Value(self.constant(value), "an enum member");
        }
        if let ast::ExprKind::Name(owner) = object.kind
            && matches!(self.resolve(owner), Binding::Member)
            && let Some(value) = self.context.find_host_enum_member(owner, name.symbol)
        {
            return Target::Value(self.constant(value), "an enum member");
        }
        let object = self.object(object);
        Target::Place(match object.kind {
            ExprKind::Scope(Scope::Global) => {
                Place::Global(self.context.tables.global(self.context.text(name.symbol)))
            }
            _ => Place::Member(Box::new(object), self.name_id(name.symbol)),
        })
    }

    fn index_target(
        &mut self,
        accessor: Accessor,
        object: &ast::Expr,
        indexes: &[ast::Expr],
    ) -> Target<'a> {
        let (get, set) = match accessor {
            Accessor::Array | Accessor::ArrayReference => {
                return self.element_target(accessor, object, &indexes[0]);
            }
            Accessor::List => (&def::ds_list_find_value, &def::ds_list_set),
            Accessor::Map => (&def::ds_map_find_value, &def::ds_map_set),
            Accessor::Grid => (&def::ds_grid_get, &def::ds_grid_set),
            Accessor::Struct => (&def::struct_get, &def::struct_set),
        };
        let operands =
            std::iter::once(object).chain(indexes).map(|it| self.expression(it)).collect();
        Target::Accessor { get, set: Some(set), operands }
    }

    fn element_target(
        &mut self,
        accessor: Accessor,
        object: &ast::Expr,
        index: &ast::Expr,
    ) -> Target<'a> {
        if let ast::ExprKind::Name(name) = object.kind {
            match (self.resolve(name), index.as_argument_number(), self.function.argument_array) {
                (Binding::Arguments, Some(number), _) => return self.argument(number),
                (Binding::Arguments, None, Some(array)) => {
                    return Target::ElementOf(
                        self.local(array),
                        self.expression(index),
                        Missing::Undefined,
                    );
                }
                (Binding::HostVariable(variable), ..) if variable.indexed => {
                    let index = Some(self.expression(index));
                    return Target::Host { name: self.context.text(name), variable, index };
                }
                _ => {}
            }
        }
        match self.target(object) {
            array @ (Target::Place(_) | Target::Element(..) | Target::ElementOf(..))
                if accessor == Accessor::Array =>
            {
                Target::Element(Box::new(array), self.expression(index))
            }
            array => Target::ElementOf(self.read(array), self.expression(index), Missing::Error),
        }
    }

    pub(super) fn read(&mut self, target: Target<'a>) -> Expr {
        self.read_or(target, Missing::Error)
    }

    pub(super) fn read_or(&mut self, target: Target<'a>, missing: Missing) -> Expr {
        let kind = match target {
            Target::Place(Place::Local(local)) => ExprKind::Local(local),
            Target::Place(Place::Global(global)) => ExprKind::Global(global, missing),
            Target::Place(Place::Static(index)) => ExprKind::Static(index, missing),
            Target::Place(Place::Member(object, name)) => ExprKind::Member(object, name, missing),
            Target::Element(array, index) => {
                ExprKind::Element(Box::new(self.read_or(*array, missing)), Box::new(index), missing)
            }
            Target::ElementOf(array, index, own) => {
                let missing = if own == Missing::Undefined { own } else { missing };
                ExprKind::Element(Box::new(array), Box::new(index), missing)
            }
            Target::Accessor { get, operands, .. } => return self.library_call(get, operands),
            Target::Host { name, index, .. } => {
                let getter = self.context.tables.import(name, ImportKind::HostGetter);
                return self.call(Callee::Host(getter), index.into_iter().collect());
            }
            Target::Value(value, _) => return value,
        };
        self.expr(kind)
    }

    /// Reports a target that cannot be written.
    pub(super) fn check_writable(&mut self, target: &Target<'a>, span: Span) {
        let written = self.context.sources.snippet(span);
        let what = match target {
            Target::Value(_, what) => what,
            Target::Accessor { set: None, .. }
            | Target::Host { variable: HostVariable { read_only: true, .. }, .. } => "read-only",
            Target::Place(Place::Member(object, name))
                if matches!(object.kind, ExprKind::Scope(Scope::This)) =>
            {
                self.check_own_member(*name, span);
                return;
            }
            _ => return,
        };
        self.error(span, format!("cannot assign to `{written}`, which is {what}"));
    }

    fn check_own_member(&mut self, name: NameId, span: Span) {
        let name = &self.context.tables.names[name.index()];
        let is_read_only = self.context.api.instance_variable(name).is_some_and(|it| it.read_only);
        if is_read_only && self.self_class().is_none() {
            // A struct has no built-in variables, and `with` or a method can make one `self`.
            let may_be_struct = self.with_depth > 0 || !self.is_legacy();
            let report = if may_be_struct { Diagnostic::warning } else { Diagnostic::error };
            let message = format!("`{name}` is read-only on an instance");
            self.context.diagnostics.push(report(message).at(span));
        }
    }

    /// The operands of an array that may have to be created run twice: see
    /// [`pin_operands`](Self::pin_operands).
    pub(super) fn write(&mut self, target: Target<'a>, value: Expr) -> Stmt {
        let value = self.count_written_argument(&target, value);
        self.write_uncounted(target, value)
    }

    /// As `write`, but a write to an argument leaves `argument_count` as it is.
    pub(super) fn write_uncounted(&mut self, target: Target<'a>, value: Expr) -> Stmt {
        self.effects += 1;
        let kind = match target {
            Target::Place(place) => {
                self.note_assigned(&place);
                StmtKind::Assign(place, value)
            }
            Target::Element(array, index) => StmtKind::SetElement {
                create: Some(self.create((*array).clone())),
                array: self.read_or(*array, Missing::Undefined),
                index,
                value,
            },
            Target::ElementOf(array, index, _) => {
                StmtKind::SetElement { array, index, value, create: None }
            }
            Target::Accessor { set: Some(set), mut operands, .. } => {
                operands.push(value);
                StmtKind::Eval(self.library_call(set, operands))
            }
            Target::Host { name, index, .. } => {
                let setter = self.context.tables.import(name, ImportKind::HostSetter);
                StmtKind::Eval(
                    self.call(Callee::Host(setter), index.into_iter().chain([value]).collect()),
                )
            }
            // `check_writable` has refused these.
            Target::Accessor { set: None, .. } | Target::Value(..) => StmtKind::Eval(value),
        };
        self.stmt(kind)
    }

    fn create(&mut self, array: Target<'a>) -> Create {
        if let Target::Place(Place::Local(local)) = array {
            return Create { local, store: Vec::new() };
        }
        let local = self.temporary("created");
        Create { local, store: vec![self.write(array, self.local(local))] }
    }

    fn note_assigned(&mut self, place: &Place) {
        let name = match place {
            Place::Local(_) => return,
            Place::Static(index) => return self.function.statics[*index as usize].method = None,
            Place::Global(global) => self.context.tables.globals[global.index()],
            Place::Member(object, name) => {
                if let (ExprKind::Scope(Scope::This), Some(class)) =
                    (&object.kind, self.self_class())
                {
                    self.context.classes.note_field(class, *name);
                }
                *name
            }
        };
        self.context.unknown_calls.members.insert(name);
    }
}
