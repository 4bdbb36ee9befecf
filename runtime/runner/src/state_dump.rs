//! Values and whole worlds as text that is exact, the same on every engine, and runs no GML.

use gml2rs_runtime::abi::heap::ClassRole;
use gml2rs_runtime::abi::instances::{ALL, field};
use gml2rs_runtime::abi::{Object, State, Value};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt::Write;

/// How many values, and how many characters of a string, [`format_briefly`] shows.
const BRIEF_VALUES: usize = 200;
const BRIEF_CHARS: usize = 200;

fn is_container(w: &State, value: Value) -> bool {
    let has_own_line =
        |it: Object| w.is_instance(it) || w.heap.class(it).role == ClassRole::Globals;
    value.as_array().is_some() || value.as_object().is_some_and(|object| !has_own_line(object))
}

fn write_scalar(w: &State, out: &mut String, value: Value, max_chars: usize) {
    let value = w.scope_value(value);
    _ = match (value.as_real(), value.as_text().map(|text| w.heap.str(text))) {
        (Some(real), _) => write!(out, "{real}"),
        (_, Some(text)) => match text.char_indices().nth(max_chars) {
            Some((end, _)) => write!(out, "{:?}...", &text[..end]),
            None => write!(out, "{text:?}"),
        },
        _ if value == Value::TRUE || value == Value::FALSE => {
            write!(out, "{}", value == Value::TRUE)
        }
        _ if value.as_object().is_some() => write!(out, "global"),
        _ => match w.callable(value).filter(|_| w.heap.as_int64(value).is_none()) {
            Some((function, _)) => write!(out, "{}", w.function(function).name),
            None => write!(out, "{}", w.describe_briefly(value)),
        },
    };
}

/// Writes an array's elements or an object's members, until `item` gives false.
fn write_contents(
    w: &State,
    out: &mut String,
    container: Value,
    item: &mut dyn FnMut(&mut String, Value) -> bool,
) {
    let elements = container.as_array().into_iter().flat_map(|array| w.heap.elements(array));
    // What a weak reference holds depends on when the engine last collected.
    let object =
        container.as_object().filter(|it| w.heap.class(*it).role != ClassRole::WeakReference);
    let members = object.into_iter().flat_map(|object| w.heap.members(object));
    let items = elements.map(|it| (None, it)).chain(members.map(|(name, it)| (Some(name), it)));
    let (open, close) = if container.as_array().is_some() { ('[', ']') } else { ('{', '}') };
    out.push(open);
    for (index, (name, value)) in items.enumerate() {
        out.push_str(if index > 0 { ", " } else { "" });
        name.iter().for_each(|name| out.extend([&w.heap.str(*name), ": "]));
        if !item(out, value) {
            break;
        }
    }
    out.push(close);
}

fn write_briefly(w: &State, out: &mut String, value: Value, remaining: &mut usize) -> bool {
    let Some(fewer) = remaining.checked_sub(1) else {
        out.push_str("...");
        return false;
    };
    *remaining = fewer;
    match is_container(w, value) {
        true => {
            write_contents(w, out, value, &mut |out, item| write_briefly(w, out, item, remaining))
        }
        false => write_scalar(w, out, value, BRIEF_CHARS),
    }
    true
}

/// One line of bounded length.
pub(crate) fn format_briefly(w: &State, value: Value) -> String {
    let mut text = String::new();
    write_briefly(w, &mut text, value, &mut { BRIEF_VALUES });
    text
}

/// An instance's or a program's variables, with only the kind of each array and struct.
pub(crate) fn format_shallow(w: &State, object: Object) -> String {
    let mut text = String::new();
    write_contents(w, &mut text, object.value(), &mut |out, value| {
        write_briefly(w, out, value, &mut 1);
        true
    });
    text
}

pub(crate) fn instance_label(w: &State, instance: Object) -> String {
    format!("{} {}", w.object_name(w.object_of(instance)), w.number_field(instance, field::ID))
}

/// A line for each program's globals and each instance, then for each array and struct that they
/// reach. Those are numbered as they are met, so that sharing and cycles show.
pub(crate) fn write_world(w: &State, mut line: impl FnMut(&str)) {
    let globals = w.get_loaded_programs().iter().map(|program| {
        (format!("globals of {}", w.program(*program).path), w.program_globals(*program).value())
    });
    let instances = w.instances_of(ALL).map(|it| (instance_label(w, it), it.value()));
    let mut queue: VecDeque<(String, Value)> = globals.chain(instances).collect();
    let mut numbers = FxHashMap::default();
    while let Some((label, container)) = queue.pop_front() {
        let mut text = label + " = ";
        write_contents(w, &mut text, container, &mut |out, value| {
            if is_container(w, value) {
                let next = numbers.len();
                let number = numbers.entry(value.bits()).or_insert_with(|| {
                    queue.push_back((format!("#{next}"), value));
                    next
                });
                _ = write!(out, "#{number}");
            } else {
                write_scalar(w, out, value, usize::MAX);
            }
            true
        });
        line(&text);
    }
}
