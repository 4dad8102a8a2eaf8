//! This module finds the typical plans after a position, a pawn structure or any other condition.
//!
//! `subject` selects the games, `plan` reads the plans out of one, `tally` counts them, `ranking` chooses those to
//! list, and `pictures` draws them. No plan is known in advance.

mod pictures;
mod plan;
mod ranking;
mod subject;
mod tally;

use std::num::NonZeroUsize;

use arrow::array::RecordBatch;
use plyscan_engine::chess::{Annotation, AnnotationKind, Game, Keyword};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Library, Query, read_board};
use plyscan_engine::pgn;
use shakmaty::Color;

use self::pictures::Boards;
use self::plan::PlanKind;
use self::ranking::{RankedPlan, ranked};
use self::subject::GREATEST_DISTANCE;
use self::tally::{Matched, PLIES_AHEAD};
use super::report::{CellStyle, Dossier, Picture};
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::Corpus;
use crate::scan::Scan;
use crate::wording::{counted, thousands};

const DEFAULT_TOP: usize = 5;
/// The board of a picture is chosen among those of this many matches.
const CANDIDATE_BOARDS: usize = 400;
const SHOWN_COLUMNS: [&str; 7] =
    ["plan", "games", "share", "score", "times_commoner", "model_game", "game_id"];

/// How to find [plans](Corpus::plans). Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct PlanOptions {
    /// The condition after which plans are sought.
    #[serde(deserialize_with = "crate::deserialize::query")]
    pub query: Query,
    /// A FEN, or moves from the start, in place of `query`. Plans are then sought in the games that come nearest to it.
    pub position: Option<String>,
    /// Only the games that match this query. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
    /// The number of plans to list for each side and kind, by default 5.
    pub top: Option<NonZeroUsize>,
}

impl PlanOptions {
    /// Sets `position` if the text is a FEN or moves, and otherwise parses it as `query`.
    pub fn set_subject(&mut self, text: &str, library: &Library) -> Result<()> {
        match (Query::parse_with(text, library), read_board(text)) {
            (Ok(query), _) => self.query = query,
            (Err(_), Ok(_)) => self.position = Some(text.to_owned()),
            (Err(_), Err(error)) if text.contains('/') && !text.contains('(') => return Err(error.into()),
            (Err(error), Err(_)) => return Err(error.into()),
        }
        Ok(())
    }
}

/// The typical plans after a condition. [`Corpus::plans`] has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct Plans {
    /// A row for each plan. The columns are `side`, `kind`, `plan`, `games`, `share`, `score`, `times_commoner`, and the
    /// `model_game` with its `game_id` and the `ply` before the plan.
    pub rows: RecordBatch,
    /// The same plans as a report, with their arrows.
    pub report: Dossier,
    /// The model games, each with a comment at which its plan begins.
    pub pgn: String,
    /// A picture for each side, with its main plans.
    #[doc(hidden)]
    pub overview: Vec<Picture>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no game to find plans in: {0}")]
struct NoGames(String);

impl Invalid for NoGames {}

impl Corpus {
    /// Ranks the breaks and other advances of pawns, the routes of pieces and the exchanges of each side, in the twenty
    /// half-moves after the ply at which a search shows each game. It fails if no game matches.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// # let (_folder, corpus) = plyscan::testing::compile_text("1. e4 e5 2. f4 exf4 *", &Default::default());
    /// let mut options = plyscan::PlanOptions::default();
    /// options.query = plyscan::Query::parse("position('1.e4 e5')")?;
    /// assert_eq!(corpus.plans(&options)?.rows.num_rows(), 1);
    /// # Ok::<(), plyscan::Error>(())
    /// ```
    pub fn plans(&self, options: &PlanOptions) -> Result<Plans> {
        let (query, filter) = (&options.query, options.filter.clone().unwrap_or_default());
        let (passing, board) = (
            Scan::new(self, filter.to_game_expr()),
            options.position.as_deref().map(read_board).transpose()?,
        );
        let (sampler, farthest) = match board {
            Some(board) => subject::of_board(passing, board)?,
            None => (subject::of_query(passing, query)?, 0),
        };
        let step = sampler.step()?;
        let matched = sampler.matched(step)?;
        if matched.totals.games() == 0 {
            let otherwise = match board {
                Some(_) => format!("none comes within a distance of {GREATEST_DISTANCE}"),
                None => "none that matches passes the filter".to_owned(),
            };
            return Err(
                NoGames(self.why_empty(query)?.or(self.why_empty(&filter)?).unwrap_or(otherwise)).into()
            );
        }
        let plans =
            ranked(&matched, &sampler.elsewhere(&matched)?, options.top.map_or(DEFAULT_TOP, usize::from));
        let models =
            self.read_games(&plans.iter().map(|ranked| ranked.tally.model.id).collect::<Vec<_>>())?;
        let plans: Vec<(RankedPlan, Game)> = plans.into_iter().zip(models).collect();
        let boards =
            Boards::new(&board.map_or_else(|| matched.some_boards(CANDIDATE_BOARDS), |board| vec![board]));

        let mut report =
            Dossier::new(format!("Plans after {}", options.position.as_deref().unwrap_or(query.text())));
        report.summary = summary(&matched, step, farthest, plans.is_empty());
        report.add_filter(self, options.filter.as_ref())?;
        report.summary.extend(self.name_warnings(query)?);
        for group in
            plans.chunk_by(|(a, _), (b, _)| (a.plan.side, a.plan.kind()) == (b.plan.side, b.plan.kind()))
        {
            add_section(&mut report, group, &boards)?;
        }
        let overview =
            Color::ALL.map(|side| boards.overview(plans.iter().map(|(ranked, _)| ranked), side)).into();
        Ok(Plans { rows: table(&plans)?, report, pgn: plans.iter().map(model_text).collect(), overview })
    }
}

