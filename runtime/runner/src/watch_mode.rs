//! `run --watch`: frames at a steady rate, with edited code reloaded between them.

use crate::console::Terminal;
use crate::output_buffer::Stream;
use crate::session::Session;
use crate::{RunOptions, run_on_large_stack};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::{Bundle, Error, Script, World};
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Brings a world up to date with its files, and gives the scripts that got new code.
pub type Reload<'a> = &'a mut (dyn FnMut(&mut World) -> Result<Vec<Script>, Error> + Send);

/// As [`run`](super::run), but it goes on after errors, and when nothing waits.
pub fn run_watching(bundle: &Bundle, options: &RunOptions, reload: Reload<'_>) -> u8 {
    Terminal::with(|terminal| run_on_large_stack(terminal, bundle, options, Some(reload)))
}

impl Session {
    pub(crate) fn run_watch_loop(
        &mut self,
        bundle: &Bundle,
        options: &RunOptions,
        reload: Reload<'_>,
    ) {
        let loaded = self.world.load(bundle).map(drop);
        self.report(loaded);
        let (mut due, mut last_step) = (Instant::now(), Ok(()));
        while !self.world.game_ended() && options.frames.is_none_or(|it| self.world.frame() < it) {
            match reload(&mut self.world) {
                Ok(scripts) => {
                    for script in scripts {
                        let note = format!(
                            "note: reloaded `{}`",
                            self.world.as_state().program(script.0).name
                        );
                        self.output_buffer.write(Stream::Errors, &note);
                        last_step = Ok(());
                    }
                }
                Err(error) => self.report(Err(error)),
            }
            // A failing `step` would otherwise repeat its error in every frame.
            let stepped = self.world.step();
            if std::mem::replace(&mut last_step, stepped.clone()) != stepped {
                self.report(stepped);
            }
            // A slow frame is not made up for.
            due = Instant::now().max(due + FRAME);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        self.finish();
    }
}
