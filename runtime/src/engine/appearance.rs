//! What the host says of its sprites and objects, and the boxes that instances get from that.

use super::events::Event;
use crate::error::Error;
use crate::heap::Object;
use crate::value::{Value, numbers};
use crate::vm::State;
use crate::vm::instances::{ALL, field};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What the world needs to know of a sprite, in pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// The width and the height.
    pub size: (f64, f64),
    /// The point that is at an instance's `x` and `y`.
    pub origin: (f64, f64),
    /// How many images it has.
    pub frames: u32,
    /// The left, top, right and bottom edges of what collides.
    pub mask: [f64; 4],
}

impl Sprite {
    /// One image, with its origin in the middle, all of which collides.
    pub fn centred(width: f64, height: f64) -> Sprite {
        let (size, origin) = ((width, height), (width / 2.0, height / 2.0));
        Sprite { size, origin, frames: 1, mask: [0.0, 0.0, width, height] }
    }
}

/// What an object's instances start with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ObjectDefaults {
    /// Their `sprite_index`.
    pub sprite: Option<i32>,
    /// Their `depth`.
    pub depth: f64,
    /// Their `solid`.
    pub solid: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Appearance {
    sprites: Arc<FxHashMap<i32, Sprite>>,
    /// For every sprite that the host has not described.
    pub other_sprites: Option<Sprite>,
    objects: Arc<FxHashMap<i32, ObjectDefaults>>,
}

/// A rectangle in the room. Its right and bottom edges are not part of it.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Bounds {
    pub fn between(x1: f64, y1: f64, x2: f64, y2: f64) -> Bounds {
        Bounds { left: x1.min(x2), top: y1.min(y2), right: x1.max(x2), bottom: y1.max(y2) }
    }

    pub fn moved(self, x: f64, y: f64) -> Bounds {
        Bounds::between(self.left + x, self.top + y, self.right + x, self.bottom + y)
    }

    pub fn overlaps(self, other: Bounds) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    /// Whether it has a point of `area`, all of whose edges count.
    pub fn reaches(self, area: Bounds) -> bool {
        self.left <= area.right
            && area.left < self.right
            && self.top <= area.bottom
            && area.top < self.bottom
    }

    /// The gap between the two along each axis.
    pub fn gap(self, other: Bounds) -> (f64, f64) {
        let across = (other.left - self.right).max(self.left - other.right);
        let down = (other.top - self.bottom).max(self.top - other.bottom);
        (across.max(0.0), down.max(0.0))
    }
}

impl State {
    pub(crate) fn describe_sprite(&mut self, index: i32, sprite: Sprite) {
        Arc::make_mut(&mut self.engine.appearance.sprites).insert(index, sprite);
    }

    pub(crate) fn describe_object(
        &mut self,
        name: impl AsRef<str>,
        defaults: ObjectDefaults,
    ) -> Result<(), Error> {
        let name = name.as_ref();
        let object = self.object_named(name);
        let object = object.ok_or_else(|| Error::new(format!("there is no object `{name}`")))?;
        Arc::make_mut(&mut self.engine.appearance.objects).insert(object, defaults);
        Ok(())
    }

    pub(crate) fn object_defaults(&self, object: i32) -> Option<ObjectDefaults> {
        self.engine.appearance.objects.get(&object).copied()
    }

    pub(crate) fn renumber_object_defaults(&mut self, new_index: impl Fn(&State, i32) -> i32) {
        let objects =
            self.engine.appearance.objects.iter().map(|(old, it)| (new_index(self, *old), *it));
        self.engine.appearance.objects = Arc::new(objects.collect());
    }

    pub(crate) fn apply_object_defaults(&mut self, instance: Object) {
        if let Some(defaults) = self.object_defaults(self.object_of(instance)) {
            let sprite = Value::real(defaults.sprite.unwrap_or(-1).into());
            self.heap.set_field(instance, field::SPRITE_INDEX, sprite);
            self.heap.set_field(instance, field::DEPTH, Value::foreign_real(defaults.depth));
            self.heap.set_field(instance, field::SOLID, Value::bool(defaults.solid));
        }
    }

    /// The sprite in `sprite_index` or `mask_index`.
    pub(crate) fn sprite_in(&self, instance: Object, slot: usize) -> Option<Sprite> {
        let value = self.heap.field(instance, slot);
        let index = value.as_ref().map(|(_, index)| index);
        let index = index.or_else(|| Some(self.heap.as_number(value)? as i32));
        let index = index.filter(|index| *index >= 0)?;
        self.engine.appearance.sprites.get(&index).copied().or(self.engine.appearance.other_sprites)
    }

    pub(crate) fn position(&self, instance: Object) -> (f64, f64) {
        (self.number_field(instance, field::X), self.number_field(instance, field::Y))
    }

    /// The upright box around the instance's scaled and turned mask.
    pub(crate) fn bounds(&self, instance: Object) -> Option<Bounds> {
        let mask = self.sprite_in(instance, field::MASK_INDEX);
        let Sprite { origin, mask: [left, top, right, bottom], .. } =
            mask.or_else(|| self.sprite_in(instance, field::SPRITE_INDEX))?;
        let [wide, tall, angle] = [field::IMAGE_XSCALE, field::IMAGE_YSCALE, field::IMAGE_ANGLE]
            .map(|slot| self.number_field(instance, slot));
        let (sine, cosine) = match angle {
            0.0 => (0.0, 1.0),
            _ => (-numbers::project_y(1.0, angle), numbers::project_x(1.0, angle)),
        };
        let across = ((left + right) / 2.0 - origin.0) * wide;
        let down = ((top + bottom) / 2.0 - origin.1) * tall;
        let half = ((right - left) * wide / 2.0, (bottom - top) * tall / 2.0);
        let half_width = (half.0 * cosine).abs() + (half.1 * sine).abs();
        let half_height = (half.0 * sine).abs() + (half.1 * cosine).abs();
        let (x, y) = self.position(instance);
        let centred = Bounds::between(-half_width, -half_height, half_width, half_height);
        Some(centred.moved(x + across * cosine + down * sine, y - across * sine + down * cosine))
    }

    /// With no mask, an instance is a point.
    pub(crate) fn bounds_or_point(&self, instance: Object) -> Bounds {
        let (x, y) = self.position(instance);
        self.bounds(instance).unwrap_or(Bounds::between(x, y, x, y))
    }

    /// Moves each described sprite on by `image_speed`, and tells those that come to their end.
    pub(crate) fn animate(&mut self) {
        if self.engine.appearance.sprites.is_empty()
            && self.engine.appearance.other_sprites.is_none()
        {
            return;
        }
        let with_frames = |it| Some((it, self.sprite_in(it, field::SPRITE_INDEX)?.frames.max(1)));
        let mut ended = Vec::new();
        for (instance, frames) in self.instances_of(ALL).filter_map(with_frames).collect::<Vec<_>>()
        {
            let step = self.number_field(instance, field::IMAGE_SPEED) * self.scheduler.time_scale;
            let index = self.number_field(instance, field::IMAGE_INDEX) + step;
            let wrapped = index.rem_euclid(frames.into());
            self.heap.set_field(instance, field::IMAGE_INDEX, Value::foreign_real(wrapped));
            ended.extend((wrapped != index && step != 0.0).then_some(instance));
        }
        self.for_each_collecting(ended, |w, instance| w.deliver(instance, Event::ANIMATION_END));
    }

    /// Sets the geometry of every sprite that the host has not described.
    pub fn set_default_sprite(&mut self, sprite: Sprite) {
        self.engine.appearance.other_sprites = Some(sprite);
    }
}
