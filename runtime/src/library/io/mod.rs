//! Buffers, encodings, files and debug output.

pub mod buffer;
pub mod buffer_values;
pub mod decoding;
#[cfg(feature = "encoding")]
pub mod encoding;
pub mod filenames;
#[cfg(feature = "files")]
pub mod files;
pub mod output;
pub mod paths;
