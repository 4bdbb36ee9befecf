//! `--all`: loads every mod of a bundle and calls every function, with no game to ask for them.

use crate::output_buffer::Stream;
use crate::placeholders::callback_arguments;
use crate::session::{Session, clean_up};
use crate::state_dump::{format_briefly, format_shallow, instance_label};
use crate::timeouts::Timeouts;
use gml2rs_runtime::abi::instances::{ALL, field};
use gml2rs_runtime::abi::ntt::paths::last_part;
use gml2rs_runtime::abi::program::FunctionId;
use gml2rs_runtime::abi::{AsState, State};
use gml2rs_runtime::abi::{Program, ProgramKind, Value};
use gml2rs_runtime::{Bundle, Error, World};
use rustc_hash::FxHashMap;
use std::fmt;

pub const DEFAULT_FRAMES: u64 = 300;
/// The line after which a run's errors end with its counts.
pub const SUMMARY_HEADING: &str = "Functions called:";
/// Frames between loading and calling, since many mods finish their start after a `wait`.
const WARM_UP_FRAMES: u64 = 30;
/// The callbacks that are called on the real world, before the remaining frames.
const PERSISTENT_CALLBACKS: [&str; 5] =
    ["weapon_fire", "create", "skill_take", "crown_take", "area_start"];

#[derive(Clone, Copy)]
enum CallResult {
    Completed,
    Failed,
    TimedOut,
}

#[derive(Default)]
struct ResultCounts([usize; 3]);

impl fmt::Display for ResultCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ResultCounts([completed, failed, timed_out]) = self;
        let all = completed + failed + timed_out;
        write!(
            f,
            "{all}, of which {completed} ran to their end, {failed} failed, {timed_out} were cut off"
        )
    }
}

/// The mods that did not start by themselves. A loader lists its files in an order that works, so
/// those that a started program names come first, in that order.
fn sort_unstarted_mods(bundle: &Bundle) -> Vec<&Program> {
    let mut mentions = FxHashMap::default();
    for index in &bundle.startup {
        bundle.programs[*index].with_image(|image| {
            for name in image.names {
                let next = mentions.len();
                mentions.entry(last_part(name).to_lowercase()).or_insert(next);
            }
        });
    }
    let unstarted = (0..bundle.programs.len()).filter(|index| !bundle.startup.contains(index));
    let mut programs: Vec<&Program> = unstarted.map(|index| &bundle.programs[index]).collect();
    programs.sort_by_cached_key(|program| {
        program.with_image(|image| {
            let file = image.files.first().map(|path| last_part(path).to_lowercase());
            let mention = file.and_then(|file| mentions.get(&file).copied());
            (mention.unwrap_or(usize::MAX), image.mod_type != "mod")
        })
    });
    programs
}

/// The loaded programs' script functions with a name that `predicate` accepts, in source order.
fn find_functions(w: &World, predicate: impl Fn(&str) -> bool) -> Vec<FunctionId> {
    let programs =
        w.as_state().get_loaded_programs().iter().map(|program| w.as_state().program(*program));
    let mut functions: Vec<FunctionId> =
        programs.flat_map(|it| it.scripts_in_order.iter().copied()).collect();
    functions.retain(|it| {
        predicate(&w.as_state().function(*it).name) && w.as_state().function(*it).class.is_none()
    });
    functions
}

impl Session {
    pub(crate) fn call_all_functions(
        &mut self,
        bundle: &Bundle,
        frames: u64,
        timeouts: &mut Timeouts,
    ) {
        self.host.report_first_use("Player");
        self.load_all_programs(bundle, timeouts);
        let host = self.host.clone();
        let call = |function| {
            let host = &host;
            move |w: &mut World| w.as_state_mut().host_call(|w| Ok(_ = host.call(w, function)))
        };
        for function in find_functions(&self.world, |name| name == "game_start") {
            self.advance(timeouts, call(function));
        }
        let warm_up = frames.min(WARM_UP_FRAMES);
        (0..warm_up).for_each(|_| self.run_frame(timeouts));
        let summary = self.try_every_function(frames, timeouts);
        for function in find_functions(&self.world, |name| PERSISTENT_CALLBACKS.contains(&name)) {
            self.advance(timeouts, call(function));
        }
        (warm_up..frames).for_each(|_| self.run_frame(timeouts));
        self.write_state();
        for script in self.world.scripts() {
            self.advance(timeouts, |w| clean_up(w, script));
        }
        self.output_buffer.write(Stream::Errors, &summary);
    }

