//! Programs whose hot loop is predictable until something invalidates a prediction.
//!
//! The other programs mix types so freely that the optimizer predicts little. Here the data starts
//! uniform, and a mutation runs in one iteration of the loop or between two runs of it. Most
//! mutations use a computed name or an alias, which the type flow analysis does not follow.
//!
//! The grammar is tables of templates, in which `$` and a letter stand for a further expansion. The
//! right operand of `+` and `*` is never a string, so that no string grows exponentially.

use super::expression::Flavour;
use super::{CUT_SHORT, FINISHED, Generator, show};
use crate::differential::program::{expression, statement};

/// Starts a template that the legacy dialect cannot express.
const MODERN: char = '!';

/// `$n`: usually a number.
const OPERANDS: &[&str] = &[
    "$l",
    "$l",
    "$o.$f",
    "$o.$f",
    "$a[$i]",
    "$a[$i]",
    "$m",
    "$m",
    "($n + $m)",
    "($n + $m)",
    "global.total",
    "global.items[| $i]",
    "global.cells[# $i, $d]",
    "$a[(i + whole - whole) mod 4]",
    "scale($n)",
    "!accumulate($n)",
    "!accumulate($n, $m)",
    "read_field($o)",
    "!$o.get($n)",
    "!$o.get($n)",
    "!$o.step",
    "!global.callback($n)",
    "!global.callback($n)",
    "validate($n, i)",
];

/// `$m`: never a string.
const NUMBERS: &[&str] = &[
    "i",
    "i",
    "$u",
    "$u",
    "$u",
    "(i - 2)",
    "($n - $n)",
    "($n * $m)",
    "($n * (i - 2))",
    "($n mod 3)",
    "($n div 2)",
    "(-$n)",
    "(1 / $n)",
    "($n & 7)",
    "min($n, $n)",
    "abs($n)",
    "floor($n)",
    "array_length($a)",
    "($n < $n)",
    "($n == $n)",
];

const STATEMENTS: &[&str] = &[
    "$l += $m;",
    "$l = $n;",
    "$l = $n;",
    "$l *= $m;",
    "$o.$f += $m;",
    "$o.$f = $n;",
    "$o.$f++;",
    "$a[$i] = $n;",
    "$a[@ $i] += $m;",
    "global.total += $m;",
    "global.items[| $i] = $n;",
    "global.cells[# $d, $i] = $n;",
    "label += string_char_at(\"abcé\", $n);",
    "pair = [pair[1], { held: $n }];",
    "object = global.things[$i];",
    "var vector = { $A: $n, $B: $n };\n$l = vector.$A - vector.$B;",
    "!$o.bump($n);",
    "!$l = $o.bump($n);",
    "!object = new Base($n, $n);",
    "!$l = new Child($n, $n).get($n);",
    "with ($w) {\n$f += $m;\n$l = $f;\n}",
    "with ($w) with ($o) {\n$f = other.$f - $n;\nif ($c) break;\n}",
    "!with ($w) $l = get($n);",
    "for (var j = 0; j < array_length(array) && j < 6; j++) {\n$l -= array[j];\n$S}",
    // These pass 2^53, where a real stops being exact, and reach negative zero.
    "whole = whole * 94906267 + i;",
    "whole += 4503599627370497;",
    "$l = 1 / ((i - 2) * (i - 3));",
    "$l = (i - 4) mod 2;",
    "switch ($n) {\ncase 0: $l += 1;\ncase 1: $l -= 2; break;\n\
     case 2: continue;\ndefault: $l = i;\n}",
    "if ($c) {\n$S} else {\n$S}",
    "if ($c) continue;",
    "try {\n$S$S} catch (e) {\n$R}",
    "try {\n$l = validate($n, i);\n} catch (e) {\n$R} finally {\n$l -= 1;\n}",
    "trace(json_stringify([$n]));",
];

const WAITS: &[&str] = &[
    "if (i == $d) wait 1;",
    "$l = $n - pause($n, i);",
    "with ($w) $f = pause($f, i);",
    "if (i == $d) if (fork()) {\nwait 1;\n$M\nexit;\n}",
];

