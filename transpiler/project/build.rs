//! Tells dependent build scripts where this crate's source is. The command line carries a copy.

fn main() {
    let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::metadata=source={folder}");
    // The whole path, so that a checkout that was moved or copied runs this again.
    println!("cargo::rerun-if-changed={folder}/build.rs");
}
