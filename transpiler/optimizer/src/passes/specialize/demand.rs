//! Decides which whole numbers are integers, and which stay reals.
//!
//! Converting a real to an integer costs more than an addition saves. So a number is an integer
//! only if it *originates* as one, from counters, lengths and constants, or if some use needs one.

use crate::intrinsics::get_intrinsic;
use crate::mir::primitives::Operand;
use crate::mir::{
    Constant, Function, Instruction, Label, Op, SCOPE_PARAMETERS, Stmt, Type, ValueId,
    walk_statements,
};
use crate::passes::Context;
use cranelift_entity::SecondaryMap;
use gml2rs_ir::Arithmetic;
use gml2rs_runtime::abi::convert;

/// Each round carries facts around one more level of loops. Stopping early only costs speed.
const ROUNDS: usize = 3;

#[derive(Default)]
pub struct Demands {
    /// Whether the value is computed from a real that has no integer form at hand.
    pub originates_as_real: SecondaryMap<ValueId, bool>,
    /// Whether some use would convert the value to an integer.
    pub needs_integer: SecondaryMap<ValueId, bool>,
    /// Whether some use could tell negative zero from zero, whatever the other operands are.
    pub observes_zero_sign: SecondaryMap<ValueId, bool>,
}

impl Demands {
    pub fn compute(function: &Function, context: &Context<'_>) -> Demands {
        let mut statements = Vec::new();
        let mut targets = SecondaryMap::<Label, &[ValueId]>::new();
        walk_statements(&function.body, &mut |stmt| {
            statements.push(stmt);
            if let Stmt::Labeled { label, parameters, .. } | Stmt::Loop { label, parameters, .. } =
                stmt
            {
                targets[*label] = parameters;
            }
        });
        let mut demands = Demands::default();
        for (value, data) in &function.values {
            demands.originates_as_real[value] =
                !data.prediction.is_whole() && data.constant != Some(Constant::Placeholder);
        }
        for _ in 0..ROUNDS {
            statements.iter().for_each(|stmt| demands.propagate_forward(stmt, &targets));
        }
        // In reverse, all uses of an instruction's result come before it.
        for _ in 0..ROUNDS {
            statements
                .iter()
                .rev()
                .for_each(|stmt| demands.propagate_backward(stmt, &targets, function, context));
        }
        demands
    }

    fn propagate_forward(&mut self, stmt: &Stmt, targets: &SecondaryMap<Label, &[ValueId]>) {
        match stmt {
            Stmt::Instruction(Instruction { op, arguments, result, .. }) => {
                let has_real_argument = arguments.iter().any(|it| self.originates_as_real[*it]);
                self.originates_as_real[*result] |= match *op {
                    Op::Arithmetic(Arithmetic::Quotient | Arithmetic::Remainder)
                    | Op::Restore(..) => false,
                    Op::Arithmetic(_) | Op::Negate => has_real_argument,
                    Op::CallLibrary(function) => {
                        let forms = get_intrinsic(function).forms;
                        let is_usable = |operands: &[Operand]| {
                            operands[0] != Operand::Whole || !has_real_argument
                        };
                        !forms
                            .iter()
                            .any(|form| form.result == Type::Whole && is_usable(form.parameters))
                    }
                    _ => true,
                };
            }
            Stmt::Jump { label, arguments } | Stmt::Loop { label, arguments, .. } => {
                for (argument, parameter) in arguments.iter().zip(targets[*label]) {
                    self.originates_as_real[*parameter] |= self.originates_as_real[*argument];
                }
            }
            _ => {}
        }
    }

    fn propagate_backward(
        &mut self,
        stmt: &Stmt,
        targets: &SecondaryMap<Label, &[ValueId]>,
        function: &Function,
        context: &Context<'_>,
    ) {
        match stmt {
            Stmt::Instruction(instruction) => {
                for (index, &argument) in instruction.arguments.iter().enumerate() {
                    self.needs_integer[argument] |=
                        self.is_integer_use(instruction, index, function, context);
                    self.observes_zero_sign[argument] |=
                        self.is_signed_use(instruction, index, function);
                }
                instruction
                    .scopes
                    .iter()
                    .flatten()
                    .for_each(|it| self.observes_zero_sign[*it] = true);
            }
            Stmt::Jump { label, arguments } | Stmt::Loop { label, arguments, .. } => {
                for (argument, parameter) in arguments.iter().zip(targets[*label]) {
                    self.needs_integer[*argument] |=
                        self.is_integer_parameter(*parameter, function);
                    self.observes_zero_sign[*argument] = true;
                }
            }
            _ => stmt.for_each_operand(&mut |value| self.observes_zero_sign[*value] = true),
        }
    }

    /// Whether a block parameter is a [`Type::Whole`].
    pub fn is_integer_parameter(&self, parameter: ValueId, function: &Function) -> bool {
        function.prediction_of(parameter).is_whole()
            && (self.needs_integer[parameter] || !self.originates_as_real[parameter])
    }

    fn is_integer_use(
        &self,
        user: &Instruction,
        index: usize,
        function: &Function,
        context: &Context<'_>,
    ) -> bool {
        let has_integer_operand = || user.arguments.iter().any(|it| !self.originates_as_real[*it]);
        match user.op {
            Op::Arithmetic(Arithmetic::Divide) => false,
            Op::Arithmetic(Arithmetic::Quotient | Arithmetic::Remainder)
            | Op::Bitwise(_)
            | Op::CaseNumber(_) => true,
            // With two reals, it is cheaper to convert the result.
            Op::Arithmetic(_) => self.needs_integer[user.result] && has_integer_operand(),
            Op::Compare(..) => {
                let other = user.arguments[1 - index];
                !self.originates_as_real[other] && function.constant_of(other).is_none()
            }
            Op::GetElement(_) | Op::SetElement | Op::SetElementOrCreate => index == 1,
            Op::Call(callee) => {
                let signature = context.signatures[callee.index()].as_ref();
                signature.and_then(|types| types.get(SCOPE_PARAMETERS + index))
                    == Some(&Type::Whole)
            }
            Op::CallLibrary(function) => {
                let first_form = get_intrinsic(function).forms.first();
                let has_whole_form =
                    first_form.is_some_and(|form| form.parameters[0] == Operand::Whole);
                (has_whole_form && self.needs_integer[user.result])
                    || matches!(
                        function.signature.parameters.get(index),
                        Some((convert::Type::Whole, _))
                    )
            }
            _ => false,
        }
    }

    fn is_signed_use(&self, user: &Instruction, index: usize, function: &Function) -> bool {
        match user.op {
            Op::Compare(..) | Op::Bitwise(_) | Op::Truth(_) | Op::CaseNumber(_) => false,
            Op::GetElement(_) | Op::SetElement | Op::SetElementOrCreate => index != 1,
            Op::Arithmetic(Arithmetic::Divide) => true,
            Op::Arithmetic(Arithmetic::Quotient) => false,
            Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => {
                let other =
                    function.constant_of(user.arguments[1 - index]).and_then(Constant::as_real);
                self.observes_zero_sign[user.result] && other.is_none_or(|real| real == 0.0)
            }
            Op::Arithmetic(_) | Op::Negate => self.observes_zero_sign[user.result],
            _ => true,
        }
    }
}
