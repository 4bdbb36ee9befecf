//! A program's tables in the form that the runtime links.

use crate::{Bundle, Function, FunctionId, Local, NameId, Program};
use gml2rs_runtime::abi::{Asset, FunctionImage, Image, WaitImage};

fn numbers<'a>(names: impl IntoIterator<Item = &'a NameId>) -> Vec<u32> {
    names.into_iter().map(|name| name.0).collect()
}

fn borrowed(strings: &[String]) -> Vec<&str> {
    strings.iter().map(String::as_str).collect()
}

/// The lists that a function's image borrows.
struct Lists<'a> {
    statics: Vec<u32>,
    methods: Vec<(u32, u32)>,
    waits: Vec<WaitImage<'a>>,
}

impl<'a> Lists<'a> {
    fn of(function: &'a Function, local_names: &'a [Vec<&'a str>]) -> Lists<'a> {
        let slots = (0..).zip(&function.statics);
        let points = function.resume_points.iter().zip(local_names);
        let waits = points.map(|(point, locals)| WaitImage {
            site: &point.site,
            locals,
            maybe_unset: &point.maybe_unset,
            with_depth: point.with_depth,
            line: point.line,
            signature: point.signature,
        });
        Lists {
            statics: numbers(function.statics.iter().map(|variable| &variable.name)),
            methods: slots.filter_map(|(slot, it)| Some((slot, it.method?.0))).collect(),
            waits: waits.collect(),
        }
    }
}

/// The names of the locals that wait at each resume point.
fn local_names(function: &Function) -> Vec<Vec<&str>> {
    let name = |local: &Local| {
        let local = &function.locals[local.index()];
        if local.temporary { "" } else { &*local.name }
    };
    function.resume_points.iter().map(|point| point.saved.iter().map(name).collect()).collect()
}

impl Program {
    pub fn with_image<T>(&self, read: impl FnOnce(&Image<'_>) -> T) -> T {
        let classes: Vec<_> = self.classes.iter().map(|class| numbers(&class.fields)).collect();
        let names: Vec<_> = self.functions.iter().map(local_names).collect();
        let lists = self.functions.iter().zip(&names).map(|(it, names)| Lists::of(it, names));
        let lists: Vec<_> = lists.collect();
        let functions: Vec<_> = (self.functions.iter().zip(&lists).zip(0..))
            .map(|((function, Lists { statics, methods, waits }), number)| FunctionImage {
                name: &function.name,
                file: function.file,
                is_script: function.is_script,
                no_using: function.no_using,
                within: &function.within,
                fingerprint: match function.is_script && waits.is_empty() {
                    true => 0,
                    false => function.fingerprint,
                },
                statics,
                methods,
                waits,
                class: function.class.map(|class| class.0),
                parent: self.parent_constructor(FunctionId(number)).map(|parent| parent.0),
            })
            .collect();
        let imports: Vec<_> =
            self.imports.iter().map(|import| (import.name.as_str(), import.kind)).collect();
        read(&Image {
            name: &self.name,
            mod_type: &self.mod_type,
            kind: self.kind,
            dialect: self.dialect,
            files: &borrowed(&self.files),
            names: &borrowed(&self.names),
            globals: &numbers(&self.globals),
            classes: &classes.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            imports: &imports,
            functions: &functions,
            top_level: &self.top_level.iter().map(|function| function.0).collect::<Vec<_>>(),
            digest: self.digest,
            options: self.options,
            sets_epsilon: self.sets_epsilon,
            dynamic_calls_suspend: self.dynamic_calls_suspend,
        })
    }

    /// The constructor of this program that `function` inherits from.
    pub fn parent_constructor(&self, function: FunctionId) -> Option<FunctionId> {
        let class = self.functions[function.index()].class?;
        self.classes[self.classes[class.index()].parent?.index()].constructor
    }
}

impl Bundle {
    pub fn runtime_assets(&self) -> Vec<Asset> {
        let convert = |crate::Asset { name, kind, parent }| Asset { name, kind, parent };
        self.assets.iter().cloned().map(convert).collect()
    }
}
