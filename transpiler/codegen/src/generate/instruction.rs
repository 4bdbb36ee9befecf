//! Guards, error tests and safepoints.

use super::printer::Printer;
use super::syntax::{Expression, Precedence, join, join_tuple};
use cranelift_entity::EntityRef;
use gml2rs_optimizer::mir::{ExitId, Instruction, Op, SiteId, Stmt, Type};

impl<'p> Printer<'_, 'p> {
    pub fn print_instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, arguments, result, site, .. } = instruction;
        match *op {
            _ if self.is_printed_at_uses(*result) => {}
            Op::TestError => {
                self.flush();
                let test = self.print_error_test(*site);
                self.line(test);
            }
            Op::Poll => {
                let is_long = arguments.first().map(|it| format!("{} && ", self.take_operand(*it)));
                self.flush();
                let (frames, leave) = self.describe_error_edge(Some(*site));
                let (test, frames) = (is_long.unwrap_or_default(), print_frames(&frames));
                self.line(format!(
                    "if {test}w.stop_requested() {{ w.stop_in({frames}); {leave} }}"
                ));
            }
            Op::Safepoint => self.print_safepoint(instruction),
            Op::SetVariable(variable) => {
                let value = self.take_operand(arguments[0]);
                self.flush();
                self.line(format!("{} = {value};", self.variable_names[variable.index()]));
            }
            _ => {
                let expression = self.print_operation(instruction);
                self.define(*result, expression);
            }
        }
    }

    /// The arguments that add each frame to an error's trace, and the statement that then leaves.
    pub fn describe_error_edge(&mut self, site: Option<SiteId>) -> (Vec<String>, String) {
        let handler = self.handlers.last().copied();
        let frames = self.function.unwound_frames(site, handler.map_or(0, |(_, depth)| depth));
        let frames = frames
            .map(|frame| format!("{}, {}", self.module.function_number(frame.function), frame.line))
            .collect();
        match handler {
            Some((label, _)) => (frames, format!("break {};", self.targets[label].name)),
            None => (frames, "return Value::UNDEFINED;".to_owned()),
        }
    }

    fn print_failure_condition(&self, frames: &[String]) -> String {
        match frames {
            [frame] if self.fallback.is_none() => format!("w.failed({frame})"),
            _ => format!("w.failed_in({})", print_frames(frames)),
        }
    }

    fn print_error_test(&mut self, site: SiteId) -> String {
        let (frames, leave) = self.describe_error_edge(Some(site));
        format!("if {} {{ {leave} }}", self.print_failure_condition(&frames))
    }

    /// Prints a test before a `return`. It needs no branch, since no caller reads a failed result.
    pub fn print_final_test(&mut self, test: &Instruction) {
        self.flush();
        let (frames, _) = self.describe_error_edge(Some(test.site));
        self.line(format!("{};", self.print_failure_condition(&frames)));
    }

    fn print_safepoint(&mut self, safepoint: &Instruction) {
        self.flush();
        let mut variables = self.variable_names.clone();
        let mut boxed = variables.clone();
        let mut unboxed: Vec<String> =
            (0..variables.len()).map(|index| format!("roots[{index}]")).collect();
        for &root in &safepoint.arguments {
            let conversion = match self.function.type_of(root) {
                Type::Value => String::new(),
                ty => format!(".assume_{}()", format!("{ty:?}").to_lowercase()),
            };
            unboxed.push(format!("roots[{}]{conversion}", variables.len()));
            variables.push(self.name_of(root));
            boxed.push(self.take_boxed(root).text);
        }
        let collect = format!("w.collect_keeping(&mut region, [{}])", join(&boxed));
        let collect = match () {
            () if variables.is_empty() => format!("{collect};"),
            () if variables == boxed => format!("[{}] = {collect};", join(variables)),
            () => format!(
                "let roots = {collect}; {} = {};",
                join_tuple(&variables),
                join_tuple(&unboxed)
            ),
        };
        let condition =
            if self.fallback.is_some() { "needs_pause" } else { "needs_pause_outlined" };
        let test = self.print_error_test(safepoint.site);
        self.print_braced(format!("if w.{condition}(&region)"), |printer| {
            printer.line(collect);
            printer.line(test);
        });
    }

    /// The expression that finishes the call in the generic version.
    pub fn print_exit(&mut self, exit: ExitId) -> String {
        let values = self.function.exits[exit]
            .values
            .iter()
            .map(|value| self.take_boxed(*value).text)
            .collect::<Vec<_>>();
        let values = join(values.iter().chain(&self.variable_names));
        let number =
            self.fallback.expect("only a specialized version has exits").exit_numbers[&exit];
        let method = if self.function.reads_slice { "resume_with(args, " } else { "resume(" };
        format!(
            "return generic::{}.{method}{number}, &[{values}], w)",
            self.module.functions[self.function.id.index()].main
        )
    }

    /// Prints the guards at the start of `block` that share `exit` as one `if let` chain, with the
    /// instructions between them. Returns the rest of the block.
    pub fn print_guards(&mut self, block: &'p [Stmt], exit: ExitId) -> &'p [Stmt] {
        let as_link = |stmt: &'p Stmt| match stmt {
            Stmt::Instruction(it)
                if it
                    .exit
                    .map_or(self.function.type_of(it.result) != Type::Unit, |own| own == exit) =>
            {
                Some(it)
            }
            _ => None,
        };
        let mut chain: Vec<&Instruction> = block.iter().map_while(as_link).collect();
        while chain.pop_if(|last| last.exit.is_none()).is_some() {}

        let first = self.print_operation(chain[0]);
        self.flush();
        let mut first = Some(first);
        let (lines, ()) = self.capture(|printer| {
            for instruction in &chain {
                if instruction.exit.is_none() {
                    printer.print_instruction(instruction);
                    continue;
                }
                let expression =
                    first.take().unwrap_or_else(|| printer.print_operation(instruction));
                printer.flush();
                let is_named = printer.is_used(instruction.result)
                    && printer.function.type_of(instruction.result) != Type::Unit;
                let pattern =
                    if is_named { printer.declare(instruction.result) } else { "_".to_owned() };
                printer.line(format!(
                    "let Some({pattern}) = {};",
                    expression.at_least(Precedence::Comparison)
                ));
            }
        });
        // The exit is printed once, but each guard counts as a use of its values.
        for _ in chain.iter().filter(|it| it.exit.is_some()).skip(1) {
            self.function.exits[exit].values.iter().for_each(|value| self.discard(*value));
        }
        let exit = self.print_exit(exit);
        let mut links = lines.iter().map(|(_, line)| as_condition(line));
        let first = links.next().unwrap_or_default();
        if lines.len() == 1 {
            self.line(format!("{first} else {{ {exit} }};"));
            return &block[chain.len()..];
        }
        let results = chain
            .iter()
            .map(|it| it.result)
            .filter(|it| self.names[*it].is_some() && self.is_used(*it));
        let results = Vec::from_iter(results);
        let patterns = Vec::from_iter(results.iter().map(|it| self.declare(*it)));
        let names = Vec::from_iter(results.iter().map(|it| self.name_of(*it)));
        self.line(format!("let {} = if {first}", join_tuple(&patterns)));
        links.for_each(|link| self.line(format!("    && {link}")));
        self.line(format!("    {{ {} }} else {{ {exit} }};", join_tuple(&names)));
        &block[chain.len()..]
    }
}

fn print_frames(frames: &[String]) -> String {
    format!("&[{}]", join(frames.iter().map(|frame| format!("({frame})"))))
}

/// A statement as a link of an `if let` chain.
fn as_condition(statement: &str) -> String {
    let statement = statement.trim_end_matches(';');
    let (pattern, value) = statement
        .strip_prefix("let ")
        .and_then(|it| it.split_once(" = "))
        .unwrap_or(("_", statement));
    let pattern = pattern.split(':').next().unwrap_or(pattern);
    let value = Expression::new(
        value,
        if pattern.starts_with("Some(") { Precedence::Atom } else { Precedence::Block },
    );
    format!("let {pattern} = {}", value.at_least(Precedence::Comparison))
}
