//! Flow through library functions, as their [`Flow`] describes it.

use super::{Analysis, Cell, Key};
use crate::analysis::arithmetic::predict_number;
use crate::analysis::{AbstractObject, Growth, Kinds, Prediction};
use crate::intrinsics::{Flow, Visited, get_flow};
use crate::mir::{Constant, Instruction, ValueId};
use gml2rs_ir::NameId;
use gml2rs_runtime::abi::convert::{Effect, Type};
use gml2rs_runtime::abi::library::Function;

const ZERO: Prediction = Prediction::of_kinds(Kinds::WHOLE);

/// What a buffer holds as the data type with this number, such as `buffer_u8`.
fn predict_buffer_value(data_type: Option<i64>) -> Prediction {
    match data_type {
        Some(1 | 3) => Prediction::number(Kinds::WHOLE, 16, false),
        Some(2 | 4) => Prediction::number(Kinds::WHOLE, 16, true),
        Some(5) => Prediction::number(Kinds::WHOLE, 32, false),
        Some(7..=9) => Prediction::REAL,
        Some(10) => Prediction::of_kinds(Kinds::BOOL),
        Some(11 | 13) => Prediction::of_kinds(Kinds::TEXT),
        Some(12) => Prediction::number(Kinds::INT64, 64, true),
        _ => Prediction::UNKNOWN,
    }
}

impl Analysis<'_, '_> {
    fn predict_declared(&mut self, function: &Function, site: ValueId) -> Prediction {
        match function.signature.result {
            Type::Real | Type::OtherReal => Prediction::REAL,
            Type::Whole => Prediction { may_be_negative: true, ..Prediction::COUNT },
            Type::Count => Prediction::COUNT,
            Type::Int64 => Prediction::number(Kinds::INT64, 64, true),
            Type::Bool => Prediction::of_kinds(Kinds::BOOL),
            Type::String => Prediction::of_kinds(Kinds::TEXT),
            Type::Array => self.allocate_array(site, Growth::Grows, Prediction::UNKNOWN),
            Type::Undefined => Prediction::UNDEFINED,
            Type::Any | Type::Other | Type::Struct => Prediction::UNKNOWN,
        }
    }

    /// The name that `value` is, if it is a string literal.
    fn find_literal(&self, value: Option<&ValueId>) -> Option<NameId> {
        self.literals.get(value?).copied()
    }

    fn bind(&mut self, scope: Prediction, callee: Prediction) -> Prediction {
        let bound_scope = scope.without(Kinds::UNDEFINED);
        let mut methods = Vec::new();
        for object in &*self.result.sets.get(callee.objects) {
            let AbstractObject::Function { id, .. } = *object else { continue };
            if !bound_scope.kinds.is_empty() {
                self.write(Cell::Parameter(id, 0), bound_scope);
                methods.push(AbstractObject::Function { id, is_bound: true });
            }
            if scope.may_be(Kinds::UNDEFINED) {
                methods.push(AbstractObject::Function { id, is_bound: false });
            }
        }
        let kinds = Kinds::FUNCTION | callee.kinds & Kinds::OPEN;
        Prediction { objects: self.result.sets.intern(methods), ..Prediction::of_kinds(kinds) }
    }

