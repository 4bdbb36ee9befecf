//! Expressions, each leaning to a type so that the optimiser can prove something of it.

use super::Generator;
use super::function::Holds;
use crate::differential::program::expression;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Whole,
    Real,
    /// An int64.
    Integer,
    Bool,
    /// Any kind of number, and whatever comes from the heap or a call.
    Loose,
}

const WHOLES: &str = "0 1 1 2 2 3 4 5 7 10 16 17 255 (-1) (-2) (-5)";
/// Around 2^31, 2^32, 2^47, 2^48, 2^52 and 2^53, and factors of them.
const EXTREME_WHOLES: &str = "2147483647 2147483648 (-2147483648) (-2147483649) 4294967295 \
    4294967296 140737488355327 140737488355328 (-140737488355329) 281474976710656 67108864 \
    94906267 4503599627370495 4503599627370496 (-4503599627370496) 4503599627370497 \
    9007199254740991 9007199254740992 (-9007199254740992) 0";
const REALS: &str = "0.5 1.5 2.5 0.1 0.25 3.75 (-0.5) (-1.5) 1.0 2.0 0.51 100.125";
const EXTREME_REALS: &str = "(0/0) (1/0) (-1/0) (-0.0) (-0.0) (0*-1) 0.00001 0.000009 0.000011 \
    1.00001 1.000009 0.999991 2.000001 (-0.000001) 0.500001 2147483647.5 4503599627370495.5 \
    9007199254740994.0 9223372036854775808.0 (-9223372036854775808.0) power(10,308)";
const INTEGERS: &str = "E.zero E.one E.two E.five E.minus int64(3) int64(-7) (6|1) (1<<4)";
const EXTREME_INTEGERS: &str = "E.big (1<<47) ((1<<47)-1) (-(1<<47)) (~(1<<47)) (1<<52) \
    9007199254740993 (-9007199254740993) (1<<62) (1<<63) 9223372036854775807 int64(-1)";
const INT32: &str = "buffer_peek(global.buffer, 0, buffer_s32)";

impl Generator {
    pub(super) fn flavour(&mut self) -> Flavour {
        use Flavour::{Bool, Integer, Loose, Real, Whole};
        self.pick(&[Whole, Whole, Whole, Real, Real, Integer, Integer, Bool, Loose, Loose, Loose])
    }

    pub(super) fn literal(&mut self, flavour: Flavour) -> String {
        let extreme = self.chance(self.extremes);
        let words = match flavour {
            Flavour::Whole => [WHOLES, EXTREME_WHOLES],
            Flavour::Real => [REALS, EXTREME_REALS],
            Flavour::Integer => [INTEGERS, EXTREME_INTEGERS],
            Flavour::Bool => ["true false"; 2],
            Flavour::Loose => {
                let flavour = self.flavour();
                return self.literal(flavour);
            }
        };
        expression(self.word(words[usize::from(extreme)]))
    }

    /// Five elements, mostly of one type, so that a loop over them stays fast for a while.
    pub(super) fn array_literal(&mut self) -> String {
        let usual = self.pick(&[Flavour::Whole, Flavour::Real, Flavour::Loose]);
        let element = |this: &mut Self| match this.rng.u8(..100) {
            0 => "undefined".to_owned(),
            1..15 => this.literal(Flavour::Loose),
            _ => this.literal(usual),
        };
        format!("[{}]", self.list(5, element))
    }

    /// An index that is sure to be small. `mask` bounds it if it is no loop's counter.
    pub(super) fn small_index(&mut self, mask: u8) -> String {
        match self.rng.choice(self.body.counters.clone()) {
            Some(counter) if self.chance(75) => counter,
            _ if self.chance(70) => self.rng.u8(..=mask).to_string(),
            _ => format!("{} & {mask}", self.number(Flavour::Loose, 0)),
        }
    }

    pub(super) fn index(&mut self, for_write: bool) -> String {
        let small = self.small_index(3);
        match self.rng.u8(..40) {
            0 => format!("({small}) + 1"),
            1 => format!("({small}) - 1"),
            2 | 3 => format!("4 - ({small})"),
            4 | 5 => format!("({small}) * {} mod 5", self.rng.u8(2..4)),
            6 => format!(
                "({small}) {}",
                self.pick(&["/ 2", "div 2", "+ 0.5", "- 0.5", "- 0.000001", "* -0.0"])
            ),
            7 => format!("({small}) * 2 - ({})", self.small_index(1)),
            8 => self.condition(),
            // Exact in integers, and rounded in reals.
            9 => {
                let large = self.word("4503599627370496 9007199254740992 9007199254740991");
                let factor = self.word("1 1 2 3");
                format!("({small}) + {large} * {factor} - {large} * {factor}")
            }
            10 if !for_write => {
                let flavour = self.flavour();
                self.number(flavour, 1)
            }
            _ => small,
        }
    }

