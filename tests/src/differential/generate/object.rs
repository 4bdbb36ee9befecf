//! Structs, constructors and instances, which all have the same few fields.

use super::expression::Flavour;
use super::function::Holds;
use super::{Generator, show};
use crate::differential::program::statement;
use fastrand::Rng;

/// On an instance some are built in, and a write to one of those may change another.
const FIELDS: [[&str; 3]; 4] =
    [["x", "y", "hp"], ["x", "hspeed", "speed"], ["speed", "direction", "depth"], ["a", "b", "hp"]];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Maker {
    Literal,
    /// A literal with the fields in another order, so of another class.
    Reordered,
    Constructor,
    Instance,
}

pub struct Objects {
    /// The optimiser guesses a layout only if one class has the fields, so most programs have one.
    makers: Vec<Maker>,
    /// The fields that hold numbers. `tag` holds a string, and `next` an object or nothing.
    fields: [&'static str; 3],
    constructors: Vec<&'static str>,
    /// How many statements the slowest method or constructor may run.
    work: u32,
    has_instances: bool,
    /// Whether every `get` method is to have no effects.
    pure_get: bool,
    has_step: bool,
}

impl Objects {
    pub fn new(rng: &mut Rng, legacy: bool) -> Objects {
        let usual = if legacy { Maker::Literal } else { Maker::Constructor };
        let makers = match rng.u8(..10) {
            0..4 => vec![usual],
            4 => vec![Maker::Literal],
            5..8 => vec![Maker::Instance],
            8 => vec![usual, usual, Maker::Reordered],
            _ => vec![usual, Maker::Reordered, Maker::Instance],
        };
        let fields = FIELDS[rng.usize(..FIELDS.len())];
        let (constructors, pure_get) = (Vec::new(), rng.u8(..3) > 0);
        Objects {
            makers,
            fields,
            constructors,
            work: 0,
            has_instances: false,
            pure_get,
            has_step: false,
        }
    }
}

impl Generator {
    pub(super) fn field(&mut self) -> &'static str {
        self.objects.fields[self.rng.usize(..3)]
    }

    fn object_of(&mut self, mut value: impl FnMut(&mut Self) -> String) -> String {
        let ([a, b, c], first, second) = (self.objects.fields, value(self), value(self));
        match self.pick(&self.objects.makers.clone()) {
            Maker::Literal => format!("{{ {a}: {first}, {b}: {second}, {c}: 3, next: undefined }}"),
            Maker::Reordered => {
                format!("{{ {c}: {first}, next: undefined, {a}: {second}, {b}: 1 }}")
            }
            Maker::Constructor => {
                format!("new {}({first}, {second})", self.pick(&self.objects.constructors.clone()))
            }
            Maker::Instance => {
                self.objects.has_instances = true;
                format!(
                    "instance_create(1, 2, CustomObject, {{ {a}: {first}, {b}: {second}, {c}: 3 }})"
                )
            }
        }
    }

    pub(super) fn constant_object(&mut self) -> String {
        self.object_of(|this| this.literal(Flavour::Loose))
    }

    /// An expression for some object, old or new.
    pub(super) fn object(&mut self) -> String {
        match self.rng.u8(..12) {
            0 | 1 if self.body.scopes[0] => "self".to_owned(),
            2 | 3 if self.body.scopes[1] => "other".to_owned(),
            6 if !self.body.in_class => self.global("thing", Self::constant_object),
            4 | 5 if !self.body.in_class => format!("{}[{}]", self.things(), self.small_index(3)),
            _ => self.variable(Holds::Object),
        }
    }

    fn things(&mut self) -> String {
        self.global("things", |this| format!("[{}]", this.list(5, Self::constant_object)))
    }

    /// What a `with` may visit: at most about five objects.
    pub(super) fn with_target(&mut self) -> String {
        match self.rng.u8(..10) {
            _ if self.body.in_class => self.object(),
            0..5 if self.objects.makers.contains(&Maker::Instance) => {
                self.things();
                let matching =
                    format!("instances_matching_gt(CustomObject, {:?}, 1)", self.field());
                if self.chance(25) { matching } else { "CustomObject".to_owned() }
            }
            0..7 => self.things(),
            _ => self.object(),
        }
    }

    /// A statement that changes which objects there are, or their shapes.
    pub(super) fn object_change(&mut self) -> String {
        let (object, field) = (self.object(), self.field());
        let may_make = !self.body.in_class && self.affords(self.objects.work);
        let has_classes = !self.objects.constructors.is_empty() && !self.body.in_class;
        match self.rng.u8(..14) {
            0..4 if may_make => {
                let made = self.object_of(|this| this.number(Flavour::Loose, 1));
                let place = match self.rng.u8(..3) {
                    0 => format!("{object}.next"),
                    1 => format!("{}[{}]", self.things(), self.small_index(3)),
                    _ => self.variable(Holds::Object),
                };
                match self.objects.has_instances {
                    true => format!("if (instance_number(CustomObject) < 9) {place} = {made};"),
                    false => format!("{place} = {made};"),
                }
            }
            4 => format!("{} = {object};", self.variable(Holds::Object)),
            5 => format!("{object}.next = {};", self.object()),
            6 => format!("{object}.tag = {};", self.text(1)),
            7 => {
                let (value, again) = (self.number(Flavour::Loose, 1), self.condition());
                let restore = statement(format!(
                    "if ({again} || {}) {object}.{field} = {value};",
                    self.condition()
                ));
                format!("variable_struct_remove({object}, \"{field}\");\n{restore}")
            }
            8 if self.objects.has_instances => {
                format!("if ({}) with ({object}) instance_destroy();", self.condition())
            }
            8..11 if has_classes => self.static_change(&object),
            11 => format!(
                "{object}[$ \"key\" + string({})] = {};",
                self.small_index(3),
                self.literal(Flavour::Loose)
            ),
            _ => format!("{object}.extra = {};", self.number(Flavour::Loose, 1)),
        }
    }

