//! This module finds the games that come nearest to a board.
//!
//! Games are taken in rounds, those with the lowest [bounds](BoardBounds) first, so the distance that a game must beat is
//! soon near its final value. A game is replayed only if its bound allows that distance, and only at the plies whose material
//! does. The vector kernel then measures those plies, so the answer is exact.

mod bounds;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::collections::BinaryHeap;
use std::ops::{Range, RangeInclusive};
use std::sync::{Mutex, MutexGuard, PoisonError};

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{DistanceTarget, GameId, GameMoves, Sidecars};
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::language::{Quantity, Query, read_board};
use rayon::prelude::*;

use self::bounds::{BoardBounds, GREATEST_BOUND};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, MorselId};
use crate::scan::{Matches, Order, PlyMatcher, Scan, ScanOptions, Selection};

const DEFAULT_LIMIT: usize = 20;
/// The first round takes about this many games more than are to be listed.
const FIRST_ROUND_GAMES: usize = 1000;
/// Each round ends after about this many times the games of the one before it.
const ROUND_GROWTH: usize = 16;
/// This stands in for the bound of a game that fails the filter.
const FILTERED_OUT: u8 = GREATEST_BOUND + 1;

/// How to search for [similar](Corpus::similar) positions. Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct SimilarOptions {
    /// Only the games that match this query. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
    /// The number of games to list, by default 20.
    pub limit: Option<usize>,
    /// The [columns](Matches::with_columns) to list instead of the usual ones. They may include `distance` and `reversed`.
    pub columns: Option<Vec<String>>,
    /// Also try the board with its colours reversed.
    pub either_colour: bool,
}

impl Corpus {
    /// Lists the games that come nearest to a board, which is given as a FEN or as moves from the start. Each game is shown
    /// at its nearest ply, the earliest if there are several. The rows are ordered by their `distance`, and then by id.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// # let (_folder, corpus) = plyscan::testing::compile_text("1. d4 d5 *\n\n1. e4 c5 2. Nc3 *", &Default::default());
    /// let mut nearest = corpus.similar("1.e4 c5 2.Nf3", &plyscan::SimilarOptions::default())?;
    /// assert_eq!(nearest.next().unwrap()?.num_rows(), 2);
    /// # Ok::<(), plyscan::Error>(())
    /// ```
    pub fn similar(&self, position: &str, options: &SimilarOptions) -> Result<Matches> {
        let target = DistanceTarget { board: read_board(position)?, either_colour: options.either_colour };
        let listed = |ids| {
            let matches =
                Matches::showing(Scan::from_ids(self, ids)?, None).ordered_by(Order::by_distance(target));
            match &options.columns {
                Some(names) => matches.with_columns(names),
                None => Ok(matches),
            }
        };
        // A misspelt column is reported before the search.
        listed(Vec::new())?;
        let scan = Scan::new(self, options.filter.clone().unwrap_or_default().to_game_expr());
        let nearest = nearest_games(&scan, &target, options.limit.unwrap_or(DEFAULT_LIMIT))?;
        listed(nearest.into_iter().map(|(id, _)| id).collect())
    }
}

/// Returns the `limit` games of a scan that come nearest to a board, each with its distance, in the order of their ids.
pub(super) fn nearest_games(
    scan: &Scan,
    target: &DistanceTarget,
    limit: usize,
) -> Result<Vec<(GameId, i32)>> {
    NearestSearch::new(target, limit).run(scan)
}

struct NearestSearch {
    /// The bounds for each board of the target.
    bounds: Vec<BoardBounds>,
    matcher: PlyMatcher,
    limit: usize,
    /// The distances and ids of the best games so far, with the worst of them on top.
    best: Mutex<BinaryHeap<(i32, GameId)>>,
}

impl NearestSearch {
    fn new(target: &DistanceTarget, limit: usize) -> NearestSearch {
        NearestSearch {
            bounds: target.boards().map(BoardBounds::new).collect(),
            matcher: PlyMatcher::from_number(&Quantity::Distance(*target).into(), ScanOptions::default()),
            limit,
            best: Mutex::default(),
        }
    }

    fn best(&self) -> MutexGuard<'_, BinaryHeap<(i32, GameId)>> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the greatest distance with which a game from this id on would be among the best so far.
    fn greatest_useful_distance(&self, first_id: GameId) -> i32 {
        let best = self.best();
        match best.peek() {
            _ if best.len() < self.limit => i32::MAX,
            Some(&(distance, id)) if first_id < id => distance,
            Some(&(distance, _)) => distance - 1,
            None => -1,
        }
    }

