//! Turns a dynamic call into a test of its callee, and a direct call of each predicted function.

use super::Context;
use crate::analysis::{AbstractObject, Kinds, Prediction};
use crate::mir::{
    Block, Constant, Function, Instruction, Label, Op, Site, SiteId, Stmt, Type, ValueId,
};
use gml2rs_ir::{ClassId, FunctionId, Missing, NameId};
use std::collections::BTreeMap;

/// A call with more predicted targets than this stays dynamic.
const MAX_TARGETS: usize = 12;
/// How many constructors of an inheritance chain have their statics tested by one `new`.
const MAX_TESTED_ANCESTORS: usize = 6;

/// Rewrites one call. Every result jumps to `label`, whose parameter replaces the call's result.
pub struct Devirtualizer<'a> {
    context: &'a Context<'a>,
    function: &'a mut Function,
    call: &'a Instruction,
    label: Label,
}

impl<'a> Devirtualizer<'a> {
    pub fn new(
        context: &'a Context<'a>,
        function: &'a mut Function,
        call: &'a Instruction,
    ) -> Self {
        let label = function.new_label();
        Devirtualizer { context, function, call, label }
    }

    /// Returns the statement that replaces the call, if some target is predicted.
    pub fn devirtualize(mut self) -> Option<Stmt> {
        let body = match self.call.op {
            Op::CallMethod(name) => {
                self.dispatch_on_class(name).or_else(|| self.dispatch_on_member(name))
            }
            Op::CallValue => {
                let callee = self.call.arguments[0];
                self.dispatch_on_callee(
                    self.function.prediction_of(callee),
                    Vec::new(),
                    callee,
                    None,
                )
            }
            Op::Construct(constructor) => self.construct(constructor),
            Op::Call(callee) => {
                let call = self.finish(Vec::new(), self.call.clone());
                Some(self.require_statics(&[callee], call))
            }
            _ => None,
        }?;
        Some(Stmt::Labeled {
            label: self.label,
            parameters: vec![self.call.result],
            body,
            catches: None,
        })
    }

    fn emit(&mut self, block: &mut Block, op: Op, arguments: Vec<ValueId>, ty: Type) -> ValueId {
        let mut instruction = self.function.new_instruction(op, arguments, ty, self.call.site);
        instruction.scopes = self.call.scopes.filter(|_| op.effects().reads_scopes);
        let result = instruction.result;
        block.push(Stmt::Instruction(instruction));
        result
    }

    /// Ends `block` with `call`, whose result is that of the original call.
    fn finish(&mut self, mut block: Block, mut call: Instruction) -> Block {
        call.result = self.function.values.push(self.function.values[self.call.result].clone());
        let arguments = vec![call.result];
        block.extend([Stmt::Instruction(call), Stmt::Jump { label: self.label, arguments }]);
        block
    }

    fn direct_call(
        &self,
        callee: FunctionId,
        scopes: [ValueId; 2],
        arguments: &[ValueId],
    ) -> Instruction {
        let (op, arguments) = (Op::Call(callee), arguments.to_vec());
        Instruction { op, arguments, scopes: Some(scopes), can_suspend: false, ..self.call.clone() }
    }

    fn cold_site(&mut self) -> SiteId {
        self.function.sites.push(Site { is_cold: true, ..self.function.sites[self.call.site] })
    }

    /// The original call, for when no prediction holds. With `is_exhaustive`, none should run it.
    fn build_default(&mut self, is_exhaustive: bool) -> Block {
        let mut block = Vec::new();
        if is_exhaustive {
            self.emit(&mut block, Op::Unpredicted, vec![], Type::Unit);
        }
        let site = self.cold_site();
        self.finish(block, Instruction { site, ..self.call.clone() })
    }

    fn scopes(&self) -> [ValueId; 2] {
        self.call.scopes.expect("a call has scopes")
    }

    /// `other` in a call that changes `self`.
    fn other_in_callee(&self) -> ValueId {
        self.scopes()[usize::from(self.context.program.options.legacy_other)]
    }

