//! The command line of a built executable.

use crate::{DEFAULT_DATA_DIRECTORY, OPTION_SPECS, RunOptions, Visibility};
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

#[derive(Debug, PartialEq)]
pub(crate) enum Action {
    Run(Box<RunOptions>),
    PrintHelp,
}

fn format_usage() -> String {
    let mut usage = "Options:\n".to_owned();
    for spec in OPTION_SPECS.iter().filter(|spec| spec.visibility != Visibility::Internal) {
        let synopsis = format!("--{} {}", spec.name, spec.value_name.unwrap_or_default());
        usage += &format!("  {synopsis:20}{}\n", spec.help);
    }
    usage + &format!("  {:20}Print this help", "--help")
}

pub(crate) fn print_help() -> ExitCode {
    drop(writeln!(std::io::stdout(), "Runs a compiled GML program.\n\n{}", format_usage()));
    ExitCode::SUCCESS
}

pub(crate) fn report_usage_error(message: &str) -> ExitCode {
    drop(writeln!(std::io::stderr(), "error: {message}\n\n{}", format_usage()));
    ExitCode::from(2)
}

pub(crate) fn parse_arguments(
    mut arguments: impl Iterator<Item = OsString>,
) -> Result<Action, String> {
    let executable = std::env::current_exe().ok();
    let mut options = RunOptions {
        read_directory: executable.and_then(|path| Some(path.parent()?.to_owned())),
        data_directory: Some(DEFAULT_DATA_DIRECTORY.into()),
        ..RunOptions::default()
    };
    while let Some(argument) = arguments.next() {
        let argument = argument.to_string_lossy();
        let (name, attached_value) = match argument.split_once('=') {
            Some((name, value)) => (name, Some(OsString::from(value))),
            None => (&*argument, None),
        };
        if matches!(name, "--help" | "-h") {
            return Ok(Action::PrintHelp);
        }
        let spec = OPTION_SPECS.iter().find(|spec| name.strip_prefix("--") == Some(spec.name));
        let spec = spec.ok_or_else(|| format!("unexpected argument `{argument}`"))?;
        let value = match (spec.value_name, attached_value) {
            (Some(_), Some(value)) => value,
            (Some(_), None) => arguments.next().ok_or_else(|| format!("`{name}` needs a value"))?,
            (None, Some(value)) => {
                return Err(format!("`{name}` takes no value, but got `{}`", value.display()));
            }
            (None, None) => OsString::new(),
        };
        spec.apply(&mut options, &value)?;
    }
    Ok(Action::Run(Box::new(options)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_option_round_trips_through_arguments() {
        let mut options = RunOptions::default();
        for (index, spec) in OPTION_SPECS.iter().enumerate() {
            spec.apply(&mut options, index.to_string().as_ref()).unwrap();
        }
        options.calls.push("--second=call".to_owned());
        let arguments = options.to_arguments();
        assert_eq!(parse_arguments(arguments.into_iter()), Ok(Action::Run(Box::new(options))));
    }

    #[test]
    fn errors_name_the_option_and_the_value() {
        let get_error =
            |argument: &str| parse_arguments([argument.into()].into_iter()).unwrap_err();
        assert_eq!(
            get_error("--seed=-1"),
            "`--seed` expects an unsigned 64-bit integer, but got `-1`"
        );
        assert_eq!(get_error("--all=false"), "`--all` takes no value, but got `false`");
        assert_eq!(get_error("--record"), "`--record` needs a value");
        assert_eq!(get_error("frames"), "unexpected argument `frames`");
    }
}
