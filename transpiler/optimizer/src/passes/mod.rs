//! The passes, each of which transforms one function.

pub mod checkpoints;
pub mod control_flow;
pub mod dead_code;
mod devirtualize;
pub mod error_tests;
pub mod fold;
pub mod guards;
pub mod hints;
pub mod index_sums;
pub mod inline;
pub mod loop_invariants;
pub mod polls;
pub mod safepoints;
pub mod scopes;
pub mod specialize;
pub mod value_numbering;

use crate::analysis::{AbstractObject, Frequencies, LOOP_WEIGHT, Layouts, SetId, TypeFlow};
use crate::mir::{Function, Site, Type};
use gml2rs_ir::{FunctionId, Program};
use std::cell::RefCell;
use std::rc::Rc;

/// Code that is estimated to run fewer times than this stays generic.
pub const HOT_FREQUENCY: f64 = LOOP_WEIGHT;

/// What the passes know of the whole program.
pub struct Context<'a> {
    pub program: &'a Program,
    pub layouts: &'a Layouts<'a>,
    /// Passes intern further sets of objects.
    pub flow: RefCell<TypeFlow>,
    pub frequencies: Frequencies,
    /// The generic MIR of each function.
    pub functions: &'a [Function],
    /// The parameter types of each function that has a specialized version.
    pub signatures: Vec<Option<Vec<Type>>>,
}

impl Context<'_> {
    pub fn list_objects(&self, set: SetId) -> Rc<[AbstractObject]> {
        self.flow.borrow().sets.get(set)
    }

    pub fn intern_objects(&self, objects: impl IntoIterator<Item = AbstractObject>) -> SetId {
        self.flow.borrow_mut().sets.intern(objects)
    }

    /// The estimated number of executions of code inside `loop_depth` loops of `function`.
    pub fn estimate_frequency(&self, function: FunctionId, loop_depth: u32) -> f64 {
        self.frequencies.calls[function.index()] * LOOP_WEIGHT.powi(loop_depth as i32)
    }

    /// Whether code inside `loop_depth` loops of `function` is worth specializing.
    pub fn is_hot(&self, function: FunctionId, loop_depth: u32) -> bool {
        self.estimate_frequency(function, loop_depth) >= HOT_FREQUENCY
    }

    pub fn is_hot_site(&self, function: FunctionId, site: Site, loop_depth: u32) -> bool {
        !site.is_cold && self.is_hot(function, loop_depth)
    }
}
