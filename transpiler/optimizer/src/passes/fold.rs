//! Algebraic simplification of one instruction, given the definitions of its arguments.

use crate::mir::{
    Aliases, Block, Constant, Conversion, Function, Instruction, Op, Stmt, Type, ValueId,
    primitives,
};
use gml2rs_ir::{Arithmetic, Comparison};
use gml2rs_runtime::abi::Value;

/// `constant` as the same GML value of type `ty`, if it is one that needs no allocation.
pub fn convert_constant(constant: Constant, ty: Type) -> Option<Constant> {
    match (constant, ty) {
        (Constant::Int64(integer), Type::Value) => Value::small_int64(integer).map(|_| constant),
        (Constant::Placeholder, _)
        | (_, Type::Value)
        | (Constant::Real(_), Type::Real)
        | (Constant::Int64(_), Type::Int64)
        | (Constant::Bool(_), Type::Bool)
        | (Constant::Char(_), Type::Text) => Some(constant),
        (Constant::Real(_), Type::Whole) => constant.as_integer().map(|_| constant),
        (Constant::WholeLiteral(integer), Type::Real | Type::Whole) => {
            Some(Constant::real(integer as f64))
        }
        _ => None,
    }
}

/// What an instruction simplifies to.
pub enum Folded {
    Value(ValueId),
    /// A cheaper operation on this one argument, and whether it is still a guard.
    Unary(Op, ValueId, bool),
}

/// The defining operation of a value, and its first argument.
pub type Definition = (Op, Option<ValueId>);

const WIDEN: Op = Op::Convert(Conversion::Widen);
const UNBOX: Op = Op::Convert(Conversion::Unbox);
const BOX: Op = Op::Convert(Conversion::Box);

pub fn fold(
    function: &mut Function,
    instruction: &Instruction,
    define: impl Fn(ValueId) -> Option<Definition>,
) -> Option<Folded> {
    let ty = function.type_of(instruction.result);
    if let Some(constant) = fold_constants(function, instruction) {
        return Some(Folded::Value(function.intern_constant(constant, ty)));
    }
    let &[argument] = &instruction.arguments[..] else { return None };
    let (inner_op, inner) = define(argument).unzip();
    let is = |primitive| instruction.op == Op::Primitive(primitive);
    if is(&primitives::require_set) {
        // After store forwarding, it may check a value that never was in a slot.
        let may_be_unset = matches!(inner_op, Some(Op::LoadField { .. } | Op::LoadPolymorphic(_)))
            || function.constant_of(argument) == Some(Constant::Unset);
        return (!may_be_unset).then_some(Folded::Value(argument));
    }
    let (inner_op, inner) = (inner_op?, inner??);
    let inner_type = function.type_of(inner);
    let is_integer = matches!(inner_type, Type::Whole | Type::Int64);
    let truncates = [
        &primitives::real_to_index,
        &primitives::real_to_integer,
        &primitives::value_to_index,
        &primitives::to_integer,
    ];
    Some(match (instruction.op, inner_op) {
        (Op::Not, Op::Not) => Folded::Value(inner),
        (Op::IsUndefined, BOX) => Folded::Value(function.intern_bool(false)),
        (UNBOX, BOX) if inner_type == ty => Folded::Value(inner),
        (UNBOX, BOX) if (inner_type, ty) == (Type::Whole, Type::Real) => {
            Folded::Unary(WIDEN, inner, false)
        }
        (UNBOX, BOX) if (inner_type, ty) == (Type::Real, Type::Whole) => {
            Folded::Unary(UNBOX, inner, true)
        }
        (UNBOX, WIDEN) if inner_type == Type::Whole && ty == Type::Whole => Folded::Value(inner),
        (WIDEN, UNBOX) if (inner_type, ty) == (Type::Real, Type::Real) => Folded::Value(inner),
        // Boxing again could allocate, or convert from an integer.
        (BOX, UNBOX)
            if inner_type == Type::Value
                && matches!(function.type_of(argument), Type::Int64 | Type::Whole) =>
        {
            Folded::Value(inner)
        }
        (_, BOX | WIDEN) if inner_type == Type::Whole && truncates.into_iter().any(is) => {
            Folded::Unary(WIDEN, inner, false)
        }
        (_, BOX) if is(&primitives::to_number) && is_integer => Folded::Unary(WIDEN, inner, false),
        (_, BOX) if is(&primitives::to_number) && inner_type == Type::Real => Folded::Value(inner),
        _ => return None,
    })
}

fn fold_constants(function: &Function, instruction: &Instruction) -> Option<Constant> {
    let constant = |index: usize| function.constant_of(*instruction.arguments.get(index)?);
    let first = constant(0).filter(|constant| *constant != Constant::Placeholder)?;
    let integers = || first.as_integer().zip(constant(1)?.as_integer());
    let ty = function.type_of(instruction.result);
    Some(match instruction.op {
        UNBOX | BOX => convert_constant(first, ty)?,
        WIDEN if ty == Type::Real => Constant::real(first.as_real()?),
        WIDEN => Constant::Int64(first.as_integer()?),
        Op::IsUndefined => Constant::Bool(first == Constant::Undefined),
        Op::Not | Op::Truth(_) => match first {
            Constant::Bool(truth) => Constant::Bool(truth != (instruction.op == Op::Not)),
            _ => return None,
        },
        Op::Compare(op @ (Comparison::Equal | Comparison::NotEqual), _)
            if constant(1)? == Constant::Undefined =>
        {
            Constant::Bool((first == Constant::Undefined) == (op == Comparison::Equal))
        }
        Op::AtMost(last) => Constant::Bool(first.as_integer()? <= last.into()),
        Op::IntegerCompare(op) => {
            integers().map(|(left, right)| Constant::Bool(op.on_ordering(left.cmp(&right))))?
        }
        Op::Int64Bitwise(op) => {
            integers().map(|(left, right)| Constant::Int64(op.on_integers(left, right)))?
        }
        Op::Int64Arithmetic(op) => {
            Constant::Int64(integers().and_then(|(left, right)| op.on_integers(left, right))?)
        }
        Op::WholeArithmetic { op, .. } | Op::RealArithmetic(op) => {
            let real = op.on_reals(first.as_real()?, constant(1)?.as_real()?)?;
            convert_constant(Constant::real(real), ty)
                .filter(|_| real.is_finite() && op != Arithmetic::Divide)?
        }
        _ => return None,
    })
}

/// Folds the instructions whose arguments are constants, as inlining exposes them.
pub fn propagate_constants(function: &mut Function) {
    fn visit(function: &mut Function, block: &mut Block, aliases: &mut Aliases) {
        block.retain_mut(|stmt| {
            stmt.for_each_operand_mut(&mut |value| *value = aliases.resolve(*value));
            stmt.for_each_block_mut(&mut |inner| visit(function, inner, aliases));
            let Stmt::Instruction(instruction) = stmt else { return true };
            let Some(constant) = fold_constants(function, instruction) else { return true };
            let ty = function.type_of(instruction.result);
            aliases.insert(instruction.result, function.intern_constant(constant, ty));
            false
        });
    }
    let mut body = std::mem::take(&mut function.body);
    visit(function, &mut body, &mut Aliases::default());
    function.body = body;
}
