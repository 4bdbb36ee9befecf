use crate::{FRAMES, Game, fails, sieges};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::{Array, Error, Instance, World};

#[test]
fn a_restored_world_runs_the_same_frames_again() {
    for bundle in sieges() {
        let mut game = Game::of(&bundle);
        game.run_until(3);
        let snapshot = game.world.clone();
        let first = (game.run_until(FRAMES), game.world.checksum().unwrap());
        assert_ne!(first.1, snapshot.checksum().unwrap());
        game.world.restore(&snapshot).unwrap();
        assert_eq!((game.run_until(FRAMES), game.world.checksum().unwrap()), first);
    }
}

#[test]
fn the_checksum_is_the_same_on_every_engine_whenever_it_collects() {
    let mut games = Vec::new();
    for bundle in sieges() {
        let mut collecting = Game::empty();
        collecting.world.as_state_mut().heap.collect_at_every_chance();
        collecting.world.load(&bundle).unwrap();
        games.extend([Game::of(&bundle), collecting]);
    }
    for frame in 0..FRAMES {
        games.iter_mut().for_each(|game| drop(game.run_until(frame)));
        let sums: Vec<u64> = games.iter().map(|game| game.world.checksum().unwrap()).collect();
        assert_eq!(sums, [sums[0]; 6], "frame {frame}");
    }
}

#[test]
fn the_checksum_sees_each_kind_of_change() {
    let changes = [
        "global.number += 0.000000001",
        "global.pair[1] = [1]",
        "global.pair[0][0] = true",
        "global.list[| 0] = 1",
        "buffer_poke(global.buffer, 0, buffer_u8, 1)",
        "with (CustomObject) x += 1",
        "random(1)",
        "wait 1",
        "counter()",
    ];
    let functions: String = changes
        .iter()
        .zip(0..)
        .map(|(code, number)| format!("function f{number}() {{ {code}; }}"))
        .collect();
    let game = Game::of_text(&format!(
        "function counter() {{ static count = 0; count++; }} {functions}
         var shared = [1]; global.pair = [shared, shared]; global.number = 1;
         global.list = ds_list_create(); global.buffer = buffer_create(1, buffer_fixed, 1);
         instance_create(0, 0, CustomObject);"
    ));
    for (number, change) in changes.iter().enumerate() {
        let mut world = game.world.clone();
        assert_eq!(world.checksum(), game.world.checksum());
        world.call::<()>(game.script(), &format!("f{number}"), ()).unwrap();
        assert_ne!(world.checksum(), game.world.checksum(), "{change}");
    }
}

#[test]
fn the_checksum_leaves_out_garbage_and_what_each_machine_has_for_itself() {
    let game = Game::of_text(
        "function litter() { global.weak = weak_ref_create({}); repeat (100) { var a = [[], {}]; } }
         function collect() { gc_collect(); }",
    );
    let (mut first, script) = (game.world.clone(), game.script());
    first.call::<()>(script, "litter", ()).unwrap();
    let mut second = first.clone();
    second.call::<()>(script, "collect", ()).unwrap();
    second.set_entropy(99);
    second.set_unsaved_state(1.5_f32);
    second.bind("unused", || ());
    assert_eq!(first.checksum(), second.checksum());
}

#[test]
fn the_hosts_state_goes_back_with_its_handles_and_later_ones_are_errors() {
    let mut world = World::new();
    let early: Array = world.convert(vec![1]).unwrap();
    world.set_saved_state("kept", early.clone());
    let snapshot = world.clone();
    early.push(&mut world, 2).unwrap();
    assert_ne!(world.checksum(), snapshot.checksum());
    let late: Array = world.convert(vec![3]).unwrap();
    let spawned: Instance = world.spawn("CustomObject", 0.0, 0.0).unwrap();
    world.set_saved_state("kept", late.clone());

    world.restore(&snapshot).unwrap();
    assert_eq!(world.state::<Array>().unwrap().clone().len(&mut world), Ok(1));
    assert_eq!(early.len(&mut world), Ok(1));
    fails(late.len(&mut world), "from after the snapshot");
    assert_eq!(world.spawn("CustomObject", 0.0, 0.0).unwrap().id(), spawned.id());
    fails(world.get::<f64>(spawned, "x"), "from after the snapshot");
}

#[test]
fn a_running_world_is_neither_restored_nor_saved() {
    let mut game = Game::of_text("");
    let (snapshot, save) = (game.world.clone(), game.world.save().unwrap());
    let taken_inside = game.world.with(game.script(), |world| {
        fails(world.restore(&snapshot), "from inside a host function");
        fails(world.load_save(&save), "from inside a host function");
        fails(world.save(), "from inside a host function");
        fails(world.checksum(), "from inside a host function");
        Ok::<World, Error>(world.clone())
    });
    fails(game.world.restore(&taken_inside.unwrap()), "the snapshot is of no use");
}
