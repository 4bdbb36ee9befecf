//! The tables of assets and instances, which the language reads for `with` and `a.b`.
//!
//! `engine` creates and destroys the instances.

use super::State;
use super::state::root_array;
use crate::heap::{Array, Block, Class, ClassRole, Heap, Object, Text};
use crate::program::image::AssetKind;
use crate::value::hints::likely;
use crate::value::{ClassId, RefKind, Value};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::sync::Arc;

pub const FIRST_INSTANCE_ID: i64 = 100_001;

/// GML's `all`, which works as the ancestor of every object.
pub const ALL: i32 = -3;

pub(crate) const FIRST_ID_SLOTS: usize = 1 << 8;

macro_rules! built_in_variables {
    ($($constant:ident $name:literal = $default:expr,)*) => {
        /// The slots of an instance.
        pub mod field {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Order { $($constant,)* DESTROYED }
            $(pub const $constant: usize = Order::$constant as usize;)*
            /// True once the instance is destroyed, and while it is inactive. It has no name in GML.
            pub const DESTROYED: usize = Order::DESTROYED as usize;
        }

        /// The names of an instance's built-in variables, in slot order.
        pub const BUILT_IN_VARIABLES: &[&str] = &[$($name),*];
        pub(crate) const NEW_INSTANCE: [Value; field::DESTROYED + 1] = [$($default,)* Value::FALSE];
    };
}

// Those whose writes need more than a store come first.
built_in_variables! {
    ID "id" = Value::ZERO,
    OBJECT_INDEX "object_index" = Value::ZERO,
    HSPEED "hspeed" = Value::ZERO,
    VSPEED "vspeed" = Value::ZERO,
    SPEED "speed" = Value::ZERO,
    DIRECTION "direction" = Value::ZERO,
    X "x" = Value::ZERO,
    Y "y" = Value::ZERO,
    XPREVIOUS "xprevious" = Value::ZERO,
    YPREVIOUS "yprevious" = Value::ZERO,
    XSTART "xstart" = Value::ZERO,
    YSTART "ystart" = Value::ZERO,
    FRICTION "friction" = Value::ZERO,
    GRAVITY "gravity" = Value::ZERO,
    GRAVITY_DIRECTION "gravity_direction" = Value::real(270.0),
    VISIBLE "visible" = Value::TRUE,
    SOLID "solid" = Value::FALSE,
    PERSISTENT "persistent" = Value::FALSE,
    DEPTH "depth" = Value::ZERO,
    SPRITE_INDEX "sprite_index" = Value::real(-1.0),
    MASK_INDEX "mask_index" = Value::real(-1.0),
    IMAGE_INDEX "image_index" = Value::ZERO,
    IMAGE_SPEED "image_speed" = Value::real(1.0),
    IMAGE_XSCALE "image_xscale" = Value::real(1.0),
    IMAGE_YSCALE "image_yscale" = Value::real(1.0),
    IMAGE_ANGLE "image_angle" = Value::ZERO,
    IMAGE_ALPHA "image_alpha" = Value::real(1.0),
    IMAGE_BLEND "image_blend" = Value::real(16_777_215.0),
}

const _: () = assert!(field::ID == Class::INSTANCE_ID_SLOT);

/// Whether a write to this built-in variable is only a store.
pub const fn is_plain_field(slot: usize) -> bool {
    slot >= field::X
}

pub(crate) fn define_class(heap: &mut Heap) {
    let fields = BUILT_IN_VARIABLES.iter().map(|name| heap.intern(name)).collect();
    let class = heap.define_class(fields, 1, ClassRole::Instance);
    debug_assert_eq!(class, Class::INSTANCE);
}

#[inline(always)]
pub(crate) fn is_destroyed(arena: &[u64], scope: Value) -> bool {
    scope.as_object().is_some_and(|object| {
        let words = arena.get(object.0 as usize..=object.slot(field::DESTROYED));
        matches!(words, Some([header, .., flag]) if ClassId(*header as u32) == Class::INSTANCE && *flag == Value::TRUE.bits())
    })
}

/// Finds a live instance from its id with no search: ids skip any number whose slot is taken.
#[derive(Clone, Copy)]
pub(crate) struct IdTable {
    /// Pairs of an id, as plain bits, and its instance.
    pub block: Block,
    pub slots: usize,
}

