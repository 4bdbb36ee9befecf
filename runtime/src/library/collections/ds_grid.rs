//! Grids: making them, and working on one cell or on all.

use super::structures::{self, Grid};
use crate::error::{Fault, Result};
use crate::heap::{Block, Heap, MAX_ARRAY_LENGTH, Text};
use crate::library::text::formatting::write_joined;
use crate::value::{RefKind, Value};
use crate::vm::ops::Arithmetic;
use crate::vm::{State, format};

functions! {
    ds_grid_create,
    ds_grid_destroy,
    ds_grid_valid for ModApi,
    ds_grid_copy,
    ds_grid_resize,
    ds_grid_width,
    ds_grid_height,
    ds_grid_clear,
    ds_grid_get,
    ds_grid_set,
    ds_grid_add,
    ds_grid_multiply,
    ds_grid_sort,
    ds_grid_shuffle,
    ds_grid_join for ModApi,
}

const WIDTH: usize = 0;
const HEIGHT: usize = 1;
const CELLS: usize = 2;

/// A grid's block. `cells` goes down each column in turn, and is padded with zeros.
pub(crate) fn new_block(
    heap: &mut Heap,
    width: usize,
    height: usize,
    cells: impl IntoIterator<Item = Value>,
) -> Result<Block> {
    if width.max(1).saturating_mul(height.max(1)) > MAX_ARRAY_LENGTH {
        return Err(Fault::new(format!(
            "a grid of {width} by {height} is past the limit of {MAX_ARRAY_LENGTH} cells"
        )));
    }
    heap.check_room(width * height)?;
    // As bits, the sizes look like tiny reals to the collector and need no conversion.
    let sizes = [width, height].map(|size| Value::from_bits(size as u64));
    let cells = cells.into_iter().chain(std::iter::repeat(Value::ZERO));
    Ok(heap.new_block(sizes.into_iter().chain(cells.take(width * height))))
}

impl Grid {
    #[inline(always)]
    pub(crate) fn size(self, w: &State) -> (usize, usize) {
        (ds_grid_width(w, self), ds_grid_height(w, self))
    }

    /// Where a cell is in the block.
    #[inline(always)]
    fn slot(self, w: &State, x: i64, y: i64) -> Option<usize> {
        let (width, height) = self.size(w);
        let inside = (x as u64) < width as u64 && (y as u64) < height as u64;
        inside.then(|| CELLS + x as usize * height + y as usize)
    }

    #[inline(always)]
    fn required_slot(self, w: &State, x: i64, y: i64) -> Result<usize> {
        self.slot(w, x, y).ok_or_else(|| self.outside(w, x, y))
    }

    #[cold]
    #[inline(never)]
    fn outside(self, w: &State, x: i64, y: i64) -> Fault {
        let (width, height) = self.size(w);
        Fault::new(format!("cell {x}, {y} is outside a grid of {width} by {height}"))
    }

    pub(crate) fn cells(self, w: &State) -> Vec<Value> {
        w.heap.block_values(self.block).skip(CELLS).collect()
    }

