gml2rs_macros::gml! {
    mod names;
    /// Comments do not shift the errors after them.
    function round_down(a) { return flor(a); }
    function too_few() { return clamp(1); }
    function constant() { pi = 3; }
    function stray() { break; }
    function template(a) { return $"{sqrtt(a)}"; }
}

fn main() {}
