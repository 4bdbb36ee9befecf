//! API files: the host's names, one on a line, in the format that Nuclear Throne Together writes.

use crate::directory::{read_error, read_file};
use crate::names::{extension, is_identifier, is_word_part, kind_named};
use crate::ntt::INSTANCE_VARIABLES_STEM;
use crate::ntt::asset_list::AssetList;
use crate::report::Report;
use crate::{ApiText, FatalError, NOT_UTF8, fatal_error};
use gml2rs_ir::api::{ConstantValue, HostFunction, HostVariable, InstanceVariable};
use gml2rs_ir::{Api, Asset, AssetKind};
use gml2rs_syntax::limits::MAX_ERRORS_PER_FILE;
use gml2rs_syntax::{Diagnostic, FileId, Span};
use std::path::Path;

const FORMS: &str = "a line is `name(first, ?optional, ...rest)`, `variable`, `read_only*`, \
                     `indexed[i]`, `constant = 1`, `sprite Name` or `object Name : Parent`";

/// Reads one file, or each `.gml` file of a directory.
pub(crate) fn read(path: &Path, api: &mut Api, report: &mut Report) -> Result<(), FatalError> {
    if !path.is_dir() {
        return read_single_file(path, api, report);
    }
    report.loaded.directories.push(path.to_owned());
    let entries = path.read_dir().map_err(|error| read_error(path, error))?;
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        extension(&name) == "gml" && !name.starts_with('.')
    });
    if files.is_empty() {
        return Err(fatal_error(format!(
            "`{}` contains no API file such as `api.gml`",
            path.display()
        )));
    }
    files.sort_by_cached_key(|file| file.to_string_lossy().to_lowercase());
    files.iter().try_for_each(|file| read_single_file(file, api, report))
}

fn read_single_file(path: &Path, api: &mut Api, report: &mut Report) -> Result<(), FatalError> {
    report.loaded.files.push(path.to_owned());
    let id = read_file(path, path, report.sources())?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let text = report.sources().file(id).text().to_owned();
    report.api_texts.push((name, text));
    declare_all(path, id, api, report);
    Ok(())
}

pub(crate) fn read_text(
    given: &ApiText,
    api: &mut Api,
    report: &mut Report,
) -> Result<(), FatalError> {
    const NAME: &str = "api.gml";
    report.loaded.files.extend(given.file.clone());
    report.loaded.is_usage_error = given.file.as_ref().is_some_and(|file| !file.is_file());
    let text = given.text.as_ref().map_err(fatal_error)?;
    let id = report.sources().add(NAME, text);
    report.api_texts.push((NAME.to_owned(), text.clone()));
    declare_all(NAME.as_ref(), id, api, report);
    Ok(())
}

pub(crate) fn declare_all(path: &Path, id: FileId, api: &mut Api, report: &mut Report) {
    let source = report.sources().file(id).clone();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let list = AssetList::named(&stem);
    let (mut names, mut errors) = (Vec::new(), Vec::new());
    let mut in_comment = false;
    for (number, line) in (1..).zip(source.text().lines()) {
        let line = strip_comments(line, &mut in_comment);
        if line.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            let error = Diagnostic::error(NOT_UTF8);
            report.push(error.at(Span::new(id, source.line_range(number))));
            return;
        }
        let is_valid = if list.is_some() {
            names.extend(line.split_whitespace().map(str::to_owned));
            line.split_whitespace().all(is_identifier)
        } else {
            line.trim().is_empty()
                || declare(line.trim(), stem == INSTANCE_VARIABLES_STEM, api).is_some()
        };
        if !is_valid {
            errors.push(Span::new(id, source.line_range(number)));
        }
    }
    let help = if list.is_some() {
        "an asset list contains identifiers separated by whitespace"
    } else {
        FORMS
    };
    for &span in errors.iter().take(MAX_ERRORS_PER_FILE) {
        report.push(Diagnostic::error("invalid API declaration").at(span).with_help(help));
    }
    if let Some(&span) = errors.get(MAX_ERRORS_PER_FILE) {
        report.push(Diagnostic::too_many_errors(span));
    }
    if in_comment {
        report.push(*read_error(path, "unterminated `/*` comment"));
    }
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    for (name, kind) in names.iter().zip(list.map(|list| list.kinds(&names)).unwrap_or_default()) {
        declare_asset(name, kind, None, api);
    }
}

