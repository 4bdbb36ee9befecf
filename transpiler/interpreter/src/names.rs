//! How listings write what code refers to by number.

use crate::call::Call;
use gml2rs_ir::{
    Constant, Function, FunctionId, GlobalId, ImportId, Local, NameId, Program, Scope,
};

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
}

impl<'a> Names<'a> {
    /// A temporary has `%` before its purpose, and its slot after.
    pub fn local(self, local: Local) -> String {
        let info = &self.function.locals[local.index()];
        if info.temporary { format!("%{}{}", info.name, local.0) } else { info.name.clone() }
    }

    pub fn member(self, name: NameId) -> &'a str {
        &self.program.names[name.index()]
    }

    pub fn global(self, global: GlobalId) -> &'a str {
        self.member(self.program.globals[global.index()])
    }

    pub fn static_variable(self, slot: u32) -> &'a str {
        self.member(self.function.statics[slot as usize].name)
    }

    pub fn script(self, function: FunctionId) -> &'a str {
        &self.program.functions[function.index()].name
    }

    pub fn import(self, import: ImportId) -> &'a str {
        &self.program.imports[import.index()].name
    }

    pub fn constant(self, constant: Constant) -> String {
        match constant {
            Constant::Undefined => "undefined".to_owned(),
            Constant::Unset => "unset".to_owned(),
            Constant::Bool(truth) => truth.to_string(),
            Constant::Real(real) => real.to_string(),
            Constant::Whole(literal) => literal.to_string(),
            Constant::Int64(integer) => format!("int64({integer})"),
            Constant::Pointer(address) => format!("ptr({address})"),
            Constant::String(name) => format!("{:?}", self.member(name)),
        }
    }

    /// The kind of call, and its target if that is no operand.
    pub fn call(self, call: Call) -> (&'static str, String) {
        let (kind, target) = match call {
            Call::Array => ("array", ""),
            Call::Struct(class) => {
                let fields = self.program.classes[class.index()].fields.iter();
                let fields: Vec<_> = fields.map(|field| self.member(*field)).collect();
                return ("struct", format!("{{{}}}", fields.join(", ")));
            }
            Call::Function(function) => ("call script", self.script(function)),
            Call::Construct(function) => ("new", self.script(function)),
            Call::Library(function) => ("call library", function.name()),
            Call::Host(import) => ("call host", self.import(import)),
            Call::Value => ("call value", ""),
            Call::Using => ("call using", ""),
            Call::Method(name) => ("call method", self.member(name)),
            Call::New => ("new value", ""),
        };
        (kind, target.to_owned())
    }
}

pub fn scope(scope: Scope) -> &'static str {
    match scope {
        Scope::This => "self",
        Scope::Other => "other",
        Scope::Global => "global",
    }
}
