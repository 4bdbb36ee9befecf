//! The library's parts of a save.

use super::collections::structures;
use super::io::buffer;
use super::math::random;
use super::time::{clock, time_sources};
use super::{Function, LibraryState, Role, with_role};
use crate::error::Result;
use crate::vm::State;
use crate::vm::hooks::Subsystem;
use crate::vm::serialization::{Part, Reader, Writer};

pub(crate) const PARTS: &[Part] = &[
    random::RANDOM,
    clock::CLOCK,
    SETTINGS,
    super::termination::TERMINATION,
    structures::STRUCTURES,
    structures::STRING_PRIORITIES,
    buffer::BUFFERS,
    super::untyped_handles::UNTYPED_HANDLES,
    time_sources::TIME_SOURCES,
    time_sources::TIME_SOURCE_RESTARTS,
    #[cfg(feature = "dates")]
    TIME_ZONE,
    #[cfg(feature = "files")]
    super::io::files::FILES,
    #[cfg(feature = "files")]
    super::io::files::FILE_UPDATES,
];

const SETTINGS: Part = Part {
    name: "settings",
    write: |out| {
        let library = &out.w.library;
        out.put(&library.transforms);
        out.put(&library.collector);
        out.list(library.hashed_names.0.iter().map(|name| name.text()), Writer::string);
    },
    read: |input| {
        (input.w.library.transforms, input.w.library.collector) = (input.get()?, input.get()?);
        for name in input.list(Reader::string)? {
            super::collections::name_hashes::assign_number(&mut input.w, name)?;
        }
        Ok(())
    },
};

#[cfg(feature = "dates")]
const TIME_ZONE: Part = Part {
    name: "dates",
    write: |out| {
        if out.w.library.uses_utc {
            out.put(&true);
        }
    },
    read: |input| {
        input.w.library.uses_utc = !input.at_end() && input.get()?;
        Ok(())
    },
};

impl State {
    /// Drops all that scripts have left in the library, and keeps the host's settings.
    pub(crate) fn reset_library(&mut self) {
        let old = std::mem::replace(&mut self.library, LibraryState::new(&mut self.heap));
        self.library.timer = old.timer;
        self.library.random = old.random;
        #[cfg(feature = "files")]
        self.library.files.keep_folders(old.files);
    }
}

/// The roles that tell apart functions of one GML name.
const MEANINGS: [&[Role]; 3] = [
    &[Role::Everyone, Role::ModApi, Role::GameMaker, Role::Compiler],
    &[Role::Mods],
    &[Role::Legacy],
];

pub(crate) fn write_function(out: &mut Writer<'_>, rust_name: &str) {
    let function = super::by_rust_name(rust_name).expect("it was linked by this name");
    out.text(function.name());
    out.count(MEANINGS.iter().take_while(|roles| !roles.contains(&function.role)).count());
}

/// The GML name, and the function if this build has it.
pub(crate) fn read_function<'a>(
    input: &mut Reader<'a>,
) -> Result<(&'a str, Option<&'static Function>)> {
    let (name, roles) = (input.text()?, input.choice(&MEANINGS)?);
    let function = roles.iter().find_map(|role| with_role(name, *role));
    // The others that the compiler calls trust their arguments, and no script can hold one.
    let is_value =
        |it: &&Function| it.role != Role::Compiler || **it == super::def::default_to_string;
    Ok((name, function.filter(is_value)))
}
