//! The games of a report that are most worth a look.

use std::collections::BTreeMap;

use shakmaty::{ByColor, Color};

use crate::Result;
use crate::chess::{Game, GameId, GameMoves, PlayOrder, Verdict, rating_sum};
use crate::corpus::{Corpus, MoveTotals};

/// For each reason.
const SHOWN: usize = 3;
/// In centipawns.
pub const DECISIVE: i32 = 300;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DatedGame {
    pub order: PlayOrder,
    pub as_white: bool,
}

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

#[derive(Clone, Debug)]
pub struct NotableGame {
    pub reason: &'static str,
    pub id: GameId,
    pub game: Game,
    pub side: Color,
    /// The ply after the move on which the game turned, if one did.
    pub turning_point: Option<usize>,
}

impl NotableGame {
    /// Before the move on which the game turned, or else its end.
    pub fn shown_ply(&self) -> usize {
        self.turning_point.map_or(self.game.words.len(), |ply| ply - 1)
    }
}

pub struct ExaminedGame<'a> {
    pub game: DatedGame,
    pub score: GameMoves<'a>,
    pub side: Color,
    pub half_points: Option<u32>,
    /// With the report's side as White.
    pub totals: MoveTotals,
    /// Of its evaluations, for that side.
    pub best: i32,
    pub worst: i32,
}

/// Of equal merit, the later game is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    merit: i64,
    game: DatedGame,
    turning_point: Option<usize>,
}

/// The best first.
#[derive(Default)]
pub struct Candidates(BTreeMap<Reason, Vec<Candidate>>);

impl Candidates {
    pub fn consider(&mut self, seen: &ExaminedGame<'_>, has_player: bool) {
        let mut add = |reason, merit: Option<i64>, turning_point| {
            merit
                .into_iter()
                .for_each(|merit| self.add(reason, Candidate { merit, game: seen.game, turning_point }));
        };
        let [own, opponent] = Color::ALL.map(|color| seen.totals.mean_rating_of(color).map(i64::from));
        let ratings = ByColor::new_with(|color| seen.totals.mean_rating_of(color));
        let strength = Some(rating_sum(ratings) as i64).filter(|&sum| sum > 0);
        add(Reason::Latest, Some(0), None);
        match (seen.half_points, has_player) {
            // A forfeit is no win to show.
            _ if seen.score.words.is_empty() => {}
            (Some(2), true) => add(Reason::BestWin, opponent, None),
            (Some(0), true) => add(
                Reason::Upset,
                own.zip(opponent).map(|(own, opponent)| own - opponent).filter(|gap| *gap > 0),
                None,
            ),
            (Some(2), false) => add(Reason::WonByWhite, strength, None),
            (Some(0), false) => add(Reason::WonByBlack, strength, None),
            _ => {}
        }
        let (reason, erring) = match seen.half_points {
            Some(0 | 1) if has_player && seen.best >= DECISIVE => (Reason::ThrownAway, seen.side),
            Some(2) if has_player && seen.worst <= -DECISIVE => (Reason::Comeback, !seen.side),
            _ => return,
        };
        let errors = (1..seen.score.positions()).filter(|&ply| seen.score.turn_at(ply) != erring);
        let costs = errors
            .filter_map(|ply| Some(((1000.0 * Verdict::of(&seen.score, ply)?.chances_lost()) as i64, ply)));
        if let Some((cost, ply)) = costs.max() {
            add(reason, Some(cost), Some(ply));
        }
    }

    fn add(&mut self, reason: Reason, candidate: Candidate) {
        let best = self.0.entry(reason).or_default();
        best.insert(best.partition_point(|better| *better > candidate), candidate);
        best.truncate(SHOWN);
    }

    pub fn merge(&mut self, other: Candidates) {
        for (reason, candidates) in other.0 {
            candidates.into_iter().for_each(|candidate| self.add(reason, candidate));
        }
    }

    /// Each game once.
    pub fn games(&self, corpus: &Corpus) -> Result<Vec<NotableGame>> {
        let mut games: Vec<NotableGame> = Vec::new();
        for (reason, candidates) in &self.0 {
            for &Candidate {
                game: DatedGame { order: PlayOrder { id, .. }, as_white }, turning_point, ..
            } in candidates
            {
                if games.iter().all(|shown| shown.id != id) {
                    let (game, side) = (corpus.read_game(id)?, Color::from_white(as_white));
                    games.push(NotableGame { reason: reason.text(), id, game, side, turning_point });
                }
            }
        }
        Ok(games)
    }
}
