//! The host that the `state` section times. It prints a label and milliseconds on each line.
//!
//! `state world COUNT` has that many instances and waiting scripts. `state reload FOLDER API FILE...`
//! edits each file of a mod folder that is running.

use gml2rs_interpreter::{Engine, Watcher};
use gml2rs_runtime::World;
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::abi::Value;
use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

gml2rs_macros::gml! {
    mod script;

    function patrol(route) {
        for (var leg = 0; true; leg++) {
            target = route[leg mod 2];
            wait 1 + irandom(30);
        }
    }

    function populate(count) {
        repeat (count) with (instance_create(random(640), random(480), CustomObject)) {
            speed = 1;
            my_health = 10;
            title = "unit " + string(x);
            on_step = function() { direction = point_direction(x, y, target.x, target.y); };
            if (fork()) patrol([{ x: x, y: y }, { x: 320, y: 240 }]);
        }
    }
}

/// Prints the median of the seconds that `work` gives.
fn report(label: &str, runs: usize, mut work: impl FnMut() -> Result<f64>) -> Result {
    let mut times = (0..runs).map(|_| work()).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    println!("{label}\t{:.3}", times[runs / 2] * 1000.0);
    Ok(())
}

fn seconds<T, E: Error + 'static>(work: impl FnOnce() -> std::result::Result<T, E>) -> Result<f64> {
    let started = Instant::now();
    black_box(work()?);
    Ok(started.elapsed().as_secs_f64())
}

fn time_world(count: usize) -> Result {
    const RUNS: usize = 301;
    let mut world = World::new();
    script::load(&mut world)?.populate(&mut world, count)?;
    (0..100).try_for_each(|_| world.step())?;
    assert_eq!([world.waiting(), world.instances("CustomObject")?.len()], [count; 2]);

    // A game keeps several snapshots, so a new one does not get the memory of the last.
    let mut snapshots = std::collections::VecDeque::from(vec![world.clone(); 8]);
    report("`clone`", RUNS, || {
        world.step()?;
        seconds(|| {
            snapshots.pop_front();
            snapshots.push_back(world.clone());
            Ok::<(), std::convert::Infallible>(())
        })
    })?;
    report("`restore`", RUNS, || {
        snapshots.rotate_left(1);
        seconds(|| world.restore(&snapshots[0]))
    })?;
    let (checksum, save) = (world.checksum()?, world.save()?);
    report("`checksum`", RUNS, || seconds(|| world.checksum()))?;
    report(&format!("`save`, of {} KiB", save.len() >> 10), RUNS, || seconds(|| world.save()))?;
    report("`load_save`", RUNS, || seconds(|| world.load_save(&save)))?;
    assert_eq!(world.checksum()?, checksum);
    Ok(())
}

fn time_reload(folder: &str, api: &str, files: &[&str]) -> Result {
    let mut world = World::new();
    world.as_state_mut().bind_missing(|_, _| Arc::new(|_, _| Value::ZERO));
    let mut watcher = Watcher::new(folder, Engine::Vm).api(api);
    report("the first `update`, which starts the folder", 1, || {
        // The generated code is not meant to be run, so its `init` may fail.
        seconds(|| match watcher.update(&mut world) {
            Err(error) if error.all().any(|it| it.stack().is_empty()) => Err(error),
            _ => Ok(()),
        })
    })?;
    for file in files {
        let path = Path::new(folder).join(file);
        let mut text = std::fs::read_to_string(&path)?;
        report(&format!("an edit to a mod of {} lines", text.lines().count()), 5, || {
            text += &format!("\n#define added_{}\nreturn 1;\n", text.len());
            std::fs::write(&path, &text)?;
            seconds(|| watcher.update(&mut world).inspect(|reloaded| assert_eq!(reloaded.len(), 1)))
        })?;
    }
    report("`update` with no edit", 101, || seconds(|| watcher.update(&mut world)))
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["world", count] => time_world(count.parse()?),
        ["reload", folder, api, files @ ..] => time_reload(folder, api, files),
        _ => Err("expected `world COUNT` or `reload FOLDER API FILE...`".into()),
    }
}
