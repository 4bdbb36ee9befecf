//! The whole public API: `World`, and the handles and conversions that a host uses with it.
//!
//! The host never has a raw [`Value`], which a collection would leave stale. It has copies in Rust
//! types, handles that the collector keeps up to date, and instance ids.

mod assets;
mod conversions;
mod handles;
mod instance;
mod owner;
mod programs;
mod saves;
#[cfg(feature = "serde")]
mod serde;
mod states;
mod world;

#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use conversions::Converted;
pub use handles::{Array, Function, Struct};
pub use instance::{Instance, InstanceEvent};
pub use owner::Owner;
pub use world::World;

// These are defined in the layers that use them.
pub use crate::engine::appearance::{ObjectDefaults, Sprite};
pub use crate::engine::events::Event;
pub use crate::error::{Error, ErrorKind, Limit, StackFrame};
pub use crate::library::Clock;
pub use crate::program::context::Script;
pub use crate::vm::code::Bundle;
pub use crate::vm::convert::{Arguments, FromGml, Int64, IntoGml};
pub use crate::vm::host::roots::Handle;
pub use crate::vm::stop::StopHandle;

use crate::error::Result;
use crate::vm::State;
use crate::vm::host::Reentry;

impl State {
    /// [`State::host_call`] for work that fails as the library does.
    #[inline]
    pub(crate) fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut State) -> Result<T>,
    ) -> std::result::Result<T, Error> {
        self.host_call(|w| work(w).map_err(|fault| w.error_from(fault)))
    }

    /// Hands the world to the host's code in the middle of a call.
    ///
    /// If that code puts another world in its place, the callers hold values of a heap that is gone.
    #[inline(always)]
    pub fn run_host_code<T>(&mut self, work: impl FnOnce(&mut State) -> T) -> T {
        let own = self.engine.timelines.own;
        self.host.reentry = Reentry::Entered;
        let result = work(self);
        self.host.reentry = Reentry::Outside;
        assert!(
            self.engine.timelines.own == own,
            "a world was replaced while it was running GML: restore it between calls"
        );
        result
    }
}
