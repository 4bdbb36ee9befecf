//! Control flow.

use super::printer::{Line, Printer, Target, rust_type};
use super::syntax::{Expression, Precedence, join_tuple};
use gml2rs_optimizer::mir::{Instruction, Label, Op, Stmt, Type, ValueId, walk_statements};

/// A block whose statements are shorter than this in all is printed on one line.
const MAX_INLINE_BLOCK_LENGTH: usize = 60;

/// The number of jumps to `label` that are the last thing that `block` does.
fn count_tail_jumps(block: &[Stmt], label: Label) -> u32 {
    let mut count = 0;
    match block.last() {
        Some(Stmt::Jump { label: target, .. }) => count += u32::from(*target == label),
        Some(last @ (Stmt::If { .. } | Stmt::Match { .. })) => {
            last.for_each_block(&mut |branch| count += count_tail_jumps(branch, label));
        }
        _ => {}
    }
    count
}

/// The statements on one line, if they are few and short.
fn join_short(lines: &[Line]) -> Option<String> {
    let is_flat = lines.len() <= 3 && lines.iter().all(|(_, line)| line.ends_with(';'));
    let joined = is_flat
        .then(|| lines.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join(" "))?;
    (joined.len() <= MAX_INLINE_BLOCK_LENGTH).then_some(joined)
}

