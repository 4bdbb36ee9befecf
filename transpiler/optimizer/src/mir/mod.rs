//! MIR: typed SSA with structured control flow.
//!
//! A value is visible after its definition, until the end of the block that holds it. Values leave
//! a [`Stmt::Labeled`] or repeat in a [`Stmt::Loop`] as the arguments of a jump.

mod effects;
pub mod liveness;
mod op;
pub mod primitives;
mod print;
mod verify;
mod visit;

pub use effects::{Effects, Locations};
pub use op::{Conversion, Lookup, Op};
pub use print::print_function;
pub use verify::verify_function;
pub use visit::{Aliases, falls_through, walk_blocks_mut, walk_instructions, walk_statements};

use crate::analysis::{Prediction, SetId};
use cranelift_entity::{PrimaryMap, entity_impl};
use gml2rs_ir::FunctionId;
use rustc_hash::FxHashMap;
use std::rc::Rc;

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// Indexes [`Function::values`].
    ValueId "v",
    /// Names a labeled block or a loop.
    Label "label",
    /// Indexes [`Function::sites`].
    SiteId "site",
    /// Indexes [`Function::exits`].
    ExitId "exit",
    /// Indexes [`Function::variables`].
    Variable "variable",
}

/// How a value is represented. Unlike a [`Prediction`], it is a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Any GML value, boxed.
    Value,
    Real,
    /// A real that is a whole number and not negative zero, in an `i64`. Every such value starts
    /// within ±2^52, and only steps of at most [`MAX_UNCHECKED_STEP`] move it without a guard.
    Whole,
    Int64,
    Bool,
    Text,
    Array,
    /// A struct, or an instance as a scope.
    Object,
    /// The address and length of an array's elements.
    Elements,
    /// The address and size of a grid's cells.
    Grid,
    /// No result.
    Unit,
}

/// Leaving the exact range of a real in steps of this size takes 2^48 of them.
pub const MAX_UNCHECKED_STEP: i64 = 16;

impl Type {
    /// Whether the collector may have to update a value of this type.
    pub fn is_root(self) -> bool {
        matches!(self, Type::Value | Type::Text | Type::Array | Type::Object)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Stands for a value that no execution reads. It has every type.
    Placeholder,
    Undefined,
    Unset,
    Bool(bool),
    /// The bits of a real.
    Real(u64),
    /// See [`gml2rs_ir::Constant::Whole`].
    WholeLiteral(i64),
    Int64(i64),
    Pointer(i32),
    /// A string of one ASCII character.
    Char(u8),
}

impl Constant {
    pub fn real(real: f64) -> Constant {
        Constant::Real(real.to_bits())
    }

    /// The value of a number or a bool as a real.
    pub fn as_real(self) -> Option<f64> {
        match self {
            Constant::Real(bits) => Some(f64::from_bits(bits)),
            Constant::WholeLiteral(integer) | Constant::Int64(integer) => Some(integer as f64),
            Constant::Bool(truth) => Some(u8::from(truth).into()),
            _ => None,
        }
    }

