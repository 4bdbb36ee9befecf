//! Rust identifiers for GML's names. Nothing else of a user's text becomes anything but a literal.

use proc_macro2::{Ident, Span};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_LENGTH: usize = 60;

/// Rust's keywords, and the values that generated code has in scope.
const RESERVED: &[&str] = &[
    "_",
    "Add",
    "And",
    "Array",
    "Divide",
    "Equal",
    "Err",
    "Greater",
    "GreaterOrEqual",
    "Import",
    "Less",
    "LessOrEqual",
    "Multiply",
    "Name",
    "None",
    "NotEqual",
    "Object",
    "Ok",
    "Or",
    "PROGRAM",
    "Quotient",
    "Remainder",
    "Self",
    "ShiftLeft",
    "ShiftRight",
    "Some",
    "Subtract",
    "Text",
    "Value",
    "Xor",
    "abstract",
    "arg",
    "args",
    "as",
    "async",
    "await",
    "become",
    "box",
    "break",
    "const",
    "continue",
    "crate",
    "do",
    "dyn",
    "else",
    "enum",
    "extern",
    "false",
    "final",
    "fn",
    "for",
    "gen",
    "if",
    "impl",
    "in",
    "let",
    "loop",
    "macro",
    "match",
    "mod",
    "move",
    "mut",
    "override",
    "priv",
    "pub",
    "ref",
    "region",
    "return",
    "roots",
    "self",
    "static",
    "struct",
    "super",
    "trait",
    "true",
    "try",
    "type",
    "typeof",
    "unsafe",
    "unsized",
    "use",
    "virtual",
    "w",
    "where",
    "while",
    "yield",
];

/// Gives out identifiers that differ from each other.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<String>,
    /// The last number put after each name.
    repeats: FxHashMap<String, u32>,
}

impl Names {
    pub fn fresh_ident(&mut self, requested: &str) -> Ident {
        Ident::new(&self.fresh(requested), Span::call_site())
    }

    pub fn fresh(&mut self, requested: &str) -> String {
        self.fresh_beside(requested, &Names::default())
    }

    /// One that hides nothing in `outer` either.
    pub fn fresh_beside(&mut self, requested: &str, outer: &Names) -> String {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let mut stem: String = requested.chars().take(MAX_LENGTH).map(plain).collect();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            stem.insert(0, '_');
        }
        if RESERVED.contains(&stem.as_str()) {
            stem.push('_');
        }
        let mut name = stem.clone();
        while outer.taken.contains(&name) || !self.taken.insert(name.clone()) {
            let repeat = self.repeats.entry(stem.clone()).or_insert(1);
            *repeat += 1;
            name = format!("{stem}_{repeat}");
        }
        name
    }
}
