//! All the state of running GML, and the roots of its heap.

use super::hooks::{EngineLayer, LibraryLayer, NttLayer, Subsystem};
use super::host::Host;
use super::instances::{Instances, define_class};
use super::linker::Linked;
use super::scheduler::Scheduler;
use super::scope::WithStack;
use super::stop::StopHandle;
use super::unwinding::Pending;
use crate::heap::{Array, Class, ClassRole, Heap, Region};
use crate::program::context::Context;
use crate::value::Value;
use std::convert::Infallible;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Running,
    /// An error is unwinding. Until it is caught, nothing has an effect.
    Failing,
    /// A `wait` is unwinding, and each function on the way saves its frame.
    Suspending,
}

/// All the state of a [`World`](crate::World), which wraps it. Its `pub` items are the ABI.
#[derive(Clone)]
pub struct State {
    pub heap: Heap,
    pub(crate) status: Status,
    /// GML's `self`. For an instance it is the object, not the id.
    pub this: Value,
    pub other: Value,
    pub(crate) context: Context,
    pub(super) with_loops: WithStack,
    pub(super) pending: Pending,
    /// The address below which calls are refused.
    pub(crate) stack_limit: usize,
    pub(crate) stack_budget: usize,
    pub(crate) stop: StopHandle,
    pub(crate) linked: Linked,
    /// Each function's static struct, or 0 before it is needed.
    pub(crate) statics: Value,
    pub(crate) scheduler: Scheduler,
    pub(crate) instances: Instances,
    pub(crate) host: Host,
    // The higher layers define these, and this layer only creates, clones and traces them.
    pub(crate) engine: <State as EngineLayer>::Data,
    pub(crate) library: <State as LibraryLayer>::Data,
    pub(crate) loader: <State as NttLayer>::Data,
}

impl Default for State {
    fn default() -> State {
        State::new()
    }
}

impl State {
    /// A world with nothing loaded.
    pub fn new() -> State {
        let mut heap = Heap::default();
        heap.define_class(Box::default(), 0, ClassRole::Plain);
        define_class(&mut heap);
        let weak_fields = Box::new([heap.intern("ref")]);
        let weak = heap.define_class(weak_fields, 0, ClassRole::WeakReference);
        debug_assert_eq!(weak, Class::WEAK_REFERENCE);
        let host_scope = heap.new_struct().value();
        let mut world = State {
            status: Status::Running,
            this: host_scope,
            other: host_scope,
            context: Context::outside_programs(heap.new_struct()),
            with_loops: WithStack::default(),
            pending: Pending::default(),
            stack_limit: 0,
            stop: StopHandle::default(),
            stack_budget: crate::error::limits::DEFAULT_STACK_BYTES,
            linked: Linked::default(),
            statics: heap.new_array(&[]).value(),
            scheduler: Scheduler::default(),
            instances: Instances::new(&mut heap),
            host: Host::new(host_scope),
            engine: Subsystem::new(&mut heap),
            library: Subsystem::new(&mut heap),
            loader: Subsystem::new(&mut heap),
            heap,
        };
        world.linked.outside = world.context;
        world
    }
}

impl State {
    /// Whether an error or a `wait` is unwinding.
    #[inline(always)]
    pub fn interrupted(&self) -> bool {
        self.status != Status::Running
    }

    #[inline(always)]
    pub fn epsilon(&self) -> f64 {
        self.context.epsilon
    }

    /// Collects the region. `roots` is all that the activation holds and may be younger than it.
    ///
    /// Fails if the heap is still past its limit, or if the host has asked for a stop.
    #[cold]
    #[inline(never)]
    pub fn collect(&mut self, region: &mut Region, roots: &mut [Value]) {
        if self.stop_requested() {
            return self.raise_stop();
        }
        self.collect_part(region, false, roots);
        if let Err(fault) = self.heap.check_room(0) {
            self.raise(fault);
        }
    }

    /// A safe point in a Rust loop that runs GML. `region` must have begun after the loop's inputs
    /// were read, and `roots` is all that the loop has kept since.
    #[inline(always)]
    pub(crate) fn collect_if_outgrown(&mut self, region: &mut Region, roots: &mut [Value]) {
        if self.heap.outgrown(region) {
            self.collect_part(region, false, roots);
        }
    }

    /// Runs `body` for each item, with a safe point after each. `items` and all that `body`
    /// captures must be older than this call.
    #[inline(always)]
    pub(crate) fn try_for_each_collecting<T, E>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut body: impl FnMut(&mut State, T) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut region = self.heap.region();
        for item in items {
            body(self, item)?;
            self.collect_if_outgrown(&mut region, &mut []);
        }
        Ok(())
    }

    /// As [`State::try_for_each_collecting`], for a `body` that cannot fail.
    #[inline(always)]
    pub(crate) fn for_each_collecting<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut body: impl FnMut(&mut State, T),
    ) {
        let Ok(()) = self.try_for_each_collecting(items, |w, item| {
            body(w, item);
            Ok::<(), Infallible>(())
        });
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn collect_part(&mut self, region: &mut Region, whole: bool, roots: &mut [Value]) {
        self.with_roots(roots, |heap, visit_roots| heap.collect(region, whole, visit_roots));
    }

    /// Lends the heap, and a function that visits `roots` and each of the world's own.
    pub(crate) fn with_roots<T>(
        &mut self,
        roots: &mut [Value],
        work: impl FnOnce(&mut Heap, &mut dyn FnMut(&mut dyn FnMut(&mut Value))) -> T,
    ) -> T {
        work(&mut self.heap, &mut |visit| {
            roots.iter_mut().for_each(&mut *visit);
            for root in [
                &mut self.this,
                &mut self.other,
                &mut self.statics,
                &mut self.context.globals,
                &mut self.pending.thrown,
            ] {
                visit(root);
            }
            self.with_loops.visit_roots(visit);
            self.linked.visit_roots(visit);
            self.scheduler.visit_roots(visit);
            self.instances.visit_roots(visit);
            self.engine.visit_roots(visit);
            self.library.visit_roots(visit);
            self.loader.visit_roots(visit);
            self.host.visit_roots(visit);
        })
    }
}

/// The array in a root that always holds one.
#[inline(always)]
pub(crate) fn root_array(root: Value) -> Array {
    Array(root.payload())
}
