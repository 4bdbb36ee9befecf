//! Other ways to reach the same variables and functions, which break what a fast path assumes.

use super::expression::Flavour;
use super::function::Holds;
use super::{Generator, show};
use crate::differential::program::statement;

impl Generator {
    /// A place that holds an array of numbers, and whose load the optimizer may hoist.
    pub(super) fn array_holder(&mut self) -> String {
        match self.rng.u8(..4) {
            0 => self.global("list", Self::array_literal),
            1 => {
                let first = |this: &mut Self| format!("{{ row: {} }}", this.array_literal());
                self.global("holder", first) + ".row"
            }
            2 => {
                let first = |this: &mut Self| {
                    format!("array_create(5, array_create(5, {}))", this.array_literal())
                };
                let cube = self.global("cube", first);
                format!("{cube}[{}][{}]", self.small_index(1), self.small_index(3))
            }
            _ => self.row(),
        }
    }

    /// Uses what a place holds and then replaces it, so that a hoisted load would be stale.
    pub(super) fn use_then_replace(&mut self) -> String {
        let amount = self.number(Flavour::Real, 0);
        let (holder, used, replacement) = match self.rng.u8(..6) {
            0 | 1 if !self.body.in_class => {
                let holder = self.object();
                let holder = if ["self", "other"].contains(&&*holder) {
                    self.global("thing", Self::constant_object)
                } else {
                    holder
                };
                let used = format!("{holder}.{} += {amount};", self.field());
                (holder, used, self.variable(Holds::Object))
            }
            2 => {
                let holder = self.global("log", Self::text_literal);
                let sum = self.variable(Holds::Number(Flavour::Whole));
                let used = format!("{sum} += string_length({holder});");
                (holder, used, self.text_literal())
            }
            _ => {
                let holder = self.array_holder();
                let used = format!("{holder}[{}] += {amount};", self.small_index(3));
                (holder, used, self.variable(Holds::Array))
            }
        };
        let sometimes =
            if self.chance(50) { format!("if ({}) ", self.condition()) } else { String::new() };
        statement(used) + &statement(format!("{sometimes}{holder} = {replacement};"))
    }

    /// A read of a field by its name.
    pub(super) fn read_by_name(&mut self) -> String {
        let (object, field) = (self.object(), self.field());
        match self.rng.u8(..4) {
            0 => format!("({field:?} in {object})"),
            1 => format!("lq_defget({object}, {field:?}, 2)"),
            _ => {
                let read =
                    self.word("variable_struct_get variable_instance_get variable_struct_exists");
                format!("{read}({object}, {field:?})")
            }
        }
    }

    /// A local that only some paths assign before it is read.
    pub(super) fn late_local(&mut self) -> String {
        let (late, flavour) = (self.body.fresh("late"), self.flavour());
        let (place, value) = (self.variable(Holds::Number(flavour)), self.number(flavour, 1));
        let test = format!("{} || {}", self.condition(), self.condition());
        format!("if ({test}) var {late} = {value};\n{place} {} {late};", self.word("= += -="))
    }

    pub(super) fn indirect_change(&mut self) -> String {
        let (field, value) = (self.field(), self.number(Flavour::Loose, 1));
        match self.rng.u8(..7) {
            0 => format!("{}[$ {field:?}] = {value};", self.object()),
            1 => format!("variable_instance_set({}, {field:?}, {value});", self.object()),
            2 => {
                let total = self.global("total", |this| this.literal(Flavour::Loose));
                let amount = self.literal(Flavour::Loose);
                format!("with (global) repeat (2) {{\ntotal += {amount};\n{total} *= total;\n}}")
            }
            3 => format!("{} ??= {value};", self.variable(Holds::Anything)),
            4 if !self.legacy => {
                let function = format!("function(by) {{ {field} += by; return {field}; }}");
                show(&format!("method({}, {function})({value})", self.object()))
            }
            // Appending in place must not show through the copy.
            _ => {
                let notes =
                    self.global("notes", |this| format!("[{}]", this.list(2, Self::text_literal)));
                let [copy, first, second] = [
                    format!("{notes}[1] = {notes}[0];"),
                    format!("{notes}[0] += {};", self.piece()),
                    format!("{notes}[1] += {};", self.piece()),
                ];
                [copy, first, second].map(statement).concat()
            }
        }
    }
}
