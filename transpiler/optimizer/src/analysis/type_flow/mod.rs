//! Whole-program, field-sensitive type flow analysis.
//!
//! Each SSA value and each *cell*, such as a parameter or one class's field, has a prediction that
//! only grows. A function is evaluated again whenever a cell that it reads has grown.

mod calls;
mod library;
mod members;
mod transfer;

use super::{AbstractObject, Growth, Kinds, Layouts, ObjectSets, Prediction};
use crate::mir::{Function, Label, Op, Stmt, ValueId, Variable, walk_instructions};
use gml2rs_ir::{ClassId, FunctionId, NameId, Program, ProgramKind, ResumeId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::{BTreeMap, VecDeque};

/// Which members of an abstract object a cell stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Name(NameId),
    /// Those stored by a computed name.
    Computed,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    /// Indexed as [`Function::parameters`], also for a function that reads a slice.
    Parameter(FunctionId, u32),
    Result(FunctionId),
    Variable(FunctionId, Variable),
    Frame(FunctionId, ResumeId, u32),
    Static(FunctionId, u32),
    Elements(u32),
    Member(AbstractObject, Key),
    /// What is stored by this name in an unknown object.
    UnknownMember(NameId),
    /// What is stored by this name in any object.
    AnyMember(NameId),
}

#[derive(Default)]
struct CellData {
    prediction: Prediction,
    readers: Vec<FunctionId>,
}

/// The optimistic assumptions that the analysis has given up, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// Only the program's own entry points run.
    Entries,
    /// A store by index that has met no array creates one.
    CreatesArrays,
    /// Every function runs.
    AllFunctions,
    /// A read that no store reaches has an unknown source.
    UnknownReads,
}

/// What the analysis finds besides the predictions, which it writes to each value.
pub struct TypeFlow {
    pub sets: ObjectSets,
    /// For each caller and callee, the deepest loop nesting of a call.
    pub calls: BTreeMap<(FunctionId, FunctionId), u32>,
    /// Whether code outside the program's calls may call each function.
    pub is_entry: Vec<bool>,
    /// The functions that are stored in a member, by its name.
    pub stored_functions: Vec<(NameId, FunctionId)>,
    /// Whether each function calls a value of unknown origin.
    pub calls_unknown: Vec<bool>,
    /// The callee of each method call, by receiver and name. `None` is an unknown receiver.
    pub methods: FxHashMap<(Option<AbstractObject>, NameId), Prediction>,
    /// The stores that may put a member in a table, by class and name. `None` matches any.
    table_stores: FxHashSet<(Option<ClassId>, Option<NameId>)>,
}

impl TypeFlow {
    /// Whether a struct of `class` may hold the member `name` outside its slots.
    pub fn may_be_in_table(&self, class: ClassId, name: NameId) -> bool {
        let stores = [(Some(class), None), (None, Some(name))];
        stores.iter().any(|store| self.table_stores.contains(store))
    }
}

struct Analysis<'a, 'p> {
    program: &'p Program,
    layouts: &'a Layouts<'p>,
    functions: &'a mut [Function],
    result: TypeFlow,
    cells: IndexMap<Cell, CellData, FxBuildHasher>,
    subscriptions: FxHashSet<(usize, FunctionId)>,
    allocation_sites: IndexSet<(FunctionId, ValueId), FxBuildHasher>,
    /// The string literals of the function being evaluated.
    literals: FxHashMap<ValueId, NameId>,
    targets: FxHashMap<Label, (Vec<ValueId>, bool)>,
    queue: VecDeque<FunctionId>,
    is_queued: Vec<bool>,
    is_reached: Vec<bool>,
    has_escaped: Vec<bool>,
    phase: Phase,
    current: FunctionId,
    /// `None` in code that runs once.
    loop_depth: Option<u32>,
}

