//! The lines that come before a macro's GML or path. None of them could start a GML program.

use gml2rs_build::Dialect;
use gml2rs_project::parse_dialect;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token, Visibility};

syn::custom_keyword!(api);
syn::custom_keyword!(dialect);

#[derive(Default)]
pub(crate) struct Header {
    pub module: Option<(Visibility, Ident)>,
    pub api: Vec<LitStr>,
    pub dialect: Option<Dialect>,
}

pub(crate) struct Invocation {
    pub header: Header,
    pub rest: TokenStream,
}

impl Parse for Invocation {
    fn parse(input: ParseStream<'_>) -> syn::Result<Invocation> {
        let mut header = Header::default();
        loop {
            if header.module.is_none() && starts_module(input) {
                let visibility = input.parse()?;
                input.parse::<Token![mod]>()?;
                header.module = Some((visibility, input.parse()?));
            } else if input.peek(api) && input.peek2(LitStr) {
                input.parse::<api>()?;
                header.api.push(input.parse()?);
            } else if input.peek(dialect) && input.peek2(Ident) {
                input.parse::<dialect>()?;
                let name: Ident = input.parse()?;
                let error = || syn::Error::new(name.span(), "expected `legacy` or `modern`");
                header.dialect = Some(parse_dialect(&name.to_string()).ok_or_else(error)?);
            } else {
                return Ok(Invocation { header, rest: input.parse()? });
            }
            input.parse::<Token![;]>()?;
            // rustfmt turns `(mod name; "path")` into `(mod name;, "path")`.
            input.parse::<Option<Token![,]>>()?;
        }
    }
}

fn starts_module(input: ParseStream<'_>) -> bool {
    let ahead = input.fork();
    ahead.parse::<Visibility>().is_ok() && ahead.peek(Token![mod])
}

impl Header {
    /// Names the module after a file or folder, unless it has a name.
    pub fn name_after(&mut self, path: &LitStr) -> syn::Result<()> {
        if self.module.is_some() {
            return Ok(());
        }
        let written = path.value();
        let file = std::path::Path::new(&written).file_prefix().unwrap_or_default();
        let name = file.to_string_lossy().to_lowercase();
        let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        if syn::parse_str::<Ident>(&name).is_err() {
            let message = format!("`{name}` cannot name a module: put `mod name;` before the path");
            return Err(syn::Error::new(path.span(), message));
        }
        self.module = Some((Visibility::Inherited, Ident::new(&name, path.span())));
        Ok(())
    }

    /// Puts items in the module, if there is one. A game need not call all of them.
    pub fn wrap(&self, items: TokenStream) -> TokenStream {
        match &self.module {
            Some((visibility, name)) => {
                quote!(#[allow(dead_code)] #visibility mod #name { #items })
            }
            None => items,
        }
    }
}
