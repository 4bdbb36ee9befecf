//! `CustomObject` and its kin, whose events run the functions in their `on_*` variables.

use crate::engine::events::Event;
use crate::engine::hooks::CustomEventHooks;
use crate::error::Result;
use crate::heap::{Key, Object};
use crate::program::image::AssetKind;
use crate::value::{FunctionId, Value};
use crate::vm::State;
use crate::vm::hooks::CustomObjectHooks;
use crate::vm::instances::{ALL, field};

/// Each with its parent, which applies if the host has declared it too.
const KIN: [(&str, &str); 13] = [
    ("CustomObject", ""),
    ("CustomHitme", "hitme"),
    ("CustomEnemy", "enemy"),
    ("CustomProp", "prop"),
    ("CustomProjectile", "projectile"),
    ("CustomSlash", "CustomProjectile"),
    ("CustomPickup", "Pickup"),
    ("CustomChest", "chestprop"),
    ("CustomScript", "GameObject"),
    ("CustomBeginStep", "CustomScript"),
    ("CustomStep", "CustomScript"),
    ("CustomEndStep", "CustomScript"),
    ("CustomDraw", "CustomScript"),
];

/// Each event's variable, and the object that `script_bind_*` makes for it.
const CALLBACKS: [(Event, &str, &str); 7] = [
    (Event::DESTROY, "on_destroy", ""),
    (Event::CLEAN_UP, "on_cleanup", ""),
    (Event::BEGIN_STEP, "on_begin_step", "CustomBeginStep"),
    (Event::STEP, "on_step", "CustomStep"),
    (Event::END_STEP, "on_end_step", "CustomEndStep"),
    (Event::DRAW, "on_draw", "CustomDraw"),
    (Event::ANIMATION_END, "on_anim", ""),
];

/// Who runs which variable on touching what.
const COLLISIONS: [(&str, &str, &str); 4] = [
    ("CustomProjectile", "on_hit", "hitme"),
    ("CustomProjectile", "on_wall", "Wall"),
    ("CustomSlash", "on_grenade", "Grenade"),
    ("CustomSlash", "on_projectile", "projectile"),
];

/// Where custom instances keep their callbacks for one event.
#[derive(Clone, Copy)]
pub(crate) struct Hook {
    key: Key,
    /// The object whose instances run their `script` instead.
    bound: Option<i32>,
}

/// Whether scripts and mods have this object with no API file.
pub fn is_custom_object(name: &str) -> bool {
    KIN.iter().any(|(known, _)| *known == name)
}

/// Whether a custom object has this variable from the start, as `undefined`.
pub(crate) fn is_callback(name: &str) -> bool {
    CALLBACKS.iter().any(|row| row.1 == name)
        || COLLISIONS.iter().any(|row| row.1 == name)
        || matches!(name, "on_death" | "on_hurt")
}

impl State {
    pub fn is_custom(&self, object: i32) -> bool {
        let names = self.asset_names(AssetKind::Object);
        self.lineage(object).filter_map(|it| names.get(it as usize)).any(|it| is_custom_object(it))
    }

    fn key_of(&mut self, name: &str) -> Key {
        let name = self.heap.intern(name).text();
        self.heap.text_key(name)
    }

    /// An instance's own variable, unless it is `undefined`.
    #[inline]
    fn variable(&self, instance: Object, key: Key) -> Option<Value> {
        self.heap.table_get_inline(instance, key).filter(|it| !it.is_undefined())
    }

    fn variable_named(&mut self, instance: Object, name: &str) -> Option<Value> {
        let key = self.key_of(name);
        self.variable(instance, key)
    }

