//! Guesses which class a struct has from the members that are used, and so where they lie.

use gml2rs_ir::{Callee, ClassId, ExprKind, FunctionId, NameId, Program, ProgramKind, walk_exprs};
use gml2rs_runtime::abi::instances::BUILT_IN_VARIABLES;
use rustc_hash::FxHashMap;

/// A call with more possible static methods than this is left to the look-up.
const MAX_DIRECT_METHODS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Layout {
    Instance,
    /// This class or one of its descendants.
    Class(ClassId),
}

pub struct Shapes<'a> {
    program: &'a Program,
    /// The classes that have each field and did not inherit it.
    introducers: FxHashMap<NameId, Vec<ClassId>>,
    methods: FxHashMap<NameId, Vec<FunctionId>>,
    pub has_instances: bool,
}

impl<'a> Shapes<'a> {
    pub fn new(program: &'a Program) -> Shapes<'a> {
        let mut introducers = FxHashMap::<_, Vec<_>>::default();
        let mut methods = FxHashMap::<_, Vec<_>>::default();
        for (class, id) in program.classes.iter().zip((0..).map(ClassId)) {
            let inherited =
                class.parent.map_or(0, |parent| program.classes[parent.index()].fields.len());
            class.fields[inherited..]
                .iter()
                .for_each(|name| introducers.entry(*name).or_default().push(id));
            for variable in
                class.constructor.iter().flat_map(|id| &program.functions[id.index()].statics)
            {
                methods.entry(variable.name).or_default().extend(variable.method);
            }
        }
        methods.retain(|_, methods| methods.len() <= MAX_DIRECT_METHODS);
        let mut has_instances = program.kind == ProgramKind::Mod;
        for function in &program.functions {
            walk_exprs(&function.body, &mut |expr| {
                if let ExprKind::Call(Callee::Library(function), _) = expr.kind {
                    has_instances |= function.name().starts_with("instance_create");
                }
            });
        }
        Shapes { program, introducers, methods, has_instances }
    }

    /// The static methods that a call by this name may reach directly.
    fn methods_named(&self, name: NameId) -> &[FunctionId] {
        self.methods.get(&name).map_or(&[], Vec::as_slice)
    }

    fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |class| self.program.classes[class.index()].parent)
    }

    /// The class and its descendants.
    pub fn family(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let later = (class.0..self.program.classes.len() as u32).map(ClassId);
        later.take_while(move |other| self.lineage(*other).any(|ancestor| ancestor == class))
    }

    /// For each static method that `name` can be, the classes in which it is.
    pub fn dispatch(
        &self,
        name: NameId,
        receiver: Option<ClassId>,
    ) -> Vec<(FunctionId, Vec<ClassId>)> {
        let mut targets: Vec<_> =
            self.methods_named(name).iter().map(|method| (*method, Vec::new())).collect();
        let classes: Vec<ClassId> = match receiver {
            _ if targets.is_empty() => Vec::new(),
            Some(class) => self.family(class).collect(),
            None => (0..self.program.classes.len() as u32).map(ClassId).collect(),
        };
        for class in
            classes.into_iter().filter(|class| self.field(Layout::Class(*class), name).is_none())
        {
            let constructors = self
                .lineage(class)
                .filter_map(|class| self.program.classes[class.index()].constructor);
            let mut statics = constructors
                .flat_map(|constructor| &self.program.functions[constructor.index()].statics);
            let method =
                statics.find(|variable| variable.name == name).and_then(|variable| variable.method);
            if let Some((_, classes)) =
                targets.iter_mut().find(|(target, _)| Some(*target) == method)
            {
                classes.push(class);
            }
        }
        targets.retain(|(_, classes)| !classes.is_empty());
        targets
    }

    /// The slot that has this name.
    pub fn field(&self, layout: Layout, name: NameId) -> Option<usize> {
        match layout {
            Layout::Instance => BUILT_IN_VARIABLES
                .iter()
                .position(|known| *known == self.program.names[name.index()]),
            Layout::Class(class) => {
                self.program.classes[class.index()].fields.iter().position(|field| *field == name)
            }
        }
    }

    /// The one layout that has all of these names, leaving aside those that no class has.
    ///
    /// `is_scope` is for `self` or `other` where nothing says that it is a struct.
    pub fn guess(&self, names: &[NameId], is_scope: bool) -> Option<Layout> {
        let in_a_class = |name: &NameId| self.introducers.contains_key(name);
        let fields: Vec<NameId> = names.iter().copied().filter(in_a_class).collect();
        if self.has_instances && (is_scope || fields.is_empty()) {
            return Some(Layout::Instance);
        }
        // A mod's values come from the game and from other mods as often as from its own literals.
        if self.program.kind == ProgramKind::Mod {
            return None;
        }
        let has_all = |class: &ClassId| {
            fields.iter().all(|name| self.field(Layout::Class(*class), *name).is_some())
        };
        let mut candidates =
            fields.iter().flat_map(|name| &self.introducers[name]).copied().filter(has_all);
        let first = candidates.next()?;
        candidates.all(|other| other == first).then_some(Layout::Class(first))
    }
}
