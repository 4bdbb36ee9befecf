//! Macros that put GML in Rust source, and Rust functions in GML's reach. The code that they make
//! needs the crate `gml2rs-runtime`.
//!
//! Those that take GML define `bundle()`, `load(&mut World)` and `loaded(&World)`. Paths are
//! relative to the package's folder.

#![deny(missing_docs)]

mod bindings;
mod expand;
mod header;
mod layout;

use expand::Expansion;
use header::{Header, Invocation};
use layout::Layout;
use proc_macro::TokenStream;
use quote::quote;
use syn::parse_macro_input;

/// Compiles the GML inside it to Rust.
///
/// ```
/// gml2rs_macros::gml! {
///     mod fight;
///     function damage(base, level) { return base * (1 + level / 10); }
/// }
///
/// let mut world = gml2rs_runtime::World::new();
/// let fight = fight::load(&mut world)?;
/// let hit: f64 = fight.damage(&mut world, 10, 5)?;
/// assert_eq!(hit, 15.0);
/// # Ok::<(), gml2rs_runtime::Error>(())
/// ```
///
/// The GML may follow these lines:
///
/// - `mod name;` or `pub mod name;` puts the items in a module.
/// - `api "path";` names a Rust file with [`bindings`](macro@bindings), an API file or a folder.
/// - `dialect legacy;` reads the code as a mod's `.gml` file is read.
///
/// Rust's lexer refuses `'text'`, backticks and a `\` outside a string. Put code that has them in
/// one raw string: `gml! { mod fight; r#" ... "# }`.
#[proc_macro]
pub fn gml(tokens: TokenStream) -> TokenStream {
    let Invocation { header, rest } = parse_macro_input!(tokens);
    let layout = match syn::parse2::<syn::LitStr>(rest.clone()) {
        Ok(literal) => Layout::of_string(&literal),
        Err(_) => Layout::of_tokens(rest.into()),
    };
    Expansion::of_text(&header, &layout).into_tokens(&header).into()
}

/// Compiles a script or a mod file into a module named after it, and again whenever it changes.
///
/// `include_gml!("scripts/fight.gml");` defines `fight::load`. The path may follow the same lines
/// as the code of [`gml!`].
#[proc_macro]
pub fn include_gml(tokens: TokenStream) -> TokenStream {
    with_path(tokens, |header, path| Ok(Expansion::of_file(header, path).into_tokens(header)))
}

/// Includes what `gml2rs_build::Build::compile` made of the same path in `build.rs`.
///
/// `include_mods!("mods");` defines `mods::load`, and `include_mods!(pub mod extra; "mods");`
/// chooses the module.
#[proc_macro]
pub fn include_mods(tokens: TokenStream) -> TokenStream {
    with_path(tokens, |header, path| {
        let refuse = |message: String| Err(syn::Error::new(path.span(), message));
        if !header.api.is_empty() || header.dialect.is_some() {
            return refuse("`api` and `dialect` belong on the `Build` in `build.rs`".into());
        }
        let root = gml2rs_build::root_file(path.value());
        let out_dir = std::env::var_os("OUT_DIR").map(std::path::PathBuf::from);
        if !out_dir.is_some_and(|out_dir| out_dir.join(&root).is_file()) {
            return refuse(format!(
                "this path was not compiled: call `gml2rs_build::compile({:?})` in `build.rs`",
                path.value()
            ));
        }
        Ok(header.wrap(quote!(::core::include!(
            ::core::concat!(::core::env!("OUT_DIR"), "/", #root)
        );)))
    })
}

/// Exposes a module's `pub` functions and constants to GML.
///
/// ```
/// #[gml2rs_macros::bindings]
/// mod game {
///     use gml2rs_runtime::Instance;
///
///     #[derive(Clone, Default)]
///     pub struct Score(pub u32);
///
///     pub const MAX_LIVES: u32 = 3;
///
///     #[gml(object)]
///     pub struct Bandit;
///
///     /// Scores for the instance that calls it.
///     pub fn award(score: &mut Score, #[gml(this)] _winner: Instance, points: Option<u32>) {
///         score.0 += points.unwrap_or(1);
///     }
/// }
///
/// let mut world = gml2rs_runtime::World::new();
/// world.set_state(game::Score::default());
/// game::bind(&mut world)?;
/// assert!(game::API.contains("award(?points:int)"));
/// # Ok::<(), gml2rs_runtime::Error>(())
/// ```
///
/// The module gains `bind(&mut World)`, and `API`, the text of an API file. To check scripts against
/// it, give the path of its Rust file as their `api`.
///
/// | Item | In GML |
/// | --- | --- |
/// | `pub fn` | A function. An `Err` result is an error that GML can catch |
/// | `#[gml(get)] pub fn score()` | A variable. One argument is its index |
/// | `#[gml(set)] pub fn set_score(value)` | Makes that variable writable |
/// | `pub const` | A constant |
/// | `#[gml(object, parent = Enemy)] pub struct Bandit;` | An object. The parent is optional |
/// | `#[gml(sprite)] pub struct sprBandit;` | An asset; also `sound`, `font` and so on |
/// | `#[gml(name = "...")]` on any of those | The same, under another name |
///
/// | Parameter | Receives |
/// | --- | --- |
/// | `T`, `&str`, `&[T]` | The next argument, for any `FromGml` type |
/// | `Option<T>` | The same, or `None` if it is `undefined` or left out |
/// | `#[gml(rest)] Vec<T>` | All remaining arguments |
/// | `#[gml(this)] T`, `#[gml(other)] T` | GML's `self` or `other` |
/// | `&State`, `&mut State` | The world's state of that type |
/// | `&World`, `&mut World` | The world, in place of a state |
#[proc_macro_attribute]
pub fn bindings(options: TokenStream, module: TokenStream) -> TokenStream {
    parse_macro_input!(options as syn::parse::Nothing);
    bindings::expand(parse_macro_input!(module)).into()
}

/// For the macros that take a header and a path.
fn with_path(
    tokens: TokenStream,
    expand: impl FnOnce(&Header, &syn::LitStr) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expanded = syn::parse(tokens).and_then(|Invocation { mut header, rest }| {
        let path = syn::parse2(rest)?;
        header.name_after(&path)?;
        expand(&header, &path)
    });
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}
