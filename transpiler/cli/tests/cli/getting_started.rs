//! Follows `docs/getting-started.md`, with the files and the output that the page shows.

use crate::Scratch;
use std::path::Path;

#[test]
fn the_script_and_the_mod_folder_print_what_the_page_says() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/getting-started.md");
    let page = std::fs::read_to_string(page).unwrap().replace("\r\n", "\n");
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let shown = blocks.filter(|(language, _)| ["gml", "text"].contains(language));
    let shown: Vec<_> = shown.map(|(_, text)| text).collect();
    let [script, greeting, commands, weapon, range, shots] = shown[..] else { panic!("{shown:?}") };
    let scratch = Scratch::with(&[
        ("hello.gml", script),
        ("my-mod/main.txt", commands),
        ("my-mod/pistol.wep.gml", weapon),
        ("my-mod/range.mod.gml", range),
    ]);
    assert_eq!(scratch.gml2rs("run hello.gml --engine vm").output, greeting);
    assert_eq!(scratch.gml2rs("run my-mod --engine vm").output, shots);
}
