//! Grids: working on a rectangle or a disk of cells. The part outside the grid is left out.

use super::ds_grid::{Update, ds_grid_get};
use super::structures::{self, Grid};
use crate::error::Result;
use crate::value::Value;
use crate::vm::State;
use std::ops::Range;

functions! {
    ds_grid_set_region,
    ds_grid_add_region,
    ds_grid_multiply_region,
    ds_grid_get_sum,
    ds_grid_get_mean,
    ds_grid_get_min,
    ds_grid_get_max,
    ds_grid_value_exists,
    ds_grid_value_x,
    ds_grid_value_y,
    ds_grid_set_disk,
    ds_grid_add_disk,
    ds_grid_multiply_disk,
    ds_grid_get_disk_sum,
    ds_grid_get_disk_mean,
    ds_grid_get_disk_min,
    ds_grid_get_disk_max,
    ds_grid_value_disk_exists,
    ds_grid_value_disk_x,
    ds_grid_value_disk_y,
    ds_grid_set_grid_region,
    ds_grid_add_grid_region,
    ds_grid_multiply_grid_region,
}

struct Area {
    grid: Grid,
    columns: Range<i64>,
    rows: Range<i64>,
    /// The centre and the radius, if only a disk counts.
    disk: Option<[f64; 3]>,
}

/// From one end to the other, both included, within `0..size`.
fn span(a: i64, b: i64, size: usize) -> Range<i64> {
    a.min(b).max(0)..a.max(b).saturating_add(1).min(size as i64)
}

fn region(w: &State, grid: Grid, [x1, y1, x2, y2]: [i64; 4]) -> Area {
    let (width, height) = grid.size(w);
    Area { grid, columns: span(x1, x2, width), rows: span(y1, y2, height), disk: None }
}

fn disk(w: &State, grid: Grid, [x, y, radius]: [f64; 3]) -> Area {
    let corners = [x - radius, y - radius, x + radius, y + radius].map(|edge| edge as i64);
    Area { disk: Some([x, y, radius]), ..region(w, grid, corners) }
}

impl Area {
    /// Down each column in turn.
    fn cells(self) -> impl Iterator<Item = (i64, i64)> {
        let Area { columns, rows, disk, .. } = self;
        columns.flat_map(move |x| rows.clone().map(move |y| (x, y))).filter(move |&(x, y)| {
            disk.is_none_or(|[centre_x, centre_y, radius]| {
                let (across, down) = (x as f64 - centre_x, y as f64 - centre_y);
                across * across + down * down <= radius * radius
            })
        })
    }

    fn values(self, w: &State) -> impl Iterator<Item = Value> {
        let grid = self.grid;
        self.cells().map(move |(x, y)| ds_grid_get(w, grid, x, y))
    }

    fn numbers(self, w: &State) -> impl Iterator<Item = f64> {
        self.values(w).filter_map(|value| w.heap.as_number(value))
    }

    fn update(self, w: &mut State, update: Update, value: Value) -> Result<()> {
        let grid = self.grid;
        self.cells().try_for_each(|(x, y)| update.apply_if_inside(w, grid, x, y, value))
    }

    /// Applies this area's values to `destination`, moved by `shift`. The two may overlap.
    fn paste(
        self,
        w: &mut State,
        update: Update,
        destination: Grid,
        shift: [i64; 2],
    ) -> Result<()> {
        let source = self.grid;
        let cells: Vec<_> =
            self.cells().map(|(x, y)| (x, y, ds_grid_get(w, source, x, y))).collect();
        cells.into_iter().try_for_each(|(x, y, value)| {
            let (x, y) = (x.saturating_add(shift[0]), y.saturating_add(shift[1]));
            update.apply_if_inside(w, destination, x, y, value)
        })
    }

    fn sum(self, w: &State) -> f64 {
        self.numbers(w).fold(0.0, |sum, number| sum + number)
    }

