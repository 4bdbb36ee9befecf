//! Statics that a save or a reload carries over to code that may have changed.

use super::StaticsState;
use crate::heap::{ClassRole, Object, Symbol};
use crate::value::{FunctionId, ProgramId, Value};
use crate::vm::State;

impl State {
    /// Whether the struct's static chain goes on as its source says.
    pub(crate) fn has_declared_parent(&self, object: Object) -> bool {
        let Some(link) = self.heap.static_link(object) else { return true };
        let ClassRole::Statics(function) = self.heap.class(object).role else { return false };
        let parent = self.function(function).parent.and_then(|it| self.existing_statics(it));
        parent.is_some_and(|parent| parent.value() == link)
    }

    /// Gives a function the state that it had. Of the statics for which `is_new` holds, methods are
    /// made at once, and the others at its next call.
    pub(crate) fn adopt_statics(
        &mut self,
        function: FunctionId,
        mut state: StaticsState,
        is_new: impl Fn(Symbol) -> bool,
    ) {
        if matches!(state, StaticsState::Ready | StaticsState::Incomplete) {
            let statics = self.statics_of(function);
            for (slot, name) in self.function(function).statics.clone().into_iter().enumerate() {
                if self.heap.field(statics, slot).is_unset() && is_new(name) {
                    let declared = self.static_methods(function).find(|(at, _)| *at == slot);
                    match declared {
                        Some((_, method)) => {
                            let method = self.heap.new_method(method, Value::UNDEFINED);
                            self.heap.set_field(statics, slot, method.value());
                        }
                        None => state = StaticsState::Incomplete,
                    }
                }
            }
        }
        self.linked.statics[function.index()] = state;
    }

    /// The slot and the function of each static that is declared as a method.
    fn static_methods(
        &self,
        function: FunctionId,
    ) -> impl Iterator<Item = (usize, FunctionId)> + use<'_> {
        let program = self.linked.programs.get(self.function(function).program.index());
        program.into_iter().flat_map(move |program| {
            let methods = self.outline(function).methods.iter();
            methods.map(|(slot, method)| (*slot as usize, program.context.functions + *method))
        })
    }

    /// Works out afresh whether the program's static methods can be called directly.
    pub(crate) fn review_dispatch(&mut self, program: ProgramId) {
        for function in self.linked.programs[program.index()].functions() {
            let statics = self.existing_statics(function);
            let Some(statics) = statics.filter(|_| self.function(function).class.is_some()) else {
                continue;
            };
            let is_declared = |(slot, method)| {
                let held = self.heap.field(statics, slot).as_method();
                held.map(|held| self.heap.method_parts(held)) == Some((method, Value::UNDEFINED))
            };
            let state = self.statics_state(function);
            let has_all = (0..self.function(function).statics.len())
                .all(|slot| !self.heap.field(statics, slot).is_unset());
            let as_written = self.has_declared_parent(statics)
                && self.heap.table_len(statics) == 0
                && (state != StaticsState::Ready
                    || (has_all && self.static_methods(function).all(is_declared)));
            if !as_written {
                self.end_direct_dispatch(function);
            }
            if !matches!(state, StaticsState::Fresh | StaticsState::Ready) {
                self.set_unsettled(function, |count| count + 1);
            }
        }
    }

    /// Gives replaced code the statics of the code that has replaced it: the same struct if the
    /// slots agree, and otherwise a copy.
    pub(crate) fn lend_statics(&mut self, old_program: ProgramId) {
        for old in self.linked.programs[old_program.index()].functions() {
            self.end_direct_dispatch(old);
            let new = self.linked.scripts.latest(old);
            let (own, shared) = (self.existing_statics(old), self.existing_statics(new));
            let Some(shared) = shared.filter(|it| old != new && own.is_none_or(|own| own == *it))
            else {
                continue;
            };
            self.set_statics(old, Value::ZERO);
            self.linked.statics[old.index()] = StaticsState::Fresh;
            if self.statics_state(new) == StaticsState::Fresh {
                continue;
            }
            self.linked.statics[old.index()] = StaticsState::Ready;
            if self.function(new).statics.starts_with(&self.function(old).statics) {
                self.set_statics(old, shared.value());
            } else {
                let copy = self.statics_of(old);
                self.heap.copy_members(shared, copy);
            }
        }
    }
}
