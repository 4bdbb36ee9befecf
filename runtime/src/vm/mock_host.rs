//! The points at which a run with no game steps in. An embedding game never has a mock host.

use super::State;
use super::linker::FunctionInfo;
use crate::error::Error;
use crate::heap::Text;
use crate::value::{FunctionId, ProgramId, Value};
use std::sync::Arc;

pub trait MockHostHooks: Send + Sync {
    /// The value of `owner.name`, where reading it would otherwise fail.
    fn variable(&self, w: &mut State, owner: Value, name: Text) -> Option<Value>;

    /// Runs a mod's `step` as its game would, or gives false to have it run as usual.
    fn step(&self, w: &mut State, program: ProgramId, function: FunctionId) -> bool;

    /// Whether an event or a waiting script may enter this function.
    fn may_start(&self, w: &State, function: FunctionId) -> bool;
}

impl State {
    #[inline]
    pub(crate) fn may_start(&self, function: FunctionId) -> bool {
        self.host.mock.as_ref().is_none_or(|mock_host| mock_host.may_start(self, function))
    }

    #[cold]
    pub(crate) fn ask_mock_host_for_variable(&mut self, owner: Value, name: Text) -> Option<Value> {
        self.host.mock.clone().filter(|_| !self.interrupted())?.variable(self, owner, name)
    }

    pub(crate) fn run_mock_host_step(&mut self, program: ProgramId, function: FunctionId) -> bool {
        self.host.mock.clone().is_some_and(|mock_host| mock_host.step(self, program, function))
    }
}

/// The state that the runner reads and sets.
impl State {
    pub fn set_mock_host(&mut self, host: Arc<dyn MockHostHooks>) {
        self.host.mock = Some(host);
    }

    pub fn get_current_program(&self) -> ProgramId {
        self.context.program
    }

    /// Returns `self` for code that the host calls.
    pub fn get_host_scope(&self) -> Value {
        self.host.scope
    }

    /// Counts unloaded programs too.
    pub fn get_program_count(&self) -> u32 {
        self.linked.programs.len() as u32
    }

    /// Returns the indexes of the loaded programs, in load order.
    pub fn get_loaded_programs(&self) -> &[ProgramId] {
        &self.linked.loaded
    }

    pub fn find_function_info(&self, function: FunctionId) -> Option<&FunctionInfo> {
        self.linked.functions.get(function.index())
    }

    pub fn get_last_uncaught_error(&self) -> Option<&Error> {
        self.host.uncaught.last()
    }
}
