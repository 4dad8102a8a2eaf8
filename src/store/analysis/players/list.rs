//! This module builds lists of players, with their games, scores, years and ratings.
//!
//! A list has a row either for each spelling of a name or for each person, who may have several spellings. Careers are
//! added up for each segment in parallel, and the spellings are then grouped into people. Every list has the row with
//! the most games first.

#![warn(missing_docs)]

use std::cmp::Reverse;

use arrow::array::RecordBatch;
use foldhash::HashMap;
use plyscan_engine::chess::{Career, FideId, NameQuery, People, PlayerSpelling};
use plyscan_engine::language::{Expr, Glob, HeaderTest, PlayerTest};
use rayon::prelude::*;
use shakmaty::Color;

use super::identify::{parse_name, plays};
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::{Corpus, MorselId};
use crate::scan::{
    CareerReader, Careers, LastRatings, Scan, Selection, found_spellings, people_with_surname,
};

/// A row of a list of players. It stands for one spelling or for one person.
pub struct PlayerRow {
    /// The spelling, or the name of the person.
    pub name: String,
    /// The name under which a report counts these games.
    pub person: String,
    /// The FIDE id that the games give this player, if any.
    pub fide_id: Option<FideId>,
    /// The games, results, years and ratings.
    pub career: Career,
}

impl From<&PlayerSpelling> for PlayerRow {
    fn from(spelling: &PlayerSpelling) -> PlayerRow {
        let PlayerSpelling { text, fide_id, career, .. } = spelling;
        PlayerRow { name: text.clone(), person: text.clone(), fide_id: *fide_id, career: career.clone() }
    }
}

/// Groups the players who have these colours in the games of the scan, and whose names pass a test.
fn people_in(
    scan: &Scan,
    colors: &[Color],
    passes: &(dyn Fn(&str) -> bool + Sync),
    last_ratings: LastRatings,
) -> Result<People> {
    let of_segment = |morsels: &[MorselId]| {
        let segment = scan.corpus().segment(morsels[0].segment as usize)?;
        let mut reader = CareerReader::new(&segment, passes)?;
        for &morsel in morsels {
            let Selection { morsel, games, .. } = scan.select(morsel)?;
            reader.add_games(&morsel, &games, colors, last_ratings)?;
        }
        reader.finish()
    };
    let morsels = scan.morsels();
    let careers = morsels.par_chunk_by(|a, b| a.segment == b.segment).map(of_segment);
    let careers = careers.try_reduce(Careers::default, |mut all, more| {
        all.merge(more);
        Ok(all)
    })?;
    Ok(People::group(careers.into_spellings()))
}

/// Groups all the players of a corpus.
pub(super) fn everyone(corpus: &Corpus, last_ratings: LastRatings) -> Result<People> {
    people_in(&Scan::new(corpus, Expr::Constant(true)), &Color::ALL, &|_| true, last_ratings)
}

fn by_games(mut rows: Vec<PlayerRow>) -> Vec<PlayerRow> {
    rows.par_sort_unstable_by(|a, b| {
        (Reverse(a.career.games), &a.name, a.fide_id).cmp(&(Reverse(b.career.games), &b.name, b.fide_id))
    });
    rows
}

/// Returns a row for each spelling, with the most games first.
fn rows_of_spellings(people: &People) -> Vec<PlayerRow> {
    let mut rows = Vec::new();
    for person in people.all() {
        let best = &person.best_spelling().text;
        rows.extend(
            person.spellings.iter().map(|spelling| PlayerRow { person: best.clone(), ..spelling.into() }),
        );
    }
    by_games(rows)
}

/// Returns a row for each person, with the most games first.
fn rows_of_people(people: &People) -> Vec<PlayerRow> {
    let rows = people.all().iter().map(|person| {
        let name = person.best_spelling().text.clone();
        PlayerRow { person: name.clone(), name, fide_id: person.fide_id, career: person.career.clone() }
    });
    by_games(rows.collect())
}

