//! Nodes for calls, and for array and struct literals.

use super::frame::Frame;
use super::operand::Any;
use super::part::Part;
use super::{Compiler, Node, node};
use crate::call::Call;
use gml2rs_ir::{Expr, FunctionId, NameId};
use gml2rs_runtime::abi::library::{self, def, typed};
use gml2rs_runtime::abi::{Value, fast};

/// The most operands that a call gathers without allocating.
const BUFFERED_OPERANDS: usize = 16;

/// A node, or the operands back if they do not fit it.
type Attempt = Result<Node<Value>, Vec<Any>>;

impl Compiler<'_> {
    pub fn call(&mut self, call: Call, expr: &Expr) -> Node<Value> {
        let mut operands = Vec::new();
        expr.for_each_child(&mut |operand| operands.push(self.any(operand)));
        let inlined = match call {
            Call::Library(function) => inlined(function, operands),
            _ => Err(operands),
        };
        let fixed = inlined
            .or_else(|operands| self.call_of::<0>(call, operands))
            .or_else(|operands| self.call_of::<1>(call, operands))
            .or_else(|operands| self.call_of::<2>(call, operands))
            .or_else(|operands| self.call_of::<3>(call, operands))
            .or_else(|operands| self.call_of::<4>(call, operands));
        fixed.unwrap_or_else(|operands| match operands.len() {
            count @ ..=BUFFERED_OPERANDS => node(move |f| {
                apply(&call, &operands, &mut [Value::ZERO; BUFFERED_OPERANDS][..count], f)
            }),
            count => node(move |f| apply(&call, &operands, &mut vec![Value::ZERO; count], f)),
        })
    }

    /// A call of exactly `N` operands.
    fn call_of<const N: usize>(&self, call: Call, operands: Vec<Any>) -> Attempt {
        let operands: [Any; N] = operands.try_into()?;
        Ok(match call {
            Call::Function(function) => node(move |f| {
                let values = evaluate(&operands, f);
                match f.program.tree(function) {
                    Some(code) => code.run_usual(f.program, &values, f.w),
                    None => apply_rarely(&call, values, f),
                }
            }),
            Call::Method(name) if N > 0 => self.method_call(name, operands),
            Call::Construct(function) => self.construction(function, operands),
            Call::Library(function) => node(move |f| (function.call)(&evaluate(&operands, f), f.w)),
            Call::Struct(class) => node(move |f| {
                let values = evaluate(&operands, f);
                f.w.struct_literal(class.0, &values)
            }),
            _ => node(move |f| call.apply(f.program, &evaluate(&operands, f), f.w)),
        })
    }

    /// Enters a static method directly if the receiver is sure to have it.
    fn method_call<const N: usize>(&self, name: NameId, operands: [Any; N]) -> Node<Value> {
        let methods = self.guesses.methods(name);
        node(move |f| {
            let values = evaluate(&operands, f);
            if let Some((&receiver, arguments)) = values.split_first()
                && let Ok(class) = usize::try_from(f.w.dispatch(receiver))
                && let Some(&Some(method)) = methods.get(class)
                && let Some(code) = f.program.tree(method)
            {
                let outer = f.w.enter_method(receiver);
                let result = code.run_usual(f.program, arguments, f.w);
                f.w.restore_scopes(outer);
                return result;
            }
            apply_rarely(&Call::Method(name), values, f)
        })
    }

    fn construction<const N: usize>(
        &self,
        function: FunctionId,
        operands: [Any; N],
    ) -> Node<Value> {
        let class = self.guesses.program.functions[function.index()].class;
        node(move |f| {
            let values = evaluate(&operands, f);
            match class.zip(f.program.tree(function)).filter(|_| !f.w.interrupted()) {
                Some((class, code)) => {
                    let (made, outer) = f.w.begin_struct(function.0, class.0);
                    code.run_usual(f.program, &values, f.w);
                    f.w.restore_scopes(outer);
                    made
                }
                None => apply_rarely(&Call::Construct(function), values, f),
            }
        })
    }
}

/// A node with one of the runtime's small, common functions inlined in it.
fn inlined(function: &library::Function, operands: Vec<Any>) -> Attempt {
    macro_rules! by_count {
        ($($count:literal: $($name:ident)*;)*) => {$($(
            if *function == def::$name {
                let operands: [Any; $count] = operands.try_into()?;
                return Ok(node(move |f| {
                    fast::invoke(&typed::$name, def::$name.name(), &evaluate(&operands, f), f.w)
                }));
            }
        )*)*};
    }
    by_count! {
        1: abs floor round sqr sqrt array_length string_length ord chr is_undefined;
        1: repeat_count scope_value scope_reference;
        2: min max assigned string_char_at string_ord_at ds_list_find_value;
        3: clamp lerp ds_grid_get;
        4: point_distance;
    }
    Err(operands)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn evaluate<const N: usize>(operands: &[Any; N], f: &mut Frame<'_>) -> [Value; N] {
    let mut values = [Value::ZERO; N];
    fill(&mut values, operands, f);
    values
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn fill(values: &mut [Value], operands: &[Any], f: &mut Frame<'_>) {
    for (value, operand) in values.iter_mut().zip(operands) {
        *value = operand.run(f);
    }
}

fn apply(call: &Call, operands: &[Any], values: &mut [Value], f: &mut Frame<'_>) -> Value {
    fill(values, operands, f);
    call.apply(f.program, values, f.w)
}

/// Takes the operands by value, so that the usual path can keep them in registers.
#[inline(never)]
fn apply_rarely<const N: usize>(call: &Call, values: [Value; N], f: &mut Frame<'_>) -> Value {
    call.apply(f.program, &values, f.w)
}
