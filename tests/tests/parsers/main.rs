//! Fuzzes the readers of GML, command files and API files. Whatever one accepts goes on through
//! both interpreters' compilers and the code generator. Nothing may panic or take long.
//!
//! `GML2RS_FUZZ_SECONDS` asks for a longer search, from a new seed. An input that fails is written
//! to the target folder; once it is mended, keep it as a case.

mod mutate;

use fastrand::Rng;
use gml2rs_build::generate;
use gml2rs_interpreter::Engine;
use gml2rs_project::{Input, Options, Style};
use std::fs;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use walkdir::WalkDir;

const QUICK_ROUNDS: usize = 300;
const MAX_SAMPLE_BYTES: usize = 4000;
const PATIENCE: Duration = Duration::from_secs(60);

/// The files around the one that is fuzzed.
const COMPANIONS: [(&str, &str); 3] = [
    ("tools.mod.gml", "#define init\nshoot(spread, 1); with (Bandit) view_x[0] = maxp; title = 1"),
    ("weapons/burst rifle.wep.gml", "#define weapon_name\nreturn \"burst\""),
    ("more.txt", "/loadmod tools\n/load main"),
];

const API_SAMPLE: &str = "// Names\n/* more\n */ :shoot(a:index, ?b, [c], d = 1, ...):\nspread = $1F\n\
    view_x[player]\ntitle:string\nmaxp = -4.5\nname = \"a // b\"\nalias = shoot(a)\nspeed*\n\
    ${raw}draw(...things);\nobject enemy\nobject Bandit : enemy\nsprite sprBandit\n";

fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The small files below `folder` that end in one of the suffixes, each with its name.
fn samples(folder: &str, suffixes: &[&str]) -> Vec<(String, Vec<u8>)> {
    let entries = WalkDir::new(package().join(folder)).sort_by_file_name().into_iter().flatten();
    let named = entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry));
    let chosen = named.filter(|(name, _)| suffixes.iter().any(|suffix| name.ends_with(suffix)));
    let files = chosen.map(|(name, entry)| (name, fs::read(entry.path()).unwrap()));
    files.filter(|(_, bytes)| bytes.len() <= MAX_SAMPLE_BYTES).collect()
}

/// Gives whether the file was accepted. Its name says what kind it is.
fn compile(folder: &Path, name: &str, bytes: &[u8]) -> bool {
    let mut path = folder.join(name);
    fs::write(&path, bytes).unwrap();
    let mut options = Options::default();
    let written = path.clone();
    if name.ends_with(".api") || name.starts_with("raw-") || name == "default.gml" {
        options.api.push(std::mem::replace(&mut path, folder.join(COMPANIONS[0].0)));
    }
    options.keep_going = name.ends_with(".txt");
    let loaded = gml2rs_project::load(Input::Path(&path), &options);
    fs::remove_file(written).unwrap();
    let report = loaded.diagnostics.render(&loaded.sources, Style::Plain);
    let Some(bundle) = &loaded.bundle else {
        assert!(report.contains("error"), "refused with no reason");
        return false;
    };
    for engine in [Engine::Vm, Engine::Tree] {
        gml2rs_interpreter::bundle(bundle, engine);
    }
    // Formatting parses the Rust, too.
    generate::translate(
        bundle,
        &generate::Options {
            level: generate::Level::Exhaustive,
            wrappers: generate::Wrappers::OfEachMod,
        },
    )
    .files();
    true
}

fn scratch_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("weapons")).unwrap();
    COMPANIONS.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn fuzz(samples: &[(String, Vec<u8>)]) {
    let seconds = std::env::var("GML2RS_FUZZ_SECONDS").ok().map(|it| it.parse().unwrap());
    let deadline = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut random = if deadline.is_some() { Rng::new() } else { Rng::with_seed(1) };
    let (folder, mut failures) = (scratch_folder(), Vec::<PathBuf>::new());
    let (mut rounds, mut accepted) = (0, 0);
    while deadline.map_or(rounds < QUICK_ROUNDS, |end| Instant::now() < end) && failures.len() < 20
    {
        let (name, mut bytes) = random.choice(samples).unwrap().clone();
        for _ in 0..1 << random.u8(..3) {
            bytes = mutate::mutated(&bytes, &random.choice(samples).unwrap().1, &mut random);
        }
        let (path, start) = (folder.path(), Instant::now());
        match catch_unwind(|| gml2rs_project::on_large_stack(|| compile(path, &name, &bytes))) {
            Ok(was_accepted) if start.elapsed() < PATIENCE => accepted += usize::from(was_accepted),
            _ => {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{rounds}-{name}"));
                fs::write(&kept, bytes).unwrap();
                failures.push(kept);
            }
        }
        rounds += 1;
    }
    println!("{rounds} inputs, {accepted} accepted");
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(accepted * 10 > rounds, "too few inputs got past the reader");
}

#[test]
fn gml() {
    fuzz(&samples("cases", &[".gml", ".ntgml"]));
}

#[test]
fn command_files() {
    fuzz(&samples("cases", &["main.txt"]));
}

#[test]
fn api_files() {
    let files = [
        ("game.api", API_SAMPLE),
        ("default.gml", API_SAMPLE),
        ("raw-assets.gml", "sprBandit mskNone sndShot Bandit\nshoot spread maxp"),
    ];
    fuzz(&files.map(|(name, text)| (name.to_owned(), text.into())));
}
