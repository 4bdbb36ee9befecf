//! What a bare name means.

use super::UsedMod;
use super::context::Context;
use super::function::Lowering;
use crate::api::{ConstantValue, HostFunction, HostVariable};
use crate::{Constant, Dialect, FunctionId, GlobalId, ImportId, ImportKind, Local, Scope};
use gml2rs_runtime::abi::library;
use gml2rs_runtime::abi::ntt::is_custom_object;
use gml2rs_syntax::{Symbol, ast};

#[derive(Clone, Copy)]
pub(super) enum Binding<'a> {
    Local(Local),
    /// A named parameter, or `argumentN`.
    Argument(u32),
    /// `argument`
    Arguments,
    ArgumentCount,
    Static(u32),
    Scope(Scope),
    Global(GlobalId),
    Script(FunctionId),
    UsedFunction(&'a UsedMod),
    UsedGlobal(&'a UsedMod),
    Constant(Constant),
    Asset(ImportId),
    LibraryFunction(&'static library::Function),
    LibraryVariable(library::Variable),
    HostFunction(HostFunction),
    HostVariable(HostVariable),
    /// Nothing is declared, so it is a variable of `self`.
    Member,
}

impl Binding<'_> {
    pub fn is_function(self) -> bool {
        self.is_builtin_function() || matches!(self, Self::Script(_) | Self::UsedFunction(_))
    }

    fn is_builtin_function(self) -> bool {
        matches!(self, Self::LibraryFunction(_) | Self::HostFunction(_))
    }
}

impl<'a> Lowering<'_, 'a> {
    /// The meaning of a name that is read or assigned.
    pub(super) fn resolve(&mut self, name: Symbol) -> Binding<'a> {
        match self.resolve_any(name) {
            // The library joins two dialects' functions, so a name that was free for a variable
            // where the program was written may be taken here.
            binding
                if binding.is_builtin_function()
                    && self.context.tree.assigned_names.contains(&name) =>
            {
                Binding::Member
            }
            binding => binding,
        }
    }

    /// The meaning of a name that is called.
    pub(super) fn resolve_callee(&mut self, name: Symbol) -> Binding<'a> {
        // Legacy code calls only functions by name, so a local cannot hide one.
        let outside = self.context.binding(name, self.function.dialect);
        if self.is_legacy() && outside.is_function() { outside } else { self.resolve_any(name) }
    }

    fn resolve_any(&mut self, name: Symbol) -> Binding<'a> {
        match self.declared.get(&name) {
            Some(&binding) => binding,
            None => self.context.binding(name, self.function.dialect),
        }
    }
}

impl<'a> Context<'a> {
    /// The meaning of a name that no local or static hides.
    pub(super) fn binding(&mut self, name: Symbol, dialect: Dialect) -> Binding<'a> {
        if let Some(&binding) = self.bindings.get(&(name, dialect)) {
            return binding;
        }
        let text = self.text(name);
        let binding = keyword_binding(text)
            .or_else(|| self.program_binding(name))
            .or_else(|| self.mod_dialect_binding(name))
            .or_else(|| self.library_binding(text, dialect))
            .or_else(|| self.host_binding(text))
            .or_else(|| self.find_project_binding(name))
            .or_else(|| self.named_expressions.get(&name).copied().map(Binding::Script))
            .unwrap_or(Binding::Member);
        self.bindings.insert((name, dialect), binding);
        binding
    }

    fn program_binding(&mut self, name: Symbol) -> Option<Binding<'a>> {
        let text = self.text(name);
        if self.globalvars.contains(&name) {
            return Some(Binding::Global(self.tables.global(text)));
        }
        let script = self.scripts.get(&name).copied().map(Binding::Script);
        script.or_else(|| self.used_names.get(text).copied())
    }

    /// The names that only the mod dialect reserves.
    fn mod_dialect_binding(&mut self, name: Symbol) -> Option<Binding<'a>> {
        let unit = self.unit;
        let constant = match self.text(name) {
            "null" | "mod_current" | "mod_current_type" | "current_frame"
            | "current_time_scale" | "json_error" | "json_error_text" | "json_true"
            | "json_false"
                if !unit.has_mod_extensions() =>
            {
                return self.host_binding(self.text(name)).or(Some(Binding::Member));
            }
            "null" => Constant::Undefined,
            "json_true" => Constant::Bool(true),
            "json_false" => Constant::Bool(false),
            "mod_current" => Constant::String(self.tables.name(&unit.name)),
            "mod_current_type" => Constant::String(self.tables.name(&unit.mod_type)),
            _ => return None,
        };
        Some(Binding::Constant(constant))
    }

    fn library_binding(&mut self, name: &str, dialect: Dialect) -> Option<Binding<'a>> {
        let constant = library::constant(name).map(|constant| match constant {
            library::Constant::Undefined => Constant::Undefined,
            library::Constant::Bool(holds) => Constant::Bool(holds),
            library::Constant::Real(number) => Constant::Real(number),
            library::Constant::Pointer(address) => Constant::Pointer(address),
            library::Constant::String(text) => Constant::String(self.tables.name(text)),
        });
        (constant.map(Binding::Constant))
            .or_else(|| library::find(name, self.unit.kind, dialect).map(Binding::LibraryFunction))
            .or_else(|| library::find_variable(name).map(Binding::LibraryVariable))
    }

    fn host_binding(&mut self, name: &str) -> Option<Binding<'a>> {
        let is_built_in = self.unit.has_mod_extensions() && is_custom_object(name);
        if is_built_in || self.api.asset(name).is_some() {
            return Some(Binding::Asset(self.tables.import(name, ImportKind::Asset)));
        }
        (self.find_host_constant(name).map(Binding::Constant))
            .or_else(|| self.api.function(name).map(Binding::HostFunction))
            .or_else(|| self.api.variable(name).map(Binding::HostVariable))
    }

    fn find_host_constant(&mut self, name: &str) -> Option<Constant> {
        self.api.constant(name).map(|value| match value {
            ConstantValue::Real(number) => Constant::Real(*number),
            ConstantValue::String(text) => Constant::String(self.tables.name(text)),
        })
    }

    /// `name.member`, if the host declares it as a member of one of its enums.
    pub(super) fn find_host_enum_member(
        &mut self,
        name: Symbol,
        member: Symbol,
    ) -> Option<Constant> {
        self.find_host_constant(&format!("{}.{}", self.text(name), self.text(member)))
    }
}

fn keyword_binding(name: &str) -> Option<Binding<'static>> {
    Some(match name {
        "self" => Binding::Scope(Scope::This),
        "other" => Binding::Scope(Scope::Other),
        "global" => Binding::Scope(Scope::Global),
        "argument" => Binding::Arguments,
        "argument_count" => Binding::ArgumentCount,
        _ => Binding::Argument(ast::argument_number(name)?),
    })
}
