//! Rollback, saves and hot reload, as a game uses them. `cases` also runs every case through saves.

mod damage;
mod edited_coroutines;
mod reload;
mod rollback;
mod saves;

use gml2rs_interpreter::Engine;
use gml2rs_project::{Input, Options, Style};
use gml2rs_runtime::{Bundle, Clock, Error, Script, World};
use std::path::Path;
use std::sync::{Arc, Mutex};

gml2rs_macros::include_gml!("tests/state/siege.ntgml");

const SIEGE: &str = include_str!("siege.ntgml");
/// Enough for `SIEGE` to end.
const FRAMES: u64 = 14;

fn interpreted(name: &str, text: &str, engine: Engine) -> Bundle {
    let input = Input::Text { name, file: "script.ntgml", text, directory: Path::new("") };
    let loaded = gml2rs_project::load(input, &Options::default());
    let messages = loaded.diagnostics.render(&loaded.sources, Style::Plain);
    gml2rs_interpreter::bundle(&loaded.bundle.expect(&messages), engine)
}

/// `SIEGE` for each engine.
fn sieges() -> [Bundle; 3] {
    [
        siege::bundle(),
        interpreted("siege", SIEGE, Engine::Vm),
        interpreted("siege", SIEGE, Engine::Tree),
    ]
}

/// A world, and what it has printed.
struct Game {
    world: World,
    lines: Arc<Mutex<Vec<String>>>,
}

impl Game {
    fn empty() -> Game {
        let (mut world, lines) = (World::new(), Arc::new(Mutex::new(Vec::new())));
        let printed = lines.clone();
        world.on_print(move |line| printed.lock().unwrap().push(line.to_owned()));
        world.set_clock(Clock::Virtual);
        world.seed(7);
        Game { world, lines }
    }

    fn of(bundle: &Bundle) -> Game {
        let mut game = Game::empty();
        game.world.load(bundle).unwrap();
        game
    }

    fn of_text(text: &str) -> Game {
        Game::of(&interpreted("script", text, Engine::Vm))
    }

    fn script(&self) -> Script {
        self.world.scripts()[0]
    }

    /// What has been printed since the last call.
    fn printed(&self) -> String {
        std::mem::take(&mut *self.lines.lock().unwrap()).join("; ")
    }

    #[track_caller]
    fn run_until(&mut self, frame: u64) -> String {
        while self.world.frame() < frame {
            self.world.step().unwrap();
        }
        self.printed()
    }
}

#[track_caller]
fn fails<T>(result: Result<T, Error>, part: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(part), "`{part}` is not in: {message}");
}