    /// Changes what a call of a static method reaches.
    fn static_change(&mut self, object: &str) -> String {
        let class = self.pick(&self.objects.constructors.clone());
        let (method, result) = (self.word("get bump"), self.literal(Flavour::Loose));
        let replacement = format!("function(by) {{ return by + {result}; }}");
        let change = match self.rng.u8(..6) {
            0 => format!("{object}.{method} = {replacement};"),
            1 => format!("static_set({object}, static_get({class}));"),
            2 => format!("static_get({class}).{method} = static_get(Base).get;"),
            3 => format!("variable_struct_remove(static_get({class}), \"{method}\");"),
            _ => format!("static_get({class}).{method} = {replacement};"),
        };
        let call = statement(show(&format!("{object}.{method}(2)")));
        format!("{call}{}{call}", statement(format!("if ({}) {change}", self.condition())))
    }

    pub(super) fn method_call(&mut self) -> Option<String> {
        let all_have_methods = self.objects.makers == [Maker::Constructor];
        let possible = !self.objects.constructors.is_empty()
            && (self.objects.pure_get || !self.body.call_free)
            && !self.body.in_class
            && (all_have_methods || self.chance(15))
            && self.affords(self.objects.work);
        possible.then(|| {
            let flavour = self.flavour();
            let method = self.word(if self.body.call_free { "get" } else { "get bump" });
            format!("{}.{method}({})", self.object(), self.number(flavour, 1))
        })
    }

    fn static_method(&mut self, name: &str) -> String {
        let parameter = Holds::Number(self.flavour());
        let list = self.begin_body(&[parameter]);
        (self.body.in_class, self.body.scopes[0]) = (true, true);
        let mut statements = String::new();
        if name == "bump" {
            statements = if self.chance(30) { self.stores() } else { self.block(0..2) };
            let (field, callee) = (self.field(), self.word("get self.get"));
            statements +=
                &statement(format!("{field} += {callee}({});", self.number(Flavour::Loose, 0)));
        } else if self.objects.pure_get {
            statements = self.pure_statements();
        }
        let body = self.finish_body(&statements);
        self.objects.work += self.body.work + 1;
        statement(format!("static {name} = function({list}) {{\n{body}}};"))
    }

    pub(super) fn define_constructors(&mut self) {
        if !self.objects.makers.contains(&Maker::Constructor) {
            return;
        }
        let [a, b, c] = self.objects.fields;
        let (get, bump) = (self.static_method("get"), self.static_method("bump"));
        let third =
            if self.chance(85) { format!("{c} = 3;") } else { format!("if (p != 1) {c} = p - q;") };
        let mut body =
            [format!("{a} = p;"), format!("{b} = q;"), third, "next = undefined;".to_owned()]
                .map(statement)
                .concat();
        if self.chance(30) {
            body += &statement("static made = 0;\nmade += 1;\nserial = made;");
        }
        if self.suspends && self.chance(15) {
            body += &statement("wait 1;");
        }
        self.definitions +=
            &statement(format!("function Base(p, q) constructor {{\n{body}{get}{bump}}}"));
        self.objects.constructors.push("Base");
        for name in ["Child", "Cousin"] {
            if self.chance(60) {
                break;
            }
            let parent = self.pick(&self.objects.constructors.clone());
            let (passed, method) = (self.word("p q p+1 q*2 -p"), self.word("get bump"));
            let body = statement(format!("{} = q;", self.word("own extra hp")))
                + &self.static_method(method);
            self.definitions += &statement(format!(
                "function {name}(p, q) : {parent}({passed}, q) constructor {{\n{body}}}"
            ));
            self.objects.constructors.push(name);
        }
    }

    /// A function that every instance runs in each frame.
    pub(super) fn define_step(&mut self) {
        self.objects.has_step = self.objects.makers == [Maker::Instance] && self.chance(40);
        if self.objects.has_step {
            let list = self.begin_body(&[]);
            (self.body.scopes[0], self.body.loops) = (true, 1);
            let statements = if self.chance(50) { self.stores() } else { self.block(1..3) };
            let body = self.finish_body(&statements);
            self.define("each_frame", &list, &body);
        }
    }

    pub(super) fn run_steps(&mut self) -> String {
        if !self.objects.has_step {
            return String::new();
        }
        self.things();
        // A step that waits would otherwise keep the run going for ever.
        statement(
            "with (CustomObject) on_step = each_frame;\nwait 2;\n\
             with (CustomObject) on_step = undefined;",
        )
    }

    pub(super) fn show_instances(&mut self) -> String {
        match self.objects.has_instances {
            true => statement(format!("with (CustomObject) {}", show("self"))),
            false => String::new(),
        }
    }
}
