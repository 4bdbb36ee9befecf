use crate::{FRAMES, Game, SIEGE, fails, siege};
use gml2rs_interpreter::{Engine, Watcher};
use gml2rs_runtime::Error;
use std::fs;
use tempfile::TempDir;

/// A game that follows a folder.
struct Studio {
    game: Game,
    folder: TempDir,
    watcher: Watcher,
}

impl Studio {
    /// Watches `path` within the folder.
    fn new(path: &str, files: &[(&str, &str)]) -> Studio {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(file, text)| fs::write(folder.path().join(file), text).unwrap());
        let watcher = Watcher::new(folder.path().join(path), Engine::Vm);
        Studio { game: Game::empty(), folder, watcher }
    }

    fn started(files: &[(&str, &str)]) -> Studio {
        let mut studio = Studio::new("", files);
        assert_eq!(studio.update(), Ok(String::new()));
        studio
    }

    /// The names of the scripts that were reloaded.
    fn update(&mut self) -> Result<String, Error> {
        let scripts = self.watcher.update(&mut self.game.world)?;
        let names = scripts.iter().filter_map(|script| self.game.world.script_name(*script));
        Ok(names.collect::<Vec<_>>().join(" "))
    }

    fn edit(&mut self, file: &str, text: &str) -> Result<String, Error> {
        fs::write(self.folder.path().join(file), text).unwrap();
        self.update()
    }

    #[track_caller]
    fn step(&mut self) -> String {
        self.game.run_until(self.game.world.frame() + 1)
    }
}

const MOD: &str = "a.mod.ntgml";