const MUTATIONS: &[&str] = &[
    // A value changes its type.
    "variable_struct_set($h, $k, $v);",
    "variable_struct_set($h, $k, $v);",
    "variable_instance_set($o, $k, $v);",
    "$o[$ $k] = $v;",
    "$o.$f = $v;",
    "$l = $v;",
    "variable_struct_set(global, hide(\"total\"), $v);",
    "array_set(hide($a), $i, $v);",
    "array_set(hide($a), $i, $v);",
    "$a[@ $i] = $v;",
    "ds_list_set(hide(global.items), $i, $v);",
    // An object changes its shape, or one of another class appears.
    "struct_remove($h, $k);",
    "struct_remove($o, \"$f\");\n$o.$f = $u;",
    "$o.late = $n;\n$l = $o.late;",
    "variable_struct_set($h, hide(\"late\"), $v);",
    "array_set(hide(global.things), $i, $x);",
    "array_set(hide(global.things), $i, $x);",
    "variable_struct_set(global, hide(\"thing\"), $x);",
    "object = $x;",
    "with ($w) if (instance_exists(self) && $c) instance_destroy();",
    // An array changes its length.
    "array_push($a, $n);",
    "array_push(hide($a), $v);",
    "array_pop($a);",
    "array_resize(hide($a), $d);",
    "array_delete($a, 0, 1);",
    "$a[@ 5 + $i] = $n;",
    "ds_list_delete(global.items, 0);",
    "variable_struct_set(global, hide(\"list\"), hide([$v, 1, 2, 3]));",
    // A call reaches another function.
    "!static_get($C).get = $F;",
    "!variable_struct_set(hide(static_get($C)), hide(\"get\"), $F);",
    "!struct_remove(static_get(Child), hide(\"get\"));",
    "!variable_struct_set($h, hide(\"get\"), $F);",
    "!$o.get = $F;",
    "!variable_struct_set($h, hide(\"step\"), $v);",
    "!static_set($h, static_get($C));",
    "!global.replacement = $F;\nnew Base(1, 2);",
    "!variable_struct_set(global, hide(\"callback\"), $F);",
    "!variable_struct_set(hide(static_get(Base)), hide(\"step\"), $v);",
];

/// Each changes enough that the loop is likely to meet it, and none changes a prediction.
const BROAD_MUTATIONS: &[&str] = &[
    "with (hide(global.things)) variable_struct_set(hide(self), $k, $v);",
    "with (hide(global.things)) struct_remove(hide(self), $k);",
    "for (var k = $d; k < 4; k++) variable_struct_set(hide(global.things[k]), $k, $v);",
    "for (var k = $d; k < 4; k++) array_set(hide(global.things), k, $x);",
    "for (var k = $d; k < 4; k++) array_set(hide($a), k, $v);",
    "variable_struct_set(hide(object), $k, $v);\nvariable_struct_set(hide(global.thing), $k, $v);",
    "array_set(hide(array), $d, $v);\narray_set(hide(global.list), $d, $v);",
    "ds_grid_clear(hide(global.cells), $v);\nds_list_set(hide(global.items), $d, $v);",
];

/// An expression, and a mutation that is certain to invalidate what it has loaded or checked.
const INVALIDATIONS: &[[&str; 2]] = &[
    ["object.$A", "struct_remove(hide(object), hide(\"$A\"));"],
    ["object.$A - 1", "variable_struct_set(hide(object), hide(\"$A\"), $v);"],
    ["object.$A", "global.things[0].$A -= 1;"],
    ["object.$B", "with (global.things) $A -= 1;"],
    ["global.total - 1", "variable_struct_set(global, hide(\"total\"), $v);"],
    ["array[3]", "array_pop(global.list);"],
    ["array[1]", "global.list[@ i] = $u;"],
    ["array_length(array)", "repeat (9) array_push(global.list, $u);"],
    ["global.items[| 3]", "ds_list_insert(global.items, 0, $u);"],
    ["global.cells[# 3, 1]", "ds_grid_resize(global.cells, 2 + $d, 5);"],
    ["global.counts[1] mod 2", "array_set(hide(global.counts), 1, -2);"],
    ["global.counts[1] mod 5 * (i mod 2)", "array_set(hide(global.counts), 1, -2);"],
    ["global.counts[1] div 1 * (i + 94906267)", "array_set(hide(global.counts), 1, $v);"],
    ["!object.get(i)", "static_get(Base).get = $F;"],
    ["!object.get(i)", "variable_struct_set(hide(object), hide(\"get\"), $F);"],
    ["!object.get(i)", "static_set(hide(object), static_get($C));"],
    ["!object.step", "variable_struct_set(hide(object), hide(\"step\"), $v);"],
    ["!global.callback(i)", "variable_struct_set(global, hide(\"callback\"), $F);"],
];

const FUNCTIONS: &[&str] = &[
    "function(by) { return by - $u; }",
    "function(by) { throw by; }",
    "method(undefined, function(by) { return $A; })",
    "method($o, function(by) { $A -= 1; return $B; })",
    "static_get(Base).get",
    "scale",
    "abs",
];

const OBJECTS: &[&str] = &[
    "{ $A: $u, $B: $u }",
    "instance_create(0, 0, CustomObject, { $A: $u, $B: $u })",
    "!new Base($u, $u)",
    "!new Base($u, $u)",
    "!new Child($u, $u)",
    "!new Unrelated($u, $u)",
    "{ $B: $u, extra: 0, $A: $v }",
];

