//! The game's own objects, their instances and their events.

use super::World;
use crate::engine::events::Event;
use crate::error::{Error, Fault, Result};
use crate::heap::Object;
use crate::library;
use crate::program::image::AssetKind;
use crate::value::{RefKind, Value};
use crate::vm::State;
use crate::vm::convert::{FromGml, IntoGml};
use crate::vm::hooks::CustomObjectHooks;
use crate::vm::host::roots::foreign;
use crate::vm::instances::field;
use crate::vm::scope::Target;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// An instance, which may since have been destroyed. It compares by its id.
///
/// It works in every clone of a world that has the instance. Where a clone has given the same id
/// to another, it gives an error. `None::<Instance>` is GML's `noone`.
#[derive(Clone, Copy)]
pub struct Instance {
    id: i32,
    timeline: u64,
}

/// An event of an instance, caused by a script, a mod or the game. The game's own code is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceEvent {
    /// Whose event it is.
    pub instance: Instance,
    /// The [index](crate::World::asset_index) of the object whose code is requested.
    pub object: i32,
    /// Which event it is.
    pub event: Event,
}

impl Instance {
    /// GML's `id`.
    pub fn id(self) -> i32 {
        self.id
    }

    fn with_id(id: i32, w: &State) -> Instance {
        Instance { id, timeline: w.engine.timelines.of(id) }
    }

    fn of(instance: Object, w: &State) -> Instance {
        Instance::with_id(w.number_field(instance, field::ID) as i32, w)
    }

    /// `None` once it is destroyed.
    #[inline]
    fn find(self, w: &State) -> Result<Option<Object>> {
        match w.instance(self.id.into()) {
            Some(instance) if w.engine.timelines.of(self.id) == self.timeline => Ok(Some(instance)),
            None if w.instances.has_given(self.id.into()) => Ok(None),
            _ => Err(foreign("instance")),
        }
    }

    #[inline]
    pub(super) fn resolve(self, w: &State) -> Result<Object> {
        self.find(w)?.ok_or_else(|| Fault::new(format!("instance {} no longer exists", self.id)))
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Instance) -> bool {
        self.id == other.id
    }
}

impl Eq for Instance {}

impl PartialOrd for Instance {
    fn partial_cmp(&self, other: &Instance) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Instance {
    fn cmp(&self, other: &Instance) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Instance({})", self.id)
    }
}

impl FromGml for Instance {
    fn from_gml(value: Value, w: &mut State) -> Result<Instance> {
        match w.target(value) {
            Target::One(object) if w.is_instance(object) => Ok(Instance::of(object, w)),
            Target::Missing(id) if w.instances.has_given(id) => Ok(Instance::with_id(id as i32, w)),
            _ => Err(w.expected("an instance", value)),
        }
    }

    fn is_nothing(value: Value, w: &State) -> bool {
        value.is_undefined() || w.target(value) == Target::Noone
    }
}

impl IntoGml for Instance {
    const NOTHING: Value = Value::NOONE;

    fn into_gml(self, w: &mut State) -> Result<Value> {
        let live = self.find(w)?.map(|instance| w.heap.field(instance, field::ID));
        Ok(live.unwrap_or(w.dialect().handle(RefKind::Instance, self.id)))
    }
}

impl World {
    /// Adds an object, or finds it, and gives it a parent. `#[gml(object)]` does the same, and
    /// declares the name to scripts too.
    pub fn define_object(
        &mut self,
        name: &str,
        parent: Option<&str>,
    ) -> std::result::Result<(), Error> {
        self.inner.attempt(|w| {
            let mut define = |name| {
                w.define_asset(name, AssetKind::Object);
                w.required_object(name)
            };
            let (object, parent) = (define(name)?, parent.map(define).transpose()?);
            parent.map_or(Ok(()), |parent| w.set_object_parent(object, parent))
        })
    }

    /// Makes an instance of the named object, and runs its create event.
    pub fn spawn(
        &mut self,
        object: impl AsRef<str>,
        x: f64,
        y: f64,
    ) -> std::result::Result<Instance, Error> {
        self.inner.attempt(|w| {
            let object = w.required_object(object.as_ref())?;
            let [x, y] = [x, y].map(|real| Value::foreign_real(real).raw());
            Instance::from_gml(library::typed::instance_create(w, x, y, object, None)?, w)
        })
    }

    /// Runs an instance's destroy and clean-up events and removes it, unless that has been done.
    pub fn destroy(&mut self, instance: Instance) -> std::result::Result<(), Error> {
        self.inner.attempt(|w| instance.find(w)?.map_or(Ok(()), |it| w.destroy_instance(it, true)))
    }

    /// Whether the instance is live in this world.
    pub fn exists(&self, instance: Instance) -> bool {
        matches!(instance.find(&self.inner), Ok(Some(_)))
    }

    /// Whether the instance is live, and of the named object or a descendant.
    pub fn is_a(&self, instance: Instance, object: impl AsRef<str>) -> bool {
        matches!(instance.find(&self.inner), Ok(Some(instance)) if self.inner.is_of(instance, object.as_ref()))
    }

    /// The live instances of the named object and its descendants, oldest first.
    pub fn instances(
        &mut self,
        object: impl AsRef<str>,
    ) -> std::result::Result<Vec<Instance>, Error> {
        let object =
            self.inner.required_object(object.as_ref()).map_err(|it| self.inner.error_from(it))?;
        Ok(self
            .inner
            .instances_of(object)
            .map(|instance| Instance::of(instance, &self.inner))
            .collect())
    }

    /// Runs one event of an instance: a project's code for it, or a custom object's `on_*` variable.
    pub fn fire_on(&mut self, instance: Instance, event: Event) -> std::result::Result<(), Error> {
        self.inner.attempt(|w| {
            let instance = instance.resolve(w)?;
            w.in_scope(instance, |w| w.perform(w.object_of(instance), event))
        })
    }

    /// Calls `handle` when an instance is created, changed or destroyed, and for `event_perform`
    /// and [`fire_on`](World::fire_on), unless a project is loaded. Its error reaches the cause.
    pub fn on_instance_event(
        &mut self,
        handle: impl Fn(&mut World, InstanceEvent) -> std::result::Result<(), Error>
        + Send
        + Sync
        + 'static,
    ) {
        self.inner.engine.events.host = Some(Arc::new(move |w, object, event| {
            let instance = Instance::of(w.this_instance()?, w);
            let handled = w.run_host_code(|w| {
                handle(w.as_world_mut(), InstanceEvent { instance, object, event })
            });
            handled.into_gml(w).map(drop)
        }));
    }
}

impl State {
    fn required_object(&mut self, name: &str) -> Result<i32> {
        let object = self.custom_object(name).or_else(|| self.object_named(name));
        object.ok_or_else(|| Fault::new(format!("there is no object `{name}`")))
    }
}
