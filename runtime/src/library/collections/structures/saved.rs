//! The `ds_*` structures in a save, as the values that scripts see in them.

use super::{
    Grid, KINDS, List, Map, Priority, Queue, Stack, create, destroy, marked, owned_by, push_all,
    table, unmarked,
};
use crate::error::Result;
use crate::library::collections::ds_grid;
use crate::library::collections::ds_priority::Rank;
use crate::library::typed;
use crate::value::{RefKind, Value};
use crate::vm::convert::FromGml;
use crate::vm::serialization::{Part, Reader, Writer};

/// What an entry of a list or a map owns.
const MARKS: [Option<RefKind>; 3] = [None, Some(RefKind::List), Some(RefKind::Map)];

pub(crate) const STRUCTURES: Part = Part {
    name: "data structures",
    write: |out| {
        let w = out.w;
        out.put(&w.library.structures.precision);
        for kind in KINDS {
            out.list(w.heap.elements(table(w, kind)).zip(0..), |out, (contents, index)| {
                let handle = contents.is_heap().then_some(Value::reference(kind, index));
                out.optional(handle, write_contents);
            });
        }
    },
    read: |input| {
        input.w.library.structures.precision = input.get()?;
        for kind in KINDS {
            let mut free = Vec::new();
            for index in 0..input.count()? as i32 {
                let handle = Value::reference(kind, index);
                if input.optional(|input| read_contents(input, kind, handle))?.is_none() {
                    let nothing = input.w.heap.new_array(&[]).value();
                    create(&mut input.w, kind, nothing)?;
                    free.push(handle);
                }
            }
            destroy(&mut input.w, free)?;
        }
        Ok(())
    },
};

/// The items of each priority queue that has a string priority. `STRUCTURES` holds it as empty.
pub(crate) const STRING_PRIORITIES: Part = Part {
    name: "string priorities",
    write: |out| {
        let w = out.w;
        for index in 0..w.heap.array_len(table(w, RefKind::Priority)) {
            let queue = Priority::find(w, Value::real(index as f64));
            if let Some(queue) = queue.filter(|queue| queue.has_string_priority(w)) {
                out.put(&index);
                out.list(queue.items(w), |out, (priority, value)| out.put(&[priority, value]));
            }
        }
    },
    read: |input| {
        while !input.at_end() {
            let index: usize = input.get()?;
            let queue = Priority::from_gml(Value::real(index as f64), &mut input.w)?;
            for _ in 0..input.count()? {
                let [priority, value] = input.get()?;
                let priority = Rank::from_gml(priority, &mut input.w)?;
                typed::ds_priority_add(&mut input.w, queue, value, priority)?;
            }
        }
        Ok(())
    },
};

fn write_entry(out: &mut Writer<'_>, entry: Value) {
    let heap = &out.w.heap;
    out.value(unmarked(heap, entry));
    out.choice(&MARKS, owned_by(heap, entry).and_then(Value::as_ref).map(|(kind, _)| kind));
}

fn read_entry(input: &mut Reader<'_>) -> Result<Value> {
    let value = input.value()?;
    input.choice(&MARKS)?.map_or(Ok(value), |kind| marked(&mut input.w, kind, value))
}

fn write_contents(out: &mut Writer<'_>, handle: Value) {
    let (w, heap) = (out.w, &out.w.heap);
    if let Some(list) = List::find(w, handle) {
        out.list(heap.elements(list.entries), write_entry);
    } else if let Some(map) = Map::find(w, handle) {
        out.list(heap.table_entries(map.table), |out, (key, entry)| {
            out.value(key);
            write_entry(out, entry);
        });
    } else if let Some(stack) = Stack::find(w, handle) {
        out.list(heap.elements(stack.values), Writer::value);
    } else if let Some(queue) = Queue::find(w, handle) {
        out.list(queue.values(w), Writer::value);
    } else if let Some(grid) = Grid::find(w, handle) {
        out.put(&<[usize; 2]>::from(grid.size(w)));
        grid.cells(w).into_iter().for_each(|cell| out.value(cell));
    } else if let Some(queue) = Priority::find(w, handle) {
        // Added again in this order, items of equal priority leave as they would have.
        let count = if queue.has_string_priority(w) { 0 } else { usize::MAX };
        out.list(queue.items(w).take(count), |out, (priority, value)| {
            out.put(&priority.raw());
            out.value(value);
        });
    }
}

/// Makes the structure, which gets this handle since none of its kind is free.
fn read_contents(input: &mut Reader<'_>, kind: RefKind, handle: Value) -> Result<()> {
    let contents = match kind {
        RefKind::List | RefKind::Stack => {
            let values = input.list(|input| {
                if kind == RefKind::List { read_entry(input) } else { input.value() }
            })?;
            input.w.heap.new_array(&values).value()
        }
        RefKind::Map => {
            let table = input.w.heap.new_struct();
            for _ in 0..input.count()? {
                let (key, entry) = (input.value()?, read_entry(input)?);
                let key = input.w.heap.key(key);
                input.w.heap.table_set(table, key, entry)?;
            }
            table.value()
        }
        RefKind::Grid => {
            let [width, height]: [usize; 2] = input.get()?;
            let cells = (0..input.expect(width.saturating_mul(height))?).map(|_| input.value());
            let cells: Vec<Value> = cells.collect::<Result<_>>()?;
            ds_grid::new_block(&mut input.w.heap, width, height, cells)?.value()
        }
        RefKind::Queue => {
            let (values, w): (Vec<Value>, _) = (input.get()?, &mut input.w);
            typed::ds_queue_create(w)?;
            let queue = Queue::find(w, handle).expect("it was just made");
            return push_all(&mut w.heap, queue.slots, &values);
        }
        _ => {
            typed::ds_priority_create(&mut input.w)?;
            let queue = Priority::find(&input.w, handle).expect("it was just made");
            return (0..input.count()?).try_for_each(|_| {
                let (priority, value) = (input.get()?, input.value()?);
                typed::ds_priority_add(&mut input.w, queue, value, Rank::from_real(priority))
            });
        }
    };
    create(&mut input.w, kind, contents).map(drop)
}
