//! This module adds the sections of a report that count games and their results.
//!
//! These sections group the games by colour, pawn structure, ending and year, and by whether they were winning or
//! losing at some point. The rating history is here too. The figures come from [`ReportStats`]; only the share of an
//! opening in each year's games needs another scan.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use plyscan_engine::chess::{Date, HeaderField, Keyword, Outcome};
use plyscan_engine::language::Topic;
use shakmaty::Color;

use super::moves::speed_name;
use super::stats::{Cohort, ReportStats, StatsCollector};
use super::subject::Subject;
use super::{CellStyle, Dossier, Layout};
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::MoveTotals;
use crate::scan::{Scan, Selection};

/// The largest number of rows in the table of structures, and in that of endings.
const MAX_THEME_ROWS: usize = 14;

/// Adds the columns for games, results, score and performance. In `totals`, White must stand for the report's side.
pub fn add_results<'a, R>(table: &mut TableBuilder<'a, R>, totals: impl Fn(&'a R) -> MoveTotals) {
    table.count("games", |row| totals(row).games());
    table.count("wins", |row| totals(row).count(Outcome::WhiteWins));
    table.count("draws", |row| totals(row).count(Outcome::Draw));
    table.count("losses", |row| totals(row).count(Outcome::BlackWins));
    table.fraction("score", |row| totals(row).white_score());
    table.integer("performance", |row| totals(row).performance(Color::White));
}

impl ReportStats {
    /// Returns the totals of the cohorts to which `label` gives a label.
    fn rows<K>(&self, label: impl Fn(Cohort) -> Option<K>) -> Vec<(K, MoveTotals)> {
        self.cohorts.iter().filter_map(|(&cohort, &totals)| Some((label(cohort)?, totals))).collect()
    }
}

impl Dossier {
    pub(super) fn add_results(&mut self, subject: &Subject<'_>, stats: &ReportStats) -> Result<()> {
        let rows =
            stats.rows(|cohort| if let Cohort::Side(side) = cohort { Color::from_index(side) } else { None });
        for (side, totals) in &rows {
            let whose =
                if subject.player.is_some() { side.fold_wb("As White", "As Black") } else { "For White" };
            let [wins, draws, losses] =
                [Outcome::WhiteWins, Outcome::Draw, Outcome::BlackWins].map(|outcome| totals.count(outcome));
            let mut line =
                format!("{whose}: +{wins} ={draws} -{losses} of {}", HumanCount(totals.games() as u64));
            line.extend(totals.white_score().map(|score| format!(", {score:.1}%")));
            line.extend(totals.performance(Color::White).map(|rating| format!(", performance {rating}")));
            self.summary.push(line);
        }
        let mut table = TableBuilder::new(&rows);
        table.text("side", |(side, _)| Some(side.name()));
        add_results(&mut table, |&(_, totals)| totals);
        table.integer("mean_elo", |(_, totals)| totals.mean_rating_of(Color::White));
        table.integer("opponent_elo", |(_, totals)| totals.mean_rating_of(Color::Black));
        let note = match subject.player {
            Some(_) => "All figures are from the player's side.",
            None => "All figures are from White's side.",
        };
        self.add("results", "Results", note, table.finish()?).show_result_bar();
        // The results are the first section, although the summary begins with the names.
        self.sections.rotate_right(1);
        Ok(())
    }

    pub(super) fn add_themes(&mut self, collector: &StatsCollector, stats: &ReportStats) -> Result<()> {
        let owners = if collector.has_player { ["player", "opponent"] } else { ["white", "black"] };
        for (topic, name, title) in
            [(Topic::Structures, "structures", "Pawn structures"), (Topic::Endings, "endings", "Endings")]
        {
            let mut rows = stats.rows(|cohort| match cohort {
                Cohort::Theme(index) => collector.themes().get(index).filter(|theme| theme.topic == topic),
                _ => None,
            });
            rows.sort_by_key(|(_, totals)| -totals.games());
            rows.truncate(MAX_THEME_ROWS);
            let mut table = TableBuilder::new(&rows);
            table.text("theme", |(theme, _)| Some(theme.name));
            table.text("of", |(theme, _)| theme.owner.map(|owner| owners[owner.index()]));
            add_results(&mut table, |&(_, totals)| totals);
            let note = "The most frequent of those that lasted six plies or more. A game can have several.";
            self.add(name, title, note, table.finish()?).show_result_bar().show(&["theme"], CellStyle::Theme);
        }
        Ok(())
    }

