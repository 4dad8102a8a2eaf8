//! This module selects the games of a report by its player, its opening and its filter.
//!
//! A report on a player scans twice, once for the player's games with each colour. Without a player, every game is seen
//! from White's side. The sections take their games from [`Subject`], so that they agree.

use plyscan_engine::chess::{MoveWord, NameQuery, State};
use plyscan_engine::language::Expr;
use shakmaty::Color;

use crate::analysis::players;
use crate::corpus::Corpus;
use crate::scan::Scan;

/// The games of a report, and the side from which each is seen.
pub struct Subject<'a> {
    pub corpus: &'a Corpus,
    /// A name query that selects the games of exactly one person, or `None` if the report has no player.
    pub player: Option<NameQuery>,
    /// The moves of the opening.
    pub moves: Vec<MoveWord>,
    /// The position after `moves`, or `None` if the report has no opening.
    pub position: Option<State>,
    pub filter: Expr,
}

impl Subject<'_> {
    pub fn sides(&self) -> &'static [Color] {
        if self.player.is_some() { &Color::ALL } else { &[Color::White] }
    }

    /// Returns the condition for the games that are seen from `side`, whether or not they reach the opening.
    pub fn all_games(&self, side: Color) -> Expr {
        let plays = self.player.as_ref().map(|name| players::plays(name, side));
        Expr::and([self.filter.clone()].into_iter().chain(plays))
    }

    /// Returns a scan of the games that are seen from `side` and reach the opening, if there is one.
    pub fn scan(&self, side: Color) -> Scan {
        let opening = self.position.as_ref().map(|state| Expr::exact_position(state).ever());
        Scan::new(self.corpus, Expr::and([self.all_games(side)].into_iter().chain(opening)))
    }
}
