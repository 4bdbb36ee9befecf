//! The state of running GML, and the semantics of the language: operators, members, calls, statics,
//! `with`, unwinding and coroutines.

pub mod calls;
pub mod code;
pub mod convert;
pub mod format;
pub mod function_matching;
pub mod heap_reads;
pub mod hooks;
pub mod host;
pub mod instances;
pub mod linker;
pub mod members;
pub mod mock_host;
pub mod ops;
pub mod programs;
pub mod scheduler;
pub mod scope;
pub mod serialization;
pub mod state;
pub mod statics;
pub mod stop;
pub mod unwinding;

pub use state::State;
