//! Array functions that call a function, most of them as `function(element, index)`.
//!
//! The part to visit is fixed at the start. An element that a callback has removed is skipped.

use super::arrays::{array_of, overwrite};
use super::span::{Span, position};
use super::structures::{replace_elements, sort_order};
use crate::error::Result;
use crate::heap::Array;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{FromGml, Passed};
use crate::vm::hooks::BuiltinHooks;

functions! {
    array_create_ext = ["array_create_ext", "native_array_create_ext"],
    array_foreach = ["array_foreach", "native_array_foreach"],
    array_find_index,
    array_any = ["array_any", "native_array_any"],
    array_all = ["array_all", "native_array_all"],
    array_map = ["array_map", "native_array_map"],
    array_map_ext = ["array_map_ext", "native_array_map_ext"],
    array_filter = ["array_filter", "native_array_filter"],
    array_filter_ext = ["array_filter_ext", "native_array_filter_ext"],
    array_copy_while = ["array_copy_while", "native_array_copy_while"],
    array_reduce = ["array_reduce", "native_array_reduce"],
    array_sort = ["array_sort", "native_array_sort"],
}

/// An argument that can be called.
#[derive(Clone, Copy)]
pub struct Callback(Value);

impl FromGml for Callback {
    #[inline]
    fn from_gml(value: Value, w: &mut State) -> Result<Callback> {
        let function = w.callable(value).map(|_| value).or_else(|| w.resolve_builtin_index(value));
        function.map(Callback).ok_or_else(|| w.expected("a function", value))
    }
}

impl Callback {
    #[inline(always)]
    pub(crate) fn call(self, w: &mut State, arguments: &[Value]) -> Result<Value> {
        w.call_back_inline(self.0, arguments)
    }

    #[inline(always)]
    pub(crate) fn holds(self, w: &mut State, arguments: &[Value]) -> Result<bool> {
        let answer = self.call(w, arguments)?;
        answer.as_bool().map_or_else(|| w.truth(answer, w.dialect()), Ok)
    }
}

/// Room for a result of each element, unless `array` is so long that growth costs little.
fn allocate_results(w: &State, array: Array) -> Vec<Value> {
    Vec::with_capacity(w.heap.array_len(array).min(64))
}

/// Passes each element and its index to `step` until that gives true, and gives that index.
///
/// `step` must keep the values that it needs later in `kept`, which collections update.
#[inline]
fn visit(
    w: &mut State,
    array: Array,
    offset: Option<i64>,
    length: Option<i64>,
    kept: &mut Vec<Value>,
    mut step: impl FnMut(&mut State, [Value; 2], &mut Vec<Value>) -> Result<bool>,
) -> Result<Option<usize>> {
    let mut region = w.heap.region();
    for index in Span::of(&w.heap, array, offset, length).indices() {
        if let Some(element) = w.heap.array_get(array, index)
            && step(w, [element, Value::real(index as f64)], kept)?
        {
            return Ok(Some(index));
        }
        w.collect_if_outgrown(&mut region, kept);
    }
    Ok(None)
}

/// An array of `size` elements, each the result of `function(index)`.
pub fn array_create_ext(w: &mut State, size: i64, function: Callback) -> Result<Array> {
    let array = w.heap.new_filled_array(position(0, size), Value::ZERO)?;
    w.try_for_each_collecting(0..w.heap.array_len(array), |w, index| {
        let element = function.call(w, &[Value::real(index as f64)])?;
        w.heap.array_set(array, index, element)
    })?;
    Ok(array)
}

