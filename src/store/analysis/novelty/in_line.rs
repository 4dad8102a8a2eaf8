//! This module lists the novelties that were played after one position, the latest first.
//!
//! A game's novelty is sought from the ply at which it first has that position, so it does not matter by which moves it came.

#![warn(missing_docs)]

use arrow::array::RecordBatch;
use plyscan_engine::chess::{Date, GameId, HeaderField, State};
use plyscan_engine::language::{Expr, HeaderTest, Query};
use rayon::prelude::*;

use super::Novelties;
use super::rows::{ListedNovelty, table};
use crate::Result;
use crate::analysis::explorer::position;
use crate::corpus::Corpus;
use crate::scan::{Scan, Selection};

/// At first, this many more of the latest games are examined than novelties are wanted. Some games have none, and a second
/// try would read the whole corpus again.
const SPARE_GAMES: usize = 2500;

/// Which [novelties](Corpus::novelties) to list. Start from [`Default`] and set the fields that you need.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NoveltyOptions {
    /// The position that the moves start from, if it is not the usual one.
    pub fen: Option<String>,
    /// Only the novelties of this year and later ones.
    pub since: Option<u16>,
    /// Only the novelties of the games that match this query. They are still compared with all games. It is deserialised
    /// from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
    /// List only so many of the latest novelties.
    pub limit: Option<usize>,
}

impl NoveltyOptions {
    /// Returns the condition for the chosen games among those in which `position` holds at some ply.
    fn games(&self, position: Expr) -> Expr {
        let since = self.since.map(|year| Expr::Header(HeaderTest::Years(year.into()..=i64::from(u16::MAX))));
        let filter = self.filter.as_ref().map(Query::to_game_expr);
        Expr::and(since.into_iter().chain(filter).chain([position.ever()]))
    }
}

impl Corpus {
    /// Returns a row for each novelty after the position that `moves` lead to, the latest first. The columns are `date`,
    /// `novelty`, the `line` up to it, the `main_move` in its place, the number of `games` that have the novelty by now, the
    /// `score` of its side in those, and its `game`, `game_id`, `ply`, `move_number`, `mover`, `san` and `fen`.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// # let (_folder, corpus) = plyscan::testing::compile_text("1. e4 c5 2. Nf3 *\n\n1. e4 c5 2. c3 *", &Default::default());
    /// assert_eq!(corpus.novelties("1.e4 c5", &plyscan::NoveltyOptions::default())?.num_rows(), 2);
    /// # Ok::<(), plyscan::Error>(())
    /// ```
    pub fn novelties(&self, moves: &str, options: &NoveltyOptions) -> Result<RecordBatch> {
        let state = position(options.fen.as_deref(), moves)?;
        // The index lists the games with this board. Their rights are compared later, and only in the games that are taken.
        let scan = Scan::new(self, options.games(Expr::position(&state)));
        let limit = options.limit.unwrap_or(usize::MAX);
        let mut dated = scan.fold(dates_of, |mut all, mut more| {
            all.append(&mut more);
            all
        })?;
        let (mut found, mut wanted_games) = (Vec::new(), limit.saturating_add(SPARE_GAMES));
        while found.len() < limit && !dated.is_empty() {
            found.extend(self.novelties_of(take_latest(&mut dated, wanted_games), &state)?);
            wanted_games = wanted_games.saturating_mul(4);
        }
        if found.len() > limit {
            found.select_nth_unstable_by(limit, |a, b| b.order.cmp(&a.order));
            found.truncate(limit);
        }
        table(self, found, &state)
    }

    /// Says why [`novelties`](Corpus::novelties) has no rows.
    #[doc(hidden)]
    pub fn why_no_novelties(&self, moves: &str, options: &NoveltyOptions) -> Result<String> {
        let state = position(options.fen.as_deref(), moves)?;
        let finds_any = |options: &NoveltyOptions| {
            Scan::new(self, options.games(Expr::exact_position(&state))).finds_any()
        };
        Ok(if finds_any(options)? {
            "each of the games with this position only repeats earlier ones".to_owned()
        } else if !finds_any(&NoveltyOptions::default())? {
            "no game has this position".to_owned()
        } else if let Some(year) = options.since
            && !finds_any(&NoveltyOptions { filter: None, ..options.clone() })?
        {
            format!("no game has had this position since {year}")
        } else {
            "no game with this position matches the filter".to_owned()
        })
    }

    /// Returns the novelties that these games have after a position. The ids must be ascending.
    fn novelties_of(&self, ids: Vec<GameId>, state: &State) -> Result<Vec<ListedNovelty>> {
        let by_morsel = Novelties::find_after(&Scan::from_ids(self, ids)?, state)?;
        let listed = by_morsel.par_iter().map(Novelties::listed).collect::<Result<Vec<_>>>()?;
        Ok(listed.into_iter().flatten().collect())
    }
}

fn dates_of(Selection { morsel, games, .. }: Selection) -> Result<Vec<(Date, GameId)>> {
    let dates = morsel.values(HeaderField::Date)?;
    Ok(games.iter().map(|index| (Date(dates(index).unwrap_or(0) as u32), morsel.id(index))).collect())
}

/// Removes at least `count` of the latest games, with all others of their dates, and returns their ids in ascending order.
fn take_latest(dated: &mut Vec<(Date, GameId)>, count: usize) -> Vec<GameId> {
    let earlier = dated.len().saturating_sub(count);
    let first_date = dated.select_nth_unstable(earlier).1.0;
    let mut ids: Vec<GameId> =
        dated.extract_if(.., |(date, _)| *date >= first_date).map(|(_, id)| id).collect();
    ids.sort_unstable();
    ids
}
