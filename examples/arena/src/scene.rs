//! What is on the screen, as plain data: the window draws it, and the tests compare it.

use crate::bindings::api;
use crate::rules::{self, Circle, Progress};
use gml2rs_runtime::{Error, Instance, World};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub shapes: Vec<Shape>,
    pub weapon: String,
    pub progress: Progress,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub role: Role,
    pub circle: Circle,
    /// 0 for a circle.
    pub sides: u8,
    /// In degrees, against the clock.
    pub angle: f32,
    pub velocity: [f32; 2],
    pub colour: [u8; 3],
    pub alpha: f32,
}

/// A fighter's holds the share of its hit points that is left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Player(f32),
    Enemy(f32),
    Bullet,
    Effect,
}

impl Scene {
    pub(crate) fn of(world: &mut World) -> Result<Scene, Error> {
        let bodies = world.instances(api::Body)?.into_iter();
        let shapes = bodies.map(|body| Shape::of(world, body)).collect::<Result<_, _>>()?;
        let weapon = match rules::weapon(world)? {
            Some(weapon) => world.call(weapon, "weapon_name", ())?,
            None => String::new(),
        };
        Ok(Scene { shapes, weapon, progress: world.state::<Progress>()?.clone() })
    }
}

impl Shape {
    fn of(world: &mut World, body: Instance) -> Result<Shape, Error> {
        let [red, green, blue, _] = world.get::<i32>(body, "image_blend")?.to_le_bytes();
        Ok(Shape {
            role: Role::of(world, body)?,
            circle: Circle::of(world, body)?,
            sides: world.get(body, "sides")?,
            angle: world.get(body, "image_angle")?,
            velocity: [world.get(body, "hspeed")?, world.get(body, "vspeed")?],
            colour: [red, green, blue],
            alpha: world.get(body, "image_alpha")?,
        })
    }
}

impl Role {
    fn of(world: &mut World, body: Instance) -> Result<Role, Error> {
        if !world.is_a(body, api::Fighter) {
            return Ok(if world.is_a(body, api::Bullet) { Role::Bullet } else { Role::Effect });
        }
        let [left, full] = ["hit_points", "full_hit_points"].map(|it| world.get::<f32>(body, it));
        let role = if world.is_a(body, api::Player) { Role::Player } else { Role::Enemy };
        Ok(role(left? / full?))
    }
}
