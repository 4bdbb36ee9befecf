//! Loading: giving a program's names, classes, functions and imports their places in a world.

use super::State;
use super::code::{CompiledProgram, Entry, Program};
use super::hooks::{BuiltinHooks, CustomObjectHooks};
use super::members::InlineCache;
use super::statics::StaticsState;
use crate::error::Error;
use crate::heap::free_ranges::{FreeRanges, store_entry};
use crate::heap::{ClassRole, Symbol};
use crate::program::context::{Context, Identity, NO_PROGRAM};
use crate::program::image::{Dialect, Image, ImportKind, ProgramKind};
use crate::program::outline::Outline;
use crate::program::script_indexes::ScriptIndexes;
use crate::value::{ClassId, FunctionId, IdRange, ProgramId, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The Rust name of the library's default `toString`.
pub(crate) const DEFAULT_TO_STRING: &str = "default_to_string";

pub(crate) type HostFunction = Arc<dyn Fn(&[Value], &mut State) -> Value + Send + Sync>;
type MissingHost = Arc<dyn Fn(&str, ImportKind) -> HostFunction + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Code {
    Native(Entry),
    /// Its program's interpreter runs it.
    Interpreted,
    Host(HostFunction),
}

#[derive(Clone)]
pub struct FunctionInfo {
    pub name: Arc<str>,
    pub file: Arc<str>,
    /// `NO_PROGRAM` for the library and the host, which run in their caller's.
    pub program: ProgramId,
    pub(crate) code: Code,
    pub(crate) no_using: bool,
    pub(crate) statics: Box<[Symbol]>,
    /// Set for a constructor.
    pub class: Option<ClassId>,
    pub(crate) parent: Option<FunctionId>,
}

/// What never changes about a loaded program.
pub struct ProgramInfo {
    pub name: String,
    pub mod_type: String,
    pub path: String,
    pub kind: ProgramKind,
    pub(crate) identity: Identity,
    pub(crate) code: Program,
    pub(crate) top_level: Vec<FunctionId>,
    pub(crate) scripts: FxHashMap<Box<[u8]>, FunctionId>,
    /// The same functions, in source order.
    pub scripts_in_order: Vec<FunctionId>,
    /// One for each function.
    pub(crate) outlines: Vec<Outline>,
    class_count: usize,
    pub(crate) sets_epsilon: bool,
    /// A hash of the source text.
    pub digest: u64,
}

#[derive(Clone)]
pub(crate) struct ProgramState {
    pub info: Arc<ProgramInfo>,
    pub context: Context,
    /// Its `step` function.
    pub step: Option<FunctionId>,
    pub loaded: bool,
    /// Whether its `cleanup` has begun.
    pub stopping: bool,
    /// How many reasons there are not to call static methods directly.
    pub unsettled: u32,
    /// Set for code that a reload has replaced, which stays for the scripts that wait in it. It
    /// shares the globals of this program.
    pub replaced_by: Option<ProgramId>,
    /// Whether it has been unlinked, which leaves it with no code and no variables.
    pub is_freed: bool,
    /// How much of what its load counted towards the memory limit is returned when it is freed.
    pub charged_bytes: usize,
}

impl ProgramState {
    /// The numbers of its functions.
    pub fn functions(&self) -> IdRange<FunctionId> {
        IdRange::new(self.context.functions, self.info.outlines.len())
    }

    pub fn classes(&self) -> IdRange<ClassId> {
        IdRange::new(self.context.classes, self.info.class_count)
    }

    /// The class of its globals comes first.
    pub fn classes_with_globals(&self) -> IdRange<ClassId> {
        match self.is_freed {
            true => IdRange::new(ClassId(0), 0),
            false => IdRange::new(ClassId(self.context.classes.0 - 1), 1 + self.info.class_count),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Linked {
    pub inline_caches: Vec<InlineCache>,
    pub imports: Vec<Value>,
    pub functions: Arc<Vec<FunctionInfo>>,
    pub scripts: ScriptIndexes,
    pub statics: Vec<StaticsState>,
    /// A function, a slot and what it held, while that function's initialisers run a second time.
    pub kept_statics: Vec<(FunctionId, usize, Value)>,
    /// From a class of a program and a link of the same one, to a function and its static's slot.
    /// It holds while `Context::dispatch` matches.
    pub inherited: FxHashMap<(u32, u32), (FunctionId, u32)>,
    pub programs: Vec<ProgramState>,
    /// The class of each function's static struct, once it has had one.
    pub statics_classes: Arc<FxHashMap<FunctionId, ClassId>>,
    /// The programs that have started, in order. The others are replaced code, or were left behind
    /// by the loading of a save.
    pub started: Vec<ProgramId>,
    /// The programs that are loaded now, in load order.
    pub loaded: Vec<ProgramId>,
    /// Whether a program has been unloaded since the unused ones were last freed.
    pub has_unloaded: bool,
    pub free_inline_caches: FreeRanges,
    pub free_imports: FreeRanges,
    pub free_functions: FreeRanges,
    pub outside: Context,
    /// Library and host functions that have a number.
    pub builtins: Arc<FxHashMap<(String, ImportKind), FunctionId>>,
    /// The number of the default `toString`, whose static struct is the root struct.
    pub default_to_string: Option<FunctionId>,
    pub missing_host: Option<MissingHost>,
    /// A cache, by function: see `State::run_closure`.
    pub spare_closures: Vec<Option<HostFunction>>,
}

impl Linked {
    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        visit(&mut self.outside.globals);
        self.kept_statics.iter_mut().for_each(|(_, _, value)| visit(value));
        self.programs.iter_mut().for_each(|program| visit(&mut program.context.globals));
    }

    /// Every program that has ever been linked.
    pub fn list_programs(&self) -> IdRange<ProgramId> {
        IdRange::new(ProgramId(0), self.programs.len())
    }

    /// The program itself, or the one that has replaced it.
    #[inline]
    pub fn latest(&self, program: ProgramId) -> ProgramId {
        self.programs.get(program.index()).and_then(|it| it.replaced_by).unwrap_or(program)
    }

    /// Whether its waiting scripts and callbacks still run. The library's and the host's do.
    #[inline]
    pub fn is_live(&self, program: ProgramId) -> bool {
        let is_loaded = |it: ProgramId| self.programs.get(it.index()).is_none_or(|it| it.loaded);
        is_loaded(program) || is_loaded(self.latest(program))
    }

    fn set_function(&mut self, function: FunctionId, info: FunctionInfo) {
        store_entry(Arc::make_mut(&mut self.functions), function.0, info);
        store_entry(&mut self.statics, function.0, StaticsState::Fresh);
        self.scripts.add_function(function);
    }

    /// Defining a name again replaces its code in every program that uses it.
    pub fn define_builtin(
        &mut self,
        key: &str,
        kind: ImportKind,
        name: &str,
        code: Code,
    ) -> FunctionId {
        let key = (key.to_owned(), kind);
        if let Some(&function) = self.builtins.get(&key) {
            Arc::make_mut(&mut self.functions)[function.index()].code = code;
            return function;
        }
        let function = FunctionId(self.functions.len() as u32);
        self.set_function(
            function,
            FunctionInfo {
                name: name.into(),
                file: "".into(),
                program: NO_PROGRAM,
                code,
                no_using: false,
                statics: Box::default(),
                class: None,
                parent: None,
            },
        );
        if kind == ImportKind::Library && key.0 == DEFAULT_TO_STRING {
            self.default_to_string = Some(function);
        }
        Arc::make_mut(&mut self.builtins).insert(key, function);
        function
    }

    /// It gets its script index at its first use, so the order of the host's bindings never shows.
    pub fn builtin(&mut self, name: &str, kind: ImportKind) -> Option<FunctionId> {
        self.find_builtin(name, kind).inspect(|function| self.scripts.ensure(*function))
    }

    pub fn find_builtin(&mut self, name: &str, kind: ImportKind) -> Option<FunctionId> {
        if let Some(function) = self.builtins.get(&(name.to_owned(), kind)) {
            return Some(*function);
        }
        if kind == ImportKind::Library {
            let (gml_name, entry) = State::find_library_function(name)?;
            return Some(self.define_builtin(name, kind, gml_name, Code::Native(entry)));
        }
        let mock_host = self.missing_host.as_ref()?(name, kind);
        Some(self.define_builtin(name, kind, name, Code::Host(mock_host)))
    }
}

impl State {
    /// Adds a program without running any of it.
    pub fn link(&mut self, code: &Program) -> Result<ProgramId, Error> {
        let program = self.link_code(code)?;
        self.linked.programs[program.index()]
            .functions()
            .for_each(|it| self.linked.scripts.ensure(it));
        self.linked.started.push(program);
        Ok(program)
    }

    /// Adds a program whose functions have no script indexes yet.
    pub(crate) fn link_code(&mut self, code: &Program) -> Result<ProgramId, Error> {
        code.with_image(|image| self.link_image(image, code))
    }

    /// Binds a program's imports again, after objects or functions have been renumbered.
    pub(crate) fn relink(&mut self, program: ProgramId) -> Result<(), Error> {
        let ProgramState { info, context, .. } = self.linked.programs[program.index()].clone();
        let imports = info.code.with_image(|image| self.link_imports(image))?;
        self.linked.imports[context.imports as usize..][..imports.len()].copy_from_slice(&imports);
        Ok(())
    }

    fn link_imports(&mut self, image: &Image<'_>) -> Result<Vec<Value>, Error> {
        let (mut imports, mut missing) = (Vec::new(), Vec::new());
        for &(name, kind) in image.imports {
            let value = match kind {
                ImportKind::Asset => {
                    if image.kind != ProgramKind::Project {
                        self.custom_object(name);
                    }
                    self.asset(name).map(|(kind, at)| image.dialect.handle(kind, at))
                }
                // In GameMaker a built-in function is a plain number, not a handle.
                ImportKind::Library => (self.linked.builtin(name, kind))
                    .map(|function| Value::real(self.linked.scripts.index(function).into())),
                _ => self.linked.builtin(name, kind).map(|function| self.script_value(function)),
            };
            match value {
                Some(value) => imports.push(value),
                None => missing.push(format!("`{name}`")),
            }
        }
        if missing.is_empty() {
            return Ok(imports);
        }
        missing.sort();
        missing.dedup();
        let (program, missing) = (image.name, missing.join(", "));
        let message = format!("`{program}` needs names that the host has not bound: {missing}");
        Err(Error::with_kind(crate::error::ErrorKind::Load, message))
    }

    fn link_image(&mut self, image: &Image<'_>, code: &Program) -> Result<ProgramId, Error> {
        let program = ProgramId(self.linked.programs.len() as u32);
        let imports = self.link_imports(image)?;
        let symbols: Vec<Symbol> = image.names.iter().map(|name| self.heap.intern(name)).collect();
        let pick = |names: &[u32]| names.iter().map(|name| symbols[*name as usize]).collect();
        let globals = self.heap.allocate_classes(1 + image.classes.len());
        self.heap.set_class(globals, pick(image.globals), 0, ClassRole::Globals);
        let linked = &mut self.linked;
        let context = Context {
            program,
            names: linked.free_inline_caches.allocate(symbols.len(), linked.inline_caches.len()),
            classes: globals + 1,
            dispatch: (globals + 1).0.into(),
            functions: FunctionId(
                linked.free_functions.allocate(image.functions.len(), linked.functions.len()),
            ),
            imports: linked.free_imports.allocate(imports.len(), linked.imports.len()),
            globals: self.heap.new_object(globals).value(),
            dialect: image.dialect,
            dynamic_calls_suspend: image.dynamic_calls_suspend,
            has_gamemaker_semantics: image.dialect == Dialect::Modern
                && image.kind != ProgramKind::Mod,
            options: image.options,
            ..Context::default()
        };
        for (index, symbol) in (context.names..).zip(&symbols) {
            store_entry(&mut linked.inline_caches, index, InlineCache::new(*symbol));
        }
        for (index, import) in (context.imports..).zip(imports) {
            store_entry(&mut linked.imports, index, import);
        }

        let files: Vec<Arc<str>> = image.files.iter().map(|file| Arc::from(*file)).collect();
        let mut roles = vec![ClassRole::Plain; image.classes.len()];
        let (mut scripts, mut scripts_in_order) = (FxHashMap::default(), Vec::new());
        for (index, function) in image.functions.iter().enumerate() {
            let number = context.functions + index as u32;
            self.linked.set_function(
                number,
                FunctionInfo {
                    name: function.name.into(),
                    file: files[function.file as usize].clone(),
                    program,
                    code: match code {
                        Program::Compiled(compiled) => Code::Native(compiled.entries[index]),
                        Program::Interpreted(_) => Code::Interpreted,
                    },
                    no_using: function.no_using,
                    statics: pick(function.statics),
                    class: function.class.map(|class| context.classes + class),
                    parent: function.parent.map(|parent| context.functions + parent),
                },
            );
            if let Some(class) = function.class {
                roles[class as usize] = ClassRole::Constructed(number);
            }
            if function.is_script {
                scripts.insert(function.name.as_bytes().into(), number);
                scripts_in_order.push(number);
            }
        }
        for (class, (fields, role)) in
            IdRange::new(context.classes, roles.len()).zip(image.classes.iter().zip(roles))
        {
            self.heap.set_class(class, pick(fields), 0, role);
        }
        if let Program::Compiled(compiled) = code {
            for (class, names) in compiled.late_fields {
                self.heap.add_late_fields(context.classes + *class, pick(names));
            }
        }

        let info = Arc::new(ProgramInfo {
            name: image.name.to_owned(),
            mod_type: image.mod_type.to_owned(),
            path: image.files.first().copied().unwrap_or_default().to_owned(),
            kind: image.kind,
            identity: Identity::of(image),
            code: code.clone(),
            top_level: image
                .top_level
                .iter()
                .map(|function| context.functions + *function)
                .collect(),
            scripts,
            scripts_in_order,
            outlines: image.functions.iter().map(Outline::of).collect(),
            class_count: image.classes.len(),
            sets_epsilon: image.sets_epsilon,
            digest: image.digest,
        });
        let step = info.event("step");
        self.linked.programs.push(ProgramState {
            info,
            context,
            step,
            loaded: false,
            stopping: false,
            unsettled: 0,
            replaced_by: None,
            is_freed: false,
            charged_bytes: 0,
        });
        Ok(program)
    }
}

impl ProgramInfo {
    /// What a freed program is left with.
    pub(crate) fn empty() -> ProgramInfo {
        static CODE: CompiledProgram =
            CompiledProgram { image: Image::EMPTY, entries: &[], late_fields: &[] };
        ProgramInfo {
            name: String::new(),
            mod_type: String::new(),
            path: String::new(),
            kind: CODE.image.kind,
            identity: Identity::of(&CODE.image),
            code: Program::Compiled(&CODE),
            top_level: Vec::new(),
            scripts: FxHashMap::default(),
            scripts_in_order: Vec::new(),
            outlines: Vec::new(),
            class_count: 0,
            sets_epsilon: false,
            digest: 0,
        }
    }

    /// A project has objects for its events, so there these names are ordinary.
    pub(crate) fn event(&self, name: &str) -> Option<FunctionId> {
        self.scripts.get(name.as_bytes()).copied().filter(|_| self.kind != ProgramKind::Project)
    }
}
