//! The owner ids of copy-on-write arrays.
//!
//! An array's owner id is in the identity bits of its block's header, which are otherwise unused,
//! so it takes no memory. An array that no assignment has claimed has the id 0.

use super::{Array, Block, Heap, IDENTITY_MASK};

/// Owner ids are from 1 to this, inclusive.
pub const MAX_OWNER_ID: u32 = IDENTITY_MASK;

impl Heap {
    #[inline(always)]
    fn get_block_offset(&self, array: Array) -> usize {
        self.load(array.0 as usize + 1).payload() as usize
    }

    #[inline(always)]
    pub fn get_array_owner(&self, array: Array) -> u32 {
        self.words[self.get_block_offset(array)] as u32 & MAX_OWNER_ID
    }

    #[inline]
    pub fn set_array_owner(&mut self, array: Array, owner_id: u32) {
        self.set_block_owner(Block(self.get_block_offset(array) as u32), owner_id);
    }

    #[inline]
    pub(super) fn set_block_owner(&mut self, block: Block, owner_id: u32) {
        let header = &mut self.words[block.0 as usize];
        *header = *header & !u64::from(MAX_OWNER_ID) | u64::from(owner_id & MAX_OWNER_ID);
    }
}
