//! Everything that takes a list of values: calls, and array and struct literals.

use crate::program::Interpreter;
use gml2rs_ir::{Callee, ClassId, Expr, ExprKind, FunctionId, ImportId, NameId};
use gml2rs_runtime::abi::program::InterpretedProgram;
use gml2rs_runtime::abi::{Name, State, Value, library};

/// From `Value` on, the first operand is the callee or the receiver.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Array,
    Struct(ClassId),
    Function(FunctionId),
    Construct(FunctionId),
    Library(&'static library::Function),
    Host(ImportId),
    Value,
    Using,
    Method(NameId),
    New,
}

impl Call {
    /// The operands are the expression's children.
    pub fn of(expr: &Expr) -> Option<Call> {
        Some(match &expr.kind {
            ExprKind::Array(_) => Call::Array,
            ExprKind::Struct(class, _) => Call::Struct(*class),
            ExprKind::Call(callee, _) => match callee {
                Callee::Function(function) => Call::Function(*function),
                Callee::Construct(function) => Call::Construct(*function),
                Callee::Library(function) => Call::Library(function),
                Callee::Host(import) => Call::Host(*import),
                Callee::Value(_) => Call::Value,
                Callee::Using(_) => Call::Using,
                Callee::Method(_, name) => Call::Method(*name),
                Callee::New(_) => Call::New,
            },
            _ => return None,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply(&self, program: &Interpreter, operands: &[Value], w: &mut State) -> Value {
        match *self {
            Call::Function(function) => program.run(function.0, operands, w),
            Call::Library(function) => (function.call)(operands, w),
            _ => self.apply_out_of_line(program, operands, w),
        }
    }

    #[inline(never)]
    fn apply_out_of_line(&self, program: &Interpreter, operands: &[Value], w: &mut State) -> Value {
        match (*self, operands) {
            (Call::Array, _) => w.heap.new_array(operands).value(),
            (Call::Struct(class), _) => w.struct_literal(class.0, operands),
            (Call::Construct(function), _) => {
                w.script(function.0).construct_by(program, operands, w)
            }
            (Call::Host(import), _) => State::call_host(import.0, operands, w),
            (Call::Value, [callee, arguments @ ..]) => callee.call_by(program, arguments, w),
            (Call::Using, [callee, arguments @ ..]) => callee.call_using(arguments, w),
            (Call::New, [callee, arguments @ ..]) => callee.construct_by(program, arguments, w),
            (Call::Method(name), [receiver, arguments @ ..]) => {
                receiver.call_method_by(program, Name(name.0), arguments, w)
            }
            _ => unreachable!("the other calls are inline, and every callee is an operand"),
        }
    }
}
