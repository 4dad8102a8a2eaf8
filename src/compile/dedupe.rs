//! Recognises a game that is already there: the same players, start and moves.

use foldhash::HashSet;
use rayon::prelude::*;
use shakmaty::Color;
use twox_hash::XxHash3_128;

use crate::Result;
use crate::chess::{Game, Score};
use crate::corpus::{Corpus, Unit};

/// Fingerprints have 128 bits, so no two games of any real collection share one by chance.
#[derive(Default)]
pub struct Seen(HashSet<u128>);

impl Seen {
    pub fn in_corpus(corpus: &Corpus) -> Result<Seen> {
        let mut seen = Seen::default();
        seen.0.reserve(corpus.games() as usize);
        for units in corpus.units().chunks(64) {
            let prints = units.par_iter().map(fingerprints).collect::<Result<Vec<_>>>()?;
            seen.0.extend(prints.into_iter().flatten());
        }
        Ok(seen)
    }

    /// False if the game has been seen.
    pub fn insert(&mut self, game: &Game) -> bool {
        self.0.insert(fingerprint(Color::ALL.map(|color| game.player(color)), game.score()))
    }
}

fn fingerprints(unit: &Unit) -> Result<Vec<u128>> {
    let (scores, players) = (unit.scores(false)?, unit.segment().players()?);
    let (whites, blacks) = (unit.player_ids(Color::White)?, unit.player_ids(Color::Black)?);
    let print = |place: usize| {
        let names = [players.name(whites[place] as usize)?, players.name(blacks[place] as usize)?];
        Ok(fingerprint(names, scores.get(place)?))
    };
    (0..unit.len()).map(print).collect()
}

fn fingerprint(players: [Option<&str>; 2], score: Score<'_>) -> u128 {
    let mut bytes = Vec::with_capacity(128 + 2 * score.words.len());
    for name in players {
        // Collections differ in "Tal, M" and "Tal,M", and in letter case.
        let letters = name.unwrap_or("").bytes().filter(|byte| !byte.is_ascii_whitespace());
        bytes.extend(letters.map(|byte| byte.to_ascii_lowercase()).chain([0xff]));
    }
    bytes.extend_from_slice(bytemuck::cast_slice(&score.start.planes.0));
    bytes.extend_from_slice(bytemuck::cast_slice(score.words));
    XxHash3_128::oneshot(&bytes)
}
