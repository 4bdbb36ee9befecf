//! Seeded property tests, which compare the heap with plain Rust models.

use super::{Heap, Object, Region, Text, utf8};
use crate::value::Value;
use xxhash_rust::xxh64::xxh64;

const SEEDS: std::ops::Range<u64> = 0..20;

struct Rng(u64);

impl Rng {
    fn pick_below(&mut self, bound: usize) -> usize {
        self.0 = xxh64(&self.0.to_le_bytes(), 0);
        (self.0 % bound as u64) as usize
    }

    /// A mix of ASCII, valid sequences and stray bytes.
    fn generate_bytes(&mut self, max_pieces: usize) -> Vec<u8> {
        let valid = ["a", "bc", "é", "水", "😃"].map(str::as_bytes);
        let stray: [&[u8]; 6] = [b"\x80", b"\xA9", b"\xC3", b"\xE6", b"\xF0", b"\xFF"];
        let pieces = [&valid[..], &stray[..]].concat();
        let count = self.pick_below(max_pieces + 1);
        (0..count).flat_map(|_| pieces[self.pick_below(pieces.len())].to_vec()).collect()
    }
}

/// A heap whose class 0 has no fields, and which verifies itself after each collection.
fn create_heap() -> Heap {
    let mut heap = Heap::default();
    heap.define_class(Box::default(), 0, super::ClassRole::Plain);
    heap.collect_at_every_chance();
    heap
}

fn collect_region(heap: &mut Heap, region: &mut Region, roots: &mut [Value]) {
    heap.collect(region, false, |visit| roots.iter_mut().for_each(visit));
    assert_eq!(heap.verify_from(Region::WHOLE_ARENA.start as usize), Ok(()));
}

fn split_chars(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut chars = Vec::new();
    while let Some(lead) = bytes.first() {
        let width = lead.leading_ones() as usize;
        let is_sequence = (2..=4).contains(&width)
            && bytes.get(1..width).is_some_and(|rest| rest.iter().all(|byte| byte >> 6 == 2));
        let (first, rest) = bytes.split_at(if is_sequence { width } else { 1 });
        chars.push(first);
        bytes = rest;
    }
    chars
}

#[test]
fn valid_utf8_decodes_as_the_standard_library_does() {
    for character in ('\0'..=char::MAX).step_by(97) {
        let text = format!("{character}é{character}");
        assert_eq!(utf8::decode_first(text.as_bytes()), Some(character.into()));
        assert_eq!(utf8::width_before(text.as_bytes(), text.len()), character.len_utf8());
        assert_eq!(utf8::count_chars(text.as_bytes()), 3);
    }
}

#[test]
fn strings_match_byte_vectors() {
    for seed in SEEDS {
        let (mut rng, mut heap, mut region) = (Rng(seed), create_heap(), Region::WHOLE_ARENA);
        let (mut strings, mut models) = ([Text::EMPTY.value(); 4], [const { Vec::new() }; 4]);
        for _ in 0..150 {
            let [target, left, right] = [(); 3].map(|()| rng.pick_below(4));
            let (text, expected) = match rng.pick_below(5) {
                0 => {
                    let bytes = rng.generate_bytes(30);
                    (heap.new_string(&bytes).unwrap(), bytes)
                }
                1 if models[left].len() < 200 => {
                    let joined = heap.concat(Text(strings[left]), Text(strings[right])).unwrap();
                    (joined, [&models[left][..], &models[right]].concat())
                }
                2 => {
                    let chars = split_chars(&models[left]);
                    let [start, count] = [(); 2].map(|()| rng.pick_below(chars.len() + 2));
                    let part = chars.into_iter().skip(start).take(count).flatten().copied();
                    (heap.substring(Text(strings[left]), start..start + count), part.collect())
                }
                _ => {
                    let bytes = rng.generate_bytes(2);
                    let suffix = heap.new_string(&bytes).unwrap();
                    let joined = heap.concat(Text(strings[target]), suffix).unwrap();
                    (joined, [&models[target][..], &bytes].concat())
                }
            };
            (strings[target], models[target]) = (text.value(), expected);
            if rng.pick_below(8) == 0 {
                collect_region(&mut heap, &mut region, &mut strings);
            }
            for (string, model) in strings.map(Text).into_iter().zip(&models) {
                assert_eq!(heap.bytes(string), model, "seed {seed}");
                assert_eq!(heap.char_count(string), split_chars(model).len(), "seed {seed}");
                assert!(model.len() > 1 || string.as_symbol().is_some(), "seed {seed}");
            }
        }
    }
}

/// Each call gives a new value, of a type that varies, which is the same key for the same `id`.
fn create_key(heap: &mut Heap, rng: &mut Rng, id: usize) -> Value {
    let (name, is_variant) = (format!("key {id}"), rng.pick_below(2) == 0);
    match (id % 3, is_variant) {
        (0, true) => heap.intern(name).text().value(),
        (0, false) => heap.new_string(name).unwrap().value(),
        (1, true) => heap.int64(id as i64),
        (1, false) => Value::real(id as f64),
        (_, true) => heap.int64((id as i64) << 50),
        (_, false) => Value::real(((id as i64) << 50) as f64),
    }
}

