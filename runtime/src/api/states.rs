//! The game's own state, which a world carries for its bindings and its clones.

use super::World;
use crate::error::Error;
use crate::vm::host::states::Saving;
use std::any::type_name;

impl World {
    /// Gives the world a value of the game's, in place of any other of its type. Bindings reach it
    /// by a `&T` or `&mut T` parameter, and a clone of the world has a clone of it.
    ///
    /// A world with such a state refuses to be saved, since the save would lack it. Use
    /// `set_saved_state` or [`set_unsaved_state`](World::set_unsaved_state) in a game with saves.
    pub fn set_state<T: Clone + Send + Sync + 'static>(&mut self, state: T) {
        self.inner.insert_state(state, Saving::Undecided);
    }

    /// As [`set_state`](World::set_state), for what saves leave out, such as input and settings.
    /// It stays as it is when a save is loaded.
    pub fn set_unsaved_state<T: Clone + Send + Sync + 'static>(&mut self, state: T) {
        self.inner.insert_state(state, Saving::LeftOut);
    }

    /// The state of this type.
    #[inline]
    pub fn state<T: 'static>(&self) -> std::result::Result<&T, Error> {
        let found = self.inner.host.states.iter().find_map(|slot| slot.value.downcast_ref());
        found.ok_or_else(|| missing(type_name::<T>()))
    }

    /// The state of this type, to change.
    #[inline]
    pub fn state_mut<T: 'static>(&mut self) -> std::result::Result<&mut T, Error> {
        let found = self.inner.host.states.iter_mut().find_map(|slot| slot.value.downcast_mut());
        found.ok_or_else(|| missing(type_name::<T>()))
    }
}

#[cold]
fn missing(type_name: &str) -> Error {
    Error::new(format!("the world has no state of type `{type_name}`: call `set_state`"))
}
