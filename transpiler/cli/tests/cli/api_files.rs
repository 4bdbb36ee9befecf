//! What `--api` declares.

use crate::Scratch;

const API: &str = r#"// Generated
/**
 * not_a_function(at, all)
 */
:sound_play(sound:index, ?pitch):
${raw}draw_all(...things);
view_x[player]*
game_width:real
maxp = 4 // players
title = "a // b"
object Bandit : enemy
"#;

fn game() -> Scratch {
    Scratch::with(&[
        ("api/api.gml", API),
        ("api/default.gml", "x\nbbox_left*\n"),
        ("api/raw-assets.gml", "sprA Stray mskB sndC fntD spring Player"),
        ("api/README.md", "This is not read."),
    ])
}

#[test]
fn constants_assets_and_parents_are_declared() {
    let scratch = game();
    scratch.write(
        "a.mod.gml",
        "trace(maxp) trace(title) trace(mskB) trace(sndC) trace(object_get_name(spring))
         trace(object_is_ancestor(Bandit, enemy)) trace(object_exists(CustomObject))
         sound_play(sndC) trace(view_x[0])",
    );
    let run = scratch.gml2rs("run a.mod.gml --engine vm --api api");
    assert_eq!(run.lines(), "4, a // b, 2, 0, spring, 1, 1, 0");
    run.says(0, &["there is no game", "placeholders for `sound_play`"]);
}

#[test]
fn calls_and_writes_are_checked() {
    let scratch = game();
    let code =
        "sound_play()\nsound_play(1, 2)\ndraw_all(1, 2, 3)\nview_x[0] = 1\nnot_a_function(1, 2)";
    scratch.write("a.mod.gml", code);
    insta::assert_snapshot!(scratch.gml2rs("check a.mod.gml --api api").errors);
}

#[test]
fn a_line_that_declares_nothing_is_an_error() {
    let scratch = Scratch::with(&[("a.gml", ""), ("api.gml", "fine(a)\nfunction wrong(a) {}")]);
    scratch
        .gml2rs("check a.gml --api api.gml")
        .says(1, &["invalid API declaration", "api.gml:2:1"]);
}

#[test]
fn a_mod_without_its_api_gets_one_message() {
    let code = "sprite_add(1) sound_play(2) draw_self() weapon_post(3) sound_play(4)";
    let scratch = Scratch::with(&[("a.wep.gml", code), ("b.wep.gml", code)]);
    let run = scratch.gml2rs("check .");
    run.says(1, &["`draw_self` and 1 more", "`--api PATH`"]);
    assert_eq!(run.errors.matches("error").count(), 1);
}

#[test]
fn enum_members_are_declared() {
    let scratch = Scratch::with(&[
        ("api.gml", "Effect.Delay = 3\nEffect.Gain = 4"),
        (
            "main.gml",
            "enum Own { First = Effect.Gain + 1 }
             function read_local(Effect) { return Effect.Delay; }
             trace(Effect.Delay, Own.First, read_local({ Delay: 9 }));",
        ),
    ]);
    assert_eq!(scratch.gml2rs("run main.gml --engine vm --api api.gml").lines(), "3 5 9");
}
