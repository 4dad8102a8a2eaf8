//! The players of a corpus, by the spelling of their names.

use std::cmp::Reverse;

use arrow::array::RecordBatch;
use foldhash::HashMap;
use rayon::prelude::*;
use shakmaty::Color;

use crate::Result;
use crate::chess::{Date, HeaderField, Keyword, Outcome};
use crate::columns::TableOf;
use crate::corpus::{Corpus, MorselId};
use crate::error::Invalid;
use crate::language::{Expr, Glob, HeaderTest, PlayerTest, SoughtName};
use crate::scan::{Scan, Selection};

/// Less alike than this, a name is no help.
const LEAST_LIKENESS: f64 = 0.6;
const SUGGESTIONS: usize = 5;

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a name")]
struct NoName(String);

impl Invalid for NoName {}

pub fn sought(name: &str) -> Result<SoughtName> {
    Ok(SoughtName::new(name).ok_or_else(|| NoName(name.to_owned()))?)
}

pub fn plays(name: &SoughtName, color: Color) -> Expr {
    Expr::Header(HeaderTest::Player(color, PlayerTest::Person(name.clone())))
}

#[derive(Clone, Copy, Default)]
pub struct Career {
    pub games: u32,
    finished: u32,
    half_points: u32,
    /// Reversed, so that each field is merged by its greatest.
    first_year: Option<Reverse<u32>>,
    last_year: Option<u32>,
    peak_rating: Option<i32>,
    /// With its date and game.
    last_rating: Option<(Date, u64, i32)>,
}

impl Career {
    fn merge(&mut self, other: Career) {
        *self = Career {
            games: self.games + other.games,
            finished: self.finished + other.finished,
            half_points: self.half_points + other.half_points,
            first_year: self.first_year.max(other.first_year),
            last_year: self.last_year.max(other.last_year),
            peak_rating: self.peak_rating.max(other.peak_rating),
            last_rating: self.last_rating.max(other.last_rating),
        };
    }
}

