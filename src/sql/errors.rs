//! Errors across the border to DataFusion.

use datafusion::error::DataFusionError;

use crate::Error;

#[doc(hidden)]
impl From<Error> for DataFusionError {
    fn from(error: Error) -> DataFusionError {
        DataFusionError::External(Box::new(error))
    }
}

/// Not a `From`, so that DataFusion's version is no part of the public API.
pub fn from_engine(error: DataFusionError) -> Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    if let Some(ours) = causes.filter_map(|cause| cause.downcast_ref::<Error>()).next() {
        return match ours {
            Error::Query(error) => Error::Query(error.clone()),
            Error::Damaged { path, what } => Error::damaged(path, what),
            other => Error::Sql(other.to_string()),
        };
    }
    Error::Sql(match error.find_root() {
        DataFusionError::ResourcesExhausted(detail) => format!(
            "the query needs more memory than the limit allows; sorts and groupings spill to disk, but a join \
             must hold its smaller side, so filter that side or raise the limit ({})",
            detail.lines().last().unwrap_or_default().trim()
        ),
        DataFusionError::SQL(error, _) => error.to_string(),
        // A failed coercion wraps our own plain message in a list of signatures that says nothing.
        DataFusionError::Plan(text) if let Some((_, ours)) = text.split_once(USAGE) => {
            format!("{USAGE}{}", ours.split(['"', '\n']).next().unwrap_or(ours).trim_end_matches('.'))
        }
        root => root.strip_backtrace(),
    })
}

/// Begins the message of a call with the wrong arguments.
pub const USAGE: &str = "wrong arguments: the function is ";
