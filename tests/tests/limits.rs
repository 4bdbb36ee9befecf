//! Runaway scripts on every engine, as a game would meet them: with the default stack limit.

use gml2rs_interpreter::Engine;
use gml2rs_project::{Input, Options};
use gml2rs_runtime::{Bundle, Error, Limit, Script, World};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

gml2rs_macros::include_gml!(mod native;, "tests/limits.ntgml");

/// The default limit, and the margin that `set_stack_limit` asks for.
const STACK_BYTES: usize = (if cfg!(unix) { 1280 } else { 640 } + 384) << 10;
const SOURCE: &str = include_str!("limits.ntgml");

fn interpreted(text: &str, engine: Engine) -> Bundle {
    let source =
        Input::Text { name: "limits", file: "limits.ntgml", text, directory: Path::new("") };
    let loaded = gml2rs_project::load(source, &Options::default());
    let program = loaded.bundle.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics));
    gml2rs_interpreter::bundle(&program, engine)
}

fn on_small_stack(name: &str, work: impl FnOnce() + Send) {
    let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
    std::thread::scope(|scope| drop(thread.spawn_scoped(scope, work).unwrap()));
}

fn on_every_engine(check: impl Fn(&mut World, Script) + Sync) {
    let [vm, tree] = [Engine::Vm, Engine::Tree].map(|engine| interpreted(SOURCE, engine));
    for (engine, bundle) in [("vm", vm), ("tree", tree), ("native", native::bundle())] {
        on_small_stack(engine, || {
            let mut world = World::new();
            world.set_memory_limit(8 << 20);
            let script = world.load(&bundle).unwrap()[0];
            check(&mut world, script);
        });
    }
}

/// Runs `work` under a watchdog, which acts until it is over.
fn watched<T>(world: &mut World, patience: Duration, work: impl FnOnce(&mut World) -> T) -> T {
    let stop = world.stop_handle();
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            while finished.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                stop.stop();
            }
        });
        work(world)
    })
}

/// Checks each function whose name starts with `prefix`.
fn each_ends_with(
    prefix: &str,
    limit: Limit,
    call: fn(&mut World, Script, &str) -> Result<(), Error>,
) {
    on_every_engine(|world, script| {
        let names =
            SOURCE.lines().map(|line| Some(line.strip_prefix("function ")?.split_once('(')?.0));
        let runaways = (1..).zip(names).filter_map(|(line, name)| Some((line, name?)));
        let runaways: Vec<_> = runaways.filter(|(_, name)| name.starts_with(prefix)).collect();
        assert!(runaways.len() >= 10);
        for (line, name) in runaways {
            let error = call(world, script, name).expect_err(name);
            assert_eq!((error.limit(), error.all().count()), (Some(limit), 1), "{name}: {error}");
            let place = error.stack().first().map(|frame| (&*frame.file, frame.line));
            assert_eq!(place, Some(("limits.ntgml", line)), "{name}: {error}");
            assert_eq!(world.call(script, "healthy", ()), Ok(20000.0), "after {name}");
            assert_eq!(world.get(script, "swallowed"), Ok(false), "after {name}");
        }
    });
}

#[test]
fn endless_recursion_is_an_error() {
    each_ends_with("stack_", Limit::Stack, |world, script, name| world.call(script, name, ()));
}

#[test]
fn endless_allocation_is_an_error() {
    each_ends_with("memory_", Limit::Memory, |world, script, name| world.call(script, name, ()));
}

#[test]
fn the_host_can_stop_any_endless_script() {
    each_ends_with("stopped_", Limit::Stopped, |world, script, name| {
        watched(world, Duration::from_millis(40), |world| world.call(script, name, ()))
    });
}

#[test]
fn a_stop_ends_only_the_thread_that_is_running() {
    on_every_engine(|world, script| {
        world.call::<()>(script, "two_threads", ()).unwrap();
        let stop = world.stop_handle();
        world.on_print(move |_| stop.stop());
        assert_eq!(world.step().unwrap_err().limit(), Some(Limit::Stopped));
        assert_eq!(world.get(script, "second"), Ok(20000.0));
    });
}

#[test]
fn ordinary_recursion_fits_the_default_stack() {
    on_every_engine(|world, script| {
        let depth: f64 = world.call(script, "depth_reached", ()).unwrap();
        println!("{}: {depth} calls", std::thread::current().name().unwrap());
        assert!(depth >= 80.0, "{depth}");
    });
}

#[test]
fn deep_and_cyclic_values_need_no_stack_to_be_compared_cloned_or_collected() {
    on_every_engine(|world, script| assert_eq!(world.call(script, "deep_values", ()), Ok(true)));
}

#[test]
fn unloading_a_script_frees_what_its_globals_hold() {
    on_every_engine(|world, script| {
        let full = world.call::<()>(script, "hoard_in_global", ()).unwrap_err();
        assert_eq!(full.limit(), Some(Limit::Memory));
        world.unload(script).unwrap();
        let script = world.load(&native::bundle()).unwrap()[0];
        assert_eq!(world.call(script, "healthy", ()), Ok(20000.0));
    });
}

#[test]
fn one_call_reports_a_bounded_number_of_errors() {
    on_every_engine(|world, script| {
        let error = world.call::<()>(script, "fail_often", ()).unwrap_err();
        assert_eq!(error.all().count(), 1001);
        assert_eq!(error.all().last().unwrap().message(), "more than 1000 scripts failed");
    });
}

/// The innermost level recurses, so the deepest code runs where the stack is fullest.
#[test]
fn the_deepest_code_that_parses_runs_and_is_dropped_on_a_small_stack() {
    let shapes = [
        (490, "return ", "[", "f()", "]"),
        (490, "return ", "-", " f()", " "),
        (490, "return f()", "", "", " + f()"),
        (490, "return ", "abs(", "f()", ")"),
        (490, "", "if (f == 0) {} else ", "f();", ""),
        (64, "", "repeat (1) ", "f();", ""),
        (64, "", "with ({}) ", "f();", ""),
        (64, "", "try ", "f();", " finally {}"),
    ];
    for (depth, start, open, middle, close) in shapes {
        let (open, close) = (format!("{open} ").repeat(depth), close.repeat(depth));
        let text = format!("function f() {{ {start}{open}{middle}{close} }}");
        for engine in [Engine::Vm, Engine::Tree] {
            let bundle = gml2rs_project::on_large_stack(|| interpreted(&text, engine));
            on_small_stack(&format!("{engine:?} {text:.50}"), move || {
                let mut world = World::new();
                let script = world.load(&bundle).unwrap()[0];
                let error = world.call::<()>(script, "f", ()).unwrap_err();
                assert_eq!(error.limit(), Some(Limit::Stack));
            });
        }
    }
}
