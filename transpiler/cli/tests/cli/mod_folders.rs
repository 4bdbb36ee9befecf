//! Mod folders, command files and the pragmas that name other files.

use crate::Scratch;

const NAME: &str = "trace(mod_current_type + \" \" + mod_current)";

#[test]
fn load_lines_resolve_as_on_windows() {
    let commands = "\u{feff}// first the weapon\r\n\r\n/loadwep WEAPONS\\big gun\r\n/LoadMod tools\r\n\
                    /loadmod missing\r\n/load Extra\r\n/gml2 trace(1 + 1)\r\n/timeout 600";
    let scratch = Scratch::with(&[
        ("m/Main.TXT", commands),
        ("m/weapons/Big Gun.wep.gml", NAME),
        ("m/tools.mod.ntgml", NAME),
        ("m/unlisted.mod.gml", NAME),
        ("m/extra/main.cfg", "/loadrace ../fish.race\n/load ../main"),
        ("m/fish.race.gml", NAME),
    ]);
    let run = scratch.gml2rs("run m --engine vm");
    assert_eq!(run.lines(), "weapon Big Gun, mod tools, race fish, 2");
    insta::assert_snapshot!(run.errors);
    assert_eq!(scratch.printed("m/Main.TXT"), run.lines());
}

#[test]
fn with_no_command_file_mods_load_first_and_in_sorted_order() {
    let files = ["a.wep.gml", "Z.mod.gml", "b.mod.gml", "old/b.mod.gml", ".git/c.mod.gml"];
    let run = Scratch::with(&files.map(|path| (path, NAME))).gml2rs("run . --engine vm");
    assert_eq!(run.lines(), "mod b, mod b, mod Z, weapon a");
    run.says(0, &["`old/b.mod.gml` replaces `b.mod.gml`"]);
}

#[test]
fn a_broken_file_fails_the_folder_unless_told_to_keep_going() {
    let scratch = Scratch::with(&[("m/bad.mod.gml", "x = (;"), ("m/good.mod.gml", NAME)]);
    scratch.gml2rs("run m --engine vm").says(1, &["m/bad.mod.gml:1:6"]);
    let run = scratch.gml2rs("run m --engine vm --keep-going");
    assert_eq!(run.output, "mod good\n");
    run.says(1, &["left out `bad.mod.gml`"]);
}

#[test]
fn a_mod_brings_what_it_includes_and_uses() {
    let code = "#pragma include Parts\\one.gml\n#pragma using tools.mod\ntrace(twice(ONE));";
    let scratch = Scratch::with(&[
        ("app.mod.ntgml", code),
        ("parts/one.gml", "#macro ONE 1\ntrace('part')"),
        ("lib/tools.mod.ntgml", "trace(\"tools\"); function twice(n) { return n * 2; }"),
    ]);
    assert_eq!(scratch.printed("app.mod.ntgml"), "tools, part, 2");
    assert_eq!(scratch.printed("."), "tools, part, 2");
}

#[test]
fn no_path_leaves_the_folder() {
    let scratch = Scratch::with(&[
        ("secret.mod.gml", NAME),
        ("m/up.gml", "#pragma include ../secret.mod.gml"),
        ("m/main.txt", "/loadmod sub/../../secret\n/loadmod own"),
        ("m/own.mod.gml", NAME),
    ]);
    let absolute = scratch.path("secret.mod.gml");
    scratch.write("m/absolute.gml", format!("#pragma include {}", absolute.display()));
    scratch.gml2rs("check m/up.gml").says(1, &["is outside the directory"]);
    scratch.gml2rs("check m/absolute.gml").says(1, &["is outside the directory"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, scratch.path("m/link.mod.gml")).unwrap();
        scratch.write("m/linked.gml", "#pragma include link.mod.gml");
        scratch.gml2rs("check m/linked.gml").says(1, &["is outside the directory"]);
    }
    let run = scratch.gml2rs("run m --engine vm");
    assert_eq!(run.lines(), "mod own");
    run.says(0, &["is outside the directory"]);
}

#[test]
fn command_files_that_multiply_are_refused() {
    let scratch = Scratch::with(&[("a.mod.gml", "")]);
    for level in 0..30 {
        scratch.write(&format!("{level}.txt"), format!("/load {0}\n/load {0}", level + 1));
    }
    scratch.gml2rs("check 0.txt").says(1, &["2000 times in all"]);
    scratch.write("long.txt", "/gml x = 1\n".repeat(20_000));
    scratch.gml2rs("check long.txt").says(1, &["10000 lines", "long.txt:10001"]);
}

#[test]
fn a_command_file_that_is_empty_or_not_utf8_says_so() {
    let scratch = Scratch::with(&[("café.mod.gml", NAME), ("main.txt", "")]);
    scratch
        .gml2rs("check .")
        .says(0, &["contains no command, so every mod in its directory is loaded"]);
    scratch.write("main.txt", b"// caf\xe9\r/loadmod caf\xe9");
    scratch.gml2rs("check .").says(0, &["main.txt:2:1", "save the file as UTF-8"]);
    let utf16 = "\u{feff}/loadmod CAFÉ".encode_utf16().flat_map(u16::to_le_bytes);
    scratch.write("main.txt", utf16.collect::<Vec<_>>());
    assert_eq!(scratch.printed("."), "mod café");
}
