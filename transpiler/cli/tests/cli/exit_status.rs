//! The exit status that a program chooses.

use crate::Scratch;

#[test]
fn game_end_and_the_exception_handler_set_the_exit_status() {
    let programs = [
        ("game_end();", 0),
        ("game_end(3);", 3),
        ("wait 2; game_end(-1);", 255),
        ("game_end(0); throw 1;", 1),
        ("game_end(3); throw 1;", 3),
        ("exception_unhandled_handler(function(thrown) { return thrown; }); throw 7;", 7),
        ("exception_unhandled_handler(function() { game_end(4); }); throw 7;", 4),
        ("exception_unhandled_handler(function() { return 0; }); throw 7;", 0),
        ("exception_unhandled_handler(function() { throw 8; }); throw 7;", 1),
    ];
    for (source, expected) in programs {
        let run = Scratch::with(&[("a.gml", source)]).gml2rs("run a.gml --engine vm");
        assert_eq!(run.status, expected, "{source}: {}", run.errors);
    }
}
