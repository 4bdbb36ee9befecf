//! The items of a `#[bindings]` module, and their `#[gml(...)]` options.

use super::signature::{Role, Signature};
use gml2rs_ir::AssetKind;
use gml2rs_project::{is_identifier, kind_named};
use proc_macro2::TokenStream;
use quote::ToTokens;
use rustc_hash::FxHashMap;
use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Item, ItemMod, Lit, LitStr, Result, Visibility};

pub struct Binding {
    /// What GML calls it.
    pub name: String,
    pub ident: Ident,
    pub docs: Vec<String>,
    /// Its `cfg` attributes.
    pub conditions: TokenStream,
    pub kind: Kind,
}

pub enum Kind {
    Function(Signature),
    Getter(Signature),
    Setter(Signature),
    /// With its value as an API file has it. One that is no plain literal is read at run time.
    Constant(Option<String>),
    /// With its parent's name.
    Asset(AssetKind, Option<String>),
}

#[derive(Default)]
struct Options {
    name: Option<String>,
    /// `get`, `set`, or a kind of asset.
    word: Option<Ident>,
    parent: Option<Parent>,
}

enum Parent {
    InModule(Ident),
    Named(LitStr),
}

/// Reads the module, and takes out every `#[gml]` attribute even if it fails.
pub fn parse(module: &mut ItemMod) -> Result<Vec<Binding>> {
    let Some((_, items)) = &mut module.content else {
        return Err(Error::new(module.ident.span(), "the module's items must be written in it"));
    };
    let results: Vec<_> = items.iter_mut().filter_map(|item| binding(item).transpose()).collect();
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    results.into_iter().for_each(|it| it.map_or_else(|it| errors.push(it), |it| found.push(it)));
    let (mut bindings, parents): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    if errors.is_empty() {
        errors.extend(set_parents(&mut bindings, parents).and(check_names(&bindings)).err());
    }
    let all = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    all.map_or(Ok(bindings), Err)
}

fn binding(item: &mut Item) -> Result<Option<(Binding, Option<Parent>)>> {
    let (attributes, visibility, ident) = match item {
        Item::Fn(item) => (&mut item.attrs, &item.vis, item.sig.ident.clone()),
        Item::Const(item) => (&mut item.attrs, &item.vis, item.ident.clone()),
        Item::Struct(item) => (&mut item.attrs, &item.vis, item.ident.clone()),
        _ => return Ok(None),
    };
    let refuse = |message: &str| Err(Error::new(ident.span(), format!("`{ident}` {message}")));
    let own = take_own(attributes);
    let docs = attributes.iter().filter_map(doc_text).collect();
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let conditions = conditions.map(ToTokens::to_token_stream).collect();
    let is_public = matches!(visibility, Visibility::Public(_));
    if own.is_empty() && (!is_public || matches!(item, Item::Struct(_))) {
        return Ok(None);
    }
    let signature =
        if let Item::Fn(item) = item { Some(Signature::parse(&mut item.sig)) } else { None };
    let Options { name, word, parent } = options(&own)?;
    let word = word.map(|word| word.to_string()).unwrap_or_default();
    let mut plain_name = ident.unraw().to_string();
    let kind = match (&*item, signature.transpose()?, word.as_str(), kind_named(&word)) {
        _ if !is_public => return refuse("must be `pub` for GML to see it"),
        _ if parent.is_some() && word != "object" => {
            return refuse("is no object, to have a parent");
        }
        (_, Some(signature), "", _) => Kind::Function(signature),
        (_, Some(signature), "get", _) => Kind::Getter(signature),
        (_, Some(signature), "set", _) => {
            plain_name = plain_name.strip_prefix("set_").unwrap_or(&plain_name).to_owned();
            Kind::Setter(signature)
        }
        (Item::Const(item), _, "", _) => {
            Kind::Constant(literal(&item.expr, item.ty.to_token_stream().to_string() == "f64"))
        }
        (Item::Struct(item), _, _, Some(kind)) if item.fields.is_empty() => Kind::Asset(kind, None),
        (Item::Struct(_), ..) => {
            return refuse("should be like `#[gml(object)] pub struct Name;`, with no fields");
        }
        _ => return refuse(&format!("is not the kind of item that `{word}` is for")),
    };
    Ok(Some((Binding { name: name.unwrap_or(plain_name), ident, docs, conditions, kind }, parent)))
}

pub(super) fn take_own(attributes: &mut Vec<Attribute>) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident("gml")).collect()
}

