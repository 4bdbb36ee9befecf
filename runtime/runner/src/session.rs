//! One run of a bundle: setting up the world, the frame loop, and error reporting.

use crate::mock_host::MockHost;
use crate::output_buffer::{OutputBuffer, Stream};
use crate::timeouts::Timeouts;
use crate::{Console, Reload, RunOptions, STACK_BYTES, call_all, memory, state_dump};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::abi::ProgramKind;
use gml2rs_runtime::abi::program::ProgramId;
use gml2rs_runtime::{Bundle, Clock, Error, Limit, Script, World};
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

/// With no frame count given, a run ends here even if scripts still wait.
const MAX_FRAMES: u64 = 10_000;
/// How long one call or frame may take when every function is called.
const DEFAULT_TIMEOUT_MS: u64 = 1000;
/// Exhausting memory takes seconds each time, so a run ends after this many such errors.
const MAX_EXHAUSTION_COUNT: u32 = 3;
/// What GML leaves of the stack, for the library functions that it calls.
const STACK_RESERVE: usize = 16 << 20;

/// Returns the exit status. The error is a failure of the runner, not of the program.
pub(crate) fn run_session(
    console: Arc<dyn Console>,
    bundle: &Bundle,
    options: &RunOptions,
    reload: Option<Reload<'_>>,
) -> Result<u8, String> {
    let is_project = (bundle.programs.iter())
        .any(|program| program.with_image(|image| image.kind == ProgramKind::Project));
    let has_game = !is_project && bundle.assets.iter().any(|asset| asset.name != "CustomObject");
    let (mut world, output_buffer) =
        (World::new(), Arc::new(OutputBuffer::open(console, options)?));
    world.as_state_mut().set_stop_at_error(is_project && reload.is_none());
    let host = MockHost::install(
        world.as_state_mut(),
        output_buffer.clone(),
        has_game,
        options.call_all.then(Arc::default),
    );
    let mut session =
        Session { world, output_buffer, host, has_failed: false, exhaustion_count: 0 };
    session.configure_world(options);
    match session.host.watchdog.clone() {
        Some(watchdog) => {
            let limit = Duration::from_millis(options.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
            let file = options.timeout_file.as_deref();
            let mut timeouts =
                Timeouts::new(watchdog.clone(), session.output_buffer.clone(), limit, file)?;
            let frames = options.frames.unwrap_or(call_all::DEFAULT_FRAMES);
            watchdog.supervise(session.world.stop_handle(), || {
                session.call_all_functions(bundle, frames, &mut timeouts)
            });
            timeouts.save(file)?;
        }
        None => match reload {
            Some(reload) => session.run_watch_loop(bundle, options, reload),
            None => session.run_frames(bundle, options, is_project),
        },
    }
    #[cfg(feature = "files")]
    if let Err(fault) = session.world.as_state_mut().flush_files_at_exit(session.has_failed) {
        let error = session.world.as_state_mut().error_from(fault);
        session.report(Err(error));
    }
    session.output_buffer.finish()?;
    // As on Unix, only the low 8 bits of the status count.
    Ok(match session.world.exit_status().unwrap_or(0) as u8 {
        0 => u8::from(session.has_failed || options.has_omitted_files),
        status => status,
    })
}

/// Unloads a program but keeps its globals, since another's `cleanup` may still call into it.
pub(crate) fn clean_up(world: &mut World, script: Script) -> Result<(), Error> {
    world.as_state_mut().host_call(|w| {
        w.stop(script.0);
        Ok(())
    })
}

pub(crate) struct Session {
    pub world: World,
    pub output_buffer: Arc<OutputBuffer>,
    pub host: Arc<MockHost>,
    has_failed: bool,
    /// How many calls and frames have exceeded the memory or coroutine limit.
    exhaustion_count: u32,
}

impl Session {
    fn configure_world(&mut self, options: &RunOptions) {
        let world = &mut self.world;
        world.set_stack_limit(STACK_BYTES - STACK_RESERVE);
        let bytes = |mib: u64| usize::try_from(mib.saturating_mul(1 << 20)).unwrap_or(usize::MAX);
        world.set_memory_limit(
            options.memory_limit_mib.map_or_else(memory::find_default_limit, bytes),
        );
        let (output, errors) = (self.output_buffer.clone(), self.output_buffer.clone());
        world.on_print(move |line| output.write(Stream::Output, line));
        world.on_warning(move |line| errors.write(Stream::Errors, &format!("warning: {line}")));
        if options.collect_at_every_chance {
            world.as_state_mut().heap.collect_at_every_chance();
        }
        match options.seed {
            Some(seed) => world.seed(seed),
            None if options.virtual_clock => {}
            None => world.set_entropy(RandomState::new().hash_one(0)),
        }
        if options.virtual_clock {
            world.set_clock(Clock::Virtual);
        }
        #[cfg(feature = "files")]
        {
            world.as_state_mut().defer_file_replacement();
            options.read_directory.iter().for_each(|directory| world.allow_reading(directory));
            match &options.data_directory {
                // The current directory may be someone else's mod, and the link may have come with it.
                Some(directory)
                    if directory.as_os_str() == crate::DEFAULT_DATA_DIRECTORY
                        && directory.is_symlink() =>
                {
                    let name = directory.display();
                    world.as_state().warn(&format!(
                        "`{name}` is a symbolic link: pass `--data ./{name}` to let scripts write through it"
                    ));
                }
                Some(directory) => world.set_data_folder(directory),
                None => {}
            }
        }
    }

    fn run_frames(&mut self, bundle: &Bundle, options: &RunOptions, is_project: bool) {
        let loaded = self.world.load(bundle).map(drop);
        self.report(loaded);
        let start = options.save_every_frame.then(|| self.world.clone());
        let (mut uncalled, mut programs_seen) = (BTreeSet::from_iter(&options.calls), 0);
        for frame in 0.. {
            if self.has_failed && is_project {
                return;
            }
            let programs = self.world.as_state().get_program_count();
            for program in
                (std::mem::replace(&mut programs_seen, programs)..programs).map(ProgramId)
            {
                for name in options.calls.iter().filter(|name| self.call_if_defined(program, name))
                {
                    uncalled.remove(name);
                }
            }
            if let Some(start) = &start {
                let passed = self.round_trip_save(start);
                self.report(passed);
            }
            if !self.should_run_frame(frame, options) {
                break;
            }
            self.world.as_state_mut().skip_idle_time();
            let stepped = self.world.step();
            self.report(stepped);
        }
        for name in uncalled {
            self.report(Err(Error::new(format!(
                "`--call {name}`: no loaded program defines the function `{name}`"
            ))));
        }
        self.finish();
    }

    pub fn finish(&mut self) {
        self.write_state();
        for script in self.world.scripts() {
            let unloaded = clean_up(&mut self.world, script);
            self.report(unloaded);
        }
    }

    fn round_trip_save(&mut self, start: &World) -> Result<(), Error> {
        let (checksum, save) = (self.world.checksum()?, self.world.save()?);
        if self.output_buffer.has_log_file(Stream::State) {
            let line = format!("checksum at frame {}: {checksum:016x}", self.world.frame());
            self.output_buffer.write(Stream::State, &line);
        }
        self.world.restore(start)?;
        self.world.load_save(&save)?;
        match self.world.checksum()? {
            actual if actual == checksum => Ok(()),
            actual => Err(Error::new(format!(
                "checksum mismatch after loading a save: expected {checksum:016x}, got {actual:016x}"
            ))),
        }
    }

    /// Returns true if the program is loaded and has the function.
    fn call_if_defined(&mut self, program: ProgramId, name: &str) -> bool {
        let function = self.world.as_state().find_script(program, name.as_bytes());
        let function =
            function.filter(|_| self.world.as_state().get_loaded_programs().contains(&program));
        if let Some(function) = function {
            let called =
                self.world.as_state_mut().host_call(|w| Ok(_ = self.host.call(w, function)));
            self.report(called);
        }
        function.is_some()
    }

    pub fn write_state(&self) {
        if self.output_buffer.has_log_file(Stream::State) {
            state_dump::write_world(self.world.as_state(), |line| {
                self.output_buffer.write(Stream::State, line)
            });
        }
    }

    fn should_run_frame(&self, frames_run: u64, options: &RunOptions) -> bool {
        let has_work = match options.frames {
            Some(frames) => frames_run < frames,
            None => self.world.waiting() + self.world.as_state().waiting_time_sources() > 0,
        };
        let reason = if !has_work || self.world.game_ended() {
            return false;
        } else if self.exhaustion_count >= MAX_EXHAUSTION_COUNT {
            "because scripts repeatedly exceeded the memory or coroutine limit"
        } else if options.frames.is_none() && frames_run >= MAX_FRAMES {
            "with scripts still waiting; `--frames` sets the count"
        } else {
            return true;
        };
        let note = format!("note: stopped after {frames_run} frames {reason}");
        self.output_buffer.write(Stream::Errors, &note);
        false
    }

    pub fn report(&mut self, result: Result<(), Error>) {
        result.err().iter().for_each(|error| self.report_in("", error));
    }

    pub fn report_in(&mut self, context: &str, errors: &Error) {
        self.has_failed = true;
        let is_exhaustion =
            |error: &Error| matches!(error.limit(), Some(Limit::Memory | Limit::Waiting));
        self.exhaustion_count += u32::from(errors.all().any(is_exhaustion));
        for error in errors.all() {
            self.output_buffer.write(Stream::Errors, &format!("error: {context}{error}"));
        }
    }
}
