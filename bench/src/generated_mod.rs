//! Writes a mod folder of any size, in the style of real mods, to time the compiler on.
//!
//! The statements come from `gml/mod/statements.txt`, where a blank line ends each, and `@` and a
//! letter stands for a random choice, so that no two functions are alike.

use fastrand::Rng;

pub const API: &str = include_str!("../gml/mod/api.gml");
const STATEMENTS: &str = include_str!("../gml/mod/statements.txt");
const HELPERS: &str = include_str!("../gml/mod/helpers.txt");
const WEAPON: &str = include_str!("../gml/mod/weapon.txt");
const EVENTS: [&str; 7] = ["create", "step", "alarm", "hurt", "draw", "death", "cleanup"];
/// Large mods are a few long files of objects, and many short ones of weapons.
const OBJECT_FILE_LINES: std::ops::Range<usize> = 1_000..8_000;
const WEAPONS_PER_OBJECT_FILE: usize = 5;
const MAX_NESTING: usize = 3;

/// Each file's name and text, about `lines` lines in all. They are the same on every run.
pub fn files(lines: usize) -> Vec<(String, String)> {
    let mut writer = Writer::new();
    let (mut files, mut commands, mut left) = (Vec::new(), String::new(), lines);
    while left > 0 {
        let number = files.len();
        let (name, text) = if number % (WEAPONS_PER_OBJECT_FILE + 1) == 0 {
            let size = writer.random.usize(OBJECT_FILE_LINES).min(left);
            (format!("objects/pack{number}.mod.gml"), writer.objects(size))
        } else {
            (format!("weapons/gun{number}.wep.gml"), writer.expand(WEAPON, 0) + HELPERS)
        };
        left = left.saturating_sub(text.lines().count());
        commands += &format!("/loadmod {name}\n");
        files.push((name, text));
    }
    files.push(("main.txt".to_owned(), commands));
    files
}

struct Writer {
    random: Rng,
    statements: Vec<String>,
    sprites: Vec<&'static str>,
    sounds: Vec<&'static str>,
    objects: Vec<&'static str>,
}

impl Writer {
    fn new() -> Writer {
        let declared = |kind| {
            API.lines().filter_map(|line| line.strip_prefix(kind)?.split(' ').next()).collect()
        };
        let lines: Vec<_> = STATEMENTS.lines().collect();
        Writer {
            random: Rng::with_seed(1),
            statements: lines.split(|line| line.is_empty()).map(|lines| lines.join("\n")).collect(),
            sprites: declared("sprite "),
            sounds: declared("sound "),
            objects: declared("object "),
        }
    }

    /// A file of custom objects, each with a function for each event.
    fn objects(&mut self, size: usize) -> String {
        let mut text = self.expand("#define init\n@B\n\n", 0);
        let (mut lines, mut object) = (0, 0);
        while lines < size {
            let mut code = String::new();
            for event in EVENTS {
                code += &format!("#define Thing{object}_{event}(_x, _y)\n");
                if event == "create" {
                    let bind = |event| format!("    on_{event} = Thing{object}_{event};\n");
                    let bindings: String = EVENTS[1..].iter().map(bind).collect();
                    code +=
                        &format!("with (instance_create(_x, _y, CustomObject)) {{\n{bindings}}}\n");
                }
                code += &self.expand("@B\n\n", 0);
            }
            (lines, object) = (lines + code.lines().count(), object + 1);
            text += &code;
        }
        text + HELPERS
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        let mut pieces = template.split('@');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            text += &self.fill(letter, depth);
            text += rest;
        }
        text
    }

    fn fill(&mut self, letter: &str, depth: usize) -> String {
        let names: &[&str] = match letter {
            "B" => return self.block(depth),
            "N" => return self.random.u32(1..100).to_string(),
            "F" => return format!("0.{}", self.random.u32(1..100)),
            "V" => return format!("{}{}", self.fill("W", depth), self.random.u32(..8)),
            "W" => &["charge", "ammo", "walk", "timer", "angle", "rage", "phase", "heat", "range"],
            "I" => &self.sprites,
            "S" => &self.sounds,
            "O" => &self.objects,
            _ => unreachable!("the templates have no @{letter}"),
        };
        names[self.random.usize(..names.len())].to_owned()
    }

    fn block(&mut self, depth: usize) -> String {
        let count = if depth == 0 { self.random.usize(2..9) } else { self.random.usize(1..4) };
        let mut statements = Vec::new();
        while statements.len() < count {
            let template = self.statements[self.random.usize(..self.statements.len())].clone();
            if depth < MAX_NESTING || !template.contains("@B") {
                statements.push(self.expand(&template, depth + 1));
            }
        }
        statements.join("\n").replace('\n', if depth == 0 { "\n" } else { "\n    " })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workshop::write;
    use gml2rs_project::{Input, Options};

    #[test]
    fn the_folder_has_the_size_asked_for_and_compiles() {
        let folder = tempfile::tempdir().unwrap();
        let (mods, api) = (folder.path().join("mods"), folder.path().join("api.gml"));
        let files = files(10_000);
        let lines: usize = files.iter().map(|(_, text)| text.lines().count()).sum();
        assert!((10_000..11_000).contains(&lines), "{lines} lines");
        files.iter().for_each(|(name, text)| write(&mods.join(name), text).unwrap());
        write(&api, API).unwrap();

        let options = Options { api: vec![api], ..Options::default() };
        let loaded =
            gml2rs_project::on_large_stack(|| gml2rs_project::load(Input::Path(&mods), &options));
        assert_eq!(loaded.bundle.map(|bundle| bundle.startup.len()), Some(files.len() - 1));
    }
}
