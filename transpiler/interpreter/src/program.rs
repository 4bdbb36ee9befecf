//! One program's functions, each prepared for the interpreter that runs it.

use crate::{Engine, tree, vm};
use gml2rs_ir::{FunctionId, Program};
use gml2rs_runtime::abi::program::{InterpretedProgram, Source};
use gml2rs_runtime::abi::{Dialect, Image, State, Value};

pub struct Interpreter {
    /// The program without its functions' bodies.
    tables: Program,
    functions: Vec<Code>,
    text: Option<Text>,
}

/// An owned [`Source`].
struct Text {
    path: String,
    bytes: Vec<u8>,
    snippet: Option<(u32, Dialect)>,
}

enum Code {
    Vm(vm::Code),
    Tree(tree::Code),
}

impl Interpreter {
    pub fn new(program: &Program, engine: Engine, source: Option<&Source<'_>>) -> Interpreter {
        let guesses = tree::Guesses::new(program);
        let prepare = |(function, id)| match engine.for_function(function) {
            Engine::Vm => Code::Vm(vm::compile(function, FunctionId(id))),
            Engine::Tree => Code::Tree(tree::compile(function, FunctionId(id), &guesses)),
        };
        let functions = program.functions.iter().zip(0..).map(prepare).collect();
        let mut tables = program.clone();
        tables.functions.iter_mut().for_each(|function| function.body = Vec::new());
        let text = source.map(|it| Text {
            path: it.path.into(),
            bytes: it.bytes.into(),
            snippet: it.snippet,
        });
        Interpreter { tables, functions, text }
    }

    /// A function that a node of the tree can enter by itself.
    #[inline(always)]
    pub fn tree(&self, function: FunctionId) -> Option<&tree::Code> {
        match &self.functions[function.index()] {
            Code::Tree(code) if code.is_usual => Some(code),
            _ => None,
        }
    }
}

impl InterpretedProgram for Interpreter {
    fn with_image(&self, receive: &mut dyn FnMut(&Image<'_>)) {
        self.tables.with_image(receive);
    }

    fn source(&self) -> Option<Source<'_>> {
        self.text.as_ref().map(|Text { path, bytes, snippet }| Source {
            path,
            bytes,
            snippet: *snippet,
        })
    }

    #[inline]
    fn run(&self, function: u32, arguments: &[Value], w: &mut State) -> Value {
        match &self.functions[function as usize] {
            Code::Vm(code) => code.run(self, arguments, w),
            Code::Tree(code) => code.run(self, arguments, w),
        }
    }
}
