//! All that the mods know of the game. `build.rs` reads this file to check them.

#[gml2rs_macros::bindings]
pub mod api {
    use crate::rules::{self, Progress, Speech};
    use gml2rs_runtime::{Error, Instance, World};

    pub const ARENA_WIDTH: f64 = 960.0;
    pub const ARENA_HEIGHT: f64 = 540.0;

    /// Drawn as a shape with `sides` (0 for a circle), `radius`, `image_blend` and `image_alpha`.
    #[gml(object, parent = "CustomObject")]
    pub struct Body;
    /// Stays in the arena, and has `hit_points` and `full_hit_points`.
    #[gml(object, parent = Body)]
    pub struct Fighter;
    #[gml(object, parent = Fighter)]
    pub struct Player;
    #[gml(object, parent = Fighter)]
    pub struct Enemy;
    /// Takes its `damage` from the first fighter of the other side that it touches.
    #[gml(object, parent = Body)]
    pub struct Bullet;

    /// Fires a bullet from `self`, and gives it.
    pub fn shoot(
        world: &mut World,
        #[gml(this)] shooter: Instance,
        direction: f64,
        speed: f64,
        damage: Option<f64>,
    ) -> Result<Instance, Error> {
        rules::shoot(world, shooter, direction, speed, damage.unwrap_or(1.0))
    }

    /// Takes hit points from a fighter. Each mod then gets `on_hurt`, and perhaps `on_down`.
    pub fn hurt(world: &mut World, victim: Instance, damage: f64) -> Result<(), Error> {
        rules::hurt(world, victim, damage)
    }

    /// Shows a line of dialogue, until `hush` is called.
    pub fn say(progress: &mut Progress, speaker: String, words: String) {
        progress.speech = Some(Speech { speaker, words });
    }

    pub fn hush(progress: &mut Progress) {
        progress.speech = None;
    }

    /// The player, or `noone` when the player is down.
    #[gml(get)]
    pub fn hero(progress: &Progress) -> Option<Instance> {
        progress.hero
    }

    #[gml(get)]
    pub fn points(progress: &Progress) -> u32 {
        progress.points
    }

    #[gml(set)]
    pub fn set_points(progress: &mut Progress, points: u32) {
        progress.points = points;
    }

    /// The text at the top of the screen.
    #[gml(get)]
    pub fn headline(progress: &Progress) -> &str {
        &progress.headline
    }

    #[gml(set)]
    pub fn set_headline(progress: &mut Progress, text: String) {
        progress.headline = text;
    }

    /// While it is true, the player's controls do nothing.
    #[gml(get)]
    pub fn in_cutscene(progress: &Progress) -> bool {
        progress.in_cutscene
    }

    #[gml(set)]
    pub fn set_in_cutscene(progress: &mut Progress, in_cutscene: bool) {
        progress.in_cutscene = in_cutscene;
    }
}
