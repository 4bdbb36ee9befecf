//! Printing, raising errors, and what a script can learn of where it runs.

use crate::error::Result;
use crate::heap::Text;
use crate::library::language::language_error;
use crate::library::text::formatting::{string, string_ext, write_joined};
use crate::value::Value;
use crate::vm::State;
use crate::vm::code::Program;
use crate::vm::convert::Passed;
use crate::vm::format::TRACE;
use crate::vm::scheduler::CallSite;

functions! {
    show_debug_message, show_debug_message_ext, show_error, debug_get_callstack,
    code_is_compiled, parameter_count, parameter_string, gml_pragma,
    call_stack_push for Compiler,
    call_stack_pop for Compiler,
    os_type for Getter,
    os_browser for Getter,
    debug_mode for Getter,
    trace for ModApi,
    trace_color = ["trace_color", "trace_colour"] for ModApi,
    trace_error for ModApi,
    trace_time for ModApi,
}

/// Prints what `string` makes of the arguments, as one line.
pub fn show_debug_message(w: &mut State, value: Value, values: &[Value]) -> Result<()> {
    let line = string(w, Passed(Some(value)), values)?;
    w.print(&w.heap.str(line));
    Ok(())
}

/// As `show_debug_message`, with the values in an array.
pub fn show_debug_message_ext(w: &mut State, template: Text, values: Vec<Value>) -> Result<()> {
    let line = string_ext(w, template, values)?;
    w.print(&w.heap.str(line));
    Ok(())
}

/// Raises an error that `catch` can receive. `abort` has no effect.
pub fn show_error(w: &mut State, message: Value, _abort: Passed) -> Result<()> {
    let message = crate::vm::format::to_string(w, message)?;
    Err(language_error(w, message))
}

/// The active calls, innermost first and at most `max_depth` of them, as in `gml_Script_move:12`,
/// and then 0. It omits the calls in any other mod that never names this function.
pub fn debug_get_callstack(w: &mut State, max_depth: Option<f64>) -> Result<Vec<Value>> {
    let sites = w.iterate_call_sites().take(max_depth.map_or(usize::MAX, |depth| depth as usize));
    let entries: Vec<String> = sites.map(|site| format_call_site(w, site)).collect();
    let entries = entries.iter().map(|entry| Ok(w.heap.new_string(entry)?.value()));
    entries.chain([Ok(Value::ZERO)]).collect()
}

fn format_call_site(w: &State, CallSite { function, line }: CallSite) -> String {
    let info = w.function(function);
    if info.name.starts_with("gml_") {
        format!("{}:{line}", info.name)
    } else if w.program(info.program).top_level.contains(&function) {
        let script = std::path::Path::new(&*info.file).file_prefix().unwrap_or_default();
        format!("gml_GlobalScript_{}:{line}", script.display())
    } else {
        format!("gml_Script_{}:{line}", info.name)
    }
}

/// Takes the calling function's number in the running program.
#[inline(always)]
pub fn call_stack_push(w: &mut State, function: f64, line: f64) {
    w.push_call_site(CallSite {
        function: w.context.functions + function as u32,
        line: line as u32,
    });
}

#[inline(always)]
pub fn call_stack_pop(w: &mut State) {
    w.pop_call_site();
}

/// Whether the running program was translated to Rust.
pub fn code_is_compiled(w: &State) -> bool {
    w.running_program()
        .is_some_and(|program| matches!(w.program(program).code, Program::Compiled(_)))
}

/// 0: scripts do not see the host's command line.
pub fn parameter_count() -> usize {
    0
}

/// `""`, as there are no parameters.
pub fn parameter_string(_index: f64) -> Text {
    Text::EMPTY
}

/// Has no effect when it runs.
pub fn gml_pragma(_command: Text, _arguments: &[Value]) {}

/// The `os_` constant for the host's system.
pub fn os_type() -> f64 {
    match crate::library::constant(&format!(
        "os_{}",
        std::env::consts::OS.replace("macos", "macosx")
    )) {
        Some(crate::library::Constant::Real(system)) => system,
        _ => -1.0,
    }
}

/// Always `browser_not_a_browser`.
pub fn os_browser() -> f64 {
    -1.0
}

/// Always false.
pub fn debug_mode() -> bool {
    false
}

/// Prints the values on one line, with spaces between them.
pub fn trace(w: &mut State, values: &[Value]) -> Result<()> {
    let mut line = Vec::new();
    write_joined(w, &mut line, Text::ascii(b' '), values, &TRACE)?;
    w.print(&String::from_utf8_lossy_owned(line));
    Ok(())
}

/// As `trace`. The colour is not shown.
pub fn trace_color(w: &mut State, value: Value, _colour: Passed) -> Result<()> {
    trace(w, &[value])
}

/// Prints a caught error's `longMessage`, or any other value as `trace` does.
pub fn trace_error(w: &mut State, error: Value) -> Result<()> {
    let name = w.heap.intern("longMessage").text();
    let message = error.as_object().and_then(|error| w.find_member(error, name));
    trace(w, &[message.unwrap_or(error)])
}

/// Prints `caption`, if it is given, with the nanoseconds since the last call.
pub fn trace_time(w: &mut State, caption: Option<Text>) {
    let now = w.library.timer.read();
    let spent = now.saturating_sub(std::mem::replace(&mut w.library.last_traced, now));
    if let Some(caption) = caption {
        w.print(&format!("{}: {}ns", w.heap.str(caption), spent.as_nanos()));
    }
}
