//! Direct calls, and calls of library functions.

use super::Specializer;
use crate::intrinsics::{Flow, get_intrinsic, is_inline};
use crate::mir::primitives::{self, Operand, Primitive};
use crate::mir::{Constant, Op, SCOPE_PARAMETERS, Type, ValueId};
use gml2rs_ir::FunctionId;
use gml2rs_runtime::abi::convert::{self, Effect};
use gml2rs_runtime::abi::library::Function;

impl Specializer<'_> {
    pub(super) fn expand_direct_call(
        &mut self,
        callee: FunctionId,
        arguments: &[ValueId],
    ) -> Option<ValueId> {
        let target = &self.context.functions[callee.index()];
        let signature =
            self.context.signatures[callee.index()].as_ref().filter(|_| !target.reads_slice)?;
        let undefined = self.function.intern_constant(Constant::Undefined, Type::Value);
        let count = self.function.intern_whole(arguments.len() as i64);
        let declared = arguments.iter().copied().chain(std::iter::repeat(undefined));
        let declared = declared
            .take(signature.len() - SCOPE_PARAMETERS - usize::from(target.counts_arguments));
        let passed = self.scopes?.into_iter().chain(declared).chain([count]);
        let converted = passed.zip(signature).map(|(value, ty)| self.convert(value, *ty)).collect();
        Some(self.emit(Op::CallSpecialized(callee), converted, Type::Value))
    }

    pub(super) fn expand_library_call(
        &mut self,
        function: &'static Function,
        arguments: &[ValueId],
    ) -> Option<ValueId> {
        let intrinsic = get_intrinsic(function);
        for form in intrinsic.forms {
            if let Some(result) = self.apply_form(form, arguments, intrinsic.is_associative) {
                return Some(result);
            }
        }
        // A value of any specific type is set, and one of a known class is no instance.
        if intrinsic.is_identity_when_typed
            && let Some(&first) = arguments.first()
            && self.function.type_of(first) != Type::Value
            && (self.function.type_of(first) != Type::Object
                || self.function.values[first].classes.is_some())
        {
            return Some(first);
        }
        if let (Flow::TestsUndefined, &[tested]) = (intrinsic.flow, arguments)
            && self.function.type_of(tested) != Type::Value
        {
            return Some(self.function.intern_bool(false));
        }
        self.expand_pure_call(function, arguments)
            .or_else(|| Some(self.expand_intrinsic_call(function, arguments)))
    }

    fn apply_form(
        &mut self,
        form: &'static Primitive,
        arguments: &[ValueId],
        is_associative: bool,
    ) -> Option<ValueId> {
        let is_folded = is_associative && arguments.len() > form.parameters.len();
        let operands = || form.parameters.iter().cycle().zip(arguments);
        if !(is_folded || arguments.len() == form.parameters.len())
            || !operands().all(|(operand, value)| self.accepts(*operand, *value))
        {
            return None;
        }
        let converted: Vec<_> =
            operands().map(|(operand, value)| self.convert_to_operand(*operand, *value)).collect();
        let (first, rest) = converted.split_at(form.parameters.len());
        let first = self.emit_primitive(form, first);
        let result =
            rest.iter().fold(first, |folded, next| self.emit_primitive(form, &[folded, *next]));
        Some(match form.result {
            Type::Unit => self.function.intern_constant(Constant::Undefined, Type::Value),
            _ => result,
        })
    }

    /// Calls a function of reals and values that does not take the world, with unboxed arguments.
    fn expand_pure_call(
        &mut self,
        function: &'static Function,
        arguments: &[ValueId],
    ) -> Option<ValueId> {
        let signature = function.signature;
        let result = match signature.result {
            convert::Type::Real => Type::Real,
            convert::Type::Bool => Type::Bool,
            convert::Type::Any => Type::Value,
            _ => return None,
        };
        if signature.effect != Effect::Pure
            || signature.variadic
            || arguments.len() != signature.parameters.len()
        {
            return None;
        }
        let select_operand =
            |(parameter, value): (&(convert::Type, bool), &ValueId)| match parameter {
                (convert::Type::Real, false) if self.accepts(Operand::Real, *value) => {
                    Some(Operand::Real)
                }
                (convert::Type::Any, false) => Some(Operand::Value),
                _ => None,
            };
        let operands: Vec<_> = signature
            .parameters
            .iter()
            .zip(arguments)
            .map(select_operand)
            .collect::<Option<_>>()?;
        let converted = operands
            .into_iter()
            .zip(arguments)
            .map(|(it, value)| self.convert_to_operand(it, *value))
            .collect();
        let emit = if signature.fallible { Self::emit_guard } else { Self::emit };
        Some(emit(self, Op::CallPure(function), converted, result))
    }

    fn expand_intrinsic_call(
        &mut self,
        function: &'static Function,
        arguments: &[ValueId],
    ) -> ValueId {
        let mut boxed = Vec::new();
        for (index, &value) in arguments.iter().enumerate() {
            let is_truncated =
                matches!(function.signature.parameters.get(index), Some((convert::Type::Whole, _)));
            boxed.push(
                match is_truncated
                    && is_inline(function)
                    && self.function.type_of(value) == Type::Whole
                {
                    true => self.emit_primitive(&primitives::whole_argument, &[value]),
                    false => self.convert(value, Type::Value),
                },
            );
        }
        self.emit(Op::CallIntrinsic(function), boxed, Type::Value)
    }
}
