//! Writes small programs that aim at the optimiser.
//!
//! Every program ends soon and stays small. Loops have a fixed count or a guard, a function calls
//! only those before it, and forks and instances are rationed. A string reaches only the variables
//! meant for one, and grows only by short pieces. The index of a write is always small.

mod expression;
mod function;
mod indirect;
mod misprediction;
mod object;
mod statement;
mod structure;

use super::Program;
use super::program::statement;
use fastrand::Rng;
use function::{Body, Callable};
use object::Objects;
use std::collections::BTreeMap;

/// What the program prints when an error ends one of its main parts early.
pub const CUT_SHORT: &str = "cut short";
/// What it prints when one reaches its end.
pub const FINISHED: &str = "finished";

struct Generator {
    rng: Rng,
    legacy: bool,
    is_mod: bool,
    /// The chance, in percent, that a number is an extreme one.
    extremes: u8,
    /// Whether the program may wait and fork. Code that cannot gets other fast paths.
    suspends: bool,
    objects: Objects,
    /// The functions and constructors, as text.
    definitions: String,
    functions: Vec<Callable>,
    /// Each global that is used, with its first value.
    globals: BTreeMap<&'static str, String>,
    /// The function being written.
    body: Body,
}

/// The same seed always gives the same program. An odd `seed` gives one that breaks predictions.
pub fn generate(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    // Mods get fewer fast paths than scripts, and other ones.
    let (suffix, legacy, header) = match rng.u8(..10) {
        0..5 => (".ntgml", false, ""),
        5 => (".mod.ntgml", false, ""),
        6..8 => (".gml", true, "#pragma gml 1\n"),
        _ => (".mod.gml", true, ""),
    };
    let mut generator = Generator {
        legacy,
        is_mod: suffix.starts_with(".mod"),
        extremes: [3, 12, 35][rng.usize(..3)],
        suspends: rng.u8(..3) == 0,
        objects: Objects::new(&mut rng, legacy),
        definitions: String::new(),
        functions: Vec::new(),
        globals: BTreeMap::new(),
        body: Body::default(),
        rng,
    };
    let text = match seed % 2 {
        0 => generator.program(),
        _ => generator.generate_mispredicted_program(),
    };
    Program { suffix, marked: header.to_owned() + &text }
}

/// Prints values exactly: JSON tells `1.0`, `1`, `true` and `-0.0` apart, and keeps every digit.
fn show(values: &str) -> String {
    format!("trace(json_stringify([{values}]));")
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    /// One of the words, which spaces separate.
    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    fn list(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        (0..count).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    fn global(&mut self, name: &'static str, first: impl FnOnce(&mut Self) -> String) -> String {
        if !self.globals.contains_key(name) {
            let first = first(self);
            self.globals.insert(name, first);
        }
        format!("global.{name}")
    }

    fn program(&mut self) -> String {
        self.define_constructors();
        if self.chance(45) {
            self.define_pure_function();
        }
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            self.define_function();
        }
        self.define_step();
        let main = self.main();
        let mut start =
            statement("enum E { zero, one, two, five = 5, minus = -3, big = 2147483648 }");
        if self.chance(6) {
            let epsilon = self.word("0 0.001 0.5 0.99");
            start += &statement(format!("math_set_epsilon({epsilon});"));
        }
        // A constructor's body may use the other globals, so those that hold objects come last.
        let (objects, others): (Vec<_>, Vec<_>) =
            self.globals.iter().partition(|(name, _)| name.starts_with("thing"));
        for (name, first) in others.into_iter().chain(objects) {
            start += &statement(format!("global.{name} = {first};"));
        }
        let definitions = &self.definitions;
        match self.legacy {
            true => format!("{start}{main}{definitions}"),
            false => format!("{definitions}{start}{main}"),
        }
    }

    /// A few parts that each survive an error in the others, then every variable's value.
    fn main(&mut self) -> String {
        self.body = Body::default();
        if self.chance(4) {
            // The interpreters keep a function's first locals apart from the rest.
            let spare: Vec<_> = (0..27).map(|index| format!("spare{index} = 0")).collect();
            self.body.declarations = statement(format!("var {};", spare.join(", ")));
        }
        let mut parts = String::new();
        for _ in 0..self.pick(&[1, 1, 2]) {
            let work = match self.rng.u8(..10) {
                0..4 => self.generate_call_free_loop(),
                4..7 => self.repeated(|this| this.block(1..4)),
                _ => self.block(2..4),
            };
            let work = work + &self.calls_of_unused();
            let finished = statement(format!("trace({FINISHED:?});"));
            let report = self.report_caught(CUT_SHORT);
            parts += &statement(format!("try {{\n{work}{finished}}} catch (e) {{\n{report}}}"));
        }
        parts += &self.run_steps();
        parts += &self.show_locals();
        let globals: Vec<_> = self.globals.keys().map(|name| format!("global.{name}")).collect();
        parts += &statement(show(&globals.join(", ")));
        parts += &self.show_instances();
        parts += &self.show_structures();
        std::mem::take(&mut self.body.declarations) + &parts
    }
}
