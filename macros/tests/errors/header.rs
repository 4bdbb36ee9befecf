gml2rs_macros::gml! { mod 5; }
gml2rs_macros::gml! { dialect ancient; }
gml2rs_macros::gml! { api "game.api.gml" function f() {} }
gml2rs_macros::gml! { api "tests/scripts/broken.api.gml"; }

fn main() {}
