//! The arrays, structs, instances and methods of a save.
//!
//! One part says what each is and the next what it holds, so that cycles and long chains need no
//! recursion. Only what scripts can reach is met, and in an order that no collection changes.

use crate::error::{Fault, Result};
use crate::heap::{Class, ClassRole, Object, Symbol};
use crate::value::{ClassId, FunctionId, ProgramId, Value};
use crate::vm::State;
use crate::vm::serialization::numbering::VisitedObjects;
use crate::vm::serialization::{Part, Reader, Writer, corrupt_save, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

const ARRAY: u8 = 0;
const METHOD: u8 = 1;
const STRUCT: u8 = 2;
const LITERAL: u8 = 3;
const CONSTRUCTED: u8 = 4;
const INSTANCE: u8 = 5;
const WEAK_REFERENCE: u8 = 6;
const GLOBALS: u8 = 7;
const STATICS: u8 = 8;

pub(crate) const OBJECTS: Part = Part { name: "objects", write: write_objects, read: read_objects };

pub(crate) const CONTENTS: Part = Part {
    name: "contents",
    write: |out| out.bytes = std::mem::take(&mut out.graph.contents),
    read: read_contents,
};

/// A target that only weak references reach is gone, as after a collection.
pub(crate) const WEAK_REFERENCES: Part = Part {
    name: "weak references",
    write: |out| {
        let VisitedObjects { values, numbers, .. } = &out.graph;
        let pairs =
            values.iter().filter_map(|it| Some([*it, out.w.heap.weak_target(it.as_object()?)?]));
        let pairs: Vec<_> =
            pairs.filter(|[_, target]| numbers[target.payload() as usize] != 0).collect();
        out.put(&pairs);
    },
    read: |input| {
        for [reference, target] in input.get::<Vec<[Value; 2]>>()? {
            let heap = &mut input.w.heap;
            let is_weak = |it: &Object| heap.class_id(*it) == Class::WEAK_REFERENCE;
            let Some(reference) = reference.as_object().filter(is_weak) else {
                let found = input.w.describe(reference);
                return Err(corrupt_save(format_args!("expected a weak reference, found {found}")));
            };
            let cell = heap.new_weak(target);
            heap.set_field(reference, 0, cell);
        }
        Ok(())
    },
};

/// The owner ids of copy-on-write arrays. Other arrays have none, and write nothing.
pub(crate) const ARRAY_OWNERS: Part = Part {
    name: "array owners",
    write: |out| {
        for index in 0..out.graph.values.len() {
            let value = out.graph.values[index];
            if let Some(owner_id @ 1..) = value.as_array().map(|it| out.w.heap.get_array_owner(it))
            {
                out.value(value);
                out.number(owner_id);
            }
        }
    },
    read: |input| {
        while !input.at_end() {
            let (array, owner_id) = (input.value()?.as_array(), input.number()?);
            let array = array.ok_or_else(|| {
                corrupt_save(format_args!("the value with owner id {owner_id} is not an array"))
            })?;
            input.w.heap.set_array_owner(array, owner_id);
        }
        Ok(())
    },
};

fn write_objects(out: &mut Writer<'_>) {
    out.graph.contents = out.aside(|out| {
        let mut next = 0;
        while let Some(&value) = out.graph.values.get(next) {
            write_contents(out, value);
            next += 1;
        }
    });
    out.number(out.w.heap.last_identity());
    let mut literals = FxHashMap::default();
    out.list(out.graph.values.clone(), |out, value| {
        let heap = &out.w.heap;
        if let Some(array) = value.as_array() {
            out.byte(ARRAY);
            out.count(heap.array_len(array));
        } else if let Some(method) = value.as_method() {
            out.byte(METHOD);
            out.function(heap.method_parts(method).0);
        } else if let Some(object) = value.as_object() {
            write_kind_of_struct(out, object, &mut literals);
        }
        out.number(heap.given_identity(value));
    });
}

fn write_kind_of_struct(
    out: &mut Writer<'_>,
    object: Object,
    literals: &mut FxHashMap<ClassId, usize>,
) {
    let w = out.w;
    let (class, Class { role, fields, .. }) = (w.heap.class_id(object), w.heap.class(object));
    let mut programs = w.linked.list_programs().zip(&w.linked.programs);
    match *role {
        ClassRole::Plain if fields.is_empty() => out.byte(STRUCT),
        ClassRole::Plain => {
            out.byte(LITERAL);
            let next = literals.len();
            let number = *literals.entry(class).or_insert(next);
            out.count(number);
            if number == next {
                let owner = programs.find(|(_, program)| program.classes().includes(class));
                out.program(w.linked.latest(owner.expect("a literal is in a program").0));
                out.list(fields, |out, name| out.string(name.text()));
            }
        }
        ClassRole::Instance => out.byte(INSTANCE),
        ClassRole::WeakReference => out.byte(WEAK_REFERENCE),
        ClassRole::Globals => match programs.find(|(_, it)| it.context.globals == object.value()) {
            Some((program, _)) => {
                out.byte(GLOBALS);
                out.program(w.linked.latest(program));
            }
            // The host has unloaded its program.
            None => out.byte(STRUCT),
        },
        ClassRole::Constructed(function) => {
            out.byte(CONSTRUCTED);
            out.function(function);
        }
        ClassRole::Statics(function) => {
            out.byte(STATICS);
            out.function(function);
        }
    }
}

fn write_contents(out: &mut Writer<'_>, value: Value) {
    let (w, heap) = (out.w, &out.w.heap);
    if let Some(array) = value.as_array() {
        heap.elements(array).for_each(|element| out.value(element));
    } else if let Some(method) = value.as_method() {
        out.value(heap.method_parts(method).1);
    } else if let Some(object) = value.as_object() {
        out.put(&heap.static_link(object).filter(|_| !w.has_declared_parent(object)));
        let (is_instance, is_weak) = (w.is_instance(object), heap.weak_target(object).is_some());
        let members = heap.members(object).enumerate().filter_map(|(slot, (name, member))| {
            let is_default = is_instance && crate::persistence::instances::is_default(slot, member);
            (!is_default)
                .then_some((name, if is_weak && slot == 0 { Value::UNDEFINED } else { member }))
        });
        out.list(members, |out, (name, member)| {
            out.string(name);
            out.value(member);
        });
    }
}

/// The class of each literal in the save, and those that the game's programs have.
#[derive(Default)]
struct Literals {
    saved: Vec<ClassId>,
    by_program: FxHashMap<ProgramId, FxHashMap<Box<[Symbol]>, ClassId>>,
}

impl Literals {
    /// A struct whose literal is gone from the code becomes a plain one.
    fn read(&mut self, input: &mut Reader<'_>) -> Result<ClassId> {
        if let Some(class) = self.saved.get(input.number::<usize>()?) {
            return Ok(*class);
        }
        let program = input.program()?;
        let names = input.list(Reader::string)?;
        let w = &input.w;
        let names: Option<Box<[Symbol]>> =
            names.into_iter().map(|it| w.heap.symbol_of(it)).collect();
        let class = program.zip(names).and_then(|(program, names)| {
            let classes = self.by_program.entry(program).or_insert_with(|| {
                let all = w.linked.programs[program.index()].classes();
                let all = all.map(|class| (w.heap.class_numbered(class), class));
                let plain = all.filter(|(class, _)| class.role == ClassRole::Plain);
                plain.map(|(class, number)| (class.fields.clone(), number)).collect()
            });
            classes.get(&names).copied()
        });
        self.saved.push(class.unwrap_or(Class::EMPTY));
        Ok(class.unwrap_or(Class::EMPTY))
    }
}

fn read_objects(input: &mut Reader<'_>) -> Result<()> {
    let last_identity = input.number()?;
    input.w.heap.set_last_identity(last_identity);
    let mut room = input.unread.get(CONTENTS.name).map_or(0, |contents| contents.len());
    let mut literals = Literals::default();
    input.objects = input.list(|input| {
        input.w.heap.check_room(0)?;
        let value = match input.byte()? {
            ARRAY => {
                let length = input.number()?;
                room = room.checked_sub(length).ok_or_else(|| {
                    corrupt_save(format_args!(
                        "an array has length {length}, but only {room} bytes of contents remain"
                    ))
                })?;
                input.w.heap.new_filled_array(length, Value::ZERO)?.value()
            }
            METHOD => {
                let function = input.function()?;
                let method = input
                    .w
                    .heap
                    .new_method(function.unwrap_or(FunctionId(0)), Value::UNDEFINED)
                    .value();
                if let Err(name) = function {
                    add_placeholder(input, method, gone("a method of", name));
                }
                method
            }
            kind => read_struct(input, kind, &mut literals)?.value(),
        };
        let identity = input.number()?;
        input.w.heap.give_identity(value, identity);
        Ok(value)
    })?;
    Ok(())
}

/// Defers `fault` to the end of the load, since only skipped coroutines may refer to `value`.
fn add_placeholder(input: &mut Reader<'_>, value: Value, fault: Fault) {
    input.placeholders.push((input.w.heap.new_weak(value), fault));
}

/// Collects the whole heap, and fails if that leaves a placeholder.
pub(crate) fn collect_placeholders(input: &mut Reader<'_>) -> Result<()> {
    let (mut cells, faults): (Vec<Value>, Vec<Fault>) = input.placeholders.drain(..).unzip();
    let w = &mut input.w;
    let mut region = w.host.region;
    w.collect_part(&mut region, true, &mut cells);
    w.host.region = region;
    match cells.into_iter().zip(faults).find(|(cell, _)| w.heap.through_weak(*cell).is_heap()) {
        Some((_, fault)) => Err(fault),
        None => Ok(()),
    }
}

fn gone(thing: &str, function: &str) -> Fault {
    Fault::new(format!("it holds {thing} the function `{function}`, which the code no longer has"))
}

fn read_struct(input: &mut Reader<'_>, kind: u8, literals: &mut Literals) -> Result<Object> {
    let class = match kind {
        STRUCT => Class::EMPTY,
        LITERAL => literals.read(input)?,
        WEAK_REFERENCE => Class::WEAK_REFERENCE,
        INSTANCE => return Ok(input.w.blank_instance()),
        CONSTRUCTED => {
            let function = match input.function()? {
                Ok(function) => function,
                Err(name) => {
                    let object = input.w.heap.new_struct();
                    add_placeholder(input, object.value(), gone("a struct made by", name));
                    return Ok(object);
                }
            };
            let info = input.w.function(function);
            let class = info.class.ok_or_else(|| {
                Fault::new(format!(
                    "it holds a struct made by `{}`, which is no longer a constructor",
                    info.name
                ))
            })?;
            input.w.before_construction(function);
            class
        }
        GLOBALS => match input.program()? {
            Some(program) => return Ok(input.w.program_globals(program)),
            None => Class::EMPTY,
        },
        STATICS => match input.function()? {
            Ok(function) => return Ok(input.w.statics_of(function)),
            Err(_) => Class::EMPTY,
        },
        _ => return Err(corrupt_save(format_args!("an object has the unknown type tag {kind}"))),
    };
    Ok(input.w.heap.new_object(class))
}

fn read_contents(input: &mut Reader<'_>) -> Result<()> {
    let mut relinked = Vec::new();
    for value in input.objects.clone() {
        if let Some(array) = value.as_array() {
            for index in 0..input.w.heap.array_len(array) {
                let element = input.value()?;
                input.w.heap.array_set(array, index, element)?;
            }
        } else if let Some(method) = value.as_method() {
            let scope = input.value()?;
            input.w.heap.bind_method(method, scope);
        } else if let Some(object) = value.as_object() {
            if let Some(link) = input.get::<Option<Value>>()? {
                if !link.is_undefined() && link.as_object().is_none() {
                    let found = input.w.describe(link);
                    return Err(corrupt_save(format_args!(
                        "a static chain links to {found}, expected a struct"
                    )));
                }
                input.w.heap.set_static_link(object, link);
                relinked.push(object);
            }
            for _ in 0..input.count()? {
                let (name, member) = (input.string()?, input.value()?);
                input.w.heap.put_member(object, name, member)?;
            }
            if input.w.is_instance(object) {
                input.w.check_instance(object)?;
            }
        }
    }
    ensure(!has_static_loop(&input.w, &relinked), "a static chain contains a cycle")
}

fn has_static_loop(w: &State, starts: &[Object]) -> bool {
    let mut ending = FxHashSet::default();
    starts.iter().any(|start| {
        let mut passed = FxHashSet::default();
        let loops = (w.static_chain(*start).take_while(|link| !ending.contains(link)))
            .any(|link| !passed.insert(link));
        ending.extend(passed);
        loops
    })
}
