//! What `Build` leaves in the output folder.

use gml2rs_build::{Build, root_file};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

/// Whether each file was written since the last call.
fn written(folder: &Path) -> BTreeMap<String, bool> {
    let entries = folder.read_dir().unwrap().map(|entry| {
        let entry = entry.unwrap();
        let fresh = entry.metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH;
        let file = File::options().write(true).open(entry.path()).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        (entry.file_name().into_string().unwrap(), fresh)
    });
    entries.collect()
}

#[test]
fn only_what_changed_is_written_and_a_failure_changes_nothing() {
    let scratch = tempfile::tempdir().unwrap();
    let mods = scratch.path().join("mods");
    fs::create_dir(&mods).unwrap();
    let edit = |name: &str, code: &str| fs::write(mods.join(name), code).unwrap();
    let build = Build::new().out_dir(scratch.path());
    let root = scratch.path().join(root_file(&mods));
    let names = |only_fresh: bool| -> Vec<String> {
        let files = written(root.parent().unwrap()).into_iter();
        files.filter(|(_, fresh)| *fresh || !only_fresh).map(|(name, _)| name).collect()
    };

    edit("first.mod.gml", "trace(1)");
    edit("second.mod.gml", "trace(2)");
    build.compile(&mods).unwrap();
    assert!(root.is_file());
    assert_eq!(names(true), ["first_mod.rs", "root-module.rs", "second_mod.rs", "stamps.txt"]);

    edit("second.mod.gml", "trace(3)");
    build.compile(&mods).unwrap();
    assert_eq!(names(true), ["second_mod.rs", "stamps.txt"]);

    edit("second.mod.gml", "trace(");
    let error = build.compile(&mods).unwrap_err().to_string();
    assert!(error.contains("second.mod.gml:1:"), "{error}");
    assert!(names(true).is_empty());

    build.keep_going(true).compile(&mods).unwrap();
    assert!(names(false).iter().all(|name| !name.contains("second")));
}

#[test]
fn a_rebuild_gives_what_a_first_build_gives() {
    let [mods, kept] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let edit = |name: &str, code: &str| fs::write(mods.path().join(name), code).unwrap();
    let output = |build: &Build, out_dir: &Path| {
        build.clone().out_dir(out_dir).compile(mods.path()).unwrap();
        fs::read_to_string(out_dir.join(root_file(mods.path())).with_file_name("main_mod.rs"))
            .unwrap()
    };
    edit("main.mod.gml", "#pragma include part.gml\nfor (var i = 0; i < LAST; i++) x += i;");
    let mut outputs = Vec::new();
    for (last, fast_paths) in [(5, true), (6, true), (6, false)] {
        edit("part.gml", &format!("#macro LAST {last}"));
        let build = Build::new().fast_paths(fast_paths);
        let rebuilt = output(&build, kept.path());
        assert_eq!(rebuilt, output(&build, tempfile::tempdir().unwrap().path()));
        assert!(!outputs.contains(&rebuilt));
        outputs.push(rebuilt);
    }
}

#[test]
fn each_input_has_its_own_folder_however_its_path_is_spelled() {
    assert_eq!(root_file("mods"), root_file("./mods/"));
    assert_ne!(root_file("a/mods"), root_file("b/mods"));
    assert_ne!(root_file("a/mods"), root_file("a-mods"));
}

#[test]
fn a_long_non_ascii_input_path_compiles() {
    let scratch = tempfile::tempdir().unwrap();
    let mods = scratch.path().join("моды".repeat(20)).join("ゲーム".repeat(20));
    fs::create_dir_all(&mods).unwrap();
    fs::write(mods.join("main.mod.gml"), "trace(1)").unwrap();
    Build::new().out_dir(scratch.path()).compile(&mods).unwrap();
    assert!(scratch.path().join(root_file(&mods)).is_file());
}
