gml2rs_macros::gml! {
    mod raw;
    r#"
    function round_down(a) { return flor(a); }
    "#
}

fn main() {}
