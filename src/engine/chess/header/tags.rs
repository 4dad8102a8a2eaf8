//! This module defines the tag pairs of a game.
//!
//! Every game that is read has its tags set and looked up many times. So [`Tags`] keeps all names and values in one
//! string, and most lookups of an absent name end at a 64-bit Bloom filter. The string only grows: a replaced or
//! removed value stays in it.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::Range;

use shakmaty::Color;

/// Tag pairs in their order, with names that are unique whatever their letter case.
#[derive(Clone, Debug, Default)]
pub struct Tags {
    text: String,
    pairs: Vec<Pair>,
    /// A Bloom filter with the [bit](NameKey::bit) of each name that has been set. Most of the names that are asked for
    /// are absent.
    seen: u64,
    /// The size of all names and values that have been set.
    bytes: usize,
}

/// The location of one tag in the text, in bytes. A `u32` suffices, as no game and no row of a Parquet file has 4 GiB.
#[derive(Clone, Debug)]
struct Pair {
    key: NameKey,
    name: Range<u32>,
    value: Range<u32>,
}

impl Pair {
    #[inline(always)]
    fn new(key: NameKey, name: Range<usize>, value: Range<usize>) -> Pair {
        Pair { key, name: name.start as u32..name.end as u32, value: value.start as u32..value.end as u32 }
    }

    #[inline(always)]
    fn name(&self) -> Range<usize> {
        self.name.start as usize..self.name.end as usize
    }

    #[inline(always)]
    fn value(&self) -> Range<usize> {
        self.value.start as usize..self.value.end as usize
    }
}

/// A fingerprint of a name that ignores letter case. Few different names share one, so a search compares little text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct NameKey([u8; 4]);

impl NameKey {
    #[inline(always)]
    fn new(name: &[u8]) -> NameKey {
        let letter = |at: usize| name.get(at).map_or(0, |letter| letter | 0x20);
        NameKey([name.len() as u8, letter(0), letter(1), letter(name.len().wrapping_sub(1))])
    }

    #[inline(always)]
    fn bit(self) -> u64 {
        1 << (u32::from_le_bytes(self.0).wrapping_mul(0x9e37_79b9) >> 26)
    }
}

impl Tags {
    pub fn with_capacity(pairs: usize, bytes: usize) -> Tags {
        Tags { text: String::with_capacity(bytes), pairs: Vec::with_capacity(pairs), ..Tags::default() }
    }

    /// Starts without tags, but with a copy of a text in which [`Tags::add_from_text`] can point them out.
    pub(crate) fn with_text(text: &str, pairs: usize) -> Tags {
        Tags { text: text.to_owned(), pairs: Vec::with_capacity(pairs), ..Tags::default() }
    }

    /// Adds the tag whose name and value are these ranges of the text, which must lie between its characters. Returns
    /// false, and adds nothing, if there is a tag of that name.
    #[inline(always)]
    pub(crate) fn add_from_text(&mut self, name: Range<usize>, value: Range<usize>) -> bool {
        let name_bytes = &self.text.as_bytes()[name.clone()];
        if self.index_of_bytes(name_bytes).is_some() {
            return false;
        }
        let key = NameKey::new(name_bytes);
        self.seen |= key.bit();
        self.bytes += name.len() + value.len();
        self.pairs.push(Pair::new(key, name, value));
        true
    }

    #[inline(always)]
    fn index(&self, name: &str) -> Option<usize> {
        self.index_of_bytes(name.as_bytes())
    }

    #[inline(always)]
    fn index_of_bytes(&self, name: &[u8]) -> Option<usize> {
        let key = NameKey::new(name);
        if self.seen & key.bit() == 0 {
            return None;
        }
        for (index, pair) in self.pairs.iter().enumerate() {
            if pair.key == key {
                let found = &self.text.as_bytes()[pair.name()];
                if found == name || found.eq_ignore_ascii_case(name) {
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

    /// Returns the value of a tag, unless it is empty or `?`, which are PGN's ways to say "unknown".
    #[inline(always)]
    pub fn known(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|value| !matches!(*value, "" | "?"))
    }

    /// Adds a tag, or replaces the value of one that is present. Returns the old value, if there was one.
    pub fn set(&mut self, name: &str, value: &str) -> Option<&str> {
        let index = self.index(name);
        self.bytes += name.len() + value.len();
        let start = self.text.len();
        self.text.push_str(name);
        let middle = self.text.len();
        self.text.push_str(value);
        let pair = Pair::new(NameKey::new(name.as_bytes()), start..middle, middle..self.text.len());
        let Some(index) = index else {
            self.seen |= pair.key.bit();
            self.pairs.push(pair);
            return None;
        };
        Some(&self.text[std::mem::replace(&mut self.pairs[index], pair).value()])
    }

    /// Sets a tag if there is a value for it.
    pub fn set_known(&mut self, name: &str, value: Option<impl fmt::Display>) {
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

    /// Returns the buffers that hold the tags, so that a caller can prefetch them.
    #[inline]
    pub fn buffers(&self) -> (&[u8], &[impl Sized]) {
        (self.text.as_bytes(), &self.pairs[..])
    }

    /// Returns the size of the names and values in bytes, including those of replaced and removed tags.
    pub fn bytes(&self) -> usize {
        self.bytes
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

/// The number under which FIDE lists a player. Two games with one id have the same player, however they spell the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct FideId(pub NonZeroU32);

impl FideId {
    /// The tags that hold White's id and Black's.
    pub const TAGS: [&str; 2] = ["WhiteFideId", "BlackFideId"];

    /// Reads the digits of an id. Collections write 0 or a dash for a player who has none.
    pub fn read(text: &str) -> Option<FideId> {
        text.trim().parse().ok().map(FideId)
    }

    pub fn from_tags(tags: &Tags, color: Color) -> Option<FideId> {
        let [white, black] = FideId::TAGS;
        FideId::read(tags.get(color.fold_wb(white, black))?)
    }
}

impl fmt::Display for FideId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
