//! The hashes by which a save finds a resume point in an edited function.
//!
//! They cover names and constants, and no position, index or node type. So they survive edits
//! elsewhere in the function, and most changes to lowering.

use crate::{
    Callee, Constant, Expr, ExprKind, Function, Local, Place, Program, Stmt, StmtKind, walk_stmts,
};
use gml2rs_runtime::abi::program::ResumeSignature;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh64::xxh64;

/// The purpose of a temporary that holds an operand, whose meaning is the expression that it holds.
const OPERAND_PURPOSE: &str = "kept";

/// One for each resume point of `function`, which must have been hoisted.
pub(super) fn compute_signatures(program: &Program, function: &Function) -> Vec<ResumeSignature> {
    let mut signatures = vec![ResumeSignature::default(); function.resume_points.len()];
    if signatures.is_empty() {
        return signatures;
    }
    let mut statements = Vec::new();
    let mut operand_hashes = FxHashMap::default();
    walk_stmts(&function.body, &mut |stmt| {
        let mut hasher = NameHasher { program, function, hash: 0 };
        hasher.add_statement(stmt);
        let point = match stmt.kind {
            StmtKind::Suspend { point, .. } => Some(point),
            StmtKind::Assign(Place::Local(local), _)
                if function.locals[local.index()].name == OPERAND_PURPOSE =>
            {
                operand_hashes.insert(local, hasher.hash);
                None
            }
            _ => None,
        };
        if point.is_some() || hasher.hash != 0 {
            statements.push((point, hasher.hash as u32));
        }
    });
    let get_hash = |index: usize| statements.get(index).map_or(0, |(_, hash)| *hash);
    for (index, (point, statement)) in statements.iter().enumerate() {
        let Some(point) = point else { continue };
        let mut temporaries = 0;
        for local in &function.resume_points[point.index()].saved {
            let info = &function.locals[local.index()];
            if info.temporary {
                let operand_hash = operand_hashes.get(local).copied().unwrap_or(0);
                temporaries = xxh64(info.name.as_bytes(), temporaries ^ operand_hash);
            }
        }
        signatures[point.index()] = ResumeSignature {
            statement: *statement,
            previous: index.checked_sub(1).map_or(0, get_hash),
            next: get_hash(index + 1),
            temporaries: temporaries as u32,
        };
    }
    signatures
}

struct NameHasher<'a> {
    program: &'a Program,
    function: &'a Function,
    /// 0 until something is added.
    hash: u64,
}

impl NameHasher<'_> {
    fn add(&mut self, bytes: impl AsRef<[u8]>) {
        self.hash = xxh64(bytes.as_ref(), self.hash);
    }

    fn add_local(&mut self, local: Local) {
        let info = &self.function.locals[local.index()];
        if !info.temporary {
            self.add(&info.name);
        }
    }

    /// Leaves out the blocks inside `stmt`.
    fn add_statement(&mut self, stmt: &Stmt) {
        let names = &self.program.names;
        if let StmtKind::Assign(target, _) = &stmt.kind {
            match target {
                Place::Local(local) => self.add_local(*local),
                Place::Global(id) => self.add(&names[self.program.globals[id.index()].index()]),
                Place::Static(index) => {
                    self.add(&names[self.function.statics[*index as usize].name.index()]);
                }
                Place::Member(_, name) => self.add(&names[name.index()]),
            }
        }
        stmt.for_each_expr(&mut |expr| expr.walk(&mut |node| self.add_node(node)));
    }

    fn add_node(&mut self, node: &Expr) {
        let Program { names, globals, functions, imports, .. } = self.program;
        match &node.kind {
            ExprKind::Constant(Constant::Bool(value)) => self.add([u8::from(*value)]),
            ExprKind::Constant(Constant::Real(real)) => self.add(real.to_le_bytes()),
            ExprKind::Constant(Constant::Whole(integer) | Constant::Int64(integer)) => {
                self.add((*integer as f64).to_le_bytes());
            }
            ExprKind::Constant(Constant::String(name))
            | ExprKind::Member(_, name, _)
            | ExprKind::Call(Callee::Method(_, name), _) => self.add(&names[name.index()]),
            ExprKind::Local(local) => self.add_local(*local),
            ExprKind::Global(id, _) => self.add(&names[globals[id.index()].index()]),
            ExprKind::Static(index, _) => {
                self.add(&names[self.function.statics[*index as usize].name.index()]);
            }
            ExprKind::Function(id)
            | ExprKind::Call(Callee::Function(id) | Callee::Construct(id), _) => {
                self.add(&functions[id.index()].name);
            }
            ExprKind::Import(id) | ExprKind::Call(Callee::Host(id), _) => {
                self.add(&imports[id.index()].name);
            }
            ExprKind::Call(Callee::Library(function), _) => self.add(function.name()),
            _ => {}
        }
    }
}
