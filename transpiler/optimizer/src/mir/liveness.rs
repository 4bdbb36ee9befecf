//! Which values may still be read at each statement.

use super::{Function, Label, Stmt, ValueId};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Ordered, so that generated code does not depend on a hash function.
pub type LiveSet = BTreeSet<ValueId>;

/// Calls `visit` with each statement of `body` that holds no others, and the values that are live
/// before it. `body` is `function`'s, taken out of it. Constants are never live.
pub fn visit_live_values(
    function: &Function,
    body: &mut [Stmt],
    visit: &mut impl FnMut(&mut Stmt, &LiveSet),
) {
    let mut analysis = Liveness { function, at_label: FxHashMap::default(), handlers: Vec::new() };
    analysis.transfer_block(body, &mut LiveSet::new(), &mut Some(visit));
}

struct Liveness<'a> {
    function: &'a Function,
    /// What is live at each jump target, without its parameters.
    at_label: FxHashMap<usize, LiveSet>,
    /// The enclosing blocks that catch errors, innermost last.
    handlers: Vec<Label>,
}

impl Liveness<'_> {
    /// Turns `live` from the values that are live after `block` into those live before it.
    fn transfer_block(
        &mut self,
        block: &mut [Stmt],
        live: &mut LiveSet,
        visit: &mut Option<&mut impl FnMut(&mut Stmt, &LiveSet)>,
    ) {
        for stmt in block.iter_mut().rev() {
            self.transfer_statement(stmt, live, visit);
            self.function.for_each_use(stmt, &mut |value| {
                if self.function.constant_of(value).is_none() {
                    live.insert(value);
                }
            });
            if let Some(visit) = visit {
                visit(stmt, live);
            }
        }
    }

    fn transfer_statement(
        &mut self,
        stmt: &mut Stmt,
        live: &mut LiveSet,
        visit: &mut Option<&mut impl FnMut(&mut Stmt, &LiveSet)>,
    ) {
        match stmt {
            Stmt::Instruction(instruction) => {
                live.remove(&instruction.result);
                if instruction.op.effects().can_fail {
                    self.add_handler_values(live);
                }
            }
            Stmt::If { .. } | Stmt::Match { .. } => {
                let after = std::mem::take(live);
                stmt.for_each_block_mut(&mut |branch| {
                    let mut before = after.clone();
                    self.transfer_block(branch, &mut before, visit);
                    live.extend(before);
                });
            }
            Stmt::Labeled { label, parameters, body, catches } => {
                parameters.iter().for_each(|parameter| _ = live.remove(parameter));
                self.at_label.insert(label.index(), live.clone());
                self.handlers.extend(catches.map(|_| *label));
                self.transfer_block(body, live, visit);
                self.handlers.pop_if(|handler| handler == label);
                self.at_label.remove(&label.index());
            }
            Stmt::Loop { label, parameters, body, .. } => {
                // In SSA form, one pass finds all that is live at the head. A second is needed only
                // to report what the back edge keeps alive.
                let mut at_head = LiveSet::new();
                self.at_label.insert(label.index(), LiveSet::new());
                self.transfer_block(body, &mut at_head, &mut visit.take_if(|_| false));
                parameters.iter().for_each(|parameter| _ = at_head.remove(parameter));
                if visit.is_some() {
                    self.at_label.insert(label.index(), at_head.clone());
                    self.transfer_block(body, &mut LiveSet::new(), visit);
                }
                *live = at_head;
            }
            Stmt::Jump { label, .. } => live.clone_from(&self.at_label[&label.index()]),
            Stmt::Throw(_) => {
                live.clear();
                self.add_handler_values(live);
            }
            Stmt::Return(_) | Stmt::Exit(_) => live.clear(),
            Stmt::Checkpoint(_) => {}
        }
    }

    fn add_handler_values(&self, live: &mut LiveSet) {
        if let Some(handler) = self.handlers.last() {
            live.extend(&self.at_label[&handler.index()]);
        }
    }
}
