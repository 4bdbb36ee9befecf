//! The runner's options, as arguments of `run` and `compare`.

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};
use gml2rs_runner::{OPTION_SPECS, OptionSpec, RunOptions, Visibility};
use std::ffi::OsString;

pub(crate) struct RunArguments(pub RunOptions);

fn get_shared_specs() -> impl Iterator<Item = &'static OptionSpec> {
    OPTION_SPECS.iter().filter(|spec| spec.visibility == Visibility::Shared)
}

fn create_argument(spec: &'static OptionSpec) -> Arg {
    let argument = Arg::new(spec.name).long(spec.name).help(spec.help);
    let Some(value_name) = spec.value_name else { return argument.action(ArgAction::SetTrue) };
    let action = if spec.is_repeatable { ArgAction::Append } else { ArgAction::Set };
    // Validating here gives the error the usage of the subcommand.
    let validate = |value: OsString| spec.apply(&mut RunOptions::default(), &value).map(|()| value);
    let parser = OsStringValueParser::new().try_map(validate);
    argument.value_name(value_name).action(action).value_parser(parser)
}

impl Args for RunArguments {
    fn augment_args(command: Command) -> Command {
        command.args(get_shared_specs().map(create_argument).map(|argument| {
            match argument.get_id().as_str() {
                "all" => argument.conflicts_with("call"),
                "time-limit" => argument.requires("all"),
                _ => argument,
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for RunArguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<RunArguments, Error> {
        let mut arguments = RunArguments(RunOptions::default());
        arguments.update_from_arg_matches(matches)?;
        Ok(arguments)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        let is_present =
            |spec: &&OptionSpec| spec.value_name.is_some() || matches.get_flag(spec.name);
        for spec in get_shared_specs().filter(is_present) {
            for value in matches.get_raw(spec.name).into_iter().flatten() {
                let applied = spec.apply(&mut self.0, value);
                applied.map_err(|message| Error::raw(ErrorKind::InvalidValue, message))?;
            }
        }
        Ok(())
    }
}
