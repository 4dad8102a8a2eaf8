//! This module deserializes the numbers and lists in the JSON of Lichess and Chess.com.
//!
//! The types are lenient, because a tool such as pandas may have rewritten integers as floats or strings, and put nulls
//! in lists.

use std::fmt;
use std::marker::PhantomData;

use plyscan_engine::pgn::limits;
use serde::de::{self, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A whole number that may be written as `1605`, `1605.0` or `"1605"`.
#[derive(Clone, Copy)]
pub struct Whole(pub i32);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Whole, D::Error> {
        deserializer.deserialize_any(WholeVisitor)
    }
}

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = Whole;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Whole, E> {
        number.try_into().map(Whole).map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Whole, E> {
        number.try_into().map(Whole).map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Whole, E> {
        self.visit_i64(number.round() as i64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Whole, E> {
        self.visit_f64(text.parse().map_err(E::custom)?)
    }
}

/// A list with an item for each ply. It keeps no more items than the longest game has plies.
pub struct ByPly<T>(Vec<Option<T>>);

impl<T> ByPly<T> {
    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index)?.as_ref()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByPly<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<ByPly<T>, D::Error> {
        deserializer.deserialize_seq(ByPlyVisitor(PhantomData))
    }
}

struct ByPlyVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByPlyVisitor<T> {
    type Value = ByPly<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<ByPly<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
            if items.len() == limits::PLIES {
                while list.next_element::<IgnoredAny>()?.is_some() {}
                break;
            }
        }
        Ok(ByPly(items))
    }
}
