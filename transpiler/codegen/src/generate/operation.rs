//! The Rust expression for each operation.

use super::printer::Printer;
use super::syntax::{Expression, Precedence, join};
use cranelift_entity::EntityRef;
use gml2rs_ir::{Arithmetic, Bitwise, Caught, Comparison, Dialect, Missing, NameId, ResumeId};
use gml2rs_optimizer::is_inline;
use gml2rs_optimizer::mir::{Constant, Conversion, Instruction, Lookup, Op, Type};

fn print_infix(op: Arithmetic, left: &Expression, right: &Expression) -> Expression {
    let is_sum = matches!(op, Arithmetic::Add | Arithmetic::Subtract);
    left.infix(op.symbol(), if is_sum { Precedence::Sum } else { Precedence::Product }, right)
}

fn select_by_missing(
    missing: Missing,
    required: &'static str,
    optional: &'static str,
) -> &'static str {
    if missing == Missing::Error { required } else { optional }
}

impl Printer<'_, '_> {
    pub fn print_box(operand: &Expression, ty: Type) -> Expression {
        match ty {
            Type::Real => Expression::atom(format!("Value::real({operand})")),
            Type::Whole => Expression::atom(format!(
                "Value::real({} as f64)",
                operand.at_least(Precedence::Prefix)
            )),
            Type::Int64 => Expression::atom(format!("Value::int64({operand}, w)")),
            Type::Bool => Expression::atom(format!("Value::bool({operand})")),
            Type::Text | Type::Array | Type::Object => operand.postfix("value()"),
            _ => operand.clone(),
        }
    }

    pub fn print_unbox(operand: &Expression, ty: Type) -> Expression {
        operand.postfix(match ty {
            Type::Real => "as_float()",
            Type::Whole => "as_whole()",
            Type::Int64 => "as_int64(w)",
            Type::Bool => "as_bool()",
            Type::Text => "as_text()",
            _ => "as_array()",
        })
    }

    pub fn print_conversion(
        conversion: Conversion,
        operand: &Expression,
        from: Type,
        to: Type,
    ) -> Expression {
        match (conversion, from, to) {
            (Conversion::Box, ..) => Self::print_box(operand, from),
            (Conversion::Unbox, Type::Real, _) => {
                Expression::atom(format!("fast::real_to_whole({operand})"))
            }
            (Conversion::Unbox, ..) => Self::print_unbox(operand, to),
            (Conversion::Widen, Type::Bool, Type::Real) => {
                Expression::atom(format!("f64::from({operand})"))
            }
            (Conversion::Widen, Type::Bool, _) => Expression::atom(format!("i64::from({operand})")),
            (Conversion::Widen, _, Type::Real) => {
                Expression::atom(format!("({} as f64)", operand.at_least(Precedence::Prefix)))
            }
            (Conversion::Widen, ..) => operand.clone(),
        }
    }

    fn print_resume_point(&mut self, point: ResumeId) -> String {
        let id = self.function.id;
        let depth =
            self.module.program.functions[id.index()].resume_points[point.index()].with_depth;
        format!("ResumePoint::new({}, {}, {depth})", self.module.function_number(id), point.0 + 1)
    }

    /// The function and the trailing arguments of a member access with an inline fast path.
    fn print_lookup(
        &mut self,
        instruction: &Instruction,
        name: NameId,
        lookup: Lookup,
    ) -> (&'static str, String) {
        match lookup {
            Lookup::SlotTable => (
                "by_class",
                format!("{}, {}", self.module.slot_table(name), self.module.name(name)),
            ),
            Lookup::BuiltIn(slot) => (
                "built_in",
                format!("{}, {}", self.module.field(name, slot), self.module.name(name)),
            ),
            Lookup::Inherited { first, count, function, slot } => {
                let module = &mut *self.module;
                let classes = module.classes(first, count);
                let (function, slot) = (module.function_number(function), module.field(name, slot));
                ("inherited", format!("({classes}, {function}, {slot}), {}", module.name(name)))
            }
            Lookup::InlineCache => (
                "cached",
                self.module.cached_name(name, self.function.id, instruction.arguments[0]),
            ),
        }
    }

