//! The time as scripts see it, from the clock that the host chose.

use crate::vm::State;
use crate::vm::serialization::Part;
use std::time::{Duration, Instant};

functions! {
    get_timer = ["get_timer", "get_timer_nonsync"],
    current_time for Getter,
    delta_time for Getter,
    current_frame_is_active for ModApi,
    current_frame_get_repeat for ModApi,
}

const VIRTUAL_FRAME: Duration = Duration::from_nanos(16_666_667);
/// So that a loop that waits for the time to pass comes to an end.
const VIRTUAL_READING: Duration = Duration::from_micros(1);

/// Where `get_timer`, `current_time`, dates and time sources get the time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// The system's clock and time zone.
    #[default]
    Real,
    /// The same on every run: it starts at midnight on 1 January 2000 in UTC, and gains a sixtieth
    /// of a second with each frame and a microsecond each time a script reads it.
    Virtual,
}

#[derive(Clone)]
pub(crate) struct Timer {
    /// `None` for the virtual clock.
    started: Option<Instant>,
    /// The virtual time, or what the real clock showed when it was started.
    base: Duration,
    frame_began: Duration,
    pub last_frame: Duration,
}

impl Timer {
    pub fn new(clock: Clock) -> Timer {
        let started = (clock == Clock::Real).then(Instant::now);
        Timer {
            started,
            base: Duration::ZERO,
            frame_began: Duration::ZERO,
            last_frame: VIRTUAL_FRAME,
        }
    }

    #[cfg(feature = "dates")]
    pub fn is_virtual(&self) -> bool {
        self.started.is_none()
    }

    fn now(&self) -> Duration {
        self.base + self.started.map_or(Duration::ZERO, |started| started.elapsed())
    }

    fn advance(&mut self, virtual_step: Duration) -> Duration {
        if self.started.is_none() {
            self.base += virtual_step;
        }
        self.now()
    }

    /// The time since the clock started.
    pub fn read(&mut self) -> Duration {
        self.advance(VIRTUAL_READING)
    }

    /// Moves the real clock forward so that the current frame lasts at least a sixtieth of a second.
    pub fn skip_rest_of_frame(&mut self) {
        if self.started.is_some() {
            self.base += (self.frame_began + VIRTUAL_FRAME).saturating_sub(self.now());
        }
    }

    pub fn begin_frame(&mut self) {
        let now = self.advance(VIRTUAL_FRAME);
        self.last_frame = now.saturating_sub(std::mem::replace(&mut self.frame_began, now));
    }
}

/// The host's clock goes on from the time that was saved.
pub(crate) const CLOCK: Part = Part {
    name: "clock",
    write: |out| {
        let (timer, last_traced) = (&out.w.library.timer, out.w.library.last_traced);
        if !out.for_checksum || timer.started.is_none() {
            out.put(&[timer.now(), timer.frame_began, timer.last_frame, last_traced]);
        }
    },
    read: |input| {
        let [base, frame_began, last_frame, last_traced] = input.get()?;
        let library = &mut input.w.library;
        let started = library.timer.started.map(|_| Instant::now());
        library.timer = Timer { started, base, frame_began, last_frame };
        library.last_traced = last_traced;
        Ok(())
    },
};

impl State {
    pub(crate) fn set_clock(&mut self, clock: Clock) {
        self.library.timer = Timer::new(clock);
    }
}

/// The microseconds since the clock started.
pub fn get_timer(w: &mut State) -> f64 {
    w.library.timer.read().as_micros() as f64
}

/// The milliseconds since the clock started.
pub fn current_time(w: &mut State) -> f64 {
    w.library.timer.read().as_millis() as f64
}

/// Whether `current_frame` has just passed an integer, which is once per unscaled frame.
pub fn current_frame_is_active(w: &State) -> bool {
    w.scheduler.clock.fract() < w.scheduler.time_scale
}

/// How many integers `current_frame` has passed in this frame.
pub fn current_frame_get_repeat(w: &State) -> f64 {
    let scale = w.scheduler.time_scale;
    if w.scheduler.clock.fract() < scale.fract() { scale.ceil() } else { scale.floor() }
}

/// The microseconds between the start of the last frame and the start of this one.
pub fn delta_time(w: &State) -> f64 {
    w.library.timer.last_frame.as_micros() as f64
}
