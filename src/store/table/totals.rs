//! This module finds the rows in which a spreadsheet sums up the rows above.
//!
//! Such a row would be counted twice by every `sum`. It is left out only if both its label and its numbers
//! show that it is one, because `Total` and `Sum Li` can also be names, and any row can equal a sum by chance.

use super::row::Cells;
use super::values::{CellNumber, is_missing_number, is_number_or_date};

const SUMS: [&str; 11] =
    ["total", "totals", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "suma", "итого", "всего"];
const MEANS: [&str; 6] = ["average", "avg", "mean", "mittelwert", "durchschnitt", "moyenne"];
/// Words that may begin the label of a total, as in `All players`.
const WHOLES: [&str; 7] = ["all", "overall", "combined", "everyone", "together", "alle", "insgesamt"];
/// Words that say what was summed up, as in `Total points`.
const SUMMED: [&str; 14] = [
    "grand", "of", "the", "for", "players", "teams", "clubs", "members", "games", "rounds", "points",
    "score", "rating", "elo",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowKind {
    Data,
    /// The row's label and numbers both show that it sums up the rows above.
    Summary,
    /// The row is labelled as a sum or a mean, but its numbers are neither.
    Doubtful,
    /// The row's numbers sum up the rows above, but its label does not show whether that is by chance.
    Ambiguous,
}

/// The sum and the count of one column's numbers over some rows.
#[derive(Clone, Copy, Default)]
struct Subtotal {
    sum: f64,
    count: usize,
}

/// The running sums of each column, by which the rows of a table are classified from the top down.
pub(super) struct Totals {
    whole: Vec<Subtotal>,
    since_summary: Vec<Subtotal>,
    rows: usize,
    /// Whether each of the rows so far had a word in it, as a row of names has.
    all_have_words: bool,
    /// The words in the names of the columns.
    heading_words: Vec<String>,
    /// The latest row of data.
    previous: Cells,
}

impl Totals {
    pub fn new(names: &[String]) -> Totals {
        let empty = vec![Subtotal::default(); names.len()];
        Totals {
            whole: empty.clone(),
            since_summary: empty,
            rows: 0,
            all_have_words: true,
            heading_words: names.iter().flat_map(|name| words(name)).collect(),
            previous: Cells::default(),
        }
    }

    /// Classifies the next row, and adds it to the running sums unless it is a summary.
    pub fn classify(&mut self, cells: &Cells, is_last: bool) -> RowKind {
        let numbers: Vec<Option<CellNumber>> = cells.texts().map(|cell| CellNumber::parse(&cell)).collect();
        let is_word = |&column: &usize| numbers[column].is_none() && !is_missing_number(&cells.text(column));
        let mut text_columns = (0..cells.len()).filter(is_word);
        let label = text_columns.next();
        let kind = match label {
            _ if self.rows == 0 => RowKind::Data,
            Some(column) => {
                let has_other_text = text_columns.any(|other| !is_number_or_date(&cells.text(other)));
                self.classify_labelled(cells, column, has_other_text)
            }
            None if is_last && self.all_have_words && self.sums_up_wholly(cells, false, 2) => {
                RowKind::Ambiguous
            }
            None => RowKind::Data,
        };
        if kind == RowKind::Summary {
            self.since_summary.fill(Subtotal::default());
            return kind;
        }
        self.rows += 1;
        self.previous = cells.clone();
        self.all_have_words &= label.is_some();
        for subtotals in [&mut self.whole, &mut self.since_summary] {
            for (subtotal, number) in subtotals.iter_mut().zip(&numbers) {
                if let Some(number) = number {
                    subtotal.sum += number.to_float();
                    subtotal.count += 1;
                }
            }
        }
        kind
    }

    fn classify_labelled(&self, cells: &Cells, column: usize, has_other_text: bool) -> RowKind {
        let label = cells.text(column);
        let label_words = words(&label);
        let has_summary_word = label_words.iter().any(|word| is_summary_word(word));
        let names_whole = label_words.first().is_some_and(|word| WHOLES.contains(&word.as_str()));
        // A label with a comma is a name, such as `Sum, Ann`.
        if label.contains(',') || !(has_summary_word || names_whole) {
            return RowKind::Data;
        }
        let is_mean = label_words.iter().any(|word| MEANS.contains(&word.as_str()));
        if is_total_label(&label) {
            let sums_up = self.fits(cells, is_mean, 1).any(|fits| fits);
            return match (sums_up, has_other_text) {
                (true, false) => RowKind::Summary,
                (true, true) => RowKind::Ambiguous,
                (false, false) => RowKind::Doubtful,
                (false, true) => RowKind::Data,
            };
        }
        // Excel puts `Rooks Total` below the rows of `Rooks`, even if there is only one.
        if let Some((last, group)) = label_words.split_last()
            && is_summary_word(last)
            && self.sums_up_wholly(cells, is_mean, 1)
        {
            let ends_group = !has_other_text && group == words(&self.previous.text(column));
            return if ends_group { RowKind::Summary } else { RowKind::Ambiguous };
        }
        // `Total points` and `All players` name nobody, but `Total Chess` is a club.
        let is_general = |word: &String| {
            is_summary_word(word)
                || WHOLES.contains(&word.as_str())
                || SUMMED.contains(&word.as_str())
                || self.heading_words.contains(word)
                || CellNumber::parse(word).is_some()
        };
        let sums_up = || self.sums_up_wholly(cells, false, 2) || self.sums_up_wholly(cells, true, 2);
        if label_words.iter().all(is_general) && sums_up() { RowKind::Ambiguous } else { RowKind::Data }
    }

    /// Returns whether the row has numbers other than 0, and each is the sum or the mean of the rows above.
    fn sums_up_wholly(&self, cells: &Cells, is_mean: bool, fewest_rows: usize) -> bool {
        let fits: Vec<bool> = self.fits(cells, is_mean, fewest_rows).collect();
        !fits.is_empty() && !fits.contains(&false)
    }

    /// Returns, for each number of the row but 0, whether it is the sum or the mean of at least `fewest_rows` rows
    /// above it, as far as its decimals show.
    fn fits(&self, cells: &Cells, is_mean: bool, fewest_rows: usize) -> impl Iterator<Item = bool> {
        (0..self.whole.len()).filter_map(move |column| {
            let cell = cells.text(column);
            let stated =
                CellNumber::parse(&cell).map(CellNumber::to_float).filter(|&stated| stated != 0.0)?;
            let decimals = cell.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(9));
            let tolerance = if is_mean || decimals > 0 { 0.5 / 10f64.powi(decimals as i32) } else { 1e-6 };
            Some([self.whole[column], self.since_summary[column]].into_iter().any(
                |Subtotal { sum, count }| {
                    let expected = if is_mean { sum / count as f64 } else { sum };
                    count >= fewest_rows && (stated - expected).abs() <= tolerance
                },
            ))
        })
    }
}

/// Whether the row is one such as `Games:,2` or `Total,3,3`, whatever the rows above it hold.
pub fn is_footer(cells: &Cells) -> bool {
    let mut texts = cells.texts().filter(|cell| !is_missing_number(cell) && !is_number_or_date(cell));
    let Some(label) = texts.next() else { return false };
    label.ends_with(':') || (is_total_label(&label) && texts.next().is_none())
}

/// Whether the label says no more than `Total`, `Grand total:` or `Average (12 players)` do.
fn is_total_label(label: &str) -> bool {
    let counts_rows = |remark: &str| remark.starts_with(|sign: char| sign.is_ascii_digit());
    let bare =
        label.split_once('(').filter(|(_, remark)| counts_rows(remark)).map_or(label, |(bare, _)| bare);
    let words = words(bare);
    words.iter().any(|word| is_summary_word(word))
        && words.iter().all(|word| word == "grand" || is_summary_word(word))
}

fn is_summary_word(word: &str) -> bool {
    SUMS.contains(&word) || MEANS.contains(&word)
}

/// Returns the words of a text, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
