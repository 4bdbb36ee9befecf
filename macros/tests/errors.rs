//! Each kind of mistake gives a compile error on its own token.

use std::fs;
use std::path::Path;

#[test]
fn mistakes_do_not_compile() {
    // trybuild compiles the cases in a package of its own, where the macros look for files.
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/gml2rs-macros");
    fs::create_dir_all(package.join("tests/scripts")).unwrap();
    for script in fs::read_dir("tests/scripts").unwrap() {
        let path = script.unwrap().path();
        fs::copy(&path, package.join(&path)).unwrap();
    }
    trybuild::TestCases::new().compile_fail("tests/errors/*.rs");
}
