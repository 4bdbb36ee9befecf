//! Expressions.

use super::Builder;
use crate::intrinsics::{self, Flow};
use crate::mir::{Constant, Op, Stmt, Type, ValueId};
use gml2rs_ir::{self as ir, Callee, Comparison, Expr, ExprKind, Local, Logical, Scope};
use gml2rs_runtime::abi::Value;

impl Builder<'_> {
    /// Builds `expr` as a [`Type::Value`].
    pub(super) fn build_value(&mut self, expr: &Expr) -> ValueId {
        let value = self.build_expression(expr);
        self.box_value(value)
    }

    fn build_values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<ValueId> {
        exprs.into_iter().map(|expr| self.build_value(expr)).collect()
    }

    /// Builds an expression for which [`Expr::is_bool`] holds as a [`Type::Bool`].
    pub(super) fn build_condition(&mut self, expr: &Expr) -> ValueId {
        let value = self.build_expression(expr);
        match self.function.type_of(value) {
            Type::Bool => value,
            _ => self.emit(Op::Truth(self.source.dialect), vec![value], Type::Bool),
        }
    }

    fn build_constant(&mut self, constant: ir::Constant) -> ValueId {
        let constant = match constant {
            ir::Constant::Bool(truth) => return self.function.intern_bool(truth),
            ir::Constant::Undefined => Constant::Undefined,
            ir::Constant::Unset => Constant::Unset,
            ir::Constant::Real(real) => Constant::real(real),
            ir::Constant::Whole(integer) => Constant::WholeLiteral(integer),
            ir::Constant::Int64(integer) if Value::small_int64(integer).is_none() => {
                return self.emit(Op::LargeInt64(integer), vec![], Type::Value);
            }
            ir::Constant::Int64(integer) => Constant::Int64(integer),
            ir::Constant::Pointer(address) => Constant::Pointer(address),
            ir::Constant::String(name) => match *self.program.names[name.index()].as_bytes() {
                [byte] => Constant::Char(byte),
                _ => return self.emit(Op::Literal(name), vec![], Type::Value),
            },
        };
        self.constant(constant)
    }

    fn build_operation<const N: usize>(&mut self, op: Op, operands: [&Expr; N]) -> ValueId {
        let arguments = self.build_values(operands);
        let is_condition = matches!(op, Op::Compare(..) | Op::Truth(_));
        self.emit(op, arguments, if is_condition { Type::Bool } else { Type::Value })
    }

    fn build_expression(&mut self, expr: &Expr) -> ValueId {
        let dialect = self.source.dialect;
        match &expr.kind {
            ExprKind::Constant(constant) => self.build_constant(*constant),
            ExprKind::Local(local) => self.read(*local),
            ExprKind::Scope(Scope::This) => self.read(self.this_local()),
            ExprKind::Scope(Scope::Other) => self.read(self.other_local()),
            ExprKind::Scope(Scope::Global) => self.build_operation(Op::GlobalScope, []),
            ExprKind::Global(global, missing) => {
                self.build_operation(Op::GetGlobal(*global, *missing), [])
            }
            ExprKind::Static(slot, missing) => {
                self.build_operation(Op::GetStatic(self.function.id, *slot, *missing), [])
            }
            ExprKind::Member(object, name, missing) => {
                self.build_operation(Op::GetMember(*name, *missing), [object])
            }
            ExprKind::Element(array, index, missing) => {
                self.build_operation(Op::GetElement(*missing), [array, index])
            }
            ExprKind::Function(function) => self.build_operation(Op::Function(*function), []),
            ExprKind::Import(import) => self.build_operation(Op::Import(*import), []),
            ExprKind::Array(elements) => {
                let elements = self.build_values(elements);
                self.emit(Op::NewArray, elements, Type::Value)
            }
            ExprKind::Struct(class, fields) => {
                let fields = self.build_values(fields);
                self.emit(Op::NewStruct(*class), fields, Type::Value)
            }
            ExprKind::Arithmetic(op, left, right) => {
                self.build_operation(Op::Arithmetic(*op), [left, right])
            }
            ExprKind::Bitwise(op, left, right) => {
                self.build_operation(Op::Bitwise(*op), [left, right])
            }
            ExprKind::Compare(op, left, right) => {
                self.build_operation(Op::Compare(*op, dialect), [left, right])
            }
            ExprKind::Negate(operand) => self.build_operation(Op::Negate, [operand]),
            ExprKind::Truth(operand) => self.build_condition(operand),
            ExprKind::Not(operand) => {
                let operand = self.build_condition(operand);
                self.emit(Op::Not, vec![operand], Type::Bool)
            }
            ExprKind::Logical(op, left, right) => self.build_logical(*op, left, right),
            ExprKind::Conditional(condition, then, otherwise) => {
                let tested = find_undefined_test(condition);
                let condition = self.build_condition(condition);
                self.build_select(
                    condition,
                    |builder| builder.build_value(then),
                    |builder| match otherwise.kind {
                        ExprKind::Local(local) if tested == Some(local) => {
                            builder.read_defined(local)
                        }
                        _ => builder.build_value(otherwise),
                    },
                )
            }
            ExprKind::Sequence(block, value) => {
                block.iter().for_each(|stmt| self.build_simple_statement(stmt));
                self.build_expression(value)
            }
            ExprKind::Call(callee, arguments) => self.build_call(callee, arguments),
            ExprKind::Detach(call) => {
                let result = self.build_suspending_call(call);
                self.emit(Op::Detach, vec![result], Type::Value)
            }
            ExprKind::Fork => unreachable!("the suspension pass makes each fork a statement"),
        }
    }

    /// Reads `local` on a path where it is not `undefined`.
    pub(super) fn read_defined(&mut self, local: Local) -> ValueId {
        let value = self.read(local);
        self.emit(Op::Defined, vec![value], Type::Value)
    }

    fn build_logical(&mut self, op: Logical, left: &Expr, right: &Expr) -> ValueId {
        let left = self.build_condition(left);
        let build_right = |builder: &mut Self| builder.build_condition(right);
        match op {
            Logical::And => {
                self.build_select(left, build_right, |it| it.function.intern_bool(false))
            }
            Logical::Or => self.build_select(left, |it| it.function.intern_bool(true), build_right),
            Logical::Xor => {
                let right = build_right(self);
                self.emit(Op::Xor, vec![left, right], Type::Bool)
            }
        }
    }

    fn build_call(&mut self, callee: &Callee, arguments: &[Expr]) -> ValueId {
        let (op, first) = match callee {
            Callee::Function(function) => (Op::Call(*function), None),
            Callee::Construct(function) => (Op::Construct(*function), None),
            Callee::Library(function) => (Op::CallLibrary(function), None),
            Callee::Host(import) => (Op::CallHost(*import), None),
            Callee::Value(function) => (Op::CallValue, Some(&**function)),
            Callee::Using(function) => (Op::CallUsing, Some(&**function)),
            Callee::Method(receiver, name) => (Op::CallMethod(*name), Some(&**receiver)),
            Callee::New(function) => (Op::New, Some(&**function)),
        };
        let arguments = match (callee, arguments) {
            // Binding a function expression again discards the method that it has made.
            (Callee::Library(function), [scope, rebound])
                if intrinsics::get_flow(function) == Flow::Method =>
            {
                self.build_values([scope, find_unbound_function(rebound).unwrap_or(rebound)])
            }
            _ => self.build_values(first.into_iter().chain(arguments)),
        };
        self.emit(op, arguments, Type::Value)
    }

    /// Builds a call after which the world may be suspending.
    pub(super) fn build_suspending_call(&mut self, call: &Expr) -> ValueId {
        let result = self.build_value(call);
        self.mark_suspending(result);
        result
    }

    pub(super) fn mark_suspending(&mut self, result: ValueId) {
        match self.block.last_mut() {
            Some(Stmt::Instruction(call)) if call.result == result => call.can_suspend = true,
            _ => unreachable!("an operation that suspends is the last of its expression"),
        }
    }
}

/// The local that `condition` tests for being `undefined`.
pub(super) fn find_undefined_test(condition: &Expr) -> Option<Local> {
    let tested = match &condition.kind {
        ExprKind::Truth(operand) => return find_undefined_test(operand),
        ExprKind::Compare(Comparison::Equal, tested, other)
            if matches!(other.kind, ExprKind::Constant(ir::Constant::Undefined)) =>
        {
            tested
        }
        ExprKind::Call(Callee::Library(function), arguments)
            if intrinsics::get_flow(function) == Flow::TestsUndefined =>
        {
            arguments.first()?
        }
        _ => return None,
    };
    if let ExprKind::Local(local) = tested.kind { Some(local) } else { None }
}

/// The function of a function expression.
fn find_unbound_function(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(Callee::Library(callee), arguments) = &expr.kind else { return None };
    let [scope, function] = &arguments[..] else { return None };
    let is_function_expression = intrinsics::get_flow(callee) == Flow::Method
        && matches!((&scope.kind, &function.kind), (ExprKind::Scope(_), ExprKind::Function(_)));
    is_function_expression.then_some(function)
}
