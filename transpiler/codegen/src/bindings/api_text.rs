//! Writes a module's bindings as an API file.

use super::{Binding, Kind, Role, Signature};
use rustc_hash::FxHashSet;

/// One line for each name, below its doc comment.
pub fn api_text(bindings: &[Binding]) -> String {
    let setters = bindings.iter().filter(|binding| matches!(binding.kind, Kind::Setter(_)));
    let writable: FxHashSet<&str> = setters.map(|setter| &*setter.name).collect();
    let mut text = String::new();
    for Binding { name, docs, kind, .. } in bindings {
        let line = match kind {
            Kind::Function(signature) => format!("{name}({})", parameters(signature)),
            Kind::Getter(signature) => {
                let index = signature.arguments().map(|index| format!("[{}]", index.name));
                let read_only = if writable.contains(&**name) { "" } else { "*" };
                format!("{name}{}{read_only}", index.collect::<String>())
            }
            Kind::Setter(_) => continue,
            Kind::Constant(Some(value)) => format!("{name} = {value}"),
            Kind::Constant(None) => format!("{name}*"),
            Kind::Asset(kind, None) => format!("{} {name}", kind.name()),
            Kind::Asset(kind, Some(parent)) => format!("{} {name} : {parent}", kind.name()),
        };
        let comments = docs.iter().flat_map(|doc| doc.split(['\n', '\r']));
        text.extend(comments.map(|comment| format!("///{}\n", comment.trim_end())));
        text += &format!("{line}\n");
    }
    text
}

fn parameters(signature: &Signature) -> String {
    let required = signature.required();
    let arguments = signature.arguments().enumerate().map(|(index, argument)| {
        let optional = if index < required { "" } else { "?" };
        let hint = argument.hint.map(|hint| format!(":{hint}")).unwrap_or_default();
        format!("{optional}{}{hint}", argument.name)
    });
    let rest = signature.parameters.iter().filter(|parameter| parameter.role == Role::Rest);
    arguments.chain(rest.map(|rest| format!("...{}", rest.name))).collect::<Vec<_>>().join(", ")
}
