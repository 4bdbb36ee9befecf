//! Freeing unloaded programs and replaced code, once nothing refers to them.
//!
//! A method, a script reference, a struct or a waiting frame keeps its program. A plain number does
//! not, since instance ids share the range of script indexes. A save lists the programs, so this
//! runs only after an unload or a reload, and never at a time that depends on the collector.

use crate::heap::{ClassRole, Tracer};
use crate::program::context::{Context, Identity, NO_PROGRAM};
use crate::value::{ClassId, FunctionId, IdRange, ProgramId, RefKind, Value};
use crate::vm::State;
use crate::vm::linker::ProgramInfo;
use crate::vm::members::InlineCache;
use crate::vm::state::root_array;
use crate::vm::statics::StaticsState;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// How many replaced versions of a loaded program stay in any case. An edit may bring a function
/// back, as when an editor empties a file before writing it, and a recent save may wait in one.
const KEPT_VERSIONS: usize = 4;

/// Finds the programs that are in use.
struct Marker<'a> {
    w: &'a State,
    /// The program that declares each class, or `NO_PROGRAM`.
    class_owners: Vec<ProgramId>,
    is_used: Vec<bool>,
    /// Those in use whose variables have not been traced yet.
    pending: Vec<ProgramId>,
}

impl Marker<'_> {
    fn mark_program(&mut self, program: ProgramId) {
        if let Some(is_used @ false) = self.is_used.get_mut(program.index()) {
            *is_used = true;
            self.pending.push(program);
        }
    }

    fn mark_function(&mut self, function: FunctionId) {
        self.mark_program(self.w.function(function).program);
    }

    fn mark_class(&mut self, class: ClassId) {
        self.mark_program(self.class_owners[class.index()]);
        if let ClassRole::Constructed(function) | ClassRole::Statics(function) =
            self.w.heap.class_numbered(class).role
        {
            self.mark_function(function);
        }
    }

    #[inline]
    fn mark_value(&mut self, value: Value) {
        if let Some(object) = value.as_object() {
            self.mark_class(self.w.heap.class_id(object));
        } else if (value.as_method().is_some() || value.as_ref_of(RefKind::Script).is_some())
            && let Some((function, _)) = self.w.callable(value)
        {
            self.mark_function(function);
        }
    }
}

impl State {
    /// No GML may be running.
    #[cold]
    pub(crate) fn free_unused_programs(&mut self) {
        self.linked.has_unloaded = false;
        let is_used = self.find_used_programs();
        let programs = self.linked.list_programs();
        let is_unused = |it: &ProgramId| !is_used[it.index()] && !self.is_freed(*it);
        let mut unused: Vec<ProgramId> = programs.filter(is_unused).collect();
        if unused.is_empty() {
            return;
        }
        unused.iter().for_each(|program| self.drop_variables(*program));
        // No dead object or weak reference may outlast its class or its function.
        self.collect_from_host(true);

        // The last load of each name stays linked, for the host's `Script` and for a save to find.
        let started = self.linked.started.iter();
        let last_loads: FxHashMap<Identity, ProgramId> =
            started.map(|program| (self.program(*program).identity, *program)).collect();
        unused.retain(|&program| {
            let last_load = last_loads.get(&self.program(program).identity);
            self.linked.latest(program) != program || last_load.is_some_and(|it| *it != program)
        });
        self.linked.started.retain(|program| unused.binary_search(program).is_err());
        let empty = Arc::new(ProgramInfo::empty());
        unused.iter().for_each(|program| self.unlink(*program, &empty));
        // These caches hold the numbers of classes and functions, which will be reused.
        self.linked.inline_caches.iter_mut().for_each(|link| *link = InlineCache::new(link.symbol));
        self.linked.inherited.clear();
    }

    pub(crate) fn is_freed(&self, program: ProgramId) -> bool {
        self.linked.programs[program.index()].is_freed
    }