    /// Adds the rating history and, if the report has an opening, the popularity of that opening in each year.
    pub(super) fn add_years(&mut self, subject: &Subject<'_>, stats: &ReportStats) -> Result<()> {
        let ratings: Vec<_> = stats.ratings.iter().collect();
        let mut table = TableBuilder::new(&ratings);
        table.text("speed", |((speed, _), _)| speed_name(*speed));
        table.text("month", |((_, month), _)| month.known_parts());
        table.integer("rating", |(_, (_, rating))| Some(*rating));
        let note = "In the last game of each month.";
        self.add("rating", "Rating over time", note, table.finish()?).layout = Layout::Curve {
            x: "month",
            is_monthly: true,
            y: "rating",
            is_percent: false,
            series: Some("speed"),
        };
        if subject.position.is_none() {
            return Ok(());
        }

        let mut all = BTreeMap::new();
        for &side in subject.sides() {
            let scan = Scan::new(subject.corpus, subject.all_games(side));
            all = merged(all, scan.fold(games_by_year, merged)?);
        }
        // From the opening's first year on, a year with other games only has a share of 0.
        let totals_in = |year: u32| stats.cohorts.get(&Cohort::Year(year)).copied();
        let years = all.keys().copied().skip_while(|&year| totals_in(year).is_none());
        let rows: Vec<(u32, MoveTotals)> =
            years.map(|year| (year, totals_in(year).unwrap_or_default())).collect();
        let mut table = TableBuilder::new(&rows);
        table.integer("year", |(year, _)| Some(*year as i32));
        table
            .fraction("share", |(year, totals)| Some(100.0 * totals.games() as f64 / *all.get(year)? as f64));
        add_results(&mut table, |&(_, totals)| totals);
        let note = "The percentage of each year's games that reach the position.";
        self.add("years", "Popularity", note, table.finish()?).layout =
            Layout::Curve { x: "year", is_monthly: false, y: "share", is_percent: true, series: None };
        Ok(())
    }

    /// Adds the results of the games that were winning or losing at some point.
    pub(super) fn add_conversion(&mut self, stats: &ReportStats) -> Result<()> {
        let rows = stats.rows(|cohort| match cohort {
            Cohort::Winning => Some("winning"),
            Cohort::Losing => Some("losing"),
            Cohort::Side(_) | Cohort::Year(_) | Cohort::Theme(_) => None,
        });
        if let Some(totals) = stats.cohorts.get(&Cohort::Winning) {
            let won = 100.0 * totals.count(Outcome::WhiteWins) as f64 / totals.games() as f64;
            self.summary.push(format!("Of the games that were three pawns up, {won:.0}% were won"));
        }
        let mut table = TableBuilder::new(&rows);
        table.text("position", |(label, _)| Some(label));
        add_results(&mut table, |&(_, totals)| totals);
        let note = "How games ended in which the evaluation was at some point three pawns for this side, or against it.";
        self.add("conversion", "Conversion", note, table.finish()?).show_result_bar();
        Ok(())
    }
}

fn games_by_year(Selection { morsel, games, .. }: Selection) -> Result<BTreeMap<u32, u64>> {
    let (dates, mut years) = (morsel.values(HeaderField::Date)?, BTreeMap::new());
    for year in games.iter().filter_map(|index| Date(dates(index)? as u32).year()) {
        *years.entry(year).or_default() += 1;
    }
    Ok(years)
}

fn merged(mut years: BTreeMap<u32, u64>, more: BTreeMap<u32, u64>) -> BTreeMap<u32, u64> {
    more.into_iter().for_each(|(year, games)| *years.entry(year).or_default() += games);
    years
}
