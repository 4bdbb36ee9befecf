//! The VM's instructions. Operands are on the stack unless an instruction holds them.

use crate::call::Call;
use crate::simple::Number;
use gml2rs_ir::{
    Arithmetic, Bitwise, Caught, Comparison, FunctionId, GlobalId, ImportId, Local, Missing,
    NameId, ResumeId, Scope,
};
use gml2rs_runtime::abi::Value;

/// An instruction's index. Until its function is finished, it is the number of a mark.
#[derive(Clone, Copy, Debug)]
pub struct Target(pub u32);

/// Jumps to `to` if a test gives `when`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub when: bool,
    pub to: Target,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Constant(Value),
    Int64(i64),
    String(NameId),
    Local(Local),
    Global(GlobalId, Missing),
    Static(u32, Missing),
    Scope(Scope),
    Function(FunctionId),
    Import(ImportId),
    Member(NameId, Missing),
    Element(Missing),
    Pop,

    SetLocal(Local),
    SetGlobal(GlobalId),
    SetStatic(u32),
    SetMember(NameId),
    SetElement,
    /// Leaves a new array in the local. If it needed none, jumps past the code that stores it.
    SetElementOrCreate(Local, Target),

    Arithmetic(Arithmetic),
    Bitwise(Bitwise),
    Compare(Comparison),
    Negate,
    Truth,
    Not,

    /// Takes this many operands. A call that comes back suspended goes on to the next
    /// instruction, which is `Detach` or `SaveIfWaiting`.
    Call(Call, u32),
    Detach,
    SaveIfWaiting(ResumeId),
    Wait(ResumeId),
    Fork(ResumeId),
    Return,

    Jump(Target),
    JumpIf(Branch),
    /// A loop's back edge, where the heap may be collected.
    Repeat(Target),
    /// Jumps to the `WithNext`.
    WithBegin(Target),
    /// Jumps back to the body if there is another target. The heap may be collected.
    WithNext(Target),
    WithEnd,
    Catch(Local, Caught),

    // Each of the rest stands for a sequence of those above.
    SetLocalConstant(Local, Value),
    TwoLocals(Local, Local),
    /// `Call`, then `Pop`.
    Run(Call, u32),
    UpdateLocal(Local, Arithmetic, Number),
    /// `local += number`, then `Repeat`.
    StepAndRepeat(Local, Number, Target),
    ArithmeticLocal(Arithmetic, Local),
    ArithmeticNumber(Arithmetic, Number),
    NumberArithmetic(Number, Arithmetic),
    LocalArithmeticLocal(Local, Arithmetic, Local),
    LocalArithmeticNumber(Local, Arithmetic, Number),
    JumpCompare(Comparison, Branch),
    JumpCompareNumber(Comparison, Number, Branch),
    JumpLocalCompareLocal(Local, Comparison, Local, Branch),
    JumpLocalCompareNumber(Local, Comparison, Number, Branch),
    JumpLocalCompareString(Local, Comparison, NameId, Branch),
    LocalMember(Local, NameId),
    ScopeMember(Scope, NameId),
    SetScopeMember(Scope, NameId),
    LocalElement(Local),
}

impl Op {
    /// One instruction for two. The second cannot fail, so it needs no site of its own.
    pub fn followed_by(self, next: Op) -> Option<Op> {
        match (self, next) {
            (Op::Local(first), Op::Local(second)) => Some(Op::TwoLocals(first, second)),
            (Op::Call(call, count), Op::Pop) => Some(Op::Run(call, count)),
            _ => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Op::SetElementOrCreate(_, to)
            | Op::Jump(to)
            | Op::Repeat(to)
            | Op::WithBegin(to)
            | Op::WithNext(to)
            | Op::StepAndRepeat(.., to) => Some(to),
            Op::JumpIf(branch)
            | Op::JumpCompare(_, branch)
            | Op::JumpCompareNumber(.., branch)
            | Op::JumpLocalCompareLocal(.., branch)
            | Op::JumpLocalCompareString(.., branch)
            | Op::JumpLocalCompareNumber(.., branch) => Some(&mut branch.to),
            _ => None,
        }
    }
}
