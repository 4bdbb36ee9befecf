//! Weak references, and what scripts may ask of the collector.

use crate::error::Result;
use crate::heap::{Array, Class};
use crate::value::Value;
use crate::vm::State;
use crate::vm::scope::Target;

functions! {
    weak_ref_create,
    weak_ref_alive,
    weak_ref_any_alive,
    gc_collect,
    gc_enable,
    gc_is_enabled,
    gc_target_frame_time,
    gc_get_target_frame_time,
    gc_get_stats,
}

/// GameMaker's names. Its figures describe a collector that works in another way.
const STATISTICS: [&str; 8] = [
    "objects_touched",
    "objects_collected",
    "traversal_time",
    "collection_time",
    "gc_frame",
    "generation_collected",
    "num_generations",
    "num_objects_in_generation",
];

/// What scripts have asked for. The collector does not act on it.
#[derive(Clone)]
pub(super) struct CollectorSettings {
    enabled: bool,
    frame_time: f64,
}

crate::vm::serialization::saved_fields!(CollectorSettings: enabled, frame_time);

impl Default for CollectorSettings {
    fn default() -> CollectorSettings {
        CollectorSettings { enabled: true, frame_time: 100.0 }
    }
}

/// A struct whose `ref` is `target` until nothing else refers to that, and then `undefined`.
pub fn weak_ref_create(w: &mut State, target: Value) -> Result<Value> {
    let target = match w.target(target) {
        Target::One(scope) => w.scope_value(scope.value()),
        _ if target.as_method().is_some() || target.as_array().is_some() => target,
        _ => {
            return Err(w
                .expected("a struct, a method or an instance", target)
                .prefixed("argument 1 "));
        }
    };
    let cell = w.heap.new_weak(target);
    Ok(w.heap.new_object_with(Class::WEAK_REFERENCE, &[cell]).value())
}

/// Whether the target is still there. Anything but a weak reference gives `undefined`.
pub fn weak_ref_alive(w: &State, reference: Value) -> Option<bool> {
    let reference =
        reference.as_object().filter(|object| w.heap.class_id(*object) == Class::WEAK_REFERENCE)?;
    let target = w.heap.through_weak(w.heap.field(reference, 0));
    Some(target.is_heap() || w.truncated(target).is_some_and(|id| w.instance(id).is_some()))
}

/// Whether any of the weak references has its target: all of them, or `count` from `index`. Gives
/// `undefined` if the range is not in the array or holds anything else.
pub fn weak_ref_any_alive(
    w: &State,
    references: Array,
    index: Option<i64>,
    count: Option<i64>,
) -> Option<bool> {
    let (length, index) = (w.heap.array_len(references), index.unwrap_or(0));
    let first = usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
    let first = first.filter(|first| *first < length.max(1))?;
    let count = count.map_or(Some(length), |count| count.try_into().ok())?;
    let mut chosen = w.heap.elements(references).skip(first).take(count);
    chosen.try_fold(false, |any, reference| Some(weak_ref_alive(w, reference)? || any))
}

/// Asks for a full collection, which is complete by the end of the running event.
pub fn gc_collect(w: &mut State) {
    w.heap.request_collection();
}

/// Sets what `gc_is_enabled` gives. Collection goes on either way.
pub fn gc_enable(w: &mut State, enabled: bool) {
    w.library.collector.enabled = enabled;
}

/// What `gc_enable` last set.
pub fn gc_is_enabled(w: &State) -> bool {
    w.library.collector.enabled
}

/// Sets what `gc_get_target_frame_time` gives. The collector keeps its own pace.
pub fn gc_target_frame_time(w: &mut State, microseconds: f64) {
    w.library.collector.frame_time = microseconds;
}

/// What `gc_target_frame_time` last set.
pub fn gc_get_target_frame_time(w: &State) -> f64 {
    w.library.collector.frame_time
}

/// A struct with GameMaker's members, for code that displays them. Every figure is 0.
pub fn gc_get_stats(w: &mut State) -> Result<Value> {
    let statistics = w.heap.new_struct();
    for name in STATISTICS {
        // Scripts index this one without asking for its length.
        let is_list = name == "num_objects_in_generation";
        let value = if is_list { w.heap.new_array(&[Value::ZERO; 4]).value() } else { Value::ZERO };
        let name = w.heap.intern(name).text();
        w.set_member(statistics, name, value)?;
    }
    Ok(statistics.value())
}
