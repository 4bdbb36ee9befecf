//! The limits on source code. Each is far above what real programs need.

/// The depth of a function's syntax tree. Each link of a chain of operators, calls or `else if`
/// counts as a level, because later passes and rustc recurse on it.
pub const MAX_NESTING: u32 = 500;

/// The depth of loops, `with`, `switch` and `try`, which cost rustc far more time and stack.
pub const MAX_CONTROL_NESTING: u32 = 64;

/// How many macros may be in the middle of their expansion at once.
pub const MAX_MACRO_DEPTH: usize = 100;

/// How many tokens the macros of one program may produce.
pub const MAX_MACRO_TOKENS: usize = 2_000_000;

/// The size of one file's text.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// After this many syntax errors, the rest of a file is skipped.
pub const MAX_ERRORS_PER_FILE: usize = 20;

/// A stack on which [`parse`](crate::parse), and any pass that recurses on its tree, reaches
/// [`MAX_NESTING`] with room to spare in a debug build.
pub const STACK_BYTES: usize = 64 << 20;