fn strip_comments(mut rest: &str, in_comment: &mut bool) -> String {
    let (mut code, mut in_string) = (String::new(), false);
    while let Some(character) = rest.chars().next() {
        if *in_comment {
            let Some((_, after)) = rest.split_once("*/") else { break };
            (rest, *in_comment) = (after, false);
        } else if !in_string && rest.starts_with("//") {
            break;
        } else if let Some(after) = rest.strip_prefix("/*").filter(|_| !in_string) {
            (rest, *in_comment) = (after, true);
        } else {
            in_string ^= character == '"';
            code.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    code
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(text.find(|it| !is_word_part(it)).unwrap_or(text.len()));
    is_identifier(name).then_some((name, rest.trim_start()))
}

/// In `default.gml`, a variable is one that every instance has.
fn declare(line: &str, of_instances: bool, api: &mut Api) -> Option<()> {
    // `${raw}` and colons before a name say how the game passes `self`.
    let line = match line.strip_prefix("${") {
        Some(rest) => rest.split_once('}')?.1,
        None => line,
    };
    let (name, rest) = split_name(line.trim_start_matches(':').trim_end_matches(';'))?;
    if let Some(parameters) = rest.strip_prefix('(') {
        api.insert_function(name, parse_function(parameters)?);
    } else if let Some((member, rest)) = rest.strip_prefix('.').and_then(split_name) {
        api.insert_constant(
            format!("{name}.{member}"),
            parse_constant(rest.strip_prefix('=')?.trim())?,
        );
    } else if let Some(value) = rest.strip_prefix('=').map(str::trim) {
        match split_name(value).and_then(|(_alias, rest)| rest.strip_prefix('(')) {
            Some(parameters) => api.insert_function(name, parse_function(parameters)?),
            None => api.insert_constant(name, parse_constant(value)?),
        }
    } else if let Some((kind, (asset, rest))) = kind_named(name).zip(split_name(rest)) {
        let parent = match rest.strip_prefix(':').map(str::trim) {
            Some(parent) if kind == AssetKind::Object && is_identifier(parent) => Some(parent),
            _ if rest.is_empty() => None,
            _ => return None,
        };
        declare_asset(asset, kind, parent, api);
    } else {
        let variable = parse_variable(rest)?;
        if of_instances {
            api.insert_instance_variable(name, InstanceVariable { read_only: variable.read_only });
        } else {
            api.insert_variable(name, variable);
        }
    }
    Some(())
}

fn declare_asset(name: &str, kind: AssetKind, parent: Option<&str>, api: &mut Api) {
    let known_parent = api.asset(name).and_then(|asset| asset.parent.clone());
    let asset =
        Asset { name: name.to_owned(), kind, parent: parent.map(str::to_owned).or(known_parent) };
    api.insert_asset(asset);
    if let Some(parent) = parent {
        declare_asset(parent, AssetKind::Object, None, api);
    }
}

/// Takes what follows the opening parenthesis. After the closing one come notes for editors.
fn parse_function(text: &str) -> Option<HostFunction> {
    let (parameters, notes) = text.rsplit_once(')')?;
    if notes.contains('{') {
        return None;
    }
    let (mut required, mut all) = (0, 0);
    for parameter in parameters.split(',').map(str::trim).filter(|it| !it.is_empty()) {
        if parameter.contains("...") {
            return Some(HostFunction { min_arguments: required, max_arguments: None });
        }
        all += 1;
        let optional = parameter.starts_with(['?', '[']) || parameter.contains('=');
        if !optional && required + 1 == all {
            required = all;
        }
    }
    Some(HostFunction { min_arguments: required, max_arguments: Some(all) })
}

fn parse_constant(text: &str) -> Option<ConstantValue> {
    if let Some(quoted) = text.strip_prefix('"') {
        return Some(match quoted.strip_suffix('"')? {
            "@@nan$$" => ConstantValue::Real(f64::NAN),
            string => ConstantValue::String(string.to_owned()),
        });
    }
    let real = match (text, text.strip_prefix('$').or(text.strip_prefix("0x"))) {
        (_, Some(digits)) => u32::from_str_radix(digits, 16).ok()?.into(),
        ("true", _) => 1.0,
        ("false", _) => 0.0,
        _ => text.parse().ok()?,
    };
    Some(ConstantValue::Real(real))
}

/// Takes what follows the name: `[index]`, then flags, then `:type`, each of them optional.
fn parse_variable(text: &str) -> Option<HostVariable> {
    let (indexed, rest) = match text.strip_prefix('[') {
        Some(index) => (true, index.split_once(']')?.1),
        None => (false, text),
    };
    let flags = rest.split_once(':').map_or(rest, |(flags, _type)| flags);
    let variable = HostVariable { read_only: flags.contains(['*', '#']), indexed };
    flags.chars().all(|flag| "*#@&$£ ".contains(flag)).then_some(variable)
}
