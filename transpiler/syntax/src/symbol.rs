//! Interned names and strings.

use crate::token::Keyword;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A name or the text of a string literal. Equal texts have equal symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(crate) u32);

/// The symbols of one program.
#[derive(Clone, Debug)]
pub struct Symbols {
    /// Starts with the keywords, in the order of [`Keyword::ALL`].
    texts: IndexSet<Box<str>, FxBuildHasher>,
}

impl Default for Symbols {
    fn default() -> Self {
        let keywords = Keyword::ALL.iter().map(|keyword| keyword.text().into());
        Self { texts: keywords.collect() }
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| Symbol(self.texts.insert_full(text.into()).0 as u32))
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.texts.get_index_of(text).map(|index| Symbol(index as u32))
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }
}