    pub fn print_operation(&mut self, instruction: &Instruction) -> Expression {
        let Instruction { op, arguments, result, .. } = instruction;
        // The proof of an assumption is no operand at run time.
        let (printed, proofs) = arguments.split_at(if matches!(op, Op::AssumeClasses(_)) {
            1
        } else {
            arguments.len()
        });
        proofs.iter().for_each(|proof| self.discard(*proof));
        let operands = self.take_operands(printed);
        let ty = self.function.type_of(*result);
        self.print_operator(instruction, &operands).unwrap_or_else(|| {
            let text = self
                .print_access(instruction, &operands, ty)
                .unwrap_or_else(|| self.print_call(instruction, &operands));
            Expression::atom(text)
        })
    }

    fn print_operator(
        &mut self,
        instruction: &Instruction,
        operands: &[Expression],
    ) -> Option<Expression> {
        let call = |function: String| Expression::atom(format!("{function}({})", join(operands)));
        let call_with_world =
            |function: String| Expression::atom(format!("{function}({}, w)", join(operands)));
        let (first, is_guard) = (operands.first()?, instruction.exit.is_some());
        let second = operands.get(1).unwrap_or(first);
        Some(match instruction.op {
            Op::Convert(conversion) => {
                let [from, to] = [instruction.arguments[0], instruction.result]
                    .map(|it| self.function.type_of(it));
                Self::print_conversion(conversion, first, from, to)
            }
            Op::Arithmetic(op) => {
                let method =
                    ["plus", "minus", "times", "over", "quotient", "remainder"][op as usize];
                first.postfix(format!("{method}({second}, w)"))
            }
            Op::ArithmeticInline(op) => call_with_world(format!("{op:?}.apply")),
            Op::Bitwise(op) => call_with_world(format!("{op:?}.apply")),
            Op::Compare(op, dialect) => {
                let equals = if dialect == Dialect::Legacy { "legacy_equals" } else { "equals" };
                let method =
                    [equals, equals, "less", "at_most", "greater", "at_least"][op as usize];
                let test = first.postfix(format!("{method}({second}, w)"));
                if op == Comparison::NotEqual { test.negate() } else { test }
            }
            Op::CompareInline(op, dialect) => Expression::atom(format!(
                "{op:?}.apply({first}, {second}, Dialect::{dialect:?}, w)"
            )),
            Op::Negate => first.postfix("negated(w)"),
            Op::Truth(Dialect::Modern) => first.postfix("holds(w)"),
            Op::Truth(Dialect::Legacy) => first.postfix("legacy_holds(w)"),
            Op::Not => first.negate(),
            Op::Xor => first.infix("!=", Precedence::Comparison, second),
            Op::IsUndefined => first.postfix("is_undefined()"),
            Op::CaseNumber(dialect) => Expression::atom(format!(
                "fast::case_number({first}, {}, w)",
                dialect == Dialect::Legacy
            )),
            Op::AtMost(last) => first.infix(
                if last == 0 { "==" } else { "<=" },
                Precedence::Comparison,
                &Expression::integer(last.into(), false),
            ),
            Op::WholeArithmetic { op, checks_zero_sign: true } => {
                call(format!("{op:?}.on_signed_wholes"))
            }
            Op::WholeArithmetic { op, .. } if is_guard => call(format!("{op:?}.on_wholes")),
            Op::RealArithmetic(op) if is_guard => call(format!("{op:?}.on_reals")),
            Op::Int64Arithmetic(op) if is_guard => call(format!("{op:?}.on_integers")),
            Op::WholeArithmetic { op: Arithmetic::Quotient, .. } => {
                first.infix("/", Precedence::Product, second)
            }
            Op::WholeArithmetic { op: Arithmetic::Remainder, .. } => {
                first.infix("%", Precedence::Product, second)
            }
            Op::WholeArithmetic { op, .. } | Op::RealArithmetic(op) => {
                print_infix(op, first, second)
            }
            Op::Int64Arithmetic(op) => {
                call(format!("i64::wrapping_{}", ["add", "sub", "mul"][op as usize]))
            }
            Op::Int64Bitwise(op) => {
                let count = self
                    .function
                    .constant_of(instruction.arguments[1])
                    .and_then(Constant::as_integer);
                let precedence = match op {
                    Bitwise::And => Precedence::BitAnd,
                    Bitwise::Or => Precedence::BitOr,
                    Bitwise::Xor => Precedence::BitXor,
                    _ if matches!(count, Some(0..64)) => Precedence::Shift,
                    _ => return Some(call(format!("{op:?}.on_integers"))),
                };
                first.infix(op.symbol(), precedence, second)
            }
            Op::IntegerCompare(op) => first.infix(op.symbol(), Precedence::Comparison, second),
            Op::RealCompare { op, is_finite } => {
                call(format!("{op:?}.{}", if is_finite { "on_finite" } else { "on_reals" }))
            }
            _ => return None,
        })
    }

