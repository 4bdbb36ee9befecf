//! The numbers by which a save refers to programs, functions and heap objects.

use super::bytes::get_indexed;
use super::{Reader, Writer};
use crate::error::Result;
use crate::program::script_indexes::FIRST_INDEX;
use crate::value::{FunctionId, ProgramId, Value};
use crate::vm::State;
use crate::vm::function_matching::FunctionKey;

/// What the save's numbers stand for in the world.
#[derive(Default)]
pub(crate) struct ResolvedNumbers<'a> {
    /// `None` for one that the game lacks, and the save can do without.
    pub programs: Vec<Option<ProgramId>>,
    /// The name at each script index.
    pub names: Vec<&'a str>,
    /// The replaced code that the save needs.
    pub woken: Vec<ProgramId>,
}

impl Writer<'_> {
    pub fn choice<T: PartialEq>(&mut self, choices: &[T], chosen: T) {
        self.count(choices.iter().position(|it| *it == chosen).expect("the choices are complete"));
    }

    pub(crate) fn program(&mut self, program: ProgramId) {
        self.choice(&self.w.linked.started, program);
    }

    pub fn function(&mut self, function: FunctionId) {
        self.number(self.w.linked.scripts.index(function) - FIRST_INDEX);
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn program(&mut self) -> Result<Option<ProgramId>> {
        let number: usize = self.number()?;
        get_indexed(&self.found.programs, number, "program")
    }

    /// The function, or its name if the game lacks it.
    pub fn function(&mut self) -> Result<std::result::Result<FunctionId, &'a str>> {
        let position: usize = self.number()?;
        let name = get_indexed(&self.found.names, position, "function")?;
        Ok(self.w.script_function(position as i64 + i64::from(FIRST_INDEX)).ok_or(name))
    }

    /// Makes code that a reload has replaced fit to run again.
    pub fn wake(&mut self, old: ProgramId) -> Result<()> {
        let w = &mut self.w;
        let program = w.linked.latest(old);
        if program == old || self.found.woken.contains(&old) {
            return Ok(());
        }
        self.found.woken.push(old);
        let functions = w.linked.programs[old.index()].functions();
        let known =
            functions.clone().map(|it| FunctionKey { is_removed: false, ..w.get_function_key(it) });
        for (position, new) in w.match_functions(&known.collect::<Vec<_>>(), program) {
            let function = functions.start() + position as u32;
            if !w.linked.scripts.has_index(function) {
                w.linked.scripts.share(function, new);
            }
        }
        functions.for_each(|function| w.linked.scripts.ensure(function));
        Ok(w.relink(old)?)
    }
}

pub(crate) struct VisitedObjects {
    pub values: Vec<Value>,
    /// By offset in the arena: one more than the number, or 0.
    pub numbers: Vec<u32>,
    /// The next part, which is written with this one.
    pub contents: Vec<u8>,
}

impl VisitedObjects {
    pub fn new(w: &State) -> VisitedObjects {
        VisitedObjects {
            values: Vec::new(),
            numbers: vec![0; w.heap.words.len()],
            contents: Vec::new(),
        }
    }

    pub fn number(&mut self, value: Value) -> u32 {
        let number = &mut self.numbers[value.payload() as usize];
        if *number == 0 {
            self.values.push(value);
            *number = self.values.len() as u32;
        }
        *number - 1
    }
}
