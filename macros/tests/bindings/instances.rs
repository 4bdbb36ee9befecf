//! The game's objects, their variables and their events.

use crate::game::{Game, api};
use crate::{load, message, world};
use gml2rs_runtime::{Error, Event, Instance, InstanceEvent, World};

#[test]
fn the_game_and_scripts_share_instances() -> Result<(), Error> {
    let world = &mut world();
    world.on_instance_event(|world, InstanceEvent { instance, event, .. }| match event {
        Event::CREATE => world.set(instance, "health", 10),
        Event::DESTROY => world.state_mut().map(|game: &mut Game| game.score += 1),
        _ => Ok(()),
    });
    let code = "instance_create(1, 2, obj_bandit).on_step = bleed;
        function bleed() { hurt(1); }
        function strike() { hurt(3); return other_instance(); }";
    let script = load(world, "s", code)?;
    let plain = world.spawn(api::Enemy, 5.0, 0.0)?;
    let [bandit, second] = world.instances(api::Enemy)?[..] else { panic!() };
    assert_eq!(second, plain);
    assert!(world.is_a(bandit, api::Bandit) && !world.is_a(plain, api::Bandit));

    let strike = |world: &mut World| world.call::<Option<Instance>>(script, "strike", ());
    assert_eq!(world.with(bandit, strike)?, None);
    assert_eq!(world.with(plain, |world| world.with(bandit, strike))?, Some(plain));
    assert_eq!(world.get::<f64>(bandit, "health")?, 4.0);

    world.set(plain, "speed", 2)?;
    world.step()?;
    assert_eq!(world.get::<f64>(plain, "x")?, 7.0);

    (0..2).try_for_each(|_| world.destroy(bandit))?;
    assert!(!world.exists(bandit));
    assert_eq!(world.state::<Game>()?.score, 1);
    assert!(message(world.get::<f64>(bandit, "x")).ends_with("no longer exists"));
    assert_eq!(world.convert::<Instance>(bandit)?, bandit);
    Ok(())
}

#[test]
fn an_event_runs_the_instances_callback() -> Result<(), Error> {
    let world = &mut world();
    let script = load(world, "s", "function draw_me() { log(x); }")?;
    let bandit = world.spawn(api::Bandit, 8.0, 0.0)?;
    let callback: gml2rs_runtime::Function = world.get(script, "draw_me")?;
    world.set(bandit, "on_draw", callback)?;
    world.fire_on(bandit, Event::DRAW)?;
    assert_eq!(world.state::<Game>()?.log, ["8"]);
    Ok(())
}

#[test]
fn wrong_objects_are_errors() {
    let world = &mut world();
    assert_eq!(message(world.spawn(api::sprBandit, 0.0, 0.0)), "there is no object `sprBandit`");
    assert_eq!(message(world.instances("Ghost")), "there is no object `Ghost`");
    assert!(message(world.define_object("Enemy", Some("obj_bandit"))).contains("own ancestor"));
    assert!(message(world.convert::<Instance>(123_456)).contains("should be an instance"));
}

#[test]
fn an_id_that_a_rollback_gives_again_is_not_the_same_instance() -> Result<(), Error> {
    let mut world = world();
    let mut kept = Vec::new();
    // Enough rounds for the world to forget the timelines that it no longer needs.
    for round in 0..100 {
        let snapshot = world.clone();
        let lost = world.spawn(api::Bandit, -1.0, 0.0)?;
        world = snapshot;
        assert!(message(world.get::<f64>(lost, "x")).contains("is not of this world"));
        let rival = world.spawn(api::Bandit, round.into(), 0.0)?;
        assert_eq!(rival.id(), lost.id());
        assert!(message(world.destroy(lost)).contains("is not of this world"));
        assert!(message(world.convert::<f64>(lost)).contains("is not of this world"));
        match round % 5 {
            0 => kept.push((rival, round)),
            _ => world.destroy(rival)?,
        }
    }
    for (instance, x) in kept {
        assert_eq!(world.get::<i32>(instance, "x")?, x);
    }
    Ok(())
}
