//! This module indexes the games seen so far, so that the original of a duplicate is found in constant time.
//!
//! Games with the same moves form a chain, which is nearly always short. But thousands of players
//! have played the scholar's mate, so only the latest games of a chain are compared. The earlier ones
//! are found by their players' surnames, or by being identical.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use indexmap::IndexSet;
use plyscan_engine::chess::{Game, GameId, PlayerName};
use plyscan_engine::pgn::limits;
use shakmaty::ByColor;

use super::fingerprint::{Fingerprint, moves_hash};

/// The number of candidates of each kind. A game is compared with this many of the latest games that have its moves,
/// and with as many earlier ones that also have its players' surnames.
const COMPARED: usize = 32;

/// The index of a game in [`DuplicateIndex::games`].
type GameIndex = u32;

#[derive(Default)]
pub struct DuplicateIndex {
    games: Vec<IndexedGame>,
    /// The latest game of each chain, keyed by the hash of the moves.
    latest: HashMap<u64, GameIndex>,
    /// The games that are too far back in their chains to be compared, keyed by a hash of the moves and the surnames.
    by_surnames: HashMap<u64, Vec<GameIndex>>,
    /// The games that are too far back in their chains, and the originals of merged copies. The key is the hash of the
    /// moves and the hash of everything else, so only an identical game matches.
    identical: HashMap<(u64, u64), GameIndex>,
    names: IndexSet<Box<str>, RandomState>,
}

struct IndexedGame {
    id: GameId,
    fingerprint: Fingerprint,
    /// The players' names, as indices into [`DuplicateIndex::names`].
    names: ByColor<u32>,
    /// The previous game in this game's chain. For the first of a chain, it is the game itself.
    previous: GameIndex,
    /// An upper bound on the number of tags that the game has once its copies are merged into it.
    max_tags: u32,
}

/// The game that a copy repeats.
pub struct Original {
    pub id: GameId,
    /// Whether the copy may have data that the original lacks.
    pub may_gain: bool,
}

impl DuplicateIndex {
    /// Adds a game without checking whether it is a duplicate.
    pub fn add(&mut self, id: GameId, game: &Game) {
        self.insert(id, game, moves_hash(game), Fingerprint::from_game(game));
    }

    /// Returns the original that the game duplicates, or adds the game under `id` if there is none.
    pub fn find_or_add(&mut self, id: GameId, game: &Game) -> Option<Original> {
        let (moves, fingerprint) = (moves_hash(game), Fingerprint::from_game(game));
        let is_identical = |&index: &GameIndex| self.game(index).fingerprint.whole == fingerprint.whole;
        let identical = self.identical.get(&(moves, fingerprint.whole)).copied();
        if let Some(index) = identical.or_else(|| self.chain(moves).take(COMPARED).find(is_identical)) {
            return Some(Original { id: self.game(index).id, may_gain: false });
        }
        let Some(index) = self.find_original(game, moves, &fingerprint) else {
            self.insert(id, game, moves, fingerprint);
            return None;
        };
        self.identical.insert((moves, fingerprint.whole), index);
        let names = self.intern_names(game).zip(self.game(index).names).map(|(copy, own)| {
            if self.name(copy).letter_count() > self.name(own).letter_count() { copy } else { own }
        });
        let original = &mut self.games[index as usize];
        original.fingerprint.absorb(&fingerprint);
        original.names = names;
        original.max_tags += game.tags.iter().len() as u32;
        Some(Original { id: original.id, may_gain: true })
    }

    /// Returns the earliest game that can absorb this one.
    fn find_original(&self, game: &Game, moves: u64, fingerprint: &Fingerprint) -> Option<GameIndex> {
        let mut candidates: Vec<GameIndex> = self.chain(moves).take(COMPARED).collect();
        if candidates.is_empty() {
            return None;
        }
        let names = ByColor::new_with(|color| PlayerName::read(game.player(color).unwrap_or("")));
        if candidates.len() == COMPARED {
            candidates.extend(
                surname_keys(moves, &names).iter().filter_map(|key| self.by_surnames.get(key)).flatten(),
            );
        }
        candidates.sort_unstable();
        let has_names = names.iter().all(|name| name.word_count() > 0);
        candidates.into_iter().find(|&index| {
            let seen = self.game(index);
            seen.fingerprint.can_merge_with(fingerprint, game.words.len(), has_names)
                && seen.max_tags as usize + game.tags.iter().len() <= limits::TAGS
                && seen.names.iter().zip(&names).all(|(&seen, name)| self.name(seen).agrees_with(name))
        })
    }

    fn insert(&mut self, id: GameId, game: &Game, moves: u64, fingerprint: Fingerprint) {
        let index = self.games.len() as GameIndex;
        let previous = self.latest.insert(moves, index).unwrap_or(index);
        let (names, max_tags) = (self.intern_names(game), game.tags.iter().len() as u32);
        self.games.push(IndexedGame { id, fingerprint, names, previous, max_tags });

        let Some(too_far_back) = self.chain(moves).nth(COMPARED) else { return };
        self.identical.entry((moves, self.game(too_far_back).fingerprint.whole)).or_insert(too_far_back);
        for key in surname_keys(moves, &self.game(too_far_back).names.map(|name| self.name(name))) {
            let games = self.by_surnames.entry(key).or_default();
            if games.len() == COMPARED {
                games.remove(0);
            }
            games.push(too_far_back);
        }
    }

    /// Returns the games with these moves, the latest first.
    fn chain(&self, moves: u64) -> impl Iterator<Item = GameIndex> + use<'_> {
        let previous =
            |&index: &GameIndex| Some(self.game(index).previous).filter(|&previous| previous != index);
        std::iter::successors(self.latest.get(&moves).copied(), previous)
    }

    fn game(&self, index: GameIndex) -> &IndexedGame {
        &self.games[index as usize]
    }

    fn name(&self, index: u32) -> PlayerName {
        PlayerName::read(&self.names[index as usize])
    }

    fn intern_names(&mut self, game: &Game) -> ByColor<u32> {
        ByColor::new_with(|color| {
            let name = game.player(color).unwrap_or("");
            self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0) as u32
        })
    }
}

/// Hashes the moves with each pair of surnames that the players may have.
fn surname_keys(moves: u64, names: &ByColor<PlayerName>) -> Vec<u64> {
    let surnames = names.as_ref().map(|name| {
        let mut surnames: Vec<String> =
            name.possible_surnames().flat_map(|surname| surname.forms().map(str::to_owned)).collect();
        surnames.sort_unstable();
        surnames.dedup();
        if surnames.is_empty() { vec![String::new()] } else { surnames }
    });
    let pairs =
        surnames.white.iter().flat_map(|white| surnames.black.iter().map(move |black| (white, black)));
    pairs.map(|pair| FixedState::default().hash_one((moves, pair))).collect()
}
