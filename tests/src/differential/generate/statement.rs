//! Statements: assignments, loops, `switch`, `try`, waits and forks.

use super::expression::Flavour;
use super::function::Holds;
use super::{Generator, show};
use crate::differential::program::statement;
use std::ops::Range;

const MAX_DEPTH: u32 = 3;
const MAX_LOOPS: u32 = 2;

impl Generator {
    pub(super) fn block(&mut self, count: Range<u8>) -> String {
        self.body.depth += 1;
        let mut block: Vec<_> = (0..self.rng.u8(count)).map(|_| self.statement()).collect();
        // Resuming inside each kind of statement is code of its own.
        if self.suspends && !self.body.call_free && self.chance(30) {
            let wait = self.wait();
            block.insert(self.rng.usize(..=block.len()), wait);
        }
        self.body.depth -= 1;
        block.into_iter().map(statement).collect()
    }

    fn statement(&mut self) -> String {
        self.body.work += self.body.runs();
        let nests =
            self.body.depth < MAX_DEPTH && self.chance(if self.body.depth < 2 { 45 } else { 22 });
        let (call_free, may_loop) = (self.body.call_free, self.body.loops < MAX_LOOPS);
        match (nests, self.rng.u8(..20)) {
            (true, 0..4) => self.switch(),
            (true, 4..7) if !call_free && may_loop => self.repeated(|this| this.block(1..3)),
            (true, 7..9) if !call_free && may_loop => self.generate_call_free_loop(),
            (true, 9..13) if !call_free => self.try_statement(),
            (true, 13..17) if !call_free && self.suspends => self.fork(),
            (true, _) => self.branch(),
            (false, _) if call_free => self.assignment(),
            (false, 0..4) if self.suspends => self.wait(),
            (false, 0 | 4 | 5) => {
                let flavour = self.flavour();
                let value = self.number(flavour, 3);
                if self.chance(20) { format!("trace(typeof({value}));") } else { show(&value) }
            }
            (false, 6..9) => self.object_change(),
            (false, 12) if self.chance(50) => self.structure_change(),
            (false, 13) => self.stores(),
            (false, 14 | 15) => self.indirect_change(),
            (false, 9..12) => self.allocation(),
            (false, _) => self.assignment(),
        }
    }

    fn fork(&mut self) -> String {
        let (fork, wait) = (self.rationed_fork(), statement(self.wait()));
        let copy = self.block(1..3) + &self.show_locals();
        match !self.body.in_finally && self.chance(70) {
            true => format!("if {fork} {{\n{wait}{copy}{}}}", statement("exit;")),
            false => format!("if {fork} {{\n{copy}{wait}}}"),
        }
    }

    fn wait(&mut self) -> String {
        let frames = if self.chance(80) {
            self.word("0 1 1 2 1.5").to_owned()
        } else {
            self.condition() + " & 3"
        };
        format!("wait ({frames});")
    }

    fn assignment(&mut self) -> String {
        let to_heap = !self.body.pure && self.chance(if self.body.call_free { 50 } else { 30 });
        let flavour = if to_heap && self.chance(70) { Flavour::Loose } else { self.flavour() };
        let place = match self.rng.u8(..28) {
            0 => return format!("{} = {};", self.variable(Holds::Anything), self.anything()),
            1 => return format!("{} = {};", self.variable(Holds::Object), self.object()),
            2 => {
                return format!(
                    "{} = {};",
                    self.variable(Holds::Array),
                    self.variable(Holds::Array)
                );
            }
            4 | 5 if !self.body.pure => {
                return format!("{} = {};", self.array_holder(), self.variable(Holds::Array));
            }
            6 => return self.late_local(),
            7 if !self.body.pure && !self.body.in_class => {
                return format!(
                    "{} = {};",
                    self.global("thing", Self::constant_object),
                    self.object()
                );
            }
            // A store of something that the collector must know of.
            3 if !self.body.pure => {
                return format!("{}.{};", self.object(), self.reference_store());
            }
            _ if to_heap => self.heap_place(true),
            _ => self.variable(Holds::Number(flavour)),
        };
        match (self.rng.u8(..20), flavour) {
            (0..9, _) | (_, Flavour::Bool) => format!("{place} = {};", self.number(flavour, 2)),
            (9 | 10, _) => format!("{place}{};", self.word("++ --")),
            (11, _) => format!("{place} {} {};", self.word("%= %= /="), self.divisor(flavour, 1)),
            (12..16, Flavour::Integer) => {
                format!("{place} {} {};", self.word("&= |= ^="), self.number(flavour, 1))
            }
            _ => format!("{place} {} {};", self.word("+= += -= *="), self.number(flavour, 1)),
        }
    }

