//! The loop that runs instructions.
//!
//! A call's locals and operands are on the native stack, and the top operand is in a register.

use super::instruction::{Branch, Op};
use super::{Code, Point};
use crate::access;
use crate::activation::{catch, collection_fails};
use crate::program::Interpreter;
use crate::simple::{Side, any_arithmetic, arithmetic_on_reals, compare_reals};
use gml2rs_ir::{Arithmetic, Missing};
use gml2rs_runtime::abi::{Name, State, Value};

/// A call's slots: its locals, then its operands.
trait Slots: AsMut<[Value]> {
    fn new(count: usize) -> Self;
    fn at(&mut self, index: usize) -> &mut Value;
}

/// `N` is a power of two, so a mask does the work of a bounds check.
impl<const N: usize> Slots for [Value; N] {
    #[inline(always)]
    fn new(_: usize) -> Self {
        [Value::UNDEFINED; N]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&mut self, index: usize) -> &mut Value {
        debug_assert!(index < N);
        &mut self[index % N]
    }
}

impl Slots for Vec<Value> {
    fn new(count: usize) -> Self {
        vec![Value::UNDEFINED; count]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(&mut self, index: usize) -> &mut Value {
        &mut self[index]
    }
}

impl Code {
    #[inline]
    pub fn run(&self, program: &Interpreter, arguments: &[Value], w: &mut State) -> Value {
        match self.slots {
            ..=16 => self.execute::<[Value; 16]>(program, arguments, w),
            17..=128 => self.execute::<[Value; 128]>(program, arguments, w),
            count => w.as_if_on_stack(count * size_of::<Value>(), |w| {
                self.execute::<Vec<Value>>(program, arguments, w)
            }),
        }
    }

