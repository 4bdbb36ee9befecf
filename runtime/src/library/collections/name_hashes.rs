//! `variable_get_hash`, and the struct functions that take its result.
//!
//! Nothing can tell when a plain number is no longer used, so only a bounded table of names get
//! one. Any other name gets a boxed int64 that holds the name, and is collected like any value.

use super::structs::{owner, struct_exists, struct_get, struct_remove, struct_set};
use crate::error::{Fault, Result};
use crate::heap::{Symbol, Text};
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::FromGml;
use crate::vm::hooks::NameHashHooks;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use xxhash_rust::xxh64::xxh64;

functions! {
    variable_get_hash, struct_get_from_hash, struct_set_from_hash, struct_exists_from_hash,
    struct_remove_from_hash,
}

const MAX_NUMBERED_NAMES: usize = 4096;
const MAX_NUMBERED_NAME_BYTES: usize = 128;
/// Set in each boxed hash, so that it is too large for an unboxed int64 and is exact as a real.
const BOXED_HASH_BIT: i64 = 1 << 52;
/// Roughly what a name costs besides the two copies of its text.
const BYTES_PER_SYMBOL: usize = 128;

/// The names that `variable_get_hash` has numbered, and their numbers.
#[derive(Clone, Default)]
pub(crate) struct HashedNames(pub Arc<Vec<Symbol>>, Arc<FxHashMap<Symbol, u32>>);

/// An argument that `variable_get_hash` gave.
#[derive(Clone, Copy)]
pub enum NameHash {
    Name(Text),
    /// A boxed hash whose number alone was kept, as in a buffer.
    Number(i64),
}

impl FromGml for NameHash {
    #[inline]
    fn from_gml(value: Value, w: &mut State) -> Result<NameHash> {
        if let Some(name) = w.heap.get_int64_name(value) {
            return Ok(NameHash::Name(name));
        }
        let number = i64::from_gml(value, w)?;
        let names = &w.library.hashed_names.0;
        match usize::try_from(number).ok().and_then(|index| names.get(index)) {
            Some(symbol) => Ok(NameHash::Name(symbol.text())),
            None if (BOXED_HASH_BIT..2 * BOXED_HASH_BIT).contains(&number) => {
                Ok(NameHash::Number(number))
            }
            None => Err(w.expected("a result of `variable_get_hash`", value)),
        }
    }
}

impl NameHash {
    /// `None` if the hash has lost its name, and `target` has no variable or static that matches.
    #[inline]
    fn find_name(self, w: &mut State, target: Value) -> Result<Option<Text>> {
        match self {
            NameHash::Name(name) => Ok(Some(name)),
            NameHash::Number(number) => search_members(w, target, number),
        }
    }
}

#[cold]
fn search_members(w: &mut State, target: Value, number: i64) -> Result<Option<Text>> {
    let Some(object) = owner(w, target)? else { return Ok(None) };
    let holders = std::iter::once(object).chain(w.static_chain(object));
    let mut names = holders.flat_map(|holder| w.heap.members(holder)).map(|(name, _)| name);
    Ok(names.find(|name| compute_hash(w.heap.bytes(*name)) == number))
}

fn compute_hash(name: &[u8]) -> i64 {
    (xxh64(name, 0) >> 12) as i64 | BOXED_HASH_BIT
}

fn find_number(w: &State, name: Text) -> Option<u32> {
    w.library.hashed_names.1.get(&w.heap.symbol_of(name)?).copied()
}

/// Gives `name` the next number, unless it has one.
pub(crate) fn assign_number(w: &mut State, name: Text) -> Result<u32> {
    if let Some(number) = find_number(w, name) {
        return Ok(number);
    }
    let name = w.heap.bytes(name).to_owned();
    w.heap.hold_outside(2 * name.len() + BYTES_PER_SYMBOL)?;
    let (symbol, HashedNames(names, numbers)) = (w.heap.intern(name), &mut w.library.hashed_names);
    let number = names.len() as u32;
    Arc::make_mut(names).push(symbol);
    Arc::make_mut(numbers).insert(symbol, number);
    Ok(number)
}

impl NameHashHooks for State {
    fn new_boxed_hash(&mut self, name: Text) -> Value {
        self.heap.new_named_int64(compute_hash(self.heap.bytes(name)), name)
    }
}

/// A number that stands for this name, and is the same each time. It is a real for the first 4,096
/// names of up to 128 bytes, and an int64 for any other.
pub fn variable_get_hash(w: &mut State, name: Text) -> Result<Value> {
    let has_room = w.library.hashed_names.0.len() < MAX_NUMBERED_NAMES
        && w.heap.bytes(name).len() <= MAX_NUMBERED_NAME_BYTES;
    let number = if has_room { Some(assign_number(w, name)?) } else { find_number(w, name) };
    Ok(number.map_or_else(|| w.new_boxed_hash(name), |number| Value::real(number.into())))
}

/// As `struct_get`, with a number from `variable_get_hash`.
#[inline]
pub fn struct_get_from_hash(w: &mut State, target: Value, hash: NameHash) -> Result<Value> {
    hash.find_name(w, target)?.map_or(Ok(Value::UNDEFINED), |name| struct_get(w, target, name))
}

/// As `struct_set`, with a number from `variable_get_hash`.
#[inline]
pub fn struct_set_from_hash(
    w: &mut State,
    target: Value,
    hash: NameHash,
    value: Value,
) -> Result<()> {
    let name = hash.find_name(w, target)?.ok_or_else(|| {
        Fault::new("argument 2 is a converted copy of an int64 hash, so it cannot add a variable")
    })?;
    struct_set(w, target, name, value)
}

/// As `struct_exists`, with a number from `variable_get_hash`.
pub fn struct_exists_from_hash(w: &mut State, target: Value, hash: NameHash) -> Result<bool> {
    hash.find_name(w, target)?.map_or(Ok(false), |name| struct_exists(w, target, name))
}

/// As `struct_remove`, with a number from `variable_get_hash`.
pub fn struct_remove_from_hash(w: &mut State, target: Value, hash: NameHash) -> Result<()> {
    hash.find_name(w, target)?.map_or(Ok(()), |name| struct_remove(w, target, name))
}
