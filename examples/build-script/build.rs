//! Translates the mods to Rust whenever one of them changes.

fn main() -> Result<(), gml2rs_build::Error> {
    gml2rs_build::Build::new().api("src/main.rs").mod_wrappers(true).compile("mods")
}
