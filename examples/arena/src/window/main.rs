//! The window: reads the keys, runs the game at a fixed rate, and draws it.

mod draw;

use arena::{ARENA_HEIGHT, ARENA_WIDTH, FRAMES_PER_SECOND, Game, Input, Scene};
use macroquad::prelude::*;
use std::error::Error;

const FRAME: f32 = 1.0 / FRAMES_PER_SECOND as f32;
/// After a longer pause, the game does not try to catch up.
const LONGEST_PAUSE: f32 = 0.25;
const NOTICE_SECONDS: f64 = 4.0;
const SAVE_FILE: &str = "arena.save";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn settings() -> Conf {
    Conf {
        window_title: "Arena".to_owned(),
        window_width: ARENA_WIDTH as i32,
        window_height: ARENA_HEIGHT as i32,
        window_resizable: false,
        sample_count: 4,
        ..Conf::default()
    }
}

struct Window {
    game: Game,
    scene: Scene,
    input: Input,
    /// The seconds that the game is behind the clock.
    lag: f32,
    notice: String,
    notice_ends: f64,
}

#[macroquad::main(settings)]
async fn main() -> Outcome {
    let (scene, input, notice) = Default::default();
    let mut window = Window { game: new_game()?, scene, input, lag: 0.0, notice, notice_ends: 0.0 };
    while !is_key_pressed(KeyCode::Escape) {
        let outcomes = [
            window.obey_keys(),
            window.catch_up(),
            #[cfg(feature = "hot-reload")]
            window.reload(),
            window.look(),
        ];
        for error in outcomes.into_iter().filter_map(Result::err) {
            eprintln!("{error}");
            window.tell(&error.to_string());
        }
        let notice = if get_time() < window.notice_ends { &window.notice } else { "" };
        draw::frame(&window.scene, is_key_down(KeyCode::R), notice);
        next_frame().await;
    }
    Ok(())
}

fn new_game() -> Outcome<Game> {
    Ok(Game::new(miniquad::date::now().to_bits())?)
}

impl Window {
    fn obey_keys(&mut self) -> Outcome {
        let held = |keys: [KeyCode; 2]| f64::from(keys.into_iter().any(is_key_down));
        let (x, y) = mouse_position();
        self.input = Input {
            walk: [
                held([KeyCode::D, KeyCode::Right]) - held([KeyCode::A, KeyCode::Left]),
                held([KeyCode::S, KeyCode::Down]) - held([KeyCode::W, KeyCode::Up]),
            ],
            aim: [x.into(), y.into()],
            fire: is_mouse_button_down(MouseButton::Left) || is_key_down(KeyCode::Space),
            // A press counts until a frame of the game has seen it.
            next_weapon: self.input.next_weapon || is_key_pressed(KeyCode::Q),
        };
        if is_key_pressed(KeyCode::N) {
            self.game = new_game()?;
        } else if is_key_pressed(KeyCode::F5) {
            // A write that is cut short leaves the last save whole.
            let unfinished = format!("{SAVE_FILE}.new");
            std::fs::write(&unfinished, self.game.save()?)
                .and_then(|()| std::fs::rename(&unfinished, SAVE_FILE))
                .map_err(|cause| format!("cannot write {SAVE_FILE}: {cause}"))?;
            self.tell(&format!("Saved {SAVE_FILE}"));
        } else if is_key_pressed(KeyCode::F9) {
            let save = std::fs::read(SAVE_FILE);
            self.game.load(&save.map_err(|cause| format!("cannot read {SAVE_FILE}: {cause}"))?)?;
            self.tell(&format!("Loaded {SAVE_FILE}"));
        }
        Ok(())
    }

    #[cfg(feature = "hot-reload")]
    fn reload(&mut self) -> Outcome {
        let names = self.game.reload(concat!(env!("CARGO_MANIFEST_DIR"), "/mods"))?.join(", ");
        if !names.is_empty() {
            self.tell(&format!("Reloaded {names}"));
        }
        Ok(())
    }

    fn catch_up(&mut self) -> Outcome {
        self.lag = (self.lag + get_frame_time()).min(LONGEST_PAUSE);
        while self.lag >= FRAME {
            self.lag -= FRAME;
            let input = self.input;
            self.input.next_weapon = false;
            match is_key_down(KeyCode::R) {
                true => self.game.rewind(),
                false => self.game.advance(input)?,
            }
        }
        Ok(())
    }

    fn look(&mut self) -> Outcome {
        self.scene = self.game.scene()?;
        Ok(())
    }

    fn tell(&mut self, notice: &str) {
        (self.notice, self.notice_ends) = (notice.to_owned(), get_time() + NOTICE_SECONDS);
    }
}
