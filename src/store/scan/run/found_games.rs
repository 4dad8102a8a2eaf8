//! This module stores the result of a scan as one bit for each game, so that later scans need not evaluate the query
//! again.
//!
//! The bits follow the morsels of one corpus, and are valid for that corpus only.

use std::collections::BTreeMap;
use std::sync::Arc;

use plyscan_engine::bits::Bits;
use plyscan_engine::chess::GameId;
use plyscan_engine::language::Expr;

use crate::Result;
use crate::corpus::{Corpus, Morsel};
use crate::scan::{GameFilter, Scan, Selection};

/// The selected games of each morsel that has any, keyed by the id of the morsel's first game.
pub struct FoundGames(BTreeMap<GameId, Bits>);

impl FoundGames {
    pub fn collect(scan: &Scan) -> Result<FoundGames> {
        let of_morsel = |Selection { morsel, games, .. }| {
            Ok(if games.any() { vec![(morsel.id(0), games)] } else { Vec::new() })
        };
        let found = scan.fold(of_morsel, |mut all, more| {
            all.extend(more);
            all
        })?;
        Ok(FoundGames(found.into_iter().collect()))
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Bits::count).sum()
    }

    /// Returns at most `most` of the games, evenly spaced.
    #[must_use]
    pub fn thinned(&self, most: usize) -> FoundGames {
        let (step, mut passed) = (self.count().div_ceil(most).max(1), 0);
        let mut kept = self.0.clone();
        for games in kept.values_mut() {
            games.retain(|_| {
                passed += 1;
                passed % step == 0
            });
        }
        FoundGames(kept)
    }

    /// Returns a scan of exactly these games. `corpus` must be the one in which they were found.
    pub fn scan(self: Arc<Self>, corpus: &Corpus) -> Scan {
        let mut scan = Scan::new(corpus, Expr::Constant(true));
        scan.add_filter(self);
        scan
    }
}

impl Scan {
    /// Creates a scan of the games with these ids, which must be in ascending order. It fails if no game has one of them.
    pub fn from_ids(corpus: &Corpus, ids: Vec<GameId>) -> Result<Scan> {
        let mut found = BTreeMap::new();
        for of_morsel in corpus.by_morsel(&ids) {
            let (morsel, indices) = of_morsel?;
            found.insert(morsel.id(0), Bits::with_ones(morsel.len(), indices.into_iter()));
        }
        Ok(Arc::new(FoundGames(found)).scan(corpus))
    }
}

impl GameFilter for FoundGames {
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> Result<()> {
        match self.0.get(&morsel.id(0)) {
            Some(found) => *games &= found,
            None => *games = Bits::zeros(morsel.len()),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use plyscan_engine::language::Query;

    use super::*;
    use crate::testing::compile_text;

    #[test]
    fn a_later_scan_has_the_same_games_or_every_so_many() {
        let (_folder, corpus) = compile_text(&"1. e4 *\n\n1. d4 d5 *\n\n".repeat(5000), &Default::default());
        let found =
            FoundGames::collect(&Scan::new(&corpus, Query::parse("min_ply(2)").unwrap().to_game_expr()))
                .unwrap();
        let ids = |scan: Scan| scan.games().map(|game| game.unwrap().0.0).collect::<Vec<_>>();
        assert_eq!(ids(Arc::new(found.thinned(4)).scan(&corpus)), [2499, 4999, 7499, 9999]);
        assert_eq!(ids(Arc::new(found).scan(&corpus)), (1..10_000).step_by(2).collect::<Vec<_>>());
        assert_eq!(ids(Scan::from_ids(&corpus, [3, 4, 9000].map(GameId).to_vec()).unwrap()), [3, 4, 9000]);
    }
}
