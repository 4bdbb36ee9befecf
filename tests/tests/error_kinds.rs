//! The kind of an error depends on its cause, and never on its message.

use gml2rs_interpreter::Engine;
use gml2rs_project::{ApiText, Input, Options};
use gml2rs_runtime::{Error, ErrorKind, Function, Limit, World};
use std::path::Path;

/// Runs `text` for two frames, through a save before each, and returns its error.
fn run_until_error(text: &str) -> Error {
    let source = Input::Text { name: "test", file: "test.ntgml", text, directory: Path::new("") };
    let api_texts =
        vec![ApiText { file: None, text: Ok("refuse(message)\ninvoke(callback)".into()) }];
    let loaded = gml2rs_project::load(source, &Options { api_texts, ..Options::default() });
    let program = loaded.bundle.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics));
    let mut world = World::new();
    world.set_memory_limit(4 << 20);
    world.bind("refuse", |message: String| Err::<(), _>(Error::new(message)));
    world.bind("invoke", |world: &mut World, callback: Function| callback.call::<()>(world, ()));
    let result = world.load(&gml2rs_interpreter::bundle(&program, Engine::Vm)).and_then(|_| {
        (0..2).try_for_each(|_| {
            let save = world.save()?;
            world.load_save(&save)?;
            world.step()
        })
    });
    result.expect_err(text)
}

#[test]
fn a_message_does_not_change_the_kind() {
    for message in ["the script was stopped by the host", "out of memory: the limit is 4 MiB"] {
        let statements = [
            (format!("throw {message:?};"), ErrorKind::Thrown),
            (format!("show_error({message:?}, true);"), ErrorKind::Runtime),
            (format!("refuse({message:?});"), ErrorKind::Host),
        ];
        for (statement, expected) in statements {
            let error = run_until_error(&statement);
            assert_eq!((error.kind(), error.limit()), (expected, None), "{statement}");
            assert!(error.message().ends_with(message), "{error}");
        }
    }
}

#[test]
fn the_kind_passes_through_finally_saves_and_host_functions() {
    let statements = [
        ("throw 3;", ErrorKind::Thrown),
        ("trace([][1]);", ErrorKind::Runtime),
        ("refuse(\"no\");", ErrorKind::Host),
        ("trace(array_create(10000000));", ErrorKind::Limit(Limit::Memory)),
        ("recurse();", ErrorKind::Limit(Limit::Stack)),
    ];
    for (statement, expected) in statements {
        for body in [
            format!("try {{ {statement} }} finally {{ wait 1; }}"),
            format!("invoke(function() {{ {statement} }});"),
        ] {
            let error = run_until_error(&format!("function recurse() {{ recurse(); }} {body}"));
            assert_eq!(error.kind(), expected, "{body}: {error}");
        }
    }
}

#[test]
fn bytes_that_are_not_a_save_are_corrupt() {
    let mut world = World::new();
    let save = world.save().unwrap();
    for bytes in [b"text", &save[..save.len() - 1]] {
        assert_eq!(world.load_save(bytes).unwrap_err().kind(), ErrorKind::CorruptSave);
    }
}
