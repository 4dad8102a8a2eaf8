//! This module lists the numbers that come from outside the games: the user's own columns, and tablebases.

use crate::chess::ColumnName;
use crate::language::Quantity;
use crate::language::definition::Call;
use crate::language::diagnostic::Parsed;
use crate::language::library::entry::{Builtin, primitive};
use crate::language::types::{Dependence, Type};
use crate::language::value::Value;
use crate::tablebases::Metric;

const BY_PROBING: &str =
    "looks up each position that has few enough pieces and that the other conjuncts leave";

pub const ALL: &[Builtin] = &[
    primitive("column(name: text)", Type::Number(Dependence::TRACE), column)
        .meaning("The value at this ply of a column that `plyscan attach` has added; unknown if it has none")
        .note("It may have fractions, so sums and products with it are computed in 64-bit floats."),
    primitive("wdl(board: text = board)", Type::Number(Dependence::POSITION), |call| probe(Metric::Wdl, call))
        .meaning("With `--syzygy`: 2 if the side to move wins, 0 if it draws, -2 if it loses; unknown without a table")
        .computed_as(BY_PROBING)
        .note("1 and -1 are a win and a loss that the fifty-move rule would draw. The moves already played do not count."),
    primitive("dtz(board: text = board)", Type::Number(Dependence::POSITION), |call| probe(Metric::Dtz, call))
        .meaning("With `--syzygy`: the half-moves to the next capture, pawn move or mate, with the sign of `wdl`")
        .computed_as(BY_PROBING),
];

fn column(call: &Call<'_>) -> Parsed<Value> {
    let name = ColumnName::new(call[0].text()?).map_err(|error| call[0].malformed(error))?;
    Ok(Quantity::Column(name).into())
}

/// The only argument that is allowed is the word `board`, so that a call can be written as it is in SQL.
fn probe(metric: Metric, call: &Call<'_>) -> Parsed<Value> {
    if !call[0].text()?.eq_ignore_ascii_case("board") {
        return Err(call[0].is_not("`board`, which is the only argument"));
    }
    let tablebases = call.tablebases.ok_or_else(|| call[0].malformed(metric.lacks_tablebases()))?;
    Ok(Quantity::Probe(metric, tablebases.clone()).into())
}
