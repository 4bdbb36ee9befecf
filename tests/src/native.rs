//! Runs cases natively, all compiled by one run of rustc.

use crate::{Case, Engine};
use gml2rs::native::{self, Cache, Executable, Options};
use gml2rs_runner::{Outcome, RunOptions};
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub struct Native {
    cases: Vec<Arc<Case>>,
    options: Options,
    cache: Cache,
    executable: OnceLock<Result<Executable, String>>,
}

impl Native {
    /// Nothing is compiled until a case is run.
    pub fn new(cases: &[Arc<Case>], options: Options, cache: &Path) -> Native {
        let cache = Cache::at(cache).expect("the tests' cache can be made");
        Native { cases: cases.to_vec(), options, cache, executable: OnceLock::new() }
    }

    fn compile(&self) -> Result<Executable, String> {
        let loaded =
            self.cases.iter().filter_map(|case| Some((case.name.as_str(), case.load().ok()?)));
        let bundles: Vec<_> = loaded.collect();
        let bundles = bundles.iter().map(|(name, bundle)| (*name, bundle));
        native::compile_several(bundles, &self.options, &self.cache)
            .map_err(|error| error.to_string())
    }
}

impl Engine for Native {
    fn run(&self, case: &Case, settings: &RunOptions) -> Result<Outcome, String> {
        case.load()?;
        let executable = self.executable.get_or_init(|| self.compile()).as_ref()?;
        executable.capture(Some(&case.name), settings).map_err(|error| error.to_string())
    }
}
