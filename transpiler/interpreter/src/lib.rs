//! Interpreters for GML on the gml2rs runtime: a stack VM and a closure tree.
//!
//! Both read the IR as it is, and leave every operator and library function to the runtime.
//!
//! Short cuts are inlined only in optimised builds. Elsewhere each copy would have stack slots of
//! its own, and GML would run out of stack after a few dozen calls.

#![deny(missing_docs)]

mod access;
mod activation;
mod call;
mod listing;
mod names;
mod program;
mod run_time;
mod simple;
mod tree;
mod vm;
mod watch;

#[doc(hidden)]
pub use listing::{file_listings, listing};
pub use run_time::{for_run_time, install};
pub use watch::Watcher;

use gml2rs_ir as ir;
use gml2rs_runtime::abi::program::Source;
use gml2rs_runtime::{Bundle, abi};
use program::Interpreter;
use std::sync::Arc;

/// Which interpreter runs a function that does not choose for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// The stack VM. Functions under `#pragma fast` run on the closure tree.
    Vm,
    /// The closure tree. Functions that can suspend run on the stack VM.
    Tree,
}

impl Engine {
    fn for_function(self, function: &ir::Function) -> Engine {
        let wants_tree = self == Engine::Tree || function.fast;
        if wants_tree && function.resume_points.is_empty() { Engine::Tree } else { Engine::Vm }
    }
}

/// Prepares every program of a bundle for [`World::load`](gml2rs_runtime::World::load).
///
/// This recurses on the code, so deeply nested code needs a large stack.
#[doc(hidden)]
pub fn bundle(ir: &ir::Bundle, engine: Engine) -> Bundle {
    Bundle {
        programs: ir.programs.iter().map(|each| program(each, engine, None)).collect(),
        startup: ir.startup.iter().map(|program| program.index()).collect(),
        assets: ir.runtime_assets(),
        command_files: ir.command_files.clone(),
        commands: ir.commands.clone(),
        project: ir.project.as_ref().map(|project| project.data.clone()),
        interpreter: ir.run_time_api.as_ref().map(|api| for_run_time(engine, api)),
    }
}

fn program(ir: &ir::Program, engine: Engine, source: Option<&Source<'_>>) -> abi::Program {
    abi::Program::Interpreted(Arc::new(Interpreter::new(ir, engine, source)))
}
