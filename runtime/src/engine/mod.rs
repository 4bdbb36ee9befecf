//! The game engine: instances, events, motion and the lifecycle of programs.

use crate::heap::Heap;
use crate::vm::State;
use crate::vm::hooks::{EngineLayer, Subsystem};

pub mod appearance;
pub mod events;
pub mod hooks;
pub mod instances;
pub mod motion;
pub mod programs;
pub mod project;
pub mod timelines;

#[derive(Clone, Default)]
pub(crate) struct EngineState {
    pub events: events::Events,
    pub project: project::ProjectState,
    pub appearance: appearance::Appearance,
    pub timelines: timelines::Timelines,
}

impl EngineLayer for State {
    type Data = EngineState;
}

impl Subsystem for EngineState {
    fn new(_: &mut Heap) -> EngineState {
        EngineState::default()
    }
}
