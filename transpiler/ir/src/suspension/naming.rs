//! The names by which a save or a reload finds a function, and a place at which it waits, in
//! another build. Saves hold them, so they follow from the source alone and must never change.

use crate::{
    Callee, ExprKind, Function, Position, Program, ProgramKind, StmtKind, Suspension, walk_exprs,
    walk_stmts,
};
use rustc_hash::FxHashMap;

/// Fills in each function's [`Function::within`].
pub(super) fn name_surroundings(program: &mut Program) {
    let mut placed: Vec<bool> = program.functions.iter().map(|it| it.is_script).collect();
    for id in &program.top_level {
        let function = &mut program.functions[id.index()];
        // A project's first file is whichever sorts first, so it is named like the others.
        let is_own_file = function.file == 0 && program.kind != ProgramKind::Project;
        if !std::mem::replace(&mut placed[id.index()], true) && !is_own_file {
            function.within.clone_from(&program.files[function.file as usize]);
        }
    }
    let mut pending: Vec<usize> = (0..placed.len()).filter(|index| placed[*index]).collect();
    while let Some(outer) = pending.pop() {
        let (Function { within, name, body, .. }, first) =
            (&program.functions[outer], pending.len());
        walk_exprs(body, &mut |expr| {
            if let ExprKind::Function(inner) = expr.kind
                && !std::mem::replace(&mut placed[inner.index()], true)
            {
                pending.push(inner.index());
            }
        });
        let path = if within.is_empty() { name.clone() } else { format!("{within}/{name}") };
        for inner in &pending[first..] {
            program.functions[*inner].within.clone_from(&path);
        }
    }
}

fn call_label(program: &Program, callee: &Callee) -> String {
    let name = match callee {
        Callee::Function(function) | Callee::Construct(function) => {
            &program.functions[function.index()].name
        }
        Callee::Method(_, name) => &program.names[name.index()],
        Callee::Library(function) => function.name(),
        Callee::Host(_) | Callee::Value(_) | Callee::Using(_) | Callee::New(_) => {
            return "call".into();
        }
    };
    format!("call {name}")
}

/// Where a function's calls are, by their labels. Which of them can suspend depends on other
/// functions, so all are counted.
pub(super) struct Calls(FxHashMap<String, Vec<(u32, u32)>>);

fn place(at: Position) -> (u32, u32) {
    (at.line, at.column)
}

impl Calls {
    /// The function must not have been hoisted yet.
    pub fn of(program: &Program, function: &Function) -> Calls {
        let mut calls = FxHashMap::<_, Vec<_>>::default();
        walk_exprs(&function.body, &mut |expr| {
            if let ExprKind::Call(callee, _) = &expr.kind {
                calls.entry(call_label(program, callee)).or_default().push(place(expr.at));
            }
        });
        calls.values_mut().for_each(|places| places.sort_unstable());
        Calls(calls)
    }

    /// The site of each resume point.
    pub fn sites(&self, program: &Program, hoisted: &Function) -> Vec<String> {
        let (mut sites, mut counts) = (Vec::new(), FxHashMap::default());
        walk_stmts(&hoisted.body, &mut |stmt| {
            let StmtKind::Suspend { cause, .. } = &stmt.kind else { return };
            let (label, earlier) = match cause {
                Suspension::Wait(_) => ("wait".to_owned(), 0),
                Suspension::Fork { .. } => ("fork".to_owned(), 0),
                Suspension::Call { call, .. } => {
                    let ExprKind::Call(callee, _) = &call.kind else { unreachable!() };
                    let label = call_label(program, callee);
                    let earlier = self.0[&label].partition_point(|at| *at < place(call.at));
                    (label, earlier)
                }
            };
            // A macro puts all its calls at one place.
            let count = counts.entry((label.clone(), earlier)).or_insert(earlier);
            *count += 1;
            sites.push(format!("{label} {count}"));
        });
        sites
    }
}
