//! Whole-program analyses. Their results are predictions: a wrong one costs time, and nothing else.

mod arithmetic;
mod frequency;
mod layout;
mod objects;
mod prediction;
mod type_flow;

pub use arithmetic::is_exact;
pub use frequency::{Frequencies, LOOP_WEIGHT};
pub use layout::{Layouts, Slot};
pub use objects::{AbstractObject, Growth, ObjectSets, SetId};
pub use prediction::{Kinds, Prediction};
pub use type_flow::{TypeFlow, analyze_types};
