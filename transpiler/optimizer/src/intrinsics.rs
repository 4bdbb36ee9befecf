//! All that the optimizer knows of library functions beyond their signatures. No analysis or pass
//! names a library function.

use crate::mir::primitives::{self as primitive, Primitive};
use crate::mir::{Effects, Locations};
use gml2rs_runtime::abi::convert::{Effect, Type};
use gml2rs_runtime::abi::library::{Function, def};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// How values flow through a function, for the type flow analysis. "The container" and "the struct"
/// are the first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// The result is as the signature declares. A function among the arguments escapes.
    Declared,
    /// Returns whether its argument is `undefined`.
    TestsUndefined,
    /// Returns whether a function's static initializers must run, which is true once.
    BeginsStatics,
    /// Returns its first argument, or a container of the same elements.
    First,
    /// Returns one of its arguments.
    Any,
    /// As [`Flow::First`], or a new array if that is no array.
    FirstOrNewArray,
    /// Returns an instance.
    Instance,
    InstanceArray,
    TextArray,
    /// Returns an array of a fixed length, filled with its second argument or 0.
    FilledArray,
    /// Returns an empty data structure.
    Structure,
    /// Returns a data structure of zeros.
    ZeroedStructure,
    /// Stores its arguments from this index on in the container.
    StoresFrom(usize),
    /// Stores the argument at this index in the container.
    Stores(usize),
    /// Stores the result of arithmetic in the container.
    StoresComputed,
    /// Copies the elements of the argument at this index to the container.
    CopiesFrom(usize),
    /// Returns an element of the container, or `undefined`.
    Loads,
    /// Returns the struct's member that the second argument names, or else the third argument.
    GetsMember,
    SetsMember,
    /// Binds its second argument to its first.
    Method,
    /// Calls its second argument with each element and its index.
    Visits(Visited),
    /// Calls its second argument with pairs of elements.
    Sorts,
    Reduces,
    /// Returns an array of its second argument's result for each index.
    Generates,
    /// Calls its first argument with the others.
    Calls,
    /// Returns a value of the buffer data type at this argument index.
    BufferValue(usize),
    Number(Number),
}

/// What a function that visits elements returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visited {
    Declared,
    Subset,
    Mapped,
    /// It stores each result in the container.
    MappedInPlace,
}

/// How a numeric result relates to the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// It is one of them, as a real.
    Selected,
    Absolute,
    Sign,
    Rounded,
    Squared,
    /// It lies between them, or between them and zero.
    Between,
    WholeBetween,
    NonNegative,
}

#[derive(Clone, Copy)]
pub struct Intrinsic {
    pub flow: Flow,
    /// Set where the signature overstates them.
    effects: Option<Effects>,
    /// Whether hot code inlines the function and its argument conversions.
    pub is_inline: bool,
    /// Primitives that compute the same, in order of preference.
    pub forms: &'static [&'static Primitive],
    /// Whether a form of two parameters is folded over any number of arguments.
    pub is_associative: bool,
    /// Whether it returns its first argument unless that is unset or an instance.
    pub is_identity_when_typed: bool,
}

const DEFAULT: Intrinsic = Intrinsic {
    flow: Flow::Declared,
    effects: None,
    is_inline: false,
    forms: &[],
    is_associative: false,
    is_identity_when_typed: false,
};

impl Intrinsic {
    const fn flow(self, flow: Flow) -> Intrinsic {
        Intrinsic { flow, ..self }
    }

    const fn inline(self) -> Intrinsic {
        Intrinsic { is_inline: true, ..self }
    }

    const fn identity(self) -> Intrinsic {
        Intrinsic { flow: Flow::First, is_identity_when_typed: true, ..self }
    }

    const fn associative(self) -> Intrinsic {
        Intrinsic { is_associative: true, ..self }
    }
}

const fn with_effects(effects: Effects) -> Intrinsic {
    Intrinsic { effects: Some(effects), ..DEFAULT }
}

const READS: Effects = Effects::NONE.reading(Locations::ALL).failing();
pub const RESIZES_ARRAY: Effects =
    READS.writing(Locations::ELEMENTS).writing(Locations::LENGTHS).allocating();

/// Allocates its result, and writes nothing.
const MAKES: Intrinsic = with_effects(READS.allocating());
const QUERIES: Intrinsic = with_effects(READS.allocating().scoped());
const RESIZES: Intrinsic = with_effects(RESIZES_ARRAY);
/// Writes only state that no primitive reads: maps, queues, buffers and the random generator.
const UPDATES: Intrinsic = with_effects(READS.writing(Locations::OTHER).allocating());

macro_rules! intrinsics {
    ($($($function:ident)+ => $row:expr $(, [$($form:ident),+])?;)*) => {
        static TABLE: LazyLock<FxHashMap<&'static Function, Intrinsic>> = LazyLock::new(|| {
            let mut table = FxHashMap::default();
            $({
                static FORMS: &[&Primitive] = &[$($(&primitive::$form),+)?];
                for function in [$(&def::$function),+] {
                    table.insert(function, Intrinsic { forms: FORMS, ..$row });
                }
            })*
            table
        });
    };
}

