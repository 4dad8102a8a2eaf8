//! This module builds the parts of a response in the format of Lichess's opening explorer.
//!
//! That format cannot express an unfinished game, so such games are left out. It cannot express an unknown number
//! either, so that is written as 0.

use plyscan_engine::chess::{Date, GameId, HeaderField, Keyword, MoveWord, Outcome, Speed, State};
use plyscan_engine::language::{Expr, HeaderTest};
use plyscan_store::analysis::explorer::{self, GameSummary, Interval, ListLengths, OpeningLabels, Overview};
use plyscan_store::corpus::{Corpus, MoveTotals};
use serde_json::{Value, json};
use shakmaty::{CastlingMode, Color};

use super::parameters::{CASUAL, Play};
use crate::Result;
use crate::serve::api_error::ApiError;
use crate::serve::limits;
use crate::serve::request_context::RequestContext;

/// The position that a request asks about, with the filter on its games and its opening names.
pub struct Exploration<'a> {
    corpus: &'a Corpus,
    state: State,
    filter: Expr,
    labels: OpeningLabels,
}

impl<'a> Exploration<'a> {
    pub fn new(context: &'a RequestContext<'_>, filter: Expr) -> Result<Exploration<'a>, ApiError> {
        let play: Play = context.parameters()?;
        let (start, line) = explorer::parse_start_and_moves(play.fen().as_deref(), &play.moves())?;
        let labels = OpeningLabels::new(&context.settings.openings, &start, &line);
        let unfinished = Expr::Header(HeaderTest::is(HeaderField::Outcome, Outcome::Unknown));
        let filter = Expr::and([filter, play.variant(&start)?, unfinished.negated()]);
        Ok(Exploration {
            corpus: context.corpus(),
            state: line.into_iter().fold(start, State::after),
            filter,
            labels,
        })
    }

    /// Finds the moves and the games. A length past the limit is lowered rather than refused, as Lichess does.
    pub fn overview(&self, lengths: ListLengths) -> Result<Overview> {
        let lengths = ListLengths {
            top_games: lengths.top_games.min(limits::LISTED),
            latest_games: lengths.latest_games.min(limits::LISTED),
        };
        Overview::find(self.corpus, &self.state, self.filter.clone(), lengths)
    }

    /// Returns the totals, the opening and the first `count` moves. If `player` is given, each move has that side's
    /// performance and its opponents' mean rating.
    pub fn moves(&self, overview: &Overview, count: usize, player: Option<Color>) -> Result<Value> {
        let branches = &overview.branches;
        let mut moves = Vec::new();
        for &(word, record) in branches.iter().take(count) {
            let totals = record.totals;
            let mut entry = results([totals]);
            entry["uci"] = uci(word);
            entry["san"] = json!(self.state.san(word));
            if let Some(side) = player {
                entry["averageOpponentRating"] = json!(totals.mean_rating_of(!side).unwrap_or(0));
                entry["performance"] = json!(totals.performance(side).unwrap_or(0));
            } else {
                entry["averageRating"] = json!(totals.mean_rating_of(self.state.turn).unwrap_or(0));
            }
            entry["game"] = match record.highlights.top_game() {
                Some(id) if totals.games() == 1 => {
                    game(&GameSummary::read(self.corpus, GameId(id), &self.state)?)
                }
                _ => Value::Null,
            };
            entry["opening"] = json!(self.labels.replies.get(&word));
            moves.push(entry);
        }
        let mut answer = results(branches.iter().map(|(_, record)| record.totals));
        answer["moves"] = Value::Array(moves);
        answer["opening"] = json!(self.labels.position);
        Ok(answer)
    }

    /// Returns the results of each month that has a game.
    pub fn history(&self) -> Result<Value> {
        let points = explorer::trend(self.corpus, &self.state, self.filter.clone(), Interval::Month)?;
        let months = points.chunk_by(|a, b| a.period == b.period).map(|points| {
            let mut entry = results(points.iter().map(|point| point.totals));
            entry["month"] = json!(month(points[0].period));
            entry
        });
        Ok(months.collect())
    }
}

/// Returns a list of games, each with its move.
pub fn games(summaries: &[GameSummary]) -> Value {
    let with_move = |summary: &GameSummary| {
        let mut entry = game(summary);
        entry["uci"] = uci(summary.reply);
        entry
    };
    summaries.iter().map(with_move).collect()
}

fn results(parts: impl IntoIterator<Item = MoveTotals>) -> Value {
    let mut totals = MoveTotals::default();
    parts.into_iter().for_each(|part| totals += part);
    json!({
        "white": totals.count(Outcome::WhiteWins),
        "draws": totals.count(Outcome::Draw),
        "black": totals.count(Outcome::BlackWins),
    })
}

/// Returns the move in UCI as Lichess's explorer writes it, with all castling as the king taking the rook.
fn uci(word: MoveWord) -> Value {
    json!(word.parts().map(|parts| parts.uci(CastlingMode::Chess960)))
}

fn month(date: Date) -> Option<String> {
    Some(format!("{:04}-{:02}", date.year()?, date.month()?))
}

fn game(summary: &GameSummary) -> Value {
    let player = |color| {
        let name = summary.players.get(color).as_deref().unwrap_or("?");
        json!({ "name": name, "rating": summary.ratings.get(color).unwrap_or(0) })
    };
    let is_casual = summary.event.as_ref().is_some_and(|event| event.to_lowercase().starts_with(CASUAL));
    let mut entry = json!({
        "id": summary.id.to_string(),
        "winner": Color::ALL.into_iter().find(|&side| summary.outcome.half_points(side) == Some(2)).map(Keyword::name),
        "mode": if is_casual { "casual" } else { "rated" },
        "white": player(Color::White),
        "black": player(Color::Black),
        "year": summary.date.year().unwrap_or(0),
        "month": month(summary.date),
    });
    if let Some(speed) = summary.speed {
        entry["speed"] = json!(if speed == Speed::Ultrabullet { "ultraBullet" } else { speed.name() });
    }
    entry
}
