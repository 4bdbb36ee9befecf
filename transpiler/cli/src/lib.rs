//! The `gml2rs` command line, and its way of compiling GML to an executable.

mod arguments;
mod commands;
mod compare;
mod error;
mod messages;
pub mod native;
mod output;
mod progress;
mod run_arguments;
mod transcript;

pub use error::Error;

use clap::Parser;
use std::process::ExitCode;

/// Does what the process's arguments ask.
pub fn main() -> ExitCode {
    let command = arguments::Arguments::parse().command;
    let status = gml2rs_project::on_large_stack(|| commands::execute(command));
    ExitCode::from(status.unwrap_or_else(|error| {
        messages::error(&error);
        error.status()
    }))
}
