//! A saved state is loaded exactly as it was saved.

use gml2rs_runtime::{Array, ErrorKind, Instance, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::ffi::CString;
use std::fmt::Debug;
use std::ops::Bound;

trait State: Clone + Send + Sync + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Send + Sync + Serialize + DeserializeOwned + 'static> State for T {}

/// Saves `state`, and loads it into a world whose state is `initial`.
fn save_and_load<Old: State, New: State>(state: Old, initial: New) -> New {
    let mut original = World::new();
    original.set_memory_limit(1 << 20);
    let mut loaded = original.clone();
    original.set_saved_state("state", state);
    loaded.set_saved_state("state", initial);
    loaded.load_save(&original.save().unwrap()).unwrap();
    loaded.state::<New>().unwrap().clone()
}

#[track_caller]
fn assert_round_trip<T: State + PartialEq + Debug>(state: T) {
    assert_eq!(save_and_load(Some(state.clone()), None), Some(state));
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Shape {
    Unit,
    Newtype(Option<()>),
    Tuple(i8, char),
    Struct { width: u128 },
    Empty {},
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Integer(u64),
    Float(f64),
    Shape(Shape),
    Text(String),
}

#[test]
fn every_type_of_the_data_model_round_trips() {
    assert_round_trip([None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
    assert_round_trip((i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN));
    assert_round_trip((u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX));
    assert_round_trip((true, '\u{10FFFF}', "\0".repeat(100), CString::new([255, 1]).unwrap()));
    assert_round_trip(BTreeMap::from([((1, -2), 0.1_f32), ((3, 4), f32::INFINITY)]));
    assert_round_trip(HashMap::from([(Some(true), 1), (Some(false), 2), (None, 3)]));
    let shapes = [
        Shape::Unit,
        Shape::Newtype(None),
        Shape::Newtype(Some(())),
        Shape::Tuple(-1, 'é'),
        Shape::Struct { width: u128::MAX },
        Shape::Empty {},
    ];
    assert_round_trip(shapes.into_iter().zip(0..).collect::<BTreeMap<Shape, u8>>());
    assert_round_trip([
        Untagged::Integer(u64::MAX),
        Untagged::Float(2.0),
        Untagged::Shape(Shape::Tuple(1, 'a')),
        Untagged::Text("7".into()),
    ]);
    let bits = [(-0.0_f64).to_bits(), 0xFFF8_0000_0000_1234];
    assert_eq!(save_and_load(bits.map(f64::from_bits), [0.0; 2]).map(f64::to_bits), bits);
}

#[test]
fn a_state_does_not_count_towards_the_memory_limit() {
    let state = vec![("x".repeat(100), 1_u32); 50_000];
    assert!(save_and_load(state.clone(), Vec::<(String, u32)>::new()) == state);
}

#[test]
fn a_newer_type_can_add_remove_and_widen_fields() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Old {
        level: u8,
        removed: Vec<u8>,
        name: String,
    }
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct New {
        name: Option<String>,
        level: f64,
        #[serde(default)]
        added: u32,
    }
    let old = Old { level: 3, removed: vec![1], name: "Ada".into() };
    let expected = New { name: Some("Ada".into()), level: 3.0, added: 0 };
    assert_eq!(save_and_load(old, New::default()), expected);
}

#[test]
fn the_checksum_ignores_the_order_of_a_hash_map() {
    let compute_checksum = |last_value: i32| {
        let mut world = World::new();
        let entries = (0..50).map(|key| ((key, key), 0)).chain([((-1, -1), last_value)]);
        world.set_saved_state("map", entries.collect::<HashMap<_, _>>());
        world.checksum().unwrap()
    };
    assert_eq!(compute_checksum(1), compute_checksum(1));
    assert_ne!(compute_checksum(1), compute_checksum(2));
}

#[test]
fn a_state_that_is_too_deep_to_load_is_not_saved() {
    #[derive(Clone, Serialize, Deserialize)]
    enum List {
        End {},
        Link(Box<List>),
    }
    let mut world = World::new();
    let mut list = List::End {};
    let mut saved_count = 0;
    for _ in 0..600 {
        list = List::Link(Box::new(list));
        world.set_saved_state("list", list.clone());
        let Ok(save) = world.save() else { break };
        world.load_save(&save).unwrap();
        saved_count += 1;
    }
    assert_eq!(saved_count, 511);
}

fn create_world_with_rat() -> (World, Instance) {
    let mut world = World::new();
    world.define_object("Rat", None).unwrap();
    let rat = world.spawn("Rat", 5.0, 6.0).unwrap();
    (world, rat)
}

#[test]
fn handles_survive_inside_tagged_enums_and_flattened_structs() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Quest {
        Hunt { target: Instance, loot: Array },
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Journal {
        #[serde(flatten)]
        quest: Quest,
    }
    let (mut world, target) = create_world_with_rat();
    let loot = world.convert(vec![1, 2]).unwrap();
    world.set_saved_state("journal", Journal { quest: Quest::Hunt { target, loot } });
    world.load_save(&world.save().unwrap()).unwrap();
    let Quest::Hunt { target, loot } = world.state::<Journal>().unwrap().quest.clone();
    assert_eq!((world.get(target, "y"), loot.len(&mut world)), (Ok(6), Ok(2)));
}

/// The first release wrote the file, which must never be written again.
#[test]
fn a_state_of_the_first_release_loads() {
    type Progress = (u64, BTreeMap<i32, Option<String>>, Option<Instance>, Vec<f64>, Bound<u8>);
    let save = include_bytes!("host-state-1.save");
    let (mut world, _) = create_world_with_rat();
    assert_eq!(world.load_save(save).unwrap_err().kind(), ErrorKind::IncompatibleSave);
    let initial: Progress = (0, BTreeMap::new(), None, Vec::new(), Bound::Unbounded);
    world.set_saved_state("progress", initial);
    world.load_save(save).unwrap();
    let (count, map, rat, reals, bound) = world.state::<Progress>().unwrap().clone();
    assert_eq!((count, reals, bound), (u64::MAX, vec![0.5; 3], Bound::Included(7)));
    assert_eq!(map, BTreeMap::from([(-1, Some("one".into())), (2, None)]));
    assert_eq!(world.get(rat.unwrap(), "y"), Ok(4));
}
