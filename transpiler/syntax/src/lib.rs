//! GML source files, lexer, macros, parser and diagnostics.
//!
//! [`lex`] each file of a program, follow its [`Pragma`]s to find more, then [`parse`] them
//! together, since macros are visible in the whole program.

pub mod ast;
mod diagnostic;
mod lexer;
pub mod limits;
mod macros;
mod parser;
mod source;
mod symbol;
mod token;

pub use diagnostic::{Diagnostic, DiagnosticKind, Diagnostics, Severity, Style};
pub use gml2rs_runtime::abi::Dialect;
pub use lexer::{LexedFile, Pragma, PragmaKind, lex};
pub use parser::{ParseOptions, parse};
pub use source::{FileId, LineColumn, SourceFile, Sources, Span};
pub use symbol::{Symbol, Symbols};
pub use token::is_keyword;
