//! The names that the host and the project declare.

use crate::{Asset, Dialect, ProgramKind};
use gml2rs_runtime::abi::instances::BUILT_IN_VARIABLES;
use gml2rs_runtime::abi::library;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

type Table<T> = IndexMap<String, T, FxBuildHasher>;

/// What programs may use besides the library. Declaring a name again replaces it in its place.
#[derive(Clone, Debug, Default)]
pub struct Api {
    functions: Table<HostFunction>,
    variables: Table<HostVariable>,
    constants: Table<ConstantValue>,
    assets: Table<Asset>,
    instance_variables: Table<InstanceVariable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostFunction {
    pub min_arguments: usize,
    /// `None` when any number may follow.
    pub max_arguments: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostVariable {
    pub read_only: bool,
    /// Whether it is used with an index, as in `view_xview[player]`.
    pub indexed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConstantValue {
    Real(f64),
    String(String),
}

/// A variable that the host gives every instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceVariable {
    pub read_only: bool,
}

impl Api {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn insert_function(&mut self, name: impl Into<String>, function: HostFunction) {
        self.functions.insert(name.into(), function);
    }

    pub fn insert_variable(&mut self, name: impl Into<String>, variable: HostVariable) {
        self.variables.insert(name.into(), variable);
    }

    pub fn insert_constant(&mut self, name: impl Into<String>, value: ConstantValue) {
        self.constants.insert(name.into(), value);
    }

    pub fn insert_asset(&mut self, asset: Asset) {
        self.assets.insert(asset.name.clone(), asset);
    }

    pub fn insert_instance_variable(
        &mut self,
        name: impl Into<String>,
        variable: InstanceVariable,
    ) {
        self.instance_variables.insert(name.into(), variable);
    }

    pub fn function(&self, name: &str) -> Option<HostFunction> {
        self.functions.get(name).copied()
    }

    pub fn variable(&self, name: &str) -> Option<HostVariable> {
        self.variables.get(name).copied()
    }

    pub fn constant(&self, name: &str) -> Option<&ConstantValue> {
        self.constants.get(name)
    }

    pub fn asset(&self, name: &str) -> Option<&Asset> {
        self.assets.get(name)
    }

    pub fn asset_mut(&mut self, name: &str) -> Option<&mut Asset> {
        self.assets.get_mut(name)
    }

    pub fn instance_variable(&self, name: &str) -> Option<InstanceVariable> {
        self.instance_variables.get(name).copied()
    }

    /// The host's functions, in the order of their declaration.
    pub fn functions(&self) -> impl Iterator<Item = (&str, HostFunction)> {
        entries(&self.functions)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, HostVariable)> {
        entries(&self.variables)
    }

    pub fn instance_variables(&self) -> impl Iterator<Item = (&str, InstanceVariable)> {
        entries(&self.instance_variables)
    }

    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        self.assets.values()
    }
}

/// Whether a host's name would be hidden by one of GML's own, or would hide an instance's variable.
pub fn is_taken(name: &str) -> bool {
    let is_function = |kind| library::find(name, kind, Dialect::Legacy).is_some();
    [ProgramKind::Script, ProgramKind::Mod].into_iter().any(is_function)
        || library::constant(name).is_some()
        || library::find_variable(name).is_some()
        || BUILT_IN_VARIABLES.contains(&name)
        || gml2rs_syntax::is_keyword(name)
        || matches!(name, "self" | "other" | "global" | "wait" | "fork" | "nameof" | "null")
}

fn entries<T: Copy>(table: &Table<T>) -> impl Iterator<Item = (&str, T)> {
    table.iter().map(|(name, entry)| (name.as_str(), *entry))
}
