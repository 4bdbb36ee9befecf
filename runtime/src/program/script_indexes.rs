//! The numbers by which GML knows functions.
//!
//! Scripts keep them as refs and as plain numbers, which nothing could find again. So an index stays
//! as it is over a reload or a save, and this table leads it to the function's new code.

use crate::heap::free_ranges::store_entry;
use crate::value::FunctionId;

pub(crate) const FIRST_INDEX: u32 = 100_000;
const NO_INDEX: u32 = u32::MAX;
const NO_FUNCTION: FunctionId = FunctionId(u32::MAX);

#[derive(Clone, Default)]
pub(crate) struct ScriptIndexes {
    /// The function of each index, from the first.
    functions: Vec<FunctionId>,
    /// Each function's index. A replaced function has that of its replacement.
    indexes: Vec<u32>,
}

impl ScriptIndexes {
    /// Makes room for a function, which has no index yet.
    pub fn add_function(&mut self, function: FunctionId) {
        store_entry(&mut self.indexes, function.0, NO_INDEX);
    }

    /// Leaves the function's index with no function, unless it leads to a replacement.
    pub fn remove_function(&mut self, function: FunctionId) {
        let index = std::mem::replace(&mut self.indexes[function.index()], NO_INDEX);
        let entry = self.functions.get_mut(index.wrapping_sub(FIRST_INDEX) as usize);
        if let Some(entry) = entry.filter(|entry| **entry == function) {
            *entry = NO_FUNCTION;
        }
    }

    /// Gives a function the index after the last, unless it has one.
    pub fn ensure(&mut self, function: FunctionId) {
        if !self.has_index(function) {
            self.indexes[function.index()] = FIRST_INDEX + self.functions.len() as u32;
            self.functions.push(function);
        }
    }

    pub fn has_index(&self, function: FunctionId) -> bool {
        self.index(function) != NO_INDEX
    }

    #[inline(always)]
    pub fn index(&self, function: FunctionId) -> u32 {
        self.indexes[function.index()]
    }

    /// The function of an index that is known to have one.
    #[inline(always)]
    pub fn get_function(&self, index: u32) -> FunctionId {
        self.functions[(index - FIRST_INDEX) as usize]
    }

    #[inline]
    pub fn find_function(&self, index: i64) -> Option<FunctionId> {
        let position = usize::try_from(index.wrapping_sub(FIRST_INDEX.into())).ok()?;
        self.functions.get(position).copied().filter(|function| *function != NO_FUNCTION)
    }

    /// Leaves this many indexes, all with no function.
    pub fn reset(&mut self, count: usize) {
        self.functions = vec![NO_FUNCTION; count];
        self.indexes.fill(NO_INDEX);
    }

    /// Leads an index to this function.
    pub fn assign(&mut self, index: u32, function: FunctionId) {
        self.functions[(index - FIRST_INDEX) as usize] = function;
        self.indexes[function.index()] = index;
    }

    /// Lets old code name the function that has replaced one of its own.
    pub fn share(&mut self, old: FunctionId, new: FunctionId) {
        self.indexes[old.index()] = self.index(new);
    }

    /// The function itself, or the one that has replaced it.
    pub fn latest(&self, function: FunctionId) -> FunctionId {
        let position = self.index(function).wrapping_sub(FIRST_INDEX);
        self.functions.get(position as usize).copied().unwrap_or(function)
    }

    /// The function of each index, in order.
    pub fn all(&self) -> impl ExactSizeIterator<Item = Option<FunctionId>> + use<'_> {
        self.functions.iter().map(|function| Some(*function).filter(|it| *it != NO_FUNCTION))
    }
}
