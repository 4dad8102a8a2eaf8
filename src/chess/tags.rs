//! The tag pairs of a game.

use std::fmt::Display;
use std::ops::Range;

/// Tag pairs in their order, with names that are unique whatever their letter case.
#[derive(Clone, Debug, Default)]
pub struct Tags {
    text: String,
    pairs: Vec<Pair>,
    /// The [bits](NameKey::bit) of all names that have been set. Most of the names that are asked for are absent.
    seen: u64,
}

/// Places in the text, where the value follows the name. No game, and no row of a Parquet file, has 4 GiB.
#[derive(Clone, Debug)]
struct Pair {
    key: NameKey,
    start: u32,
    middle: u32,
    end: u32,
}

impl Pair {
    #[inline(always)]
    fn name(&self) -> Range<usize> {
        self.start as usize..self.middle as usize
    }

    #[inline(always)]
    fn value(&self) -> Range<usize> {
        self.middle as usize..self.end as usize
    }
}

/// Equal for equal names, and for few others, so that a search compares little text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct NameKey([u8; 4]);

impl NameKey {
    #[inline(always)]
    fn of(name: &str) -> NameKey {
        let letter = |at: usize| name.as_bytes().get(at).map_or(0, |letter| letter | 0x20);
        NameKey([name.len() as u8, letter(0), letter(1), letter(name.len().wrapping_sub(1))])
    }

    #[inline(always)]
    fn bit(self) -> u64 {
        1 << (u32::from_le_bytes(self.0).wrapping_mul(0x9e37_79b9) >> 26)
    }
}

impl Tags {
    pub fn with_capacity(pairs: usize, bytes: usize) -> Tags {
        Tags { text: String::with_capacity(bytes), pairs: Vec::with_capacity(pairs), seen: 0 }
    }

    #[inline(always)]
    fn index(&self, name: &str) -> Option<usize> {
        let key = NameKey::of(name);
        if self.seen & key.bit() == 0 {
            return None;
        }
        for (index, pair) in self.pairs.iter().enumerate() {
            if pair.key == key {
                let found = &self.text.as_bytes()[pair.name()];
                if found == name.as_bytes() || found.eq_ignore_ascii_case(name.as_bytes()) {
                    return Some(index);
                }
            }
        }
        None
    }

    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&str> {
        self.index(name).map(|index| &self.text[self.pairs[index].value()])
    }

    /// The value, unless it is one of PGN's ways to say "unknown".
    #[inline(always)]
    pub fn known(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|value| !matches!(*value, "" | "?"))
    }

    /// Adds a tag; or gives a present one a new value, and returns the old.
    pub fn set(&mut self, name: &str, value: &str) -> Option<&str> {
        let index = self.index(name);
        let start = self.text.len() as u32;
        self.text.push_str(name);
        let middle = self.text.len() as u32;
        self.text.push_str(value);
        let pair = Pair { key: NameKey::of(name), start, middle, end: self.text.len() as u32 };
        let Some(index) = index else {
            self.seen |= pair.key.bit();
            self.pairs.push(pair);
            return None;
        };
        Some(&self.text[std::mem::replace(&mut self.pairs[index], pair).value()])
    }

    /// Sets a tag if there is a value for it.
    pub fn set_known(&mut self, name: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.set(name, &value.to_string());
        }
    }

    pub fn remove(&mut self, name: &str) {
        if let Some(index) = self.index(name) {
            self.pairs.remove(index);
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.pairs.iter().map(|pair| (&self.text[pair.name()], &self.text[pair.value()]))
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Tags {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Tags {
        let mut tags = Tags::default();
        for (name, value) in pairs {
            tags.set(name, value);
        }
        tags
    }
}

impl PartialEq for Tags {
    fn eq(&self, other: &Tags) -> bool {
        self.iter().eq(other.iter())
    }
}
