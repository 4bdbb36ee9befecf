//! The runtime's layers: each directory of `runtime/src` uses only those before it in `LAYERS`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use syn::{ImplItem, Item, Type};

const LAYERS: [&str; 11] = [
    "value",
    "error",
    "heap",
    "program",
    "vm",
    "engine",
    "library",
    "ntt",
    "persistence",
    "api",
    "abi",
];

/// The fields of `State` whose types a higher layer supplies, each with that layer.
const HIGHER_FIELDS: [(&str, &str); 3] =
    [("engine", "engine"), ("library", "library"), ("loader", "ntt")];
/// It declares those fields, and passes them to the collector through a trait.
const STATE_FILE: &str = "vm/state.rs";

struct SourceFile {
    /// Relative to `runtime/src`.
    path: PathBuf,
    layer_index: usize,
    text: String,
}

fn get_source_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src")
}

fn find_layer_index(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == name)
}

fn read_source_files() -> Vec<SourceFile> {
    let root = get_source_directory();
    let mut files = Vec::new();
    for (layer_index, layer) in LAYERS.iter().enumerate() {
        for entry in walkdir::WalkDir::new(root.join(layer)).into_iter().map(Result::unwrap) {
            if entry.path().is_file() {
                let path = entry.path().strip_prefix(&root).unwrap().to_owned();
                let text = fs::read_to_string(entry.path()).unwrap();
                files.push(SourceFile { path, layer_index, text });
            }
        }
    }
    files
}

/// Flattens `stream`. Tokens include the bodies of macros, and exclude comments.
fn append_tokens(stream: TokenStream, tokens: &mut Vec<String>) {
    for tree in stream {
        match tree {
            TokenTree::Group(group) => {
                tokens.push(if group.delimiter() == Delimiter::Brace { "{" } else { "(" }.into());
                append_tokens(group.stream(), tokens);
                tokens.push(")".into());
            }
            other => tokens.push(other.to_string()),
        }
    }
}

/// The layers that define each inherent method, keyed by whether it is of `State` and by its name.
fn collect_method_layers(files: &[SourceFile]) -> BTreeMap<(bool, String), BTreeSet<usize>> {
    let mut layers = BTreeMap::<_, BTreeSet<_>>::new();
    for file in files {
        for item in syn::parse_file(&file.text).unwrap().items {
            let Item::Impl(block) = item else { continue };
            let is_state = matches!(&*block.self_ty, Type::Path(ty) if ty.path.is_ident("State"));
            for item in block.items.iter().filter(|_| block.trait_.is_none()) {
                if let ImplItem::Fn(method) = item {
                    let key = (is_state, method.sig.ident.to_string());
                    layers.entry(key).or_default().insert(file.layer_index);
                }
            }
        }
    }
    layers
}

fn find_violations(files: &[SourceFile]) -> BTreeSet<String> {
    let method_layers = collect_method_layers(files);
    let mut violations = BTreeSet::new();
    for file in files {
        let is_higher =
            |layer: &str| find_layer_index(layer).is_none_or(|it| it > file.layer_index);
        let find_lowest_layer = |is_state: bool, name: &str| {
            method_layers.get(&(is_state, name.to_owned()))?.first().copied()
        };
        let is_higher_method = |receiver: &str, name: &str| {
            let is_available = |it: Option<usize>| it.is_some_and(|it| it <= file.layer_index);
            let [on_state, on_other] = [true, false].map(|it| find_lowest_layer(it, name));
            // `w` is always the state, and `self` may be of any type.
            on_state.is_some()
                && !is_available(on_state)
                && (receiver == "w" || !is_available(on_other))
        };
        let is_higher_field = |name: &str| {
            file.path != Path::new(STATE_FILE)
                && HIGHER_FIELDS.iter().any(|(field, layer)| *field == name && is_higher(layer))
        };

        let mut tokens = Vec::new();
        append_tokens(file.text.parse().unwrap(), &mut tokens);
        let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
        for window in tokens.array_windows() {
            let usage = match *window {
                // This rejects `crate::{a, b}` and the root's re-exports too, which hide the layer.
                ["crate", ":", ":", layer] if is_higher(layer) => format!("crate::{layer}"),
                [receiver @ ("self" | "w"), ".", name, "("] if is_higher_method(receiver, name) => {
                    format!("State::{name}")
                }
                [_, ".", name, _] if is_higher_field(name) => format!("the field {name}"),
                _ => continue,
            };
            violations.insert(format!("{} uses {usage}", file.path.display()));
        }
        let depth = file.path.iter().count() - usize::from(file.path.ends_with("mod.rs"));
        if file.text.contains(&format!("\nuse {}", "super::".repeat(depth))) {
            violations.insert(format!("{} leaves its layer by `super`", file.path.display()));
        }
    }
    violations
}

#[test]
fn no_layer_uses_a_higher_one() {
    assert_eq!(find_violations(&read_source_files()), BTreeSet::new());
}

#[test]
fn the_source_directory_holds_only_the_layers_and_the_crate_root() {
    let entries = fs::read_dir(get_source_directory()).unwrap();
    let actual: BTreeSet<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let expected = LAYERS.into_iter().chain(["lib.rs"]).map(str::to_owned).collect();
    assert_eq!(actual, expected);
}

#[test]
fn each_kind_of_upward_dependency_is_detected() {
    let create_file = |path: &str, text: &str| SourceFile {
        path: path.into(),
        layer_index: find_layer_index(path.split('/').next().unwrap()).unwrap(),
        text: text.to_owned(),
    };
    let files = [
        create_file("engine/a.rs", "use crate::vm::State; impl State { fn draw(&self) {} }"),
        create_file("vm/import.rs", "use crate::engine::Event;"),
        create_file("vm/method.rs", "fn f(w: &State) { w.draw() }"),
        create_file("vm/field.rs", "fn f(w: &State) { w.library.timer }"),
        create_file("vm/mod.rs", "\nuse super::engine::Event;"),
    ];
    let actual: Vec<String> =
        find_violations(&files).into_iter().map(|it| it.replace('\\', "/")).collect();
    let expected = [
        "vm/field.rs uses the field library",
        "vm/import.rs uses crate::engine",
        "vm/method.rs uses State::draw",
        "vm/mod.rs leaves its layer by `super`",
    ];
    assert_eq!(actual, expected);
}

#[test]
fn only_the_abi_is_a_public_module() {
    let text = fs::read_to_string(get_source_directory().join("lib.rs")).unwrap();
    let public: Vec<&str> = text.lines().filter(|line| line.starts_with("pub ")).collect();
    assert_eq!(public, ["pub mod abi;", "pub use api::*;"]);
}

/// The layer order already keeps `abi::fast` from the general operations in `vm`.
#[test]
fn the_stack_vm_shares_no_fast_path_with_generated_code() {
    let interpreter = get_source_directory().join("../../transpiler/interpreter/src");
    let paths = walkdir::WalkDir::new(&interpreter)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file() && !path.starts_with(interpreter.join("tree")))
        .chain([get_source_directory().join("abi/interpreter_support.rs")]);
    for path in paths {
        let mut tokens = Vec::new();
        append_tokens(fs::read_to_string(&path).unwrap().parse().unwrap(), &mut tokens);
        let uses_fast = tokens.array_windows().any(|window| *window == ["fast", ":", ":"]);
        assert!(!uses_fast, "{} uses `fast`", path.display());
    }
}