/// Calls `function` for each element.
pub fn array_foreach(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<()> {
    visit(w, array, offset, length, &mut Vec::new(), |w, entry, _| {
        function.call(w, &entry).map(|_| false)
    })
    .map(drop)
}

/// The index of the first element for which `function` gives true, or -1.
pub fn array_find_index(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<i32> {
    let found =
        visit(w, array, offset, length, &mut Vec::new(), |w, entry, _| function.holds(w, &entry))?;
    Ok(found.map_or(-1, |index| index as i32))
}

/// Whether `function` gives true for some element.
pub fn array_any(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<bool> {
    Ok(array_find_index(w, array, function, offset, length)? >= 0)
}

/// Whether `function` gives true for every element.
pub fn array_all(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<bool> {
    Ok(visit(w, array, offset, length, &mut Vec::new(), |w, entry, _| {
        Ok(!function.holds(w, &entry)?)
    })?
    .is_none())
}

/// A new array of what `function` gives for each element.
pub fn array_map(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Array> {
    let mut results = allocate_results(w, array);
    visit(w, array, offset, length, &mut results, |w, entry, results| {
        results.push(function.call(w, &entry)?);
        Ok(false)
    })?;
    array_of(w, &results)
}

/// Replaces each element with what `function` gives for it, and gives how many it replaced.
pub fn array_map_ext(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<usize> {
    let mut count = 0;
    visit(w, array, offset, length, &mut Vec::new(), |w, entry, _| {
        let result = function.call(w, &entry)?;
        count += 1;
        w.set_element(array, entry[1], result).map(|()| false)
    })?;
    Ok(count)
}

/// The elements for which `function` gives true, up to the first for which it does not if `stops`.
fn passing(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
    stops: bool,
) -> Result<Vec<Value>> {
    let mut kept = allocate_results(w, array);
    visit(w, array, offset, length, &mut kept, |w, entry, kept| {
        let passes = function.holds(w, &entry)?;
        kept.extend(passes.then_some(entry[0]));
        Ok(stops && !passes)
    })?;
    Ok(kept)
}

/// A new array of the elements for which `function` gives true.
pub fn array_filter(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Array> {
    passing(w, array, function, offset, length, false).and_then(|kept| array_of(w, &kept))
}

/// Moves the elements for which `function` gives true to the front, and gives how many they are.
/// The length stays.
pub fn array_filter_ext(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<usize> {
    let span = Span::of(&w.heap, array, offset, length);
    passing(w, array, function, offset, length, false)
        .and_then(|kept| overwrite(w, array, &span, &kept))
}

/// A new array of the elements before the first for which `function` gives false.
pub fn array_copy_while(
    w: &mut State,
    array: Array,
    function: Callback,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Array> {
    passing(w, array, function, offset, length, true).and_then(|kept| array_of(w, &kept))
}

/// Folds the elements into one value with `function(so_far, element, index)`, starting from
/// `initial` or else from the first element.
pub fn array_reduce(
    w: &mut State,
    array: Array,
    function: Callback,
    initial: Passed,
    offset: Option<i64>,
    length: Option<i64>,
) -> Result<Value> {
    let mut accumulator = Vec::from_iter(initial.0);
    visit(w, array, offset, length, &mut accumulator, |w, [element, index], accumulator| {
        match accumulator.first_mut() {
            Some(so_far) => *so_far = function.call(w, &[*so_far, element, index])?,
            None => accumulator.push(element),
        }
        Ok(false)
    })?;
    Ok(accumulator.pop().unwrap_or_default())
}

/// A stable merge sort. Unlike the standard one, it can fail, and accepts answers that disagree.
fn merge_sort(
    values: &mut [Value],
    spare: &mut Vec<Value>,
    is_after: &mut impl FnMut(Value, Value) -> Result<bool>,
) -> Result<()> {
    if values.len() < 2 {
        return Ok(());
    }
    let middle = values.len() / 2;
    merge_sort(&mut values[..middle], spare, is_after)?;
    merge_sort(&mut values[middle..], spare, is_after)?;
    spare.clear();
    spare.extend_from_slice(&values[..middle]);
    let mut right = middle;
    for (left, &value) in spare.iter().enumerate() {
        while right < values.len() && is_after(value, values[right])? {
            values[left + right - middle] = values[right];
            right += 1;
        }
        values[left + right - middle] = value;
    }
    Ok(())
}

/// Sorts in place, keeping equal elements in order. `order` is true for ascending, false for
/// descending, or a `function(a, b)` that gives a positive number if `a` belongs after `b`.
pub fn array_sort(w: &mut State, array: Array, order: Value) -> Result<()> {
    let mut values: Vec<Value> = w.heap.elements(array).collect();
    if w.callable(order).is_some() {
        let mut region = w.heap.region();
        let mut spare = Vec::with_capacity(values.len() / 2);
        merge_sort(&mut values, &mut spare, &mut |a, b| {
            w.collect_if_outgrown(&mut region, &mut []);
            let answer = w.call_back_inline(order, &[a, b])?;
            let number = w.heap.as_number(answer).ok_or_else(|| w.expected("a number", answer));
            Ok(number.map_err(|fault| fault.prefixed("the function's result "))? > 0.0)
        })?;
    } else {
        let ascending = crate::vm::convert::argument(&[array.value(), order], 1, w)?;
        values.sort_by(|a, b| sort_order(&w.heap, *a, *b, ascending));
    }
    replace_elements(&mut w.heap, array, &values)
}
