//! What the host sees of generated code: `bundle()` and `load()`.

use super::{Options, Wrappers, number, wrappers};
use gml2rs_ir::{Bundle, Project};
use gml2rs_runtime::abi::ProjectData;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub fn items(
    bundle: &Bundle,
    modules: &[Ident],
    bodies: Vec<TokenStream>,
    options: Options,
) -> TokenStream {
    let startup = bundle.startup.iter().map(|program| number(program.0));
    let assets = bundle.assets.iter().map(|asset| {
        let (name, kind) = (&asset.name, format_ident!("{}", format!("{:?}", asset.kind)));
        let parent = asset.parent.as_deref().unwrap_or_default();
        quote!((#name, AssetKind::#kind, #parent))
    });
    let has_commands = !(bundle.command_files.is_empty() && bundle.commands.is_empty());
    let commands = has_commands.then(|| {
        let files = bundle.command_files.iter().map(|(path, text)| quote!((#path, #text)));
        let lines = bundle.commands.iter().map(|(position, line)| quote!((#position, #line)));
        quote!(.with_commands(&[#(#files),*], &[#(#lines),*]))
    });
    let project = bundle.project.as_ref().map(generate_project_data);
    let load = match (&bundle.programs[..], modules) {
        ([program], [module])
            if options.wrappers != Wrappers::None && bundle.startup.len() == 1 =>
        {
            wrappers::of_lone_program(program, module)
        }
        _ => quote! {
            /// Loads the programs and runs their start.
            #[allow(dead_code)]
            pub fn load(world: &mut ::gml2rs_runtime::World) -> ::std::result::Result<::std::vec::Vec<::gml2rs_runtime::Script>, ::gml2rs_runtime::Error> {
                world.load(&bundle())
            }
        },
    };
    let mods =
        (options.wrappers == Wrappers::OfEachMod).then(|| wrappers::of_mods(bundle, modules));
    quote! {
        #(
            // GML's names and its unused code are kept as they are.
            #[allow(unused, unused_comparisons, irrefutable_let_patterns, non_snake_case, non_upper_case_globals, clippy::all, clippy::pedantic, clippy::nursery)]
            mod #modules { #bodies }
        )*

        /// The compiled programs.
        #[allow(dead_code, unused_imports)]
        pub fn bundle() -> ::gml2rs_runtime::Bundle {
            use ::gml2rs_runtime::abi::AssetKind;
            ::gml2rs_runtime::Bundle::compiled(&[#(&#modules::PROGRAM),*], &[#(#startup),*], &[#(#assets),*]) #commands #project
        }

        #load
        #mods
    }
}

/// The call that attaches a project's data to its bundle.
fn generate_project_data(project: &Project) -> TokenStream {
    let ProjectData { configuration, game_speed, included_files, tags, room_size, layers } =
        &*project.data;
    let real = |real: &f64| {
        let bits = real.to_bits();
        quote!(f64::from_bits(#bits))
    };
    let (game_speed, room_size) = (real(game_speed), room_size.iter().map(real));
    let included_files = included_files.iter().map(|file| {
        let (path, source) = (&file.path, project.included_files_directory.join(&file.path));
        let source = source.to_string_lossy();
        // Build caches are keyed by this text, so it must change with the file's contents.
        let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(file.as_bytes());
        quote!({
            const _DIGEST: u64 = #digest;
            ::gml2rs_runtime::abi::IncludedFile::new(#path, ::std::include_bytes!(#source).as_slice())
        })
    });
    let tags = tags.iter().map(|(name, tags)| quote!((#name.into(), [#(#tags.into()),*].into())));
    let layers = layers.iter().map(|(name, depth)| {
        let depth = real(depth);
        quote!((#name.into(), #depth))
    });
    quote!(.with_project(::gml2rs_runtime::abi::ProjectData {
        configuration: #configuration.into(),
        game_speed: #game_speed,
        included_files: [#(#included_files),*].into(),
        tags: [#(#tags),*].into(),
        room_size: [#(#room_size),*],
        layers: [#(#layers),*].into(),
    }))
}
