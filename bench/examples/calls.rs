//! The host that the `calls` section times: `calls DIRECTION COUNT` counts to COUNT by calls.

use gml2rs_runtime::{Instance, World};
use std::error::Error;
use std::hint::black_box;

#[gml2rs_macros::bindings]
mod host {
    pub fn host_add(a: f64, b: f64) -> f64 {
        a + b
    }
}

gml2rs_macros::gml! {
    mod script;
    api "examples/calls.rs";

    function add(a, b) {
        return a + b;
    }

    function make_counter() {
        return instance_create_depth(0, 0, 0, CustomObject, { total: 0 });
    }

    function count_in_host(count) {
        var total = 0;
        repeat (count) total = host_add(total, 1);
        return total;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, direction, count] = &arguments[..] else { Err("expected DIRECTION COUNT")? };
    let count: u32 = count.parse()?;

    let mut world = World::new();
    host::bind(&mut world)?;
    let script = script::load(&mut world)?;
    let by_name = world.scripts()[0];
    let total: f64 = match direction.as_str() {
        "handle" => {
            (0..count).try_fold(0.0, |sum, _| script.add(&mut world, sum, black_box(1.0)))?
        }
        "name" => {
            (0..count).try_fold(0.0, |sum, _| world.call(by_name, "add", (sum, black_box(1.0))))?
        }
        "variable" => {
            let instance: Instance = script.make_counter(&mut world)?;
            for _ in 0..count {
                let total: f64 = world.get(instance, "total")?;
                world.set(instance, "total", total + black_box(1.0))?;
            }
            world.get(instance, "total")?
        }
        _ => script.count_in_host(&mut world, f64::from(count))?,
    };
    println!("{total}");
    Ok(())
}
