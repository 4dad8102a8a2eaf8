//! This module defines the errors of plyscan's SQL, and converts errors to and from DataFusion's.
//!
//! An [`Error`] that is raised inside a plan keeps its kind: [`into_datafusion`] wraps it, and [`from_datafusion`]
//! recovers it. That function also rewords DataFusion's messages about memory and overflow, so that they say what to
//! do.

use std::io;

use arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use plyscan_engine::error::Invalid;

use crate::Error;
use crate::node_errors::{WrappedError, from_cluster};

/// The reasons for which plyscan, and not DataFusion, refuses a statement or a value.
#[derive(Debug, thiserror::Error)]
pub enum SqlError {
    #[error("wrong arguments: the function is {usage}")]
    WrongArguments { usage: String },
    #[error(
        "{0}: a board has no game around it, so it cannot answer quantifiers, time operators or header \
             predicates; use search_plies('P') or matches(score, 'QUERY')"
    )]
    NeedsGame(String),
    #[error("{}", .0.lacks_tablebases())]
    NoTablebases(plyscan_engine::tablebases::Metric),
    #[error("{0:?} may have fractions, so it must be written in the call itself, and not come from a column")]
    FractionsNeedLiteral(String),
    #[error("the definition {0} would shadow the SQL function of that name")]
    ShadowsStandardFunction(String),
    #[error("a table of yours needs a name")]
    UnnamedTable,
    #[error("{0} is a built-in table; give yours another name, such as my_{0}")]
    BuiltInTable(String),
    #[error(
        "the row {row:?} of the table {table} may be its heading or data. If it is the heading, use one of \
         these names in the statement. If it is data, name the columns, as in --table \"{table}(name,team)=FILE\""
    )]
    DoubtfulHeading { table: String, row: String },
    #[error("{0:?} is not a square")]
    NotASquare(String),
    #[error("{0:?} is not a side (white, black)")]
    NotASide(String),
    #[error("k is a number from 1 to {0}")]
    Eigenspaces(usize),
    #[error(
        "the server runs only queries that read its corpus; `plyscan sql` can make tables, and read and write files"
    )]
    OnlyReads,
    #[error(
        "^ is the XOR of bitboards, and not a power; write power(x, 2) for a square, or a XOR b for the bits of \
         other integers"
    )]
    CaretOnNumbers,
    #[error(
        "INSERT does not write files, as a failure would leave some of its rows there; write COPY (SELECT ...) TO 'FILE'"
    )]
    InsertIntoFiles,
    #[error(
        "a date or a time cannot be compared or mixed with a number; write year > 2020, or date > '2020-12-31' \
         with the quotes"
    )]
    DateAgainstNumber,
    #[error("a hex literal has 1 to 16 digits, as it is a bitboard; write X'...' for a string of bytes")]
    HexLiteral,
    #[error("a binary value is not a board, which has 48 bytes")]
    NotABoard,
    #[error("a struct has the fields of a score, but not their values")]
    NotAScore,
    #[error(
        "* is not supported where USING joins on a column that a right or full join has merged; name the columns"
    )]
    WildcardOverOuterJoins,
    #[error("the option exact is true or false")]
    ExactOption,
    #[error("a row of {0} values cannot be compared with a row of {1}")]
    RowLengths(usize, usize),
    #[error("a row inside a row cannot be compared; write (a, b, c) for (a, (b, c))")]
    NestedRow,
    #[error(
        "a row cannot be compared with a subquery; write a join, or EXISTS (SELECT 1 FROM t WHERE (t.x, t.y) = \
         (a, b))"
    )]
    RowAgainstSubquery,
    #[error("an integer has at most 38 digits, and this one has {0}; write 1e40 for an approximate number")]
    LongInteger(usize),
    #[error("GROUP BY position {0} is not in the select list")]
    NoSuchPosition(usize),
    #[error("a position in ROLLUP, CUBE or GROUPING SETS cannot count the columns of *; name the column")]
    PositionInWildcard,
    #[error(
        "EXISTS, IN, ANY and ALL of a subquery work only as a filter, as in WHERE; for a value, write a subquery \
         that gives one, such as x > (SELECT max(y) FROM t) or (SELECT count(*) FROM t WHERE t.y = x) > 0"
    )]
    SubqueryTestAsValue,
}

impl Invalid for SqlError {}

/// Returns the error for a text that holds no statement.
pub fn no_statement() -> Error {
    Error::Sql("there is no SQL statement to run".to_owned())
}

/// Whether a statement has failed because of the session's memory limit.
pub fn is_out_of_memory(error: &Error) -> bool {
    matches!(error, Error::MemoryLimit(_))
}

const SORT_TOO_WIDE: &str =
    "a sort spills to disk, but must hold some of its rows at once, so select fewer or shorter values";

