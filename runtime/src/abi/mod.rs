//! All that generated code, the interpreters, the runner and the transpiler may use of the runtime:
//! the items listed here, and their `pub` methods. It changes freely between releases.
//!
//! Generated code imports this module's own items with a glob. Most functions take the state last,
//! so that calls nest as the GML does and Rust's order of evaluation is GML's.

pub mod bindings;
mod cold;
pub mod fallback;
pub mod fast;
mod interpreter_support;
pub mod snapshots;

pub use crate::heap::{Array, Object, Text};
pub use crate::program::image::{
    Asset, AssetKind, Dialect, FunctionImage, Image, ImportKind, ProgramKind, WaitImage,
};
pub use crate::program::project::{GameOptions, IncludedFile, ProjectData};
pub use crate::value::Value;
pub use crate::vm::State;
pub use crate::vm::code::{CompiledProgram, Program};
pub use crate::vm::heap_reads::Layout;
pub use crate::vm::members::Name;
pub use crate::vm::ops::Arithmetic::*;
pub use crate::vm::ops::Bitwise::*;
pub use crate::vm::ops::Comparison::*;
pub use crate::vm::scheduler::ResumePoint;
pub use cold::{Import, arg};
pub use fallback::Fallback;
pub use fast::{Classes, SlotTable};
pub use library::{call as lib, typed};

use crate::api::World;

/// The way from a [`World`] to what it wraps. [`State::as_world`] is the way back.
pub trait AsState {
    fn as_state(&self) -> &State;
    fn as_state_mut(&mut self) -> &mut State;
}

impl AsState for World {
    #[inline(always)]
    fn as_state(&self) -> &State {
        &self.inner
    }

    #[inline(always)]
    fn as_state_mut(&mut self) -> &mut State {
        &mut self.inner
    }
}

/// The signatures of library functions.
pub mod convert {
    pub use crate::vm::convert::{Effect, Type};
}

/// The names of the functions that hold a project's events.
pub mod events {
    pub use crate::engine::events::{
        EXTENSION_FINALIZERS, HANDLER_PREFIX, ROOM_CODE, ROOM_INSTANCES, TYPE_NAMES,
    };
}

pub mod heap {
    pub use crate::error::limits::DEFAULT_MEMORY_BYTES;
    pub use crate::heap::{ClassRole, Heap, MAX_LATE_FIELDS, MAX_OWNER_ID, Region};
    pub use crate::value::Unpacked;
}

pub mod instances {
    pub use crate::ntt::computed_properties::may_be_writable_property;
    pub use crate::vm::instances::{ALL, BUILT_IN_VARIABLES, field, is_plain_field};
    pub use crate::vm::scope::Target;
}

/// The built-in functions, variables and constants of both dialects.
pub mod library {
    pub use crate::library::{
        CONSTANTS, Constant, Function, Role, Variable, all, constant, find, find_project_variable,
        find_variable, list_sections, names,
    };

    /// Each function as it is written, for direct calls with typed arguments.
    pub mod typed {
        pub use crate::library::typed::*;
        pub use crate::ntt::library::typed::*;
    }

    /// Each function with the signature that every GML function has.
    pub mod call {
        pub use crate::library::call::*;
        pub use crate::ntt::library::call::*;
    }

    /// Each function's description.
    pub mod def {
        pub use crate::library::def::*;
        pub use crate::ntt::library::def::*;
    }
}

/// Nuclear Throne Together's command files, paths and objects.
pub mod ntt {
    pub use crate::ntt::custom_objects::is_custom_object;

    pub mod command {
        pub use crate::ntt::loading::command::{
            Command, MAX_DEPTH, MAX_RUNS, SNIPPET_TYPE, no_such_file, snippet_name, too_many_loads,
        };
    }

    pub mod paths {
        pub use crate::library::io::paths::normalised;
        pub use crate::ntt::loading::paths::{
            FileName, MAIN_FILES, command_paths, extension, is_mod, last_part, mod_paths, parent,
        };
    }
}

pub mod ops {
    pub use crate::value::numbers::{DEFAULT_EPSILON, quotient, remainder, truncate};
    pub use crate::vm::ops::{Arithmetic, Bitwise, Comparison};
}

/// What describes a program, besides the tables that generated code names.
pub mod program {
    pub use crate::program::image::{ResumeSignature, Source};
    pub use crate::program::project::DEFAULT_GAME_SPEED;
    pub use crate::value::{FunctionId, ProgramId};
    pub use crate::vm::code::{InterpretedProgram, Interpreter};
    pub use crate::vm::linker::ProgramInfo;
    pub use crate::vm::mock_host::MockHostHooks;
}
