//! What scripts can and cannot do to the disk, and what a snapshot shares with its world.

use gml2rs_interpreter::Engine;
use gml2rs_project::{Input, Options};
use gml2rs_runtime::{Script, World};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const SCRIPT: &str = r#"
function read(path) { return string_load(path); }
function write(path, text) { string_save(text, path); }
function remove(path) { return file_delete(path) || directory_destroy(path); }
function first_line(path) { return file_text_read_string(file_text_open_read(path)); }
function leave_open() {
    global.file = file_text_open_write("log.txt");
    ini_open("options.ini");
    ini_write_string("a", "b", "c");
}
function open_for_append(path) { global.file = file_text_open_append(path); }
function set_volume(path) { ini_open(path); ini_write_string("a", "volume", "2"); ini_close(); }
function log(text) { file_text_write_string(global.file, text); }
function allocate(size) { return real(buffer_create(size, buffer_fixed, 1)); }
function free(buffer) { buffer_delete(buffer); }
function swap(buffer, byte) {
    var old = buffer_peek(buffer, 0, buffer_u8);
    buffer_poke(buffer, 0, buffer_u8, byte);
    return old;
}
"#;

/// A world that may read `game` and write `data`, beside a file that it may not touch.
struct Sandbox {
    root: TempDir,
    world: World,
    script: Script,
}

fn load(world: &mut World, source: Input<'_>) -> Vec<Script> {
    let loaded = gml2rs_project::load(source, &Options::default());
    let program = loaded.bundle.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics));
    world.load(&gml2rs_interpreter::bundle(&program, Engine::Vm)).unwrap()
}

impl Sandbox {
    fn ungranted() -> Sandbox {
        let (root, mut world) = (TempDir::new().unwrap(), World::new());
        let source = Input::Text {
            name: "test",
            file: "test.ntgml",
            text: SCRIPT,
            directory: Path::new(""),
        };
        let script = load(&mut world, source)[0];
        let sandbox = Sandbox { root, world, script };
        sandbox.put("game/Levels/One.txt", "level");
        sandbox.put("private.txt", "private");
        sandbox
    }

