//! The programs of a save, their functions, and their globals and statics.
//!
//! Each is found by name among those that the world has linked, so the host's handles stay valid.

use crate::error::{Fault, Result};
use crate::library;
use crate::ntt::loading::command::SNIPPET_TYPE;
use crate::program::context::NO_PROGRAM;
use crate::program::image::{Dialect, ImportKind, ProgramKind, Source};
use crate::program::script_indexes::FIRST_INDEX;
use crate::value::numbers::DEFAULT_EPSILON;
use crate::value::{FunctionId, ProgramId, Value};
use crate::vm::State;
use crate::vm::code::Program;
use crate::vm::function_matching::FunctionKey;
use crate::vm::linker::ProgramInfo;
use crate::vm::serialization::{Part, Reader, Writer, corrupt_save, ensure};
use crate::vm::statics::StaticsState;
use rustc_hash::{FxHashMap, FxHashSet};

const KINDS: [ProgramKind; 3] = [ProgramKind::Script, ProgramKind::Mod, ProgramKind::Project];
const DIALECTS: [Dialect; 2] = [Dialect::Legacy, Dialect::Modern];
const STATES: [StaticsState; 5] = {
    use StaticsState::*;
    [Fresh, Constructing, Initialising, Incomplete, Ready]
};

// What a script index leads to.
const NOTHING: u8 = 0;
const FUNCTION: u8 = 1;
const REMOVED_FUNCTION: u8 = 2;
const LIBRARY: u8 = 3;
/// Plus the position in `HOST_KINDS`.
const HOST: u8 = 4;
const HOST_KINDS: [ImportKind; 3] =
    [ImportKind::HostFunction, ImportKind::HostGetter, ImportKind::HostSetter];

/// A file could name one large program again and again. So it may have this many names and
/// functions linked, and one more for each of its bytes.
const FREE_LINKS: usize = 1 << 18;

/// A program as a save names it.
#[derive(Clone, Copy, PartialEq)]
struct Named<'a> {
    kind: ProgramKind,
    mod_type: &'a str,
    name: &'a str,
    /// Empty unless it is a mod.
    path: &'a str,
    source: Option<Source<'a>>,
}

