//! Why a command stopped, and the exit status that says so.

use std::fmt;
use std::path::Path;

pub(crate) const FAILURE: u8 = 1;
pub(crate) const WRONG_USAGE: u8 = 2;

/// A failure, with the message for the user.
pub struct Error {
    /// `None` if diagnostics have already reported the failure.
    message: Option<String>,
    status: u8,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { message: Some(message.into()), status: FAILURE }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Error {
        Error { message: Some(message.into()), status: WRONG_USAGE }
    }

    /// Stands for diagnostics that have been shown.
    pub(crate) fn reported(status: u8) -> Error {
        Error { message: None, status }
    }

    pub(crate) fn is_reported(&self) -> bool {
        self.message.is_none()
    }

    pub(crate) fn status(&self) -> u8 {
        self.status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message.as_deref().unwrap_or_default())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

pub(crate) trait Context<T> {
    /// Says what could not be done to which file.
    fn cannot(self, verb: &str, path: &Path) -> Result<T, Error>;
}

impl<T> Context<T> for std::io::Result<T> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::new(format!("cannot {verb} `{}`: {cause}", path.display())))
    }
}