    /// The exact value of an int64, or of a real that fits [`Type::Whole`].
    pub fn as_integer(self) -> Option<i64> {
        match self {
            Constant::WholeLiteral(integer) | Constant::Int64(integer) => Some(integer),
            Constant::Real(bits) => {
                let integer = f64::from_bits(bits) as i64;
                let is_exact = (integer as f64).to_bits() == bits;
                (is_exact && integer.unsigned_abs() <= 1 << 52).then_some(integer)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct ValueData {
    pub ty: Type,
    /// The GML local that first held it.
    pub name: Option<Rc<str>>,
    /// A constant has no defining instruction, and is visible everywhere.
    pub constant: Option<Constant>,
    pub prediction: Prediction,
    /// Set if the value is proved to be a struct of one of these classes.
    pub classes: Option<SetId>,
}

/// A source position, with the calls that it was inlined into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: FunctionId,
    pub line: u32,
    pub caller: Option<SiteId>,
    /// The number of callers.
    pub depth: u32,
    /// Set for code that runs at most once, such as the initializers of statics.
    pub is_cold: bool,
}

/// Where a failed guard continues in the generic version of the function.
#[derive(Clone, Debug)]
pub struct Exit {
    /// The values that are live at the exit's [`Stmt::Checkpoint`].
    pub values: Vec<ValueId>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub arguments: Vec<ValueId>,
    pub result: ValueId,
    pub site: SiteId,
    /// `self` and `other`, for an operation that observes them.
    pub scopes: Option<[ValueId; 2]>,
    /// Set for a guard. If it fails, it has had no effect.
    pub exit: Option<ExitId>,
    /// Set for a call that can return suspended. An explicit [`Op::TestError`] follows it.
    pub can_suspend: bool,
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    Instruction(Instruction),
    If {
        condition: ValueId,
        then: Block,
        otherwise: Block,
    },
    /// Selects by a [`Type::Whole`] subject.
    Match {
        subject: ValueId,
        arms: Vec<(Vec<i64>, Block)>,
        default: Block,
    },
    /// A jump to `label` continues after the statement. Only a body without parameters falls through.
    Labeled {
        label: Label,
        parameters: Vec<ValueId>,
        body: Block,
        /// If set, an error in the body also continues after the statement. The number is the
        /// [`Site::depth`] of the code that catches it.
        catches: Option<u32>,
    },
    /// A jump to `label` starts the next iteration. The body never falls through.
    Loop {
        label: Label,
        parameters: Vec<ValueId>,
        arguments: Vec<ValueId>,
        body: Block,
        /// The exit for guards that are hoisted out of the loop.
        exit: Option<ExitId>,
    },
    Jump {
        label: Label,
        arguments: Vec<ValueId>,
    },
    Return(ValueId),
    /// Propagates the pending error, and adds this site and its callers to its stack trace.
    Throw(Option<SiteId>),
    /// Leaves the specialized version unconditionally.
    Exit(ExitId),
    /// In a generic version, a position at which an exit can continue.
    Checkpoint(ExitId),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: FunctionId,
    /// `self`, `other`, then the declared parameters and `argument_count` unless `reads_slice`.
    pub parameters: Vec<ValueId>,
    /// Whether the body reads its arguments from a slice, as a resumed or variadic function does.
    pub reads_slice: bool,
    /// Whether the last parameter is `argument_count`.
    pub counts_arguments: bool,
    pub body: Block,
    pub values: PrimaryMap<ValueId, ValueData>,
    pub sites: PrimaryMap<SiteId, Site>,
    pub exits: PrimaryMap<ExitId, Exit>,
    /// The names of the locals that are not in SSA form, because an error handler observes them.
    pub variables: PrimaryMap<Variable, Rc<str>>,
    label_count: u32,
    constants: FxHashMap<(Constant, Type), ValueId>,
}

/// The number of leading parameters that are scopes.
pub const SCOPE_PARAMETERS: usize = 2;

impl Function {
    pub fn new(id: FunctionId) -> Function {
        Function {
            id,
            parameters: Vec::new(),
            reads_slice: false,
            counts_arguments: false,
            body: Vec::new(),
            values: PrimaryMap::new(),
            sites: PrimaryMap::new(),
            exits: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            label_count: 0,
            constants: FxHashMap::default(),
        }
    }

    pub fn new_value(&mut self, ty: Type) -> ValueId {
        let prediction = Prediction::of_type(ty);
        self.values.push(ValueData { ty, name: None, constant: None, prediction, classes: None })
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// Returns the one value that is `constant` represented as `ty`.
    pub fn intern_constant(&mut self, constant: Constant, ty: Type) -> ValueId {
        *self.constants.entry((constant, ty)).or_insert_with(|| {
            let prediction = Prediction::of_constant(constant);
            let constant = Some(constant);
            self.values.push(ValueData { ty, name: None, constant, prediction, classes: None })
        })
    }

    pub fn intern_whole(&mut self, integer: i64) -> ValueId {
        self.intern_constant(Constant::real(integer as f64), Type::Whole)
    }

    pub fn intern_bool(&mut self, truth: bool) -> ValueId {
        self.intern_constant(Constant::Bool(truth), Type::Bool)
    }

    /// Creates an instruction that is no guard, with a new result of type `ty`.
    pub fn new_instruction(
        &mut self,
        op: Op,
        arguments: Vec<ValueId>,
        ty: Type,
        site: SiteId,
    ) -> Instruction {
        let result = self.new_value(ty);
        Instruction { op, arguments, result, site, scopes: None, exit: None, can_suspend: false }
    }

    pub fn type_of(&self, value: ValueId) -> Type {
        self.values[value].ty
    }

    pub fn constant_of(&self, value: ValueId) -> Option<Constant> {
        self.values[value].constant
    }

    pub fn prediction_of(&self, value: ValueId) -> Prediction {
        self.values[value].prediction
    }

    /// The frames that an error at `site` adds to its trace on its way to a handler at `depth`.
    pub fn unwound_frames(&self, site: Option<SiteId>, depth: u32) -> impl Iterator<Item = Site> {
        let parent = |site: &Site| site.caller.map(|caller| self.sites[caller]);
        let innermost = site.map(|site| self.sites[site]);
        std::iter::successors(innermost, parent).take_while(move |site| site.depth >= depth)
    }
}
