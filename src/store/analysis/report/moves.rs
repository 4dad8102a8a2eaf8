//! This module computes the per-move statistics of a report: accuracy, errors and the use of time.
//!
//! [`MoveStats`] adds up the moves of the report's side and those of its opponents separately. It keeps sums and
//! counts, so that partial results can be merged; means are taken only when the tables are built. A move counts only
//! where its game has the evaluations or times that a statistic needs.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use plyscan_engine::chess::{GameMoves, Judgement, Keyword, Phase, SideEvals, Speed, Verdict};
use shakmaty::Color;

use super::{CellStyle, Dossier};
use crate::Result;
use crate::columns::TableBuilder;
use crate::scan::ClockRules;

/// The ranges of remaining time by which moves are grouped. Each has its exclusive upper bound in seconds, and its
/// label.
pub const CLOCK_BANDS: [(f64, &str); 5] = [
    (10.0, "under 10 s"),
    (30.0, "10 to 30 s"),
    (60.0, "30 to 60 s"),
    (180.0, "1 to 3 min"),
    (f64::INFINITY, "3 min or more"),
];
/// The move numbers at which the remaining time is reported.
const CLOCKED_MOVES: [usize; 6] = [10, 20, 30, 40, 50, 60];

const PHASES: usize = Phase::ALL.len();

/// The sums over a group of moves.
#[derive(Clone, Copy, Default)]
struct MoveSums {
    moves: i64,
    /// The sum of the accuracies, of the seconds spent, or of the percentages of time left, depending on the
    /// field of [`MoveStats`].
    measure: f64,
    centipawn_loss: f64,
    /// The number of moves with each [`Judgement`], by its index.
    judgements: [f64; 3],
}

impl MoveSums {
    fn one_move(measure: f64) -> MoveSums {
        MoveSums { moves: 1, measure, ..MoveSums::default() }
    }

    fn mean(&self, sum: f64) -> Option<f64> {
        (self.moves > 0).then(|| sum / self.moves as f64)
    }

    fn percent(&self, judgement: Judgement) -> Option<f64> {
        self.mean(100.0 * self.judgements[judgement.index()])
    }
}

impl AddAssign for MoveSums {
    fn add_assign(&mut self, other: MoveSums) {
        self.moves += other.moves;
        self.measure += other.measure;
        self.centipawn_loss += other.centipawn_loss;
        self.judgements.iter_mut().zip(other.judgements).for_each(|(sum, more)| *sum += more);
    }
}

#[derive(Clone, Copy, Default)]
struct BothSides {
    own: MoveSums,
    opponent: MoveSums,
}

impl BothSides {
    fn add(&mut self, is_own: bool, sums: MoveSums) {
        *if is_own { &mut self.own } else { &mut self.opponent } += sums;
    }
}

/// Adds each of the groups `more` to the one at the same index in `groups`.
fn merge_groups<const N: usize>(groups: &mut [BothSides; N], more: [BothSides; N]) {
    for (both, BothSides { own, opponent }) in groups.iter_mut().zip(more) {
        both.own += own;
        both.opponent += opponent;
    }
}

/// Returns the groups that have any moves, each with its label.
fn rows<K>(labels: impl IntoIterator<Item = K>, groups: &[BothSides]) -> Vec<(K, BothSides)> {
    let labelled = labels.into_iter().zip(groups.iter().copied());
    labelled.filter(|(_, both)| both.own.moves + both.opponent.moves > 0).collect()
}

/// The sums for each group of moves over which a mean is taken, for the report's side and for its opponents.
#[derive(Default)]
pub struct MoveStats {
    /// The games with evaluations, by the colour of the report's side. Each game counts as one move.
    judged_games: [BothSides; 2],
    /// The moves with evaluations, by the phase of the game.
    judged_by_phase: [BothSides; PHASES],
    /// The moves with evaluations, by which of the [`CLOCK_BANDS`] the clock was in after them.
    judged_by_clock: [BothSides; CLOCK_BANDS.len()],
    /// The moves of known duration, by the index of the speed and then by the phase.
    timed: BTreeMap<Option<usize>, [BothSides; PHASES]>,
    /// The moves that have a clock reading, at each of the [`CLOCKED_MOVES`].
    clocked: [BothSides; CLOCKED_MOVES.len()],
}

impl MoveStats {
    pub fn merge(&mut self, other: MoveStats) {
        merge_groups(&mut self.judged_games, other.judged_games);
        merge_groups(&mut self.judged_by_phase, other.judged_by_phase);
        merge_groups(&mut self.judged_by_clock, other.judged_by_clock);
        merge_groups(&mut self.clocked, other.clocked);
        for (speed, by_phase) in other.timed {
            merge_groups(self.timed.entry(speed).or_default(), by_phase);
        }
    }

