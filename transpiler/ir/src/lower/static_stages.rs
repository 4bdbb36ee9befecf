//! While a parent constructor runs, `self` has that parent's static struct, and not the child's.
//!
//! Relinking a struct at each stage of its construction is slow, so only the constructors that may
//! observe the difference do it, and their descendants, which restore the link.

use crate::{
    Callee, Constant, Expr, ExprKind, Function, FunctionId, NameId, Place, Program, Scope, Stmt,
    StmtKind, walk_exprs, walk_stmts,
};
use gml2rs_runtime::abi::library::{self, def};
use rustc_hash::{FxHashMap, FxHashSet};

/// What one function's own code may do with `self`.
#[derive(Default)]
struct Summary {
    read_members: FxHashSet<NameId>,
    callees: FxHashSet<FunctionId>,
    /// Whether it calls unknown code with the same `self`.
    has_unknown_callee: bool,
    /// Whether `self` becomes a value, or the scope of a method.
    exposes_self: bool,
    /// Whether it may inspect the static chain of some struct other than by a member's name.
    reflects: bool,
}

/// The functions that a call by each name may reach, or `None` if the name is also assigned.
type Methods = FxHashMap<NameId, Option<Vec<FunctionId>>>;

pub(super) fn insert_stages(program: &mut Program) {
    let ids = || (0..program.functions.len() as u32).map(FunctionId);
    let get_lineage = |id| std::iter::successors(Some(id), |id| program.parent_constructor(*id));
    let get_statics =
        |id: FunctionId| program.functions[id.index()].statics.iter().map(|it| it.name);

    // For each parent, the statics of its descendants. A computed parent may be any constructor.
    let mut hidden_statics = FxHashMap::<FunctionId, FxHashSet<NameId>>::default();
    let mut dynamic_children = Vec::new();
    for id in ids().filter(|id| program.functions[id.index()].class.is_some()) {
        for ancestor in get_lineage(id).skip(1) {
            hidden_statics.entry(ancestor).or_default().extend(get_statics(id));
        }
        if get_lineage(id).any(|it| has_computed_parent(&program.functions[it.index()])) {
            dynamic_children.push(id);
        }
    }
    if hidden_statics.is_empty() && dynamic_children.is_empty() {
        return;
    }
    let dynamic_statics: FxHashSet<_> =
        dynamic_children.iter().flat_map(|id| get_statics(*id)).collect();

    let methods = collect_methods(program);
    let summaries: Vec<_> = program.functions.iter().map(|it| summarize(it, &methods)).collect();
    let to_string = program.names.iter().position(|name| name == "toString");
    let to_string = to_string.map(|index| NameId(index as u32));
    let is_observer = |id: &FunctionId| {
        let own = hidden_statics.get(id);
        let is_hidden =
            |name| own.is_some_and(|own| own.contains(&name)) || dynamic_statics.contains(&name);
        let may_be_parent = own.is_some()
            || (!dynamic_children.is_empty() && program.functions[id.index()].class.is_some());
        may_be_parent && may_observe(*id, &summaries, is_hidden, to_string.is_some_and(is_hidden))
    };
    let mut observers: FxHashSet<_> = ids().filter(is_observer).collect();
    observers.extend(&dynamic_children);

    let staged: Vec<_> =
        ids().filter(|id| get_lineage(*id).any(|it| observers.contains(&it))).collect();
    for id in staged {
        insert_stage(&mut program.functions[id.index()], id);
    }
}

fn calls_library(expr: &Expr, expected: &library::Function) -> bool {
    expr.any(&mut |expr| {
        matches!(expr.kind, ExprKind::Call(Callee::Library(function), _) if function == expected)
    })
}

fn has_computed_parent(function: &Function) -> bool {
    let is_inherit = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Eval(call) if calls_library(call, &def::inherit));
    function.body.iter().any(is_inherit)
}

fn collect_methods(program: &Program) -> Methods {
    let mut methods = Methods::default();
    methods.extend(program.classes.iter().flat_map(|it| &it.fields).map(|name| (*name, None)));
    for function in &program.functions {
        for variable in &function.statics {
            match (methods.entry(variable.name).or_insert(Some(Vec::new())), variable.method) {
                (Some(known), Some(method)) => known.push(method),
                (entry, _) => *entry = None,
            }
        }
        walk_stmts(&function.body, &mut |stmt| {
            if let StmtKind::Assign(Place::Member(_, name), _) = stmt.kind {
                methods.insert(name, None);
            }
        });
    }
    methods
}

fn summarize(function: &Function, methods: &Methods) -> Summary {
    let mut summary = Summary::default();
    walk_exprs(&function.body, &mut |expr| match &expr.kind {
        ExprKind::Member(_, name, _) => _ = summary.read_members.insert(*name),
        ExprKind::Call(callee, arguments) => match callee {
            Callee::Function(id) | Callee::Construct(id) => _ = summary.callees.insert(*id),
            Callee::Method(object, name) => {
                summary.read_members.insert(*name);
                match (methods.get(name), &object.kind) {
                    (Some(Some(known)), _) => summary.callees.extend(known),
                    (_, ExprKind::Scope(Scope::This)) => summary.has_unknown_callee = true,
                    _ => summary.reflects = true,
                }
            }
            Callee::Value(value)
                if let ExprKind::Static(index, _) = value.kind
                    && let Some(method) = function.statics[index as usize].method =>
            {
                summary.callees.insert(method);
            }
            Callee::Value(_) | Callee::Using(_) => summary.has_unknown_callee = true,
            Callee::New(_) | Callee::Host(_) => summary.reflects = true,
            Callee::Library(library) => {
                let is_scope = |it: &Expr| matches!(it.kind, ExprKind::Scope(_));
                let section = library.section();
                summary.exposes_self |= arguments.iter().any(is_scope);
                summary.has_unknown_callee |= library.shares_thread() || section == "callbacks";
                summary.reflects |=
                    matches!(section, "reflection" | "structs") || **library == def::has_member;
            }
        },
        _ => {}
    });
    summary
}

/// Whether `constructor` or its callees may behave differently with a descendant's static struct.
fn may_observe(
    constructor: FunctionId,
    summaries: &[Summary],
    is_hidden: impl Fn(NameId) -> bool,
    hides_to_string: bool,
) -> bool {
    let (mut pending, mut visited) = (vec![constructor], FxHashSet::from_iter([constructor]));
    let (mut exposes_self, mut reflects) = (false, hides_to_string);
    while let Some(id) = pending.pop() {
        let summary = &summaries[id.index()];
        exposes_self |= summary.exposes_self;
        reflects |= summary.reflects;
        if summary.has_unknown_callee
            || (exposes_self && reflects)
            || summary.read_members.iter().any(|name| is_hidden(*name))
        {
            return true;
        }
        pending.extend(summary.callees.iter().filter(|callee| visited.insert(**callee)));
    }
    false
}

/// The stage begins after the parent constructor has returned, before the static initialisers.
fn insert_stage(constructor: &mut Function, id: FunctionId) {
    let begins_statics = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::If { condition, .. } if calls_library(condition, &def::statics_begin));
    if let Some(index) = constructor.body.iter().position(begins_statics) {
        let at = constructor.at;
        let number = Expr { kind: ExprKind::Constant(Constant::Real(id.0.into())), at };
        let call = ExprKind::Call(Callee::Library(&def::enter_constructor), vec![number]);
        constructor.body.insert(index, Stmt { kind: StmtKind::Eval(Expr { kind: call, at }), at });
    }
}
