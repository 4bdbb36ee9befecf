//! Functions, their variables, and calls of them.

use super::expression::Flavour;
use super::{Generator, show};
use crate::differential::program::statement;

/// About how many statements one call of any function may run.
const MAX_WORK: u32 = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// Never a string, and at most briefly anything but a number.
    Number(Flavour),
    /// A parameter that is as small as a loop's counter, and is used like one.
    Index,
    Text,
    /// Values of every type in turn.
    Anything,
    Array,
    Object,
}

#[derive(Clone)]
pub struct Callable {
    pub name: String,
    pub parameters: Vec<Holds>,
    pub work: u32,
    pub called: bool,
    pub pure: bool,
}

/// What is known at the point that is being written in a function.
#[derive(Default)]
pub struct Body {
    pub variables: Vec<(String, Holds)>,
    pub declarations: String,
    /// The counters of the enclosing loops, which stay in `0..5`.
    pub counters: Vec<String>,
    pub names_made: u32,
    /// How many statements enclose this point, and how many of them are loops.
    pub depth: u32,
    pub loops: u32,
    /// Whether `break` and `continue` have a loop to go to.
    pub may_jump: bool,
    pub may_return: bool,
    pub in_try: bool,
    pub in_finally: bool,
    /// Whether `self` has the objects' fields, and whether `other` has.
    pub scopes: [bool; 2],
    /// Set where the generated code must contain no calls.
    pub call_free: bool,
    /// Set in a function that is to have no effects. It is `call_free` too.
    pub pure: bool,
    /// Set in constructors and methods, which would never end if they made objects freely.
    pub in_class: bool,
    pub work: u32,
}

impl Body {
    /// How often this point may run in one call.
    pub fn runs(&self) -> u32 {
        5u32.pow(self.loops)
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }
}

impl Generator {
    /// A local or parameter of this kind. It is declared if need be.
    pub(super) fn variable(&mut self, holds: Holds) -> String {
        let known = self.body.variables.iter().filter(|(_, it)| *it == holds);
        let known: Vec<String> = known.map(|(name, _)| name.clone()).collect();
        if known.len() > 1 || (known.len() == 1 && self.chance(80)) {
            return self.pick(&known);
        }
        let first = match holds {
            Holds::Array | Holds::Object if !known.is_empty() && self.chance(50) => {
                self.pick(&known)
            }
            _ => self.first_value(holds),
        };
        let name = self.name_for(holds);
        let keyword = if !self.legacy
            && self.body.may_return
            && !self.body.pure
            && holds == Holds::Number(Flavour::Loose)
            && self.chance(40)
        {
            "static"
        } else {
            "var"
        };
        self.body.declarations += &statement(format!("{keyword} {name} = {first};"));
        name
    }

    fn name_for(&mut self, holds: Holds) -> String {
        let name = self.body.fresh(match holds {
            Holds::Number(Flavour::Whole) => "whole",
            Holds::Number(Flavour::Real) => "real",
            Holds::Number(Flavour::Integer) => "bits",
            Holds::Number(Flavour::Bool) => "flag",
            Holds::Number(Flavour::Loose) => "loose",
            Holds::Index => "index",
            Holds::Text => "text",
            Holds::Anything => "any",
            Holds::Array => "array",
            Holds::Object => "object",
        });
        self.body.variables.push((name.clone(), holds));
        name
    }

    /// A value that needs no local.
    fn first_value(&mut self, holds: Holds) -> String {
        match holds {
            Holds::Number(flavour) => self.literal(flavour),
            Holds::Index => "0".to_owned(),
            Holds::Text => self.text_literal(),
            Holds::Anything => self.word("0 \"12\" undefined 2.5 true").to_owned(),
            Holds::Array if self.body.pure || self.chance(30) => {
                self.global("list", Self::array_literal)
            }
            Holds::Array => self.array_literal(),
            Holds::Object if self.body.in_class => "self".to_owned(),
            Holds::Object if self.body.pure || self.chance(30) => {
                self.global("thing", Self::constant_object)
            }
            Holds::Object => self.constant_object(),
        }
    }

    pub(super) fn show_locals(&mut self) -> String {
        // A local that is not shown is dead early, which the optimiser makes use of.
        let mut names: Vec<_> = self.body.variables.iter().map(|(name, _)| name.clone()).collect();
        names.retain(|_| self.chance(90));
        names.chunks(4).map(|names| statement(show(&names.join(", ")))).collect()
    }

