//! The variables of a mod's instances that are computed from others, such as `bbox_left`.
//!
//! They are looked for only after a read has missed, so they cost other variables nothing.

use super::custom_objects::is_callback;
use crate::engine::appearance::Sprite;
use crate::engine::events::ALARMS;
use crate::engine::project::BuiltInGlobal;
use crate::error::Result;
use crate::heap::{Object, Text};
use crate::value::Value;
use crate::vm::State;
use crate::vm::hooks::{InstanceHooks, PropertyHooks};
use crate::vm::instances::{BUILT_IN_VARIABLES, field};

#[derive(Clone, Copy)]
pub(crate) enum ComputedProperty {
    /// Left, top, right or bottom.
    Edge(usize),
    /// From the sprite and the two scales.
    OfSprite(fn(Sprite, f64, f64) -> f64),
    /// A variable of motion at the present time scale, which applies this many times.
    Raw {
        slot: usize,
        scalings: i32,
    },
    Alarm(usize),
    Callback,
    /// `score`, `lives` or `health` in a project.
    Global(BuiltInGlobal),
    /// The initial value of a `CustomEnemy` variable that determines its death.
    EnemyDefault(Value),
}

impl ComputedProperty {
    fn named(name: &str) -> Option<ComputedProperty> {
        Some(match name {
            "bbox_left" => ComputedProperty::Edge(0),
            "bbox_top" => ComputedProperty::Edge(1),
            "bbox_right" => ComputedProperty::Edge(2),
            "bbox_bottom" => ComputedProperty::Edge(3),
            "sprite_width" => ComputedProperty::OfSprite(|sprite, wide, _| sprite.size.0 * wide),
            "sprite_height" => ComputedProperty::OfSprite(|sprite, _, tall| sprite.size.1 * tall),
            "sprite_xoffset" => {
                ComputedProperty::OfSprite(|sprite, wide, _| sprite.origin.0 * wide)
            }
            "sprite_yoffset" => {
                ComputedProperty::OfSprite(|sprite, _, tall| sprite.origin.1 * tall)
            }
            "image_number" => ComputedProperty::OfSprite(|sprite, _, _| sprite.frames.into()),
            "maxhealth" | "my_health" => ComputedProperty::EnemyDefault(Value::real(1.0)),
            "candie" => ComputedProperty::EnemyDefault(Value::TRUE),
            _ if name.starts_with("on_") && is_callback(name) => ComputedProperty::Callback,
            _ => return ComputedProperty::writable(name),
        })
    }

    #[inline]
    fn writable(name: &str) -> Option<ComputedProperty> {
        if let Some(number) = name.strip_prefix("alarm") {
            return number
                .parse()
                .ok()
                .filter(|index| *index < ALARMS)
                .map(ComputedProperty::Alarm);
        }
        let plain = name.strip_suffix("_raw")?;
        let scalings = match plain {
            "direction" => 0,
            "speed" | "hspeed" | "vspeed" | "image_speed" => 1,
            "friction" | "gravity" => 2,
            _ => return None,
        };
        let slot = BUILT_IN_VARIABLES.iter().position(|known| *known == plain)?;
        Some(ComputedProperty::Raw { slot, scalings })
    }
}

impl State {
    #[inline]
    fn find_shared_global(&self, name: Text) -> Option<BuiltInGlobal> {
        self.engine
            .project
            .data
            .as_ref()
            .and_then(|_| BuiltInGlobal::find_for_member(self.heap.bytes(name)))
    }

    fn time_scaled(&self, scalings: i32) -> f64 {
        (0..scalings).map(|_| self.scheduler.time_scale).product()
    }

    /// The first write to a `CustomEnemy`'s `maxhealth`, which is `name`, also sets `my_health`.
    fn initialize_health(&mut self, instance: Object, name: Text, value: Value) -> Result<()> {
        let is_first_write = self.heap.own_member(instance, name).is_none();
        if !is_first_write || self.runs_project() || !self.is_of(instance, "CustomEnemy") {
            return Ok(());
        }
        let health = self.heap.intern("my_health").text();
        self.set_member(instance, health, value)
    }
}

