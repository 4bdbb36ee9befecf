//! The part of the game that is Rust: the player's controls, walls, bullets and damage.

use crate::bindings::api::{self, ARENA_HEIGHT, ARENA_WIDTH};
use gml2rs_runtime::{Error, Event, Instance, InstanceEvent, Script, World};
use serde::{Deserialize, Serialize};

const WALKING_SPEED: f64 = 3.4;
/// The frames for which the player cannot be hurt again.
const GRACE: u64 = 45;

/// What the player does in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    /// From -1 to 1, rightwards and downwards.
    pub walk: [f64; 2],
    /// The point that is aimed at.
    pub aim: [f64; 2],
    pub fire: bool,
    pub next_weapon: bool,
}

/// The game's own state. The world holds it, so that rewinding and saving take it along.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub hero: Option<Instance>,
    pub points: u32,
    pub headline: String,
    pub speech: Option<Speech>,
    pub in_cutscene: bool,
    weapon: usize,
    reloaded_at: u64,
    safe_until: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speech {
    pub speaker: String,
    pub words: String,
}

/// A world that is ready for the mods.
pub fn new_world(seed: u64) -> Result<World, Error> {
    let mut world = World::new();
    world.seed(seed);
    api::bind(&mut world)?;
    world.on_instance_event(on_event);
    let hero = world.spawn(api::Player, ARENA_WIDTH / 2.0, ARENA_HEIGHT * 0.65)?;
    world.set_saved_state("progress", Progress { hero: Some(hero), ..Progress::default() });
    Ok(world)
}

fn on_event(
    world: &mut World,
    InstanceEvent { instance, event, .. }: InstanceEvent,
) -> Result<(), Error> {
    if event == Event::CREATE && world.is_a(instance, api::Body) {
        give_defaults(world, instance)?;
    } else if event == Event::CLEAN_UP {
        world.state_mut::<Progress>()?.hero.take_if(|hero| *hero == instance);
    }
    Ok(())
}

/// Gives a new body the variables that the game reads, so that a mod sets only what differs.
fn give_defaults(world: &mut World, body: Instance) -> Result<(), Error> {
    let mut defaults = vec![("radius", 4), ("sides", 0)];
    if world.is_a(body, api::Fighter) {
        defaults.extend([("radius", 13), ("hit_points", 6), ("full_hit_points", 6)]);
    } else if world.is_a(body, api::Bullet) {
        defaults.extend([("damage", 1), ("friendly", 0)]);
    }
    defaults.into_iter().try_for_each(|(name, value)| world.set(body, name, value))
}

/// Runs one frame. A mod's error in one part does not keep the next from running.
pub fn advance(world: &mut World, input: Input) -> Result<(), Error> {
    let parts = [control(world, input), world.step(), fence_in(world), land_bullets(world)];
    parts.into_iter().collect()
}

/// The mod of the weapon in hand.
pub fn weapon(world: &World) -> Result<Option<Script>, Error> {
    let weapons = world.mods("weapon");
    Ok(world.state::<Progress>()?.weapon.checked_rem(weapons.len()).map(|index| weapons[index]))
}

fn control(world: &mut World, input: Input) -> Result<(), Error> {
    let frame = world.frame();
    let progress: &mut Progress = world.state_mut()?;
    let Some(hero) = progress.hero.filter(|_| !progress.in_cutscene) else { return Ok(()) };
    progress.weapon += usize::from(input.next_weapon);
    let fires = input.fire && frame >= progress.reloaded_at;

    let Circle { x, y, .. } = Circle::of(world, hero)?;
    let pace = WALKING_SPEED / input.walk[0].hypot(input.walk[1]).max(1.0);
    world.set(hero, "x", x + input.walk[0] * pace)?;
    world.set(hero, "y", y + input.walk[1] * pace)?;
    // GML's angles are degrees, and turn against the clock.
    world.set(hero, "image_angle", (y - input.aim[1]).atan2(input.aim[0] - x).to_degrees())?;

    if let Some(weapon) = weapon(world)?.filter(|_| fires) {
        let reload: u32 = world.call(weapon, "weapon_load", ())?;
        world.state_mut::<Progress>()?.reloaded_at = frame + u64::from(reload);
        world.with(hero, |world| world.call::<()>(weapon, "weapon_fire", ()))?;
    }
    Ok(())
}

fn fence_in(world: &mut World) -> Result<(), Error> {
    for fighter in world.instances(api::Fighter)? {
        let Circle { x, y, radius } = Circle::of(world, fighter)?;
        world.set(fighter, "x", x.max(radius).min(ARENA_WIDTH - radius))?;
        world.set(fighter, "y", y.max(radius).min(ARENA_HEIGHT - radius))?;
    }
    Ok(())
}

fn land_bullets(world: &mut World) -> Result<(), Error> {
    for bullet in world.instances(api::Bullet)? {
        // A mod may have destroyed it on hearing of an earlier hit.
        if !world.exists(bullet) {
            continue;
        }
        let Circle { x, y, .. } = Circle::of(world, bullet)?;
        if let Some(victim) = victim_of(world, bullet)? {
            let damage = world.get(bullet, "damage")?;
            world.destroy(bullet)?;
            hurt(world, victim, damage)?;
        } else if !(0.0..ARENA_WIDTH).contains(&x) || !(0.0..ARENA_HEIGHT).contains(&y) {
            world.destroy(bullet)?;
        }
    }
    Ok(())
}

fn victim_of(world: &mut World, bullet: Instance) -> Result<Option<Instance>, Error> {
    let targets = match world.get(bullet, "friendly")? {
        true => world.instances(api::Enemy)?,
        false => world.instances(api::Player)?,
    };
    let circle = Circle::of(world, bullet)?;
    for target in targets {
        if Circle::of(world, target)?.touches(circle) {
            return Ok(Some(target));
        }
    }
    Ok(None)
}

pub fn shoot(
    world: &mut World,
    shooter: Instance,
    direction: f64,
    speed: f64,
    damage: f64,
) -> Result<Instance, Error> {
    let Circle { x, y, .. } = Circle::of(world, shooter)?;
    let bullet = world.spawn(api::Bullet, x, y)?;
    let colour = world.get(shooter, "image_blend")?;
    let variables = [("direction", direction), ("speed", speed), ("damage", damage)];
    for (name, value) in variables.into_iter().chain([("image_blend", colour)]) {
        world.set(bullet, name, value)?;
    }
    world.set(bullet, "friendly", world.is_a(shooter, api::Player))?;
    Ok(bullet)
}

pub fn hurt(world: &mut World, victim: Instance, damage: f64) -> Result<(), Error> {
    let frame = world.frame();
    let left = world.get::<f64>(victim, "hit_points")? - damage;
    let progress: &mut Progress = world.state_mut()?;
    if progress.hero == Some(victim) {
        if frame < progress.safe_until {
            return Ok(());
        }
        progress.safe_until = frame + GRACE;
    }
    world.set(victim, "hit_points", left)?;
    let heard = world.fire("on_hurt", (victim,));
    if left > 0.0 {
        return heard;
    }
    heard.and(world.fire("on_down", (victim,))).and(world.destroy(victim))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    pub x: f64,
    pub y: f64,
    pub radius: f64,
}

impl Circle {
    pub fn of(world: &mut World, body: Instance) -> Result<Circle, Error> {
        let [x, y, radius] = ["x", "y", "radius"].map(|name| world.get(body, name));
        Ok(Circle { x: x?, y: y?, radius: radius? })
    }

    fn touches(self, other: Circle) -> bool {
        (self.x - other.x).hypot(self.y - other.y) < self.radius + other.radius
    }
}