    fn reference_store(&mut self) -> String {
        match self.rng.u8(..3) {
            0 => format!("next = {}", self.variable(Holds::Array)),
            1 => format!("next = {}", self.text(0)),
            _ => format!("next = {}", self.object()),
        }
    }

    /// Makes a string or an array, and keeps it in a local or in something older.
    pub(super) fn allocation(&mut self) -> String {
        let number = |this: &mut Self| this.number(Flavour::Loose, 0);
        match self.rng.u8(..12) {
            0..3 => format!("{} += {};", self.variable(Holds::Text), self.piece()),
            3 => format!("{} = {};", self.variable(Holds::Text), self.text(1)),
            4 => format!("{} += {};", self.global("log", Self::text_literal), self.piece()),
            5 | 6 => format!("{} = [{}];", self.variable(Holds::Array), self.list(5, number)),
            7 => format!(
                "array_push({}, {});",
                self.variable(Holds::Array),
                self.number(Flavour::Loose, 1)
            ),
            8 => format!(
                "{} = {};",
                self.global("list", Self::array_literal),
                self.variable(Holds::Array)
            ),
            9 => format!(
                "{}[{}] = {};",
                self.variable(Holds::Anything),
                self.small_index(1),
                number(self)
            ),
            _ => {
                let bag = self.global("bag", |_| "[]".to_owned());
                format!("{bag}[{}] = [{}, {}];", self.small_index(3), self.text(1), number(self))
            }
        }
    }

    fn jump(&mut self) -> Option<String> {
        match self.rng.u8(..10) {
            0..6 if self.body.may_jump => Some(self.word("break; continue; continue;").to_owned()),
            6..8 if self.body.may_return && !self.body.in_finally => {
                let flavour = self.flavour();
                Some(format!("return {};", self.number(flavour, 1)))
            }
            8 if self.body.in_try => Some(format!("throw {};", self.number(Flavour::Loose, 1))),
            _ => None,
        }
    }

    /// A block that runs only sometimes, so it may jump, or make a guard fail.
    fn arm(&mut self) -> String {
        let call_free = self.body.call_free;
        self.body.call_free &= self.body.pure || self.chance(70);
        let mut arm = self.block(1..3);
        self.body.call_free = call_free;
        if self.chance(35) {
            arm.extend(self.jump().map(statement));
        }
        arm
    }

    fn branch(&mut self) -> String {
        let branch = format!("if ({}) {{\n{}}}", self.condition(), self.arm());
        match self.rng.u8(..6) {
            0 | 1 => format!("{branch} else {{\n{}}}", self.arm()),
            2 => format!("{branch} else if ({}) {{\n{}}}", self.condition(), self.arm()),
            _ => branch,
        }
    }

