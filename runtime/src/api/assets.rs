//! The host's descriptions of its sprites and objects.

use super::World;
use crate::engine::appearance::{ObjectDefaults, Sprite};
use crate::error::Error;

impl World {
    /// The index of a sprite, object or other asset of a loaded bundle.
    pub fn asset_index(&self, name: impl AsRef<str>) -> Option<i32> {
        self.inner.asset(name.as_ref()).map(|(_, index)| index)
    }

    /// Describes the sprite with this index. An instance collides only if its `mask_index`, or
    /// else its `sprite_index`, has been described.
    pub fn describe_sprite(&mut self, index: i32, sprite: Sprite) {
        self.inner.describe_sprite(index, sprite)
    }

    /// Sets what new instances of the named object start with.
    pub fn describe_object(
        &mut self,
        name: impl AsRef<str>,
        defaults: ObjectDefaults,
    ) -> Result<(), Error> {
        self.inner.describe_object(name, defaults)
    }
}
