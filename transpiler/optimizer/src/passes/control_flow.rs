//! Simplifies control flow: folds constant branches, and removes needless labels and parameters.

use super::dead_code::{remove_dead_code, remove_parameters};
use crate::mir::{Aliases, Block, Constant, Function, Label, Stmt, ValueId, falls_through};
use cranelift_entity::SecondaryMap;

/// Each round exposes less than the last, and a few reach the fixed point of real code.
const MAX_ROUNDS: usize = 6;

pub fn simplify_control_flow(function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let mut body = std::mem::take(&mut function.body);
        let mut pass = Simplifier {
            function,
            aliases: Aliases::default(),
            jump_counts: SecondaryMap::new(),
            handlers: Vec::new(),
            has_changed: false,
        };
        pass.simplify_block(&mut body);
        let Simplifier { aliases, has_changed, .. } = pass;
        function.body = body;
        aliases.apply(function);
        if !(has_changed | replace_redundant_parameters(function) | remove_dead_code(function)) {
            break;
        }
    }
}

struct Simplifier<'a> {
    function: &'a Function,
    aliases: Aliases,
    /// The number of edges to each label in the code visited so far, error edges included.
    jump_counts: SecondaryMap<Label, u32>,
    handlers: Vec<Label>,
    has_changed: bool,
}

impl Simplifier<'_> {
    fn simplify_block(&mut self, block: &mut Block) {
        let input = std::mem::take(block);
        self.append_all(input, block);
    }

    /// Simplifies `input` onto the end of `output`, and drops what control cannot reach.
    fn append_all(&mut self, input: Block, output: &mut Block) {
        for stmt in input {
            if !falls_through(output) {
                self.has_changed = true;
                break;
            }
            self.append(stmt, output);
        }
    }

    fn constant_of(&self, value: ValueId) -> Option<Constant> {
        self.function.constant_of(self.aliases.resolve(value))
    }

    fn count_error_edge(&mut self) {
        if let Some(handler) = self.handlers.last() {
            self.jump_counts[*handler] += 1;
        }
    }

    fn append(&mut self, mut stmt: Stmt, output: &mut Block) {
        match &mut stmt {
            Stmt::Instruction(instruction) if instruction.op.effects().can_fail => {
                self.count_error_edge()
            }
            Stmt::Throw(_) => self.count_error_edge(),
            Stmt::Jump { label, .. } => self.jump_counts[*label] += 1,
            Stmt::If { condition, then, otherwise } => {
                if let Some(Constant::Bool(truth)) = self.constant_of(*condition) {
                    self.has_changed = true;
                    return self
                        .append_all(std::mem::take(if truth { then } else { otherwise }), output);
                }
                self.simplify_block(then);
                self.simplify_block(otherwise);
                // The only branch that continues dominates all that follows.
                let continuation = match (falls_through(then), falls_through(otherwise)) {
                    (true, true) if then.is_empty() && otherwise.is_empty() => return,
                    (true, false) => std::mem::take(then),
                    (false, true) => std::mem::take(otherwise),
                    _ => Vec::new(),
                };
                output.push(stmt);
                return output.extend(continuation);
            }
            Stmt::Match { subject, arms, default } => {
                if let Some(key) = self.constant_of(*subject).and_then(Constant::as_integer) {
                    let arm = arms.iter_mut().find(|(keys, _)| keys.contains(&key));
                    self.has_changed = true;
                    return self
                        .append_all(std::mem::take(arm.map_or(default, |(_, arm)| arm)), output);
                }
                stmt.for_each_block_mut(&mut |arm| self.simplify_block(arm));
            }
            Stmt::Labeled { .. } => return self.append_labeled(stmt, output),
            Stmt::Loop { label, parameters, arguments, body, .. } => {
                self.simplify_block(body);
                if self.jump_counts[*label] == 0 {
                    self.replace_parameters(parameters, arguments);
                    return output.append(body);
                }
            }
            _ => {}
        }
        output.push(stmt);
    }

    fn replace_parameters(&mut self, parameters: &[ValueId], arguments: &[ValueId]) {
        self.has_changed = true;
        parameters.iter().zip(arguments).for_each(|(old, new)| self.aliases.insert(*old, *new));
    }

    fn append_labeled(&mut self, stmt: Stmt, output: &mut Block) {
        let Stmt::Labeled { label, parameters, mut body, catches } = stmt else { return };
        self.handlers.extend(catches.map(|_| label));
        self.simplify_block(&mut body);
        self.handlers.pop_if(|handler| *handler == label);
        if catches.is_none() && parameters.is_empty() {
            self.jump_counts[label] -= remove_tail_jumps(&mut body, label);
        }
        if catches.is_none()
            && self.jump_counts[label] == 1
            && let Some(arguments) = extract_tail_jump(&mut body, label)
        {
            self.replace_parameters(&parameters, &arguments);
            self.jump_counts[label] = 0;
        }
        if self.jump_counts[label] == 0 {
            self.has_changed = true;
            return output.append(&mut body);
        }
        if catches.is_none() {
            // Outside the block, these dominate what follows it.
            let prefix =
                body.iter().take_while(|stmt| matches!(stmt, Stmt::Instruction(_))).count();
            output.extend(body.drain(..prefix));
        }
        output.push(Stmt::Labeled { label, parameters, body, catches });
    }
}

