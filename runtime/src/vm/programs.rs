//! Lookups of the linked programs and their functions, and switching between programs.

use super::State;
use super::linker::{Code, FunctionInfo, HostFunction, ProgramInfo, ProgramState};
use crate::heap::Object;
use crate::program::context::{NO_PROGRAM, Script};
use crate::program::image::{Dialect, ImportKind};
use crate::value::{FunctionId, ProgramId, RefKind, Value};
use std::sync::Arc;

impl State {
    #[inline]
    pub fn function(&self, function: FunctionId) -> &FunctionInfo {
        &self.linked.functions[function.index()]
    }

    #[inline]
    pub fn import(&self, import: u32) -> Value {
        self.linked.imports[(self.context.imports + import) as usize]
    }

    pub fn program(&self, program: ProgramId) -> &ProgramInfo {
        &self.linked.programs[program.index()].info
    }

    pub(crate) fn running_program(&self) -> Option<ProgramId> {
        (self.context.program != NO_PROGRAM).then_some(self.context.program)
    }

    /// The running program's dialect, which decides whether ids and assets are numbers or refs.
    #[inline]
    pub fn dialect(&self) -> Dialect {
        self.context.dialect
    }

    pub fn program_globals(&self, program: ProgramId) -> Object {
        Object(self.linked.programs[program.index()].context.globals.payload())
    }

    /// A program's script function.
    pub fn find_script(&self, program: ProgramId, name: &[u8]) -> Option<FunctionId> {
        self.program(program).scripts.get(name).copied()
    }

    #[inline]
    pub fn switch_to(&mut self, program: ProgramId) {
        let state = self.linked.programs.get(program.index());
        self.context = state.map_or(self.linked.outside, |state| state.context);
    }

    /// Changes a program's context, and the copy in use if it is running.
    pub(crate) fn change_program(
        &mut self,
        program: ProgramId,
        change: impl FnOnce(&mut ProgramState),
    ) {
        if let Some(state) = self.linked.programs.get_mut(program.index()) {
            change(state);
            self.switch_to(self.context.program);
        }
    }

    pub(crate) fn may_set_epsilon(&self) -> bool {
        let running = self.linked.programs.get(self.context.program.index());
        running.is_some_and(|program| program.info.sets_epsilon)
    }

    /// Sets the running program's epsilon. It is kept below 1, so whole numbers compare exactly.
    pub(crate) fn set_epsilon(&mut self, epsilon: f64) {
        let epsilon = if epsilon > 0.0 { epsilon.min(0.999_999_999) } else { 0.0 };
        self.change_program(self.context.program, |state| state.context.epsilon = epsilon);
    }

    #[inline(always)]
    pub(crate) fn script_value(&self, function: FunctionId) -> Value {
        Value::reference(RefKind::Script, self.linked.scripts.index(function) as i32)
    }

    /// The reverse of [`State::script_value`].
    #[inline(always)]
    pub(crate) fn function_of_script(&self, script: Value) -> FunctionId {
        self.linked.scripts.get_function(script.payload())
    }

    /// The function with this script index.
    #[inline]
    pub(crate) fn script_function(&self, index: i64) -> Option<FunctionId> {
        self.linked.scripts.find_function(index)
    }

    /// The running program's function number `function`, as a value.
    #[inline]
    pub fn script(&self, function: u32) -> Value {
        self.script_value(self.context.functions + function)
    }

    /// Whether the running program is modern GML and no mod.
    #[inline]
    pub(crate) fn has_gamemaker_semantics(&self) -> bool {
        self.context.has_gamemaker_semantics
    }

    pub(crate) fn script_of(&self, program: ProgramId) -> Script {
        Script(program, self.linked.programs[program.index()].info.identity)
    }

    /// The loaded mod with this type and name. A name is a file's, which mods spell in any case.
    pub fn find_mod(&self, mod_type: &[u8], name: &[u8]) -> Option<ProgramId> {
        self.linked.loaded.iter().copied().find(|program| {
            let info = self.program(*program);
            info.name.as_bytes().eq_ignore_ascii_case(name) && info.mod_type.as_bytes() == mod_type
        })
    }

    pub(crate) fn bind_raw(&mut self, name: &str, kind: ImportKind, function: HostFunction) {
        self.linked.define_builtin(name, kind, name, Code::Host(function));
    }

    /// Supplies every host name that has no binding, which would otherwise fail the load.
    pub fn bind_missing(
        &mut self,
        make: impl Fn(&str, ImportKind) -> HostFunction + Send + Sync + 'static,
    ) {
        self.linked.missing_host = Some(Arc::new(make));
    }

    /// The programs that hold a program's replaced code, newest first.
    pub(crate) fn old_code_of(&self, program: ProgramId) -> Vec<ProgramId> {
        let all = self.linked.list_programs().rev();
        all.filter(|old| self.linked.programs[old.index()].replaced_by == Some(program)).collect()
    }
}
