//! Puts the source of the runtime and the interpreter in the executable, since an installed one has
//! no checkout.

#[path = "src/native/lock_file.rs"]
mod lock_file;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};
use toml::Table;
use walkdir::WalkDir;

const PREFIX: &str = "gml2rs-";

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn source_of(name: &str) -> Result<PathBuf, env::VarError> {
    env::var(format!("DEP_GML2RS_{}_SOURCE", name.to_uppercase())).map(PathBuf::from)
}

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let lock = lock_file::find_lock_file(Path::new(&env::var("CARGO_MANIFEST_DIR")?))?;
    watch(&lock);
    fs::write(out.join("lock.toml"), fs::read(lock)?)?;

    fs::write(out.join("runtime.rs"), table_of_files(&["runtime", "runner"], &out)?)?;
    Ok(fs::write(
        out.join("interpreter.rs"),
        table_of_files(&["syntax", "ir", "project", "interpreter"], &out)?,
    )?)
}

/// Rust for a slice of paths and contents, with each crate in a folder of its name.
fn table_of_files(crates: &[&str], out: &Path) -> Result<String, Box<dyn Error>> {
    let mut rows = String::new();
    for name in crates {
        let (source, folder) = (source_of(name)?, PathBuf::from(format!("{PREFIX}{name}")));
        let manifest = out.join(format!("{name}.toml"));
        fs::write(&manifest, standalone_manifest(name, &source)?)?;
        let mut files = vec![(folder.join("Cargo.toml"), manifest)];
        watch(&source.join("src"));
        for entry in WalkDir::new(source.join("src")).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                files.push((folder.join(path.strip_prefix(&source)?), path));
            }
        }
        for (name, path) in files {
            rows += &format!("({name:?}, include_bytes!({path:?})),\n");
        }
    }
    Ok(format!("&[\n{rows}]\n"))
}

/// A crate's manifest, free of its workspace.
fn standalone_manifest(name: &str, source: &Path) -> Result<String, Box<dyn Error>> {
    let (version, rust) = (env::var("CARGO_PKG_VERSION")?, env::var("CARGO_PKG_RUST_VERSION")?);
    let mut manifest: Table = format!(
        r#"[package]
        name = "{PREFIX}{name}"
        version = "{version}"
        edition = "2024"
        rust-version = "{rust}""#
    )
    .parse()?;
    watch(&source.join("Cargo.toml"));
    let original: Table = fs::read_to_string(source.join("Cargo.toml"))?.parse()?;
    let kept = ["dependencies", "features", "target"];
    manifest.extend(original.into_iter().filter(|(key, _)| kept.contains(&key.as_str())));
    let dependencies = manifest.get_mut("dependencies").and_then(|it| it.as_table_mut());
    for (name, dependency) in dependencies.into_iter().flatten() {
        if name.starts_with(PREFIX) {
            *dependency = format!(r#"path = "../{name}""#).parse::<Table>()?.into();
        }
    }
    Ok(manifest.to_string())
}
