//! Arrays, structs and the `ds_*` data structures.

pub mod arrays;
pub mod callbacks;
pub mod copy_on_write;
pub mod ds_grid;
pub mod ds_grid_areas;
pub mod ds_list;
pub mod ds_map;
pub mod ds_priority;
pub mod ds_queue;
pub mod ds_stack;
pub mod ds_strings;
pub mod name_hashes;
pub mod span;
pub mod structs;
pub mod structures;
