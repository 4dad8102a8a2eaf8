//! This module chooses the lines to list, and works out their figures.

use plyscan_engine::chess::{Date, GameId};

use super::evidence::Evidence;
use super::games::OpponentGame;
use super::lines::Line;

/// A line is listed only if its shortfall is at least this share of a point, which is rounded to 0.1%.
const LEAST_SHORTFALL: f64 = 0.0005;
/// A part of a line is much worse than the whole if its shortfall is this many times as great.
const MUCH_WORSE: f64 = 1.5;

/// The weighted means over some games, in percent.
pub struct Figures {
    pub games: usize,
    pub score: f64,
    pub expected: f64,
    pub blitz: f64,
    pub latest: Date,
}

impl Figures {
    pub fn of<'a>(games: impl Iterator<Item = &'a OpponentGame> + Clone) -> Figures {
        let sum = |value: fn(&OpponentGame) -> f64| {
            games.clone().map(|game| game.weight * value(game)).sum::<f64>()
        };
        let percent = |value| 100.0 * sum(value) / sum(|_| 1.0);
        Figures {
            games: games.clone().count(),
            score: percent(|game| game.points),
            expected: percent(|game| game.expected_points),
            blitz: percent(|game| f64::from(u8::from(game.is_blitz))),
            latest: games.clone().map(|game| game.date).max().unwrap_or_default(),
        }
    }
}

pub struct RankedLine {
    pub line: Line,
    pub evidence: Evidence,
    pub shortfall: f64,
}

impl RankedLine {
    /// Returns the points that a player can expect to gain by aiming at the line.
    fn gain(&self) -> f64 {
        self.line.likelihood * self.shortfall
    }

    /// Returns the game with the greatest weighted shortfall, and the ply at which it reaches the line.
    pub fn model_game(&self, all: &[OpponentGame]) -> (GameId, usize) {
        let games = self.line.games(all).zip(&self.line.visits);
        let worst = games.max_by(|(a, _), (b, _)| a.weighted_shortfall().total_cmp(&b.weighted_shortfall()));
        worst.map_or((GameId(0), 0), |(game, &(_, ply))| (game.id, ply.into()))
    }

    /// Returns whether this would only repeat a line that is listed. Of two lines that lead to each other, the second is worth
    /// a row only if it narrows a line without evidence down to a much worse part.
    fn repeats(&self, listed: &RankedLine) -> bool {
        let (own, others) = (self.line.visits.len(), listed.line.visits.len());
        let is_related = 2 * self.line.games_shared_with(&listed.line) > own.min(others);
        let narrows = 2 * own <= others && self.shortfall >= MUCH_WORSE * listed.shortfall;
        is_related && (listed.evidence.is_significant() || !narrows)
    }
}

/// Returns at most `top` lines in which the opponent falls short: first the weaknesses and then the others, each by their gain.
pub fn ranked(
    lines: Vec<Line>,
    evidence: Vec<Evidence>,
    games: &[OpponentGame],
    top: usize,
) -> Vec<RankedLine> {
    let with_shortfall =
        |(line, evidence): (Line, _)| RankedLine { shortfall: line.shortfall(games), line, evidence };
    let candidates = lines.into_iter().zip(evidence).map(with_shortfall);
    let (mut weaknesses, mut others): (Vec<_>, Vec<_>) = candidates
        .filter(|line| line.shortfall >= LEAST_SHORTFALL)
        .partition(|line| line.evidence.is_significant());
    let by_gain = |a: &RankedLine, b: &RankedLine| b.gain().total_cmp(&a.gain());
    // Of the lines that lead to each other, the one with the strongest evidence shows where the weakness lies.
    weaknesses.sort_by(|a, b| b.evidence.strength.total_cmp(&a.evidence.strength).then(by_gain(a, b)));
    others.sort_by(by_gain);
    let mut listed: Vec<RankedLine> = Vec::new();
    for line in weaknesses.into_iter().chain(others) {
        let has_room = line.evidence.is_significant() || listed.len() < top;
        if has_room && !listed.iter().any(|other| line.repeats(other)) {
            listed.push(line);
        }
    }
    listed.sort_by(|a, b| b.evidence.is_significant().cmp(&a.evidence.is_significant()).then(by_gain(a, b)));
    listed.truncate(top);
    listed
}
