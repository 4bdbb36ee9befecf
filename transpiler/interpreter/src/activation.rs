//! How a call begins and ends, on either interpreter.

use gml2rs_ir::{Caught, Dialect, Function, FunctionId, Local};
use gml2rs_runtime::abi::heap::Region;
use gml2rs_runtime::abi::{State, Value};

/// What an interpreter needs to know of a function besides its code.
pub struct Header {
    pub number: u32,
    pub dialect: Dialect,
    pub locals: usize,
    pub counts_arguments: bool,
    argument_count: Option<Local>,
    argument_array: Option<Local>,
}

impl Header {
    pub fn new(function: &Function, id: FunctionId) -> Header {
        let Function { argument_count, argument_array, dialect, .. } = *function;
        Header {
            number: id.0,
            dialect,
            locals: function.locals.len(),
            counts_arguments: argument_count.or(argument_array).is_some(),
            argument_count,
            argument_array,
        }
    }

    /// Passes the arguments to locals that all hold `undefined`, unless the call is refused.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter(&self, arguments: &[Value], locals: &mut [Value], w: &mut State) -> bool {
        let entered = pass(arguments, locals, w);
        if entered && self.counts_arguments {
            self.count_arguments(arguments, locals, w);
        }
        entered
    }

    #[inline(never)]
    fn count_arguments(&self, arguments: &[Value], locals: &mut [Value], w: &mut State) {
        if let Some(local) = self.argument_count {
            locals[local.index()] = Value::real(arguments.len() as f64);
        }
        if let Some(local) = self.argument_array {
            locals[local.index()] = w.heap.new_array(arguments).value();
        }
    }
}

/// [`Header::enter`] for a function that does not count its arguments.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pass(arguments: &[Value], locals: &mut [Value], w: &mut State) -> bool {
    if w.interrupted() || w.too_deep() {
        return false;
    }
    // Spare arguments land in locals that are assigned before they are read.
    match (arguments, &mut *locals) {
        ([], _) => {}
        (&[only], [first, ..]) => *first = only,
        (&[a, b], [first, second, ..]) => (*first, *second) = (a, b),
        // This is a call to `memcpy`, which the commonest counts are spared.
        _ => locals.iter_mut().zip(arguments).for_each(|(local, value)| *local = *value),
    }
    true
}

/// Collects the region if it is due, and says whether that left an error pending.
///
/// `roots` are all the locals, or the result. No local is ever stale, since each is passed to
/// every collection that the activation outlives.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn collection_fails(region: &mut Region, roots: &mut [Value], w: &mut State) -> bool {
    w.needs_pause(region) && {
        w.collect(region, roots);
        w.interrupted()
    }
}

pub fn catch(form: Caught, w: &mut State) -> Value {
    match form {
        Caught::Value => w.catch(),
        Caught::Packed => w.catch_packed(),
    }
}