    /// Reads and writes of arguments, variables, members and elements, and allocations.
    fn print_access(
        &mut self,
        instruction: &Instruction,
        operands: &[Expression],
        ty: Type,
    ) -> Option<String> {
        let all = join(operands);
        let receiver = operands.first().map(|it| it.at_least(Precedence::Atom)).unwrap_or_default();
        let rest = join(operands.iter().skip(1));
        let module = &mut *self.module;
        Some(match instruction.op {
            Op::Argument(index) | Op::Restore(_, index) => format!("arg(args, {index})"),
            Op::ArgumentCount => "Value::real(args.len() as f64)".to_owned(),
            Op::ArgumentArray => "Value::array(args, w)".to_owned(),
            Op::CurrentSelf => "w.this".to_owned(),
            Op::CurrentOther => "w.other".to_owned(),
            Op::GlobalScope => "w.globals()".to_owned(),
            Op::Literal(name) if ty == Type::Text => {
                format!("fast::literal({}, w)", module.name(name))
            }
            Op::Literal(name) => format!("w.text({})", module.name(name)),
            Op::LargeInt64(integer) => format!("Value::int64({integer}, w)"),
            Op::Function(function) => format!("w.script({})", module.function_number(function)),
            Op::Import(import) => format!("{}.value(w)", module.import(import)),
            Op::GetVariable(variable) => self.variable_names[variable.index()].clone(),
            Op::GetGlobal(global, missing) => {
                format!(
                    "w.{}({})",
                    select_by_missing(missing, "global", "global_or_undefined"),
                    module.global(global)
                )
            }
            Op::SetGlobal(global) => {
                format!("{receiver}.store_global({}, w)", module.global(global))
            }
            Op::GetStatic(function, slot, missing) => {
                let method = select_by_missing(missing, "static_variable", "static_or_undefined");
                format!("w.{method}({}, {slot})", module.function_number(function))
            }
            Op::SetStatic(function, slot) => {
                format!("{receiver}.store_static({}, {slot}, w)", module.function_number(function))
            }
            Op::GetMember(name, missing) => {
                format!(
                    "{receiver}.{}({}, w)",
                    select_by_missing(missing, "get", "get_or_undefined"),
                    module.name(name)
                )
            }
            Op::SetMember(name) => format!("{receiver}.set({}, {rest}, w)", module.name(name)),
            Op::GetElement(missing) => format!(
                "{receiver}.{}({rest}, w)",
                select_by_missing(missing, "at", "at_or_undefined")
            ),
            Op::SetElement => format!("{receiver}.set_at({rest}, w)"),
            Op::SetElementOrCreate => format!("{receiver}.set_at_or_new({rest}, w)"),
            Op::NewArray if ty == Type::Array => format!("fast::new_array(&[{all}], w)"),
            Op::NewArray => format!("Value::array(&[{all}], w)"),
            Op::NewStruct(class) => {
                format!(
                    "{}.{}(&[{all}], w)",
                    module.classes(class, 1),
                    if ty == Type::Object { "allocate" } else { "make" }
                )
            }
            Op::CheckClasses { first, count } => {
                format!("{}.check({all}, w)", module.classes(first, count))
            }
            Op::AssumeClasses(_) if ty == Type::Object => format!("{receiver}.assume_object()"),
            Op::AssumeClasses(_) => receiver,
            Op::Statics(function) => {
                format!("fast::statics({}, w)", module.function_number(function))
            }
            Op::LoadField { name, slot } => {
                format!("{receiver}.load({}, w)", module.field(name, slot))
            }
            Op::StoreField { name, slot, has_barrier } => {
                format!(
                    "{receiver}.{}({}, {rest}, w)",
                    if has_barrier { "store" } else { "store_plain" },
                    module.field(name, slot)
                )
            }
            Op::LoadPolymorphic(name) => format!("{}.load({all}, w)", module.slot_table(name)),
            Op::StorePolymorphic(name) => format!("{}.store({all}, w)", module.slot_table(name)),
            Op::GetMemberInline(name, lookup) | Op::SetMemberInline(name, lookup) => {
                let (suffix, location) = self.print_lookup(instruction, name, lookup);
                format!(
                    "fast::{}_{suffix}({all}, {location}, w)",
                    if ty == Type::Unit { "set" } else { "get" }
                )
            }
            _ => return None,
        })
    }

