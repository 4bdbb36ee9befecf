//! Starting and stopping programs.

use crate::error::Error;
use crate::program::image::{AssetKind, ProgramKind};
use crate::value::ProgramId;
use crate::vm::State;
use crate::vm::code::{Bundle, Program};

impl State {
    pub(crate) fn define_assets(&mut self, bundle: &Bundle) -> Result<(), Error> {
        for asset in &bundle.assets {
            self.define_asset(&asset.name, asset.kind);
        }
        self.define_asset("CustomObject", AssetKind::Object);
        for asset in &bundle.assets {
            if let Some(parent) = &asset.parent {
                let object = self.define_asset(&asset.name, AssetKind::Object);
                let parent = self.define_asset(parent, AssetKind::Object);
                self.set_object_parent(object, parent).map_err(|fault| self.error_from(fault))?;
            }
        }
        Ok(())
    }

    /// Links a program and runs its start. A mod replaces any other of its type and name.
    pub fn start(&mut self, code: &Program) -> Result<ProgramId, Error> {
        let program = self.link(code)?;
        let info = self.linked.programs[program.index()].info.clone();
        if info.kind == ProgramKind::Mod
            && let Some(old) = self.find_mod(info.mod_type.as_bytes(), info.name.as_bytes())
        {
            self.stop(old);
        }
        self.linked.programs[program.index()].loaded = true;
        self.linked.loaded.push(program);
        if info.kind == ProgramKind::Project {
            self.start_project(program);
        } else {
            let functions = info.top_level.iter().copied().chain(info.event("init"));
            self.for_each_collecting(functions, |w, function| w.run_event(function, w.host.scope));
        }
        Ok(program)
    }

    /// Runs a loaded program's `cleanup` and unloads it.
    pub fn stop(&mut self, program: ProgramId) {
        if !self.linked.programs.get(program.index()).is_some_and(|state| state.loaded) {
            return;
        }
        // A `cleanup` may unload or reload its own mod.
        let is_first =
            !std::mem::replace(&mut self.linked.programs[program.index()].stopping, true);
        if let Some(cleanup) = self.program(program).event("cleanup").filter(|_| is_first) {
            self.run_event(cleanup, self.host.scope);
        }
        if self.program(program).kind == ProgramKind::Project {
            self.stop_project(program);
        }
        self.linked.programs[program.index()].loaded = false;
        self.linked.loaded.retain(|other| *other != program);
        self.drop_unloaded_threads();
        self.linked.has_unloaded = true;
    }
}
