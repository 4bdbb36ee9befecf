//! The tree as text. Each row is one closure, and each `_` in it is a child, listed below it.

use super::statement::counter;
use super::{Compiler, Guesses};
use crate::call::Call;
use crate::names::{Names, scope};
use gml2rs_ir::{Caught, Expr, ExprKind, Logical, Missing, Place, Stmt, StmtKind};
use rustc_hash::FxHashSet;

pub fn dump(names: Names<'_>, guesses: &Guesses<'_>) -> String {
    let nodes = Some(FxHashSet::default());
    let mut compiler = Compiler { nodes, ..Compiler::new(names.function, guesses) };
    compiler.block(&names.function.body);
    let nodes = compiler.nodes.unwrap_or_default();
    let mut printer = Printer { names, nodes, children: Vec::new(), text: String::new() };
    printer.block(&names.function.body, 0);
    printer.text
}

struct Printer<'a> {
    names: Names<'a>,
    nodes: FxHashSet<*const Expr>,
    /// The children of the row that is being put together.
    children: Vec<&'a Expr>,
    text: String,
}

impl<'a> Printer<'a> {
    fn row(&mut self, line: Option<u32>, depth: usize, text: &str) {
        let line = line.map(|line| format!("L{line}")).unwrap_or_default();
        self.text += &format!("{line:<6}{}{text}\n", "  ".repeat(depth));
        for child in std::mem::take(&mut self.children) {
            let text = self.expr(child);
            if let ExprKind::Sequence(block, _) = &child.kind {
                let value = std::mem::take(&mut self.children);
                self.row(None, depth + 1, "_: first");
                self.block(block, depth + 2);
                self.children = value;
                self.row(None, depth + 1, &format!("   then {text}"));
            } else {
                self.row(None, depth + 1, &format!("_: {text}"));
            }
        }
    }

    fn block(&mut self, block: &'a [Stmt], depth: usize) {
        block.iter().for_each(|stmt| self.stmt(stmt, depth));
    }

    /// A block under a heading, unless it is empty.
    fn part(&mut self, heading: &str, block: &'a [Stmt], depth: usize) {
        if !block.is_empty() {
            self.row(None, depth, heading);
            self.block(block, depth + 1);
        }
    }

    fn stmt(&mut self, stmt: &'a Stmt, depth: usize) {
        let heading = self.heading(stmt);
        self.row(Some(stmt.at.line), depth, &heading);
        match &stmt.kind {
            StmtKind::SetElement { create: Some(create), .. } => {
                let heading = format!("if that made {}", self.names.local(create.local));
                self.part(&heading, &create.store, depth + 1);
            }
            StmtKind::If { then, otherwise, .. } => {
                self.block(then, depth + 1);
                self.part("else", otherwise, depth);
            }
            StmtKind::Loop { body, step, .. } => {
                self.block(body, depth + 1);
                if counter(step).is_none() {
                    self.part("step", step, depth);
                }
            }
            StmtKind::With { body, .. } | StmtKind::Labelled(_, body) => {
                self.block(body, depth + 1)
            }
            StmtKind::Switch { cases, default, arms, .. } => {
                let mut cases = cases.iter().peekable();
                for (index, arm) in arms.iter().enumerate() {
                    while let Some(case) = cases.next_if(|case| case.arm == index) {
                        let test = self.expr(&case.test);
                        self.row(None, depth, &format!("case {test}"));
                    }
                    if *default == Some(index) {
                        self.row(None, depth, "default");
                    }
                    self.block(arm, depth + 1);
                }
            }
            StmtKind::Try { body, caught, form, handler } => {
                self.block(body, depth + 1);
                let word = if *form == Caught::Value { "catch" } else { "catch for finally" };
                self.row(None, depth, &format!("{word} {}", self.names.local(*caught)));
                self.block(handler, depth + 1);
            }
            _ => {}
        }
    }

