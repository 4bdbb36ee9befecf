//! Removes the overflow guard of a sum that is only an array index.
//!
//! The bounds guard refuses every sum that the overflow guard would, and an exit rounds the exact
//! sum to the real that the generic addition gives.

use crate::mir::{Conversion, Function, Op, Stmt, Type, ValueId, walk_blocks_mut, walk_statements};
use cranelift_entity::SecondaryMap;
use gml2rs_ir::Arithmetic;

pub fn remove_index_sum_guards(function: &mut Function) {
    let mut has_other_use = SecondaryMap::<ValueId, bool>::new();
    let mut widenings = Vec::new();
    walk_statements(&function.body, &mut |stmt| {
        let Stmt::Instruction(instruction) = stmt else {
            return stmt.for_each_operand(&mut |value| has_other_use[*value] = true);
        };
        let is_integer = function.type_of(instruction.result) == Type::Int64;
        if instruction.op == Op::Convert(Conversion::Widen) && is_integer {
            return widenings.push((instruction.result, instruction.arguments[0]));
        }
        let checks_index = matches!(instruction.op, Op::Primitive(it) if it.checks_index());
        for (index, argument) in instruction.arguments.iter().enumerate() {
            has_other_use[*argument] |= !(checks_index && index == 1);
        }
    });
    for (integer, whole) in widenings {
        has_other_use[whole] |= has_other_use[integer];
    }
    walk_blocks_mut(&mut function.body, &mut |block| {
        for stmt in block {
            if let Stmt::Instruction(instruction) = stmt
                && let Op::WholeArithmetic { op: Arithmetic::Add | Arithmetic::Subtract, .. } =
                    instruction.op
            {
                instruction.exit.take_if(|_| !has_other_use[instruction.result]);
            }
        }
    });
}
