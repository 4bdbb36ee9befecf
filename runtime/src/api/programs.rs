//! What a game does with a world: bind, load, call and step.

use super::World;
use crate::error::{Error, Fault};
use crate::program::context::{Identity, NO_PROGRAM, Script};
use crate::program::image::ImportKind;
use crate::value::{FunctionId, ProgramId, Value};
use crate::vm::State;
use crate::vm::calls::stack_position;
use crate::vm::code::{Bundle, CompiledProgram, Program};
use crate::vm::convert::{Arguments, Callable, FromGml, invoke};
use crate::vm::linker::{HostFunction, ProgramInfo, ProgramState};
use std::sync::Arc;

impl World {
    /// Gives a closure to a function that an API file declares. Bind it before loading the code that
    /// uses it. `#[bindings]` both declares and binds, and its calls are quicker.
    ///
    /// Its parameters are [`FromGml`] types, after an optional `&mut World` or `&World`, and its
    /// result is an [`IntoGml`](crate::IntoGml) type.
    pub fn bind<Marker>(
        &mut self,
        name: &str,
        function: impl Callable<Marker> + Send + Sync + 'static,
    ) {
        let owned = name.to_owned();
        let code: HostFunction = Arc::new(move |arguments, w| {
            w.run_host_code(|w| invoke(&function, &owned, arguments, w))
        });
        self.inner.bind_raw(name, ImportKind::HostFunction, code);
    }

    /// Loads a bundle and runs the top-level code and `init` of each program that starts.
    ///
    /// One program's error does not stop the others, which [`World::scripts`] then lists. It stays
    /// loaded too, unless it needs a name that is not bound.
    pub fn load(&mut self, bundle: &Bundle) -> Result<Vec<Script>, Error> {
        self.inner.host_call(|w| {
            w.define_assets(bundle)?;
            w.index_files(bundle);
            if bundle.project.is_some() {
                w.engine.project.data = bundle.project.clone();
            }
            let mut scripts = Vec::new();
            w.run_startup_commands(bundle, 0);
            for (started, index) in (1..).zip(&bundle.startup) {
                match w.start(&bundle.programs[*index]) {
                    Ok(program) => scripts.push(w.script_of(program)),
                    Err(error) => w.note_uncaught(error),
                }
                w.run_startup_commands(bundle, started);
                w.collect_between_threads();
            }
            Ok(scripts)
        })
    }

    /// Runs a program's `cleanup`, then drops it, its globals and its waiting scripts.
    pub fn unload(&mut self, script: Script) -> Result<(), Error> {
        self.inner.host_call(|w| {
            if w.known_program(script).is_none() {
                return Ok(());
            }
            w.stop(script.0);
            // Under a host function, the program's own code may still be running.
            if w.host.call_depth == 1 {
                w.drop_globals(script.0);
            }
            Ok(())
        })
    }

    /// The programs that are loaded, in load order.
    pub fn scripts(&self) -> Vec<Script> {
        self.inner.linked.loaded.iter().map(|program| self.inner.script_of(*program)).collect()
    }

    /// The loaded program with this name: its file's, without any suffix.
    pub fn script_named(&self, name: &str) -> Option<Script> {
        self.inner.find_loaded(|program| program.name == name)
    }

    /// The loaded mods of one type, such as `"weapon"` or `"mod"`, in the order of their names.
    pub fn mods(&self, mod_type: &str) -> Vec<Script> {
        let mod_type = crate::ntt::loading::paths::mod_type(mod_type).unwrap_or(mod_type);
        let mut mods = self.scripts();
        mods.retain(|script| self.inner.program(script.0).mod_type == mod_type);
        mods.sort_by_key(|script| &self.inner.program(script.0).name);
        mods
    }

    /// The name that [`script_named`](World::script_named) takes, if the program is loaded.
    pub fn script_name(&self, script: Script) -> Option<&str> {
        Some(&self.inner.program(self.inner.loaded_program(script).ok()?).name)
    }

    /// Calls the function `name` of each loaded script that has one, in load order. An error in one
    /// does not stop the others.
    pub fn fire(&mut self, name: &str, arguments: impl Arguments) -> Result<(), Error> {
        let call_each = |values: &[Value], w: &mut State| {
            w.for_each_collecting(w.linked.loaded.clone(), |w, program| {
                let function = w.find_script(program, name.as_bytes());
                if let Some(function) =
                    function.filter(|_| w.linked.programs[program.index()].loaded)
                {
                    w.run(function, values);
                    w.end_thread();
                }
            });
            Value::UNDEFINED
        };
        self.inner.attempt(|w| arguments.with_values(w, call_each).map(drop))
    }

    /// Runs one frame: resumes the scripts that are due, calls each program's `step`, then runs
    /// the instances' events and moves them.
    ///
    /// An error ends only the thread that it happens in, so the frame is always complete.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.inner.host.call_depth > 0 {
            return Err(Error::new("a frame cannot be run from inside a host function"));
        }
        self.inner.host_call(|w| {
            w.advance_clock();
            w.resume_due_threads();
            w.run_library_callbacks();
            for program in w.linked.loaded.clone() {
                let state = &w.linked.programs[program.index()];
                if let Some(step) = state.step.filter(|_| state.loaded) {
                    if !w.run_mock_host_step(program, step) {
                        w.run_event(step, w.host.scope);
                    }
                    w.collect_between_threads();
                }
            }
            w.step_instances();
            Ok(())
        })
    }

    /// Runs the draw events of the visible instances, deepest first.
    pub fn draw(&mut self) -> Result<(), Error> {
        self.inner.host_call(|w| {
            w.run_draw_events();
            Ok(())
        })
    }

    /// Runs one chat command, such as `/loadmod weapons/rifle.wep` or `/unloadmod tools`. Its
    /// path starts at the folder that was compiled.
    pub fn command(&mut self, line: &str) -> Result<(), Error> {
        self.inner.host_call(|w| {
            w.run_line(line, ("command", 1), &[String::new()]);
            Ok(())
        })
    }

    /// How many frames have run. At a time scale of 1, this is GML's `current_frame`.
    pub fn frame(&self) -> u64 {
        self.inner.scheduler.frame
    }

    /// How many scripts are waiting.
    pub fn waiting(&self) -> usize {
        self.inner.scheduler.thread_count
    }
}

