use crate::{FRAMES, Game, SIEGE, fails, interpreted, sieges};
use gml2rs_interpreter::Engine;
use gml2rs_runtime::{Array, Instance, World};

gml2rs_macros::gml! {
    mod patched;
    function strength() { var total = 0; repeat (3) total += 1; return total > 0 ? 12 : 13; }
    function fight() { var power = strength(); repeat (2) wait 1; trace(power); }
}

#[test]
fn a_save_of_any_frame_goes_on_on_every_engine() {
    let bundles = sieges();
    for frame in 0..FRAMES {
        let mut original = Game::of(&bundles[frame as usize % 3]);
        original.run_until(frame);
        let save = original.world.save().unwrap();
        let expected = (original.run_until(FRAMES), original.world.checksum());
        assert_eq!(original.world.waiting(), 0);
        for bundle in &bundles {
            let mut game = Game::of(bundle);
            game.run_until(5);
            game.world.load_save(&save).unwrap();
            assert_eq!(game.world.save().unwrap(), save);
            assert_eq!((game.run_until(FRAMES), game.world.checksum()), expected);
        }
    }
}

/// The file was written by the first release with this format, and must never be written again.
#[test]
fn a_file_of_version_1_loads() {
    for bundle in sieges() {
        let mut game = Game::of(&bundle);
        game.run_until(4);
        // The saved `with` loop keeps the rule that it began under, and skips a destroyed instance.
        let expected = game.run_until(FRAMES).replace("; post 54 54 5 1", "");
        assert!(expected.contains("Ada of rank 3: hold!!"), "{expected}");
        game.world.load_save(include_bytes!("version-1.save")).unwrap();
        assert_eq!(game.run_until(FRAMES), expected);
    }
}

/// Commit 65fdd97 wrote the file, when a legacy mod's handles were plain numbers.
#[test]
fn plain_number_handles_from_an_old_save_stay_valid() {
    let bundle = interpreted("legacy_handles", include_str!("legacy_handles.gml"), Engine::Vm);
    let mut game = Game::of(&bundle);
    let script = game.script();
    let world = &mut game.world;
    // Checks the world as it is, and again after a save and a load.
    let check_validity = |world: &mut World, expected_by_number: bool| {
        for _ in 0..2 {
            assert_eq!(world.call::<String>(script, "get_validity", ()).unwrap(), "11110");
            let by_number: bool = world.call(script, "is_first_list_valid_by_number", ()).unwrap();
            assert_eq!(by_number, expected_by_number);
            let (checksum, save) = (world.checksum(), world.save().unwrap());
            world.load_save(&save).unwrap();
            assert_eq!(world.checksum(), checksum);
        }
    };
    check_validity(world, false);
    world.load_save(include_bytes!("legacy-handles-1.save")).unwrap();
    check_validity(world, true);
    world.call::<()>(script, "replace_list", ()).unwrap();
    check_validity(world, false);
}

fn saved_siege() -> Vec<u8> {
    let mut game = Game::of(&sieges()[0]);
    game.run_until(4);
    game.world.save().unwrap()
}

fn edited_siege(old: &str, new: &str) -> Game {
    assert!(SIEGE.contains(old));
    Game::of(&interpreted("siege", &SIEGE.replace(old, new), Engine::Vm))
}

