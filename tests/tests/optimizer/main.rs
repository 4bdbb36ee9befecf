//! Tests of what the optimizer produces. The cases and the differential test check its results.

mod passes;
mod patterns;

use gml2rs_ir::Bundle;
use gml2rs_project::{Input, Options, Style};
use std::path::Path;

/// Loads each program in the subdirectory `name`, with its file prefix, in sorted order.
fn load_programs(name: &str) -> Vec<(String, Bundle)> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/optimizer").join(name);
    let entries = walkdir::WalkDir::new(directory).min_depth(1).sort_by_file_name();
    let load = |path: &Path| {
        let loaded = gml2rs_project::load(Input::Path(path), &Options::default());
        let errors = loaded.diagnostics.render(&loaded.sources, Style::Plain);
        (path.file_prefix().unwrap().display().to_string(), loaded.bundle.expect(&errors))
    };
    entries.into_iter().map(|entry| load(entry.unwrap().path())).collect()
}