    /// Copies a point's locals and then `true`, the result of a forked copy, to the empty stack.
    #[inline]
    fn gather<'s>(&self, point: &Point, slots: &'s mut [Value]) -> &'s [Value] {
        let (locals, stack) = slots.split_at_mut(self.header.locals);
        for (slot, local) in stack.iter_mut().zip(&point.saved) {
            *slot = locals[local.index()];
        }
        stack[point.saved.len()] = Value::TRUE;
        &stack[..=point.saved.len()]
    }

    #[inline(never)]
    fn save(&self, point: &Point, slots: &mut [Value], w: &mut State) -> Value {
        w.save_frame(point.at, &self.gather(point, slots)[..point.saved.len()])
    }

    /// Passes the pending error on from instruction `failed`. Gives its handler, if it has one.
    #[cold]
    fn unwind(&self, failed: usize, w: &mut State) -> Option<usize> {
        let site = self.sites[failed];
        w.unwind(self.header.number, site.line);
        (0..site.withs).for_each(|_| w.with_end());
        site.handler.map(|handler| handler.0 as usize)
    }

    #[inline(never)]
    fn execute<S: Slots>(
        &self,
        program: &Interpreter,
        arguments: &[Value],
        w: &mut State,
    ) -> Value {
        let (header, ops) = (&self.header, &*self.ops);
        let mut slots = S::new(self.slots);
        let mut region = w.heap.region();
        // The operands below `top` end before `free`. The first is a dummy, and never read.
        let (mut next, mut free, mut top) = (0, header.locals, Value::UNDEFINED);

        let resumed = if self.points.is_empty() { 0 } else { w.take_resume_point() };
        if resumed > 0 {
            let point = &self.points[resumed as usize - 1];
            for (local, value) in point.saved.iter().zip(arguments) {
                *slots.at(local.index()) = *value;
            }
            next = point.op + 1;
            if w.interrupted() {
                let Some(handler) = self.unwind(point.op, w) else { return Value::UNDEFINED };
                next = handler;
            } else if !matches!(ops[point.op], Op::Wait(_)) {
                (free, top) = (free + 1, arguments[point.saved.len()]);
            }
        } else if !header.enter(arguments, slots.as_mut(), w) {
            return Value::UNDEFINED;
        }

        loop {
            // Runs until an instruction fails.
            'run: loop {
                macro_rules! local {
                    ($local:expr) => {
                        *slots.at($local.index())
                    };
                }
                macro_rules! push {
                    ($value:expr) => {{
                        let value = $value;
                        *slots.at(free) = top;
                        free += 1;
                        top = value;
                    }};
                }
                // Removes the operand below the top.
                macro_rules! second {
                    () => {{
                        free -= 1;
                        *slots.at(free)
                    }};
                }
                macro_rules! pop {
                    () => {
                        std::mem::replace(&mut top, second!())
                    };
                }
                // The second form tries a short cut that cannot fail.
                macro_rules! checked {
                    ($work:expr) => {{
                        let result = $work;
                        if w.interrupted() {
                            break 'run;
                        }
                        result
                    }};
                    ($short_cut:expr, $work:expr) => {
                        match $short_cut {
                            Some(result) => result,
                            None => checked!($work),
                        }
                    };
                }
                macro_rules! arithmetic {
                    ($left:expr, $op:expr, $right:expr) => {{
                        let (left, right) = ($left, $right);
                        checked!(
                            arithmetic_on_reals($op, left, right),
                            any_arithmetic($op, left.value(), right.value(), w)
                        )
                    }};
                }
                macro_rules! compare {
                    ($left:expr, $op:expr, $right:expr) => {{
                        let (left, right) = ($left, $right);
                        checked!(
                            compare_reals($op, left, right, w),
                            $op.apply(left.value(), right.value(), header.dialect, w)
                        )
                    }};
                }
                macro_rules! branch {
                    ($branch:expr, $outcome:expr) => {{
                        let Branch { when, to } = $branch;
                        if $outcome == when {
                            // Without this hint it becomes a conditional move, which delays
                            // the fetch of the next instruction.
                            std::hint::cold_path();
                            next = to.0 as usize;
                        }
                    }};
                }
                macro_rules! member {
                    ($object:expr, $name:expr, $missing:expr) => {{
                        let object = $object;
                        checked!(
                            w.try_get(object, Name($name.0)),
                            access::member(object, $name, $missing, w)
                        )
                    }};
                }
                macro_rules! set_member {
                    ($object:expr, $name:expr, $value:expr) => {{
                        let (object, name, value) = ($object, Name($name.0), $value);
                        if !w.try_set(object, name, value) {
                            checked!(object.set(name, value, w));
                        }
                    }};
                }
                macro_rules! element {
                    ($array:expr, $missing:expr) => {{
                        let array = $array;
                        checked!(w.try_at(array, top), access::element(array, top, $missing, w))
                    }};
                }
                // Leaves the stack as it is after a push, but for the top.
                macro_rules! call {
                    ($call:expr, $count:expr) => {{
                        *slots.at(free) = top;
                        let end = free + 1;
                        free = end - $count as usize;
                        $call.apply(program, &slots.as_mut()[free..end], w)
                    }};
                }
                macro_rules! collect {
                    () => {
                        if collection_fails(&mut region, &mut slots.as_mut()[..header.locals], w) {
                            break 'run;
                        }
                    };
                }

                let op = &ops[next];
                next += 1;
                match *op {
                    Op::Constant(value) => push!(value),
                    Op::Int64(integer) => push!(w.heap.int64(integer)),
                    Op::String(name) => push!(w.name_text(Name(name.0)).value()),
                    Op::Local(local) => push!(local!(local)),
                    Op::Global(global, missing) => {
                        push!(checked!(w.try_global(global.0), access::global(global, missing, w)));
                    }
                    Op::Static(slot, missing) => {
                        push!(checked!(access::static_variable(header.number, slot, missing, w)));
                    }
                    Op::Scope(scope) => push!(access::scope(scope, w)),
                    Op::Function(function) => push!(w.script(function.0)),
                    Op::Import(import) => push!(w.import(import.0)),
                    Op::Member(name, missing) => top = member!(top, name, missing),
                    Op::Element(missing) => top = element!(second!(), missing),
                    Op::Pop => top = second!(),

                    Op::SetLocal(local) => local!(local) = pop!(),
                    Op::SetGlobal(global) => pop!().store_global(global.0, w),
                    Op::SetStatic(slot) => pop!().store_static(header.number, slot, w),
                    Op::SetMember(name) => set_member!(second!(), name, pop!()),
                    Op::SetElement => {
                        let (index, array, value) = (second!(), second!(), pop!());
                        if !w.try_set_at(array, index, value) {
                            checked!(array.set_at(index, value, w));
                        }
                    }
                    Op::SetElementOrCreate(local, stored) => {
                        let (index, array, value) = (second!(), second!(), pop!());
                        if !w.try_set_at(array, index, value)
                            && let Some(made) = checked!(array.set_at_or_create(index, value, w))
                        {
                            local!(local) = made;
                        } else {
                            next = stored.0 as usize;
                        }
                    }

                    Op::Arithmetic(op) => top = arithmetic!(second!(), op, top),
                    Op::Bitwise(op) => top = checked!(op.apply(second!(), top, w)),
                    Op::Compare(op) => top = Value::bool(compare!(second!(), op, top)),
                    Op::Negate => top = checked!(top.negated(w)),
                    Op::Truth => top = Value::bool(checked!(top.truth(header.dialect, w))),
                    Op::Not => top = Value::bool(top == Value::FALSE),

                    Op::Call(ref call, count) => {
                        top = call!(call, count);
                        if w.interrupted() && !w.suspending() {
                            break;
                        }
                    }
                    Op::Detach => top = checked!(top.detach(w)),
                    Op::SaveIfWaiting(point) => {
                        if w.suspending() {
                            return self.save(&self.points[point.index()], slots.as_mut(), w);
                        }
                    }
                    Op::Wait(point) => {
                        top.wait(w);
                        if !w.suspending() {
                            break;
                        }
                        return self.save(&self.points[point.index()], slots.as_mut(), w);
                    }
                    Op::Fork(point) => {
                        let point = &self.points[point.index()];
                        checked!(w.fork(point.at, self.gather(point, slots.as_mut())));
                        push!(Value::FALSE);
                    }
                    Op::Return => {
                        let mut result = [top];
                        if collection_fails(&mut region, &mut result, w) {
                            break;
                        }
                        return result[0];
                    }

                    Op::Jump(to) => next = to.0 as usize,
                    Op::JumpIf(branch) => {
                        branch!(branch, checked!(pop!().truth(header.dialect, w)));
                    }
                    Op::Repeat(to) => {
                        collect!();
                        next = to.0 as usize;
                    }
                    Op::WithBegin(to) => {
                        checked!(pop!().with_begin(w));
                        next = to.0 as usize;
                    }
                    Op::WithNext(body) => {
                        collect!();
                        branch!(Branch { when: true, to: body }, w.with_next_inline());
                    }
                    Op::WithEnd => w.with_end(),
                    Op::Catch(local, form) => local!(local) = checked!(catch(form, w)),

                    Op::SetLocalConstant(local, value) => local!(local) = value,
                    Op::TwoLocals(first, second) => {
                        push!(local!(first));
                        push!(local!(second));
                    }
                    Op::Run(ref call, count) => {
                        checked!(call!(call, count));
                        top = second!();
                    }
                    Op::UpdateLocal(local, op, number) => {
                        local!(local) = arithmetic!(local!(local), op, number);
                    }
                    Op::StepAndRepeat(local, number, to) => {
                        local!(local) = arithmetic!(local!(local), Arithmetic::Add, number);
                        collect!();
                        next = to.0 as usize;
                    }
                    Op::ArithmeticLocal(op, right) => top = arithmetic!(top, op, local!(right)),
                    Op::ArithmeticNumber(op, right) => top = arithmetic!(top, op, right),
                    Op::NumberArithmetic(left, op) => top = arithmetic!(left, op, top),
                    Op::LocalArithmeticLocal(left, op, right) => {
                        push!(arithmetic!(local!(left), op, local!(right)));
                    }
                    Op::LocalArithmeticNumber(left, op, right) => {
                        push!(arithmetic!(local!(left), op, right));
                    }
                    Op::JumpCompare(op, branch) => branch!(branch, compare!(second!(), op, pop!())),
                    Op::JumpCompareNumber(op, right, branch) => {
                        branch!(branch, compare!(pop!(), op, right));
                    }
                    Op::JumpLocalCompareLocal(left, op, right, branch) => {
                        branch!(branch, compare!(local!(left), op, local!(right)));
                    }
                    Op::JumpLocalCompareNumber(left, op, right, branch) => {
                        branch!(branch, compare!(local!(left), op, right));
                    }
                    Op::JumpLocalCompareString(left, op, right, branch) => {
                        let right = w.name_text(Name(right.0)).value();
                        branch!(branch, checked!(op.apply(local!(left), right, header.dialect, w)));
                    }
                    Op::LocalMember(object, name) => {
                        push!(member!(local!(object), name, Missing::Error));
                    }
                    Op::ScopeMember(scope, name) => {
                        push!(member!(access::scope(scope, w), name, Missing::Error));
                    }
                    Op::SetScopeMember(scope, name) => {
                        set_member!(access::scope(scope, w), name, pop!());
                    }
                    Op::LocalElement(array) => top = element!(local!(array), Missing::Error),
                }
            }
            let Some(handler) = self.unwind(next - 1, w) else { return Value::UNDEFINED };
            (next, free) = (handler, header.locals);
        }
    }
}
