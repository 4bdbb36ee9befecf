gml2rs_macros::gml! {
    function jump() { play_jump_noise(1); }
}

fn main() {}
