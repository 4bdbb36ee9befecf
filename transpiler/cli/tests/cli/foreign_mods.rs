//! A mod is someone else's code: its text stays text, and it stays in its folders.

use crate::Scratch;

/// Each would end a Rust string or comment, or be a format argument, if it were pasted.
const TEXTS: [&str; 5] = [
    "\"); compile_error!(\"\"); (\"",
    "\"# */ {0} {} \\",
    "\n}\ncompile_error!();",
    "\u{202e}\u{2066}é🙂",
    "    include!(\"fn_mod.rs\");\n",
];

const NAMES: &str = r#"
function fn(match, impl) { var crate = match, w = impl, None = 1; return crate + w + None; }
function Value(_) { var loop = { type: _, Self: 1 }; return loop.type + loop.Self; }
function bundle() { global.unsafe = 1; return global.unsafe; }
trace(fn(1, 2), Value(3), bundle());
"#;

#[test]
fn no_name_or_string_becomes_rust() {
    let mut names = vec!["a b", "a-b", "a_b", "9", "fn", "mod", "é", "ü", "it's {0} #$(x)"];
    if cfg!(unix) {
        names.extend(["\"); compile_error!(); (\"", "two\nlines"]);
    }
    let scratch = Scratch::with(&[("m/~names.mod.ntgml", NAMES)]);
    for (name, text) in names.iter().zip(TEXTS.iter().cycle()) {
        let literal = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let code = format!(
            "// {literal}\nvar it = {{ \"{literal}\": \"{literal}\" }};\n\
             trace(mod_current, it[$ \"{literal}\"]);"
        );
        scratch.write(&format!("m/{name}.mod.ntgml"), code);
    }
    let run = scratch.gml2rs("run m");
    for (name, text) in names.iter().zip(TEXTS.iter().cycle()) {
        assert!(run.output.contains(&format!("{name} {text}\n")), "{name}: {run:?}");
    }
    assert!(run.lines().contains("4 4 1"));
}

#[test]
fn a_running_mod_loads_nothing_from_outside() {
    let scratch = Scratch::with(&[("secret.mod.gml", "trace('leaked')")]);
    let absolute = scratch.path("secret").display().to_string();
    let paths = ["../secret", "mods/../../secret", "data/../../secret", "link", &absolute];
    let lines = paths.map(|path| format!("mod_load('{path}'); mod_loadtext('{path}');\n"));
    scratch.write("m/a.mod.gml", lines.concat() + "trace('done')");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret.mod.gml", scratch.path("m/link.mod.gml")).unwrap();
    assert_eq!(scratch.printed("m"), "done");
}

#[cfg(unix)]
#[test]
fn a_link_that_comes_with_a_mod_is_not_written_through() {
    let scratch =
        Scratch::with(&[("m/a.mod.gml", "string_save('1', 'saved.txt')"), ("home/notes", "mine")]);
    for (target, link) in [("../home", "m/gml2rs-data"), ("../home/notes", "m/a.mod.gmlbc")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    let run = |arguments: &str| {
        let mut command = scratch.command(&format!("run . --engine vm {arguments}"));
        crate::Run::of(command.current_dir(scratch.path("m")))
    };
    run("").says(1, &["`gml2rs-data` is a symbolic link"]);
    run("--debugbc").says(1, &["it is a link"]);
    assert_eq!(scratch.path("home").read_dir().unwrap().count(), 1);
    assert_eq!(scratch.read("home/notes"), "mine");

    run("--data ./gml2rs-data").says(0, &[]);
    assert_eq!(scratch.read("home/a.mod/saved.txt"), "1");
}
