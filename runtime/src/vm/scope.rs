//! What a value means as a scope, and the `with` statement.

use super::State;
use super::instances::{FIRST_INSTANCE_ID, Resolved};
use crate::error::Fault;
use crate::heap::{Block, Object};
use crate::program::image::Dialect;
use crate::value::{RefKind, Value};

/// A `with` inside a `with` goes over one array again and again. From this length on, it pays to
/// remember its instances.
const WORTH_REMEMBERING: usize = 8;

/// What a value stands for before a dot, in `with`, or as an instance argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// A struct or a live instance; also a destroyed one, if reached as `self` or `other`.
    One(Object),
    /// Every instance of this object and its descendants. `all` is an object too.
    Object(i32),
    /// The id of no live instance.
    Missing(i64),
    Noone,
    Invalid,
}

/// A `with` statement in progress.
#[derive(Clone, Copy, Default)]
pub(crate) struct WithLoop {
    pub outer_this: Value,
    pub outer_other: Value,
    /// A block of targets, or the only one.
    pub targets: Value,
    pub next: u32,
    pub end: u32,
    pub skips_destroyed: bool,
}

impl WithLoop {
    pub const WORDS: usize = 4;

    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        visit(&mut self.outer_this);
        visit(&mut self.outer_other);
        visit(&mut self.targets);
    }

    /// The next target, if there is one.
    #[inline(always)]
    pub fn advance(&mut self, arena: &[u64]) -> Option<Value> {
        while self.next < self.end {
            let target = match self.targets.as_block() {
                Some(block) => Value::from_bits(*arena.get(block.slot(self.next as usize))?),
                None => self.targets,
            };
            self.next += 1;
            if !(self.skips_destroyed && crate::vm::instances::is_destroyed(arena, target)) {
                return Some(target);
            }
        }
        None
    }

    pub fn to_values(self) -> [Value; WithLoop::WORDS] {
        let progress =
            u64::from(self.next) << 32 | u64::from(self.end * 2 + u32::from(self.skips_destroyed));
        let progress = Value::from_bits(progress);
        [self.outer_this, self.outer_other, self.targets, progress]
    }

    pub fn from_values(
        [outer_this, outer_other, targets, progress]: [Value; WithLoop::WORDS],
    ) -> WithLoop {
        let (next, rest) = (progress.tag(), progress.payload());
        WithLoop {
            outer_this,
            outer_other,
            targets,
            next,
            end: rest / 2,
            skips_destroyed: rest % 2 == 1,
        }
    }
}

/// The `with` statements in progress, above one that has no targets.
#[derive(Clone, Default)]
pub(crate) struct WithStack {
    /// Apart from the others, so that each iteration finds it at a fixed address.
    innermost: WithLoop,
    outer: Vec<WithLoop>,
}

impl WithStack {
    #[inline]
    pub fn push(&mut self, with: WithLoop) {
        self.outer.push(std::mem::replace(&mut self.innermost, with));
    }

    #[inline]
    fn pop(&mut self) -> Option<WithLoop> {
        Some(std::mem::replace(&mut self.innermost, self.outer.pop()?))
    }

    /// The innermost `count` loops, outermost first.
    pub fn list_innermost(&self, count: u32) -> impl Iterator<Item = WithLoop> {
        let all = self.outer.iter().chain([&self.innermost]);
        all.skip(self.outer.len() + 1 - count as usize).copied()
    }

    /// Pushes a copy of the innermost `count` loops.
    pub fn duplicate_innermost(&mut self, count: u32) {
        let copies: Vec<_> = self.list_innermost(count).collect();
        copies.into_iter().for_each(|with| self.push(with));
    }

    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.outer.iter_mut().chain([&mut self.innermost]).for_each(|with| with.visit_roots(visit));
    }
}

impl State {
    #[inline]
    pub fn target(&self, value: Value) -> Target {
        if let Some(object) = value.as_object() {
            return Target::One(object);
        }
        let number = match value.as_ref() {
            Some((RefKind::Instance | RefKind::Object, index)) => index.into(),
            Some(_) => return Target::Invalid,
            None => match self.heap.as_number(value) {
                Some(number) if !number.is_nan() => number as i64,
                _ => return Target::Invalid,
            },
        };
        let scope = |scope: Value| scope.as_object().map_or(Target::Invalid, Target::One);
        match number {
            FIRST_INSTANCE_ID.. => {
                self.instance(number).map_or(Target::Missing(number), Target::One)
            }
            0.. | -3 => Target::Object(number as i32),
            -1 => scope(self.this),
            -2 => scope(self.other),
            -5 => scope(self.context.globals),
            _ => Target::Noone,
        }
    }

