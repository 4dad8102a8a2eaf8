//! This module collects the statistics of a report in one pass over its games.
//!
//! [`StatsCollector`] turns the selected games of each morsel into [`ReportStats`], which are then merged. Games in
//! which the report's side had Black are counted with the colours swapped, so White stands for the report's side in all
//! totals.

use std::collections::BTreeMap;

use plyscan_engine::chess::{Date, HeaderField, Keyword, Outcome, RelativeEval, Sidecar, Sidecars};
use plyscan_engine::language::{Expr, Library, Query, TimeOp, Topic};
use shakmaty::Color;

use super::moves::MoveStats;
use super::notable::{Candidates, DECISIVE, DatedGame, ExaminedGame};
use crate::Result;
use crate::analysis::explorer::ResultTotals;
use crate::corpus::MoveTotals;
use crate::scan::{ClockRules, PlyMatcher, ScanOptions, Selection};

/// A pawn structure or an ending counts only if it lasts this many plies.
const MIN_THEME_PLIES: usize = 6;
/// Novelties are searched for in at most this many of the latest games.
const MAX_LATEST_GAMES: usize = 1000;

/// A group of games whose results are added up. A game can be in several groups.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cohort {
    /// The games in which the report's side had the colour with this index.
    Side(usize),
    Year(u32),
    /// The games that have the theme with this index in [`StatsCollector::themes`].
    Theme(usize),
    /// The games in which the evaluation at some point favoured the report's side by [`DECISIVE`] or more.
    Winning,
    /// The games in which the evaluation at some point favoured the opponent by [`DECISIVE`] or more.
    Losing,
}

/// The statistics of a set of games. In all totals, White stands for the report's side.
#[derive(Default)]
pub struct ReportStats {
    pub cohorts: BTreeMap<Cohort, MoveTotals>,
    /// The player's last rated game and its rating, keyed by the index of the speed and by the month.
    pub ratings: BTreeMap<(Option<usize>, Date), (DatedGame, i32)>,
    pub moves: MoveStats,
    pub notable: Candidates,
    /// Up to [`MAX_LATEST_GAMES`] of the latest games, with the latest first.
    pub latest: Vec<DatedGame>,
}

impl ReportStats {
    #[must_use]
    pub fn merged(mut self, other: ReportStats) -> ReportStats {
        other.cohorts.into_iter().for_each(|(cohort, totals)| self.count(cohort, totals));
        other.ratings.into_iter().for_each(|(month, rating)| self.rate(month, rating));
        self.moves.merge(other.moves);
        self.notable.merge(other.notable);
        self.latest.extend(other.latest);
        self.latest.sort_unstable_by(|a, b| b.cmp(a));
        self.latest.truncate(MAX_LATEST_GAMES);
        self
    }

    fn count(&mut self, cohort: Cohort, totals: MoveTotals) {
        *self.cohorts.entry(cohort).or_default() += totals;
    }

    /// Records a rating for a speed and a month, unless a later game has already given one.
    fn rate(&mut self, month: (Option<usize>, Date), rating: (DatedGame, i32)) {
        let last = self.ratings.entry(month).or_insert(rating);
        *last = rating.max(*last);
    }
}

/// A pawn structure or an ending that the report looks for.
pub struct ThemeQuery {
    pub topic: Topic,
    pub name: &'static str,
    /// Whether the report's side has the theme, and not its opponent. It is `None` if the theme takes no side.
    pub is_own: Option<bool>,
}

/// Computes the [`ReportStats`] of one morsel at a time.
pub struct StatsCollector {
    pub has_player: bool,
    pub themes: Vec<ThemeQuery>,
    /// The matchers for `themes`, indexed by the colour of the report's side.
    matchers: [PlyMatcher; 2],
}

