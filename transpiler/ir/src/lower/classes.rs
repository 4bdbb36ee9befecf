//! The classes of constructors and struct literals.

use super::context::Context;
use crate::{Class, ClassId, FunctionId, NameId};
use gml2rs_syntax::Symbol;
use gml2rs_syntax::ast::{self, ExprKind, FunctionKind};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How many ancestors a constructor may have.
const MAX_INHERITANCE_DEPTH: usize = 500;

type Fields = IndexSet<NameId, FxBuildHasher>;

#[derive(Default)]
pub(super) struct Classes {
    /// Each class with the fields that it adds to its parent's. Constructors come first.
    classes: Vec<(Class, Fields)>,
    of_constructor: FxHashMap<FunctionId, ClassId>,
    of_keys: FxHashMap<Vec<NameId>, ClassId>,
    /// The named constructors that are not script functions, by enclosing function and name. The
    /// first of each name is also listed with no enclosing function.
    nested_constructors: FxHashMap<(Option<usize>, Symbol), FunctionId>,
}

impl Classes {
    fn add(
        &mut self,
        constructor: Option<FunctionId>,
        parent: Option<ClassId>,
        fields: Fields,
    ) -> ClassId {
        self.classes.push((Class { fields: Vec::new(), constructor, parent }, fields));
        ClassId(self.classes.len() as u32 - 1)
    }

    pub fn of_constructor(&self, function: FunctionId) -> Option<ClassId> {
        self.of_constructor.get(&function).copied()
    }

    pub fn of_literal(&mut self, keys: Fields) -> ClassId {
        let list: Vec<_> = keys.iter().copied().collect();
        if let Some(&class) = self.of_keys.get(&list) {
            return class;
        }
        let class = self.add(None, None, keys);
        self.of_keys.insert(list, class);
        class
    }

    /// Notes that code whose `self` is probably of this class assigns a member.
    pub fn note_field(&mut self, class: ClassId, name: NameId) {
        let (class, fields) = &mut self.classes[class.index()];
        if class.constructor.is_some() {
            fields.insert(name);
        }
    }

    pub fn finish(self) -> Vec<Class> {
        let mut finished: Vec<Class> = Vec::new();
        for (class, own) in self.classes {
            let inherited = class.parent.map_or(&[][..], |parent| &finished[parent.index()].fields);
            let fields: Fields = inherited.iter().copied().chain(own).collect();
            finished.push(Class { fields: fields.into_iter().collect(), ..class });
        }
        finished
    }
}

impl Context<'_> {
    /// The parent of a constructor, if it names one that is declared in an enclosing function, a
    /// script function, or else a constructor that is nested elsewhere.
    pub(super) fn script_parent(&self, function: &ast::Function) -> Option<FunctionId> {
        let ExprKind::Name(name) = function.parent.as_ref()?.0.kind else {
            return None;
        };
        let is_parameter =
            function.parameters.iter().any(|parameter| parameter.name.symbol == name);
        let functions = &self.tree.functions;
        let find_nested = |enclosing| {
            let found = self.classes.nested_constructors.get(&(enclosing, name)).copied();
            found.filter(|found| !std::ptr::eq(&functions[found.index()], function))
        };
        let is_variable =
            self.globalvars.contains(&name) || self.used_names.contains_key(self.text(name));
        std::iter::successors(function.enclosing, |&index| functions[index].enclosing)
            .find_map(|enclosing| find_nested(Some(enclosing)))
            .or_else(|| self.scripts.get(&name).copied())
            .or_else(|| find_nested(None).filter(|_| !is_variable))
            .filter(|_| !is_parameter)
    }

    /// Gives every constructor its class, in preorder of the inheritance tree.
    pub(super) fn declare_constructors(&mut self) {
        let functions = &self.tree.functions;
        let constructors =
            (0..).map(FunctionId).zip(functions).filter(|(_, function)| function.is_constructor);
        for (id, function) in constructors.clone() {
            if let (FunctionKind::Nested, Some(name)) = (function.kind, function.name) {
                for enclosing in [function.enclosing, None] {
                    self.classes.nested_constructors.entry((enclosing, name.symbol)).or_insert(id);
                }
            }
        }
        let mut children: FxHashMap<Option<FunctionId>, Vec<FunctionId>> = FxHashMap::default();
        for (id, function) in constructors.clone() {
            let mut parent = self.script_parent(function);
            if let Some((written, _)) = &function.parent
                && parent.take_if(|parent| !functions[parent.index()].is_constructor).is_some()
            {
                self.diagnostics
                    .error(written.span, "the parent of a constructor must be a constructor");
            }
            children.entry(parent).or_default().push(id);
        }

        let mut children_of =
            |parent| children.remove(&parent).unwrap_or_default().into_iter().rev();
        let mut pending: Vec<_> = children_of(None).map(|root| (root, None, 0)).collect();
        while let Some((id, parent, depth)) = pending.pop() {
            if depth > MAX_INHERITANCE_DEPTH {
                let message = format!(
                    "this constructor has more than the limit of {MAX_INHERITANCE_DEPTH} ancestors"
                );
                return self.diagnostics.error(functions[id.index()].span, message);
            }
            let class = self.classes.add(Some(id), parent, Fields::default());
            self.classes.of_constructor.insert(id, class);
            pending.extend(children_of(Some(id)).map(|child| (child, Some(class), depth + 1)));
        }

        for (id, function) in constructors {
            if self.classes.of_constructor(id).is_none() {
                self.diagnostics
                    .error(function.span, "the parents of this constructor form a loop");
            }
        }
    }
}