intrinsics! {
    // Syntax.
    is_undefined is_nullish => DEFAULT.flow(Flow::TestsUndefined);
    assigned => with_effects(Effects::NONE.failing()).identity().inline();
    scope_reference => DEFAULT.identity();
    scope_value => with_effects(Effects::NONE).identity().inline();
    repeat_count => with_effects(READS), [whole_repeat_count, repeat_count];
    statics_begin => with_effects(READS.writing(Locations::DISPATCH).allocating()).flow(Flow::BeginsStatics).inline();
    method => QUERIES.flow(Flow::Method).inline();
    script_execute => DEFAULT.flow(Flow::Calls);
    has_member => QUERIES;
    copy_arguments set_array_owner => UPDATES.flow(Flow::First).inline();
    get_writable_array => MAKES.flow(Flow::FirstOrNewArray).inline();
    call_stack_push call_stack_pop => UPDATES.inline();

    // Numbers.
    abs => DEFAULT.flow(Flow::Number(Number::Absolute)), [whole_abs];
    sign => DEFAULT.flow(Flow::Number(Number::Sign)), [whole_sign];
    floor ceil round => DEFAULT.flow(Flow::Number(Number::Rounded));
    sqr => DEFAULT.flow(Flow::Number(Number::Squared));
    sqrt point_distance point_direction => DEFAULT.flow(Flow::Number(Number::NonNegative));
    min => DEFAULT.flow(Flow::Number(Number::Selected)).associative(), [whole_min, min];
    max => DEFAULT.flow(Flow::Number(Number::Selected)).associative(), [whole_max, max];
    clamp => DEFAULT.flow(Flow::Number(Number::Selected)), [whole_clamp];
    real => DEFAULT.flow(Flow::Number(Number::Selected)).inline();
    int64 is_nan is_callable current_frame current_time_scale => DEFAULT.inline();
    random random_range => UPDATES.flow(Flow::Number(Number::Between)).inline();
    irandom irandom_range => UPDATES.flow(Flow::Number(Number::WholeBetween)).inline();
    choose => UPDATES.flow(Flow::Any);

    // Strings.
    string_length => DEFAULT, [string_length];
    string_byte_length => DEFAULT, [string_byte_length];
    string_char_at => MAKES, [string_char_at];
    string_ord_at => MAKES, [string_ord_at];
    string_byte_at => DEFAULT, [string_byte_at];
    ord => DEFAULT, [ord];
    chr => MAKES, [chr];
    string_pos string_copy => MAKES.inline();
    string_delete string_insert string_pos_ext string_upper string_lower
        string_repeat string_replace string_replace_all type_of => MAKES;
    string_split string_split_ext struct_get_names => QUERIES.flow(Flow::TextArray);
    string => DEFAULT.inline();

    // Arrays.
    array_length => DEFAULT.inline(), [length, length_if_array];
    array_create => MAKES.flow(Flow::FilledArray).inline();
    array_push => RESIZES.flow(Flow::StoresFrom(1)), [array_push];
    array_insert => RESIZES.flow(Flow::StoresFrom(2));
    array_set => RESIZES.flow(Flow::Stores(2)).inline();
    array_copy => RESIZES.flow(Flow::CopiesFrom(2));
    array_clear => RESIZES.flow(Flow::Stores(1));
    array_pop => RESIZES.flow(Flow::Loads).inline();
    array_shift => RESIZES.flow(Flow::Loads);
    array_delete => RESIZES.inline();
    array_resize => RESIZES;
    array_get array_first array_last => DEFAULT.flow(Flow::Loads).inline();
    array_reverse array_shuffle array_unique array_clone array_slice variable_clone lq_clone => DEFAULT.flow(Flow::First);
    array_concat array_union array_intersection => DEFAULT.flow(Flow::Any);
    array_foreach array_find_index array_any array_all => DEFAULT.flow(Flow::Visits(Visited::Declared));
    array_filter_ext => DEFAULT.flow(Flow::Visits(Visited::Declared));
    array_filter array_copy_while => DEFAULT.flow(Flow::Visits(Visited::Subset));
    array_map => DEFAULT.flow(Flow::Visits(Visited::Mapped));
    array_map_ext => DEFAULT.flow(Flow::Visits(Visited::MappedInPlace));
    array_sort => DEFAULT.flow(Flow::Sorts);
    array_reduce => DEFAULT.flow(Flow::Reduces);
    array_create_ext => DEFAULT.flow(Flow::Generates);

    // Structs.
    struct_get => QUERIES.flow(Flow::GetsMember).inline();
    lq_get lq_defget mod_variable_instance_get => QUERIES.flow(Flow::GetsMember);
    struct_exists => QUERIES.inline();
    struct_set lq_set struct_set_from_hash => DEFAULT.flow(Flow::SetsMember);

    // Data structures.
    ds_list_create ds_map_create ds_stack_create ds_queue_create ds_priority_create => DEFAULT.flow(Flow::Structure);
    ds_grid_create => DEFAULT.flow(Flow::ZeroedStructure);
    ds_list_copy ds_map_copy ds_stack_copy ds_queue_copy ds_priority_copy ds_grid_copy
        ds_list_add_array ds_grid_set_grid_region => DEFAULT.flow(Flow::CopiesFrom(1));
    ds_list_size => DEFAULT, [list_size];
    ds_list_find_value => DEFAULT.flow(Flow::Loads), [list_get];
    ds_list_add => RESIZES.flow(Flow::StoresFrom(1)).inline();
    ds_list_set ds_list_replace => RESIZES.flow(Flow::Stores(2)).inline();
    ds_list_insert => RESIZES.flow(Flow::Stores(2));
    ds_list_to_array => DEFAULT.flow(Flow::First);
    ds_list_empty ds_stack_empty ds_queue_empty ds_priority_empty ds_stack_size ds_queue_size
        ds_priority_size ds_map_size => DEFAULT.inline();
    ds_map_set ds_map_add ds_map_replace => UPDATES.flow(Flow::Stores(2)).inline();
    ds_map_add_list ds_map_add_map ds_map_replace_list ds_map_replace_map => DEFAULT.flow(Flow::Stores(2));
    ds_map_find_value => UPDATES.flow(Flow::Loads).inline();
    ds_map_exists => UPDATES.inline();
    ds_map_delete => UPDATES;
    ds_stack_push ds_queue_enqueue => UPDATES.flow(Flow::StoresFrom(1)).inline();
    ds_priority_add => UPDATES.flow(Flow::Stores(1)).inline();
    ds_stack_pop ds_queue_dequeue => UPDATES.flow(Flow::Loads).inline();
    ds_priority_delete_min ds_priority_delete_max => UPDATES.flow(Flow::Loads).inline();
    ds_stack_top ds_queue_head ds_queue_tail ds_priority_find_min ds_priority_find_max => DEFAULT.flow(Flow::Loads).inline();
    ds_grid_width => DEFAULT, [grid_width];
    ds_grid_height => DEFAULT, [grid_height];
    ds_grid_get => DEFAULT.flow(Flow::Loads), [grid_get];
    ds_grid_set => DEFAULT.flow(Flow::Stores(3)), [grid_set];
    ds_grid_clear => DEFAULT.flow(Flow::Stores(1));
    ds_grid_set_region => DEFAULT.flow(Flow::Stores(5));
    ds_grid_set_disk => DEFAULT.flow(Flow::Stores(4));
    ds_grid_add ds_grid_multiply ds_grid_add_region ds_grid_multiply_region ds_grid_add_disk
        ds_grid_multiply_disk ds_grid_read ds_list_read ds_map_read => DEFAULT.flow(Flow::StoresComputed);

    // Buffers.
    buffer_read => UPDATES.flow(Flow::BufferValue(1)).inline(), [buffer_read_byte];
    buffer_peek => MAKES.flow(Flow::BufferValue(2)).inline(), [buffer_peek_byte];
    buffer_tell buffer_get_size => DEFAULT.inline();
    buffer_write buffer_poke => UPDATES.inline();
    buffer_seek => UPDATES;

    // Instances.
    instance_create instance_create_depth instance_create_layer instance_copy instance_find
        instance_nearest instance_furthest instance_place instance_position => DEFAULT.flow(Flow::Instance);
    instances_matching instances_matching_ne instances_matching_lt instances_matching_le
        instances_matching_gt instances_matching_ge instances_matching_range instances_in_rectangle
        instances_in_circle => DEFAULT.flow(Flow::InstanceArray);
}

