//! The names and the pragmas that GameMaker projects add to the language.

use super::InputFile;
use super::context::Context;
use super::function::Lowering;
use super::resolve::Binding;
use crate::{Arithmetic, Constant, Dialect, Expr, ExprKind, FunctionId};
use gml2rs_runtime::abi::library::{self, def};
use gml2rs_syntax::ast::Name;
use gml2rs_syntax::{Sources, Span, Symbol};

/// The code of one `gml_pragma("global", code)`.
pub(super) struct GlobalPragma {
    /// The file that contains the pragma.
    file: InputFile,
    span: Span,
    code: String,
}

impl GlobalPragma {
    /// A file whose top-level code is the pragma's. `index` distinguishes its path.
    pub fn into_file(self, index: usize, sources: &mut Sources) -> InputFile {
        // Padded, so that diagnostics and stack traces name the pragma's line.
        let text = "\n".repeat(sources.line_column(self.span).line as usize - 1) + &self.code;
        let shown_path = sources.file(self.span.file).path().to_owned();
        InputFile {
            file: sources.add(shown_path, &text),
            path: format!("{}#global{index}", self.file.path),
            dialect: self.file.dialect,
            body_of: None,
        }
    }
}

impl<'a> Context<'a> {
    /// What a name means in a `.yyp` project if neither the program nor the host declares it.
    pub(super) fn find_project_binding(&self, name: Symbol) -> Option<Binding<'a>> {
        if self.unit.has_mod_extensions() {
            return None;
        }
        let text = self.text(name);
        let find_script_asset = || {
            let file = self.unit.project.script_files.get(text)?;
            let file = self.unit.files.iter().position(|it| it.path == *file)?;
            let top_level = FunctionId(self.tree.top_level[file] as u32);
            (!self.tree.assigned_names.contains(&name)).then_some(Binding::Script(top_level))
        };
        library::find_project_variable(text)
            .map(Binding::LibraryVariable)
            .or_else(find_script_asset)
    }
}

impl Lowering<'_, '_> {
    /// The runtime function that `name` means in the code that stands for a `.yy` or `.yyp` file.
    pub(super) fn find_room_function(&self, name: &str) -> Option<&'static library::Function> {
        let function = match name {
            "gml_Room_create_instance" => &def::create_room_instance,
            "gml_Room_start_instance" => &def::start_room_instance,
            "gml_Room_activate_instances" => &def::instance_activate_all,
            _ => return None,
        };
        let path = self.context.unit.files[self.function.file as usize].path.to_ascii_lowercase();
        (path.ends_with(".yy") || path.ends_with(".yyp")).then_some(function)
    }

    /// Records the code of a call of `gml_pragma`, if its command is `"global"`.
    pub(super) fn record_global_pragma(&mut self, callee: Name, arguments: &[Expr]) {
        let evaluate_argument = |index| self.evaluate_string(arguments.get(index)?);
        if self.function.dialect == Dialect::Legacy
            || evaluate_argument(0).as_deref() != Some("global")
        {
            return;
        }
        let Some(code) = evaluate_argument(1) else {
            let message = "argument 2 of `gml_pragma(\"global\", code)` must be a constant string";
            return self.error(callee.span, message);
        };
        let file = self.context.unit.files[self.function.file as usize].clone();
        self.context.global_pragmas.push(GlobalPragma { file, span: callee.span, code });
    }

    fn evaluate_string(&self, value: &Expr) -> Option<String> {
        match &value.kind {
            ExprKind::Constant(Constant::String(name)) => {
                Some(self.context.tables.names[name.index()].clone())
            }
            ExprKind::Arithmetic(Arithmetic::Add, left, right) => {
                Some(self.evaluate_string(left)? + &self.evaluate_string(right)?)
            }
            _ => None,
        }
    }
}
