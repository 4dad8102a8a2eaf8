//! Recognises a game that is already there: the same players, start and moves.

use foldhash::HashSet;
use rayon::prelude::*;
use shakmaty::Color;
use twox_hash::XxHash3_128;

use crate::Result;
use crate::chess::{Game, Score};
use crate::corpus::{Corpus, Morsel};

/// Fingerprints have 128 bits, so no two games of any real collection share one by chance.
#[derive(Default)]
pub struct Seen(HashSet<u128>);

impl Seen {
    pub fn in_corpus(corpus: &Corpus) -> Result<Seen> {
        let mut seen = Seen::default();
        seen.0.reserve(corpus.games() as usize);
        for morsels in corpus.morsels().chunks(64) {
            let prints = morsels.par_iter().map(fingerprints).collect::<Result<Vec<_>>>()?;
            seen.0.extend(prints.into_iter().flatten());
        }
        Ok(seen)
    }

    /// False if the game has been seen.
    pub fn insert(&mut self, game: &Game) -> bool {
        self.0.insert(fingerprint(Color::ALL.map(|color| game.player(color)), game.score()))
    }
}

fn fingerprints(morsel: &Morsel) -> Result<Vec<u128>> {
    let (scores, players) = (morsel.scores(false)?, morsel.segment().players()?);
    let (whites, blacks) = (morsel.player_ids(Color::White)?, morsel.player_ids(Color::Black)?);
    let print = |index: usize| {
        let names = [players.name(whites[index] as usize)?, players.name(blacks[index] as usize)?];
        Ok(fingerprint(names, scores.get(index)?))
    };
    (0..morsel.len()).map(print).collect()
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
