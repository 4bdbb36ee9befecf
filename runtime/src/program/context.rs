//! A linked program's identity, and the offsets of its tables.

use super::image::{Dialect, Image};
use super::project::GameOptions;
use crate::heap::Object;
use crate::value::numbers::DEFAULT_EPSILON;
use crate::value::{ClassId, FunctionId, ProgramId, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

pub(crate) const NO_PROGRAM: ProgramId = ProgramId(u32::MAX);

/// Where the running program's tables start. Its code indexes from there with constants.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub program: ProgramId,
    pub names: u32,
    pub classes: ClassId,
    /// `classes` while static methods are as the source has them, and matches no header otherwise.
    pub dispatch: u64,
    pub functions: FunctionId,
    pub imports: u32,
    pub globals: Value,
    pub epsilon: f64,
    pub dialect: Dialect,
    pub dynamic_calls_suspend: bool,
    pub has_gamemaker_semantics: bool,
    pub options: GameOptions,
}

impl Context {
    /// Above every header, since no table has an offset with the top bit set.
    pub const NO_DISPATCH: u64 = 1 << 63;

    pub fn outside_programs(globals: Object) -> Context {
        Context { program: NO_PROGRAM, globals: globals.value(), ..Context::default() }
    }
}

impl Default for Context {
    fn default() -> Context {
        Context {
            program: NO_PROGRAM,
            names: 0,
            classes: ClassId(0),
            dispatch: Context::NO_DISPATCH,
            functions: FunctionId(0),
            imports: 0,
            globals: Value::UNDEFINED,
            epsilon: DEFAULT_EPSILON,
            dialect: Dialect::Modern,
            dynamic_calls_suspend: false,
            has_gamemaker_semantics: false,
            options: GameOptions::DEFAULT,
        }
    }
}

/// A loaded script, mod or project. It is valid in the world that loaded it, and in its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Script(#[doc(hidden)] pub ProgramId, pub(crate) Identity);

/// A hash of a program's type and name. After a rollback, another program can get its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity(u64);

impl Identity {
    pub fn of(image: &Image<'_>) -> Identity {
        Identity(FxBuildHasher.hash_one((image.mod_type, image.name)))
    }
}
