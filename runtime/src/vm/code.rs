//! Executable programs, compiled or interpreted, and the bundles that they come in.

use super::State;
use crate::error::Error;
use crate::program::image::{Asset, AssetKind, Image, Source};
use crate::program::project::ProjectData;
use crate::value::Value;
use std::sync::Arc;

/// Every GML function has this form, whatever runs it.
pub type Entry = fn(&[Value], &mut State) -> Value;

pub struct CompiledProgram {
    pub image: Image<'static>,
    /// One for each of the image's functions.
    pub entries: &'static [Entry],
    /// The classes that have late fields, each with the names of those.
    pub late_fields: &'static [(u32, &'static [u32])],
}

pub trait InterpretedProgram: Send + Sync {
    fn with_image(&self, receive: &mut dyn FnMut(&Image<'_>));

    /// Does what an `Entry` does, for the image's function number `function`.
    fn run(&self, function: u32, arguments: &[Value], world: &mut State) -> Value;

    /// Set if no bundle holds the program, so that a save has to.
    fn source(&self) -> Option<Source<'_>>;
}

#[derive(Clone)]
pub enum Program {
    Compiled(&'static CompiledProgram),
    Interpreted(Arc<dyn InterpretedProgram>),
}

impl Program {
    pub fn with_image<T>(&self, read: impl FnOnce(&Image<'_>) -> T) -> T {
        match self {
            Program::Compiled(program) => read(&program.image),
            Program::Interpreted(program) => {
                let (mut read, mut result) = (Some(read), None);
                program.with_image(&mut |image| result = read.take().map(|read| read(image)));
                result.expect("an interpreter passes its image once")
            }
        }
    }
}

/// A script, a mod, a mod folder or a project, ready for [`World::load`](crate::World::load).
#[derive(Clone, Default)]
pub struct Bundle {
    #[doc(hidden)]
    pub programs: Vec<Program>,
    /// Indexes `programs`.
    #[doc(hidden)]
    pub startup: Vec<usize>,
    #[doc(hidden)]
    pub assets: Vec<Asset>,
    /// The path and text of each command file that a mod may run.
    #[doc(hidden)]
    pub command_files: Vec<(String, String)>,
    /// Lines such as `/unloadmod`, each with how many of `startup` come before it.
    #[doc(hidden)]
    pub commands: Vec<(usize, String)>,
    /// What the world that loads it gets as its interpreter.
    #[doc(hidden)]
    pub interpreter: Option<crate::vm::code::Interpreter>,
    #[doc(hidden)]
    pub project: Option<Arc<ProjectData>>,
}

impl Bundle {
    /// For generated code. An asset is its name, its kind, and its parent's name or `""`.
    #[doc(hidden)]
    pub fn compiled(
        programs: &[&'static CompiledProgram],
        startup: &[usize],
        assets: &[(&str, AssetKind, &str)],
    ) -> Bundle {
        let asset = |&(name, kind, parent): &(&str, AssetKind, &str)| Asset {
            name: name.to_owned(),
            kind,
            parent: (!parent.is_empty()).then(|| parent.to_owned()),
        };
        Bundle {
            programs: programs.iter().copied().map(Program::Compiled).collect(),
            startup: startup.to_vec(),
            assets: assets.iter().map(asset).collect(),
            ..Bundle::default()
        }
    }

    /// For generated code.
    #[doc(hidden)]
    pub fn with_project(self, data: ProjectData) -> Bundle {
        Bundle { project: Some(Arc::new(data)), ..self }
    }

    /// For generated code.
    #[doc(hidden)]
    pub fn with_commands(self, files: &[(&str, &str)], commands: &[(usize, &str)]) -> Bundle {
        Bundle {
            command_files: files.iter().map(|&(path, text)| (path.into(), text.into())).collect(),
            commands: commands.iter().map(|&(position, line)| (position, line.into())).collect(),
            ..self
        }
    }
}

pub type Interpreter = Arc<dyn Fn(&Source<'_>) -> Result<Program, Error> + Send + Sync>;
