//! This module collects the statistics of a report in one pass over its games.
//!
//! [`StatsCollector`] turns the selected games of each morsel into [`ReportStats`], which are then merged. Games in
//! which the report's side had Black are counted with the colours swapped, so White stands for the report's side in all
//! totals.

use std::collections::BTreeMap;

use plyscan_engine::chess::{
    Date, GameMoves, HeaderField, Keyword, Outcome, RelativeEval, Sidecar, Sidecars,
};
use shakmaty::Color;

use super::contents::Extent;
use super::mistakes::Mistakes;
use super::moves::MoveStats;
use super::notable::{Candidates, DECISIVE, DatedGame, ExaminedGame};
use super::themes::{Theme, ThemeFinder};
use crate::Result;
use crate::analysis::explorer::ResultTotals;
use crate::corpus::{Morsel, MorselMoves, MoveTotals};
use crate::scan::{ClockRules, Selection};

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
    /// These are gathered only for a player.
    pub mistakes: Mistakes,
}

impl ReportStats {
    #[must_use]
    pub fn merged(mut self, other: ReportStats) -> ReportStats {
        other.cohorts.into_iter().for_each(|(cohort, totals)| self.count(cohort, totals));
        other.ratings.into_iter().for_each(|(month, rating)| self.rate(month, rating));
        self.moves.merge(other.moves);
        self.notable.merge(other.notable);
        self.mistakes.merge(other.mistakes);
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

/// Computes the [`ReportStats`] of one morsel at a time.
pub struct StatsCollector {
    pub has_player: bool,
    extent: Extent,
    /// A summary has no themes, and so no finder.
    theme_finder: Option<ThemeFinder>,
}

impl StatsCollector {
    pub(super) fn new(has_player: bool, extent: Extent) -> Result<StatsCollector> {
        let theme_finder = (extent == Extent::Whole).then(ThemeFinder::new).transpose()?;
        Ok(StatsCollector { has_player, extent, theme_finder })
    }

    /// Returns the themes that are counted. White stands for the report's side in their owners.
    pub fn themes(&self) -> &[Theme] {
        self.theme_finder.as_ref().map_or(&[], |finder| &finder.themes)
    }

    /// Returns the statistics of the selected games, in all of which the report's side has the colour `side`.
    pub fn collect_stats(&self, selection: &Selection, side: Color) -> Result<ReportStats> {
        let Selection { morsel, games, .. } = selection;
        let (mut stats, totals) = (ReportStats::default(), totals_reader(morsel, side)?);
        let morsel_moves = match self.extent {
            // A summary reads only the number of a game's moves.
            Extent::Summary => morsel.moves(Sidecars::from_iter([Sidecar::Evals]))?.hiding_moves(),
            Extent::Whole => {
                morsel.moves(Sidecars::from_iter([Sidecar::Clocks, Sidecar::Evals, Sidecar::Elapsed]))?
            }
        };
        for index in games.iter() {
            let (game_moves, totals) = (morsel_moves.get(index)?, totals(index));
            let (best, worst) = best_and_worst_eval(&game_moves, side);
            let cohorts = [
                Some(Cohort::Side(side.index())),
                (best >= DECISIVE).then_some(Cohort::Winning),
                (worst <= -DECISIVE).then_some(Cohort::Losing),
            ];
            cohorts.into_iter().flatten().for_each(|cohort| stats.count(cohort, totals));
            stats.moves.add_verdicts(&game_moves, side);
        }
        if self.extent == Extent::Whole {
            self.add_history(selection, &morsel_moves, side, &mut stats)?;
            add_use_of_time(selection, &morsel_moves, side, &mut stats.moves)?;
        }
        if let Some(finder) = &self.theme_finder {
            for (theme, games) in finder.games_by_theme(morsel, games)?.iter().enumerate() {
                let theme = if side.is_white() { theme } else { finder.with_colors_swapped(theme) };
                games.iter().for_each(|index| stats.count(Cohort::Theme(theme), totals(index)));
            }
        }
        Ok(stats)
    }

    /// Adds what depends on when the games were played: the years, the ratings, the mistakes and the notable games.
    fn add_history(
        &self,
        Selection { morsel, games, .. }: &Selection,
        morsel_moves: &MorselMoves<'_>,
        side: Color,
        stats: &mut ReportStats,
    ) -> Result<()> {
        let (speeds, outcomes) = (morsel.values(HeaderField::Speed)?, morsel.values(HeaderField::Outcome)?);
        let (indices, totals) = (games.iter().collect::<Vec<_>>(), totals_reader(morsel, side)?);
        for (&index, order) in indices.iter().zip(morsel.play_orders(&indices)?) {
            let (game_moves, totals) = (morsel_moves.get(index)?, totals(index));
            let game = DatedGame { order, as_white: side.is_white() };
            if let Some(year) = order.date.year() {
                stats.count(Cohort::Year(year), totals);
                if self.has_player
                    && let Some(rating) = totals.mean_rating_of(Color::White)
                {
                    let month = Date(order.date.0 & !Date::DAY_BITS);
                    stats.rate((speeds(index).map(|speed| speed as usize), month), (game, rating));
                }
            }
            let outcome =
                outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize)).unwrap_or_default();
            let (half_points, (best, worst)) =
                (outcome.half_points(side), best_and_worst_eval(&game_moves, side));
            let examined = ExaminedGame { game, game_moves, side, half_points, totals, best, worst };
            stats.notable.consider(&examined, self.has_player);
            if self.has_player {
                stats.mistakes.add(order, &game_moves, side);
            }
        }
        Ok(())
    }
}

/// Returns a function that gives the totals of a game from its index in the morsel. White stands for `side` in them.
fn totals_reader(morsel: &Morsel, side: Color) -> Result<impl Fn(usize) -> MoveTotals> {
    let record = ResultTotals::reader(morsel)?;
    Ok(move |index| {
        let totals = record(index).totals;
        if side.is_white() { totals } else { totals.swap_colors() }
    })
}

/// Returns the highest and the lowest evaluation in centipawns for `side`. Both are 0 if the game has no evaluations.
fn best_and_worst_eval(game_moves: &GameMoves<'_>, side: Color) -> (i32, i32) {
    let relative = |&eval| RelativeEval::from_eval(eval, side).map(RelativeEval::capped);
    let evals = || game_moves.evals.iter().filter_map(relative);
    (evals().max().unwrap_or(0), evals().min().unwrap_or(0))
}

/// Adds the time that is left and the time that is spent in the selected games.
fn add_use_of_time(
    Selection { morsel, games, .. }: &Selection,
    morsel_moves: &MorselMoves<'_>,
    side: Color,
    moves: &mut MoveStats,
) -> Result<()> {
    let (speeds, bases) = (morsel.values(HeaderField::Speed)?, morsel.values(HeaderField::TimeBase)?);
    let mut timed = Vec::new();
    for index in games.iter() {
        let game_moves = morsel_moves.get(index)?;
        if !game_moves.clocks.is_empty() || !morsel_moves.elapsed(index)?.is_empty() {
            moves.add_clocks(&game_moves, side, bases(index));
            timed.push(index);
        }
    }
    morsel.for_each_tags(&timed, |index, tags| {
        // The moves and the elapsed times were both read without an error in the loop above.
        if let (Ok(game_moves), Ok(elapsed)) = (morsel_moves.get(index), morsel_moves.elapsed(index)) {
            let speed = speeds(index).map(|speed| speed as usize);
            moves.add_times(&game_moves, side, speed, ClockRules { tags: Some(tags), elapsed });
        }
    })
}
