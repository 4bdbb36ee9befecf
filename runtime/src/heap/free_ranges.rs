//! The unused parts of a table whose entries are allocated in contiguous ranges.

use std::ops::Range;

/// Sorted, and no two are adjacent.
#[derive(Clone, Default)]
pub(crate) struct FreeRanges(Vec<Range<u32>>);

impl FreeRanges {
    /// Gives the start of `count` unused entries. If no free range has that many, they are the ones
    /// after `table_length`, and the caller must grow the table.
    pub fn allocate(&mut self, count: usize, table_length: usize) -> u32 {
        let Some(index) = self.0.iter().position(|range| range.len() >= count) else {
            return table_length as u32;
        };
        let start = self.0[index].start;
        self.0[index].start += count as u32;
        if self.0[index].is_empty() {
            self.0.remove(index);
        }
        start
    }

    pub fn release(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.0.insert(self.0.partition_point(|free| free.start < range.start), range);
            self.0.dedup_by(|next, previous| {
                let are_adjacent = previous.end == next.start;
                if are_adjacent {
                    previous.end = next.end;
                }
                are_adjacent
            });
        }
    }
}

/// Stores `entry` at `index`, which may be one past the end of `table`.
pub(crate) fn store_entry<T>(table: &mut Vec<T>, index: u32, entry: T) {
    match table.get_mut(index as usize) {
        Some(slot) => *slot = entry,
        None => table.push(entry),
    }
}

#[test]
fn adjacent_ranges_are_merged_and_reused() {
    let mut free = FreeRanges::default();
    [10..12, 2..4, 6..8, 4..6].into_iter().for_each(|range| free.release(range));
    let starts = [7, 5, 2, 1, 1].map(|count| free.allocate(count, 20));
    assert_eq!(starts, [20, 2, 10, 7, 20]);
}
