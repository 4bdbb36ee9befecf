//! What this layer needs from higher ones. See `vm::hooks`.

use super::events::Event;
use crate::error::Result;
use crate::heap::Object;

/// From `library`.
pub(crate) trait TimeSourceHooks {
    /// Updates every timer, then runs each callback that is due as a thread of its own.
    fn run_time_sources(&mut self);
}

/// From `ntt`: the events of custom objects, which run while no project is loaded.
pub(crate) trait CustomEventHooks {
    /// The custom instances that may have a callback for `event`.
    fn list_custom_listeners(&mut self, event: Event) -> Vec<Object>;

    /// Runs every custom instance's callback for an event, each as a thread of its own.
    fn broadcast_callbacks(&mut self, event: Event);

    /// Runs the callback that `self` has for an event of `object`.
    fn perform_callback(&mut self, object: i32, event: Event) -> Result<()>;

    /// Destroys the enemies and props that have no health left, after their `on_death`.
    fn bury_the_dead(&mut self);

    /// Runs the callbacks of projectiles that touch something, which is then `other`.
    fn deliver_collisions(&mut self);
}
