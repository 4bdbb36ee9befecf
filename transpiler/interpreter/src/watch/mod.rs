//! Hot reload: compiling the files that have been edited, and giving a world their code.

mod files;
mod globals;

use crate::Engine;
use gml2rs_ir::{self as ir, ProgramKind};
use gml2rs_project::{ApiText, Diagnostic, Input, LoadResult, Options, Style, on_large_stack};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::abi::ntt::command::SNIPPET_TYPE;
use gml2rs_runtime::{Bundle, Error, Script, World};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Keeps a world's code as its files are, while it runs. See `docs/hot-reload.md`.
pub struct Watcher {
    path: PathBuf,
    engine: Engine,
    options: Options,
    files: files::Files,
    /// The folder that programs' paths start at. `None` until the first compilation.
    folder: Option<PathBuf>,
    /// The last version of each program that compiled, by [`key`].
    programs: BTreeMap<String, Version>,
    /// What was wrong at the last compilation.
    fault: Option<Error>,
}

struct Version {
    code: ir::Program,
    /// Whether its files have changed since.
    is_stale: bool,
    /// Whether a world has refused it, so that it is not offered in every frame.
    is_refused: bool,
}

/// What a program keeps from one version to the next. A `/gml` line has only its name.
fn key<'a>(kind: ProgramKind, mod_type: &str, name: &'a str, path: &'a str) -> &'a str {
    if kind == ProgramKind::Mod && mod_type != SNIPPET_TYPE { path } else { name }
}

fn key_of(code: &ir::Program) -> &str {
    key(code.kind, &code.mod_type, &code.name, code.files.first().map_or("", |path| path))
}

fn key_in(world: &World, script: Script) -> &str {
    let info = world.as_state().program(script.0);
    key(info.kind, &info.mod_type, &info.name, &info.path)
}

impl Watcher {
    /// Watches a script, a mod, a folder or a project, whose new code runs on `engine`. Nothing is
    /// read until the first [`update`](Watcher::update).
    pub fn new(path: impl Into<PathBuf>, engine: Engine) -> Watcher {
        let (options, files, folder, programs, fault) = Default::default();
        Watcher { path: path.into(), engine, options, files, folder, programs, fault }
    }

    /// Adds an API file, or a folder of them. The world's `#[bindings]` are known without one.
    pub fn api(mut self, path: impl Into<PathBuf>) -> Watcher {
        self.options.api.push(path.into());
        self
    }

    #[doc(hidden)]
    pub fn options(self, options: Options) -> Watcher {
        Watcher { options, ..self }
    }

    /// Starts the programs that the world lacks, and replaces the code of those whose files differ
    /// from it. Gives the scripts that got new code. Call it between frames.
    ///
    /// A file that does not compile is reported once, and its old code goes on running.
    pub fn update(&mut self, world: &mut World) -> Result<Vec<Script>, Error> {
        let mut errors = Vec::new();
        let changed = self.files.changed();
        if self.folder.is_none() || !changed.is_empty() {
            let (bundle, fault) = on_large_stack(|| self.compile(&changed, world));
            let is_news = fault != self.fault || changed.iter().any(|path| files::is_gml(path));
            errors.extend(fault.clone().filter(|_| is_news));
            self.fault = fault;
            errors.extend(bundle.and_then(|bundle| self.take_in(bundle, world).err()));
        }
        let mut reloaded = Vec::new();
        for script in world.scripts() {
            match self.refresh(script, world) {
                Ok(is_new) => reloaded.extend(is_new.then_some(script)),
                Err(error) => errors.push(error),
            }
        }
        for script in &reloaded {
            if world.as_state().find_script(script.0, b"on_reload").is_some() {
                errors.extend(world.call::<()>(*script, "on_reload", ()).err());
            }
        }
        let errors = errors.iter().flat_map(Error::all).cloned().collect();
        Error::first_of(errors).map_or(Ok(reloaded), Err)
    }

    /// Marks the programs that these changes reach.
    fn mark_stale(&mut self, changed: &[PathBuf]) {
        let Some(folder) = &self.folder else { return };
        let mut edited_mods = BTreeSet::new();
        for path in changed.iter().filter(|path| !path.is_dir()) {
            let reads = |it: &&mut Version| it.code.files.iter().any(|it| folder.join(it) == *path);
            let mut readers = self.programs.values_mut().filter(reads).peekable();
            // An API file or a command file can change any of them.
            if readers.peek().is_none() && !files::is_gml(path) {
                return self.programs.values_mut().for_each(|version| version.is_stale = true);
            }
            for version in readers {
                version.is_stale = true;
                edited_mods.insert(version.code.name.clone());
            }
        }
        // One that has `#pragma using` holds the other's name as a string.
        for version in self.programs.values_mut() {
            version.is_stale |= version.code.names.iter().any(|name| edited_mods.contains(name));
        }
    }

