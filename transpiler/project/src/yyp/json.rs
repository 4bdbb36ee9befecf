//! Reads the loose JSON of a project's files, to a depth that the stack has room for.

use serde::de::{DeserializeOwned, DeserializeSeed, Error, IgnoredAny, Visitor};
use serde::de::{Deserializer, MapAccess, SeqAccess};

const MAX_DEPTH: usize = 500;

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, json5::Error> {
    // The reader recurses with no limit of its own, even in what `T` skips.
    DepthLimiter(0).deserialize(&mut json5::Deserializer::from_str(text))?;
    json5::from_str(text)
}

/// Accepts any value that is not nested too deeply.
#[derive(Clone, Copy)]
struct DepthLimiter(usize);

impl<'de> DeserializeSeed<'de> for DepthLimiter {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        if self.0 > MAX_DEPTH {
            return Err(Error::custom(format!("nesting depth exceeds the limit of {MAX_DEPTH}")));
        }
        reader.deserialize_any(DepthLimiter(self.0 + 1))
    }
}

macro_rules! accept {
    ($($method:ident($($value:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $value)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for DepthLimiter {
    type Value = ();

    accept! {
        visit_unit(), visit_bool(bool), visit_str(&str), visit_f64(f64),
        visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128)
    }

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("any value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_key::<IgnoredAny>()?.is_some() {
            entries.next_value_seed(self)?;
        }
        Ok(())
    }
}
