//! The Rust module for one program: its functions, its named constants and its image.

use super::function::print_function;
use super::image::print_image;
use super::names::Names;
use super::syntax::join;
use gml2rs_ir::{ClassId, FunctionId, GlobalId, ImportId, NameId, Program};
use gml2rs_optimizer::mir::ValueId;
use gml2rs_optimizer::{CompiledProgram, Fallback, Level, optimize};
use gml2rs_runtime::abi::SlotTable;
use rustc_hash::FxHashMap;
use std::fmt::Write;

pub struct FunctionNames {
    /// The specialized version if there is one, and otherwise the entry.
    pub main: String,
    /// The function that takes a slice of values.
    pub entry: String,
}

/// A module of constants, so that code names what it uses. Each is defined at its first use.
struct Constants {
    module: &'static str,
    names: Names,
    paths: FxHashMap<(u32, u32), String>,
    items: String,
}

impl Constants {
    fn new(module: &'static str) -> Constants {
        Constants {
            module,
            names: Names::default(),
            paths: FxHashMap::default(),
            items: String::new(),
        }
    }

    /// `define` returns the type, `=` and the value.
    fn get_path(&mut self, key: (u32, u32), name: &str, define: impl FnOnce() -> String) -> String {
        let path = self.paths.entry(key).or_insert_with(|| {
            let name = self.names.fresh(name);
            _ = writeln!(self.items, "    pub const {name}: {};", define());
            format!("{}::{name}", self.module)
        });
        path.clone()
    }
}

fn print_submodule(name: &str, items: &str) -> String {
    match items {
        "" => String::new(),
        _ => format!("mod {name} {{\n    use ::gml2rs_runtime::abi::*;\n{items}}}\n\n"),
    }
}

pub struct Module<'p> {
    pub program: &'p Program,
    pub compiled: &'p CompiledProgram<'p>,
    pub functions: Vec<FunctionNames>,
    pub function_names: Names,
    /// Names that the image lists again after the program's own.
    repeated_names: Vec<&'p str>,
    /// A number for each receiver whose members have inline caches of their own.
    receivers: FxHashMap<(FunctionId, ValueId), u32>,
    names: Constants,
    globals: Constants,
    imports: Constants,
    classes: Constants,
    fields: Constants,
    slot_tables: Constants,
    numbers: Constants,
}

pub fn print_module(program: &Program, level: Level) -> String {
    let compiled = optimize(program, level);
    let mut function_names = Names::default();
    let [names, globals, imports, classes, fields, slot_tables, numbers] =
        ["n", "global", "api", "class", "field", "slots", "function"].map(Constants::new);
    let mut module = Module {
        program,
        compiled: &compiled,
        functions: name_functions(program, &compiled, &mut function_names),
        function_names,
        repeated_names: Vec::new(),
        receivers: FxHashMap::default(),
        names,
        globals,
        imports,
        classes,
        fields,
        slot_tables,
        numbers,
    };
    let mut text = "use ::gml2rs_runtime::abi::*;\n\n".to_owned();
    let mut fallbacks = String::new();
    for (index, function) in compiled.functions.iter().enumerate() {
        text += &print_function(&mut module, function);
        fallbacks.extend(
            function.fallback.iter().map(|it| print_fallback(&module.functions[index].main, it)),
        );
    }
    let Module { names, globals, imports, classes, fields, slot_tables, numbers, .. } = &module;
    for constants in [names, globals, imports, classes, fields, slot_tables, numbers] {
        text += &print_submodule(constants.module, &constants.items);
    }
    if !fallbacks.is_empty() {
        text += "/// The bytecode that finishes a call after a guard has failed.\n";
        text += &print_submodule("generic", &fallbacks);
    }
    let image = program.with_image(|image| print_image(image, &module.repeated_names));
    let entries = join(module.functions.iter().map(|names| &names.entry));
    let late_fields = (0..program.classes.len() as u32).filter_map(|class| {
        let names = compiled.layouts.late_fields(ClassId(class));
        (!names.is_empty())
            .then(|| format!("({class}, &[{}])", join(names.iter().map(|name| name.0))))
    });
    let late_fields = join(late_fields);
    text + &format!(
        "pub static PROGRAM: CompiledProgram = CompiledProgram {{\n    image: {image},\n    \
         entries: &[{entries}],\n    late_fields: &[{late_fields}],\n}};\n"
    )
}

