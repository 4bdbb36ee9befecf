//! Files as editors really save them.

use crate::Scratch;

const MOD: &str = r#"// café
#define init
trace(title, string_length("a
b"));
ini_open("data.ini"); trace(ini_read_string("a", "name", "?"));
trace(json_parse(string_load("data.json")).name);
trace(ds_grid_get(load_csv("data.csv"), 1, 1));
var file = file_text_open_read("data.txt");
file_text_readln(file); trace(file_text_read_string(file));
"#;

const FILES: [(&str, &str); 11] = [
    ("api.gml", "// café\n\ntitle = \"Zoë\"\n"),
    ("m/main.txt", "// café\n\n/loadmod reader\n/gml trace('Zoë')\n"),
    ("m/reader.mod.gml", MOD),
    ("m/data.ini", "; café\n[a]\nname=Zoë\n"),
    ("m/data.json", "{\n\"name\": \"Zoë\"\n}\n"),
    ("m/data.csv", "a,b\n1,Zoë\n"),
    ("m/data.txt", "first\nZoë\n"),
    ("p/g.yyp", "{\n\"name\": \"café\",\nresources: [{id: {name: 's', path: 'scripts/s/s.yy'}}]}"),
    ("p/scripts/s/s.yy", "{}"),
    ("p/scripts/s/s.gml", "// café\n#macro NAME \\\n\"Zoë\"\nshow_debug_message(NAME);\n"),
    ("p/notes.txt", "Not code.\n"),
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

/// Saves one letter as Windows-1252 does.
fn with_stray_byte(text: &str, letter: char) -> Vec<u8> {
    let parts: Vec<_> = text.split(letter).map(str::as_bytes).collect();
    parts.join(&(letter as u8))
}

#[test]
fn every_kind_of_file_gives_the_clean_result_however_it_is_saved() {
    let ways: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| with_stray_byte(text, 'é'),
    ];
    for (index, save) in ways.into_iter().enumerate() {
        let scratch = Scratch::with(&[]);
        FILES.iter().for_each(|(path, text)| scratch.write(path, save(text)));
        let printed = ["m --api api.gml", "p"].map(|arguments| scratch.printed(arguments));
        assert_eq!(printed, ["Zoë 3, Zoë, Zoë, Zoë, Zoë, Zoë", "Zoë"], "way {index}");
    }
}

#[test]
fn names_on_the_disk_may_be_in_capitals() {
    let scratch = Scratch::with(&[]);
    FILES.iter().for_each(|(path, text)| scratch.write(&path.to_uppercase(), text));
    assert_eq!(scratch.printed("M --api API.GML"), "Zoë 3, Zoë, Zoë, Zoë, Zoë, Zoë");
    assert_eq!(scratch.printed("P"), "Zoë");
}

#[test]
fn a_stray_byte_in_a_value_is_reported_with_its_line() {
    let places = [
        ("api.gml", "api.gml:3"),
        ("m/main.txt", "main.txt:4"),
        ("m/data.ini", "line 3"),
        ("m/data.json", "line 2"),
        ("m/data.csv", "line 2"),
        ("m/data.txt", "line 2"),
        ("p/scripts/s/s.gml", "s.gml:3"),
    ];
    for (path, place) in places {
        let scratch = Scratch::with(&FILES);
        scratch.write(path, with_stray_byte(&scratch.read(path), 'ë'));
        let folder = if path.starts_with("p/") { "p" } else { "m" };
        let errors = scratch.gml2rs(&format!("run {folder} --engine vm --api api.gml")).errors;
        assert!(errors.contains(place) && errors.contains("UTF-8"), "{path}: {errors}");
    }
}

#[test]
fn a_load_line_finds_a_name_whose_accent_is_stored_apart() {
    let files = [("main.txt", "/loadmod café"), ("Cafe\u{301}.mod.gml", "trace(1)")];
    assert_eq!(Scratch::with(&files).printed("."), "1");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_says_so() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::with(&[]);
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9.mod.gml");
    std::fs::write(scratch.path("").join(name), "").unwrap();
    scratch.gml2rs("check .").says(1, &["its name is not UTF-8"]);
}
