#![deny(deprecated)]

gml2rs_macros::gml! {
    mod warned;
    api "tests/scripts/game.api.gml";
    function jump() { sound_play(); }
}

fn main() {}
