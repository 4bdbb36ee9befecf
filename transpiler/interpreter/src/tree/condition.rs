//! Nodes and parts that give a Rust `bool`.

use super::frame::{Frame, Near};
use super::operand::{Field, Fixed, Leaf, Operand, Text};
use super::part::{Part, User, use_operator, with_part};
use super::{Compiler, Node, node};
use crate::simple::Number;
use gml2rs_ir::{Comparison, Expr, ExprKind, Logical};
use gml2rs_runtime::abi::{State, Value, fast};

/// `OP` is a [`Comparison`].
struct Compare<const OP: usize, L, R>(L, R);
/// `==` or `!=` with a constant that is no real.
struct Matches<const OP: usize, L, R>(L, R);
struct Truth<O>(O);

const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]
};

impl<const OP: usize, L: Operand, R: Operand> Compare<OP, L, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_reals(&self, left: Value, right: Value, w: &State) -> Option<bool> {
        COMPARISONS[OP].try_reals(self.0.real(left), self.1.real(right), w)
    }
}

impl<const OP: usize, L: Operand, R: Operand> Part<bool> for Compare<OP, L, R> {
    const FLAT: bool = L::FLAT && R::FLAT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn peek(&self, f: &Frame<'_>) -> Option<bool> {
        self.on_reals(self.0.peek(f)?, self.1.peek(f)?, f.w)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(&self, f: &mut Frame<'_>) -> bool {
        let (left, right) = (self.0.run(f), self.1.run(f));
        self.on_reals(left, right, f.w).unwrap_or_else(|| any_comparison::<OP>(left, right, f))
    }
}

impl<const OP: usize, L: Operand, R: Operand> Part<bool> for Matches<OP, L, R> {
    const FLAT: bool = L::FLAT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn peek(&self, f: &Frame<'_>) -> Option<bool> {
        COMPARISONS[OP].try_identical(self.0.peek(f)?, self.1.peek(f)?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(&self, f: &mut Frame<'_>) -> bool {
        let (left, right) = (self.0.run(f), self.1.run(f));
        let quickly = COMPARISONS[OP].try_identical(left, right);
        quickly.unwrap_or_else(|| any_comparison::<OP>(left, right, f))
    }
}

#[cold]
#[inline(never)]
fn any_comparison<const OP: usize>(left: Value, right: Value, f: &mut Frame<'_>) -> bool {
    COMPARISONS[OP].apply(left, right, f.header.dialect, f.w)
}

impl<O: Operand> Part<bool> for Truth<O> {
    const FLAT: bool = O::FLAT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn peek(&self, f: &Frame<'_>) -> Option<bool> {
        fast::try_condition(self.0.peek(f)?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run(&self, f: &mut Frame<'_>) -> bool {
        self.0.run(f).truth(f.header.dialect, f.w)
    }
}

/// The user that gives a test's result, as one link of a chain of `&&` or of `||`.
#[derive(Default)]
struct Link {
    negated: bool,
    /// The result that ends the chain, and the rest of it.
    rest: Option<(bool, Node<bool>)>,
}

impl Link {
    #[inline(always)]
    fn take(&self, holds: bool, f: &mut Frame<'_>) -> bool {
        let result = holds != self.negated;
        match &self.rest {
            Some((decisive, rest)) if result != *decisive => rest(f),
            _ => result,
        }
    }

    #[cold]
    #[inline(never)]
    fn take_in_full(&self, test: &impl Part<bool>, f: &mut Frame<'_>) -> bool {
        self.take(test.run_out_of_line(f), f)
    }
}

impl User<bool> for Link {
    type Output = bool;

    fn build<P: Part<bool>>(self, test: P) -> Node<bool> {
        node(move |f| match P::FLAT {
            true => match test.peek(f) {
                Some(holds) => self.take(holds, f),
                None => self.take_in_full(&test, f),
            },
            false => self.take(test.run(f), f),
        })
    }
}

/// The condition inside any number of `!`, and whether they negate it.
pub fn without_not(mut expr: &Expr) -> (&Expr, bool) {
    let mut negated = false;
    while let ExprKind::Not(operand) = &expr.kind {
        (expr, negated) = (operand, !negated);
    }
    (expr, negated)
}

impl Compiler<'_> {
    /// Builds `user`, with the condition inside it unless that has a logical operator.
    pub fn condition_for<U: User<bool>>(&mut self, expr: &Expr, user: U) -> Node<U::Output> {
        match expr.kind {
            ExprKind::Compare(op, ref left, ref right) => {
                let is_other_constant = op.is_equality() && Number::of(right).is_none();
                with_part!(self, left, [Near, Field], |left| {
                    if is_other_constant && let Some(right) = Text::of(right, self) {
                        use_operator!(user, Matches, op, [0 1], left, right)
                    } else if is_other_constant && let Some(right) = Fixed::of(right, self) {
                        use_operator!(user, Matches, op, [0 1], left, right)
                    } else {
                        with_part!(self, right, [Near, Number], |right| {
                            use_operator!(user, Compare, op, [0 1 2 3 4 5], left, right)
                        })
                    }
                })
            }
            ExprKind::Not(_) | ExprKind::Logical(..) => user.build(self.condition(expr)),
            ExprKind::Truth(ref operand) => {
                with_part!(self, operand, [Near, Field], |operand| user.build(Truth(operand)))
            }
            _ => user.build(Truth(self.value(expr))),
        }
    }

    /// As `condition_for`, for loops, whose nodes are large and whose tests vary little.
    pub fn counting_for<U: User<bool>>(&mut self, expr: &Expr, user: U) -> Node<U::Output> {
        match expr.kind {
            ExprKind::Compare(op, ref left, ref right)
                if let Some(left) = Near::of(left).filter(|_| !op.is_equality()) =>
            {
                with_part!(self, right, [Near, Number], |right| {
                    use_operator!(user, Compare, op, [2 3 4 5], left, right)
                })
            }
            _ => user.build(self.condition(expr)),
        }
    }

    pub fn condition(&mut self, expr: &Expr) -> Node<bool> {
        self.note_node(expr);
        self.chain(expr, None)
    }

    fn chain(&mut self, expr: &Expr, rest: Option<(bool, Node<bool>)>) -> Node<bool> {
        let (test, negated) = without_not(expr);
        match test.kind {
            ExprKind::Logical(Logical::Xor, ref left, ref right) if !negated && rest.is_none() => {
                let (left, right) = (self.condition(left), self.condition(right));
                node(move |f| left(f) != right(f))
            }
            ExprKind::Logical(logical @ (Logical::And | Logical::Or), ref left, ref right)
                if !negated
                    && rest.as_ref().is_none_or(|rest| rest.0 == (logical == Logical::Or)) =>
            {
                self.note_node(right);
                let right = self.chain(right, rest);
                self.chain(left, Some((logical == Logical::Or, right)))
            }
            _ => self.condition_for(test, Link { negated, rest }),
        }
    }
}
