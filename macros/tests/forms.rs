//! Every form that the macros take gives code that runs.

use gml2rs_macros::{gml, include_gml};
use gml2rs_runtime::{Error, World};

gml! {
    mod tokens;
    api "tests/scripts/game.api.gml";
    #pragma include tests/scripts/shared.gml
    #macro TWICE 2 *

    /// A doc comment, /** and */ others.
    function accessors() {
        //! An inner one.
        var list = ds_list_create(), map = ds_map_create(), grid = ds_grid_create(2, 2);
        var array = [0], struct = {};
        list[| 0] = 1; map[? "a"] = 2; grid[# 1, 1] = 3; array[@ 0] = 4; struct[$ "b"] = 5;
        return $"{list[| 0]}{map[? GREETING] ?? 2}{grid[# 1, 1]}{array[0]}{struct.b}";
    }

    function numbers() {
        var a = 3, b = a - -1;
        a++; a <<= 1;
        return $"{a} {b} " + string([$FF, #0000ff, .5, 0x10, TWICE max_players, a mod 3]);
    }

    function fail() {
        throw "on this line";
    }
}
const THROWING_LINE: u32 = line!() - 3;

gml! {
    mod legacy;
    dialect legacy;
    #define add(a, b)
    return a + b
    #define sum
    return add(argument0, argument1)
}

gml! {
    pub(crate) mod raw;
    dialect legacy;
    r#"
#define quoted(n)
if"a" == 'a' return `${n}\`
#define fail
throw 'here'
"#
}
const RAW_THROWING_LINE: u32 = line!() - 3;

mod unnamed {
    gml2rs_macros::gml! { global.answer = 6 * 7; }
}

macro_rules! scaled_by {
    ($factor:expr) => {
        gml! { mod scaled; function scale(n) { return n * $factor; } }
    };
}
scaled_by!(1 + 2);

include_gml!("tests/scripts/Greeter.gml");

#[test]
fn plain_tokens() -> Result<(), Error> {
    let world = &mut World::new();
    let script = tokens::load(world)?;
    assert_eq!(script.accessors::<String>(world)?, "12345");
    assert_eq!(script.numbers::<String>(world)?, "8 4 [ 255,16711680,0.50,16,8,2 ]");
    assert_eq!(legacy::load(world)?.add::<f64>(world, 1, 2)?, 3.0);
    Ok(())
}

#[test]
fn a_raw_string() -> Result<(), Error> {
    let world = &mut World::new();
    assert_eq!(raw::load(world)?.quoted::<String>(world, 5)?, "5\\");
    Ok(())
}

#[test]
fn stack_traces_name_the_rust_files_lines() -> Result<(), Error> {
    let world = &mut World::new();
    let from_tokens = tokens::load(world)?.fail(world).unwrap_err();
    let from_string = raw::load(world)?.fail(world).unwrap_err();
    for (error, line) in [(from_tokens, THROWING_LINE), (from_string, RAW_THROWING_LINE)] {
        let frame = &error.stack()[0];
        assert_eq!((&*frame.function, &*frame.file, frame.line), ("fail", file!(), line));
    }
    Ok(())
}

#[test]
fn without_a_module() -> Result<(), Error> {
    let world = &mut World::new();
    let script = world.load(&unnamed::bundle())?[0];
    assert_eq!(world.get::<f64>(script, "answer")?, 42.0);
    Ok(())
}

#[test]
fn an_expression_from_another_macro_stays_whole() -> Result<(), Error> {
    let world = &mut World::new();
    assert_eq!(scaled::load(world)?.scale::<f64>(world, 10)?, 30.0);
    Ok(())
}

#[test]
fn a_file_with_an_include() -> Result<(), Error> {
    let world = &mut World::new();
    assert_eq!(greeter::load(world)?.greet::<String>(world, "you")?, "hello, you");
    Ok(())
}
