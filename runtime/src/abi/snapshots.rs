//! Snapshots that reuse an allocation, for a runner that takes one before each call.

use crate::api::World;

/// Clones `world`, and reuses the allocation of `arena` for the clone's heap.
pub fn clone_with_arena(world: &mut World, mut arena: Vec<u64>) -> World {
    let own_arena = std::mem::take(&mut world.inner.heap.words);
    let mut clone = world.clone();
    arena.clone_from(&own_arena);
    clone.inner.heap.words = arena;
    world.inner.heap.words = own_arena;
    clone
}

/// Drops `world`, and returns its heap's allocation for [`clone_with_arena`].
pub fn into_arena(world: World) -> Vec<u64> {
    world.inner.heap.words
}