    /// The instances of the named objects that have this variable.
    fn having<'a>(
        &mut self,
        name: &str,
        objects: impl IntoIterator<Item = &'a str>,
    ) -> Vec<Object> {
        let key = self.key_of(name);
        let objects = objects.into_iter().filter(|_| self.heap.some_instance_may_have(key));
        let instances =
            objects.filter_map(|name| self.object_named(name)).flat_map(|it| self.instances_of(it));
        instances.filter(|it| self.variable(*it, key).is_some()).collect()
    }

    /// `None` if no instance can have a callback for the event.
    pub(crate) fn hook(&mut self, event: Event) -> Option<Hook> {
        let (_, name, bound) = CALLBACKS.iter().find(|row| row.0 == event)?;
        let key = self.key_of(name);
        let bound = self.object_named(bound).filter(|bound| self.instance_count(*bound) > 0);
        (bound.is_some() || self.heap.some_instance_may_have(key)).then_some(Hook { key, bound })
    }

    /// The instances of all the kin, oldest first.
    pub(crate) fn custom_instances(&self) -> Vec<Object> {
        let mut instances = Vec::new();
        let mut lists = 0;
        for object in KIN.iter().filter_map(|(name, _)| self.object_named(name)) {
            lists += usize::from(self.instance_count(object) > 0);
            instances.reserve(self.instance_count(object));
            instances.extend(self.instances_of(object));
        }
        if lists > 1 {
            instances.sort_by_cached_key(|instance| self.number_field(*instance, field::ID) as i64);
            instances.dedup();
        }
        instances
    }

    #[inline(always)]
    fn run_hook(&mut self, hook: Hook, instance: Object) -> Result<()> {
        if hook.bound.is_none_or(|bound| bound != self.object_of(instance)) {
            return self.run_callback(self.variable(instance, hook.key));
        }
        let script = self.variable_named(instance, "script");
        // A binding ends with its mod.
        if script.is_some_and(|script| self.callback_target(script).is_none()) {
            self.remove_instance(instance);
            return Ok(());
        }
        self.run_callback(script)
    }

    /// What a function, a method or a script reference calls, as [`State::callable`] gives it, and
    /// its stored arguments. Mods turn a callback off by storing any other value.
    #[inline(always)]
    pub(crate) fn callback_target(
        &self,
        callback: Value,
    ) -> Option<((FunctionId, Value), Vec<Value>)> {
        if let Some(reference) = callback.as_array() {
            let (function, arguments) =
                crate::ntt::library::mods::referenced_script(self, reference)?;
            return Some(((function, Value::UNDEFINED), arguments));
        }
        let found = self.callable(callback)?;
        self.linked.is_live(self.function(found.0).program).then(|| (found, Vec::new()))
    }

    #[inline(always)]
    fn run_callback(&mut self, callback: Option<Value>) -> Result<()> {
        match callback.and_then(|callback| self.callback_target(callback)) {
            Some((found, arguments)) if self.may_start(found.0) => {
                self.as_callback(|w| w.call_as_thread(found, &arguments)).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Runs one of a live instance's callbacks as a thread of its own.
    fn deliver_callback(&mut self, instance: Object, other: Object, name: &str) {
        if !self.is_destroyed(instance) && !self.is_destroyed(other) {
            let callback = self.variable_named(instance, name);
            let saved = self.replace_scopes(instance.value(), other.value());
            self.as_thread(|w| w.run_callback(callback));
            self.restore_scopes(saved);
        }
    }

    fn reacts_to(&mut self, instance: Object, other: Object, callback: &str) -> bool {
        let teams = self.variable_named(instance, "team").zip(self.variable_named(other, "team"));
        let allied = teams.is_some_and(|(own, theirs)| self.equal(own, theirs));
        match callback {
            "on_hit" => !allied,
            "on_projectile" => !allied && !self.is_of(other, "Grenade"),
            _ => true,
        }
    }
}

impl CustomObjectHooks for State {
    fn custom_object(&mut self, name: &str) -> Option<i32> {
        let (_, parent) = KIN.iter().find(|(known, _)| *known == name)?;
        self.define_asset(name, AssetKind::Object);
        let object = self.object_named(name)?;
        if self.object_parent(object) == Some(ALL)
            && let Some(parent) = self.custom_object(parent).or_else(|| self.object_named(parent))
        {
            // Where the host's own parents rule this one out, they win.
            _ = self.set_object_parent(object, parent);
        }
        Some(object)
    }
}

impl CustomEventHooks for State {
    fn list_custom_listeners(&mut self, event: Event) -> Vec<Object> {
        self.hook(event).map_or_else(Vec::new, |_| self.custom_instances())
    }

    fn broadcast_callbacks(&mut self, event: Event) {
        let Some(hook) = self.hook(event) else { return };
        let saved = self.replace_scopes(self.this, self.other);
        self.for_each_collecting(self.custom_instances(), |w, instance| {
            if !w.is_destroyed(instance) {
                w.replace_scopes(instance.value(), instance.value());
                w.as_thread(|w| w.run_hook(hook, instance));
            }
        });
        self.restore_scopes(saved);
    }

    fn perform_callback(&mut self, object: i32, event: Event) -> Result<()> {
        match (self.hook(event), self.this_instance()) {
            (Some(hook), Ok(instance)) if self.is_custom(object) => self.run_hook(hook, instance),
            _ => Ok(()),
        }
    }

    fn bury_the_dead(&mut self) {
        let mortals = self.having("my_health", ["CustomEnemy", "CustomProp"]);
        let mut region = self.heap.region();
        for instance in mortals {
            let [health, can_die] = ["my_health", "candie"].map(|name| {
                self.variable_named(instance, name).and_then(|value| self.heap.as_number(value))
            });
            if health.is_some_and(|it| it <= 0.0) && can_die.is_none_or(|it| it > 0.5) {
                self.deliver_callback(instance, instance, "on_death");
                self.as_thread(|w| w.destroy_instance(instance, true));
                self.collect_if_outgrown(&mut region, &mut []);
            }
        }
    }

    fn deliver_collisions(&mut self) {
        for (object, name, target) in COLLISIONS {
            let Some(target) = self.object_named(target) else { continue };
            let projectiles = self.having(name, [object]);
            let mut region = self.heap.region();
            for instance in projectiles {
                let Some(own) = self.bounds(instance) else { continue };
                let touches = |other: &Object| {
                    *other != instance && self.bounds(*other).is_some_and(|it| it.overlaps(own))
                };
                // An earlier callback may have made these, so they can be in `region`.
                let others: Vec<Object> = self.instances_of(target).filter(touches).collect();
                self.for_each_collecting(others, |w, other| {
                    if w.reacts_to(instance, other, name) {
                        w.deliver_callback(instance, other, name);
                    }
                });
                self.collect_if_outgrown(&mut region, &mut []);
            }
        }
    }
}
