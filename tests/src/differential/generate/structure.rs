//! The `ds_*` structures: one list, one map and one grid, each in a global.

use super::expression::Flavour;
use super::{Generator, show};
use crate::differential::program::statement;

impl Generator {
    fn ds_list(&mut self) -> String {
        self.global("items", |this| {
            let items = this.list(5, |this| this.literal(Flavour::Loose));
            format!("ds_list_create();\nds_list_add(global.items, {items})")
        })
    }

    fn ds_map(&mut self) -> String {
        self.global("table", |this| {
            let value = this.literal(Flavour::Loose);
            format!("ds_map_create();\nfor (var k = 0; k < 5; k++) global.table[? k] = k * {value}")
        })
    }

    fn ds_grid(&mut self) -> String {
        self.global("cells", |this| {
            let value = this.literal(Flavour::Loose);
            format!("ds_grid_create(5, 5);\nds_grid_clear(global.cells, {value})")
        })
    }

    pub(super) fn structure_place(&mut self, for_write: bool) -> String {
        let index = self.index(for_write);
        match self.rng.u8(..3) {
            0 => format!("{}[| {index}]", self.ds_list()),
            1 => format!("{}[? {index}]", self.ds_map()),
            _ => format!("{}[# {}, {index}]", self.ds_grid(), self.small_index(3)),
        }
    }

    pub(super) fn structure_query(&mut self) -> String {
        match self.rng.u8(..4) {
            0 => format!("ds_list_size({})", self.ds_list()),
            1 => format!("ds_map_exists({}, {})", self.ds_map(), self.index(false)),
            2 => format!("ds_map_size({})", self.ds_map()),
            _ => format!("ds_grid_width({})", self.ds_grid()),
        }
    }

    /// Resizes a structure, or makes it the only holder of something new.
    pub(super) fn structure_change(&mut self) -> String {
        let (number, index) = (self.number(Flavour::Loose, 1), self.small_index(3));
        match self.rng.u8(..6) {
            0 => format!("ds_list_add({}, {number});", self.ds_list()),
            1 => format!("ds_list_insert({}, {index}, {number});", self.ds_list()),
            2 => format!("ds_map_delete({}, {index});", self.ds_map()),
            3 => format!("ds_grid_resize({}, 5 + ({index}), 6);", self.ds_grid()),
            _ => format!("{}[? \"kept\"] = [{}, {number}];", self.ds_map(), self.text(1)),
        }
    }

    pub(super) fn show_structures(&mut self) -> String {
        let parts = [
            ("items", "ds_list_write(global.items)"),
            ("table", "global.table[? 1], global.table[? 2], global.table[? \"kept\"]"),
            ("cells", "ds_grid_write(global.cells)"),
        ];
        let used = parts.iter().filter(|(name, _)| self.globals.contains_key(name));
        used.map(|(_, contents)| statement(show(contents))).collect()
    }
}