    pub(crate) fn set_cells(self, w: &mut State, cells: impl IntoIterator<Item = Value>) {
        for (slot, cell) in (CELLS..w.heap.block_len(self.block)).zip(cells) {
            w.heap.block_set(self.block, slot, cell);
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Update {
    Set,
    Add,
    Multiply,
}

impl Update {
    #[inline]
    pub fn apply_if_inside(
        self,
        w: &mut State,
        grid: Grid,
        x: i64,
        y: i64,
        value: Value,
    ) -> Result<()> {
        grid.slot(w, x, y).map_or(Ok(()), |slot| self.apply(w, grid, slot, value))
    }

    /// A cell whose type does not suit the operation is replaced by an addition, and is left
    /// alone by a multiplication.
    #[inline]
    fn apply(self, w: &mut State, grid: Grid, slot: usize, value: Value) -> Result<()> {
        let old = w.heap.block_get(grid.block, slot);
        let numbers = w.heap.as_number(old).and(w.heap.as_number(value)).is_some();
        let new = match (self, old.as_text().zip(value.as_text())) {
            (Update::Add, Some((old, added))) => w.heap.concat(old, added)?.value(),
            (Update::Add, _) if numbers => Arithmetic::Add.apply(old, value, w),
            (Update::Multiply, _) if numbers => Arithmetic::Multiply.apply(old, value, w),
            (Update::Multiply, _) => old,
            (Update::Set | Update::Add, _) => value,
        };
        w.heap.block_set(grid.block, slot, new);
        Ok(())
    }
}

/// A new grid of zeros.
pub fn ds_grid_create(w: &mut State, width: usize, height: usize) -> Result<Value> {
    let block = new_block(&mut w.heap, width, height, [])?;
    structures::create(w, RefKind::Grid, block.value())
}

/// Frees the grid.
pub fn ds_grid_destroy(w: &mut State, grid: Value) -> Result<()> {
    structures::destroy_if_exists(w, RefKind::Grid, grid)
}

/// Whether `grid` names a grid that has not been destroyed.
pub fn ds_grid_valid(w: &State, grid: Value) -> bool {
    structures::is_valid(w, RefKind::Grid, grid)
}

/// Gives `destination` the size and the values of `source`.
pub fn ds_grid_copy(w: &mut State, destination: Grid, source: Grid) -> Result<()> {
    let ((width, height), cells) = (source.size(w), source.cells(w));
    let block = new_block(&mut w.heap, width, height, cells)?;
    destination.replace(w, block)
}

/// Changes the size. Cells keep their coordinates, and new ones are 0.
pub fn ds_grid_resize(w: &mut State, grid: Grid, width: usize, height: usize) -> Result<()> {
    let block = new_block(&mut w.heap, width, height, [])?;
    let (old_width, old_height) = grid.size(w);
    for x in 0..width.min(old_width) {
        for y in 0..height.min(old_height) {
            let cell = ds_grid_get(w, grid, x as i64, y as i64);
            w.heap.block_set(block, CELLS + x * height + y, cell);
        }
    }
    grid.replace(w, block)
}

/// The number of columns.
#[inline]
pub fn ds_grid_width(w: &State, grid: Grid) -> usize {
    w.heap.block_get(grid.block, WIDTH).payload() as usize
}

/// The number of rows.
#[inline]
pub fn ds_grid_height(w: &State, grid: Grid) -> usize {
    w.heap.block_get(grid.block, HEIGHT).payload() as usize
}

/// Sets every cell to `value`.
pub fn ds_grid_clear(w: &mut State, grid: Grid, value: Value) {
    grid.set_cells(w, std::iter::repeat(value));
}

/// A cell's value, or `undefined` outside the grid: `grid[# x, y]`.
#[inline]
pub fn ds_grid_get(w: &State, grid: Grid, x: i64, y: i64) -> Value {
    grid.slot(w, x, y).map_or(Value::UNDEFINED, |slot| w.heap.block_get(grid.block, slot))
}

/// Stores a value in a cell: `grid[# x, y] = value`. A write outside the grid is ignored.
#[inline]
pub fn ds_grid_set(w: &mut State, grid: Grid, x: i64, y: i64, value: Value) {
    if let Some(slot) = grid.slot(w, x, y) {
        w.heap.block_set(grid.block, slot, value);
    }
}

/// Adds a number to a cell, or appends a string. A cell of another type is replaced.
pub fn ds_grid_add(w: &mut State, grid: Grid, x: i64, y: i64, value: Value) -> Result<()> {
    Update::Add.apply_if_inside(w, grid, x, y, value)
}

/// Multiplies a cell that holds a number.
pub fn ds_grid_multiply(w: &mut State, grid: Grid, x: i64, y: i64, factor: Value) -> Result<()> {
    Update::Multiply.apply_if_inside(w, grid, x, y, factor)
}

/// Sorts the rows by their values in one column.
pub fn ds_grid_sort(w: &mut State, grid: Grid, column: i64, ascending: bool) -> Result<()> {
    let height = ds_grid_height(w, grid);
    if height == 0 {
        return Ok(());
    }
    let cells = grid.cells(w);
    let keys = &cells[grid.required_slot(w, column, 0)? - CELLS..];
    let mut rows: Vec<usize> = (0..height).collect();
    rows.sort_by(|a, b| structures::sort_order(&w.heap, keys[*a], keys[*b], ascending));
    grid.set_cells(w, cells.chunks(height).flat_map(|column| rows.iter().map(|row| column[*row])));
    Ok(())
}

/// Puts the cells in random order.
pub fn ds_grid_shuffle(w: &mut State, grid: Grid) {
    let mut cells = grid.cells(w);
    w.library.random.shuffle(&mut cells);
    grid.set_cells(w, cells);
}

/// The cells as text, row by row.
pub fn ds_grid_join(
    w: &mut State,
    grid: Grid,
    row_separator: Text,
    column_separator: Text,
) -> Result<Text> {
    let ((width, height), mut text) = (grid.size(w), Vec::new());
    for y in 0..height as i64 {
        if y > 0 {
            w.heap.check_string_room(text.len())?;
            text.extend_from_slice(w.heap.bytes(row_separator));
        }
        let row: Vec<Value> = (0..width as i64).map(|x| ds_grid_get(w, grid, x, y)).collect();
        write_joined(w, &mut text, column_separator, &row, &format::STRING)?;
    }
    w.heap.new_string(text)
}