/// Writes a prediction to each value of `functions`, and adds late fields to `layouts`.
pub fn analyze_types<'p>(
    program: &'p Program,
    functions: &mut [Function],
    layouts: &mut Layouts<'p>,
) -> TypeFlow {
    let count = functions.len();
    let mut analysis = Analysis {
        program,
        layouts,
        functions,
        result: TypeFlow {
            sets: ObjectSets::default(),
            calls: BTreeMap::new(),
            is_entry: vec![false; count],
            stored_functions: Vec::new(),
            calls_unknown: vec![false; count],
            methods: FxHashMap::default(),
            table_stores: FxHashSet::default(),
        },
        cells: IndexMap::default(),
        subscriptions: FxHashSet::default(),
        allocation_sites: IndexSet::default(),
        literals: FxHashMap::default(),
        targets: FxHashMap::default(),
        queue: VecDeque::new(),
        is_queued: vec![false; count],
        is_reached: vec![false; count],
        has_escaped: vec![false; count],
        phase: Phase::Entries,
        current: FunctionId(0),
        loop_depth: None,
    };
    analysis.solve();
    let Analysis { mut result, cells, .. } = analysis;
    let is_stored = |cell: &Cell| cells.get(cell).is_some_and(|it| !it.prediction.kinds.is_empty());
    let has_computed_stores = |object| is_stored(&Cell::Member(object, Key::Computed));
    for (cell, data) in cells.iter().filter(|(cell, _)| is_stored(cell)) {
        match *cell {
            Cell::Member(object, Key::Name(name)) => {
                let Some(class) = object.class() else { continue };
                // After a member goes into the table, a late field has to follow it there.
                if !has_computed_stores(object) {
                    layouts.add_late_field(class, name);
                }
                if layouts.find_slot(class, name).is_none() {
                    result.table_stores.insert((Some(class), None));
                }
            }
            Cell::Member(object, Key::Computed) if object.class().is_some() => {
                result.table_stores.insert((object.class(), None));
            }
            Cell::UnknownMember(name) => _ = result.table_stores.insert((None, Some(name))),
            Cell::AnyMember(name) => {
                for object in &*result.sets.get(data.prediction.objects) {
                    if let AbstractObject::Function { id, .. } = object {
                        result.stored_functions.push((name, *id));
                    }
                }
            }
            _ => {}
        }
    }
    result
}

impl Analysis<'_, '_> {
    fn solve(&mut self) {
        let ids = || (0..self.program.functions.len() as u32).map(FunctionId);
        let (all, is_referenced): (Vec<_>, _) = (ids().collect(), self.find_referenced_functions());
        for &id in &all {
            if !is_referenced[id.index()] {
                self.enter_from_outside(id, Kinds::EXTERNAL);
            }
        }
        self.run_queue();
        self.run_phase(Phase::CreatesArrays);
        self.phase = Phase::AllFunctions;
        // Callers tend to come before their callees, so each is given the chance to reach them.
        for &id in &all {
            if !self.is_reached[id.index()] {
                let has_unknown_calls = self.result.calls_unknown.contains(&true);
                let kinds = if has_unknown_calls { Kinds::UNKNOWN } else { Kinds::EXTERNAL };
                self.enter_from_outside(id, kinds);
                self.run_queue();
            }
        }
        self.run_phase(Phase::UnknownReads);
    }

    fn find_referenced_functions(&self) -> Vec<bool> {
        let mut is_referenced = vec![false; self.functions.len()];
        for function in &*self.functions {
            walk_instructions(&function.body, &mut |instruction| {
                if let Op::Call(id) | Op::Construct(id) | Op::Function(id) = instruction.op {
                    is_referenced[id.index()] |= id != function.id;
                }
            });
        }
        is_referenced
    }

    fn run_phase(&mut self, phase: Phase) {
        self.phase = phase;
        for index in 0..self.functions.len() {
            if self.is_reached[index] {
                self.enqueue(FunctionId(index as u32));
            }
        }
        self.run_queue();
    }

    fn enqueue(&mut self, id: FunctionId) {
        self.is_reached[id.index()] = true;
        if !std::mem::replace(&mut self.is_queued[id.index()], true) {
            self.queue.push_back(id);
        }
    }

    fn run_queue(&mut self) {
        while let Some(id) = self.queue.pop_front() {
            self.is_queued[id.index()] = false;
            self.current = id;
            self.literals.clear();
            for (parameter, index) in self.function().parameters.clone().into_iter().zip(0..) {
                let prediction = self.read(Cell::Parameter(id, index));
                self.widen_value(parameter, prediction);
            }
            let body = std::mem::take(&mut self.functions[id.index()].body);
            self.evaluate_block(&body, 0);
            self.functions[id.index()].body = body;
        }
    }

    fn function(&self) -> &Function {
        &self.functions[self.current.index()]
    }

    fn predict(&self, value: ValueId) -> Prediction {
        self.function().prediction_of(value)
    }

    fn join(&mut self, first: Prediction, second: Prediction) -> Prediction {
        let joined = first.join(second, &mut self.result.sets);
        if joined.objects == super::SetId::SATURATED {
            self.escape(first);
            self.escape(second);
        }
        joined
    }

