//! Chooses the copies of a game that can go without a loss.

use foldhash::{HashMap, HashSet};
use twox_hash::XxHash3_64;

use crate::Result;
use crate::chess::{Game, GameId};
use crate::compile::{Print, Seen};
use crate::corpus::Corpus;

/// A hash of a game's clocks, of its evaluations and of its annotations, where it has them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Extras([Option<u64>; 4]);

impl Extras {
    fn of(game: &Game) -> Extras {
        let mut annotations = Vec::new();
        for annotation in game.annotations.iter().filter(|annotation| annotation.kind.name().is_some()) {
            annotations.extend(annotation.ply.to_le_bytes());
            // Programs break lines in different places.
            annotations.extend(annotation.text.split_whitespace().flat_map(str::bytes));
        }
        let parts = [
            bytemuck::cast_slice(&game.clocks),
            bytemuck::cast_slice(&game.evals),
            bytemuck::cast_slice(&game.elapsed),
            &annotations[..],
        ];
        Extras(parts.map(|bytes| (!bytes.is_empty()).then(|| XxHash3_64::oneshot(bytes))))
    }

    fn has_all_of(self, other: Extras) -> bool {
        self.0.into_iter().zip(other.0).all(|(ours, theirs)| theirs.is_none() || theirs == ours)
    }
}

/// Their ids, rising.
pub fn spare_copies(corpus: &Corpus) -> Result<Vec<GameId>> {
    let (mut seen, mut spare) = (Seen::default(), Vec::new());
    // By the id of a game's first copy: its best so far, unless that is the first and has no extras.
    let mut best: HashMap<GameId, (GameId, Extras)> = HashMap::default();
    let mut rivals: HashSet<(GameId, Extras)> = HashSet::default();
    for game in corpus.all_games() {
        let (id, game) = game?;
        let extras = Extras::of(&game);
        let Some(first) = seen.find_or_add(id, &Print::of(&game)) else {
            if extras != Extras::default() {
                best.insert(id, (id, extras));
            }
            continue;
        };
        let (kept, its_extras) = best.get(&first).copied().unwrap_or((first, Extras::default()));
        if its_extras.has_all_of(extras) || rivals.contains(&(first, extras)) {
            spare.push(id);
        } else if extras.has_all_of(its_extras) {
            spare.push(kept);
            best.insert(first, (id, extras));
        } else {
            // Each has something that the other lacks, so both stay.
            rivals.insert((first, extras));
        }
    }
    spare.sort_unstable();
    Ok(spare)
}