impl IdTable {
    #[inline(always)]
    pub(crate) fn position(self, id: i64) -> usize {
        (id as usize & (self.slots - 1)) * 2
    }

    #[inline(always)]
    fn find(self, words: &[u64], id: i64) -> Option<Object> {
        let slot = self.block.slot(self.position(id));
        likely(slot + 1 < words.len())?;
        likely(words[slot] == id as u64)?;
        Value::from_bits(words[slot + 1]).as_object()
    }

    #[inline(always)]
    pub fn find_value(self, words: &[u64], value: Value) -> Option<Object> {
        match value.as_ref_of(RefKind::Instance) {
            Some(id) => self.find(words, id.into()),
            None => self.find(words, crate::value::numbers::exact_integer(value.raw())?),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Assets {
    pub by_name: FxHashMap<String, (AssetKind, i32)>,
    pub names: FxHashMap<AssetKind, Vec<String>>,
    /// For each object, its parent or `ALL`.
    pub parents: Vec<i32>,
}

#[derive(Clone)]
pub(crate) struct Instances {
    pub assets: Arc<Assets>,
    pub ids: Value,
    pub id_slots: usize,
    pub next_id: i64,
    /// For `all` and then each object, an array of its instances and its descendants', oldest
    /// first. Destroyed ones stay until they are half of it.
    pub lists: Value,
    /// How many in each list are live.
    pub counts: Vec<usize>,
    pub inactive_count: usize,
    /// Forgotten at each collection, and when an instance that it may name comes or goes.
    pub last_resolved: Option<Resolved>,
    /// The last instances that were destroyed since the host's call began, oldest first. As in
    /// GameMaker, `id.name` still reaches them.
    pub recently_destroyed: VecDeque<Value>,
}

/// The elements of an array that `with` was given, and what they were as scopes.
#[derive(Clone, Copy)]
pub(crate) struct Resolved {
    pub elements: Block,
    pub targets: Block,
    /// Whether each was a live instance's id, so that no new instance can change the targets.
    pub all_found: bool,
}

impl Instances {
    pub fn new(heap: &mut Heap) -> Instances {
        Instances {
            assets: Arc::default(),
            ids: heap.new_block([Value::ZERO; FIRST_ID_SLOTS * 2]).value(),
            id_slots: FIRST_ID_SLOTS,
            next_id: FIRST_INSTANCE_ID,
            lists: heap.new_array(&[]).value(),
            counts: vec![0],
            inactive_count: 0,
            last_resolved: None,
            recently_destroyed: VecDeque::new(),
        }
    }

    pub fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.last_resolved = None;
        self.recently_destroyed.iter_mut().for_each(&mut *visit);
        visit(&mut self.ids);
        visit(&mut self.lists);
    }

    /// Whether some instance, live or not, may have had this id.
    pub fn has_given(&self, id: i64) -> bool {
        id < self.next_id
    }

    #[inline(always)]
    pub fn id_table(&self) -> IdTable {
        IdTable { block: Block(self.ids.payload()), slots: self.id_slots }
    }
}

pub(crate) fn list_index(object: i32) -> usize {
    if object == ALL { 0 } else { (object as usize).saturating_add(1) }
}

/// The object's own variables, but not an instance's built-in ones.
pub(crate) fn variables(
    w: &State,
    object: Object,
) -> impl Iterator<Item = (Text, Value)> + use<'_> {
    let built_in = if w.is_instance(object) { w.heap.class(object).fields.len() } else { 0 };
    // `alarm` is the one built-in variable that is kept among the others.
    let is_alarm = move |name| built_in > 0 && w.heap.bytes(name) == b"alarm";
    w.heap.members(object).skip(built_in).filter(move |(name, _)| !is_alarm(*name))
}

impl State {
    pub fn asset(&self, name: &str) -> Option<(AssetKind, i32)> {
        self.instances.assets.by_name.get(name).copied()
    }