    fn switch(&mut self) -> String {
        let on_text = self.chance(12);
        let subject = match self.rng.u8(..8) {
            0 => self.anything(),
            1..4 if on_text => self.character(),
            _ if on_text => self.text(0),
            1 => format!(
                "({}) {}",
                self.small_index(3),
                self.pick(&["+ 0.000001", "/ 2", "* -1", "+ 4294967296"])
            ),
            2 | 3 => self.number(Flavour::Loose, 0),
            4 => self.heap_place(false),
            _ => self.small_index(3),
        };
        let mut labels: Vec<&str> = match self.rng.u8(..6) {
            _ if on_text => vec!["\"\"", "\"a\"", "\"ab\"", "\"12\"", "\"é\""],
            0 => vec!["E.zero", "E.one", "E.two", "E.five", "E.minus"],
            1 => vec!["1", "\"12\"", "0.5", "undefined", "E.two", "0"],
            _ => vec!["0", "1", "2", "3", "-1"],
        };
        self.rng.shuffle(&mut labels);
        let mut heads: Vec<_> =
            labels[..self.rng.usize(3..5)].iter().map(|label| format!("case {label}:")).collect();
        if self.chance(60) {
            heads.insert(self.rng.usize(..=heads.len()), "default:".to_owned());
        }
        self.body.depth += 1;
        let mut arms = String::new();
        for head in heads {
            let mut body = self.block(0..2);
            match self.rng.u8(..10) {
                0..5 => body += &statement("break;"),
                5 => body.extend(self.jump().map(statement)),
                _ => {}
            }
            arms += &statement(format!("{head}\n{body}"));
        }
        self.body.depth -= 1;
        format!("switch ({subject}) {{\n{arms}}}")
    }

    /// Usually prints the error in `e`, with its line and the calls that led to it.
    pub(super) fn report_caught(&mut self, label: &str) -> String {
        // An error that nothing reads is not even made.
        let error = if self.chance(85) { "e" } else { "0" };
        statement(show(&format!("{label:?}, {error}")))
    }

    fn try_statement(&mut self) -> String {
        let in_try = std::mem::replace(&mut self.body.in_try, true);
        let mut tried = self.block(1..3);
        if self.chance(60) {
            let flavour = self.flavour();
            let (place, value) = (self.variable(Holds::Number(flavour)), self.number(flavour, 1));
            let failing = match self.rng.u8(..5) {
                0 => format!("{}[{} + 3]", self.variable(Holds::Array), self.small_index(3)),
                1 => format!("{}.extra", self.object()),
                2 => format!("(1 - {})", self.variable(Holds::Anything)),
                _ => format!("(7 {} ({}))", self.word("div mod"), self.small_index(1)),
            };
            tried +=
                &statement(format!("{place} = {value} + {failing} * {};", self.number(flavour, 1)));
        }
        if self.chance(40) {
            tried.extend(
                self.jump().map(|jump| statement(format!("if ({}) {jump}", self.condition()))),
            );
        }
        self.body.in_try = in_try;
        let mut text = format!("try {{\n{tried}}}");
        let has_finally = self.chance(45);
        if !has_finally || self.chance(75) {
            let (report, handler) = (
                self.report_caught("caught"),
                if self.chance(50) { self.arm() } else { String::new() },
            );
            text += &format!(" catch (e) {{\n{report}{handler}}}");
        }
        if has_finally {
            let outer = (self.body.may_jump, self.body.in_finally);
            (self.body.may_jump, self.body.in_finally) = (false, true);
            text += &format!(" finally {{\n{}}}", self.block(1..2));
            (self.body.may_jump, self.body.in_finally) = outer;
        }
        text
    }

    fn store(&mut self) -> String {
        let (place, op) = (self.heap_place(true), self.word("= += -= *="));
        statement(format!("{place} {op} {};", self.number(Flavour::Loose, 1)))
    }

    /// Several stores in a row, which can share their guards.
    pub(super) fn stores(&mut self) -> String {
        let outer = std::mem::replace(&mut self.body.call_free, true);
        let stores = [self.store(), self.block(0..2), self.store(), self.store()].concat();
        self.body.call_free = outer;
        stores
    }

    /// A loop that reads or writes the heap, and that calls nothing on its usual path.
    pub(super) fn generate_call_free_loop(&mut self) -> String {
        self.repeated(|this| {
            let outer = std::mem::replace(&mut this.body.call_free, true);
            let store = if this.chance(35) { this.use_then_replace() } else { this.store() };
            let (before, after) = (this.block(0..3), this.block(0..2));
            this.body.call_free = outer;
            before + &store + &after
        })
    }

