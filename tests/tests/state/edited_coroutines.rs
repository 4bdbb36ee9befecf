//! Saves that are loaded after an edit to a function in which a coroutine waits.

use crate::{FRAMES, Game, SIEGE, interpreted};
use gml2rs_interpreter::Engine;
use gml2rs_runtime::ErrorKind;

gml2rs_macros::gml! {
    mod script;
    function scene() { var count = 0; while (true) { trace("native", ++count); wait 1; } }
}

/// `scene` has the body `body`, and another coroutine prints `bystander` in frame 9.
fn build_source(body: &str) -> String {
    format!(
        "function slow() {{ wait 5; return 1; }}
         function bystander() {{ wait 9; trace(\"bystander\"); }}
         function scene() {{ {body} }}"
    )
}

/// Starts `scene` and `bystander`, and saves after two frames.
fn save_scene(body: &str) -> Vec<u8> {
    let mut game = Game::of_text(&build_source(body));
    for function in ["scene", "bystander"] {
        game.world.call::<()>(game.script(), function, ()).unwrap();
    }
    game.run_until(2);
    game.world.save().unwrap()
}

#[test]
fn a_coroutine_resumes_at_the_corresponding_point() {
    let three_steps = "trace(1); wait 1; trace(2); wait 2; trace(3); wait 1; trace(4);";
    let edits = [
        (
            "var n = 0; while (true) { trace(++n); wait 1; }",
            "var n = 0; while (true) { trace(10 * ++n); wait 2; }",
            "40; 50; 60",
        ),
        (three_steps, &format!("trace(0); wait 1; {three_steps}"), "3; 4"),
        (three_steps, &format!("wait 2; {three_steps}"), "3; 4"),
        (three_steps, "trace(2); wait 2; trace(3); wait 1; trace(4); wait 1; trace(5);", "3; 4; 5"),
        (three_steps, "trace(1); wait 1; trace(2); wait 9; trace(7); wait 1; trace(4);", "7; 4"),
        (three_steps, "trace(1); wait 2; trace(2); wait 3; trace(3); wait 1; trace(4);", "3; 4"),
        (
            "slow(1); slow(2); trace(3);",
            "trace(0); slow(8); slow(1); trace(1); slow(2); trace(3);",
            "1",
        ),
        ("var a = 1, b = 2; wait 3; trace(a, b);", "var b = 5, c, a = 6; wait 3; trace(b);", "2"),
        ("repeat (4) { wait 1; trace(1); }", "repeat (9) { wait 1; trace(2); }", "2; 2"),
        ("with ({ a: 1 }) { wait 3; trace(a); }", "with ({}) { wait 3; trace(a + 1); }", "2"),
        ("trace(abs(-4) + slow());", "trace(0); trace(abs(-4) + slow()); trace(6);", "5; 6"),
    ];
    for (old, new, expected) in edits {
        for engine in [Engine::Vm, Engine::Tree] {
            let mut game = Game::of(&interpreted("script", &build_source(new), engine));
            game.world.load_save(&save_scene(old)).unwrap_or_else(|error| panic!("{new}: {error}"));
            assert_eq!(game.run_until(8), expected, "{new}");
        }
    }
}

#[test]
fn a_coroutine_resumes_in_edited_native_code() {
    let mut old =
        Game::of_text("function scene() { var count = 0; while (true) { ++count; wait 1; } }");
    old.world.call::<()>(old.script(), "scene", ()).unwrap();
    old.run_until(2);
    let mut game = Game::of(&script::bundle());
    game.world.load_save(&old.world.save().unwrap()).unwrap();
    assert_eq!(game.run_until(4), "native 4; native 5");
}

#[test]
fn an_incompatible_coroutine_is_named_and_can_be_skipped() {
    let edits = [
        ("wait 3;", "trace(1);", "no matching resume point"),
        (
            "trace(1); wait 3; trace(2);",
            "trace(3); wait 4; trace(4); wait 5; trace(5);",
            "no matching resume point",
        ),
        (
            "trace(1); wait 3; trace(2); wait 4; trace(3);",
            "trace(1); trace(2); wait 4; trace(3); wait 5; trace(4);",
            "no matching resume point",
        ),
        ("wait 3;", "var bonus = 1; wait 3; trace(bonus);", "the local `bonus`"),
        ("wait 3;", "static bonus = 1; wait 3; trace(bonus);", "the new static `bonus`"),
        ("with ({}) wait 3;", "wait 3;", "depth is 1 in the save and 0 in"),
        ("wait 3;", "repeat (2) wait 3;", "`repeat`"),
        ("trace(abs(-4) + slow());", "trace(string(global) + slow());", "enclosing expression"),
        ("var local = function() {}; wait 3; local();", "", "no matching resume point"),
    ];
    for (old, new, reason) in edits {
        let save = save_scene(old);
        let mut game = Game::of_text(&build_source(new));
        let before = game.world.save();
        let error = game.world.load_save(&save).expect_err(new);
        assert_eq!(error.kind(), ErrorKind::IncompatibleCoroutine, "{new}: {error}");
        assert!(error.message().contains("coroutine `scene`"), "{new}: {error}");
        assert!(error.message().contains(reason), "{new}: {error}");
        assert_eq!(error.stack().last().map(|it| (&*it.function, it.line)), Some(("scene", 3)));
        assert_eq!(game.world.save(), before);

        assert_eq!(game.world.load_save_skipping_incompatible(&save), Ok(vec![error]));
        assert_eq!((game.world.frame(), game.world.waiting()), (2, 1));
        assert_eq!(game.run_until(10), "bystander");
    }
}

#[test]
fn a_reachable_method_of_a_removed_function_is_not_skipped() {
    let save = save_scene("global.callback = function() {}; wait 3;");
    let mut game = Game::of_text(&build_source(""));
    let error = game.world.load_save_skipping_incompatible(&save).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IncompatibleSave);
}

/// `patrol` waits inside a `with`, whose depth that release did not save.
#[test]
fn coroutines_of_the_first_release_resume_in_edited_code_or_are_skipped() {
    let save = include_bytes!("version-1.save");
    let load_edited = |old: &str, new: &str| {
        let mut game = Game::of(&interpreted("siege", &SIEGE.replace(old, new), Engine::Vm));
        let skipped = game.world.load_save_skipping_incompatible(save).unwrap();
        (game, skipped)
    };
    let (mut game, skipped) = load_edited("\"post\"", "\"station\"");
    let printed = game.run_until(FRAMES);
    assert!(skipped.is_empty() && printed.contains("station"), "{printed}");

    let (mut game, skipped) = load_edited("patrol", "march");
    assert!(!skipped.is_empty());
    assert!(skipped.iter().all(|error| error.stack()[0].function == "patrol"));
    let printed = game.run_until(FRAMES);
    assert!(printed.contains("Ada of rank 3: hold!!") && !printed.contains("post"), "{printed}");
}