    /// The names of one kind of asset, by index.
    pub fn asset_names(&self, kind: AssetKind) -> &[String] {
        self.instances.assets.names.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub fn object_name(&self, object: i32) -> String {
        match self.asset_names(AssetKind::Object).get(object as usize) {
            Some(name) => name.clone(),
            None if object == ALL => "all".to_owned(),
            None => format!("object {object}"),
        }
    }

    /// `ALL` for an object with no parent, and `None` for `ALL` or no object.
    #[inline]
    pub(crate) fn object_parent(&self, object: i32) -> Option<i32> {
        self.instances.assets.parents.get(object as usize).copied()
    }

    /// The object, then its ancestors, then `ALL`.
    pub fn lineage(&self, object: i32) -> impl Iterator<Item = i32> + use<'_> {
        std::iter::successors(Some(object), |object| self.object_parent(*object))
    }

    /// The live or inactive instance with this id.
    #[inline]
    pub fn instance(&self, id: i64) -> Option<Object> {
        self.instances.id_table().find(&self.heap.words, id)
    }

    #[inline]
    pub fn is_instance(&self, object: Object) -> bool {
        self.heap.class_id(object) == Class::INSTANCE
    }

    #[inline]
    pub(crate) fn is_destroyed(&self, object: Object) -> bool {
        is_destroyed(&self.heap.words, object.value())
    }

    /// A scope as GML holds it: an instance becomes its id.
    #[inline]
    pub fn scope_value(&self, scope: Value) -> Value {
        let instance = scope.as_object().filter(|object| self.is_instance(*object));
        instance.map_or(scope, |instance| self.heap.field(instance, field::ID))
    }

    #[inline]
    pub fn number_field(&self, instance: Object, slot: usize) -> f64 {
        self.heap.as_number(self.heap.field(instance, slot)).unwrap_or(0.0)
    }

    pub fn object_of(&self, instance: Object) -> i32 {
        self.number_field(instance, field::OBJECT_INDEX) as i32
    }

    pub(crate) fn instance_list(&self, object: i32) -> Option<Array> {
        self.heap.array_get(root_array(self.instances.lists), list_index(object))?.as_array()
    }

    /// The live instances of an object and its descendants, oldest first.
    #[inline]
    pub fn instances_of(&self, object: i32) -> impl DoubleEndedIterator<Item = Object> + use<'_> {
        let (first, length) =
            self.instance_list(object).map_or((0, 0), |list| self.heap.array_span(list));
        let listed = self.heap.values(first, length);
        let listed = listed.map(|instance| Object(instance.payload()));
        listed.filter(|instance| self.heap.field(*instance, field::DESTROYED) == Value::FALSE)
    }

    pub fn instance_count(&self, object: i32) -> usize {
        self.instances.counts.get(list_index(object)).copied().unwrap_or(0)
    }

    /// The recently destroyed instance whose id is `value`.
    #[cold]
    pub(crate) fn find_destroyed_instance(&self, value: Value) -> Option<Object> {
        let id = self.heap.as_number(value)?;
        let mut recent = self.instances.recently_destroyed.iter().filter_map(|it| it.as_object());
        recent.rfind(|instance| self.number_field(*instance, field::ID) == id)
    }

    pub(crate) fn drop_destroyed(&mut self, object: i32, list: Array) {
        let live: Vec<Value> = self.instances_of(object).map(Object::value).collect();
        let shortened = self.heap.array_splice(list, 0..self.heap.array_len(list), &live);
        shortened.expect("a list that shrinks needs no room");
    }

    /// As `instances_of(object).nth(index)`, but a loop over every index takes linear time.
    pub(crate) fn nth_instance(&mut self, object: i32, index: usize) -> Option<Object> {
        let list = self.compact_instance_list(object)?;
        self.heap.array_get(list, index)?.as_object()
    }

    /// The object's list, after the destroyed instances are removed from it.
    pub(crate) fn compact_instance_list(&mut self, object: i32) -> Option<Array> {
        let list = self.instance_list(object)?;
        if self.heap.array_len(list) > self.instance_count(object) {
            self.drop_destroyed(object, list);
        }
        Some(list)
    }

    pub fn object_named(&self, name: &str) -> Option<i32> {
        self.asset(name).filter(|(kind, _)| *kind == AssetKind::Object).map(|(_, index)| index)
    }

    pub(crate) fn is_of(&self, instance: Object, object: &str) -> bool {
        let object = self.object_named(object);
        self.lineage(self.object_of(instance)).any(|ancestor| Some(ancestor) == object)
    }
}