    fn run(self, scan: &Scan) -> Result<Vec<(GameId, i32)>> {
        let bounded = |id: MorselId| Ok((id, self.bounds_of(&scan.select(id)?)?));
        let morsels: Vec<(MorselId, Vec<u8>)> =
            scan.morsels().into_par_iter().map(bounded).collect::<Result<_>>()?;
        for round in self.rounds(&morsels) {
            if i32::from(*round.start()) > self.greatest_useful_distance(GameId(0)) {
                break;
            }
            morsels
                .par_iter()
                .try_for_each(|(id, bounds)| self.measure(scan.corpus(), *id, bounds, &round))?;
        }
        let mut nearest: Vec<_> = self.best().iter().map(|&(distance, id)| (id, distance)).collect();
        nearest.sort_unstable();
        Ok(nearest)
    }

    /// Returns the bound of each game of a morsel, or nothing if no game is selected.
    fn bounds_of(&self, Selection { morsel, games, .. }: &Selection) -> Result<Vec<u8>> {
        if !games.any() {
            return Ok(Vec::new());
        }
        let mut least = vec![GREATEST_BOUND; morsel.len()];
        for board in &self.bounds {
            least
                .iter_mut()
                .zip(board.of_games(morsel)?)
                .for_each(|(least, bound)| *least = bound.min(*least));
        }
        Bits::ones(morsel.len()).without(games).iter().for_each(|index| least[index] = FILTERED_OUT);
        Ok(least)
    }

    /// Divides the bounds into rounds, by their frequencies in a sample of the games.
    fn rounds(&self, morsels: &[(MorselId, Vec<u8>)]) -> Vec<RangeInclusive<u8>> {
        const SAMPLE_STEP: usize = 16;
        let mut games_by_bound = [0; 256];
        for &bound in morsels.iter().flat_map(|(_, bounds)| bounds.iter().step_by(SAMPLE_STEP)) {
            games_by_bound[usize::from(bound)] += SAMPLE_STEP;
        }
        let (mut rounds, mut first, mut games) = (Vec::new(), 0, 0);
        let mut wanted_games = self.limit.saturating_add(FIRST_ROUND_GAMES);
        for bound in 0..=GREATEST_BOUND {
            games += games_by_bound[usize::from(bound)];
            if games >= wanted_games || bound == GREATEST_BOUND {
                rounds.push(first..=bound);
                (first, wanted_games) = (bound + 1, games * ROUND_GROWTH);
            }
        }
        rounds
    }

    /// Measures the games of a morsel whose bounds belong to this round, and keeps those that are among the best.
    fn measure(
        &self,
        corpus: &Corpus,
        id: MorselId,
        bounds: &[u8],
        round: &RangeInclusive<u8>,
    ) -> Result<()> {
        check_cancelled()?;
        let first_id = GameId(*corpus.ids_of(id).start());
        let most = Cell::new(self.greatest_useful_distance(first_id));
        let Ok(highest) = u8::try_from(most.get().min((*round.end()).into())) else { return Ok(()) };
        let games = within(bounds, *round.start()..=highest);
        if !games.any() {
            return Ok(());
        }
        let (morsel, level) = (corpus.morsel(id)?, VectorLevel::best());
        let morsel_moves = morsel.moves(Sidecars::NONE)?;
        let mut reader = morsel_moves.reader(&games);
        let with_plies = |(index, moves): (usize, _)| {
            let plies = (i32::from(bounds[index]) <= most.get())
                .then(|| self.plies_within(&moves, most.get(), level))?;
            Some((index, moves, plies?))
        };
        let games = std::iter::from_fn(|| reader.next().transpose());
        self.matcher.trace_plies(
            games.filter_map(|game| game.map(with_plies).transpose()),
            &[],
            |index, _, trace| {
                let distance =
                    trace.numbers().iter().fold(i32::MAX, |least, &distance| least.min(distance as i32));
                if distance <= most.get() {
                    self.keep(distance, morsel.id(index));
                    most.set(self.greatest_useful_distance(morsel.id(index)));
                }
            },
        )
    }

    fn keep(&self, distance: i32, id: GameId) {
        let mut best = self.best();
        best.push((distance, id));
        if best.len() > self.limit {
            best.pop();
        }
    }

    fn plies_within(&self, moves: &GameMoves<'_>, most: i32, level: VectorLevel) -> Option<Range<usize>> {
        let ranges = self.bounds.iter().filter_map(|board| board.plies_within(moves, most, level));
        ranges.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
    }
}

/// Returns a bit for each bound, which is set if the bound lies in the range.
fn within(bounds: &[u8], range: RangeInclusive<u8>) -> Bits {
    let (least, most) = range.into_inner();
    let word = |bounds: &[u8]| {
        let bits = bounds.iter().map(|&bound| u64::from(least <= bound && bound <= most));
        bits.enumerate().fold(0, |word, (index, bit)| word | bit << index)
    };
    let words = VectorLevel::best().run(
        #[inline(always)]
        || bounds.chunks(64).map(word).collect(),
    );
    Bits::from_words(words, bounds.len())
}
