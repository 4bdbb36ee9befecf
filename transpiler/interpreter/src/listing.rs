//! What the interpreters make of a program, as text.

use crate::names::Names;
use crate::{Engine, tree, vm};
use gml2rs_ir::{Function, FunctionId, Local, Program};

/// Each function as the interpreter that runs it sees it: instructions, or a tree.
pub fn listing(program: &Program, engine: Engine) -> String {
    functions(program, engine).map(|(_, text)| text).collect::<Vec<_>>().join("\n")
}

/// As [`listing`], with one text for each of [`Program::files`].
pub fn file_listings(program: &Program, engine: Engine) -> Vec<String> {
    let mut files = vec![Vec::new(); program.files.len()];
    for (function, text) in functions(program, engine) {
        files[function.file as usize].push(text);
    }
    files.iter().map(|texts| texts.join("\n")).collect()
}

fn functions(program: &Program, engine: Engine) -> impl Iterator<Item = (&Function, String)> {
    let guesses = tree::Guesses::new(program);
    program.functions.iter().zip(0..).map(move |(function, id)| {
        let names = Names { program, function };
        let slot = |slot| format!(" {slot}:{}", names.local(Local(slot)));
        let locals: String = (0..function.locals.len() as u32).map(slot).collect();
        let code = match engine.for_function(function) {
            Engine::Vm => vm::compile(function, FunctionId(id)).listing(names),
            Engine::Tree => tree::dump(names, &guesses),
        };
        (function, format!("#define {}\n// locals:{locals}\n{code}", function.name))
    })
}