/// Removes the jumps to `label` that would get there by falling through, and returns their number.
fn remove_tail_jumps(block: &mut Block, label: Label) -> u32 {
    let mut count = 0;
    match block.last_mut() {
        Some(Stmt::Jump { label: target, .. }) if *target == label => {
            block.pop();
            count = 1 + remove_tail_jumps(block, label);
        }
        Some(last @ (Stmt::If { .. } | Stmt::Match { .. })) => {
            last.for_each_block_mut(&mut |branch| count += remove_tail_jumps(branch, label));
        }
        _ => {}
    }
    count
}

/// If the only jump to `label` ends `block`, or a branch that ends it, removes the jump, moves that
/// branch to the top level, and returns the jump's arguments.
fn extract_tail_jump(block: &mut Block, label: Label) -> Option<Vec<ValueId>> {
    if falls_through(block) {
        return None;
    }
    let mut extracted = None;
    match block.last_mut()? {
        Stmt::Jump { label: target, arguments } if *target == label => {
            let arguments = std::mem::take(arguments);
            block.pop();
            return Some(arguments);
        }
        last @ (Stmt::If { .. } | Stmt::Match { .. }) => last.for_each_block_mut(&mut |branch| {
            if let Some(arguments) = extract_tail_jump(branch, label) {
                extracted = Some((arguments, std::mem::take(branch)));
            }
        }),
        _ => {}
    }
    let (arguments, branch) = extracted?;
    block.extend(branch);
    Some(arguments)
}

/// Replaces each parameter that receives only one value, which is visible where it is declared.
fn replace_redundant_parameters(function: &mut Function) -> bool {
    let mut finder = ParameterFinder {
        function,
        aliases: Aliases::default(),
        incoming: SecondaryMap::new(),
        positions: SecondaryMap::new(),
        next_position: 1,
        has_changed: false,
    };
    finder.visit_block(&function.body);
    let ParameterFinder { aliases, has_changed, .. } = finder;
    if has_changed {
        remove_parameters(function, |parameter| aliases.resolve(parameter) != parameter);
        aliases.apply(function);
    }
    has_changed
}

struct ParameterFinder<'a> {
    function: &'a Function,
    aliases: Aliases,
    incoming: SecondaryMap<Label, Vec<&'a [ValueId]>>,
    /// The order of definition. Constants and the function's parameters have 0.
    positions: SecondaryMap<ValueId, u32>,
    next_position: u32,
    has_changed: bool,
}

impl<'a> ParameterFinder<'a> {
    fn define_all(&mut self, values: &[ValueId]) {
        values.iter().for_each(|value| self.positions[*value] = self.next_position);
        self.next_position += 1;
    }

    fn visit_block(&mut self, block: &'a [Stmt]) {
        for stmt in block {
            let start = self.next_position;
            match stmt {
                Stmt::Instruction(instruction) => self.define_all(&[instruction.result]),
                Stmt::Jump { label, arguments } => self.incoming[*label].push(arguments),
                Stmt::Labeled { label, parameters, body, .. } => {
                    self.visit_block(body);
                    self.define_all(parameters);
                    self.check_parameters(*label, parameters, start);
                }
                Stmt::Loop { label, parameters, arguments, body, .. } => {
                    self.incoming[*label].push(arguments);
                    self.define_all(parameters);
                    self.visit_block(body);
                    self.check_parameters(*label, parameters, start);
                }
                _ => stmt.for_each_block(&mut |inner| self.visit_block(inner)),
            }
        }
    }

    fn check_parameters(&mut self, label: Label, parameters: &[ValueId], start: u32) {
        let incoming = std::mem::take(&mut self.incoming[label]);
        for (index, &parameter) in parameters.iter().enumerate() {
            let resolved = incoming.iter().map(|arguments| self.aliases.resolve(arguments[index]));
            let is_placeholder =
                |value: &ValueId| self.function.constant_of(*value) == Some(Constant::Placeholder);
            let mut values = resolved.clone().filter(|it| *it != parameter && !is_placeholder(it));
            if let Some(only) = values.next().or_else(|| resolved.clone().find(is_placeholder))
                && values.all(|value| value == only)
                && self.positions[only] < start
            {
                self.aliases.insert(parameter, only);
                self.has_changed = true;
            }
        }
    }
}
