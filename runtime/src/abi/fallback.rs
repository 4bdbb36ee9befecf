//! Runs the generic version of a specialized function, from the point at which a guard has failed.
//!
//! The code is a sequence of 32-bit words, stored as text. It starts with the function's number;
//! the exits, each a position and a counted list of registers; the number of registers; and the
//! constants, each a register and two halves of a value. Positions count from the word after those.
//!
//! An operation is its opcode, two immediates, its result register, the position to continue at if
//! it fails, and a counted list of argument registers. The opcodes up to `SetScopes` have the
//! operands that their comments give.

use super::fast::{self, Classes, select_dialect};
use crate::heap::Region;
use crate::value::Value;
use crate::vm::State;
use crate::vm::code::Entry;
use crate::vm::members::Name;
use crate::vm::ops::{Arithmetic, Bitwise, Comparison};
use crate::vm::scheduler::ResumePoint;
use std::sync::OnceLock;

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode { $($(#[$doc])* $name),* }

        const OPCODES: &[Opcode] = &[$(Opcode::$name),*];
    };
}

opcodes! {
    /// A position, a counted list of sources, and as many destinations.
    Jump
    /// A condition, and the position to continue at if it is false.
    Branch
    /// A subject, the default position, and a counted list of keys and positions, sorted by key.
    Match
    /// A register.
    Return
    /// Returns with an error pending.
    Fail
    /// A function and a line.
    Unwind
    /// A destination and a source.
    Move
    /// The registers of `self` and `other`.
    SetScopes

    Argument ArgumentCount ArgumentArray TakeResumePoint CurrentSelf CurrentOther GlobalScope
    Literal LargeInt64 Function Import
    GetGlobal SetGlobal GetStatic GetStaticOrUndefined SetStatic GetMember SetMember
    GetElement SetElement SetElementOrCreate NewArray NewStruct
    Arithmetic Bitwise Compare Negate Truth True Not Xor IsUndefined CaseNumber AtMost
    Call Construct CallLibrary CallHost CallValue CallUsing CallMethod New Detach
    WithBegin WithNext WithEnd Catch CatchPacked CatchUnread Wait IsSuspending SaveFrame Fork
    TestError Safepoint DispatchClass CalleeKey BoundScope OtherInMethod StaticsReady
}

/// In place of a position, for an operation after which no error is tested.
pub const NO_HANDLER: u32 = u32::MAX;

// A word is written from its low bits up, 5 to a character. All but the last have `CONTINUES` set.
const DIGIT_BITS: u32 = 5;
const CONTINUES: u8 = 1 << DIGIT_BITS;
/// With this offset, the characters are printable.
const FIRST_CHARACTER: u8 = b'(';

pub fn encode_words(words: &[u32]) -> String {
    let mut text = String::new();
    // Adding one makes `NO_HANDLER` short.
    for mut word in words.iter().map(|word| word.wrapping_add(1)) {
        while word >= CONTINUES.into() {
            text.push((FIRST_CHARACTER + (word as u8 % CONTINUES) + CONTINUES).into());
            word >>= DIGIT_BITS;
        }
        text.push((FIRST_CHARACTER + word as u8).into());
    }
    text
}

fn decode_words(text: &str) -> impl Iterator<Item = u32> {
    let is_last = |byte: &u8| byte - FIRST_CHARACTER < CONTINUES;
    let add_digit =
        |word: u32, byte: &u8| word << DIGIT_BITS | u32::from((byte - FIRST_CHARACTER) % CONTINUES);
    let words = text.as_bytes().split_inclusive(is_last);
    words.map(move |digits| digits.iter().rev().fold(0, add_digit).wrapping_sub(1))
}

struct Decoded {
    function: u32,
    /// The position of each exit, and the registers that receive its values.
    exits: Vec<(usize, Vec<u32>)>,
    /// The initial registers, which hold the constants.
    registers: Vec<Value>,
    code: Vec<u32>,
}

impl Decoded {
    fn new(text: &str) -> Decoded {
        let mut words = decode_words(text);
        let mut next = || words.next().unwrap_or(0);
        let function = next();
        let exits =
            (0..next()).map(|_| (next() as usize, (0..next()).map(|_| next()).collect())).collect();
        let mut registers = vec![Value::UNDEFINED; next() as usize];
        for _ in 0..next() {
            let register = next() as usize;
            registers[register] = Value::from_bits(u64::from(next()) << 32 | u64::from(next()));
        }
        Decoded { function, exits, registers, code: words.collect() }
    }
}

/// The generic version of one function.
pub struct Fallback {
    text: &'static str,
    library: &'static [Entry],
    decoded: OnceLock<Decoded>,
}

impl Fallback {
    pub const fn new(text: &'static str, library: &'static [Entry]) -> Fallback {
        Fallback { text, library, decoded: OnceLock::new() }
    }

    /// Finishes the activation from exit number `exit`, at which `values` are live.
    #[cold]
    #[inline(never)]
    pub fn resume(&self, exit: u32, values: &[Value], w: &mut State) -> Value {
        self.resume_with(&[], exit, values, w)
    }

    /// As [`Fallback::resume`], for a function that reads its `arguments` from a slice.
    #[cold]
    #[inline(never)]
    pub fn resume_with(
        &self,
        arguments: &[Value],
        exit: u32,
        values: &[Value],
        w: &mut State,
    ) -> Value {
        let decoded = self.decoded.get_or_init(|| Decoded::new(self.text));
        w.note_exit(decoded.function, exit);
        let (position, targets) = &decoded.exits[exit as usize];
        let mut registers = decoded.registers.clone();
        targets.iter().zip(values).for_each(|(target, value)| registers[*target as usize] = *value);
        let size = size_of_val(&registers[..]);
        let region = w.heap.region();
        let mut activation =
            Activation { decoded, library: self.library, arguments, registers, region };
        w.as_if_on_stack(size, |w| {
            let result = activation.run(*position, w);
            w.collect_returning(activation.region, result)
        })
    }
}

struct Activation<'a> {
    decoded: &'a Decoded,
    library: &'static [Entry],
    arguments: &'a [Value],
    /// Each is a root of every collection, so none is ever stale.
    registers: Vec<Value>,
    region: Region,
}

