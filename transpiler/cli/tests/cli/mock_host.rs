//! Running mods with no game: `--call`, `--record`, `--all` and `--expect`.

use crate::Scratch;

const API: &str = "sound_play(sound)\nscreen_shake[player]\nobject Player\nobject Bullet";

const RIFLE: &str = "\
#define weapon_fire(weapon)
sound_play(weapon);
screen_shake[index] = 2;
instance_create(x, y, Bullet);
wait 1;
trace(object_get_name(object_index), instance_number(Bullet));";

fn game() -> Scratch {
    Scratch::with(&[("api.gml", API), ("m/rifle.wep.gml", RIFLE)])
}

#[test]
fn a_callback_runs_on_a_mock_instance_and_its_host_calls_are_recorded() {
    let scratch = game();
    let run = scratch.gml2rs("run m --api api.gml --engine vm --call weapon_fire --record calls");
    assert_eq!(run.lines(), "Player 1");
    run.says(0, &["there is no game"]);
    assert_eq!(scratch.read("calls"), "sound_play(\"rifle\")\nscreen_shake[0] = 2\n");

    let run = scratch.gml2rs("run m --api api.gml --engine vm --call weapon_fier");
    run.says(1, &["no loaded program defines the function `weapon_fier`"]);
    let run = scratch.gml2rs("run m --api api.gml --engine vm --record m/rifle.wep.gml");
    assert_ne!(run.status, 0);
    assert_eq!(scratch.read("m/rifle.wep.gml"), RIFLE);
}

#[test]
fn compare_all_loads_what_no_loader_reaches_and_counts_the_endings() {
    let scratch = game();
    scratch.write("m/main.txt", "/loadmod menu");
    let menu = "#define ends\n#define fails\nreturn global.missing;\n\
                #define waits\nwhile (true) wait 1;\n#define recurs\nreturn 1 + recurs();";
    scratch.write("m/menu.mod.gml", menu);
    let run = scratch
        .gml2rs("compare m --api api.gml --engines tree --all --frames 5 --time-limit 600000");
    assert_eq!(run.status, 0, "{run:?}");
    let counts: Vec<_> = run.output.lines().skip(2).map(str::trim).collect();
    assert_eq!(
        counts,
        [
            "all: 5, of which 2 ran to their end, 1 failed alike, 2 were cut off",
            "callbacks: 1, of which 1 ran to their end, 0 failed alike, 0 were cut off",
            "weapon_fire: 1, of which 1 ran to their end, 0 failed alike, 0 were cut off",
        ]
    );
}

#[test]
fn a_saved_log_is_compared_however_it_was_saved() {
    let scratch = Scratch::with(&[
        ("a.mod.gml", "trace(1); trace(\"two\")"),
        ("same.log", "\u{feff}1 \r\ntwo\r\n\r\n"),
        ("other.log", "1\nthree"),
    ]);
    let compare = |log| scratch.gml2rs(&format!("compare a.mod.gml --engines tree --expect {log}"));
    assert!(compare("same.log").lines().starts_with("vm, tree and the log agree"));
    let run = compare("other.log");
    assert_eq!(run.status, 1);
    assert!(run.output.ends_with(" 1\n-three\n+two\n"), "{run:?}");
    compare("absent.log").says(2, &["absent.log"]);
}
