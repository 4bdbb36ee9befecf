gml2rs_macros::include_gml!("tests/scripts/broken.gml");
gml2rs_macros::include_gml!("tests/scripts/9 lives.gml");
gml2rs_macros::include_gml!("Cargo.toml");
gml2rs_macros::include_gml!("tests/scripts");
gml2rs_macros::include_mods!("mods");

fn main() {}
