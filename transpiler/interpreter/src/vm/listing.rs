//! Instructions as text: index, line, column, name and operands.

use super::Code;
use super::instruction::{Branch, Op, Target};
use crate::names::{Names, scope};
use crate::simple::{Number, Side, constant_of};
use gml2rs_ir::{Caught, Comparison, Constant, Missing, ResumeId};

impl Code {
    pub fn listing(&self, names: Names<'_>) -> String {
        let mut text = String::new();
        for (index, (op, site)) in self.ops.iter().zip(&self.sites).enumerate() {
            let (name, mut operands) = self.describe(*op, names);
            operands.retain(|operand| !operand.is_empty());
            let (line, column, operands) = (site.at.line, site.at.column, operands.join(", "));
            let row = format!("{index:<4} L{line:<4} c{column:<3} {name:<28}  {operands}");
            text += row.trim_end();
            if let Some(Target(handler)) = site.handler {
                text += &format!("  // errors go to {handler}");
            }
            text.push('\n');
        }
        text
    }

    fn describe(&self, op: Op, names: Names<'_>) -> (String, Vec<String>) {
        macro_rules! row {
            (($($name:tt)+) $(, $operand:expr)*) => {
                (format!($($name)+), vec![$($operand.to_string()),*])
            };
            ($name:expr $(, $operand:expr)*) => { row!(("{}", $name) $(, $operand)*) };
        }
        let local = |local| names.local(local);
        let member = |name| names.member(name);
        let constant = |value| names.constant(constant_of(value));
        let number = |number: Number| number.real();
        let to = |Target(index)| format!("to {index}");
        let or = |missing| if missing == Missing::Undefined { "or undefined" } else { "" };
        let jump = |branch: Branch| if branch.when { "if" } else { "unless" };
        let test = |branch, left, op: Comparison, right| {
            format!("{} {left} {} {right}", jump(branch), op.symbol())
        };
        let saves = |point: ResumeId| {
            let saved = self.points[point.index()].saved.iter();
            format!("saving [{}]", saved.map(|each| local(*each)).collect::<Vec<_>>().join(" "))
        };
        match op {
            Op::Constant(value) => row!("push const", constant(value)),
            Op::Int64(integer) => row!("push const", names.constant(Constant::Int64(integer))),
            Op::String(name) => row!("push string", names.constant(Constant::String(name))),
            Op::Local(slot) => row!("push local", local(slot)),
            Op::Global(global, missing) => row!("push global", names.global(global), or(missing)),
            Op::Static(slot, missing) => {
                row!("push static", names.static_variable(slot), or(missing))
            }
            Op::Scope(which) => row!("push scope", scope(which)),
            Op::Function(function) => row!("push script", names.script(function)),
            Op::Import(import) => row!("push import", names.import(import)),
            Op::Member(name, missing) => row!("top.member", member(name), or(missing)),
            Op::Element(missing) => row!("top[top]", or(missing)),
            Op::Pop => row!("pop"),

            Op::SetLocal(slot) => row!("local = top", local(slot)),
            Op::SetGlobal(global) => row!("global = top", names.global(global)),
            Op::SetStatic(slot) => row!("static = top", names.static_variable(slot)),
            Op::SetMember(name) => row!("top.member = top", member(name)),
            Op::SetElement => row!("top[@ top] = top"),
            Op::SetElementOrCreate(slot, end) => row!("top[top] = top", local(slot), to(end)),

            Op::Arithmetic(op) => row!(("top {} top", op.symbol())),
            Op::Bitwise(op) => row!(("top {} top", op.symbol())),
            Op::Compare(op) => row!(("top {} top", op.symbol())),
            Op::Negate => row!("negate"),
            Op::Truth => row!("truth"),
            Op::Not => row!("not"),

            Op::Call(call, count) => {
                let (kind, target) = names.call(call);
                row!(kind, target, count)
            }
            Op::Detach => row!("detach"),
            Op::SaveIfWaiting(point) => row!("wait for callee", saves(point)),
            Op::Wait(point) => row!("wait", saves(point)),
            Op::Fork(point) => row!("fork", saves(point)),
            Op::Return => row!("return"),

            Op::Jump(target) => row!("jump", to(target)),
            Op::JumpIf(branch) => row!(("{} top", jump(branch)), to(branch.to)),
            Op::Repeat(head) => row!("repeat", to(head)),
            Op::WithBegin(next) => row!("with begin", to(next)),
            Op::WithNext(body) => row!("with next", to(body)),
            Op::WithEnd => row!("with end"),
            Op::Catch(slot, Caught::Value) => row!("catch", local(slot)),
            Op::Catch(slot, Caught::Packed) => row!("catch for finally", local(slot)),

            Op::SetLocalConstant(slot, value) => {
                row!("local = const", local(slot), constant(value))
            }
            Op::TwoLocals(first, second) => row!("push two locals", local(first), local(second)),
            Op::Run(call, count) => {
                let (kind, target) = names.call(call);
                row!(("{kind}; pop"), target, count)
            }
            Op::UpdateLocal(slot, op, by) => {
                row!(("local {}= number", op.symbol()), local(slot), number(by))
            }
            Op::StepAndRepeat(slot, by, head) => {
                row!("local += number; repeat", local(slot), number(by), to(head))
            }
            Op::ArithmeticLocal(op, b) => row!(("top {} local", op.symbol()), local(b)),
            Op::ArithmeticNumber(op, b) => row!(("top {} number", op.symbol()), number(b)),
            Op::NumberArithmetic(a, op) => row!(("number {} top", op.symbol()), number(a)),
            Op::LocalArithmeticLocal(a, op, b) => {
                row!(("push local {} local", op.symbol()), local(a), local(b))
            }
            Op::LocalArithmeticNumber(a, op, b) => {
                row!(("push local {} number", op.symbol()), local(a), number(b))
            }
            Op::JumpCompare(op, branch) => row!(test(branch, "top", op, "top"), to(branch.to)),
            Op::JumpCompareNumber(op, b, branch) => {
                row!(test(branch, "top", op, "number"), number(b), to(branch.to))
            }
            Op::JumpLocalCompareLocal(a, op, b, branch) => {
                row!(test(branch, "local", op, "local"), local(a), local(b), to(branch.to))
            }
            Op::JumpLocalCompareNumber(a, op, b, branch) => {
                row!(test(branch, "local", op, "number"), local(a), number(b), to(branch.to))
            }
            Op::JumpLocalCompareString(a, op, b, branch) => {
                let b = names.constant(Constant::String(b));
                row!(test(branch, "local", op, "string"), local(a), b, to(branch.to))
            }
            Op::LocalMember(slot, name) => row!("push local.member", local(slot), member(name)),
            Op::ScopeMember(which, name) => row!("push scope.member", scope(which), member(name)),
            Op::SetScopeMember(which, name) => {
                row!("scope.member = top", scope(which), member(name))
            }
            Op::LocalElement(slot) => row!("local[top]", local(slot)),
        }
    }
}