    /// Starts a function's body, and gives its parameter list.
    pub(super) fn begin_body(&mut self, parameters: &[Holds]) -> String {
        self.body = Body { may_return: true, ..Body::default() };
        let mut names: Vec<String> = parameters.iter().map(|holds| self.name_for(*holds)).collect();
        let indexes = names.iter().zip(parameters).filter(|(_, holds)| **holds == Holds::Index);
        self.body.counters = indexes.map(|(name, _)| name.clone()).collect();
        if let (Some(last), Some(Holds::Number(flavour))) = (names.last_mut(), parameters.last())
            && !self.legacy
            && self.chance(15)
        {
            *last += &format!(" = {}", self.literal(*flavour));
        }
        names.join(", ")
    }

    /// Statements and a result, after the declarations that they need.
    pub(super) fn finish_body(&mut self, statements: &str) -> String {
        let flavour = self.flavour();
        let result = statement(format!("return {};", self.number(flavour, 2)));
        format!("{}{statements}{result}", std::mem::take(&mut self.body.declarations))
    }

    fn parameters(&mut self) -> Vec<Holds> {
        let parameter = |this: &mut Self| match this.rng.u8(..10) {
            0 => Holds::Array,
            1 => Holds::Object,
            2 => Holds::Anything,
            3..6 => Holds::Index,
            _ => Holds::Number(this.flavour()),
        };
        (0..self.rng.u8(1..4)).map(|_| parameter(self)).collect()
    }

    pub(super) fn define(&mut self, name: &str, list: &str, body: &str) {
        let by_number = self.legacy && !list.is_empty() && self.chance(30);
        self.definitions += &statement(match self.legacy {
            true if by_number => {
                let copy = |(index, name)| format!("var {name} = argument{index};\n");
                let copies: String = list.split(", ").enumerate().map(copy).collect();
                format!("#define {name}\n{copies}{body}")
            }
            true => format!("#define {name}({list})\n{body}"),
            false => format!("function {name}({list}) {{\n{body}}}"),
        });
    }

    fn define_callable(&mut self, parameters: Vec<Holds>, list: &str, statements: &str) {
        let (name, body) = (self.next_name(), self.finish_body(statements));
        self.define(&name, list, &body);
        let Body { work, pure, .. } = self.body;
        self.functions.push(Callable { name, parameters, work, called: false, pure });
    }

    fn next_name(&self) -> String {
        format!("f{}", self.functions.len())
    }

    /// The statements of a function or method that call-free loops can inline.
    pub(super) fn pure_statements(&mut self) -> String {
        (self.body.pure, self.body.call_free) = (true, true);
        self.body.depth += 1;
        self.block(0..3)
    }

    pub(super) fn define_pure_function(&mut self) {
        let parameters = self.parameters();
        let list = self.begin_body(&parameters);
        let statements = self.pure_statements();
        self.define_callable(parameters, &list, &statements);
    }

    pub(super) fn define_function(&mut self) {
        let (name, mut parameters) = (self.next_name(), self.parameters());
        let recursive = self.chance(30);
        if recursive {
            parameters.push(Holds::Number(Flavour::Whole));
        }
        let list = self.begin_body(&parameters);
        let mut statements = match self.rng.u8(..10) {
            0..3 if recursive => self.numeric_recursion(&name, &parameters),
            _ if recursive => self.recursion(&name, &parameters),
            0 => String::new(),
            1..3 => self.stores(),
            3..5 => self.generate_call_free_loop(),
            _ => self.block(1..3),
        };
        if self.chance(8) {
            statements += &statement(show(
                self.pick(&["argument_count, argument[0]", "argument[argument_count - 1]"]),
            ));
        }
        if self.chance(20) {
            statements += &self.show_locals();
        }
        self.define_callable(parameters, &list, &statements);
    }

    /// Starts with a base case, which callers inline.
    fn numeric_recursion(&mut self, name: &str, parameters: &[Holds]) -> String {
        let (depth, _) = self.body.variables.pop().expect("the last parameter is the depth");
        let base = format!("{depth} {} {}", self.word("+ - * /"), self.literal(Flavour::Loose));
        let base = format!("if (!({depth} > 0 && {depth} < 4)) return {base};\n");
        self.body.declarations.insert_str(0, &base);
        self.body.loops += 2;
        self.body.work += self.body.runs();
        let [first, second] = [1, 2].map(|less| {
            let arguments = self.arguments(&parameters[..parameters.len() - 1]);
            format!("{name}({arguments}, {depth} - {less})")
        });
        self.body.loops -= 2;
        statement(format!("return {first} {} {second};", self.word("+ - *")))
    }

