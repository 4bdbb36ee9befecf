//! The stack VM. It runs every function, those that wait or fork too.

mod compile;
mod expression;
mod instruction;
mod listing;
mod machine;

pub use compile::compile;

use crate::activation::Header;
use gml2rs_ir::{Local, Position};
use gml2rs_runtime::abi::ResumePoint;
use instruction::{Op, Target};

/// One function's instructions.
pub struct Code {
    header: Header,
    ops: Box<[Op]>,
    /// One for each instruction.
    sites: Box<[Site]>,
    points: Box<[Point]>,
    /// The locals, then room for the deepest operand stack.
    slots: usize,
}

/// Where an instruction comes from, and what happens if it fails.
#[derive(Clone, Copy)]
struct Site {
    at: Position,
    /// The line of the statement.
    line: u32,
    handler: Option<Target>,
    /// How many `with` statements lie between here and the handler, or the function's end.
    withs: u32,
}

struct Point {
    at: ResumePoint,
    saved: Box<[Local]>,
    /// The instruction that saved the frame. A resumed call goes on after it.
    op: usize,
}
