//! How instances move by themselves each frame.

use crate::heap::Object;
use crate::value::Value;
use crate::vm::State;
use crate::vm::hooks::InstanceHooks;
use crate::vm::instances::{ALL, field};

impl State {
    pub(crate) fn remember_positions(&mut self) {
        let Some(list) = self.instance_list(ALL) else { return };
        let (first, length) = self.heap.array_span(list);
        for slot in first..first + length {
            let start = Object(self.heap.load(slot).payload()).slot(0);
            let fields = &mut self.heap.words[start..=start + field::DESTROYED];
            if fields[field::DESTROYED] != Value::FALSE.bits() {
                continue;
            }
            let position = [field::X, field::Y].map(|slot| Value::from_bits(fields[slot]));
            if position.iter().any(|value| value.is_heap()) {
                self.heap.store(start + field::XPREVIOUS, position[0]);
                self.heap.store(start + field::YPREVIOUS, position[1]);
            } else {
                fields.copy_within(field::X..=field::Y, field::XPREVIOUS);
            }
        }
    }

    /// Applies friction, then gravity, then adds the speed to the position.
    pub(crate) fn move_instances(&mut self) {
        let is_moving = |instance: &Object| {
            [field::SPEED, field::GRAVITY]
                .iter()
                .any(|it| self.heap.field(*instance, *it) != Value::ZERO)
        };
        let scale = self.scheduler.time_scale;
        for instance in self.instances_of(ALL).filter(is_moving).collect::<Vec<_>>() {
            let [speed, friction, gravity, pull] =
                [field::SPEED, field::FRICTION, field::GRAVITY, field::GRAVITY_DIRECTION]
                    .map(|slot| self.number_field(instance, slot));
            if friction != 0.0 && speed != 0.0 {
                let slowed = (speed.abs() - friction * scale).max(0.0) * speed.signum();
                self.set_motion(instance, field::SPEED, slowed + 0.0);
            }
            if gravity != 0.0 {
                self.add_motion(instance, pull, gravity * scale);
            }
            for (position, speed) in [(field::X, field::HSPEED), (field::Y, field::VSPEED)] {
                let step = self.number_field(instance, speed) * scale;
                if step != 0.0 {
                    let moved = self.number_field(instance, position) + step;
                    self.heap.set_field(instance, position, Value::real(moved));
                }
            }
        }
    }

    pub(crate) fn add_motion(&mut self, instance: Object, direction: f64, amount: f64) {
        let (sine, cosine) = libm::sincos(direction.to_radians());
        for (slot, part) in [(field::HSPEED, cosine), (field::VSPEED, -sine)] {
            // Along an axis, the other part is rounding error.
            if part.abs() > f64::EPSILON {
                self.set_motion(instance, slot, self.number_field(instance, slot) + amount * part);
            }
        }
    }

    /// Sets one of the four variables of motion, and with it the others.
    pub(crate) fn set_motion(&mut self, instance: Object, slot: usize, number: f64) {
        let set = self.set_instance_field(instance, slot, Value::real(number));
        set.expect("these variables take any number");
    }
}
