#[gml2rs_macros::bindings]
mod signatures {
    pub async fn fetch() {}
    pub fn both(_: &mut gml2rs_runtime::World, _: &mut u32) {}
    #[gml(object)]
    pub struct Bandit(u8);
    #[gml(get)]
    fn private() {}
}

#[gml2rs_macros::bindings]
mod names {
    pub fn random() {}
}

#[gml2rs_macros::bindings]
mod parents {
    #[gml(object, parent = Enemy)]
    pub struct Bandit;
}

#[gml2rs_macros::bindings]
mod variables {
    #[gml(set)]
    pub fn set_points(_: u32) {}
}

#[gml2rs_macros::bindings]
mod arguments {
    pub fn shuffle(_: &mut Vec<f64>) {}
}

fn main() {}