    /// An element that is an array. At first all of them are the same one.
    pub(super) fn row(&mut self) -> String {
        let grid = self.global("grid", |this| format!("array_create(5, {})", this.array_literal()));
        format!("{grid}[{}]", self.small_index(3))
    }

    /// Somewhere on the heap that holds a number.
    pub(super) fn heap_place(&mut self, for_write: bool) -> String {
        match self.rng.u8(..25) {
            23 | 24 => format!("{}[{}]", self.array_holder(), self.index(for_write)),
            20 | 21 => self.structure_place(for_write),
            0..6 if self.body.scopes[0] => self.field().to_owned(),
            6 | 7 if self.body.scopes[1] => format!("other.{}", self.field()),
            0..3 | 8..13 => {
                let array = self.variable(Holds::Array);
                let accessor = if for_write && self.chance(15) { "@ " } else { "" };
                format!("{array}[{accessor}{}]", self.index(for_write))
            }
            13 | 22 => format!("{}[{}]", self.row(), self.index(for_write)),
            14 | 15 => {
                let name = self.word("total count");
                self.global(name, |this| this.literal(Flavour::Loose))
            }
            _ => format!("{}.{}", self.object(), self.field()),
        }
    }

    pub(super) fn condition(&mut self) -> String {
        match self.rng.choice(self.body.counters.clone()) {
            Some(counter) if self.chance(35) => {
                expression(format!("({counter} {} {})", self.word("== != < >="), self.rng.u8(..4)))
            }
            _ => {
                let flavour = if self.chance(85) { Flavour::Bool } else { self.flavour() };
                self.number(flavour, 1)
            }
        }
    }

    /// Mostly not zero, since `div` and `mod` fail on that.
    pub(super) fn divisor(&mut self, flavour: Flavour, depth: u8) -> String {
        match self.rng.u8(..10) {
            0 | 1 => self.number(flavour, depth),
            2 if !self.body.counters.is_empty() => format!("(({}) + 1)", self.small_index(3)),
            _ if flavour == Flavour::Integer => {
                expression(self.word("2 3 E.two E.minus (-1) int64(-1) E.big"))
            }
            _ if flavour == Flavour::Real => expression(self.word("1.5 2.5 (-1.25) 2")),
            _ => expression(self.word("1 2 3 5 7 (-2) (-1) 2147483647")),
        }
    }

    fn leaf(&mut self, flavour: Flavour) -> String {
        match self.rng.u8(..10) {
            0..3 => return self.literal(flavour),
            3..6 if flavour == Flavour::Whole && !self.body.counters.is_empty() => {
                return expression(self.pick(&self.body.counters.clone()));
            }
            _ => {}
        }
        expression(match flavour == Flavour::Loose && self.chance(70) {
            true => self.heap_place(false),
            false => self.variable(Holds::Number(flavour)),
        })
    }

    /// An expression that gives a number or fails, but never gives a string.
    pub(super) fn number(&mut self, flavour: Flavour, depth: u8) -> String {
        let flavour = if self.chance(7) { self.flavour() } else { flavour };
        if depth == 0 || self.chance(15) {
            return self.leaf(flavour);
        }
        let depth = depth - 1;
        if self.body.call_free && self.chance(20) {
            let call = if self.chance(50) { self.call() } else { self.method_call() };
            if let Some(call) = call {
                return expression(call);
            }
        }
        expression(match (self.rng.u8(..20), flavour) {
            (0, _) => {
                let (then, otherwise) = (self.number(flavour, depth), self.number(flavour, depth));
                format!("({} ? {then} : {otherwise})", self.condition())
            }
            (1 | 2, _) if !self.body.call_free => self.effect(flavour),
            (3..7, Flavour::Loose) if !self.body.call_free => self.effect(flavour),
            (_, Flavour::Bool) => self.test(depth),
            (3 | 7, _) => format!("(-{})", self.number(flavour, depth)),
            (8..15, Flavour::Integer) | (8, Flavour::Loose) => self.bitwise(depth),
            (8 | 10, Flavour::Whole) => self.query(),
            (11 | 12, Flavour::Whole) => {
                let (names, count) =
                    self.pick(&[("abs abs floor round", 1), ("min max", 2), ("min max", 3)]);
                let arguments = self.list(count, |this| this.number(flavour, depth));
                format!("{}({arguments})", self.word(names))
            }
            (8..12, Flavour::Real) | (9, _) => self.library_call(depth),
            _ => self.arithmetic(flavour, depth),
        })
    }