#[test]
fn tables_match_ordered_lists() {
    for seed in SEEDS {
        let (mut rng, mut heap) = (Rng(seed), create_heap());
        // The table is older than the region, so only the write barrier keeps its keys.
        let (table, mut region) = (heap.new_struct(), heap.region());
        let mut model: Vec<(usize, Value)> = Vec::new();
        for step in 0..400 {
            let id = rng.pick_below(4 + seed as usize * 6);
            let (key, value) = (create_key(&mut heap, &mut rng, id), Value::real(step.into()));
            let (key, index) = (heap.key(key), model.iter().position(|entry| entry.0 == id));
            assert_eq!(heap.table_get(table, key), index.map(|it| model[it].1), "seed {seed}");
            match rng.pick_below(200) {
                0 => {
                    heap.table_clear(table);
                    model.clear();
                }
                1..10 => collect_region(&mut heap, &mut region, &mut []),
                10..70 => {
                    let expected = index.map(|index| model.remove(index).1);
                    assert_eq!(heap.table_remove(table, key), expected, "seed {seed}");
                }
                _ => {
                    heap.table_set(table, key, value).unwrap();
                    match index {
                        Some(index) => model[index].1 = value,
                        None => model.push((id, value)),
                    }
                }
            }
            let values = heap.table_entries(table).map(|(_, value)| value);
            assert!(values.eq(model.iter().map(|entry| entry.1)), "seed {seed}");
            assert_eq!(heap.table_len(table), model.len(), "seed {seed}");
        }
    }
}

/// A graph of arrays. Each holds its node's number, then its edges.
struct Graph {
    heap: Heap,
    rng: Rng,
    edges: Vec<Vec<usize>>,
}

impl Graph {
    fn get_number(&self, node: Value) -> usize {
        self.heap.array_get(node.as_array().unwrap(), 0).unwrap().raw() as usize
    }

    fn add_node(&mut self) -> Value {
        self.edges.push(Vec::new());
        self.heap.new_array(&[Value::real((self.edges.len() - 1) as f64)]).value()
    }

    fn assert_matches_model(&self, roots: &[Value]) {
        let (mut pending, mut addresses) = (roots.to_vec(), vec![None; self.edges.len()]);
        while let Some(node) = pending.pop() {
            let number = self.get_number(node);
            if let Some(address) = addresses[number].replace(node) {
                assert_eq!(address, node, "node {number} was duplicated");
                continue;
            }
            let targets: Vec<Value> =
                self.heap.elements(node.as_array().unwrap()).skip(1).collect();
            assert!(targets.iter().map(|it| self.get_number(*it)).eq(self.edges[number].clone()));
            pending.extend(targets);
        }
    }

    /// Acts as a function that holds `arguments` for its caller, and has a region of its own.
    fn run_activation(&mut self, arguments: &[Value], depth: usize) {
        let (mut region, mut locals) = (self.heap.region(), arguments.to_vec());
        for _ in 0..25 {
            let [from, to] = [(); 2].map(|()| self.rng.pick_below(locals.len()));
            let (array, number) = (locals[from].as_array().unwrap(), self.get_number(locals[from]));
            match self.rng.pick_below(12) {
                0..3 => locals[to] = self.add_node(),
                3..7 => {
                    self.heap.array_push(array, locals[to]).unwrap();
                    let target = self.get_number(locals[to]);
                    self.edges[number].push(target);
                }
                7 if !self.edges[number].is_empty() => {
                    locals[to] = self.heap.array_get(array, 1).unwrap();
                    self.heap.array_splice(array, 1..2, &[]).unwrap();
                    self.edges[number].remove(0);
                }
                8 if depth > 0 => self.run_activation(&locals, depth - 1),
                _ => {
                    collect_region(&mut self.heap, &mut region, &mut locals);
                    self.assert_matches_model(&[arguments, &locals].concat());
                }
            }
        }
    }
}

#[test]
fn nested_regions_preserve_a_mutated_graph() {
    for seed in SEEDS {
        let mut graph = Graph { heap: create_heap(), rng: Rng(seed), edges: Vec::new() };
        let empty_size = graph.heap.size_in_bytes();
        let roots = [(); 4].map(|()| graph.add_node());
        graph.run_activation(&roots, 2);
        graph.assert_matches_model(&roots);
        graph.heap.collect(&mut { Region::WHOLE_ARENA }, true, |_| {});
        assert_eq!(graph.heap.size_in_bytes(), empty_size, "seed {seed}");
    }
}

#[test]
fn a_weak_cell_loses_only_an_unreachable_target() {
    let mut heap = create_heap();
    let [dead, live] = [(); 2].map(|()| heap.new_struct()).map(Object::value);
    let mut roots = [heap.new_weak(dead), heap.new_weak(live), live];
    collect_region(&mut heap, &mut { Region::WHOLE_ARENA }, &mut roots);
    assert_eq!(roots.map(|root| heap.through_weak(root)), [Value::UNDEFINED, roots[2], roots[2]]);
}

#[test]
#[should_panic(expected = "dangling reference")]
fn the_verifier_finds_a_missed_write_barrier() {
    let mut heap = create_heap();
    let (old, mut region) = (heap.new_block([Value::ZERO]), heap.region());
    let young = heap.new_array(&[]);
    heap.words[old.slot(0)] = young.value().bits();
    heap.collect(&mut region, true, |_| {});
}
