//! The state of one call on the closure tree.

use super::block::{Flow, Line};
use crate::activation::{Header, collection_fails, pass};
use crate::program::Interpreter;
use gml2rs_ir::{Expr, ExprKind, Local, Scope};
use gml2rs_runtime::abi::heap::Region;
use gml2rs_runtime::abi::{State, Value};

/// A power of two, so a mask does the work of a bounds check.
const SLOTS: usize = 32;
/// The first slots hold copies of `self` and `other`, so that nodes read those as locals.
pub const SCOPES: usize = 2;
/// How many locals lie in the frame itself.
pub const NEAR: usize = SLOTS - SCOPES;

/// `self`, `other`, or one of a function's first locals.
#[derive(Clone, Copy)]
pub struct Near(u8);

impl Near {
    const THIS: Near = Near(0);
    const OTHER: Near = Near(1);

    pub fn new(local: Local) -> Option<Near> {
        (local.index() < NEAR).then(|| Near((SCOPES + local.index()) as u8))
    }

    pub fn of(expr: &Expr) -> Option<Near> {
        match expr.kind {
            ExprKind::Local(local) => Near::new(local),
            ExprKind::Scope(Scope::This) => Some(Near::THIS),
            ExprKind::Scope(Scope::Other) => Some(Near::OTHER),
            _ => None,
        }
    }
}

pub struct Frame<'a> {
    near: [Value; SLOTS],
    /// Every slot, for a function that has too many. The near ones are out of date here.
    far: &'a mut [Value],
    pub w: &'a mut State,
    pub program: &'a Interpreter,
    pub header: &'a Header,
    pub region: Region,
    pub result: Value,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn new(
        program: &'a Interpreter,
        header: &'a Header,
        far: &'a mut [Value],
        w: &'a mut State,
    ) -> Frame<'a> {
        let (near, region) = ([Value::UNDEFINED; SLOTS], w.heap.region());
        Frame { near, far, region, w, program, header, result: Value::UNDEFINED }
    }

    /// Passes the arguments, unless the call is refused.
    pub fn enter(&mut self, arguments: &[Value]) -> bool {
        let slots = if self.far.is_empty() { &mut self.near } else { &mut *self.far };
        let entered = self.header.enter(arguments, &mut slots[SCOPES..], self.w);
        if let Some(near) = self.far.get(..SLOTS) {
            self.near.copy_from_slice(near);
        }
        self.copy_scopes();
        entered
    }

    #[inline(always)]
    pub fn enter_usual(&mut self, arguments: &[Value]) -> bool {
        self.copy_scopes();
        pass(arguments, &mut self.near[SCOPES..], self.w)
    }

    /// Must follow each change of the world's `self` or `other` that statements run under.
    #[inline(always)]
    pub fn copy_scopes(&mut self) {
        *self.near_mut(Near::THIS) = self.w.this;
        *self.near_mut(Near::OTHER) = self.w.other;
    }

    #[inline(always)]
    pub fn near(&self, slot: Near) -> Value {
        self.near[usize::from(slot.0) % SLOTS]
    }

    #[inline(always)]
    pub fn near_mut(&mut self, slot: Near) -> &mut Value {
        &mut self.near[usize::from(slot.0) % SLOTS]
    }

    pub fn local(&mut self, local: Local) -> &mut Value {
        let slot = SCOPES + local.index();
        self.near.get_mut(slot).unwrap_or_else(|| &mut self.far[slot])
    }

    /// For a loop's back edge. Says whether it left an error pending.
    #[inline(always)]
    pub fn collection_fails(&mut self) -> bool {
        self.w.needs_pause(&self.region) && self.collect()
    }

    #[cold]
    fn collect(&mut self) -> bool {
        let Some(near) = self.far.get_mut(..SLOTS) else {
            return collection_fails(&mut self.region, &mut self.near, self.w);
        };
        near.copy_from_slice(&self.near);
        let failed = collection_fails(&mut self.region, self.far, self.w);
        self.near.copy_from_slice(&self.far[..SLOTS]);
        failed
    }

    /// Collects all but the result, which `flow` returned.
    #[cold]
    #[inline(never)]
    pub fn collect_returning(&mut self, flow: Flow) {
        if collection_fails(&mut self.region, std::slice::from_mut(&mut self.result), self.w) {
            self.result = self.w.unwind(self.header.number, flow.line());
        }
    }

    #[cold]
    #[inline(never)]
    pub fn fail(&mut self, line: Line) -> Flow {
        if let Some(line) = line {
            self.w.unwind(self.header.number, line);
        }
        Flow::FAILED
    }
}
