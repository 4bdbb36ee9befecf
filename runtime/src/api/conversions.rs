//! The conversions that games want and the library has no use for.

use crate::error::{Error, Fault, Result};
use crate::heap::Array;
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::{FromGml, Int64, IntoGml, exact, narrowed};
use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

/// Makes a type of the game's [`FromGml`] and [`IntoGml`], by way of one that is both already.
///
/// ```
/// use gml2rs_runtime::{Converted, Error, World};
///
/// struct Point { x: f32, y: f32 }
///
/// impl Converted for Point {
///     type Via = [f32; 2];
///
///     fn from_via([x, y]: [f32; 2]) -> Result<Point, Error> { Ok(Point { x, y }) }
///     fn into_via(self) -> [f32; 2] { [self.x, self.y] }
/// }
///
/// let point: Point = World::new().convert(vec![3, 4])?;
/// assert_eq!(point.x.hypot(point.y), 5.0);
/// # Ok::<(), Error>(())
/// ```
pub trait Converted: Sized {
    /// What GML sees.
    type Via: FromGml + IntoGml;

    /// An error's message follows the name of what was wrong, as in "should be a team".
    fn from_via(via: Self::Via) -> std::result::Result<Self, Error>;

    /// The way back.
    fn into_via(self) -> Self::Via;
}

#[diagnostic::do_not_recommend]
impl<T: Converted> FromGml for T {
    fn from_gml(value: Value, w: &mut State) -> Result<T> {
        Ok(T::from_via(FromGml::from_gml(value, w)?)?)
    }

    fn is_nothing(value: Value, w: &State) -> bool {
        T::Via::is_nothing(value, w)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Converted> IntoGml for T {
    const NOTHING: Value = T::Via::NOTHING;

    fn into_gml(self, w: &mut State) -> Result<Value> {
        self.into_via().into_gml(w)
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl FromGml for $integer {
            #[inline]
            fn from_gml(value: Value, w: &mut State) -> Result<Self> {
                narrowed(value, w)
            }
        }

        impl IntoGml for $integer {
            #[inline]
            fn into_gml(self, w: &mut State) -> Result<Value> {
                let too_large = |_| Fault::new(format!("{self} is too large for an int64"));
                Ok(exact(i64::try_from(i128::try_from(self).unwrap_or(i128::MAX)).map_err(too_large)?, w))
            }
        }
    )*};
}

integers!(u8 i8 u16 i16 u64 isize);

impl FromGml for Int64 {
    fn from_gml(value: Value, w: &mut State) -> Result<Int64> {
        i64::from_gml(value, w).map(Int64)
    }
}

impl IntoGml for &String {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        self.as_str().into_gml(w)
    }
}

impl<T: IntoGml + Clone> IntoGml for &[T] {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        self.to_vec().into_gml(w)
    }
}

impl<T: IntoGml, const N: usize> IntoGml for [T; N] {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        Vec::from(self).into_gml(w)
    }
}

impl<T: FromGml, const N: usize> FromGml for [T; N] {
    fn from_gml(value: Value, w: &mut State) -> Result<Self> {
        Vec::from_gml(value, w)?.try_into().map_err(|all: Vec<T>| wrong_length(N, all.len()))
    }
}

fn wrong_length(wanted: usize, length: usize) -> Fault {
    Fault::new(format!("should be an array of length {wanted}, not {length}"))
}

macro_rules! tuples {
    ($($length:literal: $($T:ident $index:tt)*;)*) => {$(
        impl<$($T: IntoGml),*> IntoGml for ($($T,)*) {
            fn into_gml(self, w: &mut State) -> Result<Value> {
                [$(self.$index.into_gml(w)?),*].into_gml(w)
            }
        }

        impl<$($T: FromGml),*> FromGml for ($($T,)*) {
            fn from_gml(value: Value, w: &mut State) -> Result<Self> {
                let array = Array::from_gml(value, w)?;
                let elements: Vec<Value> = w.heap.elements(array).collect();
                if elements.len() != $length {
                    return Err(wrong_length($length, elements.len()));
                }
                Ok(($(crate::vm::convert::element::<$T>(elements[$index], $index, w)?,)*))
            }
        }
    )*};
}

tuples! {
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
}

fn members<T: FromGml, Map: FromIterator<(String, T)>>(value: Value, w: &mut State) -> Result<Map> {
    let object = value.as_object().ok_or_else(|| w.expected("a struct", value))?;
    let named = |(name, member)| (w.heap.str(name).into_owned(), member);
    let members: Vec<_> = w.heap.members(object).map(named).collect();
    let convert = |(name, member): (String, Value)| match T::from_gml(member, w) {
        Ok(member) => Ok((name, member)),
        Err(fault) => Err(fault.prefixed(format_args!("at `{name}` "))),
    };
    members.into_iter().map(convert).collect()
}

pub(super) fn new_struct<Name: AsRef<str>>(
    members: impl IntoIterator<Item = (Name, impl IntoGml)>,
    w: &mut State,
) -> Result<Value> {
    let object = w.heap.new_struct();
    for (name, member) in members {
        let (name, member) = (w.symbol_or_string(name.as_ref())?, member.into_gml(w)?);
        w.set_member(object, name, member)?;
    }
    Ok(object.value())
}

impl<T: FromGml> FromGml for BTreeMap<String, T> {
    fn from_gml(value: Value, w: &mut State) -> Result<Self> {
        members(value, w)
    }
}

impl<T: FromGml, S: BuildHasher + Default> FromGml for HashMap<String, T, S> {
    fn from_gml(value: Value, w: &mut State) -> Result<Self> {
        members(value, w)
    }
}

impl<Name: AsRef<str>, T: IntoGml> IntoGml for BTreeMap<Name, T> {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        new_struct(self, w)
    }
}

/// In the order of the names, so that every run is the same.
impl<Name: AsRef<str> + Ord, T: IntoGml, S> IntoGml for HashMap<Name, T, S> {
    fn into_gml(self, w: &mut State) -> Result<Value> {
        BTreeMap::from_iter(self).into_gml(w)
    }
}
