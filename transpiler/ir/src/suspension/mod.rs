//! Decides what can suspend, and gives every such place a numbered `Suspend` statement.

pub(crate) mod call_graph;
mod naming;
mod signature;

use crate::hoist;
use crate::liveness::Liveness;
use crate::{
    Block, Constant, ExprKind, Function, Local, Place, Program, ResumeId, ResumePoint, StmtKind,
    walk_stmts,
};
use call_graph::CallGraph;
use gml2rs_syntax::Diagnostic;
use rustc_hash::FxHashSet;

/// In one function. Its code grows with its resume points times the locals that each saves.
const MAX_RESUME_POINTS: usize = 10_000;
const MAX_SAVED_LOCALS: usize = 100_000;

/// Runs once, after lowering. Afterwards no expression holds a fork or a call that can suspend.
pub fn resolve(program: &mut Program) -> Result<(), Box<Diagnostic>> {
    let graph = CallGraph::of(program);
    program.dynamic_calls_suspend = graph.dynamic_calls_suspend();
    naming::name_surroundings(program);
    for index in 0..program.functions.len() {
        let function = &program.functions[index];
        let calls = graph.may_wait_in(function).then(|| naming::Calls::of(program, function));
        let function = &mut program.functions[index];
        function.suspends_caller = graph.suspends_caller(index);
        hoist::suspensions(function, &graph);
        fix_resume_points(function).map_err(|problem| {
            let (file, line) = (&program.files[function.file as usize], function.at.line);
            let error = Diagnostic::error(format!("{file}:{line}: `{}` {problem}", function.name));
            error.with_help("split it into several functions")
        })?;
        let sites = calls.map(|calls| calls.sites(program, &program.functions[index]));
        let signatures = signature::compute_signatures(program, &program.functions[index]);
        let points = &mut program.functions[index].resume_points;
        for (point, signature) in points.iter_mut().zip(signatures) {
            point.signature = signature;
        }
        for (point, site) in points.iter_mut().zip(sites.into_iter().flatten()) {
            point.site = site;
        }
    }
    crate::call_stack::record_calls(program);
    Ok(())
}

fn maybe_unset(function: &Function) -> FxHashSet<Local> {
    let mut unset = FxHashSet::default();
    walk_stmts(&function.body, &mut |stmt| {
        let StmtKind::Assign(Place::Local(local), value) = &stmt.kind else { return };
        match value.kind {
            ExprKind::Constant(Constant::Unset) => _ = unset.insert(*local),
            ExprKind::Local(source) if unset.contains(&source) => _ = unset.insert(*local),
            _ => {}
        }
    });
    unset
}

fn fix_resume_points(function: &mut Function) -> Result<(), String> {
    let mut points = Vec::new();
    number(&mut function.body, 0, &mut points);
    if points.len() > MAX_RESUME_POINTS {
        return Err(format!("can wait in more than the limit of {MAX_RESUME_POINTS} places"));
    }
    if !points.is_empty() {
        let mut saved = 0;
        let (liveness, unset) = (Liveness::of(function), maybe_unset(function));
        for (point, id) in points.iter_mut().zip(0..) {
            point.saved = liveness.after_point(ResumeId(id)).collect();
            saved += point.saved.len();
            if saved > MAX_SAVED_LOCALS {
                return Err(format!(
                    "keeps more than the limit of {MAX_SAVED_LOCALS} locals, summed over its waits"
                ));
            }
            let positions = (0..).zip(&point.saved).filter(|(_, local)| unset.contains(local));
            point.maybe_unset = positions.map(|(position, _)| position).collect();
        }
    }
    function.resume_points = points;
    Ok(())
}

fn number(block: &mut Block, with_depth: u32, points: &mut Vec<ResumePoint>) {
    for stmt in block {
        if let StmtKind::Suspend { point, .. } = &mut stmt.kind {
            *point = ResumeId(points.len() as u32);
            points.push(ResumePoint { with_depth, line: stmt.at.line, ..ResumePoint::default() });
        }
        let inner_depth = with_depth + u32::from(matches!(stmt.kind, StmtKind::With { .. }));
        stmt.for_each_block_mut(&mut |inner| number(inner, inner_depth, points));
    }
}
