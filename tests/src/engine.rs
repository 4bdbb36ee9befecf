//! The ways to run a case.

use crate::Case;
use crate::native::Native;
use gml2rs::native::{Level, Options};
use gml2rs_project::on_large_stack;
use gml2rs_runner::{Outcome, RunOptions};
use std::path::Path;
use std::sync::Arc;

pub trait Engine: Send + Sync {
    /// Fails if the case does not compile.
    fn run(&self, case: &Case, settings: &RunOptions) -> Result<Outcome, String>;
}

/// Every engine, with the name that it has in a test's name.
pub fn engines(cases: &[Arc<Case>], cache: &Path) -> Vec<(&'static str, Arc<dyn Engine>)> {
    let native = |level| {
        let options = Options { level, optimise: level == Level::Budgeted, deny_warnings: true };
        Arc::new(Native::new(cases, options, cache))
    };
    vec![
        ("vm", Arc::new(gml2rs_interpreter::Engine::Vm)),
        ("tree", Arc::new(gml2rs_interpreter::Engine::Tree)),
        ("native", native(Level::Budgeted)),
        ("native_exhaustive", native(Level::Exhaustive)),
        ("native_without_fast_paths", native(Level::Generic)),
    ]
}

impl Engine for gml2rs_interpreter::Engine {
    fn run(&self, case: &Case, settings: &RunOptions) -> Result<Outcome, String> {
        on_large_stack(|| {
            Ok(gml2rs_runner::capture(&gml2rs_interpreter::bundle(&case.load()?, *self), settings))
        })
    }
}
