//! Programs that keep little and allocate much, under a small memory limit.

use gml2rs_interpreter::{Engine, Watcher};
use gml2rs_project::{Input, Options};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::{Bundle, Error, Function, Script, World};
use std::fs;
use std::path::Path;
use std::sync::Arc;

gml2rs_macros::include_gml!(mod native;, "tests/leaks.ntgml");

const SOURCE: &str = include_str!("leaks.ntgml");
const MEMORY_LIMIT: usize = 4 << 20;
const EXPECTED_COUNT: f64 = 400.0;

fn interpret_input(input: Input<'_>, engine: Engine) -> Bundle {
    let loaded = gml2rs_project::load(input, &Options::default());
    let bundle = loaded.bundle.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics));
    gml2rs_interpreter::bundle(&bundle, engine)
}

fn interpret_text(text: &str, engine: Engine) -> Bundle {
    let input = Input::Text { name: "leaks", file: "leaks.ntgml", text, directory: Path::new("") };
    interpret_input(input, engine)
}

fn create_world() -> World {
    let mut world = World::new();
    world.set_memory_limit(MEMORY_LIMIT);
    world
}

/// Runs each function whose name starts with `prefix`, on each engine, in a new world.
fn check_functions(prefix: &str, run: fn(&mut World, Script, &str) -> Result<f64, Error>) {
    let names = SOURCE.lines().filter_map(|line| line.strip_prefix("function ")?.split_once('('));
    let names: Vec<&str> = names.map(|it| it.0).filter(|name| name.starts_with(prefix)).collect();
    assert!(names.len() >= 7);
    let [vm, tree] = [Engine::Vm, Engine::Tree].map(|engine| interpret_text(SOURCE, engine));
    for (engine, bundle) in [("vm", vm), ("tree", tree), ("native", native::bundle())] {
        for name in &names {
            let mut world = create_world();
            let script = world.load(&bundle).unwrap()[0];
            assert_eq!(run(&mut world, script, name), Ok(EXPECTED_COUNT), "{name} on {engine}");
        }
    }
}

#[test]
fn garbage_of_library_calls_is_collected() {
    check_functions("leak_", |world, script, name| world.call(script, name, ()));
}

#[test]
fn garbage_within_one_frame_is_collected() {
    check_functions("frame_", |world, script, name| {
        world.call::<()>(script, name, ())?;
        world.step()?;
        world.draw()?;
        world.get(script, "count")
    });
}

#[test]
fn garbage_of_calls_inside_with_is_collected() {
    let mut world = create_world();
    let script = world.load(&native::bundle()).unwrap()[0];
    let callback: Function = world.call(script, "get_callback", ()).unwrap();
    let looped = world.with(script, |w| (0..400).try_for_each(|_| callback.call::<()>(w, ())));
    assert_eq!((looped, world.get(script, "count")), (Ok(()), Ok(EXPECTED_COUNT)));
}

fn write_files(files: &[(&str, &str)]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}

#[test]
fn garbage_of_project_events_is_collected() {
    let work = "global.count += array_create(3000, 1)[0];";
    let directory = write_files(&[
        ("game.yyp", r#"{"resources":[{"id":{"name":"obj","path":"objects/obj/obj.yy"}},
            {"id":{"name":"main","path":"scripts/main/main.yy"}}]}"#),
        ("objects/obj/obj.yy", r#"{"name":"obj","eventList":[{"eventType":2,"eventNum":0},
            {"eventType":3,"eventNum":0},{"eventType":8,"eventNum":0},{"eventType":12,"eventNum":0}]}"#),
        ("objects/obj/Alarm_0.gml", work),
        ("objects/obj/Step_0.gml", work),
        ("objects/obj/Draw_0.gml", work),
        ("objects/obj/CleanUp_0.gml", work),
        ("scripts/main/main.yy", r#"{"name":"main"}"#),
        ("scripts/main/main.gml", "global.count = 0;
            function spawn() { repeat (400) with (instance_create_depth(0, 0, 0, obj)) alarm[0] = 1; }"),
    ]);
    let mut world = create_world();
    let script =
        world.load(&interpret_input(Input::Path(directory.path()), Engine::Vm)).unwrap()[0];
    world.call::<()>(script, "spawn", ()).unwrap();
    world.step().unwrap();
    world.draw().unwrap();
    assert_eq!(world.get(script, "count"), Ok(3.0 * EXPECTED_COUNT));
    assert_eq!(world.unload(script), Ok(()));
}

