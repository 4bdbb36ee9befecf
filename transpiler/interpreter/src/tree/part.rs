//! How one closure does the work of several: a *user*, such as an assignment, is compiled anew for
//! each common *part* that can give it a value.

use super::block::{Flow, Line, checked};
use super::frame::Frame;
use super::{Node, node};

/// An expression that lies inside a node. `T` is a value or a `bool`.
pub trait Part<T>: Send + Sync + 'static {
    /// Whether it has no child node, and so no effect.
    const FLAT: bool;

    /// A flat part's usual case, which calls nothing and cannot fail. A node that needs no more
    /// saves no registers.
    fn peek(&self, f: &Frame<'_>) -> Option<T>;

    fn run(&self, f: &mut Frame<'_>) -> T;

    #[cold]
    #[inline(never)]
    fn run_out_of_line(&self, f: &mut Frame<'_>) -> T {
        self.run(f)
    }
}

impl<T: 'static> Part<T> for Node<T> {
    const FLAT: bool = false;

    fn peek(&self, _: &Frame<'_>) -> Option<T> {
        None
    }

    #[inline(always)]
    fn run(&self, f: &mut Frame<'_>) -> T {
        self(f)
    }
}

/// A node that computes a part itself and then does something with the result.
pub trait User<T: 'static>: Sized {
    type Output;

    fn build<P: Part<T>>(self, part: P) -> Node<Self::Output>;

    /// For a part that is a node already.
    fn adopt(self, part: Node<T>) -> Node<Self::Output> {
        self.build(part)
    }
}

/// The user that only gives the result.
pub struct Give;

impl<T: 'static> User<T> for Give {
    type Output = T;

    fn build<P: Part<T>>(self, part: P) -> Node<T> {
        node(move |f| match P::FLAT {
            true => part.peek(f).unwrap_or_else(|| part.run_out_of_line(f)),
            false => part.run(f),
        })
    }

    fn adopt(self, part: Node<T>) -> Node<T> {
        part
    }
}

/// What a statement does once its expression has given a result.
pub trait Action<T>: Send + Sync + 'static {
    fn line(&self) -> Line;
    fn take(&self, result: T, f: &mut Frame<'_>) -> Flow;
}

/// The user for an [`Action`].
pub struct Statement<A>(pub A);

impl<T: 'static, A: Action<T>> User<T> for Statement<A> {
    type Output = Flow;

    fn build<P: Part<T>>(self, part: P) -> Node<Flow> {
        let Statement(action) = self;
        node(move |f| match P::FLAT {
            true => match part.peek(f) {
                Some(result) => action.take(result, f),
                None => act_in_full(&action, &part, f),
            },
            false => action.take(checked!(f, action.line(), part.run(f)), f),
        })
    }
}

/// [`Part`] as an object, so that the unusual case is compiled once for each user and each part,
/// and not for each pair.
trait AnyPart<T> {
    fn evaluate(&self, f: &mut Frame<'_>) -> T;
}

impl<T, P: Part<T>> AnyPart<T> for P {
    fn evaluate(&self, f: &mut Frame<'_>) -> T {
        self.run_out_of_line(f)
    }
}

#[cold]
#[inline(never)]
fn act_in_full<T>(action: &impl Action<T>, part: &dyn AnyPart<T>, f: &mut Frame<'_>) -> Flow {
    action.take(checked!(f, action.line(), part.evaluate(f)), f)
}

/// Evaluates `$body` with `$name` bound to the first of these kinds of part that fits an
/// expression, or else to a node.
macro_rules! with_part {
    ($compiler:expr, $expr:expr, [$($kind:ty),*], |$name:ident| $body:expr) => {
        $(if let Some($name) = <$kind as $crate::tree::operand::Leaf>::of($expr, $compiler) {
            $body
        } else)* {
            let $name = $compiler.value($expr);
            $body
        }
    };
}

/// Gives `$user` the `$part` for an operator, whose number is one of those listed.
macro_rules! use_operator {
    ($user:expr, $part:ident, $op:expr, [$($number:literal)*], $left:expr, $right:expr) => {
        match $op as usize {
            $($number => $user.build($part::<$number, _, _>($left, $right)),)*
            _ => unreachable!("the caller lists every operator that it passes"),
        }
    };
}

pub(super) use {use_operator, with_part};
