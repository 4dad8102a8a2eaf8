//! The strongest and the latest games that go on from a position.

use std::cmp::Reverse;

use arrow::array::AsArray;
use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use super::least::Least;
use super::summing::{Summing, sum_up};
use crate::Result;
use crate::chess::{Date, GameId, HeaderField, Keyword, MoveWord, Outcome, Sidecars, Speed, State};
use crate::columns::GameColumn;
use crate::corpus::{Corpus, Morsel, NoSuchGame, Visit};
use crate::language::Expr;

#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precedence {
    /// By the sum of both ratings.
    #[default]
    Rating,
    /// The latest first, and of one day those that were added last.
    Date,
}

/// Which games to list.
pub struct Leaders {
    pub precedence: Precedence,
    /// Only those that went on with this move.
    pub reply: Option<MoveWord>,
    pub count: usize,
}

/// What a list says of a game.
pub struct GameBrief {
    pub id: GameId,
    pub players: ByColor<Option<String>>,
    pub ratings: ByColor<Option<i32>>,
    pub outcome: Outcome,
    pub date: Date,
    pub speed: Option<Speed>,
    pub event: Option<String>,
    /// The first at which it has the position.
    pub ply: usize,
    /// The move that it made there.
    pub reply: MoveWord,
}

impl Leaders {
    pub fn find(&self, corpus: &Corpus, state: &State, filter: Expr) -> Result<Vec<GameBrief>> {
        if self.count == 0 {
            return Ok(Vec::new());
        }
        let ranked = sum_up(corpus, state, filter, self)?;
        ranked.values().par_iter().map(|game| GameBrief::read(corpus, game.id, state)).collect()
    }
}

/// The least comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct RankedGame {
    merit: Reverse<(i64, u64)>,
    id: GameId,
}

impl Summing for Leaders {
    type Sum = Least<RankedGame>;

    fn of_visits(&self, morsel: &Morsel, visits: &[Visit]) -> Result<Self::Sum> {
        let [white, black] = Color::ALL.map(|color| morsel.values(HeaderField::Rating(color)));
        let (white, black, dates) = (white?, black?, morsel.values(HeaderField::Date)?);
        let mut best = Least::default();
        for visit in visits.iter().filter(|visit| self.reply.is_none_or(|word| word == visit.word)) {
            let index = visit.index.into();
            let id = morsel.id(index);
            let merit = match self.precedence {
                Precedence::Rating => (white(index).unwrap_or(0) + black(index).unwrap_or(0), 0),
                Precedence::Date => (dates(index).unwrap_or(0), id.0),
            };
            best.offer(RankedGame { merit: Reverse(merit), id }, self.count);
        }
        Ok(best)
    }

    fn merge(&self, all: &mut Self::Sum, more: Self::Sum) {
        all.merge(more, self.count);
    }
}

impl GameBrief {
    /// Of a game that reaches the position.
    pub fn read(corpus: &Corpus, id: GameId, state: &State) -> Result<GameBrief> {
        let morsel = corpus.locate(id)?.ok_or(NoSuchGame::Removed(id))?;
        let index = morsel.index_of(id).ok_or(NoSuchGame::Removed(id))?;
        let value = |field| morsel.values(field).map(|values| values(index));
        let text = |column| -> Result<Option<String>> {
            Ok(morsel.array(column, &[index])?.as_string::<i32>().iter().flatten().next().map(str::to_owned))
        };
        let rating =
            |color| value(HeaderField::Rating(color)).map(|rating| rating.map(|rating| rating as i32));
        let outcome = value(HeaderField::Outcome)?.and_then(|outcome| Outcome::from_index(outcome as usize));
        let scores = morsel.scores(Sidecars::NONE)?;
        let score = scores.get(index)?;
        let ply = score.plies().position(|ply| ply.state.repeats(state)).unwrap_or(0);
        Ok(GameBrief {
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
            reply: score.move_to(ply + 1),
        })
    }
}
