//! Expands `#[bindings]`: the module as it was written, with `API` and `bind` added.

use gml2rs_build::bindings::{self, Binding, Kind, Passing, Role, Signature};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, ItemMod};

/// The generated code's own variables, which no constant of the module can capture.
fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

pub(crate) fn expand(mut module: ItemMod) -> TokenStream {
    let (bindings, errors) = match bindings::parse(&mut module) {
        Ok(bindings) => (bindings, None),
        Err(errors) => (Vec::new(), Some(errors.into_compile_error())),
    };
    let (api, w) = (bindings::api_text(&bindings), local("world"));
    let (assets, others): (Vec<_>, Vec<_>) =
        bindings.iter().partition(|binding| matches!(binding.kind, Kind::Asset(..)));
    let (entries, definitions) = (others.into_iter().map(entry), assets.iter().map(|it| asset(it)));
    let names = assets.iter().map(|Binding { name, ident, conditions, .. }| {
        quote! {
            #conditions
            impl ::core::convert::AsRef<str> for #ident {
                fn as_ref(&self) -> &str { #name }
            }
        }
    });
    let added = quote! {
        /// What this module declares, as the text of an API file.
        pub const API: &str = #api;

        /// Binds this module's names. Call it before loading the code that uses them.
        pub fn bind(#w: &mut ::gml2rs_runtime::World) -> ::core::result::Result<(), ::gml2rs_runtime::Error> {
            ::gml2rs_runtime::abi::bindings::declare(API, &[#(#entries),*], ::gml2rs_runtime::abi::AsState::as_state_mut(#w));
            #(#definitions)*
            ::core::result::Result::Ok(())
        }

        #(#names)*
    };
    if let Some((_, items)) = &mut module.content {
        items.push(syn::Item::Verbatim(added));
    }
    // GML has its own customs for names, and Rust need not use all that GML does.
    quote! {
        #[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals)]
        #module
        #errors
    }
}

fn asset(Binding { name, kind, conditions, .. }: &Binding) -> TokenStream {
    let w = local("world");
    match kind {
        Kind::Asset(_, Some(parent)) => {
            quote!(#conditions #w.define_object(#name, ::core::option::Option::Some(#parent))?;)
        }
        Kind::Asset(kind, None) => {
            let kind = format_ident!("{}", format!("{kind:?}"));
            quote!(#conditions ::gml2rs_runtime::abi::AsState::as_state_mut(#w).define_asset(#name, ::gml2rs_runtime::abi::bindings::AssetKind::#kind);)
        }
        _ => TokenStream::new(),
    }
}

/// A row for `declare`. A literal constant has one too, which costs nothing and keeps this short.
fn entry(Binding { name, ident, conditions, kind, .. }: &Binding) -> TokenStream {
    let (arguments, w) = (local("arguments"), local("world"));
    // A result that does not convert is then reported at its function.
    let result = Ident::new("__result", Span::mixed_site().located_at(ident.span()));
    let (import, signature) = match kind {
        Kind::Function(signature) => (quote!(HostFunction), Some(signature)),
        Kind::Getter(signature) => (quote!(HostGetter), Some(signature)),
        Kind::Setter(signature) => (quote!(HostSetter), Some(signature)),
        Kind::Constant(_) | Kind::Asset(..) => (quote!(HostGetter), None),
    };
    let required = signature.map_or(0, Signature::required);
    let value = signature.map_or(quote!(self::#ident), |signature| call(ident, signature));
    let converted = quote_spanned!(ident.span()=> ::gml2rs_runtime::IntoGml::into_gml(#result, #w));
    quote! {
        #conditions
        (#name, ::gml2rs_runtime::abi::bindings::ImportKind::#import, |#arguments, #w| {
            ::gml2rs_runtime::abi::bindings::guarded(#name, #required, #arguments, #w, |#w| {
                let #result = #value;
                #converted
            })
        })
    }
}

/// Converts the arguments, then calls the function.
fn call(function: &Ident, signature: &Signature) -> TokenStream {
    let (arguments, w, door) =
        (local("arguments"), local("world"), quote!(::gml2rs_runtime::abi::bindings));
    let (mut conversions, mut passed, mut index) = (Vec::new(), Vec::new(), 0usize);
    for (position, parameter) in signature.parameters.iter().enumerate() {
        let (owned, value) = (&parameter.owned, local(&format!("value{position}")));
        passed.push(match (parameter.role, parameter.passing) {
            (Role::World, _) => quote!(#w.as_world_mut()),
            (Role::State { mutable: true }, _) => quote!(#w.as_world_mut().state_mut::<#owned>()?),
            (Role::State { mutable: false }, _) => quote!(#w.as_world().state::<#owned>()?),
            (_, Passing::Moved) => quote!(#value),
            (_, Passing::Borrowed) => quote!(&#value),
            (_, Passing::BorrowedInOption) => {
                quote!(#value.as_ref().map(::core::borrow::Borrow::borrow))
            }
        });
        let converted = match parameter.role {
            Role::World | Role::State { .. } => continue,
            Role::This => quote!(this::<#owned>(#w)),
            Role::Other => quote!(other::<#owned>(#w)),
            Role::Rest => quote_spanned!(owned.span()=> rest(#arguments, #index, #w)),
            Role::Required | Role::Optional => quote!(argument::<#owned>(#arguments, #index, #w)),
        };
        index += usize::from(matches!(parameter.role, Role::Required | Role::Optional));
        conversions.push(quote!(let #value: #owned = #door::#converted?;));
    }
    let mut call = quote!(self::#function(#(#passed),*));
    call = match signature.result {
        Passing::Moved => call,
        Passing::Borrowed => quote!(::std::borrow::ToOwned::to_owned(#call)),
        Passing::BorrowedInOption => quote!(#call.map(::std::borrow::ToOwned::to_owned)),
    };
    if signature.parameters.iter().any(|parameter| parameter.role == Role::World) {
        call = quote!(#w.run_host_code(|#w| #call));
    }
    quote!({ #(#conversions)* #call })
}
