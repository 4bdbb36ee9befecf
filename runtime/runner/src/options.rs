//! The options of a run. Each is declared once, for the command line and for built executables.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// Where scripts write by default. It is created on the first write.
pub const DEFAULT_DATA_DIRECTORY: &str = "gml2rs-data";

/// Which `--help` lists an option. A built executable accepts every option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// `gml2rs run`, `gml2rs compare` and built executables.
    Shared,
    Executable,
    /// Set by the command line or by tests.
    Internal,
}

/// The command-line form of one field of [`RunOptions`].
pub struct OptionSpec {
    /// Without the leading `--`.
    pub name: &'static str,
    /// `None` for a flag, which takes no value.
    pub value_name: Option<&'static str>,
    pub help: &'static str,
    pub visibility: Visibility,
    pub is_repeatable: bool,
    set: fn(&mut RunOptions, &OsStr) -> Result<(), &'static str>,
    get: fn(&RunOptions) -> Vec<OsString>,
}

impl OptionSpec {
    /// Stores one occurrence of the option in `options`. A flag ignores `value`.
    pub fn apply(&self, options: &mut RunOptions, value: &OsStr) -> Result<(), String> {
        (self.set)(options, value).map_err(|expected| {
            format!("`--{}` expects {expected}, but got `{}`", self.name, value.display())
        })
    }
}

/// The type of a field of [`RunOptions`].
trait OptionValue {
    const IS_REPEATABLE: bool = false;

    /// The error describes the expected value.
    fn set_value(&mut self, value: &OsStr) -> Result<(), &'static str>;

    /// Returns one value for each occurrence of the option.
    fn get_values(&self) -> Vec<OsString>;
}

impl OptionValue for bool {
    fn set_value(&mut self, _: &OsStr) -> Result<(), &'static str> {
        *self = true;
        Ok(())
    }

    fn get_values(&self) -> Vec<OsString> {
        Vec::from_iter(self.then(OsString::new))
    }
}

impl OptionValue for Option<u64> {
    fn set_value(&mut self, value: &OsStr) -> Result<(), &'static str> {
        *self = Some(value.to_string_lossy().parse().or(Err("an unsigned 64-bit integer"))?);
        Ok(())
    }

    fn get_values(&self) -> Vec<OsString> {
        self.iter().map(|number| number.to_string().into()).collect()
    }
}

impl OptionValue for Option<PathBuf> {
    fn set_value(&mut self, value: &OsStr) -> Result<(), &'static str> {
        if value.is_empty() {
            return Err("a path");
        }
        *self = Some(value.into());
        Ok(())
    }

    fn get_values(&self) -> Vec<OsString> {
        self.iter().map(OsString::from).collect()
    }
}

impl OptionValue for Vec<String> {
    const IS_REPEATABLE: bool = true;

    fn set_value(&mut self, value: &OsStr) -> Result<(), &'static str> {
        self.push(value.to_str().ok_or("UTF-8 text")?.to_owned());
        Ok(())
    }

    fn get_values(&self) -> Vec<OsString> {
        self.iter().map(OsString::from).collect()
    }
}

/// Defines [`RunOptions`] and [`OPTION_SPECS`]. Each doc comment is the option's help.
///
/// This crate is linked into every built executable, so it does not derive from clap, which would
/// add to each first build and each link.
macro_rules! define_options {
    ($(
        $(#[doc = $help:literal])+
        $field:ident: $type:ty = $visibility:ident($name:literal $(, $value_name:literal)?),
    )*) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct RunOptions {
            $($(#[doc = $help])+ pub $field: $type,)*
        }

        pub static OPTION_SPECS: &[OptionSpec] = &[$(OptionSpec {
            name: $name,
            value_name: [$($value_name)?].first().copied(),
            help: concat!($($help),+).trim_ascii(),
            visibility: Visibility::$visibility,
            is_repeatable: <$type>::IS_REPEATABLE,
            set: |options, value| options.$field.set_value(value),
            get: |options| options.$field.get_values(),
        }),*];
    };
}

define_options! {
    /// Run exactly this many frames [default: until no script waits]
    frames: Option<u64> = Shared("frames", "N"),
    /// Seed the random numbers
    seed: Option<u64> = Shared("seed", "N"),
    /// How much memory scripts may use, in MiB [default: 1024]
    memory_limit_mib: Option<u64> = Shared("memory-limit", "MIB"),
    /// Call this function of each mod, such as `weapon_fire`, on a mock instance; may be repeated
    calls: Vec<String> = Shared("call", "NAME"),
    /// Write the host calls to this file
    record_file: Option<PathBuf> = Shared("record", "FILE"),
    /// Load every mod, call every function, and count how they end [frames: 300]
    call_all: bool = Shared("all"),
    /// With `--all`: the timeout of a call or a frame, in milliseconds [default: 1000]
    timeout_ms: Option<u64> = Shared("time-limit", "MS"),
    /// The directory that file functions may read [default: the executable's directory]
    read_directory: Option<PathBuf> = Executable("folder", "DIR"),
    /// The directory that file functions may write [default: gml2rs-data]
    data_directory: Option<PathBuf> = Executable("data", "DIR"),
    /// Write the final state of globals and instances to this file
    state_file: Option<PathBuf> = Internal("state", "FILE"),
    /// The timeouts of `--all`, which are replayed if the file exists, and recorded otherwise
    timeout_file: Option<PathBuf> = Internal("timeout-file", "FILE"),
    /// Make time and entropy the same on every run
    virtual_clock: bool = Internal("virtual-clock"),
    /// Collect garbage at every safepoint, to detect a missing root
    collect_at_every_chance: bool = Internal("collect-at-every-chance"),
    /// Before each frame, save the world, load the save into a snapshot from the start, and write
    /// the checksum to the state file
    save_every_frame: bool = Internal("save-every-frame"),
    /// Files with errors were omitted from the bundle, so the run cannot succeed
    has_omitted_files: bool = Internal("has-omitted-files"),
}

impl RunOptions {
    /// Returns the arguments that make a built executable run with these options.
    pub fn to_arguments(&self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        for spec in OPTION_SPECS {
            for value in (spec.get)(self) {
                arguments.push(format!("--{}", spec.name).into());
                arguments.extend(spec.value_name.map(|_| value));
            }
        }
        arguments
    }
}
