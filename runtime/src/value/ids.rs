//! The indexes of a world's programs, functions and classes.
//!
//! A program's code numbers its own functions and classes from 0, as plain `u32` constants. Adding
//! such a number to the id of the program's first one gives the id.

use std::marker::PhantomData;
use std::ops::{Add, Range};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// Its index in the table of its kind.
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The number that gives this id when it is added to `first`. It wraps around.
            #[inline(always)]
            pub const fn offset_from(self, first: $name) -> u32 {
                self.0.wrapping_sub(first.0)
            }
        }

        impl Add<u32> for $name {
            type Output = $name;

            #[inline(always)]
            fn add(self, offset: u32) -> $name {
                $name(self.0 + offset)
            }
        }

        impl Id for $name {
            fn from_number(number: u32) -> $name {
                $name(number)
            }

            fn to_number(self) -> u32 {
                self.0
            }
        }
    )*};
}

ids! {
    /// A linked program. Its id is never reused.
    ProgramId
    /// A function of a program, of the library or of the host.
    FunctionId
    /// The layout of some structs.
    ClassId
}

pub trait Id: Copy {
    fn from_number(number: u32) -> Self;
    fn to_number(self) -> u32;
}

/// Consecutive ids, since `Range` iterates only over the standard library's types.
#[derive(Clone)]
pub struct IdRange<T>(Range<u32>, PhantomData<T>);

impl<T: Id> IdRange<T> {
    pub fn new(first: T, count: usize) -> IdRange<T> {
        IdRange(first.to_number()..first.to_number() + count as u32, PhantomData)
    }

    pub fn start(&self) -> T {
        T::from_number(self.0.start)
    }

    pub fn includes(&self, id: T) -> bool {
        self.0.contains(&id.to_number())
    }

    pub fn into_numbers(self) -> Range<u32> {
        self.0
    }
}

impl<T: Id> Iterator for IdRange<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next().map(T::from_number)
    }
}

impl<T: Id> DoubleEndedIterator for IdRange<T> {
    fn next_back(&mut self) -> Option<T> {
        self.0.next_back().map(T::from_number)
    }
}
