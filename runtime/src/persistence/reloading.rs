//! Replacing the code of a program that is running.
//!
//! The program keeps its number, and its old code moves to a new one, where it stays for the
//! scripts that wait in it. Both use one struct of globals, whose slots the new code may only add to.

use crate::error::Error;
use crate::heap::Object;
use crate::program::context::Script;
use crate::value::{FunctionId, ProgramId};
use crate::vm::State;
use crate::vm::code::{Bundle, Program};
use crate::vm::function_matching::FunctionKey;
use crate::vm::statics::StaticsState;
use std::sync::Arc;

impl State {
    /// The programs that have been started, whether or not they are still loaded.
    pub fn started(&self) -> impl Iterator<Item = Script> + use<'_> {
        self.linked.started.iter().map(|program| self.script_of(*program))
    }

    /// The names that the globals of the script's next code must begin with.
    pub fn global_slots(&self, script: Script) -> Vec<&str> {
        let fields = &self.heap.class(self.program_globals(script.0)).fields;
        fields
            .iter()
            .map(|name| str::from_utf8(self.heap.bytes(name.text())).expect("source code is UTF-8"))
            .collect()
    }

    /// Gives a script new code. If that cannot be linked, nothing changes.
    pub fn replace_code(&mut self, script: Script, code: &Program) -> Result<(), Error> {
        self.require_no_host_call("code cannot be reloaded")?;
        let (program, moved) = (script.0, self.link_code(code)?);
        let (old_globals, globals) = (self.program_globals(program), self.program_globals(moved));
        let slots = |globals| &self.heap.class(globals).fields;
        assert!(
            slots(globals).starts_with(slots(old_globals)),
            "new code keeps the globals' slots"
        );
        self.exchange(program, moved);
        self.heap.copy_members(old_globals, globals);
        self.heap.replace(old_globals, globals);
        if let Some(link) = self.heap.static_link(old_globals) {
            self.heap.set_static_link(globals, link);
        }

        let pairs = self.renumber_scripts(program);
        self.carry_statics(&pairs);
        self.collect_from_host(true);
        let (scripts, states) = (&self.linked.scripts, &self.linked.statics);
        self.heap.renumber_methods(|function| scripts.latest(function));
        // A constructor that has never run keeps its class, for old code to use with its own statics.
        self.heap.renumber_constructors(|function| match states[function.index()] {
            StaticsState::Fresh => function,
            _ => scripts.latest(function),
        });
        self.old_code_of(program).into_iter().for_each(|old| self.lend_statics(old));
        self.linked.inherited.clear();
        self.review_dispatch(program);
        self.find_handlers();
        self.index_files(&Bundle { programs: vec![code.clone()], ..Bundle::default() });
        self.free_unused_programs();
        Ok(())
    }
}

impl State {
    /// Gives the code that was linked last the number of `program`, and the other way round.
    fn exchange(&mut self, program: ProgramId, last: ProgramId) {
        let linked = &mut self.linked;
        linked.programs.swap(program.index(), last.index());
        for number in [program, last] {
            let state = &mut linked.programs[number.index()];
            state.context.program = number;
            let functions = Arc::make_mut(&mut linked.functions);
            state.functions().for_each(|function| functions[function.index()].program = number);
        }
        let old = &mut linked.programs[last.index()];
        old.replaced_by = Some(program);
        let (loaded, epsilon) = (std::mem::take(&mut old.loaded), old.context.epsilon);
        let new = &mut linked.programs[program.index()];
        new.loaded = loaded;
        if new.info.sets_epsilon {
            new.context.epsilon = epsilon;
        }
    }

    /// Leads the program's script indexes to its new functions. Gives the old and new of each.
    fn renumber_scripts(&mut self, program: ProgramId) -> Vec<(FunctionId, FunctionId)> {
        let is_own = |it: &FunctionId| self.linked.latest(self.function(*it).program) == program;
        let old: Vec<FunctionId> = self.linked.scripts.all().flatten().filter(is_own).collect();
        let newest = ProgramId(self.linked.programs.len() as u32 - 1);
        let known = |&it: &FunctionId| FunctionKey {
            is_removed: self.function(it).program != newest,
            ..self.get_function_key(it)
        };
        let pairs = self.match_functions(&old.iter().map(known).collect::<Vec<_>>(), program);
        let pairs: Vec<_> = pairs.into_iter().map(|(position, new)| (old[position], new)).collect();
        let scripts = &mut self.linked.scripts;
        pairs.iter().for_each(|&(old, new)| scripts.assign(scripts.index(old), new));
        self.linked.programs[program.index()].functions().for_each(|new| scripts.ensure(new));
        pairs
    }

    fn carry_statics(&mut self, pairs: &[(FunctionId, FunctionId)]) {
        let mut carried: Vec<(Object, Object)> = Vec::new();
        for &(old, new) in pairs {
            let Some(from) = self.existing_statics(old) else { continue };
            let to = self.statics_of(new);
            self.heap.copy_members(from, to);
            self.heap.replace(from, to);
            let state = match self.linked.statics[old.index()] {
                StaticsState::Initialising => StaticsState::Incomplete,
                state => state,
            };
            let declared = self.function(old).statics.clone();
            self.adopt_statics(new, state, |name| !declared.contains(&name));
            carried.push((from, to));
        }
        for &(from, to) in &carried {
            if !self.has_declared_parent(from) {
                let successor =
                    |it| carried.iter().find(|pair| pair.0 == it).map_or(it, |pair| pair.1);
                // Where the new code's own parents rule this one out, they win.
                _ = self.set_static_parent(to, self.static_parent(from).map(successor));
            }
        }
    }
}
