//! What a world holds of its host: rooted handles, states, output callbacks and uncaught errors.

use super::State;
use super::hooks::MutingHooks;
use super::mock_host::MockHostHooks;
use crate::error::{Error, ErrorKind};
use crate::heap::Region;
use crate::value::Value;
use std::io::Write;
use std::sync::Arc;

pub mod roots;
pub mod states;

/// Whether the host's code is running in the middle of a call from GML.
#[derive(Clone, Copy)]
pub(crate) enum Reentry {
    Outside,
    /// It is, and has not called back yet.
    Entered,
    /// It is, and its calls have allocated this region.
    Calling(Region),
}

#[derive(Clone)]
pub(crate) struct Host {
    roots: roots::Roots,
    pub states: Vec<states::Slot>,
    /// The text of each `#[bindings]` module's API file.
    pub declarations: Vec<&'static str>,
    /// `self` in code that the host calls.
    pub scope: Value,
    pub region: Region,
    pub reentry: Reentry,
    /// How many calls from the host are under way.
    pub call_depth: u32,
    /// Errors that ended coroutines, until the host is told.
    pub uncaught: Vec<Error>,
    pub printer: Option<Printer>,
    pub warner: Option<Printer>,
    pub mock: Option<Arc<dyn MockHostHooks>>,
}

impl Host {
    pub fn new(scope: Value) -> Host {
        Host {
            roots: roots::Roots::default(),
            states: Vec::new(),
            declarations: Vec::new(),
            scope,
            region: Region::WHOLE_ARENA,
            reentry: Reentry::Outside,
            call_depth: 0,
            uncaught: Vec::new(),
            printer: None,
            warner: None,
            mock: None,
        }
    }

    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        visit(&mut self.scope);
        self.roots.visit(visit);
    }

    /// Makes every existing handle an error to use.
    pub fn invalidate_handles(&mut self) {
        self.roots = roots::Roots::default();
    }
}

type Printer = Arc<dyn Fn(&str) + Send + Sync>;

/// How many uncaught errors one call from the host reports.
const MAX_UNCAUGHT: usize = 1000;

impl State {
    pub fn warn(&self, message: &str) {
        match &self.host.warner {
            Some(warn) => warn(message),
            None => drop(writeln!(std::io::stderr(), "warning: {message}")),
        }
    }

    pub fn print(&self, line: &str) {
        match &self.host.printer {
            _ if self.is_silenced() => {}
            Some(print) => print(line),
            // A closed pipe is the reader's choice, and no error of the script.
            None => drop(writeln!(std::io::stdout().lock(), "{line}")),
        }
    }

    /// For the points at which the host holds no raw value.
    #[inline]
    pub(crate) fn collect_between_threads(&mut self) {
        if self.host.call_depth > 1 {
            return;
        }
        self.stop.clear();
        let requested = self.heap.collection_requested;
        if requested || self.heap.outgrown(&self.host.region) {
            self.collect_from_host(requested);
            self.heap.collection_requested = false;
        }
    }

    /// Runs one of the calls that a host function makes, and collects what they have all left.
    #[inline(always)]
    pub(crate) fn run_nested_host_call<T>(&mut self, work: impl FnOnce(&mut State) -> T) -> T {
        let mut region = match std::mem::replace(&mut self.host.reentry, Reentry::Outside) {
            Reentry::Outside => None,
            Reentry::Entered => Some(self.heap.region()),
            Reentry::Calling(region) => Some(region),
        };
        let result = work(self);
        if let Some(region) = &mut region {
            self.collect_if_outgrown(region, &mut []);
            self.host.reentry = Reentry::Calling(*region);
        }
        result
    }

    pub fn collect_from_host(&mut self, whole: bool) {
        let mut region = self.host.region;
        self.collect_part(&mut region, whole, &mut []);
        self.host.region = region;
    }

    /// Keeps an error that ended a thread until the host is told.
    pub(crate) fn note_uncaught(&mut self, error: Error) {
        // A limit ends any number of threads in the same way.
        if self.host.uncaught.last() == Some(&error) && error.limit().is_some() {
            return;
        }
        if self.host.uncaught.len() < MAX_UNCAUGHT {
            self.host.uncaught.push(error);
        } else if self.host.uncaught.len() == MAX_UNCAUGHT {
            let message = format!("more than {MAX_UNCAUGHT} scripts failed");
            self.host.uncaught.push(Error::with_kind(ErrorKind::Runtime, message));
        }
    }

    /// The API file of each `#[bindings]` module that is bound, for code compiled at run time.
    pub fn declarations(&self) -> &[&'static str] {
        &self.host.declarations
    }

    pub(crate) fn require_no_host_call(&self, refusal: &str) -> std::result::Result<(), Error> {
        match self.host.call_depth {
            0 => Ok(()),
            _ => Err(Error::new(format!("{refusal} from inside a host function"))),
        }
    }
}