    pub(super) fn call_library(
        &mut self,
        function: &'static Function,
        call: &Instruction,
        arguments: &[Prediction],
        scopes: [Prediction; 2],
    ) -> Prediction {
        let site = call.result;
        let argument =
            |index: usize| arguments.get(index).copied().unwrap_or(Prediction::UNDEFINED);
        let first = argument(0);
        let call_back = |analysis: &mut Self, passed: &[Prediction]| {
            analysis.loop_depth = analysis.loop_depth.map(|depth| depth + 1);
            analysis.call_value(argument(1), scopes, scopes[0], passed)
        };
        match get_flow(function) {
            Flow::Declared if function.signature.effect == Effect::Writes => {
                self.call_unknown(arguments);
            }
            Flow::Declared | Flow::TestsUndefined | Flow::BeginsStatics => {}
            Flow::First => return first,
            Flow::Any => return self.join_all(arguments),
            Flow::FirstOrNewArray => {
                let created = self.create_unless_array(site, first);
                return self.join(first.without(!(Kinds::ARRAY | Kinds::OPEN)), created);
            }
            Flow::Instance => {
                self.call_unknown(arguments);
                return self.predict_object(AbstractObject::Instance);
            }
            Flow::InstanceArray => {
                let instance = self.predict_object(AbstractObject::Instance);
                return self.allocate_array(site, Growth::Grows, instance);
            }
            Flow::TextArray => {
                return self.allocate_array(site, Growth::Grows, Prediction::of_kinds(Kinds::TEXT));
            }
            Flow::FilledArray => {
                let length = call.arguments.first().and_then(|it| self.function().constant_of(*it));
                let is_empty = length.and_then(Constant::as_integer) == Some(0);
                let growth = if is_empty { Growth::Grows } else { Growth::Fixed };
                let filler = if is_empty {
                    Prediction::NOTHING
                } else {
                    arguments.get(1).copied().unwrap_or(ZERO)
                };
                return self.allocate_array(site, growth, filler);
            }
            flow @ (Flow::Structure | Flow::ZeroedStructure) => {
                let elements = if flow == Flow::Structure { Prediction::NOTHING } else { ZERO };
                return Prediction {
                    kinds: Kinds::HANDLE,
                    ..self.allocate_array(site, Growth::Grows, elements)
                };
            }
            Flow::StoresFrom(index) => {
                arguments.iter().skip(index).for_each(|value| self.store_element(first, *value));
            }
            Flow::Stores(index) => self.store_element(first, argument(index)),
            Flow::StoresComputed => self.store_element(first, Prediction::UNKNOWN),
            Flow::CopiesFrom(index) => {
                let elements = self.load_element(argument(index));
                self.store_element(first, elements);
            }
            Flow::Loads => {
                let element = self.load_element(first);
                return self.join(self.require_source(element), Prediction::UNDEFINED);
            }
            Flow::GetsMember => {
                let member = match self.find_literal(call.arguments.get(1)) {
                    Some(name) => self.load_member(first, name),
                    None => self.load_computed_member(first),
                };
                return self.join(self.require_source(member), argument(2));
            }
            Flow::SetsMember => {
                let key = self.find_literal(call.arguments.get(1)).map_or(Key::Computed, Key::Name);
                self.store_member(first, key, argument(2));
            }
            Flow::Method => return self.bind(first, argument(1)),
            Flow::Visits(visited) => {
                let element = self.load_element(first);
                let mapped = call_back(self, &[element, Prediction::COUNT]);
                match visited {
                    Visited::Declared => {}
                    Visited::Subset => return self.allocate_array(site, Growth::Grows, element),
                    Visited::Mapped => return self.allocate_array(site, Growth::Grows, mapped),
                    Visited::MappedInPlace => self.store_element(first, mapped),
                }
            }
            Flow::Sorts => {
                let element = self.load_element(first);
                call_back(self, &[element, element]);
            }
            Flow::Reduces => {
                let element = self.load_element(first);
                let initial = arguments.get(2).copied().unwrap_or(element);
                let accumulator = self.join(initial, self.predict(site));
                let next = call_back(self, &[accumulator, element, Prediction::COUNT]);
                let result = self.join(accumulator, next);
                if result != accumulator {
                    self.enqueue(self.current);
                }
                return result;
            }
            Flow::Generates => {
                let element = call_back(self, &[Prediction::COUNT]);
                return self.allocate_array(site, Growth::Fixed, element);
            }
            Flow::Calls => {
                return self.call_value(
                    first,
                    scopes,
                    scopes[0],
                    arguments.get(1..).unwrap_or_default(),
                );
            }
            Flow::BufferValue(index) => {
                let data_type =
                    call.arguments.get(index).and_then(|it| self.function().constant_of(*it));
                return predict_buffer_value(data_type.and_then(Constant::as_integer));
            }
            Flow::Number(rule) => return predict_number(rule, arguments.iter().copied()),
        }
        self.predict_declared(function, site)
    }
}
