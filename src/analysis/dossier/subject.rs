//! What a report is about.

use shakmaty::Color;

use crate::Result;
use crate::analysis::players;
use crate::chess::{MoveWord, NameQuery, State};
use crate::corpus::Corpus;
use crate::language::{Expr, Query};
use crate::scan::Scan;

/// The games of a report, and the side from which each is seen.
pub struct Subject<'a> {
    pub corpus: &'a Corpus,
    /// This selects the games of just one person.
    pub player: Option<NameQuery>,
    /// The moves of the opening.
    pub moves: Vec<MoveWord>,
    pub position: Option<State>,
    pub filter: Expr,
}

impl Subject<'_> {
    pub fn sides(&self) -> &'static [Color] {
        if self.player.is_some() { &Color::ALL } else { &[Color::White] }
    }

    /// The games that are seen from a side, whether or not they have the opening.
    pub fn all_games(&self, side: Color) -> Expr {
        Expr::and(
            [self.filter.clone()]
                .into_iter()
                .chain(self.player.as_ref().map(|name| players::plays(name, side))),
        )
    }

    pub fn scan(&self, side: Color) -> Scan {
        let opening = self.position.as_ref().map(|state| Expr::exact_position(state).ever());
        Scan::of_games(self.corpus, Expr::and([self.all_games(side)].into_iter().chain(opening)))
    }

    pub fn why_none(&self, filter: Option<&Query>) -> Result<String> {
        let reason = filter.map(|query| self.corpus.why_empty(query)).transpose()?.flatten();
        Ok(reason.unwrap_or_else(|| "none has all that is asked for".to_owned()))
    }
}
