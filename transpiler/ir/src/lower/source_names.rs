//! `_GMLINE_`, `_GMFILE_` and `_GMFUNCTION_`: GameMaker's names for where code is written.

use super::function::Lowering;
use crate::Expr;
use gml2rs_syntax::Symbol;
use gml2rs_syntax::ast::FunctionKind;

const SCRIPT_PREFIX: &str = "gml_GlobalScript_";

impl Lowering<'_, '_> {
    pub(super) fn lower_source_name(&mut self, name: Symbol) -> Option<Expr> {
        let text = match self.context.text(name) {
            "_GMLINE_" => return Some(self.real(self.at.line.into())),
            "_GMFILE_" => self.format_file_name(),
            "_GMFUNCTION_" => self.format_function_name(),
            _ => return None,
        };
        Some(self.string(&text))
    }

    fn format_file_name(&self) -> String {
        let path = &self.context.unit.files[self.source.file].path;
        let path = path.rsplit_once('.').map_or(&**path, |(stem, _)| stem);
        match path.split('/').collect::<Vec<_>>()[..] {
            ["objects", object, event] => format!("gml_Object_{object}_{event}"),
            ["rooms", room, file] => match file.strip_prefix("InstanceCreationCode_") {
                Some(instance) => format!("gml_RoomCC_{room}_{instance}_Create"),
                None => format!("gml_Room_{room}_Create"),
            },
            _ => format!("{SCRIPT_PREFIX}{}", path.rsplit('/').next().unwrap_or(path)),
        }
    }

    /// A nested function's name is followed by those of the functions and the file around it.
    fn format_function_name(&self) -> String {
        let (functions, file_name) = (&self.context.tree.functions, self.format_file_name());
        if self.source.kind == FunctionKind::TopLevel {
            return file_name;
        }
        let mut parts: Vec<String> =
            std::iter::successors(Some(self.source), |inner| Some(&functions[inner.enclosing?]))
                .take_while(|function| function.kind != FunctionKind::TopLevel)
                .map(|function| match function.name {
                    Some(name) => self.context.text(name.symbol).to_owned(),
                    None => format!("anon@{}", function.span.start),
                })
                .collect();
        if self.source.kind == FunctionKind::Nested {
            parts.push(file_name.trim_start_matches(SCRIPT_PREFIX).to_owned());
        } else {
            parts.truncate(1);
        }
        format!("gml_Script_{}", parts.join("@"))
    }
}