fn summary(matched: &Matched, step: usize, farthest: i32, lacks_plans: bool) -> Vec<String> {
    let games = counted(matched.totals.games() as u64, "game");
    let mut lines = vec![format!("The next {PLIES_AHEAD} half-moves of {games} were examined")];
    if farthest > 0 {
        lines.push(format!("Those are the games that come nearest, up to a distance of {farthest}"));
    } else if step > 1 {
        lines.push(format!("Those are a sample, from one game in {} of the corpus", thousands(step as u64)));
    }
    if let [Some(white), Some(black)] = Color::ALL.map(|side| matched.totals.score(side)) {
        lines.push(format!("In all of them, White scores {white:.1}% and Black {black:.1}%"));
    }
    lines.extend(lacks_plans.then(|| "They have no plan in common".to_owned()));
    lines
}

fn table(plans: &[(RankedPlan, Game)]) -> Result<RecordBatch> {
    let mut table = TableBuilder::new(plans);
    table.text("side", |(ranked, _)| Some(ranked.plan.side.name()));
    table.text("kind", |(ranked, _)| Some(ranked.plan.kind().name()));
    table.text("plan", |(ranked, _)| Some(ranked.plan.to_string()));
    table.count("games", |(ranked, _)| ranked.tally.totals().games());
    table.fraction("share", |(ranked, _)| Some(100.0 * ranked.share));
    table.fraction("score", |(ranked, _)| ranked.tally.totals().score(ranked.plan.side));
    table.fraction("times_commoner", |(ranked, _)| ranked.times_commoner);
    table.count("game_id", |(ranked, _)| ranked.tally.model.id.0 as i64);
    table.integer("ply", |(ranked, _)| Some(ranked.tally.model.played.first_ply as i32));
    table.text("model_game", |(_, game)| Some(game.caption()));
    table.finish()
}

/// Writes a plan's model game, with a comment before the plan's first move.
fn model_text((ranked, game): &(RankedPlan, Game)) -> String {
    let (mut game, ply) = (game.clone(), ranked.tally.model.played.first_ply);
    let text = format!(" {} plan: {} ", ranked.plan.side.fold_wb("White's", "Black's"), ranked.plan).into();
    let index = game.annotations.partition_point(|annotation| annotation.ply <= ply);
    game.annotations.insert(index, Annotation { ply, kind: AnnotationKind::Comment, text });
    pgn::game_text(&game, None)
}

/// Adds the plans of one side and kind.
fn add_section(report: &mut Dossier, plans: &[(RankedPlan, Game)], boards: &Boards) -> Result<()> {
    let (side, kind) = (plans[0].0.plan.side, plans[0].0.plan.kind());
    let (name, title) = match (side, kind) {
        (Color::White, PlanKind::Break) => ("white_breaks", "White's pawn breaks"),
        (Color::White, PlanKind::Advance) => ("white_advances", "White's other pawn advances"),
        (Color::White, PlanKind::Route) => ("white_routes", "White's routes"),
        (Color::White, PlanKind::Exchange) => ("white_exchanges", "White's exchanges"),
        (Color::Black, PlanKind::Break) => ("black_breaks", "Black's pawn breaks"),
        (Color::Black, PlanKind::Advance) => ("black_advances", "Black's other pawn advances"),
        (Color::Black, PlanKind::Route) => ("black_routes", "Black's routes"),
        (Color::Black, PlanKind::Exchange) => ("black_exchanges", "Black's exchanges"),
    };
    let note = "The share of the games and this side's score in them are in percent. The plan is so many times commoner \
        here than in other games at the same moves.";
    let section = report.add(name, title, note, table(plans)?).show_only(&SHOWN_COLUMNS);
    section
        .show(&["plan"], CellStyle::OneLine)
        .show(&["model_game"], CellStyle::GameLink)
        .show(&["game_id"], CellStyle::Detail);
    section.pictures.push(boards.of_one_kind(plans.iter().map(|(ranked, _)| ranked), side));
    Ok(())
}
