//! A program's tables, as the constant that the runtime links.

use super::syntax::join;
use gml2rs_runtime::abi::{FunctionImage, GameOptions, Image, WaitImage};

/// `repeated_names` follow the program's own, so that each has an inline cache of its own.
pub fn print_image(image: &Image<'_>, repeated_names: &[&str]) -> String {
    let Image { name, mod_type, kind, dialect, files, globals, top_level, digest, .. } = image;
    let options = match image.options {
        GameOptions::DEFAULT => "GameOptions::DEFAULT".to_owned(),
        options => format!("{options:?}"),
    };
    let imports =
        image.imports.iter().map(|(name, kind)| format!("({name:?}, ImportKind::{kind:?})"));
    let functions: String =
        image.functions.iter().map(|it| format!("            {},\n", print_function(it))).collect();
    let fields = [
        format!("name: {name:?}"),
        format!("mod_type: {mod_type:?}"),
        format!("kind: ProgramKind::{kind:?}"),
        format!("dialect: Dialect::{dialect:?}"),
        format!("files: &{files:?}"),
        format!("names: &{:?}", [image.names, repeated_names].concat()),
        format!("globals: &{globals:?}"),
        format!("classes: &[{}]", join(image.classes.iter().map(|fields| format!("&{fields:?}")))),
        format!("imports: &[{}]", join(imports)),
        format!("functions: &[\n{functions}        ]"),
        format!("top_level: &{top_level:?}"),
        format!("digest: {digest}"),
        format!("options: {options}"),
        format!("sets_epsilon: {}", image.sets_epsilon),
        format!("dynamic_calls_suspend: {}", image.dynamic_calls_suspend),
    ];
    format!("Image {{\n        {},\n    }}", fields.join(",\n        "))
}

/// Only what differs from a plain script function is written.
fn print_function(function: &FunctionImage<'_>) -> String {
    let FunctionImage {
        name,
        within,
        fingerprint,
        file,
        is_script,
        no_using,
        statics,
        methods,
        waits,
        class,
        parent,
    } = *function;
    let fields = [
        Some(format!("name: {name:?}")),
        (!within.is_empty()).then(|| format!("within: {within:?}")),
        (fingerprint != 0).then(|| format!("fingerprint: {fingerprint}")),
        (file != 0).then(|| format!("file: {file}")),
        (!is_script).then(|| "is_script: false".to_owned()),
        no_using.then(|| "no_using: true".to_owned()),
        (!statics.is_empty()).then(|| format!("statics: &{statics:?}")),
        (!methods.is_empty()).then(|| format!("methods: &{methods:?}")),
        (!waits.is_empty()).then(|| format!("waits: &[{}]", join(waits.iter().map(print_wait)))),
        class.map(|_| format!("class: {class:?}")),
        parent.map(|_| format!("parent: {parent:?}")),
    ];
    format!("FunctionImage {{ {}, ..FunctionImage::SCRIPT }}", join(fields.into_iter().flatten()))
}

fn print_wait(wait: &WaitImage<'_>) -> String {
    let WaitImage { site, locals, maybe_unset, with_depth, line, signature } = *wait;
    let fields = [
        Some(format!("site: {site:?}")),
        (!locals.is_empty()).then(|| format!("locals: &{locals:?}")),
        (!maybe_unset.is_empty()).then(|| format!("maybe_unset: &{maybe_unset:?}")),
        (with_depth != 0).then(|| format!("with_depth: {with_depth}")),
    ];
    let fields = join(fields.into_iter().flatten());
    format!("WaitImage {{ {fields}, ..WaitImage::at({line}, {:?}) }}", signature.to_array())
}
