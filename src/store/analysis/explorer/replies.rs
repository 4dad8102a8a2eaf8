//! This module counts the moves that were played from one position, with their results and ratings, and names them.
//!
//! Without a filter, a segment whose position index lists the position answers from its stored totals. Otherwise the
//! totals are added up from the headers of the games. Both ways give the same figures.

use std::collections::BTreeMap;

use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{MoveWord, State};
use plyscan_engine::language::Expr;

use super::aggregate::{Aggregator, aggregate, by_move_played, indices_of};
use super::totals::{GameResults, ResultTotals};
use crate::Result;
use crate::background::check_cancelled;
use crate::corpus::{Corpus, ListedPosition, MORSEL_GAMES, Morsel, MorselId, Segment, Visit};
use crate::openings::{NamedOpening, Openings};
use crate::scan::GameFilter;

/// The totals of each move, keyed by the number of its move word.
type ReplyRecords = BTreeMap<u16, ResultTotals>;

/// Returns the moves that the games which pass the filter made in a position, the most frequent first.
pub fn branches(corpus: &Corpus, state: &State, filter: Expr) -> Result<Vec<(MoveWord, ResultTotals)>> {
    aggregate(corpus, state, filter, &ByReply(corpus)).map(listed)
}

/// Lists the moves, the most frequent first.
pub fn listed(by_move: ReplyRecords) -> Vec<(MoveWord, ResultTotals)> {
    let mut moves: Vec<_> = by_move.into_iter().map(|(word, record)| (MoveWord(word), record)).collect();
    most_frequent_first(&mut moves);
    moves
}

pub fn most_frequent_first(moves: &mut [(MoveWord, ResultTotals)]) {
    moves.sort_unstable_by_key(|(word, record)| (-record.totals.games(), word.0));
}

/// Aggregates the games by the move that they made from the position.
pub struct ByReply<'a>(pub &'a Corpus);

impl Aggregator for ByReply<'_> {
    type Sum = ReplyRecords;

    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<ReplyRecords> {
        let (indices, mut by_move) = (indices_of(visits), ReplyRecords::new());
        let results = GameResults::read(morsel, &indices)?;
        for (word, offsets) in by_move_played(visits) {
            *by_move.entry(word.0).or_default() += results.totals(offsets);
        }
        Ok(by_move)
    }

    fn merge(&self, all: &mut ReplyRecords, more: ReplyRecords) {
        for (word, record) in more {
            *all.entry(word).or_default() += record;
        }
    }

    fn precomputed(
        &self,
        segment: &Segment,
        morsels: &[MorselId],
        position: &ListedPosition,
    ) -> Result<Option<ReplyRecords>> {
        stored_replies(self.0, segment, morsels, position)
    }
}

/// Returns the totals of the moves from a position that a segment's index lists, over all games of the segment.
/// `morsels` must be all the morsels of the segment. It returns `None` for an index of version 2, which lacks the
/// performances.
pub fn stored_replies(
    corpus: &Corpus,
    segment: &Segment,
    morsels: &[MorselId],
    position: &ListedPosition,
) -> Result<Option<ReplyRecords>> {
    let (index, mut by_move) = (segment.position_index(), ReplyRecords::new());
    if !index.has_performances() {
        return Ok(None);
    }
    for reply in index.replies(position)?.iter().filter(|reply| reply.word != MoveWord::NONE) {
        let record = by_move.entry(reply.word.0).or_default();
        if let Some(highlights) = reply.highlights {
            let top_game = segment.id(highlights.top_game().unwrap_or(0) as usize);
            *record +=
                ResultTotals { totals: reply.totals, highlights: highlights.with_top_game(top_game.0) };
            continue;
        }
        let mut games = Vec::new();
        index.for_each_game(reply, |game| games.push(game))?;
        for game in games {
            let morsel = corpus.morsel(morsels[game / MORSEL_GAMES])?;
            *record += ResultTotals::reader(&morsel)?(game % MORSEL_GAMES);
        }
    }
    Ok(Some(by_move))
}

/// Returns the totals of the moves from a position that a segment's index lists, over the games of the segment that pass
/// a filter. `morsels` must be all the morsels of the segment.
pub fn passing_replies(
    corpus: &Corpus,
    segment: &Segment,
    morsels: &[MorselId],
    position: &ListedPosition,
    filter: &dyn GameFilter,
) -> Result<ReplyRecords> {
    check_cancelled()?;
    let (aggregator, mut by_move) = (ByReply(corpus), ReplyRecords::new());
    for (&morsel, mut visits) in morsels.iter().zip(segment.position_index().visits([position].into_iter())?)
    {
        let morsel = corpus.morsel(morsel)?;
        let mut games = Bits::ones(morsel.len());
        filter.retain(&morsel, &mut games)?;
        visits.retain(|visit| visit.word != MoveWord::NONE && games.get(visit.index.into()));
        if !visits.is_empty() {
            aggregator.merge(&mut by_move, aggregator.sum_visits(&morsel, &visits)?);
        }
    }
    Ok(by_move)
}

/// The opening names of a position and of the moves from it.
pub struct OpeningLabels {
    /// The name of the last named position of the line.
    pub position: Option<NamedOpening>,
    /// The names of the legal moves that lead to a named position.
    pub replies: HashMap<MoveWord, NamedOpening>,
}

impl OpeningLabels {
    pub fn new(openings: &Openings, start: &State, line: &[MoveWord]) -> OpeningLabels {
        let state = line.iter().copied().fold(*start, State::after);
        let legal = state.to_chess().map(|chess| shakmaty::Position::legal_moves(&chess)).unwrap_or_default();
        let words = legal.into_iter().map(|played| MoveWord::from_move(state.turn, played));
        let replies =
            words.filter_map(|word| Some((word, openings.name_position(&state.after(word))?.clone())));
        OpeningLabels { position: openings.name_line(start, line).cloned(), replies: replies.collect() }
    }
}