fn options(attributes: &[Attribute]) -> Result<Options> {
    let mut options = Options::default();
    for attribute in attributes {
        attribute.parse_nested_meta(|option| {
            let word = option.path.require_ident()?;
            if word == "name" {
                options.name = Some(option.value()?.parse::<LitStr>()?.value());
            } else if word == "parent" {
                let value = option.value()?;
                options.parent = Some(match value.peek(LitStr) {
                    true => Parent::Named(value.parse()?),
                    false => Parent::InModule(value.parse()?),
                });
            } else if word != "get" && word != "set" && kind_named(&word.to_string()).is_none() {
                return Err(option.error(
                    "expected `name`, `get`, `set`, `parent`, or a kind of asset such as `object`",
                ));
            } else if let Some(earlier) = options.word.replace(word.clone()) {
                return Err(option.error(format!("this cannot go with `{earlier}`")));
            }
            Ok(())
        })?;
    }
    Ok(options)
}

fn doc_text(attribute: &Attribute) -> Option<String> {
    match &attribute.meta.require_name_value().ok().filter(|it| it.path.is_ident("doc"))?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// A number or a string that an API file can hold, with the value that it has at run time.
fn literal(value: &Expr, is_f64: bool) -> Option<String> {
    // Another type's 0.1 or 2^60 may become a different value.
    let is_real = |digits: &str| is_f64 || digits.parse::<u32>().is_ok();
    match value {
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
            let positive = literal(expr, is_f64)?;
            (positive != "0" && !positive.starts_with('-')).then(|| format!("-{positive}"))
        }
        Expr::Lit(ExprLit { lit, .. }) => match lit {
            Lit::Int(number) => {
                Some(number.base10_digits()).filter(|it| is_real(it)).map(Into::into)
            }
            Lit::Float(number) if is_f64 => Some(number.base10_digits().into()),
            Lit::Str(text) => {
                let is_plain =
                    |it: char| it == ' ' || (it.is_ascii_graphic() && !"\"@".contains(it));
                text.value().chars().all(is_plain).then(|| format!("\"{}\"", text.value()))
            }
            _ => None,
        },
        _ => None,
    }
}

fn set_parents(bindings: &mut [Binding], parents: Vec<Option<Parent>>) -> Result<()> {
    let is_object = |binding: &&Binding| matches!(binding.kind, Kind::Asset(AssetKind::Object, _));
    let objects: FxHashMap<Ident, String> =
        bindings.iter().filter(is_object).map(|it| (it.ident.clone(), it.name.clone())).collect();
    for (binding, parent) in bindings.iter_mut().zip(parents) {
        let name = match parent {
            None => continue,
            Some(Parent::Named(name)) if is_identifier(&name.value()) => name.value(),
            Some(Parent::Named(name)) => {
                return Err(Error::new(name.span(), "this is no GML name"));
            }
            Some(Parent::InModule(ident)) => objects.get(&ident).cloned().ok_or_else(|| {
                let help = format!("for one from elsewhere, write `parent = \"{ident}\"`");
                Error::new(ident.span(), format!("this module has no object `{ident}`: {help}"))
            })?,
        };
        binding.kind = Kind::Asset(AssetKind::Object, Some(name));
    }
    Ok(())
}

fn check_names(bindings: &[Binding]) -> Result<()> {
    let is_setter = |binding: &Binding| matches!(binding.kind, Kind::Setter(_));
    let mut named = FxHashMap::default();
    let (setters, others): (Vec<_>, Vec<_>) = bindings.iter().partition(|it| is_setter(it));
    for binding in others.into_iter().chain(setters) {
        let name = &*binding.name;
        let earlier: Option<&Binding> = named.insert((name, is_setter(binding)), binding);
        let getter = named.get(&(name, false)).map(|it| &it.kind);
        let problem = match (&binding.kind, getter) {
            _ if !is_identifier(name) => "is no GML name",
            _ if gml2rs_ir::api::is_taken(name) => {
                "is a name of GML's own: choose another, as with `#[gml(name = \"...\")]`"
            }
            // Two items that `cfg` chooses between may share a name.
            _ if earlier.is_some_and(|it| it.conditions.is_empty()) => "is declared twice",
            (Kind::Getter(getter), _) if plain_arguments(getter).is_none_or(|count| count > 1) => {
                "is a variable, so its getter takes no argument but an index"
            }
            (Kind::Setter(setter), Some(Kind::Getter(getter))) => {
                if plain_arguments(setter) == plain_arguments(getter).map(|count| count + 1) {
                    continue;
                }
                "is a variable, so its setter takes the getter's index, if any, then the value"
            }
            (Kind::Setter(_), _) => "has a setter and no `#[gml(get)]` function",
            _ => continue,
        };
        return Err(Error::new(binding.ident.span(), format!("`{name}` {problem}")));
    }
    Ok(())
}

/// How many arguments it takes, unless that is any number.
fn plain_arguments(signature: &Signature) -> Option<usize> {
    let has_rest = signature.parameters.iter().any(|it| matches!(it.role, Role::Rest));
    (!has_rest).then(|| signature.arguments().count())
}
