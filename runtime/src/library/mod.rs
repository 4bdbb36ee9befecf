//! GML's built-in functions, variables and constants.
//!
//! Each function is an ordinary typed Rust function with a row in its file's `functions!` table.
//! Its signature is all that the checker, the code generator and the interpreters know of it.

use crate::program::image::{Dialect, ProgramKind};
use crate::vm::State;
use crate::vm::code::Entry;
use crate::vm::convert::Signature;
use collections::{
    arrays, callbacks, copy_on_write, ds_grid, ds_grid_areas, ds_list, ds_map, ds_priority,
    ds_queue, ds_stack, ds_strings, name_hashes, structs, structures,
};
use instances::{
    activation, asset_tags, assets, collisions, events, instance_searches, movement, project,
};
use io::{buffer, buffer_values, filenames, output};
use math::{colours, geometry, maths, matrices, random};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use text::{formatting, string_edits, strings};
use time::{clock, time_sources};

/// Lists a file's functions: `rust_name`, then `= ["gml_name", "alias"]` if it has other names in
/// GML, then `for Role` if it is not for everyone.
macro_rules! functions {
    ($($function:ident $(= [$($name:literal),+])? $(for $role:ident)?),* $(,)?) => {
        pub(crate) mod typed {
            pub use super::{$($function),*};
        }

        pub(crate) mod call {$(
            #[inline(never)]
            pub fn $function(arguments: &[crate::value::Value], w: &mut crate::vm::State) -> crate::value::Value {
                crate::vm::convert::invoke(&super::$function, super::def::$function.name(), arguments, w)
            }
        )*}

        #[allow(non_upper_case_globals)]
        pub(crate) mod def {$(
            pub static $function: crate::library::Function = crate::library::Function {
                rust_name: stringify!($function),
                module: module_path!(),
                names: [$(&[$($name),+] as &[&str],)? &[stringify!($function)]][0],
                role: [$(crate::library::Role::$role,)? crate::library::Role::Everyone][0],
                signature: crate::vm::convert::signature_of(&super::$function),
                call: super::call::$function,
            };
        )*}

        pub(crate) static FUNCTIONS: &[&crate::library::Function] = &[$(&def::$function),*];
    };
}