const LEVEL: &str = "
    function Tile() constructor { static cache = array_create(2000, 0); size = 2; }
    function init() { global.tiles = array_create(2000, 7); global.tile = new Tile(); }
    function get_reader() { return function() { return global.tiles[0] + global.tile.size; }; }";

fn load_mods(loader: &str) -> World {
    let files =
        [("main.txt", "/loadmod loader"), ("level.mod.ntgml", LEVEL), ("loader.mod.ntgml", loader)];
    let (directory, mut world) = (write_files(&files), create_world());
    world.load(&interpret_input(Input::Path(directory.path()), Engine::Vm)).unwrap();
    world
}

#[test]
fn a_mod_that_is_loaded_again_is_freed() {
    let mut world = load_mods(r#"function step() { mod_load("level.mod.ntgml"); }"#);
    let mut count_functions = |frame_count| {
        (0..frame_count).for_each(|_| world.step().unwrap());
        let level = world.script_named("level").unwrap();
        (
            world.as_state().started().count(),
            world.as_state().find_script(level.0, b"init").unwrap(),
        )
    };
    // The code of 800 loads alone would pass the limit.
    assert_eq!(count_functions(2), count_functions(800));
    let save = world.save().unwrap();
    world.load_save(&save).unwrap();
    assert_eq!(world.step(), Ok(()));
}

#[test]
fn an_unloaded_mod_stays_while_a_method_refers_to_it() {
    let mut world = load_mods(
        r#"function init() {
            mod_load("level.mod.ntgml");
            global.reader = mod_script_call("mod", "level", "get_reader");
        }
        function step() { mod_load("level.mod.ntgml"); global.total = global.reader(); }"#,
    );
    (0..30).for_each(|_| world.step().unwrap());
    assert_eq!(world.get(world.script_named("loader").unwrap(), "total"), Ok(9.0));
    assert_eq!(world.as_state().started().count(), 3);
}

#[test]
fn an_unloaded_script_releases_its_code_and_statics() {
    let mut world = create_world();
    let mut previous = None;
    for _ in 0..40 {
        let bundle = interpret_text(LEVEL, Engine::Vm);
        let gml2rs_runtime::abi::Program::Interpreted(code) = &bundle.programs[0] else {
            panic!("the bundle should be interpreted");
        };
        let script = world.load(&bundle).unwrap()[0];
        world.unload(script).unwrap();
        let older = previous.replace(Arc::downgrade(code));
        assert_eq!(older.map_or(0, |code| code.strong_count()), 0);
    }
}

#[test]
fn replaced_code_is_freed_unless_a_script_waits_in_it() {
    let format_version = |version: usize| {
        format!(
            "function init() {{ wait 1; global.result = [{version}, get_version()]; }}
             function get_version() {{ return {{ version: {version} }}.version; }}
             function only_in_{version}() {{}}"
        )
    };
    let directory = write_files(&[("a.mod.ntgml", &format_version(0))]);
    let (mut world, mut watcher) = (create_world(), Watcher::new(directory.path(), Engine::Vm));
    watcher.update(&mut world).unwrap();
    let script = world.scripts()[0];
    for version in 1..=40 {
        // The length changes, so each edit is seen however coarse the file's timestamp is.
        let text = format_version(version) + &" ".repeat(version);
        fs::write(directory.path().join("a.mod.ntgml"), text).unwrap();
        assert_eq!(watcher.update(&mut world).unwrap(), [script]);
        let function = world.as_state().find_script(script.0, b"get_version").unwrap();
        assert!(function.0 < 40, "version {version} did not reuse the numbers of freed functions");
    }
    world.step().unwrap();
    assert_eq!(world.get::<Vec<f64>>(script, "result").map(|result| result[0]), Ok(0.0));
    assert_eq!(world.call(script, "get_version", ()), Ok(40.0));
}
