//! Snapshots, checksums and saves.

use super::World;
use crate::error::Error;

impl World {
    /// Takes the world back to a snapshot, which is a clone made between calls.
    ///
    /// The host's [states](World::set_state) go back too. A handle or an instance from after the
    /// snapshot becomes an error to use.
    pub fn restore(&mut self, snapshot: &World) -> std::result::Result<(), Error> {
        self.inner.restore(&snapshot.inner)
    }

    /// A hash of all that decides what scripts do next, and of the host's saved states.
    ///
    /// Two worlds that have run the same code on the same seed and inputs give the same number,
    /// on any engine and machine.
    pub fn checksum(&self) -> std::result::Result<u64, Error> {
        self.inner.checksum()
    }

    /// The world's variables, instances and waiting scripts, and the host's saved states, for
    /// [`load_save`](World::load_save).
    pub fn save(&self) -> std::result::Result<Vec<u8>, Error> {
        self.inner.save()
    }

    /// Replaces all that a save holds, and runs no GML. First set the world up as the game does at
    /// its start: bind, set states, and load the code.
    ///
    /// A [`Script`](crate::Script) stays valid, but every handle and instance from before becomes
    /// an error to use. After an error, the world is as it was.
    ///
    /// If coroutines cannot resume in this world's code, [`Error::all`] has an error of the kind
    /// [`IncompatibleCoroutine`](crate::ErrorKind::IncompatibleCoroutine) for each.
    pub fn load_save(&mut self, bytes: &[u8]) -> std::result::Result<(), Error> {
        self.inner.load_save(bytes)
    }

    /// As [`load_save`](World::load_save), but leaves out the coroutines that cannot resume in this
    /// world's code. Returns an error for each of them, whose [`stack`](Error::stack) has its calls.
    pub fn load_save_skipping_incompatible(
        &mut self,
        bytes: &[u8],
    ) -> std::result::Result<Vec<Error>, Error> {
        self.inner.load_save_skipping_incompatible(bytes)
    }
}
