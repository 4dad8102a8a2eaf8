//! The material index: for each census of few pieces, the games of a segment that have it at some ply.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};

use super::part::Part;
use super::records::PackedGame;
use super::{Morsel, Segment};
use crate::Result;
use crate::chess::{MaterialKey, MoveWord, Planes};

/// With the kings. Every census of at most so many is listed, which is part of the format.
pub const MOST_LISTED_PIECES: usize = 10;

/// They are sorted by census.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ListedMaterial {
    pub census: MaterialKey,
    /// Its games, which rise, among those of all lists.
    first: u32,
    len: u32,
}

/// What the index holds of some consecutive games.
#[derive(Default)]
pub struct MaterialLists {
    games: u32,
    /// By rising game.
    entries: Vec<(MaterialKey, u32)>,
}

impl MaterialLists {
    /// Adds a game, by its moves and its last board.
    #[inline(always)]
    pub fn push(&mut self, words: &[MoveWord], last: Planes) {
        let (mut board, mut is_new) = (last, true);
        let mut backwards = words.iter().rev();
        // No census comes back, as pieces and pawns only get fewer.
        while board.occupied().count() <= MOST_LISTED_PIECES {
            if is_new {
                self.entries.push((MaterialKey::of(&board), self.games));
            }
            let Some(word) = backwards.next() else { break };
            board ^= *word.delta();
            is_new = word.is_capture() || word.officer_change() != 0;
        }
        self.games += 1;
    }

    pub fn append(&mut self, later: MaterialLists) {
        self.entries.extend(later.entries.into_iter().map(|(census, game)| (census, self.games + game)));
        self.games += later.games;
    }

    /// The two parts.
    pub fn finish(self) -> (Vec<ListedMaterial>, Vec<PackedGame>) {
        let mut lists = foldhash::HashMap::<MaterialKey, Vec<PackedGame>>::default();
        for (census, game) in self.entries {
            lists.entry(census).or_default().push(PackedGame::new(game));
        }
        let (mut listed, mut games) = (Vec::new(), Vec::new());
        for (census, list) in BTreeMap::from_iter(lists) {
            listed.push(ListedMaterial { census, first: games.len() as u32, len: list.len() as u32 });
            games.extend(list);
        }
        (listed, games)
    }
}

impl Segment {
    /// Empty if the segment has no material index.
    pub fn materials(&self) -> Result<&[ListedMaterial]> {
        self.part(Part::Materials).all()
    }

    /// For the lists of all its games.
    pub(super) fn verify_materials(&self, lists: MaterialLists) -> Result<()> {
        let (stored, stored_games) = (self.materials()?, self.part(Part::GamesByMaterial).all()?);
        let (listed, games) = lists.finish();
        if stored.is_empty() || (listed == stored && games == stored_games) {
            return Ok(());
        }
        Err(self.part(Part::Materials).damaged("its material index does not fit its games"))
    }
}

impl Morsel {
    /// The indices of its games that have this material at some ply.
    pub fn games_with(&self, material: &ListedMaterial) -> Result<impl Iterator<Item = usize>> {
        let (part, games) = (self.segment().part(Part::GamesByMaterial), self.range());
        let list: &[PackedGame] =
            part.values(material.first as usize * size_of::<PackedGame>(), material.len as usize)?;
        let from_here = &list[list.partition_point(|game| game.index() < games.start)..];
        let first = games.start;
        let here = from_here.iter().map(|game| game.index()).take_while(move |game| games.contains(game));
        Ok(here.map(move |game| game - first))
    }
}
