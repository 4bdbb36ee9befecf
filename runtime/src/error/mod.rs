//! Errors as data: what the library returns, and what the host sees.

use crate::value::FunctionId;
use std::fmt;

mod kind;
pub mod limits;

pub use kind::ErrorKind;
pub use limits::Limit;

pub type Result<T> = std::result::Result<T, Fault>;

/// Why a library function failed.
#[derive(Debug)]
#[doc(hidden)]
pub struct Fault(pub(crate) Option<Box<Cause>>);

#[derive(Clone, Debug)]
pub(crate) struct Cause {
    pub kind: ErrorKind,
    pub message: String,
}

impl Fault {
    /// The error is in the world already: GML that the function called has failed.
    pub const PENDING: Fault = Fault(None);

    #[cold]
    pub fn new(message: impl Into<String>) -> Fault {
        Fault::with_kind(ErrorKind::Runtime, message)
    }

    #[cold]
    pub fn with_kind(kind: ErrorKind, message: impl Into<String>) -> Fault {
        Fault(Some(Box::new(Cause { kind, message: message.into() })))
    }

    /// Replaces the kind `Runtime` with `kind`, and keeps any more specific one.
    pub(crate) fn with_default_kind(self, kind: ErrorKind) -> Fault {
        match self.0 {
            Some(cause) if cause.kind == ErrorKind::Runtime => {
                Fault::with_kind(kind, cause.message)
            }
            cause => Fault(cause),
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.as_ref().map_or(ErrorKind::Runtime, |cause| cause.kind)
    }

    pub fn message(&self) -> &str {
        self.0.as_ref().map_or("a script failed", |cause| &cause.message)
    }

    #[cold]
    pub fn prefixed(mut self, prefix: impl fmt::Display) -> Fault {
        if let Some(cause) = &mut self.0 {
            cause.message = format!("{prefix}{}", cause.message);
        }
        self
    }
}

/// One GML call on the way from an error to where it was caught.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackFrame {
    /// The GML function's name.
    pub function: String,
    /// Its source file, relative to the folder that was compiled.
    pub file: String,
    /// The line of the statement that was running.
    pub line: u32,
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}:{})", self.function, self.file, self.line)
    }
}

/// An error that GML did not catch, or a program that could not be loaded.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    pub(crate) stack: Vec<StackFrame>,
    /// The function of each frame, for when a host function passes the error on.
    pub(crate) functions: Box<[FunctionId]>,
    pub(crate) others: Vec<Error>,
}

impl Error {
    /// An error of the kind [`ErrorKind::Host`], for a host function to return. GML can catch it.
    pub fn new(message: impl Into<String>) -> Error {
        Error::with_kind(ErrorKind::Host, message)
    }

    #[doc(hidden)]
    pub fn with_kind(kind: ErrorKind, message: impl Into<String>) -> Error {
        let (stack, functions, others) = Default::default();
        Error { kind, message: message.into(), stack, functions, others }
    }

    pub(crate) fn with_stack(self, stack: Vec<StackFrame>) -> Error {
        Error { stack, ..self }
    }

    /// The category of the error. No message that a script or a host chooses can change it.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong, without the stack.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The GML calls that were under way, innermost first.
    pub fn stack(&self) -> &[StackFrame] {
        &self.stack
    }

    /// This error, then those that ended other threads later in the same call or frame.
    pub fn all(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.others)
    }

    #[doc(hidden)]
    pub fn first_of(mut errors: Vec<Error>) -> Option<Error> {
        let first = (!errors.is_empty()).then(|| errors.remove(0))?;
        Some(Error { others: errors, ..first })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for run in self.stack.chunk_by(|a, b| a == b) {
            write!(f, "\n    at {}", run[0])?;
            if run.len() > 1 {
                f.write_str(", repeatedly")?;
            }
        }
        Ok(())
    }
}

/// The same as `Display`, since `main` and `unwrap` show this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault::with_kind(error.kind(), error.message())
    }
}
