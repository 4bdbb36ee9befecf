//! The syntax tree. Macros are expanded; names are not yet resolved.

use crate::{Dialect, Span, Symbol};
use rustc_hash::FxHashSet;

/// How many arguments have a name of their own: `argument0` to `argument15`.
pub const NUMBERED_ARGUMENTS: u32 = 16;

/// The files of one program.
#[derive(Debug, Default)]
pub struct Tree {
    /// Every function, nested or not. A function comes before those written inside it.
    pub functions: Vec<Function>,
    /// For each file, the index of the function that holds its top-level code.
    pub top_level: Vec<usize>,
    pub enums: Vec<Enum>,
    pub globalvars: Vec<Name>,
    /// The bare names that are assigned with no `var` or parameter to declare them.
    pub assigned_names: FxHashSet<Symbol>,
    /// The named function expressions in a script's top-level code, outside any struct literal.
    pub named_expressions: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    TopLevel,
    /// A `#define`, or a `function` statement in a script's top-level code.
    Script,
    /// A function expression, or a `function` statement inside another function.
    Nested,
}

#[derive(Debug)]
pub struct Function {
    pub kind: FunctionKind,
    pub name: Option<Name>,
    pub span: Span,
    /// Indexes the files given to the parser.
    pub file: usize,
    /// The index of the function that it is written in.
    pub enclosing: Option<usize>,
    pub dialect: Dialect,
    pub parameters: Vec<Declarator>,
    pub is_constructor: bool,
    /// The parent constructor and its arguments.
    pub parent: Option<(Expr, Vec<Expr>)>,
    /// The `static` declarations, wherever they stood in the body.
    pub statics: Vec<Declarator>,
    /// The names that its `var` statements declare.
    pub local_names: FxHashSet<Symbol>,
    pub body: Vec<Stmt>,
    pub fast: bool,
    pub no_using: bool,
    /// One more than the highest `N` in an `argumentN` or `argument[N]`.
    pub numbered_arguments: u32,
    /// Whether `argument` is used in any other way.
    pub indexes_arguments: bool,
    pub reads_argument_count: bool,
    /// A hash of its own tokens, without those of the functions inside it.
    pub fingerprint: u64,
}

/// A name with an optional initialiser or default.
#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    pub value: Option<Expr>,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Name,
    pub dialect: Dialect,
    pub members: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// The statement's first token.
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Block(Vec<Stmt>),
    Expr(Expr),
    /// `target = value`, or a compound assignment with its operator.
    Assign(Expr, Option<BinaryOp>, Expr),
    Var(Vec<Declarator>),
    Globalvar(Vec<Declarator>),
    Delete(Expr),
    /// A named function inside another, which becomes a method of `self`.
    Method(Name, usize),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    /// `for`, or `while` with no `init` or `step`.
    For {
        init: Option<Box<Stmt>>,
        condition: Option<Expr>,
        step: Option<Box<Stmt>>,
        body: Box<Stmt>,
    },
    /// `do ... until`. The condition of a `do ... while` is negated.
    DoUntil(Box<Stmt>, Expr),
    Repeat(Expr, Box<Stmt>),
    With(Expr, Box<Stmt>),
    Switch(Expr, Vec<Case>),
    Break,
    Continue,
    /// `return` or `exit`.
    Return(Option<Expr>),
    Throw(Expr),
    Try {
        body: Box<Stmt>,
        catch: Option<(Option<Name>, Box<Stmt>)>,
        finally: Option<Box<Stmt>>,
    },
    Wait(Expr),
}

#[derive(Debug)]
pub struct Case {
    /// `None` for `default`.
    pub label: Option<Expr>,
    pub span: Span,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// Whether it stands in parentheses, or is the whole of a legacy macro.
    pub grouped: bool,
}

#[derive(Debug)]
pub enum ExprKind {
    Number(f64),
    /// An integer literal beyond 2^53, or a modern hex or binary one from `0x80000000`.
    Int64(i64),
    String(Symbol),
    /// The texts and holes of a template, in order.
    Template(Vec<Expr>),
    /// The gap in `f(1, , 3)`.
    Omitted,
    Name(Symbol),
    Array(Vec<Expr>),
    Struct(Vec<(Name, Expr)>),
    /// Indexes [`Tree::functions`].
    Function(usize),
    Member(Box<Expr>, Name),
    /// A grid has two indexes and the others one: `a[i, j]` is parsed as `a[i][j]`.
    Index(Accessor, Box<Expr>, Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    New(Box<Expr>, Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `++` or `--`, as adding or subtracting one.
    Step {
        target: Box<Expr>,
        op: BinaryOp,
        prefix: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessor {
    /// `a[i]`
    Array,
    /// `a[@ i]`
    ArrayReference,
    /// `a[| i]`
    List,
    /// `a[? key]`
    Map,
    /// `a[# x, y]`
    Grid,
    /// `a[$ key]`
    Struct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Div,
    Mod,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Xor,
    And,
    Or,
    Nullish,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span, grouped: false }
    }

    /// Whether the expression has the form of something that can be assigned.
    pub fn is_place(&self) -> bool {
        matches!(self.kind, ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Index(..))
    }

    /// The `N` of `argument[N]`, if this index is a literal that has an `argumentN`.
    pub fn as_argument_number(&self) -> Option<u32> {
        match self.kind {
            ExprKind::Number(n) if n.fract() == 0.0 && n < f64::from(NUMBERED_ARGUMENTS) => {
                Some(n as u32)
            }
            _ => None,
        }
    }
}

/// The `N` of a name `argumentN`.
pub fn argument_number(name: &str) -> Option<u32> {
    let digits = name.strip_prefix("argument")?;
    let number = digits.parse().ok()?;
    (number < NUMBERED_ARGUMENTS && (digits.len() == 1 || !digits.starts_with('0')))
        .then_some(number)
}
