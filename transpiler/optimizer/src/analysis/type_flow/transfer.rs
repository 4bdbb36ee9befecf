//! The prediction for the result of each generic operation.

use super::{Analysis, Cell, Key, Phase};
use crate::analysis::arithmetic::{predict_arithmetic, predict_bitwise, predict_negation};
use crate::analysis::{AbstractObject, Growth, Kinds, Prediction};
use crate::mir::{Constant, Instruction, Op, SCOPE_PARAMETERS, ValueId};
use gml2rs_ir::{ImportKind, Missing};

impl Analysis<'_, '_> {
    pub(super) fn evaluate_instruction(&mut self, instruction: &Instruction) -> Prediction {
        let Instruction { op, arguments: operands, result, .. } = instruction;
        let arguments: Vec<Prediction> = operands.iter().map(|it| self.predict(*it)).collect();
        let scopes = instruction.scopes.map_or_default(|scopes| scopes.map(|it| self.predict(it)));
        let current = self.current;
        let prediction = match *op {
            Op::Argument(index) => {
                self.read(Cell::Parameter(current, SCOPE_PARAMETERS as u32 + index))
            }
            Op::ArgumentCount => Prediction::COUNT,
            Op::ArgumentArray => {
                let site = self.number_argument_array(current);
                self.predict_object(AbstractObject::Container(site, Growth::Grows))
            }
            Op::Restore(point, index) => self.read(Cell::Frame(current, point, index)),
            Op::SaveFrame(point) | Op::Fork(point) => {
                for (value, index) in arguments.iter().zip(0..) {
                    self.write(Cell::Frame(current, point, index), *value);
                }
                Prediction::NOTHING
            }
            Op::CurrentSelf => self.predict_with_scope(arguments[0]),
            Op::CurrentOther | Op::Convert(_) | Op::Detach => arguments[0],
            Op::Defined => arguments[0].without(Kinds::UNDEFINED),
            Op::GlobalScope => self.predict_object(AbstractObject::Global),
            Op::Literal(name) => {
                self.literals.insert(*result, name);
                Prediction::of_kinds(Kinds::TEXT)
            }
            Op::LargeInt64(integer) => Prediction::of_constant(Constant::Int64(integer)),
            Op::Function(id) => {
                self.predict_object(AbstractObject::Function { id, is_bound: false })
            }
            Op::Import(import)
                if self.program.imports[import.index()].kind == ImportKind::Asset =>
            {
                Prediction::of_kinds(Kinds::HANDLE)
            }
            Op::Import(_) | Op::Catch(_) => Prediction::UNKNOWN,

            Op::GetVariable(variable) => self.read(Cell::Variable(current, variable)),
            Op::SetVariable(variable) => {
                self.store(Cell::Variable(current, variable), arguments[0])
            }
            Op::GetStatic(function, slot, _) => self.read(Cell::Static(function, slot)),
            Op::SetStatic(function, slot) => {
                self.write(
                    Cell::AnyMember(
                        self.program.functions[function.index()].statics[slot as usize].name,
                    ),
                    arguments[0],
                );
                self.store(Cell::Static(function, slot), arguments[0])
            }
            Op::GetGlobal(global, _) => {
                self.load_own_member(AbstractObject::Global, self.program.globals[global.index()])
            }
            Op::SetGlobal(global) => {
                let globals = self.predict_object(AbstractObject::Global);
                self.store_member(
                    globals,
                    Key::Name(self.program.globals[global.index()]),
                    arguments[0],
                );
                Prediction::NOTHING
            }
            Op::GetMember(name, _) => self.load_member(arguments[0], name),
            Op::SetMember(name) => {
                self.store_member(arguments[0], Key::Name(name), arguments[1]);
                Prediction::NOTHING
            }
            Op::GetElement(missing) => {
                let mut element = self.load_element(arguments[0]);
                let is_optional =
                    missing == Missing::Undefined && !self.has_fixed_length(arguments[0]);
                element.kinds |= if is_optional { Kinds::UNDEFINED } else { Kinds::empty() };
                element
            }
            Op::SetElement => {
                self.store_element(arguments[0], arguments[2]);
                Prediction::NOTHING
            }
            Op::SetElementOrCreate => {
                let created = self.create_unless_array(*result, arguments[0]);
                self.store_element(arguments[0], arguments[2]);
                self.store_element(created, arguments[2]);
                created
            }
            Op::NewArray => {
                let growth = if arguments.is_empty() { Growth::Grows } else { Growth::Fixed };
                let elements = self.join_all(&arguments);
                self.allocate_array(*result, growth, elements)
            }
            Op::NewStruct(class) => {
                let site = self.number_allocation_site(current, *result);
                let object = self.predict_object(AbstractObject::Literal(class, site));
                for (name, value) in
                    self.program.classes[class.index()].fields.iter().zip(&arguments)
                {
                    self.store_member(object, Key::Name(*name), *value);
                }
                object
            }

            Op::Arithmetic(op) => {
                let [left, right] =
                    [0, 1].map(|index| match self.function().constant_of(operands[index]) {
                        Some(Constant::WholeLiteral(integer)) => (arguments[index], Some(integer)),
                        _ => (arguments[index], None),
                    });
                predict_arithmetic(op, left, right)
            }
            Op::Bitwise(op) => predict_bitwise(op, arguments[0], arguments[1]),
            Op::Negate => predict_negation(arguments[0]),

            Op::Call(id) => self.call_function(id, scopes, &arguments),
            Op::Construct(id) => self.construct(id, scopes[0], &arguments),
            Op::CallValue | Op::CallUsing => {
                self.call_value(arguments[0], scopes, scopes[0], &arguments[1..])
            }
            Op::CallMethod(name) => {
                self.call_method(arguments[0], name, scopes[0], &arguments[1..])
            }
            Op::New => self.construct_value(arguments[0], scopes[0], &arguments[1..]),
            Op::CallLibrary(function) => {
                self.call_library(function, instruction, &arguments, scopes)
            }
            Op::CallHost(_) => self.call_unknown(&arguments),
            _ => Prediction::NOTHING,
        };
        let is_read = matches!(
            op,
            Op::GetMember(..)
                | Op::GetGlobal(..)
                | Op::GetStatic(..)
                | Op::GetElement(_)
                | Op::CallMethod(_)
        );
        if is_read { self.require_source(prediction) } else { prediction }
    }

