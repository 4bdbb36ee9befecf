//! The names, globals and imports of the program being built, each kept once.

use crate::{GlobalId, Import, ImportId, ImportKind, NameId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub(super) struct Tables {
    pub names: IndexSet<String, FxBuildHasher>,
    pub globals: IndexSet<NameId, FxBuildHasher>,
    pub imports: IndexSet<Import, FxBuildHasher>,
}

impl Tables {
    pub fn name(&mut self, text: &str) -> NameId {
        let known = self.names.get_index_of(text);
        NameId(known.unwrap_or_else(|| self.names.insert_full(text.to_owned()).0) as u32)
    }

    pub fn global(&mut self, name: &str) -> GlobalId {
        let name = self.name(name);
        GlobalId(self.globals.insert_full(name).0 as u32)
    }

    pub fn import(&mut self, name: &str, kind: ImportKind) -> ImportId {
        let name = name.to_owned();
        ImportId(self.imports.insert_full(Import { name, kind }).0 as u32)
    }
}
