//! What a `#[bindings]` module declares.
//!
//! The macro and the reader of `.rs` API files share this parser, so the names that scripts are
//! checked against are the names that get bound.

mod api_text;
mod items;
mod signature;

pub use api_text::api_text;
pub use items::{Binding, Kind, parse};
pub use signature::{Parameter, Passing, Role, Signature};

use gml2rs_project::{ApiText, Options};
use std::path::Path;

/// Replaces each `.rs` path among the API files with what its modules declare.
///
/// In a macro, this must run on the macro's own thread, as all parsing of Rust must.
pub fn read_rust_files(options: &Options) -> Options {
    let is_rust = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("rs"));
    let mut options = options.clone();
    let rust = options.api.extract_if(.., |path| is_rust(path));
    options.api_texts.extend(rust.map(|file| ApiText { text: read_file(&file), file: Some(file) }));
    options
}

/// The API file that says the same as the modules of a Rust file.
pub fn read_file(path: &Path) -> Result<String, String> {
    let shown = path.display();
    let source =
        std::fs::read_to_string(path).map_err(|error| format!("cannot read `{shown}`: {error}"))?;
    let mut file =
        syn::parse_file(&source).map_err(|error| format!("`{shown}` is not Rust: {error}"))?;
    let mut texts = Vec::new();
    gather(&mut file.items, &mut texts).map_err(|error| format!("in `{shown}`: {error}"))?;
    if texts.is_empty() {
        return Err(format!("`{shown}` has no module with the attribute `#[bindings]`"));
    }
    Ok(texts.concat())
}

fn gather(items: &mut [syn::Item], texts: &mut Vec<String>) -> syn::Result<()> {
    for item in items {
        let syn::Item::Mod(module) = item else { continue };
        if module.attrs.iter().any(|attribute| last_name(attribute.path()) == "bindings") {
            texts.push(api_text(&parse(module)?));
        }
        module.content.iter_mut().try_for_each(|(_, items)| gather(items, texts))?;
    }
    Ok(())
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}
