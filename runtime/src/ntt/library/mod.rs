//! The built-in functions of the mod dialect.

use crate::library::{ModApiHooks, Section};
use crate::vm::State;

pub mod bound_scripts;
pub mod buffer_shorthands;
pub mod mod_collections;
#[cfg(feature = "files")]
pub mod mod_files;
pub mod mod_loading;
pub mod mods;

tables! {
    mods mod_loading bound_scripts mod_collections buffer_shorthands
    #[cfg(feature = "files")] mod_files
}

impl ModApiHooks for State {
    fn get_mod_sections() -> &'static [Section] {
        SECTIONS
    }
}
