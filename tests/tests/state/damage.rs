//! No file may crash the game, when it is loaded or afterwards.
//!
//! `GML2RS_SAVE_SEEDS=FIRST..END` runs more seeds than the suite does.

use crate::{Game, fails, sieges};
use fastrand::Rng;
use gml2rs_runtime::World;
use gml2rs_runtime::abi::AsState;
use xxhash_rust::xxh64::xxh64;

const HEADER: usize = 16;
const HASH: usize = 8;

/// Each part's name and body.
type Parts = Vec<[Vec<u8>; 2]>;

fn take_apart(save: &[u8]) -> Parts {
    let mut rest = &save[HEADER..save.len() - HASH];
    let blobs = std::iter::from_fn(|| {
        let (size, after) = rest.split_at(rest.iter().position(|byte| *byte < 0x80)? + 1);
        let size = size.iter().rfold(0, |high, byte| high << 7 | usize::from(byte & 0x7F));
        rest = &after[size..];
        Some(after[..size].to_vec())
    });
    blobs.collect::<Vec<_>>().as_chunks().0.to_vec()
}

fn number(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

/// A file with the right hash, as one that was damaged on purpose would have.
fn put_together(version: u32, parts: &Parts) -> Vec<u8> {
    let mut save = [b"gml2rs save\n", &version.to_le_bytes()[..]].concat();
    for blob in parts.as_flattened() {
        save.extend(number(blob.len() as u64).iter().chain(blob));
    }
    save.extend(xxh64(&save, 0).to_le_bytes());
    save
}

fn damage(parts: &mut Parts, rng: &mut Rng) {
    let part = rng.usize(..parts.len());
    let part = if rng.bool() { part } else { weighty_part(parts, rng) };
    let body = &mut parts[part][1];
    if body.is_empty() {
        return;
    }
    let at = rng.usize(..body.len());
    let end = body.len().min(at + rng.usize(1..10));
    match rng.u8(..9) {
        0 => body[at] = rng.u8(..),
        1 | 2 => body[at] = rng.u8(..24),
        3 => body[at] = body[at].wrapping_add(rng.choice([1, 255]).unwrap()),
        4 => body[at] ^= 1 << rng.u8(..8),
        5 => drop(body.splice(at..=at, number((1 << rng.u8(..64)) - rng.u64(..2)))),
        6 => drop(body.drain(at..end)),
        7 => {
            // Some other value in the place of what may be one.
            let value = [rng.u8(..11), rng.u8(..30)];
            drop(body.splice(at..end.min(at + 2), value.into_iter().take(rng.usize(1..3))));
        }
        _ => {
            let from = rng.usize(..=body.len() - (end - at));
            body.copy_within(from..from + end - at, at);
        }
    }
}

/// One of the parts on which the runtime relies most.
fn weighty_part(parts: &Parts, rng: &mut Rng) -> usize {
    let name =
        rng.choice(["threads", "objects", "contents", "variables", "data structures"]).unwrap();
    parts.iter().position(|[it, _]| it == name.as_bytes()).unwrap()
}

/// Worlds on each engine, and the parts of saves from several frames.
fn material() -> (Vec<World>, Vec<Parts>) {
    let mut games = sieges().map(|bundle| Game::of(&bundle));
    let saves = [1, 4, 5, 8].map(|frame| {
        games[0].run_until(frame);
        take_apart(&games[0].world.save().unwrap())
    });
    let worlds = games.map(|Game { mut world, .. }| {
        world.on_print(|_| ());
        world.set_memory_limit(64 << 20);
        world
    });
    (worlds.into(), saves.into())
}

/// Gives whether the file was taken.
fn try_seed(seed: u64, worlds: &[World], saves: &[Parts]) -> bool {
    let mut rng = Rng::with_seed(seed);
    let mut parts = rng.choice(saves).unwrap().clone();
    (0..rng.choice([1, 1, 2, 3]).unwrap()).for_each(|_| damage(&mut parts, &mut rng));
    let mut world = rng.choice(worlds).unwrap().clone();
    if world.load_save(&put_together(1, &parts)).is_err() {
        return false;
    }
    if rng.u8(..8) == 0 {
        world.as_state_mut().heap.collect_at_every_chance();
    }
    // Scripts may well fail on what they now hold, but whatever they leave can be saved.
    (0..rng.u8(..11)).for_each(|_| drop(world.step()));
    world.load_save(&world.save().unwrap()).unwrap();
    true
}

#[test]
fn a_file_damaged_on_purpose_is_refused_or_runs() {
    let seeds = std::env::var("GML2RS_SAVE_SEEDS").unwrap_or("0..1500".into());
    let (first, end) = seeds.split_once("..").expect("the seeds are FIRST..END");
    let (worlds, saves) = material();
    let (mut taken, mut failed) = (0, Vec::new());
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let attempt = std::panic::AssertUnwindSafe(|| try_seed(seed, &worlds, &saves));
        match std::panic::catch_unwind(attempt) {
            Ok(was_taken) => taken += u32::from(was_taken),
            Err(_) => failed.push(seed),
        }
    }
    assert_eq!(failed, [0; 0], "these seeds panic");
    println!("{taken} files were taken");
    assert!(taken > 0, "no damage got past the loader, so nothing ran on it");
}

#[test]
fn a_file_damaged_by_accident_is_refused_and_changes_nothing() {
    let (mut worlds, saves) = material();
    let (world, save) = (&mut worlds[0], put_together(1, &saves[1]));
    let before = world.save();
    for at in HEADER..save.len() {
        let mut changed = save.clone();
        changed[at] ^= 1 << (at % 8);
        fails(world.load_save(&changed), "the file is corrupt");
        fails(world.load_save(&save[..at]), "the file is corrupt");
    }
    fails(world.load_save(b""), "not a gml2rs save");
    fails(world.load_save(&put_together(2, &saves[1])), "has version 2");
    let newer = [saves[1].clone(), vec![[b"physics".to_vec(), vec![0]]]].concat();
    fails(world.load_save(&put_together(1, &newer)), "\"physics\", which needs a newer release");
    assert_eq!(world.save(), before);
    world.load_save(&save).unwrap();
}

#[test]
fn a_small_file_cannot_ask_for_much() {
    let (mut worlds, saves) = material();
    let huge = number(1 << 26);
    for (name, body, message) in [
        ("objects", [&[0, 1, 0], &huge[..], &[0]].concat(), "an array has length 67108864"),
        ("strings", huge.clone(), "more bytes, found"),
        ("scripts", huge.clone(), "more bytes, found"),
        ("data structures", [&[0; 12][..], &[1, 1], &huge, &huge].concat(), "more bytes, found"),
    ] {
        let mut parts = saves[0].clone();
        parts.iter_mut().find(|[it, _]| it == name.as_bytes()).unwrap()[1] = body;
        fails(worlds[0].load_save(&put_together(1, &parts)), message);
    }
}

#[test]
fn a_file_cannot_give_scripts_the_compilers_own_functions() {
    let mut game =
        Game::of_text("global.kept = string_length; function run() { global.kept(99999); }");
    let mut parts = take_apart(&game.world.save().unwrap());
    let [_, scripts] = parts.iter_mut().find(|[name, _]| name == b"scripts").unwrap();
    let at = scripts.windows(13).position(|name| name == b"string_length").unwrap();
    scripts[at..at + 13].copy_from_slice(b"statics_begin");
    game.world.load_save(&put_together(1, &parts)).unwrap();
    fails(game.world.call::<()>(game.script(), "run", ()), "it is not a function");
}