    /// Adds the accuracy, centipawn loss and judgement of each evaluated move, and those of the whole game. `side` is the
    /// report's side.
    pub fn add_verdicts(&mut self, game_moves: &GameMoves<'_>, side: Color) {
        if game_moves.evals.is_empty() {
            return;
        }
        for color in Color::ALL {
            let evals = SideEvals::new(game_moves, color);
            if let (Some(accuracy), Some(centipawn_loss)) = (evals.accuracy(), evals.mean_centipawn_loss()) {
                let sums =
                    MoveSums { centipawn_loss: centipawn_loss.round(), ..MoveSums::one_move(accuracy) };
                self.judged_games[side.index()].add(color == side, sums);
            }
        }
        for ply in 1..=game_moves.evals.len() {
            let Some(verdict) = Verdict::at_ply(game_moves, ply) else { continue };
            let mut sums = MoveSums {
                centipawn_loss: verdict.centipawn_loss().into(),
                ..MoveSums::one_move(verdict.accuracy())
            };
            if let Some(judgement) = verdict.judgement() {
                sums.judgements[judgement.index()] = 1.0;
            }
            let is_own = game_moves.turn_at(ply) != side;
            self.judged_by_phase[game_moves.phases.at(ply).index()].add(is_own, sums);
            if let Some(left) = game_moves.clock_at(ply).seconds() {
                let band = CLOCK_BANDS.partition_point(|&(end, _)| end <= left);
                self.judged_by_clock[band].add(is_own, sums);
            }
        }
    }

    /// Adds the percentage of time left at each of the [`CLOCKED_MOVES`]. `base` is each side's starting time in
    /// seconds.
    pub fn add_clocks(&mut self, game_moves: &GameMoves<'_>, side: Color, base: Option<i64>) {
        let Some(base) = base.filter(|&base| base > 0) else { return };
        for (number, both) in CLOCKED_MOVES.into_iter().zip(&mut self.clocked) {
            for ply in [2 * number - 1, 2 * number] {
                let Some(left) = game_moves.clock_at(ply).seconds() else { continue };
                let sums = MoveSums::one_move(100.0 * left / base as f64);
                both.add(game_moves.turn_at(ply) != side, sums);
            }
        }
    }

    /// Adds the seconds spent on each move for which they are known.
    pub fn add_times(
        &mut self,
        game_moves: &GameMoves<'_>,
        side: Color,
        speed: Option<usize>,
        clock_rules: ClockRules<'_>,
    ) {
        let (spent, by_phase) =
            (clock_rules.seconds_spent(*game_moves), self.timed.entry(speed).or_default());
        for (ply, seconds) in (1..game_moves.positions()).filter_map(|ply| Some((ply, spent(ply)?))) {
            let both = &mut by_phase[game_moves.phases.at(ply).index()];
            both.add(game_moves.turn_at(ply) != side, MoveSums::one_move(seconds));
        }
    }
}

fn phase_names() -> impl Iterator<Item = &'static str> {
    Phase::ALL.iter().map(|&(_, name)| name)
}

pub fn speed_name(index: Option<usize>) -> Option<&'static str> {
    Speed::from_index(index?).map(Speed::name)
}

impl Dossier {
    pub(super) fn add_moves(&mut self, moves: &MoveStats) -> Result<()> {
        self.add_time(moves)?;
        let by_phase = rows(phase_names(), &moves.judged_by_phase);
        let by_clock = rows(CLOCK_BANDS.map(|(_, label)| label), &moves.judged_by_clock);
        self.add_game_accuracy(moves)?;
        let mut all = MoveSums::default();
        by_phase.iter().for_each(|(_, both)| all += both.own);
        if let (Some(accuracy), Some(blunders)) = (all.mean(all.measure), all.percent(Judgement::Blunder)) {
            self.summary.push(format!(
                "A move has an accuracy of {accuracy:.1} on average, and {blunders:.1} in 100 are blunders"
            ));
        } else {
            let advice =
                "These games have no evaluations; `plyscan analyse` adds them, for accuracy and blunders";
            self.summary.push(advice.to_owned());
        }
        let note =
            "Means over the moves that have evaluations, by Lichess's formulas. Errors are in 100 moves.";
        self.add_accuracy("accuracy_by_phase", "Accuracy by phase", note, "phase", &by_phase)?;
        let note = "The same, by the time that was left after the move.";
        self.add_accuracy("accuracy_by_clock", "Accuracy by the clock", note, "clock", &by_clock)
    }