    /// Calls, and the operations on the state of the running function.
    fn print_call(&mut self, instruction: &Instruction, operands: &[Expression]) -> String {
        let all = join(operands);
        let all_and_world = join(operands.iter().map(|it| it.text.as_str()).chain(["w"]));
        let receiver = operands.first().map(|it| it.at_least(Precedence::Atom)).unwrap_or_default();
        let rest = join(operands.iter().skip(1));
        let module = &mut *self.module;
        match instruction.op {
            Op::Call(function) => {
                format!("{}(&[{all}], w)", module.functions[function.index()].entry)
            }
            Op::CallSpecialized(function) => {
                format!("{}({all_and_world})", module.functions[function.index()].main)
            }
            Op::Construct(function) => {
                format!("w.script({}).construct(&[{all}], w)", module.function_number(function))
            }
            Op::CallIntrinsic(function) if is_inline(function) => {
                format!(
                    "fast::invoke(&typed::{}, {:?}, &[{all}], w)",
                    function.rust_name,
                    function.name()
                )
            }
            Op::CallLibrary(function) | Op::CallIntrinsic(function) => {
                format!("lib::{}(&[{all}], w)", function.rust_name)
            }
            Op::CallPure(function) => {
                format!(
                    "typed::{}({all}){}",
                    function.rust_name,
                    if instruction.exit.is_some() { ".ok()" } else { "" }
                )
            }
            Op::Primitive(primitive) => format!(
                "fast::{}({})",
                primitive.name,
                if primitive.takes_world { all_and_world } else { all }
            ),
            Op::CallHost(import) => format!("{}.call(&[{all}], w)", module.import(import)),
            Op::CallValue => format!("{receiver}.call(&[{rest}], w)"),
            Op::CallUsing => format!("{receiver}.call_using(&[{rest}], w)"),
            Op::CallMethod(name) => {
                format!("{receiver}.call_method({}, &[{rest}], w)", module.name(name))
            }
            Op::New => format!("{receiver}.construct(&[{rest}], w)"),
            Op::Detach => format!("{receiver}.detach(w)"),

            Op::DispatchClass(name) => {
                format!("fast::dispatch_class({all}, {}, w)", module.name(name))
            }
            Op::CalleeKey if operands.len() > 1 => {
                format!("fast::member_callee_key({all_and_world})")
            }
            Op::CalleeKey => format!("fast::callee_key({all_and_world})"),
            Op::BoundScope => format!("fast::bound_scope({all_and_world})"),
            Op::OtherInMethod => format!("fast::other_in_method({all})"),
            Op::StaticsReady(function) => {
                format!("fast::has_statics({}, w)", module.function_number(function))
            }
            Op::SetScopes => format!("fast::set_scopes({all_and_world})"),

            Op::WithBegin => format!("{receiver}.with_begin(w)"),
            Op::WithNext if self.fallback.is_some() => "w.with_next_inline()".to_owned(),
            Op::WithNext => "w.with_next()".to_owned(),
            Op::WithEnd => "w.with_end()".to_owned(),
            Op::Catch(Some(Caught::Value)) => "w.catch()".to_owned(),
            Op::Catch(Some(Caught::Packed)) => "w.catch_packed()".to_owned(),
            Op::Catch(None) => "w.catch_unread()".to_owned(),
            Op::TakeResumePoint => "i64::from(w.take_resume_point())".to_owned(),
            Op::Wait => format!("{receiver}.wait(w)"),
            Op::IsSuspending => "w.suspending()".to_owned(),
            Op::SaveFrame(point) => format!("{}.save(&[{all}], w)", self.print_resume_point(point)),
            Op::Fork(point) => format!("{}.fork(&[{all}], w)", self.print_resume_point(point)),
            Op::NoteLine => format!("w.line({})", self.function.sites[instruction.site].line),
            Op::CollectOnReturn => format!("{receiver}.collect_on_return(region, w)"),
            op => unreachable!("{op:?} is no expression"),
        }
    }
}