fn print_fallback(name: &str, fallback: &Fallback) -> String {
    let library =
        join(fallback.library.iter().map(|function| format!("lib::{}", function.rust_name)));
    format!("    pub static {name}: Fallback = Fallback::new({:?}, &[{library}]);\n", fallback.code)
}

fn name_functions(
    program: &Program,
    compiled: &CompiledProgram<'_>,
    names: &mut Names,
) -> Vec<FunctionNames> {
    let qualify = |function: &gml2rs_ir::Function| {
        let constructor =
            function.self_class.and_then(|class| program.classes[class.index()].constructor);
        match constructor.filter(|_| function.class.is_none()) {
            Some(constructor) => {
                format!("{}_{}", program.functions[constructor.index()].name, function.name)
            }
            None => function.name.clone(),
        }
    };
    let mains: Vec<String> =
        program.functions.iter().map(|function| names.fresh(&qualify(function))).collect();
    let add_entry = |(main, function): (String, &gml2rs_optimizer::CompiledFunction)| {
        let entry = if function.fallback.is_some() {
            names.fresh(&format!("{main}_entry"))
        } else {
            main.clone()
        };
        FunctionNames { main, entry }
    };
    mains.into_iter().zip(&compiled.functions).map(add_entry).collect()
}

impl Module<'_> {
    pub fn name(&mut self, name: NameId) -> String {
        self.names.get_path((0, name.0), &self.program.names[name.index()], || {
            format!("Name = Name({})", name.0)
        })
    }

    /// `name` with an inline cache that serves only this receiver.
    pub fn cached_name(&mut self, name: NameId, function: FunctionId, receiver: ValueId) -> String {
        let next_number = self.receivers.len() as u32 + 1;
        let number = *self.receivers.entry((function, receiver)).or_insert(next_number);
        let text = &self.program.names[name.index()];
        self.names.get_path((number, name.0), text, || {
            self.repeated_names.push(text);
            format!("Name = Name({})", self.program.names.len() + self.repeated_names.len() - 1)
        })
    }

    pub fn global(&mut self, global: GlobalId) -> String {
        let name = &self.program.names[self.program.globals[global.index()].index()];
        self.globals.get_path((0, global.0), name, || format!("u32 = {}", global.0))
    }

    pub fn import(&mut self, import: ImportId) -> String {
        let name = &self.program.imports[import.index()].name;
        self.imports.get_path((0, import.0), name, || format!("Import = Import({})", import.0))
    }

    pub fn function_number(&mut self, function: FunctionId) -> String {
        let name = &self.functions[function.index()].main;
        self.numbers.get_path((0, function.0), name, || format!("u32 = {}", function.0))
    }

    fn describe_class(&self, id: ClassId) -> String {
        let class = &self.program.classes[id.index()];
        let add_field =
            |name: String, field: &NameId| name + "_" + &self.program.names[field.index()];
        match class.constructor {
            Some(constructor) => self.program.functions[constructor.index()].name.clone(),
            None => class.fields.iter().take(3).fold("with".to_owned(), add_field),
        }
    }

    pub fn classes(&mut self, first: ClassId, count: u32) -> String {
        let mut name = self.describe_class(first);
        if count > 1 {
            name = format!("{name}_to_{}", self.describe_class(ClassId(first.0 + count - 1)));
        }
        self.classes.get_path((count, first.0), &name, || {
            let sizes = (first.0..first.0 + count)
                .map(|class| self.compiled.layouts.count_slots(ClassId(class)));
            let slots = sizes.min().unwrap_or(0);
            format!("Classes = Classes {{ first: {}, count: {count}, slots: {slots} }}", first.0)
        })
    }

    pub fn field(&mut self, name: NameId, slot: u32) -> String {
        self.fields
            .get_path((slot, name.0), &self.program.names[name.index()], || format!("u32 = {slot}"))
    }

    pub fn slot_table(&mut self, name: NameId) -> String {
        self.slot_tables.get_path((0, name.0), &self.program.names[name.index()], || {
            let slots = self.compiled.layouts.slots_named(name);
            let first = slots.first().map_or(0, |(class, _)| class.index());
            let mut entries = Vec::new();
            for (class, slot) in slots.iter().filter(|(_, slot)| slot.index <= SlotTable::MAX_SLOT)
            {
                entries.resize(class.index() - first, 0);
                entries.push(slot.index as u8 + 1 + if slot.is_late { SlotTable::LATE } else { 0 });
            }
            format!(
                "SlotTable = SlotTable {{ first: {first}, entries: b\"{}\" }}",
                entries.escape_ascii()
            )
        })
    }
}
