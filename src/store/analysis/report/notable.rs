//! This module chooses the games that a report shows with a diagram, such as best wins, upsets and comebacks.
//!
//! [`Candidates`] keeps only the best few games for each reason, so its size does not grow with the number of games.
//! The games themselves are read from the corpus only at the end.

use std::collections::BTreeMap;

use plyscan_engine::chess::{Game, GameId, GameMoves, PlayOrder, Verdict, rating_sum};
use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use crate::Result;
use crate::corpus::{Corpus, MoveTotals};

/// The largest number of games that are shown for each reason.
const GAMES_PER_REASON: usize = 3;
/// The advantage, in centipawns, from which a position counts as winning.
pub const DECISIVE: i32 = 300;

/// A game of the report, with the colour of the report's side. These sort in the order of play.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DatedGame {
    pub order: PlayOrder,
    pub as_white: bool,
}

/// A reason to show a game. The report lists its games in the order of these variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    ThrownAway,
    Comeback,
    BestWin,
    Upset,
    WonByWhite,
    WonByBlack,
    Latest,
}

impl Reason {
    fn text(self) -> &'static str {
        match self {
            Reason::ThrownAway => "A win thrown away",
            Reason::Comeback => "A comeback",
            Reason::BestWin => "Among the strongest opponents beaten",
            Reason::Upset => "Among the worst upsets",
            Reason::WonByWhite => "Among the strongest games that White won",
            Reason::WonByBlack => "Among the strongest games that Black won",
            Reason::Latest => "Among the latest games",
        }
    }
}

/// A game that a report shows with a diagram.
#[derive(Clone, Debug)]
pub struct NotableGame {
    /// The caption that says why the game is shown.
    pub reason: &'static str,
    /// The id of the game in the corpus.
    pub id: GameId,
    /// The whole game.
    pub game: Game,
    /// The colour that the report's side has in the game.
    pub side: Color,
    /// The ply after the move on which the game turned, if one did.
    pub turning_point: Option<usize>,
}

impl NotableGame {
    /// Returns the ply of the diagram: the one before the move on which the game turned, or else the last.
    pub fn shown_ply(&self) -> usize {
        self.turning_point.map_or(self.game.words.len(), |ply| ply - 1)
    }
}

/// The facts about one game that decide whether it is notable.
pub struct ExaminedGame<'a> {
    pub game: DatedGame,
    pub game_moves: GameMoves<'a>,
    pub side: Color,
    /// The result for `side`: 2 for a win, 1 for a draw, 0 for a loss, and `None` if there is no result.
    pub half_points: Option<u32>,
    /// The totals of this game alone, in which White stands for the report's side.
    pub totals: MoveTotals,
    /// The highest evaluation in the game, in centipawns for `side`. It is 0 if the game has no evaluations.
    pub best: i32,
    /// The lowest evaluation in the game, in centipawns for `side`. It is 0 if the game has no evaluations.
    pub worst: i32,
}

/// A game that competes for one reason. Of two with equal merit, the later game compares as greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    merit: i64,
    game: DatedGame,
    turning_point: Option<usize>,
}

/// The best candidates so far for each reason, with the best first.
#[derive(Default)]
pub struct Candidates(BTreeMap<Reason, Vec<Candidate>>);

impl Candidates {
    /// Enters a game as a candidate for each reason that applies to it.
    pub fn consider(&mut self, examined: &ExaminedGame<'_>, has_player: bool) {
        let ExaminedGame { game, ref game_moves, side, half_points, totals, best, worst } = *examined;
        let mut add = |reason, merit: Option<i64>, turning_point| {
            if let Some(merit) = merit {
                self.add(reason, Candidate { merit, game, turning_point });
            }
        };
        let [own, opponent] = Color::ALL.map(|color| totals.mean_rating_of(color).map(i64::from));
        let ratings = ByColor::new_with(|color| totals.mean_rating_of(color));
        let strength = Some(rating_sum(ratings) as i64).filter(|&sum| sum > 0);
        let rating_lead = own.zip(opponent).map(|(own, opponent)| own - opponent);
        add(Reason::Latest, Some(0), None);
        match (half_points, has_player) {
            // A forfeit is no win to show.
            _ if game_moves.words.is_empty() => {}
            (Some(2), true) => add(Reason::BestWin, opponent, None),
            (Some(0), true) => add(Reason::Upset, rating_lead.filter(|&lead| lead > 0), None),
            (Some(2), false) => add(Reason::WonByWhite, strength, None),
            (Some(0), false) => add(Reason::WonByBlack, strength, None),
            _ => {}
        }
        let (reason, erring) = match half_points {
            Some(0 | 1) if has_player && best >= DECISIVE => (Reason::ThrownAway, side),
            Some(2) if has_player && worst <= -DECISIVE => (Reason::Comeback, !side),
            _ => return,
        };
        let errors = (1..game_moves.positions()).filter(|&ply| game_moves.turn_at(ply) != erring);
        let costs = errors.filter_map(|ply| {
            Some(((1000.0 * Verdict::at_ply(game_moves, ply)?.chances_lost()) as i64, ply))
        });
        if let Some((cost, ply)) = costs.max() {
            add(reason, Some(cost), Some(ply));
        }
    }

    fn add(&mut self, reason: Reason, candidate: Candidate) {
        let best = self.0.entry(reason).or_default();
        if best.get(GAMES_PER_REASON - 1).is_some_and(|last| *last > candidate) {
            return;
        }
        best.insert(best.partition_point(|better| *better > candidate), candidate);
        best.truncate(GAMES_PER_REASON);
    }

    pub fn merge(&mut self, other: Candidates) {
        for (reason, candidates) in other.0 {
            candidates.into_iter().for_each(|candidate| self.add(reason, candidate));
        }
    }

    /// Reads the chosen games. A game that was chosen for several reasons is listed only under the first.
    pub fn games(&self, corpus: &Corpus) -> Result<Vec<NotableGame>> {
        let mut chosen: Vec<(Reason, Candidate)> = Vec::new();
        for (&reason, candidates) in &self.0 {
            for &candidate in candidates {
                if chosen.iter().all(|(_, shown)| shown.game.order.id != candidate.game.order.id) {
                    chosen.push((reason, candidate));
                }
            }
        }
        let read = |(reason, Candidate { game, turning_point, .. }): (Reason, Candidate)| {
            let (id, side) = (game.order.id, Color::from_white(game.as_white));
            Ok(NotableGame { reason: reason.text(), id, game: corpus.read_game(id)?, side, turning_point })
        };
        chosen.into_par_iter().map(read).collect()
    }
}