const MODERN_DEFINITIONS: &str = "function accumulate(value, amount = $u) {\nstatic sum = $u;\n\
    sum -= value;\nreturn sum - amount * argument_count;\n}\n\
    function Base(p, q) constructor {\n$A = p;\n$B = q;\nstatic step = $u;\n\
    static get = function(by) {\nreturn $A * step - by;\n};\n\
    static bump = function(by) {\n$B -= get(by);\nstep++;\nreturn $B;\n};\n\
    if (global.replacement != undefined) get = global.replacement;\n}\n\
    function Child(p, q) : Base(q, p) constructor {\nown = $u;\n\
    static get = function(by) {\nreturn validate($B - own, by);\n};\n}\n\
    function Unrelated(p, q) constructor {\nextra = 0;\n$B = p;\n$A = q;\n\
    static get = function(by) {\nreturn by - $A;\n};\n\
    static bump = function(by) {\nreturn --$A;\n};\n}";

/// Each function's name, parameters and body. The analysis knows nothing of what `hide` returns.
const HELPERS: [[&str; 3]; 5] = [
    ["hide", "value", "return struct_get_from_hash({ held: value }, variable_get_hash(\"held\"));"],
    ["scale", "value", "return value * $u;"],
    ["read_field", "target", "return scale(target.$f);"],
    [
        "validate",
        "value, index",
        "if (index == $d + 2) throw value;\nreturn value div (index - 4);",
    ],
    ["pause", "value, index", "if (index == $d) wait 1;\nreturn value;"],
];

struct Expander<'a> {
    generator: &'a mut Generator,
    /// The type of the numbers that the program starts with.
    flavour: Flavour,
    /// The templates of the objects that it starts with.
    objects: &'static [&'static str],
    /// On an instance, some pairs are built in, and a write to one may change the other.
    fields: [&'static str; 2],
    depth: u8,
}

