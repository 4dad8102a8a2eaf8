//! Why a request gets no result. The answer is `{"error": "..."}`.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::limits;
use crate::report::thousands;
use crate::{Error, QueryError};

pub type Answered = Result<Response, Denial>;

#[derive(Debug, thiserror::Error)]
pub enum Denial {
    #[error("the server answers only to the names localhost and 127.0.0.1")]
    Host,
    #[error("the server answers only to its own page, and not to another site")]
    Origin,
    #[error(
        "the token is missing or wrong; open the address that `plyscan serve` printed, or send the token as \
         `Authorization: Bearer TOKEN`"
    )]
    Token,
    #[error("the address is longer than the limit of {} KiB", limits::ADDRESS_BYTES >> 10)]
    AddressBytes,
    #[error("the request is longer than the limit of {} KiB", limits::BODY_BYTES >> 10)]
    BodyBytes,
    #[error("the rows take more than the limit of {} MiB; ask for fewer", limits::ANSWER_BYTES >> 20)]
    AnswerBytes,
    #[error("that is more than the limit of {} rows; ask for fewer, or use the command line", thousands(*.0 as u64))]
    Rows(usize),
    #[error("that took longer than the limit of {0} s; narrow it, or raise --time-limit")]
    Time(u64),
    #[error("the server has its limit of {} requests in hand; try again in a moment", limits::REQUESTS)]
    Crowded,
    #[error("{0}")]
    Parameter(String),
    #[error("there is no {0}")]
    NotFound(String),
    #[error("this route takes another method")]
    Method,
    #[error("plyscan has failed inside; please report the request")]
    Panicked,
    #[error(
        "the statement needs more memory than the limit allows; sorts and groupings spill to disk, but a join \
         must hold its smaller side, so filter that side, make smaller values, or raise --memory-limit"
    )]
    SqlMemory,
    #[error("the process that runs SQL has failed: {0}")]
    SqlProcess(std::io::Error),
    /// A denial that arose in that process.
    #[error("{message}")]
    OfSqlProcess { status: u16, message: String },
    #[error(transparent)]
    Library(#[from] Error),
}

impl From<QueryError> for Denial {
    fn from(error: QueryError) -> Denial {
        Denial::Library(error.into())
    }
}

impl Denial {
    /// For a number of rows that a request names.
    pub fn check_rows(rows: usize, most: usize) -> Result<usize, Denial> {
        if rows > most { Err(Denial::Rows(most)) } else { Ok(rows) }
    }

    pub fn status(&self) -> StatusCode {
        match self {
            Denial::Host | Denial::Origin => StatusCode::FORBIDDEN,
            Denial::Token => StatusCode::UNAUTHORIZED,
            Denial::AddressBytes => StatusCode::URI_TOO_LONG,
            Denial::BodyBytes => StatusCode::PAYLOAD_TOO_LARGE,
            Denial::Time(_) | Denial::Library(Error::Cancelled) => StatusCode::SERVICE_UNAVAILABLE,
            Denial::Crowded => StatusCode::TOO_MANY_REQUESTS,
            Denial::NotFound(_) => StatusCode::NOT_FOUND,
            Denial::Method => StatusCode::METHOD_NOT_ALLOWED,
            Denial::OfSqlProcess { status, .. } => {
                StatusCode::from_u16(*status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
            }
            Denial::AnswerBytes
            | Denial::SqlMemory
            | Denial::Rows(_)
            | Denial::Parameter(_)
            | Denial::Library(Error::Query(_) | Error::Sql(_) | Error::Invalid(_)) => StatusCode::BAD_REQUEST,
            Denial::Panicked
            | Denial::SqlProcess(_)
            | Denial::Library(
                Error::Io { .. } | Error::Input { .. } | Error::Corpus { .. } | Error::Damaged { .. },
            ) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl IntoResponse for Denial {
    fn into_response(self) -> Response {
        let mut response = (self.status(), Json(json!({ "error": self.to_string() }))).into_response();
        if matches!(self, Denial::Token) {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
