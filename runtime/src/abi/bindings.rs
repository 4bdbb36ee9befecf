//! What the code of `#[bindings]` uses.

pub use crate::error::Error;
pub use crate::program::image::{AssetKind, ImportKind};
pub use crate::value::Value;
pub use crate::vm::State;
pub use crate::vm::convert::{FromGml, IntoGml};
pub use crate::vm::convert::{argument, guarded};

use crate::error::Result;
use crate::vm::code::Entry;
use crate::vm::linker::Code;

/// Converts the arguments from number `first` on.
pub fn rest<T: FromGml>(arguments: &[Value], first: usize, w: &mut State) -> Result<Vec<T>> {
    (first..arguments.len()).map(|index| argument(arguments, index, w)).collect()
}

/// GML's `self`.
#[inline]
pub fn this<T: FromGml>(w: &mut State) -> Result<T> {
    scope(w.this, "`self` ", w)
}

/// GML's `other`.
#[inline]
pub fn other<T: FromGml>(w: &mut State) -> Result<T> {
    scope(w.other, "`other` ", w)
}

/// An `Option` is `None` where the scope is of another kind.
#[inline]
fn scope<T: FromGml>(scope: Value, name: &str, w: &mut State) -> Result<T> {
    T::from_gml(w.scope_value(scope), w)
        .or_else(|fault| if T::OPTIONAL { T::from_absent(w) } else { Err(fault.prefixed(name)) })
}

pub fn declare(api: &'static str, entries: &[(&str, ImportKind, Entry)], w: &mut State) {
    if !w.host.declarations.contains(&api) {
        w.host.declarations.push(api);
    }
    for &(name, kind, entry) in entries {
        w.linked.define_builtin(name, kind, name, Code::Native(entry));
    }
}
