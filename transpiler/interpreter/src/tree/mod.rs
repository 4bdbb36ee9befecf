//! The closure tree: each node is a closure that holds its operands. It cannot wait or fork.
//!
//! Errors travel as in generated code. An expression runs to its end with the error pending, which
//! stops every effect, and its statement tests for it. No statement starts while one is pending.

mod assignment;
mod block;
mod call;
mod condition;
mod dump;
mod expression;
mod frame;
mod guess;
mod operand;
mod part;
mod shapes;
mod statement;

pub use dump::dump;
pub use guess::Guesses;

use crate::activation::Header;
use crate::program::Interpreter;
use block::{Block, Flow};
use frame::{Frame, NEAR, SCOPES};
use gml2rs_ir::{ClassId, Expr, Function, FunctionId};
use gml2rs_runtime::abi::{State, Value};
use rustc_hash::FxHashSet;

type Node<T> = Box<dyn Fn(&mut Frame<'_>) -> T + Send + Sync>;

fn node<T>(run: impl Fn(&mut Frame<'_>) -> T + Send + Sync + 'static) -> Node<T> {
    Box::new(run)
}

pub struct Code {
    header: Header,
    /// Whether the frame holds every local, and the function takes its arguments only by name.
    pub is_usual: bool,
    body: Block,
}

struct Compiler<'a> {
    guesses: &'a Guesses<'a>,
    self_class: Option<ClassId>,
    /// For a dump: the expressions that have a node of their own.
    nodes: Option<FxHashSet<*const Expr>>,
}

impl<'a> Compiler<'a> {
    fn new(function: &Function, guesses: &'a Guesses<'a>) -> Compiler<'a> {
        Compiler { guesses, self_class: function.self_class, nodes: None }
    }

    fn note_node(&mut self, expr: &Expr) {
        if let Some(nodes) = &mut self.nodes {
            nodes.insert(expr);
        }
    }
}

/// `function` must have no resume points.
pub fn compile(function: &Function, id: FunctionId, guesses: &Guesses<'_>) -> Code {
    let body = Compiler::new(function, guesses).block(&function.body);
    let header = Header::new(function, id);
    Code { is_usual: header.locals <= NEAR && !header.counts_arguments, header, body }
}

impl Code {
    #[inline(never)]
    pub fn run(&self, program: &Interpreter, arguments: &[Value], w: &mut State) -> Value {
        if self.is_usual {
            return self.run_usual(program, arguments, w);
        }
        let far_slots = if self.header.locals > NEAR { SCOPES + self.header.locals } else { 0 };
        let mut far = vec![Value::UNDEFINED; far_slots];
        let mut frame = Frame::new(program, &self.header, &mut far, w);
        if frame.enter(arguments) { self.finish(&mut frame) } else { Value::UNDEFINED }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_usual(&self, program: &Interpreter, arguments: &[Value], w: &mut State) -> Value {
        let mut frame = Frame::new(program, &self.header, &mut [], w);
        if frame.enter_usual(arguments) { self.finish(&mut frame) } else { Value::UNDEFINED }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(&self, frame: &mut Frame<'_>) -> Value {
        let flow = self.body.run(frame);
        if frame.w.heap.outgrown(&frame.region) && flow != Flow::FAILED {
            frame.collect_returning(flow);
        }
        frame.result
    }
}
