//! What the `ds_*` structures share: handles, ownership of nested ones, and comparison.
//!
//! Their contents are in the arena, so the collector and snapshots need nothing special.

use crate::error::{Fault, Result};
use crate::heap::{Array, Block, Heap, Object};
use crate::library::untyped_handles;
use crate::value::{RefKind, Value};
use crate::vm::State;
use crate::vm::convert::FromGml;
use crate::vm::state::root_array;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

mod saved;

pub(crate) use saved::{STRING_PRIORITIES, STRUCTURES};

functions! {
    ds_exists,
    ds_set_precision,
}

/// In the order of the `ds_type_*` constants, which start at 1.
const KINDS: [RefKind; 6] =
    [RefKind::Map, RefKind::List, RefKind::Stack, RefKind::Queue, RefKind::Grid, RefKind::Priority];

const DEFAULT_PRECISION: f64 = 0.000_000_1;

/// The indexes of destroyed things. As in GameMaker, the lowest is used again first.
#[derive(Clone, Default)]
pub(crate) struct FreeIndexes(BinaryHeap<Reverse<u32>>);

impl FreeIndexes {
    /// Stores `item` at a free index, or else at the end.
    pub fn place<T>(&mut self, slots: &mut Vec<T>, item: T) -> usize {
        let index = self.take().unwrap_or(slots.len());
        match slots.get_mut(index) {
            Some(slot) => *slot = item,
            None => slots.push(item),
        }
        index
    }

    fn take(&mut self) -> Option<usize> {
        self.0.pop().map(|Reverse(index)| index as usize)
    }

    pub fn give(&mut self, index: usize) {
        self.0.push(Reverse(index as u32));
    }
}

pub(crate) type StructureTables = [Value; KINDS.len()];

impl crate::library::LibraryState {
    #[inline(always)]
    pub(crate) fn structure_tables(&self) -> &StructureTables {
        &self.structures.tables
    }
}

#[derive(Clone)]
pub(crate) struct Structures {
    /// For each kind, an array of each index's contents, or 0 where the index is free.
    tables: StructureTables,
    free: [FreeIndexes; KINDS.len()],
    precision: f64,
}

impl Structures {
    pub fn new(heap: &mut Heap) -> Structures {
        let tables = KINDS.map(|_| heap.new_array(&[]).value());
        Structures { tables, free: Default::default(), precision: DEFAULT_PRECISION }
    }

    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.tables.iter_mut().for_each(visit);
    }
}

#[inline(always)]
fn table_number(kind: RefKind) -> usize {
    kind as usize - RefKind::List as usize
}

/// The array that holds the contents of each structure of this kind.
#[inline(always)]
pub(crate) fn table_of(tables: &StructureTables, kind: RefKind) -> Value {
    tables[table_number(kind)]
}

#[inline(always)]
fn table(w: &State, kind: RefKind) -> Array {
    root_array(table_of(w.library.structure_tables(), kind))
}

/// The index in a ref of this kind or in a whole real.
#[inline(always)]
pub(crate) fn usual_index(kind: RefKind, handle: Value) -> Option<i64> {
    handle
        .as_ref_of(kind)
        .map(i64::from)
        .or_else(|| crate::value::numbers::exact_integer(handle.raw()))
}

/// The index in a ref of this kind or in a plain number.
#[inline(always)]
pub(crate) fn handle_index(w: &State, kind: RefKind, handle: Value) -> Option<usize> {
    usize::try_from(usual_index(kind, handle).or_else(|| unusual_index(w, handle))?).ok()
}

#[cold]
fn unusual_index(w: &State, handle: Value) -> Option<i64> {
    let real = handle.as_real().filter(|real| *real >= 0.0).map(|real| real as i64);
    real.or(w.heap.as_integer(handle).filter(|_| handle.as_ref().is_none()))
}

#[cold]
#[inline(never)]
pub(crate) fn no_such(w: &State, kind: RefKind, handle: Value) -> Fault {
    w.expected(&format!("a {} that exists", kind.name()), handle)
}

/// Returns `found`, the lookup of `handle` (argument 1), for a function that ignores a missing
/// resource. It is an error if `handle` is neither a number nor a ref of this `kind`.
#[inline(always)]
pub(crate) fn allow_missing<T>(
    w: &State,
    kind: RefKind,
    handle: Value,
    found: Option<T>,
) -> Result<Option<T>> {
    let has_handle_type = || match handle.as_ref() {
        Some((actual_kind, _)) => actual_kind == kind,
        None => w.heap.as_number(handle).is_some(),
    };
    if found.is_some() || has_handle_type() {
        Ok(found)
    } else {
        Err(no_such(w, kind, handle).prefixed("argument 1 "))
    }
}