impl Activation<'_> {
    fn run(&mut self, mut position: usize, w: &mut State) -> Value {
        let code = &self.decoded.code[..];
        let mut operands = Vec::new();
        loop {
            let words = &code[position + 1..];
            let register = |index: usize| self.registers[words[index] as usize];
            position = match OPCODES[code[position] as usize] {
                Opcode::Jump => {
                    let count = words[1] as usize;
                    operands.clear();
                    operands.extend((2..2 + count).map(register));
                    for (target, value) in words[2 + count..].iter().zip(&operands) {
                        self.registers[*target as usize] = *value;
                    }
                    words[0] as usize
                }
                Opcode::Branch if register(0) == Value::TRUE => position + 3,
                Opcode::Branch => words[1] as usize,
                Opcode::Match => {
                    let (cases, _) = words[3..][..words[2] as usize * 2].as_chunks::<2>();
                    let key = register(0).raw() as i64;
                    let found =
                        cases.binary_search_by_key(&key, |[key, _]| key.cast_signed().into());
                    found.map_or(words[1], |index| cases[index][1]) as usize
                }
                Opcode::Return => return register(0),
                Opcode::Fail => return Value::UNDEFINED,
                Opcode::Unwind => {
                    w.unwind(words[0], words[1]);
                    position + 3
                }
                Opcode::Move => {
                    self.registers[words[0] as usize] = register(1);
                    position + 3
                }
                Opcode::SetScopes => {
                    fast::set_scopes(register(0), register(1), w);
                    position + 3
                }
                opcode => {
                    let count = words[4] as usize;
                    operands.clear();
                    operands.extend((5..5 + count).map(register));
                    self.registers[words[2] as usize] =
                        self.execute(opcode, words[0], words[1], &operands, w);
                    if w.interrupted() && words[3] != NO_HANDLER {
                        words[3] as usize
                    } else {
                        position + 6 + count
                    }
                }
            };
        }
    }

    #[inline(always)]
    #[expect(clippy::unit_arg, reason = "`unit` gives an operation without a result one row")]
    fn execute(
        &mut self,
        opcode: Opcode,
        first: u32,
        second: u32,
        operands: &[Value],
        w: &mut State,
    ) -> Value {
        let whole = |number: i64| Value::real(number as f64);
        let unit = |()| Value::UNDEFINED;
        let is_set = second != 0;
        let point =
            ResumePoint { function: self.decoded.function, point: first, with_depth: second };
        match opcode {
            Opcode::Argument => super::arg(self.arguments, first as usize),
            Opcode::ArgumentCount => whole(self.arguments.len() as i64),
            Opcode::ArgumentArray => Value::array(self.arguments, w),
            Opcode::TakeResumePoint => whole(w.take_resume_point().into()),
            Opcode::CurrentSelf => w.this,
            Opcode::CurrentOther => w.other,
            Opcode::GlobalScope => w.globals(),
            Opcode::Literal => w.text(Name(first)),
            Opcode::LargeInt64 => {
                w.heap.int64((u64::from(first) << 32 | u64::from(second)).cast_signed())
            }
            Opcode::Function => w.script(first),
            Opcode::Import => w.import(first),

            Opcode::GetGlobal if is_set => w.global_or_undefined(first),
            Opcode::GetGlobal => w.global(first),
            Opcode::SetGlobal => unit(operands[0].store_global(first, w)),
            Opcode::GetStatic => w.static_variable(first, second),
            Opcode::GetStaticOrUndefined => w.static_or_undefined(first, second),
            Opcode::SetStatic => unit(operands[0].store_static(first, second, w)),
            Opcode::GetMember if is_set => operands[0].get_or_undefined(Name(first), w),
            Opcode::GetMember => operands[0].get(Name(first), w),
            Opcode::SetMember => unit(operands[0].set(Name(first), operands[1], w)),
            Opcode::GetElement if is_set => operands[0].at_or_undefined(operands[1], w),
            Opcode::GetElement => operands[0].at(operands[1], w),
            Opcode::SetElement => unit(operands[0].set_at(operands[1], operands[2], w)),
            Opcode::SetElementOrCreate => operands[0].set_at_or_new(operands[1], operands[2], w),
            Opcode::NewArray => Value::array(operands, w),
            Opcode::NewStruct => Classes { first, count: 1, slots: 0 }.make(operands, w),

            Opcode::Arithmetic => {
                Arithmetic::ALL[first as usize].apply(operands[0], operands[1], w)
            }
            Opcode::Bitwise => Bitwise::ALL[first as usize].apply(operands[0], operands[1], w),
            Opcode::Compare => {
                let op = Comparison::ALL[first as usize];
                Value::bool(op.apply(operands[0], operands[1], select_dialect(is_set), w))
            }
            Opcode::Negate => operands[0].negated(w),
            Opcode::Truth => Value::bool(operands[0].truth(select_dialect(is_set), w)),
            Opcode::True => Value::TRUE,
            Opcode::Not => Value::bool(operands[0] == Value::FALSE),
            Opcode::Xor => Value::bool(operands[0] != operands[1]),
            Opcode::IsUndefined => Value::bool(operands[0].is_undefined()),
            Opcode::CaseNumber => whole(fast::case_number(operands[0], is_set, w)),
            Opcode::AtMost => Value::bool(operands[0].raw() <= first.into()),

            Opcode::Call => w.run(w.context.functions + first, operands),
            Opcode::Construct => w.script(first).construct(operands, w),
            Opcode::CallLibrary => self.library[first as usize](operands, w),
            Opcode::CallHost => State::call_host(first, operands, w),
            Opcode::CallValue => operands[0].call(&operands[1..], w),
            Opcode::CallUsing => operands[0].call_using(&operands[1..], w),
            Opcode::CallMethod => operands[0].call_method(Name(first), &operands[1..], w),
            Opcode::New => operands[0].construct(&operands[1..], w),
            Opcode::Detach => operands[0].detach(w),

            Opcode::WithBegin => unit(operands[0].with_begin(w)),
            Opcode::WithNext => Value::bool(w.with_next()),
            Opcode::WithEnd => unit(w.with_end()),
            Opcode::Catch => w.catch(),
            Opcode::CatchPacked => w.catch_packed(),
            Opcode::CatchUnread => w.catch_unread(),
            Opcode::Wait => unit(operands[0].wait(w)),
            Opcode::IsSuspending => Value::bool(w.suspending()),
            Opcode::SaveFrame => point.save(operands, w),
            Opcode::Fork => unit(point.fork(operands, w)),
            Opcode::Safepoint if w.needs_pause(&self.region) => {
                unit(w.collect(&mut self.region, &mut self.registers))
            }

            Opcode::DispatchClass => whole(fast::dispatch_class(operands[0], Name(first), w)),
            Opcode::CalleeKey => whole(match *operands {
                [callee, receiver] => fast::member_callee_key(callee, receiver, w),
                _ => fast::callee_key(operands[0], w),
            }),
            Opcode::BoundScope => fast::bound_scope(operands[0], w),
            Opcode::OtherInMethod => fast::other_in_method(operands[0], operands[1], operands[2]),
            Opcode::StaticsReady => Value::bool(fast::has_statics(first, w)),
            _ => Value::UNDEFINED,
        }
    }
}