    /// Makes a read that has found nothing unknown, in the last phase.
    pub(super) fn require_source(&self, mut read: Prediction) -> Prediction {
        if self.phase == Phase::UnknownReads && read.kinds.is_empty() {
            read.kinds = Kinds::UNKNOWN;
        }
        read
    }

    fn store(&mut self, cell: Cell, value: Prediction) -> Prediction {
        self.write(cell, value);
        Prediction::NOTHING
    }

    pub(super) fn join_all(&mut self, predictions: &[Prediction]) -> Prediction {
        predictions.iter().fold(Prediction::NOTHING, |joined, next| self.join(joined, *next))
    }

    /// The array that a store by index creates in place of `target`, if it ever does.
    pub(super) fn create_unless_array(&mut self, site: ValueId, target: Prediction) -> Prediction {
        let has_no_array =
            self.phase >= Phase::CreatesArrays && !target.may_be(Kinds::ARRAY | Kinds::OPEN);
        match has_no_array || target.may_be(!(Kinds::ARRAY | Kinds::OPEN)) {
            true => self.allocate_array(site, Growth::CreatedByStore, Prediction::NOTHING),
            false => Prediction::NOTHING,
        }
    }

    /// `self` inside `with (target)`.
    fn predict_with_scope(&mut self, target: Prediction) -> Prediction {
        let mut scope = target.without(Kinds::UNDEFINED | Kinds::REAL | Kinds::HANDLE);
        if target.may_be(Kinds::ARRAY) {
            let objects = self.result.sets.get(target.objects);
            let others =
                objects.iter().copied().filter(|it| !matches!(it, AbstractObject::Container(..)));
            scope = Prediction {
                objects: self.result.sets.intern(others),
                ..scope.without(Kinds::ARRAY)
            };
            let elements = self.load_element(target);
            scope = self.join(scope, elements);
        }
        if target.may_be(Kinds::HANDLE) || target.is_only(Kinds::REAL) {
            let instance = self.predict_object(AbstractObject::Instance);
            scope = self.join(scope, instance);
        }
        scope
    }
}