pub fn get_intrinsic(function: &'static Function) -> Intrinsic {
    TABLE.get(&function).copied().unwrap_or(DEFAULT)
}

pub fn get_flow(function: &'static Function) -> Flow {
    get_intrinsic(function).flow
}

pub fn get_effects(function: &'static Function) -> Effects {
    get_intrinsic(function).effects.unwrap_or_else(|| {
        let signature = function.signature;
        let allocates =
            matches!(signature.result, Type::String | Type::Array | Type::Int64 | Type::Any)
                || signature.parameters.iter().any(|(ty, _)| *ty == Type::String);
        match signature.effect {
            Effect::Pure => Effects { allocates, ..READS },
            // A number such as -1 may stand for `self`.
            Effect::Reads => Effects { allocates, ..READS.scoped() },
            Effect::Writes => Effects::ANY,
        }
    })
}

/// Whether a call is likely to take far longer than the code around it.
pub fn is_opaque(function: &'static Function) -> bool {
    let intrinsic = get_intrinsic(function);
    let is_described =
        intrinsic.effects.is_some() || intrinsic.is_inline || !intrinsic.forms.is_empty();
    function.signature.effect == Effect::Writes && !is_described
}

/// Whether hot code inlines `function` and its argument conversions.
pub fn is_inline(function: &'static Function) -> bool {
    get_intrinsic(function).is_inline
}