    fn add_game_accuracy(&mut self, moves: &MoveStats) -> Result<()> {
        let by_side = rows(Color::names(), &moves.judged_games);
        let mut all = MoveSums::default();
        by_side.iter().for_each(|(_, both)| all += both.own);
        if let (Some(accuracy), Some(loss)) = (all.mean(all.measure), all.mean(all.centipawn_loss)) {
            self.summary.push(format!(
                "A game has an accuracy of {accuracy:.1} on average, and loses {loss:.0} centipawns a move"
            ));
        }
        let mut table = TableBuilder::new(&by_side);
        table.text("side", |(side, _)| Some(side));
        table.count("games", |(_, both)| both.own.moves);
        table.fraction("game_accuracy", |(_, both)| both.own.mean(both.own.measure));
        table.fraction("acpl", |(_, both)| both.own.mean(both.own.centipawn_loss));
        table.fraction("opponent_game_accuracy", |(_, both)| both.opponent.mean(both.opponent.measure));
        table.fraction("opponent_acpl", |(_, both)| both.opponent.mean(both.opponent.centipawn_loss));
        let note =
            "These are means of the accuracy and the average centipawn loss that Lichess shows for a game.";
        self.add("accuracy_by_game", "Accuracy of whole games", note, table.finish()?);
        Ok(())
    }

    /// Adds a section with the accuracy and the errors of each group of moves. `grouped_by` names its first column.
    fn add_accuracy(
        &mut self,
        name: &'static str,
        title: &'static str,
        note: &'static str,
        grouped_by: &'static str,
        rows: &[(&'static str, BothSides)],
    ) -> Result<()> {
        let mut table = TableBuilder::new(rows);
        table.text(grouped_by, |(label, _)| Some(label));
        table.count("moves", |(_, both)| both.own.moves);
        table.fraction("accuracy", |(_, both)| both.own.mean(both.own.measure));
        table.fraction("cp_loss", |(_, both)| both.own.mean(both.own.centipawn_loss));
        table.fraction("inaccuracies", |(_, both)| both.own.percent(Judgement::Inaccuracy));
        table.fraction("mistakes", |(_, both)| both.own.percent(Judgement::Mistake));
        table.fraction("blunders", |(_, both)| both.own.percent(Judgement::Blunder));
        table.fraction("opponent_accuracy", |(_, both)| both.opponent.mean(both.opponent.measure));
        table.fraction("opponent_blunders", |(_, both)| both.opponent.percent(Judgement::Blunder));
        let errors = |judgement, by_opponent| CellStyle::Errors { judgement, by_opponent, grouped_by };
        self.add(name, title, note, table.finish()?)
            .show(&["inaccuracies"], errors(Judgement::Inaccuracy.name(), false))
            .show(&["mistakes"], errors(Judgement::Mistake.name(), false))
            .show(&["blunders"], errors(Judgement::Blunder.name(), false))
            .show(&["opponent_blunders"], errors(Judgement::Blunder.name(), true));
        Ok(())
    }

    fn add_time(&mut self, moves: &MoveStats) -> Result<()> {
        let of_speed =
            |(&speed, by_phase): (_, &[_; PHASES])| rows(phase_names().map(|phase| (speed, phase)), by_phase);
        let timed: Vec<_> = moves.timed.iter().flat_map(of_speed).collect();
        let mut table = TableBuilder::new(&timed);
        table.text("speed", |((speed, _), _)| speed_name(*speed));
        table.text("phase", |((_, phase), _)| Some(phase));
        table.count("moves", |(_, both)| both.own.moves);
        table.fraction("seconds", |(_, both)| both.own.mean(both.own.measure));
        table.fraction("opponent_seconds", |(_, both)| both.opponent.mean(both.opponent.measure));
        self.add("time", "Use of time", "The mean time of a move.", table.finish()?);

        let clocked = rows(CLOCKED_MOVES, &moves.clocked);
        let mut table = TableBuilder::new(&clocked);
        table.integer("move", |(number, _)| Some(*number as i32));
        table.count("games", |(_, both)| both.own.moves);
        table.fraction("clock", |(_, both)| both.own.mean(both.own.measure));
        table.fraction("opponent_clock", |(_, both)| both.opponent.mean(both.opponent.measure));
        let note = "What is left after a move, in percent of the time at the start.";
        self.add("clock", "Time left", note, table.finish()?);
        Ok(())
    }
}
