//! What each parameter of a bound function receives, judged by how it is written.

use super::items::take_own;
use super::last_name;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Error, FnArg, GenericArgument, Ident, Pat, PathArguments, Result, ReturnType, Type};

/// A reference to one of these is an argument. Any other is to the world or a state.
const BORROWED_ARGUMENTS: [&str; 7] =
    ["String", "Vec", "Handle", "Array", "Struct", "Function", "Instance"];

pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// A reference in the result may borrow from the world, so it is copied before it is converted.
    pub result: Passing,
}

pub struct Parameter {
    pub name: String,
    pub role: Role,
    /// The type that the value is converted to, or that the reference is to.
    pub owned: TokenStream,
    pub passing: Passing,
    /// The type that editors are told.
    pub hint: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    World,
    State { mutable: bool },
    This,
    Other,
    Required,
    Optional,
    Rest,
}

/// How a parameter or a result differs from its owned value.
#[derive(Clone, Copy)]
pub enum Passing {
    Moved,
    Borrowed,
    /// For a result, in a `Result` too.
    BorrowedInOption,
}

impl Signature {
    /// Takes out the parameters' `#[gml]` attributes even if it fails.
    pub(super) fn parse(function: &mut syn::Signature) -> Result<Signature> {
        let parameters: Vec<_> = function.inputs.iter_mut().map(parameter).collect();
        let parameters: Vec<_> = parameters.into_iter().collect::<Result<_>>()?;
        let roles = || parameters.iter().map(|parameter| parameter.role);
        let references = roles().filter(|role| matches!(role, Role::World | Role::State { .. }));
        let mut after_rest = roles().skip_while(|role| *role != Role::Rest).skip(1);
        let generics = &function.generics;
        let problem = if function.asyncness.is_some() {
            "cannot be `async`: let the script `wait` until the game has the result"
        } else if generics.params.len() > generics.lifetimes().count() {
            "cannot be generic: a `Handle` takes any value"
        } else if references.count() > 1 {
            "can take the world or one state, not both: take `&mut World`, and call `state_mut`"
        } else if after_rest.next().is_some() {
            "must have `#[gml(rest)]` on its last parameter"
        } else {
            return Ok(Signature { parameters, result: result_passing(&function.output) });
        };
        Err(Error::new(function.ident.span(), format!("`{}` {problem}", function.ident)))
    }

    /// The parameters that each take one of GML's arguments.
    pub fn arguments(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|it| matches!(it.role, Role::Required | Role::Optional))
    }

    /// How many arguments a call must pass.
    pub fn required(&self) -> usize {
        let counts = (1..).zip(self.arguments()).filter(|(_, it)| it.role == Role::Required);
        counts.last().map_or(0, |(count, _)| count)
    }
}

fn parameter(input: &mut FnArg) -> Result<Parameter> {
    let FnArg::Typed(input) = input else {
        return Err(Error::new_spanned(
            input,
            "for GML's `self`, write `#[gml(this)] me: Instance`",
        ));
    };
    let mut marked = None;
    for attribute in take_own(&mut input.attrs) {
        marked = Some(match attribute.parse_args_with(Ident::parse_any)? {
            word if word == "this" => Role::This,
            word if word == "other" => Role::Other,
            word if word == "rest" => Role::Rest,
            word => return Err(Error::new(word.span(), "expected `this`, `other` or `rest`")),
        });
    }
    let name = match &*input.pat {
        Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
        Pat::TupleStruct(pattern) if pattern.elems.len() == 1 => match &pattern.elems[0] {
            Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => "value".to_owned(),
        },
        _ => "value".to_owned(),
    };
    let written = &*input.ty;
    let inner = inside("Option", written);
    let role = marked.unwrap_or(if inner.is_some() { Role::Optional } else { Role::Required });
    let (role, owned, passing) = match (written, inner.and_then(owned_form)) {
        (_, Some(owned)) => (role, quote!(Option<#owned>), Passing::BorrowedInOption),
        (Type::Reference(reference), _) => match owned_form(written) {
            Some(_) if reference.mutability.is_some() => {
                let help = "an argument cannot be `&mut`: an `Array` or a `Struct` shares its \
                            changes, and a state needs a type of your own";
                return Err(Error::new_spanned(written, help));
            }
            Some(owned) => (role, owned, Passing::Borrowed),
            None if marked.is_some() => {
                return Err(Error::new_spanned(written, "take this by value"));
            }
            None => {
                let state = Role::State { mutable: reference.mutability.is_some() };
                let role = if type_name(&reference.elem) == "World" { Role::World } else { state };
                (role, reference.elem.to_token_stream(), Passing::Moved)
            }
        },
        _ => (role, written.to_token_stream(), Passing::Moved),
    };
    Ok(Parameter { name, role, owned, passing, hint: hint(inner.unwrap_or(written)) })
}

fn type_name(written: &Type) -> String {
    match written {
        Type::Path(path) => last_name(&path.path),
        Type::Reference(reference) => type_name(&reference.elem),
        Type::Slice(_) | Type::Array(_) => "Vec".to_owned(),
        _ => String::new(),
    }
}

fn result_passing(output: &ReturnType) -> Passing {
    let ReturnType::Type(_, written) = output else { return Passing::Moved };
    match (&**written, inside("Option", written).or(inside("Result", written))) {
        (Type::Reference(_), _) => Passing::Borrowed,
        (_, Some(Type::Reference(_))) => Passing::BorrowedInOption,
        _ => Passing::Moved,
    }
}

/// The first type argument of `written`, if that is the type called `outer`.
fn inside<'a>(outer: &str, written: &'a Type) -> Option<&'a Type> {
    let Type::Path(path) = written else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == outer)?;
    let PathArguments::AngleBracketed(generics) = &last.arguments else { return None };
    if let GenericArgument::Type(inner) = generics.args.first()? { Some(inner) } else { None }
}

/// What a borrowed argument is borrowed from.
fn owned_form(written: &Type) -> Option<TokenStream> {
    let Type::Reference(reference) = written else { return None };
    match (&*reference.elem, type_name(written).as_str()) {
        (Type::Slice(syn::TypeSlice { elem, .. }), _) => Some(quote!(::std::vec::Vec<#elem>)),
        (_, "str") => Some(quote!(::std::string::String)),
        (owned, name) => BORROWED_ARGUMENTS.contains(&name).then(|| owned.to_token_stream()),
    }
}

fn hint(written: &Type) -> Option<&'static str> {
    Some(match type_name(written).as_str() {
        "f32" | "f64" => "number",
        "i8" | "i16" | "i32" | "i64" | "isize" | "u8" | "u16" | "u32" | "u64" | "usize" => "int",
        "bool" => "bool",
        "str" | "String" => "string",
        "Vec" | "Array" => "array",
        "Instance" => "instance",
        "Struct" => "struct",
        "Function" => "function",
        _ => return None,
    })
}