/// Of those who have these colours in the games of the scan, and whose names pass. The most games first.
pub fn careers(
    scan: &Scan,
    colors: &[Color],
    passes: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Vec<(String, Career)>> {
    let of_segment = |morsels: &[MorselId]| {
        let segment = scan.corpus().segment(morsels[0].segment as usize)?;
        let (players, mut by_id) = (segment.players()?, HashMap::default());
        for &morsel in morsels {
            let selection = scan.select(morsel)?;
            colors.iter().try_for_each(|&color| add_games(&selection, color, &mut by_id))?;
        }
        let mut named = HashMap::default();
        for (id, career) in by_id {
            named.extend(
                players.name(id as usize)?.filter(|name| passes(name)).map(|name| (name.to_owned(), career)),
            );
        }
        Ok(named)
    };
    let morsels = scan.morsels();
    let all: Result<HashMap<String, Career>> = morsels
        .par_chunk_by(|a, b| a.segment == b.segment)
        .map(of_segment)
        .try_reduce(HashMap::default, |mut all, more| {
            more.into_iter().for_each(|(name, career)| all.entry(name).or_default().merge(career));
            Ok(all)
        });
    let mut careers: Vec<_> = all?.into_iter().collect();
    careers.par_sort_unstable_by(|a, b| (Reverse(a.1.games), &a.0).cmp(&(Reverse(b.1.games), &b.0)));
    Ok(careers)
}

fn add_games(
    Selection { morsel, games, .. }: &Selection,
    color: Color,
    by_id: &mut HashMap<u32, Career>,
) -> Result<()> {
    let (ids, ratings) = (morsel.player_ids(color)?, morsel.values(HeaderField::Rating(color))?);
    let (dates, outcomes) = (morsel.values(HeaderField::Date)?, morsel.values(HeaderField::Outcome)?);
    for index in games.iter() {
        let (date, rating) =
            (Date(dates(index).unwrap_or(0) as u32), ratings(index).map(|rating| rating as i32));
        let outcome =
            outcomes(index).and_then(|outcome| Outcome::from_index(outcome as usize)).unwrap_or_default();
        let half_points = outcome.half_points(color);
        by_id.entry(ids[index]).or_default().merge(Career {
            games: 1,
            finished: half_points.is_some().into(),
            half_points: half_points.unwrap_or(0),
            first_year: date.year().map(Reverse),
            last_year: date.year(),
            peak_rating: rating,
            last_rating: rating.map(|rating| (date, morsel.id(index).0, rating)),
        });
    }
    Ok(())
}

/// For a name that is being typed: the players that `player` finds, and those that have the text in theirs.
pub fn suggested(corpus: &Corpus, typed: &str) -> Result<Vec<(String, Career)>> {
    let mut tests = vec![PlayerTest::Pattern(Glob::new(&format!("*{}*", typed.trim())))];
    tests.extend(SoughtName::new(typed).map(PlayerTest::Person));
    let games = Expr::or(tests.iter().map(on_either_side));
    careers(&Scan::of_games(corpus, games), &Color::ALL, &|name| tests.iter().any(|test| test.matches(name)))
}

fn on_either_side(test: &PlayerTest) -> Expr {
    Expr::or(Color::ALL.map(|color| Expr::Header(HeaderTest::Player(color, test.clone()))))
}

/// The account of just that name, so that `anna` is not also `anna_b`. If there is none, the person.
pub fn account_plays(corpus: &Corpus, name: &str, color: Color) -> Result<Expr> {
    let account = PlayerTest::Pattern(Glob::new(name));
    if Scan::of_games(corpus, on_either_side(&account)).finds_any()? {
        return Ok(Expr::Header(HeaderTest::Player(color, account)));
    }
    Ok(plays(&sought(name)?, color))
}

pub fn table(careers: &[(String, Career)]) -> Result<RecordBatch> {
    let mut table = TableOf::new(careers);
    table.text("name", |(name, _)| Some(name));
    table.count("games", |(_, career)| career.games.into());
    table.fraction("score", |(_, career)| {
        Some(50.0 * f64::from(career.half_points) / f64::from(career.finished))
    });
    table.integer("first_year", |(_, career)| career.first_year.map(|year| year.0 as i32));
    table.integer("last_year", |(_, career)| career.last_year.map(|year| year as i32));
    table.integer("peak_elo", |(_, career)| career.peak_rating);
    table.integer("last_elo", |(_, career)| career.last_rating.map(|(.., rating)| rating));
    table.finish()
}

/// What to say of a name that nobody has. `None` if somebody does.
pub fn missing(corpus: &Corpus, test: &PlayerTest) -> Result<Option<String>> {
    let everyone = careers(&Scan::of_games(corpus, Expr::Constant(true)), &Color::ALL, &|_| true)?;
    if everyone.par_iter().any(|(name, _)| test.matches(name)) {
        return Ok(None);
    }
    let typed = SoughtName::new(&test.text());
    let names = everyone.iter().map(|(name, _)| name.as_str());
    let found: Vec<&str> =
        typed.iter().flat_map(|typed| names.clone().filter(|name| typed.is_player(name))).collect();
    if !found.is_empty() {
        return Ok(Some(format!(
            "no whole name is spelled so; player({:?}) finds {}",
            test.text(),
            first_few(found)
        )));
    }
    let likeness = |name: &str| typed.as_ref().map_or(0.0, |typed| typed.likeness(name));
    let mut near: Vec<(f64, &str)> =
        everyone.par_iter().map(|(name, _)| (likeness(name), name.as_str())).collect();
    near.retain(|&(likeness, _)| likeness >= LEAST_LIKENESS);
    if near.is_empty() {
        return Ok(Some("no player here has that name, nor one like it".to_owned()));
    }
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest = first_few(near.into_iter().map(|(_, name)| name));
    Ok(Some(format!("no player here has that name; the nearest are {nearest}")))
}

fn first_few<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().take(SUGGESTIONS).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}

impl Corpus {
    /// A row for each spelling of a name, with its games, score, years and ratings; the most games first. With `name`,
    /// only those that the predicate `player` finds.
    pub fn players(&self, name: Option<&str>) -> Result<RecordBatch> {
        let name = name.map(sought).transpose()?;
        let games =
            name.clone().map_or(Expr::Constant(true), |name| on_either_side(&PlayerTest::Person(name)));
        let passes = |written: &str| name.as_ref().is_none_or(|name| name.is_player(written));
        table(&careers(&Scan::of_games(self, games), &Color::ALL, &passes)?)
    }
}
