//! This module builds and reads the material index, which finds endgames by their piece counts without replay.
//!
//! For each [`MaterialKey`] of at most [`MOST_LISTED_PIECES`] pieces, the index lists all games of a segment that have
//! that material at some ply.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use plyscan_engine::chess::{MaterialKey, MoveWord, Planes};

use crate::Result;
use crate::corpus::format::part::Part;
use crate::corpus::format::records::PackedGame;
use crate::corpus::{Morsel, Segment};

/// The most pieces, kings included, in an indexed material. The format guarantees that every material up to this size
/// is listed.
pub const MOST_LISTED_PIECES: usize = 10;

/// The record of one material in the index. The records are sorted by material key.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ListedMaterial {
    pub key: MaterialKey,
    /// The start of this material's ascending list of games in the part `materials.games`, counted in games.
    first: u32,
    len: u32,
}

/// The data of the material index for some consecutive games.
#[derive(Default)]
pub struct MaterialLists {
    games: u32,
    /// Each material that a game reaches, with that game's index, in the order of the games.
    entries: Vec<(MaterialKey, u32)>,
}

impl MaterialLists {
    /// Adds a game, given its moves and its final board. The moves are undone from the end until too many pieces are on
    /// the board.
    #[inline(always)]
    pub fn push(&mut self, words: &[MoveWord], last: Planes) {
        let (mut board, mut is_new) = (last, true);
        let mut backwards = words.iter().rev();
        // No material occurs twice in a game, because a capture or a promotion cannot be reversed.
        while board.occupied().count() <= MOST_LISTED_PIECES {
            if is_new {
                self.entries.push((MaterialKey::from_planes(&board), self.games));
            }
            let Some(word) = backwards.next() else { break };
            board ^= *word.delta();
            is_new = word.is_capture() || word.is_promotion();
        }
        self.games += 1;
    }

    pub fn append(&mut self, later: MaterialLists) {
        self.entries.extend(later.entries.into_iter().map(|(key, game)| (key, self.games + game)));
        self.games += later.games;
    }

    /// Returns the contents of the parts `materials` and `materials.games`.
    pub fn finish(self) -> (Vec<ListedMaterial>, Vec<PackedGame>) {
        let mut lists = foldhash::HashMap::<MaterialKey, Vec<PackedGame>>::default();
        for (key, game) in self.entries {
            lists.entry(key).or_default().push(PackedGame::new(game));
        }
        let (mut listed, mut games) = (Vec::new(), Vec::new());
        for (key, list) in BTreeMap::from_iter(lists) {
            listed.push(ListedMaterial { key, first: games.len() as u32, len: list.len() as u32 });
            games.extend(list);
        }
        (listed, games)
    }
}

impl Segment {
    /// Returns the listed materials, which are empty if the segment has no material index.
    pub fn materials(&self) -> Result<&[ListedMaterial]> {
        self.part(Part::Materials).all()
    }

    /// Fails if the segment has a material index that differs from `lists`, which must cover all its games.
    pub(crate) fn verify_materials(&self, lists: MaterialLists) -> Result<()> {
        let (stored, stored_games) = (self.materials()?, self.part(Part::GamesByMaterial).all()?);
        let (listed, games) = lists.finish();
        if stored.is_empty() || (listed == stored && games == stored_games) {
            return Ok(());
        }
        Err(self.part(Part::Materials).damaged("its material index does not fit its games"))
    }
}

impl Morsel {
    /// Returns the indices of the morsel's games that have this material at some ply.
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