    fn load(&self, world: &World) -> LoadResult {
        let mut options = Options { keep_going: true, ..self.options.clone() };
        let declared = world.as_state().declarations().iter();
        options
            .api_texts
            .extend(declared.map(|text| ApiText { file: None, text: Ok((*text).into()) }));
        let fresh = self.programs.iter().filter(|(_, version)| !version.is_stale);
        options.unchanged = fresh.map(|(key, _)| key.clone()).collect();
        gml2rs_project::load(Input::Path(&self.path), &options)
    }

    /// Gives a bundle whose new programs are prepared, and the errors of those that are left out.
    fn compile(&mut self, changed: &[PathBuf], world: &World) -> (Option<Update>, Option<Error>) {
        self.mark_stale(changed);
        // Files are noted before they are read, or else an edit in between would be missed.
        let whole = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        self.files.add(files::below(&whole).chain([whole.clone()]));
        let mut loaded = self.load(world);
        while self.files.add(
            loaded.files.drain(..).chain(loaded.directories.iter().flat_map(|it| files::below(it))),
        ) {
            loaded = self.load(world);
        }
        self.folder = Some(loaded.directory);
        loaded.diagnostics.retain(Diagnostic::is_error);
        let fault = loaded.diagnostics.has_errors().then(|| {
            let messages = loaded.diagnostics.render(&loaded.sources, Style::Plain);
            Error::with_kind(
                gml2rs_runtime::ErrorKind::Load,
                format!("cannot reload `{}`:\n{}", self.path.display(), messages.trim_end()),
            )
        });
        // A mod is whole or missing, but a project would lack only its faulty files.
        let is_whole = |it: &ir::Bundle| it.programs.iter().all(|it| it.kind == ProgramKind::Mod);
        let bundle = loaded.bundle.filter(|bundle| fault.is_none() || is_whole(bundle));
        (bundle.map(|bundle| self.keep(bundle)), fault)
    }

    fn keep(&mut self, compiled: ir::Bundle) -> Update {
        let bundle = crate::bundle(&compiled, self.engine);
        let mut keys = Vec::new();
        for code in compiled.programs {
            let key = key_of(&code).to_owned();
            let is_new = self.programs.get(&key).is_none_or(|version| version.is_stale);
            keys.push((key.clone(), is_new));
            if is_new {
                self.programs.insert(key, Version { code, is_stale: false, is_refused: false });
            }
        }
        Update { bundle, keys }
    }

    /// Makes the new programs the ones that `mod_load` finds, and starts those that are missing.
    fn take_in(&self, Update { bundle, keys }: Update, world: &mut World) -> Result<(), Error> {
        let started: BTreeSet<&str> =
            world.as_state().started().map(|script| key_in(world, script)).collect();
        let is_started = |index: &usize| started.contains(&*keys[*index].0);
        if keys.iter().all(|(_, is_new)| *is_new) && !bundle.startup.iter().any(is_started) {
            return world.load(&bundle).map(drop);
        }
        let mut part =
            Bundle { programs: Vec::new(), startup: Vec::new(), commands: Vec::new(), ..bundle };
        let mut positions = Vec::new();
        for (index, (key, is_new)) in keys.iter().enumerate() {
            let code = &self.programs[key].code;
            let is_missing = bundle.startup.contains(&index)
                && !is_started(&index)
                && code.mod_type != SNIPPET_TYPE;
            positions.push(is_missing.then_some(part.programs.len()));
            if *is_new {
                part.programs.push(bundle.programs[index].clone());
            } else if is_missing {
                part.programs.push(on_large_stack(|| crate::program(code, self.engine, None)));
            }
        }
        part.startup = bundle.startup.iter().filter_map(|index| positions[*index]).collect();
        world.load(&part).map(drop)
    }

    /// Gives whether the script needed new code. After a rollback it may need it again.
    fn refresh(&mut self, script: Script, world: &mut World) -> Result<bool, Error> {
        let version = self.programs.get_mut(key_in(world, script));
        let Some(version) = version.filter(|version| {
            let differs = version.code.digest != world.as_state().program(script.0).digest;
            differs && !version.is_refused && version.code.mod_type != SNIPPET_TYPE
        }) else {
            return Ok(false);
        };
        let slots = world.as_state().global_slots(script);
        let code = on_large_stack(|| {
            crate::program(&globals::with_slots(&version.code, &slots), self.engine, None)
        });
        world
            .as_state_mut()
            .replace_code(script, &code)
            .inspect_err(|_| version.is_refused = true)?;
        Ok(true)
    }
}

/// What one compilation gave. A program that is not new is an empty stand-in.
struct Update {
    bundle: Bundle,
    /// The key of each program, and whether it is new.
    keys: Vec<(String, bool)>,
}
