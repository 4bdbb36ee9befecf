//! Translates the mods to Rust, checked against the game's bindings.

fn main() -> Result<(), gml2rs_build::Error> {
    gml2rs_build::Build::new().api("src/bindings.rs").compile("mods")
}
