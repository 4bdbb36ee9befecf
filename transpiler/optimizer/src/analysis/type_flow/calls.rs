//! Flow through calls.

use super::{Analysis, Cell};
use crate::analysis::{AbstractObject, Kinds, Prediction};
use gml2rs_ir::{FunctionId, NameId};

impl Analysis<'_, '_> {
    pub(super) fn number_argument_array(&mut self, id: FunctionId) -> u32 {
        self.number_allocation_site(id, self.functions[id.index()].parameters[0])
    }

    /// Passes `arguments` to the function `id`. A parameter beyond them receives `missing`.
    fn enter(
        &mut self,
        id: FunctionId,
        scopes: [Prediction; 2],
        arguments: &[Prediction],
        missing: Prediction,
    ) {
        let source = &self.program.functions[id.index()];
        let padded = arguments.iter().copied().chain(std::iter::repeat(missing));
        let declared = padded.take(source.parameters as usize);
        let values = scopes.into_iter().chain(declared).chain([Prediction::COUNT]);
        for (value, index) in values.zip(0..) {
            self.write(Cell::Parameter(id, index), value);
        }
        if source.argument_array.is_some() {
            let site = self.number_argument_array(id);
            arguments.iter().chain([&missing]).for_each(|it| self.write(Cell::Elements(site), *it));
        }
        if !self.is_reached[id.index()] {
            self.enqueue(id);
        }
    }

    /// Assumes that the host or the runtime calls the function `id`, with arguments of `kinds`.
    pub(super) fn enter_from_outside(&mut self, id: FunctionId, kinds: Kinds) {
        self.result.is_entry[id.index()] = true;
        let this = self.predict_outside_scope(id);
        let other = self.predict_object(AbstractObject::Instance);
        self.enter(id, [this, other], &[], Prediction::of_kinds(kinds));
    }

    /// Assumes that each function in `value` is called in ways that the analysis does not see.
    pub(super) fn escape(&mut self, value: Prediction) {
        if !value.may_be(Kinds::FUNCTION) {
            return;
        }
        for object in &*self.result.sets.get(value.objects) {
            if let AbstractObject::Function { id, is_bound } = *object
                && !std::mem::replace(&mut self.has_escaped[id.index()], true)
            {
                self.result.is_entry[id.index()] = true;
                let this =
                    if is_bound { Prediction::NOTHING } else { self.predict_outside_scope(id) };
                self.enter(id, [this, Prediction::UNKNOWN], &[], Prediction::UNKNOWN);
            }
        }
    }

    pub(super) fn call_unknown(&mut self, arguments: &[Prediction]) -> Prediction {
        arguments.iter().for_each(|argument| self.escape(*argument));
        Prediction::UNKNOWN
    }

    pub(super) fn call_function(
        &mut self,
        id: FunctionId,
        scopes: [Prediction; 2],
        arguments: &[Prediction],
    ) -> Prediction {
        if let Some(depth) = self.loop_depth {
            let deepest = self.result.calls.entry((self.current, id)).or_default();
            *deepest = depth.max(*deepest);
        }
        self.enter(id, scopes, arguments, Prediction::UNDEFINED);
        self.read(Cell::Result(id))
    }

    pub(super) fn construct(
        &mut self,
        id: FunctionId,
        this: Prediction,
        arguments: &[Prediction],
    ) -> Prediction {
        let Some(class) = self.program.functions[id.index()].class else {
            return Prediction::NOTHING;
        };
        let object = self.predict_object(AbstractObject::Constructed(class));
        self.call_function(id, [object, this], arguments);
        object
    }

    /// Joins the results of `call` for each function in `callee`.
    fn call_each(
        &mut self,
        callee: Prediction,
        arguments: &[Prediction],
        mut call: impl FnMut(&mut Self, FunctionId, bool) -> Prediction,
    ) -> Prediction {
        let mut result = Prediction::of_kinds(callee.kinds & Kinds::OPEN);
        if callee.may_be(Kinds::UNKNOWN) {
            self.result.calls_unknown[self.current.index()] = true;
            self.call_unknown(arguments);
        }
        for object in &*self.result.sets.get(callee.objects) {
            if let AbstractObject::Function { id, is_bound } = *object {
                let own = call(self, id, is_bound);
                result = self.join(result, own);
            }
        }
        result
    }

    pub(super) fn construct_value(
        &mut self,
        callee: Prediction,
        this: Prediction,
        arguments: &[Prediction],
    ) -> Prediction {
        self.call_each(callee, arguments, |analysis, id, _| analysis.construct(id, this, arguments))
    }

    /// An unbound callee runs with `scopes`, and a bound one with `caller` as `other`.
    pub(super) fn call_value(
        &mut self,
        callee: Prediction,
        scopes: [Prediction; 2],
        caller: Prediction,
        arguments: &[Prediction],
    ) -> Prediction {
        self.call_each(callee, arguments, |analysis, id, is_bound| {
            let scopes = if is_bound { [Prediction::NOTHING, caller] } else { scopes };
            analysis.call_function(id, scopes, arguments)
        })
    }

    pub(super) fn call_method(
        &mut self,
        receiver: Prediction,
        name: NameId,
        caller: Prediction,
        arguments: &[Prediction],
    ) -> Prediction {
        let mut result = Prediction::NOTHING;
        if receiver.may_be(Kinds::OPEN) {
            let open = Prediction::of_kinds(receiver.kinds & Kinds::OPEN);
            let callee = self.read(Cell::AnyMember(name));
            self.result.methods.insert((None, name), callee);
            result = self.call_each(callee, arguments, |analysis, id, is_bound| {
                let this = if is_bound {
                    Prediction::NOTHING
                } else {
                    analysis.predict_receiver_of(id, open)
                };
                analysis.call_function(id, [this, caller], arguments)
            });
            result.kinds |= open.kinds;
        }
        for object in self.list_receivers(receiver) {
            let callee = self.load_own_member(object, name);
            self.result.methods.insert((Some(object), name), callee);
            let this = self.predict_object(object);
            let own = self.call_value(callee, [this, caller], caller, arguments);
            result = self.join(result, own);
        }
        result
    }

    /// An unknown receiver of a constructor's static method is likely to be one of its structs.
    fn predict_receiver_of(&mut self, method: FunctionId, unknown: Prediction) -> Prediction {
        let class = self.program.functions[method.index()].self_class;
        let Some(class) = class.filter(|it| self.program.classes[it.index()].constructor.is_some())
        else {
            return unknown;
        };
        let objects =
            self.result.sets.intern(self.layouts.family(class).map(AbstractObject::Constructed));
        Prediction { objects, ..Prediction::of_kinds(Kinds::STRUCT) }
    }
}
