//! Runs the transpiler for a macro, and gives rustc its code, errors and warnings.

use crate::header::Header;
use crate::layout::Layout;
use gml2rs_build::{bindings, generate};
use gml2rs_project::{Diagnostic, Input, LoadResult, Options, Style};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use std::path::{Path, PathBuf};

pub(crate) struct Expansion<'a> {
    loaded: LoadResult,
    layout: Option<&'a Layout>,
    /// Where a message goes that belongs to no token.
    fallback: Span,
}

fn package_folder() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

fn load(input: Input<'_>, header: &Header) -> LoadResult {
    let api = header.api.iter().map(|path| package_folder().join(path.value())).collect();
    let options = Options { api, dialect: header.dialect, ..Options::default() };
    gml2rs_project::load(input, &bindings::read_rust_files(&options))
}

impl<'a> Expansion<'a> {
    pub fn of_text(header: &Header, layout: &'a Layout) -> Expansion<'a> {
        let name = header.module.as_ref().map_or("script".into(), |(_, name)| name.to_string());
        let file = proc_macro::Span::call_site().file();
        let input = Input::Text {
            name: &name,
            file: &file,
            text: &layout.text,
            directory: &package_folder(),
        };
        Expansion { loaded: load(input, header), layout: Some(layout), fallback: layout.whole }
    }

    pub fn of_file(header: &Header, path: &syn::LitStr) -> Expansion<'a> {
        let file = package_folder().join(path.value());
        let mut loaded = LoadResult::default();
        if file.is_dir() {
            let error = Diagnostic::error("a macro cannot notice new files in a folder");
            loaded.diagnostics.push(error.with_help("use `build.rs` and `include_mods!`"));
        } else {
            loaded = load(Input::Path(&file), header);
        }
        Expansion { loaded, layout: None, fallback: path.span() }
    }

    pub fn into_tokens(self, header: &Header) -> TokenStream {
        let failed = self.loaded.bundle.is_none();
        let shown = self.loaded.diagnostics.iter().filter(|item| item.is_error() || !failed);
        let mut tokens: TokenStream = shown.map(|item| self.diagnostic(item)).collect();
        let files = self.loaded.files.iter().filter(|file| file.is_file());
        tokens.extend(files.map(|file| depend_on(file)));
        if let Some(bundle) = &self.loaded.bundle {
            let options = generate::Options {
                level: generate::Level::Budgeted,
                wrappers: generate::Wrappers::OfLoneProgram,
            };
            tokens.extend(header.wrap(generate::translate(bundle, &options).tokens()));
        }
        tokens
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> TokenStream {
        let (message, first, last) = match self.tokens_at(diagnostic) {
            Some((first, last)) => {
                let mut message = diagnostic.message.clone();
                message.extend(diagnostic.label.iter().map(|label| format!(": {label}")));
                message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
                (message, first.into(), last.into())
            }
            None => {
                let excerpt = diagnostic.render(&self.loaded.sources, Style::Plain);
                let package = package_folder().join("");
                let excerpt = excerpt.replace(&*package.to_string_lossy(), "");
                let message = excerpt.split_once(": ").map_or(&*excerpt, |(_level, rest)| rest);
                (message.to_owned(), self.fallback, self.fallback)
            }
        };
        if diagnostic.is_error() {
            let ends = [first, last].map(|span| quote_spanned!(span=> _));
            return syn::Error::new_spanned(quote!(#(#ends)*), message).into_compile_error();
        }
        // A deprecation is the only warning that a macro can cause on stable Rust.
        let use_of_it = quote_spanned!(first=> GML_WARNING);
        quote! {
            const _: () = {
                #[deprecated(note = #message)]
                const GML_WARNING: () = ();
                #use_of_it
            };
        }
    }

    fn tokens_at(&self, diagnostic: &Diagnostic) -> Option<(proc_macro::Span, proc_macro::Span)> {
        let (layout, span) = self.layout.zip(diagnostic.span)?;
        let is_inline = self.loaded.sources.file(span.file).text() == layout.text;
        layout.spans(span.range()).filter(|_| is_inline)
    }
}

/// Makes rustc, and so cargo, see the file as an input.
fn depend_on(file: &Path) -> TokenStream {
    let path = file.to_string_lossy();
    quote!(
        const _: &[u8] = ::core::include_bytes!(#path);
    )
}