    /// `other` in an unbound method of `receiver`.
    fn build_other_in_method(&mut self, block: &mut Block, receiver: ValueId) -> ValueId {
        let [this, other] = self.scopes();
        if receiver == this || self.other_in_callee() == other {
            return other;
        }
        let result = self.emit(block, Op::OtherInMethod, vec![receiver, this, other], Type::Value);
        self.function.values[result].prediction = self.function.prediction_of(this);
        result
    }

    fn is_callable_directly(&self, callee: FunctionId) -> bool {
        !self.context.program.functions[callee.index()].suspends_caller
    }

    fn predict_method(&self, receiver: Option<AbstractObject>, name: NameId) -> Prediction {
        self.context.flow.borrow().methods.get(&(receiver, name)).copied().unwrap_or_default()
    }

    /// Selects among static methods by the receiver's class.
    fn dispatch_on_class(&mut self, name: NameId) -> Option<Block> {
        let context = self.context;
        let receiver = self.call.arguments[0];
        let prediction = self.function.prediction_of(receiver);
        let mut is_exhaustive = !prediction.may_be(Kinds::OPEN | Kinds::HANDLE);
        let mut targets = BTreeMap::<FunctionId, Vec<ClassId>>::new();
        for &object in &*context.list_objects(prediction.objects) {
            let callee = self.predict_method(Some(object), name);
            match object
                .class()
                .and_then(|class| Some((class, context.layouts.find_method(class, name)?)))
            {
                Some((class, method)) => {
                    targets.entry(method).or_default().push(class);
                    is_exhaustive &= !callee.may_be(Kinds::OPEN)
                        && context.list_objects(callee.objects).len() <= 1;
                }
                None if callee.may_be(Kinds::FUNCTION | Kinds::OPEN) => return None,
                None => is_exhaustive &= !matches!(object, AbstractObject::Instance),
            }
        }
        if prediction.may_be(Kinds::OPEN) {
            for class in (0..context.program.classes.len() as u32).map(ClassId) {
                if let Some(method) = context.layouts.find_method(class, name) {
                    targets.entry(method).or_default().push(class);
                }
            }
        }
        let predicted_count = targets.len();
        targets.retain(|method, _| self.is_callable_directly(*method));
        if !(1..=MAX_TARGETS).contains(&targets.len()) {
            return None;
        }
        is_exhaustive &= targets.len() == predicted_count;

        let mut block = Vec::new();
        let subject = self.emit(&mut block, Op::DispatchClass(name), vec![receiver], Type::Whole);
        let other = self.build_other_in_method(&mut block, receiver);
        let mut arms = Vec::new();
        for (method, mut classes) in targets {
            classes.sort_unstable();
            classes.dedup();
            let mut arm = Vec::new();
            let objects =
                context.intern_objects(classes.iter().copied().map(AbstractObject::Constructed));
            let this = self.emit(&mut arm, Op::AssumeClasses(objects), vec![receiver], Type::Value);
            self.function.values[this].prediction =
                Prediction { objects, ..Prediction::of_kinds(Kinds::STRUCT) };
            self.function.values[this].name = self.function.values[receiver].name.clone();
            let call = self.direct_call(method, [this, other], &self.call.arguments[1..]);
            arms.push((
                classes.iter().map(|class| class.0.into()).collect(),
                self.finish(arm, call),
            ));
        }
        let default = self.build_default(is_exhaustive);
        block.push(Stmt::Match { subject, arms, default });
        Some(block)
    }

