//! What the functions of one program share while they are lowered.

use super::UsedMod;
use super::classes::Classes;
use super::enums::Enums;
use super::function::{Lowering, Surroundings};
use super::load::Unit;
use super::project::GlobalPragma;
use super::resolve::Binding;
use super::tables::Tables;
use super::unknown::UnknownCalls;
use crate::{
    Api, Dialect, Expr, ExprKind, Function, FunctionId, Place, Position, Program, ProgramKind,
    Stmt, StmtKind,
};
use gml2rs_syntax::ast::{FunctionKind, Name, Tree};
use gml2rs_syntax::{Diagnostic, Diagnostics, Sources, Span, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Context<'a> {
    pub unit: &'a Unit,
    /// A function keeps its index: it is its [`FunctionId`].
    pub tree: &'a Tree,
    pub api: &'a Api,
    pub sources: &'a Sources,
    pub diagnostics: &'a mut Diagnostics,
    pub tables: Tables,
    pub scripts: FxHashMap<Symbol, FunctionId>,
    /// The functions that a named function expression at script scope declares.
    pub named_expressions: FxHashMap<Symbol, FunctionId>,
    pub globalvars: FxHashSet<Symbol>,
    /// What `#pragma using` brought in.
    pub used_names: FxHashMap<&'a str, Binding<'a>>,
    /// The meaning of each name that has been looked up outside any function.
    pub bindings: FxHashMap<(Symbol, Dialect), Binding<'a>>,
    pub enums: Enums<'a>,
    pub classes: Classes,
    /// For each function, what the function around it has told about it.
    pub surroundings: Vec<Surroundings>,
    pub unknown_calls: UnknownCalls,
    pub global_pragmas: Vec<GlobalPragma>,
}

impl<'a> Context<'a> {
    pub fn new(
        unit: &'a Unit,
        tree: &'a Tree,
        api: &'a Api,
        sources: &'a Sources,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        Self {
            unit,
            tree,
            api,
            sources,
            diagnostics,
            tables: Tables::default(),
            scripts: FxHashMap::default(),
            named_expressions: (tree.named_expressions.iter())
                .filter_map(|&index| {
                    Some((tree.functions[index].name?.symbol, FunctionId(index as u32)))
                })
                .filter(|(name, _)| !tree.assigned_names.contains(name))
                .collect(),
            globalvars: tree.globalvars.iter().map(|name| name.symbol).collect(),
            used_names: unit.used_mods.iter().flat_map(names_of).collect(),
            bindings: FxHashMap::default(),
            enums: Enums::default(),
            classes: Classes::default(),
            surroundings: vec![Surroundings::default(); tree.functions.len()],
            unknown_calls: UnknownCalls::default(),
            global_pragmas: Vec::new(),
        }
    }

    pub fn lower(mut self) -> (Program, Vec<GlobalPragma>) {
        let (unit, tree) = (self.unit, self.tree);
        self.declare_scripts();
        for name in &tree.globalvars {
            self.tables.global(self.text(name.symbol));
        }
        self.declare_enums();
        self.declare_constructors();
        let mut functions: Vec<_> = (0..tree.functions.len())
            .map(|index| Lowering::new(&mut self, FunctionId(index as u32)).lower())
            .collect();
        self.report_unknown_calls();

        let top_level: Vec<_> = (unit.running_order.iter())
            .map(|&file| FunctionId(tree.top_level[file] as u32))
            .filter(|function| !functions[function.index()].is_script)
            .collect();
        let mut program = Program {
            name: unit.name.clone(),
            mod_type: unit.mod_type.clone(),
            kind: unit.kind,
            dialect: unit.files.first().map_or(Dialect::Modern, |file| file.dialect),
            files: unit.files.iter().map(|file| file.path.clone()).collect(),
            functions: Vec::new(),
            top_level,
            names: Vec::new(),
            globals: Vec::new(),
            classes: Vec::new(),
            imports: Vec::new(),
            sets_epsilon: unit.symbols.find("math_set_epsilon").is_some(),
            dynamic_calls_suspend: false,
            options: unit.project.options,
            digest: 0,
        };
        if let Some(first) = program.top_level.first()
            && unit.kind != ProgramKind::Mod
        {
            let assignments = self.scripts_as_globals(&functions);
            functions[first.index()].body.splice(..0, assignments);
        }
        program.functions = functions;
        program.names = self.tables.names.into_iter().collect();
        program.globals = self.tables.globals.into_iter().collect();
        program.imports = self.tables.imports.into_iter().collect();
        program.classes = self.classes.finish();
        super::static_stages::insert_stages(&mut program);
        (program, self.global_pragmas)
    }

    fn declare_scripts(&mut self) {
        for (index, function) in self.tree.functions.iter().enumerate() {
            if let (FunctionKind::Script, Some(name)) = (function.kind, function.name)
                && let Some(first) = self.scripts.insert(name.symbol, FunctionId(index as u32))
            {
                self.defined_twice("function", name, self.tree.functions[first.index()].span);
            }
            let body_of = self.unit.files[function.file].body_of.as_deref();
            if function.kind == FunctionKind::TopLevel
                && let Some(name) = body_of.and_then(|name| self.unit.symbols.find(name))
            {
                self.scripts.entry(name).or_insert(FunctionId(index as u32));
            }
        }
    }

    /// GameMaker keeps each script function in `global`. Only those whose name the program uses as
    /// a member or a string are stored, so that the others stay free to be optimised. Outside
    /// a project, only those that are also declared as a `globalvar` are.
    fn scripts_as_globals(&mut self, functions: &[Function]) -> Vec<Stmt> {
        let mut assignments = Vec::new();
        for (index, function) in functions.iter().enumerate() {
            let source = &self.tree.functions[index];
            let is_globalvar = source.name.is_some_and(|it| self.globalvars.contains(&it.symbol));
            if source.kind == FunctionKind::Script
                && (is_globalvar || self.unit.kind == ProgramKind::Project)
                && self.tables.names.contains(&function.name)
            {
                let at = Position { line: 1, column: 1 };
                let place = Place::Global(self.tables.global(&function.name));
                let value = Expr { kind: ExprKind::Function(FunctionId(index as u32)), at };
                assignments.push(Stmt { kind: StmtKind::Assign(place, value), at });
            }
        }
        assignments
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.unit.symbols.text(symbol)
    }

    pub fn position(&self, span: Span) -> Position {
        let place = self.sources.line_column(span);
        Position { line: place.line, column: place.column }
    }

    pub fn defined_twice(&mut self, what: &str, name: Name, other: Span) {
        let path = self.sources.file(other.file).path();
        let line = self.position(other).line;
        let error =
            Diagnostic::error(format!("the {what} `{}` is defined twice", self.text(name.symbol)))
                .at(name.span)
                .with_help(format!("the other definition is at {path}:{line}"));
        self.diagnostics.push(error);
    }
}

fn names_of(used: &UsedMod) -> impl Iterator<Item = (&str, Binding<'_>)> {
    let functions = used.functions.iter().map(move |name| (&**name, Binding::UsedFunction(used)));
    let globalvars = used.globalvars.iter().map(move |name| (&**name, Binding::UsedGlobal(used)));
    functions.chain(globalvars)
}
