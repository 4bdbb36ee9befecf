//! Tells dependent build scripts where this crate's source is. The command line carries a copy.

fn main() {
    let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::metadata=source={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
