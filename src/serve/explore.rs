//! The explorer's routes. The moves come by themselves, as they are ready at once and the rest is not.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::asked::{Asked, as_json};
use super::denial::{Answered, Denial};
use super::limits;
use super::table::JsonTable;
use crate::analysis::explorer::{
    self, ExploreOptions, GameBrief, Interval, Leaders, OpeningLabels, Precedence, TrendPoint,
};
use crate::chess::{Keyword, Outcome, State};
use crate::columns::TableOf;
use crate::{Error, Result, pgn};

/// A position, and the games that count.
#[derive(Deserialize)]
struct PositionParameters {
    fen: Option<String>,
    #[serde(default)]
    moves: String,
    #[serde(default, rename = "where")]
    filter: String,
}

impl PositionParameters {
    fn options(&self, asked: &Asked<'_>) -> Result<ExploreOptions, Denial> {
        Ok(ExploreOptions {
            fen: self.fen.clone(),
            filter: asked.filter(&self.filter)?,
            memory_limit: asked.settings.session.memory_limit,
            ..Default::default()
        })
    }

    fn state(&self) -> Result<State> {
        explorer::position(self.fen.as_deref(), &self.moves)
    }
}

pub fn moves(asked: &Asked<'_>) -> Answered {
    let position: PositionParameters = asked.parameters()?;
    as_json(JsonTable::of_batch(&asked.corpus().explore(&position.moves, &position.options(asked)?)?)?)
}

pub fn names(asked: &Asked<'_>) -> Answered {
    let position: PositionParameters = asked.parameters()?;
    let (start, line) = explorer::way_to(position.fen.as_deref(), &position.moves)?;
    let OpeningLabels { position: here, replies } =
        OpeningLabels::new(&asked.settings.openings, &start, &line);
    let state = line.into_iter().fold(start, State::after);
    let moves: BTreeMap<_, _> = replies.into_iter().map(|(word, label)| (state.san(word), label)).collect();
    as_json(json!({ "opening": here, "moves": moves }))
}

#[derive(Deserialize)]
struct TrendParameters {
    #[serde(default)]
    by: Interval,
}

pub fn trend(asked: &Asked<'_>) -> Answered {
    let (position, TrendParameters { by }): (PositionParameters, _) =
        (asked.parameters()?, asked.parameters()?);
    let state = position.state()?;
    let points = explorer::trend(asked.corpus(), &state, position.options(asked)?.games(), by)?;
    let mut table = TableOf::<TrendPoint>::new(&points);
    table.text("period", |point| point.period.known_parts());
    table.text("san", |point| Some(state.san(point.word)));
    table.count("games", |point| point.totals.games());
    table.count("white_wins", |point| point.totals.of(Outcome::WhiteWins));
    table.count("draws", |point| point.totals.of(Outcome::Draw));
    table.count("black_wins", |point| point.totals.of(Outcome::BlackWins));
    as_json(JsonTable::of_batch(&table.finish()?)?)
}

#[derive(Deserialize)]
struct GamesParameters {
    reply: Option<String>,
    #[serde(default)]
    by: Precedence,
    limit: Option<usize>,
}

pub fn games(asked: &Asked<'_>) -> Answered {
    const USUAL_GAMES: usize = 10;
    let position: PositionParameters = asked.parameters()?;
    let GamesParameters { reply, by, limit } = asked.parameters()?;
    let state = position.state()?;
    let reply = match pgn::read_line(reply.as_deref().unwrap_or(""), &state).map_err(Error::from)?[..] {
        [] => None,
        [word] => Some(word),
        _ => return Err(Denial::Parameter("reply is one move".to_owned())),
    };
    let count = Denial::check_rows(limit.unwrap_or(USUAL_GAMES), limits::LISTED)?;
    let games = Leaders { precedence: by, reply, count }.find(
        asked.corpus(),
        &state,
        position.options(asked)?.games(),
    )?;
    let mut table = TableOf::<GameBrief>::new(&games);
    table.count("game_id", |game| game.id.0 as i64);
    table.text("white", |game| game.players.white.as_ref());
    table.text("black", |game| game.players.black.as_ref());
    table.integer("white_elo", |game| game.ratings.white);
    table.integer("black_elo", |game| game.ratings.black);
    table.text("result", |game| Some(game.outcome.name()));
    table.integer("year", |game| game.date.year().map(|year| year as i32));
    table.text("event", |game| game.event.as_ref());
    table.integer("ply", |game| Some(game.ply as i32));
    table.text("reply", |game| Some(state.san(game.reply)));
    as_json(JsonTable::of_batch(&table.finish()?)?)
}