    fn find_used_programs(&mut self) -> Vec<bool> {
        // A program's globals and statics do not keep it in use, so they are left out of the roots.
        let programs = self.linked.programs.iter_mut();
        let globals: Vec<Value> =
            programs.map(|state| std::mem::take(&mut state.context.globals)).collect();
        let mut roots = Vec::new();
        self.with_roots(&mut [], |_, visit_roots| visit_roots(&mut |root| roots.push(*root)));
        for (state, globals) in self.linked.programs.iter_mut().zip(globals) {
            state.context.globals = globals;
        }
        let mut tracer = Tracer::new(&self.heap);
        tracer.mark_visited(self.statics);

        let mut marker = self.new_marker();
        let builtins = self.linked.builtins.values();
        roots.extend(builtins.filter_map(|it| Some(self.existing_statics(*it)?.value())));
        self.list_waiting_functions().for_each(|function| marker.mark_function(function));
        for &program in &self.linked.loaded {
            marker.mark_program(program);
            let recent = self.old_code_of(program).into_iter().take(KEPT_VERSIONS);
            recent.for_each(|old| marker.mark_program(old));
        }
        loop {
            for root in roots.drain(..) {
                tracer.trace(root, &mut |value| marker.mark_value(value));
            }
            let Some(program) = marker.pending.pop() else { return marker.is_used };
            let state = &self.linked.programs[program.index()];
            roots.push(state.context.globals);
            marker.mark_program(self.linked.latest(program));
            state.classes().for_each(|class| marker.mark_class(class));
            for function in state.functions() {
                marker.mark_function(self.linked.scripts.latest(function));
                roots.extend(self.existing_statics(function).map(|statics| statics.value()));
            }
        }
    }

    fn new_marker(&self) -> Marker<'_> {
        let mut class_owners = vec![NO_PROGRAM; self.heap.class_count() as usize];
        for (program, state) in self.linked.list_programs().zip(&self.linked.programs) {
            state.classes_with_globals().for_each(|class| class_owners[class.index()] = program);
        }
        let is_used = vec![false; self.linked.programs.len()];
        Marker { w: self, class_owners, is_used, pending: Vec::new() }
    }

    /// Leaves a program's globals and statics as if it had just been linked.
    fn drop_variables(&mut self, program: ProgramId) {
        let state = &mut self.linked.programs[program.index()];
        // Replaced code is about to be unlinked, and its globals are not its own.
        state.context.globals = match state.replaced_by {
            Some(_) => self.linked.outside.globals,
            None => self.heap.new_object(state.classes_with_globals().start()).value(),
        };
        (state.unsettled, state.context.dispatch) = (0, state.context.classes.0.into());
        let (functions, statics) = (state.functions(), root_array(self.statics));
        self.linked.kept_statics.retain(|(function, ..)| !functions.includes(*function));
        for function in functions.map(FunctionId::index) {
            self.linked.statics[function] = StaticsState::Fresh;
            if function < self.heap.array_len(statics) {
                self.heap.store(self.heap.array_span(statics).0 + function, Value::ZERO);
            }
        }
    }

    /// Releases a program's entries in each table. Its number and script indexes are not reused, so
    /// a stale one never leads to other code.
    fn unlink(&mut self, program: ProgramId, empty: &Arc<ProgramInfo>) {
        let linked = &mut self.linked;
        let state = &mut linked.programs[program.index()];
        let Context { names, imports, .. } = state.context;
        state.info.code.with_image(|image| {
            linked.free_inline_caches.release(names..names + image.names.len() as u32);
            linked.free_imports.release(imports..imports + image.imports.len() as u32);
        });
        linked.free_functions.release(state.functions().into_numbers());
        for function in state.functions() {
            linked.scripts.remove_function(function);
            Arc::make_mut(&mut linked.functions)[function.index()].program = NO_PROGRAM;
            if let Some(class) = Arc::make_mut(&mut linked.statics_classes).remove(&function) {
                self.heap.release_classes(IdRange::new(class, 1));
            }
        }
        self.heap.release_classes(state.classes_with_globals());
        self.heap.release_outside(std::mem::take(&mut state.charged_bytes));
        state.context = Context { program, ..linked.outside };
        (state.info, state.step, state.replaced_by) = (empty.clone(), None, None);
        state.is_freed = true;
    }
}