    /// A loop or a `with` that runs what `body` writes about five times at most.
    pub(super) fn repeated(&mut self, body: impl FnOnce(&mut Self) -> String) -> String {
        let outer = (self.body.may_jump, self.body.scopes, self.body.counters.len());
        let (i, count) = (self.body.fresh("i"), self.rng.u8(2..6));
        let kind = self.rng.u8(..20);
        let (head, tail) = match kind {
            0 => (format!("var {i} = -1;\nrepeat ({count}) {{\n{i}++;\n"), "}".to_owned()),
            1 | 2 => (self.bounded_head(&i), "}".to_owned()),
            3..6 => (format!("for (var {i} = 0; {i} < {count}; {i}++) {{\n"), "}".to_owned()),
            6 => (format!("for (var {i} = {count} - 1; {i} >= 0; {i}--) {{\n"), "}".to_owned()),
            7 => (format!("var {i} = -1;\nwhile (++{i} < {count}) {{\n"), "}".to_owned()),
            8 => (
                format!("var {i} = -1;\ndo {{\n{i} += 1;\n"),
                format!("}} until ({i} >= {count} - 1);"),
            ),
            9 | 10 => {
                let array = self.variable(Holds::Array);
                let head = format!("for (var {i} = 0; {i} < array_length({array}); {i} += 1) {{\n");
                (format!("{head}if ({i} > 4) break;\n"), "}".to_owned())
            }
            11..14 => (self.guarded_head(&i), "}".to_owned()),
            14 if self.chance(40) => {
                (format!("repeat (({}) - 1) {{\n", self.small_index(3)), "}".to_owned())
            }
            14 => {
                (format!("repeat ({}) {{\n", self.word("0 1 2.5 3 4 E.two true")), "}".to_owned())
            }
            _ => (format!("with ({}) {{\n", self.with_target()), "}".to_owned()),
        };
        match kind {
            0..14 => self.body.counters.push(i),
            14 => {}
            _ => self.body.scopes = [true, self.body.scopes[0]],
        }
        (self.body.may_jump, self.body.loops) = (true, self.body.loops + 1);
        let body = body(self);
        self.body.loops -= 1;
        (self.body.may_jump, self.body.scopes) = (outer.0, outer.1);
        self.body.counters.truncate(outer.2);
        statement(head + &body + &tail)
    }

    /// A whole counter that runs up or down to a bound that need not be whole.
    fn bounded_head(&mut self, i: &str) -> String {
        let bound = self.body.fresh("bound");
        let value = match self.chance(60) {
            true => {
                let gap = self.word("0.0 0.5 0.000009 0.000011 (-0.000009) (-0.000011)");
                format!("({}) + {gap}", self.small_index(3))
            }
            false => self.number(Flavour::Real, 1),
        };
        let (start, test, step) =
            self.pick(&[(0, "<", "++"), (0, "<=", "++"), (4, ">", "--"), (4, ">=", "--")]);
        format!(
            "var {bound} = {value};\nfor (var {i} = {start}; {i} {test} {bound}; {i}{step}) {{\n\
             if ({i} > 4 || {i} < 0) break;\n"
        )
    }

    /// A loop on a variable that starts anywhere and that the body may change. `guard` ends it.
    fn guarded_head(&mut self, guard: &str) -> String {
        let flavour = self.pick(&[Flavour::Whole, Flavour::Whole, Flavour::Real, Flavour::Integer]);
        let (counter, start) = (self.variable(Holds::Number(flavour)), self.number(flavour, 0));
        let (test, step) = self.pick(&[
            ("<", "+"),
            ("<=", "+"),
            ("<=", "+"),
            (">", "-"),
            (">=", "-"),
            ("!=", "+"),
        ]);
        let bound = match self.chance(60) {
            true => format!("{start} {step} {}", self.word("3 20 40")),
            false => self.number(flavour, 1),
        };
        let by = self.word("1 1 2 16 17 0.5");
        format!(
            "var {guard} = -1;\n\
             for ({counter} = {start}; {counter} {test} {bound}; {counter} {step}= {by}) {{\n\
             {guard} += 1;\nif ({guard} > 4) break;\n"
        )
    }
}