impl Expander<'_> {
    /// Whether `template` suits the dialect, the objects and the current depth.
    fn is_usable(&self, template: &str) -> bool {
        let has_statics = self.objects.iter().all(|it| it.starts_with(MODERN));
        let reads_static =
            [".get(", " get(", ".bump(", ".step"].iter().any(|it| template.contains(it));
        let is_illegal = template.starts_with(MODERN) && self.generator.legacy;
        let is_too_deep = (self.depth > 3 && template.contains("$n"))
            || (self.depth > 1 && template.contains("$S"));
        !is_illegal && !is_too_deep && (has_statics || !reads_static)
    }

    fn generate_invalidation(&mut self) -> String {
        let usable: Vec<_> =
            INVALIDATIONS.iter().filter(|[read, _]| self.is_usable(read)).collect();
        let [read, mutation] = self.generator.pick(&usable);
        let read = statement(show(read.trim_start_matches(MODERN)));
        self.expand_template(&format!("{read}if (i == $d && run == 1) {{\n{mutation}\n}}\n{read}"))
    }

    fn expand_any(&mut self, templates: &[&'static str]) -> String {
        let usable: Vec<_> = templates.iter().filter(|it| self.is_usable(it)).collect();
        let template = self.generator.pick(&usable).trim_start_matches(MODERN);
        self.depth += 1;
        let text = self.expand_template(template);
        self.depth -= 1;
        text
    }

    fn expand_template(&mut self, template: &str) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (symbol, rest) = part.split_at(1);
            text += &self.expand_symbol(symbol);
            text += rest;
        }
        text
    }

    fn expand_symbol(&mut self, symbol: &str) -> String {
        match symbol {
            // The struct accessor.
            " " => "$ ".to_owned(),
            "a" => self.expand_any(&["array", "array", "global.list"]),
            "c" => self.expand_any(&["i == $d", "i > $d", "$n > $m", "$n"]),
            "d" => self.generator.rng.u8(..4).to_string(),
            "f" => self.expand_any(&["$A", "$B"]),
            "h" => self.expand_any(&["$o", "hide($o)", "hide($o)", "hide($o)"]),
            "i" => self.expand_any(&["i mod 4", "i & 3", "$d", "$d"]),
            "k" => self.expand_any(&["hide(\"$f\")", "(i > 1 ? \"$A\" : \"$B\")"]),
            "l" => self.expand_any(&["whole", "first", "second"]),
            "m" => expression(self.expand_any(NUMBERS)),
            "n" => expression(self.expand_any(OPERANDS)),
            "o" => self.expand_any(&["object", "object", "global.thing", "global.things[$i]"]),
            "u" => self.generator.literal(self.flavour),
            "v" => self.generate_unpredicted_value(),
            "w" => self.expand_any(&["global.things", "global.things", "$o", "CustomObject"]),
            "x" => format!("hide({})", self.expand_any(OBJECTS)),
            "A" => self.fields[0].to_owned(),
            "B" => self.fields[1].to_owned(),
            "C" => self.expand_any(&["Base", "Base", "Child", "Unrelated"]),
            "F" => self.expand_any(FUNCTIONS),
            "M" if self.generator.chance(50) => statement(self.expand_any(BROAD_MUTATIONS)),
            "M" => statement(self.expand_any(MUTATIONS)),
            "O" => self.expand_any(self.objects),
            "R" => self.generator.report_caught("caught"),
            "S" => statement(self.generate_statement()),
            _ => unreachable!("a template has the unknown symbol `${symbol}`"),
        }
    }

    fn generate_unpredicted_value(&mut self) -> String {
        expression(self.generator.word(
            "0.5 (-0.0) (-0.0) (0/0) (1/0) true int64(3) int64(-2) (1<<62) 9007199254740993 \
             9007199254740992 1125899906842624 (-1) 3 2.000001 \"12\" \"a\" undefined [1]",
        ))
    }

    fn generate_statement(&mut self) -> String {
        match self.generator.rng.u8(..10) {
            0 | 1 => self.expand_template("if (i == $d && run > 0) {\n$M}"),
            2 | 3 if self.generator.suspends => self.expand_any(WAITS),
            4 | 5 => self.generate_invalidation(),
            _ => self.expand_any(STATEMENTS),
        }
    }

    fn define_functions(&mut self) {
        if !self.generator.legacy {
            let definitions = self.expand_template(MODERN_DEFINITIONS);
            self.generator.definitions += &statement(definitions);
        }
        for [name, parameters, body] in HELPERS {
            if name != "pause" || self.generator.suspends {
                let body = self.expand_template(body) + "\n";
                self.generator.define(name, parameters, &body);
            }
        }
        let statements = "$S".repeat(self.generator.rng.usize(3..8));
        let body = self.expand_template(&format!(
            "var whole = 1, first = $u, second = $u, label = \"\", pair = [0, 0];\n\
             for (var i = 0; i < 4; i++) {{\n{statements}}}\n\
             return [whole, first, second, label, pair, object];\n"
        ));
        self.generator.define("run_loop", "object, array, run", &body);
    }

    fn generate_main(&mut self) -> String {
        let result = statement(show("run_loop(object, array, i)"));
        let state =
            statement(show("global.things, global.thing, array, global.list, global.total"));
        let finished = statement(format!("trace({FINISHED:?});"));
        let report = self.generator.report_caught(CUT_SHORT);
        let array = self.generator.pick(&["global.list", "[$u, $u, $u, $u]"]);
        let statics = match self.generator.legacy {
            true => "",
            false => {
                "global.replacement = undefined;\nnew Child(1, 2);\nnew Unrelated(1, 2);\n\
                 global.callback = method({ $A: $u }, function(by) { return $A - by; });\n"
            }
        };
        self.expand_template(&format!(
            "{statics}\
             global.things = [$O, $O, $O, $O];\nglobal.thing = $O;\nglobal.total = $u;\n\
             global.list = [$u, $u, $u, $u];\nglobal.counts = [1, 2];\n\
             global.cells = ds_grid_create(4, 4);\nds_grid_clear(global.cells, $u);\n\
             global.items = ds_list_create();\nds_list_add(global.items, $u, $u, $u, $u);\n\
             var object = global.things[0], array = {array}, whole = 0, first = 0, second = 0;\n\
             for (var i = 0; i < 4; i++) {{\n\
             try {{\n{result}{finished}}} catch (e) {{\n{report}}}\n{state}\
             try {{\nif (i == 0) {{\n$M}}\nif (i == 1) {{\n$M}}\nif (i == 2) {{\n$M$M$M$M}}\n\
             }} catch (e) {{\n$R}}\n}}\n",
        ))
    }
}

impl Generator {
    pub(super) fn generate_mispredicted_program(&mut self) -> String {
        self.extremes = self.pick(&[0, 0, 5]);
        let flavour = self.pick(&[Flavour::Whole, Flavour::Whole, Flavour::Real, Flavour::Integer]);
        let objects = match self.rng.u8(..10) {
            0 => &OBJECTS[..2],
            1 | 8 => &OBJECTS[1..2],
            _ if self.legacy => &OBJECTS[..1],
            2 => &OBJECTS[..1],
            3..6 => &OBJECTS[2..3],
            6..8 => &OBJECTS[2..5],
            _ => &OBJECTS[2..6],
        };
        let fields = self.pick(&[["a", "b"], ["x", "y"], ["hspeed", "speed"]]);
        let mut expander = Expander { generator: self, flavour, objects, fields, depth: 0 };
        expander.define_functions();
        let main = expander.generate_main();
        if self.legacy { main + &self.definitions } else { self.definitions.clone() + &main }
    }
}
