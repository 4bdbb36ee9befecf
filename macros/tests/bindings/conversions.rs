//! Rust's own types, and any serde type, to GML and back.

use crate::game::api;
use crate::{load, message, world};
use gml2rs_runtime::{Error, Function, Handle, Instance, Int64, Serde, World};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f32),
    Line(i8, i8),
    Box { size: (u8, u8) },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Everything {
    shapes: Vec<Shape>,
    seed: u64,
    wide: (i64, i128, u128),
    reals: [f64; 3],
    by_number: BTreeMap<i64, Option<char>>,
    by_instance: HashMap<Instance, bool>,
    nothing: (),
}

#[derive(Debug, PartialEq, Deserialize)]
struct Weapon {
    name: String,
    automatic: bool,
    #[serde(default)]
    shapes: Vec<Shape>,
}

#[derive(Debug, Deserialize)]
struct Tree(#[allow(dead_code)] Vec<Tree>);

fn value_of(world: &mut World, code: &str) -> Handle {
    let script = load(world, "s", &format!("function value() {{ {code} }}")).unwrap();
    world.call(script, "value", ()).unwrap()
}

#[test]
fn standard_types_make_the_round_trip() -> Result<(), Error> {
    let world = &mut world();
    let nested = (u64::MAX >> 1, Int64(i64::MIN), [Some(-1i8), None], "é".to_owned());
    assert_eq!(world.convert::<(u64, Int64, [Option<i8>; 2], String)>(nested.clone())?, nested);
    let scores: HashMap<_, _> = ["d", "b", "a", "c"].into_iter().zip(0u8..).collect();
    let scores: Handle = world.convert(scores)?;
    assert_eq!(scores.text(world)?, "{ a : 2, b : 1, c : 3, d : 0 }");
    assert_eq!(world.convert::<BTreeMap<String, u8>>(&scores)?["c"], 3);
    let wrong = message(world.convert::<(f64, f64)>([1, 2, 3]));
    assert_eq!(wrong, "the value should be an array of length 2, not 3");
    assert!(message(world.convert::<f64>(u64::MAX)).contains("too large"));
    Ok(())
}

#[test]
fn serde_loses_nothing() -> Result<(), Error> {
    let world = &mut world();
    let value = Everything {
        shapes: vec![
            Shape::Dot,
            Shape::Circle(0.1),
            Shape::Line(-1, 1),
            Shape::Box { size: (2, 3) },
        ],
        seed: u64::MAX,
        wide: (i64::MIN + 1, i128::MIN, u128::MAX),
        reals: [f64::NEG_INFINITY, -0.0, 1e300],
        by_number: [(i64::MAX, Some('é')), (-2, None)].into(),
        by_instance: [(world.spawn(api::Bandit, 0.0, 0.0)?, true)].into(),
        nothing: (),
    };
    let Serde(back): Serde<Everything> = world.convert(Serde(&value))?;
    assert_eq!(format!("{back:?}"), format!("{value:?}"));
    Ok(())
}

#[test]
fn serde_reads_what_scripts_write() -> Result<(), Error> {
    let world = &mut world();
    let code =
        r#"return { name: "gun", automatic: 1, fire: function() {}, shapes: [{ Circle: 2 }] }"#;
    let gun = value_of(world, code);
    let expected = Weapon { name: "gun".into(), automatic: true, shapes: vec![Shape::Circle(2.0)] };
    assert_eq!(world.convert::<Serde<Weapon>>(gun)?.0, expected);

    let bad = value_of(world, r#"return { name: "", shapes: ["Dot", { Line: [1, 2.5] }] }"#);
    let expected = "the value cannot be converted at `shapes[1].Line[1]`: \
                    invalid type: floating point `2.5`, expected i8";
    assert_eq!(message(world.convert::<Serde<Weapon>>(bad)), expected);
    Ok(())
}

#[test]
fn endless_values_are_errors() {
    let world = &mut world();
    let cycle = value_of(world, "var a = [0]; a[0] = a; return a;");
    assert!(message(world.convert::<Serde<Tree>>(cycle)).contains("it holds itself"));
    let doubled = value_of(world, "var a = []; repeat (60) a = [a, a]; return a;");
    assert!(message(world.convert::<Serde<Tree>>(doubled)).contains("repeats its parts"));
}

#[test]
fn handles_pass_through_serde_and_no_other_format() -> Result<(), Error> {
    #[derive(Serialize, Deserialize)]
    struct Button {
        on_press: Function,
    }
    let world = &mut world();
    let button = value_of(world, "return { n: 7, on_press: function() { return n; } };");
    let button: Serde<Button> = world.convert(button)?;
    let Serde(button): Serde<Button> = world.convert(button)?;
    assert_eq!(button.on_press.call::<i32>(world, ())?, 7);
    assert!(serde_json::to_string(&button).unwrap_err().to_string().contains("only by `Serde`"));
    assert!(serde_json::from_str::<Instance>("100001").is_err());
    Ok(())
}
