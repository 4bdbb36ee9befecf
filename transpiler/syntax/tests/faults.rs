//! What a user sees for faulty source, odd files and source past the limits.

use gml2rs_syntax::Dialect::{self, Legacy, Modern};
use gml2rs_syntax::ast::{ExprKind, StmtKind, Tree};
use gml2rs_syntax::{Diagnostics, ParseOptions, Sources, Style, Symbols, lex, limits, parse};

struct Outcome {
    tree: Tree,
    symbols: Symbols,
    report: String,
}

fn read(dialect: Dialect, bytes: impl AsRef<[u8]>) -> Outcome {
    let (mut sources, mut symbols) = (Sources::new(), Symbols::default());
    let mut diagnostics = Diagnostics::new();
    let file = sources.add_bytes("test.gml", bytes.as_ref());
    let lexed = lex(&sources, file, dialect, &mut symbols, &mut diagnostics);
    let options = ParseOptions { mod_extensions: true, ..ParseOptions::default() };
    let tree = parse(vec![lexed], options, &sources, &symbols, &mut diagnostics);
    Outcome { tree, symbols, report: diagnostics.render(&sources, Style::Plain) }
}

fn snapshot(name: &str, dialect: Dialect, source: &str) {
    insta::assert_snapshot!(name, format!("{source}\n\n{}", read(dialect, source).report));
}

#[test]
fn one_run_reports_each_faulty_statement_once() {
    let source = "\
function f(a) {
    retrun a;
    if (a > ) { a = 1; } else { a = 2; }
    a == 3;
    for (var i = 0; i < ; i++) { g(i); }
    g(1) = 2;
    var b = [1, 2;
    else a = 4;
}
}
function h() {
    if (true) {
}";
    snapshot("statements", Modern, source);
}

#[test]
fn faults_in_a_legacy_file_name_the_dialect() {
    let source = "\
#define init
function f() {}
#define step
if (a) {
#define
#define draw
switch (a) { b = 1; }";
    snapshot("legacy", Legacy, source);
}

#[test]
fn faulty_tokens() {
    let source = "a = 'x';\nb = \"open;\nc = 0x1ffffffffffffffff;\n#defin f\nd = “x”;\n#pragma odd\ne = $\"{1";
    snapshot("tokens", Modern, source);
}

#[test]
fn faulty_macros() {
    snapshot("macro_loop", Modern, "#macro A B + 1\n#macro B A\nx = A;");
    snapshot("legacy_macro_loop", Legacy, "#macro a b + 1\n#macro b a\nx = a");
    snapshot("macro_uses", Modern, "#macro A 1\n#macro A 2\n#macro OPEN (1 + )\nx = OPEN;");
}

#[test]
fn line_endings_and_encodings_give_the_same_string() {
    let clean = "// é\na = 'one\ntwo é'\n";
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16());
    let files = [
        clean.as_bytes().to_vec(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        utf16.clone().flat_map(u16::to_le_bytes).collect(),
        utf16.flat_map(u16::to_be_bytes).collect(),
        [b"// \xe9", &clean.as_bytes()[5..]].concat(),
    ];
    for file in files {
        let Outcome { tree, symbols, report } = read(Legacy, &file);
        assert_eq!(report, "");
        let StmtKind::Assign(_, _, value) = &tree.functions[0].body[0].kind else { panic!() };
        let ExprKind::String(text) = value.kind else { panic!() };
        assert_eq!(symbols.text(text), "one\ntwo é");
    }
}

#[test]
fn a_byte_that_is_not_utf8_is_an_error_in_a_string() {
    insta::assert_snapshot!(read(Modern, b"a = 1;\rb = \"caf\xe9\";").report);
}

#[test]
fn columns_count_characters() {
    let mut sources = Sources::new();
    let file = sources.add("test.gml", "é\r\nàé x");
    let place = sources.file(file).line_column(9);
    assert_eq!((place.line, place.column), (2, 4));
}

#[test]
fn every_kind_of_nesting_has_a_limit() {
    let shapes = [
        ("x = ", "(", "1", ")"),
        ("x = ", "[", "1", "]"),
        ("x = ", "- ", "y", ""),
        ("x = ", "y + ", "y", ""),
        ("x = ", "y ?? ", "y", ""),
        ("x = ", "y ? 1 : ", "y", ""),
        ("x = ", "new ", "y", ""),
        ("x = ", "$\"{", "y", "}\""),
        ("x = f", "", "", "()"),
        ("x = y", "", "", ".z"),
        ("", "{", "", "}"),
        ("", "if (a) b(); else ", "c();", ""),
        ("", "function f() {", "", "}"),
    ];
    let check = move || {
        for (start, open, middle, close) in shapes {
            let nest = |n| format!("{start}{}{middle}{}", open.repeat(n), close.repeat(n));
            assert_eq!(read(Modern, nest(200)).report, "", "{}", nest(2));
            let report = read(Modern, nest(20_000)).report;
            assert_eq!(report.matches("error").count(), 1, "{}", nest(2));
            assert!(report.contains("nested deeper than the limit"), "{}", nest(2));
        }
    };
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    thread.spawn(check).unwrap().join().unwrap();
}

#[test]
fn loops_have_a_lower_limit() {
    let nest = |n| format!("{}f(){}", "while (a) try ".repeat(n), " finally {}".repeat(n));
    assert_eq!(read(Modern, nest(32)).report, "");
    assert!(read(Modern, nest(33)).report.contains("deeper than the limit of 64"));
}

#[test]
fn a_file_with_too_many_errors_says_where_reading_stopped() {
    for line in ["x = );\n", "x = \\;\n"] {
        let report = read(Modern, line.repeat(50)).report;
        let (_, last) = report.split_once("20 errors in one file").expect(&report);
        assert!(last.contains("test.gml:20:") && !last.contains("error"), "{report}");
    }
}

#[test]
fn macros_that_double_meet_the_size_limit() {
    let doubling: String = (1..40).map(|n| format!("#macro M{n} [M{0}, M{0}]\n", n - 1)).collect();
    for dialect in [Legacy, Modern] {
        let report = read(dialect, format!("#macro M0 1\n{doubling}x = M39")).report;
        assert!(report.contains("expand to more than the limit"), "{report}");
    }
}