    /// Returns true if there was no error.
    fn advance(
        &mut self,
        timeouts: &mut Timeouts,
        work: impl Fn(&mut World) -> Result<(), Error>,
    ) -> bool {
        let result = timeouts.advance(&mut self.world, work);
        let succeeded = result.is_ok();
        self.report(result);
        succeeded
    }

    fn run_frame(&mut self, timeouts: &mut Timeouts) {
        self.advance(timeouts, World::step);
        self.advance(timeouts, World::draw);
    }

    fn load_all_programs(&mut self, bundle: &Bundle, timeouts: &mut Timeouts) {
        let bare = Bundle { startup: Vec::new(), commands: Vec::new(), ..bundle.clone() };
        self.advance(timeouts, |w| w.load(&bare).map(drop));
        let startup = bundle.startup.iter().map(|index| &bundle.programs[*index]);
        let mut programs: Vec<&Program> = startup.chain(sort_unstarted_mods(bundle)).collect();
        // A mod that failed is retried once its dependencies are loaded.
        for _ in 0..2 {
            programs.retain(|program| {
                !self.advance(timeouts, |w| {
                    w.as_state_mut().host_call(|w| w.start(program).map(drop))
                }) && program.with_image(|image| image.kind == ProgramKind::Mod)
            });
        }
    }

    /// Each is called in a copy of the world, to isolate it from the others.
    fn try_every_function(&mut self, frames: u64, timeouts: &mut Timeouts) -> String {
        let mut base = self.world.clone();
        base.as_state_mut().drop_all_threads();
        base.as_state_mut().collect_from_host(true);
        let [mut all, mut callbacks, mut weapon_fires] = [(); 3].map(|()| ResultCounts::default());
        for function in find_functions(&base, |name| name != "init") {
            let tried = timeouts.try_on_copy(&mut base, |w| self.try_function(w, function, frames));
            let info = base.as_state().function(function);
            let call_result = match tried {
                Some(Ok(true)) => CallResult::Completed,
                Some(Ok(false)) | None => {
                    let note = format!("note: `{}` ({}) timed out", info.name, info.file);
                    self.output_buffer.write(Stream::Errors, &note);
                    CallResult::TimedOut
                }
                Some(Err(error)) => {
                    let context = format!("in a call of `{}` ({}): ", info.name, info.file);
                    self.report_in(&context, &error);
                    CallResult::Failed
                }
            };
            let is_callback =
                callback_arguments(base.as_state().program(info.program), &info.name).is_some();
            all.0[call_result as usize] += 1;
            callbacks.0[call_result as usize] += usize::from(is_callback);
            weapon_fires.0[call_result as usize] +=
                usize::from(is_callback && &*info.name == "weapon_fire");
        }
        let parts = [("callbacks", callbacks), ("weapon_fire", weapon_fires)].into_iter();
        let parts = parts.filter(|(_, counts)| counts.0 != [0; 3]);
        let lines: String = parts.map(|(name, counts)| format!("\n  {name}: {counts}")).collect();
        format!("{SUMMARY_HEADING}\n  all: {all}{lines}")
    }

    /// Calls a function, and runs only the threads that it starts. Returns true if it terminated.
    fn try_function(
        &self,
        world: &mut World,
        function: FunctionId,
        frames: u64,
    ) -> Result<bool, Error> {
        let w = world.as_state_mut();
        let id = |w: &State, instance| w.number_field(instance, field::ID);
        let newest = w.instances_of(ALL).next_back().map_or(0.0, |instance| id(w, instance));
        let shown = |w: &State, result: Value| format_briefly(w, result);
        let result = w.host_call(|w| Ok(self.host.call(w, function).map(|it| shown(w, it))))?;
        for _ in 0..frames {
            if w.as_world().waiting() == 0 {
                break;
            }
            w.host_call(|w| {
                w.advance_clock();
                w.resume_due_threads();
                Ok(())
            })?;
        }
        if self.output_buffer.has_log_file(Stream::State) {
            let info = w.function(function);
            let write = |line: String| self.output_buffer.write(Stream::State, &line);
            write(format!(
                "{} ({}) gave {}",
                info.name,
                info.file,
                result.as_deref().unwrap_or("nothing")
            ));
            write(format!("  globals = {}", format_shallow(w, w.program_globals(info.program))));
            let made = w.instances_of(ALL).rev().take_while(|instance| id(w, *instance) > newest);
            for instance in
                made.chain(w.object_named("Player").and_then(|it| w.instances_of(it).next()))
            {
                write(format!(
                    "  {} = {}",
                    instance_label(w, instance),
                    format_shallow(w, instance)
                ));
            }
        }
        Ok(result.is_some() || w.as_world().waiting() == 0)
    }
}
