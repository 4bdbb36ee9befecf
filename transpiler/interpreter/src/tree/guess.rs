//! Where a member or a static method probably is. Nodes test each guess before they rely on it.

use super::shapes::{Layout, Shapes};
use gml2rs_ir::{ClassId, Expr, ExprKind, FunctionId, NameId, Program, Scope};
use gml2rs_runtime::abi;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

/// For each of the program's classes, the static method that a name calls.
pub type Methods = Arc<[Option<FunctionId>]>;

pub struct Guesses<'a> {
    pub(super) program: &'a Program,
    shapes: Shapes<'a>,
    methods: RefCell<FxHashMap<NameId, Methods>>,
}

impl<'a> Guesses<'a> {
    pub fn new(program: &'a Program) -> Guesses<'a> {
        Guesses { program, shapes: Shapes::new(program), methods: RefCell::default() }
    }

    /// Classes that have `name` as the last of the layout's fields. There may be none.
    pub(super) fn layout(
        &self,
        object: &Expr,
        self_class: Option<ClassId>,
        name: NameId,
    ) -> abi::Layout {
        let with_field = |layout| {
            let Layout::Class(class) = layout else { return None };
            let fields = self.shapes.field(layout, name)? + 1;
            let classes = self.shapes.family(class).count() as u32;
            Some(abi::Layout { first: class.0, classes, fields })
        };
        let class = self_class.filter(|_| matches!(object.kind, ExprKind::Scope(Scope::This)));
        let is_scope = class.is_none() && matches!(object.kind, ExprKind::Scope(_));
        let own = class.map(Layout::Class).and_then(with_field);
        own.or_else(|| with_field(self.shapes.guess(&[name], is_scope)?)).unwrap_or(abi::Layout {
            first: 0,
            classes: 0,
            fields: 1,
        })
    }

    pub(super) fn methods(&self, name: NameId) -> Methods {
        let table = || {
            let mut table = Vec::new();
            for (method, classes) in self.shapes.dispatch(name, None) {
                for class in classes {
                    table.resize(table.len().max(class.index() + 1), None);
                    table[class.index()] = Some(method);
                }
            }
            table.into()
        };
        self.methods.borrow_mut().entry(name).or_insert_with(table).clone()
    }
}