    fn mean(self, w: &State) -> f64 {
        let (sum, count) =
            self.numbers(w).fold((0.0, 0.0), |(sum, count), n| (sum + n, count + 1.0));
        sum / f64::max(count, 1.0)
    }

    /// The value that a sort in this direction would put first.
    fn first_in_order(self, w: &State, ascending: bool) -> Value {
        let order = |a: &Value, b: &Value| structures::sort_order(&w.heap, *a, *b, ascending);
        self.values(w).min_by(order).unwrap_or(Value::ZERO)
    }

    fn find(self, w: &State, value: Value) -> (i64, i64) {
        let grid = self.grid;
        let holds =
            |&(x, y): &(i64, i64)| structures::matches(w, ds_grid_get(w, grid, x, y), value);
        self.cells().find(holds).unwrap_or((-1, -1))
    }
}

fn shift([x1, y1, x2, y2]: [i64; 4], x: i64, y: i64) -> [i64; 2] {
    [x.saturating_sub(x1.min(x2)), y.saturating_sub(y1.min(y2))]
}

/// Stores `value` in each cell of a rectangle.
pub fn ds_grid_set_region(
    w: &mut State,
    grid: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    value: Value,
) -> Result<()> {
    region(w, grid, [x1, y1, x2, y2]).update(w, Update::Set, value)
}

/// As `ds_grid_add`, on each cell of a rectangle.
pub fn ds_grid_add_region(
    w: &mut State,
    grid: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    value: Value,
) -> Result<()> {
    region(w, grid, [x1, y1, x2, y2]).update(w, Update::Add, value)
}

/// As `ds_grid_multiply`, on each cell of a rectangle.
pub fn ds_grid_multiply_region(
    w: &mut State,
    grid: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    value: Value,
) -> Result<()> {
    region(w, grid, [x1, y1, x2, y2]).update(w, Update::Multiply, value)
}

/// The sum of the numbers in a rectangle.
pub fn ds_grid_get_sum(w: &State, grid: Grid, x1: i64, y1: i64, x2: i64, y2: i64) -> f64 {
    region(w, grid, [x1, y1, x2, y2]).sum(w)
}

/// The mean of the numbers in a rectangle.
pub fn ds_grid_get_mean(w: &State, grid: Grid, x1: i64, y1: i64, x2: i64, y2: i64) -> f64 {
    region(w, grid, [x1, y1, x2, y2]).mean(w)
}

/// The least value in a rectangle.
pub fn ds_grid_get_min(w: &State, grid: Grid, x1: i64, y1: i64, x2: i64, y2: i64) -> Value {
    region(w, grid, [x1, y1, x2, y2]).first_in_order(w, true)
}

/// The greatest value in a rectangle.
pub fn ds_grid_get_max(w: &State, grid: Grid, x1: i64, y1: i64, x2: i64, y2: i64) -> Value {
    region(w, grid, [x1, y1, x2, y2]).first_in_order(w, false)
}

/// Whether a rectangle holds `value`.
pub fn ds_grid_value_exists(
    w: &State,
    grid: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    value: Value,
) -> bool {
    region(w, grid, [x1, y1, x2, y2]).find(w, value).0 >= 0
}

/// The column of the first match of `value` in a rectangle, or -1.
pub fn ds_grid_value_x(
    w: &State,
    grid: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    value: Value,
) -> i64 {
    region(w, grid, [x1, y1, x2, y2]).find(w, value).0
}

/// The row of the first match of `value` in a rectangle, or -1.
pub fn ds_grid_value_y(
    w: &State,
    grid: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    value: Value,
) -> i64 {
    region(w, grid, [x1, y1, x2, y2]).find(w, value).1
}

/// Stores `value` in each cell of a disk.
pub fn ds_grid_set_disk(
    w: &mut State,
    grid: Grid,
    x: f64,
    y: f64,
    radius: f64,
    value: Value,
) -> Result<()> {
    disk(w, grid, [x, y, radius]).update(w, Update::Set, value)
}