impl<'p> Printer<'_, 'p> {
    /// Control reaches each label of `tail` by falling off the end of `block`.
    pub fn print_block(&mut self, block: &'p [Stmt], tail: &[Label]) {
        let mut rest = block;
        while let [stmt, following @ ..] = rest {
            rest = match (stmt, following) {
                (Stmt::Instruction(Instruction { exit: Some(exit), .. }), _) => {
                    self.print_guards(rest, *exit)
                }
                (
                    Stmt::Instruction(test @ Instruction { op: Op::TestError, .. }),
                    [Stmt::Return(_)],
                ) if self.handlers.is_empty() => {
                    self.print_final_test(test);
                    following
                }
                _ => {
                    self.print_statement(stmt, if following.is_empty() { tail } else { &[] });
                    following
                }
            };
        }
    }

    fn print_statement(&mut self, stmt: &'p Stmt, tail: &[Label]) {
        match stmt {
            Stmt::Instruction(instruction) => self.print_instruction(instruction),
            Stmt::If { condition, then, otherwise } => {
                let condition = self.take_operand(*condition);
                self.flush();
                let [then, otherwise] = [then, otherwise]
                    .map(|it| self.capture(|printer| printer.print_block(it, tail)).0);
                self.print_if(&condition, then, otherwise);
            }
            Stmt::Match { subject, arms, default } => {
                let subject = self.take_operand(*subject);
                self.flush();
                let print_keys =
                    |keys: &[i64]| keys.iter().map(i64::to_string).collect::<Vec<_>>().join(" | ");
                let patterns = arms.iter().map(|(keys, arm)| (print_keys(keys), arm));
                self.print_braced(
                    format!("match {}", subject.at_least(Precedence::Or)),
                    |printer| {
                        for (pattern, arm) in patterns.chain([("_".to_owned(), default)]) {
                            let (lines, ()) =
                                printer.capture(|printer| printer.print_block(arm, tail));
                            printer.print_lines_braced(format!("{pattern} =>"), lines);
                        }
                    },
                );
            }
            Stmt::Labeled { label, parameters, body, catches } => {
                self.targets[*label] =
                    Target { parameters, name: format!("'block_{}", self.depth), is_loop: false };
                self.print_labeled(*label, body, *catches, tail);
            }
            Stmt::Loop { .. } => self.print_loop(stmt, None),
            Stmt::Jump { label, arguments } => self.print_jump(*label, arguments, tail),
            Stmt::Return(value) => {
                let value = self.take_operand(*value);
                self.flush();
                self.line(format!("return {value};"));
            }
            Stmt::Throw(site) => {
                self.flush();
                let (frames, leave) = self.describe_error_edge(*site);
                frames.iter().for_each(|frame| self.line(format!("w.unwind({frame});")));
                self.line(leave);
            }
            Stmt::Exit(exit) => {
                self.flush();
                let exit = self.print_exit(*exit);
                self.line(format!("{exit};"));
            }
            Stmt::Checkpoint(_) => {}
        }
    }

    fn print_lines_braced(&mut self, header: String, lines: Vec<Line>) {
        match join_short(&lines) {
            Some(joined) if joined.is_empty() => self.line(format!("{header} {{}}")),
            Some(joined) => self.line(format!("{header} {{ {joined} }}")),
            None => self.print_braced(header, |printer| printer.lines.extend(lines)),
        }
    }

    fn print_if(&mut self, condition: &Expression, then: Vec<Line>, mut otherwise: Vec<Line>) {
        if then.is_empty() && !otherwise.is_empty() {
            return self.print_if(&condition.negate(), otherwise, then);
        }
        let header = format!("if {}", condition.at_least(Precedence::Or));
        if otherwise.is_empty() {
            return self.print_lines_braced(header, then);
        }
        if let Some((then, otherwise)) = join_short(&then).zip(join_short(&otherwise)) {
            return self.line(format!("{header} {{ {then} }} else {{ {otherwise} }}"));
        }
        self.line(header + " {");
        self.lines.extend(then);
        let mut top_level =
            otherwise.iter().filter(|(depth, _)| *depth == self.depth + 1).map(|(_, line)| line);
        let is_chain =
            top_level.next().is_some_and(|it| it.starts_with("if ") && !it.starts_with("if let"))
                && top_level.all(|line| line.starts_with('}'));
        if is_chain {
            otherwise[0].1.insert_str(0, "} else ");
            return self.lines.extend(otherwise.into_iter().map(|(depth, line)| (depth - 1, line)));
        }
        self.line("} else {");
        self.lines.extend(otherwise);
        self.line("}");
    }

    fn print_jump(&mut self, label: Label, arguments: &[ValueId], tail: &[Label]) {
        let Target { parameters, name, is_loop } = self.targets[label].clone();
        let (mut variables, mut values) = (Vec::new(), Vec::new());
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let variable = self.name_of(*parameter);
            if self.names[*argument].as_ref() == Some(&variable) {
                self.discard(*argument);
            } else {
                variables.push(variable);
                values.push(*argument);
            }
        }
        let values = self.take_operands(&values);
        self.flush();
        if is_loop && !values.is_empty() {
            // One parameter may be the argument for another.
            self.line(format!("{} = {};", join_tuple(&variables), join_tuple(&values)));
        } else {
            variables
                .iter()
                .zip(values)
                .for_each(|(variable, value)| self.line(format!("{variable} = {value};")));
        }
        if !tail.contains(&label) {
            self.line(format!("{} {name};", if is_loop { "continue" } else { "break" }));
        }
    }

    fn declare_parameters(&mut self, parameters: &[ValueId]) {
        for parameter in
            parameters.iter().filter(|it| self.names[**it].is_none()).collect::<Vec<_>>()
        {
            let pattern = self.declare(*parameter);
            self.line(format!("let {pattern}: {};", rust_type(self.function.type_of(*parameter))));
        }
    }

    fn print_labeled(
        &mut self,
        label: Label,
        body: &'p [Stmt],
        catches: Option<u32>,
        tail: &[Label],
    ) {
        let parameters = self.targets[label].parameters;
        match (body, parameters) {
            ([only @ Stmt::Loop { .. }], _) if catches.is_none() => return self.print_loop(only, Some(label)),
            ([Stmt::If { condition, then, otherwise }], &[result])
                if self.jump_counts[label] == 2 && [then, otherwise].iter().all(|it| matches!(it.last(), Some(Stmt::Jump { label: target, .. }) if *target == label)) =>
            {
                return self.print_selection(*condition, [then, otherwise], result);
            }
            _ => {}
        }
        self.flush();
        self.declare_parameters(parameters);
        let tail = [tail, &[label]].concat();
        if catches.is_none() && count_tail_jumps(body, label) == self.jump_counts[label] {
            return self.print_block(body, &tail);
        }
        self.handlers.extend(catches.map(|depth| (label, depth)));
        self.print_braced(format!("{}:", self.targets[label].name), |printer| {
            printer.print_block(body, &tail)
        });
        self.handlers.pop_if(|(handler, _)| *handler == label);
    }

    /// Prints two branches that each end by passing `result`, as an expression if they allow it.
    fn print_selection(&mut self, condition: ValueId, branches: [&'p [Stmt]; 2], result: ValueId) {
        let condition = self.take_operand(condition);
        let is_integer = matches!(self.function.type_of(result), Type::Whole | Type::Int64);
        let [(mut then, then_value), (mut otherwise, otherwise_value)] = branches.map(|branch| {
            self.capture(|printer| {
                let Some((Stmt::Jump { arguments, .. }, statements)) = branch.split_last() else {
                    unreachable!("each branch ends with a jump")
                };
                printer.print_block(statements, &[]);
                match printer.function.constant_of(arguments[0]).and_then(|it| it.as_integer()) {
                    Some(integer) if is_integer => Expression::integer(integer, true),
                    _ => printer.take_operand(arguments[0]),
                }
            })
        });
        if then.is_empty() && otherwise.is_empty() {
            let selection = match (&*then_value.text, &*otherwise_value.text) {
                (_, "false") => condition.infix("&&", Precedence::And, &then_value),
                ("true", _) => condition.infix("||", Precedence::Or, &otherwise_value),
                _ => {
                    let condition = condition.at_least(Precedence::Or);
                    Expression::new(
                        format!("if {condition} {{ {then_value} }} else {{ {otherwise_value} }}"),
                        Precedence::Block,
                    )
                }
            };
            return self.define(result, selection);
        }
        self.flush();
        self.declare_parameters(&[result]);
        let variable = self.name_of(result);
        then.push((self.depth + 1, format!("{variable} = {then_value};")));
        otherwise.push((self.depth + 1, format!("{variable} = {otherwise_value};")));
        self.print_if(&condition, then, otherwise);
    }

    /// A result of the loop that is always one of its own parameters shares that variable.
    fn share_loop_variables(&mut self, body: &[Stmt], exit: Label, loop_parameters: &[ValueId]) {
        let results = self.targets[exit].parameters;
        let mut sources: Vec<Vec<ValueId>> = vec![Vec::new(); results.len()];
        walk_statements(body, &mut |stmt| {
            if let Stmt::Jump { label, arguments } = stmt
                && *label == exit
            {
                sources
                    .iter_mut()
                    .zip(arguments)
                    .for_each(|(sources, argument)| sources.push(*argument));
            }
        });
        let mut unshared = loop_parameters.to_vec();
        for (result, sources) in results.iter().zip(sources) {
            if let Some(index) =
                unshared.iter().position(|it| sources.iter().all(|source| source == it))
            {
                self.names[*result] = Some(self.name_of(unshared.swap_remove(index)));
            }
        }
    }

    /// Returns the condition of a test at the loop's head that `while` can express.
    fn print_loop_body(
        &mut self,
        body: &'p [Stmt],
        label: Label,
        exit: Option<Label>,
    ) -> Option<Expression> {
        let (head, mut rest) =
            body.split_at(body.iter().take_while(|it| matches!(it, Stmt::Instruction(_))).count());
        self.print_block(head, &[]);
        let mut condition = None;
        if let [Stmt::If { condition: test, then, otherwise }, following @ ..] = rest
            && let ([], [Stmt::Jump { label: target, arguments }]) = (&then[..], &otherwise[..])
            && Some(*target) == exit
            && self.lines.is_empty()
            && self.deferred.iter().all(|(value, _)| value == test)
            && (self.targets[*target].parameters.iter().zip(arguments))
                .all(|(result, it)| self.names[*result] == self.names[*it])
        {
            condition = Some(self.take_operand(*test));
            rest = following;
        }
        self.print_block(rest, &[label]);
        condition
    }

    /// `exit` is the label of a block that holds only this loop.
    fn print_loop(&mut self, stmt: &'p Stmt, exit: Option<Label>) {
        let Stmt::Loop { label, parameters, arguments, body, .. } = stmt else { return };
        let values = self.take_operands(arguments);
        self.flush();
        for (parameter, value) in parameters.iter().zip(values) {
            let (name, ty) =
                (self.name_of(*parameter), rust_type(self.function.type_of(*parameter)));
            self.line(format!("let mut {name}: {ty} = {value};"));
        }
        let name = format!("'loop_{}", self.depth);
        self.targets[*label] = Target { parameters, name: name.clone(), is_loop: true };
        if let Some(exit) = exit {
            self.share_loop_variables(body, exit, parameters);
            self.declare_parameters(self.targets[exit].parameters);
            self.targets[exit].name.clone_from(&name);
        }
        let (lines, condition) =
            self.capture(|printer| printer.print_loop_body(body, *label, exit));
        let header = condition
            .map_or("loop".to_owned(), |it| format!("while {}", it.at_least(Precedence::Or)));
        let is_named = lines.iter().any(|(_, line)| line.contains(&format!("{name};")));
        let header = if is_named { format!("{name}: {header}") } else { header };
        self.print_braced(header, |printer| printer.lines.extend(lines));
    }
}