    /// Calls itself a few deep, with new objects held before, across and after the call.
    fn recursion(&mut self, name: &str, parameters: &[Holds]) -> String {
        // Nothing may assign to the depth.
        let (depth, _) = self.body.variables.pop().expect("the last parameter is the depth");
        self.body.loops += 1;
        let arguments = self.arguments(&parameters[..parameters.len() - 1]);
        let (before, after) = (self.allocation(), self.block(1..2));
        let (array, held) = (self.variable(Holds::Array), self.variable(Holds::Anything));
        let call = format!("{name}({arguments}, {depth} - 1)");
        let deeper = match self.rng.u8(..3) {
            0 => format!("{} += {call};", self.variable(Holds::Number(Flavour::Loose))),
            1 => format!("{held} = [{array}, {call}, {}];", self.text(1)),
            _ => format!("{array}[1] = {} + {call};", self.number(Flavour::Integer, 1)),
        };
        self.body.loops -= 1;
        let deeper = statement(format!("if ({depth} > 0 && {depth} < 5) {deeper}"));
        statement(before) + &deeper + &after + &statement(show(&format!("{array}, {held}")))
    }

    fn arguments(&mut self, parameters: &[Holds]) -> String {
        let arguments = parameters.iter().map(|holds| match *holds {
            Holds::Number(_) if self.chance(25) => self.number(Flavour::Loose, 1),
            Holds::Number(flavour) => self.number(flavour, 1),
            Holds::Index if self.chance(80) => self.small_index(3),
            Holds::Index => self.word("1.5 (-0.0) E.two true (-1)").to_owned(),
            Holds::Anything => self.anything(),
            holds => self.variable(holds),
        });
        arguments.collect::<Vec<_>>().join(", ")
    }

    /// Counts work that this point is to do, unless there would be too much.
    pub(super) fn affords(&mut self, work: u32) -> bool {
        let total = self.body.work + self.body.runs() * work;
        if total <= MAX_WORK {
            self.body.work = total;
        }
        total <= MAX_WORK
    }

    fn call_of(&mut self, index: usize) -> String {
        self.functions[index].called = true;
        let Callable { name, parameters, .. } = self.functions[index].clone();
        let passed = parameters.len() - usize::from(parameters.len() > 1 && self.chance(3));
        let mut arguments = self.arguments(&parameters[..passed]);
        if passed == parameters.len() && self.chance(4) {
            arguments += ", 7";
        }
        match self.rng.u8(..12) {
            _ if self.body.call_free => format!("{name}({arguments})"),
            // The library holds a half-made array while the function runs.
            2 if passed <= 2 && matches!(parameters[0], Holds::Number(_)) => {
                format!("array_map([{}, 2], {name})[0]", self.number(Flavour::Loose, 0))
            }
            3 if self.is_mod => {
                format!("mod_script_call(mod_current_type, mod_current, {name:?}, {arguments})")
            }
            0 => format!("script_execute({name}, {arguments})"),
            1 if !self.legacy => format!("method(self, {name})({arguments})"),
            _ => format!("{name}({arguments})"),
        }
    }

    pub(super) fn call(&mut self) -> Option<String> {
        let index = self.rng.choice(0..self.functions.len())?;
        let is_pure = |function: &Callable| function.pure;
        let index =
            if self.body.call_free { self.functions.iter().position(is_pure)? } else { index };
        self.affords(self.functions[index].work + 1).then(|| self.call_of(index))
    }

    /// Calls each function that nothing has called yet, from a loop, which makes it hot.
    pub(super) fn calls_of_unused(&mut self) -> String {
        let mut calls = String::new();
        while let Some(index) = self.functions.iter().rposition(|function| !function.called) {
            let (counter, count) = (self.body.fresh("i"), self.rng.u8(1..4));
            self.body.counters.push(counter.clone());
            let call = statement(show(&self.call_of(index)));
            self.body.counters.pop();
            let head = format!("for (var {counter} = 0; {counter} < {count}; {counter}++)");
            calls += &statement(format!("{head} {{\n{call}}}"));
        }
        calls
    }
}