#[test]
fn an_edit_keeps_globals_and_instances_and_waiting_scripts_finish_as_they_began() {
    let version = |word: &str, first: &str| {
        format!(
            "function step() {{ {first} trace(\"{word} step\", ++global.count); }}
             function init() {{
                 global.count = 0; global.gone = 5; trace(\"init\");
                 with (instance_create(7, 0, CustomObject)) on_step = function() {{ trace(\"{word} event\", x); }};
                 wait 2;
                 global.count += 10;
                 trace(\"{word} wait\", global.count, global.gone);
             }}"
        )
    };
    let mut studio = Studio::started(&[(MOD, &version("old", ""))]);
    let script = studio.game.script();
    assert_eq!(studio.step(), "init; old step 1; old event 7");
    let new = version("new", "global.added = 1;").replace("global.gone", "global.other");
    assert_eq!(studio.edit(MOD, &new), Ok("a".into()));
    assert_eq!(studio.update(), Ok(String::new()));
    assert_eq!(studio.step(), "old wait 11 5; new step 12; new event 7");
    assert_eq!(studio.game.world.scripts(), [script]);
    assert_eq!(studio.game.world.get(script, "added"), Ok(1));
}

#[test]
fn an_edit_that_does_not_compile_is_reported_once_and_holds_up_no_other() {
    let step = |word| format!("function step() {{ trace(\"{word}\"); }}");
    let mut studio = Studio::started(&[(MOD, &step("a1")), ("b.mod.ntgml", &step("b1"))]);
    fails(studio.edit(MOD, "function step() { trace(; }"), "a.mod.ntgml:1");
    assert_eq!(studio.update(), Ok(String::new()));
    assert_eq!(studio.step(), "a1; b1");
    fails(studio.edit("b.mod.ntgml", &step("b2")), "a.mod.ntgml:1");
    assert_eq!(studio.step(), "a1; b2");
    assert_eq!(studio.edit(MOD, &step("a2")), Ok("a".into()));
    assert_eq!(
        studio.edit("c.mod.ntgml", &format!("trace(\"new\"); {}", step("c1"))),
        Ok(String::new())
    );
    assert_eq!(studio.step(), "new; a2; b2; c1");
}

#[test]
fn a_project_with_a_faulty_file_keeps_all_its_old_code() {
    let main = "function report() { show_debug_message(word()); }";
    let mut studio =
        Studio::started(&[("main.gml", main), ("word.gml", "function word() { return 1; }")]);
    fails(studio.edit("word.gml", "function word( {"), "word.gml:1");
    studio.game.world.fire("report", ()).unwrap();
    studio.edit("word.gml", "function word() { return 2; }").unwrap();
    studio.game.world.fire("report", ()).unwrap();
    assert_eq!(studio.game.printed(), "1; 2");
}

#[test]
fn structs_get_new_methods_and_keep_their_statics() {
    let version = |statics: &str, step: &str| {
        format!(
            "function Base() constructor {{ {statics} static made = 0; made++; }}
             function Child() : Base() constructor {{ size = 3; }}
             function tally() {{ static calls = 0; wait 2; trace(\"calls\", ++calls); }}
             function init() {{ global.one = new Child(); global.named = tally; tally(); }}
             function step() {{ {step} }}"
        )
    };
    let old = version("static area = function() { return size; };", "trace(global.one.area());");
    let mut studio = Studio::started(&[(MOD, &old)]);
    assert_eq!(studio.step(), "3");
    let statics = "static unit = \"m\"; static twice = function() { return 2 * area(); };
                   static area = function() { return size * size; };";
    let step =
        "trace(global.one.twice(), is_instanceof(global.one, Base), new Child().unit, Base.made,
                      global.named == tally, tally.calls);";
    studio.edit(MOD, &version(statics, step)).unwrap();
    assert_eq!(studio.step(), "calls 1; 18 1 m 2 1 1");
}

#[test]
fn a_file_that_is_empty_for_a_moment_loses_nothing() {
    let version = |word: &str| {
        format!(
            "function init() {{ global.act = function() {{ static n = 0; trace(\"{word}\", ++n); }}; }}
             function step() {{ global.act(); }}"
        )
    };
    let mut studio = Studio::started(&[(MOD, &version("old"))]);
    assert_eq!(studio.step(), "old 1");
    studio.edit(MOD, "").unwrap();
    studio.edit(MOD, &version("new")).unwrap();
    assert_eq!(studio.step(), "new 2");
}

#[test]
fn included_and_used_files_reach_the_mods_that_read_them() {
    let mut studio = Studio::started(&[
        (
            MOD,
            "#pragma include shared.ntgml\nfunction step() { trace(SPEED); }\nfunction on_reload() { trace(\"hook\"); }",
        ),
        ("b.mod.ntgml", "#pragma using c.mod.ntgml\nfunction step() { trace(helper()); }"),
        ("c.mod.ntgml", "function helper() { return \"old\"; }"),
        ("shared.ntgml", "#macro SPEED 1"),
    ]);
    assert_eq!(studio.edit("shared.ntgml", "#macro SPEED 2"), Ok("a".into()));
    studio.edit("c.mod.ntgml", "function helper() { return \"new\"; }").unwrap();
    assert_eq!(studio.step(), "hook; 2; new");
}

#[test]
fn compiled_code_stays_until_it_is_edited_and_its_wrappers_go_on_working() {
    let mut studio = Studio::new("siege.ntgml", &[("siege.ntgml", SIEGE)]);
    let compiled = siege::load(&mut studio.game.world).unwrap();
    assert_eq!(studio.update(), Ok(String::new()));
    studio.game.run_until(4);
    let mut unedited = Game::of(&siege::bundle());
    unedited.run_until(4);

    let edited = format!("global.first = 0; {}", SIEGE.replace("of rank", "ranked"));
    assert_eq!(studio.edit("siege.ntgml", &edited), Ok("siege".into()));
    assert_eq!(
        studio.game.run_until(FRAMES),
        unedited.run_until(FRAMES).replace("of rank", "ranked")
    );
    studio.edit("siege.ntgml", "function report() { trace(global.camp.supplies); }").unwrap();
    compiled.report(&mut studio.game.world).unwrap();
    assert_eq!(studio.game.printed(), "réserve");
}

#[test]
fn snapshots_and_saves_from_around_an_edit_still_work() {
    let version = |word: &str| {
        format!(
            "function {word}_name() {{ return \"{word}\"; }}
             function init() {{ global.kept = method(undefined, {word}_name); wait 2; trace({word}_name()); }}
             function step() {{ trace(\"{word}\", global.kept()); }}"
        )
    };
    let mut studio = Studio::started(&[(MOD, &version("old"))]);
    let (snapshot, before) = (studio.game.world.clone(), studio.game.world.save().unwrap());
    studio.edit(MOD, &version("new")).unwrap();
    let after = studio.game.world.save().unwrap();
    let expected = "new old; old; new old";
    for save in [&before, &after] {
        studio.game.world.load_save(save).unwrap();
        assert_eq!(studio.game.run_until(2), expected);
    }
    studio.game.world.restore(&snapshot).unwrap();
    assert_eq!(studio.update(), Ok("a".into()));
    assert_eq!(studio.game.run_until(2), expected);
    fails(Studio::started(&[(MOD, &version("new"))]).game.world.load_save(&after), "`old_name`");
}

#[test]
fn a_save_made_after_a_reload_resumes_in_the_new_code_of_a_new_world() {
    let build_source = |word: &str| {
        format!(
            "function init() {{ var n = 0; while (true) {{ wait 1; trace(\"{word}\", ++n); }} }}"
        )
    };
    let mut studio = Studio::started(&[(MOD, &build_source("first"))]);
    for word in ["second", "third"] {
        studio.edit(MOD, &build_source(word)).unwrap();
        studio.step();
    }
    let mut restarted = Studio::started(&[(MOD, &build_source("third"))]);
    restarted.game.world.load_save(&studio.game.world.save().unwrap()).unwrap();
    assert_eq!((studio.step(), restarted.step()), ("first 3".into(), "third 3".into()));
}