#[inline(always)]
fn find(w: &State, kind: RefKind, handle: Value) -> Option<(usize, Value)> {
    let index = handle_index(w, kind, handle)?;
    Some((index, w.heap.array_get(table(w, kind), index).filter(|contents| contents.is_heap())?))
}

pub(crate) fn exists(w: &State, kind: RefKind, handle: Value) -> bool {
    find(w, kind, handle).is_some()
}

pub(crate) fn list_indexes(w: &State, kind: RefKind) -> Vec<usize> {
    let entries = w.heap.elements(table(w, kind)).enumerate();
    entries.filter(|(_, contents)| contents.is_heap()).map(|(index, _)| index).collect()
}

/// As [`exists`], but false for a plain number: the mod dialect's handles are typed.
pub(crate) fn is_valid(w: &State, kind: RefKind, handle: Value) -> bool {
    find(w, kind, handle)
        .is_some_and(|(index, _)| untyped_handles::is_accepted(w, kind, index, handle))
}

/// Destroys the structure that `handle` names, if it exists.
pub(crate) fn destroy_if_exists(w: &mut State, kind: RefKind, handle: Value) -> Result<()> {
    match allow_missing(w, kind, handle, find(w, kind, handle))? {
        Some((index, _)) => destroy(w, vec![Value::reference(kind, index as i32)]),
        None => Ok(()),
    }
}

/// Gives new contents a handle.
pub(crate) fn create(w: &mut State, kind: RefKind, contents: Value) -> Result<Value> {
    let table = table(w, kind);
    let free = w.library.structures.free[table_number(kind)].take();
    let index = free.unwrap_or(w.heap.array_len(table));
    w.heap.array_set(table, index, contents)?;
    Ok(w.dialect().handle(kind, index as i32))
}

macro_rules! handles {
    ($($(#[$doc:meta])* $kind:ident { $field:ident: $contents:ident })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $kind {
            #[allow(dead_code, reason = "only a grid and a map need it")]
            index: u32,
            pub(crate) $field: $contents,
        }

        impl $kind {
            #[inline(always)]
            pub(crate) fn find(w: &State, handle: Value) -> Option<$kind> {
                let (index, contents) = find(w, RefKind::$kind, handle)?;
                Some($kind { index: index as u32, $field: $contents(contents.payload()) })
            }
        }

        impl FromGml for $kind {
            #[inline(always)]
            fn from_gml(handle: Value, w: &mut State) -> Result<$kind> {
                $kind::find(w, handle).ok_or_else(|| no_such(w, RefKind::$kind, handle))
            }
        }
    )*};
}

handles! {
    /// Its entries may be [`marked`].
    List { entries: Array }
    /// Its values may be [`marked`].
    Map { table: Object }
    /// The top is last.
    Stack { values: Array }
    /// The head's position, then any values that have left, then those that wait.
    Queue { slots: Array }
    /// The width, the height, then each column.
    Grid { block: Block }
    /// Pairs of a priority and a value, as an interval heap.
    Priority { pairs: Array }
}

#[cfg(feature = "files")]
impl Map {
    pub(crate) fn destroy(self, w: &mut State) -> Result<()> {
        destroy(w, vec![Value::reference(RefKind::Map, self.index as i32)])
    }
}

impl Grid {
    pub(crate) fn replace(self, w: &mut State, block: Block) -> Result<()> {
        w.heap.array_set(table(w, RefKind::Grid), self.index as usize, block.value())
    }
}

/// An entry that owns the list or map that `handle` names.
pub(crate) fn marked(w: &mut State, kind: RefKind, handle: Value) -> Result<Value> {
    let index = handle_index(w, kind, handle).and_then(|index| i32::try_from(index).ok());
    let owned = Value::reference(kind, index.ok_or_else(|| no_such(w, kind, handle))?);
    Ok(w.heap.new_block([handle, owned]).value())
}

/// An entry as GML sees it.
#[inline(always)]
pub(crate) fn unmarked(heap: &Heap, entry: Value) -> Value {
    entry.as_block().map_or(entry, |mark| heap.block_get(mark, 0))
}

