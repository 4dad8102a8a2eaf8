//! This module selects the games of a report by its player, its opening and its filter.
//!
//! A report on a player scans twice, once for the player's games with each colour. Without a player, every game is seen
//! from White's side. The games are selected once, and the sections take them from [`Subject`], so that they agree.

use std::sync::Arc;

use plyscan_engine::chess::{Keyword, MoveWord, NameQuery, State};
use plyscan_engine::language::Expr;
use shakmaty::Color;

use crate::Result;
use crate::analysis::players;
use crate::corpus::Corpus;
use crate::scan::{FoundGames, Scan, Selection};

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
    /// The games that are seen from each of the [sides](Subject::sides), by the index of its colour.
    games: Vec<Arc<FoundGames>>,
}

impl<'a> Subject<'a> {
    /// Selects the games of the player that pass the filter and reach the position after the moves of `opening`.
    pub fn select(
        corpus: &'a Corpus,
        player: Option<NameQuery>,
        opening: Option<Vec<MoveWord>>,
        filter: Expr,
    ) -> Result<Subject<'a>> {
        let position = opening.as_ref().map(|words| words.iter().copied().fold(State::INITIAL, State::after));
        let moves = opening.unwrap_or_default();
        let mut subject = Subject { corpus, player, moves, position, filter, games: Vec::new() };
        for &side in subject.sides() {
            let reaches = position.as_ref().map(|state| Expr::exact_position(state).ever());
            let scan = Scan::new(corpus, Expr::and([subject.all_games(side)].into_iter().chain(reaches)));
            subject.games.push(Arc::new(FoundGames::collect(&scan)?));
        }
        Ok(subject)
    }

    pub fn has_games(&self) -> bool {
        self.games.iter().any(|games| games.count() > 0)
    }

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
        self.games[side.index()].clone().scan(self.corpus)
    }

    /// Computes a value from the selected games of each morsel and side, and merges the values. Morsels without a
    /// selected game are left out.
    pub fn fold<T: Default + Send>(
        &self,
        value: impl Fn(&Selection, Color) -> Result<T> + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T> {
        let mut all = T::default();
        for &side in self.sides() {
            let of_morsel = |selection: Selection| {
                if selection.games.any() { value(&selection, side) } else { Ok(T::default()) }
            };
            all = merge(all, self.scan(side).fold(of_morsel, &merge)?);
        }
        Ok(all)
    }
}
