//! What `#[bindings]` declares, and what calls of it do.

use crate::game::{Game, api};
use crate::{load, message, world};
use gml2rs_runtime::{Error, World};

gml2rs_macros::gml! {
    mod compiled;
    api "tests/bindings/game.rs";

    function play() {
        log("a");
        log(7, 2);
        points += LIVES;
        key[1] = !key[0];
        return string([GRAVITY, TITLE, QUOTE, TICK, CHEATS, last_line(), greet(undefined, 2)])
            + string(weighted([1, 10], 2, 3));
    }
}

#[test]
fn the_api_text_is_what_the_file_declares() {
    let expected = r#"LIVES = 3
GRAVITY = -0.5
TITLE = "Arena // one"
QUOTE*
TICK*
CHEATS*
object Enemy : CustomObject
object obj_bandit : Enemy
sprite sprBandit
/// Adds a line.
///
/// It can be /* repeated.
log(line:string, ?times:int)
last_line()
line_at(index:int)
first_word(text:string)
greet(name:string, loop:int)
weighted(weights:array, ...values)
parse_count(text:string)
points
key[index]
hurt(by:number)
other_instance()
remember(callback:function)
/// Holds an array and each result across calls that collect.
map_in_rust(items:array, map:function)
start_over()
never_compiled()
"#;
    assert_eq!(api::API, expected);
    let from_file = gml2rs_build::bindings::read_file("tests/bindings/game.rs".as_ref());
    assert_eq!(from_file.unwrap(), expected);
}

#[test]
fn functions_variables_and_constants_reach_the_state() -> Result<(), Error> {
    let world = &mut world();
    let played: String = compiled::load(world)?.play(world)?;
    assert_eq!(played, "[ -0.50,\"Arena // one\",\"say \"hi\"\n\",0.25,0,\"7\",\"youyou\" ]32");
    let game: &Game = world.state()?;
    assert_eq!((game.score, game.keys), (3, [false, true]));
    assert_eq!(game.log, ["a", "7", "7"]);
    Ok(())
}

#[test]
fn a_result_may_borrow() -> Result<(), Error> {
    let world = &mut world();
    load(world, "s", r#"log("two words"); log(first_word(line_at(0))); log(first_word("") ?? 0)"#)?;
    assert_eq!(world.state::<Game>()?.log, ["two words", "two", "0"]);
    Ok(())
}

#[test]
fn the_result_of_a_function_that_waits_says_so() -> Result<(), Error> {
    let world = &mut world();
    let script = load(world, "s", "function later() { wait 1; return 1; }")?;
    let expected = "the result of `later` should be a number, not `undefined`, \
                    as when it waits or returns nothing";
    assert_eq!(message(world.call::<f64>(script, "later", ())), expected);
    Ok(())
}

#[test]
fn each_clone_has_a_state_of_its_own() -> Result<(), Error> {
    let world = &mut world();
    let script = compiled::load(world)?;
    script.play::<()>(world)?;
    let snapshot = world.clone();
    script.play::<()>(world)?;
    assert_eq!([&snapshot, world].map(|it| it.state::<Game>().unwrap().score), [3, 6]);
    Ok(())
}

#[test]
fn bad_calls_are_errors_that_name_the_function() {
    for (code, expected) in [
        ("log([])", "log: argument 1 should be a string, not an array"),
        ("var f = log; f()", "log: needs 1 argument, not 0"),
        ("greet(\"a\", 256)", "greet: argument 2 should be a smaller number, not"),
        ("weighted([1], 2, {})", "weighted: argument 3 should be a number, not"),
        ("parse_count(\"x\")", "parse_count: invalid digit found in string"),
        ("var held = key[2]", "key: there is no such key"),
        ("points = -1", "points: argument 1 should be 0 or more, not"),
        ("hurt(1)", "hurt: `self` should be an instance, not"),
    ] {
        let error = load(&mut world(), "bad", &format!("\n{code}")).unwrap_err();
        assert!(error.message().starts_with(expected), "{error}");
        assert_eq!(error.stack()[0].line, 2);
    }
}

#[test]
fn a_missing_state_or_binding_is_an_error() {
    let mut world = World::new();
    assert!(message(load(&mut world, "early", "log(1)")).contains("has not bound: `log`"));
    api::bind(&mut world).unwrap();
    let expected = "log: the world has no state of type `bindings::game::Game`: call `set_state`";
    assert_eq!(message(load(&mut world, "stateless", "log(1)")), expected);
}

#[test]
fn an_error_keeps_its_stack_through_rust() {
    let code = "function bad(item) {\nthrow \"no\";\n}\nfunction go() {\nmap_in_rust([1], bad);\n}";
    let world = &mut world();
    let script = load(world, "nested", code).unwrap();
    let error = world.call::<()>(script, "go", ()).unwrap_err();
    assert_eq!(error.to_string(), "no\n    at bad (test.gml:2)\n    at go (test.gml:5)");
}

#[test]
fn one_scripts_error_does_not_stop_the_others() -> Result<(), Error> {
    let world = &mut world();
    for (name, body) in [("a", "throw n"), ("b", "wait 1; log(n)"), ("c", "log(n + 1); throw 0")] {
        load(world, name, &format!("function on_round(n) {{ {body} }}"))?;
    }
    load(world, "deaf", "")?;
    let error = world.fire("on_round", (4,)).unwrap_err();
    assert_eq!(error.all().map(Error::message).collect::<Vec<_>>(), ["4", "0"]);
    world.step()?;
    assert_eq!(world.state::<Game>()?.log, ["5", "4"]);
    Ok(())
}

#[test]
fn a_closure_can_be_bound_again_and_can_reenter() -> Result<(), Error> {
    let world = &mut world();
    let script = load(world, "s", "function down(n) { return parse_count(n); }")?;
    world.bind("parse_count", move |world: &mut World, n: u32| match n {
        0 => Ok(0),
        _ => world.call::<u32>(script, "down", (n - 1,)).map(|sum| sum + n),
    });
    assert_eq!(world.call::<u32>(script, "down", (4,))?, 10);
    world.bind("parse_count", |n: u32| n);
    assert_eq!(world.call::<u32>(script, "down", (4,))?, 4);
    Ok(())
}

#[test]
fn text_loaded_at_run_time_knows_the_bindings() -> Result<(), Error> {
    let world = &mut world();
    gml2rs_interpreter::install(world, gml2rs_interpreter::Engine::Vm, &[]);
    world.command("/gml points = LIVES")?;
    assert_eq!(world.state::<Game>()?.score, 3);
    Ok(())
}

#[test]
#[should_panic = "a world was replaced while it was running GML"]
fn replacing_a_running_world_is_caught() {
    _ = load(&mut world(), "s", "start_over()");
}

#[test]
fn a_wrapper_finds_its_script_on_any_engine() -> Result<(), Error> {
    let world = &mut world();
    assert_eq!(message(compiled::loaded(world)), "`compiled` is not loaded");
    assert!(load(world, "compiled", "function play() { return 7; } throw 0;").is_err());
    assert_eq!(compiled::loaded(world)?.play::<i32>(world)?, 7);
    Ok(())
}