    fn heading(&mut self, stmt: &'a Stmt) -> String {
        let mut operands = Vec::new();
        if !matches!(stmt.kind, StmtKind::Switch { .. }) {
            stmt.for_each_expr(&mut |operand| operands.push(self.operand(operand)));
        }
        let (names, all) = (self.names, operands.concat());
        match &stmt.kind {
            StmtKind::Eval(_) | StmtKind::Raise(_) => format!("run {all}"),
            StmtKind::Assign(place, _) => match place {
                Place::Local(local) => format!("{} = {all}", names.local(*local)),
                Place::Global(global) => format!("global.{} = {all}", names.global(*global)),
                Place::Static(slot) => format!("static {} = {all}", names.static_variable(*slot)),
                Place::Member(_, name) => {
                    format!("{}.{} = {}", operands[0], names.member(*name), operands[1])
                }
            },
            StmtKind::SetElement { create, .. } => {
                let accessor = if create.is_some() { "" } else { "@ " };
                format!("{}[{accessor}{}] = {}", operands[0], operands[1], operands[2])
            }
            StmtKind::If { .. } => format!("if {all}"),
            StmtKind::Loop { label, condition, step, .. } => {
                let test = if condition.is_some() { format!(" while {all}") } else { all };
                let step = counter(step).map(|_| format!("; {}", self.heading(&step[0])));
                format!("loop #{}{test}{}", label.0, step.unwrap_or_default())
            }
            StmtKind::With { label, .. } => format!("with #{} {all}", label.0),
            StmtKind::Switch { label, .. } => format!("switch #{}", label.0),
            StmtKind::Labelled(label, _) => format!("block #{}", label.0),
            StmtKind::Break(label) => format!("break #{}", label.0),
            StmtKind::Continue(label) => format!("continue #{}", label.0),
            StmtKind::Return(_) => format!("return {all}"),
            StmtKind::Try { .. } => "try".to_owned(),
            StmtKind::Suspend { .. } => unreachable!("the VM runs what can suspend"),
        }
    }

    fn operand(&mut self, expr: &'a Expr) -> String {
        if self.nodes.contains(&std::ptr::from_ref(expr)) {
            self.children.push(expr);
            return "_".to_owned();
        }
        self.expr(expr)
    }

    fn expr(&mut self, expr: &'a Expr) -> String {
        let mut operands = Vec::new();
        match &expr.kind {
            ExprKind::Sequence(_, value) => operands.push(self.operand(value)),
            _ => expr.for_each_child(&mut |operand| operands.push(self.operand(operand))),
        }
        let (names, all) = (self.names, operands.join(", "));
        let between = |symbol: &str| operands.join(&format!(" {symbol} "));
        let or = |missing: &Missing| if *missing == Missing::Error { "" } else { " or undefined" };
        match &expr.kind {
            ExprKind::Constant(constant) => names.constant(*constant),
            ExprKind::Local(local) => names.local(*local),
            ExprKind::Global(global, missing) => {
                format!("global.{}{}", names.global(*global), or(missing))
            }
            ExprKind::Static(slot, missing) => {
                format!("static {}{}", names.static_variable(*slot), or(missing))
            }
            ExprKind::Member(_, name, missing) => {
                format!("{all}.{}{}", names.member(*name), or(missing))
            }
            ExprKind::Element(.., missing) => {
                format!("{}[{}]{}", operands[0], operands[1], or(missing))
            }
            ExprKind::Scope(which) => scope(*which).to_owned(),
            ExprKind::Function(function) => names.script(*function).to_owned(),
            ExprKind::Import(import) => names.import(*import).to_owned(),
            ExprKind::Arithmetic(op, ..) => between(op.symbol()),
            ExprKind::Bitwise(op, ..) => between(op.symbol()),
            ExprKind::Compare(op, ..) => between(op.symbol()),
            ExprKind::Logical(Logical::And, ..) => between("&&"),
            ExprKind::Logical(Logical::Or, ..) => between("||"),
            ExprKind::Logical(Logical::Xor, ..) => between("^^"),
            ExprKind::Negate(_) => format!("-{all}"),
            ExprKind::Not(_) if all == "_" => "!_".to_owned(),
            ExprKind::Not(_) => format!("!({all})"),
            ExprKind::Truth(_) => format!("truth of {all}"),
            ExprKind::Detach(_) => format!("detach {all}"),
            ExprKind::Conditional(..) => {
                format!("{} ? {} : {}", operands[0], operands[1], operands[2])
            }
            ExprKind::Array(_) | ExprKind::Struct(..) | ExprKind::Call(..) => {
                let (kind, target) =
                    Call::of(expr).map(|call| names.call(call)).unwrap_or_default();
                format!("{kind} {target}({all})")
            }
            ExprKind::Sequence(..) | ExprKind::Fork => all,
        }
    }
}
