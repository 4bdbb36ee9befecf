//! Old and new code share one struct of globals, so the new must leave each in its slot.

use gml2rs_ir::{Block, Expr, ExprKind, GlobalId, NameId, Place, Program, StmtKind};
use rustc_hash::FxHashMap;

/// The program with these names as its first globals, whether or not it uses them.
pub(super) fn with_slots(program: &Program, first: &[&str]) -> Program {
    let names: FxHashMap<&str, NameId> =
        program.names.iter().map(String::as_str).zip((0..).map(NameId)).collect();
    let mut moved = Program { globals: Vec::new(), ..program.clone() };
    for &name in first {
        moved.globals.push(names.get(name).copied().unwrap_or_else(|| {
            moved.names.push(name.to_owned());
            NameId(moved.names.len() as u32 - 1)
        }));
    }
    let taken: FxHashMap<NameId, u32> = moved.globals.iter().copied().zip(0..).collect();
    let slots = program.globals.iter().map(|name| {
        GlobalId(taken.get(name).copied().unwrap_or_else(|| {
            moved.globals.push(*name);
            moved.globals.len() as u32 - 1
        }))
    });
    let slots: Vec<GlobalId> = slots.collect();
    moved.functions.iter_mut().for_each(|function| move_in_block(&mut function.body, &slots));
    moved
}

fn move_in_block(block: &mut Block, slots: &[GlobalId]) {
    for stmt in block {
        if let StmtKind::Assign(Place::Global(global), _) = &mut stmt.kind {
            *global = slots[global.index()];
        }
        stmt.for_each_expr_mut(&mut |expr| move_in_expr(expr, slots));
        stmt.for_each_block_mut(&mut |inner| move_in_block(inner, slots));
    }
}

fn move_in_expr(expr: &mut Expr, slots: &[GlobalId]) {
    match &mut expr.kind {
        ExprKind::Global(global, _) => *global = slots[global.index()],
        ExprKind::Sequence(block, value) => {
            move_in_block(block, slots);
            move_in_expr(value, slots);
        }
        _ => expr.for_each_child_mut(&mut |child| move_in_expr(child, slots)),
    }
}