impl PropertyHooks for State {
    type Property = ComputedProperty;

    /// In a project the mod dialect's names are ordinary.
    fn find_computed_property(&self, name: Text) -> Option<ComputedProperty> {
        match self.runs_project() {
            true => self.find_shared_global(name).map(ComputedProperty::Global),
            false => ComputedProperty::named(&self.heap.str(name)),
        }
    }

    fn read_computed_property(
        &self,
        instance: Object,
        variable: ComputedProperty,
    ) -> Option<Value> {
        let number = |slot| self.number_field(instance, slot);
        Some(Value::foreign_real(match variable {
            ComputedProperty::Edge(edge) => {
                let bounds = self.bounds_or_point(instance);
                let [left, top] = [bounds.left, bounds.top].map(f64::round_ties_even);
                // Mods are told the last pixel that is inside.
                let last = |edge: f64, first| (edge.round_ties_even() - 1.0).max(first);
                [left, top, last(bounds.right, left), last(bounds.bottom, top)][edge]
            }
            ComputedProperty::OfSprite(measure) => {
                self.sprite_in(instance, field::SPRITE_INDEX).map_or(0.0, |sprite| {
                    measure(sprite, number(field::IMAGE_XSCALE), number(field::IMAGE_YSCALE))
                })
            }
            ComputedProperty::Raw { slot, scalings } => number(slot) * self.time_scaled(scalings),
            ComputedProperty::Global(global) => self.engine.project.get_global(global),
            ComputedProperty::Alarm(index) => {
                let count = self.alarms(instance).and_then(|all| self.heap.array_get(all, index));
                return count.or(Some(Value::real(-1.0)));
            }
            ComputedProperty::EnemyDefault(value) => {
                return self.is_of(instance, "CustomEnemy").then_some(value);
            }
            ComputedProperty::Callback => {
                return self.is_custom(self.object_of(instance)).then_some(Value::UNDEFINED);
            }
        }))
    }

    #[inline]
    fn read_computed_member(&self, object: Object, name: Text) -> Option<Value> {
        self.is_instance(object)
            .then(|| self.read_computed_property(object, self.find_computed_property(name)?))?
    }

    #[inline]
    fn write_computed_member(
        &mut self,
        instance: Object,
        name: Text,
        value: Value,
    ) -> Option<Result<()>> {
        if let Some(global) = self.find_shared_global(name) {
            return Some(
                self.to_number(value).map(|it| self.engine.project.set_global(global, it)),
            );
        }
        let bytes = self.heap.bytes(name);
        if bytes == b"maxhealth" {
            // `None` on success, so that the caller still stores `maxhealth`.
            return self.initialize_health(instance, name, value).err().map(Err);
        }
        if !may_be_writable_property(bytes) || self.runs_project() {
            return None;
        }
        Some(match ComputedProperty::writable(&self.heap.str(name))? {
            ComputedProperty::Alarm(index) => {
                self.alarms_or_new(instance).and_then(|all| self.heap.array_set(all, index, value))
            }
            ComputedProperty::Raw { slot, scalings } => {
                let scale = Some(self.time_scaled(scalings)).filter(|scale| *scale != 0.0);
                let plain = self.heap.as_number(value).zip(scale);
                let plain = plain.map_or(value, |(raw, scale)| Value::foreign_real(raw / scale));
                self.set_instance_field(instance, slot, plain)
            }
            _ => return None,
        })
    }
}

/// Whether a write of the variable `name` may change an instance's alarms or built-in variables.
pub fn may_be_writable_property(name: &[u8]) -> bool {
    name.starts_with(b"alarm") || name.ends_with(b"_raw")
}