/// Whether a plan has failed because a sort reached the session's memory limit.
pub fn is_sort_out_of_memory(error: &DataFusionError) -> bool {
    matches!(error.find_root(), DataFusionError::ResourcesExhausted(detail) if advice(detail) == SORT_TOO_WIDE)
}

/// Returns the line of DataFusion's error that names the operator which was refused memory. The lines before it list
/// other operators.
fn refusal(detail: &str) -> &str {
    detail.lines().last().unwrap_or_default().trim()
}

/// Returns advice for the operator that was refused memory. DataFusion names it only in `detail`, the text of its error.
fn advice(detail: &str) -> &'static str {
    let refusal = refusal(detail);
    if refusal.contains("Join") || refusal.contains("SMJ") {
        "a join must hold its smaller side, so filter that side"
    } else if refusal.contains("TopK") {
        "ORDER BY with LIMIT must hold the rows that it keeps, so lower the LIMIT, leave it out,"
    } else if refusal.to_lowercase().contains("sort") {
        SORT_TOO_WIDE
    } else if refusal.contains("Aggregate") {
        "a grouping spills to disk, but must hold some of its groups at once, so make their values smaller"
    } else {
        "select fewer rows or shorter values,"
    }
}

/// Wraps one of plyscan's errors so that it can travel through DataFusion. [`from_datafusion`] recovers it.
pub fn into_datafusion(error: impl Into<Error>) -> DataFusionError {
    WrappedError(error.into()).into()
}

/// Converts an error of DataFusion's. If its cause is one of plyscan's errors, the result is that error.
pub fn from_datafusion(error: DataFusionError) -> Error {
    if let Some(ours) = find_ours(&error) {
        return copy(ours);
    }
    match error.find_root() {
        DataFusionError::Execution(message) if let Some(cause) = from_cluster(message) => {
            from_datafusion(cause)
        }
        DataFusionError::ResourcesExhausted(detail) => Error::MemoryLimit(format!(
            "the query needs more memory than the limit allows; {} or raise --memory-limit ({})",
            advice(detail),
            refusal(detail)
        )),
        DataFusionError::ArrowError(error, _) if let ArrowError::ArithmeticOverflow(detail) = &**error => {
            Error::Sql(format!(
                "integer overflow ({}); cast an operand to a wider type, such as BIGINT or DOUBLE, or write a \
                 bitboard in hex",
                detail.trim_start_matches("Overflow happened on: ")
            ))
        }
        DataFusionError::SQL(error, _) => Error::Sql(error.to_string()),
        // DataFusion puts an "internal error" for each signature of the function before this sentence.
        DataFusionError::Plan(message) if let Some(start) = message.find("No function matches") => {
            Error::Sql(message[start..].to_owned())
        }
        // DataFusion says this of any column that is missing from GROUP BY, also where there is no wildcard.
        root => Error::Sql(root.strip_backtrace().replace("While expanding wildcard, ", "")),
    }
}

/// Returns the first of plyscan's errors among an error and its causes.
fn find_ours<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a Error> {
    if let Some(WrappedError(ours)) = error.downcast_ref() {
        Some(ours)
    } else if let Some(io) = error.downcast_ref::<io::Error>() {
        // The `source` of an I/O error would skip the error that it wraps.
        find_ours(io.get_ref()?)
    } else {
        error.downcast_ref().or_else(|| find_ours(error.source()?))
    }
}

/// Copies an error, as DataFusion may share the original among the partitions of a plan. An invalid value becomes an
/// error of the statement that has it.
fn copy(error: &Error) -> Error {
    match error {
        Error::Query(error) => Error::Query(error.clone()),
        Error::Io { path, source } => Error::at(path)(match source.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(source.kind(), source.to_string()),
        }),
        Error::Input { input, reason } => Error::input(input, reason),
        Error::Corpus { path, kind } => kind.clone().at(path),
        Error::Damaged { path, what } => Error::damaged(path, what),
        Error::MemoryLimit(message) => Error::MemoryLimit(message.clone()),
        Error::Internal(message) => Error::Internal(message.clone()),
        Error::Cancelled => Error::Cancelled,
        other => Error::Sql(other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn an_error_from_a_node_keeps_its_kind_and_its_message() {
        let path = Path::new("a \"b\" > c&d");
        let (damaged, unreadable) = (Error::damaged(path, "50%"), Error::at(path)(io::Error::other("é")));
        for error in [damaged, unreadable, Error::Internal("no thread".to_owned()), no_statement()] {
            let report = format!("Job 7 failed: {:?}", format!("{:?}", into_datafusion(copy(&error))));
            let received = from_datafusion(DataFusionError::Execution(report));
            assert_eq!(format!("{received:?}"), format!("{error:?}"));
        }
    }
}