    /// Reads the member, and selects by the function that it holds.
    fn dispatch_on_member(&mut self, name: NameId) -> Option<Block> {
        let receiver = self.call.arguments[0];
        let prediction = self.function.prediction_of(receiver);
        let objects = self.context.list_objects(prediction.objects);
        let unknown = prediction.may_be(Kinds::OPEN).then_some(None);
        let mut predicted = Prediction::of_kinds(prediction.kinds & Kinds::OPEN);
        for object in objects.iter().copied().map(Some).chain(unknown) {
            let own = self.predict_method(object, name);
            predicted = predicted.join(own, &mut self.context.flow.borrow_mut().sets);
        }
        // An instance's id is no object, so an unbound method of one takes the default.
        if prediction.may_be(Kinds::INSTANCE | Kinds::HANDLE | Kinds::FUNCTION) {
            predicted.kinds |= Kinds::UNKNOWN;
        }
        let mut block = Vec::new();
        let callee =
            self.emit(&mut block, Op::GetMember(name, Missing::Error), vec![receiver], Type::Value);
        self.function.values[callee].prediction = predicted;
        self.dispatch_on_callee(predicted, block, callee, Some(receiver))
    }

    fn dispatch_on_callee(
        &mut self,
        prediction: Prediction,
        mut block: Block,
        callee: ValueId,
        receiver: Option<ValueId>,
    ) -> Option<Block> {
        let mut is_exhaustive = !prediction.may_be(Kinds::OPEN);
        let mut targets = Vec::new();
        for object in &*self.context.list_objects(prediction.objects) {
            match *object {
                AbstractObject::Function { id, is_bound } if self.is_callable_directly(id) => {
                    targets.push((id, is_bound))
                }
                AbstractObject::Function { .. } => is_exhaustive = false,
                _ => {}
            }
        }
        if !(1..=MAX_TARGETS).contains(&targets.len()) {
            return None;
        }
        let operands = std::iter::once(callee).chain(receiver).collect();
        let subject = self.emit(&mut block, Op::CalleeKey, operands, Type::Whole);
        let mut arms = Vec::new();
        for (id, is_bound) in targets {
            let mut arm = Vec::new();
            let scopes = match receiver {
                _ if is_bound => {
                    let this = self.emit(&mut arm, Op::BoundScope, vec![callee], Type::Value);
                    let target = &self.context.functions[id.index()];
                    self.function.values[this].prediction =
                        target.prediction_of(target.parameters[0]);
                    [this, self.other_in_callee()]
                }
                Some(receiver) => [receiver, self.build_other_in_method(&mut arm, receiver)],
                None => self.scopes(),
            };
            let call = self.direct_call(id, scopes, &self.call.arguments[1..]);
            arms.push((vec![i64::from(id.0) * 2 + i64::from(is_bound)], self.finish(arm, call)));
        }
        let default = self.build_default(is_exhaustive);
        block.push(Stmt::Match { subject, arms, default });
        Some(block)
    }

    /// Runs `body` if the static initializers of all `functions` have run, and otherwise the
    /// original call.
    fn require_statics(&mut self, functions: &[FunctionId], mut body: Block) -> Block {
        for function in functions {
            let mut block = Vec::new();
            let condition = self.emit(&mut block, Op::StaticsReady(*function), vec![], Type::Bool);
            block.push(Stmt::If { condition, then: body, otherwise: Vec::new() });
            body = block;
        }
        body.extend(self.build_default(false));
        body
    }

    fn construct(&mut self, constructor: FunctionId) -> Option<Block> {
        let program = self.context.program;
        let class = program.functions[constructor.index()]
            .class
            .filter(|_| self.is_callable_directly(constructor))?;
        let mut block = Vec::new();
        let unset = self.function.intern_constant(Constant::Unset, Type::Value);
        let fields = vec![unset; program.classes[class.index()].fields.len()];
        let object = self.emit(&mut block, Op::NewStruct(class), fields, Type::Value);
        self.function.values[object] = self.function.values[self.call.result].clone();
        let mut call =
            self.direct_call(constructor, [object, self.scopes()[0]], &self.call.arguments);
        call.result = self.function.new_value(Type::Value);
        block.extend([
            Stmt::Instruction(call),
            Stmt::Jump { label: self.label, arguments: vec![object] },
        ]);
        let lineage =
            std::iter::successors(Some(constructor), |child| program.parent_constructor(*child));
        Some(self.require_statics(&Vec::from_iter(lineage.take(MAX_TESTED_ANCESTORS)), block))
    }
}
