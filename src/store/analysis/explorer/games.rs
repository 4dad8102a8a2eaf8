//! This module lists the highest-rated or the latest games that continue from a position.
//!
//! Games are ranked by their ratings or dates alone, and each partial result drops those that can no longer make the
//! list. Names and events are read only for the games that are finally listed.
//!
//! The ranking by rating is [`rating_sum`], as in `Corpus::top_games`. That method is a search, so it also lists the
//! games that end in the position, and can show any columns.

use std::cmp::Reverse;

use arrow::array::AsArray;
use plyscan_engine::chess::{
    Date, GameId, HeaderField, Keyword, MoveWord, Outcome, Sidecars, Speed, State, rating_sum,
};
use plyscan_engine::language::Expr;
use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::aggregate::{Aggregator, aggregate, indices_of};
use crate::Result;
use crate::columns::GameColumn;
use crate::corpus::{Corpus, Morsel, NoSuchGame, Visit};

/// The order in which games are listed.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GameOrder {
    /// The highest [`rating_sum`] comes first, and ties go to the lower id.
    #[default]
    Rating,
    /// The game that is latest in the order of play comes first.
    Date,
}

/// A request for the first `count` games that continue from a position.
#[derive(Clone, Copy)]
pub struct TopGames {
    pub order: GameOrder,
    /// If this is set, only the games that continued with this move are listed.
    pub reply: Option<MoveWord>,
    pub count: usize,
}

/// The facts that a list shows about one game.
pub struct GameSummary {
    pub id: GameId,
    pub players: ByColor<Option<String>>,
    pub ratings: ByColor<Option<i32>>,
    pub outcome: Outcome,
    pub date: Date,
    pub speed: Option<Speed>,
    pub event: Option<String>,
    /// The first ply at which the game has the position.
    pub ply: usize,
    /// The move that the game made from the position.
    pub reply: MoveWord,
}

impl TopGames {
    pub fn find(&self, corpus: &Corpus, state: &State, filter: Expr) -> Result<Vec<GameSummary>> {
        if self.count == 0 {
            return Ok(Vec::new());
        }
        self.summaries(corpus, state, aggregate(corpus, state, filter, self)?)
    }

    /// Reads the games that are listed, given the result of the aggregation.
    pub(super) fn summaries(
        &self,
        corpus: &Corpus,
        state: &State,
        mut ranked: Vec<RankedGame>,
    ) -> Result<Vec<GameSummary>> {
        ranked.par_sort_unstable();
        let mut ids: Vec<GameId> = ranked.iter().map(|game| game.id).collect();
        if matches!(self.order, GameOrder::Date) {
            ids = latest_first(corpus, ids)?;
        }
        ids.truncate(self.count);
        ids.par_iter().map(|&id| GameSummary::read(corpus, id, state)).collect()
    }

    /// Drops the games that cannot be listed. All games of the last date that is
    /// listed are kept, as their times and rounds have not been read yet.
    fn keep_best(&self, games: &mut Vec<RankedGame>) {
        if games.len() > self.count {
            let last_listed = *games.select_nth_unstable(self.count - 1).1;
            match self.order {
                GameOrder::Rating => games.truncate(self.count),
                GameOrder::Date => games.retain(|game| game.key <= last_listed.key),
            }
        }
    }
}

/// Sorts games by date, time and round, with the latest first.
fn latest_first(corpus: &Corpus, mut ids: Vec<GameId>) -> Result<Vec<GameId>> {
    ids.sort_unstable();
    let by_morsel = corpus.by_morsel(&ids).collect::<Result<Vec<_>>>()?;
    let orders = by_morsel.par_iter().map(|(morsel, indices)| morsel.play_orders(indices));
    let mut orders = orders.collect::<Result<Vec<_>>>()?.concat();
    orders.par_sort_unstable();
    Ok(orders.iter().rev().map(|order| order.id).collect())
}

/// A game with its sort key. The better of two games compares as less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RankedGame {
    /// The sum of the ratings, or the packed date.
    key: Reverse<u64>,
    id: GameId,
}

impl Aggregator for TopGames {
    type Sum = Vec<RankedGame>;

    fn sum_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum> {
        if self.count == 0 {
            return Ok(Vec::new());
        }
        let indices = match self.reply {
            None => indices_of(visits),
            Some(word) => visits.iter().filter(|visit| visit.word == word).map(|visit| visit.index).collect(),
        };
        let values = |field| morsel.values_at(field, &indices, 0);
        let keys: Vec<u64> = match self.order {
            GameOrder::Rating => {
                let [white, black] = Color::ALL.map(|color| values(HeaderField::Rating(color)));
                let sum = |(white, black)| {
                    rating_sum(ByColor { white: Some(white as i32), black: Some(black as i32) })
                };
                white?.into_iter().zip(black?).map(sum).collect()
            }
            GameOrder::Date => values(HeaderField::Date)?.into_iter().map(|date| date as u64).collect(),
        };
        // Most games are dismissed by the least key among the best ones so far.
        let (mut games, mut least_key, mut room) = (Vec::new(), 0, 2 * self.count);
        for (&key, &index) in keys.iter().zip(&indices) {
            if key < least_key {
                continue;
            }
            games.push(RankedGame { key: Reverse(key), id: morsel.id(index.into()) });
            if games.len() > room {
                self.keep_best(&mut games);
                least_key = games.iter().map(|game| game.key.0).min().unwrap_or(0);
                room = 2 * games.len();
            }
        }
        self.keep_best(&mut games);
        Ok(games)
    }

    fn merge(&self, all: &mut Self::Sum, mut more: Self::Sum) {
        all.append(&mut more);
        self.keep_best(all);
    }
}

impl GameSummary {
    /// Reads the summary of a game, which must reach the position `state`.
    pub fn read(corpus: &Corpus, id: GameId, state: &State) -> Result<GameSummary> {
        let morsel = corpus.locate(id)?.ok_or(NoSuchGame::Removed(id))?;
        let index = morsel.index_of(id).ok_or(NoSuchGame::Removed(id))?;
        let value = |field| morsel.values(field).map(|values| values(index));
        let text = |column| -> Result<Option<String>> {
            Ok(morsel.array(column, &[index])?.as_string::<i32>().iter().flatten().next().map(str::to_owned))
        };
        let rating =
            |color| value(HeaderField::Rating(color)).map(|rating| rating.map(|rating| rating as i32));
        let outcome = value(HeaderField::Outcome)?.and_then(|outcome| Outcome::from_index(outcome as usize));
        let morsel_moves = morsel.moves(Sidecars::NONE)?;
        let game_moves = morsel_moves.get(index)?;
        let ply = game_moves.plies().position(|ply| ply.state.repeats(state)).unwrap_or(0);
        Ok(GameSummary {
            id,
            players: ByColor {
                white: text(GameColumn::Player(Color::White))?,
                black: text(GameColumn::Player(Color::Black))?,
            },
            ratings: ByColor { white: rating(Color::White)?, black: rating(Color::Black)? },
            outcome: outcome.unwrap_or_default(),
            date: Date(value(HeaderField::Date)?.unwrap_or(0) as u32),
            speed: value(HeaderField::Speed)?.and_then(|speed| Speed::from_index(speed as usize)),
            event: text(GameColumn::Tag("Event"))?,
            ply,
            reply: game_moves.move_to(ply + 1),
        })
    }
}