    fn new() -> Sandbox {
        let mut sandbox = Sandbox::ungranted();
        sandbox.world.allow_reading(sandbox.path("game"));
        sandbox.world.set_data_folder(sandbox.path("data"));
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn absolute(&self, name: &str) -> String {
        self.path(name).display().to_string()
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn on_disk(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn read(&mut self, path: &str) -> Option<String> {
        self.world.call(self.script, "read", (path,)).unwrap()
    }

    fn write(&mut self, path: &str, text: &str) -> Result<(), gml2rs_runtime::Error> {
        self.world.call(self.script, "write", (path, text))
    }

    fn remove(&mut self, path: &str) -> bool {
        self.world.call(self.script, "remove", (path,)).unwrap()
    }

    fn assert_out_of_reach(&mut self, path: &str) {
        assert_eq!(self.read(path), None, "{path}");
        assert!(self.write(path, "changed").is_err(), "{path}");
        assert!(!self.remove(path), "{path}");
        assert_eq!(self.on_disk("private.txt"), "private");
    }
}

#[test]
fn nothing_is_granted_at_first() {
    let mut sandbox = Sandbox::ungranted();
    sandbox.assert_out_of_reach("Cargo.toml");
    sandbox.assert_out_of_reach(&sandbox.absolute("private.txt"));
    assert_eq!(
        sandbox.write("a.txt", "").unwrap_err().message(),
        "string_save: cannot write \"a.txt\": scripts may write only in a data folder that the host grants"
    );
}

#[test]
fn paths_resolve_as_on_windows() {
    let mut sandbox = Sandbox::new();
    for path in
        ["levels\\ONE.TXT", "./x/../Levels//One.txt", &sandbox.absolute("game/levels/one.txt")]
    {
        assert_eq!(sandbox.read(path).as_deref(), Some("level"), "{path}");
    }
    assert!(!sandbox.path("data").exists(), "only a write creates the data folder");
    sandbox.write("Saves/A.txt", "first").unwrap();
    sandbox.write("saves\\a.TXT", "second").unwrap();
    assert_eq!(sandbox.on_disk("data/Saves/A.txt"), "second");
    assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 1);
}

#[test]
fn a_write_hides_the_games_file_and_leaves_it_alone() {
    let mut sandbox = Sandbox::new();
    sandbox.write("Levels/One.txt", "edited").unwrap();
    assert_eq!(sandbox.read("Levels/One.txt").as_deref(), Some("edited"));
    assert!(sandbox.remove("Levels") && !sandbox.remove("Levels") && !sandbox.remove("."));
    assert_eq!(sandbox.read("Levels/One.txt").as_deref(), Some("level"));
    assert!(sandbox.write(&sandbox.absolute("game/new.txt"), "").is_err());
}

#[test]
fn paths_do_not_lead_out() {
    let mut sandbox = Sandbox::new();
    let [direct, roundabout] =
        ["private.txt", "data/../private.txt"].map(|name| sandbox.absolute(name));
    for path in ["../private.txt", "Levels\\..\\..\\private.txt", &direct, &roundabout] {
        sandbox.assert_out_of_reach(path);
    }
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out() {
    let mut sandbox = Sandbox::new();
    sandbox.write("start.txt", "").unwrap();
    for folder in ["game", "data"] {
        for (link, target) in [("link.txt", "../private.txt"), ("up", "..")] {
            std::os::unix::fs::symlink(target, sandbox.path(folder).join(link)).unwrap();
        }
    }
    sandbox.assert_out_of_reach("link.txt");
    sandbox.assert_out_of_reach("up/private.txt");
}

#[test]
fn a_mods_paths_start_at_its_own_folders() {
    let mut sandbox = Sandbox::new();
    let code =
        r#"string_save(string_load("name.txt") + string_load("../Levels/One.txt"), "out.txt");"#;
    for name in ["a", "b"] {
        sandbox.put(&format!("game/{name}/{name}.mod.gml"), code);
        sandbox.put(&format!("game/{name}/name.txt"), name);
    }
    let folder = sandbox.path("game");
    load(&mut sandbox.world, Input::Path(&folder));
    assert_eq!(sandbox.on_disk("data/a.mod/out.txt"), "alevel");
    assert_eq!(sandbox.on_disk("data/b.mod/out.txt"), "blevel");
}

#[test]
fn text_is_read_as_it_is_really_saved() {
    let mut sandbox = Sandbox::new();
    let mut first_line = |contents: &[u8]| {
        sandbox.put("game/text.txt", contents);
        sandbox.world.call::<String>(sandbox.script, "first_line", ("text.txt",))
    };
    for contents in ["é\nb", "é\r\nb", "é\rb", "\u{feff}é"] {
        assert_eq!(first_line(contents.as_bytes()).unwrap(), "é");
    }
    assert_eq!(first_line(b"\xff\xfe\xe9\0\n\0").unwrap(), "é");
    assert!(first_line(b"a\r\n\xe9").unwrap_err().message().contains("line 2 is not UTF-8"));
}

#[test]
fn files_that_are_left_open_are_saved() {
    let mut sandbox = Sandbox::new();
    sandbox.world.call::<()>(sandbox.script, "leave_open", ()).unwrap();
    assert_eq!(sandbox.on_disk("data/options.ini"), "[a]\r\nb=\"c\"\r\n");
    for text in ["one ", "two"] {
        sandbox.world.call::<()>(sandbox.script, "log", (text,)).unwrap();
    }
    assert_eq!(sandbox.on_disk("data/log.txt"), "one two");
}

#[test]
fn appending_neither_loads_the_file_nor_overwrites_other_writers() {
    let mut sandbox = Sandbox::new();
    let old = "x".repeat(4 << 20);
    sandbox.put("data/log.txt", &old);
    sandbox.world.set_memory_limit(2 << 20);
    sandbox.world.call::<()>(sandbox.script, "open_for_append", ("log.txt",)).unwrap();
    let mut other_world = sandbox.world.clone();
    sandbox.world.call::<()>(sandbox.script, "log", ("one ",)).unwrap();
    other_world.call::<()>(sandbox.script, "log", ("two",)).unwrap();
    assert_eq!(sandbox.on_disk("data/log.txt").strip_prefix(&old), Some("one two"));
}

#[test]
fn an_ini_write_keeps_the_files_encoding() {
    let mut sandbox = Sandbox::new();
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.chars().map(|latin1| latin1 as u8).collect(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encoders {
        sandbox.put("data/a.ini", encode("[a]\n; é\nvolume=1\n"));
        sandbox.world.call::<()>(sandbox.script, "set_volume", ("a.ini",)).unwrap();
        assert_eq!(
            fs::read(sandbox.path("data/a.ini")).unwrap(),
            encode("[a]\n; é\nvolume=\"2\"\n")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_symbolic_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut sandbox = Sandbox::new();
    sandbox.put("data/saves/a.txt", "old");
    let target = sandbox.path("data/saves/a.txt");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("saves/a.txt", sandbox.path("data/link.txt")).unwrap();
    sandbox.write("link.txt", "new").unwrap();
    assert_eq!(sandbox.on_disk("data/saves/a.txt"), "new");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_snapshot_has_buffers_of_its_own() {
    let Sandbox { mut world, script, .. } = Sandbox::new();
    let buffer: u32 = world.call(script, "allocate", (1,)).unwrap();
    let swap =
        |world: &mut World, byte: u32| world.call::<u32>(script, "swap", (buffer, byte)).unwrap();
    swap(&mut world, 1);
    let mut snapshot = world.clone();
    assert_eq!([swap(&mut world, 2), swap(&mut snapshot, 3), swap(&mut world, 4)], [1, 1, 2]);
}

#[test]
fn buffers_count_towards_the_memory_limit() {
    let Sandbox { mut world, script, .. } = Sandbox::new();
    world.set_memory_limit(3 << 20);
    let buffer: u32 = world.call(script, "allocate", (2 << 20,)).unwrap();
    let refusal = world.call::<u32>(script, "allocate", (2 << 20,)).unwrap_err();
    assert_eq!(refusal.message(), "buffer_create: out of memory: the limit is 3 MiB");
    world.call::<()>(script, "free", (buffer,)).unwrap();
    world.call::<u32>(script, "allocate", (2 << 20,)).unwrap();
}
