gml2rs_macros::gml! {
    mod fight;
    function damage(base, level) { return base * level; }
}

fn main() {
    let mut world = gml2rs_runtime::World::new();
    let fight = fight::load(&mut world).unwrap();
    let _: f64 = fight.damag(&mut world, 1, 2).unwrap();
}