/// A ref to what the entry owns.
pub(crate) fn owned_by(heap: &Heap, entry: Value) -> Option<Value> {
    entry.as_block().map(|mark| heap.block_get(mark, 1))
}

/// The array or the table of what a marked entry owns: `undefined` once that is destroyed.
#[cfg(feature = "json")]
pub(crate) fn owned_contents(w: &State, entry: Value) -> Option<Value> {
    let owned = owned_by(&w.heap, entry)?;
    Some(find(w, owned.as_ref()?.0, owned).map_or(Value::UNDEFINED, |(_, contents)| contents))
}

pub(crate) fn owns(heap: &Heap, entry: Option<Value>, kind: RefKind) -> bool {
    entry.and_then(|entry| owned_by(heap, entry)?.as_ref_of(kind)).is_some()
}

/// Refs to all that the marked entries of a list's or a map's contents own.
pub(crate) fn all_owned(heap: &Heap, contents: Value) -> Vec<Value> {
    let in_list = contents.as_array().into_iter().flat_map(|list| heap.elements(list));
    let in_map = contents.as_object().into_iter().flat_map(|map| heap.table_entries(map));
    let entries = in_list.chain(in_map.map(|(_, value)| value));
    entries.filter_map(|entry| owned_by(heap, entry)).collect()
}

/// Destroys what these refs name and all that it owns, skipping whatever is gone already.
pub(crate) fn destroy(w: &mut State, mut doomed: Vec<Value>) -> Result<()> {
    while let Some((kind, index)) = doomed.pop().and_then(Value::as_ref) {
        if let Some((index, contents)) = find(w, kind, Value::reference(kind, index)) {
            if matches!(kind, RefKind::List | RefKind::Map) {
                doomed.extend(all_owned(&w.heap, contents));
            }
            w.heap.array_set(table(w, kind), index, Value::ZERO)?;
            w.library.structures.free[table_number(kind)].give(index);
            untyped_handles::remove_handle(w, kind, index);
        }
    }
    Ok(())
}

/// Whether a search for one value finds the other.
#[inline]
pub(crate) fn matches(w: &State, a: Value, b: Value) -> bool {
    let close = |a: f64, b: f64| a == b || (a - b).abs() < w.library.structures.precision;
    if a.is_real() && b.is_real() {
        return close(a.raw(), b.raw());
    }
    if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        return w.heap.same_text(a, b);
    }
    if let (Some(a), Some(b)) = (w.heap.as_integer(a), w.heap.as_integer(b)) {
        return a == b;
    }
    w.heap.as_number(a).zip(w.heap.as_number(b)).map_or(a == b, |(a, b)| close(a, b))
}

/// Numbers, then strings, then everything else.
pub(crate) fn sort_order(heap: &Heap, a: Value, b: Value, ascending: bool) -> Ordering {
    let (a, b) = if ascending { (a, b) } else { (b, a) };
    match (heap.as_number(a), heap.as_number(b)) {
        (Some(a), Some(b)) => a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan())),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
        (None, None) => match (a.as_text(), b.as_text()) {
            (Some(a), Some(b)) => heap.bytes(a).cmp(heap.bytes(b)),
            (a, b) => a.is_none().cmp(&b.is_none()),
        },
    }
}

pub(crate) fn replace_elements(heap: &mut Heap, array: Array, values: &[Value]) -> Result<()> {
    heap.array_splice(array, 0..heap.array_len(array), values)
}

pub(crate) fn copy_elements(heap: &mut Heap, destination: Array, source: Array) -> Result<()> {
    let values: Vec<Value> = heap.elements(source).collect();
    replace_elements(heap, destination, &values)
}

#[inline(always)]
pub(crate) fn push_all(heap: &mut Heap, array: Array, values: &[Value]) -> Result<()> {
    values.iter().try_for_each(|value| heap.array_push(array, *value))
}

/// Whether `handle` names a structure of this `ds_type_*` that has not been destroyed.
pub fn ds_exists(w: &State, handle: Value, ds_type: i64) -> bool {
    (1..).zip(KINDS).any(|(number, kind)| number == ds_type && exists(w, kind, handle))
}

/// Sets how close two numbers must be for a search of a list, grid or priority queue to match.
pub fn ds_set_precision(w: &mut State, precision: f64) {
    w.library.structures.precision = precision;
}
