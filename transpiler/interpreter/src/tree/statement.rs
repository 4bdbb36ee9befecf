//! Nodes for statements that choose what runs next.

use super::block::{Block, Flow, Line, Tail, checked};
use super::condition::without_not;
use super::frame::{Frame, Near};
use super::part::{Action, Part, Statement, User};
use super::{Compiler, Node, node};
use crate::activation::catch;
use crate::simple::{Side, as_update};
use gml2rs_ir::{Arithmetic, Case, Expr, Label, Stmt, StmtKind};
use gml2rs_runtime::abi::{Value, fast};

struct Return(Flow);

impl Action<Value> for Return {
    #[inline(always)]
    fn line(&self) -> Line {
        Some(self.0.line())
    }

    #[inline(always)]
    fn take(&self, value: Value, f: &mut Frame<'_>) -> Flow {
        f.result = value;
        self.0
    }
}

struct If {
    then: Block,
    otherwise: Block,
    tail: Tail,
}

impl Action<bool> for If {
    #[inline(always)]
    fn line(&self) -> Line {
        self.tail.line
    }

    #[inline(always)]
    fn take(&self, holds: bool, f: &mut Frame<'_>) -> Flow {
        if holds {
            // Without this hint it becomes a conditional move, which the next jump must wait for.
            std::hint::cold_path();
            return self.then.run_before(&self.tail.rest, f);
        }
        self.otherwise.run_before(&self.tail.rest, f)
    }
}

struct Loop {
    label: Label,
    body: Block,
    counter: Option<(Near, f64)>,
    step: Block,
    tail: Tail,
}

/// The local and the amount, if all that a loop's step does is to add one to the other.
pub fn counter(step: &[Stmt]) -> Option<(Near, f64)> {
    let [only] = step else { return None };
    let (local, op, number) = as_update(only)?;
    let sign = match op {
        Arithmetic::Add => 1.0,
        Arithmetic::Subtract => -1.0,
        _ => return None,
    };
    Some((Near::new(local)?, sign * number.real()))
}

impl Loop {
    /// Takes the step without its node, if it only counts and the counter is a real.
    #[inline(always)]
    fn count(&self, f: &mut Frame<'_>) -> Option<()> {
        let (local, amount) = self.counter?;
        let sum = fast::require_number(Arithmetic::Add.on_reals(f.near(local).raw(), amount)?)?;
        *f.near_mut(local) = Value::real(sum);
        Some(())
    }
}

impl User<bool> for Loop {
    type Output = Flow;

    fn build<P: Part<bool>>(self, test: P) -> Node<Flow> {
        node(move |f| {
            let mut flow = Flow::NEXT;
            while match if P::FLAT { test.peek(f) } else { None } {
                Some(holds) => holds,
                None => checked!(f, self.tail.line, test.run(f)),
            } {
                flow = self.body.run(f);
                if flow == Flow::NEXT || flow == Flow::continuing(self.label) {
                    flow = if self.count(f).is_some() { Flow::NEXT } else { self.step.run(f) };
                }
                if flow != Flow::NEXT {
                    break;
                }
                if f.collection_fails() {
                    return f.fail(self.tail.line);
                }
            }
            self.tail.rest.run_after(self.label, flow, f)
        })
    }
}

