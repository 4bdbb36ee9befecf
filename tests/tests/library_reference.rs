//! Keeps `docs/library.md` the same as what the library's definitions say.

use gml2rs_runtime::abi::convert::{Effect, Type};
use gml2rs_runtime::abi::library::{CONSTANTS, Function, Role, list_sections};
use std::fs;
use std::path::{Path, PathBuf};
use syn::{Attribute, Expr, ExprLit, FnArg, Item, ItemFn, Lit, Pat};

const REFRESH: &str = "UPDATE_DOCS=1 cargo test -p gml2rs-tests --test library_reference";

const INTRODUCTION: &str = "\
Every function is available on every engine, and as a value. `[name]` may be left out, and `...name`
takes any number of arguments. A numeral is accepted for a number, and a number for a string. Any
other wrong type is an error that `catch` can receive.

| Mark | Meaning |
|---|---|
| *mod API* | Scripts and mods have it. In a GameMaker project the name is free |
| *not in mods* | In a mod the name is the host's to declare |
| *in mods* | What the name means in a mod, in place of GameMaker's function |
| *in legacy files* | What the name means in the legacy dialect |
| *variable* | A built-in variable, read-only unless it is listed as *assigned* too |
";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn source_of(module: &str) -> syn::File {
    let endings = [format!("{module}.rs"), format!("{module}/mod.rs")];
    let directories = ["runtime/src/library", "runtime/src/ntt/library"].map(in_repository);
    let mut files = directories.into_iter().flat_map(walkdir::WalkDir::new).flatten();
    let file = files.find(|file| endings.iter().any(|ending| file.path().ends_with(ending)));
    syn::parse_file(&fs::read_to_string(file.unwrap().path()).unwrap()).unwrap()
}

fn doc_lines(attributes: &[Attribute]) -> Vec<String> {
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
        _ => None,
    };
    docs.filter_map(line).collect()
}

fn parameters(function: &Function, item: &ItemFn) -> String {
    let signature = &function.signature;
    let name = |input: &FnArg| match input {
        FnArg::Typed(typed) if let Pat::Ident(name) = &*typed.pat => name.ident.to_string(),
        _ => panic!("each parameter of `{function:?}` needs a plain name"),
    };
    let takes_world = signature.effect != Effect::Pure;
    let names: Vec<String> = item.sig.inputs.iter().skip(takes_world.into()).map(name).collect();
    let shown = names.iter().enumerate().map(|(index, name)| {
        let name = name.trim_matches('_');
        match signature.parameters.get(index) {
            None => format!("...{name}"),
            Some(_) if index >= signature.required() => format!("[{name}]"),
            Some(_) => name.to_owned(),
        }
    });
    shown.collect::<Vec<_>>().join(", ")
}

fn row(function: &Function, file: &syn::File) -> Option<String> {
    let mark = match function.role {
        Role::Compiler => return None,
        Role::Everyone => "",
        Role::ModApi => " *mod API*",
        Role::GameMaker => " *not in mods*",
        Role::Mods => " *in mods*",
        Role::Legacy => " *in legacy files*",
        Role::Getter => " *variable*",
        Role::Setter => " *assigned*",
    };
    let item = file.items.iter().find_map(|item| match item {
        Item::Fn(item) if item.sig.ident == function.rust_name => Some(item),
        _ => None,
    });
    let item = item.unwrap_or_else(|| panic!("`{function:?}` is not in the file that lists it"));
    let mut description = doc_lines(&item.attrs).join(" ").replace('|', "\\|");
    assert!(!description.is_empty(), "`{function:?}` needs a doc comment");
    if let [_, aliases @ ..] = function.names
        && !aliases.is_empty()
    {
        description += &format!(" Also `{}`.", aliases.join("`, `"));
    }
    let usage = match function.role {
        Role::Getter | Role::Setter => function.name().to_owned(),
        _ => format!("{}({})", function.name(), parameters(function, item)),
    };
    let result = match function.signature.result {
        Type::Undefined => "",
        Type::Any | Type::Other => "any",
        Type::Real | Type::OtherReal | Type::Whole | Type::Count => "real",
        Type::Int64 => "int64",
        Type::Bool => "bool",
        Type::String => "string",
        Type::Array => "array",
        Type::Struct => "struct",
    };
    Some(format!("| `{usage}`{mark} | {result} | {description} |\n"))
}

fn reference() -> String {
    let (mut contents, mut sections) = (Vec::new(), String::new());
    for (module, functions) in list_sections() {
        let file = source_of(module);
        let title = module[..1].to_uppercase() + &module[1..].replace('_', " ");
        contents.push(format!("[{title}](#{})", module.replace('_', "-")));
        sections += &format!("\n## {title}\n\n{}\n\n", doc_lines(&file.attrs).join("\n"));
        sections += "| Function | Result | Description |\n|---|---|---|\n";
        sections.extend(functions.iter().filter_map(|function| row(function, &file)));
    }
    sections += "\n## Constants\n\n| Topic | Names |\n|---|---|\n";
    for (topic, constants) in CONSTANTS {
        let names: Vec<&str> = constants.iter().map(|(name, _)| *name).collect();
        sections += &format!("| {topic} | `{}` |\n", names.join("`, `"));
    }
    format!(
        "# The library\n\nThis page is generated from `runtime/src/library` by\n`{REFRESH}`.\n\n\
         {INTRODUCTION}\n{},\n[Constants](#constants)\n{sections}",
        contents.join(",\n")
    )
}

#[test]
fn the_reference_is_up_to_date() {
    let (path, reference) = (in_repository("docs/library.md"), reference());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &reference).unwrap();
    }
    let written = fs::read_to_string(&path).unwrap();
    assert!(
        written.lines().eq(reference.lines()),
        "docs/library.md is out of date: run `{REFRESH}`"
    );
}

#[test]
fn no_name_has_two_meanings_for_one_role() {
    let mut seen = std::collections::HashSet::new();
    for function in gml2rs_runtime::abi::library::all() {
        for name in function.names {
            assert!(seen.insert((name, function.role)), "`{name}` is defined twice");
            assert_eq!(
                gml2rs_runtime::abi::library::constant(name),
                None,
                "`{name}` is a constant too"
            );
        }
    }
}