impl State {
    fn find_loaded(&self, is_wanted: impl Fn(&ProgramInfo) -> bool) -> Option<Script> {
        let found = self.linked.loaded.iter().find(|program| is_wanted(self.program(**program)));
        found.map(|program| self.script_of(*program))
    }

    /// For typed wrappers: the loaded program that is `code`, or another version of it.
    pub fn find_compiled(&self, code: &CompiledProgram) -> Result<Script, Error> {
        let identity = Identity::of(&code.image);
        self.find_loaded(|program| program.identity == identity)
            .ok_or_else(|| Error::new(format!("`{}` is not loaded", code.image.name)))
    }

    #[inline]
    fn known_program(&self, script: Script) -> Option<&ProgramState> {
        self.linked.programs.get(script.0.index()).filter(|it| it.info.identity == script.1)
    }

    #[inline]
    pub(crate) fn loaded_program(&self, script: Script) -> Result<ProgramId, Error> {
        match self.known_program(script) {
            Some(program) if program.loaded => Ok(script.0),
            _ => Err(Error::new("the script is not loaded in this world")),
        }
    }

    pub(crate) fn call_script<R: FromGml>(
        &mut self,
        script: Script,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        let program = self.loaded_program(script)?;
        let function = self.find_script(program, name.as_bytes()).ok_or_else(|| {
            Error::new(format!("`{}` has no function `{name}`", self.program(program).name))
        })?;
        self.call_function(function, arguments)
    }

    /// For typed wrappers: calls function number `function` of `script`, which must be `code`.
    #[inline]
    pub fn call_compiled<R: FromGml>(
        &mut self,
        script: Script,
        code: &'static CompiledProgram,
        function: u32,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        let state = &self.linked.programs[self.loaded_program(script)?.index()];
        if !matches!(state.info.code, Program::Compiled(loaded) if std::ptr::eq(loaded, code)) {
            return self.call_reloaded(script, code, function, arguments);
        }
        self.call_function(state.context.functions + function, arguments)
    }

    /// A typed wrapper goes by name once the script's code has been replaced.
    #[cold]
    fn call_reloaded<R: FromGml>(
        &mut self,
        script: Script,
        code: &CompiledProgram,
        function: u32,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        self.call_script(script, code.image.functions[function as usize].name, arguments)
    }

    #[inline]
    fn call_function<R: FromGml>(
        &mut self,
        function: FunctionId,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        self.attempt(|w| {
            let result = arguments.with_values(w, |values, w| w.run(function, values).detach(w))?;
            w.result_of(function, result)
        })
    }

    /// Converts what `function` gave, unless it has failed.
    #[inline]
    pub(crate) fn result_of<R: FromGml>(
        &mut self,
        function: FunctionId,
        result: Value,
    ) -> Result<R, Fault> {
        if self.interrupted() {
            return Err(Fault::PENDING);
        }
        R::from_gml(result, self).map_err(|fault| self.wrong_result(function, result, fault))
    }

    #[cold]
    fn wrong_result(&self, function: FunctionId, result: Value, fault: Fault) -> Fault {
        let why = if result.is_undefined() { ", as when it waits or returns nothing" } else { "" };
        let name = &self.function(function).name;
        Fault::new(format!("the result of `{name}` {}{why}", fault.message()))
    }

    /// Every way into GML from the host. The result must hold no raw value.
    #[inline]
    pub fn host_call<T>(
        &mut self,
        work: impl FnOnce(&mut State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.host.call_depth == 0 {
            self.stack_limit = stack_position().saturating_sub(self.stack_budget);
            self.stop.clear();
        }
        self.host.call_depth += 1;
        let result = self.run_nested_host_call(work);
        if self.host.call_depth == 1 {
            self.instances.recently_destroyed.clear();
            self.replace_scopes(self.host.scope, self.host.scope);
            if self.context.program != NO_PROGRAM {
                self.switch_to(NO_PROGRAM);
            }
            self.save_open_files();
            if self.linked.has_unloaded {
                self.free_unused_programs();
            }
            self.collect_between_threads();
        }
        self.host.call_depth -= 1;
        if self.host.call_depth > 0 || self.host.uncaught.is_empty() {
            return result;
        }
        let mut errors = std::mem::take(&mut self.host.uncaught);
        errors.extend(result.err());
        Err(Error::first_of(errors).expect("some thread failed"))
    }

    fn drop_globals(&mut self, program: ProgramId) {
        let class = self.heap.class_id(self.program_globals(program));
        let unset = self.heap.new_object(class).value();
        for code in self.old_code_of(program).into_iter().chain([program]) {
            self.change_program(code, |state| state.context.globals = unset);
        }
        self.heap.request_collection();
    }
}