    /// The struct or instance whose members `value.name` reads. A function's are its statics.
    #[inline]
    pub fn scope_of(&mut self, value: Value) -> Option<Object> {
        match self.target(value) {
            Target::One(object) => Some(object),
            Target::Object(object) => match self.dialect() {
                Dialect::Legacy => self.instances_of(object).next_back(),
                Dialect::Modern => self.instances_of(object).next(),
            },
            Target::Invalid => Some(self.statics_of(self.callable(value)?.0)),
            Target::Missing(_) | Target::Noone => None,
        }
    }

    /// An instance's id becomes the instance. Every other value stays as it is.
    #[inline]
    pub(crate) fn scope_from_value(&self, value: Value) -> Value {
        let instance = self.instances.id_table().find_value(&self.heap.words, value);
        instance.map_or(value, Object::value)
    }

    /// A block of an object's instances, in the order of their visits.
    fn instances_to_visit(&mut self, object: i32) -> Block {
        let Some(list) = self.instance_list(object) else { return self.heap.new_block([]) };
        let block = self.heap.block_of_elements(list);
        if self.dialect() == Dialect::Legacy {
            self.heap.edit_fresh_block(block, |_, targets| targets.reverse());
        }
        block
    }

    /// Moves to the next target of the innermost `with`, if there is one.
    #[inline(always)]
    pub fn with_next_inline(&mut self) -> bool {
        let with = &mut self.with_loops.innermost;
        let Some(target) = with.advance(&self.heap.words) else { return false };
        (self.this, self.other) = (target, with.outer_this);
        true
    }

    #[inline(never)]
    pub fn with_next(&mut self) -> bool {
        self.with_next_inline()
    }

    /// Leaves the innermost `with`, however it ends.
    #[inline(never)]
    pub fn with_end(&mut self) {
        if let Some(with) = self.with_loops.pop() {
            (self.this, self.other) = (with.outer_this, with.outer_other);
        }
    }
}

impl Value {
    /// Starts `with (self)`. Unless an error is pending afterwards, `with_end` must follow.
    #[inline(never)]
    pub fn with_begin(self, w: &mut State) {
        if w.interrupted() {
            return;
        }
        let mut skips_destroyed = true;
        let targets = match w.target(self) {
            Target::One(object) => Some(object.value()),
            Target::Object(object) => {
                // GameMaker visits every instance that was live on entry.
                skips_destroyed = !w.has_gamemaker_semantics();
                if !skips_destroyed {
                    w.compact_instance_list(object);
                }
                Some(w.instances_to_visit(object).value())
            }
            Target::Missing(_) | Target::Noone => None,
            Target::Invalid => {
                if let Some(array) = self.as_array() {
                    skips_destroyed = false;
                    Some(w.array_targets(array).value())
                } else if self.is_undefined() {
                    None
                } else if let Some(statics) = w.scope_of(self) {
                    Some(statics.value())
                } else {
                    w.raise(Fault::new(format!("`with` cannot take {}", w.describe(self))));
                    return;
                }
            }
        };
        let count = |targets: Value| targets.as_block().map_or(1, |block| w.heap.block_len(block));
        w.with_loops.push(WithLoop {
            outer_this: w.this,
            outer_other: w.other,
            targets: targets.unwrap_or(Value::UNDEFINED),
            next: 0,
            end: targets.map_or(0, count) as u32,
            skips_destroyed,
        });
    }
}

impl State {
    /// A block of an array's elements as scopes, in the order of their visits.
    fn array_targets(&mut self, array: crate::heap::Array) -> Block {
        let (first, length) = self.heap.array_span(array);
        let words = &self.heap.words;
        if let Some(Resolved { elements, targets, .. }) = self.instances.last_resolved
            && words[first..first + length]
                == words[elements.slot(0)..][..self.heap.block_len(elements)]
        {
            return targets;
        }
        let elements = (length >= WORTH_REMEMBERING).then(|| self.heap.block_of_elements(array));
        let block = self.heap.block_of_elements(array);
        let (ids, mut all_found) = (self.instances.id_table(), true);
        self.heap.edit_fresh_block(block, |older, targets| {
            for target in targets {
                match ids.find_value(older, Value::from_bits(*target)) {
                    Some(instance) => *target = instance.value().bits(),
                    None => all_found = false,
                }
            }
        });
        if let Some(elements) = elements {
            self.instances.last_resolved = Some(Resolved { elements, targets: block, all_found });
        }
        block
    }
}