/// An enum that a script chooses from by number. The text says what a wrong argument should be.
macro_rules! choices {
    ($(#[$doc:meta])* pub enum $name:ident: $wanted:literal { $($variant:ident = $number:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum $name { $($variant = $number),* }

        impl crate::vm::serialization::Saved for $name {
            fn write(&self, out: &mut crate::vm::serialization::Writer<'_>) {
                out.signed(*self as i64);
            }

            fn read(input: &mut crate::vm::serialization::Reader<'_>) -> crate::error::Result<$name> {
                match input.signed::<i64>()? {
                    $($number => Ok($name::$variant),)*
                    number => Err(crate::vm::serialization::corrupt_save(format_args!("{number} is not {}", $wanted))),
                }
            }
        }

        impl crate::vm::convert::FromGml for $name {
            #[inline(always)]
            fn from_gml(value: crate::value::Value, w: &mut crate::vm::State) -> crate::error::Result<$name> {
                match w.truncated(value) {
                    $(Some($number) => Ok($name::$variant),)*
                    _ => Err(w.expected($wanted, value)),
                }
            }
        }
    };
}

/// Gathers the files' tables.
macro_rules! tables {
    ($($(#[$feature:meta])? $module:ident)*) => {
        /// Each function as it is written, for direct calls with typed arguments.
        pub mod typed { $($(#[$feature])? pub use super::$module::typed::*;)* }
        /// Each function as an [`Entry`](crate::vm::code::Entry).
        pub mod call { $($(#[$feature])? pub use super::$module::call::*;)* }
        /// Each function's description.
        pub mod def { $($(#[$feature])? pub use super::$module::def::*;)* }

        /// Each file's name and its functions.
        pub(crate) static SECTIONS: &[crate::library::Section] = &[$($(#[$feature])? (stringify!($module), $module::FUNCTIONS)),*];
    };
}

pub mod builtin_indexes;
pub mod collections;
mod constants;
pub mod io;
pub mod math;
mod saved;
mod state;
pub mod text;
pub mod time;

mod memory;

#[cfg(feature = "files")]
#[cfg(all(feature = "files", feature = "json"))]
use io::files::saved_maps;
#[cfg(feature = "files")]
use io::files::{async_buffers, binary_files, ini_files, text_files};

pub mod instances;
pub mod language;
pub mod reflection;
mod termination;
mod types;
mod untyped_handles;
#[cfg(feature = "encoding")]
use io::encoding;
#[cfg(feature = "files")]
use io::files;
#[cfg(feature = "json")]
use text::json;
#[cfg(feature = "dates")]
use time::dates;

tables! {
    language copy_on_write
    maths geometry random types formatting strings string_edits arrays callbacks structs name_hashes reflection
    output instances activation instance_searches collisions movement events termination assets asset_tags project
    structures ds_list ds_map ds_grid ds_grid_areas ds_stack ds_queue ds_priority ds_strings
    buffer buffer_values colours matrices memory clock time_sources filenames
    #[cfg(feature = "dates")] dates
    #[cfg(feature = "encoding")] encoding
    #[cfg(feature = "json")] json
    #[cfg(feature = "files")] files
    #[cfg(feature = "files")] text_files
    #[cfg(feature = "files")] binary_files
    #[cfg(feature = "files")] ini_files
    #[cfg(feature = "files")] async_buffers
    #[cfg(all(feature = "files", feature = "json"))] saved_maps
}

pub use constants::{CONSTANTS, Constant, constant};
pub use instances::project::find_project_variable;
pub(crate) use state::LibraryState;
pub use time::clock::Clock;

/// Who sees a function, and as what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Everyone,
    /// The mod dialect's own. In a GameMaker project the name is free for other uses.
    ModApi,
    /// GameMaker's own. In a mod the name is the host's to declare.
    GameMaker,
    /// The meaning that mods get, where GameMaker has another.
    Mods,
    /// The meaning that legacy files get.
    Legacy,
    /// Only desugared code calls it.
    Compiler,
    /// Reads the built-in variable of this name.
    Getter,
    Setter,
}

pub struct Function {
    pub rust_name: &'static str,
    /// The path of the `def` module in its file.
    pub(crate) module: &'static str,
    pub names: &'static [&'static str],
    pub role: Role,
    pub signature: Signature,
    pub call: Entry,
}

impl Function {
    pub const fn name(&self) -> &'static str {
        self.names[0]
    }

    /// The name of its [`Section`].
    pub fn section(&self) -> &'static str {
        self.module.rsplit("::").nth(1).unwrap_or_default()
    }

    /// Whether it ends by calling GML on its caller's thread, and so is a dynamic call.
    pub fn shares_thread(&self) -> bool {
        [&def::script_execute, &def::script_execute_ext, &def::method_call].contains(&self)
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Function {}

impl std::hash::Hash for Function {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.rust_name.hash(state);
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.rust_name)
    }
}

/// A built-in global such as `current_frame`.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub get: &'static Function,
    pub set: Option<&'static Function>,
}

pub(crate) use saved::{PARTS, read_function, write_function};

/// A file's name and its functions.
pub type Section = (&'static str, &'static [&'static Function]);

/// The functions that `ntt` adds to the library.
pub(crate) trait ModApiHooks {
    fn get_mod_sections() -> &'static [Section];
}

pub fn list_sections() -> impl Iterator<Item = &'static Section> {
    SECTIONS.iter().chain(State::get_mod_sections())
}

pub fn all() -> impl Iterator<Item = &'static Function> {
    list_sections().flat_map(|(_, functions)| functions.iter().copied())
}

fn with_role(name: &str, role: Role) -> Option<&'static Function> {
    static BY_NAME: OnceLock<FxHashMap<&str, Vec<&Function>>> = OnceLock::new();
    let by_name = BY_NAME.get_or_init(|| {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for function in all() {
            function.names.iter().for_each(|name| by_name.entry(*name).or_default().push(function));
        }
        by_name
    });
    by_name.get(name)?.iter().copied().find(|function| function.role == role)
}

/// The function that `name` means in this kind of program and file.
pub fn find(name: &str, kind: ProgramKind, dialect: Dialect) -> Option<&'static Function> {
    let preferred = [
        (Role::Legacy, dialect == Dialect::Legacy),
        (Role::Mods, kind == ProgramKind::Mod),
        (Role::ModApi, kind != ProgramKind::Project),
        (Role::GameMaker, kind != ProgramKind::Mod),
    ];
    let roles = preferred.into_iter().filter_map(|(role, applies)| applies.then_some(role));
    roles.chain([Role::Everyone]).find_map(|role| with_role(name, role))
}

pub fn find_variable(name: &str) -> Option<Variable> {
    Some(Variable { get: with_role(name, Role::Getter)?, set: with_role(name, Role::Setter) })
}

pub(crate) fn by_rust_name(name: &str) -> Option<&'static Function> {
    all().find(|function| function.rust_name == name)
}

/// The name of every function that GML can call.
pub fn names() -> impl Iterator<Item = &'static str> {
    all()
        .filter(|function| matches!(function.role, Role::Everyone | Role::ModApi | Role::GameMaker))
        .flat_map(|function| function.names.iter().copied())
}