#[test]
fn a_save_outlives_edits_to_other_functions() {
    let new_code = "function first() { global.newer = 1; wait 1; return { b: 1 }; }
        // A comment.
        function Unit(name) constructor {
            self.armour = 5;
            static greet = function() { return $\"hail {name}\"; };
            static motto = \"onward\";";
    let text = (SIEGE.replace("function Unit(name) constructor {", new_code))
        .replace("    wait pause;", "\n\n wait   pause // for effect\n")
        .replace("of rank", "ranked")
        .replace(
            "var camp = global.camp;",
            "var camp = global.camp; trace(camp.guard.greet(), new Unit(0).motto);",
        );
    let mut game = Game::of(&interpreted("siege", &text, Engine::Tree));
    game.world.load_save(&saved_siege()).unwrap();
    let printed = game.run_until(FRAMES);
    for part in ["Ada ranked 3: hold!!", "breach 2", "hail Bo onward", "by identity 49"] {
        assert!(printed.contains(part), "`{part}` is not in: {printed}");
    }
}

#[test]
fn compiled_code_takes_a_local_that_another_function_no_longer_gives() {
    let mut old = Game::of(&interpreted(
        "patched",
        "function strength() { return \"weak\"; }
         function fight() { var power = strength(); repeat (2) wait 1; trace(power); }
         fight();",
        Engine::Vm,
    ));
    old.run_until(1);
    let text = "the saved coroutine `top_level` cannot resume";
    let mut game = Game::of(&patched::bundle());
    fails(game.world.load_save(&old.world.save().unwrap()), text);

    old.run_until(2);
    old.world.call::<()>(old.script(), "fight", ()).unwrap();
    game.world.load_save(&old.world.save().unwrap()).unwrap();
    assert_eq!(game.run_until(4), "weak");
}

#[test]
fn a_save_that_does_not_fit_the_code_is_refused_and_changes_nothing() {
    let save = saved_siege();
    for (mut game, message) in [
        (
            edited_siege("wait pause;", ""),
            "cannot resume in `say`: the new code has no matching resume point",
        ),
        (edited_siege("patrol", "march"), "in `patrol`: the code no longer has this function"),
        (edited_siege("Captain", "Major"), "the function `"),
        (Game::of_text(""), "it needs `siege`, which this world has not loaded"),
    ] {
        game.run_until(2);
        let before = game.world.save();
        fails(game.world.load_save(&save), message);
        assert_eq!(game.world.save(), before);
        game.run_until(FRAMES);
    }
}

#[test]
fn the_hosts_saved_state_comes_back_with_its_handles() {
    type Progress = (u32, Option<(Array, Instance)>);
    let start = || {
        let mut game = Game::of_text("global.bag = [1, 2];");
        game.world.set_saved_state::<Progress>("progress", (0, None));
        game.world.set_unsaved_state("volume");
        (game.script(), game.world)
    };
    let (script, mut world) = start();
    let held = (world.get(script, "bag").unwrap(), world.spawn("CustomObject", 3.0, 4.0).unwrap());
    *world.state_mut::<Progress>().unwrap() = (9, Some(held));
    let save = world.save().unwrap();

    let (script, mut world) = start();
    let stale: Array = world.get(script, "bag").unwrap();
    world.set_unsaved_state("muted");
    world.load_save(&save).unwrap();
    let (9, Some((bag, instance))) = world.state::<Progress>().unwrap().clone() else { panic!() };
    bag.push(&mut world, 3).unwrap();
    assert_eq!(world.get(script, "bag"), Ok(vec![1, 2, 3]));
    assert_eq!(world.get(instance, "y"), Ok(4));
    assert_eq!(world.state(), Ok(&"muted"));
    fails(stale.len(&mut world), "from before a save was loaded");

    fails(Game::of_text("").world.load_save(&save), "call `set_saved_state`");
    world.set_state(0_u8);
    fails(world.save(), "a save would lack the state `u8`");
}

#[test]
fn objects_keep_their_numbers_when_the_game_declares_others() {
    let start = |objects: &[&str]| {
        let mut world = World::new();
        objects.iter().for_each(|name| world.define_object(name, Some("enemy")).unwrap());
        world
    };
    let mut old = start(&["Rat", "Bat"]);
    old.spawn("Bat", 0.0, 0.0).unwrap();
    let mut new = start(&["Cat", "Bat"]);
    new.load_save(&old.save().unwrap()).unwrap();
    assert_eq!(new.asset_index("Bat"), old.asset_index("Bat"));
    new.spawn("Cat", 0.0, 0.0).unwrap();
    assert_eq!(["Bat", "enemy"].map(|name| new.instances(name).unwrap().len()), [1, 2]);
    fails(
        start(&["Rat"]).load_save(&old.save().unwrap()),
        "an instance of `Bat`, which this world lacks",
    );
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut game = Game::of_text(
        "global.chain = 0; repeat (30000) global.chain = { next: [global.chain] };
         function length() { var n = 0; for (var at = global.chain; at != 0; at = at.next[0]) n++; return n; }",
    );
    game.world.load_save(&game.world.save().unwrap()).unwrap();
    assert_eq!(game.world.call(game.script(), "length", ()), Ok(30_000));
    let save = game.world.save().unwrap();
    let mut small = Game::of_text("");
    small.world.set_memory_limit(100_000);
    fails(small.world.load_save(&save), "out of memory");
}

#[test]
fn code_that_no_bundle_holds_travels_in_the_save() {
    let start = || {
        let mut game = Game::empty();
        gml2rs_interpreter::install(&mut game.world, Engine::Vm, &[]);
        game
    };
    let mut old = start();
    old.world.command("/gml var n = 6; wait 2; trace(n * 7)").unwrap();
    let (save, mut new) = (old.world.save().unwrap(), start());
    new.world.load_save(&save).unwrap();
    assert_eq!(new.run_until(2), "42");
    fails(World::new().load_save(&save), "gml2rs_interpreter::install");
}

#[test]
fn the_largest_numbers_that_a_script_can_give_are_kept() {
    let mut game = Game::of_text(
        "time_source_start(time_source_create(time_source_game, 1, time_source_units_frames, abs, [1], int64(0x7FFFFFFFFFFFFFFF)));
         ds_grid_create(1 << 26, 0); current_time_scale = 1 << 62; wait infinity;",
    );
    game.run_until(2);
    let save = game.world.save().unwrap();
    game.world.load_save(&save).unwrap();
    assert_eq!((game.world.save(), game.world.waiting()), (Ok(save), 1));
}