/// Returns a row for each spelling that `player(query)` finds, from the games that pass the filter.
pub fn spelling_rows(corpus: &Corpus, query: &NameQuery, filter: Expr) -> Result<Vec<PlayerRow>> {
    let found = found_spellings(corpus, query)?;
    let games = Expr::and([filter, Expr::or(Color::ALL.map(|color| plays(query, color)))]);
    let scan = Scan::new(corpus, games);
    let people = people_in(&scan, &Color::ALL, &|text| found.has_text(text), LastRatings::Read)?;
    let mut rows = rows_of_spellings(&people);
    rows.retain(|row| found.has(&row.name, row.fide_id));

    // The owner of a spelling also depends on namesakes who are not in this list.
    let with_namesakes = people_with_surname(corpus, query)?;
    let mut owners: HashMap<(&str, Option<FideId>), &str> = HashMap::default();
    for person in with_namesakes.all() {
        let best = person.best_spelling().text.as_str();
        owners.extend(person.spellings.iter().map(|spelling| ((&*spelling.text, spelling.fide_id), best)));
    }
    for row in &mut rows {
        if let Some(&owner) = owners.get(&(row.name.as_str(), row.fide_id)) {
            row.person = owner.to_owned();
        }
    }
    Ok(rows)
}

/// Returns a row for each person who has this colour in the games of the scan.
pub fn leading_players(scan: &Scan, color: Color) -> Result<Vec<PlayerRow>> {
    Ok(rows_of_people(&people_in(scan, &[color], &|_| true, LastRatings::Read)?))
}

/// Returns a row for each person whose name a user may be typing: those that `player` finds, and
/// those that have the text in their names.
pub fn completions(corpus: &Corpus, typed: &str) -> Result<Vec<PlayerRow>> {
    let pattern = Glob::new(&format!("*{}*", typed.trim()));
    let mut tests = vec![PlayerTest::Pattern(pattern.clone())];
    let query = NameQuery::new(typed);
    let found = query.as_ref().map(|query| found_spellings(corpus, query)).transpose()?.unwrap_or_default();
    tests.extend(query.map(PlayerTest::Person));
    let on_each_side =
        |test: PlayerTest| Color::ALL.map(|color| Expr::Header(HeaderTest::Player(color, test.clone())));
    let scan = Scan::new(corpus, Expr::or(tests.into_iter().flat_map(on_each_side)));
    let passes = |text: &str| found.has_text(text) || pattern.matches(text);
    Ok(rows_of_people(&people_in(&scan, &Color::ALL, &passes, LastRatings::Read)?))
}

/// Makes the table of some rows, without the column `person`.
pub fn table(rows: &[PlayerRow]) -> Result<RecordBatch> {
    career_columns(rows).finish()
}

fn career_columns(rows: &[PlayerRow]) -> TableBuilder<'_, PlayerRow> {
    let mut table = TableBuilder::new(rows);
    table.text("name", |row| Some(&row.name));
    table.count("games", |row| row.career.games.into());
    table.fraction("score", |row| {
        Some(50.0 * f64::from(row.career.half_points) / f64::from(row.career.finished_games))
    });
    table.integer("first_year", |row| row.career.years.as_ref().map(|years| *years.start() as i32));
    table.integer("last_year", |row| row.career.years.as_ref().map(|years| *years.end() as i32));
    table.integer("peak_elo", |row| row.career.peak_rating);
    table.integer("last_elo", |row| row.career.last_rating.map(|(_, rating)| rating));
    table.text("fide_id", |row| row.fide_id.map(|id| id.to_string()));
    table
}

impl Corpus {
    /// Returns a row for each spelling of a name, with its games, score, years and ratings, and the
    /// person whose it is. The spelling with the most games comes first. With `name`, it lists only
    /// the spellings that the predicate `player` finds.
    pub fn players(&self, name: Option<&str>) -> Result<RecordBatch> {
        let rows = match name {
            Some(name) => spelling_rows(self, &parse_name(name)?, Expr::Constant(true))?,
            None => rows_of_spellings(&everyone(self, LastRatings::Read)?),
        };
        let mut table = career_columns(&rows);
        table.text("person", |row| Some(&row.person));
        table.finish()
    }
}