    /// A whole number that the library reads from something.
    fn query(&mut self) -> String {
        match self.rng.u8(..10) {
            0 | 1 => self.structure_query(),
            2 => format!("string_length({})", self.text(0)),
            3 => format!("ord({})", self.character()),
            5 | 6 => {
                let read = self.word("string_ord_at string_byte_at");
                format!("{read}({}, {})", self.text(0), self.index(false))
            }
            4 => format!("string_pos({}, {})", self.text_literal(), self.text(0)),
            _ => format!("array_length({})", self.variable(Holds::Array)),
        }
    }

    pub(super) fn character(&mut self) -> String {
        match self.chance(80) {
            true => format!("string_char_at({}, {})", self.text(0), self.index(false)),
            false => format!("chr({} + ({}))", self.word("0 48 96 126"), self.index(true)),
        }
    }

    fn arithmetic(&mut self, flavour: Flavour, depth: u8) -> String {
        let operand = |this: &mut Self| match (this.rng.u8(..10), flavour) {
            (0..3, Flavour::Integer) => this.literal(Flavour::Whole),
            (0..4, Flavour::Loose) | (0..2, Flavour::Real) => {
                let other = this.flavour();
                this.number(other, depth)
            }
            _ => this.number(flavour, depth),
        };
        let left = operand(self);
        let op = self.word(match flavour {
            Flavour::Whole => "+ + - - * * div mod",
            _ => "+ + - - * * / div mod",
        });
        let right = match op {
            "div" | "mod" => self.divisor(flavour, depth),
            "/" if flavour == Flavour::Integer => self.divisor(flavour, depth),
            _ => operand(self),
        };
        format!("({left} {op} {right})")
    }

    fn bitwise(&mut self, depth: u8) -> String {
        let [left, right] = [(); 2].map(|()| self.flavour());
        let left = self.number(left, depth);
        match self.rng.u8(..10) {
            0 => format!("(~{left})"),
            1 => format!("int64({left})"),
            2..5 => format!(
                "({left} {} {})",
                self.word("<< >>"),
                self.word("1 5 31 32 47 52 63 64 (-1)")
            ),
            _ => {
                format!("({left} {} {})", self.word("& & | | ^ ^ << >>"), self.number(right, depth))
            }
        }
    }

    fn library_call(&mut self, depth: u8) -> String {
        let (names, count) = self.pick(&[
            ("abs floor ceil round sign frac sqr sin real", 1),
            ("abs floor round sqrt", 1),
            ("dcos arctan ln is_nan is_infinity bool", 1),
            ("min max min max power lengthdir_x angle_difference", 2),
            ("min max clamp lerp", 3),
            ("point_distance point_direction max", 4),
        ]);
        let argument = |this: &mut Self| {
            let flavour = this.flavour();
            this.number(flavour, depth)
        };
        format!("{}({})", self.word(names), self.list(count, argument))
    }

