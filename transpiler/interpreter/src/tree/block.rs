//! Runs of statements. Each statement's node ends by calling the next, which an optimised build
//! makes a jump.

use super::frame::Frame;
use super::{Compiler, Node, node};
use gml2rs_ir::{Label, Stmt};

/// The most statements that call one another. It bounds the stack where the calls stay calls.
const MAX_CHAIN: usize = if cfg!(debug_assertions) { 3 } else { 16 };

/// How a block ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flow(u64);

impl Flow {
    pub const NEXT: Flow = Flow(0);
    pub const FAILED: Flow = Flow(1);

    const fn new(kind: u64, number: u32) -> Flow {
        Flow((number as u64) << 8 | kind)
    }

    pub fn returning(line: u32) -> Flow {
        Flow::new(2, line)
    }

    pub fn breaking(label: Label) -> Flow {
        Flow::new(3, label.0)
    }

    pub fn continuing(label: Label) -> Flow {
        Flow::new(4, label.0)
    }

    /// The line of a `return`.
    pub fn line(self) -> u32 {
        (self.0 >> 8) as u32
    }
}

/// Where a statement reports an error. One inside another statement leaves that to it.
pub type Line = Option<u32>;

/// The first node of some statements, if there are any.
#[derive(Default)]
pub struct Block(Option<Node<Flow>>);

impl Block {
    #[inline(always)]
    pub fn run(&self, f: &mut Frame<'_>) -> Flow {
        match &self.0 {
            Some(first) => first(f),
            None => Flow::NEXT,
        }
    }

    /// Runs this block, and `rest` if that reaches its end.
    #[inline(always)]
    pub fn run_before(&self, rest: &Block, f: &mut Frame<'_>) -> Flow {
        match (&self.0, &rest.0) {
            (None, _) => rest.run(f),
            (Some(only), None) => only(f),
            (Some(first), Some(second)) => run_both(first, second, f),
        }
    }

    /// Runs this block if the statement before it ended normally, or by its own `break`.
    #[inline(always)]
    pub fn run_after(&self, label: Label, flow: Flow, f: &mut Frame<'_>) -> Flow {
        if flow == Flow::NEXT || flow == Flow::breaking(label) { self.run(f) } else { flow }
    }
}

#[inline(never)]
fn run_both(first: &Node<Flow>, second: &Node<Flow>, f: &mut Frame<'_>) -> Flow {
    let flow = first(f);
    if flow == Flow::NEXT { second(f) } else { flow }
}

/// What every statement's node holds: its line, and the statements that follow it.
pub struct Tail {
    pub line: Line,
    pub rest: Block,
}

impl Tail {
    /// Ends a statement that may have failed.
    #[inline(always)]
    pub fn check(&self, f: &mut Frame<'_>) -> Flow {
        if f.w.interrupted() { f.fail(self.line) } else { self.rest.run(f) }
    }
}

/// Leaves the statement if its expressions have failed.
macro_rules! checked {
    ($f:ident, $line:expr, $work:expr) => {{
        let result = $work;
        if $f.w.interrupted() {
            return $f.fail($line);
        }
        result
    }};
}

pub(super) use checked;

impl Compiler<'_> {
    pub fn block(&mut self, block: &[Stmt]) -> Block {
        self.chains(block, true)
    }

    /// Statements whose errors the one around them reports.
    pub fn inner_block(&mut self, block: &[Stmt]) -> Block {
        self.chains(block, false)
    }

    fn chains(&mut self, block: &[Stmt], has_lines: bool) -> Block {
        let mut link = |rest, stmt: &Stmt| {
            Block(Some(self.stmt(stmt, Tail { line: has_lines.then_some(stmt.at.line), rest })))
        };
        let chain = |stmts: &[Stmt]| stmts.iter().rfold(Block::default(), &mut link);
        let mut chains: Vec<Block> = block.chunks(MAX_CHAIN).map(chain).collect();
        if chains.len() <= 1 {
            return chains.pop().unwrap_or_default();
        }
        Block(Some(node(move |f| {
            let jump = chains.iter().map(|chain| chain.run(f)).find(|flow| *flow != Flow::NEXT);
            jump.unwrap_or(Flow::NEXT)
        })))
    }
}