impl Compiler<'_> {
    pub fn stmt(&mut self, stmt: &Stmt, tail: Tail) -> Node<Flow> {
        match stmt.kind {
            StmtKind::Eval(ref value) | StmtKind::Raise(ref value) => {
                self.consume(value, tail, |_, _| {})
            }
            StmtKind::Assign(ref place, ref value) => self.assign(place, value, tail),
            StmtKind::SetElement { ref array, ref index, ref value, ref create } => {
                self.set_element([array, index, value], create.as_ref(), tail)
            }
            StmtKind::If { ref condition, ref then, ref otherwise } => {
                self.branch(condition, then, otherwise, tail)
            }
            StmtKind::Loop { label, ref condition, ref body, ref step } => {
                let (body, counter, step) = (self.block(body), counter(step), self.block(step));
                let user = Loop { label, body, counter, step, tail };
                match condition {
                    Some(condition) => self.counting_for(condition, user),
                    None => user.build(node(|_| true)),
                }
            }
            StmtKind::With { label, ref target, ref body } => self.with(label, target, body, tail),
            StmtKind::Switch { label, ref cases, default, ref arms } => {
                self.switch(label, cases, default.unwrap_or(arms.len()), arms, tail)
            }
            StmtKind::Labelled(label, ref body) => {
                let body = self.block(body);
                node(move |f| tail.rest.run_after(label, body.run(f), f))
            }
            StmtKind::Break(label) => node(move |_| Flow::breaking(label)),
            StmtKind::Continue(label) => node(move |_| Flow::continuing(label)),
            StmtKind::Return(ref value) => {
                self.value_for(value, Statement(Return(Flow::returning(stmt.at.line))))
            }
            StmtKind::Try { ref body, caught, form, ref handler } => {
                let (body, handler) = (self.block(body), self.block(handler));
                node(move |f| match body.run(f) {
                    Flow::NEXT => tail.rest.run(f),
                    Flow::FAILED => {
                        *f.local(caught) = catch(form, f.w);
                        handler.run_before(&tail.rest, f)
                    }
                    flow => flow,
                })
            }
            StmtKind::Suspend { .. } => unreachable!("the VM runs what can suspend"),
        }
    }

    fn branch(&mut self, test: &Expr, then: &[Stmt], otherwise: &[Stmt], tail: Tail) -> Node<Flow> {
        use StmtKind::{Break, Continue, Return};
        let jumps = |last: &Stmt| matches!(last.kind, Break(_) | Continue(_) | Return(_));
        let (Tail { line, mut rest }, mut arms) =
            (tail, [then, otherwise].map(|it| self.block(it)));
        // After `if (test) return;` the rest is an `else`, and both arms are plain jumps.
        if otherwise.is_empty() && then.last().is_some_and(jumps) {
            arms[1] = std::mem::take(&mut rest);
        }
        let (test, negated) = without_not(test);
        arms.rotate_left(negated.into());
        let [then, otherwise] = arms;
        self.condition_for(test, Statement(If { then, otherwise, tail: Tail { line, rest } }))
    }

    fn with(&mut self, label: Label, target: &Expr, body: &[Stmt], tail: Tail) -> Node<Flow> {
        let (target, body) = (self.any(target), self.block(body));
        node(move |f| {
            checked!(f, tail.line, target.run(f).with_begin(f.w));
            let mut flow = Flow::NEXT;
            while flow == Flow::NEXT && f.w.with_next_inline() {
                f.copy_scopes();
                flow = body.run(f);
                if flow == Flow::NEXT || flow == Flow::continuing(label) {
                    flow = if f.collection_fails() { f.fail(tail.line) } else { Flow::NEXT };
                }
            }
            f.w.with_end();
            f.copy_scopes();
            tail.rest.run_after(label, flow, f)
        })
    }

    fn switch(
        &mut self,
        label: Label,
        cases: &[Case],
        default: usize,
        arms: &[Vec<Stmt>],
        tail: Tail,
    ) -> Node<Flow> {
        let cases: Vec<_> =
            cases.iter().map(|case| (self.condition(&case.test), case.arm)).collect();
        let arms: Vec<_> = arms.iter().map(|arm| self.block(arm)).collect();
        node(move |f| {
            let chosen = checked!(f, tail.line, cases.iter().find(|(test, _)| test(f)));
            let first = chosen.map_or(default, |(_, arm)| *arm);
            let jump = arms[first..].iter().map(|arm| arm.run(f)).find(|flow| *flow != Flow::NEXT);
            tail.rest.run_after(label, jump.unwrap_or(Flow::NEXT), f)
        })
    }
}