    /// Returns whether the value's prediction has grown.
    fn widen_value(&mut self, value: ValueId, prediction: Prediction) -> bool {
        let old = self.predict(value);
        let new = self.join(old, prediction);
        self.functions[self.current.index()].values[value].prediction = new;
        new != old
    }

    fn read(&mut self, cell: Cell) -> Prediction {
        let entry = self.cells.entry(cell);
        let is_new_reader = self.subscriptions.insert((entry.index(), self.current));
        let data = entry.or_default();
        data.readers.extend(is_new_reader.then_some(self.current));
        data.prediction
    }

    fn write(&mut self, cell: Cell, prediction: Prediction) {
        let entry = self.cells.entry(cell);
        let index = entry.index();
        let old = entry.or_default().prediction;
        let joined = self.join(old, prediction);
        if joined != old {
            // An escape during the join may have written to this cell.
            self.cells[index].prediction =
                joined.join(self.cells[index].prediction, &mut self.result.sets);
            self.cells[index].readers.clone().into_iter().for_each(|reader| self.enqueue(reader));
        }
    }

    fn predict_object(&mut self, object: AbstractObject) -> Prediction {
        let kinds = match object {
            AbstractObject::Container(..) => Kinds::ARRAY,
            AbstractObject::Function { .. } => Kinds::FUNCTION,
            AbstractObject::Instance => Kinds::INSTANCE,
            _ => Kinds::STRUCT,
        };
        Prediction { objects: self.result.sets.intern([object]), ..Prediction::of_kinds(kinds) }
    }

    fn number_allocation_site(&mut self, function: FunctionId, value: ValueId) -> u32 {
        self.allocation_sites.insert_full((function, value)).0 as u32
    }

    /// The array that `value` allocates, which holds `elements`.
    fn allocate_array(
        &mut self,
        value: ValueId,
        growth: Growth,
        elements: Prediction,
    ) -> Prediction {
        let site = self.number_allocation_site(self.current, value);
        self.write(Cell::Elements(site), elements);
        self.predict_object(AbstractObject::Container(site, growth))
    }

    /// `self` in a function that the host or the runtime calls.
    fn predict_outside_scope(&mut self, id: FunctionId) -> Prediction {
        if let Some(class) = self.program.functions[id.index()].self_class {
            let is_constructed = self.program.classes[class.index()].constructor.is_some();
            return match is_constructed {
                true => self.predict_object(AbstractObject::Constructed(class)),
                false => Prediction::UNKNOWN,
            };
        }
        let is_global =
            self.program.kind == ProgramKind::Project && self.program.top_level.contains(&id);
        self.predict_object(if is_global {
            AbstractObject::Global
        } else {
            AbstractObject::Instance
        })
    }

    fn evaluate_block(&mut self, block: &[Stmt], loop_depth: u32) {
        for stmt in block {
            match stmt {
                Stmt::Instruction(instruction) => {
                    let is_cold = self.function().sites[instruction.site].is_cold;
                    self.loop_depth = (!is_cold).then_some(loop_depth);
                    let prediction = self.evaluate_instruction(instruction);
                    self.widen_value(instruction.result, prediction);
                }
                Stmt::Labeled { label, parameters, body, .. } => {
                    self.targets.insert(*label, (parameters.clone(), false));
                    self.evaluate_block(body, loop_depth);
                }
                Stmt::Loop { label, parameters, arguments, body, .. } => {
                    self.targets.insert(*label, (parameters.clone(), true));
                    self.pass_arguments(*label, arguments);
                    self.evaluate_block(body, loop_depth + 1);
                }
                Stmt::Jump { label, arguments } => {
                    if self.pass_arguments(*label, arguments) && self.targets[label].1 {
                        self.enqueue(self.current);
                    }
                }
                Stmt::Return(value) => self.write(Cell::Result(self.current), self.predict(*value)),
                _ => stmt.for_each_block(&mut |inner| self.evaluate_block(inner, loop_depth)),
            }
        }
    }

    /// Returns whether the prediction of a parameter of `label` has grown.
    fn pass_arguments(&mut self, label: Label, arguments: &[ValueId]) -> bool {
        let mut has_grown = false;
        for (index, argument) in arguments.iter().enumerate() {
            has_grown |= self.widen_value(self.targets[&label].0[index], self.predict(*argument));
        }
        has_grown
    }
}
