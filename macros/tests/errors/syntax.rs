gml2rs_macros::gml! {
    function first(a) {
        return a + ;
    }
    function second() {
        var 5 = 1;
    }
}

fn main() {}
