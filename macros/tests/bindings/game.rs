//! The bindings that the tests share.

use gml2rs_runtime::Function;

#[derive(Clone, Default)]
pub struct Game {
    pub score: u32,
    pub keys: [bool; 2],
    pub log: Vec<String>,
    pub callback: Option<Function>,
}

#[gml2rs_macros::bindings]
pub mod api {
    use super::Game;
    use gml2rs_runtime::{Array, Error, Function, Handle, Instance, World};

    pub const LIVES: u32 = 3;
    pub const GRAVITY: f64 = -0.5;
    pub const TITLE: &str = "Arena // one";
    pub const QUOTE: &str = "say \"hi\"\n";
    pub const TICK: f64 = 1.0 / 4.0;
    pub const CHEATS: bool = false;

    #[gml(object, parent = "CustomObject")]
    pub struct Enemy;
    #[gml(object, parent = Enemy, name = "obj_bandit")]
    pub struct Bandit;
    #[gml(sprite)]
    pub struct sprBandit;

    /// Adds a line.
    ///
    /// It can be /* repeated.
    pub fn log(game: &mut Game, line: &str, times: Option<usize>) {
        game.log.extend(std::iter::repeat_n(line.to_owned(), times.unwrap_or(1)));
    }

    pub fn last_line(game: &Game) -> &str {
        game.log.last().map_or("", String::as_str)
    }

    pub fn line_at(game: &Game, index: usize) -> Result<&String, &'static str> {
        game.log.get(index).ok_or("there is no such line")
    }

    pub fn first_word(text: &str) -> Option<&str> {
        text.split_whitespace().next()
    }

    pub fn greet(name: Option<&str>, r#loop: u8) -> String {
        name.unwrap_or("you").repeat(r#loop.into())
    }

    #[gml(name = "weighted")]
    pub fn weighted_sum(weights: &[f64], #[gml(rest)] values: Vec<f64>) -> f64 {
        weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
    }

    pub fn parse_count(text: String) -> Result<u32, std::num::ParseIntError> {
        text.parse()
    }

    #[gml(get)]
    pub fn points(game: &Game) -> u32 {
        game.score
    }

    #[gml(set)]
    pub fn set_points(game: &mut Game, score: u32) {
        game.score = score;
    }

    #[gml(get)]
    pub fn key(game: &Game, index: usize) -> Result<bool, &'static str> {
        game.keys.get(index).copied().ok_or("there is no such key")
    }

    #[gml(set)]
    pub fn set_key(game: &mut Game, index: usize, held: bool) {
        game.keys[index] = held;
    }

    pub fn hurt(world: &mut World, #[gml(this)] victim: Instance, by: f64) -> Result<(), Error> {
        let health: f64 = world.get(victim, "health")?;
        world.set(victim, "health", health - by)
    }

    pub fn other_instance(#[gml(other)] other: Option<Instance>) -> Option<Instance> {
        other
    }

    pub fn remember(game: &mut Game, callback: Function) {
        game.callback = Some(callback);
    }

    /// Holds an array and each result across calls that collect.
    pub fn map_in_rust(world: &mut World, items: &Array, map: Function) -> Result<Array, Error> {
        let mapped: Array = world.convert(Vec::<f64>::new())?;
        for index in 0..items.len(world)? {
            let item: Handle = items.get(world, index)?;
            let result: Handle = map.call(world, (item,))?;
            mapped.push(world, result)?;
        }
        Ok(mapped)
    }

    pub fn start_over(world: &mut World) {
        *world = World::new();
    }

    #[cfg(any())]
    pub fn never_compiled() -> NoSuchType {}

    pub(crate) fn helper() {}
}
