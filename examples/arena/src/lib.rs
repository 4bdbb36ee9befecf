//! A small arena shooter, without its window. Its weapons, enemies and story are in `mods`.

mod bindings;
mod rules;
mod scene;

pub use bindings::api::{ARENA_HEIGHT, ARENA_WIDTH};
pub use rules::{Circle, Input, Progress, Speech};
pub use scene::{Role, Scene, Shape};

#[cfg(feature = "hot-reload")]
use gml2rs_interpreter::{Engine, Watcher};
use gml2rs_runtime::{Error, World};
use std::collections::VecDeque;

gml2rs_macros::include_mods!("mods");

pub const FRAMES_PER_SECOND: usize = 60;
const REWINDABLE_FRAMES: usize = 10 * FRAMES_PER_SECOND;

pub struct Game {
    world: World,
    /// The world as it was before each of the last frames, oldest first.
    past: VecDeque<World>,
    #[cfg(feature = "hot-reload")]
    watcher: Option<Watcher>,
}

impl Game {
    /// Starts the mods that were compiled with the game.
    pub fn new(seed: u64) -> Result<Game, Error> {
        let mut world = rules::new_world(seed)?;
        mods::load(&mut world)?;
        Ok(Game {
            world,
            past: VecDeque::new(),
            #[cfg(feature = "hot-reload")]
            watcher: None,
        })
    }

    /// Runs a frame. After a mod's error, the game can go on.
    pub fn advance(&mut self, input: Input) -> Result<(), Error> {
        // The time after a defeat is not kept, or it would push out the frames worth going back to.
        if self.world.state::<Progress>()?.hero.is_some() {
            self.past.push_back(self.world.clone());
        }
        if self.past.len() > REWINDABLE_FRAMES {
            self.past.pop_front();
        }
        rules::advance(&mut self.world, input)
    }

    /// Undoes a frame, if any is remembered.
    pub fn rewind(&mut self) {
        if let Some(earlier) = self.past.pop_back() {
            self.world = earlier;
        }
    }

    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.world.save()
    }

    /// After an error, the game is as it was.
    pub fn load(&mut self, save: &[u8]) -> Result<(), Error> {
        self.world.load_save(save)?;
        self.past.clear();
        Ok(())
    }

    /// Takes in the mods that have been edited, and gives their names. The folder is always the same.
    #[cfg(feature = "hot-reload")]
    pub fn reload(&mut self, folder: impl Into<std::path::PathBuf>) -> Result<Vec<&str>, Error> {
        let watcher = self.watcher.get_or_insert_with(|| Watcher::new(folder, Engine::Vm));
        let reloaded = watcher.update(&mut self.world)?;
        Ok(reloaded.into_iter().filter_map(|script| self.world.script_name(script)).collect())
    }

    pub fn scene(&mut self) -> Result<Scene, Error> {
        Scene::of(&mut self.world)
    }
}
