//! The listings, the choice of interpreter, and what the suspension pass leaves to them.

use gml2rs_interpreter::{Engine, bundle, listing};
use gml2rs_ir::{Bundle, Function};
use gml2rs_project::{Input, Options, Style, load, on_large_stack};
use gml2rs_runtime::World;

fn script(text: &str) -> Bundle {
    let input = Input::Text { name: "test", file: "test.ntgml", text, directory: ".".as_ref() };
    let loaded = load(input, &Options::default());
    let errors = loaded.diagnostics.render(&loaded.sources, Style::Plain);
    loaded.bundle.expect(&errors)
}

/// The part of the listing for one function.
fn listing_of(name: &str, text: &str, engine: Engine) -> String {
    let all = listing(&script(text).programs[0], engine);
    let heading = format!("#define {name}\n");
    all.split("\n\n").find(|part| part.starts_with(&heading)).expect(&all).to_owned()
}

fn function<'a>(bundle: &'a Bundle, name: &str) -> &'a Function {
    bundle.programs[0].functions.iter().find(|function| function.name == name).expect(name)
}

#[test]
fn a_constant_and_an_addition_are_one_instruction_each() {
    let text = "function scr_test() {\n    var i = 1;\n    i += 2;\n    return i;\n}";
    insta::assert_snapshot!(listing_of("scr_test", text, Engine::Vm));
}

const TOUR: &str = r#"
function tour(items, limit) {
    var total = 0;
    for (var i = 0; i < limit; i++) total += items[i].size * 2 + other.size;
    with (items) if (size > 1 && name != "x") size = max(size, total++);
    switch (limit) {
        case "all": items[0][1] = { size: 1 }; break;
        default: show_debug_message(total);
    }
    try { tour([], 0); } catch (error) { throw error; }
    return total;
}"#;

#[test]
fn instructions() {
    insta::assert_snapshot!(listing_of("tour", TOUR, Engine::Vm));
}

#[test]
fn tree() {
    insta::assert_snapshot!(listing_of("tour", TOUR, Engine::Tree));
}

#[test]
fn pragmas_and_waits_choose_the_interpreter() {
    let text = "#pragma fast_file
        function fast() { return 1; }
        function plain() {\n#pragma not_fast\n return 1; }
        function waits() {\n#pragma not_fast\n wait 1; }";
    let on_vm = |name, engine| listing_of(name, text, engine).contains("push const");
    let names = ["fast", "plain", "waits"];
    assert_eq!(names.map(|name| on_vm(name, Engine::Vm)), [false, true, true]);
    assert_eq!(names.map(|name| on_vm(name, Engine::Tree)), [false, false, true]);
}

#[test]
fn only_waits_that_the_original_can_reach_suspend_a_caller() {
    let bundle = script(
        "function timer(c) { if (c && fork()) { wait 1; exit; } }
        function turned() { if (!fork()) exit; wait 1; }
        function either(c) { if (c || fork()) { wait 1; exit; } }
        function calm(f) { static n = 0; timer(1); turned(); f(); }
        function indirect() { return either(1); }",
    );
    let names = ["timer", "turned", "either", "calm", "indirect"];
    let suspends = names.map(|name| function(&bundle, name).suspends_caller);
    assert_eq!(suspends, [false, false, true, false, true]);
    assert!(function(&bundle, "calm").resume_points.is_empty());
    assert!(!bundle.programs[0].dynamic_calls_suspend);
}

#[test]
fn a_frame_saves_what_loops_and_handlers_still_need() {
    let bundle = script(
        "function f(outer, handled, dead, reassigned) {
            while (outer) while (global.a) try {
                while (global.b) { wait 1; reassigned = 1; global.b = reassigned; }
            } catch (error) { return handled; }
        }",
    );
    let f = function(&bundle, "f");
    let saved = f.resume_points[0].saved.iter().map(|local| &f.locals[local.index()].name);
    assert_eq!(saved.collect::<Vec<_>>(), ["outer", "handled"]);
}

#[test]
fn the_deepest_nesting_runs() {
    let loops = "repeat (1) ".repeat(64) + &"if (1) ".repeat(380);
    let sum = " + slow()".repeat(450);
    let text = format!(
        "function slow() {{ wait 1; return 1; }}
        function calm() {{ var n = 0; {loops} n++; return n{}; }}
        {loops} global.total = slow();
        global.total += calm(){sum};",
        " + 1".repeat(450)
    );
    for engine in [Engine::Vm, Engine::Tree] {
        on_large_stack(|| {
            let mut world = World::new();
            world.set_stack_limit(16 << 20);
            let loaded = world.load(&bundle(&script(&text), engine)).unwrap()[0];
            (0..451).for_each(|_| world.step().unwrap());
            assert_eq!(world.get(loaded, "total"), Ok(902));
        });
    }
}
