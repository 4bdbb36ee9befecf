//! A handle gives its own value or an error, whatever happens to the world.

use crate::game::Game;
use crate::{load, message, world};
use gml2rs_runtime::{Array, Error, Function, Handle, Struct, World};

const SCRIPT: &str = r#"
function Counter(start) constructor {
    count = start;
    static add = function(more) { count += more; return count; };
}
function make(start) { churn(); return new Counter(start); }
function churn() { repeat (20) global.garbage = [{}, string(random(1))]; }
function labels(items) {
    return map_in_rust(items, function(item) { churn(); return { label: $"item {item}" }; });
}
function arm() { remember(method({ name: "later" + "!" }, function() { wait 1; log(name); })); }
function watch(target) { global.watched = weak_ref_create(target); }
function is_alive() { return weak_ref_alive(global.watched); }
function collect() { gc_collect(); }
"#;

#[test]
fn values_survive_collections() -> Result<(), Error> {
    let world = &mut world();
    let script = load(world, "s", SCRIPT)?;
    let counters: Result<Vec<Struct>, _> =
        (0..50).map(|n| world.call(script, "make", (n,))).collect();
    for (start, counter) in (0..).zip(counters?).step_by(7) {
        world.call::<()>(script, "churn", ())?;
        world.set(&counter, "tag", vec![start])?;
        assert_eq!(world.call::<i32>(&counter, "add", (1,))?, start + 1);
        assert_eq!(world.get::<[i32; 1]>(&counter, "tag")?, [start]);
        assert_eq!(world.variables(&counter)?, ["count", "tag"]);
    }
    let labels: Handle = world.call(script, "labels", ([1, 2],))?;
    assert_eq!(labels.type_name(world)?, "array");
    assert_eq!(labels.text(world)?, r#"[ { label : "item 1" },{ label : "item 2" } ]"#);
    Ok(())
}

#[test]
fn an_array_is_shared_with_gml() -> Result<(), Error> {
    let world = &mut world();
    let script = load(world, "s", "global.items = [1];")?;
    let items: Array = world.get(script, "items")?;
    items.set(world, 2, 5)?;
    items.push(world, "6")?;
    assert_eq!(world.get::<Vec<u8>>(script, "items")?, [1, 0, 5, 6]);
    assert!(message(items.get::<f64>(world, 4)).contains("the length is 4"));
    assert!(message(items.set(world, usize::MAX, 0)).contains("array"));
    assert!(message(world.convert::<Struct>(&items)).contains("should be a struct"));
    Ok(())
}

#[test]
fn dropping_the_handle_frees_the_value() -> Result<(), Error> {
    let world = &mut world();
    let (script, held) = (load(world, "s", SCRIPT)?, Struct::new(world)?);
    world.call::<()>(script, "watch", (&held,))?;
    for (held, is_alive) in [(Some(held), true), (None, false)] {
        world.call::<()>(script, "collect", ())?;
        assert_eq!(world.call::<bool>(script, "is_alive", ())?, is_alive);
        drop(held);
    }
    Ok(())
}

#[test]
fn a_handle_goes_with_later_snapshots_only() -> Result<(), Error> {
    let mut world = world();
    let script = load(&mut world, "s", SCRIPT)?;
    let before: Struct = world.call(script, "make", (1,))?;
    let snapshot = world.clone();
    let after: Struct = world.call(script, "make", (2,))?;
    world.set(&before, "count", 10)?;

    world = snapshot.clone();
    // This one takes the place that `after` has in the other copy.
    let rival: Struct = world.call(script, "make", (3,))?;
    assert_eq!(world.get::<i32>(&before, "count")?, 1);
    assert_eq!(world.get::<i32>(&rival, "count")?, 3);
    assert!(message(world.get::<i32>(&after, "count")).contains("is not of this world"));
    assert!(message(world.set(script, "kept", &after)).contains("is not of this world"));

    let stranger = &mut crate::world();
    let _own = Struct::new(stranger)?;
    assert!(message(stranger.variables(&before)).contains("is not of this world"));
    Ok(())
}

#[test]
fn a_callback_in_the_state_runs_in_each_clone() -> Result<(), Error> {
    let mut world = world();
    let script = load(&mut world, "s", SCRIPT)?;
    world.call::<()>(script, "arm", ())?;
    for world in &mut [world.clone(), world] {
        let callback = world.state_mut::<Game>()?.callback.take().unwrap();
        callback.call::<()>(world, ())?;
        world.step()?;
        assert_eq!(world.state::<Game>()?.log, ["later!"]);
        world.unload(script)?;
        assert!(
            message(callback.call::<()>(world, ())).contains("not a function of a loaded script")
        );
    }
    Ok(())
}

#[test]
fn a_scripts_functions_are_found_by_name() -> Result<(), Error> {
    let world = &mut world();
    let script = load(world, "s", "function sum(a, b, c) { return a + b + c; }")?;
    let sum: Function = world.get(script, "sum")?;
    assert_eq!(sum.call::<i32>(world, vec![1, 2, 3])?, 6);
    assert!(world.get::<Option<Function>>(script, "product")?.is_none());
    assert_eq!(message(world.get::<f64>(script, "n")), "variable `n` is not set in `global`");
    Ok(())
}

#[test]
fn a_number_that_a_rollback_gives_again_is_not_the_same_script() -> Result<(), Error> {
    let world = &mut world();
    let snapshot = world.clone();
    let lost = load(world, "lost", "global.name = 1;")?;
    world.restore(&snapshot)?;
    let rival = load(world, "rival", "global.name = 2;")?;
    assert!(message(world.get::<i32>(lost, "name")).contains("not loaded in this world"));
    world.unload(lost)?;
    assert_eq!((world.script_name(lost), world.script_name(rival)), (None, Some("rival")));
    assert_eq!(world.get::<i32>(rival, "name")?, 2);
    Ok(())
}

#[test]
fn the_garbage_of_writes_alone_is_collected() -> Result<(), Error> {
    let world = &mut World::new();
    world.set_memory_limit(32 << 20);
    let (holder, text) = (Struct::new(world)?, "x".repeat(1 << 20));
    (0..100).try_for_each(|_| world.set(&holder, "text", &text))?;
    assert_eq!(world.get::<String>(&holder, "text")?, text);
    Ok(())
}
