//! Statements and expressions. Names are resolved and sugar is gone; control flow stays structured.
//!
//! Operands run left to right. Whatever needs no help from an engine, such as `in`, templates and
//! the `ds_*` accessors, is a call into the library.

use crate::{ClassId, FunctionId, GlobalId, ImportId, Label, Local, NameId, Position, ResumeId};
use gml2rs_runtime::abi::library;
pub use gml2rs_runtime::abi::ops::{Arithmetic, Bitwise, Comparison};
use std::hash::{Hash, Hasher};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, Hash)]
pub struct Stmt {
    pub kind: StmtKind,
    /// An error anywhere in the statement's own expressions is reported on this line.
    pub at: Position,
}

#[derive(Clone, Debug, Hash)]
pub enum StmtKind {
    Eval(Expr),
    /// Evaluates the place's object, if it has one, then the value.
    Assign(Place, Expr),
    /// `array[index] = value`. With no `create`, a non-array is an error.
    SetElement {
        array: Expr,
        index: Expr,
        value: Expr,
        create: Option<Create>,
    },
    /// Every condition is an expression for which [`Expr::is_bool`] holds.
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// Tests `condition`, runs `body`, then `step`. `Continue` goes to `step`, which may `Break`.
    Loop {
        label: Label,
        condition: Option<Expr>,
        body: Block,
        step: Block,
    },
    With {
        label: Label,
        target: Expr,
        body: Block,
    },
    /// Runs the arms from the first case that holds, or from `default`, falling through.
    Switch {
        label: Label,
        cases: Vec<Case>,
        default: Option<usize>,
        arms: Vec<Block>,
    },
    /// A block that `Break` can leave.
    Labelled(Label, Block),
    Break(Label),
    Continue(Label),
    Return(Expr),
    /// Evaluates a library call that always fails: `throw` or `rethrow`.
    Raise(Expr),
    /// `finally` is a `Try` that catches a [`Caught::Packed`] error, followed by plain statements.
    Try {
        body: Block,
        caught: Local,
        form: Caught,
        handler: Block,
    },
    /// A resume point: the only place where a frame is saved.
    Suspend {
        point: ResumeId,
        cause: Suspension,
    },
}

/// What `a[i] = v` does when `a` is no array.
#[derive(Clone, Debug, Hash)]
pub struct Create {
    /// Receives the new array, with the element stored. For `a[i] = v` on a local, it is `a`.
    pub local: Local,
    /// Stores `local` where the array was looked for. Holds only `Assign` and `SetElement`, on
    /// operands that were evaluated before.
    pub store: Block,
}

#[derive(Clone, Debug, Hash)]
pub struct Case {
    /// A condition, usually `subject == label` with the subject in a local.
    pub test: Expr,
    pub arm: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Caught {
    /// What GML's `catch` sees.
    Value,
    /// The error with its stack trace, for `rethrow`.
    Packed,
}

#[derive(Clone, Debug, Hash)]
pub enum Suspension {
    Wait(Expr),
    /// `result` is true in the copy, which runs first, and false in the original.
    Fork {
        result: Local,
    },
    /// A [`ExprKind::Call`] that can come back suspended.
    Call {
        result: Local,
        call: Expr,
    },
}

#[derive(Clone, Debug, Hash)]
pub enum Place {
    Local(Local),
    Global(GlobalId),
    /// Indexes the running function's statics.
    Static(u32),
    Member(Box<Expr>, NameId),
}

#[derive(Clone, Debug, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub at: Position,
}

#[derive(Clone, Debug, Hash)]
pub enum ExprKind {
    Constant(Constant),
    Local(Local),
    Global(GlobalId, Missing),
    /// Indexes the running function's statics.
    Static(u32, Missing),
    Member(Box<Expr>, NameId, Missing),
    Element(Box<Expr>, Box<Expr>, Missing),
    /// The scope itself, which for an instance is not its id. It may only be the object of a
    /// member or a method call, a `with` target, or an argument of `scope_value`,
    /// `scope_reference` or `method`.
    Scope(Scope),
    /// A function of this program as a value, bound to nothing.
    Function(FunctionId),
    /// An asset, or a library or host function as a value.
    Import(ImportId),
    Array(Vec<Expr>),
    /// One value for each field of the class.
    Struct(ClassId, Vec<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Bitwise(Bitwise, Box<Expr>, Box<Expr>),
    /// By the rules of the running function's dialect.
    Compare(Comparison, Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    /// A value as a condition, by the rules of the running function's dialect.
    Truth(Box<Expr>),
    /// The operands of `Not` and `Logical`, and the first of `Conditional`, are conditions.
    Not(Box<Expr>),
    Logical(Logical, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Evaluates the callee's expression, if it has one, then the arguments.
    Call(Callee, Vec<Expr>),
    /// Runs the call inside as a thread of its own: if it waits, this gives `undefined` at once.
    Detach(Box<Expr>),
    /// Statements, then a value: `a++`, for one. They are only `Eval`, `Assign` and `SetElement`,
    /// and have the line of the enclosing statement.
    Sequence(Block, Box<Expr>),
    /// `fork()`, until the suspension pass makes it a statement. No engine meets it.
    Fork,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Undefined,
    /// What a modern local holds until it is assigned. A read that may meet it goes through the
    /// library's `assigned`, unless it is the array of a `SetElement` that can create one.
    Unset,
    Bool(bool),
    Real(f64),
    /// A whole-number literal, which acts as an integer beside an int64 and as a real otherwise.
    /// Only ever a direct operand of an `Arithmetic` other than `/`, and within ±2^47.
    Whole(i64),
    Int64(i64),
    Pointer(i32),
    String(NameId),
}

impl Hash for Constant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bits = match *self {
            Constant::Undefined | Constant::Unset => 0,
            Constant::Bool(truth) => truth.into(),
            Constant::Real(real) => real.to_bits(),
            Constant::Whole(integer) | Constant::Int64(integer) => integer as u64,
            Constant::Pointer(address) => address as u64,
            Constant::String(name) => name.0.into(),
        };
        (std::mem::discriminant(self), bits).hash(state);
    }
}

/// What a read gives when there is nothing to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Missing {
    Error,
    /// For the array of a `SetElement` that can create one. An element of a non-array is missing.
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    This,
    Other,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logical {
    And,
    Or,
    Xor,
}

#[derive(Clone, Debug, Hash)]
pub enum Callee {
    /// Runs with the caller's `self` and `other`. A parent constructor is called this way.
    Function(FunctionId),
    /// `new` on a constructor of this program.
    Construct(FunctionId),
    Library(&'static library::Function),
    /// A host function, or the getter or setter of a host variable.
    Host(ImportId),
    Value(Box<Expr>),
    /// A function from `#pragma using`: as `Value`, but it shares the thread across programs.
    Using(Box<Expr>),
    /// `object.name(...)`, or a bare `name(...)` on [`Scope::This`]. The member is looked up after
    /// the arguments have run.
    Method(Box<Expr>, NameId),
    /// `new` on any other expression.
    New(Box<Expr>),
}

impl Expr {
    /// Whether the expression gives a bool whenever it gives anything.
    pub fn is_bool(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Constant(Constant::Bool(_))
                | ExprKind::Compare(..)
                | ExprKind::Truth(_)
                | ExprKind::Not(_)
                | ExprKind::Logical(..)
        )
    }
}
