//! Defines the errors of plyscan's SQL, and converts errors to and from DataFusion's.
//!
//! An [`Error`] that is raised inside a plan travels through DataFusion as an external error, and [`from_datafusion`]
//! recovers it. That function also rewords DataFusion's messages about memory and overflow, so that they say what to
//! do.

use arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use plyscan_engine::error::Invalid;

use crate::Error;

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
    #[error("the definition {0} would shadow the SQL function of that name")]
    ShadowsStandardFunction(String),
    #[error("a table of yours needs a name")]
    UnnamedTable,
    #[error("{0} is a built-in table; give yours another name, such as my_{0}")]
    BuiltInTable(String),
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

const OUT_OF_MEMORY: &str = "the query needs more memory than the limit allows";

/// Whether a statement has failed because of the session's memory limit.
pub fn is_out_of_memory(error: &Error) -> bool {
    matches!(error, Error::Sql(message) if message.starts_with(OUT_OF_MEMORY))
}

const SORT_TOO_WIDE: &str =
    "a sort spills to disk, but must hold some of its rows at once, so select fewer or shorter values";

/// Whether a statement has failed because a sort reached the session's memory limit.
pub fn is_sort_out_of_memory(error: &Error) -> bool {
    is_out_of_memory(error) && matches!(error, Error::Sql(message) if message.contains(SORT_TOO_WIDE))
}

/// Builds a message with advice for the operator that was refused memory. DataFusion names that operator only in the
/// text of its error, which is `detail`.
fn out_of_memory(detail: &str) -> String {
    let refusal = detail.lines().last().unwrap_or_default().trim();
    let cause = if refusal.contains("Join") || refusal.contains("SMJ") {
        "a join must hold its smaller side, so filter that side"
    } else if refusal.contains("TopK") {
        "ORDER BY with LIMIT must hold the rows that it keeps, so lower the LIMIT, leave it out,"
    } else if refusal.to_lowercase().contains("sort") {
        SORT_TOO_WIDE
    } else if refusal.contains("Aggregate") {
        "a grouping spills to disk, but must hold some of its groups at once, so make their values smaller"
    } else {
        "select fewer rows or shorter values,"
    };
    format!("{OUT_OF_MEMORY}; {cause} or raise --memory-limit ({refusal})")
}

/// Returns the error for a text that holds no statement.
pub fn no_statement() -> Error {
    Error::Sql("there is no SQL statement to run".to_owned())
}

/// Wraps one of plyscan's errors so that it can travel through DataFusion. [`from_datafusion`] recovers it.
pub fn into_datafusion(error: impl Into<Error>) -> DataFusionError {
    DataFusionError::External(Box::new(error.into()))
}

/// Converts an error of DataFusion's.
pub fn from_datafusion(error: DataFusionError) -> Error {
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    if let Some(ours) = causes.find_map(|cause| cause.downcast_ref::<Error>()) {
        return match ours {
            Error::Query(error) => Error::Query(error.clone()),
            Error::Damaged { path, what } => Error::damaged(path, what),
            Error::Cancelled => Error::Cancelled,
            other => Error::Sql(other.to_string()),
        };
    }
    Error::Sql(match error.find_root() {
        DataFusionError::ResourcesExhausted(detail) => out_of_memory(detail),
        DataFusionError::ArrowError(error, _) if let ArrowError::ArithmeticOverflow(detail) = &**error => {
            format!(
                "integer overflow ({}); cast an operand to a wider type, such as BIGINT or DOUBLE, or write a \
             bitboard in hex",
                detail.trim_start_matches("Overflow happened on: ")
            )
        }
        DataFusionError::SQL(error, _) => error.to_string(),
        // DataFusion says this of any column that is missing from GROUP BY, also where there is no wildcard.
        root => root.strip_backtrace().replace("While expanding wildcard, ", ""),
    })
}