impl StatsCollector {
    pub fn new(has_player: bool) -> Result<StatsCollector> {
        let (mut themes, mut exprs) = (Vec::new(), [Vec::new(), Vec::new()]);
        for topic in [Topic::Structures, Topic::Endings] {
            for theme in Library::themes(topic) {
                for is_own in if theme.takes_a_side() { &[Some(true), Some(false)][..] } else { &[None] } {
                    themes.push(ThemeQuery { topic, name: theme.name(), is_own: *is_own });
                    for side in Color::ALL {
                        let owner = side ^ (*is_own == Some(false));
                        let holds = Query::from_theme(theme, owner.name())?.into_ply_expr();
                        exprs[side.index()].push(Expr::Time(TimeOp::Held(MIN_THEME_PLIES), vec![holds]));
                    }
                }
            }
        }
        let matchers = exprs.map(|exprs| PlyMatcher::new(&exprs, ScanOptions::default()));
        Ok(StatsCollector { has_player, themes, matchers })
    }

    /// Returns the statistics of the selected games, in all of which the report's side has the colour `side`.
    pub fn collect_stats(&self, selection: &Selection, side: Color) -> Result<ReportStats> {
        let Selection { morsel, games, .. } = selection;
        let mut stats = ReportStats::default();
        if !games.any() {
            return Ok(stats);
        }
        let record = ResultTotals::reader(morsel)?;
        let totals = |index| {
            if side.is_white() { record(index).totals } else { record(index).totals.swap_colors() }
        };
        self.matchers[side.index()].trace_morsel(morsel, games, |index, theme, trace| {
            if trace.first().is_some() {
                stats.count(Cohort::Theme(theme), totals(index));
            }
        })?;

        let morsel_moves =
            morsel.moves(Sidecars::from_iter([Sidecar::Clocks, Sidecar::Evals, Sidecar::Elapsed]))?;
        let (speeds, outcomes) = (morsel.values(HeaderField::Speed)?, morsel.values(HeaderField::Outcome)?);
        let bases = morsel.values(HeaderField::TimeBase)?;
        let mut timed = Vec::new();
        let indices: Vec<usize> = games.iter().collect();
        for (&index, order) in indices.iter().zip(morsel.play_orders(&indices)?) {
            let (game_moves, totals) = (morsel_moves.get(index)?, totals(index));
            let game = DatedGame { order, as_white: side.is_white() };
            let relative = |&eval| RelativeEval::from_eval(eval, side).map(RelativeEval::capped);
            let evals = || game_moves.evals.iter().filter_map(relative);
            let (best, worst) = (evals().max().unwrap_or(0), evals().min().unwrap_or(0));
            let cohorts = [
                Some(Cohort::Side(side.index())),
                order.date.year().map(Cohort::Year),
                (best >= DECISIVE).then_some(Cohort::Winning),
                (worst <= -DECISIVE).then_some(Cohort::Losing),
            ];
            cohorts.into_iter().flatten().for_each(|cohort| stats.count(cohort, totals));
            if let Some(rating) =
                totals.mean_rating_of(Color::White).filter(|_| self.has_player && order.date.year().is_some())
            {
                let month = Date(order.date.0 & !Date::DAY_BITS);
                stats.rate((speeds(index).map(|speed| speed as usize), month), (game, rating));
            }
            let outcome =
                outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize)).unwrap_or_default();
            let half_points = outcome.half_points(side);
            let examined = ExaminedGame { game, game_moves, side, half_points, totals, best, worst };
            stats.notable.consider(&examined, self.has_player);
            stats.moves.add_verdicts(&game_moves, side);
            stats.moves.add_clocks(&game_moves, side, bases(index));
            stats.latest.push(game);
            if !game_moves.clocks.is_empty() || !morsel_moves.elapsed(index)?.is_empty() {
                timed.push(index);
            }
        }
        morsel.for_each_tags(&timed, |index, tags| {
            // The moves and the elapsed times were both read without an error in the loop above.
            if let (Ok(game_moves), Ok(elapsed)) = (morsel_moves.get(index), morsel_moves.elapsed(index)) {
                let speed = speeds(index).map(|speed| speed as usize);
                stats.moves.add_times(&game_moves, side, speed, ClockRules { tags: Some(tags), elapsed });
            }
        })?;
        Ok(ReportStats::default().merged(stats))
    }
}
