//! This module encodes the column `tags` of the games Parquet file, which is a map from each tag's name to its value.
//!
//! The column has most of the file's texts, and the general Parquet writer would hash every one. But a game nearly always
//! has the same names as the game before it, and often the same values. So this encoder first compares each text with
//! the one in the same place of the previous game.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use plyscan_engine::chess::Tags;

use super::column_chunk::{Pages, index_bytes, levels, write_varint};

/// Parquet's definition level of a map without entries. The level is 1 more for a name, and 2 more for a value.
const EMPTY_MAP: u8 = 1;

#[derive(Default)]
pub struct TagsEncoder<'a> {
    names: TextEncoder<'a>,
    values: TextEncoder<'a>,
    /// The number of tags of each game.
    counts: Vec<u32>,
}

impl<'a> TagsEncoder<'a> {
    /// Makes an encoder with room for so many games. A usual game has two values that no other has.
    pub fn with_capacity(games: usize) -> TagsEncoder<'a> {
        let mut encoder = TagsEncoder::default();
        encoder.values.index_by_text.reserve(2 * games);
        encoder
    }

    pub fn push(&mut self, tags: &'a Tags) {
        self.counts.push(tags.iter().len() as u32);
        for (place, (name, value)) in tags.iter().enumerate() {
            self.names.push(place, name);
            self.values.push(place, value);
        }
    }

    /// Returns the pages of the map's two leaf columns: the names, and then the values.
    pub fn finish(self) -> [Pages; 2] {
        let counts = &self.counts;
        // The repetition level is 0 at a game's first tag, and 1 at the others. A game without tags takes one level.
        let repetition = levels(counts.iter().flat_map(|&count| [(0, 1), (1, count.saturating_sub(1))]));
        let levels_of = |games: &[u32]| games.iter().map(|&count| count.max(1)).sum::<u32>();
        [(self.names, EMPTY_MAP + 1), (self.values, EMPTY_MAP + 2)].map(|(texts, present)| {
            let alike = counts.chunk_by(|&a, &b| (a == 0) == (b == 0));
            let definition = levels(
                alike.map(|games| (if games[0] == 0 { EMPTY_MAP } else { present }, levels_of(games))),
            );
            let mut data = [&repetition[..], &definition].concat();
            texts.write_indices(&mut data);
            Pages {
                entries: texts.index_by_text.len() as u32,
                dictionary: texts.dictionary,
                data,
                values: levels_of(counts),
                rows: counts.len() as u32,
                statistics: None,
            }
        })
    }
}

/// Compares two texts. Most are so short that a call of `memcmp` would take longer than the comparison.
#[inline(always)]
fn is_same(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            4..=8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            9..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
            _ => a == b,
        }
}

/// The dictionary and the indices of one leaf column.
#[derive(Default)]
struct TextEncoder<'a> {
    index_by_text: HashMap<&'a str, u32>,
    /// The distinct texts in Parquet's PLAIN encoding.
    dictionary: Vec<u8>,
    indices: Vec<u32>,
    /// The last text in each place of a game's tags, with its index.
    previous: Vec<(&'a str, u32)>,
}

impl<'a> TextEncoder<'a> {
    /// Appends a text. `place` counts the game's tags before it.
    #[inline(always)]
    fn push(&mut self, place: usize, text: &'a str) {
        if let Some(&(previous, index)) = self.previous.get(place)
            && is_same(previous, text)
        {
            return self.indices.push(index);
        }
        let next_index = self.index_by_text.len() as u32;
        let index = match self.index_by_text.entry(text) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.dictionary.extend((text.len() as u32).to_le_bytes());
                self.dictionary.extend_from_slice(text.as_bytes());
                *new.insert(next_index)
            }
        };
        self.indices.push(index);
        match self.previous.get_mut(place) {
            Some(previous) => *previous = (text, index),
            None => self.previous.push((text, index)),
        }
    }

    /// Writes the indices as one literal run, which Parquet counts in groups of eight.
    fn write_indices(&self, out: &mut Vec<u8>) {
        let (width, groups) = (index_bytes(self.index_by_text.len()), self.indices.len().div_ceil(8));
        out.push(8 * width as u8);
        write_varint((groups as u32) << 1 | 1, out);
        let end = out.len() + 8 * groups * width;
        match width {
            1 => out.extend(self.indices.iter().map(|&index| index as u8)),
            2 => out.extend(self.indices.iter().flat_map(|&index| (index as u16).to_le_bytes())),
            _ => self.indices.iter().for_each(|index| out.extend_from_slice(&index.to_le_bytes()[..width])),
        }
        out.resize(end, 0);
    }
}
