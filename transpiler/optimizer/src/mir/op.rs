//! The operations of MIR.

use super::primitives::Primitive;
use super::{Effects, Instruction, Locations, Variable};
use crate::analysis::SetId;
use crate::intrinsics;
use gml2rs_ir::{
    Arithmetic, Bitwise, Caught, ClassId, Comparison, Dialect, FunctionId, GlobalId, ImportId,
    Missing, NameId, ResumeId,
};
use gml2rs_runtime::abi::library;

/// How a member access finds its slot before it calls the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lookup {
    /// By the receiver's class, in the name's slot table.
    SlotTable,
    /// In this slot, if the receiver is an instance.
    BuiltIn(u32),
    /// In this slot of a function's statics, if the receiver's class is in this range.
    Inherited { first: ClassId, count: u32, function: FunctionId, slot: u32 },
    /// Where the access last found it.
    InlineCache,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// To [`Type::Value`](super::Type::Value).
    Box,
    /// A guard that the operand, a value or a real, is of the result's type.
    Unbox,
    /// From an integer or a bool to a real, or from a bool or a whole real to an integer.
    Widen,
}

/// A *generic* operation takes boxed values, implements all of its GML semantics, and has no
/// effect while an error is pending. A *specialized* one appears only after specialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Argument(u32),
    ArgumentCount,
    ArgumentArray,
    /// The number of the resume point to continue at, or 0 in a new call.
    TakeResumePoint,
    /// A value of a resumed frame: a saved local, or after those the result of the call.
    Restore(ResumeId, u32),
    /// Reads the world's `self`. An argument is the `with` target, for the type flow analysis only.
    CurrentSelf,
    CurrentOther,
    GlobalScope,
    Literal(NameId),
    /// An int64 constant that needs a heap cell.
    LargeInt64(i64),
    Function(FunctionId),
    Import(ImportId),
    /// Its argument, where that is not `undefined`. For the type flow analysis only.
    Defined,
    Convert(Conversion),

    GetVariable(Variable),
    SetVariable(Variable),
    GetGlobal(GlobalId, Missing),
    SetGlobal(GlobalId),
    GetStatic(FunctionId, u32, Missing),
    SetStatic(FunctionId, u32),
    GetMember(NameId, Missing),
    SetMember(NameId),
    GetElement(Missing),
    SetElement,
    /// Returns the array if it had to create one, and otherwise `undefined`.
    SetElementOrCreate,
    NewArray,
    /// Takes a value for each declared field, and after specialization one for each slot.
    NewStruct(ClassId),

    Arithmetic(Arithmetic),
    Bitwise(Bitwise),
    Compare(Comparison, Dialect),
    Negate,
    Truth(Dialect),
    Not,
    Xor,
    IsUndefined,
    /// The 32-bit integer that the argument equals, or a number outside that range.
    CaseNumber(Dialect),
    /// Whether a resume point's or a switch arm's number is at most this.
    AtMost(u32),

    Call(FunctionId),
    Construct(FunctionId),
    CallLibrary(&'static library::Function),
    CallHost(ImportId),
    /// These four take the callee or the receiver, then the arguments.
    CallValue,
    CallUsing,
    CallMethod(NameId),
    New,
    Detach,

    WithBegin,
    WithNext,
    WithEnd,
    /// With `None`, the handler does not read the error.
    Catch(Option<Caught>),
    Wait,
    IsSuspending,
    SaveFrame(ResumeId),
    Fork(ResumeId),
    /// Propagates a pending error.
    TestError,
    /// Records the line of a pending error that a later [`Op::TestError`] propagates.
    NoteLine,
    /// Collects garbage and honours a stop request. The arguments are the roots.
    Safepoint,
    /// Honours a stop request. With an argument, it does so only if that is true.
    Poll,
    /// Collects the garbage of a recursive activation, and returns its argument.
    CollectOnReturn,

    /// The receiver's class, if its member of this name is the static method that the source
    /// declares for that class.
    DispatchClass(NameId),
    /// Twice the number of the callee's function, plus one if it is bound. With a second argument,
    /// an unbound callee counts only if that receiver is an object.
    CalleeKey,
    BoundScope,
    /// `other` in an unbound method, given the receiver and the caller's `self` and `other`.
    OtherInMethod,
    /// Its first argument, which is a struct of one of these classes. A second argument is the guard
    /// that proves it. Without one, the proof is an enclosing branch.
    AssumeClasses(SetId),
    /// True in a generic version, and false in a specialized one.
    IsFallback,
    /// Marks a path that no prediction takes.
    Unpredicted,
    /// Whether the function's static initializers have run.
    StaticsReady(FunctionId),

    // The specialized operations.
    Primitive(&'static Primitive),
    /// Checked if the instruction has an exit. Without `checks_zero_sign`, a result of negative
    /// zero becomes zero.
    WholeArithmetic {
        op: Arithmetic,
        checks_zero_sign: bool,
    },
    /// A guard for `div` and `mod`, which fail on a divisor of zero.
    RealArithmetic(Arithmetic),
    /// A guard for every division.
    Int64Arithmetic(Arithmetic),
    Int64Bitwise(Bitwise),
    IntegerCompare(Comparison),
    /// Takes the epsilon last. With `is_finite`, one operand is neither infinite nor NaN.
    RealCompare {
        op: Comparison,
        is_finite: bool,
    },
    /// [`Op::Arithmetic`] and [`Op::Compare`] with an inline fast path for reals.
    ArithmeticInline(Arithmetic),
    CompareInline(Comparison, Dialect),
    /// A guard that a value is a struct whose class is in this range.
    CheckClasses {
        first: ClassId,
        count: u32,
    },
    /// A guard that the function has a static struct, which it returns.
    Statics(FunctionId),
    /// The result may be unset.
    LoadField {
        name: NameId,
        slot: u32,
    },
    StoreField {
        name: NameId,
        slot: u32,
        has_barrier: bool,
    },
    /// Guards that go through the name's slot table.
    LoadPolymorphic(NameId),
    StorePolymorphic(NameId),
    /// [`Op::GetMember`] and [`Op::SetMember`] with an inline fast path. The write is of a name that
    /// changes no other member.
    GetMemberInline(NameId, Lookup),
    SetMemberInline(NameId, Lookup),
    /// A call of a library function of reals and values that has no effects.
    CallPure(&'static library::Function),
    /// [`Op::CallLibrary`] in hot code, which inlines the function if it is small.
    CallIntrinsic(&'static library::Function),
    /// Takes one argument for each of the function's parameters, scopes included.
    CallSpecialized(FunctionId),
    SetScopes,
}

impl Op {
    pub fn effects(self) -> Effects {
        let none = Effects::NONE;
        let reads_all = none.reading(Locations::ALL);
        let writes_other = none.reading(Locations::OTHER).writing(Locations::OTHER);
        let sets_member = writes_other
            .reading(Locations::ALL)
            .writing(Locations::DISPATCH)
            .failing()
            .allocating()
            .scoped();
        match self {
            Op::Argument(_)
            | Op::ArgumentCount
            | Op::Restore(..)
            | Op::GlobalScope
            | Op::Literal(_)
            | Op::Function(_)
            | Op::Import(_)
            | Op::Defined
            | Op::Convert(_)
            | Op::Not
            | Op::Xor
            | Op::IsUndefined
            | Op::AtMost(_)
            | Op::CaseNumber(_)
            | Op::CalleeKey
            | Op::BoundScope
            | Op::OtherInMethod
            | Op::AssumeClasses(_)
            | Op::Unpredicted
            | Op::IsFallback
            | Op::WholeArithmetic { .. }
            | Op::RealArithmetic(_)
            | Op::Int64Arithmetic(_)
            | Op::Int64Bitwise(_)
            | Op::IntegerCompare(_)
            | Op::RealCompare { .. }
            | Op::CheckClasses { .. }
            | Op::Statics(_)
            | Op::CallPure(_)
            | Op::Truth(Dialect::Legacy) => none,
            Op::Truth(Dialect::Modern) => none.failing(),
            Op::ArgumentArray | Op::LargeInt64(_) | Op::NewArray | Op::NewStruct(_) => {
                none.allocating()
            }
            // These count as writes, so that no exit repeats them.
            Op::TakeResumePoint | Op::CurrentSelf | Op::CurrentOther | Op::IsSuspending => {
                writes_other
            }
            Op::WithNext | Op::WithEnd | Op::SetScopes | Op::NoteLine => writes_other,
            Op::WithBegin => writes_other.failing().allocating().scoped(),
            Op::GetVariable(_) => none.reading(Locations::VARIABLES),
            Op::SetVariable(_) => none.writing(Locations::VARIABLES),
            Op::GetGlobal(_, missing) | Op::GetStatic(.., missing) | Op::GetElement(missing) => {
                Effects { can_fail: missing == Missing::Error, ..reads_all }
            }
            Op::GetMember(_, missing) => {
                Effects { can_fail: missing == Missing::Error, ..reads_all.scoped() }
            }
            Op::GetMemberInline(..) => reads_all.failing().scoped(),
            Op::SetGlobal(_) | Op::SetStatic(..) => none.writing(Locations::MEMBERS),
            // An instance's `speed` sets other members, and its `alarm0` an element.
            Op::SetMember(_) => {
                sets_member.writing(Locations::MEMBERS).writing(Locations::ELEMENTS)
            }
            Op::SetMemberInline(name, _) => sets_member.writing(Locations::member(name)),
            Op::SetElement | Op::SetElementOrCreate => intrinsics::RESIZES_ARRAY,
            Op::Arithmetic(_) | Op::ArithmeticInline(_) | Op::Bitwise(_) | Op::Negate => {
                none.failing().allocating()
            }
            Op::Compare(op, _) | Op::CompareInline(op, _) => {
                Effects { can_fail: !op.is_equality(), ..none.reading(Locations::OTHER) }
            }
            Op::CallLibrary(function) | Op::CallIntrinsic(function) => {
                intrinsics::get_effects(function)
            }
            Op::Call(_)
            | Op::Construct(_)
            | Op::CallHost(_)
            | Op::CallValue
            | Op::CallUsing
            | Op::CallMethod(_)
            | Op::New
            | Op::Fork(_) => Effects::ANY,
            Op::CallSpecialized(_) | Op::Detach | Op::Catch(_) | Op::Wait => {
                Effects { reads_scopes: false, ..Effects::ANY }
            }
            Op::SaveFrame(_) => Effects { can_fail: false, ..Effects::ANY },
            Op::TestError | Op::Poll => none.failing(),
            Op::Safepoint => none.writing(Locations::ADDRESSES).failing(),
            Op::CollectOnReturn => none.writing(Locations::ADDRESSES),
            Op::DispatchClass(_) | Op::StaticsReady(_) => none.reading(Locations::DISPATCH),
            Op::Primitive(primitive) => primitive.effects,
            Op::LoadField { name, .. } | Op::LoadPolymorphic(name) => {
                none.reading(Locations::member(name))
            }
            Op::StoreField { name, .. } | Op::StorePolymorphic(name) => {
                none.writing(Locations::member(name))
            }
        }
    }

    /// Whether it may run while an error is pending, and then has no effect that GML observes.
    pub fn tolerates_pending_error(self) -> bool {
        !matches!(
            self,
            Op::SetVariable(_)
                | Op::WithNext
                | Op::WithEnd
                | Op::Catch(_)
                | Op::SaveFrame(_)
                | Op::Safepoint
                | Op::Poll
                | Op::CollectOnReturn
                | Op::Primitive(_)
                | Op::StoreField { .. }
                | Op::StorePolymorphic(_)
                | Op::SetMemberInline(..)
                | Op::CallSpecialized(_)
        )
    }
}

impl Instruction {
    /// Whether the instruction may be deleted when nothing reads its result.
    pub fn is_removable(&self) -> bool {
        let effects = self.op.effects();
        match self.op {
            Op::CurrentSelf | Op::CurrentOther | Op::Statics(_) => true,
            Op::Unpredicted => false,
            // Any other guard may stand for an error of the generic operation.
            _ => effects.writes.is_empty() && !effects.can_fail && self.exit.is_none(),
        }
    }

    /// Whether running it again, with the same memory, gives the same result and has no effect.
    pub fn is_repeatable(&self) -> bool {
        let effects = self.op.effects();
        let is_positional = matches!(self.op, Op::TestError | Op::Poll | Op::Unpredicted);
        effects.writes.is_empty() && !effects.allocates && !is_positional
    }
}
