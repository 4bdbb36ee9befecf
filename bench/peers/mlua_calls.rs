//! `examples/calls.rs` with mlua. Only the `calls` section builds it, outside the workspace.

use mlua::{Function, Lua, ObjectLike};
use std::hint::black_box;

const SCRIPT: &str = "
    function add(a, b) return a + b end

    function count_in_host(count)
      local total, host_add = 0, host_add
      for _ = 1, count do total = host_add(total, 1) end
      return total
    end";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let direction = std::env::args().nth(1).ok_or("expected a direction")?;
    let count: u32 = std::env::args().nth(2).ok_or("expected a count")?.parse()?;

    let lua = Lua::new();
    let globals = lua.globals();
    globals.set("host_add", lua.create_function(|_, (a, b): (f64, f64)| Ok(a + b))?)?;
    lua.load(SCRIPT).exec()?;
    let add: Function = globals.get("add")?;
    let total: f64 = match direction.as_str() {
        "handle" => (0..count).try_fold(0.0, |sum, _| add.call((sum, black_box(1.0))))?,
        "name" => (0..count)
            .try_fold(0.0, |sum, _| globals.call_function("add", (sum, black_box(1.0))))?,
        "variable" => {
            let instance = lua.create_table()?;
            instance.raw_set("total", 0.0)?;
            for _ in 0..count {
                let total: f64 = instance.raw_get("total")?;
                instance.raw_set("total", total + black_box(1.0))?;
            }
            instance.raw_get("total")?
        }
        _ => globals.call_function("count_in_host", count)?,
    };
    println!("{total}");
    Ok(())
}
