//! This module recovers the error of a cluster's node from the text that Ballista passes on to the client.

use std::path::Path;
use std::{fmt, io};

use arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use url::form_urlencoded;

use crate::Error;

/// One of plyscan's errors inside one of DataFusion's.
///
/// Of an error on a node of a cluster, Ballista sends the client only the text that `Debug` writes. So that text holds
/// the kind, the file and the message, encoded as in a URL so that no quoting on the way can change them.
#[derive(thiserror::Error)]
#[error("{0}")]
pub struct WrappedError(pub Error);

const WRAPPED_ERROR_START: &str = "<plyscan:";
const REFUSED_BY_EXECUTOR: &str = "an executor has refused the query, and its log says why; each must run this version of \
    plyscan, see the same corpus at that path or URL, and have its own keys for S3";

impl fmt::Debug for WrappedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, path, message) = match &self.0 {
            Error::Damaged { path, what } => ("damaged", &**path, what.clone()),
            Error::Io { path, source } => ("io", &**path, source.to_string()),
            Error::Internal(message) => ("internal", Path::new(""), message.clone()),
            other => ("sql", Path::new(""), other.to_string()),
        };
        let mut fields = form_urlencoded::Serializer::new(String::new());
        fields.append_pair(kind, &path.to_string_lossy()).append_pair("message", &message);
        write!(f, "{WRAPPED_ERROR_START}{}>", fields.finish())
    }
}

impl From<WrappedError> for DataFusionError {
    fn from(error: WrappedError) -> Self {
        DataFusionError::External(Box::new(error))
    }
}

/// Reads Ballista's report of a job that has failed or was refused, and returns the error as the node had it. Returns
/// `None` for any other text.
pub fn from_cluster(report: &str) -> Option<DataFusionError> {
    let wrap = |error| WrappedError(error).into();
    if report.starts_with("Status {") {
        let message = first_quoted(report)?;
        let displayed =
            message.rsplit_once("External error: ").map(|(_, cause)| Error::Sql(cause.to_owned()));
        return displayed.or_else(|| wrapped_error(&message)).map(wrap);
    }
    let cause = report.strip_prefix("Job ")?;
    if cause.contains("rejected by executor") {
        return Some(wrap(Error::Sql(REFUSED_BY_EXECUTOR.to_owned())));
    }
    wrapped_error(cause).map(wrap).or_else(|| Some(arrow_error(cause)?.into()))
}

/// Returns the first string in a text that `Debug` has written.
fn first_quoted(text: &str) -> Option<String> {
    serde_json::Deserializer::from_str(&text[text.find('"')?..]).into_iter().next()?.ok()
}

/// Recovers the error that a value in a row has caused.
fn arrow_error(cause: &str) -> Option<ArrowError> {
    let (_, error) = cause.split_once("ArrowError(")?;
    Some(match error.split(['(', ')', ',']).next()? {
        "DivideByZero" => ArrowError::DivideByZero,
        "ArithmeticOverflow" => ArrowError::ArithmeticOverflow(first_quoted(error)?),
        "CastError" => ArrowError::CastError(first_quoted(error)?),
        _ => ArrowError::ComputeError(first_quoted(error)?),
    })
}

fn wrapped_error(cause: &str) -> Option<Error> {
    let (fields, _) = cause.split_once(WRAPPED_ERROR_START)?.1.split_once('>')?;
    let mut fields = form_urlencoded::parse(fields.as_bytes()).into_owned();
    let ((kind, path), (_, message)) = (fields.next()?, fields.next()?);
    Some(match &*kind {
        "damaged" => Error::damaged(path.as_ref(), message),
        "io" => Error::at(path.as_ref())(io::Error::other(message)),
        "internal" => Error::Internal(message),
        _ => Error::Sql(message),
    })
}
