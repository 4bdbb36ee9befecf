//! The indexes below 100,000 by which GameMaker code enumerates the built-in functions.
//!
//! The library's names come first, then the host's, each sorted. Only a lookup that would otherwise
//! fail comes here, so calls of ordinary functions pay nothing.

use super::Function;
use crate::library;
use crate::program::image::{Dialect, ImportKind, ProgramKind};
use crate::value::Value;
use crate::vm::State;
use crate::vm::code::Entry;
use crate::vm::hooks::BuiltinHooks;
use std::sync::LazyLock;

/// 0 and 1 stay uncallable, since programs use them for flags and for "no callback".
const FIRST_INDEX: i64 = 2;

static LIBRARY_FUNCTIONS: LazyLock<Vec<(&str, &Function)>> = LazyLock::new(|| {
    let find = |name| Some((name, library::find(name, ProgramKind::Project, Dialect::Modern)?));
    let mut functions: Vec<_> = library::names().filter_map(find).collect();
    functions.sort_by_key(|(name, _)| *name);
    functions.dedup();
    functions
});

impl State {
    /// The name at `index`, and the function unless it is the host's.
    pub(crate) fn find_indexed_builtin(
        &self,
        index: Value,
    ) -> Option<(String, Option<&'static Function>)> {
        let index = crate::value::numbers::exact_integer(index.as_real()?)?;
        let position = usize::try_from(index - FIRST_INDEX).ok()?;
        if !self.has_gamemaker_semantics() {
            return None;
        }
        if let Some((name, function)) = LIBRARY_FUNCTIONS.get(position) {
            return Some(((*name).to_owned(), Some(function)));
        }
        let position = position - LIBRARY_FUNCTIONS.len();
        if position >= self.linked.builtins.len() {
            return None;
        }
        let host_keys = self.linked.builtins.keys().filter(|it| it.1 == ImportKind::HostFunction);
        let mut names: Vec<&String> = host_keys.map(|(name, _)| name).collect();
        (position < names.len()).then(|| ((*names.select_nth_unstable(position).1).clone(), None))
    }

    pub fn library_value(&mut self, function: &Function) -> Value {
        let function = self.linked.builtin(function.rust_name, ImportKind::Library);
        function.map_or(Value::UNDEFINED, |function| self.script_value(function))
    }
}

impl BuiltinHooks for State {
    fn find_library_function(rust_name: &str) -> Option<(&'static str, Entry)> {
        library::by_rust_name(rust_name).map(|function| (function.name(), function.call))
    }

    #[cold]
    fn resolve_builtin_index(&mut self, index: Value) -> Option<Value> {
        match self.find_indexed_builtin(index)? {
            (_, Some(function)) => Some(self.library_value(function)),
            (name, None) => {
                let function = self.linked.builtin(&name, ImportKind::HostFunction)?;
                Some(self.script_value(function))
            }
        }
    }
}
