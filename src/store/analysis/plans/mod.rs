//! This module finds the typical plans after a position, a pawn structure or any other condition.
//!
//! `plan` reads the plans out of one game, `tally` counts them, and `ranking` chooses those to list. No plan is known in
//! advance.

#![warn(missing_docs)]

#[allow(missing_docs)]
mod plan;
#[allow(missing_docs)]
mod ranking;
#[allow(missing_docs)]
mod tally;

use arrow::array::RecordBatch;
use plyscan_engine::chess::{Game, Keyword, MoveWord, Planes};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Expr, Query};
use shakmaty::Color;

use self::plan::PlanKind;
use self::ranking::{RankedPlan, ranked};
use self::tally::{Matched, PLIES_AHEAD, Sampler};
use super::report::{Arrow, CellStyle, Dossier, Picture};
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::Corpus;
use crate::scan::{Scan, ShownBy};
use crate::wording::{counted, thousands};

const DEFAULT_TOP: usize = 5;
/// A picture has the arrows of at most this many plans of one kind.
const DRAWN_PLANS: usize = 4;
/// The picture of all a side's plans has at most this many of each kind.
const DRAWN_IN_OVERVIEW: [(PlanKind, usize); 3] =
    [(PlanKind::Break, 3), (PlanKind::Route, 3), (PlanKind::Exchange, 1)];
const SHOWN_COLUMNS: [&str; 7] =
    ["plan", "games", "share", "score", "times_commoner", "model_game", "game_id"];

/// How to find [plans](Corpus::plans). Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanOptions {
    /// The condition after which plans are sought.
    #[serde(deserialize_with = "crate::deserialize::query")]
    pub query: Query,
    /// Only the games that match this query, also among the other games. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
    /// The number of plans to list for each side and kind, by default 5.
    pub top: Option<usize>,
}

/// The typical plans after a condition. [`Corpus::plans`] has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plans {
    /// A row for each plan. The columns are `side`, `kind`, `plan`, `games`, `share`, `score`, `times_commoner`, and the
    /// `model_game` with its `game_id` and the `ply` before the plan.
    pub rows: RecordBatch,
    /// The same plans as a report, with their arrows.
    pub report: Dossier,
    /// A picture for each side, with its main plans.
    #[doc(hidden)]
    pub overview: Vec<Picture>,
}

#[derive(Debug, thiserror::Error)]
enum PlansError {
    #[error("plans are sought in main lines, so the query cannot have AnyLine")]
    Variations,
    #[error("there is no game to find plans in: {0}")]
    NoGames(String),
}

impl Invalid for PlansError {}

impl Corpus {
    /// Ranks the pawn breaks, the routes of pieces and the exchanges of each side, in the twenty half-moves after the ply at
    /// which a search shows each game. It fails if no game matches.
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
        let start = match ShownBy::from_query(query) {
            Some(ShownBy::MainLine(condition)) => condition,
            Some(ShownBy::AnyLine(_)) => return Err(PlansError::Variations.into()),
            None => Expr::Constant(true),
        };
        let scan = |query: &Query| Scan::new(self, query.to_game_expr());
        let sampler = Sampler { filter: scan(&filter), query: scan(query), start };
        let step = sampler.step()?;
        let matched = sampler.matched(step)?;
        if matched.totals.games() == 0 {
            let reason = self.why_empty(query)?.or(self.why_empty(&filter)?);
            return Err(PlansError::NoGames(
                reason.unwrap_or_else(|| "none that matches passes the filter".into()),
            )
            .into());
        }
        let plans = ranked(&matched, &sampler.elsewhere(&matched)?, options.top.unwrap_or(DEFAULT_TOP));
        let models =
            self.read_games(&plans.iter().map(|ranked| ranked.tally.model.id).collect::<Vec<_>>())?;
        let (plans, board): (Vec<_>, _) = (plans.into_iter().zip(models).collect(), matched.typical_board());

        let mut report = Dossier::new(format!("Plans after {}", query.text()));
        report.summary = summary(&matched, step, plans.is_empty());
        report.add_filter(self, options.filter.as_ref())?;
        report.summary.extend(self.name_warnings(query)?);
        for group in
            plans.chunk_by(|(a, _), (b, _)| (a.plan.side, a.plan.kind()) == (b.plan.side, b.plan.kind()))
        {
            add_section(&mut report, group, board)?;
        }
        Ok(Plans {
            rows: table(&plans)?,
            report,
            overview: Color::ALL.map(|side| overview(&plans, side, board)).into(),
        })
    }
}

fn summary(matched: &Matched, step: usize, lacks_plans: bool) -> Vec<String> {
    let games = counted(matched.totals.games() as u64, "game");
    let mut lines = vec![format!("The next {PLIES_AHEAD} half-moves of {games} were examined")];
    if step > 1 {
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

fn arrows(ranked: &RankedPlan, colour: usize) -> impl Iterator<Item = Arrow> {
    ranked.tally.model.played.steps().into_iter().map(move |(from, to)| Arrow { from, to, colour })
}

/// Adds the plans of one side and kind.
fn add_section(report: &mut Dossier, plans: &[(RankedPlan, Game)], board: Planes) -> Result<()> {
    let (side, kind) = (plans[0].0.plan.side, plans[0].0.plan.kind());
    let (name, title) = match (side, kind) {
        (Color::White, PlanKind::Break) => ("white_breaks", "White's pawn breaks"),
        (Color::White, PlanKind::Route) => ("white_routes", "White's routes"),
        (Color::White, PlanKind::Exchange) => ("white_exchanges", "White's exchanges"),
        (Color::Black, PlanKind::Break) => ("black_breaks", "Black's pawn breaks"),
        (Color::Black, PlanKind::Route) => ("black_routes", "Black's routes"),
        (Color::Black, PlanKind::Exchange) => ("black_exchanges", "Black's exchanges"),
    };
    let note = "The share of the games and this side's score in them are in percent. The plan is so many times commoner \
        here than in other games at the same moves.";
    let drawn =
        plans.iter().take(DRAWN_PLANS).enumerate().flat_map(|(rank, (ranked, _))| arrows(ranked, rank));
    let picture = Picture {
        caption: String::new(),
        board,
        bottom: side,
        last_move: MoveWord::NONE,
        arrows: drawn.collect(),
    };
    let section = report.add(name, title, note, table(plans)?).show_only(&SHOWN_COLUMNS);
    section
        .show(&["model_game"], CellStyle::GameLink)
        .show(&["game_id"], CellStyle::Detail)
        .pictures
        .push(picture);
    Ok(())
}

/// Draws a side's main plans, with a colour for each kind.
fn overview(plans: &[(RankedPlan, Game)], side: Color, board: Planes) -> Picture {
    let mut drawn = Vec::new();
    for (colour, (kind, most)) in DRAWN_IN_OVERVIEW.into_iter().enumerate() {
        let of_kind =
            plans.iter().filter(|(ranked, _)| (ranked.plan.side, ranked.plan.kind()) == (side, kind));
        drawn.extend(of_kind.take(most).flat_map(|(ranked, _)| arrows(ranked, colour)));
    }
    let caption = side.fold_wb("White's plans", "Black's plans").to_owned();
    Picture { caption, board, bottom: Color::White, last_move: MoveWord::NONE, arrows: drawn }
}
