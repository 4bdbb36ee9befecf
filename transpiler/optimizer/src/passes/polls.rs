//! Skips the stop poll of an innermost loop that provably ends soon.
//!
//! The poll is an atomic load, across which LLVM keeps no other load in a register.

use crate::mir::{
    Constant, Conversion, Function, Instruction, Label, Op, Stmt, Type, ValueId, primitives,
    walk_blocks_mut, walk_statements,
};
use gml2rs_ir::{Arithmetic, Comparison};
use rustc_hash::{FxHashMap, FxHashSet};

/// Loop invariants must have been hoisted.
pub fn skip_short_polls(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    walk_blocks_mut(&mut body, &mut |block| {
        let Some(Stmt::Loop { label, parameters, arguments, body, .. }) = block.last_mut() else {
            return;
        };
        let Some(shape) = LoopShape::analyze(*label, parameters, arguments, body) else { return };
        let range = body.iter().find_map(|stmt| shape.find_range(stmt, *label));
        let is_within_array = shape.is_bounded_by_array(function, body);
        let is_poll = |stmt: &Stmt| matches!(stmt, Stmt::Instruction(it) if it.op == Op::Poll);
        let Some(index) = body.iter().position(is_poll) else { return };
        if is_within_array {
            body.remove(index);
        } else if let (Some(range), Stmt::Instruction(poll)) = (range, &mut body[index]) {
            let mut before_loop = Vec::new();
            let mut emit = |function: &mut Function, op, arguments, ty| {
                let instruction = function.new_instruction(op, arguments, ty, poll.site);
                let result = instruction.result;
                before_loop.push(Stmt::Instruction(instruction));
                result
            };
            let range = range.map(|value| match function.type_of(value) {
                Type::Int64 => value,
                _ => emit(function, Op::Convert(Conversion::Widen), vec![value], Type::Int64),
            });
            let test = Op::Primitive(&primitives::is_long_range);
            poll.arguments = vec![emit(function, test, range.into(), Type::Bool)];
            let position = block.len() - 1;
            block.splice(position..position, before_loop);
        }
    });
    function.body = body;
}

/// A loop parameter that each iteration moves by the same invariant step.
#[derive(Clone, Copy)]
struct Counter {
    start: ValueId,
    step: ValueId,
    is_ascending: bool,
}

struct LoopShape<'a> {
    /// The values that are defined in the loop.
    variant: FxHashSet<ValueId>,
    definitions: FxHashMap<ValueId, &'a Instruction>,
    counters: FxHashMap<ValueId, Counter>,
}

impl<'a> LoopShape<'a> {
    /// `None` unless the only back edge ends `body`, which has no loop and no slow operation.
    fn analyze(
        label: Label,
        parameters: &[ValueId],
        starts: &[ValueId],
        body: &'a [Stmt],
    ) -> Option<LoopShape<'a>> {
        let (Stmt::Jump { label: target, arguments: nexts }, rest) = body.split_last()? else {
            return None;
        };
        let mut shape = LoopShape {
            variant: parameters.iter().copied().collect(),
            definitions: FxHashMap::default(),
            counters: FxHashMap::default(),
        };
        let mut is_simple = *target == label;
        walk_statements(rest, &mut |stmt| {
            shape.variant.extend(stmt.defined_values());
            match stmt {
                Stmt::Instruction(instruction) => {
                    is_simple &= instruction.op == Op::Poll || !instruction.op.effects().can_fail;
                    shape.definitions.insert(instruction.result, instruction);
                }
                Stmt::Loop { .. } => is_simple = false,
                Stmt::Jump { label: target, .. } => is_simple &= *target != label,
                _ => {}
            }
        });
        for ((parameter, &start), next) in parameters.iter().zip(starts).zip(nexts) {
            if let Some(Instruction { op: Op::WholeArithmetic { op, .. }, arguments, .. }) =
                shape.definitions.get(next)
                && let (Arithmetic::Add | Arithmetic::Subtract, &[left, step]) =
                    (op, &arguments[..])
                && left == *parameter
                && !shape.variant.contains(&step)
            {
                let is_ascending = *op == Arithmetic::Add;
                shape.counters.insert(*parameter, Counter { start, step, is_ascending });
            }
        }
        is_simple.then_some(shape)
    }

    /// The counter that `integer` is a widened copy of.
    fn find_counter(&self, integer: ValueId) -> Option<Counter> {
        let widen = self.definitions.get(&integer)?;
        let is_widening = widen.op == Op::Convert(Conversion::Widen);
        is_widening.then(|| self.counters.get(&widen.arguments[0]).copied())?
    }

    /// The low end, high end and step of a counter, if `stmt` leaves the loop at its end.
    fn find_range(&self, stmt: &Stmt, label: Label) -> Option<[ValueId; 3]> {
        let Stmt::If { condition, otherwise, .. } = stmt else { return None };
        let Stmt::Jump { label: target, .. } = otherwise.last()? else { return None };
        let compare = self.definitions.get(condition).filter(|_| *target != label)?;
        let (Op::IntegerCompare(op), &[counter, end]) = (compare.op, &compare.arguments[..]) else {
            return None;
        };
        let Counter { start, step, is_ascending } = self.find_counter(counter)?;
        match op {
            _ if self.variant.contains(&end) => None,
            Comparison::Less | Comparison::LessOrEqual if is_ascending => Some([start, end, step]),
            Comparison::Greater | Comparison::GreaterOrEqual if !is_ascending => {
                Some([end, start, step])
            }
            _ => None,
        }
    }

    /// Whether each iteration guards that another index is within an array.
    fn is_bounded_by_array(&self, function: &Function, body: &[Stmt]) -> bool {
        let is_nonzero = |step| {
            function.constant_of(step).and_then(Constant::as_integer).is_some_and(|it| it != 0)
        };
        body.iter().any(|stmt| {
            matches!(stmt, Stmt::Instruction(Instruction { op: Op::Primitive(primitive), arguments, .. })
                if primitive.checks_index()
                    && self.find_counter(arguments[1]).is_some_and(|it| is_nonzero(it.step)))
        })
    }
}