/// As `ds_grid_add`, on each cell of a disk.
pub fn ds_grid_add_disk(
    w: &mut State,
    grid: Grid,
    x: f64,
    y: f64,
    radius: f64,
    value: Value,
) -> Result<()> {
    disk(w, grid, [x, y, radius]).update(w, Update::Add, value)
}

/// As `ds_grid_multiply`, on each cell of a disk.
pub fn ds_grid_multiply_disk(
    w: &mut State,
    grid: Grid,
    x: f64,
    y: f64,
    radius: f64,
    value: Value,
) -> Result<()> {
    disk(w, grid, [x, y, radius]).update(w, Update::Multiply, value)
}

/// The sum of the numbers in a disk.
pub fn ds_grid_get_disk_sum(w: &State, grid: Grid, x: f64, y: f64, radius: f64) -> f64 {
    disk(w, grid, [x, y, radius]).sum(w)
}

/// The mean of the numbers in a disk.
pub fn ds_grid_get_disk_mean(w: &State, grid: Grid, x: f64, y: f64, radius: f64) -> f64 {
    disk(w, grid, [x, y, radius]).mean(w)
}

/// The least value in a disk.
pub fn ds_grid_get_disk_min(w: &State, grid: Grid, x: f64, y: f64, radius: f64) -> Value {
    disk(w, grid, [x, y, radius]).first_in_order(w, true)
}

/// The greatest value in a disk.
pub fn ds_grid_get_disk_max(w: &State, grid: Grid, x: f64, y: f64, radius: f64) -> Value {
    disk(w, grid, [x, y, radius]).first_in_order(w, false)
}

/// Whether a disk holds `value`.
pub fn ds_grid_value_disk_exists(
    w: &State,
    grid: Grid,
    x: f64,
    y: f64,
    radius: f64,
    value: Value,
) -> bool {
    disk(w, grid, [x, y, radius]).find(w, value).0 >= 0
}

/// The column of the first match of `value` in a disk, or -1.
pub fn ds_grid_value_disk_x(
    w: &State,
    grid: Grid,
    x: f64,
    y: f64,
    radius: f64,
    value: Value,
) -> i64 {
    disk(w, grid, [x, y, radius]).find(w, value).0
}

/// The row of the first match of `value` in a disk, or -1.
pub fn ds_grid_value_disk_y(
    w: &State,
    grid: Grid,
    x: f64,
    y: f64,
    radius: f64,
    value: Value,
) -> i64 {
    disk(w, grid, [x, y, radius]).find(w, value).1
}

/// Copies a rectangle of `source` into `grid`, with its top left corner at `x`, `y`.
#[allow(clippy::too_many_arguments)]
pub fn ds_grid_set_grid_region(
    w: &mut State,
    grid: Grid,
    source: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    x: i64,
    y: i64,
) -> Result<()> {
    let corners = [x1, y1, x2, y2];
    region(w, source, corners).paste(w, Update::Set, grid, shift(corners, x, y))
}

/// As `ds_grid_set_grid_region`, adding to the cells.
#[allow(clippy::too_many_arguments)]
pub fn ds_grid_add_grid_region(
    w: &mut State,
    grid: Grid,
    source: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    x: i64,
    y: i64,
) -> Result<()> {
    let corners = [x1, y1, x2, y2];
    region(w, source, corners).paste(w, Update::Add, grid, shift(corners, x, y))
}

/// As `ds_grid_set_grid_region`, multiplying the cells.
#[allow(clippy::too_many_arguments)]
pub fn ds_grid_multiply_grid_region(
    w: &mut State,
    grid: Grid,
    source: Grid,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    x: i64,
    y: i64,
) -> Result<()> {
    let corners = [x1, y1, x2, y2];
    region(w, source, corners).paste(w, Update::Multiply, grid, shift(corners, x, y))
}
