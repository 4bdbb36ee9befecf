//! Typed Rust methods for GML's functions.

use super::names::Names;
use super::number;
use gml2rs_ir::{
    Bundle, Constant, Dialect, ExprKind, Function, Program, ProgramKind, StmtKind, walk_stmts,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// The longest tuple that the runtime takes as arguments.
const MAX_WRAPPED_PARAMETERS: usize = 12;

/// `Loaded`, with `load()` and `loaded()` that give one.
pub fn of_lone_program(program: &Program, module: &Ident) -> TokenStream {
    let wrapper = wrapper(&format_ident!("Loaded"), program, &quote!(#module::PROGRAM));
    let finder = finder(&format_ident!("loaded"), module, quote!(Loaded));
    quote! {
        #wrapper
        #finder

        /// Loads the script and runs its top-level code and `init`.
        #[allow(dead_code)]
        pub fn load(world: &mut ::gml2rs_runtime::World) -> ::std::result::Result<Loaded, ::gml2rs_runtime::Error> {
            world.load(&bundle()).map(|scripts| Loaded { script: scripts[0] })
        }
    }
}

/// A struct in `wrappers` and a function that gives one, both named as each mod's module is.
pub fn of_mods(bundle: &Bundle, modules: &[Ident]) -> TokenStream {
    let mods = || bundle.programs.iter().zip(modules).filter(|(it, _)| it.kind == ProgramKind::Mod);
    let wrappers = mods().map(|(it, name)| wrapper(name, it, &quote!(super::#name::PROGRAM)));
    let finders = mods().map(|(_, name)| finder(name, name, quote!(wrappers::#name)));
    quote! {
        /// A type for each mod, with a method for each of its functions.
        pub mod wrappers { #(#wrappers)* }

        #(#finders)*
    }
}

/// A struct with a method for each script function. `code` is the path of the compiled program.
fn wrapper(name: &Ident, program: &Program, code: &TokenStream) -> TokenStream {
    let mut names = Names::default();
    let methods = program.functions.iter().enumerate().filter_map(|(index, function)| {
        let count = function.declared_parameters.len().max(function.parameters as usize);
        if !function.is_script || function.class.is_some() || count > MAX_WRAPPED_PARAMETERS {
            return None;
        }
        let (name, index) = (names.fresh_ident(&function.name), number(index));
        let mut parameter_names = Names::default();
        let declared = function.declared_parameters.iter().cloned();
        let requested = declared.chain(
            (function.declared_parameters.len()..count).map(|index| format!("argument{index}")),
        );
        let parameters: Vec<Ident> =
            requested.map(|name| parameter_names.fresh_ident(&name)).collect();
        let (generics, result) = if returns_a_value(function) {
            (quote!(<R: ::gml2rs_runtime::FromGml>), quote!(R))
        } else {
            (quote!(), quote!(()))
        };
        let doc = format!(" Calls the GML function `{name}`.");
        Some(quote! {
            #[doc = #doc]
            #[inline]
            pub fn #name #generics(
                self,
                w: &mut ::gml2rs_runtime::World,
                #(#parameters: impl ::gml2rs_runtime::IntoGml,)*
            ) -> ::std::result::Result<#result, ::gml2rs_runtime::Error> {
                ::gml2rs_runtime::abi::AsState::as_state_mut(w).call_compiled(self.script, &#code, #index, (#(#parameters,)*))
            }
        })
    });
    quote! {
        /// The loaded script, with a method for each of its functions.
        #[derive(Clone, Copy, Debug)]
        #[allow(dead_code, non_camel_case_types)]
        pub struct #name {
            /// For the world's methods that take a script.
            pub script: ::gml2rs_runtime::Script,
        }

        impl ::std::convert::From<#name> for ::gml2rs_runtime::Script {
            fn from(loaded: #name) -> Self { loaded.script }
        }

        #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
        impl #name { #(#methods)* }
    }
}

fn finder(name: &Ident, module: &Ident, wrapper: TokenStream) -> TokenStream {
    quote! {
        /// Finds the script in a world that has loaded it, compiled or not.
        #[allow(dead_code, non_snake_case)]
        pub fn #name(world: &::gml2rs_runtime::World) -> ::std::result::Result<#wrapper, ::gml2rs_runtime::Error> {
            ::gml2rs_runtime::abi::AsState::as_state(world).find_compiled(&#module::PROGRAM).map(|script| #wrapper { script })
        }
    }
}

/// Whether any `return` gives more than its dialect's "no result".
fn returns_a_value(function: &Function) -> bool {
    let nothing =
        if function.dialect == Dialect::Legacy { Constant::Real(0.0) } else { Constant::Undefined };
    let mut returns = false;
    walk_stmts(&function.body, &mut |stmt| {
        if let StmtKind::Return(value) = &stmt.kind {
            returns |= !matches!(value.kind, ExprKind::Constant(constant) if constant == nothing);
        }
    });
    returns
}
