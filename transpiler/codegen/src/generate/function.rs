//! The Rust functions for one GML function: its entry, which takes a slice of values, and its
//! specialized version if it has one.

use super::module::Module;
use super::printer::{Printer, rust_type};
use super::syntax::{Expression, join};
use gml2rs_optimizer::CompiledFunction;
use gml2rs_optimizer::mir::{Op, SCOPE_PARAMETERS, Type, walk_instructions};

pub fn print_function<'p>(module: &mut Module<'p>, compiled: &'p CompiledFunction) -> String {
    let source = &module.program.functions[compiled.mir.id.index()];
    let file = module.program.files[source.file as usize].escape_debug();
    let mut printer = Printer::new(module, compiled);
    printer.line(format!("/// {file}:{}", source.at.line));
    let refusal = if source.resume_points.is_empty() { "refuses_call" } else { "refuses_entry" };
    let refusal = format!("if w.{refusal}() {{ return Value::UNDEFINED; }}");
    match compiled.fallback {
        Some(_) => {
            printer.print_specialized();
            printer.print_entry(&refusal);
        }
        None => printer.print_generic(&refusal),
    }
    printer.finish() + "\n"
}

impl Printer<'_, '_> {
    /// How an entry reads each parameter.
    fn list_passed_values(&self) -> Vec<String> {
        let declared_count = self.function.parameters.len()
            - SCOPE_PARAMETERS
            - usize::from(self.function.counts_arguments);
        let declared = (0..declared_count).map(|index| format!("arg(args, {index})"));
        let count =
            self.function.counts_arguments.then(|| "Value::real(args.len() as f64)".to_owned());
        ["w.this", "w.other"].map(String::from).into_iter().chain(declared).chain(count).collect()
    }

    fn has_op(&self, test: impl Fn(Op) -> bool) -> bool {
        let mut found = false;
        walk_instructions(&self.function.body, &mut |instruction| found |= test(instruction.op));
        found
    }

    fn print_body(&mut self) {
        if self.has_op(|op| matches!(op, Op::Safepoint | Op::CollectOnReturn)) {
            self.line("let mut region = w.heap.region();");
        }
        for name in self.variable_names.clone() {
            self.line(format!("let mut {name} = Value::UNDEFINED;"));
        }
        self.print_block(&self.function.body, &[]);
    }

    fn print_generic(&mut self, refusal: &str) {
        // Inlining a run of calls gains nothing, and has LLVM work on it again.
        self.line("#[inline(never)]");
        let name = &self.module.functions[self.function.id.index()].entry;
        self.print_braced(
            format!("fn {name}(args: &[Value], w: &mut State) -> Value"),
            |printer| {
                printer.line(refusal);
                for (parameter, passed) in
                    printer.function.parameters.iter().zip(printer.list_passed_values())
                {
                    if printer.is_used(*parameter) {
                        let pattern = printer.declare(*parameter);
                        printer.line(format!("let {pattern} = {passed};"));
                    }
                }
                printer.print_body();
            },
        );
    }

    fn print_specialized(&mut self) {
        let function = self.function;
        let mut parameters =
            Vec::from_iter(function.reads_slice.then(|| "args: &[Value]".to_owned()));
        for parameter in &function.parameters {
            parameters.push(format!(
                "{}: {}",
                self.declare(*parameter),
                rust_type(function.type_of(*parameter))
            ));
        }
        let name = &self.module.functions[function.id.index()].main;
        self.print_braced(
            format!("fn {name}({}, w: &mut State) -> Value", join(parameters)),
            |printer| {
                // Every other call tests the depth for itself. A resumption is at the bottom of the stack.
                if !function.reads_slice
                    && printer.has_op(|op| matches!(op, Op::CallSpecialized(_)))
                {
                    printer.line("if w.too_deep() { return Value::UNDEFINED; }");
                }
                printer.print_body();
            },
        );
    }

    fn print_entry(&mut self, refusal: &str) {
        let function = self.function;
        let passed = self.list_passed_values();
        let mut guards = Vec::new();
        let mut arguments = Vec::from_iter(function.reads_slice.then(|| "args".to_owned()));
        for (parameter, passed) in function.parameters.iter().zip(&passed) {
            arguments.push(match function.type_of(*parameter) {
                Type::Value => passed.clone(),
                ty => {
                    let name = self.name_of(*parameter);
                    guards.push(format!(
                        "let Some({name}) = {}",
                        Self::print_unbox(&Expression::atom(passed), ty)
                    ));
                    name
                }
            });
        }
        let names = &self.module.functions[function.id.index()];
        let mut call = format!("{}({}, w)", names.main, join(arguments));
        if !guards.is_empty() {
            let exit = format!("generic::{}.resume(0, &[{}], w)", names.main, join(passed));
            call = format!("if {} {{ {call} }} else {{ {exit} }}", guards.join(" && "));
        }
        self.print_braced(
            format!("fn {}(args: &[Value], w: &mut State) -> Value", names.entry),
            |printer| {
                printer.line(refusal.replace("refuses_call", "refuses_call_inline"));
                printer.line(format!("fast::leave(w.this, w.other, {call}, w)"));
            },
        );
    }
}
