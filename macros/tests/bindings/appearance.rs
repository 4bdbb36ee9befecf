//! The sprites and object defaults that the game describes.

use crate::game::api;
use crate::{load, message, world};
use gml2rs_runtime::{Error, ObjectDefaults, Script, Sprite, World};

const CODE: &str = "
    function get_bounds() { return [bbox_left, bbox_top, bbox_right, bbox_bottom]; }
    function contains_point(px, py) { return position_meeting(px, py, id); }
    function get_defaults() { return [sprite_index == sprBandit, depth, solid]; }
    function get_new_bandit_depth() { return instance_create(0, 0, obj_bandit).depth; }";

const SPRITE: Sprite =
    Sprite { size: (20.0, 10.0), origin: (4.0, 2.0), frames: 3, mask: [1.0, 2.0, 15.0, 8.0] };

/// Returns a world with [`CODE`] loaded, and the index of `sprBandit`.
fn create_world() -> Result<(World, Script, i32), Error> {
    let mut world = world();
    let script = load(&mut world, "appearance", CODE)?;
    let sprite_index = world.asset_index("sprBandit").expect("the bindings declare it");
    Ok((world, script, sprite_index))
}

#[test]
fn a_described_sprite_gives_its_instances_bounds_and_collisions() -> Result<(), Error> {
    let (mut world, script, sprite_index) = create_world()?;
    let enemy = world.spawn(api::Enemy, 100.0, 50.0)?;
    world.set(enemy, "sprite_index", sprite_index)?;
    let contains_point = |world: &mut World, x: f64, y: f64| {
        world.with(enemy, |world| world.call::<bool>(script, "contains_point", (x, y)))
    };
    let get_bounds = |world: &mut World| {
        world.with(enemy, |world| world.call::<Vec<f64>>(script, "get_bounds", ()))
    };
    assert!(!contains_point(&mut world, 105.0, 53.0)?);

    world.describe_sprite(sprite_index, SPRITE);
    // `bbox_right` and `bbox_bottom` are the last pixels inside the mask.
    assert_eq!(get_bounds(&mut world)?, [97.0, 50.0, 110.0, 55.0]);
    assert!(contains_point(&mut world, 105.0, 53.0)?);
    // Inside the image, but outside the mask.
    assert!(!contains_point(&mut world, 113.0, 53.0)?);

    let mut snapshot = world.clone();
    world.describe_sprite(sprite_index, Sprite::centred(8.0, 4.0));
    assert_eq!(get_bounds(&mut world)?, [96.0, 48.0, 103.0, 51.0]);
    assert_eq!(get_bounds(&mut snapshot)?, [97.0, 50.0, 110.0, 55.0]);
    Ok(())
}

#[test]
fn image_index_wraps_at_the_described_frame_count() -> Result<(), Error> {
    let (mut world, _, sprite_index) = create_world()?;
    world.describe_sprite(sprite_index, SPRITE);
    let enemy = world.spawn(api::Enemy, 0.0, 0.0)?;
    world.set(enemy, "sprite_index", sprite_index)?;
    for expected in [1.0, 2.0, 0.0, 1.0] {
        world.step()?;
        assert_eq!(world.get::<f64>(enemy, "image_index")?, expected);
    }
    Ok(())
}

#[test]
fn object_defaults_apply_only_to_later_instances_of_that_object() -> Result<(), Error> {
    let (mut world, script, sprite_index) = create_world()?;
    let earlier = world.spawn(api::Bandit, 0.0, 0.0)?;
    let defaults = ObjectDefaults { sprite: Some(sprite_index), depth: -7.0, solid: true };
    world.describe_object(api::Bandit, defaults)?;
    let later = world.spawn(api::Bandit, 0.0, 0.0)?;
    let of_parent = world.spawn(api::Enemy, 0.0, 0.0)?;
    for (instance, expected) in
        [(earlier, [0.0; 3]), (later, [1.0, -7.0, 1.0]), (of_parent, [0.0; 3])]
    {
        let actual: Vec<f64> =
            world.with(instance, |world| world.call(script, "get_defaults", ()))?;
        assert_eq!(actual, expected);
    }
    assert_eq!(world.call::<f64>(script, "get_new_bandit_depth", ())?, -7.0);
    Ok(())
}

#[test]
fn describe_object_rejects_a_name_that_is_not_an_object() -> Result<(), Error> {
    let (mut world, ..) = create_world()?;
    for name in ["obj_missing", "sprBandit"] {
        let error = message(world.describe_object(name, ObjectDefaults::default()));
        assert!(error.contains(&format!("`{name}`")), "{error}");
    }
    Ok(())
}