impl<'a> Named<'a> {
    fn of(info: &'a ProgramInfo) -> Named<'a> {
        let source = match &info.code {
            Program::Compiled(_) => None,
            Program::Interpreted(code) => code.source(),
        };
        let path = if info.kind == ProgramKind::Mod { &info.path } else { "" };
        Named { kind: info.kind, mod_type: &info.mod_type, name: &info.name, path, source }
    }

    fn write(self, out: &mut Writer<'_>) {
        out.choice(&KINDS, self.kind);
        [self.mod_type, self.name, self.path].into_iter().for_each(|text| out.text(text));
        out.optional(self.source, |out, source| {
            out.blob(source.bytes);
            out.optional(source.snippet, |out, (line, dialect)| {
                out.number(line);
                out.choice(&DIALECTS, dialect);
            });
        });
    }

    fn read(input: &mut Reader<'a>) -> Result<Named<'a>> {
        let (kind, mod_type, name, path) =
            (input.choice(&KINDS)?, input.text()?, input.text()?, input.text()?);
        let source = input.optional(|input| {
            let bytes = input.blob()?;
            let snippet =
                input.optional(|input| Ok((input.number()?, input.choice(&DIALECTS)?)))?;
            if let Some((line, _)) = snippet {
                ensure(
                    (1..=MAX_SNIPPET_LINE).contains(&line),
                    format_args!("line number {line} is outside 1 to {MAX_SNIPPET_LINE}"),
                )?;
            }
            Ok(Source { path, bytes, snippet })
        })?;
        Ok(Named { kind, mod_type, name, path, source })
    }
}

/// A `/gml` line is compiled after that many empty ones.
const MAX_SNIPPET_LINE: u32 = 1 << 20;

pub(crate) const PROGRAMS: Part = Part {
    name: "programs",
    write: |out| {
        let (w, linked) = (out.w, &out.w.linked);
        out.list(&linked.started, |out, program| Named::of(w.program(*program)).write(out));
        out.list(&linked.loaded, |out, program| out.program(*program));
        w.write_mutes(out);
    },
    read: read_programs,
};

fn read_programs(input: &mut Reader<'_>) -> Result<()> {
    let named = input.list(Named::read)?;
    let loaded: Vec<usize> = input.get()?;
    let is_loaded: FxHashSet<usize> = loaded.iter().copied().collect();
    let is_valid = is_loaded.len() == loaded.len() && loaded.iter().all(|it| *it < named.len());
    ensure(
        is_valid,
        format_args!("the indexes of the loaded programs must be unique and below {}", named.len()),
    )?;

    let size: usize = input.unread.values().map(|part| part.len()).sum();
    let w = &mut input.w;
    let most = link_count(w) + FREE_LINKS + size;
    // The loaded programs come first on both sides, since the host's handles are to those.
    let all = w.linked.loaded.iter().copied().chain(w.linked.list_programs());
    let mut free: Vec<ProgramId> =
        all.filter(|it| w.linked.latest(*it) == *it && !w.is_freed(*it)).collect();
    let mut found = vec![None; named.len()];
    for number in
        loaded.iter().copied().chain((0..named.len()).filter(|it| !is_loaded.contains(it)))
    {
        found[number] = find_program(w, named[number], &mut free)?;
        ensure(
            link_count(w) <= most,
            format_args!("its programs exceed the limit of {most} names and functions"),
        )?;
        // A `/gml` line is named by its number, which any edit above it changes.
        let is_needed = is_loaded.contains(&number) && named[number].mod_type != SNIPPET_TYPE;
        if found[number].is_none() && is_needed {
            let Named { name, path, .. } = named[number];
            let shown = if path.is_empty() { name } else { path };
            return Err(Fault::new(format!("it needs `{shown}`, which this world has not loaded")));
        }
    }
    reset_programs(w);
    w.linked.started = found.iter().copied().flatten().collect();
    w.linked.loaded = loaded.iter().filter_map(|number| found[*number]).collect();
    w.linked.loaded.iter().for_each(|it| w.linked.programs[it.index()].loaded = true);
    input.found.programs = found;
    State::read_mutes(input)
}

fn link_count(w: &State) -> usize {
    w.linked.inline_caches.len() + w.linked.functions.len()
}

/// Takes the program from those that are `free`, or links it.
fn find_program(
    w: &mut State,
    named: Named<'_>,
    free: &mut Vec<ProgramId>,
) -> Result<Option<ProgramId>> {
    let is_same = |it: &ProgramId| Named::of(w.program(*it)) == named;
    let has_moved =
        |it: &ProgramId| Named { path: named.path, ..Named::of(w.program(*it)) } == named;
    let find_indexed_program = || w.find_indexed_program(named.mod_type, named.name, named.path);
    let exact = free.iter().copied().find(is_same);
    let linked = || w.linked.list_programs().map(|it| w.linked.latest(it)).find(is_same);
    let code = match (exact, named.source) {
        (Some(_), _) => None,
        (None, Some(source)) => Some(w.interpret(&source)?),
        (None, None) => find_indexed_program().or_else(|| Some(w.program(linked()?).code.clone())),
    };
    if let Some(code) = code {
        return Ok(Some(w.link_code(&code)?));
    }
    let program = exact.or_else(|| free.iter().copied().find(has_moved));
    free.retain(|it| Some(*it) != program);
    Ok(program)
}

/// Leaves every program as if it had just been linked.
fn reset_programs(w: &mut State) {
    w.statics = w.heap.new_array(&[]).value();
    w.linked.statics.fill(StaticsState::Fresh);
    w.linked.kept_statics.clear();
    w.linked.inherited.clear();
    w.linked.outside.globals = w.heap.new_struct().value();
    w.switch_to(NO_PROGRAM);
    // Replaced code comes after the program whose globals it shares.
    for program in w.linked.list_programs() {
        let shared = w.program_globals(w.linked.latest(program));
        let is_replaced = w.linked.latest(program) != program;
        let globals = if is_replaced { shared } else { w.heap.new_object(w.heap.class_id(shared)) };
        let state = &mut w.linked.programs[program.index()];
        (state.loaded, state.stopping, state.unsettled) = (false, false, 0);
        state.charged_bytes = 0;
        state.context.dispatch = state.context.classes.0.into();
        (state.context.globals, state.context.epsilon) = (globals.value(), DEFAULT_EPSILON);
    }
}

pub(crate) const SCRIPTS: Part = Part { name: "scripts", write: write_scripts, read: read_scripts };

fn write_scripts(out: &mut Writer<'_>) {
    let w = out.w;
    let builtins: FxHashMap<FunctionId, _> =
        w.linked.builtins.iter().map(|(key, it)| (*it, key)).collect();
    let numbers: FxHashMap<ProgramId, usize> = w.linked.started.iter().copied().zip(0..).collect();
    out.list(w.linked.scripts.all(), |out, function| {
        let Some(function) = function else { return out.byte(NOTHING) };
        match builtins.get(&function) {
            Some((rust_name, ImportKind::Library)) => {
                out.byte(LIBRARY);
                library::write_function(out, rust_name);
            }
            Some((name, kind)) => {
                out.byte(HOST + HOST_KINDS.iter().take_while(|it| *it != kind).count() as u8);
                out.text(name);
            }
            None => {
                let FunctionKey { within, name, fingerprint, is_removed } =
                    w.get_function_key(function);
                out.byte(if is_removed { REMOVED_FUNCTION } else { FUNCTION });
                out.count(numbers[&w.linked.latest(w.function(function).program)]);
                out.text(within);
                out.text(name);
                out.bits(fingerprint);
            }
        }
    });
}

fn read_scripts(input: &mut Reader<'_>) -> Result<()> {
    let count = input.count()?;
    input.w.linked.scripts.reset(count);
    let mut by_program = FxHashMap::<ProgramId, Vec<(u32, FunctionKey<'_>)>>::default();
    for index in (FIRST_INDEX..).take(count) {
        let (name, builtin) = match input.byte()? {
            NOTHING => ("", None),
            tag @ (FUNCTION | REMOVED_FUNCTION) => {
                let (program, within, name) = (input.program()?, input.text()?, input.text()?);
                let is_removed = tag == REMOVED_FUNCTION;
                let known = FunctionKey { within, name, fingerprint: input.bits()?, is_removed };
                program
                    .iter()
                    .for_each(|it| by_program.entry(*it).or_default().push((index, known)));
                (name, None)
            }
            LIBRARY => {
                let (name, function) = library::read_function(input)?;
                (name, function.map(|function| (function.rust_name, ImportKind::Library)))
            }
            tag => {
                let kind = HOST_KINDS.get(usize::from(tag - HOST));
                let name = input.text()?;
                (
                    name,
                    Some((
                        name,
                        *kind.ok_or_else(|| {
                            corrupt_save(format_args!(
                                "the function `{name}` has the unknown kind tag {tag}"
                            ))
                        })?,
                    )),
                )
            }
        };
        let linked = &mut input.w.linked;
        if let Some(function) = builtin.and_then(|(name, kind)| linked.find_builtin(name, kind)) {
            linked.scripts.assign(index, function);
        }
        input.found.names.push(name);
    }
    for program in input.w.linked.started.clone() {
        let mut left = by_program.remove(&program).unwrap_or_default();
        assign_indexes(&mut input.w, &mut left, program);
        input.w.relink(program)?;
        let linked = &mut input.w.linked;
        linked.programs[program.index()].functions().for_each(|it| linked.scripts.ensure(it));
        for old in input.w.old_code_of(program) {
            if !left.is_empty() && assign_indexes(&mut input.w, &mut left, old) {
                input.wake(old)?;
            }
        }
    }
    Ok(())
}

/// Leads indexes to the functions of `program`, and leaves those for which it has none. Gives
/// whether it had any.
fn assign_indexes(
    w: &mut State,
    left: &mut Vec<(u32, FunctionKey<'_>)>,
    program: ProgramId,
) -> bool {
    let known: Vec<_> = left.iter().map(|(_, known)| *known).collect();
    let pairs = w.match_functions(&known, program);
    pairs
        .iter()
        .for_each(|&(position, function)| w.linked.scripts.assign(left[position].0, function));
    left.retain(|(index, _)| w.script_function((*index).into()).is_none());
    !pairs.is_empty()
}

pub(crate) const VARIABLES: Part =
    Part { name: "variables", write: write_variables, read: read_variables };

fn write_variables(out: &mut Writer<'_>) {
    let w = out.w;
    out.value(w.host.scope);
    out.put(&w.engine.events.game_ended);
    for program in &w.linked.started {
        let context = &w.linked.programs[program.index()].context;
        out.value(context.globals);
        out.put(&context.epsilon);
    }
    // Whether a static struct exists before anything has touched it is up to the engine.
    let in_use = w.linked.scripts.all().flatten().filter_map(|function| {
        let (statics, state) = (w.existing_statics(function)?, w.linked.statics[function.index()]);
        let is_untouched = state == StaticsState::Fresh
            && w.heap.member_count(statics) == 0
            && w.heap.given_identity(statics.value()) == 0
            && w.has_declared_parent(statics);
        (!is_untouched).then_some((function, statics, state))
    });
    out.list(in_use, |out, (function, statics, state)| {
        out.function(function);
        out.choice(&STATES, state);
        out.value(statics.value());
        let names = w.function(function).statics.iter().map(|name| name.text());
        out.list(names.filter(|name| w.heap.own_member(statics, *name).is_none()), Writer::string);
    });
}

fn read_variables(input: &mut Reader<'_>) -> Result<()> {
    let scope = input.value()?;
    let is_plain = scope.as_object().is_some_and(|it| input.w.heap.class(it).fields.is_empty());
    if !is_plain {
        let found = input.w.describe(scope);
        return Err(corrupt_save(format_args!(
            "the host's `self` is {found}, expected a plain struct"
        )));
    }
    (input.w.host.scope, input.w.this, input.w.other) = (scope, scope, scope);
    input.w.engine.events.game_ended = input.get()?;
    for program in input.found.programs.clone() {
        let (_globals, epsilon): (Value, f64) = (input.value()?, input.get()?);
        ensure(
            (0.0..1.0).contains(&epsilon),
            format_args!("the epsilon {epsilon} is outside 0 to 1"),
        )?;
        let state = program.map(|program| &mut input.w.linked.programs[program.index()]);
        // Compiled code that never sets it takes it to be a constant.
        if let Some(state) = state.filter(|state| state.info.sets_epsilon) {
            state.context.epsilon = epsilon;
        }
    }
    for _ in 0..input.count()? {
        let (function, state, _statics) =
            (input.function()?, input.choice(&STATES)?, input.value()?);
        let unset = input.list(Reader::string)?;
        if let Ok(function) = function {
            input.w.statics_of(function);
            input.w.adopt_statics(function, state, |name| !unset.contains(&name.text()));
        }
    }
    Ok(())
}

/// Works out what follows from the programs and their statics, once all is read.
pub(crate) fn finish(input: &mut Reader<'_>) {
    let w = &mut input.w;
    for program in w.linked.started.clone() {
        let state = &mut w.linked.programs[program.index()];
        (state.unsettled, state.context.dispatch) = (0, state.context.classes.0.into());
        w.review_dispatch(program);
    }
    input.found.woken.iter().for_each(|old| w.lend_statics(*old));
    w.find_handlers();
}
