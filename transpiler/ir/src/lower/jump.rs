//! `break`, `continue` and `return`, and the `try` statements that they pass through.
//!
//! A `finally` block is emitted once. Each way out of its `try` notes its number in a temporary
//! and breaks to the block, and a test after the block carries it on.

use super::function::Lowering;
use super::resolve::Binding;
use super::statement::name_expr;
use crate::{Block, Caught, Comparison, Expr, Label, Local, StmtKind};
use gml2rs_runtime::abi::library::def;
use gml2rs_syntax::{Span, ast};

pub(super) enum Jump {
    Break,
    Continue,
    Return(Expr),
}

/// A statement around the one being lowered that matters to a jump.
pub(super) enum Enclosing {
    /// The body of a loop or a `with`.
    Loop(Label),
    LoopStep(Label),
    Switch(Label),
    /// The `try` and `catch` blocks of a statement that has a `finally`.
    Guarded(Guard),
    Finally,
}

pub(super) struct Guard {
    label: Label,
    /// Holds the [`Exit`] that was taken.
    exit: Local,
    /// The exits by a jump, each with the span of its first use.
    jumps: Vec<(Exit, Span)>,
    result: Option<Local>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Normal,
    Error,
    Break,
    Continue,
    Return,
}

impl Lowering<'_, '_> {
    pub(super) fn within<T>(
        &mut self,
        enclosing: Enclosing,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<Enclosing>) {
        self.enclosing.push(enclosing);
        (lower(self), self.enclosing.pop())
    }

    pub(super) fn jump(&mut self, jump: Jump, span: Span, out: &mut Block) {
        let mut enclosing = std::mem::take(&mut self.enclosing);
        match self.jump_through(&mut enclosing, jump, span, out) {
            Ok(kind) => out.push(self.stmt(kind)),
            Err(message) => self.error(span, message),
        }
        self.enclosing = enclosing;
    }

    fn jump_through(
        &mut self,
        enclosing: &mut [Enclosing],
        jump: Jump,
        span: Span,
        out: &mut Block,
    ) -> Result<StmtKind, &'static str> {
        for statement in enclosing.iter_mut().rev() {
            match (statement, &jump) {
                (
                    Enclosing::Loop(label) | Enclosing::LoopStep(label) | Enclosing::Switch(label),
                    Jump::Break,
                ) => {
                    return Ok(StmtKind::Break(*label));
                }
                (Enclosing::Loop(label), Jump::Continue) => return Ok(StmtKind::Continue(*label)),
                (Enclosing::LoopStep(_), Jump::Continue) => {
                    return Err("`continue` cannot stand in the header of its loop");
                }
                (Enclosing::Finally, _) => {
                    return Err("control cannot jump out of a `finally` block");
                }
                (Enclosing::Guarded(guard), _) => {
                    return Ok(self.leave_guard(guard, jump, span, out));
                }
                _ => {}
            }
        }
        match jump {
            Jump::Return(value) => Ok(StmtKind::Return(value)),
            Jump::Break => Err("`break` is outside any loop, `with` or `switch`"),
            Jump::Continue => Err("`continue` is outside any loop or `with`"),
        }
    }

    fn leave_guard(
        &mut self,
        guard: &mut Guard,
        jump: Jump,
        span: Span,
        out: &mut Block,
    ) -> StmtKind {
        let exit = match jump {
            Jump::Break => Exit::Break,
            Jump::Continue => Exit::Continue,
            Jump::Return(value) => {
                let result = *guard.result.get_or_insert_with(|| self.temporary("result"));
                out.push(self.assign_local(result, value));
                Exit::Return
            }
        };
        if guard.jumps.iter().all(|&(known, _)| known != exit) {
            guard.jumps.push((exit, span));
        }
        out.push(self.assign_local(guard.exit, self.exit_number(exit)));
        StmtKind::Break(guard.label)
    }

    fn exit_number(&self, exit: Exit) -> Expr {
        self.real(f64::from(exit as u8))
    }

    pub(super) fn try_statement(
        &mut self,
        body: &ast::Stmt,
        catch: Option<&(Option<ast::Name>, Box<ast::Stmt>)>,
        finally: Option<&ast::Stmt>,
        out: &mut Block,
    ) {
        let Some(finally) = finally else {
            return out.extend(self.try_catch(body, catch));
        };
        let (label, exit, error) =
            (self.new_label(), self.temporary("exit"), self.temporary("error"));
        let guard = Enclosing::Guarded(Guard { label, exit, jumps: Vec::new(), result: None });
        let (body, Some(Enclosing::Guarded(guard))) =
            self.within(guard, |it| it.try_catch(body, catch))
        else {
            unreachable!("`within` gives back what it was given");
        };
        let handler = vec![self.assign_local(exit, self.exit_number(Exit::Error))];
        let guarded =
            self.stmt(StmtKind::Try { body, caught: error, form: Caught::Packed, handler });
        out.push(self.assign_local(exit, self.exit_number(Exit::Normal)));
        out.push(self.stmt(StmtKind::Labelled(label, vec![guarded])));
        self.within(Enclosing::Finally, |lowering| lowering.statement(finally, out));

        let rethrow = self.library_call(&def::rethrow, vec![self.local(error)]);
        let mut exits = vec![(Exit::Error, vec![self.stmt(StmtKind::Raise(rethrow))])];
        for (taken, span) in guard.jumps {
            let jump = match (taken, guard.result) {
                (Exit::Return, Some(result)) => Jump::Return(self.local(result)),
                (Exit::Continue, _) => Jump::Continue,
                _ => Jump::Break,
            };
            let mut then = Block::new();
            self.jump(jump, span, &mut then);
            exits.push((taken, then));
        }
        for (taken, then) in exits {
            let was_taken =
                self.compare(Comparison::Equal, self.local(exit), self.exit_number(taken));
            out.push(self.if_then(was_taken, then));
        }
    }

    fn try_catch(
        &mut self,
        body: &ast::Stmt,
        catch: Option<&(Option<ast::Name>, Box<ast::Stmt>)>,
    ) -> Block {
        let body = self.block(body);
        let Some((name, written)) = catch else { return body };
        let mut handler = Block::new();
        let binding = name.map(|name| {
            self.declare_local(name);
            self.resolve(name.symbol)
        });
        let caught = match binding {
            Some(Binding::Local(local)) => local,
            _ => self.temporary("caught"),
        };
        if let (Some(name), Some(Binding::Argument(_))) = (name, binding) {
            let parameter = self.target(&name_expr(*name));
            handler.push(self.write(parameter, self.local(caught)));
        }
        self.statement(written, &mut handler);
        vec![self.stmt(StmtKind::Try { body, caught, form: Caught::Value, handler })]
    }
}
