//! Nodes for statements that store a value.

use super::block::{Flow, Line, Tail, checked};
use super::frame::{Frame, Near};
use super::operand::{Element, Field, Member};
use super::part::{Action, Part, Statement, with_part};
use super::{Compiler, Node, node};
use gml2rs_ir::{Create, Expr, ExprKind, Missing, Place};
use gml2rs_runtime::abi::{Name, Value};

struct SetLocal(Near, Tail);

impl Action<Value> for SetLocal {
    #[inline(always)]
    fn line(&self) -> Line {
        self.1.line
    }

    #[inline(always)]
    fn take(&self, value: Value, f: &mut Frame<'_>) -> Flow {
        *f.near_mut(self.0) = value;
        self.1.rest.run(f)
    }
}

struct SetField(Field, Tail);

impl Action<Value> for SetField {
    #[inline(always)]
    fn line(&self) -> Line {
        self.1.line
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(&self, value: Value, f: &mut Frame<'_>) -> Flow {
        let SetField(field, tail) = self;
        let owner = f.near(field.owner);
        // The collector need not hear of a real.
        if value.is_real() && field.try_store(owner, value, f) {
            return tail.rest.run(f);
        }
        field.store(owner, value, tail, f)
    }
}

impl<O> Member<O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_store(&self, owner: Value, value: Value, f: &mut Frame<'_>) -> bool {
        let slot = f.w.guessed_slot(owner, self.layout, Name(self.name.0), true);
        f.w.store(slot, value)
    }

    #[inline(never)]
    fn store(&self, owner: Value, value: Value, tail: &Tail, f: &mut Frame<'_>) -> Flow {
        if !self.try_store(owner, value, f) {
            owner.set(Name(self.name.0), value, f.w);
        }
        tail.check(f)
    }
}

impl Compiler<'_> {
    /// A statement that passes a value to `store`, which cannot fail.
    pub fn consume(
        &mut self,
        value: &Expr,
        tail: Tail,
        store: impl Fn(Value, &mut Frame<'_>) + Send + Sync + 'static,
    ) -> Node<Flow> {
        let value = self.any(value);
        node(move |f| {
            store(checked!(f, tail.line, value.run(f)), f);
            tail.rest.run(f)
        })
    }

    pub fn assign(&mut self, place: &Place, value: &Expr, tail: Tail) -> Node<Flow> {
        match *place {
            Place::Local(local) => match Near::new(local) {
                Some(local) => self.value_for(value, Statement(SetLocal(local, tail))),
                None => self.consume(value, tail, move |value, f| *f.local(local) = value),
            },
            Place::Global(global) => {
                self.consume(value, tail, move |value, f| value.store_global(global.0, f.w))
            }
            Place::Static(slot) => self.consume(value, tail, move |value, f| {
                value.store_static(f.header.number, slot, f.w);
            }),
            // The node reads its owner last, so nothing in the value may assign that.
            Place::Member(ref object, name)
                if let Some(owner) = Near::of(object)
                    && !value.any(&mut |it| matches!(it.kind, ExprKind::Sequence(..))) =>
            {
                let field = self.member(owner, object, name, Missing::Error);
                self.value_for(value, Statement(SetField(field, tail)))
            }
            Place::Member(ref object, name) => {
                let (owner, value) = (self.any(object), self.any(value));
                let member = self.member(owner, object, name, Missing::Error);
                node(move |f| {
                    let (owner, value) =
                        checked!(f, tail.line, (member.owner.run(f), value.run(f)));
                    member.store(owner, value, &tail, f)
                })
            }
        }
    }

    pub fn set_element(
        &mut self,
        [array, index, value]: [&Expr; 3],
        create: Option<&Create>,
        tail: Tail,
    ) -> Node<Flow> {
        let value = self.any(value);
        let create = create.map(|create| (create.local, self.inner_block(&create.store)));
        let in_general = move |array: Value, index, value, f: &mut Frame<'_>| match &create {
            None => array.set_at(index, value, f.w),
            Some((local, store)) => {
                if let Some(made) = array.set_at_or_create(index, value, f.w) {
                    *f.local(*local) = made;
                    store.run(f);
                }
            }
        };
        with_part!(self, array, [Near, Element<Near, Near>], |array| {
            with_part!(self, index, [Near], |index| node(move |f| {
                let (array, index, value) = (array.run(f), index.run(f), value.run(f));
                if !f.w.interrupted() && f.w.try_set_at(array, index, value) {
                    return tail.rest.run(f);
                }
                in_general(array, index, value, f);
                tail.check(f)
            }))
        })
    }
}
