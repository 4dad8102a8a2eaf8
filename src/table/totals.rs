//! Finds the rows in which a spreadsheet sums up the rows above.
//!
//! Such a row would be counted twice by every `sum`. It is left out only if its numbers show that it
//! is one, because `Total` and `Mean` can also be values.

use super::row::Cells;
use super::values::CellNumber;

const SUMS: [&str; 11] =
    ["total", "totals", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "suma", "итого", "всего"];
const MEANS: [&str; 6] = ["average", "avg", "mean", "mittelwert", "durchschnitt", "moyenne"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowKind {
    Data,
    /// Its numbers sum up the rows above.
    Summary,
    /// It is labelled as a sum or a mean, but its numbers are neither.
    Doubtful,
}

/// The numbers of one column over some rows.
#[derive(Clone, Copy, Default)]
struct Subtotal {
    sum: f64,
    count: usize,
}

/// Follows the rows of a table from the top.
pub(super) struct Totals {
    whole: Vec<Subtotal>,
    since_summary: Vec<Subtotal>,
    rows: usize,
    /// Whether each of the rows so far had a word in it, as a row of names has.
    all_have_words: bool,
}

impl Totals {
    pub fn new(columns: usize) -> Totals {
        let empty = vec![Subtotal::default(); columns];
        Totals { whole: empty.clone(), since_summary: empty, rows: 0, all_have_words: true }
    }

    pub fn classify(&mut self, cells: &Cells, is_last: bool) -> RowKind {
        let numbers: Vec<Option<CellNumber>> = cells.texts().map(|cell| CellNumber::parse(&cell)).collect();
        let is_word = |&column: &usize| numbers[column].is_none() && !cells.bytes(column).is_empty();
        let label = (0..cells.len()).find(is_word).map(|column| cells.text(column).to_lowercase());
        let kind = match &label {
            _ if self.rows == 0 => RowKind::Data,
            Some(label) => self.classify_labelled(label, cells),
            None if is_last && self.all_have_words && self.sums_up_wholly(cells, false, 2) => {
                RowKind::Summary
            }
            None => RowKind::Data,
        };
        if kind == RowKind::Summary {
            self.since_summary.fill(Subtotal::default());
            return kind;
        }
        self.rows += 1;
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

    fn classify_labelled(&self, label: &str, cells: &Cells) -> RowKind {
        let words = || label.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_summary_word = |word: &str| SUMS.contains(&word) || MEANS.contains(&word);
        // A label with a comma is a name, such as `Sum, Ann`.
        if label.contains(',') || !words().any(is_summary_word) {
            return RowKind::Data;
        }
        let is_mean = words().any(|word| MEANS.contains(&word));
        if words().all(|word| word == "grand" || is_summary_word(word)) {
            let sums_up = self.fits(cells, is_mean, 1).any(|fits| fits);
            return if sums_up { RowKind::Summary } else { RowKind::Doubtful };
        }
        // Excel labels the subtotal of even one row as `Rooks Total`, but `Total Chess` may be a club.
        let fewest_rows = if words().next_back().is_some_and(is_summary_word) { 1 } else { 2 };
        if self.sums_up_wholly(cells, is_mean, fewest_rows) { RowKind::Summary } else { RowKind::Data }
    }

    fn sums_up_wholly(&self, cells: &Cells, is_mean: bool, fewest_rows: usize) -> bool {
        let fits: Vec<bool> = self.fits(cells, is_mean, fewest_rows).collect();
        !fits.is_empty() && !fits.contains(&false)
    }

    /// For each number of the row but 0, whether it is the sum or the mean of at least `fewest_rows` rows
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