    fn test(&mut self, depth: u8) -> String {
        let [left, right] = [(); 2].map(|()| self.flavour());
        let op = self.word("== != < <= > >=");
        match self.rng.u8(..16) {
            0 => format!("(!{})", self.number(left, depth)),
            1..4 => {
                let (a, b) = (self.number(Flavour::Bool, depth), self.number(Flavour::Bool, depth));
                format!("({a} {} {b})", self.word("&& && || || ^^"))
            }
            4 | 5 => format!("({} {} {})", self.anything(), self.word("== !="), self.anything()),
            6 => {
                let test = self.word("is_real is_int64 is_bool is_numeric is_string is_undefined");
                format!("{test}({})", self.anything())
            }
            10 => {
                let points = self.list(4, |this| this.leaf(Flavour::Loose));
                format!("(point_distance({points}) {op} {})", self.leaf(right))
            }
            // A value of unknown type that is nearly the whole number beside it.
            11 | 12 => {
                let near = self.global("near", |this| {
                    let gaps = "0.000009 (-0.000009) 0.00001 0.000011 0";
                    format!("[0 + {}, 1 + {}]", this.word(gaps), this.word(gaps))
                });
                let (index, whole) = self.pick(&[(0, "0"), (1, "1"), (0, "E.zero"), (1, "E.one")]);
                let op = if self.chance(60) { self.word("== !=") } else { op };
                format!("({near}[{index}] {op} {whole})")
            }
            7 if self.chance(50) => format!("({} == {})", self.character(), self.text_literal()),
            7 => format!("({} {op} {})", self.text(0), self.text(0)),
            // Within the epsilon, or just outside it, or one apart where a real cannot tell.
            8 | 9 => {
                let (value, gap) =
                    (self.leaf(left), self.word("0.000009 0.00001 0.000011 1 E.one"));
                format!("({value} {op} {value} {} {gap})", self.word("+ -"))
            }
            _ => format!("({} {op} {})", self.number(left, depth), self.number(right, depth)),
        }
    }

    /// Something that has an effect, may fail, or leaves the function, inside an expression.
    fn effect(&mut self, flavour: Flavour) -> String {
        let call = match self.rng.u8(..10) {
            0..4 => self.call(),
            4..8 => self.method_call(),
            _ => None,
        };
        call.unwrap_or_else(|| match self.rng.u8(..12) {
            0 => format!("({} - 1)", self.variable(Holds::Anything)),
            1 => format!("({}[$ \"extra\"] ?? {})", self.object(), self.leaf(flavour)),
            2 if self.chance(50) => format!("string_length({})", self.text(1)),
            2 | 6 => self.read_by_name(),
            3 => {
                self.global("buffer", |this| {
                    let value = this.word("7 (-3) 2147483647 (-2147483648)");
                    format!("buffer_create(4, buffer_fixed, 1);\nbuffer_poke(global.buffer, 0, buffer_s32, {value})")
                });
                INT32.to_owned()
            }
            4 | 5 if self.suspends => self.rationed_fork(),
            kind => {
                let place = match kind % 2 == 0 && flavour == Flavour::Loose {
                    true => self.heap_place(true),
                    false => self.variable(Holds::Number(flavour)),
                };
                let op = self.word("++ --");
                if self.chance(50) { format!("({place}{op})") } else { format!("({op}{place})") }
            }
        })
    }

    /// A copy runs the rest of every loop, so forks would multiply without a ration.
    pub(super) fn rationed_fork(&mut self) -> String {
        format!("({}++ < 4 && fork())", self.global("forks", |_| "0".to_owned()))
    }

    pub(super) fn text_literal(&mut self) -> String {
        let long = "a string long enough that appending to it need not copy it, if all is well";
        format!(
            "{:?}",
            self.pick(&["", "a", "b", "ab", "12", "1.5", "true", "é€", "some words", long])
        )
    }

    /// A string that is at most a short piece longer than one that a variable holds.
    pub(super) fn text(&mut self, depth: u8) -> String {
        let start = if self.chance(65) { self.variable(Holds::Text) } else { self.text_literal() };
        if depth == 0 {
            return start;
        }
        match self.rng.u8(..6) {
            0 => format!("`${{{start}}}:${{{}}}`", self.leaf(Flavour::Whole)),
            1 => format!("({} + {start})", self.text_literal()),
            2 => format!("string_copy({start}, 2, 70)"),
            _ => format!("({start} + {})", self.piece()),
        }
    }

    pub(super) fn piece(&mut self) -> String {
        match self.rng.u8(..5) {
            0 | 1 => format!("string({})", self.number(Flavour::Whole, 1)),
            2 => format!("typeof({})", self.number(Flavour::Loose, 1)),
            3 if self.chance(50) => self.character(),
            _ => self.text_literal(),
        }
    }

    pub(super) fn anything(&mut self) -> String {
        match self.rng.u8(..12) {
            0..3 => self.variable(Holds::Anything),
            3 | 4 => self.text(0),
            5 => "undefined".to_owned(),
            6 => self.variable(Holds::Array),
            7 => self.object(),
            _ => {
                let flavour = self.flavour();
                self.leaf(flavour)
            }
        }
    }
}
